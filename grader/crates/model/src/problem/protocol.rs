//! The conventions by which the programs of a jury are called.

use serde::{Deserialize, Serialize};

/// How a checker or an interactor is called, and how it reports its verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// The program follows testlib, in which exit code 0 accepts and 1 rejects.
    #[default]
    Testlib,
    /// The program follows the Kattis package format, in which exit code 42 accepts and 43 rejects.
    Kattis,
    /// The program follows CMS, in which it prints a fraction of the points and exits with 0.
    Cms,
    /// The checker follows SIO2, in which it prints `OK` or not, a comment, and a percentage.
    Sio2,
    /// The checker follows Lemon, in which it writes its points and its message to two files.
    Lemon,
    /// The program is `vis` or `tester` of AtCoder's heuristic contests, and prints `Score = N`.
    Atcoder,
}
