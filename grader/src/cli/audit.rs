//! `judge audit`, which says how good a problem's tests and limits are.

use std::path::PathBuf;

use clap::Args;
use judge_base::error::Result;
use judge_base::os;
use judge_base::units::Time;
use judge_workflows::audit::{AuditOptions, audit};

use super::flags::{ExecutionArgs, JudgingArgs};
use super::outputs::Outputs;
use super::{Status, session};

/// Say how good a problem's tests and limits are
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge audit maze --for 30s --html audit.html
  judge audit maze --for 30s --save    add the inputs that it finds as cases

It finds the time limits that would do, the small mistakes in a right solution
that no test notices, and what the checker and the validator let through.")]
pub struct Audit {
    /// A problem of the workspace, or a path
    problem: String,
    /// How long the audit may take
    #[arg(long = "for", value_name = "TIME", default_value = "60s")]
    budget: Time,
    /// Add each input that catches a mutant to the problem, as a new case
    #[arg(long)]
    save: bool,
    /// The right solution in which mistakes are made [default: the problem's]
    #[arg(long, value_name = "SOLUTION")]
    reference: Option<String>,
    /// A program that prints an input [default: the problem's]
    #[arg(long, value_name = "FILE")]
    generator: Option<PathBuf>,
    /// Its arguments [default: the problem's, or "{seed} {size}"]
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    generator_args: Option<String>,
    /// A program that exits with 0 on a valid input [default: the problem's]
    #[arg(long, value_name = "FILE")]
    validator: Option<PathBuf>,
    /// The generator's first seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Write the report as JSON; `-` is standard output
    #[arg(long, value_name = "PATH")]
    json: Option<PathBuf>,
    /// Write it as one self-contained web page
    #[arg(long, value_name = "PATH")]
    html: Option<PathBuf>,
    #[command(flatten)]
    judging: JudgingArgs,
    #[command(flatten)]
    execution: ExecutionArgs,
}

impl Audit {
    pub fn execute(&self) -> Result<Status> {
        let outputs = Outputs::of(self.json.clone(), self.html.clone());
        outputs.prepare()?;
        let (session, screen) = session::open(&self.execution)?;
        let options = AuditOptions {
            problem: self.problem.clone(),
            reference: self.reference.clone(),
            generator: self.generator.clone(),
            generator_arguments: self.generator_args.clone(),
            validator: self.validator.clone(),
            budget: self.budget.0,
            seed: self.seed,
            adds_cases: self.save,
            settings: self.judging.settings(),
        };
        let mut report = audit(&session, &options)?;
        if report
            .audit
            .iter()
            .any(|audit| !audit.proven_and_unproven().0.is_empty())
        {
            let problem = os::quote(&self.problem);
            report.notes.push(match self.save {
                true => format!("the inputs above are now cases of {problem}"),
                false => format!("--save adds these inputs as cases; for one alone: judge add {problem} --input PATH"),
            });
        }
        screen.deliver(&outputs, &report)
    }
}
