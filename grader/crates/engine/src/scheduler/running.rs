//! The life of one job: it is built, its cases are judged or recalled from the cache, and its
//! result is sent.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex};

use judge_base::cache::Digest;
use judge_base::cancel::CancelToken;
use judge_base::error::{Error, ErrorKind, Result};
use judge_base::sync::lock;
use judge_model::problem::{Case, Problem};
use judge_model::report::{CaseResult, ResultCollector, SolutionResult};
use judge_model::verdict::Verdict;

use super::capacity::Place;
use super::doubt::Evidence;
use super::{CachePolicy, Job, JobEvent, JobId, JudgeOptions, Shared, catching_panics};
use crate::build::{BuildOutcome, Program};
use crate::engine::Client;
use crate::judging::{Capture, CaseData, CaseRun, Jury, ResultCache, Uncertainty, doubt_note};
use crate::{Event, WorkerThread};

/// A job as a client hands it in.
pub struct Submission {
    pub job: Job,
    pub options: JudgeOptions,
    pub client: Arc<Client>,
    pub events: Sender<JobEvent>,
    /// The parent of the job's own token. An error in the job cancels it, and so ends the jobs
    /// that were submitted together with this one.
    pub batch: CancelToken,
    /// Whether each case is also sent to `events`. That wakes the reader once for each case, so a
    /// reader that wants only the final result turns it off.
    pub sends_cases: bool,
}

/// A job that has not ended. The queue and the threads that work on it share it, and it sends its
/// result when the last of them drops it. So it ends exactly once, whether it is done, cancelled or
/// broken.
pub struct RunningJob {
    id: JobId,
    submission: Submission,
    cancel: CancelToken,
    progress: Mutex<Progress>,
}

struct Progress {
    collector: ResultCollector<Arc<Problem>>,
    /// `None` until the solution is built.
    cases_left: Option<usize>,
    /// What ends the job in place of its cases: a compile error, a result from the cache, or an
    /// error.
    outcome: Option<Result<SolutionResult>>,
    build_notes: Vec<String>,
    place: Option<Place>,
}

/// A job whose solution is built.
pub struct BuiltJob {
    pub job: Arc<RunningJob>,
    program: Arc<Program>,
    jury: Arc<Jury>,
    result_cache: Option<ResultCache>,
    /// The solution's results from when the time limit was derived, by the names of their cases.
    measured: Option<Arc<BTreeMap<String, CaseResult>>>,
    evidence: Evidence,
    /// A lock for each input that several cases share. A twin waits for the result that is on its way.
    turns: BTreeMap<PathBuf, Mutex<()>>,
}

#[allow(
    clippy::large_enum_variant,
    reason = "it is returned once, and never stored"
)]
enum Start {
    Built(BuiltJob),
    /// No case has to run.
    Done(Box<SolutionResult>),
}

