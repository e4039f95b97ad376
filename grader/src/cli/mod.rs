//! The command line: one file a command. Commands parse, call the engine, and hand its results to the reporters.

mod doctor;
mod flags;
mod list;
mod run;
mod session;
mod solutions;
mod watch;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::{Fault, Result};
use crate::interrupt;
use crate::report::{SolutionResult, terminal};

/// An online-judge style test harness and grader: parallel, sandboxed, no set-up.
#[derive(Parser)]
#[command(
    name = "judge",
    version,
    max_term_width = 110,
    after_help = "\
Examples:
  judge run tests/ sol.cpp     judge a source file on a folder of tests
  judge run maze               judge a workspace problem's reference solver

Exit codes: 0 passed, 1 a solution failed, 2 bad usage or data, 3 the judge could not decide, 130 interrupted."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    List(list::List),
    Doctor(doctor::Doctor),
}

/// How a command ended, from best to worst. The numbers are the exit codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Passed = 0,
    Failed = 1,
    BadInput = 2,
    Undecided = 3,
}

impl Status {
    fn of(results: &[SolutionResult], passes: impl Fn(&SolutionResult) -> bool) -> Self {
        let status = |result: &SolutionResult| match (result.has_judge_error(), passes(result)) {
            (true, _) => Self::Undecided,
            (false, true) => Self::Passed,
            (false, false) => Self::Failed,
        };
        results.iter().map(status).max().unwrap_or(Self::Passed)
    }
}

pub fn main() -> ExitCode {
    ExitCode::from(match execute(Cli::parse().command) {
        Ok(status) => status as u8,
        Err(error) => {
            terminal::show_error(&error);
            match error.fault {
                Fault::Input => Status::BadInput as u8,
                Fault::Judge | Fault::MissingToolchain => Status::Undecided as u8,
                Fault::Interrupted => interrupt::EXIT_CODE,
            }
        }
    })
}

fn execute(command: Command) -> Result<Status> {
    interrupt::install()?;
    // Each warm sandbox holds a few descriptors, and the usual soft limit is for the sake of `select` alone.
    let ceiling = rustix::process::getrlimit(rustix::process::Resource::Nofile).maximum;
    let _ = rustix::process::setrlimit(
        rustix::process::Resource::Nofile,
        rustix::process::Rlimit { current: ceiling, maximum: ceiling },
    );
    match command {
        Command::Run(run) => run.execute(),
        Command::List(list) => list.execute(),
        Command::Doctor(doctor) => doctor.execute(),
    }
}
