//! A logarithmic axis. Times and sizes span many powers of ten, and their limit must fit on the
//! same axis.

/// A mapping from positive values to positions on an axis.
pub struct Scale {
    low: f64,
    high: f64,
    /// The positions at which `low` and `high` are drawn.
    ends: (f64, f64),
}

impl Scale {
    const MAX_TICKS: usize = 7;

    /// Returns an axis that holds all the values, which must be positive. It reaches a factor of
    /// `margin` beyond them on either side, and is drawn between the positions `ends`.
    pub fn around(values: impl Iterator<Item = f64>, margin: f64, ends: (f64, f64)) -> Self {
        let (low, high) = values.fold((f64::MAX, f64::MIN_POSITIVE), |(low, high), value| {
            (low.min(value), high.max(value))
        });
        Self {
            low: low.min(high) / margin,
            high: high * margin,
            ends,
        }
    }

    /// Returns the position of a value, rounded to a whole unit.
    pub fn place(&self, value: f64) -> i32 {
        let share = (value / self.low).ln() / (self.high / self.low).ln();
        (self.ends.0 + share * (self.ends.1 - self.ends.0)).round() as i32
    }

    /// Returns the powers of two at which to label an axis of sizes.
    pub fn binary_ticks(&self) -> Vec<f64> {
        self.first_that_fits([1, 2, 5, 10].map(|step| {
            (-20 / step..=50 / step)
                .map(|n| 2f64.powi(n * step))
                .collect()
        }))
    }

    /// Returns the round decimal numbers at which to label an axis of times or ratios.
    pub fn decimal_ticks(&self) -> Vec<f64> {
        let decades = |steps: &[f64]| {
            (-3..9)
                .flat_map(|n| steps.iter().map(move |step| step * 10f64.powi(n)))
                .collect()
        };
        self.first_that_fits([decades(&[1.0, 2.0, 5.0]), decades(&[1.0])])
    }

    /// Returns evenly spaced numbers around 1, at which to label an axis of ratios near it.
    pub fn ticks_around_one(&self) -> Vec<f64> {
        let steps = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2];
        self.first_that_fits(
            steps.map(|step| (-9..=9).map(|n| 1.0 + f64::from(n) * step).collect()),
        )
    }

    /// Returns the first of `choices` that has few enough ticks within the axis, or else the last.
    fn first_that_fits<const N: usize>(&self, mut choices: [Vec<f64>; N]) -> Vec<f64> {
        for ticks in &mut choices {
            ticks.retain(|tick| (self.low..=self.high).contains(tick));
        }
        let fitting = choices
            .iter()
            .position(|ticks| ticks.len() <= Self::MAX_TICKS);
        std::mem::take(&mut choices[fitting.unwrap_or(N - 1)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_factors_are_equally_far_apart() {
        let scale = Scale::around([100.0, 10.0].into_iter(), 10.0, (300.0, 0.0));
        assert_eq!(
            [1.0, 10.0, 100.0, 1000.0].map(|value| scale.place(value)),
            [300, 200, 100, 0]
        );
        assert_eq!(scale.decimal_ticks(), [1.0, 10.0, 100.0, 1000.0]);
        assert_eq!(scale.binary_ticks(), [1.0, 4.0, 16.0, 64.0, 256.0]);
    }
}
