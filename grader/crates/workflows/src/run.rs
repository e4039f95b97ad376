//! Judges the solutions that the user names.

use judge_base::error::Result;
use judge_engine::build::Builder;
use judge_engine::{JudgeOptions, PreparedProblem};
use judge_model::problem::Problem;
use judge_model::program::Source;
use judge_model::report::Command;

use crate::gate::GateOptions;
use crate::plan::Plan;
use crate::{Judgement, LoadOptions, NamedSolution, Session, solutions};

/// What [`run`] judges. With no solution and no command, it judges the reference.
#[derive(Clone, Default)]
pub struct RunOptions {
    /// The name or path of a problem or a contest. The default is every problem of the workspace.
    pub problem: Option<String>,
    /// The paths or names of the solutions.
    pub solutions: Vec<String>,
    /// A command line to judge as one more solution, unless it is empty.
    pub command: Vec<String>,
    /// Whether programs are built with run-time checks, and judged with relaxed limits.
    pub debug: bool,
    /// Whether a solution's remaining cases are skipped after its first failure.
    pub fail_fast: bool,
    /// The settings and the choice of cases.
    pub load: LoadOptions,
    /// The shard and the baseline.
    pub gate: GateOptions,
}

/// Judges each solution on each problem.
pub fn run(session: &Session, options: &RunOptions) -> Result<Judgement> {
    run_and_watch(session, options, |_, _, _| {})
}

/// Like [`run`], and calls `on_found` for each solution before it is built. A caller can use that
/// to note the files on which the results depend, even if the run fails later.
pub fn run_and_watch(
    session: &Session,
    options: &RunOptions,
    mut on_found: impl FnMut(&Problem, &Source, &Builder),
) -> Result<Judgement> {
    session.start_sandbox_early();
    let mut problems = session.load(options.problem.as_slice(), &options.load)?;
    if options.debug {
        problems.iter_mut().for_each(Problem::relax_limits);
    }
    let engine = session.engine(Builder {
        debug: options.debug,
        ..session.builder(&problems)?
    })?;
    let mut plan = Plan {
        is_whole: options.problem.is_none() && options.load.cases.is_empty(),
        ..Plan::default()
    };
    for prepared in problems.into_iter().map(PreparedProblem::new) {
        for solution in solutions_of(session, &prepared.problem, options)? {
            on_found(&prepared.problem, &solution.source, engine.builder());
            plan.add(&prepared, solution, None);
        }
    }
    let judge_options = JudgeOptions {
        fail_fast: options.fail_fast,
        ..JudgeOptions::default()
    };
    let report = plan.report(Command::Run, session, &engine, judge_options, &options.gate)?;
    Ok(plan.into_judgement(report))
}

fn solutions_of(
    session: &Session,
    problem: &Problem,
    options: &RunOptions,
) -> Result<Vec<NamedSolution>> {
    let mut found = solutions::find_all(session, problem, &options.solutions)?;
    let last = if !options.command.is_empty() {
        NamedSolution::command(&options.command)
    } else if found.is_empty() {
        solutions::reference(problem)?
    } else {
        return Ok(found);
    };
    solutions::warn_if_language_is_ignored(session, problem, &last);
    found.push(last);
    Ok(found)
}
