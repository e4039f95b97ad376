//! `judge submit`, which judges a solution and keeps it.

use clap::Args;
use judge_base::error::Result;
use judge_workflows::submit::{self, SubmitOptions};

use super::flags::{ExecutionArgs, JudgingArgs};
use super::outputs::Outputs;
use super::{Status, session};

/// Judge a solution, keep it, and show its rank
#[derive(Args)]
#[command(after_help = "\
Example:
  judge submit maze fast.cpp --name two-queues")]
pub struct Submit {
    /// A problem of the workspace, or a path
    problem: String,
    /// A source file, a folder of sources, an executable, or a solution's name
    solution: String,
    /// The name to keep it under [default: the file's, with a number if that is taken]
    #[arg(long, value_parser = name)]
    name: Option<String>,
    /// Replace what is kept under that name
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    judging: JudgingArgs,
    #[command(flatten)]
    execution: ExecutionArgs,
    #[command(flatten)]
    outputs: Outputs,
}

fn name(text: &str) -> Result<String, &'static str> {
    submit::check_name(text)?;
    Ok(text.to_owned())
}

impl Submit {
    pub fn execute(&self) -> Result<Status> {
        self.outputs.prepare()?;
        let (session, screen) = session::open(&self.execution)?;
        let options = SubmitOptions {
            problem: self.problem.clone(),
            solution: self.solution.clone(),
            name: self.name.clone(),
            replaces: self.replace,
            load: self.judging.load_options(&[]),
        };
        let submitted = submit::submit(&session, &options)?;
        let mut judgement = submitted.judgement;
        if submitted.is_kept {
            judgement
                .report
                .notes
                .extend(self.judging.stale_result_note());
        }
        screen.deliver_judgement(&self.outputs, &judgement)
    }
}
