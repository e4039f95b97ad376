//! Draws the screen of `judge grade`: the scoreboard, and then what was not judged. The judge's own
//! failures are listed apart from the students'.

use std::collections::BTreeMap;

use judge_base::text;
use judge_base::units::short;
use judge_model::report::{Cell, Change, HandIn, Report, Scoreboard, SubmissionIssue};
use judge_model::verdict::Verdict;

use super::results::headline;
use super::{BOLD, DIM, DOUBTFUL, GOOD, Table, labelled, paint, plain, style_of};

/// The most solutions that one line names. The rest are only counted.
const MAX_NAMED: usize = 8;

/// Draws the scoreboard of a class, the work that needs the teacher's attention, and a summary.
pub fn draw(report: &Report) -> Vec<String> {
    let board = Scoreboard::of(&report.results);
    let title = format!(
        "{} · {}",
        text::people(board.rows.len()),
        text::count(board.problems.len(), "problem")
    );
    let mut lines = vec![headline(report, title)];
    lines.extend(table(&board).lines(" "));
    lines.push(String::new());
    lines.extend(hand_ins(&board));
    lines.extend(submission_issues(&board));
    lines.extend(wrong_files(&board));
    lines.extend(nearly_right(&board));
    lines.extend(judge_errors(&board));
    lines.extend(
        report
            .changes
            .iter()
            .flat_map(|changes| changed_marks(changes)),
    );
    lines.push(summary(&board));
    lines
}

/// Names the people whose work was late, and those who made several attempts.
fn hand_ins(board: &Scoreboard<'_>) -> Vec<String> {
    let named = |is_so: fn(&HandIn) -> bool, most| {
        let rows = board.rows.iter();
        let rows = rows.filter(|row| {
            row.cells
                .iter()
                .flatten()
                .any(|it| is_so(&it.result.hand_in))
        });
        let names: Vec<&str> = rows.map(|row| row.name).collect();
        (!names.is_empty()).then(|| text::list(&names, most))
    };
    let late =
        named(|hand_in| hand_in.late, usize::MAX).map(|names| labelled(DOUBTFUL, "late:", names));
    let again = named(|hand_in| hand_in.attempts.is_some(), MAX_NAMED)
        .map(|names| labelled(DIM, "attempts:", format!("the last one counts for {names}")));
    late.into_iter().chain(again).collect()
}

/// Lists the marks that differ from those of the run before.
fn changed_marks(changes: &[Change]) -> Vec<String> {
    if changes.is_empty() {
        return vec![labelled(
            DIM,
            "same marks:",
            "every mark is as it was before",
        )];
    }
    changes
        .iter()
        .map(|change| labelled(BOLD, "changed:", change))
        .collect()
}

/// Lists the work that could not be judged. All missing work shares one line.
fn submission_issues(board: &Scoreboard<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    for issue in SubmissionIssue::ALL {
        let results = board.cells().map(|cell| cell.result);
        let results = results.filter(|result| result.submission == Some(issue));
        let label = format!("{}:", issue.word());
        if issue == SubmissionIssue::Missing {
            let names: Vec<&str> = results.map(|result| result.solution.as_str()).collect();
            if !names.is_empty() {
                lines.push(labelled(DOUBTFUL, &label, text::list(&names, MAX_NAMED)));
            }
        } else {
            lines.extend(results.map(|result| labelled(DOUBTFUL, &label, &result.message)));
        }
    }
    lines
}

/// Lists the solutions that passed no case and seem to have used the wrong files or streams. A
/// teacher may want to overrule such a zero.
fn wrong_files(board: &Scoreboard<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    for Cell { result, .. } in board.cells() {
        if result.count(Verdict::Ac) == 0
            && let Some(case) = result.first_failure()
            && case.detail.as_ref().is_some_and(|detail| detail.wrong_way)
        {
            let reason = format!("{}: {}", result.solution, case.message);
            lines.push(labelled(DOUBTFUL, "wrong files:", reason));
        }
    }
    lines
}

