//! `judge try`, which runs a solution with no answer.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use clap::Args;
use judge_base::error::{Error, Result};
use judge_base::os::END_OF_INPUT_KEY;
use judge_base::sync::lock;
use judge_workflows::try_out::{self, Channel, Console, TryOptions};

use super::flags::{ExecutionArgs, SolutionArgs};
use super::outputs::Outputs;
use super::session::{self, Screen};
use super::{Status, input};
use crate::render::terminal::Echo;

/// Run a solution on any input, and show all that it prints
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge try b.cpp                        type or paste the input
  judge try b.cpp big.in > got.txt       only the output goes to the file
  judge try b.cpp --case 1 --debug       one of the cases that belong to it
  judge try big.in -- python3 sol.py     any command")]
pub struct Try {
    /// A source file, a folder of sources, an executable, or a solution's name
    solution: Option<String>,
    /// A file to run it on; `-` is standard input [default: -]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// A command to run in place of a solution. It runs with no shell
    #[arg(last = true)]
    command: Vec<String>,
    /// The problem whose limits and cases are used [default: the one that the solution belongs to, if any]
    #[arg(long)]
    problem: Option<String>,
    /// Run it on the problem's cases with this name, in this folder, or matching this pattern. May be repeated
    #[arg(long = "case", value_name = "GLOB")]
    cases: Vec<String>,
    /// Build with sanitizers or run-time checks, relax the limits, and show the failing line
    #[arg(long)]
    debug: bool,
    /// Write a report as JSON, with all that was printed; `-` is standard output
    #[arg(long, value_name = "PATH")]
    json: Option<PathBuf>,
    #[command(flatten)]
    settings: SolutionArgs,
    #[command(flatten)]
    execution: ExecutionArgs,
}

/// This process's own streams, as the console of the runs.
struct Terminal<'a> {
    screen: &'a Screen,
    echo: Mutex<Echo>,
}

impl Try {
    pub fn execute(&self) -> Result<Status> {
        let options = self.options()?;
        let outputs = Outputs::of(self.json.clone(), None);
        outputs.prepare()?;
        let (session, screen) = session::open(&self.execution)?;
        let terminal = Terminal {
            screen: &screen,
            echo: Mutex::new(Echo::new(outputs.takes_stdout())),
        };
        let report = try_out::try_out(&session, &options, &terminal);
        input::swallow_paste()?;
        lock(&terminal.echo).end_line()?;
        screen.deliver(&outputs, &report?)
    }

    fn options(&self) -> Result<TryOptions> {
        let (mut solution, mut inputs) = (self.solution.clone(), self.inputs.clone());
        if !self.command.is_empty() {
            inputs.splice(..0, solution.take().map(PathBuf::from));
        } else if solution.is_none() {
            let error = Error::input("there is no solution to try");
            return Err(error.help("name one: judge try sol.cpp"));
        }
        Ok(TryOptions {
            solution,
            command: self.command.clone(),
            inputs,
            problem: self.problem.clone(),
            cases: self.cases.clone(),
            debug: self.debug,
            keeps_text: self.json.is_some(),
            settings: self.settings.settings(),
        })
    }
}

impl Console for Terminal<'_> {
    fn keyboard(&self) -> Result<Option<File>> {
        if !input::is_keyboard() {
            return Ok(None);
        }
        lock(&self.echo).remark(&format!(
            "type or paste the input; {END_OF_INPUT_KEY} ends it"
        ))?;
        input::keyboard_pipe().map(Some)
    }

    fn read(&self, path: &Path) -> Result<File> {
        if path == Path::new(input::STDIN) && input::is_keyboard() {
            lock(&self.echo).remark(&format!(
                "type or paste all of the input, and then press {END_OF_INPUT_KEY}"
            ))?;
        }
        input::read(path)
    }

    fn begin(&self, input: &str, count: usize) -> Result<()> {
        self.screen.end_progress();
        lock(&self.echo).begin((count > 1).then_some(input))
    }

    fn show(&self, channel: Channel, bytes: &[u8]) -> Result<()> {
        lock(&self.echo).show(channel, bytes)
    }
}
