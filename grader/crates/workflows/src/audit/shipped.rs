//! Learns from the solutions that a problem ships: which time limits would do, and which wrong
//! solutions the tests only just catch.

use std::sync::Arc;
use std::time::{Duration, Instant};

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
/// Slow solutions first run for this many, which settles whether the present limit has its margin.
const FIRST_REACH: u32 = 2;

/// What timing or counting has found.
#[derive(Default)]
pub(super) struct Lesson {
    pub time_limit: Option<TimeRange>,
    pub findings: Vec<String>,
    pub notes: Vec<String>,
    /// Whether more time would tell more.
    pub is_unfinished: bool,
}

fn is_slow(expected: &Expected) -> bool {
    expected.only_verdict() == Some(Verdict::Tle)
}

fn is_wrong(expected: &Expected) -> bool {
    !expected.is_right() && expected.only_verdict().is_some_and(Verdict::is_failure)
}

/// A solution's result under raised limits, with its time if any case was finished.
struct Timing {
    result: SolutionResult,
    time: Option<SolutionTime>,
}

impl Timing {
    fn cpu_ms(&self) -> f64 {
        self.time.as_ref().map_or(0.0, |it| it.cpu_ms)
    }

    /// Returns whether it fails in another way than by its time.
    fn is_broken(&self) -> bool {
        let is_fault = |it: &CaseResult| it.verdict.is_failure() && it.verdict != Verdict::Tle;
        self.result.verdict == Verdict::Ce || self.result.cases.iter().any(is_fault)
    }

    /// Returns whether the deadline stopped it, and not a failure or the end of its cases.
    fn is_cut_short(&self) -> bool {
        self.result.incomplete && !self.result.cases.iter().any(|it| it.verdict.is_failure())
    }
}

