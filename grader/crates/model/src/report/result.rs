//! The result of one solution on one problem.

use judge_base::text;
use judge_base::units::{finite, short};
use serde::{Deserialize, Serialize};

use super::CaseResult;
use super::case::shown;
use crate::problem::{CaseScore, Expected, Objective, Problem, Scoring};
use crate::verdict::Verdict;

/// What one solution got on one problem.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SolutionResult {
    /// The person who handed the solution in. Only `grade` sets this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub person: Option<String>,
    /// What a course system's download tells of the person and their work. Only `grade` sets this.
    #[serde(default, flatten)]
    pub hand_in: HandIn,
    /// The name of the problem.
    pub problem: String,
    /// The name of the solution.
    pub solution: String,
    /// The verdict of its first failing case in case order, or of its build if that failed.
    pub verdict: Verdict,
    /// The points that it got on the selected cases. While it is undecided, this is only a lower
    /// bound.
    #[serde(with = "finite")]
    #[cfg_attr(feature = "schema", schemars(with = "f64"))]
    pub score: f64,
    /// The most points that a solution can get on those cases.
    #[serde(default, with = "finite")]
    #[cfg_attr(feature = "schema", schemars(with = "f64"))]
    pub max_score: f64,
    /// Which scores are the better ones, if they have no ceiling. `score` is then the sum over the
    /// cases that passed and `max_score` is 0, except that `grade` gives a mark out of 100.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub objective: Option<Objective>,
    /// The mean of its cases' relative scores, from 0 to 100, if it was rated against other
    /// results.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub relative_score: Option<f64>,
    /// Why no case was run, such as the compiler's message, or why the result is not as expected.
    #[serde(default)]
    pub message: String,
    /// Whether the run was interrupted before all of the cases were judged.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub incomplete: bool,
    /// What judge chose when it built the solution, such as another dialect than the default.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Why a person's work could not be judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub submission: Option<SubmissionIssue>,
    /// The path of its source, from the folder in which judge ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The start of its source, so that a teacher can read it. Only `grade` sets this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The label of the result that it is meant to get, if a problem ships it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    /// Whether it got that result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub as_expected: Option<bool>,
    /// Its place on the board. Only `submit` and `board` set this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub standing: Option<Standing>,
    /// The result of each group that has a case, apart from the root.
    #[serde(default)]
    pub groups: Vec<GroupResult>,
    /// The result of each case, in order. There are none if the solution did not compile or could
    /// not be judged.
    pub cases: Vec<CaseResult>,
}

/// What a course system's download tells of a person and their work, besides the name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct HandIn {
    /// The id that the course system gives the person.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub person_id: Option<String>,
    /// When the work was handed in, as in `2024-09-20 22:35`. The clock is the course system's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub submitted: Option<String>,
    /// Whether the course system says that the work was late.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub late: bool,
    /// How many attempts the person made, if there were several. The last one is judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempts: Option<usize>,
}

/// Why a person's work on a problem could not be judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum SubmissionIssue {
    /// The person handed in nothing for the problem.
    Missing,
    /// The person handed in something that may be the work, but under the wrong name or in the
    /// wrong place.
    Misnamed,
    /// The person handed in two rightly named sources that differ.
    Duplicate,
    /// The source holds only white space.
    Empty,
}

/// A solution's place on the board of kept submissions.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Standing {
    /// Its rank, counted from 1.
    pub rank: usize,
    /// When it was submitted, in the format of RFC 3339. The reference has no such time.
    pub submitted: Option<String>,
    /// Whether it was judged on other tests or limits than the problem has now.
    pub stale: bool,
}

/// What a solution got on one group of cases.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct GroupResult {
    /// The name of the group.
    pub name: String,
    /// The verdict that the group aggregates from its members.
    pub verdict: Verdict,
    /// The points that the solution got on the group.
    #[serde(with = "finite")]
    #[cfg_attr(feature = "schema", schemars(with = "f64"))]
    pub score: f64,
    /// The most points that the group can give.
    #[serde(with = "finite")]
    #[cfg_attr(feature = "schema", schemars(with = "f64"))]
    pub max_score: f64,
}

