//! `judge grade`, which judges the submissions of a class.

use std::path::PathBuf;

use clap::Args;
use judge_base::error::Result;
use judge_workflows::grade::{GradeOptions, Grading};

use super::feedback::Feedback;
use super::flags::{ExecutionArgs, JudgingArgs, Selection};
use super::outputs::Outputs;
use super::worker::ClusterArgs;
use super::{Status, session};

/// Grade a class or a contest
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge grade class/ --csv marks.csv             every problem of the workspace
  judge grade class/ tests/sum --html all.html   class/ann/sum.c and the like
  judge grade class/ maze --feedback pages/      a page to give to each person

Finished work is kept: run it again to resume, or to judge what has changed.")]
pub struct Grade {
    /// Holds PERSON/PROBLEM.EXT or PERSON/PROBLEM/PROBLEM.EXT
    #[arg(value_name = "DIR")]
    class: PathBuf,
    /// A problem of the workspace, or a path [default: every problem]
    #[arg(value_name = "PROBLEM")]
    problems: Vec<String>,
    /// Write a page for each person here, with sample cases in full and nothing from secret ones
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
    /// Measure everything afresh
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    judging: JudgingArgs,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    execution: ExecutionArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
    #[command(flatten)]
    outputs: Outputs,
}

impl Grade {
    pub fn execute(&self) -> Result<Status> {
        self.outputs.prepare()?;
        let (mut session, screen) = session::open(&self.execution)?;
        session.set_remote(self.cluster.join(&self.execution)?);
        let options = GradeOptions {
            class: self.class.clone(),
            problems: self.problems.clone(),
            measures_afresh: self.no_cache,
            fail_fast: self.selection.fail_fast,
            load: self.judging.load_options(&self.selection.cases),
        };
        let grading = Grading::load(&mut session, &options)?;
        let feedback = match &self.feedback {
            Some(folder) => Some(Feedback::prepare(folder, &self.class)?),
            None => None,
        };
        let mut report = grading.grade(&session)?;
        if let Some(feedback) = &feedback {
            report.warnings.extend(feedback.leftovers(grading.people()));
        }
        screen.end_progress();
        let write_feedback = || match feedback {
            Some(feedback) => feedback.write(&report.results, &grading.problems()),
            None => Ok(()),
        };
        self.outputs
            .deliver_with(&report, &|_, _| Vec::new(), write_feedback)
    }
}
