//! Draws the HTML report of a class: the scoreboard and what went wrong most often, with each
//! person's work and each failed case behind them.

mod compile_errors;
mod filters;
mod histogram;
mod problems;
pub(super) mod source;

use std::io::{self, Write};

use askama::Template;
use judge_base::statistics::median;
use judge_base::text::people;
use judge_base::units::short;
use judge_model::report::{Cell, Report, Scoreboard};
use judge_model::verdict::Verdict;

use self::histogram::Histogram;
use self::problems::{ProblemSummary, Work};
use self::source::Listing;
use super::cases::{Cases, SharedInputs};
use super::grid::Strip;
use super::report::limits::LimitsApplied;
use super::{count, plain};

/// How many of a problem's most failed cases, and of its compile errors, are in view at first.
const MAX_IN_VIEW: usize = 5;

/// The page that `judge grade` writes for the teacher.
pub struct ClassPage<'a> {
    report: &'a Report,
    board: Scoreboard<'a>,
}

/// All that the page shows. It borrows from the scoreboard.
#[derive(Template)]
#[template(path = "html/class.html")]
struct Content<'a> {
    report: &'a Report,
    board: &'a Scoreboard<'a>,
    problems: Vec<ProblemSummary<'a>>,
    /// The cases of each of the report's results, in the same order.
    solutions: Vec<Cases<'a>>,
    /// The most bytes that are shown of one source.
    source_room: usize,
}

impl<'a> ClassPage<'a> {
    /// Returns the page for a report of `judge grade`.
    pub fn of(report: &'a Report) -> Self {
        let board = Scoreboard::of(&report.results);
        Self { report, board }
    }

    /// Writes the page. It holds each input once, however many people failed on it.
    pub fn write_into(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { report, board } = self;
        let problems: Vec<_> = (0..board.problems.len())
            .map(|column| ProblemSummary::of(board, column))
            .collect();
        let mut inputs = SharedInputs::new();
        for problem in &problems {
            for case in &problem.failed_cases {
                if let Some(input) = case.input() {
                    inputs.insert((problem.name, case.name), (input, case.anchor.clone()));
                }
            }
        }
        let content = Content {
            report,
            board,
            solutions: Cases::of_all(&report.results, Some(&inputs)),
            problems,
            source_room: source::room_for_each(&report.results),
        };
        content.write_into(out)
    }
}

impl<'a> Content<'a> {
    /// Returns the number of submissions that have a final score.
    fn judged(&self) -> usize {
        self.board.cells().filter(|cell| cell.is_judged()).count()
    }

    /// Returns the median of the totals that are known, or `None` if none is.
    fn median(&self) -> Option<f64> {
        let totals = self.board.rows.iter().filter_map(|row| row.total);
        self.board.mean().map(|_| short(median(totals), 2))
    }

    /// Returns the work that shows this verdict.
    fn with_verdict(&self, verdict: Verdict) -> Vec<Work<'a>> {
        let all = self.board.rows.iter().flat_map(|row| {
            let cells = row.cells.iter().flatten();
            cells.map(move |cell| Work { row, cell })
        });
        all.filter(|work| work.cell.verdict() == verdict).collect()
    }

    /// Returns each cause of a judge error, with the work that it hit.
    fn judge_errors(&self) -> Vec<(String, Vec<Work<'a>>)> {
        problems::by_cause(self.with_verdict(Verdict::Je).into_iter(), |cell| {
            let trouble = cell.trouble().unwrap_or_default();
            trouble.lines().next().unwrap_or_default().to_owned()
        })
    }

    fn listing(&self, cell: &Cell<'a>) -> Option<Listing<'a>> {
        Listing::of(cell.result, &cell.result.cases, self.source_room)
    }
}
