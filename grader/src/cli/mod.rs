//! The command line. Each command has a file, which parses its flags, calls a workflow and shows the result.
//!
//! The doc comments on the flags and commands are the text of `--help`.

mod add;
mod against;
mod audit;
mod board;
mod check;
mod compare;
mod doctor;
mod eval;
mod export;
mod feedback;
mod flags;
mod generate;
mod grade;
mod help;
mod input;
mod interrupt;
mod list;
mod listen;
mod new;
mod outputs;
mod repeat;
mod report;
mod run;
mod serve;
mod session;
mod shell;
mod similar;
mod stress;
mod submit;
mod try_out;
mod watch;
mod worker;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use judge_base::error::{ErrorKind, Result};
use judge_model::report::Report;
use judge_workflows::{MAKE_HEADERS_ARGUMENT, make_headers};

use crate::render::{github, terminal};

/// An online-judge style test harness and grader: parallel, sandboxed, no set-up.
#[derive(Parser)]
#[command(
    name = "judge",
    version,
    max_term_width = 110,
    after_help = "\
Examples:
  judge listen                 get problems from the browser
  judge run b.cpp              judge b.cpp on its tests, such as those in b/
  judge run tests/ sol.cpp     judge sol.cpp on a folder of tests
  judge help run               show the flags and examples of a command

Exit codes: 0 passed, 1 a solution failed, 2 bad usage or data, 3 the judge
could not decide, 130 interrupted."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Try(try_out::Try),
    Add(add::Add),
    Listen(listen::Listen),
    Check(check::Check),
    Submit(submit::Submit),
    Board(board::Board),
    Compare(compare::Compare),
    Stress(stress::Stress),
    Gen(generate::Generate),
    Audit(audit::Audit),
    Export(export::Export),
    Grade(grade::Grade),
    Similar(similar::Similar),
    Eval(eval::Eval),
    Serve(serve::Serve),
    Report(report::Report),
    Worker(worker::Worker),
    New(new::New),
    List(list::List),
    Doctor(doctor::Doctor),
    Completions(shell::Completions),
    Manual(shell::Manual),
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
    fn of(report: &Report) -> Self {
        if report.incomplete || report.has_judge_error() {
            Self::Undecided
        } else if report.has_failed() {
            Self::Failed
        } else {
            Self::Passed
        }
    }
}

/// Runs the command that the process's arguments name, and returns its exit code.
pub fn main() -> ExitCode {
    if std::env::args_os().skip(1).eq([MAKE_HEADERS_ARGUMENT]) {
        // This process outlives its caller, and so must hold none of the caller's pipes or locks.
        let _ = judge_sandbox::close_inherited_descriptors();
        return match make_headers(interrupt::token(), prepare_process) {
            Ok(()) => ExitCode::SUCCESS,
            Err(_) => ExitCode::from(Status::Undecided as u8),
        };
    }
    if std::env::args_os()
        .nth(1)
        .is_some_and(|first| first == eval::SERVICE_ARGUMENT)
    {
        let service = eval::Service::parse_from(std::env::args_os().skip(1));
        return exit_code(prepare_process().and_then(|()| service.execute()));
    }
    let matches = help::with_groups(Cli::command()).try_get_matches_from(flags::arguments());
    let command = match matches
        .map_err(help::pointing_to_run)
        .and_then(|matches| Cli::from_arg_matches(&matches))
    {
        Ok(cli) => cli.command,
        // The error repeats what was typed, which may be a stranger's file name. GitHub must not
        // read that as a workflow command, so our own printer shows it.
        Err(error) if error.use_stderr() && github::is_present() => {
            let _ = terminal::print(&[error.to_string()], true);
            return ExitCode::from(Status::BadInput as u8);
        }
        Err(error) => error.exit(),
    };
    exit_code(execute(command))
}

/// Shows the error, if there is one, and returns the exit code.
fn exit_code(outcome: Result<Status>) -> ExitCode {
    ExitCode::from(match outcome {
        Ok(status) => status as u8,
        Err(error) => {
            terminal::show_error(&error);
            match error.kind {
                ErrorKind::Input => Status::BadInput as u8,
                ErrorKind::Judge
                | ErrorKind::MissingToolchain
                | ErrorKind::Storage
                | ErrorKind::Machine => Status::Undecided as u8,
                ErrorKind::Cancelled => interrupt::EXIT_CODE,
            }
        }
    })
}

fn prepare_process() -> Result<()> {
    judge_sandbox::cancel_on_signals(interrupt::token(), interrupt::EXIT_CODE)?;
    Ok(judge_sandbox::prepare_process()?)
}

fn execute(command: Command) -> Result<Status> {
    prepare_process()?;
    match command {
        Command::Run(run) => run.execute(),
        Command::Try(try_out) => try_out.execute(),
        Command::Add(add) => add.execute(),
        Command::Listen(listen) => listen.execute(),
        Command::Check(check) => check.execute(),
        Command::Submit(submit) => submit.execute(),
        Command::Board(board) => board.execute(),
        Command::Compare(compare) => compare.execute(),
        Command::Report(report) => report.execute(),
        Command::Stress(stress) => stress.execute(),
        Command::Gen(generate) => generate.execute(),
        Command::Audit(audit) => audit.execute(),
        Command::Export(export) => export.execute(),
        Command::Grade(grade) => grade.execute(),
        Command::Similar(similar) => similar.execute(),
        Command::Eval(eval) => eval.execute(),
        Command::Serve(serve) => serve.execute(),
        Command::Worker(worker) => worker.execute(),
        Command::New(new) => new.execute(),
        Command::List(list) => list.execute(),
        Command::Completions(completions) => completions.execute(),
        Command::Manual(manual) => manual.execute(),
        Command::Doctor(doctor) => doctor.execute(),
    }
}
