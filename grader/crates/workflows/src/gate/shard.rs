//! Splits work among CI jobs.
//!
//! A solution that must pass everything is split by case, so that each shard can tell by itself
//! whether it has failed. A solution that is meant to fail stays whole in one shard, for the same
//! reason.

use std::collections::BTreeMap;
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
                for case in &problem.cases {
                    for file in case.answer.iter().chain([&case.input]) {
                        content.push(Digest::of_file(file)?);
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
