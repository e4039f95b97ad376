//! Puts reports together: the shards of one run, or several whole runs. Nothing that was judged is
//! lost.

use std::collections::{BTreeMap, BTreeSet};

use judge_base::error::{Error, Result};
use judge_base::text;
use judge_model::problem::{Case, Problem};
use judge_model::report::{
    CaseResult, Command, Outline, Report, ResultCollector, Scoreboard, Shard, SolutionResult,
    SubmissionIssue,
};
use judge_model::verdict::Verdict;

use super::shard::Share;
use super::{evaluations, warnings};
use crate::grade::changes;

/// Joins reports, each of which comes with the name of its file. If they are shards, they must be
/// all the shards of one run.
pub fn merge(reports: Vec<(String, Report)>) -> Result<Report> {
    if reports
        .iter()
        .any(|(_, report)| report.command == Command::Eval)
    {
        return evaluations::merge(reports);
    }
    for (name, report) in &reports {
        check_shard(name, report)?;
    }
    let mut reports = reports.into_iter();
    let (first_name, mut merged) = reports
        .next()
        .ok_or_else(|| Error::input("there is no report to merge"))?;
    // The name of each shard's file, by the index of the shard.
    let mut seen = BTreeMap::new();
    if let Some(shard) = &merged.shard {
        seen.insert(shard.index, first_name.clone());
    }
    let first_marks = (reports.len() > 0).then(|| changes::marks_of(&merged.results));
    for (name, report) in reports {
        if matches!(
            report.command,
            Command::Audit | Command::Compare | Command::Board | Command::Similar
        ) {
            let message = format!(
                "{name} cannot be merged: its ratios or ranks hold only among its own results"
            );
            return Err(Error::input(message).help("give it alone"));
        }
        if shared_part(&report) != shared_part(&merged) || report.command != merged.command {
            let message = format!("{first_name} and {name} are not parts of one run");
            let help = "merge reports of one command; shards must come from the same test data, programs and N";
            return Err(Error::input(message).help(help));
        }
        if let (Some(shard), Some(first_shard)) = (&report.shard, &merged.shard) {
            if let Some(twin) = seen.insert(shard.index, name.clone()) {
                return Err(Error::input(format!(
                    "{twin} and {name} are the same shard"
                )));
            }
            // This is only a warning, because each machine may have derived its own time limit.
            if shard.rules != first_shard.rules {
                merged.warnings.push(format!(
                    "{first_name} and {name} were judged under different limits or rules"
                ));
            }
        }
        if let (Some(one), Some(other)) = (&merged.counterexample, &report.counterexample)
            && one != other
        {
            let message =
                format!("{name} cannot be merged: a report holds only one counterexample");
            let help = "give each report of `judge stress` that found one alone";
            return Err(Error::input(message).help(help));
        }
        merged.absorb(report);
    }
    if merged.command == Command::Grade {
        drop_superseded(&mut merged);
        merged.rate_scores();
        if let Some(before) = &first_marks {
            let board = Scoreboard::of(&merged.results);
            merged.changes = Some(changes::since(
                before,
                board.cells().map(|cell| cell.result),
            ));
        }
    }
    if let Some(shard) = merged.shard.take() {
        ensure_all_seen(shard.count, &seen)?;
        join_shards(&mut merged, &shard)?;
    }
    if merged.command == Command::Run {
        merged.rate_scores();
    }
    Ok(merged)
}

/// Returns the part of a shard's description that must be equal in all shards of one run.
fn shared_part(report: &Report) -> Option<Shard> {
    Some(Shard {
        index: 0,
        rules: String::new(),
        ..report.shard.clone()?
    })
}

/// Fails if a report is a shard that is damaged or incomplete.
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