impl SubmissionIssue {
    /// Every issue, in the order in which reports list them.
    pub const ALL: [Self; 4] = [Self::Missing, Self::Misnamed, Self::Duplicate, Self::Empty];

    /// Returns the word that reports show in place of a verdict.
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
    /// Returns the time of submission to the minute, as in `2024-05-01 13:37`. It is empty if there
    /// is none.
    pub fn submitted_minute(&self) -> String {
        self.submitted
            .iter()
            .flat_map(|time| time.chars().take(16))
            .collect::<String>()
            .replace('T', " ")
    }
}

impl SolutionResult {
    /// Returns a result with only its scores and groups filled in. `case_scores` holds what each
    /// case got, and `best` holds the most that each can get.
    pub fn scored(
        scoring: &Scoring,
        case_scores: impl Iterator<Item = CaseScore>,
        best: impl Iterator<Item = CaseScore>,
    ) -> Self {
        let totals = scoring.totals(case_scores);
        let best_totals = scoring.best_totals(best);
        let mut groups = Vec::new();
        for (index, group) in scoring.groups.iter().enumerate() {
            let (verdict, score) = totals[index];
            let (best_verdict, max_score) = best_totals[index];
            let has_cases = best_verdict != Verdict::Skip;
            if index != Scoring::ROOT && has_cases {
                groups.push(GroupResult {
                    name: group.name.clone(),
                    verdict,
                    score,
                    max_score,
                });
            }
        }
        let (_, score) = totals[Scoring::ROOT];
        let (_, max_score) = best_totals[Scoring::ROOT];
        Self {
            score,
            max_score,
            groups,
            ..Self::default()
        }
    }

    /// Returns the result of a solution that ran no case.
    pub fn unjudged(problem: &Problem) -> Self {
        let skipped = problem.best_scores().map(|best| CaseScore {
            verdict: Verdict::Skip,
            score: 0.0,
            ..best
        });
        Self {
            problem: problem.name.clone(),
            objective: problem.task.rules.objective,
            ..Self::scored(&problem.scoring, skipped, problem.best_scores())
        }
    }

    /// Returns the result of a solution that got its verdict before any case ran, as with a compile
    /// error.
    pub fn stopped(problem: &Problem, verdict: Verdict, message: String) -> Self {
        Self {
            verdict,
            message,
            ..Self::unjudged(problem)
        }
    }

    /// Returns the person, the problem and the solution, which together tell this result from the
    /// others of a report.
    pub fn identity(&self) -> (Option<&str>, &str, &str) {
        (self.person.as_deref(), &self.problem, &self.solution)
    }

    /// Returns what tells the author of this result from the others: the course system's id, or
    /// else the name of the person or the solution. Two people may have one name.
    pub fn author(&self) -> &str {
        let person = self.hand_in.person_id.as_ref().or(self.person.as_ref());
        person.unwrap_or(&self.solution)
    }

    /// Returns a heading that names the problem, and the person or else the solution.
    pub fn title(&self) -> String {
        format!(
            "{}: {}",
            self.problem,
            self.person.as_ref().unwrap_or(&self.solution)
        )
    }

    /// Returns whether the solution got what it should: its expected result if it has one, or else
    /// AC or OK.
    pub fn passes(&self) -> bool {
        let has_passed = matches!(self.verdict, Verdict::Ac | Verdict::Ok);
        !self.incomplete && self.as_expected.unwrap_or(has_passed)
    }

    /// Returns whether the solution should be accepted on every case, as it should unless a problem
    /// ships it with another label.
    pub fn must_pass_all(&self) -> bool {
        self.expected
            .as_deref()
            .is_none_or(|label| label == Expected::ACCEPTED)
    }

    /// Returns one line that says why the solution does not pass.
    pub fn failure_summary(&self) -> String {
        let mut parts = Vec::new();
        if self.cases.is_empty() {
            let reason = self
                .submission
                .map_or(self.verdict.meaning(), SubmissionIssue::word);
            parts.push(reason.to_owned());
        }
        // The most telling line of a compiler's message is the first with `error` or `Error` in it.
        let error_line = self.message.lines().find(|line| line.contains("rror"));
        if let Some(line) = error_line.or(self.message.lines().next()) {
            parts.push(line.to_owned());
        }
        let judge_error = self.cases.iter().find(|case| case.verdict == Verdict::Je);
        if let Some(case) = judge_error.or(self.first_failure()) {
            parts.push(format!(
                "{} on {}: {}",
                case.verdict, case.name, case.message
            ));
        }
        parts.join("; ")
    }

