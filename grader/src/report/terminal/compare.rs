//! Draws `judge compare`.

use super::failure::heading;
use super::results::{Repeat, explanation, headline};
use super::{BAD, BOLD, DIM, DOUBTFUL, GOOD, Table, badge, paint, plain};
use crate::report::{Comparison, Report, SolutionResult, Speed};
use crate::text;
use crate::units::{Size, Time};
use crate::verdict::Verdict;

const CASES_SHOWN: usize = 3;

pub fn comparison(report: &Report, repeat: Repeat<'_>) -> Vec<String> {
    let Some(base) = report.results.first() else { return Vec::new() };
    let comparisons = report.comparisons.as_deref().unwrap_or_default();
    let compared =
        |result: &SolutionResult| comparisons.iter().find(|comparison| comparison.solution == result.solution);
    let rounds = comparisons.iter().map(|comparison| comparison.rounds).max().unwrap_or(0);
    let mut lines = vec![headline(
        report,
        format!("{} · {}, {}", base.problem, text::count(base.cases.len(), "case"), text::count(rounds, "round")),
    )];

    let mut table = Table::new("llrrrll");
    table.header(["solution", "", "CPU time", "memory", "ratio", "interval", ""]);
    for (index, result) in report.results.iter().enumerate() {
        let usage = [Time::from_ms(result.total_cpu_ms()).to_string(), Size(result.peak_memory()).to_string()];
        let cells = match compared(result).filter(|_| index > 0) {
            _ if result.verdict != Verdict::Ac => {
                vec![String::new(); 4].into_iter().chain([paint(DIM, "not timed")]).collect()
            }
            Some(comparison) => [&usage[..], &ratio(comparison)].concat(),
            None => [&usage[..], &[paint(DIM, if index == 0 { "base" } else { "" })]].concat(),
        };
        table.row([plain(&result.solution), badge(result.verdict)].into_iter().chain(cells));
    }
    lines.extend(table.lines("  "));

    for (index, result) in report.results.iter().enumerate() {
        if result.verdict != Verdict::Ac {
            lines.extend([String::new(), paint(BOLD, &result.solution)]);
            lines.extend(explanation(result, &|case| repeat(index, case)));
        } else if index > 0 && compared(result).is_some() {
            lines.extend([
                String::new(),
                heading(&format!("where {} differs most from {}", result.solution, base.solution)),
            ]);
            lines.extend(largest_differences(base, result).lines("    "));
        }
    }
    lines
}

fn ratio(comparison: &Comparison) -> [String; 3] {
    let style = match comparison.finding {
        Speed::Faster => GOOD,
        Speed::Slower => BAD,
        Speed::Inconclusive => DOUBTFUL,
    };
    let digits = if comparison.low < 0.1 { 3 } else { 2 };
    [
        paint(BOLD, format!("{:.digits$}×", comparison.ratio)),
        format!("{:.digits$} to {:.digits$}", comparison.low, comparison.high),
        paint(style.bold(), comparison.finding),
    ]
}

fn largest_differences(base: &SolutionResult, other: &SolutionResult) -> Table {
    let mut pairs: Vec<_> = base.cases.iter().zip(&other.cases).collect();
    pairs.sort_by(|a, b| (b.0.cpu_ms - b.1.cpu_ms).abs().total_cmp(&(a.0.cpu_ms - a.1.cpu_ms).abs()));
    let mut table = Table::new("lr");
    for (base, other) in pairs.into_iter().take(CASES_SHOWN) {
        let ratio = format!("{:.2}×", other.cpu_ms / base.cpu_ms.max(1e-3));
        table.row([
            plain(&base.name),
            Time::from_ms(other.cpu_ms).to_string(),
            paint(DIM, "against"),
            Time::from_ms(base.cpu_ms).to_string(),
            ratio,
        ]);
    }
    table
}
