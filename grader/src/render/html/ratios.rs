//! Draws what `judge compare` found: each ratio with its interval, on one axis.

use askama::Template;
use judge_base::units::short;
use judge_model::report::{ComparedPair, Comparison, Report};

use super::scale::Scale;
use super::{count, plain};

/// The width of the axis, in the units of the SVG.
const WIDTH: f64 = 360.0;
/// Smaller ratios are drawn as this one, because a logarithmic axis has no place for zero.
const MIN_RATIO: f64 = 1e-6;

/// The table of each solution's time or score against the base's.
#[derive(Template)]
#[template(path = "html/ratios.html")]
pub struct Ratios<'a> {
    compared_pairs: Vec<ComparedPair<'a>>,
    scale: Scale,
}

impl<'a> Ratios<'a> {
    /// Returns the table for a report, or `None` if the report compares nothing.
    pub fn of(report: &'a Report) -> Option<Self> {
        let compared_pairs = report.compared_pairs();
        if compared_pairs.is_empty() {
            return None;
        }
        let ends = compared_pairs
            .iter()
            .flat_map(|pair| [pair.comparison.low, pair.comparison.high]);
        let ends = ends.chain([1.0]).map(|ratio| ratio.max(MIN_RATIO));
        // Scores often differ by less than a percent, so their margin follows the intervals.
        let margin = match compared_pairs[0].base.objective {
            Some(_) => {
                let reach = ends.clone().map(|end| end.ln().abs()).fold(1e-3, f64::max);
                (reach / 4.0).exp()
            }
            None => 1.25,
        };
        let scale = Scale::around(ends, margin, (0.0, WIDTH));
        Some(Self {
            compared_pairs,
            scale,
        })
    }

    /// Returns the horizontal position of a ratio.
    fn place(&self, ratio: impl std::borrow::Borrow<f64>) -> i32 {
        self.scale.place(ratio.borrow().max(MIN_RATIO))
    }

    /// Returns the position and the value of each labelled point of the axis.
    fn ticks(&self) -> Vec<(i32, f64)> {
        let mut ticks = self.scale.decimal_ticks();
        if ticks.len() == 1 && self.compared_pairs[0].base.objective.is_some() {
            ticks = self.scale.ticks_around_one();
        }
        ticks
            .into_iter()
            .map(|ratio| (self.place(ratio), short(ratio, 3)))
            .collect()
    }
}
