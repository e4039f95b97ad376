//! What a client submits, and what it gets back.

use std::sync::{Arc, Weak};

use judge_base::cache::Digest;
use judge_base::cancel::CancelToken;
use judge_base::error::Result;
use judge_model::report::{CaseResult, ResultCollector, SolutionResult};
use serde::{Deserialize, Serialize};

use super::Shared;
use super::capacity::Place;
use crate::build::{BuildOutcome, BuildPlan};
use crate::{PreparedProblem, WorkerThread};

/// One solution, to be judged on all the cases of one problem.
#[derive(Clone)]
pub struct Job {
    /// The problem. Jobs that share it also share its built checker and interactor.
    pub prepared: Arc<PreparedProblem>,
    /// The solution's name in results.
    pub name: String,
    /// How to build the solution.
    pub build_plan: BuildPlan,
}

impl Job {
    /// A hash of the program, or of its compile error.
    pub(crate) fn digest(&self, worker: &WorkerThread<'_>) -> Result<Digest> {
        if let Some(digest) = worker.builder().digest_without_building(&self.build_plan)? {
            return Ok(digest);
        }
        match worker.build(&self.name, &self.build_plan)? {
            BuildOutcome::Built(program) => program.digest(),
            BuildOutcome::CompileError(message) => Digest::of(&message),
        }
    }

    /// The result of a job that was cancelled before any of its cases had run.
    pub(crate) fn unjudged_result(&self) -> SolutionResult {
        self.named(ResultCollector::new(&*self.prepared.problem, false).finish_early())
    }

    pub(super) fn named(&self, result: SolutionResult) -> SolutionResult {
        SolutionResult {
            problem: self.prepared.problem.name.clone(),
            solution: self.name.clone(),
            ..result
        }
    }
}

/// How a job is judged.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct JudgeOptions {
    /// Whether the cases after the first failure are skipped.
    pub fail_fast: bool,
    /// A run is killed after this many times its time limit, so that the result shows how near it
    /// came.
    pub kill_time_factor: f64,
    /// How the result cache is used.
    pub cache_policy: CachePolicy,
    /// Whether a case whose time-out is in doubt runs again while all other work waits.
    pub reruns_alone: bool,
    /// Whether the result of a case that passes shows its standard error. A result from the cache
    /// may not.
    #[serde(default)]
    pub keeps_stderr: bool,
    /// Whether the job is one of very many. It then keeps to one thread while others wait, so that
    /// no case runs in vain after a failure. And a run that is stopped for its time is not in
    /// doubt, because reruns would stop the whole machine too often. Raise `kill_time_factor` for
    /// that.
    #[serde(default)]
    pub is_bulk: bool,
}

impl Default for JudgeOptions {
    fn default() -> Self {
        Self {
            fail_fast: false,
            kill_time_factor: 1.2,
            cache_policy: CachePolicy::Off,
            reruns_alone: true,
            keeps_stderr: false,
            is_bulk: false,
        }
    }
}

/// How a job uses the result cache.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum CachePolicy {
    /// The cache is not used.
    Off,
    /// Every case runs, and its result is kept for later.
    WriteOnly,
    /// A case runs only if the cache lacks its result.
    ReadWrite,
}

/// The number of a job. One scheduler never gives the same number twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct JobId(pub(super) u64);

/// News about one job. Every job sends exactly one `Finished`, as its last event.
pub enum JobEvent {
    /// A case is done. Cases may finish in any order.
    CaseFinished {
        /// The job that the case belongs to.
        job: JobId,
        /// What is known now. The final result may still skip the case, if an earlier one fails.
        result: Box<CaseResult>,
    },
    /// The job is done.
    Finished {
        /// The job that has ended.
        job: JobId,
        /// A cancelled job has an incomplete result. An error means that no job is likely to work,
        /// as on a full disk.
        result: Result<Box<SolutionResult>>,
        /// The job keeps its place in the queue until this is dropped, so a slow reader slows the
        /// submitter down.
        place: Place,
    },
}

/// A way to cancel a job that has been submitted. Dropping it does nothing to the job.
pub struct JobHandle {
    id: JobId,
    cancel: CancelToken,
    shared: Weak<Shared>,
}

impl JobHandle {
    pub(super) fn new(place: &Place, shared: &Arc<Shared>) -> Self {
        Self {
            id: place.id,
            cancel: place.cancel.clone(),
            shared: Arc::downgrade(shared),
        }
    }

    /// The number by which the job's events name it.
    pub fn id(&self) -> JobId {
        self.id
    }

    /// Kills the job's running programs, and drops the rest of its work. The job still sends
    /// `Finished`.
    pub fn cancel(&self) {
        self.cancel.cancel();
        if let Some(shared) = self.shared.upgrade() {
            shared.withdraw_cancelled();
        }
    }
}
