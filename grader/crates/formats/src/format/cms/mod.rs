//! Reads a task in the Italian format of CMS, with what task-maker adds to it.
//!
//! Its public modules hold what the format shares with TPS.

pub(super) mod expectations;
mod gen_files;
pub(super) mod programs;
mod score_type;
mod solutions;
pub(super) mod test_plan;
pub(super) mod values;

use std::path::Path;

use judge_base::error::Result;
use judge_model::problem::{IoMode, Problem, Stream};

use super::ReadRequest;
use crate::error::LoadError;
use crate::shared::files::is_present;
use crate::shared::package::Package;
use crate::shared::yaml::{Table, Value};

/// task-maker writes task.yaml from this file, in which some keys have other defaults.
const ORIGINAL: &str = "task.yaml.orig";

/// The files that describe a task. The first that exists counts.
pub const MARKER_FILES: &[&str] = &[ORIGINAL, "task.yaml"];

/// The keys that mean nothing for judging.
const HARMLESS: &str = "version primary_language feedback_level score_mode score_precision \
    public_testcases risultati token_mode token_max_number token_min_interval token_gen_initial \
    token_gen_number token_gen_interval token_gen_max token_initial token_total token_gen_time \
    token_max max_submission_number max_user_test_number min_submission_interval \
    min_user_test_interval difficulty syllabuslevel num_processes user_io";

/// Whether a folder has a task.yaml, and tests or programs where the format has them.
pub fn detect(folder: &Path) -> bool {
    let has_any = |names: &[&str]| names.iter().any(|name| is_present(&folder.join(name)));
    has_any(MARKER_FILES) && has_any(&["gen/GEN", "gen/cases.gen", "input/input0.txt", "managers"])
}

/// Reads a task.
pub fn read(request: &ReadRequest<'_>) -> Result<Problem> {
    let package = &request.package;
    let is_original = is_present(&package.root.join(ORIGINAL));
    let mut yaml = package
        .yaml(&package.root, MARKER_FILES)?
        .unwrap_or_default();
    refuse_unsupported(package, &mut yaml)?;

    let mut problem = programs::problem(package, request.name);
    let mut either = |english: &str, italian: &str| yaml.take(english).or(yaml.take(italian));
    let text = |value: Option<Value>| value.map(|it| it.text()).transpose();
    let name = text(either("name", "nome_breve"))?.unwrap_or_else(|| request.name.into());
    problem.title = text(either("title", "nome"))?;
    if let Some(value) = either("time_limit", "timeout") {
        problem.settings.limits.time = values::seconds(&value)?;
    }
    if let Some(value) = either("memory_limit", "memlimit") {
        problem.settings.limits.memory = values::mebibytes(&value)?;
    }
    let rules = &mut problem.task.rules;
    rules.is_output_only = yaml.get("output_only", Value::truth)? == Some(true);
    for (stream, key, usual) in [
        (&mut rules.input, "infile", "input.txt"),
        (&mut rules.output, "outfile", "output.txt"),
    ] {
        // A key with no value is as good as an empty name.
        let has_default = !yaml.has(key) && !is_original;
        match yaml.take(key) {
            Some(value) => values::name_stream(stream, &value)?,
            None if has_default => {
                *stream = Stream {
                    // No contestant's program runs in an output-only task, so either way will do.
                    mode: if rules.is_output_only {
                        IoMode::Auto
                    } else {
                        IoMode::File
                    },
                    file_name: usual.into(),
                };
            }
            None => {}
        }
    }
    add_programs(package, &mut problem, &mut yaml, &name, is_original)?;

    let mut plan = gen_files::read(package)?;
    // task-maker adds up the tests of a lone subtask.
    plan.is_summed = is_original && plan.subtasks.len() == 1;
    let has_shares = problem.task.kind().programs().next().is_some();
    score_type::apply(package, &mut yaml, has_shares, &mut plan)?;
    problem.reference = solutions::reference(package)?;
    plan.add_to(package, &mut problem)?;
    solutions::add(package, &mut problem)?;
    yaml.finish(HARMLESS, &mut problem.warnings);
    Ok(problem)
}

fn refuse_unsupported(package: &Package<'_>, yaml: &mut Table) -> Result<()> {
    if yaml.has("max_score") && package.find("managers")?.is_some() {
        let feature = "tasks for Terry, which generates an input for each contestant";
        return Err(LoadError::unsupported(&package.root, feature).into());
    }
    for key in ["output_only_testcases", "output_optional_testcases"] {
        if let Some(value) = yaml.take(key)
            && !value.words()?.is_empty()
        {
            let feature = format!("batch tasks with output-only tests (`{key}`)");
            return Err(value.unsupported(feature).into());
        }
    }
    if let Some(path) = programs::find(package, &["check/controller", "cor/controller"])? {
        return Err(LoadError::unsupported(&path, "interactive tasks with a controller").into());
    }
    // A manager among the graders is linked with the solution.
    if let Some(path) = programs::find(package, &["sol/manager"])?
        && programs::find(package, &["check/manager", "cor/manager"])?.is_none()
    {
        return Err(LoadError::unsupported(&path, "tasks of the type TwoSteps").into());
    }
    Ok(())
}

/// Adds the manager with its stubs, or else the checker and the graders.
fn add_programs(
    package: &Package<'_>,
    problem: &mut Problem,
    yaml: &mut Table,
    name: &str,
    is_original: bool,
) -> Result<()> {
    let manager = programs::find(package, &["check/manager", "cor/manager"])?;
    let Some(manager) = manager.filter(|_| !problem.task.rules.is_output_only) else {
        if let Some(path) = programs::find(package, &["check/checker", "cor/correttore"])? {
            programs::set_checker(package, problem, &path)?;
        }
        solutions::add_graders(package, problem, "grader", name)?;
        return Ok(());
    };
    let has_stub = solutions::add_graders(package, problem, "stub", name)?
        || solutions::add_graders(package, problem, "grader", name)?;
    let usual = match has_stub && !is_original {
        true => IoMode::File,
        false => IoMode::Stdio,
    };
    let mode = yaml.get("user_io", values::user_io)?.unwrap_or(usual);
    let processes = yaml.get("num_processes", values::processes)?;
    programs::set_manager(package, problem, &manager, processes.unwrap_or(1), mode)
}
