//! Writes the page of every command that has none of its own.

pub(super) mod limits;

use std::io::{self, Write};

use askama::Template;
use judge_base::text::{count, plain};
use judge_model::isolation::IsolationLevel;
use judge_model::problem::Objective;
use judge_model::report::{Command, Finding, Report};
use judge_model::verdict::Verdict;

use self::limits::LimitsApplied;
use super::cases::Cases;
use super::grid::{Grid, Strip};
use super::plot::Plots;
use super::ratios::Ratios;
use super::{size, time};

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

/// Writes a report, with a section for each problem.
pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut problems: Vec<Section<'_>> = Vec::new();
    for cases in Cases::of_all(&report.results, None) {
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

    /// Returns the word that sums up the run. A board has none, because it only ranks. A
    /// comparison that has left a question open has not passed.
    fn outcome(&self) -> Option<&'static str> {
        let comparisons = self.report.comparisons.as_deref().unwrap_or_default();
        let open = comparisons
            .iter()
            .filter(|it| it.finding == Finding::Inconclusive);
        match (self.report.outcome(), open.count()) {
            _ if self.report.command == Command::Board => None,
            ("passed", 0) => Some("passed"),
            ("passed", open) if open == comparisons.len() => Some("inconclusive"),
            ("passed", _) => Some("partly inconclusive"),
            (outcome, _) => Some(outcome),
        }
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
    fn limits(&self) -> Option<LimitsApplied> {
        LimitsApplied::to(self.solutions.iter().flat_map(|cases| &cases.result.cases))
    }

    fn objective(&self) -> Option<Objective> {
        self.solutions
            .iter()
            .find_map(|cases| cases.result.objective)
    }

    /// Returns whether any solution has a score relative to the best.
    fn is_rated(&self) -> bool {
        (self.solutions.iter()).any(|cases| cases.result.relative_score.is_some())
    }

    fn grid(&'a self) -> Grid<'a> {
        Grid::of(&self.solutions)
    }

    fn plots(&'a self) -> Plots<'a> {
        Plots::of(self.solutions.iter().map(|cases| cases.result).collect())
    }
}
