//! Reads a contest of Lemon or LemonLime: a `.cdf` file beside data/ and source/.
//!
//! The folder of one task's tests, below data/, stands for that task alone.

mod contest;
mod programs;
mod results;
mod subtasks;

use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_base::text;
use judge_model::problem::{IoMode, Problem, Settings};

use super::{LoadMode, ReadRequest};
use crate::error::{LoadCause, LoadError, amend};
use crate::shared::package::Package;
use contest::{Contest, DATA, Task};

/// The files that show that an archive is in this format.
pub const MARKER_FILES: &[&str] = &["*.cdf"];
/// How far below data/ the folder of a task may be.
const MAX_TASK_DEPTH: usize = 3;

/// Whether a folder is a contest, or holds the tests of one of a contest's tasks.
pub fn detect(folder: &Path) -> bool {
    !contest::files_in(folder).is_empty() || contest_around(folder).is_some()
}

/// The folder of the contest that has a task whose tests are in `folder`.
fn contest_around(folder: &Path) -> Option<&Path> {
    let mut above = folder.ancestors().skip(1).take(MAX_TASK_DEPTH);
    let root = above.find(|above| above.ends_with(DATA))?.parent()?;
    let has_task = |contest: Contest| {
        let mut tasks = contest.tasks.iter();
        tasks.any(|task| root.join(task.folder()) == folder)
    };
    let files = contest::files_in(root);
    (files.iter())
        .any(|file| Contest::read(file).is_ok_and(has_task))
        .then_some(root)
}

/// Reads all tasks of a contest, or those whose tests are in the folder.
pub fn read(request: &ReadRequest<'_>, address: &Path) -> Result<Vec<Problem>> {
    let folder = &request.package.root;
    let around = contest_around(folder);
    let package = Package::new(around.unwrap_or(folder), request.package.languages);
    let file = only_contest_file(&package)?;
    let contest = Contest::read(&file)?;
    let mut problems: Vec<Problem> = Vec::new();
    for (index, task) in contest.tasks.iter().enumerate() {
        let own_folder = task.folder();
        if around.is_some() && package.root.join(&own_folder) != *folder {
            continue;
        }
        if problems.iter().any(|other| other.name == task.name()) {
            let message = format!("two tasks are named `{}`", task.name());
            return Err(LoadError::in_file(LoadCause::InvalidValue, &file, message).into());
        }
        let name_task = |error| {
            amend(error, |error| {
                error.message = format!("task {}: {}", task.name(), error.message)
            })
        };
        let mut problem = read_task(&package, &file, task, request.load_mode).map_err(name_task)?;
        results::add(&package, &contest, index, &mut problem)?;
        let has_own_folder = own_folder.iter().count() > 1;
        let address = if around.is_none() && has_own_folder {
            address.join(own_folder)
        } else {
            address.to_owned()
        };
        problem.address = text::slashed(address);
        problems.push(problem);
    }
    if problems.is_empty() {
        return Err(LoadError::about(LoadCause::Missing, &file, "has no tasks").into());
    }
    Ok(problems)
}

fn only_contest_file(package: &Package<'_>) -> Result<PathBuf> {
    match &contest::files_in(&package.root)[..] {
        [file] => package.file(file),
        _ => {
            let fault = "has several .cdf files";
            let error = LoadError::about(LoadCause::InvalidLayout, &package.root, fault);
            Err(error
                .help("move all but the contest's own elsewhere")
                .into())
        }
    }
}

/// Reads one task. Errors in its settings blame `file`.
fn read_task(package: &Package<'_>, file: &Path, task: &Task, mode: LoadMode) -> Result<Problem> {
    let plain_name = |name: &str| {
        Settings::check_file_name(name)
            .map_err(|fault| LoadError::in_file(LoadCause::InvalidValue, file, fault))
    };
    let mut problem = package.problem(&plain_name(task.name())?);
    problem.title = Some(task.problem_title.clone()).filter(|title| title != task.name());
    let rules = &mut problem.task.rules;
    for (stream, is_standard, name) in [
        (
            &mut rules.input,
            task.standard_input_check,
            &task.input_file_name,
        ),
        (
            &mut rules.output,
            task.standard_output_check,
            &task.output_file_name,
        ),
    ] {
        if !is_standard && task.task_type != programs::ANSWERS_ONLY {
            stream.mode = IoMode::File;
            stream.file_name = plain_name(name)?;
        }
    }
    programs::set_kind(package, file, task, &mut problem)?;
    programs::set_comparison(package, file, task, &mut problem)?;
    subtasks::add(package, file, task, &mut problem)?;
    if problem.cases.is_empty() && mode == LoadMode::Whole {
        return Err(LoadError::in_file(LoadCause::Missing, file, "it has no tests").into());
    }
    Ok(problem)
}
