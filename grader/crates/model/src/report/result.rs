//! What one solution got on one problem.

use judge_base::text::{self, Excerpt};
use judge_base::units::finite;
use judge_compare::DiffLine;
use serde::{Deserialize, Serialize};

use super::Utterance;
use crate::problem::{Case, CaseScore, Expected, Problem, Scoring};
use crate::verdict::Verdict;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SolutionResult {
    /// Who handed it in, in a class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub person: Option<String>,
    pub problem: String,
    pub solution: String,
    pub verdict: Verdict,
    #[serde(with = "finite")]
    pub score: f64,
    #[serde(default, with = "finite")]
    pub max_score: f64,
    /// Why no case was run, such as the compiler's message, or why it is not as expected.
    #[serde(default)]
    pub message: String,
    /// The run was interrupted before all of its cases were judged.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub incomplete: bool,
    /// What judge chose when it built the solution, such as another dialect than the default.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Why a person's work could not be judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub submission: Option<SubmissionIssue>,
    /// Its source, from the folder in which judge ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The label under which a problem ships it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub as_expected: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub standing: Option<Standing>,
    #[serde(default)]
    pub groups: Vec<GroupResult>,
    pub cases: Vec<CaseResult>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SubmissionIssue {
    Missing,
    Misnamed,
    Duplicate,
    Empty,
}

/// Its place on a board.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Standing {
    pub rank: usize,
    /// In RFC 3339. The reference has none.
    pub submitted: Option<String>,
    /// It was judged on other tests or limits than today's.
    pub stale: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GroupResult {
    pub name: String,
    pub verdict: Verdict,
    #[serde(with = "finite")]
    pub score: f64,
    #[serde(with = "finite")]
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
    #[serde(default, with = "finite")]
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
    /// It comes from the result cache.
    #[serde(default)]
    pub cached: bool,
    /// The other machine that measured it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worker: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<Detail>>,
}

/// What is shown of a failure. All of its text is free of control characters.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    pub input: Excerpt,
    /// Where a checker examined it, so that there is no diff.
    #[serde(skip_serializing_if = "Excerpt::is_empty")]
    pub output: Excerpt,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diff: Vec<DiffLine>,
    #[serde(skip_serializing_if = "Excerpt::is_empty")]
    pub stderr: Excerpt,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub transcript: Vec<Utterance>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_line: Option<SourceLine>,
    /// It seems to have used other files or streams than the problem's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub wrong_way: bool,
    /// Of a sample case only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub printed: Option<Printed>,
}

/// What a solution wrote, at length.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Printed {
    pub output: Excerpt,
    pub stderr: Excerpt,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceLine {
    pub file: String,
    pub number: usize,
    pub text: String,
}

impl Printed {
    pub const MAX_BYTES: usize = 64 << 10;
    pub const MAX_LINES: usize = 1000;

    /// No line is shortened.
    pub fn excerpt(start: &[u8], total_bytes: u64) -> Excerpt {
        Excerpt::new(start, total_bytes, Self::MAX_LINES, usize::MAX)
    }
}

impl SubmissionIssue {
    pub const ALL: [Self; 4] = [Self::Missing, Self::Misnamed, Self::Duplicate, Self::Empty];

    pub fn word(self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::Misnamed => "misnamed",
            Self::Duplicate => "duplicate",
            Self::Empty => "empty",
        }
    }
}

impl Standing {
    pub fn submitted_minute(&self) -> String {
        self.submitted
            .iter()
            .flat_map(|time| time.chars().take(16))
            .collect::<String>()
            .replace('T', " ")
    }
}

impl CaseResult {
    /// A case that has not been run.
    pub fn of(case: &Case) -> Self {
        Self::default().named_for(case)
    }

    /// The marks of a result for each of a problem's cases.
    pub fn case_scores(problem: &Problem, results: &[Self]) -> impl Iterator<Item = CaseScore> {
        let cases = problem.cases.iter().zip(results);
        cases.map(|(case, result)| CaseScore {
            group: case.group,
            verdict: result.verdict,
            score: result.score,
        })
    }

    pub fn named_for(self, case: &Case) -> Self {
        Self {
            name: case.name.clone(),
            sample: case.is_sample,
            ..self
        }
    }
}

