//! Whether a solution has become surely slower or larger than its old self.

use std::time::{Duration, Instant};

use judge_base::error::{Error, Result};
use judge_base::statistics::{Estimate, median};
use judge_base::units::{MIB, Size, Time};
use judge_engine::{Engine, Job, Timings};
use judge_model::report::Regression;

/// The chance, for a solution that is exactly at the threshold, that the gate fails it.
const RISK: f64 = 0.01;
/// Differences that are too small to act on, whatever their ratio.
const FLOOR_MS: f64 = 1.0;
const FLOOR_MS_A_CASE: f64 = 0.1;
const FLOOR_BYTES: f64 = (2 * MIB) as f64;

pub struct Trial {
    /// The share by which a solution may get worse.
    pub threshold: f64,
    pub budget: Duration,
}

pub enum Outcome {
    Worse(Regression),
    /// With what was measured.
    Undecided(String),
    NoWorse(String),
    /// With how the old solution failed.
    Untimed(String),
}

impl Trial {
    /// Both jobs have passed every case.
    pub fn run(&self, engine: &Engine, old: &Job, new: &Job) -> Result<Outcome> {
        let (started, limit) = (Instant::now(), 1.0 + self.threshold);
        let floors = [
            FLOOR_MS + FLOOR_MS_A_CASE * new.prepared.problem.cases.len() as f64,
            FLOOR_BYTES,
        ];
        // For time and for memory: the estimate, and both medians.
        let figures = |timings: &[Timings]| {
            [
                [&timings[0].total_ms, &timings[1].total_ms],
                [&timings[0].peak_bytes, &timings[1].peak_bytes],
            ]
            .map(|[old, new]| {
                (
                    Estimate::of(old, new, RISK),
                    median(old.iter().copied()),
                    median(new.iter().copied()),
                )
            })
        };
        // `Some(true)` is surely worse, and `Some(false)` surely not.
        let findings = |timings: &[Timings]| -> Vec<Option<bool>> {
            let decide = |((estimate, old, _), floor): ((Estimate, f64, f64), f64)| {
                let allowed = limit.max(1.0 + floor / old.max(1e-9));
                (estimate.is_bounded && (estimate.low > allowed || estimate.high <= allowed))
                    .then_some(estimate.low > allowed)
            };
            figures(timings)
                .into_iter()
                .zip(floors)
                .map(decide)
                .collect()
        };
        let timings = engine.benchmark(&[old, new], |timings| {
            let (findings, is_out_of_time) = (
                findings(timings),
                figures(timings)[0].0.is_bounded && started.elapsed() > self.budget,
            );
            timings[0].is_retired |=
                findings.contains(&Some(true)) || !findings.contains(&None) || is_out_of_time;
        })?;

        let result = timings[1].result(new);
        if result.has_judge_error() {
            return Err(Error::judge(result.failure_summary()).context(result.title()));
        } else if timings[0].has_failed {
            return Ok(Outcome::Untimed(timings[0].result(old).failure_summary()));
        } else if timings[1].has_failed {
            let case = result.first_failure().map_or("", |case| &case.name);
            return Ok(Outcome::Worse(Regression::of(
                &result,
                format!("passed {case} once, then got {} on it", result.verdict),
            )));
        }
        let [(time, old_ms, new_ms), (memory, old_bytes, new_bytes)] = figures(&timings);
        let show = |estimate: Estimate| {
            format!(
                "{:.2}× ({:.2} to {:.2})",
                estimate.ratio, estimate.low, estimate.high
            )
        };
        let time = format!(
            "{} the CPU time, from {} to {}",
            show(time),
            Time::from_ms(old_ms),
            Time::from_ms(new_ms)
        );
        let memory = format!(
            "{} the memory, from {} to {}",
            show(memory),
            Size(old_bytes as u64),
            Size(new_bytes as u64)
        );
        Ok(match findings(&timings)[..] {
            [Some(true), _] => {
                Outcome::Worse(Regression::of(&result, format!("is slower: {time}")))
            }
            [_, Some(true)] => {
                Outcome::Worse(Regression::of(&result, format!("is larger: {memory}")))
            }
            [Some(false), Some(false)] => Outcome::NoWorse(format!("{time}; {memory}")),
            _ => Outcome::Undecided(format!("{time}; {memory}")),
        })
    }
}
