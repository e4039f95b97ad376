//! Sums up how a class did on each problem: the cases that people failed, and their compile errors.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use judge_base::text::Excerpt;
use judge_base::units::short;
use judge_model::report::{CaseResult, Cell, Row, Scoreboard};
use judge_model::verdict::Verdict;

use super::{LimitsApplied, compile_errors};

/// One person's work on one problem.
#[derive(Clone, Copy)]
pub struct Work<'a> {
    /// The person's row of the scoreboard.
    pub row: &'a Row<'a>,
    /// The problem's cell in that row.
    pub cell: &'a Cell<'a>,
}

/// How the class did on one problem.
pub struct ProblemSummary<'a> {
    /// The name of the problem.
    pub name: &'a str,
    /// The most points that it gives.
    pub max_score: f64,
    /// Its limits, if any case was run.
    pub limits: Option<LimitsApplied>,
    /// The number of people who solved it.
    pub accepted: usize,
    /// The mean score of the work that was judged.
    pub mean: Option<f64>,
    /// The cases that someone failed, the most failed first.
    pub failed_cases: Vec<FailedCase<'a>>,
    /// Each kind of compile error with those who got it, the most common first.
    pub compile_errors: Vec<(String, Vec<Work<'a>>)>,
}

/// A case, and those who failed it.
pub struct FailedCase<'a> {
    /// The name of the case.
    pub name: &'a str,
    /// The `id` of the view that shows it.
    pub anchor: String,
    /// The number of people for whom it was decided.
    pub runs: usize,
    /// Each failure: whose it is, the case's index in their result, and what they got.
    pub failures: Vec<(Work<'a>, usize, &'a CaseResult)>,
}

impl<'a> ProblemSummary<'a> {
    /// Sums up one column of a scoreboard.
    pub fn of(board: &'a Scoreboard<'a>, column: usize) -> Self {
        let work_of = |row: &'a Row<'a>| {
            Some(Work {
                row,
                cell: row.cells[column].as_ref()?,
            })
        };
        let all: Vec<Work<'a>> = board.rows.iter().filter_map(work_of).collect();
        let with = |verdict| {
            all.iter()
                .copied()
                .filter(move |it| it.cell.verdict() == verdict)
        };
        let judged = all.iter().filter(|work| work.cell.is_judged());
        let scores: Vec<f64> = judged.filter_map(|work| work.cell.score()).collect();
        let mean = scores.iter().map(|score| score / scores.len() as f64).sum();
        Self {
            name: board.problems[column].name,
            max_score: short(board.problems[column].max_score, 2),
            limits: LimitsApplied::to(all.iter().flat_map(|work| &work.cell.result.cases)),
            accepted: with(Verdict::Ac).count(),
            mean: (!scores.is_empty()).then(|| short(mean, 1)),
            failed_cases: failed_cases(&all, column),
            compile_errors: by_cause(with(Verdict::Ce), |cell| {
                compile_errors::gist(&cell.result.message)
            }),
        }
    }
}

/// Groups work by what went wrong with it, the most common cause first.
pub fn by_cause<'a>(
    all: impl Iterator<Item = Work<'a>>,
    cause: impl Fn(&Cell<'_>) -> String,
) -> Vec<(String, Vec<Work<'a>>)> {
    let mut groups = BTreeMap::<String, Vec<Work<'a>>>::new();
    for work in all {
        groups.entry(cause(work.cell)).or_default().push(work);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, members)| Reverse(members.len()));
    groups
}

/// Returns the cases that someone failed. A judge error is no failure of a person's.
fn failed_cases<'a>(all: &[Work<'a>], column: usize) -> Vec<FailedCase<'a>> {
    let mut cases: Vec<FailedCase<'a>> = Vec::new();
    let mut positions = HashMap::new();
    for &work in all {
        for (index, case) in work.cell.result.cases.iter().enumerate() {
            let position = *positions.entry(&case.name).or_insert_with(|| {
                cases.push(FailedCase {
                    name: &case.name,
                    anchor: format!("k{column}-{}", cases.len()),
                    runs: 0,
                    failures: Vec::new(),
                });
                cases.len() - 1
            });
            if matches!(case.verdict, Verdict::Skip | Verdict::Je) {
                continue;
            }
            cases[position].runs += 1;
            if case.verdict.is_failure() {
                cases[position].failures.push((work, index, case));
            }
        }
    }
    cases.retain(|case| !case.failures.is_empty());
    cases.sort_by_key(|case| Reverse(case.failures.len()));
    cases
}

impl<'a> FailedCase<'a> {
    /// Returns the input, as the first failure that has it gives it.
    pub fn input(&self) -> Option<&'a Excerpt> {
        let mut details = self
            .failures
            .iter()
            .map(|(_, _, case)| case.detail.as_ref());
        details.find_map(|detail| Some(&detail?.input))
    }

    /// Returns the failures that got each verdict.
    pub fn by_verdict(&self) -> BTreeMap<Verdict, Vec<(Work<'a>, usize)>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for &(work, index, case) in &self.failures {
            groups.entry(case.verdict).or_default().push((work, index));
        }
        groups
    }
}
