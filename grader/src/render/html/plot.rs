//! Time and memory against input size, as SVG.

use std::collections::BTreeSet;

use askama::Template;
use judge_base::units::{Size, Time};
use judge_model::report::{CaseResult, SolutionResult};
use judge_model::verdict::Verdict;

use super::plain;
use super::scale::Scale;

const LEFT: i32 = 68;
const RIGHT: i32 = 548;
const TOP: i32 = 10;
const BOTTOM: i32 = 270;
/// The label of a limit is left out if it would cover that of another.
const LABEL_HEIGHT: i32 = 14;

/// As many as the style sheet has. Seven colours and five shapes tell 35 solutions apart.
const COLOURS: usize = 7;
/// Paths around the current point.
const SHAPES: [&str; 5] = [
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "m-3-3h6v6h-6z",
    "m0-4l4 7h-8z",
    "m-3.5-3.5l7 7m0-7l-7 7",
    "m0-4.5l4.5 4.5l-4.5 4.5l-4.5-4.5z",
];

#[derive(Template)]
#[template(path = "html/plots.html")]
pub struct Plots<'a> {
    results: Vec<&'a SolutionResult>,
    plots: [Plot; 2],
}

struct Plot {
    title: &'static str,
    /// Positions with their labels.
    across: Vec<(i32, String)>,
    up: Vec<(i32, String)>,
    limits: Vec<(i32, String)>,
    /// A path for each solution.
    series: Vec<String>,
}

struct Quantity {
    title: &'static str,
    /// What a case used, and its limit.
    of: fn(&CaseResult) -> [f64; 2],
    ticks: fn(&Scale) -> Vec<f64>,
    label: fn(f64) -> String,
}

const TIME: Quantity = Quantity {
    title: "CPU time",
    of: |case| [case.cpu_ms, case.time_limit_ms].map(|milliseconds| milliseconds.max(0.1)),
    ticks: Scale::decimal_ticks,
    label: |milliseconds| Time::from_ms(milliseconds).to_string().replace(".0 ", " "),
};

const MEMORY: Quantity = Quantity {
    title: "Memory",
    of: |case| [case.memory_bytes, case.memory_limit_bytes].map(|bytes| bytes.max(1 << 16) as f64),
    ticks: Scale::binary_ticks,
    label: |bytes| Size(bytes as u64).to_string(),
};

fn measured(result: &SolutionResult) -> impl Iterator<Item = &CaseResult> {
    result
        .cases
        .iter()
        .filter(|case| case.verdict != Verdict::Skip && case.memory_limit_bytes > 0)
}

fn input_size(case: &CaseResult) -> f64 {
    case.input_bytes.max(1) as f64
}

impl<'a> Plots<'a> {
    pub fn of(mut results: Vec<&'a SolutionResult>) -> Self {
        results.retain(|result| measured(result).next().is_some());
        Self {
            plots: [TIME, MEMORY].map(|quantity| Plot::of(&results, &quantity)),
            results,
        }
    }
}

impl Plot {
    fn of(results: &[&SolutionResult], quantity: &Quantity) -> Self {
        let cases = || results.iter().flat_map(|result| measured(result));
        let across = Scale::around(cases().map(input_size), 1.5, (LEFT.into(), RIGHT.into()));
        let up = Scale::around(
            cases().flat_map(quantity.of),
            2.0,
            (BOTTOM.into(), TOP.into()),
        );
        let series = results.iter().enumerate().map(|(index, result)| {
            // Points that fall on one pixel are drawn once.
            let points: BTreeSet<_> = measured(result)
                .map(|case| {
                    (
                        across.place(input_size(case)),
                        up.place((quantity.of)(case)[0]),
                    )
                })
                .collect();
            points
                .into_iter()
                .map(|(x, y)| format!("M{x} {y}{}", SHAPES[index % SHAPES.len()]))
                .collect()
        });

        let mut values: Vec<f64> = cases().map(|case| (quantity.of)(case)[1]).collect();
        values.sort_by(f64::total_cmp);
        values.dedup();
        let (mut limits, mut labelled) = (Vec::new(), i32::MAX);
        for value in values {
            let y = up.place(value);
            let has_room = y + LABEL_HEIGHT <= labelled;
            labelled = if has_room { y } else { labelled };
            limits.push((
                y,
                if has_room {
                    format!("limit {}", (quantity.label)(value))
                } else {
                    String::new()
                },
            ));
        }

        let sizes = across
            .binary_ticks()
            .into_iter()
            .filter(|&bytes| bytes >= 1.0);
        Self {
            title: quantity.title,
            across: sizes
                .map(|bytes| (across.place(bytes), (MEMORY.label)(bytes)))
                .collect(),
            up: (quantity.ticks)(&up)
                .into_iter()
                .map(|value| (up.place(value), (quantity.label)(value)))
                .collect(),
            limits,
            series: series.collect(),
        }
    }
}
