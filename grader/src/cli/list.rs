//! `judge list`.

use clap::Args;
use judge_base::error::Result;
use judge_base::text;
use judge_base::units::{Size, Time};
use judge_formats::LoadMode;
use judge_model::problem::Problem;

use super::Status;
use super::flags::{ExecutionArgs, JudgingArgs};
use super::session::Session;
use crate::render::terminal::{self, BOLD, DIM, Table, paint, plain};

/// Show problems; for named ones, also their cases and solutions
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge list            the workspace's problems
  judge list tests/     which files judge takes for cases")]
pub struct List {
    /// A problem of the workspace, or a path [default: every problem]
    #[arg(value_name = "PROBLEM")]
    problems: Vec<String>,
}

impl List {
    pub fn execute(&self) -> Result<Status> {
        let session = Session::open(&ExecutionArgs::default())?;
        let problems = session.read(LoadMode::Whole, &self.problems, &JudgingArgs::default())?;
        let mut table = Table::new("lrrrrl");
        table.header(["problem", "cases", "time", "memory", "solutions", "title"]);
        for problem in &problems {
            let limits = problem
                .cases
                .first()
                .map_or(problem.settings.limits, |case| case.settings.limits);
            let figures = [
                problem.cases.len().to_string(),
                if problem.preparation.timing.is_some() {
                    "derived".into()
                } else {
                    Time(limits.time).to_string()
                },
                Size(limits.memory).to_string(),
                problem.shipped.len().to_string(),
            ];
            table.row(
                [paint(BOLD, &problem.name)]
                    .into_iter()
                    .chain(figures)
                    .chain(problem.title.iter().map(plain)),
            );
        }
        let mut lines = table.lines("");
        // A contest gets only the table.
        if problems.len() == self.problems.len() {
            lines.extend(problems.iter().flat_map(contents));
        }
        terminal::print(&lines, false)?;
        Ok(Status::Passed)
    }
}

fn contents(problem: &Problem) -> Vec<String> {
    let mut cases = Table::new("l");
    for case in &problem.cases {
        let files = [&case.input]
            .into_iter()
            .chain(&case.answer)
            .map(|file| paint(DIM, text::path(file)));
        let remark = (!problem.can_judge(case)).then(|| "no answer".to_owned());
        cases.row([plain(&case.name)].into_iter().chain(files).chain(remark));
    }
    let mut lines = [
        vec![
            String::new(),
            paint(BOLD, format!("cases of {}", problem.name)),
        ],
        cases.lines("  "),
    ]
    .concat();
    if !problem.shipped.is_empty() {
        lines.push(paint(BOLD, format!("solutions of {}", problem.name)));
        lines.extend(
            problem
                .shipped
                .iter()
                .map(|shipped| format!("  {}", plain(&shipped.name))),
        );
    }
    lines
}
