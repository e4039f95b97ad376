//! The one account of a run. Its serialised form is the JSON report, and every other format is drawn from it.

pub mod output;
pub mod terminal;
mod transcript;

use serde::{Deserialize, Serialize};

pub use transcript::{Speaker, Transcript, Utterance};

use crate::compare::DiffLine;
use crate::problem::{Mark, Problem, Scoring};
use crate::sandbox::Level;
use crate::text::Excerpt;
use crate::verdict::Verdict;

/// Fields may be added within a schema; none is removed or changes its meaning.
pub const SCHEMA: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub schema: u32,
    pub sandbox: Level,
    pub results: Vec<SolutionResult>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SolutionResult {
    pub problem: String,
    pub solution: String,
    pub verdict: Verdict,
    pub score: f64,
    #[serde(default)]
    pub max_score: f64,
    /// Why no case was run, such as the compiler's message.
    #[serde(default)]
    pub message: String,
    #[serde(default)]
    pub groups: Vec<GroupResult>,
    pub cases: Vec<CaseResult>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GroupResult {
    pub name: String,
    pub verdict: Verdict,
    pub score: f64,
    pub max_score: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CaseResult {
    pub name: String,
    pub verdict: Verdict,
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_bytes: u64,
    pub message: String,
    #[serde(default)]
    pub score: f64,
    #[serde(default)]
    pub time_limit_ms: f64,
    #[serde(default)]
    pub memory_limit_bytes: u64,
    #[serde(default)]
    pub input_bytes: u64,
    #[serde(default)]
    pub sample: bool,
    /// It ended so near the time limit that another run could go the other way.
    #[serde(default)]
    pub borderline: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<Detail>>,
}

/// What is shown of a failure. All of its text is free of control characters.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    pub input: Excerpt,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diff: Vec<DiffLine>,
    #[serde(skip_serializing_if = "Excerpt::is_empty")]
    pub stderr: Excerpt,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub transcript: Vec<Utterance>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_line: Option<SourceLine>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceLine {
    pub file: String,
    pub number: usize,
    pub text: String,
}

impl Report {
    pub fn new(sandbox: Level, results: Vec<SolutionResult>) -> Self {
        Self { schema: SCHEMA, sandbox, results }
    }
}

impl SolutionResult {
    /// A result with only its scores filled in, from its cases' marks and the best possible ones.
    pub fn scored(scoring: &Scoring, marks: impl Iterator<Item = Mark>, best: impl Iterator<Item = Mark>) -> Self {
        let (totals, best) = (scoring.totals(marks), scoring.totals(best));
        let groups = scoring.groups.iter().zip(&totals).zip(&best).skip(1).filter(|(_, best)| best.0 != Verdict::Skip);
        let groups = groups.map(|((group, &(verdict, score)), best)| GroupResult {
            name: group.name.clone(),
            verdict,
            score,
            max_score: best.1,
        });
        Self {
            score: totals[Scoring::ROOT].1,
            max_score: best[Scoring::ROOT].1,
            groups: groups.collect(),
            ..Self::default()
        }
    }

    /// The result of a solution that ran no case.
    pub fn unjudged(problem: &Problem) -> Self {
        let skipped = problem.best_marks().map(|mark| Mark { verdict: Verdict::Skip, score: 0.0, ..mark });
        Self { problem: problem.name.clone(), ..Self::scored(&problem.scoring, skipped, problem.best_marks()) }
    }

    pub fn first_failure(&self) -> Option<&CaseResult> {
        self.cases.iter().find(|case| case.verdict.is_failure())
    }

    pub fn has_judge_error(&self) -> bool {
        self.verdict == Verdict::Je || self.cases.iter().any(|case| case.verdict == Verdict::Je)
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.cases.iter().filter(|case| case.verdict == verdict).count()
    }

    pub fn slowest(&self) -> Option<&CaseResult> {
        self.cases.iter().filter(|case| case.verdict != Verdict::Skip).max_by(|a, b| a.cpu_ms.total_cmp(&b.cpu_ms))
    }

    pub fn peak_memory(&self) -> u64 {
        self.cases.iter().map(|case| case.memory_bytes).max().unwrap_or(0)
    }
}
