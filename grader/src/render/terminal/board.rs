//! Draws the screen of `judge board`.

use judge_base::units::{Size, Time};
use judge_model::report::{Report, SolutionResult, Standing};
use judge_model::verdict::Verdict;

use super::results::{headline, score_cell};
use super::{DIM, DOUBTFUL, Table, badge, labelled, paint, plain};

/// Draws the ranking of the kept submissions, with a warning for each that could not be judged.
pub fn draw(report: &Report) -> Vec<String> {
    let Some(first) = report.results.first() else {
        return vec!["nothing is kept yet; add a solution with `judge submit`".into()];
    };
    let mut table = Table::new("rllrrrrl").with_key_columns(2);
    let objective = report.results.iter().find_map(|result| result.objective);
    table.header([
        "#",
        "name",
        "verdict",
        objective.map_or("", |_| "relative"),
        "score",
        "CPU time",
        objective.map_or("memory", |_| ""),
        "submitted (UTC)",
    ]);
    for result in &report.results {
        if let Some(standing) = &result.standing {
            table.row(row(result, standing));
        }
    }
    let title = match objective {
        Some(objective) => format!("{} · {}", first.problem, objective.meaning()),
        None => first.problem.clone(),
    };
    let mut lines = vec![headline(report, title)];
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
        _ => score_cell(result),
    };
    let mut cells = vec![
        standing.rank.to_string(),
        plain(&result.solution),
        badge(result.verdict),
        result.shown_relative_score().unwrap_or_default(),
        score,
    ];
    if result.cases.is_empty() {
        cells.extend([String::new(), String::new()]);
    } else {
        cells.push(Time::from_ms(result.total_cpu_ms()).to_string());
        // Large scores leave no room for the memory, which decides no rank.
        let memory = result
            .objective
            .is_none()
            .then(|| Size(result.peak_memory()));
        cells.push(memory.map(|size| size.to_string()).unwrap_or_default());
    }
    cells.push(paint(DIM, standing.submitted_minute()));
    if standing.stale {
        cells.push(paint(DOUBTFUL, "stale"));
    }
    cells
}
