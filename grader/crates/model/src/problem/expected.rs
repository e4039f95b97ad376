//! Describes the result that a shipped solution is meant to get.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::Scoring;
use crate::verdict::Verdict;

/// The result that a shipped solution is meant to get.
#[derive(Clone, Debug, Default)]
pub struct Expected {
    /// The name that reports show for it. Only a solution that must pass every case has
    /// [`Self::ACCEPTED`].
    pub label: String,
    /// The conditions on the result, all of which must hold.
    pub requirements: Vec<Requirement>,
    /// Whether the solution is meant to get all the points, if the problem says. A result that
    /// disagrees gets only a warning.
    pub is_complete: Option<bool>,
    /// If this is set, it is also enough to meet the requirements with this many times the time
    /// limit.
    pub grace: Option<f64>,
}

/// One condition on the result of a shipped solution.
#[derive(Clone, Debug)]
pub enum Requirement {
    /// The solution's own verdict, which is that of its first failing case, is one of these.
    Verdict(Vec<Verdict>),
    /// The verdict of the root group, as the groups aggregate it, is one of these.
    GroupVerdict(Vec<Verdict>),
    /// The group with this name has this verdict.
    InGroup(String, Verdict),
    /// Every case in the scope that ran has one of these verdicts.
    Every(Scope, Vec<Verdict>),
    /// Some case in the scope has one of these verdicts.
    Any(Scope, Vec<Verdict>),
    /// The message of some case in the scope holds this text.
    Message(Scope, String),
    /// The score is in this range. It is that of the group or case with this name, or else the
    /// total.
    Score(Option<String>, RangeInclusive<f64>),
}

/// The cases that a requirement applies to. It holds a name for messages and the names of the
/// cases, or `None` for all cases.
#[derive(Clone, Debug, Default)]
pub struct Scope(pub Option<(String, BTreeSet<String>)>);

impl Scope {
    /// Returns whether the case with this name is in the scope.
    pub fn holds(&self, case: &str) -> bool {
        self.0
            .as_ref()
            .is_none_or(|(_, cases)| cases.contains(case))
    }
}

impl Expected {
    /// The label of a solution that must pass every case.
    pub const ACCEPTED: &str = "AC";

    /// Expects that the solution's own verdict is this one.
    pub fn verdict(verdict: Verdict) -> Self {
        Self::new(verdict.code(), vec![Requirement::Verdict(vec![verdict])])
    }

    /// Expects that all these requirements hold, and shows that as `label`.
    pub fn new(label: &str, requirements: Vec<Requirement>) -> Self {
        Self {
            label: label.into(),
            requirements,
            ..Self::default()
        }
    }

    /// Returns whether the solution must be accepted on every case.
    pub fn must_pass_all(&self) -> bool {
        self.label == Self::ACCEPTED
    }

    /// Returns the verdict that the label names, unless it allows several.
    pub fn only_verdict(&self) -> Option<Verdict> {
        Verdict::from_name(&self.label)
    }

    /// Returns whether the solution is shipped as a correct one. It may still fail cases that the
    /// scoring forgives.
    pub fn is_right(&self) -> bool {
        self.must_pass_all() || self.is_complete == Some(true)
    }

    /// Returns whether the cases after the solution's first failure can decide if it meets the
    /// requirements. If so, judging must not stop at that failure.
    pub fn looks_past_failure(&self, scoring: &Scoring) -> bool {
        // If the required verdicts are the only failures permitted, the first failure decides.
        let is_only_failure = |required: &[Verdict]| {
            self.requirements.iter().any(|requirement| {
                let Requirement::Every(Scope(None), permitted) = requirement else {
                    return false;
                };
                permitted
                    .iter()
                    .all(|verdict| *verdict == Verdict::Ac || required.contains(verdict))
            })
        };
        let needs_later_cases = |requirement: &Requirement| match requirement {
            Requirement::Verdict(_) | Requirement::Every(..) => false,
            Requirement::GroupVerdict(_) => !scoring.follows_first_failure(),
            Requirement::Any(Scope(None), required) => !is_only_failure(required),
            Requirement::Any(..)
            | Requirement::InGroup(..)
            | Requirement::Message(..)
            | Requirement::Score(..) => true,
        };
        !self.must_pass_all() && self.requirements.iter().any(needs_later_cases)
    }
}
