//! `judge grade`, which judges the submissions of a class.

use std::path::PathBuf;

use clap::Args;
use judge_base::error::{Error, Result};
use judge_workflows::grade::{GradeOptions, Grading};

use super::feedback::Feedback;
use super::flags::{ExecutionArgs, JudgingArgs, Selection};
use super::outputs::Outputs;
use super::worker::ClusterArgs;
use super::{Status, session};

/// Mark everyone's work in a class or a contest
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge grade class/ --csv marks.csv             every problem of the workspace
  judge grade class/ tests/sum --html all.html   class/ann/sum.c and the like
  judge grade class/ maze --feedback pages/      a page to give to each person
  judge grade lab.zip tests/sum --gradebook sheet.csv --csv sheet.csv

Finished work is kept: run it again to resume, or to judge what has changed.")]
pub struct Grade {
    /// A download from Moodle, Canvas, Blackboard, Brightspace, Gradescope or GitHub Classroom, or a
    /// folder that holds PERSON/PROBLEM.EXT; it may be zipped
    #[arg(value_name = "DIR")]
    class: PathBuf,
    /// A problem of the workspace, or a path [default: every problem]
    #[arg(value_name = "PROBLEM")]
    problems: Vec<String>,
    /// Write a page for each person here, with sample cases in full and nothing from secret ones;
    /// NAME.zip gives an archive, which Moodle takes back
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
    /// Moodle's grading worksheet or Canvas's gradebook, which --csv then writes with the marks filled in
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// The column of the gradebook that takes the marks, if there could be several
    #[arg(long, value_name = "TITLE", requires = "gradebook")]
    column: Option<String>,
    /// Judge everything again, and use no cached result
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
        let options = GradeOptions {
            class: self.class.clone(),
            problems: self.problems.clone(),
            measures_afresh: self.no_cache,
            fail_fast: self.selection.fail_fast,
            load: self.judging.load_options(&self.selection.cases),
        };
        match self.gradebook {
            Some(_) if options.is_partial() => {
                let message = "--gradebook needs the marks for all cases, so --case and --fail-fast cannot go with it";
                return Err(Error::input(message).help("to try some cases, leave out --gradebook"));
            }
            Some(_) => self.outputs.prepare_with_gradebook()?,
            None => self.outputs.prepare()?,
        }
        let mut outputs = self.outputs.clone();
        let filled = self.gradebook.as_ref().and_then(|_| outputs.take_csv());
        let (mut session, screen) = session::open(&self.execution)?;
        session.set_remote(self.cluster.join(&self.execution)?);
        let mut grading = Grading::load(&mut session, &options)?;
        let mut gradebook = match &self.gradebook {
            Some(path) => Some(grading.read_gradebook(
                &session,
                path,
                self.column.as_deref(),
                filled.as_deref(),
            )?),
            None => None,
        };
        let feedback = match &self.feedback {
            Some(path) => Some(Feedback::prepare(
                path,
                &self.class,
                &grading,
                gradebook.as_ref(),
            )?),
            None => None,
        };
        let mut report = grading.grade(&session)?;
        if let Some(gradebook) = &mut gradebook {
            gradebook.fill(&mut report);
            if filled.is_none() {
                report
                    .warnings
                    .push("the gradebook is not saved: name a file for it with --csv".into());
            }
        }
        if let Some(feedback) = &feedback {
            let warnings = feedback.warnings(&grading.problems(), gradebook.as_ref());
            report.warnings.extend(warnings);
        }
        screen.end_progress();
        let write_the_rest = || {
            // The gradebook loses nothing after an interrupt, because it gets only settled marks.
            let saved = match (&gradebook, &filled) {
                (Some(gradebook), Some(path)) => gradebook.save(path),
                _ => Ok(()),
            };
            let delivered = feedback
                .map(|it| it.write(&report.results, &grading.problems(), gradebook.as_ref()));
            saved.and(delivered.unwrap_or(Ok(())))
        };
        outputs.deliver_with(&report, &|_, _| Vec::new(), write_the_rest)
    }
}
