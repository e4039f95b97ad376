//! Draws the screen of `judge board`.

use judge_base::units::{Size, Time};
use judge_model::report::{Report, SolutionResult, Standing};
use judge_model::verdict::Verdict;

use super::results::headline;
use super::{DIM, DOUBTFUL, Table, badge, labelled, paint, plain};

/// Draws the ranking of the kept submissions, with a warning for each that could not be judged.
pub fn draw(report: &Report) -> Vec<String> {
    let Some(first) = report.results.first() else {
        return vec!["nothing is kept yet; add a solution with `judge submit`".into()];
    };
    let mut table = Table::new("rllrrrl").with_key_columns(2);
    table.header([
        "#",
        "name",
        "verdict",
        "score",
        "CPU time",
        "memory",
        "submitted (UTC)",
    ]);
    for result in &report.results {
        if let Some(standing) = &result.standing {
            table.row(row(result, standing));
        }
    }
    let mut lines = vec![headline(report, &first.problem)];
    lines.extend(table.lines("  "));
    for result in &report.results {
        if result.verdict == Verdict::Skip {
            let reason = format!("{}: {}", result.solution, result.message);
            lines.push(labelled(DOUBTFUL, "warning:", reason));
        }
    }
    lines
}

fn row(result: &SolutionResult, standing: &Standing) -> Vec<String> {
    let score = match result.verdict {
        Verdict::Skip => "?".into(),
        _ => result.points(),
    };
    let mut cells = vec![
        standing.rank.to_string(),
        plain(&result.solution),
        badge(result.verdict),
        score,
    ];
    if result.cases.is_empty() {
        cells.extend([String::new(), String::new()]);
    } else {
        cells.push(Time::from_ms(result.total_cpu_ms()).to_string());
        cells.push(Size(result.peak_memory()).to_string());
    }
    cells.push(paint(DIM, standing.submitted_minute()));
    if standing.stale {
        cells.push(paint(DOUBTFUL, "stale"));
    }
    cells
}