    /// Returns the score as it is shown, such as `40/100`, or `?` while the result is undecided.
    ///
    /// A total with no ceiling says so if it lacks some cases, because that may make it look good.
    pub fn points(&self) -> String {
        if self.is_undecided() {
            return "?".into();
        }
        if self.objective.is_none() || self.max_score > 0.0 {
            return text::points(self.score, self.max_score);
        }
        match (self.count(Verdict::Ac), self.cases.len()) {
            (0, _) => "–".into(),
            (passed, all) if passed == all => shown(self.score),
            (passed, all) => format!("{} on {passed} of {all}", shown(self.score)),
        }
    }

    /// Returns the relative score as it is shown, such as `98.765%`, if the result has one.
    pub fn shown_relative_score(&self) -> Option<String> {
        let relative = self.relative_score.filter(|_| !self.is_undecided())?;
        Some(format!("{relative:.3}%"))
    }

    /// Returns the score as it counts in a total, or `None` while the result is undecided.
    pub fn mark(&self) -> Option<f64> {
        (!self.is_undecided()).then(|| short(self.relative_score.unwrap_or(self.score), 2))
    }

    /// Returns the sum of the CPU times of all cases, in milliseconds.
    pub fn total_cpu_ms(&self) -> f64 {
        self.cases.iter().fold(0.0, |sum, case| sum + case.cpu_ms)
    }

    /// Returns whether some case has a result, and every such result comes from the cache.
    pub fn is_cached(&self) -> bool {
        self.cases.iter().any(|case| case.cached)
            && self
                .cases
                .iter()
                .all(|case| case.cached || case.verdict == Verdict::Skip)
    }

    /// Returns the first case, in case order, that was neither accepted nor skipped.
    pub fn first_failure(&self) -> Option<&CaseResult> {
        self.cases.iter().find(|case| case.verdict.is_failure())
    }

    /// Returns whether the solution or any of its cases has the verdict JE.
    pub fn has_judge_error(&self) -> bool {
        self.verdict == Verdict::Je || self.cases.iter().any(|case| case.verdict == Verdict::Je)
    }

    /// Returns whether the score is unknown, because of a judge error or an interrupt.
    pub fn is_undecided(&self) -> bool {
        self.incomplete || self.has_judge_error()
    }

    /// Returns whether the solution has a final score: it was run or failed to compile, and it is
    /// not undecided.
    pub fn is_judged(&self) -> bool {
        !self.is_undecided() && self.verdict != Verdict::Skip
    }

    /// Returns a number that decides which of two results for the same work counts: the higher one
    /// does.
    ///
    /// A judged result has the highest. An undecided one comes next, so that it does not become a
    /// zero.
    pub fn precedence(&self) -> u8 {
        match self.submission {
            Some(SubmissionIssue::Missing) => 0,
            _ if self.is_judged() => 3,
            _ if self.is_undecided() => 2,
            _ => 1,
        }
    }

    /// Returns the verdict in words, or `incomplete`.
    pub fn meaning(&self) -> &'static str {
        if self.incomplete {
            "incomplete"
        } else {
            self.verdict.meaning()
        }
    }

    /// Returns the number of cases that have this verdict.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.cases
            .iter()
            .filter(|case| case.verdict == verdict)
            .count()
    }

    /// Returns the case that took the most CPU time, of those that ran.
    pub fn slowest(&self) -> Option<&CaseResult> {
        self.cases
            .iter()
            .filter(|case| case.verdict != Verdict::Skip)
            .max_by(|a, b| a.cpu_ms.total_cmp(&b.cpu_ms))
    }

    /// Returns the most memory that any case used, in bytes.
    pub fn peak_memory(&self) -> u64 {
        self.cases
            .iter()
            .map(|case| case.memory_bytes)
            .max()
            .unwrap_or(0)
    }
}
