//! Brings a problem's test data in line with the `[cases]` of its problem.toml, or says where it is
//! not.
//!
//! A record beside the data lists the cases that were generated. With it, other cases are never
//! overwritten, and a generated case is removed when its line is.

mod draft;
mod plan;
mod record;

use std::path::PathBuf;

use judge_base::error::{Error, Result};
use judge_base::text;
use judge_engine::PreparedProblem;
use judge_engine::build::Builder;
use judge_model::problem::{Problem, Settings};

use crate::Session;
use plan::GenerationPlan;

pub(crate) use record::staleness;

/// What [`generate`] works on.
#[derive(Clone, Default)]
pub struct GenerateOptions {
    /// The names or paths of the problems. The default is every problem that has a problem.toml.
    pub problems: Vec<String>,
    /// Whether nothing is written, and data that is out of date counts as a fault.
    pub only_checks: bool,
}

/// What [`generate`] found and did for one problem.
#[derive(Default)]
pub struct DataSummary {
    /// The name of the problem.
    pub problem: String,
    /// How many cases its problem.toml lists.
    pub generated_count: usize,
    /// How many other cases it has.
    pub other_count: usize,
    /// Whether it has a validator.
    pub is_validated: bool,
    /// The files that were written.
    pub written: Vec<PathBuf>,
    /// The files that were removed.
    pub removed: Vec<PathBuf>,
    /// The reasons why a check of the data fails.
    pub faults: Vec<String>,
    /// What is odd, but may be meant.
    pub warnings: Vec<String>,
}

/// Generates and validates the cases of each problem. If any problem has an invalid case, or a file
/// that must not be overwritten, nothing is written.
pub fn generate(session: &Session, options: &GenerateOptions) -> Result<Vec<DataSummary>> {
    let mut problems = session.load_programs(&options.problems, &Settings::default())?;
    let engine = session.engine(session.builder(&problems)?)?;
    if options.problems.is_empty() {
        problems.retain(|problem| problem.generator_settings.data_folder.is_some());
    }
    let mut plans = Vec::new();
    for prepared in problems.into_iter().map(PreparedProblem::new) {
        let plan = GenerationPlan::make(&engine, &prepared)?;
        plans.push((prepared, plan));
    }
    let mut summaries = Vec::new();
    if options.only_checks {
        for (prepared, plan) in &plans {
            summaries.push(check(&prepared.problem, plan, engine.builder()));
        }
        return Ok(summaries);
    }
    for (prepared, plan) in &plans {
        ensure_writable(plan).map_err(|error| error.context(&prepared.problem.name))?;
    }
    for (prepared, plan) in &plans {
        plan.apply()?;
        let mut summary = summarize(&prepared.problem, plan);
        summary.written = plan.updated_paths();
        summary.removed.clone_from(&plan.leftovers);
        summary.warnings.extend_from_slice(&plan.duplicates);
        summaries.push(summary);
    }
    Ok(summaries)
}

/// Lists the first few of some paths, for a message.
pub fn list_paths(paths: &[PathBuf]) -> String {
    let shown: Vec<String> = paths.iter().map(|path| text::path(path)).collect();
    text::list(&shown, 8)
}

fn summarize(problem: &Problem, plan: &GenerationPlan) -> DataSummary {
    DataSummary {
        problem: problem.name.clone(),
        generated_count: plan.generated_count,
        other_count: plan.other_count,
        is_validated: problem.generator_settings.validator.is_some(),
        warnings: plan.warnings.clone(),
        ..DataSummary::default()
    }
}

/// Summarises a plan that is not applied. Whatever it would change is a fault.
fn check(problem: &Problem, plan: &GenerationPlan, builder: &Builder) -> DataSummary {
    let mut summary = summarize(problem, plan);
    let mut stale = plan.updated_paths();
    stale.extend_from_slice(&plan.leftovers);
    if !stale.is_empty() {
        let stale = list_paths(&stale);
        summary
            .faults
            .push(format!("out of date, so run `judge gen`: {stale}"));
    }
    summary.faults.extend_from_slice(&plan.invalid);
    summary.faults.extend_from_slice(&plan.duplicates);
    if summary.faults.is_empty() {
        summary.warnings.extend(staleness(problem, builder));
    }
    summary
}

fn ensure_writable(plan: &GenerationPlan) -> Result<()> {
    if !plan.invalid.is_empty() {
        return Err(Error::input(plan.invalid.join("\n  "))
            .help("nothing was written; mend the case, the generator or the validator"));
    }
    if !plan.foreign.is_empty() {
        return Err(Error::input(format!(
            "a line of [cases] would overwrite {}, which judge did not generate as it is now",
            list_paths(&plan.foreign)
        ))
        .help("nothing was written; to keep the files remove or rename the line, and else delete them"));
    }
    Ok(())
}
