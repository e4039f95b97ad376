//! Reads the type of a Lemon task and its comparison, with the programs that they need.

use std::path::Path;

use judge_base::error::Result;
use judge_base::os;
use judge_base::text;
use judge_compare::{Mode, Standard, Token};
use judge_model::problem::{Problem, Protocol, Settings};
use judge_model::program::Source;

use super::contest::{Task, data_path};
use crate::error::{LoadCause, LoadError};
use crate::shared::graders;
use crate::shared::package::Package;

// These are values of `taskType`.
const TRADITIONAL: u32 = 0;
pub const ANSWERS_ONLY: u32 = 1;
/// The solution is linked with a grader, so this is a function task.
const INTERACTION: u32 = 2;

/// Reads `taskType`.
pub fn set_kind(
    package: &Package<'_>,
    file: &Path,
    task: &Task,
    problem: &mut Problem,
) -> Result<()> {
    match task.task_type {
        TRADITIONAL => {}
        ANSWERS_ONLY => {
            let extension = task.answer_file_extension.as_str();
            if !["out", "ans", "txt"].contains(&extension) {
                let feature = format!("outputs with the extension `{extension}`");
                return Err(LoadError::unsupported(file, feature).into());
            }
            problem.task.rules.is_output_only = true;
        }
        INTERACTION => {
            let mut files = vec![("grader.cpp".into(), package.file(data_path(&task.grader))?)];
            if !task.interactor.is_empty() {
                let name = Settings::check_file_name(&task.interactor_name)
                    .map_err(|fault| LoadError::in_file(LoadCause::InvalidValue, file, fault))?;
                files.push((name.into(), package.file(data_path(&task.interactor))?));
            }
            graders::add(
                problem,
                &package.overlay(files)?,
                task.name(),
                package.languages,
            );
        }
        other => {
            let feature = format!("Lemon's communication tasks (`taskType` {other})");
            return Err(LoadError::unsupported(file, feature).into());
        }
    }
    Ok(())
}

/// Reads `comparisonMode`.
pub fn set_comparison(
    package: &Package<'_>,
    file: &Path,
    task: &Task,
    problem: &mut Problem,
) -> Result<()> {
    let rules = &mut problem.task.rules;
    match task.comparison_mode {
        0 => problem.settings.rule.mode = Mode::Exact,
        1 => rules.standard = Some(Standard::TokenLines),
        3 => {
            let error = 10f64.powi(-i32::from(task.real_precision.unwrap_or(3)));
            rules.standard = Some(Standard::Sequence(Token::Close(error)));
        }
        4 => {
            rules.protocol = Protocol::Lemon;
            problem.task.checker = Some(checker(package, task)?);
        }
        5 => {
            rules.verdict_from_message = true;
            problem.task.checker = Some(checker(package, task)?);
        }
        other => {
            let feature = format!("a comparison by an external tool (`comparisonMode` {other})");
            return Err(LoadError::unsupported(file, feature).into());
        }
    }
    Ok(())
}

/// Lemon names a checker's executable. If that is absent or is for another system, the source of
/// the same name takes its place.
fn checker(package: &Package<'_>, task: &Task) -> Result<Source> {
    let named = data_path(&task.special_judge);
    let can_run = |path: &Path| os::is_compiled(path) || text::starts_with(path, b"#!");
    let found = package.find(&named)?;
    if found.as_deref().is_some_and(can_run) {
        return Ok(Source::Path(package.program(&named)?));
    }
    for extension in ["cpp", "cc", "c", "pas", "py"] {
        let source = named.with_extension(extension);
        if package.find(&source)?.is_some() {
            return Ok(Source::Path(package.program(source)?));
        }
    }
    let error = LoadError::unsupported(
        &package.file(&named)?,
        "a checker that is built for another system",
    );
    Err(error
        .help("put its source beside it, under the same name")
        .into())
}
