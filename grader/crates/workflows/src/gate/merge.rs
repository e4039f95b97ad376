//! Puts reports together: the shards of one run, or several whole runs. Nothing that was judged is lost.

use std::collections::{BTreeMap, BTreeSet};

use judge_base::error::{Error, Result};
use judge_base::text;
use judge_model::problem::{Case, Problem};
use judge_model::report::{
    CaseResult, Command, Outline, Report, ResultCollector, Shard, SolutionResult, SubmissionIssue,
};
use judge_model::verdict::Verdict;

use super::shard::Share;
use super::warnings;

/// Joins reports, each named by its file. Shards must be all those of one run.
pub fn merge(reports: Vec<(String, Report)>) -> Result<Report> {
    for (name, report) in &reports {
        check_shard(name, report)?;
    }
    let mut reports = reports.into_iter();
    let (first_name, mut merged) = reports
        .next()
        .ok_or_else(|| Error::input("there is no report to merge"))?;
    let mut seen = BTreeMap::from_iter(
        merged
            .shard
            .iter()
            .map(|shard| (shard.index, first_name.clone())),
    );
    for (name, report) in reports {
        if matches!(report.command, Command::Compare | Command::Board) {
            return Err(Error::input(format!(
                "{name} cannot be merged: its ratios or ranks hold only among its own results"
            ))
            .help("give it alone"));
        }
        let plan = |report: &Report| {
            report.shard.clone().map(|shard| Shard {
                index: 0,
                rules: String::new(),
                ..shard
            })
        };
        if plan(&report) != plan(&merged) || report.command != merged.command {
            return Err(Error::input(format!("{first_name} and {name} are not parts of one run"))
                .help("merge reports of one command; shards must come from the same test data, programs and N"));
        }
        if let Some(twin) = report
            .shard
            .as_ref()
            .and_then(|shard| seen.insert(shard.index, name.clone()))
        {
            return Err(Error::input(format!(
                "{twin} and {name} are the same shard"
            )));
        }
        // A time limit that each machine derives for itself may differ, so this is no reason to refuse.
        if report
            .shard
            .as_ref()
            .zip(merged.shard.as_ref())
            .is_some_and(|(one, other)| one.rules != other.rules)
        {
            merged.warnings.push(format!(
                "{first_name} and {name} were judged under different limits or rules"
            ));
        }
        if merged
            .counterexample
            .as_ref()
            .zip(report.counterexample.as_ref())
            .is_some_and(|(one, other)| one != other)
        {
            return Err(Error::input(format!(
                "{name} cannot be merged: a report holds only one counterexample"
            ))
            .help("give each report of `judge stress` that found one alone"));
        }
        merged.absorb(report);
    }
    if merged.command == Command::Grade {
        drop_superseded(&mut merged);
    }
    if let Some(shard) = merged.shard.take() {
        ensure_all_seen(&shard, &seen)?;
        join_shards(&mut merged, &shard)?;
    }
    Ok(merged)
}

fn check_shard(name: &str, report: &Report) -> Result<()> {
    let Some(Shard { index, count, .. }) = report.shard else {
        return Ok(());
    };
    let fault = if Share::new(index, count).is_none() {
        format!("{name} is damaged: there can be no shard {index}/{count}")
    } else if report.incomplete {
        format!("{name} is an incomplete shard: its run was interrupted")
    } else {
        return Ok(());
    };
    Err(Error::input(fault).help("run that shard again"))
}

/// Removes each result without a mark for which another report has a better one, so that no format shows it.
fn drop_superseded(report: &mut Report) {
    let mut counting: BTreeMap<(Option<String>, String), (usize, u8)> = BTreeMap::new();
    let place = |result: &SolutionResult| (result.person.clone(), result.problem.clone());
    for (index, result) in report.results.iter().enumerate() {
        let best = counting.entry(place(result)).or_default();
        if result.precedence() >= best.1 {
            *best = (index, result.precedence());
        }
    }
    for (index, result) in std::mem::take(&mut report.results).into_iter().enumerate() {
        let (best, precedence) = counting[&place(&result)];
        if index == best || result.is_judged() {
            report.results.push(result);
        } else if index > best
            && precedence > result.precedence()
            && result.submission != Some(SubmissionIssue::Missing)
        {
            let warning = format!(
                "{} keeps its earlier result, since the later one has no mark",
                result.title()
            );
            report
                .warnings
                .push(format!("{warning}: {}", result.failure_summary()));
        }
    }
    report.incomplete = report.results.iter().any(|result| result.incomplete);
}