/// Lists the solutions whose output has the answer in at least half of the cases that they failed.
/// A teacher may want to overrule their marks.
fn nearly_right(board: &Scoreboard<'_>) -> Vec<String> {
    let mut bad_endings: BTreeMap<&str, Vec<&String>> = BTreeMap::new();
    let mut in_other_form = Vec::new();
    for Cell { result, .. } in board.cells() {
        let failed = Vec::from_iter(result.cases.iter().filter(|it| it.verdict.is_failure()));
        let near = Vec::from_iter(failed.iter().filter(|case| case.has_answer()));
        if near.is_empty() || near.len() * 2 < failed.len() {
            continue;
        }
        match near.iter().find(|case| case.verdict == Verdict::Re) {
            Some(case) => bad_endings.entry(&case.message).or_default(),
            None => &mut in_other_form,
        }
        .push(&result.solution);
    }
    let line = |(cause, names): (&str, Vec<&String>)| {
        let names = text::list(&names, usize::MAX);
        labelled(DOUBTFUL, "bad ending:", format!("{names}: {cause}"))
    };
    let mut lines = Vec::from_iter(bad_endings.into_iter().map(line));
    if !in_other_form.is_empty() {
        let text = format!(
            "the output has the answer, but with extra text such as a prompt, or in other letter \
             case or spacing: {}",
            text::list(&in_other_form, usize::MAX)
        );
        lines.push(labelled(DOUBTFUL, "nearly right:", text));
    }
    lines
}

/// Returns the scoreboard as a table, with a row for each person.
fn table(board: &Scoreboard<'_>) -> Table {
    let mut table = Table::new("rlr").with_key_columns(2);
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
    let mut titles = vec![
        "#".into(),
        "person".into(),
        format!("total /{}", board.max_total()),
    ];
    for (problem, &width) in board.problems.iter().zip(&widths) {
        let max_score = format!("/{}", short(problem.max_score, 2));
        titles.push(format!("  {} {max_score:<width$}", problem.name));
    }
    table.header(titles);
    for row in &board.rows {
        let rank = row.rank.map_or("?".into(), |rank| rank.to_string());
        let total_style = match row.total {
            Some(_) => BOLD,
            None => style_of(Verdict::Je).bold(),
        };
        let total = paint(total_style, row.total_or_status());
        let mut cells = vec![paint(DIM, rank), plain(row.name), total];
        for (cell, &width) in row.cells.iter().zip(&widths) {
            cells.push(match cell {
                Some(cell) => score_and_status(cell, width),
                None => String::new(),
            });
        }
        table.row(cells);
    }
    table
}

/// Draws one cell of the scoreboard, with its status padded to `width`.
fn score_and_status(cell: &Cell<'_>, width: usize) -> String {
    let style = match cell.result.submission {
        Some(_) => DOUBTFUL,
        None => style_of(cell.verdict()),
    };
    let score = cell.score().map_or("?".into(), |score| score.to_string());
    let status = paint(style, format!("{:<width$}", cell.status()));
    format!("  {score} {status}")
}

/// Lists each cause of a judge error once, with the solutions that it hit. A broken checker fails
/// everyone in the same way.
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
        let names = text::list(&names, MAX_NAMED);
        lines.push(labelled(style_of(Verdict::Je), "judge error:", names));
        lines.extend(text::plain_lines(&cause).map(|line| format!("  {line}")));
    }
    lines
}

/// Draws the last line, which counts what was judged and says whether every total is known.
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
    if cached > 0 {
        parts.push(format!("{cached} of them cached"));
    }
    let borderline = cases().filter(|case| case.borderline).count();
    if borderline > 0 {
        parts.push(format!("{borderline} near the time limit"));
    }
    if let Some(mean) = board.mean() {
        parts.push(format!("mean total {mean}"));
    }
    let counts = parts.join(", ");
    let undecided = board.rows.iter().filter(|row| row.total.is_none()).count();
    if undecided == 0 {
        return labelled(GOOD, "graded:", counts);
    }
    let text = format!("no total for {}; graded {counts}", text::people(undecided));
    labelled(style_of(Verdict::Je), "undecided:", text)
}
