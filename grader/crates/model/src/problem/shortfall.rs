//! Holds a result against what its solution is meant to get.

use std::ops::RangeInclusive;

use judge_base::units::short;

use crate::problem::{Expected, Problem, Requirement, Scope, Scoring};
use crate::report::{CaseResult, SolutionResult};
use crate::verdict::Verdict;

/// Scores are often written with few decimals.
const SCORE_SLACK: f64 = 1e-4;

impl Scope {
    fn place(&self) -> String {
        self.0
            .as_ref()
            .map(|(name, _)| format!(" in {name}"))
            .unwrap_or_default()
    }
}

impl Expected {
    /// How a result falls short of this, if it does.
    pub fn shortfall(&self, problem: &Problem, result: &SolutionResult) -> Option<String> {
        let mismatch = |got: Verdict| format!("expected {}, got {got}", self.label);
        let has_run = |case: &&CaseResult| case.verdict != Verdict::Skip;
        let cases = |scope: &Scope| {
            Vec::from_iter(result.cases.iter().filter(|case| scope.holds(&case.name)))
        };
        // A selection says nothing about the cases that it leaves out.
        let is_whole = problem.unselected.is_empty();
        self.requirements
            .iter()
            .find_map(|requirement| match requirement {
                Requirement::Verdict(wanted) => {
                    (!wanted.contains(&result.verdict)).then(|| mismatch(result.verdict))
                }
                _ if result.cases.is_empty() => Some(mismatch(result.verdict)),
                Requirement::GroupVerdict(wanted) => {
                    let (verdict_aggregation, _) = problem
                        .scoring
                        .totals(CaseResult::case_scores(problem, &result.cases))[Scoring::ROOT];
                    (!wanted.contains(&verdict_aggregation)).then(|| mismatch(verdict_aggregation))
                }
                Requirement::Every(scope, permitted) => {
                    let case = cases(scope)
                        .into_iter()
                        .filter(has_run)
                        .find(|case| !permitted.contains(&case.verdict))?;
                    Some(format!(
                        "{} on {}; only {} is permitted",
                        mismatch(case.verdict),
                        case.name,
                        either(permitted)
                    ))
                }
                Requirement::Any(scope, _) | Requirement::Message(scope, _)
                    if cases(scope).is_empty() =>
                {
                    None
                }
                Requirement::Any(scope, required) => (!cases(scope)
                    .iter()
                    .any(|case| required.contains(&case.verdict)))
                .then(|| {
                    format!(
                        "expected {}, but no case{} got {}",
                        self.label,
                        scope.place(),
                        either(required)
                    )
                }),
                Requirement::Message(scope, text) => {
                    (!cases(scope).iter().any(|case| case.message.contains(text))).then(|| {
                        format!(
                            "expected the message `{text}` on some case{}",
                            scope.place()
                        )
                    })
                }
                Requirement::Score(part, range) => {
                    score_shortfall(part.as_deref(), range, result).filter(|_| is_whole)
                }
            })
    }

    /// What is odd about a result that does meet the demands.
    pub fn remark(&self, problem: &Problem, result: &SolutionResult) -> Option<String> {
        let has_all = result.max_score > 0.0 && result.score >= result.max_score - SCORE_SLACK;
        match self.is_complete.filter(|_| problem.unselected.is_empty())? {
            false => has_all.then(|| "gets all the points".into()),
            true if has_all || result.max_score == 0.0 => result
                .first_failure()
                .map(|case| format!("gets {} on {}", case.verdict, case.name)),
            true => Some(format!(
                "gets only {} of {} points",
                short(result.score, 2),
                short(result.max_score, 2)
            )),
        }
    }
}

fn score_shortfall(
    part: Option<&str>,
    range: &RangeInclusive<f64>,
    result: &SolutionResult,
) -> Option<String> {
    let of_part = |name: &str| {
        let group = result
            .groups
            .iter()
            .find(|group| group.name == name)
            .map(|group| group.score);
        group.or_else(|| Some(result.cases.iter().find(|case| case.name == name)?.score))
    };
    let score = part.map_or(Some(result.score), of_part)?;
    let (low, high) = (*range.start(), *range.end());
    let wanted = if low == high {
        low.to_string()
    } else {
        format!("{low} to {high}")
    };
    let place = part.map(|name| format!(" in {name}")).unwrap_or_default();
    (!(low - SCORE_SLACK..=high + SCORE_SLACK).contains(&score))
        .then(|| format!("expected a score of {wanted}{place}, got {score}"))
}

fn either(verdicts: &[Verdict]) -> String {
    verdicts
        .iter()
        .map(|verdict| verdict.code())
        .collect::<Vec<_>>()
        .join(" or ")
}
