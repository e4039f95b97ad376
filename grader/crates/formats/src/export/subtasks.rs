//! Brings a problem's tree of groups into the flat list of subtasks that most judges have.

use std::collections::BTreeSet;

use judge_base::error::Result;
use judge_base::units::short;
use judge_model::problem::{Case, ScoreAggregation, Scoring};

use super::{Draft, plain_name};

/// Cases that are scored together. Under a sum, all are worth the same.
pub struct Subtask<'a> {
    /// A plain name that no other subtask has.
    pub name: String,
    pub cases: Vec<&'a Case>,
    /// This is never the average, which is a sum of smaller shares.
    pub aggregation: ScoreAggregation,
    pub points: f64,
    /// The indices of the earlier subtasks that must be passed whole.
    pub needs: Vec<usize>,
    /// The index of the problem's group that it stands for, or for a part of which.
    pub group: usize,
}

/// The subtasks of a problem.
pub struct Subtasks<'a> {
    /// The first is named `sample` and has the samples, of which there may be none.
    pub all: Vec<Subtask<'a>>,
    /// Whether a solution gets all the points or none.
    pub is_pass_fail: bool,
}

impl Subtask<'_> {
    /// Returns what one case adds to a sum, or else the points of the whole.
    pub fn worth(&self) -> f64 {
        match self.aggregation {
            ScoreAggregation::Sum => self.points / self.cases.len().max(1) as f64,
            _ => self.points,
        }
    }
}

impl<'a> Subtasks<'a> {
    /// Returns the cases of all that a subtask needs, directly or not, each once.
    pub fn needed_cases(&self, subtask: &Subtask<'a>) -> Vec<&'a Case> {
        let mut needed = BTreeSet::from_iter(subtask.needs.iter().copied());
        for index in (0..self.all.len()).rev() {
            if needed.contains(&index) {
                needed.extend(&self.all[index].needs);
            }
        }
        let mut seen = BTreeSet::new();
        let cases = needed.into_iter().flat_map(|index| &self.all[index].cases);
        cases
            .copied()
            .filter(|case| seen.insert(&case.input))
            .collect()
    }
}

impl<'a> Draft<'a> {
    /// Returns the problem's subtasks, or refuses a scoring that no list of them gives.
    pub(super) fn subtasks(&mut self) -> Result<Subtasks<'a>> {
        let scoring = &self.problem.scoring;
        let mut all = Vec::new();
        self.collect(Scoring::ROOT, &mut all)?;
        let is_pass_fail =
            scoring.groups[Scoring::ROOT].aggregation == ScoreAggregation::AllOrNothing;

        let is_shown = |it: &Subtask<'_>| {
            it.cases.iter().all(|case| case.is_sample) && scoring.groups[it.group].needs.is_empty()
        };
        let mut shown = match all.iter().position(is_shown).filter(|_| all.len() > 1) {
            Some(index) => all.remove(index),
            None => Subtask {
                name: String::new(),
                cases: Vec::new(),
                aggregation: ScoreAggregation::Sum,
                points: 0.0,
                needs: Vec::new(),
                group: usize::MAX,
            },
        };
        let mut seen = BTreeSet::from_iter(shown.cases.iter().map(|case| &case.input));
        if shown.points == 0.0 {
            shown.cases.extend(
                self.problem
                    .cases
                    .iter()
                    .filter(|case| case.is_sample && seen.insert(&case.input)),
            );
        }
        shown.name = "sample".into();
        all.insert(0, shown);

