//! Draws how the totals of a class are spread.

use askama::Template;
use judge_base::text::people;
use judge_base::units::short;
use judge_model::report::Scoreboard;

const BARS: usize = 10;

/// The number of people in each tenth of the points.
#[derive(Template)]
#[template(path = "html/histogram.html")]
pub struct Histogram {
    counts: [usize; BARS],
    /// The total at which the last bar ends. That bar includes it.
    top: f64,
}

impl Histogram {
    /// Returns the histogram of the totals that are known, or `None` if there is nothing to draw.
    pub fn of(board: &Scoreboard<'_>) -> Option<Self> {
        let totals = || board.rows.iter().filter_map(|row| row.total);
        let top = totals().reduce(f64::max)?.max(board.max_total());
        let mut counts = [0; BARS];
        for total in totals() {
            let bar = short(total / top * BARS as f64, 6) as usize;
            counts[bar.min(BARS - 1)] += 1;
        }
        (top > 0.0).then_some(Self { counts, top })
    }

    /// Returns each bar's lowest total, its number of people, and its height in percent.
    fn bars(&self) -> impl Iterator<Item = (f64, usize, usize)> {
        let tallest = self.counts.into_iter().fold(1, usize::max);
        self.counts
            .into_iter()
            .enumerate()
            .map(move |(bar, count)| {
                let from = short(self.top / BARS as f64 * bar as f64, 2);
                (from, count, (count * 100).div_ceil(tallest))
            })
    }
}
