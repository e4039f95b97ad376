//! `judge board`.

use std::io::{IsTerminal, Write};

use clap::Args;
use judge_base::error::Result;
use judge_base::{output, text};
use judge_model::program::Bundle;
use judge_model::report::Command;

use super::Status;
use super::flags::{ExecutionArgs, JudgingArgs};
use super::outputs::Outputs;
use super::ranking::Ranking;
use super::session::Session;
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
        let session = Session::open(&self.execution)?;
        let mut ranking = Ranking::open(&session, &self.problem, &self.judging)?;
        if let Some(name) = &self.show {
            return print_source(&ranking.source(name)?).map(|()| Status::Passed);
        }
        if let Some(name) = &self.remove {
            ranking.ensure_kept(name)?;
            ranking.store.remove(&ranking.key, name)?;
        }
        let undecided = if self.rejudge {
            ranking.rejudge()?
        } else {
            Vec::new()
        };
        let standings = ranking.standings(self.rejudge)?;
        let mut report = session.report(Command::Board, &ranking.engine, standings)?;
        if report
            .results
            .iter()
            .flat_map(|result| &result.standing)
            .any(|standing| standing.stale)
        {
            report.notes.push(
                "a stale entry was judged on older tests or limits; --rejudge refreshes it".into(),
            );
        }
        report
            .notes
            .extend(self.judging.caveat().filter(|_| self.rejudge));
        report.warnings.extend(undecided.iter().map(|result| {
            format!(
                "{} keeps its old result: {}",
                result.solution,
                result.failure_summary()
            )
        }));
        let status = session.deliver(&self.outputs, &report, &|_, _| None)?;
        Ok(if undecided.is_empty() {
            status
        } else {
            Status::Undecided
        })
    }
}

/// Byte for byte, except on a terminal. Several files get a heading each.
fn print_source(bundle: &Bundle) -> Result<()> {
    let mut out = std::io::stdout().lock();
    let is_terminal = out.is_terminal();
    let files = bundle.authored_files();
    let written = files.iter().try_for_each(|(name, bytes)| {
        if files.len() > 1 {
            writeln!(
                out,
                "==> {} <==",
                github::defuse(&text::plain(name.display()), Escapes::TEXT)
            )?;
        }
        if !is_terminal {
            return out.write_all(&github::defuse_data(bytes, Escapes::TEXT));
        }
        let show = |line: &[u8]| {
            line.split(|&byte| byte == b'\t')
                .map(text::visible)
                .collect::<Vec<_>>()
                .join("\t")
        };
        bytes
            .trim_ascii_end()
            .split(|&byte| byte == b'\n')
            .try_for_each(|line| writeln!(out, "{}", show(line)))
    });
    Ok(output::ignore_closed_pipe(written)?)
}
