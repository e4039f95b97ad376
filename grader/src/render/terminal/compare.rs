//! Draws `judge compare`.

use judge_base::text;
use judge_base::units::{Size, Time};
use judge_model::report::{ComparedPair, Report, Speed};
use judge_model::verdict::Verdict;

use super::failure::heading;
use super::results::{Repeat, explanation, headline};
use super::{BAD, BOLD, DIM, DOUBTFUL, GOOD, Table, badge, paint, plain};

pub fn comparison(report: &Report, repeat: Repeat<'_>) -> Vec<String> {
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
    table.header([
        "solution", "", "CPU time", "memory", "ratio", "interval", "",
    ]);
    for (index, result) in report.results.iter().enumerate() {
        let usage = [
            Time::from_ms(result.total_cpu_ms()).to_string(),
            Size(result.peak_memory()).to_string(),
        ];
        let cells = match pair_of(index) {
            _ if result.verdict != Verdict::Ac => vec![String::new(); 4]
                .into_iter()
                .chain([paint(DIM, "not timed")])
                .collect(),
            Some(pair) => [&usage[..], &ratio(pair)].concat(),
            None => [
                &usage[..],
                &[paint(DIM, if index == 0 { "base" } else { "" })],
            ]
            .concat(),
        };
        table.row(
            [plain(&result.solution), badge(result.verdict)]
                .into_iter()
                .chain(cells),
        );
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
