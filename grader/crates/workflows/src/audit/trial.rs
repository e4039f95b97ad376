//! Judges programs for only as long as there is time, and as there is something to learn.

use std::collections::BTreeMap;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use judge_base::error::Result;
use judge_engine::{Engine, Job, JobEvent, JudgeOptions};
use judge_model::report::SolutionResult;

/// How often the deadline is looked at.
const TICK: Duration = Duration::from_millis(50);

/// How [`judge`] treats its jobs.
pub struct Trial {
    pub options: JudgeOptions,
    /// A job is cut short once this many of its cases have failed.
    pub enough_failures: usize,
    /// At this time the jobs that run are cut short, and no more are started.
    pub deadline: Instant,
}

/// Returns the result of each job that was started, in order. One that was cut short is incomplete.
pub fn judge(
    engine: &Engine,
    mut jobs: impl Iterator<Item = Result<Job>>,
    trial: &Trial,
) -> Result<Vec<SolutionResult>> {
    let (sender, events) = mpsc::channel();
    let mut results = Vec::new();
    // The handle of each running job, with its index and the number of its failures.
    let mut running = BTreeMap::new();
    loop {
        let has_time = Instant::now() < trial.deadline;
        while has_time
            && running.len() < engine.worker_count()
            && let Some(job) = jobs.next()
        {
            let handle = engine.submit(job?, trial.options, &sender)?;
            running.insert(handle.id(), (handle, results.len(), 0));
            results.push(SolutionResult::default());
        }
        if running.is_empty() {
            return engine.cancel_token().check().map(|()| results);
        }
        if !has_time {
            running.values().for_each(|(handle, ..)| handle.cancel());
        }
        match events.recv_timeout(TICK) {
            Ok(JobEvent::CaseFinished { job, result }) => {
                if let Some((handle, _, failures)) = running.get_mut(&job) {
                    *failures += usize::from(result.verdict.is_failure());
                    if *failures >= trial.enough_failures {
                        handle.cancel();
                    }
                }
            }
            Ok(JobEvent::Finished { job, result, .. }) => {
                if let Some((_, index, _)) = running.remove(&job) {
                    results[index] = *result?;
                }
            }
            Err(_) => engine.cancel_token().check()?,
        }
    }
}
