//! Measures whether a solution has surely become slower or larger than its old version.

use std::time::{Duration, Instant};

use judge_base::error::{Error, Result};
use judge_base::statistics::{Estimate, median};
use judge_base::units::{MIB, Size, Time};
use judge_engine::{Engine, Job, Timings};
use judge_model::report::Regression;

/// The chance that the gate fails a solution that is exactly at the threshold.
const RISK: f64 = 0.01;
/// A smaller growth of the total time is ignored, whatever its ratio.
const FLOOR_MS: f64 = 1.0;
/// Each case adds this much to [`FLOOR_MS`].
const FLOOR_MS_PER_CASE: f64 = 0.1;
/// A smaller growth of the memory is ignored, whatever its ratio.
const FLOOR_BYTES: f64 = (2 * MIB) as f64;

/// The rules by which a new version of a solution is timed against the old one.
pub struct Trial {
    /// The share by which a solution may get worse.
    pub threshold: f64,
    /// How long timing may go on, once it has had the rounds that an interval needs.
    pub budget: Duration,
}

/// What a [`Trial`] has found.
pub enum Outcome {
    /// The new version is surely slower or larger, or has failed a case.
    Worse(Regression),
    /// The time ran out before the trial was sure. The text gives the measurements.
    Undecided(String),
    /// The new version is surely within the threshold. The text gives the measurements.
    NoWorse(String),
    /// The old version has failed a case. The text says how.
    Untimed(String),
}

#[derive(Clone, Copy, PartialEq)]
enum Finding {
    Worse,
    NoWorse,
    Undecided,
}

/// How the time or the memory has changed from the old version to the new.
struct Change {
    estimate: Estimate,
    old_median: f64,
    new_median: f64,
    finding: Finding,
}

impl Change {
    fn ratio_text(&self) -> String {
        let Estimate {
            ratio, low, high, ..
        } = self.estimate;
        format!("{ratio:.2}× ({low:.2} to {high:.2})")
    }
}

impl Trial {
    /// Times two jobs against each other. Both must have passed every case before.
    pub fn run(&self, engine: &Engine, old: &Job, new: &Job) -> Result<Outcome> {
        let started = Instant::now();
        let floor_ms = FLOOR_MS + FLOOR_MS_PER_CASE * new.prepared.problem.cases.len() as f64;
        let changes = |old: &Timings, new: &Timings| {
            let time = self.change(&old.total_ms, &new.total_ms, floor_ms);
            let memory = self.change(&old.peak_bytes, &new.peak_bytes, FLOOR_BYTES);
            (time, memory)
        };
        let timings = engine.benchmark(&[old, new], |timings| {
            let (time, memory) = changes(&timings[0], &timings[1]);
            let findings = [time.finding, memory.finding];
            let is_decided =
                findings.contains(&Finding::Worse) || !findings.contains(&Finding::Undecided);
            let is_out_of_time = time.estimate.is_bounded && started.elapsed() > self.budget;
            timings[0].is_retired |= is_decided || is_out_of_time;
        })?;
        let old_timings = &timings[0];
        let new_timings = &timings[1];

        let result = new_timings.result(new);
        let worse = |message| Outcome::Worse(Regression::of(&result, message));
        if result.has_judge_error() {
            return Err(Error::judge(result.failure_summary()).context(result.title()));
        }
        if old_timings.has_failed {
            return Ok(Outcome::Untimed(old_timings.result(old).failure_summary()));
        }
        if new_timings.has_failed {
            let case = result.first_failure().map_or("", |case| &case.name);
            let verdict = result.verdict;
            return Ok(worse(format!(
                "passed {case} once, then got {verdict} on it"
            )));
        }
        let (time, memory) = changes(old_timings, new_timings);
        let time_text = format!(
            "{} the CPU time, from {} to {}",
            time.ratio_text(),
            Time::from_ms(time.old_median),
            Time::from_ms(time.new_median)
        );
        let memory_text = format!(
            "{} the memory, from {} to {}",
            memory.ratio_text(),
            Size(memory.old_median as u64),
            Size(memory.new_median as u64)
        );
        let both = format!("{time_text}; {memory_text}");
        Ok(match (time.finding, memory.finding) {
            (Finding::Worse, _) => worse(format!("is slower: {time_text}")),
            (_, Finding::Worse) => worse(format!("is larger: {memory_text}")),
            (Finding::NoWorse, Finding::NoWorse) => Outcome::NoWorse(both),
            _ => Outcome::Undecided(both),
        })
    }

    /// Compares the measurements of each round. A growth of less than `floor` is always allowed.
    fn change(&self, old: &[f64], new: &[f64], floor: f64) -> Change {
        let estimate = Estimate::of(old, new, RISK);
        let old_median = median(old.iter().copied());
        let allowed_ratio = 1.0 + self.threshold.max(floor / old_median.max(1e-9));
        let finding = if estimate.is_bounded && estimate.low > allowed_ratio {
            Finding::Worse
        } else if estimate.is_bounded && estimate.high <= allowed_ratio {
            Finding::NoWorse
        } else {
            Finding::Undecided
        };
        Change {
            estimate,
            old_median,
            new_median: median(new.iter().copied()),
            finding,
        }
    }
}