        let mut names = BTreeSet::new();
        for index in 0..all.len() {
            let (earlier, [subtask, ..]) = all.split_at_mut(index) else {
                break;
            };
            while !names.insert(subtask.name.clone()) {
                subtask.name += &format!("-{index}");
            }
            let lineage = |group: usize| {
                (group != usize::MAX)
                    .then(|| scoring.lineage(group))
                    .into_iter()
                    .flatten()
            };
            let needed: Vec<usize> = lineage(subtask.group)
                .flat_map(|it| scoring.groups[it].needs.clone())
                .collect();
            subtask.needs = (0..index)
                .filter(|&at| lineage(earlier[at].group).any(|it| needed.contains(&it)))
                .collect();
        }
        // The samples of a pass-fail problem count too, and are a subtask of their own only to be
        // shown.
        if let [shown, .., last] = &mut all[..]
            && shown.group == usize::MAX
            && is_pass_fail
            && last.cases.iter().any(|it| !it.is_sample)
        {
            last.cases.retain(|case| !case.is_sample);
            last.needs.extend((!shown.cases.is_empty()).then_some(0));
        }
        Ok(Subtasks { all, is_pass_fail })
    }

    /// Warns that an all-or-nothing subtask has become one that takes its worst case, if that
    /// differs.
    pub(super) fn warn_of_parts(&mut self, subtasks: &Subtasks<'_>) {
        let protocol = self.problem.task.rules.protocol;
        let mut jury = self.parcel.checker.iter().chain(&self.parcel.interactor);
        if self.uses_checker_points()
            && jury.any(|it| it.may_give_parts(protocol))
            && subtasks
                .all
                .iter()
                .any(|it| it.aggregation == ScoreAggregation::AllOrNothing)
        {
            self.warn("an all-or-nothing group now gives a part of its points if the checker does");
        }
    }

    /// Adds the subtasks that stand for one group.
    fn collect(&mut self, index: usize, all: &mut Vec<Subtask<'a>>) -> Result<()> {
        let (problem, scoring) = (self.problem, &self.problem.scoring);
        let group = &scoring.groups[index];
        let name = match group.name.strip_prefix("secret/").unwrap_or(&group.name) {
            "" => "secret".to_owned(),
            name => plain_name(name),
        };
        let has_cases = |group: usize| {
            problem
                .cases
                .iter()
                .any(|case| scoring.lineage(case.group).any(|it| it == group))
        };
        let below = Vec::from_iter((1..scoring.groups.len()).filter(|&it| {
            it != index && scoring.lineage(it).any(|above| above == index) && has_cases(it)
        }));
        let is_aside = |case: &Case| {
            scoring
                .lineage(case.group)
                .take_while(|&it| it != index)
                .any(|it| scoring.groups[it].is_ignored)
        };
        let cases = Vec::from_iter(
            problem
                .cases
                .iter()
                .filter(|case| scoring.lineage(case.group).any(|it| it == index)),
        );
        let mut add = |cases: Vec<&'a Case>, aggregation, points| {
            let subtask = Subtask {
                name: name.clone(),
                cases,
                aggregation,
                points: short(points, 6),
                needs: Vec::new(),
                group: index,
            };
            all.extend((!subtask.cases.is_empty()).then_some(subtask));
        };
        if group.reject_score != 0.0 || group.is_lenient() {
            self.warn(format!(
                "the group {name} forgives failures or gives points for them, which is left out"
            ));
        }
        let best = scoring.totals(problem.best_scores())[index].1;
        match group.aggregation {
            _ if group.is_ignored => add(cases, ScoreAggregation::Sum, 0.0),
            ScoreAggregation::Sum => {
                let own = Vec::from_iter(cases.iter().copied().filter(|case| case.group == index));
                for part in own.chunk_by(|a, b| {
                    (a.settings.max_score, a.is_sample) == (b.settings.max_score, b.is_sample)
                }) {
                    add(
                        part.to_vec(),
                        ScoreAggregation::Sum,
                        part.iter().map(|case| case.settings.max_score).sum(),
                    );
                }
                if group.stops && best > 0.0 && own.len() > 1 {
                    self.warn(format!("the group {name} stops at its first failure, but here later cases give points too"));
                }
                for child in below
                    .into_iter()
                    .filter(|&it| scoring.groups[it].parent == index)
                {
                    self.collect(child, all)?;
                }
            }
            aggregation => {
                let (aside, counted): (Vec<_>, Vec<_>) =
                    cases.into_iter().partition(|case| is_aside(case));
                let is_even = counted
                    .iter()
                    .all(|case| case.settings.max_score == counted[0].settings.max_score);
                let is_alike = below.iter().map(|&it| &scoring.groups[it]).all(|it| {
                    it.is_ignored
                        || (it.aggregation == aggregation
                            && aggregation != ScoreAggregation::Average)
                });
                if aggregation != ScoreAggregation::AllOrNothing && !(is_even && is_alike) {
                    return Err(self.refuse(format!(
                        "the scoring of the group {name}, whose members differ"
                    )));
                }
                add(aside, ScoreAggregation::Sum, 0.0);
                add(
                    counted,
                    if aggregation == ScoreAggregation::Average {
                        ScoreAggregation::Sum
                    } else {
                        aggregation
                    },
                    best,
                );
            }
        }
        Ok(())
    }
}
