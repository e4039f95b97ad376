//! The one account of a run. Its serialised form is the JSON report, and every other format is drawn from it.

mod collector;
mod compared;
pub mod json;
mod result;
mod scoreboard;
mod transcript;

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::hash::Hash;

use serde::{Deserialize, Serialize};

use crate::isolation::IsolationLevel;
use crate::problem::Scoring;

pub use collector::ResultCollector;
pub use compared::ComparedPair;
pub use result::{
    CaseResult, Detail, Printed, SolutionResult, SourceLine, Standing, SubmissionIssue,
};
pub use scoreboard::{Cell, Row, Scoreboard};
pub use transcript::{Speaker, Transcript, Utterance};

/// Fields may be added within a schema; none is removed or changes its meaning.
pub const SCHEMA: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub schema: u32,
    #[serde(default)]
    pub command: Command,
    pub sandbox: IsolationLevel,
    /// The run was interrupted, so it neither passes nor fails.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub incomplete: bool,
    pub results: Vec<SolutionResult>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparisons: Option<Vec<Comparison>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<Counterexample>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub regressions: Vec<Regression>,
    /// With a baseline, only regressions fail.
    #[serde(
        default,
        rename = "baseline",
        skip_serializing_if = "std::ops::Not::not"
    )]
    pub tolerates_known_failures: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
}

/// What made a report, which decides how it is drawn and what fails it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    #[default]
    Run,
    Check,
    Compare,
    Stress,
    Board,
    Grade,
}

/// A solution's CPU time as a ratio to that of the first result, with its confidence interval.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comparison {
    pub solution: String,
    pub ratio: f64,
    pub low: f64,
    pub high: f64,
    pub finding: Speed,
    #[serde(default)]
    pub rounds: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Speed {
    Faster,
    Slower,
    Inconclusive,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Regression {
    pub problem: String,
    pub solution: String,
    pub message: String,
}

/// The files of an input that breaks a solution, and the `--seed` that finds it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counterexample {
    pub input: String,
    pub answer: String,
    pub seed: u64,
}

/// Which part of a run a report is, and what merging needs to know of the whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
    /// Each result's problem and solution, in order.
    pub solutions: Vec<(String, String)>,
    pub problems: BTreeMap<String, Outline>,
    /// A hash of the test data and of the programs' sources.
    #[serde(default)]
    pub content: String,
    /// A hash of the limits and of the ways of comparing.
    #[serde(default)]
    pub rules: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub scoring: Scoring,
    /// Each case's name, group and worth.
    pub cases: Vec<(String, usize, f64)>,
}

impl Report {
    pub fn new(command: Command, sandbox: IsolationLevel, results: Vec<SolutionResult>) -> Self {
        Self {
            schema: SCHEMA,
            command,
            sandbox,
            incomplete: results.iter().any(|result| result.incomplete),
            results,
            comparisons: None,
            counterexample: None,
            regressions: Vec::new(),
            tolerates_known_failures: false,
            warnings: Vec::new(),
            notes: Vec::new(),
            shard: None,
        }
    }

    /// Adds another report's content. The whole is only as isolated as its least isolated part.
    pub fn absorb(&mut self, other: Self) {
        self.sandbox = self.sandbox.min(other.sandbox);
        self.incomplete |= other.incomplete;
        self.results.extend(other.results);
        if let Some(comparisons) = other.comparisons {
            self.comparisons.get_or_insert_default().extend(comparisons);
        }
        self.counterexample = self.counterexample.take().or(other.counterexample);
        add_new(&mut self.regressions, other.regressions);
        self.tolerates_known_failures &= other.tolerates_known_failures;
        add_new(&mut self.warnings, other.warnings);
        add_new(&mut self.notes, other.notes);
    }

    /// Whether this result, by its own verdict, keeps the command from succeeding.
    pub fn is_failed_by(&self, result: &SolutionResult) -> bool {
        let only_reports = self.tolerates_known_failures
            || matches!(self.command, Command::Board | Command::Grade);
        result.is_undecided() || !(result.passes() || only_reports)
    }

    pub fn has_failed(&self) -> bool {
        !self.regressions.is_empty() || self.results.iter().any(|result| self.is_failed_by(result))
    }

    pub fn outcome(&self) -> &'static str {
        match (self.has_judge_error(), self.has_failed()) {
            _ if self.incomplete => "incomplete",
            (true, _) => "undecided",
            (false, true) => "failed",
            (false, false) => "passed",
        }
    }

    pub fn has_judge_error(&self) -> bool {
        self.results.iter().any(SolutionResult::has_judge_error)
    }
}

fn add_new<T: Eq + Hash>(ours: &mut Vec<T>, mut theirs: Vec<T>) {
    let known: HashSet<&T> = ours.iter().collect();
    theirs.retain(|item| !known.contains(item));
    ours.extend(theirs);
}

impl Regression {
    pub fn of(result: &SolutionResult, message: String) -> Self {
        Self {
            problem: result.problem.clone(),
            solution: result.solution.clone(),
            message,
        }
    }

    pub fn is_of(&self, result: &SolutionResult) -> bool {
        (None, self.problem.as_str(), self.solution.as_str()) == result.identity()
    }
}

impl fmt::Display for Regression {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{}: {} {}",
            self.problem, self.solution, self.message
        )
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Faster => "faster",
            Self::Slower => "slower",
            Self::Inconclusive => "inconclusive",
        })
    }
}
