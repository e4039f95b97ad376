//! What a shipped solution is meant to get.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::Scoring;
use crate::verdict::Verdict;

#[derive(Clone, Debug, Default)]
pub struct Expected {
    /// As reports show it. Only a solution that must pass every case has [`Self::ACCEPTED`].
    pub label: String,
    /// All of them must hold.
    pub requirements: Vec<Requirement>,
    /// Whether it is meant to get all the points. If it does otherwise, that is worth a warning.
    pub is_complete: Option<bool>,
    /// It is also enough to meet the demands with this many times the time limit.
    pub grace: Option<f64>,
}

#[derive(Clone, Debug)]
pub enum Requirement {
    /// The solution's own verdict, which is that of its first failing case, is one of these.
    Verdict(Vec<Verdict>),
    /// The verdict that the groups' rulings give is one of these.
    GroupVerdict(Vec<Verdict>),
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
        self.0
            .as_ref()
            .is_none_or(|(_, cases)| cases.contains(case))
    }
}

impl Expected {
    pub const ACCEPTED: &str = "AC";

    pub fn verdict(verdict: Verdict) -> Self {
        Self::new(verdict.code(), vec![Requirement::Verdict(vec![verdict])])
    }

    pub fn new(label: &str, requirements: Vec<Requirement>) -> Self {
        Self {
            label: label.into(),
            requirements,
            ..Self::default()
        }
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
            self.requirements.iter().any(|requirement| {
                matches!(requirement, Requirement::Every(Scope(None), permitted)
                    if permitted.iter().all(|verdict| *verdict == Verdict::Ac || required.contains(verdict)))
            })
        };
        let looks_on = |requirement: &Requirement| match requirement {
            Requirement::Verdict(_) | Requirement::Every(..) => false,
            Requirement::GroupVerdict(_) => !scoring.follows_first_failure(),
            Requirement::Any(Scope(None), required) => !is_only_failure(required),
            Requirement::Any(..) | Requirement::Message(..) | Requirement::Score(..) => true,
        };
        !self.must_pass_all() && self.requirements.iter().any(looks_on)
    }
}
