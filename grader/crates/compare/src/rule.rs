//! The settings that say which differences between an output and its answer count.
//!
//! These types are part of a problem's digest, so their serialised names and order are frozen. The
//! documentation of the `judge_model` crate explains why.

use serde::{Deserialize, Serialize};

/// How an output is compared with its answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// How white space is treated. The other fields apply to tokens, in every mode.
    pub mode: Mode,
    /// How far a number may be from the answer's. Without a tolerance, numbers are compared as
    /// text.
    pub tolerance: Option<Tolerance>,
    /// Whether upper and lower case count as equal. This covers only ASCII letters.
    pub ignore_case: bool,
}

/// Which differences in white space count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Any run of white space is as good as another.
    #[default]
    Tokens,
    /// Spaces, tabs and CRs at the end of a line do not count, and nor do empty lines at the end.
    Lines,
    /// All white space counts.
    Exact,
}

/// How far a number may be from the answer's. It is accepted if it is within either bound.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tolerance {
    /// The largest difference that is allowed.
    pub absolute: f64,
    /// The largest difference that is allowed, as a fraction of the answer's number.
    pub relative: f64,
    /// Whether the bounds also apply where the answer has an integer. If not, the answer `5`
    /// accepts `5.00`, but not `5.0000001`.
    pub covers_integers: bool,
}