impl Auditor<'_> {
    /// Returns a result for each shipped solution that is wanted and has a toolchain. The result is
    /// incomplete if there was no time to start it.
    fn judge_shipped(
        &self,
        is_wanted: impl Fn(&str, &Expected) -> bool,
        prepared: &Arc<PreparedProblem>,
        trial: &Trial,
        step: &str,
    ) -> Result<Vec<SolutionResult>> {
        let mut shipped = check::solutions_of(&prepared.problem);
        shipped.retain(|(solution, expected)| is_wanted(&solution.name, expected));
        // The slow ones come last, so that they do not take the time of the others.
        shipped.sort_by_key(|(_, expected)| is_slow(expected));
        let mut jobs = Vec::new();
        for (NamedSolution { name, source }, _) in shipped {
            let source = prepared.problem.task.apply_overrides(&source);
            match self.engine.builder().resolve(&source) {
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
        let shown = jobs.iter().map(|job| {
            self.show(&format!("{step} {}", job.name));
            Ok(job.clone())
        });
        let mut results = trial::judge(&self.engine, shown, trial)?;
        results.extend(jobs[results.len()..].iter().map(|job| SolutionResult {
            solution: job.name.clone(),
            incomplete: true,
            ..SolutionResult::default()
        }));
        Ok(results)
    }

    /// Returns the longest time limit of any case.
    fn time_limit(&self) -> Duration {
        let limits = self
            .problem()
            .cases
            .iter()
            .map(|it| it.settings.limits.time);
        limits.max().unwrap_or_default()
    }

    /// Times the solutions that are wanted, with `reach` times the limits.
    fn time_shipped(
        &self,
        is_wanted: impl Fn(&str, &Expected) -> bool,
        reach: u32,
        deadline: Instant,
    ) -> Result<Vec<Timing>> {
        // A slow solution most likely reaches the end of its time on a large input, and then it is done.
        let mut cases = Vec::from_iter(self.problem().cases.iter().rev().cloned());
        cases
            .iter_mut()
            .for_each(|case| case.settings.limits.time *= reach);
        let trial = Trial {
            options: options(),
            enough_failures: 1,
            deadline,
        };
        let prepared = self.prepared.with_cases(cases);
        let results = self.judge_shipped(is_wanted, &prepared, &trial, "timing")?;
        let timing = |result| Timing {
            time: time_of(&result, milliseconds(self.time_limit() * reach)),
            result,
        };
        Ok(results.into_iter().map(timing).collect())
    }

    /// Times the slow solutions a little past the limit, and then further if there is time.
    fn time_slow(&self, deadline: Instant) -> Result<Vec<Timing>> {
        let mut slow = self.time_shipped(|_, it| is_slow(it), FIRST_REACH, deadline)?;
        let has_timed_out = |name: &str, _: &Expected| {
            let own = slow.iter().filter(|it| it.result.solution == name);
            own.flat_map(|it| &it.result.cases)
                .any(|case| case.verdict == Verdict::Tle)
        };
        for further in self.time_shipped(has_timed_out, REACH, deadline)? {
            let is_same = |it: &&mut Timing| it.result.solution == further.result.solution;
            if let Some(first) = slow.iter_mut().find(is_same)
                && (!further.is_cut_short() || further.cpu_ms() > first.cpu_ms())
            {
                first.time = further.time;
            }
        }
        let times = slow.iter_mut().flat_map(|it| &mut it.time);
        times.for_each(|time| time.slow = true);
        Ok(slow)
    }

    /// Finds the time limits that would do. It gives none if that depends on a solution for which
    /// there was no time.
    pub(super) fn time_range(&self, deadline: Instant) -> Result<Lesson> {
        let mut lesson = Lesson::default();
        let mut accepted = self.time_shipped(|_, it| it.is_right(), REACH, deadline)?;
        let slow = self.time_slow(deadline)?;
        for Timing { result, .. } in accepted.extract_if(.., |it| it.is_broken()) {
            lesson.findings.push(format!(
                "{} is shipped as right, but gets {}",
                result.solution,
                result.failure_summary()
            ));
        }

        let current_ms = milliseconds(self.time_limit());
        let undecided = slow
            .iter()
            .filter(|it| it.cpu_ms() < current_ms * SLOW_MARGIN);
        let unfinished = accepted
            .iter()
            .chain(undecided)
            .filter(|it| it.is_cut_short());
        let unfinished = Vec::from_iter(unfinished.map(|it| &*it.result.solution));
        if !unfinished.is_empty() {
            lesson.notes.push(format!(
                "there was no time for the range of time limits, which needs {}; give more time with --for",
                text::list(&unfinished, MAX_NAMED)
            ));
            lesson.is_unfinished = true;
            return Ok(lesson);
        }

        let times = |all: &[Timing]| Vec::from_iter(all.iter().flat_map(|it| it.time.clone()));
        let (accepted, slow) = (times(&accepted), times(&slow));
        let Some(slowest) = accepted.iter().map(|it| it.cpu_ms).reduce(f64::max) else {
            lesson
                .findings
                .push("no accepted solution could be timed".into());
            return Ok(lesson);
        };
        let fastest = slow.iter().map(|it| it.cpu_ms).reduce(f64::min);
        let range = TimeRange {
            low_ms: short(slowest / TIME_MARGIN, 1),
            high_ms: fastest.map(|fastest| short(fastest / SLOW_MARGIN, 1)),
            current_ms,
            solutions: [accepted, slow].concat(),
        };
        if !self
            .problem()
            .shipped
            .iter()
            .any(|it| is_slow(&it.expected))
        {
            lesson.notes.push(
                "no solution is shipped as too slow, so nothing bounds the time limit from above"
                    .into(),
            );
        }
        if !range.holds_current() {
            lesson
                .findings
                .push(format!("the time limit lacks a margin: {}", range.advice()));
        }
        lesson.time_limit = Some(range);
        Ok(lesson)
    }

    /// Finds the wrong solutions that fewer than two cases catch.
    pub(super) fn count_catches(&self, deadline: Instant) -> Result<Lesson> {
        let mut lesson = Lesson::default();
        let trial = Trial {
            options: options(),
            enough_failures: 2,
            deadline,
        };
        let step = "counting the cases that catch";
        let mut unsettled = Vec::new();
        for result in self.judge_shipped(|_, it| is_wrong(it), &self.prepared, &trial, step)? {
            let name = &result.solution;
            match Vec::from_iter(result.cases.iter().filter(|case| case.verdict.is_failure()))[..] {
                [] | [_] if result.incomplete => unsettled.push(name.clone()),
                [] if !result.cases.is_empty() => lesson
                    .findings
                    .push(format!("{name} is shipped as wrong, but passes every case")),
                [only] => lesson
                    .findings
                    .push(format!("{name} is caught by only one case, {}", only.name)),
                _ => {}
            }
        }
        lesson.is_unfinished = !unsettled.is_empty();
        if lesson.is_unfinished {
            lesson.notes.push(format!(
                "there was no time to count the cases that catch {}",
                text::list(&unsettled, MAX_NAMED)
            ));
        }
        Ok(lesson)
    }
}

/// Returns the options of all runs here. Each is stopped at its limit, and its result is kept.
fn options() -> JudgeOptions {
    JudgeOptions {
        kill_time_factor: 1.0,
        cache_policy: CachePolicy::ReadWrite,
        reruns_alone: false,
        ..JudgeOptions::default()
    }
}

/// Returns a solution's time on the case that took the greatest share of its limit. `reach_ms` is the
/// longest of the raised limits.
fn time_of(result: &SolutionResult, reach_ms: f64) -> Option<SolutionTime> {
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
        slow: false,
        case: case.name.clone(),
        cpu_ms: short(share(case) * reach_ms, 1),
        at_least: case.verdict == Verdict::Tle || result.incomplete,
    })
}
