//! Splits work among CI jobs, and puts their reports together again.
//!
//! A solution that must pass everything is split by case, so that each shard can tell by itself whether it has
//! failed. A solution that is meant to fail stays whole in one shard, for the same reason.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::Arc;

use super::warnings;
use crate::cache::Digest;
use crate::engine::Task;
use crate::error::{Error, Result};
use crate::problem::{Case, Method, Problem};
use crate::program::{Builder, Source};
use crate::report::{Command, Outline, Report, Shard, SolutionResult, Tally};
use crate::text;

/// `I/N`, counted from 1.
#[derive(Clone, Copy)]
pub struct Share {
    index: usize,
    count: usize,
}

impl FromStr for Share {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
        let valid = numbers.filter(|&(index, count)| (1..=count).contains(&index) && count <= 10_000);
        valid.map(|(index, count)| Self { index, count }).ok_or("write I/N with I from 1 to N, such as 2/4")
    }
}

impl Share {
    /// What merging will need to know of the whole. `all` has the problem, name and source of every solution.
    pub fn describe<'a>(
        self,
        all: impl Iterator<Item = (&'a Problem, &'a str, &'a Source)>,
        builder: &Builder,
    ) -> Result<Shard> {
        let (mut solutions, mut problems) = (Vec::new(), BTreeMap::new());
        let (mut content, mut rules) = (Vec::new(), Vec::new());
        for (problem, solution, source) in all {
            solutions.push((problem.name.clone(), solution.to_owned()));
            let Method { checker, interactor, procedure, .. } = &problem.method;
            let is_first = !problems.contains_key(&problem.name);
            let programs = checker.iter().chain(interactor).filter(|_| is_first).chain([source]);
            // Each job may have compiled an executable for itself.
            for bundle in programs.flat_map(|source| builder.bundle(source)).filter(|bundle| !bundle.is_compiled()) {
                content.push(bundle.digest()?);
            }
            if !is_first {
                continue;
            }
            let cases = problem.cases.iter().map(|case| (case.name.clone(), case.group, case.terms.worth)).collect();
            problems.insert(problem.name.clone(), Outline { scoring: problem.scoring.clone(), cases });
            for file in problem.cases.iter().flat_map(|case| case.answer.iter().chain([&case.input])) {
                content.push(Digest::of_file(file)?);
            }
            rules.push((procedure, Vec::from_iter(problem.cases.iter().map(|case| &case.terms))));
        }
        let (content, rules) = (Digest::of(&content)?.to_string(), Digest::of(&rules)?.to_string());
        Ok(Shard { index: self.index, count: self.count, solutions, problems, content, rules })
    }

    /// This shard's part of the problem, for the solution at `position` among all.
    pub fn part_of(self, task: &Arc<Task>, position: usize, may_split: bool) -> Option<Arc<Task>> {
        let is_ours = |number: usize| (number + position) % self.count + 1 == self.index;
        if !may_split {
            return is_ours(0).then(|| task.clone());
        }
        let ours = task.problem.cases.iter().enumerate().filter(|(number, _)| is_ours(*number));
        let cases: Vec<Case> = ours.map(|(_, case)| case.clone()).collect();
        (!cases.is_empty()).then(|| task.with_cases(cases))
    }
}

