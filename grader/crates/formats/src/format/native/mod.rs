//! Reads judge's own format: a problem.toml with solutions and test data, alone or in a workspace
//! with a judge.toml.

mod case_lines;
mod groups;
mod judge_toml;
mod problem_toml;
#[cfg(all(test, feature = "schema"))]
mod schemas;
mod solutions;
mod task;
mod toml_file;
mod workspace;

use std::path::Path;

use judge_base::error::Result;
use judge_model::problem::Problem;

use super::{LoadMode, ReadRequest, plain};
use crate::error::{LoadCause, LoadError, amend, unsupported_message};
use crate::shared::files::{canonical, file_name, is_present};
use problem_toml::ProblemToml;
use toml_file::TomlFile;

pub(super) use solutions::add as add_solutions;
pub use workspace::Workspace;

/// The name of this format.
pub const NAME: &str = "judge";
/// The file with a problem's settings.
pub const FILE: &str = "problem.toml";

/// Whether a folder has a problem.toml.
pub fn detect(folder: &Path) -> bool {
    is_present(&folder.join(FILE))
}

/// Reads a problem that has a problem.toml, with the defaults of the workspace around its folder.
pub fn read(request: &ReadRequest<'_>) -> Result<Problem> {
    let folder = &request.package.root;
    // A problem.toml must be trusted: it may name any file, and may have cargo build outside the
    // sandbox.
    if request.is_from_archive {
        let message = unsupported_message(format!("{FILE} in an archive"));
        let error = LoadError::new(LoadCause::Unsupported, &folder.join(FILE), message);
        return Err(error.help("unpack it yourself").into());
    }
    read_folder(&Workspace::around(folder)?, folder, request.load_mode)
}

/// Reads the problem of a workspace that has this name. It may have only test data, and no
/// problem.toml.
pub fn read_named(workspace: &Workspace, name: &str, load_mode: LoadMode) -> Result<Problem> {
    let folder = workspace.problems.join(name);
    if folder.join(FILE).exists() {
        return read_folder(workspace, &canonical(&folder)?, load_mode);
    }
    let data = canonical(&workspace.testdata.join(name))?;
    let mut problem = plain::read_folder(name, &data, &workspace.defaults, load_mode)?;
    solutions::add(
        &mut problem,
        &workspace.languages,
        &folder,
        &Default::default(),
    )?;
    Ok(problem)
}

/// Reads the problem whose problem.toml is in `folder`, which is a canonical path.
fn read_folder(workspace: &Workspace, folder: &Path, load_mode: LoadMode) -> Result<Problem> {
    let path = folder.join(FILE);
    let file = TomlFile::read(&path)?;
    let parsed: ProblemToml = file.parse()?;
    let mut problem = Problem::new(&file_name(folder), folder);
    problem.title = parsed.title.clone();
    problem.task.is_cold = parsed.cold;

    let data = if workspace.is_folder_of(&problem.name, folder) {
        workspace.testdata.join(&problem.name)
    } else {
        folder.to_owned()
    };
    problem.hidden.hide_folder(&data);
    if let Err(error) = plain::add_cases(&mut problem, &data, load_mode) {
        if parsed.cases.is_empty() || data.exists() {
            return Err(error);
        }
        let help = format!("make them with: judge gen {}", problem.name);
        return Err(amend(error, |error| error.help = Some(help)));
    }
    if parsed.group.is_empty() || load_mode == LoadMode::Programs {
        plain::score_evenly(&mut problem);
    } else {
        groups::add(&mut problem, &parsed.group, &file)?;
    }
    problem.generator_settings = parsed.generator_settings(folder, data, &file)?;

    workspace.defaults.apply_to(&mut problem)?;
    parsed
        .settings(folder)
        .apply_to(&mut problem)
        .map_err(|error| LoadError::invalid_settings(&path, error))?;
    task::set_kind(&mut problem, &parsed, &file)?;
    if let Some(grader) = &parsed.grader {
        task::add_graders(&mut problem, grader, &workspace.languages, &file)?;
    }
    let cargo_root = workspace.root.as_deref().unwrap_or(folder);
    problem.reference = parsed.reference(folder, cargo_root, &file)?;
    solutions::add(
        &mut problem,
        &workspace.languages,
        folder,
        &parsed.solutions,
    )?;
    solutions::apply_tables(
        &mut problem,
        &parsed.solutions,
        load_mode == LoadMode::Whole,
        &file,
    )?;
    Ok(problem)
}
