//! Reads a task in the layout in which it is written. The scripts that come with it are not run.

use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_model::problem::{IoMode, Problem};

use super::communication::{self, Stated};
use super::export::Parameters;
use super::{FILE, Kind, gen_data, missing_program, require, solutions};
use crate::error::{LoadCause, LoadError};
use crate::format::cms::{programs, values};
use crate::shared::files::{read_text, stem};
use crate::shared::graders;
use crate::shared::package::Package;
use crate::shared::yaml::{Table, Value};

/// Fills in a problem from its problem.json and the folders beside it.
pub fn read(package: &Package<'_>, json: &mut Table, problem: &mut Problem) -> Result<()> {
    let file = package.root.join(FILE);
    let kind = Kind::read(&require(json, "type", &file)?)?;
    let name = require(json, "name", &file)?.text()?;
    problem.title = json.get("title", Value::text)?;
    problem.task.rules.is_output_only = kind == Kind::OutputOnly;
    if let Some(time) = json.get("time_limit", values::seconds)? {
        problem.settings.limits.time = time;
    }
    if let Some(memory) = json.get("memory_limit", values::mebibytes)? {
        problem.settings.limits.memory = memory;
    }
    // Some tasks also have the keys of the export.
    json.take("task_type");
    let parameters = Parameters::read(json, kind, &file)?;
    parameters.name_streams(problem)?;

    let grader_name = json.get("grader_name", Value::text)?;
    let mut paths = Vec::new();
    if json
        .get("has_grader", Value::truth)?
        .unwrap_or(kind != Kind::OutputOnly)
    {
        paths = grader_files(package, grader_name.as_deref().unwrap_or("grader"))?;
        let files = package.flat_overlay(&paths)?;
        if !graders::add(problem, &files, &name, package.languages) {
            let error = LoadError::in_file(LoadCause::Missing, &file, "grader/ has no grader");
            return Err(error
                .help("if there is to be none, set \"has_grader\": false")
                .into());
        }
    }
    let exported = parameters.stated()?;
    let stated = Stated {
        processes: json
            .get("num_processes", values::processes)?
            .or(exported.processes),
        mode: json.get("user_io", values::user_io)?.or(exported.mode),
    };
    let has_manager = json.get("has_manager", Value::truth)?;
    if has_manager.is_some_and(|has_manager| has_manager != (kind == Kind::Communication)) {
        let feature = "a `has_manager` that does not agree with the task's type";
        return Err(LoadError::unsupported(&file, feature).into());
    }
    if kind == Kind::Communication {
        let manager = programs::find(package, &["grader/manager"])?
            .ok_or_else(|| missing_program(&package.root, "grader/manager.cpp"))?;
        communication::set_up(package, problem, &manager, &paths, &stated, IoMode::File)?;
    }
    add_checker(
        package,
        problem,
        kind,
        json.get("has_checker", Value::truth)?,
    )?;

    let solutions = solutions::listed(package, &mut problem.warnings)?;
    problem.reference = solutions::reference(&solutions);
    gen_data::read(package, kind, &mut problem.warnings)?.add_to(package, problem)?;
    solutions::add(problem, solutions)
}

/// The grader of each language, with its headers and its Pascal library.
fn grader_files(package: &Package<'_>, name: &str) -> Result<Vec<PathBuf>> {
    let stems = [name.to_owned(), format!("{name}lib")];
    let is_wanted = |path: &PathBuf| {
        package.is_header(path)
            || (package.languages.of_file(path).is_some() && stems.contains(&stem(path)))
    };
    let mut paths = Vec::new();
    for folder in package.entries("grader")?.iter().filter(|it| it.is_dir()) {
        paths.extend(package.entries(folder)?.into_iter().filter(is_wanted));
    }
    Ok(paths)
}

fn add_checker(
    package: &Package<'_>,
    problem: &mut Problem,
    kind: Kind,
    stated: Option<bool>,
) -> Result<()> {
    let checker = programs::find(package, &["checker/checker"])?;
    let has_checker = stated.unwrap_or_else(|| {
        kind != Kind::Communication || (checker.is_some() && !knows_has_checker(&package.root))
    });
    if !has_checker {
        return Ok(());
    }
    let path = checker.ok_or_else(|| {
        missing_program(&package.root, "checker/checker.cpp")
            .help("if there is to be none, set \"has_checker\": false in problem.json")
    })?;
    programs::set_checker(package, problem, &path)
}

/// Whether the task's own copy of TPS has the key `has_checker`. Versions without it run the
/// checker after a manager too.
fn knows_has_checker(root: &Path) -> bool {
    let script = read_text(&root.join("scripts/internal/problem_data.sh"));
    script.is_ok_and(|text| text.contains("has_checker"))
}
