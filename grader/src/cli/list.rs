//! `judge list`, which shows problems without running anything.

use clap::Args;
use judge_base::error::Result;
use judge_base::text;
use judge_base::units::{Size, Time};
use judge_formats::LoadMode;
use judge_model::problem::{Problem, Settings};

use super::flags::ExecutionArgs;
use super::{Status, session};
use crate::render::terminal::{self, BOLD, DIM, Table, paint, plain};

/// List the problems, or the cases and solutions of one
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge list            the workspace's problems
  judge list tests/     which files judge takes for cases
  judge list b.cpp      the cases that belong to a source")]
pub struct List {
    /// A problem of the workspace, a path, or a source, which stands for its tests
    /// [default: every problem]
    #[arg(value_name = "PROBLEM")]
    problems: Vec<String>,
}

impl List {
    pub fn execute(&self) -> Result<Status> {
        let (session, _) = session::open(&ExecutionArgs::default())?;
        let no_flags = Settings::default();
        let problems = match &self.problems[..] {
            [source] if session.is_source(source, &no_flags)? => {
                vec![session.read_tests_of(source, &no_flags)?.problem]
            }
            names => session.read(LoadMode::Whole, names, &no_flags)?,
        };
        let mut table = Table::new("lrrrrl");
        table.header(["problem", "cases", "time", "memory", "solutions", "title"]);
        for problem in &problems {
            table.row(summary(problem));
        }
        let mut lines = table.lines("");
        // Only problems that were named one by one get their contents listed, and a contest does not.
        if problems.len() == self.problems.len() {
            lines.extend(problems.iter().flat_map(contents));
        }
        terminal::print(&lines, false)?;
        Ok(Status::Passed)
    }
}

/// Returns a problem's row of the table.
fn summary(problem: &Problem) -> Vec<String> {
    let limits = match problem.cases.first() {
        Some(case) => case.settings.limits,
        None => problem.settings.limits,
    };
    let time = match problem.preparation.timing {
        Some(_) => "derived".into(),
        None => Time(limits.time).to_string(),
    };
    let mut row = vec![
        paint(BOLD, &problem.name),
        problem.cases.len().to_string(),
        time,
        Size(limits.memory).to_string(),
        problem.shipped.len().to_string(),
    ];
    row.extend(problem.title.as_ref().map(plain));
    row
}

/// Lists a problem's cases and shipped solutions.
fn contents(problem: &Problem) -> Vec<String> {
    let mut cases = Table::new("l");
    for case in &problem.cases {
        let mut row = vec![plain(&case.name), paint(DIM, text::path(&case.input))];
        if let Some(answer) = &case.answer {
            row.push(paint(DIM, text::path(answer)));
        }
        if !problem.can_judge(case) {
            row.push("no answer".into());
        }
        cases.row(row);
    }
    let mut lines = vec![
        String::new(),
        paint(BOLD, format!("cases of {}", problem.name)),
    ];
    lines.extend(cases.lines("  "));
    if !problem.shipped.is_empty() {
        lines.push(paint(BOLD, format!("solutions of {}", problem.name)));
        for shipped in &problem.shipped {
            lines.push(format!("  {}", plain(&shipped.name)));
        }
    }
    lines
}
