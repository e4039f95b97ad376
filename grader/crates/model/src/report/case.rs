//! The result of one solution on one case, and the details that explain a failure.

use judge_base::text::Excerpt;
use judge_base::units::{finite, short};
use judge_compare::DiffLine;
use serde::{Deserialize, Serialize};

use super::TranscriptLine;
use crate::problem::{Case, CaseScore, Problem};
use crate::verdict::Verdict;

/// What a solution got on one case, and the resources that it used.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CaseResult {
    /// The name of the case.
    pub name: String,
    /// The outcome of the case.
    pub verdict: Verdict,
    /// The CPU time of all the solution's processes, in milliseconds.
    pub cpu_ms: f64,
    /// The wall-clock time of the run, in milliseconds.
    pub wall_ms: f64,
    /// The peak of its resident memory.
    pub memory_bytes: u64,
    /// The reason for the verdict, for people to read. It may be empty.
    pub message: String,
    /// The points that the case got.
    #[serde(default, with = "finite")]
    #[cfg_attr(feature = "schema", schemars(with = "f64"))]
    pub score: f64,
    /// The score as a percentage of the best that is known for the case, if it has no ceiling.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub relative_score: Option<f64>,
    /// The limit on CPU time that applied, with any multiplier of the language.
    #[serde(default)]
    pub time_limit_ms: f64,
    /// The limit on memory that applied.
    #[serde(default)]
    pub memory_limit_bytes: u64,
    /// The size of the input.
    #[serde(default)]
    pub input_bytes: u64,
    /// Whether the case is a sample, which contestants may see.
    #[serde(default)]
    pub sample: bool,
    /// Whether the run ended so near the time limit that another run could get another verdict.
    #[serde(default)]
    pub borderline: bool,
    /// Whether the result comes from the result cache.
    #[serde(default)]
    pub cached: bool,
    /// The name of the cluster worker that measured it, if this machine did not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worker: Option<String>,
    /// What explains the failure, if the case failed. For a case that passed, it can hold only
    /// standard error, and does so on request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<Detail>>,
    /// The whole output. Only `try` gives this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stdout: Option<Box<str>>,
    /// All that the solution wrote to standard error. Only `try` gives this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stderr: Option<Box<str>>,
}

/// Formats a score that has no ceiling. Rounding would alter a large whole number.
pub(super) fn shown(score: f64) -> String {
    let is_whole = score.fract() == 0.0;
    if is_whole { score } else { short(score, 6) }.to_string()
}

impl CaseResult {
    /// Returns the result of a case that has not been run.
    pub fn of(case: &Case) -> Self {
        Self::default().named_for(case)
    }

    /// Returns what scoring needs from each result. `results` must have one for each of the
    /// problem's cases, in order.
    pub(crate) fn case_scores(
        problem: &Problem,
        results: &[Self],
    ) -> impl Iterator<Item = CaseScore> {
        let cases = problem.cases.iter().zip(results);
        cases.map(|(case, result)| CaseScore {
            group: case.group,
            verdict: result.verdict,
            score: result.score,
        })
    }

    /// Returns the score if the case passed. Where lower is better, the 0 of a failure must not be
    /// taken for a score.
    pub(crate) fn valid_score(&self) -> Option<f64> {
        (self.verdict == Verdict::Ac).then_some(self.score)
    }

    /// Returns a score that has no ceiling as it is shown, which is a dash unless the case passed.
    pub fn shown_score(&self) -> String {
        self.valid_score().map_or("–".into(), shown)
    }

    /// Returns whether the case failed although its output has the answer.
    pub fn has_answer(&self) -> bool {
        self.detail.as_ref().is_some_and(|detail| detail.has_answer)
    }

    /// Returns whether the program failed on an import, which may work once the module is installed.
    pub fn lacks_module(&self) -> bool {
        let signs = ["No module named", "ImportError", "Cannot find module"];
        let errors = self.detail.iter().flat_map(|detail| &detail.stderr.lines);
        let mut lines = errors.chain([&self.message]);
        self.verdict != Verdict::Ac
            && lines.any(|line| signs.iter().any(|sign| line.contains(sign)))
    }

    /// Returns this result with the name and the sample flag of `case`.
    pub fn named_for(self, case: &Case) -> Self {
        Self {
            name: case.name.clone(),
            sample: case.is_sample,
            ..self
        }
    }
}

/// What is shown to explain a failure. All of its text is free of control characters.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Detail {
    /// The start of the input.
    pub input: Excerpt,
    /// The start of the output. It is given when there is no diff, as after a checker or a crash.
    #[serde(skip_serializing_if = "Excerpt::is_empty")]
    pub output: Excerpt,
    /// The start of the answer. It is given when a checker has rejected the output.
    #[serde(skip_serializing_if = "Excerpt::is_empty")]
    pub answer: Excerpt,
    /// Whether the input, the output, the answer or standard error is too large for a terminal to
    /// show whole.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
    /// The lines of the output and the answer around their first difference.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diff: Vec<DiffLine>,
    /// What the solution wrote to standard error. The middle of a long text is left out.
    #[serde(skip_serializing_if = "Excerpt::is_empty")]
    pub stderr: Excerpt,
    /// The first and last lines that the solution and the interactor sent each other.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub transcript: Vec<TranscriptLine>,
    /// The line at which the solution crashed, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_line: Option<SourceLine>,
    /// Whether the solution seems to have used other files or streams than the problem asks for.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub wrong_way: bool,
    /// Whether the output has the answer, apart from extra text, letter case and spacing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_answer: bool,
    /// More of what the solution wrote. Only a sample has this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub printed: Option<Printed>,
}

/// What a solution wrote, at greater length than the other excerpts.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Printed {
    /// The start of its output.
    pub output: Excerpt,
    /// The start of what it wrote to standard error.
    pub stderr: Excerpt,
}

/// One line of a solution's source.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SourceLine {
    /// The path of the source file.
    pub file: String,
    /// The line number, counted from 1.
    pub number: usize,
    /// The code on that line.
    pub text: String,
}

impl Printed {
    /// The most bytes that are kept of the output.
    pub const MAX_BYTES: usize = 64 << 10;
    /// The most lines that are kept of each stream.
    pub const MAX_LINES: usize = 1000;

    /// Returns an excerpt of up to [`Self::MAX_LINES`] lines, none of which is shortened. `start`
    /// holds the first bytes of a stream that is `total_bytes` long.
    pub fn excerpt(start: &[u8], total_bytes: u64) -> Excerpt {
        Excerpt::new(start, total_bytes, Self::MAX_LINES, usize::MAX)
    }
}
