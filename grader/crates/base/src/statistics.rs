//! Estimates the ratio of two programs' times or scores, and how sure that is, from paired
//! measurements. docs/compare.md and docs/heuristics.md explain the methods.

use std::f64::consts::FRAC_PI_2;

/// The precision of the prior. This value makes the interval narrowest after few rounds, because
/// slow programs leave time for only a few.
const PRIOR_PRECISION: f64 = 0.05;
/// The factor by which the interval reaches each way while the data do not bound it yet.
const MAX_SPREAD: f64 = 1000.0;
/// Smaller measurements are raised to this, so that every ratio has a logarithm.
const MIN_MEASUREMENT: f64 = 1e-9;

/// The ratio of two programs' measurements, with its confidence interval.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// The best estimate. It is above 1 if the other program measures more than the base.
    pub ratio: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// The upper end of the interval.
    pub high: f64,
    /// Whether there were enough rounds to bound the interval. If not, its ends are arbitrary.
    pub is_bounded: bool,
}

impl Estimate {
    /// Estimates the geometric mean of `other / base` over the rounds.
    ///
    /// The interval is a confidence sequence: the chance that it misses the true ratio after *any*
    /// number of rounds is at most `risk`. So a caller may look after each round and stop at will,
    /// with no extra false alarms. The formula inverts the scale-free mixture likelihood ratio of
    /// the one-sample t-test.
    pub fn of(base: &[f64], other: &[f64], risk: f64) -> Self {
        let logs: Vec<f64> = base
            .iter()
            .zip(other)
            .map(|(base, other)| (other.max(MIN_MEASUREMENT) / base.max(MIN_MEASUREMENT)).ln())
            .collect();
        let rounds = logs.len().max(1) as f64;
        let mean = logs.iter().sum::<f64>() / rounds;
        let variance = logs.iter().map(|log| (log - mean).powi(2)).sum::<f64>() / rounds;
        let weight = rounds + PRIOR_PRECISION;
        let shrink = (risk * risk * PRIOR_PRECISION / weight).powf(1.0 / rounds);
        let denominator = shrink * weight - PRIOR_PRECISION;
        let radius = if denominator > 0.0 {
            (variance * (1.0 - shrink) * weight / denominator).sqrt()
        } else {
            f64::INFINITY
        };
        let spread = radius.exp().min(MAX_SPREAD);
        Self {
            ratio: mean.exp(),
            low: mean.exp() / spread,
            high: mean.exp() * spread,
            is_bounded: denominator > 0.0,
        }
    }

    /// Estimates the ratio of the means of `other` and `base`, from a fixed number of pairs that
    /// are not negative. Each pair is `[base, other]`.
    ///
    /// The interval is Student's, around the logarithm of the ratio, with the variance that the
    /// delta method gives. It misses the true ratio with a chance of about `risk`.
    pub fn of_means(pairs: &[[f64; 2]], risk: f64) -> Self {
        let count = pairs.len() as f64;
        let [base, other] = [0, 1].map(|side| {
            let sum: f64 = pairs.iter().map(|pair| pair[side]).sum();
            (sum / count).max(MIN_MEASUREMENT)
        });
        let is_bounded = pairs.len() > 1;
        let spread = if is_bounded {
            let deviation = |pair: &[f64; 2]| pair[1] / other - pair[0] / base;
            let squares: f64 = pairs.iter().map(|pair| deviation(pair).powi(2)).sum();
            let error = (squares / (count - 1.0) / count).sqrt();
            let radius = student_bound(pairs.len() - 1, risk) * error;
            radius.exp().min(MAX_SPREAD)
        } else {
            MAX_SPREAD
        };
        let ratio = other / base;
        Self {
            ratio,
            low: ratio / spread,
            high: ratio * spread,
            is_bounded,
        }
    }

    /// Returns the estimate of the reciprocal ratio.
    pub fn inverted(self) -> Self {
        Self {
            ratio: self.ratio.recip(),
            low: self.high.recip(),
            high: self.low.recip(),
            ..self
        }
    }

    /// Returns how far the interval reaches either way, as a fraction of the ratio.
    pub fn spread(&self) -> f64 {
        self.high / self.ratio - 1.0
    }

