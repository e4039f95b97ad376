//! What `judge compare` has found out about one solution.

use std::fmt;

use judge_base::units::short;
use serde::{Deserialize, Serialize};

/// A solution's CPU time as a ratio to that of the first result, with its confidence interval. If
/// the problem has an objective, the ratio is that of the scores.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Comparison {
    /// The name of the solution that was compared with the first.
    pub solution: String,
    /// Its CPU time or score, divided by that of the first.
    pub ratio: f64,
    /// The lower end of the confidence interval.
    pub low: f64,
    /// The upper end of the confidence interval.
    pub high: f64,
    /// What the interval shows.
    pub finding: Finding,
    /// The number of rounds that were measured.
    #[serde(default)]
    pub rounds: usize,
}

/// How a solution compares with the first result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Finding {
    /// The solution is surely faster.
    Faster,
    /// The solution is surely slower.
    Slower,
    /// The solution surely has better scores.
    Better,
    /// The solution surely has worse scores.
    Worse,
    /// The measurements do not show which is ahead.
    Inconclusive,
}

impl Comparison {
    /// The chance that any interval of a report misses the true ratio.
    pub const RISK: f64 = 0.025;

    /// Returns the confidence level at which all intervals of a report hold, as in `97.5%`.
    pub fn confidence_level() -> String {
        format!("{}%", short(100.0 * (1.0 - Self::RISK), 2))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Faster => "faster",
            Self::Slower => "slower",
            Self::Better => "better",
            Self::Worse => "worse",
            Self::Inconclusive => "inconclusive",
        })
    }
}
