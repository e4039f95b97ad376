//! Turns the tree of folders under data/ into the problem's groups, and gives each case its score.

use judge_base::error::Result;
use judge_model::problem::{
    Case, CaseSettings, CheckerScoring, Group, Problem, ScoreAggregation, Scoring,
};

use super::data::{Folder, Item, Style};
use super::data_settings::{self, MaxScore};
use super::manifest::Manifest;
use crate::error::{LoadCause, LoadError};
use crate::shared::scoring::score_as_whole;

/// Adds the groups and the cases of data/ to the problem.
pub fn add(data: Folder, style: Style, manifest: &Manifest, problem: &mut Problem) -> Result<()> {
    match style {
        Style::Legacy => {
            let ignores_sample = data.settings.ignores_sample();
            // The folder data/ itself becomes the root group.
            problem.scoring.groups.clear();
            add_legacy(data, Scoring::ROOT, manifest, problem);
            if let Some(sample) = problem.scoring.find("sample") {
                problem.scoring.groups[sample].is_ignored = ignores_sample;
            }
        }
        Style::New => {
            for item in data.items {
                if let Item::Folder(folder) = item {
                    add_new(folder, Scoring::ROOT, true, manifest, problem)?;
                }
            }
        }
    }
    if !manifest.is_scoring {
        score_as_whole(problem);
    }
    Ok(())
}

/// Adds a folder by the rules of the legacy format, in which every folder is a group.
fn add_legacy(folder: Folder, parent: usize, manifest: &Manifest, problem: &mut Problem) {
    let has_validator = problem.task.checker.is_some() || problem.task.interactor.is_some();
    let accept_score = folder.settings.accept_score.unwrap_or(1.0);
    let (max_score, scores) = match (manifest.is_scoring, manifest.has_own_scores) {
        (true, _) if !manifest.is_legacy && has_validator => {
            (accept_score, CheckerScoring::Optional)
        }
        (true, true) => (0.0, CheckerScoring::Absolute),
        (false, true) => (0.0, CheckerScoring::Ignored),
        (_, false) => (accept_score, CheckerScoring::Forbidden),
    };
    let ceiling = match scores {
        CheckerScoring::Optional | CheckerScoring::Absolute => folder.settings.best_score,
        _ => None,
    };
    let group = problem.scoring.add(Group {
        name: folder.name,
        parent,
        ceiling,
        ..folder.settings.legacy_group()
    });
    for item in folder.items {
        match item {
            Item::Case(case) => {
                let settings = CaseSettings {
                    max_score,
                    scores,
                    ..case.settings
                };
                problem.add_case(Case {
                    group,
                    settings,
                    ..case
                });
            }
            Item::Folder(inner) => add_legacy(inner, group, manifest, problem),
        }
    }
}

/// Adds a folder by the rules of the newer formats.
///
/// There the groups are sample/, secret/, and the folders in secret/ that have a settings file.
fn add_new(
    folder: Folder,
    parent: usize,
    is_parent_bounded: bool,
    manifest: &Manifest,
    problem: &mut Problem,
) -> Result<()> {
    let is_secret = folder.name == "secret";
    let is_sample = folder.name == "sample";
    let is_scored = manifest.is_scoring && !is_sample;
    let aggregation = match folder.points.aggregation {
        Some(aggregation) => aggregation,
        None if is_secret => ScoreAggregation::Sum,
        None => ScoreAggregation::AllOrNothing,
    };
    let bound = match folder.points.max_score {
        Some(MaxScore::Bounded(points)) => Some(points),
        None if is_secret => Some(100.0),
        Some(MaxScore::Unbounded) | None => None,
    };
    let needs_bound =
        aggregation == ScoreAggregation::AllOrNothing || (is_parent_bounded && !is_secret);
    if is_scored && needs_bound && bound.is_none() {
        let error = LoadError::about(LoadCause::InvalidValue, &folder.path, "needs a `max_score`");
        return Err(error
            .help(format!("give one in its {}", data_settings::FILES[0]))
            .into());
    }
    let needs = needed_groups(&folder, parent, &problem.scoring)?;
    let group = problem.scoring.add(Group {
        name: folder.name,
        parent,
        aggregation,
        needs,
        is_ignored: manifest.is_scoring && is_sample,
        ..Group::default()
    });

    let is_group =
        |item: &Item| matches!(item, Item::Folder(inner) if is_secret && inner.has_settings);
    let has_groups = folder.items.iter().any(is_group);
    if is_scored && has_groups && !folder.items.iter().all(is_group) {
        let fault = "holds both groups and cases that are in no group";
        let error = LoadError::about(LoadCause::InvalidLayout, &folder.path, fault);
        return Err(error.help("move those into a group").into());
    }
    let first = problem.cases.len();
    for item in folder.items {
        match (is_group(&item), item) {
            (true, Item::Folder(inner)) => {
                add_new(inner, group, bound.is_some(), manifest, problem)?
            }
            (_, item) => add_flat(item, group, is_scored, problem)?,
        }
    }
    if manifest.is_scoring && !has_groups {
        let count = problem.cases.len() - first;
        let (max_score, scores) = match bound {
            _ if is_sample => (0.0, CheckerScoring::Ignored),
            None => (0.0, CheckerScoring::Absolute),
            Some(points) if aggregation == ScoreAggregation::AllOrNothing => {
                (points / count as f64, CheckerScoring::Forbidden)
            }
            Some(points) => (
                problem.scoring.groups[group].share(points, count),
                CheckerScoring::Bounded,
            ),
        };
        for case in &mut problem.cases[first..] {
            case.settings.max_score = max_score;
            case.settings.scores = scores;
        }
    }
    Ok(())
}

/// The indices of the groups that a folder's `require_pass` names. It may name `sample` even if
/// there are no samples.
fn needed_groups(folder: &Folder, parent: usize, scoring: &Scoring) -> Result<Vec<usize>> {
    let mut needs = Vec::new();
    for needed in &folder.points.needs {
        let name = needed.text()?;
        match scoring.find(&name) {
            Some(group) if group != parent && group != Scoring::ROOT => needs.push(group),
            _ if name == "sample" => {}
            _ => {
                let fault = format!("names `{name}`, which is not an earlier group");
                return Err(needed.error(fault).into());
            }
        }
    }
    Ok(needs)
}

/// Adds a case, or every case under a folder that is no group itself, to one group.
fn add_flat(item: Item, group: usize, is_scored: bool, problem: &mut Problem) -> Result<()> {
    match item {
        Item::Case(case) => problem.add_case(Case { group, ..case }),
        Item::Folder(folder) if is_scored && folder.points.is_given() => {
            let feature = "a scoring group within another";
            return Err(LoadError::unsupported(&folder.path, feature).into());
        }
        Item::Folder(folder) => {
            for item in folder.items {
                add_flat(item, group, is_scored, problem)?;
            }
        }
    }
    Ok(())
}
