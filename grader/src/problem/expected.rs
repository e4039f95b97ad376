//! What a shipped solution is meant to get.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::{Problem, Scoring};
use crate::report::{CaseResult, SolutionResult};
use crate::units::short;
use crate::verdict::Verdict;

/// Scores are often written with few decimals.
const SCORE_SLACK: f64 = 1e-4;

#[derive(Clone, Debug, Default)]
pub struct Expected {
    /// As reports show it. Only a solution that must pass every case has [`Self::ACCEPTED`].
    pub label: String,
    /// All of them must hold.
    pub demands: Vec<Demand>,
    /// Whether it is meant to get all the points. If it does otherwise, that is worth a warning.
    pub is_complete: Option<bool>,
    /// It is also enough to meet the demands with this many times the time limit.
    pub grace: Option<f64>,
}

#[derive(Clone, Debug)]
pub enum Demand {
    /// The solution's own verdict, which is that of its first failing case, is one of these.
    Verdict(Vec<Verdict>),
    /// The verdict that the groups' rulings give is one of these.
    Ruling(Vec<Verdict>),
    /// Every case that ran has one of these verdicts.
    Every(Scope, Vec<Verdict>),
    /// Some case has one of these verdicts.
    Any(Scope, Vec<Verdict>),
    /// Some case's message holds this text.
    Message(Scope, String),
    /// The score of the group or case with this name, or else of the whole.
    Score(Option<String>, RangeInclusive<f64>),
}

/// Some of a problem's cases, or by default all.
#[derive(Clone, Debug, Default)]
pub struct Scope(pub Option<(String, BTreeSet<String>)>);

impl Scope {
    pub fn holds(&self, case: &str) -> bool {
        self.0.as_ref().is_none_or(|(_, cases)| cases.contains(case))
    }

    fn place(&self) -> String {
        self.0.as_ref().map(|(name, _)| format!(" in {name}")).unwrap_or_default()
    }
}

impl Expected {
    pub const ACCEPTED: &str = "AC";

    pub fn verdict(verdict: Verdict) -> Self {
        Self::new(verdict.code(), vec![Demand::Verdict(vec![verdict])])
    }

    pub fn new(label: &str, demands: Vec<Demand>) -> Self {
        Self { label: label.into(), demands, ..Self::default() }
    }

    pub fn must_pass_all(&self) -> bool {
        self.label == Self::ACCEPTED
    }

    /// Whether it is shipped as a right solution, though the scoring may forgive it some cases.
    pub fn is_right(&self) -> bool {
        self.must_pass_all() || self.is_complete == Some(true)
    }

    /// Whether the cases after a solution's first failure could still give it its label.
    pub fn looks_past_failure(&self, scoring: &Scoring) -> bool {
        let is_only_failure = |required: &[Verdict]| {
            self.demands.iter().any(|demand| {
                matches!(demand, Demand::Every(Scope(None), permitted)
                    if permitted.iter().all(|verdict| *verdict == Verdict::Ac || required.contains(verdict)))
            })
        };
        let looks_on = |demand: &Demand| match demand {
            Demand::Verdict(_) | Demand::Every(..) => false,
            Demand::Ruling(_) => !scoring.follows_first_failure(),
            Demand::Any(Scope(None), required) => !is_only_failure(required),
            Demand::Any(..) | Demand::Message(..) | Demand::Score(..) => true,
        };
        !self.must_pass_all() && self.demands.iter().any(looks_on)
    }

    /// How a result falls short of this, if it does.
    pub fn shortfall(&self, problem: &Problem, result: &SolutionResult) -> Option<String> {
        let mismatch = |got: Verdict| format!("expected {}, got {got}", self.label);
        let has_run = |case: &&CaseResult| case.verdict != Verdict::Skip;
        let cases = |scope: &Scope| Vec::from_iter(result.cases.iter().filter(|case| scope.holds(&case.name)));
        // A selection says nothing about the cases that it leaves out.
        let is_whole = problem.unselected.is_empty();
        self.demands.iter().find_map(|demand| match demand {
            Demand::Verdict(wanted) => (!wanted.contains(&result.verdict)).then(|| mismatch(result.verdict)),
            _ if result.cases.is_empty() => Some(mismatch(result.verdict)),
            Demand::Ruling(wanted) => {
                let (ruling, _) = problem.scoring.totals(problem.marks(&result.cases))[Scoring::ROOT];
                (!wanted.contains(&ruling)).then(|| mismatch(ruling))
            }
            Demand::Every(scope, permitted) => {
                let case = cases(scope).into_iter().filter(has_run).find(|case| !permitted.contains(&case.verdict))?;
                Some(format!("{} on {}; only {} is permitted", mismatch(case.verdict), case.name, either(permitted)))
            }
            Demand::Any(scope, _) | Demand::Message(scope, _) if cases(scope).is_empty() => None,
            Demand::Any(scope, required) => (!cases(scope).iter().any(|case| required.contains(&case.verdict)))
                .then(|| format!("expected {}, but no case{} got {}", self.label, scope.place(), either(required))),
            Demand::Message(scope, text) => (!cases(scope).iter().any(|case| case.message.contains(text)))
                .then(|| format!("expected the message `{text}` on some case{}", scope.place())),
            Demand::Score(part, range) => score_shortfall(part.as_deref(), range, result).filter(|_| is_whole),
        })
    }

    /// What is odd about a result that does meet the demands.
    pub fn remark(&self, problem: &Problem, result: &SolutionResult) -> Option<String> {
        let has_all = result.max_score > 0.0 && result.score >= result.max_score - SCORE_SLACK;
        match self.is_complete.filter(|_| problem.unselected.is_empty())? {
            false => has_all.then(|| "gets all the points".into()),
            true if has_all || result.max_score == 0.0 => {
                result.first_failure().map(|case| format!("gets {} on {}", case.verdict, case.name))
            }
            true => Some(format!("gets only {} of {} points", short(result.score, 2), short(result.max_score, 2))),
        }
    }
}

fn score_shortfall(part: Option<&str>, range: &RangeInclusive<f64>, result: &SolutionResult) -> Option<String> {
    let of_part = |name: &str| {
        let group = result.groups.iter().find(|group| group.name == name).map(|group| group.score);
        group.or_else(|| Some(result.cases.iter().find(|case| case.name == name)?.score))
    };
    let score = part.map_or(Some(result.score), of_part)?;
    let (low, high) = (*range.start(), *range.end());
    let wanted = if low == high { low.to_string() } else { format!("{low} to {high}") };
    let place = part.map(|name| format!(" in {name}")).unwrap_or_default();
    (!(low - SCORE_SLACK..=high + SCORE_SLACK).contains(&score))
        .then(|| format!("expected a score of {wanted}{place}, got {score}"))
}

fn either(verdicts: &[Verdict]) -> String {
    verdicts.iter().map(|verdict| verdict.code()).collect::<Vec<_>>().join(" or ")
}
