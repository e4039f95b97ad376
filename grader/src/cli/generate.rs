//! `judge gen`, which generates and validates test data.

use clap::Args;
use judge_base::error::Result;
use judge_base::text;
use judge_workflows::generate::{self, DataSummary, GenerateOptions};

use super::flags::ExecutionArgs;
use super::{Status, session};
use crate::render::terminal::{self, BAD, BOLD, DIM, DOUBTFUL, GOOD, paint, plain};

/// Generate and validate test data
#[derive(Args, Default)]
#[command(after_help = "\
Examples:
  judge gen maze       write the cases that maze's problem.toml lists
  judge gen --check    for CI: only fail if any data is out of date")]
pub struct Generate {
    /// A problem of the workspace, or a folder with a problem.toml [default: every problem]
    #[arg(value_name = "PROBLEM")]
    pub problems: Vec<String>,
    /// Write nothing; fail if the data is out of date, invalid or duplicated
    #[arg(long)]
    pub check: bool,
    #[command(flatten)]
    pub execution: ExecutionArgs,
}

impl Generate {
    pub fn execute(&self) -> Result<Status> {
        let (session, screen) = session::open(&self.execution)?;
        let options = GenerateOptions {
            problems: self.problems.clone(),
            only_checks: self.check,
        };
        let summaries = generate::generate(&session, &options)?;
        screen.end_progress();
        let mut lines = Vec::new();
        for summary in &summaries {
            if self.check {
                lines.extend(fault_lines(summary));
            } else {
                lines.extend(change_lines(summary));
            }
            let label = paint(DOUBTFUL.bold(), "warning:");
            for warning in &summary.warnings {
                lines.push(format!("  {label} {}", plain(warning)));
            }
        }
        terminal::print(&lines, false)?;
        if summaries.iter().all(|summary| summary.faults.is_empty()) {
            Ok(Status::Passed)
        } else {
            Ok(Status::Failed)
        }
    }
}

/// Names a problem and counts its cases.
fn heading(summary: &DataSummary) -> String {
    let mut heading = format!(
        "{}: {}",
        paint(BOLD, &summary.problem),
        text::count(summary.generated_count, "generated case")
    );
    if summary.other_count > 0 {
        heading += &format!(" and {} of your own", summary.other_count);
    }
    if !summary.is_validated {
        heading += ", not validated for want of a validator";
    }
    heading
}

/// Shows what a check has found.
fn fault_lines(summary: &DataSummary) -> Vec<String> {
    let state = match summary.faults.len() {
        0 => paint(GOOD, "up to date"),
        count => paint(BAD, text::count(count, "fault")),
    };
    let mut lines = vec![format!("{}; {state}", heading(summary))];
    for fault in &summary.faults {
        lines.push(format!("  {}", plain(fault)));
    }
    lines
}

/// Shows which files were written and removed.
fn change_lines(summary: &DataSummary) -> Vec<String> {
    let mut lines = vec![format!(
        "{}; {} written, {} removed",
        heading(summary),
        text::count(summary.written.len(), "file"),
        summary.removed.len()
    )];
    for (verb, paths) in [("wrote", &summary.written), ("removed", &summary.removed)] {
        if !paths.is_empty() {
            let paths = generate::list_paths(paths);
            lines.push(paint(DIM, format!("  {verb} {paths}")));
        }
    }
    lines
}
