//! Splits work among CI jobs.
//!
//! A solution that must pass everything is split by case, so that each shard can tell by itself whether it has
//! failed. A solution that is meant to fail stays whole in one shard, for the same reason.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::Arc;

use judge_base::cache::Digest;
use judge_base::error::Result;
use judge_engine::PreparedProblem;
use judge_engine::build::Builder;
use judge_model::problem::{Case, Problem, TaskDefinition};
use judge_model::program::Source;
use judge_model::report::{Outline, Shard};

const MAX_SHARDS: usize = 10_000;

/// `I/N`, counted from 1.
#[derive(Clone, Copy)]
pub struct Share {
    index: usize,
    count: usize,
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
    /// Gives `None` unless there can be such a shard.
    pub(super) fn new(index: usize, count: usize) -> Option<Self> {
        ((1..=count).contains(&index) && count <= MAX_SHARDS).then_some(Self { index, count })
    }

    /// What merging will need to know of the whole. `all` has the problem, name and source of every solution.
    pub fn describe<'a>(
        self,
        all: impl Iterator<Item = (&'a Problem, &'a str, &'a Source)>,
        builder: &Builder,
    ) -> Result<Shard> {
        let (mut solutions, mut problems) = (Vec::new(), BTreeMap::new());
        let (mut content, mut all_rules) = (Vec::new(), Vec::new());
        for (problem, solution, source) in all {
            solutions.push((problem.name.clone(), solution.to_owned()));
            let TaskDefinition {
                checker,
                interactor,
                rules,
                ..
            } = &problem.task;
            let is_first = !problems.contains_key(&problem.name);
            let programs = checker
                .iter()
                .chain(interactor)
                .filter(|_| is_first)
                .chain([source]);
            // Each job may have compiled an executable for itself.
            for bundle in programs
                .flat_map(|source| builder.bundle(source))
                .filter(|bundle| !bundle.is_compiled())
            {
                content.push(bundle.digest()?);
            }
            if !is_first {
                continue;
            }
            let cases = problem
                .cases
                .iter()
                .map(|case| (case.name.clone(), case.group, case.settings.max_score))
                .collect();
            problems.insert(
                problem.name.clone(),
                Outline {
                    scoring: problem.scoring.clone(),
                    cases,
                },
            );
            for file in problem
                .cases
                .iter()
                .flat_map(|case| case.answer.iter().chain([&case.input]))
            {
                content.push(Digest::of_file(file)?);
            }
            all_rules.push((
                rules,
                Vec::from_iter(problem.cases.iter().map(|case| &case.settings)),
            ));
        }
        let (content, rules) = (
            Digest::of(&content)?.to_string(),
            Digest::of(&all_rules)?.to_string(),
        );
        Ok(Shard {
            index: self.index,
            count: self.count,
            solutions,
            problems,
            content,
            rules,
        })
    }

    /// This shard's part of the problem, for the solution at `position` among all.
    pub fn part_of(
        self,
        prepared: &Arc<PreparedProblem>,
        position: usize,
        may_split: bool,
    ) -> Option<Arc<PreparedProblem>> {
        let is_ours = |number: usize| (number + position) % self.count + 1 == self.index;
        if !may_split {
            return is_ours(0).then(|| prepared.clone());
        }
        let ours = prepared
            .problem
            .cases
            .iter()
            .enumerate()
            .filter(|(number, _)| is_ours(*number));
        let cases: Vec<Case> = ours.map(|(_, case)| case.clone()).collect();
        (!cases.is_empty()).then(|| prepared.with_cases(cases))
    }
}