    /// Returns the estimate with each end of its interval moved outwards by a factor of `1 +
    /// share`.
    pub fn widened(self, share: f64) -> Self {
        Self {
            low: self.low / (1.0 + share),
            high: self.high * (1.0 + share),
            ..self
        }
    }
}

/// Returns the bound that the size of Student's t exceeds with the chance `risk`.
///
/// With t = √freedom · tan(angle), the density of the angle is proportional to a power of its
/// cosine. That is summed in small steps, from the far end inwards.
fn student_bound(freedom: usize, risk: f64) -> f64 {
    const STEPS: usize = 100_000;
    let freedom = freedom as f64;
    // With many degrees of freedom, nearly all of the weight is at small angles.
    let step = FRAC_PI_2.min(12.0 / freedom.sqrt()) / STEPS as f64;
    let angle = |index: usize| (index as f64 + 0.5) * step;
    let weight = |index: usize| angle(index).cos().powf(freedom - 1.0);
    let mut tail = risk * (0..STEPS).map(weight).sum::<f64>();
    let last = (0..STEPS).rev().find(|&index| {
        tail -= weight(index);
        tail <= 0.0
    });
    freedom.sqrt() * angle(last.unwrap_or(0)).tan()
}

/// Returns the middle value, or the mean of the middle two. The median of no values is 0.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    if values.is_empty() {
        return 0.0;
    }
    let lower = values[(values.len() - 1) / 2];
    let upper = values[values.len() / 2];
    (lower + upper) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn normal(random: &mut fastrand::Rng) -> f64 {
        (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos()
    }

    /// Counts in how many of 1,000 trials the interval leaves out 1 at some point of 100 rounds.
    fn alarms(ratio: f64, noise: fn(&mut fastrand::Rng) -> f64) -> usize {
        let mut random = fastrand::Rng::with_seed(7);
        let mut is_alarm = || {
            let base: Vec<f64> = (0..100).map(|_| noise(&mut random)).collect();
            let other: Vec<f64> = (0..100).map(|_| ratio * noise(&mut random)).collect();
            (1..=100)
                .map(|rounds| Estimate::of(&base[..rounds], &other[..rounds], 0.05))
                .any(|now| now.low > 1.0 || now.high < 1.0)
        };
        (0..1000).filter(|_| is_alarm()).count()
    }

    #[test]
    fn looking_after_every_round_keeps_false_alarms_within_the_risk() {
        assert!((1..=50).contains(&alarms(1.0, |random| (0.05 * normal(random)).exp())));
        assert!(
            alarms(1.0, |random| if random.u8(..10) == 0 {
                3.0
            } else {
                1.0 + 0.02 * random.f64()
            }) <= 50
        );
    }

    #[test]
    fn a_real_difference_is_found() {
        assert!(alarms(1.15, |random| (0.1 * normal(random)).exp()) >= 990);
    }

    #[test]
    fn the_bounds_are_those_of_the_tables_of_students_t() {
        for (freedom, bound) in [(1, 12.706), (4, 2.776), (30, 2.042), (100_000, 1.960)] {
            assert!((student_bound(freedom, 0.05) / bound - 1.0).abs() < 1e-3);
        }
    }

    #[test]
    fn a_ratio_of_means_is_missed_about_as_often_as_the_risk_says() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut misses = || {
            let pair = |_| {
                let size = 1.0 + 9.0 * random.f64();
                [1.0, 1.02].map(|factor| size * factor * (0.05 * normal(&mut random)).exp())
            };
            let estimate = Estimate::of_means(&Vec::from_iter((0..30).map(pair)), 0.1);
            !(estimate.low..=estimate.high).contains(&1.02)
        };
        let count = (0..300).filter(|_| misses()).count();
        assert!((15..=48).contains(&count), "{count}");
    }

    #[test]
    fn two_rounds_bound_nothing() {
        assert!(!Estimate::of(&[1.0, 1.0], &[9.0, 9.0], 0.025).is_bounded);
        assert!(Estimate::of(&[1.0, 1.0, 1.0], &[9.0, 9.1, 8.9], 0.025).low > 7.0);
    }

    #[test]
    fn the_median_of_an_even_count_is_between_the_middle_two() {
        assert_eq!(
            (median([4.0, 1.0, 2.0, 9.0]), median([3.0, 1.0, 2.0])),
            (3.0, 2.0)
        );
    }
}
