//! Pairs each solution of `judge compare` with the base that it was compared with.

use judge_base::units::Time;

use super::{CaseResult, Comparison, Report, SolutionResult};
use crate::verdict::Verdict;

const MAX_CASES_SHOWN: usize = 3;

/// A solution that was compared, with its base.
pub struct ComparedPair<'a> {
    /// The index of `other` among the results.
    pub index: usize,
    /// The result of the first solution, with which all others are compared.
    pub base: &'a SolutionResult,
    /// The result of the solution that was compared with it.
    pub other: &'a SolutionResult,
    /// How their times or scores compare.
    pub comparison: &'a Comparison,
}

/// The times or the scores of two solutions on one case, as they are shown.
pub struct Difference<'a> {
    /// The name of the case.
    pub case: &'a str,
    /// The figure of the base, or its verdict if it failed.
    pub base: String,
    /// The same for the other solution.
    pub other: String,
    /// The ratio of the two figures. It is empty if there is none.
    pub ratio: String,
}

impl SolutionResult {
    /// Returns whether `compare` can use the result. A time needs every case to pass, but a score
    /// with no ceiling needs only one.
    pub fn is_comparable(&self) -> bool {
        match self.objective {
            Some(_) => self.is_judged() && self.count(Verdict::Ac) > 0,
            None => self.verdict == Verdict::Ac,
        }
    }

    /// Returns the cases on which both this result and `other` ran, if the problem has an
    /// objective. Each comes with the shares that the two have of the better score. A failure has
    /// none.
    pub fn paired_shares<'a>(&'a self, other: &'a Self) -> Vec<([&'a CaseResult; 2], [f64; 2])> {
        let Some(objective) = self.objective else {
            return Vec::new();
        };
        let share = |own: &CaseResult, rival: &CaseResult| {
            own.valid_score().map_or(0.0, |score| {
                objective.share(score, rival.valid_score().unwrap_or(score))
            })
        };
        (self.cases.iter().zip(&other.cases))
            .filter(|(a, b)| a.verdict != Verdict::Skip && b.verdict != Verdict::Skip)
            .map(|(a, b)| ([a, b], [share(a, b), share(b, a)]))
            .collect()
    }
}

impl Report {
    /// Returns each comparable solution after the first, paired with the first. Comparisons are
    /// matched to results by their order, because a solution may be named twice.
    pub fn compared_pairs(&self) -> Vec<ComparedPair<'_>> {
        let comparable = self
            .results
            .iter()
            .enumerate()
            .skip(1)
            .filter(|(_, result)| result.is_comparable());
        let pairs = comparable.zip(self.comparisons.iter().flatten());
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
        let digits = match self.base.objective {
            Some(_) => 4,
            None if low < 0.1 => 3,
            None => 2,
        };
        [ratio, low, high].map(|figure| format!("{figure:.digits$}"))
    }

    /// Says on how many cases the solution's score is better than the base's, worse, and the same.
    pub fn tally(&self) -> String {
        let pairs = self.base.paired_shares(self.other);
        let better = pairs.iter().filter(|(_, [base, it])| it > base).count();
        let worse = pairs.iter().filter(|(_, [base, it])| it < base).count();
        let same = pairs.len() - better - worse;
        format!("better on {better}, worse on {worse}, equal on {same}")
    }

    /// Returns the few cases on which the two times or scores are furthest apart.
    pub fn largest_differences(&self) -> Vec<Difference<'a>> {
        let mut gaps: Vec<(f64, [&CaseResult; 2])> = Vec::new();
        if self.base.objective.is_some() {
            let pairs = self.base.paired_shares(self.other).into_iter();
            gaps.extend(pairs.map(|(cases, [base, other])| ((base - other).abs(), cases)));
            gaps.retain(|(gap, _)| *gap > 0.0);
        } else {
            let pairs = self.base.cases.iter().zip(&self.other.cases);
            gaps.extend(pairs.map(|(a, b)| ((a.cpu_ms - b.cpu_ms).abs(), [a, b])));
        }
        gaps.sort_by(|a, b| b.0.total_cmp(&a.0));
        let largest = gaps.into_iter().take(MAX_CASES_SHOWN);
        largest.map(|(_, cases)| self.difference(cases)).collect()
    }

    fn difference(&self, [base, other]: [&'a CaseResult; 2]) -> Difference<'a> {
        let has_scores = self.base.objective.is_some();
        let figure = |case: &CaseResult| match case.verdict {
            Verdict::Ac if has_scores => case.shown_score(),
            Verdict::Ac => Time::from_ms(case.cpu_ms).to_string(),
            failure => failure.to_string(),
        };
        let ratio = match base.valid_score().zip(other.valid_score()) {
            _ if !has_scores => format!("{:.2}×", other.cpu_ms / base.cpu_ms.max(1e-3)),
            Some((base, other)) if base > 0.0 => format!("{:.4}×", other / base),
            _ => String::new(),
        };
        Difference {
            case: &base.name,
            base: figure(base),
            other: figure(other),
            ratio,
        }
    }
}
