//! Collects one solution's case results, in whatever order they come, into a result that does not depend on it.

use super::{CaseResult, SolutionResult};
use crate::problem::{Mark, Problem};
use crate::verdict::Verdict;

pub struct Tally<'a> {
    problem: &'a Problem,
    fail_fast: bool,
    results: Vec<Option<CaseResult>>,
    first_failure: Option<usize>,
    /// For each group, whether a case in it has not passed.
    has_failed: Vec<bool>,
}

impl<'a> Tally<'a> {
    pub fn new(problem: &'a Problem, fail_fast: bool) -> Self {
        let (results, has_failed) = (vec![None; problem.cases.len()], vec![false; problem.scoring.groups.len()]);
        Self { problem, fail_fast, results, first_failure: None, has_failed }
    }

    /// The result of a case that earlier ones have already ruled out.
    pub fn skipped(&self, index: usize) -> Option<CaseResult> {
        let case = &self.problem.cases[index];
        let message = match self.problem.scoring.blocker(case.group, &self.has_failed) {
            Some(needed) => format!("the group {} did not pass", needed.name),
            None if self.fail_fast && self.first_failure.is_some_and(|failure| failure < index) => {
                "an earlier case failed".into()
            }
            None => return None,
        };
        Some(CaseResult { message, ..CaseResult::of(case) })
    }

    pub fn record(&mut self, index: usize, result: CaseResult) {
        if result.verdict != Verdict::Ac {
            self.problem
                .scoring
                .lineage(self.problem.cases[index].group)
                .for_each(|group| self.has_failed[group] = true);
            self.first_failure = Some(self.first_failure.map_or(index, |first| first.min(index)));
        }
        self.results[index] = Some(result);
    }

    /// Goes through the results again in case order, so that a case which ran only because it started early
    /// counts as skipped all the same.
    pub fn finish(&mut self) -> SolutionResult {
        let mut ordered = Self::new(self.problem, self.fail_fast);
        for (index, result) in std::mem::take(&mut self.results).into_iter().enumerate() {
            ordered.record(index, ordered.skipped(index).or(result).unwrap_or_default());
        }
        let cases: Vec<CaseResult> = ordered.results.into_iter().flatten().collect();
        let marks = self.problem.cases.iter().zip(&cases).map(|(case, result)| Mark {
            group: case.group,
            verdict: result.verdict,
            score: result.score,
        });
        let mut result = SolutionResult::scored(&self.problem.scoring, marks, self.problem.best_marks());
        result.verdict = Verdict::overall(cases.iter().map(|case| case.verdict));
        SolutionResult { problem: self.problem.name.clone(), cases, ..result }
    }
}
