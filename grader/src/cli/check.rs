//! `judge check`.

use clap::Args;
use judge_base::error::{Error, ErrorKind, Result};
use judge_engine::{CachePolicy, JudgeOptions, PreparedProblem};
use judge_model::problem::{Expected, Problem, ShippedSolution};
use judge_model::report::Command;
use judge_model::verdict::Verdict;
use judge_workflows::gate::warnings;
use judge_workflows::generate;

use super::Status;
use super::against::Against;
use super::flags::{ExecutionArgs, Gate, JudgingArgs, Selection};
use super::outputs::Outputs;
use super::plan::Plan;
use super::session::Session;
use super::solutions::{self, NamedSolution};
use super::worker::ClusterArgs;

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
    judging: JudgingArgs,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    execution: ExecutionArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
    #[command(flatten)]
    outputs: Outputs,
}

/// The reference and every shipped solution. A reference that is also shipped runs once.
fn solutions_of(problem: &Problem) -> Vec<(NamedSolution, Expected)> {
    let is_shipped = |reference: &NamedSolution| {
        let same = |shipped: &&ShippedSolution| {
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
        .map(|shipped| (NamedSolution::of(shipped), shipped.expected.clone()));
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
        let mut session = Session::open(&self.execution)?;
        session.remote = self.cluster.join(&self.execution)?;
        session.measures_afresh = self.no_cache;
        let problems = session.load(&self.problems, &self.judging, &self.selection)?;
        let engine = session.engine(session.builder(&problems)?)?;
        let stale: Vec<String> = problems
            .iter()
            .flat_map(|problem| generate::staleness(problem, engine.builder()))
            .collect();
        let is_whole = self.problems.is_empty() && self.selection.cases.is_empty();
        let mut plan = Plan {
            skips_missing: self.skip_missing,
            is_whole,
            ..Plan::default()
        };
        for prepared in problems.into_iter().map(PreparedProblem::new) {
            let solutions = solutions_of(&prepared.problem);
            if solutions.is_empty() {
                return Err(Error::input(format!("{} ships no solutions, so there is nothing to check", prepared.problem.name))
                    .help("put them in solutions/accepted/ and the like, beside problem.toml, or where the package's format has them; to judge one of your own, use `judge run`"));
            }
            solutions
                .into_iter()
                .for_each(|(solution, expected)| plan.add(&prepared, solution, Some(expected)));
        }
        let snapshot = self
            .against
            .snapshot(&plan.entries[0].prepared.problem, &engine.builder().cache)?;
        let mut report = plan
            .report(
                Command::Check,
                &session,
                &engine,
                self.options(),
                &self.gate,
            )
            .map_err(|error| match error.kind {
                ErrorKind::MissingToolchain => Error {
                    help: error.help.map(|help| help + ", or give --skip-missing"),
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
                self.options(),
                &mut report,
            );
            report.incomplete |= engine.cancel_token().tolerate(held)?.is_none();
        }
        session.deliver(&self.outputs, &report, &|index, case| {
            plan.repeat_command(index, case)
        })
    }

    fn options(&self) -> JudgeOptions {
        let cache_policy = if self.no_cache {
            CachePolicy::WriteOnly
        } else {
            CachePolicy::ReadWrite
        };
        JudgeOptions {
            fail_fast: self.selection.fail_fast,
            kill_time_factor: warnings::SLOW_MARGIN,
            cache_policy,
            ..JudgeOptions::default()
        }
    }
}
