//! The one account of a run. Its serialised form is the JSON report, and every other format is
//! drawn from it.
//!
//! That form is [frozen](crate#frozen-forms), and docs/reports.md describes it for users.

mod audit;
mod case;
mod change;
mod collector;
mod compared;
mod comparison;
mod evaluation;
pub mod json;
mod relative;
mod result;
mod scoreboard;
mod similarity;
mod transcript;

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::hash::Hash;

use serde::{Deserialize, Serialize};

use crate::isolation::IsolationLevel;
use crate::problem::Scoring;
use crate::verdict::Verdict;

pub use audit::{Audit, MutantCounts, SolutionTime, Survivor, TimeRange};
pub use case::{CaseResult, Detail, Printed, SourceLine};
pub use change::Change;
pub use collector::ResultCollector;
pub use compared::{ComparedPair, Difference};
pub use comparison::{Comparison, Finding};
pub use evaluation::{Evaluation, EvaluationShard, Score, Split, TaskScore};
pub use relative::set_relative_scores;
pub use result::{GroupResult, HandIn, SolutionResult, Standing, SubmissionIssue};
pub use scoreboard::{Cell, Column, Row, Scoreboard};
pub use similarity::{Cluster, Evidence, LeftOut, SimilarPair, SourceFile, Span, SubmittedCode};
pub use transcript::{Speaker, Transcript, TranscriptLine};

/// The version of the JSON report. Fields may be added within a version, but none is removed or
/// changes its meaning.
pub const SCHEMA: u32 = 1;

/// All that one command of judge found out.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Report {
    /// The version of the format. A version may gain fields, and never loses one.
    #[cfg_attr(feature = "schema", schemars(extend("const" = SCHEMA)))]
    pub schema: u32,
    /// The command that made the report.
    #[serde(default)]
    pub command: Command,
    /// The weakest isolation under which any of the results was measured.
    pub sandbox: IsolationLevel,
    /// Whether the run was interrupted. It then neither passes nor fails.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub incomplete: bool,
    /// The score for each k. Only `eval` gives this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pass_at_k: Option<BTreeMap<usize, f64>>,
    /// The rest of the summary of `eval`, which has no results.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evaluation: Option<Evaluation>,
    /// The pairs of submissions that share code, highest first. Only `similar` gives this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pairs: Option<Vec<SimilarPair>>,
    /// The rest of what `similar` found. It has no results.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// How good a problem is. Only `audit` gives this, and it has no results.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub audit: Option<Audit>,
    /// One result for each solution to each problem.
    pub results: Vec<SolutionResult>,
    /// The speed of each accepted solution against the first one. Only `compare` gives this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparisons: Option<Vec<Comparison>>,
    /// The input that breaks the solution, if `stress` found one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<Counterexample>,
    /// What has become worse than in a baseline or an earlier revision.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub regressions: Vec<Regression>,
    /// The marks that differ from those of the run before. Only `grade` and `report` give this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changes: Option<Vec<Change>>,
    /// Whether the run was held against a baseline, so that only regressions fail it.
    #[serde(
        default,
        rename = "baseline",
        skip_serializing_if = "std::ops::Not::not"
    )]
    pub tolerates_known_failures: bool,
    /// Lines for the user about things that may be wrong.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Lines for the user that only inform.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Which part of a whole run this is, if the run was split.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
}

/// The command that made a report. It decides how the report is drawn, and what fails it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Command {
    /// `judge run` or `judge submit` judged solutions on one problem.
    #[default]
    Run,
    /// `judge check` held shipped solutions against what they are meant to get.
    Check,
    /// `judge compare` timed solutions against each other.
    Compare,
    /// `judge stress` searched for an input that breaks a solution.
    Stress,
    /// `judge board` ranked the kept submissions.
    Board,
    /// `judge grade` judged the work of a class.
    Grade,
    /// `judge try` ran a solution with no answer.
    Try,
    /// `judge audit` examined the tests and limits of a problem.
    Audit,
    /// `judge eval` judged samples on a data set.
    Eval,
    /// `judge similar` compared the sources of a class.
    Similar,
}

/// A way in which a solution does worse than it did before.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Regression {
    /// The name of the problem.
    pub problem: String,
    /// The name of the solution.
    pub solution: String,
    /// What has become worse. It is shown after the solution's name, as the rest of a sentence.
    pub message: String,
}