fn ensure_all_seen(shard: &Shard, seen: &BTreeMap<usize, String>) -> Result<()> {
    let missing: Vec<String> = (1..=shard.count)
        .filter(|index| !seen.contains_key(index))
        .map(|index| format!("{index}/{}", shard.count))
        .collect();
    if !missing.is_empty() {
        return Err(Error::input(format!(
            "the report of shard {} is missing",
            text::list(&missing, 10)
        ))
        .help("a lost shard may hold a failure, so give them all"));
    }
    Ok(())
}

/// Replaces the parts of each solution's result with the whole.
fn join_shards(merged: &mut Report, shard: &Shard) -> Result<()> {
    let parts = std::mem::take(&mut merged.results);
    // Each shard knew only its own slowest case.
    let partial: BTreeSet<String> = parts.iter().flat_map(warnings::about).collect();
    merged.warnings.retain(|warning| !partial.contains(warning));
    let mut parts_of: BTreeMap<_, Vec<&SolutionResult>> = BTreeMap::new();
    for part in &parts {
        parts_of
            .entry((&part.problem, &part.solution))
            .or_default()
            .push(part);
    }
    for (problem, solution) in &shard.solutions {
        let known = shard
            .problems
            .get(problem)
            .zip(parts_of.get(&(problem, solution)));
        let joined = known.and_then(|(outline, parts)| join(outline, parts));
        merged.results.push(joined.ok_or_else(|| {
            Error::input(format!(
                "the shards lack results of {solution} on {problem}"
            ))
        })?);
    }
    merged
        .warnings
        .extend(merged.results.iter().flat_map(warnings::about));
    Ok(())
}

fn join(outline: &Outline, parts: &[&SolutionResult]) -> Option<SolutionResult> {
    let as_expected = parts.iter().map(|part| part.as_expected).min()?;
    let mut problem = Problem {
        scoring: outline.scoring.clone(),
        ..Problem::default()
    };
    for (name, group, max_score) in &outline.cases {
        let mut case = Case {
            name: name.clone(),
            group: *group,
            ..Case::default()
        };
        case.settings.max_score = *max_score;
        problem.cases.push(case);
    }
    if !problem
        .scoring
        .is_sound(problem.cases.iter().map(|case| case.group))
    {
        return None;
    }
    let results: BTreeMap<&String, _> = parts
        .iter()
        .flat_map(|part| &part.cases)
        .map(|case| (&case.name, case))
        .collect();
    let mut collector = ResultCollector::new(&problem, false);
    for (index, case) in problem.cases.iter().enumerate() {
        if let Some(&result) = results.get(&case.name) {
            collector.record(index, result.clone());
        }
    }
    // A compile error goes before a judge error, and that before a missing toolchain.
    let caseless = parts
        .iter()
        .filter(|part| part.cases.is_empty())
        .min_by_key(|part| part.verdict);
    let (head, scored) = match caseless {
        Some(&head) if results.is_empty() => (
            head,
            SolutionResult {
                verdict: head.verdict,
                ..SolutionResult::unjudged(&problem)
            },
        ),
        // One machine could not run it, and the cases that the others judged are kept.
        Some(&head) => {
            let verdict = if head.verdict == Verdict::Je {
                Verdict::Je
            } else {
                Verdict::Skip
            };
            let message = "its shard could not run the solution".into();
            let mut whole = collector.finish_with_gaps(&CaseResult {
                verdict,
                message,
                ..CaseResult::default()
            });
            if head.verdict == Verdict::Ce {
                whole.verdict = Verdict::Ce;
            }
            (head, whole)
        }
        None if problem
            .cases
            .iter()
            .any(|case| !results.contains_key(&case.name)) =>
        {
            return None;
        }
        None => {
            let whole = collector.finish();
            // Its message is that of the part with the same verdict.
            (
                *parts
                    .iter()
                    .min_by_key(|part| (part.verdict != whole.verdict, part.as_expected))?,
                whole,
            )
        }
    };
    let SolutionResult {
        verdict,
        score,
        max_score,
        groups,
        cases,
        ..
    } = scored;
    Some(SolutionResult {
        verdict,
        score,
        max_score,
        groups,
        cases,
        as_expected,
        ..head.clone()
    })
}
