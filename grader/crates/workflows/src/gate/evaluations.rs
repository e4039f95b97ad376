//! Puts the shards of one run of `judge eval` together.

use std::collections::BTreeMap;

use judge_base::error::{Error, Result};
use judge_model::report::{Evaluation, Report};

use super::Share;
use super::merge::ensure_all_seen;

/// Joins reports, each of which comes with the name of its file. They must be all the shards of one
/// run, or one whole run.
pub fn merge(reports: Vec<(String, Report)>) -> Result<Report> {
    let run_of = |report: &Report| {
        let shard = report.evaluation.as_ref()?.shard.clone()?;
        Share::new(shard.index, shard.count)?;
        Some((shard.index, (shard.count, shard.content)))
    };
    let (first_name, first) = &reports[0];
    let (first_name, first_run) = (first_name.clone(), run_of(first).map(|(_, run)| run));
    if first_run.is_none() && reports.len() == 1 {
        return Ok(first.clone());
    }
    let mut shards: BTreeMap<usize, (String, Report)> = BTreeMap::new();
    for (name, report) in reports {
        let Some((index, run)) = run_of(&report) else {
            let message = format!("{name} cannot be merged: it is no shard of `judge eval`");
            return Err(Error::input(message).help("give it alone"));
        };
        if Some(run) != first_run {
            let message = format!("{first_name} and {name} are not parts of one run");
            return Err(
                Error::input(message).help("shards must have the same tasks, samples, flags and N")
            );
        }
        if let Some((twin, _)) = shards.insert(index, (name.clone(), report)) {
            return Err(Error::input(format!(
                "{twin} and {name} are the same shard"
            )));
        }
    }
    ensure_all_seen(first_run.map_or(0, |(count, _)| count), &shards)?;
    Ok(join(
        shards.into_values().map(|(_, report)| report).collect(),
    ))
}

fn join(mut shards: Vec<Report>) -> Report {
    let parts = Vec::from_iter(shards.iter_mut().filter_map(|it| it.evaluation.take()));
    let mut whole = Evaluation {
        verdicts: BTreeMap::new(),
        run: parts.iter().map(|part| part.run).sum(),
        shard: None,
        tasks: Vec::new(),
        ..parts[0].clone()
    };
    for (verdict, count) in parts.iter().flat_map(|part| &part.verdicts) {
        *whole.verdicts.entry(*verdict).or_default() += count;
    }
    // The tasks were dealt out in turn.
    for round in 0..parts.iter().map(|part| part.tasks.len()).max().unwrap_or(0) {
        whole.tasks.extend(
            parts
                .iter()
                .filter_map(|part| part.tasks.get(round).cloned()),
        );
    }
    let mut merged = shards.remove(0);
    shards.into_iter().for_each(|shard| merged.absorb(shard));
    merged.set_evaluation(whole);
    merged
}
