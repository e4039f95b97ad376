//! Lists the ways in which a teacher can narrow the scoreboard down.

use judge_model::report::{Cell, Row, Scoreboard};
use judge_model::verdict::Verdict;

/// A choice of people.
pub struct Filter {
    /// The words that the menu shows.
    pub label: &'static str,
    /// The indices of the rows that it keeps.
    pub rows: Vec<usize>,
}

/// Returns the filters that keep at least one row.
pub fn of(board: &Scoreboard<'_>) -> Vec<Filter> {
    let filter = |label, keeps: &dyn Fn(&Row<'_>) -> bool| {
        let kept = (0..board.rows.len()).filter(|&index| keeps(&board.rows[index]));
        Filter {
            label,
            rows: kept.collect(),
        }
    };
    let by_work = |label, keeps: fn(&Cell<'_>) -> bool| {
        filter(label, &|row| row.cells.iter().flatten().any(keeps))
    };
    let half = board.max_total() / 2.0;
    let mut filters = vec![
        by_work("Needs attention", |cell| {
            cell.score()
                .is_none_or(|score| score == 0.0 && cell.verdict() != Verdict::Ac)
                || is_near_limit(cell)
        }),
        filter("No total yet", &|row| row.total.is_none()),
        by_work("Missing or unusable work", |cell| {
            cell.result.submission.is_some()
        }),
        by_work("Compile error", |cell| cell.verdict() == Verdict::Ce),
        by_work("Failed near the time limit", is_near_limit),
        filter("Under half of the points", &|row| {
            row.total.is_some_and(|total| total < half)
        }),
        filter("Late", &|row| row.is_late()),
    ];
    filters.retain(|filter| !filter.rows.is_empty());
    filters
}

/// Returns whether a case failed that another run might pass.
fn is_near_limit(cell: &Cell<'_>) -> bool {
    let mut cases = cell.result.cases.iter();
    cases.any(|case| case.borderline && case.verdict.is_failure())
}
