//! A compared solution beside the base that it was timed against.

use super::{CaseResult, Comparison, Report, SolutionResult};
use crate::verdict::Verdict;

const CASES_SHOWN: usize = 3;

pub struct ComparedPair<'a> {
    /// The index of `other` among the results.
    pub index: usize,
    pub base: &'a SolutionResult,
    pub other: &'a SolutionResult,
    pub comparison: &'a Comparison,
}

impl Report {
    /// Comparisons go with results by their order, since a solution may be named twice.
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
    /// The ratio and the two ends of its interval.
    pub fn figures(&self) -> [String; 3] {
        let Comparison {
            ratio, low, high, ..
        } = *self.comparison;
        let digits = if low < 0.1 { 3 } else { 2 };
        [ratio, low, high].map(|figure| format!("{figure:.digits$}"))
    }

    /// The base's result, the other's and their ratio, on the cases where their times are furthest apart.
    pub fn largest_differences(&self) -> Vec<(&'a CaseResult, &'a CaseResult, String)> {
        let mut pairs: Vec<_> = self.base.cases.iter().zip(&self.other.cases).collect();
        pairs.sort_by(|a, b| {
            (b.0.cpu_ms - b.1.cpu_ms)
                .abs()
                .total_cmp(&(a.0.cpu_ms - a.1.cpu_ms).abs())
        });
        let ratio = |base: &CaseResult, other: &CaseResult| {
            format!("{:.2}×", other.cpu_ms / base.cpu_ms.max(1e-3))
        };
        pairs
            .into_iter()
            .take(CASES_SHOWN)
            .map(|(base, other)| (base, other, ratio(base, other)))
            .collect()
    }
}
