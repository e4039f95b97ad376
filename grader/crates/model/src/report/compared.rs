//! Pairs each solution of `judge compare` with the base that it was timed against.

use super::{CaseResult, Comparison, Report, SolutionResult};
use crate::verdict::Verdict;

const MAX_CASES_SHOWN: usize = 3;

/// A solution that was timed, with the base that it was timed against.
pub struct ComparedPair<'a> {
    /// The index of `other` among the results.
    pub index: usize,
    /// The result of the first solution, against which all others are timed.
    pub base: &'a SolutionResult,
    /// The result of the solution that was timed against it.
    pub other: &'a SolutionResult,
    /// How their times compare.
    pub comparison: &'a Comparison,
}

impl Report {
    /// Returns each accepted solution after the first, paired with the first. Comparisons are
    /// matched to results by their order, because a solution may be named twice.
    pub fn compared_pairs(&self) -> Vec<ComparedPair<'_>> {
        let passing = self
            .results
            .iter()
            .enumerate()
            .skip(1)
            .filter(|(_, result)| result.verdict == Verdict::Ac);
        let pairs = passing.zip(self.comparisons.iter().flatten());
        pairs
            .map(|((index, other), comparison)| ComparedPair {
                index,
                base: &self.results[0],
                other,
                comparison,
            })
            .collect()
    }
}

impl<'a> ComparedPair<'a> {
    /// Returns the ratio and the low and high ends of its interval, formatted for display.
    pub fn figures(&self) -> [String; 3] {
        let Comparison {
            ratio, low, high, ..
        } = *self.comparison;
        let digits = if low < 0.1 { 3 } else { 2 };
        [ratio, low, high].map(|figure| format!("{figure:.digits$}"))
    }

    /// Returns the few cases on which the two times are furthest apart. Each has the base's result,
    /// the other's result and their ratio as text.
    pub fn largest_differences(&self) -> Vec<(&'a CaseResult, &'a CaseResult, String)> {
        let mut pairs: Vec<_> = self.base.cases.iter().zip(&self.other.cases).collect();
        let gap = |(base, other): &(&CaseResult, &CaseResult)| (base.cpu_ms - other.cpu_ms).abs();
        pairs.sort_by(|a, b| gap(b).total_cmp(&gap(a)));
        let ratio = |base: &CaseResult, other: &CaseResult| {
            format!("{:.2}×", other.cpu_ms / base.cpu_ms.max(1e-3))
        };
        pairs
            .into_iter()
            .take(MAX_CASES_SHOWN)
            .map(|(base, other)| (base, other, ratio(base, other)))
            .collect()
    }
}
