//! `judge compare`, which compares the times or the scores of solutions.

use clap::Args;
use judge_base::error::Result;
use judge_base::units::Time;
use judge_workflows::compare::{self, CompareOptions};

use super::flags::{ExecutionArgs, JudgingArgs, Selection};
use super::outputs::Outputs;
use super::{Status, session};

/// Find which solution is faster or scores better, and how surely
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge compare maze reference a.cpp b.py
  judge compare tests/ old.cpp new.cpp --for 30s --case large")]
pub struct Compare {
    /// A problem of the workspace, or a path
    problem: String,
    /// The others are compared with the first. If you give only one, it is compared with the
    /// reference
    #[arg(value_name = "SOLUTION", required = true)]
    solutions: Vec<String>,
    /// How long to time each solution against the first. A slow one may take longer, because it
    /// needs at least three rounds
    #[arg(long = "for", value_name = "TIME", default_value = "3s")]
    budget: Time,
    #[command(flatten)]
    judging: JudgingArgs,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    execution: ExecutionArgs,
    #[command(flatten)]
    outputs: Outputs,
}

impl Compare {
    pub fn execute(&self) -> Result<Status> {
        self.outputs.prepare()?;
        let (session, screen) = session::open(&self.execution)?;
        let options = CompareOptions {
            problem: self.problem.clone(),
            solutions: self.solutions.clone(),
            budget: self.budget.0,
            fail_fast: self.selection.fail_fast,
            load: self.judging.load_options(&self.selection.cases),
        };
        let judgement = compare::compare(&session, &options)?;
        screen.deliver_judgement(&self.outputs, &judgement)
    }
}
