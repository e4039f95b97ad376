//! Draws the HTML report of a class: the scoreboard, and each person's work behind it.

use askama::Template;
use judge_base::text::people;
use judge_model::report::{Cell, Report, Scoreboard};
use judge_model::verdict::Verdict;

use super::cases::Cases;
use super::grid::Strip;
use super::{count, plain};

/// The page that `judge grade` writes for the teacher.
#[derive(Template)]
#[template(path = "html/class.html")]
pub struct ClassPage<'a> {
    report: &'a Report,
    board: Scoreboard<'a>,
    /// The cases of each of the report's results, in the same order.
    solutions: Vec<Cases<'a>>,
}

impl<'a> ClassPage<'a> {
    /// Returns the page for a report of `judge grade`.
    pub fn of(report: &'a Report) -> Self {
        Self {
            report,
            board: Scoreboard::of(&report.results),
            solutions: Cases::of_all(&report.results),
        }
    }

    /// Returns the number of submissions that have a final score.
    fn judged(&self) -> usize {
        self.board.cells().filter(|cell| cell.is_judged()).count()
    }

    /// Returns the cells of the scoreboard that show this verdict.
    fn with_verdict(&self, verdict: Verdict) -> Vec<&Cell<'a>> {
        self.board
            .cells()
            .filter(|cell| cell.verdict() == verdict)
            .collect()
    }

    /// Returns the number of people who solved the problem in this column.
    fn accepted(&self, column: usize) -> usize {
        self.board
            .rows
            .iter()
            .flat_map(|row| row.cells[column])
            .filter(|cell| cell.verdict() == Verdict::Ac)
            .count()
    }
}
