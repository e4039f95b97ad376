//! `judge run`.

use clap::Args;
use judge_base::error::{Error, Result};
use judge_engine::build::Builder;
use judge_engine::{JudgeOptions, PreparedProblem};
use judge_formats::Workspace;
use judge_model::problem::Problem;
use judge_model::report::Command;

use super::flags::{ExecutionArgs, Gate, JudgingArgs, Selection};
use super::outputs::Outputs;
use super::plan::Plan;
use super::session::Session;
use super::solutions::{self, NamedSolution};
use super::{Status, watch};

/// Judge solutions on a problem's cases
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge run maze                         the reference solver of a workspace problem
  judge run tests/ sol.cpp -t 1s         a source file, on a folder of tests
  judge run tests/ -- python3 sol.py     any command
  judge run maze sol.cpp --case sample --debug --watch")]
pub struct Run {
    /// A problem of the workspace, a folder of tests, a package or a contest [default: every problem]
    problem: Option<String>,
    /// A source file, a folder of sources, an executable, or a solution's name [default: reference]
    #[arg(value_name = "SOLUTION")]
    solutions: Vec<String>,
    /// A command to judge. It runs with no shell, and may read the files that it names
    #[arg(last = true)]
    command: Vec<String>,
    /// Build with sanitizers or run-time checks, relax the limits, and show the failing line
    #[arg(long)]
    debug: bool,
    /// Judge again whenever a solution or a test is saved
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    gate: Gate,
    #[command(flatten)]
    judging: JudgingArgs,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    execution: ExecutionArgs,
    #[command(flatten)]
    outputs: Outputs,
}

impl Run {
    pub fn execute(&self) -> Result<Status> {
        if self.problem.is_none() && !self.command.is_empty() {
            return Err(Error::input("a command needs a problem to run on")
                .help("judge run FOLDER -- COMMAND"));
        }
        self.outputs.prepare()?;
        self.outputs.spare(self.gate.baseline.as_deref())?;
        if self.watch {
            watch::repeat(|watched| self.once(Some(watched)))
        } else {
            self.once(None)
        }
    }

    fn once(&self, mut watched: Option<&mut watch::Watched>) -> Result<Status> {
        let session = Session::open(&self.execution)?;
        let mut problems = session.load(self.problem.as_slice(), &self.judging, &self.selection)?;
        if self.debug {
            problems.iter_mut().for_each(Problem::relax_limits);
        }
        let engine = session.engine(Builder {
            debug: self.debug,
            ..session.builder(&problems)?
        })?;
        let mut plan = Plan {
            is_whole: self.problem.is_none() && self.selection.cases.is_empty(),
            ..Plan::default()
        };
        for prepared in problems.into_iter().map(PreparedProblem::new) {
            for solution in self.solutions_of(&session.workspace, &prepared.problem)? {
                if let Some(watched) = &mut watched {
                    watched.add(
                        &session.workspace,
                        &prepared.problem,
                        &solution.source,
                        engine.builder(),
                    );
                }
                plan.add(&prepared, solution, None);
            }
        }
        let options = JudgeOptions {
            fail_fast: self.selection.fail_fast,
            ..JudgeOptions::default()
        };
        let report = plan.report(Command::Run, &session, &engine, options, &self.gate)?;
        session.deliver(&self.outputs, &report, &|index, case| {
            plan.repeat_command(index, case)
        })
    }

    fn solutions_of(&self, workspace: &Workspace, problem: &Problem) -> Result<Vec<NamedSolution>> {
        let mut named = solutions::find_all(workspace, problem, &self.solutions)?;
        if !self.command.is_empty() {
            named.push(solutions::command(&self.command));
        }
        if named.is_empty() {
            named.push(solutions::reference(problem)?);
        }
        Ok(named)
    }
}
