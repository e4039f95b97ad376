//! A logarithmic axis. Times and sizes span many powers of ten, and the limit must fit beside them.

pub struct Scale {
    low: f64,
    high: f64,
    /// Where `low` and `high` are drawn.
    ends: (f64, f64),
}

impl Scale {
    const MAX_TICKS: usize = 7;

    /// Holds all the values, which are positive, with `margin` times as much on either side.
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

    pub fn place(&self, value: f64) -> i32 {
        let share = (value / self.low).ln() / (self.high / self.low).ln();
        (self.ends.0 + share * (self.ends.1 - self.ends.0)).round() as i32
    }

    /// Powers of two, for sizes and ratios.
    pub fn binary_ticks(&self) -> Vec<f64> {
        self.first_that_fits([1, 2, 5, 10].map(|step| {
            (-20 / step..=50 / step)
                .map(|n| 2f64.powi(n * step))
                .collect()
        }))
    }

    pub fn decimal_ticks(&self) -> Vec<f64> {
        let decades = |steps: &[f64]| {
            (-3..9)
                .flat_map(|n| steps.iter().map(move |step| step * 10f64.powi(n)))
                .collect()
        };
        self.first_that_fits([decades(&[1.0, 2.0, 5.0]), decades(&[1.0])])
    }

    fn first_that_fits<const N: usize>(&self, mut choices: [Vec<f64>; N]) -> Vec<f64> {
        choices
            .iter_mut()
            .for_each(|ticks| ticks.retain(|tick| (self.low..=self.high).contains(tick)));
        let overrides = choices
            .iter()
            .position(|ticks| ticks.len() <= Self::MAX_TICKS);
        std::mem::take(&mut choices[overrides.unwrap_or(N - 1)])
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
