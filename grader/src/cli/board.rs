//! `judge board`, which ranks, shows and removes kept submissions.

use std::io::{self, IsTerminal, Write};

use clap::Args;
use judge_base::error::Result;
use judge_base::{output, text};
use judge_model::program::Bundle;
use judge_workflows::board::{self, BoardOptions};

use super::flags::{ExecutionArgs, JudgingArgs};
use super::outputs::Outputs;
use super::{Status, session};
use crate::render::github::{self, Escapes};

/// Rank the reference and all kept submissions
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge board maze
  judge board maze --rejudge
  judge board maze --show two-queues > fast.cpp")]
pub struct Board {
    /// A problem of the workspace, or a path
    problem: String,
    /// Judge every entry again, on today's tests and limits
    #[arg(long)]
    rejudge: bool,
    /// Print a submission's source
    #[arg(long, value_name = "NAME", conflicts_with_all = ["rejudge", "remove", "json", "junit", "html"])]
    show: Option<String>,
    /// Remove a submission
    #[arg(long, value_name = "NAME")]
    remove: Option<String>,
    #[command(flatten)]
    judging: JudgingArgs,
    #[command(flatten)]
    execution: ExecutionArgs,
    #[command(flatten)]
    outputs: Outputs,
}

impl Board {
    pub fn execute(&self) -> Result<Status> {
        self.outputs.prepare()?;
        let (session, screen) = session::open(&self.execution)?;
        let load = self.judging.load_options(&[]);
        if let Some(name) = &self.show {
            let bundle = board::source(&session, &self.problem, name, &load)?;
            output::ignore_closed_pipe(print_source(&bundle))?;
            return Ok(Status::Passed);
        }
        let options = BoardOptions {
            problem: self.problem.clone(),
            remove: self.remove.clone(),
            rejudges: self.rejudge,
            load,
        };
        let mut board = board::board(&session, &options)?;
        if self.rejudge {
            board.report.notes.extend(self.judging.stale_result_note());
        }
        let status = screen.deliver(&self.outputs, &board.report)?;
        if board.has_undecided {
            return Ok(Status::Undecided);
        }
        Ok(status)
    }
}

/// Prints a submission's files byte for byte, except that a terminal gets no control characters.
/// If there are several files, each has a heading.
fn print_source(bundle: &Bundle) -> io::Result<()> {
    let mut out = io::stdout().lock();
    let files = bundle.authored_files();
    for (name, bytes) in &files {
        if files.len() > 1 {
            let name = text::plain(name.display());
            writeln!(out, "==> {} <==", github::defuse(&name, Escapes::TEXT))?;
        }
        if !out.is_terminal() {
            out.write_all(&github::defuse_data(bytes, Escapes::TEXT))?;
            continue;
        }
        for line in bytes.trim_ascii_end().split(|&byte| byte == b'\n') {
            let between_tabs = line.split(|&byte| byte == b'\t');
            let visible: Vec<_> = between_tabs.map(text::visible).collect();
            writeln!(out, "{}", visible.join("\t"))?;
        }
    }
    Ok(())
}
