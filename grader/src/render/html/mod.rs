//! Writes the HTML report, which is one page that loads nothing and runs no script.
//!
//! Each part of the page is a type with a template of its own in `templates/html/`, so any page
//! that extends `page.html` can show it. A template calls the methods of its type, and the
//! functions that its module imports.

mod cases;
mod class;
mod eval;
mod feedback;
mod grid;
mod plot;
mod ratios;
mod scale;

use std::io::{self, Write};

use askama::Template;
use judge_base::text::{count, plain, points};
use judge_base::units::{Size, Time};
use judge_model::isolation::IsolationLevel;
use judge_model::report::{Command, Report};
use judge_model::verdict::Verdict;

use cases::Cases;
use grid::{Grid, Strip};
use plot::Plots;
use ratios::Ratios;

pub use feedback::Feedback;

/// The report of every command but `grade` and `eval`.
#[derive(Template)]
#[template(path = "html/report.html")]
struct Page<'a> {
    report: &'a Report,
    problems: Vec<Section<'a>>,
    ratios: Option<Ratios<'a>>,
}

/// The part of the page that shows one problem's results.
struct Section<'a> {
    name: &'a str,
    solutions: Vec<Cases<'a>>,
}

/// Writes a report as one HTML page.
pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    if report.command == Command::Grade {
        return class::ClassPage::of(report).write_into(out);
    }
    if let Some(evaluation) = &report.evaluation {
        return eval::EvalPage { report, evaluation }.write_into(out);
    }
    let mut problems: Vec<Section<'_>> = Vec::new();
    for cases in Cases::of_all(&report.results) {
        match problems
            .iter_mut()
            .find(|section| section.name == cases.result.problem)
        {
            Some(section) => section.solutions.push(cases),
            None => problems.push(Section {
                name: &cases.result.problem,
                solutions: vec![cases],
            }),
        }
    }
    Page {
        report,
        problems,
        ratios: Ratios::of(report),
    }
    .write_into(out)
}

impl Page<'_> {
    /// Returns the name of the command that made the report.
    fn command(&self) -> String {
        format!("{:?}", self.report.command).to_lowercase()
    }

    /// Returns the name of the only problem, or else the number of problems.
    fn subject(&self) -> String {
        match &self.problems[..] {
            [only] => plain(only.name),
            several => count(several.len(), "problem"),
        }
    }

    /// Returns the word that sums up the run. A board has none, because it only ranks.
    fn outcome(&self) -> Option<&'static str> {
        (self.report.command != Command::Board).then(|| self.report.outcome())
    }

    /// Returns the number of solutions that ran and got what they should.
    fn passing(&self) -> usize {
        self.report
            .results
            .iter()
            .filter(|result| result.passes() && result.verdict != Verdict::Skip)
            .count()
    }

    /// Returns the number of cases that were judged, over all solutions.
    fn runs(&self) -> usize {
        self.report
            .results
            .iter()
            .map(|result| result.cases.len() - result.count(Verdict::Skip))
            .sum()
    }

    /// Returns what the report's level of isolation consists of.
    fn isolation(&self) -> &'static str {
        match self.report.sandbox {
            IsolationLevel::Full => "namespaces, seccomp and limits",
            IsolationLevel::Partial => "Landlock, seccomp and limits",
            IsolationLevel::None => "limits only",
        }
    }
}

impl<'a> Section<'a> {
    fn grid(&'a self) -> Grid<'a> {
        Grid::of(&self.solutions)
    }

    fn plots(&'a self) -> Plots<'a> {
        Plots::of(self.solutions.iter().map(|cases| cases.result).collect())
    }
}

/// Formats milliseconds for a template, which may pass a value or a reference.
fn time(milliseconds: impl std::borrow::Borrow<f64>) -> Time {
    Time::from_ms(*milliseconds.borrow())
}

/// Formats a number of bytes for a template, which may pass a value or a reference.
fn size(bytes: impl std::borrow::Borrow<u64>) -> Size {
    Size(*bytes.borrow())
}
