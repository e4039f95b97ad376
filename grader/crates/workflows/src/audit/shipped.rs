//! Learns from the solutions that a problem ships: which time limits would do, and which wrong
//! solutions the tests only just catch.

use std::sync::Arc;
use std::time::Duration;

use judge_base::error::{ErrorKind, Result};
use judge_base::text;
use judge_base::units::{milliseconds, short};
use judge_engine::{CachePolicy, Job, JudgeOptions, PreparedProblem};
use judge_model::problem::Expected;
use judge_model::report::{CaseResult, SolutionResult, SolutionTime, TimeRange};
use judge_model::verdict::Verdict;

use super::trial::{self, Trial};
use super::{Auditor, MAX_NAMED};
use crate::gate::warnings::{SLOW_MARGIN, TIME_MARGIN};
use crate::{NamedSolution, check};

/// Solutions may run for this many time limits, so that the range can reach past the present one.
const REACH: u32 = 6;
/// The shares of the remaining time that timing and counting may take.
const TIMING_SHARE: f64 = 0.5;
const COUNTING_SHARE: f64 = 0.25;

fn is_slow(expected: &Expected) -> bool {
    expected.only_verdict() == Some(Verdict::Tle)
}

impl Auditor<'_> {
    /// Judges the shipped solutions that are wanted. It notes those for which there is no toolchain or
    /// no time.
    fn judge_shipped(
        &mut self,
        is_wanted: fn(&Expected) -> bool,
        prepared: &Arc<PreparedProblem>,
        trial: &Trial,
    ) -> Result<Vec<SolutionResult>> {
        let mut jobs = Vec::new();
        for (NamedSolution { name, source }, expected) in check::solutions_of(&prepared.problem) {
            match self
                .engine
                .builder()
                .resolve(&prepared.problem.task.apply_overrides(&source))
            {
                _ if !is_wanted(&expected) => {}
                Ok(build_plan) => jobs.push(Job {
                    prepared: prepared.clone(),
                    name,
                    build_plan,
                }),
                Err(error) if error.kind == ErrorKind::MissingToolchain => {
                    self.session
                        .warn_once(&format!("{name} is left out: {}", error.message));
                }
                Err(error) => return Err(error),
            }
        }
        let results = trial::judge(&self.engine, jobs.iter().cloned().map(Ok), trial)?;
        let has_run = |job: &&Job| {
            results
                .iter()
                .any(|it| it.solution == job.name && (!it.incomplete || it.slowest().is_some()))
        };
        let left: Vec<&str> = jobs
            .iter()
            .filter(|job| !has_run(job))
            .map(|job| &*job.name)
            .collect();
        if !left.is_empty() {
            self.notes.push(format!(
                "there was no time for {}",
                text::list(&left, MAX_NAMED)
            ));
        }
        Ok(results)
    }

    /// Times the accepted and the slow solutions past the limit.
    pub(super) fn time_range(&mut self) -> Result<Option<TimeRange>> {
        // A slow solution most likely reaches the end of its time on a large input, and then it is done.
        let mut cases = Vec::from_iter(self.problem().cases.iter().rev().cloned());
        let current: Duration = cases
            .iter()
            .map(|case| case.settings.limits.time)
            .max()
            .unwrap_or_default();
        cases
            .iter_mut()
            .for_each(|case| case.settings.limits.time *= REACH);
        let prepared = self.prepared.with_cases(cases);
        let options = JudgeOptions {
            kill_time_factor: 1.0,
            cache_policy: CachePolicy::ReadWrite,
            reruns_alone: false,
            ..JudgeOptions::default()
        };
        let trial = Trial {
            options,
            enough_failures: 1,
            deadline: self.after_share(TIMING_SHARE),
        };
        let accepted = self.judge_shipped(Expected::is_right, &prepared, &trial)?;
        let slow = self.judge_shipped(is_slow, &prepared, &trial)?;

        let reach_ms = milliseconds(current * REACH);
        let mut solutions = Vec::new();
        for (result, is_slow) in accepted
            .iter()
            .map(|it| (it, false))
            .chain(slow.iter().map(|it| (it, true)))
        {
            let is_wrong =
                |case: &&CaseResult| case.verdict.is_failure() && case.verdict != Verdict::Tle;
            if !is_slow
                && (result.verdict == Verdict::Ce || result.cases.iter().any(|it| is_wrong(&it)))
            {
                self.findings.push(format!(
                    "{} is shipped as right, but gets {}",
                    result.solution,
                    result.failure_summary()
                ));
            } else {
                solutions.extend(time_of(result, is_slow, reach_ms));
            }
        }
        let times = |is_slow| {
            solutions
                .iter()
                .filter(move |it| it.slow == is_slow)
                .map(|it| it.cpu_ms)
        };
        let Some(slowest) = times(false).reduce(f64::max) else {
            self.findings
                .push("no accepted solution could be timed".into());
            return Ok(None);
        };
        let range = TimeRange {
            low_ms: short(slowest / TIME_MARGIN, 1),
            high_ms: times(true)
                .reduce(f64::min)
                .map(|fastest| short(fastest / SLOW_MARGIN, 1)),
            current_ms: milliseconds(current),
            solutions,
        };
        if !self
            .problem()
            .shipped
            .iter()
            .any(|it| is_slow(&it.expected))
        {
            self.notes.push(
                "no solution is shipped as too slow, so nothing bounds the time limit from above"
                    .into(),
            );
        }
        if !range.holds_current() {
            self.findings
                .push(format!("the time limit lacks a margin: {}", range.advice()));
        }
        Ok(Some(range))
    }

    /// Finds the wrong solutions that fewer than two cases catch.
    pub(super) fn count_catches(&mut self) -> Result<()> {
        let options = JudgeOptions {
            cache_policy: CachePolicy::ReadWrite,
            reruns_alone: false,
            ..JudgeOptions::default()
        };
        let trial = Trial {
            options,
            enough_failures: 2,
            deadline: self.after_share(COUNTING_SHARE),
        };
        let is_wrong = |expected: &Expected| {
            !expected.is_right() && expected.only_verdict().is_some_and(Verdict::is_failure)
        };
        let mut unsettled = Vec::new();
        for result in self.judge_shipped(is_wrong, &self.prepared.clone(), &trial)? {
            let name = &result.solution;
            match Vec::from_iter(result.cases.iter().filter(|case| case.verdict.is_failure()))[..] {
                [] | [_] if result.incomplete => {
                    unsettled.extend(result.slowest().map(|_| name.clone()))
                }
                [] if !result.cases.is_empty() => self
                    .findings
                    .push(format!("{name} is shipped as wrong, but passes every case")),
                [only] => self
                    .findings
                    .push(format!("{name} is caught by only one case, {}", only.name)),
                _ => {}
            }
        }
        if !unsettled.is_empty() {
            self.notes.push(format!(
                "there was no time to count the cases that catch {}",
                text::list(&unsettled, MAX_NAMED)
            ));
        }
        Ok(())
    }
}

/// Returns a solution's time on the case that took the greatest share of its limit. `reach_ms` is the
/// longest of the raised limits.
fn time_of(result: &SolutionResult, slow: bool, reach_ms: f64) -> Option<SolutionTime> {
    let share = |case: &CaseResult| match case.verdict {
        Verdict::Tle => 1.0,
        _ => case.cpu_ms / case.time_limit_ms,
    };
    let judged = result
        .cases
        .iter()
        .filter(|case| case.time_limit_ms > 0.0 && case.verdict != Verdict::Skip);
    let case = judged.max_by(|a, b| share(a).total_cmp(&share(b)))?;
    Some(SolutionTime {
        solution: result.solution.clone(),
        slow,
        case: case.name.clone(),
        cpu_ms: short(share(case) * reach_ms, 1),
        at_least: case.verdict == Verdict::Tle || result.incomplete,
    })
}
