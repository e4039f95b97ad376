//! `judge check`.

use std::sync::Arc;

use clap::Args;

use super::Status;
use super::flags::{Gate, Machine, Outputs, Rules, Selection};
use super::plan::{Entry, Plan};
use super::session::Session;
use super::solutions::{self, Named};
use super::worker::Elsewhere;
use crate::cache::Cache;
use crate::engine::{Engine, Manner, Reuse, Task};
use crate::error::{Error, Fault, Result};
use crate::gate::against::{Outcome, Snapshot, Trial};
use crate::gate::{baseline, warnings};
use crate::load::{Extent, Loader, Workspace};
use crate::problem::{Expected, Problem, REFERENCE, Settings};
use crate::render::terminal;
use crate::report::{Command, Report};
use crate::units::Time;
use crate::verdict::Verdict;

/// The CI gate: every solution that a problem ships must get its expected verdict
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge check                                every problem of the workspace
  judge check maze --against origin/main     also fail if a solution got slower
  judge check --shard 1/4 --json 1.json      one of four CI jobs; join them with `judge report`")]
pub struct Check {
    /// A problem of the workspace, or a path [default: every problem]
    #[arg(value_name = "PROBLEM")]
    problems: Vec<String>,
    /// Skip solutions whose toolchain is not installed, and list them
    #[arg(long)]
    skip_missing: bool,
    /// Measure everything afresh
    #[arg(long)]
    no_cache: bool,
    /// Also fail if a solution is worse, surely slower or surely larger than at this git revision
    #[arg(long, value_name = "GIT_REF", conflicts_with_all = ["shard", "nats"])]
    against: Option<String>,
    /// How much slower or larger it may be
    #[arg(long, value_name = "PERCENT", default_value = "10%", value_parser = percent, requires = "against")]
    threshold: f64,
    /// How long to time each changed solution, once it has had the few rounds that an interval needs
    #[arg(long = "for", value_name = "TIME", default_value = "5s", requires = "against")]
    budget: Time,
    #[command(flatten)]
    gate: Gate,
    #[command(flatten)]
    rules: Rules,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    elsewhere: Elsewhere,
    #[command(flatten)]
    outputs: Outputs,
}

fn percent(text: &str) -> std::result::Result<f64, String> {
    match text.trim_end_matches('%').trim().parse::<f64>() {
        Ok(number) if number > 0.0 && number < 1.0 && !text.ends_with('%') => {
            Err(format!("write {number}% or {}%", number * 100.0))
        }
        Ok(number) if (0.0..=1e6).contains(&number) => Ok(number / 100.0),
        _ => Err("write a percentage such as 10%".into()),
    }
}

/// The reference and every shipped solution. A reference that is also shipped runs once.
fn solutions_of(problem: &Problem) -> Vec<(Named, Expected)> {
    let is_shipped = |reference: &Named| {
        let same = |shipped: &&crate::problem::Shipped| {
            shipped.source.path().is_some_and(|path| reference.source.path() == Some(path))
        };
        problem.shipped.iter().find(same).is_some_and(|shipped| shipped.expected.is_right())
    };
    let reference = solutions::reference(problem).ok().filter(|reference| !is_shipped(reference));
    let shipped = problem.shipped.iter().map(|shipped| {
        (Named { name: shipped.name.clone(), source: shipped.source.clone() }, shipped.expected.clone())
    });
    reference.map(|reference| (reference, Expected::verdict(Verdict::Ac))).into_iter().chain(shipped).collect()
}

impl Check {
    pub fn execute(&self) -> Result<Status> {
        self.outputs.prepare()?;
        self.gate.keep_baseline_from(&self.outputs)?;
        let mut session = Session::open(&self.machine)?;
        session.remote = self.elsewhere.join(&self.machine)?;
        session.measures_afresh = self.no_cache;
        let problems = session.load(&self.problems, &self.rules, &self.selection)?;
        let engine = session.engine(session.builder(&problems)?)?;
        let mut plan = Plan { skips_missing: self.skip_missing, ..Plan::default() };
        for task in problems.into_iter().map(Task::new) {
            let solutions = solutions_of(&task.problem);
            if solutions.is_empty() {
                return Err(Error::input(format!("{} ships no solutions, so there is nothing to check", task.problem.name))
                    .remedy("put them in solutions/accepted/ and the like, beside problem.toml, or where the package's format has them; to judge one of your own, use `judge run`"));
            }
            solutions.into_iter().for_each(|(solution, expected)| plan.add(&task, solution, Some(expected)));
        }
        let take = |revision| Snapshot::take(&plan.entries[0].task.problem.folder, revision, &engine.builder.cache);
        let snapshot = self.against.as_deref().map(take).transpose()?;

        let mut report =
            plan.report(Command::Check, &session, &engine, self.manner(), &self.gate).map_err(|error| {
                match error.fault {
                    Fault::MissingToolchain => {
                        Error { remedy: error.remedy.map(|remedy| remedy + ", or give --skip-missing"), ..error }
                    }
                    _ => error,
                }
            })?;
        let warnings: Vec<String> = report.results.iter().flat_map(warnings::about).collect();
        report.warnings.extend(warnings);
        if let Some(snapshot) = snapshot {
            self.hold_against(&snapshot, &engine, &plan, &mut report)?;
        }
        session.deliver(
            &self.outputs,
            &report,
            terminal::draw(&report, false, &|index, case| plan.repeat_command(index, case)),
        )
    }

