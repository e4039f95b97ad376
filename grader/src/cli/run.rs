//! `judge run`, which judges the solutions that the user names.

use clap::Args;
use judge_base::error::{Error, Result};
use judge_workflows::run::{self, RunOptions};

use super::flags::{ExecutionArgs, Gate, JudgingArgs, Selection};
use super::outputs::Outputs;
use super::watch::{self, Watched};
use super::{Status, session};

/// Judge solutions on a problem's cases
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge run b.cpp                      a source, on the tests that belong to it
  judge run maze                       the reference of a workspace problem
  judge run tests/ sol.cpp -t 1s       a source, on a folder of tests
  judge run tests/ -- python3 sol.py   any command
  judge run maze sol.cpp --case sample --debug --watch")]
pub struct Run {
    /// A problem of the workspace, a folder of tests, a package or a contest. Give only a source,
    /// and judge finds its tests [default: every problem]
    problem: Option<String>,
    /// A source file, a folder of sources, an executable, or a solution's name. SOLUTION@REV is
    /// the solution as it was at a git revision [default: reference]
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
        self.outputs
            .protect_baseline(self.gate.baseline.as_deref())?;
        if self.watch {
            return watch::repeat(|watched| self.run_and_watch(watched));
        }
        let (session, screen) = session::open(&self.execution)?;
        let judgement = run::run(&session, &self.options())?;
        screen.deliver_judgement(&self.outputs, &judgement)
    }

    /// Judges once, and adds the files on which the results depend to `watched`.
    fn run_and_watch(&self, watched: &mut Watched) -> Result<Status> {
        if let (Some(source), []) = (&self.problem, &self.solutions[..]) {
            watched.add_source(source.as_ref());
        }
        let (session, screen) = session::open(&self.execution)?;
        let judgement =
            run::run_and_watch(&session, &self.options(), |problem, source, builder| {
                watched.add(session.workspace(), problem, source, builder);
            })?;
        screen.deliver_judgement(&self.outputs, &judgement)
    }

    fn options(&self) -> RunOptions {
        RunOptions {
            problem: self.problem.clone(),
            solutions: self.solutions.clone(),
            command: self.command.clone(),
            debug: self.debug,
            fail_fast: self.selection.fail_fast,
            keeps_stderr: self.outputs.verbose,
            load: self.judging.load_options(&self.selection.cases),
            gate: self.gate.options(),
        }
    }
}