/// An input that breaks a solution.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Counterexample {
    /// The path of the file in which the input was saved.
    pub input: String,
    /// The path of the file in which its answer was saved.
    pub answer: String,
    /// The `--seed` that finds this input again.
    pub seed: u64,
}

/// Which part of a run a report is, and what merging needs to know of the whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Shard {
    /// The number of this part, counted from 1.
    pub index: usize,
    /// The number of parts in the whole run.
    pub count: usize,
    /// The names of the problem and the solution of each result of the whole run, in order.
    pub solutions: Vec<(String, String)>,
    /// The cases and the scoring of each problem, by its name.
    pub problems: BTreeMap<String, Outline>,
    /// A hash of the test data and of the programs' sources.
    #[serde(default)]
    pub content: String,
    /// A hash of the limits and of the ways of comparing.
    #[serde(default)]
    pub rules: String,
}

/// What merging needs to know of a problem in order to score its results again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Outline {
    /// The problem's groups.
    pub scoring: Scoring,
    /// The name, the group index and the maximum score of each case, in order.
    pub cases: Vec<(String, usize, f64)>,
}

impl Report {
    /// Returns a report that has only results. It is incomplete if any of them is.
    pub fn new(command: Command, sandbox: IsolationLevel, results: Vec<SolutionResult>) -> Self {
        Self {
            schema: SCHEMA,
            command,
            sandbox,
            incomplete: results.iter().any(|result| result.incomplete),
            pass_at_k: None,
            evaluation: None,
            audit: None,
            pairs: None,
            evidence: None,
            results,
            comparisons: None,
            counterexample: None,
            regressions: Vec::new(),
            changes: None,
            tolerates_known_failures: false,
            warnings: Vec::new(),
            notes: Vec::new(),
            shard: None,
        }
    }

    /// Scores an evaluation, and makes it this report's.
    pub fn set_evaluation(&mut self, mut evaluation: Evaluation) {
        evaluation.score();
        self.pass_at_k = Some(
            evaluation
                .scores()
                .iter()
                .map(|it| (it.k, it.value))
                .collect(),
        );
        self.evaluation = Some(evaluation);
    }

    /// Adds another report's content to this one. The whole is only as isolated as its least
    /// isolated part.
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

    /// Returns whether this result, by its own verdict, keeps the command from succeeding.
    pub fn is_failed_by(&self, result: &SolutionResult) -> bool {
        let tolerates_failure = self.tolerates_known_failures
            || matches!(self.command, Command::Board | Command::Grade);
        result.is_undecided() || !(result.passes() || tolerates_failure)
    }

    /// Returns whether a regression or a result keeps the command from succeeding.
    pub fn has_failed(&self) -> bool {
        !self.regressions.is_empty() || self.results.iter().any(|result| self.is_failed_by(result))
    }

    /// Returns the regressions of the solution that has this result.
    pub fn regressions_of(&self, result: &SolutionResult) -> impl Iterator<Item = &Regression> {
        self.regressions
            .iter()
            .filter(|regression| regression.is_of(result))
    }

    /// Returns whether the solution that has this result has any regression.
    pub fn has_regressed(&self, result: &SolutionResult) -> bool {
        self.regressions_of(result).next().is_some()
    }

    /// Returns the word that sums up the run: `incomplete`, `undecided`, `failed` or `passed`.
    pub fn outcome(&self) -> &'static str {
        if self.incomplete {
            "incomplete"
        } else if self.has_judge_error() {
            "undecided"
        } else if self.has_failed() {
            "failed"
        } else {
            "passed"
        }
    }

    /// Returns whether any result has a judge error.
    pub fn has_judge_error(&self) -> bool {
        self.results.iter().any(SolutionResult::has_judge_error)
            || self.evaluation.iter().any(|it| it.count(Verdict::Je) > 0)
    }
}

/// Appends the items of `theirs` that `ours` does not have yet.
fn add_new<T: Eq + Hash>(ours: &mut Vec<T>, mut theirs: Vec<T>) {
    let known: HashSet<&T> = ours.iter().collect();
    theirs.retain(|item| !known.contains(item));
    ours.extend(theirs);
}

impl Regression {
    /// Returns a regression of the solution that has this result.
    pub fn of(result: &SolutionResult, message: String) -> Self {
        Self {
            problem: result.problem.clone(),
            solution: result.solution.clone(),
            message,
        }
    }

    /// Returns whether the regression is about the solution that has this result.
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
