//! Derives a problem's time limit from the solutions that must not exceed it. The measurement is
//! kept in the cache until the problem or one of those solutions changes.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use judge_base::cache::{self, Digest};
use judge_base::error::{Error, ErrorKind, Result};
use judge_base::text;
use judge_base::units::{Time, milliseconds};
use judge_model::problem::{Problem, Timing};
use judge_model::report::{CaseResult, SolutionResult};
use judge_model::verdict::Verdict;

use crate::judging::decide;
use crate::{Engine, Job, JudgeOptions, PreparedProblem};

const FILE: &str = "slowest.json";

/// The time of the slowest run that counts, and the name of its solution.
type Slowest = (Duration, String);

impl Engine {
    /// Sets the time limit. Returns a note that says how it was derived.
    pub(super) fn derive_time_limit(
        &self,
        problem: &mut Problem,
        timing: &Timing,
        afresh: bool,
    ) -> Result<String> {
        let (jobs, left_out) = self.timed_jobs(problem, timing)?;
        let programs = self.map(&jobs, |worker, job| job.digest(worker))?;
        let whole = PreparedProblem::new(problem.clone()).digest(self.builder())?;
        let scopes: Vec<_> = timing.solutions.iter().map(|(_, cases)| cases).collect();
        let entry = self.builder().cache.find_or_make(
            "timing",
            &Digest::of(&(whole, &programs, scopes))?,
            |_| Ok(()),
        )?;
        let path = entry.path.join(FILE);
        let kept = std::fs::read(&path)
            .ok()
            .and_then(|bytes| cache::read_record(&bytes));
        let (slowest, results) = match kept.filter(|_| !afresh) {
            Some(slowest) => (slowest, Vec::new()),
            None => {
                let results = self.judge(&jobs, JudgeOptions::default())?;
                let slowest = slowest_run(&results)?;
                let mut file =
                    tempfile::NamedTempFile::new_in(&entry.path).map_err(Error::storage)?;
                file.write_all(cache::record(&slowest)?.as_bytes())
                    .map_err(Error::storage)?;
                file.persist(&path).map_err(Error::storage)?;
                (slowest, results)
            }
        };
        let (time, solution): Slowest = slowest;
        let limit = timing.limit_for(time);
        problem
            .all_case_settings()
            .for_each(|settings| settings.limits.time = limit);
        let still_valid = results
            .into_iter()
            .map(|result| under_limit(result.cases, limit));
        problem.preparation.measured = programs
            .into_iter()
            .zip(still_valid.map(Arc::new))
            .collect();

        let mut note = format!(
            "the time limit is {}, from {} × {} of {solution}",
            Time(limit),
            timing.factor,
            Time(time)
        );
        if left_out > 0 {
            note += &format!(
                ", without {} whose toolchain is missing",
                text::count(left_out, "solution")
            );
        }
        Ok(note)
    }

    /// The jobs of the solutions that are timed, and the number of solutions that are left out for
    /// want of a toolchain.
    fn timed_jobs(&self, problem: &Problem, timing: &Timing) -> Result<(Vec<Job>, usize)> {
        let prepared = PreparedProblem::new(problem.clone());
        let (mut jobs, mut missing) = (Vec::new(), Vec::new());
        for (index, cases) in &timing.solutions {
            let shipped = &problem.shipped[*index];
            let prepared = prepared.with_cases(
                cases
                    .iter()
                    .map(|&case| problem.cases[case].clone())
                    .collect(),
            );
            match self
                .builder()
                .resolve(&problem.task.apply_overrides(&shipped.source))
            {
                Ok(build_plan) => jobs.push(Job {
                    prepared,
                    name: shipped.name.clone(),
                    build_plan,
                }),
                Err(error) if error.kind == ErrorKind::MissingToolchain => missing.push(error),
                Err(error) => return Err(error),
            }
        }
        match missing.first().filter(|_| jobs.is_empty()) {
            Some(error) => Err(error
                .clone()
                .context("cannot derive the time limit")
                .help("give one with -t")),
            None => Ok((jobs, missing.len())),
        }
    }
}

/// Finds the slowest run. A solution that never ends says nothing about the limit, so it is left
/// out, and fails later.
fn slowest_run(results: &[SolutionResult]) -> Result<Slowest> {
    if let Some(result) = results.iter().find(|result| result.has_judge_error()) {
        let cause = if result.cases.is_empty() {
            result.message.clone()
        } else {
            result.failure_summary()
        };
        return Err(Error::judge(format!(
            "cannot derive the time limit from {}: {cause}",
            result.solution
        )));
    }
    let runs = results
        .iter()
        .filter(|result| result.count(Verdict::Tle) == 0)
        .filter_map(|result| {
            let case = result.slowest()?;
            // The solution's language may have been given more time.
            Some((
                Timing::CEILING.mul_f64(case.cpu_ms / case.time_limit_ms),
                result.solution.clone(),
            ))
        });
    runs.max().ok_or_else(|| {
        let causes: Vec<String> = results
            .iter()
            .map(|result| format!("{}: {}", result.solution, result.failure_summary()))
            .collect();
        Error::judge(format!(
            "cannot derive the time limit, since no solution ran: {}",
            text::list(&causes, 2)
        ))
        .help("give one with -t")
    })
}

/// Keeps those results, measured under the ceiling, that would surely have been the same under this
/// limit.
fn under_limit(cases: Vec<CaseResult>, limit: Duration) -> BTreeMap<String, CaseResult> {
    let scale = limit.div_duration_f64(Timing::CEILING);
    let scaled = cases.into_iter().map(|case| CaseResult {
        time_limit_ms: milliseconds(Time::from_ms(case.time_limit_ms * scale + 1e-4).0),
        ..case
    });
    let is_clear = |case: &CaseResult| {
        !matches!(case.verdict, Verdict::Skip | Verdict::Tle)
            && case.cpu_ms < case.time_limit_ms * decide::BORDERLINE
            && case.wall_ms < case.time_limit_ms * 2.0
    };
    scaled
        .filter(is_clear)
        .map(|case| (case.name.clone(), case))
        .collect()
}
