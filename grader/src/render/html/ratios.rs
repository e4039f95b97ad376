//! What `judge compare` found: each ratio with its interval, on one axis.

use askama::Template;

use super::scale::Scale;
use super::{count, plain, time};
use crate::report::{Contest, Report};
use crate::units::short;

const WIDTH: f64 = 360.0;

#[derive(Template)]
#[template(path = "html/ratios.html")]
pub struct Ratios<'a> {
    contests: Vec<Contest<'a>>,
    scale: Scale,
}

impl<'a> Ratios<'a> {
    pub fn of(report: &'a Report) -> Option<Self> {
        let contests = report.contests();
        let ends = contests
            .iter()
            .flat_map(|contest| [contest.comparison.low, contest.comparison.high]);
        let scale = Scale::around(
            ends.chain([1.0]).map(|ratio| ratio.max(1e-6)),
            1.25,
            (0.0, WIDTH),
        );
        (!contests.is_empty()).then_some(Self { contests, scale })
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
