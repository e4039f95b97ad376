//! Splits work among CI jobs.
//!
//! A solution that must pass everything is split by case, so that each shard can tell by itself
//! whether it has failed. A solution that is meant to fail stays whole in one shard, for the same
//! reason. A problem whose tests can wait stays whole too, so that only one shard generates them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;
use std::sync::Arc;

use judge_base::cache::Digest;
use judge_base::error::Result;
use judge_engine::PreparedProblem;
use judge_engine::build::Builder;
use judge_model::problem::{Case, Problem};
use judge_model::report::{Outline, Shard};

use crate::plan::Entry;

const MAX_SHARDS: usize = 10_000;
/// Generating the tests of a problem counts as much as judging this many solutions on them.
const GENERATION_COST: usize = 3;

/// One of several equal parts of the work. It is written `I/N`, and `I` counts from 1.
#[derive(Clone, Copy)]
pub struct Share {
    pub(crate) index: usize,
    pub(crate) count: usize,
}

impl FromStr for Share {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
        numbers
            .and_then(|(index, count)| Self::new(index, count))
            .ok_or("write I/N with I from 1 to N, such as 2/4")
    }
}

impl Share {
    /// Returns part `index` of `count`, or `None` if there can be no such part.
    pub fn new(index: usize, count: usize) -> Option<Self> {
        if !(1..=count).contains(&index) || count > MAX_SHARDS {
            return None;
        }
        Some(Self { index, count })
    }

    /// Returns whether this part has the piece of work with this number.
    pub(crate) fn includes(self, number: usize) -> bool {
        number % self.count + 1 == self.index
    }

    /// Describes the whole plan, so that merging can tell that all shards belong to one run.
    ///
    /// Shards of different versions of judge are compared by these hashes, so what goes into them
    /// and its order must not change.
    pub(crate) fn describe(self, entries: &[Entry], builder: &Builder) -> Result<Shard> {
        let mut solutions = Vec::new();
        let mut problems = BTreeMap::new();
        let mut content = Vec::new();
        let mut rules = Vec::new();
        for entry in entries {
            let problem = &*entry.prepared.problem;
            solutions.push((problem.name.clone(), entry.solution.name.clone()));
            let is_new_problem = !problems.contains_key(&problem.name);
            let mut programs = Vec::new();
            if is_new_problem {
                programs.extend(&problem.task.checker);
                programs.extend(&problem.task.interactor);
            }
            programs.push(&entry.solution.source);
            for source in programs {
                // An executable is left out, because each CI job may have compiled its own.
                if let Ok(bundle) = builder.bundle(source)
                    && !bundle.is_compiled()
                {
                    content.push(bundle.digest()?);
                }
            }
            if is_new_problem {
                problems.insert(problem.name.clone(), outline(problem));
                if problem.preparation.can_wait() {
                    content.push(Digest::of(&problem.preparation.hashes)?);
                } else {
                    for case in &problem.cases {
                        for file in case.answer.iter().chain([&case.input]) {
                            content.push(Digest::of_file(file)?);
                        }
                    }
                }
                let settings = Vec::from_iter(problem.cases.iter().map(|case| &case.settings));
                rules.push((&problem.task.rules, settings));
            }
        }
        Ok(Shard {
            index: self.index,
            count: self.count,
            solutions,
            problems,
            content: Digest::of(&content)?.to_string(),
            rules: Digest::of(&rules)?.to_string(),
        })
    }

    /// Deals out the problems whose tests can wait, and returns the names of this shard's. The one
    /// with the most solutions goes first, and each goes to the shard that has the least work.
    pub(crate) fn whole_problems(self, entries: &[Entry]) -> BTreeSet<String> {
        let mut costs = BTreeMap::new();
        for problem in entries.iter().map(|entry| &entry.prepared.problem) {
            if problem.preparation.can_wait() {
                *costs.entry(&problem.name).or_insert(GENERATION_COST) += 1;
            }
        }
        let mut costs = Vec::from_iter(costs);
        costs.sort_by_key(|&(_, cost)| Reverse(cost));
        let mut loads = BTreeSet::from_iter((1..=self.count).map(|index| (0, index)));
        let mut names = BTreeSet::new();
        for (name, cost) in costs {
            let (load, index) = loads.pop_first().expect("there is at least one shard");
            loads.insert((load + cost, index));
            if index == self.index {
                names.insert(name.clone());
            }
        }
        names
    }

    /// Returns this shard's part of a problem, for the solution at `position` in the plan. It
    /// returns `None` if the shard has no case of that solution.
    pub(crate) fn part_of(
        self,
        prepared: &Arc<PreparedProblem>,
        position: usize,
        may_split: bool,
    ) -> Option<Arc<PreparedProblem>> {
        let is_ours = |number: usize| self.includes(number + position);
        if !may_split {
            return is_ours(0).then(|| prepared.clone());
        }
        let mut cases: Vec<Case> = Vec::new();
        for (number, case) in prepared.problem.cases.iter().enumerate() {
            if is_ours(number) {
                cases.push(case.clone());
            }
        }
        if cases.is_empty() {
            return None;
        }
        Some(prepared.with_cases(cases))
    }
}

/// Returns what is needed to compute a problem's score from the results of its cases.
fn outline(problem: &Problem) -> Outline {
    let row = |case: &Case| (case.name.clone(), case.group, case.settings.max_score);
    Outline {
        scoring: problem.scoring.clone(),
        cases: problem.cases.iter().map(row).collect(),
    }
}
