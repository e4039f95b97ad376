//! Rates scores that have no ceiling against the best that is known for each case.

use std::collections::HashMap;

use judge_base::units::short;

use super::{Command, Report, SolutionResult};

/// The relative score of a solution that has the best score on every case.
const FULL: f64 = 100.0;

/// Gives each result that has an objective, and each of its cases, a score relative to the best
/// among these results. They must all be for one problem.
///
/// A case that did not pass counts 0, and so does a case that only the other results have.
pub fn set_relative_scores<'a>(results: impl IntoIterator<Item = &'a mut SolutionResult>) {
    let with_objective = |result: &'a mut SolutionResult| Some((result.objective?, result));
    let results = Vec::from_iter(results.into_iter().filter_map(with_objective));
    let mut best_by_case: HashMap<String, Option<f64>> = HashMap::new();
    for (objective, result) in &results {
        for case in &result.cases {
            let best = best_by_case.entry(case.name.clone()).or_default();
            if let Some(score) = case.valid_score() {
                *best = Some(objective.better(score, best.unwrap_or(score)));
            }
        }
    }
    for (objective, result) in results {
        let mut sum = 0.0;
        for case in &mut result.cases {
            let scores = case.valid_score().zip(best_by_case[&case.name]);
            let relative = scores.map_or(0.0, |(score, best)| FULL * objective.share(score, best));
            case.relative_score = Some(short(relative, 9));
            sum += relative;
        }
        result.relative_score = Some(short(sum / best_by_case.len().max(1) as f64, 9));
    }
}

impl Report {
    /// Rates the results of each problem that has an objective against each other. In a report of
    /// `grade`, the relative score becomes the mark. Otherwise a lone result is not rated.
    pub fn rate_scores(&mut self) {
        let gives_marks = self.command == Command::Grade;
        let mut by_problem: HashMap<String, Vec<&mut SolutionResult>> = HashMap::new();
        for result in self.results.iter_mut().filter(|it| it.objective.is_some()) {
            let rivals = by_problem.entry(result.problem.clone()).or_default();
            rivals.push(result);
        }
        for results in by_problem.into_values() {
            if gives_marks || results.len() > 1 {
                set_relative_scores(results);
            }
        }
        for result in self.results.iter_mut().filter(|_| gives_marks) {
            if let Some(relative) = result.relative_score {
                (result.score, result.max_score) = (relative, FULL);
                result.groups.clear();
            }
        }
    }
}