impl SolutionResult {
    /// A result with only its scores filled in, from its cases' marks and the best possible ones.
    pub fn scored(
        scoring: &Scoring,
        case_scores: impl Iterator<Item = CaseScore>,
        best: impl Iterator<Item = CaseScore>,
    ) -> Self {
        let (totals, best) = (scoring.totals(case_scores), scoring.best_totals(best));
        let groups = scoring
            .groups
            .iter()
            .zip(&totals)
            .zip(&best)
            .skip(1)
            .filter(|(_, best)| best.0 != Verdict::Skip);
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
        let skipped = problem.best_scores().map(|mark| CaseScore {
            verdict: Verdict::Skip,
            score: 0.0,
            ..mark
        });
        Self {
            problem: problem.name.clone(),
            ..Self::scored(&problem.scoring, skipped, problem.best_scores())
        }
    }

    /// The result of a solution that got its verdict before any case.
    pub fn stopped(problem: &Problem, verdict: Verdict, message: String) -> Self {
        Self {
            verdict,
            message,
            ..Self::unjudged(problem)
        }
    }

    /// What tells it from the other results of a report.
    pub fn identity(&self) -> (Option<&str>, &str, &str) {
        (self.person.as_deref(), &self.problem, &self.solution)
    }

    pub fn title(&self) -> String {
        format!(
            "{}: {}",
            self.problem,
            self.person.as_ref().unwrap_or(&self.solution)
        )
    }

    /// Whether it got what it should: its expected verdict if it has one, else AC.
    pub fn passes(&self) -> bool {
        !self.incomplete && self.as_expected.unwrap_or(self.verdict == Verdict::Ac)
    }

    pub fn must_pass_all(&self) -> bool {
        self.expected
            .as_deref()
            .is_none_or(|label| label == Expected::ACCEPTED)
    }

    /// One line on why it does not pass.
    pub fn failure_summary(&self) -> String {
        let case = self
            .cases
            .iter()
            .find(|case| case.verdict == Verdict::Je)
            .or(self.first_failure());
        let case = case.map(|case| format!("{} on {}: {}", case.verdict, case.name, case.message));
        let own = self
            .message
            .lines()
            .find(|line| line.contains("rror"))
            .or(self.message.lines().next())
            .map(str::to_owned);
        let verdict = self.cases.is_empty().then(|| {
            self.submission
                .map_or(self.verdict.meaning(), SubmissionIssue::word)
                .to_owned()
        });
        [verdict, own, case]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("; ")
    }

    /// As it is shown. It is not known while the result is undecided.
    pub fn points(&self) -> String {
        if self.is_undecided() {
            "?".into()
        } else {
            text::points(self.score, self.max_score)
        }
    }

    pub fn total_cpu_ms(&self) -> f64 {
        self.cases.iter().fold(0.0, |sum, case| sum + case.cpu_ms)
    }

    /// Whether every case that has a result took it from the cache.
    pub fn is_cached(&self) -> bool {
        self.cases.iter().any(|case| case.cached)
            && self
                .cases
                .iter()
                .all(|case| case.cached || case.verdict == Verdict::Skip)
    }

    pub fn first_failure(&self) -> Option<&CaseResult> {
        self.cases.iter().find(|case| case.verdict.is_failure())
    }

    pub fn has_judge_error(&self) -> bool {
        self.verdict == Verdict::Je || self.cases.iter().any(|case| case.verdict == Verdict::Je)
    }

    /// Whether its score is unknown, because of a judge error or an interrupt.
    pub fn is_undecided(&self) -> bool {
        self.incomplete || self.has_judge_error()
    }

    /// Whether it has a mark: it was run or failed to compile, and its score is known.
    pub fn is_judged(&self) -> bool {
        !self.is_undecided() && self.verdict != Verdict::Skip
    }

    /// Of two results for the same work, the one with the higher precedence counts. A mark has the highest. Work
    /// that is undecided comes next, so that it does not become a zero.
    pub fn precedence(&self) -> u8 {
        match self.submission {
            Some(SubmissionIssue::Missing) => 0,
            _ if self.is_judged() => 3,
            _ if self.is_undecided() => 2,
            _ => 1,
        }
    }

    /// Its verdict in words.
    pub fn meaning(&self) -> &'static str {
        if self.incomplete {
            "incomplete"
        } else {
            self.verdict.meaning()
        }
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.cases
            .iter()
            .filter(|case| case.verdict == verdict)
            .count()
    }

    pub fn slowest(&self) -> Option<&CaseResult> {
        self.cases
            .iter()
            .filter(|case| case.verdict != Verdict::Skip)
            .max_by(|a, b| a.cpu_ms.total_cmp(&b.cpu_ms))
    }

    pub fn peak_memory(&self) -> u64 {
        self.cases
            .iter()
            .map(|case| case.memory_bytes)
            .max()
            .unwrap_or(0)
    }
}
