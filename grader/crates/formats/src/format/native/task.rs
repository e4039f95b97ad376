//! Sets the kind of task that problem.toml describes, and refuses keys that contradict it.

use std::ops::Range;
use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_model::problem::{Problem, Protocol, TaskRules};
use judge_model::program::Languages;
use serde::Deserialize;
use toml::Spanned;

use super::problem_toml::ProblemToml;
use super::toml_file::TomlFile;
use crate::error::LoadCause;
use crate::shared::files::{canonical, file_name};
use crate::shared::graders;
use crate::shared::package::Package;

/// The kind of a task.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// The solution reads an input, and writes an output.
    Batch,
    /// The solution talks to an interactor.
    Interactive,
    /// The solution may be a folder or an archive of outputs.
    OutputOnly,
    /// One or more copies of the solution talk to a manager.
    Communication,
}

/// Applies `kind` and `processes` to a problem that has all its other settings.
pub fn set_kind(problem: &mut Problem, parsed: &ProblemToml, file: &TomlFile) -> Result<()> {
    let task = &mut problem.task;
    let refuse = |span: Range<usize>, message: &str, help: &str| {
        Err(file.error(span, message).help(help).into())
    };
    if let Some(kind) = &parsed.kind {
        let has_interactor = parsed.interactor.is_some();
        match kind.get_ref() {
            Kind::Batch if has_interactor => {
                return refuse(
                    kind.span(),
                    "a batch problem has no interactor",
                    "remove `kind` or `interactor`",
                );
            }
            Kind::OutputOnly if has_interactor => {
                return refuse(
                    kind.span(),
                    "an output-only problem has no interactor",
                    "remove `kind` or `interactor`",
                );
            }
            Kind::Communication if !has_interactor => {
                return refuse(
                    kind.span(),
                    "a communication problem needs a manager",
                    "name its source with `manager`",
                );
            }
            Kind::Communication if parsed.protocol.is_some_and(|it| it != Protocol::Cms) => {
                return refuse(
                    kind.span(),
                    "a manager follows the CMS protocol",
                    "remove `protocol`",
                );
            }
            Kind::Batch => {}
            Kind::Interactive => task.needs_interactor = true,
            Kind::OutputOnly => task.rules.is_output_only = true,
            Kind::Communication => task.rules.protocol = Protocol::Cms,
        }
    }
    let Some(processes) = &parsed.processes else {
        return Ok(());
    };
    if task.interactor.is_none() || task.rules.protocol != Protocol::Cms {
        return refuse(
            processes.span(),
            "only a manager talks to several processes",
            "set kind = \"communication\"",
        );
    }
    if !(1..=TaskRules::MAX_PROCESSES).contains(processes.get_ref()) {
        let message = format!(
            "there may be from 1 to {} processes",
            TaskRules::MAX_PROCESSES
        );
        return Err(file.error(processes.span(), message).into());
    }
    task.rules.processes = Some(*processes.get_ref()).filter(|&count| count > 1);
    Ok(())
}

/// Makes a problem a function task. `grader` is a folder of graders, or the only one, which then
/// brings the headers beside it.
pub fn add_graders(
    problem: &mut Problem,
    grader: &Spanned<PathBuf>,
    languages: &Languages,
    file: &TomlFile,
) -> Result<()> {
    let missing =
        |message: String| file.error_with_cause(LoadCause::Missing, grader.span(), message);
    let written = grader.get_ref().display();
    let path = canonical(&problem.folder.join(grader.get_ref()))
        .map_err(|_| missing(format!("there is no {written}")))?;
    let folder = if path.is_dir() {
        &path
    } else {
        path.parent().unwrap_or(Path::new(""))
    };
    let package = Package::new(folder, languages);
    let mut sources = package.entries("")?;
    let is_wanted = |it: &PathBuf| {
        *it == path || package.is_header(it) || (path.is_dir() && languages.of_file(it).is_some())
    };
    sources.retain(|it| it.is_file() && is_wanted(it));
    let files = package.overlay(
        sources
            .into_iter()
            .map(|it| (file_name(&it).into(), it))
            .collect(),
    )?;
    let module = problem.name.clone();
    if !graders::add(problem, &files, &module, languages) {
        return Err(missing(format!("{written} holds no source in a known language")).into());
    }
    Ok(())
}
