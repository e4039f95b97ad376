//! One test case: its files, its limits, and how it is scored.

use std::path::PathBuf;
use std::time::Duration;

use judge_base::units::MIB;
use judge_compare::Rule;
use serde::{Deserialize, Serialize};

/// One test of a problem.
#[derive(Clone, Debug, Default)]
pub struct Case {
    /// The name that reports show and patterns select, such as `sample/1`.
    pub name: String,
    /// The canonical path of the input file.
    pub input: PathBuf,
    /// The canonical path of the answer file. A case without one can be judged only by an
    /// interactor, or by a score that has no ceiling.
    pub answer: Option<PathBuf>,
    /// Whether contestants may see this case.
    pub is_sample: bool,
    /// The index of its group in [`Scoring::groups`](super::Scoring::groups).
    pub group: usize,
    /// The limits, the comparison and the points of this case.
    pub settings: CaseSettings,
    /// The files that come with the input.
    pub attachments: Vec<Attachment>,
}

/// A file of a case that a program finds in its working folder.
#[derive(Clone, Debug, PartialEq)]
pub struct Attachment {
    /// The path that the file has in the working folder.
    pub name: PathBuf,
    /// The canonical path of the file in the problem.
    pub path: PathBuf,
    /// Whether only the checker and the interactor get the file, and the solution does not.
    pub is_secret: bool,
}

/// The settings that may differ from one case to the next.
///
/// Its serialised form is [frozen](crate#frozen-forms).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CaseSettings {
    /// The time, memory and output that the solution may use.
    pub limits: Limits,
    /// How the output is compared with the answer, if no checker decides.
    pub rule: Rule,
    /// The score of an accepted output.
    #[serde(rename = "worth")]
    pub max_score: f64,
    /// How a score from the checker is treated.
    pub scores: CheckerScoring,
    /// The command-line arguments of the solution.
    pub arguments: Vec<String>,
    /// More command-line arguments for the checker.
    pub checker_arguments: Vec<String>,
    /// How its output is named, if the task is output-only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output_name: Option<super::OutputName>,
}

/// How a score that a checker gives becomes the score of the case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CheckerScoring {
    /// The checker gives a part of the case's maximum score. A part of zero is a wrong answer.
    #[default]
    Share,
    /// This is like `Share`, but a testlib checker counts in points, and not in fractions.
    Points,
    /// This is like `Share`, but a testlib checker always counts in percent.
    Percent,
    /// This is like `Share`, but an output that the checker accepts is never a wrong answer.
    Bounded,
    /// The checker must give a score, which counts as it is.
    Absolute,
    /// The checker may give a score, which counts as it is. Otherwise an accepted case gets its
    /// maximum score.
    Optional,
    /// The checker may give a score when it rejects, which counts as it is. An accepted case gets
    /// its maximum score.
    OnRejection,
    /// Any score that the checker gives is ignored.
    Ignored,
    /// The checker must not give a score. If it does, that is a judge error.
    Forbidden,
}

/// The resources that a solution may use on one case.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// The limit on CPU time.
    pub time: Duration,
    /// The limit on memory, in bytes.
    pub memory: u64,
    /// The limit on output, in bytes. If it is not set, [`Self::output_for`] derives it from the
    /// answer.
    pub output: Option<u64>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(2),
            memory: 256 * MIB,
            output: None,
        }
    }
}

impl Limits {
    /// Returns the limit on wall-clock time, which stops a solution that sleeps or waits.
    pub fn wall(&self) -> Duration {
        self.time * 2 + Duration::from_secs(1)
    }

    /// Returns the limit on output for a case whose answer has this size. By default, that is twice
    /// the answer's size, and at least 64 MiB.
    pub fn output_for(&self, answer_bytes: u64) -> u64 {
        self.output.unwrap_or((64 * MIB).max(2 * answer_bytes))
    }
}
