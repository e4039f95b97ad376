//! What `judge compare` found: each ratio with its interval, on one axis.

use askama::Template;
use judge_base::units::short;
use judge_model::report::{ComparedPair, Report};

use super::scale::Scale;
use super::{count, plain, time};

const WIDTH: f64 = 360.0;

#[derive(Template)]
#[template(path = "html/ratios.html")]
pub struct Ratios<'a> {
    compared_pairs: Vec<ComparedPair<'a>>,
    scale: Scale,
}

impl<'a> Ratios<'a> {
    pub fn of(report: &'a Report) -> Option<Self> {
        let compared_pairs = report.compared_pairs();
        let ends = compared_pairs
            .iter()
            .flat_map(|pair| [pair.comparison.low, pair.comparison.high]);
        let scale = Scale::around(
            ends.chain([1.0]).map(|ratio| ratio.max(1e-6)),
            1.25,
            (0.0, WIDTH),
        );
        (!compared_pairs.is_empty()).then_some(Self {
            compared_pairs,
            scale,
        })
    }

    fn place(&self, ratio: impl std::borrow::Borrow<f64>) -> i32 {
        self.scale.place(ratio.borrow().max(1e-6))
    }

    fn ticks(&self) -> Vec<(i32, f64)> {
        self.scale
            .decimal_ticks()
            .into_iter()
            .map(|ratio| (self.place(ratio), short(ratio, 3)))
            .collect()
    }
}
