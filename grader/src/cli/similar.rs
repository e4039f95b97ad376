//! `judge similar`, which ranks the pairs of a class's submissions by how much they share.

use std::path::PathBuf;

use clap::Args;
use judge_base::error::Result;
use judge_workflows::similar::{SimilarOptions, find_similar};

use super::flags::ExecutionArgs;
use super::outputs::Outputs;
use super::{Status, session};
use crate::render::terminal::{self, DIM, paint};

/// Rank pairs of a class's submissions by how much code they share
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge similar class/ --html similar.html    read each pair side by side
  judge similar class/ maze --template sol.c  sol.c was handed out

It runs no code, and needs no tests. Similarity is evidence for a person to
read, not a verdict.")]
pub struct Similar {
    /// The class, as `judge grade` takes it
    #[arg(value_name = "DIR")]
    class: PathBuf,
    /// A problem, a path to its tests, or just the name of its files [default: all that was handed in]
    #[arg(value_name = "PROBLEM")]
    problems: Vec<String>,
    /// Code that was handed out, and does not count: a file or a folder. It may be repeated
    #[arg(long = "template", value_name = "PATH")]
    templates: Vec<PathBuf>,
    /// Write the pairs as JSON; `-` is standard output
    #[arg(long, value_name = "PATH")]
    json: Option<PathBuf>,
    /// Write one self-contained web page, with the pairs side by side
    #[arg(long, value_name = "PATH")]
    html: Option<PathBuf>,
}

impl Similar {
    pub fn execute(&self) -> Result<Status> {
        let outputs = Outputs::of(self.json.clone(), self.html.clone());
        outputs.prepare()?;
        let (session, screen) = session::open(&ExecutionArgs::default())?;
        let options = SimilarOptions {
            class: self.class.clone(),
            problems: self.problems.clone(),
            templates: self.templates.clone(),
        };
        let report = find_similar(&session, &options)?;
        let status = screen.deliver(&outputs, &report)?;
        if self.html.is_none() && report.pairs.is_some_and(|pairs| !pairs.is_empty()) {
            let hint = paint(DIM, "--html PATH shows the pairs side by side.");
            terminal::print(&[hint], outputs.takes_stdout())?;
        }
        Ok(status)
    }
}
