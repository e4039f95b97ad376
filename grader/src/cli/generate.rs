//! `judge gen`.

use std::path::PathBuf;

use clap::Args;

use super::Status;
use super::flags::{Machine, Rules};
use super::session::Session;
use crate::engine::Task;
use crate::error::{Error, Result};
use crate::generate::{self, Survey};
use crate::load::Extent;
use crate::render::terminal::{self, BAD, BOLD, DIM, DOUBTFUL, GOOD, paint, plain};
use crate::text;

/// Generate and validate test data
#[derive(Args, Default)]
#[command(after_help = "\
Examples:
  judge gen maze       write the cases that maze's problem.toml lists
  judge gen --check    for CI: write nothing, and fail if any data is out of date")]
pub struct Generate {
    /// A problem of the workspace, or a folder with a problem.toml [default: every problem]
    #[arg(value_name = "PROBLEM")]
    pub problems: Vec<String>,
    /// Write nothing; fail if the data is out of date, invalid or duplicated
    #[arg(long)]
    pub check: bool,
    #[command(flatten)]
    pub machine: Machine,
}

impl Generate {
    pub fn execute(&self) -> Result<Status> {
        let session = Session::open(&self.machine)?;
        let mut problems = session.load_as(Extent::Programs, &self.problems, &Rules::default())?;
        let engine = session.engine(session.builder(&problems)?)?;
        problems
            .retain(|problem| !self.problems.is_empty() || problem.making.data_folder.is_some());
        let tasks: Vec<_> = problems.into_iter().map(Task::new).collect();
        let surveys: Vec<Survey> = tasks
            .iter()
            .map(|task| generate::survey(&engine, task))
            .collect::<Result<_>>()?;
        session.end_progress();
        if !self.check {
            tasks.iter().zip(&surveys).try_for_each(|(task, survey)| {
                ensure_writable(survey).map_err(|error| error.about(&task.problem.name))
            })?;
            surveys.iter().try_for_each(Survey::apply)?;
        }
        let (mut lines, mut status) = (Vec::new(), Status::Passed);
        for (task, survey) in tasks.iter().zip(&surveys) {
            let others = if survey.others > 0 {
                format!(" and {} of your own", survey.others)
            } else {
                String::new()
            };
            let validity = if task.problem.making.validator.is_some() {
                ""
            } else {
                ", not validated for want of a validator"
            };
            let head = format!(
                "{}: {}{others}{validity}",
                paint(BOLD, &task.problem.name),
                text::count(survey.generated, "generated case")
            );
            let mut warnings = survey.doubts.clone();
            if self.check {
                let faults = faults(survey);
                status = status.max(if faults.is_empty() {
                    Status::Passed
                } else {
                    Status::Failed
                });
                lines.push(format!(
                    "{head}; {}",
                    if faults.is_empty() {
                        paint(GOOD, "up to date")
                    } else {
                        paint(BAD, text::count(faults.len(), "fault"))
                    }
                ));
                lines.extend(faults.iter().map(|fault| format!("  {}", plain(fault))));
                warnings.extend(
                    generate::staleness(&task.problem, &engine.builder)
                        .filter(|_| faults.is_empty()),
                );
            } else {
                let written = text::count(survey.updates.len(), "file");
                lines.push(format!(
                    "{head}; {written} written, {} removed",
                    survey.leftovers.len()
                ));
                let written = Vec::from_iter(survey.updates.iter().map(|(path, _)| path));
                for (verb, paths) in [
                    ("wrote", written),
                    ("removed", Vec::from_iter(&survey.leftovers)),
                ] {
                    lines.extend(
                        (!paths.is_empty())
                            .then(|| paint(DIM, format!("  {verb} {}", listed(paths)))),
                    );
                }
                warnings.extend_from_slice(&survey.duplicates);
            }
            let label = paint(DOUBTFUL.bold(), "warning:");
            lines.extend(
                warnings
                    .iter()
                    .map(|warning| format!("  {label} {}", plain(warning))),
            );
        }
        terminal::print(&lines, false).map(|()| status)
    }
}

fn listed<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> String {
    text::list(
        &paths
            .into_iter()
            .map(|path| text::path(path))
            .collect::<Vec<_>>(),
        8,
    )
}

fn faults(survey: &Survey) -> Vec<String> {
    let stale: Vec<&PathBuf> = survey
        .updates
        .iter()
        .map(|(path, _)| path)
        .chain(&survey.leftovers)
        .collect();
    let stale =
        (!stale.is_empty()).then(|| format!("out of date, so run `judge gen`: {}", listed(stale)));
    stale
        .into_iter()
        .chain(survey.invalid.iter().chain(&survey.duplicates).cloned())
        .collect()
}

fn ensure_writable(survey: &Survey) -> Result<()> {
    if !survey.invalid.is_empty() {
        return Err(Error::input(survey.invalid.join("\n  "))
            .remedy("nothing was written; mend the case, the generator or the validator"));
    }
    if !survey.foreign.is_empty() {
        return Err(Error::input(format!(
            "a line of [cases] would overwrite {}, which judge did not generate as it is now",
            listed(&survey.foreign)
        ))
        .remedy("nothing was written; to keep the files remove or rename the line, and else delete them"));
    }
    Ok(())
}