impl RunningJob {
    pub fn new(place: Place, submission: Submission) -> Self {
        let problem = submission.job.prepared.problem.clone();
        Self {
            id: place.id,
            cancel: place.cancel.clone(),
            progress: Mutex::new(Progress {
                collector: ResultCollector::new(problem, submission.options.fail_fast),
                cases_left: None,
                outcome: None,
                build_notes: Vec::new(),
                place: Some(place),
            }),
            submission,
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }

    fn problem(&self) -> &Problem {
        &self.submission.job.prepared.problem
    }

    fn stopped(&self, verdict: Verdict, message: String) -> Start {
        Start::Done(SolutionResult::stopped(self.problem(), verdict, message).into())
    }

    /// Builds the solution. `None` if that ends the job.
    pub(super) fn build(self: Arc<Self>, shared: &Shared) -> Option<BuiltJob> {
        let _turn = shared.machine.read();
        let judge_error = |message| self.stopped(Verdict::Je, message);
        match self.attempt(shared, |worker| self.start(worker), judge_error)? {
            Start::Built(built) => {
                lock(&self.progress).cases_left = Some(built.case_count());
                Some(built)
            }
            // Ctrl-C also reaches Cargo, whose failure then says nothing about the source.
            Start::Done(_) if self.is_cancelled() => None,
            Start::Done(result) => {
                result.cases.iter().for_each(|case| self.send_case(case));
                lock(&self.progress).outcome = Some(Ok(*result));
                None
            }
        }
    }

    /// Does one piece of the job's work. An error that spoils only that piece is given to
    /// `judge_error`, which makes a verdict of it. Any other error ends the job, and then the
    /// result is `None`, as it is for a cancelled job.
    fn attempt<T>(
        &self,
        shared: &Shared,
        work: impl FnOnce(&WorkerThread<'_>) -> Result<T>,
        judge_error: impl FnOnce(String) -> T,
    ) -> Option<T> {
        let worker = shared.worker(&self.submission.client, &self.cancel);
        let is_local = |error: &Error| {
            matches!(error.kind, ErrorKind::Judge | ErrorKind::MissingToolchain)
                && shared.backend.level().is_ok()
        };
        match self
            .cancel
            .check()
            .and_then(|()| catching_panics(|| work(&worker)))
        {
            Ok(value) => Some(value),
            Err(_) if self.is_cancelled() => None,
            Err(error) if is_local(&error) => Some(judge_error(error.to_string())),
            Err(error) => {
                lock(&self.progress).outcome.get_or_insert(Err(error));
                self.submission.batch.cancel();
                None
            }
        }
    }

    fn start(self: &Arc<Self>, worker: &WorkerThread<'_>) -> Result<Start> {
        let Submission { job, options, .. } = &self.submission;
        let uses_cache = options.cache_policy != CachePolicy::Off;
        let open_cache = |program: Digest| {
            ResultCache::open(worker, program, &*job.prepared.jury(worker)?, *options)
        };

        let mut result_cache = None;
        if uses_cache
            && let Some(program) = worker.builder().digest_without_building(&job.build_plan)?
        {
            let cache = result_cache.insert(open_cache(program)?);
            if let Some(result) = self.replay(cache)? {
                lock(&self.progress).build_notes.clone_from(&cache.notes);
                return Ok(Start::Done(Box::new(result)));
            }
        }
        let program = match worker.build(&job.name, &job.build_plan)? {
            BuildOutcome::Built(program) => program,
            BuildOutcome::CompileError(message) => return Ok(self.stopped(Verdict::Ce, message)),
        };
        lock(&self.progress).build_notes.clone_from(&program.notes);
        if uses_cache && result_cache.is_none() {
            result_cache = Some(open_cache(program.digest()?)?);
        }
        if let Some(cache) = &result_cache {
            cache.keep_notes(&program.notes)?;
        }
        let measured = &self.problem().preparation.measured;
        Ok(Start::Built(BuiltJob {
            job: self.clone(),
            measured: if measured.is_empty() {
                None
            } else {
                measured.get(&job.digest(worker)?).cloned()
            },
            program,
            jury: job.prepared.jury(worker)?,
            result_cache,
            evidence: Evidence::default(),
            turns: shared_inputs(self.problem()),
        }))
    }

    /// The whole result, if the cache has every case that counts. Then nothing has to be built.
    fn replay(&self, result_cache: &ResultCache) -> Result<Option<SolutionResult>> {
        let Submission { job, options, .. } = &self.submission;
        let mut collector = ResultCollector::new(self.problem(), options.fail_fast);
        for (index, case) in self.problem().cases.iter().enumerate() {
            let Some(result) = collector
                .settled(index)
                .or(result_cache.get(&job.prepared, index)?)
            else {
                return Ok(None);
            };
            collector.record(index, result.named_for(case));
        }
        Ok(Some(collector.finish()))
    }

    fn send_case(&self, result: &CaseResult) {
        (self.submission.client.observer)(Event::Judged(result));
        if !self.submission.sends_cases {
            return;
        }
        let event = JobEvent::CaseFinished {
            job: self.id,
            result: Box::new(result.clone()),
        };
        if self.submission.events.send(event).is_err() {
            // Nobody is left to read the result.
            self.cancel.cancel();
        }
    }
}

/// Returns a lock for each input that more than one case has.
fn shared_inputs(problem: &Problem) -> BTreeMap<PathBuf, Mutex<()>> {
    let mut seen = HashSet::new();
    let repeated = problem
        .cases
        .iter()
        .filter(|case| !seen.insert(case.input.as_os_str()));
    repeated
        .map(|case| (case.input.clone(), Mutex::new(())))
        .collect()
}

impl Drop for RunningJob {
    fn drop(&mut self) {
        let mut progress = lock(&self.progress);
        let result = progress.outcome.take().unwrap_or_else(|| {
            catching_panics(|| match progress.cases_left {
                Some(0) => Ok(progress.collector.finish()),
                _ => Ok(progress.collector.finish_early()),
            })
        });
        let mut notes = std::mem::take(&mut progress.build_notes);
        let result = result.map(|result| {
            notes.extend(doubt_note(&result.cases));
            Box::new(
                self.submission
                    .job
                    .named(SolutionResult { notes, ..result }),
            )
        });
        if let Some(place) = progress.place.take() {
            let _ = self.submission.events.send(JobEvent::Finished {
                job: self.id,
                result,
                place,
            });
        }
    }
}

impl BuiltJob {
    pub fn case_count(&self) -> usize {
        self.job.problem().cases.len()
    }

    pub fn is_bulk(&self) -> bool {
        self.job.submission.options.is_bulk
    }

    /// Finds the result of the case with this index, and records it.
    pub(super) fn take_case(&self, shared: &Shared, index: usize) {
        let job = &self.job;
        let _turn = self.turns.get(&job.problem().cases[index].input).map(lock);
        let work = |worker: &WorkerThread<'_>| {
            let settled = lock(&job.progress).collector.settled(index);
            settled.map_or_else(|| self.recall_or_judge(shared, worker, index), Ok)
        };
        let judge_error = |message| CaseResult {
            verdict: Verdict::Je,
            message,
            ..CaseResult::default()
        };
        if let Some(result) = job.attempt(shared, work, judge_error) {
            let result = result.named_for(&job.problem().cases[index]);
            job.send_case(&result);
            let mut progress = lock(&job.progress);
            progress.collector.record(index, result);
            progress.cases_left = progress.cases_left.map(|left| left - 1);
        }
    }

    fn recall_or_judge(
        &self,
        shared: &Shared,
        worker: &WorkerThread<'_>,
        index: usize,
    ) -> Result<CaseResult> {
        let prepared = &self.job.submission.job.prepared;
        let case = &prepared.problem.cases[index];
        let Some(result_cache) = &self.result_cache else {
            return Ok(self.judge(shared, worker, case)?.0);
        };
        if let Some(result) = result_cache.get(prepared, index)? {
            return Ok(result);
        }
        let (result, uncertainty) = match self
            .measured
            .as_ref()
            .and_then(|measured| measured.get(&case.name))
        {
            // A crash runs again, because its result does not say whether it was a kill from
            // outside.
            Some(result) if result.verdict != Verdict::Re => (result.clone(), Uncertainty::None),
            _ => self.judge(shared, worker, case)?,
        };
        let is_certain = result.verdict != Verdict::Je
            && !result.lacks_module()
            && !matches!(uncertainty, Uncertainty::NearMiss | Uncertainty::Killed);
        if is_certain {
            result_cache.keep(prepared.case_digest(index)?, &result)?;
            worker.builder().cache.note_growth();
        }
        Ok(result)
    }

    /// Programs that share a core or a cache slow each other down, even in CPU time. So a case whose
    /// time-out is in doubt runs again while nothing else does.
    fn judge(
        &self,
        shared: &Shared,
        worker: &WorkerThread<'_>,
        case: &Case,
    ) -> Result<(CaseResult, Uncertainty)> {
        let options = self.job.submission.options;
        let turn = shared.machine.read();
        let data = CaseData::open(worker.backend(), case, self.jury.rules.raw)?;
        let case_run = CaseRun {
            kill_time_factor: options.kill_time_factor,
            capture: if options.keeps_stderr {
                Capture::Stderr
            } else {
                Capture::OnFailure
            },
            ..CaseRun::new(&self.program, &self.jury, &case.settings, &data)
        };
        let (result, uncertainty) = case_run.judge(worker)?;
        drop(turn);

        self.evidence.note(&result);
        // An interaction needs two cores, and its messages cost more when they are busy.
        let shares_cores = || {
            self.jury.kind.interactor().is_some()
                || shared.sandboxes.len() > shared.backend.independent_cores()
        };
        let is_doubtful = || match uncertainty {
            Uncertainty::Stopped { .. } if options.is_bulk => false,
            _ => self
                .evidence
                .is_doubtful(&result, uncertainty, shares_cores),
        };
        if options.reruns_alone && shared.sandboxes.len() > 1 && is_doubtful() {
            let _alone = shared.machine.write();
            // Another case may have proved the solution slow while this one waited.
            if is_doubtful() {
                let cold = CaseRun {
                    is_cold: true,
                    ..case_run
                };
                let (result, uncertainty) = cold.judge(worker)?;
                self.evidence.note_alone(uncertainty);
                return Ok((result, uncertainty));
            }
        }
        Ok((result, uncertainty))
    }
}
