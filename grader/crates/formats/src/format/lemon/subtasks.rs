//! Turns the test cases of a Lemon task into cases and groups.

use std::collections::BTreeSet;
use std::path::Path;

use judge_base::error::Result;
use judge_base::units::{MIB, Size, Time};
use judge_model::problem::{Case, Group, Problem, ScoreAggregation, Scoring};

use super::contest::{Subtask, Task, data_path};
use crate::error::{LoadCause, LoadError};
use crate::shared::files::stem;
use crate::shared::package::Package;
use crate::shared::scoring::{MAX_GROUPS, make_names_unique};

/// The most cases that the dependencies of subtasks may give a task.
const MAX_CASES: usize = 200_000;

/// Adds the tests of a task. They get groups only if some subtask has several tests or a
/// dependency.
pub fn add(package: &Package<'_>, file: &Path, task: &Task, problem: &mut Problem) -> Result<()> {
    let too_large = || {
        let message = format!("a task may have {MAX_GROUPS} subtasks and {MAX_CASES} cases");
        Err(LoadError::in_file(LoadCause::TooLarge, file, message).into())
    };
    let subtasks = &task.test_cases;
    let has_groups = subtasks
        .iter()
        .any(|subtask| subtask.output_files.len() > 1 || subtask.dependencies().count() > 0);
    if has_groups && subtasks.len() > MAX_GROUPS {
        return too_large();
    }
    // A partial score caps that of each subtask which depends on it. So where a checker can give
    // one, a subtask holds the tests that it depends on, and is not skipped.
    let has_partial_scores = problem.task.checker.is_some();
    let mut own_cases = Vec::new();
    let mut all_needs: Vec<BTreeSet<usize>> = Vec::new();
    for (index, subtask) in subtasks.iter().enumerate() {
        let invalid = |fault: String| {
            let message = format!("test case {}: {fault}", index + 1);
            LoadError::in_file(LoadCause::InvalidValue, file, message)
        };
        let mut needs = BTreeSet::new();
        for number in subtask.dependencies() {
            let earlier = number.parse().ok().filter(|it| (1..=index).contains(it));
            let needed: usize = earlier.ok_or_else(|| {
                invalid(format!("it depends on `{number}`, which is no earlier one"))
            })?;
            needs.insert(needed - 1);
            needs.extend(&all_needs[needed - 1]);
        }
        let limits = &mut problem.settings.limits;
        if !problem.task.rules.is_output_only {
            limits.time = Time::from_seconds(subtask.time_limit / 1000.0)
                .map_err(invalid)?
                .0;
            limits.memory = Size::from_bytes(subtask.memory_limit * MIB as f64)
                .map_err(invalid)?
                .0;
        }
        if subtask.output_files.is_empty() || subtask.inputs().count() != subtask.output_files.len()
        {
            return Err(invalid("it needs inputs, and as many outputs".into()).into());
        }
        own_cases.push(cases(package, subtask, problem)?);

        let (included, skipping) = match has_partial_scores {
            true => (Vec::from_iter(&needs), Vec::new()),
            false => (Vec::new(), needs.iter().map(|needed| needed + 1).collect()),
        };
        let group = match has_groups {
            true => problem.scoring.add(Group {
                name: format!("subtask{}", index + 1),
                aggregation: ScoreAggregation::Min,
                needs: skipping,
                stops: !has_partial_scores,
                ..Group::default()
            }),
            false => Scoring::ROOT,
        };
        for case in included
            .into_iter()
            .chain([&index])
            .flat_map(|&part| &own_cases[part])
        {
            let mut case = Case {
                group,
                ..case.clone()
            };
            case.settings.max_score = subtask.full_score.into();
            problem.add_case(case);
        }
        if problem.cases.len() > MAX_CASES {
            return too_large();
        }
        all_needs.push(needs);
    }
    make_names_unique(problem);
    Ok(())
}

/// The tests that a subtask lists, with the settings that the problem has now.
fn cases(package: &Package<'_>, subtask: &Subtask, problem: &Problem) -> Result<Vec<Case>> {
    let case = |(input, answer): (std::path::PathBuf, &String)| {
        Ok(Case {
            name: stem(&input),
            input: package.file(&input)?,
            answer: Some(package.file(data_path(answer))?),
            settings: problem.settings.clone(),
            ..Case::default()
        })
    };
    subtask
        .inputs()
        .zip(&subtask.output_files)
        .map(case)
        .collect()
}
