//! Draws the screen of `judge compare`.

use judge_base::text;
use judge_base::units::{Size, Time};
use judge_model::report::{ComparedPair, Comparison, Report, Speed};
use judge_model::verdict::Verdict;

use super::failure::heading;
use super::results::{Repeat, explanation, headline};
use super::{BAD, BOLD, DIM, DOUBTFUL, GOOD, Table, badge, paint, plain};

/// Draws a table of each solution's time against the first one's. Below it, each solution gets
/// either the reason why it failed, or the cases on which its time differs most.
pub fn draw(report: &Report, repeat: Repeat<'_>) -> Vec<String> {
    let Some(base) = report.results.first() else {
        return Vec::new();
    };
    let compared_pairs = report.compared_pairs();
    let pair_of = |index: usize| compared_pairs.iter().find(|pair| pair.index == index);
    let rounds = compared_pairs
        .iter()
        .map(|pair| pair.comparison.rounds)
        .max()
        .unwrap_or(0);
    let mut lines = vec![headline(
        report,
        format!(
            "{} · {}, {}",
            base.problem,
            text::count(base.cases.len(), "case"),
            text::count(rounds, "round")
        ),
    )];

    let mut table = Table::new("llrrrll");
    let interval = format!("{} interval", Comparison::confidence_level());
    table.header(["solution", "", "CPU time", "memory", "ratio", &interval, ""]);
    for (index, result) in report.results.iter().enumerate() {
        let mut cells = vec![plain(&result.solution), badge(result.verdict)];
        if result.verdict == Verdict::Ac {
            cells.push(Time::from_ms(result.total_cpu_ms()).to_string());
            cells.push(Size(result.peak_memory()).to_string());
            match pair_of(index) {
                Some(pair) => cells.extend(ratio(pair)),
                None => cells.push(paint(DIM, if index == 0 { "base" } else { "" })),
            }
        } else {
            // The columns of time, memory, ratio and interval stay empty.
            cells.extend(vec![String::new(); 4]);
            cells.push(paint(DIM, "not timed"));
        }
        table.row(cells);
    }
    lines.extend(table.lines("  "));

    for (index, result) in report.results.iter().enumerate() {
        if result.verdict != Verdict::Ac {
            lines.extend([String::new(), paint(BOLD, &result.solution)]);
            lines.extend(explanation(result, &|case| repeat(index, case)));
        } else if let Some(pair) = pair_of(index) {
            lines.extend([
                String::new(),
                heading(&format!(
                    "where {} differs most from {}",
                    result.solution, base.solution
                )),
            ]);
            lines.extend(largest_differences(pair).lines("    "));
        }
    }
    lines
}

/// Draws the cells for the ratio, its interval and what that shows.
fn ratio(pair: &ComparedPair<'_>) -> [String; 3] {
    let finding = pair.comparison.finding;
    let style = match finding {
        Speed::Faster => GOOD,
        Speed::Slower => BAD,
        Speed::Inconclusive => DOUBTFUL,
    };
    let [ratio, low, high] = pair.figures();
    [
        paint(BOLD, format!("{ratio}×")),
        format!("{low} to {high}"),
        paint(style.bold(), finding),
    ]
}

/// Returns a table of the cases on which the two times are furthest apart.
fn largest_differences(pair: &ComparedPair<'_>) -> Table {
    let mut table = Table::new("lr");
    for (base, other, ratio) in pair.largest_differences() {
        let [base_time, time] = [base, other].map(|case| Time::from_ms(case.cpu_ms).to_string());
        table.row([
            plain(&base.name),
            time,
            paint(DIM, "against"),
            base_time,
            ratio,
        ]);
    }
    table
}
