//! Draws `judge grade`: the scoreboard, then what was not judged, with the judge's own failures apart.

use judge_base::text;
use judge_base::units::short;
use judge_model::report::{Cell, Report, Scoreboard, SubmissionIssue};
use judge_model::verdict::Verdict;

use super::results::headline;
use super::{BOLD, DIM, DOUBTFUL, GOOD, Table, paint, plain, style_of};

const MAX_NAMED: usize = 8;

pub fn scoreboard(report: &Report) -> Vec<String> {
    let board = Scoreboard::of(&report.results);
    let title = format!(
        "{} · {}",
        text::people(board.rows.len()),
        text::count(board.problems.len(), "problem")
    );
    let mut lines = vec![headline(report, title)];
    lines.extend(table(&board).lines(" "));
    lines.push(String::new());
    for issue in SubmissionIssue::ALL {
        let cells = board
            .cells()
            .filter(|cell| cell.result.submission == Some(issue));
        let label = paint(DOUBTFUL.bold(), format!("{}:", issue.word()));
        if issue == SubmissionIssue::Missing {
            let names: Vec<&str> = cells.map(|cell| cell.result.solution.as_str()).collect();
            lines.extend(
                (!names.is_empty())
                    .then(|| format!("{label} {}", plain(text::list(&names, MAX_NAMED)))),
            );
        } else {
            lines.extend(cells.map(|cell| format!("{label} {}", plain(&cell.result.message))));
        }
    }
    // Such a zero may be one that a teacher wants to overrule.
    for result in board
        .cells()
        .map(|cell| cell.result)
        .filter(|result| result.count(Verdict::Ac) == 0)
    {
        let case = result
            .first_failure()
            .filter(|case| case.detail.as_ref().is_some_and(|detail| detail.wrong_way));
        lines.extend(case.map(|case| {
            format!(
                "{} {}: {}",
                paint(DOUBTFUL.bold(), "wrong files:"),
                plain(&result.solution),
                plain(&case.message)
            )
        }));
    }
    lines.extend(judge_errors(&board));
    lines.push(summary(&board));
    lines
}

fn table(board: &Scoreboard<'_>) -> Table {
    let mut table = Table::new("rlr");
    // Each status is padded to its column's longest, so that the scores line up as well.
    let width = |column: usize| {
        board
            .rows
            .iter()
            .flat_map(|row| row.cells[column])
            .map(|cell| cell.status().len())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> = (0..board.problems.len()).map(width).collect();
    let problems = board.problems.iter().zip(&widths).map(|(problem, &width)| {
        format!(
            "  {} {:<width$}",
            problem.name,
            format!("/{}", short(problem.max_score, 2))
        )
    });
    table.header(
        [
            "#".into(),
            "person".into(),
            format!("total /{}", board.max_total()),
        ]
        .into_iter()
        .chain(problems),
    );
    let show = |(cell, &width): (&Option<Cell<'_>>, &usize)| {
        let Some(cell) = cell else {
            return String::new();
        };
        let style = if cell.result.submission.is_some() {
            DOUBTFUL
        } else {
            style_of(cell.verdict())
        };
        let score = cell.score().map_or("?".into(), |score| score.to_string());
        format!(
            "  {score} {}",
            paint(style, format!("{:<width$}", cell.status()))
        )
    };
    for row in &board.rows {
        let rank = row.rank.map(|rank| rank.to_string()).unwrap_or_default();
        let total = paint(
            if row.total.is_some() {
                BOLD
            } else {
                style_of(Verdict::Je).bold()
            },
            row.total_or_status(),
        );
        table.row(
            [paint(DIM, rank), plain(row.name), total]
                .into_iter()
                .chain(row.cells.iter().zip(&widths).map(show)),
        );
    }
    table
}

/// A broken checker fails everyone alike, so each cause is told once.
fn judge_errors(board: &Scoreboard<'_>) -> Vec<String> {
    let mut causes: Vec<(String, Vec<&str>)> = Vec::new();
    for cell in board.cells().filter(|cell| cell.verdict() == Verdict::Je) {
        let cause = cell.trouble().unwrap_or_default();
        match causes.iter_mut().find(|(known, _)| *known == cause) {
            Some((_, names)) => names.push(&cell.result.solution),
            None => causes.push((cause, vec![&cell.result.solution])),
        }
    }
    let mut lines = Vec::new();
    for (cause, names) in causes {
        let label = paint(style_of(Verdict::Je).bold(), "judge error:");
        lines.push(format!("{label} {}", plain(text::list(&names, MAX_NAMED))));
        lines.extend(text::plain_lines(&cause).map(|line| format!("  {line}")));
    }
    lines
}

fn summary(board: &Scoreboard<'_>) -> String {
    let cases = || {
        board
            .cells()
            .flat_map(|cell| &cell.result.cases)
            .filter(|case| case.verdict != Verdict::Skip)
    };
    let judged = board.cells().filter(|cell| cell.is_judged()).count();
    let mut parts = vec![
        text::count(judged, "submission"),
        text::count(cases().count(), "case"),
    ];
    let cached = cases().filter(|case| case.cached).count();
    parts.extend((cached > 0).then(|| format!("{cached} of them cached")));
    let borderline = cases().filter(|case| case.borderline).count();
    parts.extend((borderline > 0).then(|| format!("{borderline} near the time limit")));
    parts.extend(board.mean().map(|mean| format!("mean total {mean}")));
    match board.rows.iter().filter(|row| row.total.is_none()).count() {
        0 => format!("{} {}", paint(GOOD.bold(), "graded:"), parts.join(", ")),
        open => {
            let label = paint(style_of(Verdict::Je).bold(), "undecided:");
            format!(
                "{label} no total for {}; graded {}",
                text::people(open),
                parts.join(", ")
            )
        }
    }
}
