//! Plots time and memory against input size, as SVG.

use std::collections::BTreeSet;

use askama::Template;
use judge_base::units::{Size, Time};
use judge_model::report::{CaseResult, SolutionResult};
use judge_model::verdict::Verdict;

use super::plain;
use super::scale::Scale;

// These are the edges of the plotting area, in the units of the SVG.
const LEFT: i32 = 68;
const RIGHT: i32 = 548;
const TOP: i32 = 10;
const BOTTOM: i32 = 270;
/// The height of a limit's label. A label is left out if it would cover that of another limit.
const LABEL_HEIGHT: i32 = 14;

// Smaller values are drawn as these, because a logarithmic axis has no place for zero.
const MIN_MILLISECONDS: f64 = 0.1;
const MIN_BYTES: u64 = 1 << 16;

/// The number of colours that the style sheet has for solutions. With five shapes, seven colours
/// tell 35 solutions apart.
const COLOURS: usize = 7;
/// The shapes of the points, as SVG paths around the current position.
const SHAPES: [&str; 5] = [
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "m-3-3h6v6h-6z",
    "m0-4l4 7h-8z",
    "m-3.5-3.5l7 7m0-7l-7 7",
    "m0-4.5l4.5 4.5l-4.5 4.5l-4.5-4.5z",
];

/// The plots of time and of memory for one problem, with a legend of its solutions.
#[derive(Template)]
#[template(path = "html/plots.html")]
pub struct Plots<'a> {
    results: Vec<&'a SolutionResult>,
    plots: [Plot; 2],
}

/// One plot, with everything placed in the units of the SVG.
struct Plot {
    title: &'static str,
    /// The position and the label of each tick of the horizontal axis.
    x_ticks: Vec<(i32, String)>,
    /// The position and the label of each tick of the vertical axis.
    y_ticks: Vec<(i32, String)>,
    /// The height and the label of the line for each limit.
    limits: Vec<(i32, String)>,
    /// For each solution, an SVG path that draws all of its points.
    series: Vec<String>,
}

/// What a plot shows on its vertical axis.
struct Quantity {
    title: &'static str,
    /// Returns how much a case used.
    used: fn(&CaseResult) -> f64,
    /// Returns how much a case was allowed to use.
    limit: fn(&CaseResult) -> f64,
    /// Chooses the values that the axis labels.
    ticks: fn(&Scale) -> Vec<f64>,
    /// Formats a value for the axis.
    label: fn(f64) -> String,
}

const TIME: Quantity = Quantity {
    title: "CPU time",
    used: |case| case.cpu_ms.max(MIN_MILLISECONDS),
    limit: |case| case.time_limit_ms.max(MIN_MILLISECONDS),
    ticks: Scale::decimal_ticks,
    label: |milliseconds| Time::from_ms(milliseconds).to_string().replace(".0 ", " "),
};

const MEMORY: Quantity = Quantity {
    title: "Memory",
    used: |case| case.memory_bytes.max(MIN_BYTES) as f64,
    limit: |case| case.memory_limit_bytes.max(MIN_BYTES) as f64,
    ticks: Scale::binary_ticks,
    label: |bytes| Size(bytes as u64).to_string(),
};

/// Returns the cases of a result that ran, and so have measurements.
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
    /// Returns the plots of these results. A solution that ran no case is left out.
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
        let x_scale = Scale::around(cases().map(input_size), 1.5, (LEFT.into(), RIGHT.into()));
        let y_scale = Scale::around(
            cases().flat_map(|case| [(quantity.used)(case), (quantity.limit)(case)]),
            2.0,
            (BOTTOM.into(), TOP.into()),
        );
        let series = results.iter().enumerate().map(|(index, result)| {
            // Points that fall on one pixel are drawn once.
            let points: BTreeSet<_> = measured(result)
                .map(|case| {
                    (
                        x_scale.place(input_size(case)),
                        y_scale.place((quantity.used)(case)),
                    )
                })
                .collect();
            points
                .into_iter()
                .map(|(x, y)| format!("M{x} {y}{}", SHAPES[index % SHAPES.len()]))
                .collect()
        });

        let mut values: Vec<f64> = cases().map(quantity.limit).collect();
        values.sort_by(f64::total_cmp);
        values.dedup();
        let mut limits = Vec::new();
        let mut last_label_y = i32::MAX;
        for value in values {
            let y = y_scale.place(value);
            let mut label = String::new();
            if y + LABEL_HEIGHT <= last_label_y {
                last_label_y = y;
                label = format!("limit {}", (quantity.label)(value));
            }
            limits.push((y, label));
        }

        let sizes = x_scale
            .binary_ticks()
            .into_iter()
            .filter(|&bytes| bytes >= 1.0);
        Self {
            title: quantity.title,
            x_ticks: sizes
                .map(|bytes| (x_scale.place(bytes), (MEMORY.label)(bytes)))
                .collect(),
            y_ticks: (quantity.ticks)(&y_scale)
                .into_iter()
                .map(|value| (y_scale.place(value), (quantity.label)(value)))
                .collect(),
            limits,
            series: series.collect(),
        }
    }
}
