//! Turns the subtasks of a Hydro problem into groups, and shares the points among them as Hydro
//! does.

use std::path::Path;

use judge_base::error::Result;
use judge_model::problem::{Attachment, Group, Problem, ScoreAggregation};

use super::subtasks::Subtask;
use crate::error::{LoadCause, LoadError};
use crate::format::LoadMode;
use crate::shared::scoring::{
    CIRCULAR_GROUPS, MAX_GROUPS, dependency_order, make_names_unique, shares,
};

/// The points that the subtasks share.
const TOTAL_POINTS: f64 = 100.0;

/// Adds a group for each subtask, with its cases. An error about the subtasks as a whole blames
/// `folder`.
pub fn add(
    folder: &Path,
    subtasks: &[Subtask],
    attachments: &[Attachment],
    load_mode: LoadMode,
    problem: &mut Problem,
) -> Result<()> {
    check(folder, subtasks, load_mode)?;
    let needs: Vec<Vec<usize>> = subtasks
        .iter()
        .map(|subtask| dependencies(subtask, subtasks))
        .collect::<Result<_>>()?;
    let order = dependency_order(&needs)
        .ok_or_else(|| LoadError::in_file(LoadCause::InvalidValue, folder, CIRCULAR_GROUPS))?;
    let has_program = problem.task.checker.is_some() || problem.task.interactor.is_some();
    let scores = shares(
        TOTAL_POINTS,
        subtasks.iter().map(|subtask| subtask.score).collect(),
    );

    let mut group_of_subtask = vec![0; subtasks.len()];
    for index in order {
        let subtask = &subtasks[index];
        let aggregation = subtask.aggregation.unwrap_or(ScoreAggregation::Min);
        let score = scores[index];
        let given = subtask.cases.iter().map(|(_, score)| *score);
        let max_scores = match aggregation {
            ScoreAggregation::Sum => shares(score, given.collect()),
            _ => given.map(|own| own.unwrap_or(score)).collect(),
        };
        // A checker or an interactor may give a case more than its maximum score.
        let could_exceed = has_program || max_scores.iter().all(|&max_score| max_score > score);
        let needs_cap = aggregation == ScoreAggregation::Min && could_exceed;
        let group = problem.scoring.add(Group {
            name: format!("subtask{}", subtask.id),
            aggregation,
            needs: needs[index]
                .iter()
                .map(|&needed| group_of_subtask[needed])
                .collect(),
            cap: needs_cap.then_some(score),
            ..Group::default()
        });
        group_of_subtask[index] = group;
        for ((case, _), max_score) in subtask.cases.iter().zip(max_scores) {
            let mut case = case.clone();
            case.group = group;
            case.settings.max_score = max_score;
            case.attachments = attachments.to_vec();
            problem.add_case(case);
        }
    }
    make_names_unique(problem);
    Ok(())
}

/// Refuses too many subtasks, a subtask with no cases, and two subtasks with one id.
fn check(folder: &Path, subtasks: &[Subtask], load_mode: LoadMode) -> Result<(), LoadError> {
    if subtasks.len() > MAX_GROUPS {
        let message = format!("a problem may have {MAX_GROUPS} subtasks");
        return Err(LoadError::in_file(LoadCause::TooLarge, folder, message));
    }
    for (index, subtask) in subtasks.iter().enumerate() {
        if subtask.cases.is_empty() && load_mode == LoadMode::Whole {
            let message = format!("subtask {} has no cases", subtask.id);
            return Err(LoadError::in_file(LoadCause::Missing, folder, message));
        }
        if subtasks[..index].iter().any(|other| other.id == subtask.id) {
            let message = format!("two subtasks have the id {}", subtask.id);
            return Err(LoadError::in_file(LoadCause::InvalidValue, folder, message));
        }
    }
    Ok(())
}

/// The positions in `all` of the subtasks that one subtask needs.
fn dependencies(subtask: &Subtask, all: &[Subtask]) -> Result<Vec<usize>> {
    let mut positions = Vec::new();
    for needed in &subtask.needs {
        let id = needed.text()?;
        match all.iter().position(|other| other.id == id) {
            Some(position) => positions.push(position),
            None => return Err(needed.error(format!("names no subtask: {id}")).into()),
        }
    }
    Ok(positions)
}
