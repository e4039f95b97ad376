//! Judges the solutions that the user names.

use std::path::Path;

use judge_base::error::{Error, Result};
use judge_base::os;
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
    /// With no solution and no command, it may be a source, which is judged on its own tests.
    pub problem: Option<String>,
    /// The paths or names of the solutions.
    pub solutions: Vec<String>,
    /// A command line to judge as one more solution, unless it is empty.
    pub command: Vec<String>,
    /// Whether programs are built with run-time checks, and judged with relaxed limits.
    pub debug: bool,
    /// Whether a solution's remaining cases are skipped after its first failure.
    pub fail_fast: bool,
    /// Whether the result of a case that passes shows its standard error.
    pub keeps_stderr: bool,
    /// The settings and the choice of cases.
    pub load: LoadOptions,
    /// The shard and the baseline.
    pub gate: GateOptions,
}

impl RunOptions {
    /// Returns the source, if one is all that the options name.
    fn lone_source(&self, session: &Session) -> Result<Option<&str>> {
        let is_alone = self.solutions.is_empty() && self.command.is_empty();
        Ok(match &self.problem {
            Some(name) if is_alone && session.is_source(name, &self.load.settings)? => Some(name),
            _ => None,
        })
    }

    /// Fails if a source stands where the problem belongs, and says what was probably meant.
    fn ensure_order(&self, session: &Session) -> Result<()> {
        let (Some(first), [second, ..]) = (&self.problem, &self.solutions[..]) else {
            return Ok(());
        };
        let is_source = |name| session.is_source(name, &self.load.settings);
        if !Path::new(first).is_file() || !is_source(first)? {
            return Ok(());
        }
        let [source, other] = [first, second].map(|it| os::quote(it));
        let help = if is_source(second)? {
            format!("the tests come first: judge run TESTS {source} {other}")
        } else if Path::new(second).is_file() {
            format!("to run it on one input: judge try {source} {other}")
        } else {
            format!("the tests come first: judge run {other} {source}")
        };
        Err(Error::input(format!("`{first}` is a file, not a problem")).help(help))
    }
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
    options.ensure_order(session)?;
    let (mut problems, typed) = match options.lone_source(session)? {
        Some(source) => (
            session.load_tests_of(source, &options.load)?,
            options.problem.as_slice(),
        ),
        None => (
            session.load(options.problem.as_slice(), &options.load)?,
            &options.solutions[..],
        ),
    };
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
        for solution in solutions_of(session, &prepared.problem, typed, &options.command)? {
            on_found(&prepared.problem, &solution.source, engine.builder());
            plan.add(&prepared, solution, None);
        }
    }
    let judge_options = JudgeOptions {
        fail_fast: options.fail_fast,
        keeps_stderr: options.keeps_stderr,
        ..JudgeOptions::default()
    };
    let mut report = plan.report(Command::Run, session, &engine, judge_options, &options.gate)?;
    // In a shard, each solution has other cases.
    if report.shard.is_none() {
        report.rate_scores();
    }
    Ok(plan.into_judgement(report))
}

/// Returns the solutions that were typed and then the command, or else the reference.
pub(crate) fn solutions_of(
    session: &Session,
    problem: &Problem,
    typed: &[String],
    command: &[String],
) -> Result<Vec<NamedSolution>> {
    let mut found = solutions::find_all(session, problem, typed)?;
    let last = if !command.is_empty() {
        NamedSolution::command(command)
    } else if found.is_empty() {
        solutions::reference(problem)?
    } else {
        return Ok(found);
    };
    solutions::warn_if_language_is_ignored(session, problem, &last);
    found.push(last);
    Ok(found)
}
