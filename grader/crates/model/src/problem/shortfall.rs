//! Checks the result of a shipped solution against what it is meant to get.

use std::ops::RangeInclusive;

use judge_base::units::short;

use crate::problem::{Expected, Problem, Requirement, Scope, Scoring};
use crate::report::{CaseResult, SolutionResult};
use crate::verdict::Verdict;

/// How far a score may be from the expected one. Packages often write scores with few decimals.
const SCORE_SLACK: f64 = 1e-4;

impl Expected {
    /// Describes the first requirement that a result does not meet. Returns `None` if it meets all.
    pub fn shortfall(&self, problem: &Problem, result: &SolutionResult) -> Option<String> {
        self.requirements
            .iter()
            .find_map(|requirement| self.violation(requirement, problem, result))
    }

    /// Describes what is odd about a result that does meet the requirements, for a warning.
    pub fn remark(&self, problem: &Problem, result: &SolutionResult) -> Option<String> {
        if !problem.unselected.is_empty() {
            return None;
        }
        let should_get_all = self.is_complete?;
        let gets_all = result.max_score > 0.0 && result.score >= result.max_score - SCORE_SLACK;
        if !should_get_all {
            return gets_all.then(|| "gets all the points".into());
        }
        if gets_all || result.max_score == 0.0 {
            let case = result.first_failure()?;
            return Some(format!("gets {} on {}", case.verdict, case.name));
        }
        Some(format!(
            "gets only {} of {} points",
            short(result.score, 2),
            short(result.max_score, 2)
        ))
    }

    /// Describes how a result breaks one requirement. Returns `None` if it does not.
    fn violation(
        &self,
        requirement: &Requirement,
        problem: &Problem,
        result: &SolutionResult,
    ) -> Option<String> {
        let mismatch = |got: Verdict| format!("expected {}, got {got}", self.label);
        let require = |wanted: &[Verdict], got: Verdict| {
            if wanted.contains(&got) {
                None
            } else {
                Some(mismatch(got))
            }
        };
        match requirement {
            Requirement::Verdict(wanted) => require(wanted, result.verdict),
            // A solution that ran no case meets no other requirement.
            _ if result.cases.is_empty() => Some(mismatch(result.verdict)),
            Requirement::GroupVerdict(wanted) => {
                let case_scores = CaseResult::case_scores(problem, &result.cases);
                let (verdict, _) = problem.scoring.totals(case_scores)[Scoring::ROOT];
                require(wanted, verdict)
            }
            Requirement::Every(scope, permitted) => {
                let case = scope.cases_of(result).into_iter().find(|case| {
                    case.verdict != Verdict::Skip && !permitted.contains(&case.verdict)
                })?;
                if scope.0.is_some() && !self.must_pass_all() {
                    let (wanted, place) = (either(permitted), scope.place());
                    return Some(format!(
                        "expected {wanted}{place}, got {} on {}",
                        case.verdict, case.name
                    ));
                }
                Some(format!(
                    "{} on {}; only {} is permitted",
                    mismatch(case.verdict),
                    case.name,
                    either(permitted)
                ))
            }
            Requirement::Any(scope, required) => {
                let cases = scope.cases_of(result);
                if cases.is_empty() || cases.iter().any(|case| required.contains(&case.verdict)) {
                    return None;
                }
                Some(format!(
                    "expected {}, but no case{} got {}",
                    self.label,
                    scope.place(),
                    either(required)
                ))
            }
            Requirement::Message(scope, text) => {
                let cases = scope.cases_of(result);
                if cases.is_empty() || cases.iter().any(|case| case.message.contains(text)) {
                    return None;
                }
                let place = scope.place();
                Some(format!("expected the message `{text}` on some case{place}"))
            }
            // The result of a selection says nothing about that on all cases.
            Requirement::Score(..) | Requirement::InGroup(..) if !problem.unselected.is_empty() => {
                None
            }
            Requirement::InGroup(name, wanted) => {
                let got = result
                    .groups
                    .iter()
                    .find(|group| group.name == *name)?
                    .verdict;
                (got != *wanted).then(|| format!("expected {wanted} in {name}, got {got}"))
            }
            Requirement::Score(part, range) => score_shortfall(part.as_deref(), range, result),
        }
    }
}

impl Scope {
    /// Returns the results of the cases that are in this scope.
    fn cases_of<'a>(&self, result: &'a SolutionResult) -> Vec<&'a CaseResult> {
        let cases = result.cases.iter();
        cases.filter(|case| self.holds(&case.name)).collect()
    }

    /// Returns ` in NAME` for a message, or nothing if the scope has all cases.
    fn place(&self) -> String {
        match &self.0 {
            Some((name, _)) => format!(" in {name}"),
            None => String::new(),
        }
    }
}

/// Describes a score that is outside `range`. `part` names a group or a case, or else the total is
/// checked.
fn score_shortfall(
    part: Option<&str>,
    range: &RangeInclusive<f64>,
    result: &SolutionResult,
) -> Option<String> {
    let score = match part {
        Some(name) => score_of_part(name, result)?,
        None => result.score,
    };
    let low = *range.start();
    let high = *range.end();
    // Reports show two decimals, and people copy what they see.
    if (low - SCORE_SLACK..=high + SCORE_SLACK).contains(&score) || range.contains(&short(score, 2))
    {
        return None;
    }
    let wanted = if low == high {
        low.to_string()
    } else {
        format!("{low} to {high}")
    };
    let place = part.map(|name| format!(" in {name}")).unwrap_or_default();
    Some(format!(
        "expected a score of {wanted}{place}, got {}",
        short(score, 4)
    ))
}

/// Returns the score of the group with this name, or else of the case with this name.
fn score_of_part(name: &str, result: &SolutionResult) -> Option<f64> {
    if let Some(group) = result.groups.iter().find(|group| group.name == name) {
        return Some(group.score);
    }
    let case = result.cases.iter().find(|case| case.name == name)?;
    Some(case.score)
}

/// Joins verdicts as in `WA or TLE`.
fn either(verdicts: &[Verdict]) -> String {
    let codes: Vec<&str> = verdicts.iter().map(|verdict| verdict.code()).collect();
    codes.join(" or ")
}
