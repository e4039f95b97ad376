//! Draws the end of the screen of `judge try`. What the solution printed is above it already.

use judge_model::report::{Report, SolutionResult};

use super::failure::failure;
use super::results::{cases, usage};
use super::{DIM, badge, paint, style_of};

/// Draws how each run has ended, with its time and memory.
pub fn draw(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    for result in &report.results {
        lines.extend(judge_base::text::plain_lines(&result.message));
        if result.cases.len() > 1 {
            lines.extend(cases(result, true));
        }
        let failed = result.cases.iter().filter(|case| case.verdict.is_failure());
        lines.extend(failed.flat_map(failure));
        lines.push(summary(report, result));
    }
    lines
}

fn summary(report: &Report, result: &SolutionResult) -> String {
    let meaning = paint(style_of(result.verdict), result.meaning());
    let mut parts = vec![format!("{} {meaning}", badge(result.verdict))];
    if let Some(slowest) = result.slowest()
        && let Some([time, memory]) = usage(slowest.cpu_ms, result.peak_memory(), slowest)
    {
        let bound = if result.cases.len() > 1 {
            "at most "
        } else {
            ""
        };
        parts.push(format!("{bound}{time}, {memory}"));
    }
    parts.push(paint(DIM, format!("sandbox: {}", report.sandbox)));
    parts.join(" · ")
}
