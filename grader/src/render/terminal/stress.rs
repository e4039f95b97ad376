//! Draws the screen of `judge stress`.

use judge_model::report::Report;
use judge_model::verdict::Verdict;

use super::failure::heading;
use super::results::{Repeat, explanation, headline};
use super::{GOOD, paint, plain};

/// Shows how the solution failed and where that input was saved, or says that it did not fail.
pub fn draw(report: &Report, repeat: Repeat<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    for result in &report.results {
        lines.push(headline(
            report,
            format!("{} · {}", result.problem, result.solution),
        ));
        lines.extend(explanation(result, &|case| repeat(0, case)));
        if result.verdict == Verdict::Ac {
            lines.push(paint(GOOD.bold(), "no failing input found"));
        }
    }
    // A command that keeps the case names its files already.
    let mut cases = report.results.iter().flat_map(|result| &result.cases);
    if let Some(files) = &report.counterexample
        && cases.all(|case| repeat(0, case).is_empty())
    {
        lines.extend([
            heading("kept as"),
            format!("    {}", plain(&files.input)),
            format!("    {}", plain(&files.answer)),
            String::new(),
        ]);
    }
    lines
}
