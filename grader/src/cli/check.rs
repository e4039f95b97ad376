//! `judge check`.

use clap::Args;

use super::Status;
use super::against::Against;
use super::flags::{Gate, Machine, Rules, Selection};
use super::outputs::Outputs;
use super::plan::Plan;
use super::session::Session;
use super::solutions::{self, Named};
use super::worker::Elsewhere;
use crate::engine::{Manner, Reuse, Task};
use crate::error::{Error, Fault, Result};
use crate::gate::warnings;
use crate::generate;
use crate::problem::{Expected, Problem, Shipped};
use crate::report::Command;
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
    #[command(flatten)]
    against: Against,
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

/// The reference and every shipped solution. A reference that is also shipped runs once.
fn solutions_of(problem: &Problem) -> Vec<(Named, Expected)> {
    let is_shipped = |reference: &Named| {
        let same = |shipped: &&Shipped| {
            shipped
                .source
                .path()
                .is_some_and(|path| reference.source.path() == Some(path))
        };
        problem
            .shipped
            .iter()
            .find(same)
            .is_some_and(|shipped| shipped.expected.is_right())
    };
    let reference = solutions::reference(problem)
        .ok()
        .filter(|reference| !is_shipped(reference));
    let shipped = problem
        .shipped
        .iter()
        .map(|shipped| (Named::of(shipped), shipped.expected.clone()));
    reference
        .map(|reference| (reference, Expected::verdict(Verdict::Ac)))
        .into_iter()
        .chain(shipped)
        .collect()
}

impl Check {
    pub fn execute(&self) -> Result<Status> {
        self.outputs.prepare()?;
        self.outputs.spare(self.gate.baseline.as_deref())?;
        let mut session = Session::open(&self.machine)?;
        session.remote = self.elsewhere.join(&self.machine)?;
        session.measures_afresh = self.no_cache;
        let problems = session.load(&self.problems, &self.rules, &self.selection)?;
        let engine = session.engine(session.builder(&problems)?)?;
        let stale: Vec<String> = problems
            .iter()
            .flat_map(|problem| generate::staleness(problem, &engine.builder))
            .collect();
        let is_whole = self.problems.is_empty() && self.selection.cases.is_empty();
        let mut plan = Plan {
            skips_missing: self.skip_missing,
            is_whole,
            ..Plan::default()
        };
        for task in problems.into_iter().map(Task::new) {
            let solutions = solutions_of(&task.problem);
            if solutions.is_empty() {
                return Err(Error::input(format!("{} ships no solutions, so there is nothing to check", task.problem.name))
                    .remedy("put them in solutions/accepted/ and the like, beside problem.toml, or where the package's format has them; to judge one of your own, use `judge run`"));
            }
            solutions
                .into_iter()
                .for_each(|(solution, expected)| plan.add(&task, solution, Some(expected)));
        }
        let snapshot = self
            .against
            .snapshot(&plan.entries[0].task.problem, &engine.builder.cache)?;
        let mut report = plan
            .report(Command::Check, &session, &engine, self.manner(), &self.gate)
            .map_err(|error| match error.fault {
                Fault::MissingToolchain => Error {
                    remedy: error
                        .remedy
                        .map(|remedy| remedy + ", or give --skip-missing"),
                    ..error
                },
                _ => error,
            })?;
        let warnings: Vec<String> = report.results.iter().flat_map(warnings::about).collect();
        report.warnings.extend(stale.into_iter().chain(warnings));
        if let Some(snapshot) = snapshot {
            let held = self.against.hold(
                &snapshot,
                &session,
                &engine,
                &plan,
                self.manner(),
                &mut report,
            );
            report.incomplete |= crate::interrupt::tolerate(held)?.is_none();
        }
        session.deliver(&self.outputs, &report, &|index, case| {
            plan.repeat_command(index, case)
        })
    }

    fn manner(&self) -> Manner {
        let reuse = if self.no_cache {
            Reuse::Renew
        } else {
            Reuse::Results
        };
        Manner {
            fail_fast: self.selection.fail_fast,
            overrun: warnings::SLOW_MARGIN,
            reuse,
        }
    }
}
