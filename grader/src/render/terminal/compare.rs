//! Draws the screen of `judge compare`.

use judge_base::text;
use judge_base::units::{Size, Time};
use judge_model::report::{ComparedPair, Comparison, Finding, Report, SolutionResult};
use judge_model::verdict::Verdict;

use super::failure::heading;
use super::results::{Repeat, explanation, headline, score_cell};
use super::{BAD, BOLD, DIM, DOUBTFUL, GOOD, Table, badge, paint, plain};

/// Draws a table of each solution's time or score against the first one's. Below it come the reason
/// why a solution failed, and the cases on which it differs most.
pub fn draw(report: &Report, repeat: Repeat<'_>) -> Vec<String> {
    let Some(base) = report.results.first() else {
        return Vec::new();
    };
    let compared_pairs = report.compared_pairs();
    let pair_of = |index: usize| compared_pairs.iter().find(|pair| pair.index == index);
    let (method, [measure, memory], left_out) = match base.objective {
        Some(objective) => (objective.meaning().into(), ["score", ""], "not compared"),
        None => {
            let rounds = compared_pairs.iter().map(|pair| pair.comparison.rounds);
            let rounds = text::count(rounds.max().unwrap_or(0), "round");
            (rounds, ["CPU time", "memory"], "not timed")
        }
    };
    let cases = text::count(base.cases.len(), "case");
    let title = format!("{} · {cases}, {method}", base.problem);
    let mut lines = vec![headline(report, title)];

    let mut table = Table::new("llrrrll");
    let interval = format!("{} interval", Comparison::confidence_level());
    table.header(["solution", "", measure, memory, "ratio", &interval, ""]);
    for (index, result) in report.results.iter().enumerate() {
        let mut cells = vec![plain(&result.solution), badge(result.verdict)];
        if result.is_comparable() {
            cells.extend(measures(result));
            match pair_of(index) {
                Some(pair) => cells.extend(ratio(pair)),
                None => cells.push(paint(DIM, if index == 0 { "base" } else { "" })),
            }
        } else {
            // The columns of the measures, the ratio and the interval stay empty.
            cells.extend(vec![String::new(); 4]);
            cells.push(paint(DIM, left_out));
        }
        table.row(cells);
    }
    lines.extend(table.lines("  "));

    for (index, result) in report.results.iter().enumerate() {
        if result.verdict != Verdict::Ac {
            lines.extend([String::new(), paint(BOLD, &result.solution)]);
            lines.extend(explanation(result, &|case| repeat(index, case)));
        }
        if let Some(pair) = pair_of(index) {
            if lines.last().is_some_and(|line| !line.is_empty()) {
                lines.push(String::new());
            }
            let title = format!(
                "where {} differs most from {}",
                result.solution, base.solution
            );
            lines.push(heading(&title));
            lines.extend(largest_differences(pair).lines("    "));
            if base.objective.is_some() {
                lines.push(format!("    {}", pair.tally()));
            }
        }
    }
    lines
}

/// Draws the cells for the time and the memory, or for the score.
fn measures(result: &SolutionResult) -> [String; 2] {
    match result.objective {
        Some(_) => [score_cell(result), String::new()],
        None => [
            Time::from_ms(result.total_cpu_ms()).to_string(),
            Size(result.peak_memory()).to_string(),
        ],
    }
}

/// Draws the cells for the ratio, its interval and what that shows.
fn ratio(pair: &ComparedPair<'_>) -> [String; 3] {
    let finding = pair.comparison.finding;
    let style = match finding {
        Finding::Faster | Finding::Better => GOOD,
        Finding::Slower | Finding::Worse => BAD,
        Finding::Inconclusive => DOUBTFUL,
    };
    let [ratio, low, high] = pair.figures();
    [
        paint(BOLD, format!("{ratio}×")),
        format!("{low} to {high}"),
        paint(style.bold(), finding),
    ]
}

/// Returns a table of the cases on which the two times or scores are furthest apart.
fn largest_differences(pair: &ComparedPair<'_>) -> Table {
    let mut table = Table::new("lr");
    for difference in pair.largest_differences() {
        table.row([
            plain(difference.case),
            difference.other,
            paint(DIM, "against"),
            difference.base,
            difference.ratio,
        ]);
    }
    table
}