/// Removes each result without a mark for which another report has a better one, so that no format
/// shows it.
fn drop_superseded(report: &mut Report) {
    // The index and the precedence of the result that counts, for each person and problem.
    let mut counting: BTreeMap<(String, String), (usize, u8)> = BTreeMap::new();
    let key = |result: &SolutionResult| (result.author().to_owned(), result.problem.clone());
    for (index, result) in report.results.iter().enumerate() {
        let (best_index, best_precedence) = counting.entry(key(result)).or_default();
        if result.precedence() >= *best_precedence {
            *best_index = index;
            *best_precedence = result.precedence();
        }
    }
    for (index, result) in std::mem::take(&mut report.results).into_iter().enumerate() {
        let (best_index, best_precedence) = counting[&key(&result)];
        if index == best_index || result.is_judged() {
            report.results.push(result);
        } else if index > best_index
            && best_precedence > result.precedence()
            && result.submission != Some(SubmissionIssue::Missing)
        {
            report.warnings.push(format!(
                "{} keeps its earlier result, since the later one has no mark: {}",
                result.title(),
                result.failure_summary()
            ));
        }
    }
    report.incomplete = report.results.iter().any(|result| result.incomplete);
}

/// Fails if any shard of the run is missing.
pub(super) fn ensure_all_seen<T>(count: usize, seen: &BTreeMap<usize, T>) -> Result<()> {
    let missing: Vec<String> = (1..=count)
        .filter(|index| !seen.contains_key(index))
        .map(|index| format!("{index}/{count}"))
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
    // The shards' warnings are made again, because each shard knew only its own slowest case.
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

/// Returns a problem that has only what scoring needs, or `None` if the outline is damaged.
fn problem_of(outline: &Outline) -> Option<Problem> {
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
    let groups = problem.cases.iter().map(|case| case.group);
    if !problem.scoring.is_sound(groups) {
        return None;
    }
    Some(problem)
}

/// Joins the parts of one solution's result, and scores the whole. Returns `None` if a case is
/// missing for no reason.
fn join(outline: &Outline, parts: &[&SolutionResult]) -> Option<SolutionResult> {
    let as_expected = parts.iter().map(|part| part.as_expected).min()?;
    let problem = problem_of(outline)?;
    let results: BTreeMap<&String, _> = parts
        .iter()
        .flat_map(|part| &part.cases)
        .map(|case| (&case.name, case))
        .collect();
    let mut collector = ResultCollector::new(&problem, false);
    let mut has_gaps = false;
    for (index, case) in problem.cases.iter().enumerate() {
        match results.get(&case.name) {
            Some(&result) => collector.record(index, result.clone()),
            None => has_gaps = true,
        }
    }
    // Of the parts that ran no case, a compile error counts first, then a judge error, and then a
    // missing toolchain.
    let unrun = parts
        .iter()
        .filter(|part| part.cases.is_empty())
        .min_by_key(|part| part.verdict);
    // The scores come from `whole`, and the message and the other fields from `main_part`.
    let (main_part, whole) = match unrun {
        Some(&unrun) if results.is_empty() => {
            let mut whole = SolutionResult::unjudged(&problem);
            whole.verdict = unrun.verdict;
            (unrun, whole)
        }
        // One machine could not run the solution. The cases that the others judged are kept.
        Some(&unrun) => {
            let gap = CaseResult {
                verdict: match unrun.verdict {
                    Verdict::Je => Verdict::Je,
                    _ => Verdict::Skip,
                },
                message: "its shard could not run the solution".into(),
                ..CaseResult::default()
            };
            let mut whole = collector.finish_with_gaps(&gap);
            if unrun.verdict == Verdict::Ce {
                whole.verdict = Verdict::Ce;
            }
            (unrun, whole)
        }
        None if has_gaps => return None,
        None => {
            let whole = collector.finish();
            // A part with the same verdict has the message that fits.
            let fitting = parts
                .iter()
                .min_by_key(|part| (part.verdict != whole.verdict, part.as_expected))?;
            (*fitting, whole)
        }
    };
    Some(SolutionResult {
        verdict: whole.verdict,
        score: whole.score,
        max_score: whole.max_score,
        groups: whole.groups,
        cases: whole.cases,
        as_expected,
        ..main_part.clone()
    })
}
