//! Judges many solutions at once. Builds and cases share the slots, and a built solution's cases go first, so that
//! few programs are open at a time.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError, RwLock};

use serde::{Deserialize, Serialize};

use super::case::{CaseRun, Uncertainty};
use super::data::CaseData;
use super::prepared::{Jury, PreparedProblem};
use super::result_cache::ResultCache;
use super::{Engine, Event, WorkerThread, lock};
use crate::cache::Digest;
use crate::error::{Error, ErrorKind, Result};
use crate::interrupt;
use crate::problem::Case;
use crate::program::{BuildPlan, Program};
use crate::report::{CaseResult, ResultCollector, SolutionResult};
use crate::verdict::Verdict;

/// One solution to one problem.
#[derive(Clone)]
pub struct Job {
    pub prepared: Arc<PreparedProblem>,
    pub name: String,
    pub build_plan: BuildPlan,
}

impl Job {
    pub(super) fn digest(&self, worker: &WorkerThread<'_>) -> Result<Digest> {
        if let Some(digest) = worker
            .engine
            .builder
            .digest_without_building(&self.build_plan)?
        {
            return Ok(digest);
        }
        worker
            .build(&self.name, &self.build_plan)?
            .map_or_else(|message| Digest::of(&message), |program| program.digest())
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct JudgeOptions {
    pub fail_fast: bool,
    /// How many time limits a run may go on for before it is stopped.
    pub kill_time_factor: f64,
    pub cache_policy: CachePolicy,
}

/// What becomes of the result cache.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum CachePolicy {
    Off,
    /// Results are measured afresh, and kept for later.
    WriteOnly,
    ReadWrite,
}

impl Default for JudgeOptions {
    fn default() -> Self {
        Self {
            fail_fast: false,
            kill_time_factor: 1.2,
            cache_policy: CachePolicy::Off,
        }
    }
}

/// A solution that is built and has cases to go.
struct Active<'a> {
    job: usize,
    program: Arc<Program>,
    jury: &'a Jury,
    result_cache: Option<ResultCache>,
    /// Its results from when the time limit was derived.
    measured: Option<Arc<BTreeMap<String, CaseResult>>>,
    cases_left: AtomicUsize,
    /// It has been stopped at the time limit with no other job running.
    is_surely_slow: AtomicBool,
}

enum Start<'a> {
    Active(Active<'a>),
    Done(SolutionResult),
}

enum Work<'a> {
    Build(usize),
    Case(Arc<Active<'a>>, usize),
}

#[derive(Default)]
struct Queue<'a> {
    next_job: usize,
    building: usize,
    /// Each with the index of its next case.
    ready: VecDeque<(Arc<Active<'a>>, usize)>,
    is_abandoned: bool,
}

struct Batch<'a> {
    engine: &'a Engine,
    jobs: &'a [Job],
    options: JudgeOptions,
    queue: Mutex<Queue<'a>>,
    queue_changed: Condvar,
    /// Shared by all work, and held alone by a case that runs again.
    machine: RwLock<()>,
    is_parallel: bool,
    /// One for each job, as are the results.
    collectors: Vec<Mutex<ResultCollector<'a>>>,
    results: Mutex<Vec<Option<SolutionResult>>>,
    /// For each job, the notes of its build.
    notes: Vec<OnceLock<Vec<String>>>,
}

impl Engine {
    /// A hash of a job's program, which this builds.
    pub fn digest_of(&self, job: &Job) -> Result<Digest> {
        self.on_one_worker(|worker| job.digest(worker))
    }

    /// Returns a result for each job, in their order.
    pub fn judge(&self, jobs: &[Job], options: JudgeOptions) -> Result<Vec<SolutionResult>> {
        let results = self.judge_until_interrupted(jobs, options)?;
        interrupt::check().map(|()| results)
    }

    /// Like `judge`, but an interrupt is no error: the jobs that it cuts short get incomplete results.
    pub fn judge_until_interrupted(
        &self,
        jobs: &[Job],
        options: JudgeOptions,
    ) -> Result<Vec<SolutionResult>> {
        if let Some(remote) = &self.remote {
            return remote.judge(self, jobs, options);
        }
        let case_count = jobs
            .iter()
            .map(|job| job.prepared.problem.cases.len())
            .sum();
        self.tell(Event::Planned(case_count));
        let batch = Batch {
            engine: self,
            jobs,
            options,
            queue: Mutex::default(),
            queue_changed: Condvar::new(),
            machine: RwLock::new(()),
            is_parallel: self.jobs() > 1 && case_count > 1,
            collectors: jobs
                .iter()
                .map(|job| {
                    Mutex::new(ResultCollector::new(
                        &job.prepared.problem,
                        options.fail_fast,
                    ))
                })
                .collect(),
            results: Mutex::new(vec![None; jobs.len()]),
            notes: vec![OnceLock::new(); jobs.len()],
        };
        let worked = self.on_every_worker(|worker| {
            let _wakes_the_others = Departure(&batch);
            batch
                .work(worker)
                .inspect_err(|_| lock(&batch.queue).is_abandoned = true)
        });
        interrupt::tolerate(worked)?;
        Ok(batch.finish())
    }
}

