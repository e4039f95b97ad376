//! `judge stress`, which finds and shrinks a failing input.

use std::path::PathBuf;

use clap::Args;
use judge_base::error::Result;
use judge_base::units::Time;
use judge_workflows::stress::{self, StressOptions};

use super::flags::{ExecutionArgs, JudgingArgs};
use super::outputs::Outputs;
use super::{Status, interrupt, repeat, session};

/// Find an input that breaks a solution, and shrink it
#[derive(Args)]
#[command(
    allow_missing_positional = true,
    after_help = "\
Examples:
  judge stress walk sol.cpp --save found/
  judge stress maze sol.cpp --case large/random-1   shrink a case that it fails
  judge stress sol.cpp --generator gen.py --reference brute.py"
)]
pub struct Stress {
    /// A problem of the workspace, or a path [default: the one that the solution belongs to, if any]
    problem: Option<String>,
    /// A source file, a folder of sources, an executable, or a solution's name
    solution: String,
    /// The solution that gives the right answers [default: the problem's]
    #[arg(long, value_name = "SOLUTION")]
    reference: Option<String>,
    /// A program that prints an input [default: the problem's]
    #[arg(long, value_name = "FILE")]
    generator: Option<PathBuf>,
    /// The generator's arguments [default: the problem's, or "{seed} {size}"]
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    generator_args: Option<String>,
    /// A program that exits with 0 on a valid input. Without one, judge does not edit an input to
    /// shrink it [default: the problem's]
    #[arg(long, value_name = "FILE")]
    validator: Option<PathBuf>,
    /// The largest {size} [default: the problem's, or 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_size: Option<u64>,
    /// How long to search, and then how long to shrink
    #[arg(long = "for", value_name = "TIME", default_value = "30s")]
    budget: Time,
    /// Repeat an earlier search [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Do not search; shrink the first case with this name, folder or pattern that the solution fails
    #[arg(long, value_name = "GLOB")]
    case: Option<String>,
    /// Keep the failing input as a case of the problem. With DIR, keep it in that folder, or among
    /// the tests of that source
    #[arg(long, value_name = "DIR")]
    save: Option<Option<PathBuf>>,
    /// Build with sanitizers or run-time checks, relax the limits, and show the failing line
    #[arg(long)]
    debug: bool,
    #[command(flatten)]
    judging: JudgingArgs,
    #[command(flatten)]
    execution: ExecutionArgs,
    #[command(flatten)]
    outputs: Outputs,
}

impl Stress {
    pub fn execute(&self) -> Result<Status> {
        self.outputs.prepare()?;
        let (session, screen) = session::open(&self.execution)?;
        let report = stress::stress(&session, &self.options())?;
        screen.end_progress();
        let is_unsaved = self.save.is_none() && self.case.is_none();
        let status = self.outputs.deliver(&report, &|_, _| {
            let found = report.counterexample.as_ref().filter(|_| is_unsaved);
            let tests = self.problem.as_ref().unwrap_or(&self.solution);
            Vec::from_iter(found.map(|found| repeat::addition(tests, found)))
        })?;
        // Ctrl-C during shrinking still gives a report, but the command ends as interrupted.
        interrupt::token().check()?;
        Ok(status)
    }

    fn options(&self) -> StressOptions {
        StressOptions {
            problem: self.problem.clone(),
            solution: self.solution.clone(),
            reference: self.reference.clone(),
            generator: self.generator.clone(),
            generator_arguments: self.generator_args.clone(),
            validator: self.validator.clone(),
            max_size: self.max_size,
            budget: self.budget.0,
            seed: self.seed,
            case: self.case.clone(),
            save: self.save.clone().flatten(),
            adds_case: self.save == Some(None),
            debug: self.debug,
            settings: self.judging.settings(),
        }
    }
}