/// Joins reports, each named by its file. Shards must be all those of one run.
pub fn merge(reports: Vec<(String, Report)>) -> Result<Report> {
    if let Some((name, _)) = reports.iter().find(|(_, report)| report.incomplete && report.shard.is_some()) {
        return Err(Error::input(format!("{name} is an incomplete shard: its run was interrupted"))
            .remedy("run that shard again"));
    }
    let mut reports = reports.into_iter();
    let (first_name, mut merged) = reports.next().ok_or_else(|| Error::input("there is no report to merge"))?;
    let mut seen = BTreeMap::from_iter(merged.shard.iter().map(|shard| (shard.index, first_name.clone())));
    for (name, report) in reports {
        if matches!(report.command, Command::Compare | Command::Board) {
            return Err(Error::input(format!(
                "{name} cannot be merged: its ratios or ranks hold only among its own results"
            ))
            .remedy("give it alone"));
        }
        let plan =
            |report: &Report| report.shard.clone().map(|shard| Shard { index: 0, rules: String::new(), ..shard });
        if plan(&report) != plan(&merged) || report.command != merged.command {
            return Err(Error::input(format!("{first_name} and {name} are not parts of one run"))
                .remedy("merge reports of one command; shards must come from the same test data, programs and N"));
        }
        if let Some(twin) = report.shard.as_ref().and_then(|shard| seen.insert(shard.index, name.clone())) {
            return Err(Error::input(format!("{twin} and {name} are the same shard")));
        }
        // A time limit that each machine derives for itself may differ, so this is no reason to refuse.
        if report.shard.as_ref().zip(merged.shard.as_ref()).is_some_and(|(one, other)| one.rules != other.rules) {
            merged.warnings.push(format!("{first_name} and {name} were judged under different limits or rules"));
        }
        merged.absorb(report);
    }
    let Some(shard) = merged.shard.take() else { return Ok(merged) };
    let missing: Vec<String> = (1..=shard.count)
        .filter(|index| !seen.contains_key(index))
        .map(|index| format!("{index}/{}", shard.count))
        .collect();
    if !missing.is_empty() {
        return Err(Error::input(format!("the report of shard {} is missing", text::list(&missing, 10)))
            .remedy("a lost shard may hold a failure, so give them all"));
    }
    let parts = std::mem::take(&mut merged.results);
    // Each shard knew only its own slowest case.
    let partial: Vec<String> = parts.iter().flat_map(warnings::about).collect();
    merged.warnings.retain(|warning| !partial.contains(warning));
    for (problem, solution) in &shard.solutions {
        let parts: Vec<&SolutionResult> =
            parts.iter().filter(|part| (&part.problem, &part.solution) == (problem, solution)).collect();
        let joined = shard.problems.get(problem).and_then(|outline| join(outline, &parts));
        merged
            .results
            .push(joined.ok_or_else(|| Error::input(format!("the shards lack results of {solution} on {problem}")))?);
    }
    merged.warnings.extend(merged.results.iter().flat_map(warnings::about));
    Ok(merged)
}

fn join(outline: &Outline, parts: &[&SolutionResult]) -> Option<SolutionResult> {
    let as_expected = parts.iter().map(|part| part.as_expected).min()?;
    let mut problem = Problem { scoring: outline.scoring.clone(), ..Problem::default() };
    for (name, group, worth) in &outline.cases {
        let mut case = Case { name: name.clone(), group: *group, ..Case::default() };
        case.terms.worth = *worth;
        problem.cases.push(case);
    }
    if !problem.scoring.is_sound(problem.cases.iter().map(|case| case.group)) {
        return None;
    }
    let (head, scored) = match parts.iter().find(|part| part.cases.is_empty()) {
        Some(unjudged) => {
            (*unjudged, SolutionResult { verdict: unjudged.verdict, ..SolutionResult::unjudged(&problem) })
        }
        None => {
            let results: BTreeMap<&String, _> =
                parts.iter().flat_map(|part| &part.cases).map(|case| (&case.name, case)).collect();
            let mut tally = Tally::new(&problem, false);
            for (index, case) in problem.cases.iter().enumerate() {
                tally.record(index, (*results.get(&case.name)?).clone());
            }
            let whole = tally.finish();
            // Its message is that of the part with the same verdict.
            (*parts.iter().min_by_key(|part| (part.verdict != whole.verdict, part.as_expected))?, whole)
        }
    };
    let SolutionResult { verdict, score, max_score, groups, cases, .. } = scored;
    Some(SolutionResult { verdict, score, max_score, groups, cases, as_expected, ..head.clone() })
}