/// However a slot stops working, none is left waiting for it.
struct Departure<'a, 'b>(&'b Batch<'a>);

impl Drop for Departure<'_, '_> {
    fn drop(&mut self) {
        lock(&self.0.queue).is_abandoned |= std::thread::panicking();
        self.0.queue_changed.notify_all();
    }
}

impl<'a> Batch<'a> {
    fn work(&self, worker: &WorkerThread<'_>) -> Result<()> {
        while let Some(work) = self.next() {
            interrupt::check()?;
            match work {
                Work::Build(job) => {
                    let active = self.build(worker, job)?;
                    let mut queue = lock(&self.queue);
                    queue.building -= 1;
                    queue
                        .ready
                        .extend(active.map(|active| (Arc::new(active), 0)));
                    self.queue_changed.notify_all();
                }
                Work::Case(active, index) => self.take_case(worker, &active, index)?,
            }
        }
        Ok(())
    }

    fn next(&self) -> Option<Work<'a>> {
        let mut queue = lock(&self.queue);
        while !queue.is_abandoned {
            if let Some((active, index)) = queue.ready.pop_front() {
                if index + 1 < self.jobs[active.job].prepared.problem.cases.len() {
                    queue.ready.push_front((active.clone(), index + 1));
                }
                return Some(Work::Case(active, index));
            } else if queue.next_job < self.jobs.len() {
                queue.next_job += 1;
                queue.building += 1;
                return Some(Work::Build(queue.next_job - 1));
            } else if queue.building == 0 {
                break;
            }
            queue = self
                .queue_changed
                .wait(queue)
                .unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    /// Whether an error spoils only the work at hand, and so is a verdict.
    fn is_local(&self, error: &Error) -> Result<bool> {
        Ok(
            matches!(error.kind, ErrorKind::Judge | ErrorKind::MissingToolchain)
                && self.engine.isolation.level().is_ok(),
        )
    }

    /// `None` if the job is done without running a case.
    fn build(&self, worker: &WorkerThread<'_>, index: usize) -> Result<Option<Active<'a>>> {
        let _shared = self.machine.read();
        let problem = &self.jobs[index].prepared.problem;
        let result = match self.start(worker, index) {
            Ok(Start::Active(active)) => return Ok(Some(active)),
            Ok(Start::Done(result)) => result,
            Err(error) if self.is_local(&error)? => {
                SolutionResult::stopped(problem, Verdict::Je, error.to_string())
            }
            Err(error) => return Err(error),
        };
        // Ctrl-C also reaches Cargo, whose failure then says nothing about the source.
        interrupt::check()?;
        let unrun = CaseResult::default();
        (0..problem.cases.len()).for_each(|case| {
            self.engine
                .tell(Event::Judged(result.cases.get(case).unwrap_or(&unrun)))
        });
        lock(&self.results)[index] = Some(result);
        Ok(None)
    }

    fn start(&self, worker: &WorkerThread<'_>, index: usize) -> Result<Start<'a>> {
        let job = &self.jobs[index];
        let (problem, is_kept) = (
            &job.prepared.problem,
            self.options.cache_policy != CachePolicy::Off,
        );
        let open = |program: Digest| {
            ResultCache::open(
                self.engine,
                program,
                job.prepared.jury(worker)?,
                self.options,
            )
        };
        let mut result_cache = if is_kept {
            self.engine
                .builder
                .digest_without_building(&job.build_plan)?
                .map(open)
                .transpose()?
        } else {
            None
        };
        if let Some(result) = result_cache
            .as_ref()
            .map(|result_cache| self.replay(job, result_cache))
            .transpose()?
            .flatten()
        {
            self.notes[index].get_or_init(|| {
                result_cache
                    .map(|result_cache| result_cache.notes)
                    .unwrap_or_default()
            });
            return Ok(Start::Done(result));
        }
        let program = match worker.build(&job.name, &job.build_plan)? {
            Ok(program) => program,
            Err(message) => {
                return Ok(Start::Done(SolutionResult::stopped(
                    problem,
                    Verdict::Ce,
                    message,
                )));
            }
        };
        if is_kept && result_cache.is_none() {
            result_cache = Some(open(program.digest()?)?);
        }
        self.notes[index].get_or_init(|| program.notes.clone());
        result_cache
            .iter()
            .try_for_each(|result_cache| result_cache.keep_notes(&program.notes))?;
        let has_measured = !lock(&self.engine.measured).is_empty();
        let key = has_measured
            .then(|| job.digest(worker))
            .transpose()?
            .map(|program| (problem.folder.clone(), program));
        Ok(Start::Active(Active {
            job: index,
            measured: key.and_then(|key| lock(&self.engine.measured).get(&key).cloned()),
            program,
            jury: job.prepared.jury(worker)?,
            result_cache,
            cases_left: problem.cases.len().into(),
            is_surely_slow: false.into(),
        }))
    }

    /// The whole result, if the cache has every case that counts. Then nothing needs building.
    fn replay(&self, job: &Job, result_cache: &ResultCache) -> Result<Option<SolutionResult>> {
        let mut collector = ResultCollector::new(&job.prepared.problem, self.options.fail_fast);
        for (index, case) in job.prepared.problem.cases.iter().enumerate() {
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

    fn take_case(
        &self,
        worker: &WorkerThread<'_>,
        active: &Active<'_>,
        index: usize,
    ) -> Result<()> {
        let case = &self.jobs[active.job].prepared.problem.cases[index];
        let settled = lock(&self.collectors[active.job]).settled(index);
        let result = match settled.map_or_else(|| self.recall_or_judge(worker, active, index), Ok) {
            Ok(result) => result,
            Err(error) if self.is_local(&error)? => CaseResult {
                verdict: Verdict::Je,
                message: error.to_string(),
                ..CaseResult::default()
            },
            Err(error) => return Err(error),
        };
        let result = result.named_for(case);
        self.engine.tell(Event::Judged(&result));
        let mut collector = lock(&self.collectors[active.job]);
        collector.record(index, result);
        if active.cases_left.fetch_sub(1, Ordering::Relaxed) == 1 {
            lock(&self.results)[active.job] = Some(collector.finish());
        }
        Ok(())
    }

    fn recall_or_judge(
        &self,
        worker: &WorkerThread<'_>,
        active: &Active<'_>,
        index: usize,
    ) -> Result<CaseResult> {
        let prepared = &self.jobs[active.job].prepared;
        let case = &prepared.problem.cases[index];
        let Some(result_cache) = &active.result_cache else {
            return Ok(self.judge_case(worker, active, case)?.0);
        };
        if let Some(result) = result_cache.get(prepared, index)? {
            return Ok(result);
        }
        let (result, uncertainty) = match active
            .measured
            .as_ref()
            .and_then(|measured| measured.get(&case.name))
        {
            // A crash runs again, since its result does not say whether it was a kill.
            Some(result) if result.verdict != Verdict::Re => (result.clone(), Uncertainty::None),
            _ => self.judge_case(worker, active, case)?,
        };
        // None of these says for certain what the solution does.
        if result.verdict != Verdict::Je
            && !matches!(uncertainty, Uncertainty::NearMiss | Uncertainty::Killed)
        {
            result_cache.keep(prepared.case_digest(index)?, &result)?;
            self.engine.builder.cache.note_growth();
        }
        Ok(result)
    }

    /// Neighbours on a core or a cache inflate even CPU time, so a time-out is confirmed with the machine quiet.
    /// Once a solution has proved far too slow, only its near misses are run again.
    fn judge_case(
        &self,
        worker: &WorkerThread<'_>,
        active: &Active<'_>,
        case: &Case,
    ) -> Result<(CaseResult, Uncertainty)> {
        let shared = self.machine.read();
        let data = CaseData::open(case, active.jury.rules.raw, &self.engine.isolation)?;
        let case_run = CaseRun {
            program: &active.program,
            jury: active.jury,
            settings: &case.settings,
            data: &data,
            kill_time_factor: self.options.kill_time_factor,
        };
        let (result, uncertainty) = case_run.judge_retrying(worker)?;
        drop(shared);
        let is_doubtful = || {
            uncertainty == Uncertainty::NearMiss
                || (uncertainty == Uncertainty::Stopped
                    && !active.is_surely_slow.load(Ordering::Relaxed))
        };
        if self.is_parallel && is_doubtful() {
            let _alone = self.machine.write();
            if is_doubtful() {
                let (result, uncertainty) = case_run.judge_retrying(worker)?;
                active
                    .is_surely_slow
                    .fetch_or(uncertainty == Uncertainty::Stopped, Ordering::Relaxed);
                return Ok((result, uncertainty));
            }
        }
        Ok((result, uncertainty))
    }

    fn finish(&self) -> Vec<SolutionResult> {
        let results = std::mem::take(&mut *lock(&self.results));
        let named = |(index, result): (usize, Option<SolutionResult>)| SolutionResult {
            problem: self.jobs[index].prepared.problem.name.clone(),
            solution: self.jobs[index].name.clone(),
            notes: self.notes[index].get().cloned().unwrap_or_default(),
            ..result.unwrap_or_else(|| {
                ResultCollector::finish_early(&mut lock(&self.collectors[index]))
            })
        };
        results.into_iter().enumerate().map(named).collect()
    }
}
