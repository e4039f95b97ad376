//! The HTML report of a class: the scoreboard, and each person's work behind it.

use askama::Template;
use judge_base::text::people;
use judge_model::report::{Cell, Report, Scoreboard};
use judge_model::verdict::Verdict;

use super::cases::Cases;
use super::grid::Strip;
use super::{count, plain};

#[derive(Template)]
#[template(path = "html/class.html")]
pub struct ClassPage<'a> {
    report: &'a Report,
    board: Scoreboard<'a>,
    /// One for each of the report's results.
    solutions: Vec<Cases<'a>>,
}

impl<'a> ClassPage<'a> {
    pub fn of(report: &'a Report) -> Self {
        Self {
            report,
            board: Scoreboard::of(&report.results),
            solutions: Cases::of_all(&report.results),
        }
    }

    fn judged(&self) -> usize {
        self.board.cells().filter(|cell| cell.is_judged()).count()
    }

    fn with_verdict(&self, verdict: Verdict) -> Vec<&Cell<'a>> {
        self.board
            .cells()
            .filter(|cell| cell.verdict() == verdict)
            .collect()
    }

    fn accepted(&self, column: usize) -> usize {
        self.board
            .rows
            .iter()
            .flat_map(|row| row.cells[column])
            .filter(|cell| cell.verdict() == Verdict::Ac)
            .count()
    }
}
