//! Reads a Hydro problem, which has test files and a config.yaml that says how to judge them.

mod groups;
mod ini;
mod languages;
mod layout;
mod limits;
mod names;
mod programs;
mod subtasks;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use judge_base::error::Result;
use judge_base::units::MIB;
use judge_compare::Mode;
use judge_model::problem::{Attachment, IoMode, Limits, Problem, Settings};

use super::{ReadRequest, kattis};
use crate::error::{LoadCause, LoadError, unsupported_message};
use crate::shared::yaml::{Table, Value};
use layout::{EXPORT_FILE, INI_FILE, Layout};

pub use layout::CONFIG_FILES;

/// Whether a folder has Hydro's settings or is an export from Hydro, and is no Kattis package.
pub fn detect(folder: &Path) -> bool {
    !kattis::has_secret_data(folder) && layout::is_problem(folder)
}

/// Reads a Hydro problem.
pub fn read(request: &ReadRequest<'_>) -> Result<Problem> {
    let package = &request.package;
    let mut problem = package.problem(request.name);
    let layout = Layout::new(package);
    if layout.folders.len() > 1
        && let Some(mut export) = package.yaml(Path::new(""), &[EXPORT_FILE])?
    {
        problem.title = export.get("title", Value::text)?;
    }
    let mut config = read_config(&layout, &mut problem.warnings)?;

    let defaults = Limits {
        time: Duration::from_secs(1),
        memory: 256 * MIB,
        output: None,
    };
    problem.settings.limits = limits::read(&mut config, defaults)?;
    problem.settings.rule.mode = Mode::Lines;
    let jury_files = layout.extra_files(&mut config, "judge_extra_files")?;
    let jury_overrides = layout.overrides(&jury_files)?;
    layout.add_checker(&mut config, &jury_overrides, &mut problem)?;
    layout.add_interactor(&mut config, &jury_overrides, &mut problem)?;
    read_file_name(&mut config, &mut problem)?;

    let user_files = layout.extra_files(&mut config, "user_extra_files")?;
    refuse_scripts(&user_files)?;
    let mut overrides = layout.overrides(&user_files)?;
    if let Some(codes) = config.get("langs", Value::texts)?
        && !codes.is_empty()
    {
        languages::allow(&mut overrides, &codes);
    }
    problem.task.rules.rates = languages::read_rates(&mut config, &overrides)?;
    problem.task.overrides = Some(Arc::new(overrides));

    let mut attachments = Vec::new();
    for (files, is_secret) in [(user_files, false), (jury_files, true)] {
        for (name, path) in files {
            attachments.push(Attachment {
                name,
                path,
                is_secret,
            });
        }
    }
    let subtasks = subtasks::read(
        &layout,
        &mut config,
        &attachments,
        request.load_mode,
        &mut problem,
    )?;
    groups::add(
        layout.settings_folder(),
        &subtasks,
        &attachments,
        request.load_mode,
        &mut problem,
    )?;
    if let Some(score) = config.take("score")
        && score.number(100.0..=100.0).is_err()
    {
        let warning = score.warning("is ignored, as Hydro ignores it: subtasks share 100 points");
        problem.warnings.push(warning);
    }
    config.finish(
        "detail validator subType target num_processes",
        &mut problem.warnings,
    );
    // Hydro has no labelled solutions, but `judge export` puts them where judge's own problems do.
    if package.root.join("solutions/accepted").is_dir() {
        let no_tables = Default::default();
        super::native::add_solutions(&mut problem, package.languages, &package.root, &no_tables)?;
    }
    Ok(problem)
}

/// Reads config.yaml, or else the older config.ini. A problem with neither has no settings.
fn read_config(layout: &Layout<'_>, warnings: &mut Vec<String>) -> Result<Table> {
    let folder = layout.settings_folder();
    let yaml = layout.package.yaml(folder, &CONFIG_FILES)?;
    let ini = layout.package.find(folder.join(INI_FILE))?;
    match (yaml, ini) {
        (Some(config), _) => Ok(config),
        (None, Some(path)) => ini::read(&path, warnings),
        (None, None) => Ok(Table::default()),
    }
}

/// Reads the key `filename`, with which a solution reads NAME.in and writes NAME.out.
fn read_file_name(config: &mut Table, problem: &mut Problem) -> Result<()> {
    if let Some(value) = config.take("filename")
        && let Ok(name) = value.text()
        && !name.is_empty()
    {
        let name = Settings::check_file_name(&name).map_err(|fault| value.error(fault))?;
        let rules = &mut problem.task.rules;
        rules.name_files(&name);
        rules.input.mode = IoMode::File;
        rules.output.mode = IoMode::File;
    }
    Ok(())
}

/// Refuses the scripts with which a problem would replace the commands that build and run a
/// solution.
fn refuse_scripts(user_files: &[(PathBuf, PathBuf)]) -> Result<()> {
    for (name, path) in user_files {
        if name.ends_with("compile.sh") || name.ends_with("execute.sh") {
            let feature = format!("`{}` among `user_extra_files`", name.display());
            let message = unsupported_message(feature);
            return Err(LoadError::new(LoadCause::Unsupported, path, message).into());
        }
    }
    Ok(())
}