    fn manner(&self) -> Manner {
        let reuse = if self.no_cache { Reuse::Renew } else { Reuse::Results };
        Manner { fail_fast: self.selection.fail_fast, overrun: warnings::SLOW_MARGIN, reuse }
    }

    /// Judges the solutions as they were on today's cases, and times those that have changed against today's.
    fn hold_against(&self, snapshot: &Snapshot, engine: &Engine, plan: &Plan, report: &mut Report) -> Result<()> {
        let revision = self.against.as_deref().unwrap_or_default();
        let (mut old_plan, mut indices) = (Plan { skips_missing: true, ..Plan::default() }, Vec::new());
        let mut position = 0;
        for entries in plan.entries.chunk_by(|a, b| Arc::ptr_eq(&a.task, &b.task)) {
            let old = old_solutions(snapshot, &entries[0].task.problem, &engine.builder.cache)
                .map_err(|error| error.about(format!("at {revision}")))?;
            let is_gone =
                |old: &&Named| old.name != REFERENCE && entries.iter().all(|entry| entry.solution.name != old.name);
            let problem = &entries[0].task.problem.name;
            report.notes.extend(
                old.iter().filter(is_gone).map(|old| format!("{problem}: {} is gone since {revision}", old.name)),
            );
            for Entry { task, solution, expected } in entries {
                match old.iter().find(|old| old.name == solution.name) {
                    Some(old) => {
                        old_plan.add(task, old.clone(), expected.clone());
                        indices.push(position);
                    }
                    None => report.notes.push(format!("{problem}: {} is new since {revision}", solution.name)),
                }
                position += 1;
            }
        }
        let old_results = old_plan.judge(engine, self.manner(), None)?;
        let (trial, mut unchanged) = (Trial { threshold: self.threshold, budget: self.budget.0 }, 0);
        for ((index, old_entry), old_result) in indices.into_iter().zip(&old_plan.entries).zip(&old_results) {
            let result = &report.results[index];
            if !report.regressions.iter().any(|regression| regression.is_of(result)) {
                report.regressions.extend(baseline::worse(Some(old_result), result));
            }
            let untimed =
                |why| format!("{} was not timed, since it does not pass at {revision}: {why}", result.title());
            if result.verdict != Verdict::Ac {
                continue;
            } else if old_result.verdict != Verdict::Ac {
                report.warnings.push(untimed(old_result.complaint()));
                continue;
            }
            let (old, new) = (old_entry.job(engine)?, plan.entries[index].job(engine)?);
            if engine.digest_of(&old)? == engine.digest_of(&new)? {
                unchanged += 1;
                continue;
            }
            match trial.run(engine, &old, &new)? {
                Outcome::Worse(regression) => report.regressions.push(regression),
                Outcome::NoWorse(figures) => report.notes.push(format!("{} takes {figures}", result.title())),
                Outcome::Untimed(why) => report.warnings.push(untimed(why)),
                Outcome::Undecided(figures) => report
                    .warnings
                    .push(format!("{} may or may not be worse: {figures}; a longer --for may tell", result.title())),
            }
        }
        report.notes.extend(
            (unchanged > 0)
                .then(|| format!("{} unchanged since {revision}", crate::text::count(unchanged, "accepted solution"))),
        );
        Ok(())
    }
}

fn old_solutions(snapshot: &Snapshot, problem: &Problem, cache: &Cache) -> Result<Vec<Named>> {
    let Some(folder) = snapshot.locate(&problem.folder) else { return Ok(Vec::new()) };
    let (workspace, flags) = (&Workspace::around(&folder)?, &Settings::default());
    let loader = Loader { workspace, cache, flags, extent: Extent::Programs };
    let old = loader.load(&if loader.workspace.problem_names()?.contains(&problem.name) {
        problem.name.clone()
    } else {
        folder.display().to_string()
    })?;
    let old = Session::only(&problem.name, old)?;
    let shipped =
        old.shipped.iter().map(|shipped| Named { name: shipped.name.clone(), source: shipped.source.clone() });
    Ok(shipped.chain(solutions::reference(&old)).collect())
}
