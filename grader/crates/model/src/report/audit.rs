//! What `judge audit` has found out about a problem's tests and limits.

use judge_base::text::Excerpt;
use serde::{Deserialize, Serialize};

/// How good a problem's tests and limits are.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Audit {
    /// The name of the problem.
    pub problem: String,
    /// The time limits that would do, unless no accepted solution could be timed.
    pub time_limit: Option<TimeRange>,
    /// How many mutants were tried.
    pub mutants: MutantCounts,
    /// The mutants that pass every test. Those with an input come first.
    pub survivors: Vec<Survivor>,
    /// The other weaknesses, each as a sentence.
    pub findings: Vec<String>,
}

/// The time limits that separate the accepted solutions from the slow ones.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TimeRange {
    /// The least limit that leaves the accepted solutions their margin.
    pub low_ms: f64,
    /// The greatest limit that the slow solutions miss by their margin. There is none without them.
    pub high_ms: Option<f64>,
    /// The limit that the problem has.
    pub current_ms: f64,
    /// The time of each solution on its slowest case.
    pub solutions: Vec<SolutionTime>,
}

/// The time of one solution on its slowest case.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SolutionTime {
    /// The name of the solution.
    pub solution: String,
    /// Whether it is shipped as too slow, and not as accepted.
    pub slow: bool,
    /// The name of the case.
    pub case: String,
    /// Its CPU time, divided by any extra time that its language gets.
    pub cpu_ms: f64,
    /// Whether it was stopped, or not run on every case, so that it may need more.
    pub at_least: bool,
}

/// How far the search for weak tests has come.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct MutantCounts {
    /// The name of the solution that was changed. It is empty if none could be.
    pub solution: String,
    /// The number of its mutants.
    pub total: usize,
    /// The number of those that a test caught.
    pub killed: usize,
    /// The number of those that did not compile.
    pub broken: usize,
}

/// A small change to a right solution that no test notices.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Survivor {
    /// The number of the line, counted from 1. For a change throughout the source it is the first.
    pub line: usize,
    /// The text that was replaced.
    pub from: String,
    /// The text that took its place.
    pub to: String,
    /// The line as it was, in three parts: before the change, the change, and after it.
    pub code: [String; 3],
    /// Whether every such text in the source was replaced.
    pub everywhere: bool,
    /// The path of a valid input on which the mutant fails, if one was found.
    pub input: Option<String>,
    /// The start of that input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<Excerpt>,
    /// How the mutant fails on it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub failure: String,
    /// The number of generated inputs that were tried.
    pub tried: usize,
}

impl Audit {
    /// Returns the survivors for which an input was found, and then the others.
    pub fn proven_and_unproven(&self) -> (&[Survivor], &[Survivor]) {
        let proven = self.survivors.iter().take_while(|it| it.input.is_some());
        self.survivors.split_at(proven.count())
    }

    /// Returns a sentence that says how many mutants were tried, and what became of them.
    pub fn coverage(&self) -> String {
        let MutantCounts {
            total,
            killed,
            broken,
            ..
        } = self.mutants;
        let survived = self.survivors.len();
        let tried = killed + broken + survived;
        let rest = if tried < total {
            "; give more time with --for"
        } else {
            ""
        };
        format!(
            "tried {tried} of {total}: {killed} caught, {survived} survived, {broken} did not compile{rest}"
        )
    }
}

impl TimeRange {
    /// Returns whether the problem's limit lies in the range.
    pub fn holds_current(&self) -> bool {
        self.low_ms <= self.current_ms && self.high_ms.is_none_or(|high| self.current_ms <= high)
    }

    /// Returns a sentence that gives the range, and places the problem's limit in it.
    pub fn advice(&self) -> String {
        let time = judge_base::units::Time::from_ms;
        let (low, current) = (time(self.low_ms), time(self.current_ms));
        let is_open = self
            .solutions
            .iter()
            .filter(|it| it.slow)
            .all(|it| it.at_least);
        let range = match self.high_ms {
            Some(high) if high < self.low_ms => {
                return format!(
                    "no limit has both margins: the accepted solutions need {low}, and a slow one allows only {}",
                    time(high)
                );
            }
            Some(high) if is_open => format!("from {low} to at least {}", time(high)),
            Some(high) => format!("from {low} to {}", time(high)),
            None => format!("from {low} up"),
        };
        let place = if self.holds_current() {
            "in"
        } else {
            "outside"
        };
        format!("limits {range} will do; the limit of {current} is {place} that range")
    }
}
