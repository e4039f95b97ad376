//! `judge export`, which writes problems in the format of another judge.

use std::path::PathBuf;

use clap::Args;
use judge_base::error::Result;
use judge_base::text;
use judge_workflows::export::{ExportOptions, Target, export};

use super::flags::{ExecutionArgs, JudgingArgs, one_of};
use super::{Status, session};
use crate::render::terminal::{self, DOUBTFUL, GOOD, labelled};

/// Write problems in the format of another judge
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge export maze --to domjudge --out maze.zip
  judge export maze walk --to kattis --out kattis/   a folder for each problem

It names what the other judge cannot express, and replaces only an earlier
export that nobody has changed.")]
pub struct Export {
    /// A problem of the workspace, or a path to a problem or a contest
    #[arg(value_name = "PROBLEM", required = true)]
    problems: Vec<String>,
    /// The format
    #[arg(long, value_name = "JUDGE", value_parser = one_of::<Target>(&["kattis", "domjudge", "hydro", "cms", "gradescope", "judge"]))]
    to: Target,
    /// The folder to write, or NAME.zip
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    #[command(flatten)]
    judging: JudgingArgs,
    #[command(flatten)]
    execution: ExecutionArgs,
}

impl Export {
    pub fn execute(&self) -> Result<Status> {
        let (session, screen) = session::open(&self.execution)?;
        let options = ExportOptions {
            problems: self.problems.clone(),
            target: self.to,
            out: self.out.clone(),
            load: self.judging.load_options(&[]),
        };
        let exported = export(&session, &options)?;
        screen.end_progress();
        let warnings = exported
            .warnings
            .iter()
            .map(|warning| labelled(DOUBTFUL, "warning:", warning));
        let paths = exported
            .paths
            .iter()
            .map(|path| labelled(GOOD, "exported:", text::path(path)));
        terminal::print(&Vec::from_iter(warnings.chain(paths)), false)?;
        Ok(Status::Passed)
    }
}
