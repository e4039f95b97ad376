//! Draws `judge board`.

use judge_base::units::{Size, Time};
use judge_model::report::Report;
use judge_model::verdict::Verdict;

use super::results::headline;
use super::{DIM, DOUBTFUL, Table, badge, paint, plain};

pub fn board(report: &Report) -> Vec<String> {
    let Some(first) = report.results.first() else {
        return vec!["nothing is kept yet; add a solution with `judge submit`".into()];
    };
    let mut table = Table::new("rllrrrl");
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
        let Some(standing) = &result.standing else {
            continue;
        };
        let if_run = |figure: String| {
            if result.cases.is_empty() {
                String::new()
            } else {
                figure
            }
        };
        table.row([
            standing.rank.to_string(),
            plain(&result.solution),
            badge(result.verdict),
            if result.verdict == Verdict::Skip {
                "?".into()
            } else {
                result.points()
            },
            if_run(Time::from_ms(result.total_cpu_ms()).to_string()),
            if_run(Size(result.peak_memory()).to_string()),
            paint(DIM, standing.submitted_minute()),
            if standing.stale {
                paint(DOUBTFUL, "stale")
            } else {
                String::new()
            },
        ]);
    }
    let unjudged = report
        .results
        .iter()
        .filter(|result| result.verdict == Verdict::Skip)
        .map(|result| {
            format!(
                "{} {}: {}",
                paint(DOUBTFUL.bold(), "warning:"),
                plain(&result.solution),
                plain(&result.message)
            )
        });
    [
        vec![headline(report, &first.problem)],
        table.lines("  "),
        unjudged.collect(),
    ]
    .concat()
}
