//! `judge gen`.

use std::path::PathBuf;

use clap::Args;
use judge_base::error::{Error, Result};
use judge_base::text;
use judge_engine::PreparedProblem;
use judge_formats::LoadMode;
use judge_workflows::generate::{self, GenerationPlan};

use super::Status;
use super::flags::{ExecutionArgs, JudgingArgs};
use super::session::Session;
use crate::render::terminal::{self, BAD, BOLD, DIM, DOUBTFUL, GOOD, paint, plain};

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
    pub execution: ExecutionArgs,
}

impl Generate {
    pub fn execute(&self) -> Result<Status> {
        let session = Session::open(&self.execution)?;
        let mut problems =
            session.load_as(LoadMode::Programs, &self.problems, &JudgingArgs::default())?;
        let engine = session.engine(session.builder(&problems)?)?;
        problems.retain(|problem| {
            !self.problems.is_empty() || problem.generator_settings.data_folder.is_some()
        });
        let prepared_problems: Vec<_> = problems.into_iter().map(PreparedProblem::new).collect();
        let surveys: Vec<GenerationPlan> = prepared_problems
            .iter()
            .map(|prepared| generate::survey(&engine, prepared))
            .collect::<Result<_>>()?;
        session.end_progress();
        if !self.check {
            prepared_problems
                .iter()
                .zip(&surveys)
                .try_for_each(|(prepared, survey)| {
                    ensure_writable(survey).map_err(|error| error.context(&prepared.problem.name))
                })?;
            surveys.iter().try_for_each(GenerationPlan::apply)?;
        }
        let (mut lines, mut status) = (Vec::new(), Status::Passed);
        for (prepared, survey) in prepared_problems.iter().zip(&surveys) {
            let others = if survey.others > 0 {
                format!(" and {} of your own", survey.others)
            } else {
                String::new()
            };
            let validity = if prepared.problem.generator_settings.validator.is_some() {
                ""
            } else {
                ", not validated for want of a validator"
            };
            let head = format!(
                "{}: {}{others}{validity}",
                paint(BOLD, &prepared.problem.name),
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
                    generate::staleness(&prepared.problem, engine.builder())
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

fn faults(survey: &GenerationPlan) -> Vec<String> {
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

fn ensure_writable(survey: &GenerationPlan) -> Result<()> {
    if !survey.invalid.is_empty() {
        return Err(Error::input(survey.invalid.join("\n  "))
            .help("nothing was written; mend the case, the generator or the validator"));
    }
    if !survey.foreign.is_empty() {
        return Err(Error::input(format!(
            "a line of [cases] would overwrite {}, which judge did not generate as it is now",
            listed(&survey.foreign)
        ))
        .help("nothing was written; to keep the files remove or rename the line, and else delete them"));
    }
    Ok(())
}
