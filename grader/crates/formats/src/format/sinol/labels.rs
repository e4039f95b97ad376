//! Ships the solutions of a sinolpack, each with the result that its jury expects.

use std::collections::BTreeMap;

use judge_base::error::Result;
use judge_model::problem::{Case, Expected, Problem, Requirement, Scope};
use judge_model::program::Source;
use judge_model::verdict::Verdict::{self, Ac, Ce, Mle, Ole, Pc, Re, Tle, Wa};

use super::config::{ContestType, by_group};
use super::programs::Programs;
use crate::shared::files::{file_name, stem};
use crate::shared::programs::add_shipped_solution;
use crate::shared::yaml::{Table, Value};

/// The verdicts from the best to the worst. The status of a group is the worst among its tests.
const RANKING: [Verdict; 7] = [Ac, Pc, Wa, Ole, Re, Mle, Tle];
const STATUSES: [(&str, Verdict); 8] = [
    ("OK", Ac),
    ("WA", Wa),
    ("RE", Re),
    ("ML", Mle),
    ("MLE", Mle),
    ("TL", Tle),
    ("TLE", Tle),
    ("CE", Ce),
];

/// The key `sinol_expected_scores`: the status and the points, by solution and then by group.
pub type Labels = BTreeMap<String, BTreeMap<u32, (Verdict, Option<f64>)>>;

/// The name that reports show for a group.
pub fn group_name(number: u32) -> String {
    format!("group{number}")
}

/// Adds the solutions, with what their names promise. Returns the labels, which [`apply`] puts in
/// the place of those promises.
pub fn add_solutions(
    programs: &Programs<'_>,
    table: &mut Table,
    problem: &mut Problem,
) -> Result<Labels> {
    let mut listed = table.table("sinol_expected_scores")?;
    let mut labels = Labels::new();
    for path in &programs.sources {
        let Some(expected) = promise(&stem(path), programs.id) else {
            continue;
        };
        let name = file_name(path);
        let location = programs.package.program(path)?;
        if stem(path) == programs.id && problem.reference.is_none() {
            problem.reference = Some(Source::Path(location.clone()));
        }
        if let Some(groups) = listed.table(&name)?.take("expected") {
            labels.insert(name.clone(), by_group(&groups, read_result)?);
        }
        add_shipped_solution(problem, name, location, expected)?;
    }
    for (_, value) in listed.rest() {
        problem
            .warnings
            .push(value.warning("names no solution in prog/"));
    }
    Ok(labels)
}

/// What a solution's name says of it: `abc2` is correct, `abcs1` is slow and `abcb1` is wrong.
/// Returns `None` for a program that is no solution.
fn promise(stem: &str, id: &str) -> Option<Expected> {
    let marks = stem.strip_prefix(id)?.split('_').next()?;
    match marks.trim_matches(|c: char| c.is_ascii_digit()) {
        "" => Some(Expected::verdict(Ac)),
        "s" => {
            let permitted = Requirement::Every(Scope(None), vec![Ac, Tle, Mle, Re]);
            Some(Expected::new("slow", vec![permitted]))
        }
        "b" => {
            let fails = Requirement::Any(Scope(None), RANKING[1..].to_vec());
            Some(Expected::new("rejected", vec![fails]))
        }
        _ => None,
    }
}

/// Reads `{status: OK, points: 20}`, or the bare status that older packages have.
fn read_result(value: &Value) -> Result<(Verdict, Option<f64>)> {
    if !value.is_table() {
        return Ok((value.choice(&STATUSES)?, None));
    }
    let mut table = value.table()?;
    let status = table.get("status", |status| status.choice(&STATUSES))?;
    Ok((
        status.ok_or_else(|| value.error("needs a `status`"))?,
        table.get("points", Value::points)?,
    ))
}

/// Gives the shipped solutions their labels. The problem must have its cases.
pub fn apply(labels: &Labels, contest_type: ContestType, problem: &mut Problem) {
    let mut cases: BTreeMap<&str, Vec<&Case>> = BTreeMap::new();
    for case in &problem.cases {
        let group = &problem.scoring.groups[case.group];
        cases.entry(&group.name).or_default().push(case);
    }
    let has_checker = problem.task.checker.is_some();
    for solution in &mut problem.shipped {
        let Some(groups) = labels.get(&solution.name).filter(|it| !it.is_empty()) else {
            continue;
        };
        let mut requirements = Vec::new();
        let mut label = Ac;
        let mut is_whole = true;
        for (name, cases) in &cases {
            let Some((_, &(status, points))) =
                groups.iter().find(|(it, _)| group_name(**it) == *name)
            else {
                is_whole = false;
                continue;
            };
            let full = cases[0].settings.max_score;
            let points = points.filter(|_| has_checker && contest_type != ContestType::Icpc);
            // A checker may say OK and give no points, which is WA here.
            let verdict = match points {
                Some(0.0) if status == Ac && full > 0.0 => Wa,
                Some(points) if status == Ac && points < full => Pc,
                _ => status,
            };
            if label == Ac {
                label = verdict;
            }
            requirements.extend(verdict_requirements(name, cases, verdict));
            if let (Pc, Some(points)) = (verdict, points) {
                // The jury's machine may have taken points off for time, which judge does not.
                let most = if contest_type == ContestType::Oi {
                    full
                } else {
                    points
                };
                requirements.push(Requirement::Score(Some((*name).into()), points..=most));
            }
        }
        solution.expected = match label {
            Ce => Expected::verdict(Ce),
            Ac if !is_whole => Expected::new("OK", requirements),
            _ => Expected::new(label.code(), requirements),
        };
    }
}

/// Requires that the worst verdict among the cases of a group is this one.
fn verdict_requirements(group: &str, cases: &[&Case], worst: Verdict) -> Vec<Requirement> {
    let scope = |is_in: fn(&str) -> bool| {
        let names = cases.iter().map(|case| case.name.clone());
        Scope(Some((
            group.into(),
            names.filter(|name| is_in(name)).collect(),
        )))
    };
    let rank = RANKING.iter().position(|&it| it == worst).unwrap_or(0);
    // A case that comes again belongs to a dependency, which may fail in a worse way.
    let own = scope(|name| !name.contains('#'));
    let mut requirements = vec![Requirement::Every(own, RANKING[..=rank].to_vec())];
    match worst {
        Ac | Pc => {}
        Re => requirements.push(Requirement::Any(scope(|_| true), vec![Re, Ole])),
        _ => requirements.push(Requirement::Any(scope(|_| true), vec![worst])),
    }
    requirements
}
