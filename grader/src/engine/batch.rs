//! Judges many solutions at once. Builds and cases share the slots, and a built solution's cases go first, so that
//! few programs are open at a time.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError, RwLock};

use serde::{Deserialize, Serialize};

use super::case::{Doubt, Unit};
use super::data::CaseData;
use super::memo::Memo;
use super::task::{Jury, Task};
use super::{Engine, Event, Slot, lock};
use crate::cache::Digest;
use crate::error::{Error, Fault, Result};
use crate::interrupt;
use crate::problem::Case;
use crate::program::{Program, Recipe};
use crate::report::{CaseResult, SolutionResult, Tally};
use crate::verdict::Verdict;

/// One solution to one problem.
#[derive(Clone)]
pub struct Job {
    pub task: Arc<Task>,
    pub name: String,
    pub recipe: Recipe,
}

impl Job {
    pub(super) fn digest(&self, slot: &Slot<'_>) -> Result<Digest> {
        if let Some(digest) = slot.engine.builder.foresee(&self.recipe)? {
            return Ok(digest);
        }
        slot.build(&self.name, &self.recipe)?
            .map_or_else(|message| Digest::of(&message), |program| program.digest())
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Manner {
    pub fail_fast: bool,
    /// How many time limits a run may go on for before it is stopped.
    pub overrun: f64,
    pub reuse: Reuse,
}

/// What becomes of the result cache.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reuse {
    Nothing,
    /// Results are measured afresh, and kept for later.
    Renew,
    Results,
}

impl Default for Manner {
    fn default() -> Self {
        Self {
            fail_fast: false,
            overrun: 1.2,
            reuse: Reuse::Nothing,
        }
    }
}

/// A solution that is built and has cases to go.
struct Active<'a> {
    job: usize,
    program: Arc<Program>,
    jury: &'a Jury,
    memo: Option<Memo>,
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
    manner: Manner,
    queue: Mutex<Queue<'a>>,
    queue_changed: Condvar,
    /// Shared by all work, and held alone by a case that runs again.
    machine: RwLock<()>,
    is_parallel: bool,
    /// One for each job, as are the results.
    tallies: Vec<Mutex<Tally<'a>>>,
    results: Mutex<Vec<Option<SolutionResult>>>,
    /// For each job, the notes of its build.
    notes: Vec<OnceLock<Vec<String>>>,
}

impl Engine {
    /// A hash of a job's program, which this builds.
    pub fn digest_of(&self, job: &Job) -> Result<Digest> {
        self.on_one_slot(|slot| job.digest(slot))
    }

    /// Returns a result for each job, in their order.
    pub fn judge(&self, jobs: &[Job], manner: Manner) -> Result<Vec<SolutionResult>> {
        let results = self.judge_until_interrupted(jobs, manner)?;
        interrupt::check().map(|()| results)
    }

    /// Like `judge`, but an interrupt is no error: the jobs that it cuts short get incomplete results.
    pub fn judge_until_interrupted(
        &self,
        jobs: &[Job],
        manner: Manner,
    ) -> Result<Vec<SolutionResult>> {
        if let Some(remote) = &self.remote {
            return remote.judge(self, jobs, manner);
        }
        let case_count = jobs.iter().map(|job| job.task.problem.cases.len()).sum();
        self.tell(Event::Planned(case_count));
        let batch = Batch {
            engine: self,
            jobs,
            manner,
            queue: Mutex::default(),
            queue_changed: Condvar::new(),
            machine: RwLock::new(()),
            is_parallel: self.jobs() > 1 && case_count > 1,
            tallies: jobs
                .iter()
                .map(|job| Mutex::new(Tally::new(&job.task.problem, manner.fail_fast)))
                .collect(),
            results: Mutex::new(vec![None; jobs.len()]),
            notes: vec![OnceLock::new(); jobs.len()],
        };
        let worked = self.on_every_slot(|slot| {
            let _wakes_the_others = Departure(&batch);
            batch
                .work(slot)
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
    fn work(&self, slot: &Slot<'_>) -> Result<()> {
        while let Some(work) = self.next() {
            interrupt::check()?;
            match work {
                Work::Build(job) => {
                    let active = self.build(slot, job)?;
                    let mut queue = lock(&self.queue);
                    queue.building -= 1;
                    queue
                        .ready
                        .extend(active.map(|active| (Arc::new(active), 0)));
                    self.queue_changed.notify_all();
                }
                Work::Case(active, index) => self.take_case(slot, &active, index)?,
            }
        }
        Ok(())
    }

    fn next(&self) -> Option<Work<'a>> {
        let mut queue = lock(&self.queue);
        while !queue.is_abandoned {
            if let Some((active, index)) = queue.ready.pop_front() {
                if index + 1 < self.jobs[active.job].task.problem.cases.len() {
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
            matches!(error.fault, Fault::Judge | Fault::MissingToolchain)
                && self.engine.isolation.level().is_ok(),
        )
    }

    /// `None` if the job is done without running a case.
    fn build(&self, slot: &Slot<'_>, index: usize) -> Result<Option<Active<'a>>> {
        let _shared = self.machine.read();
        let problem = &self.jobs[index].task.problem;
        let result = match self.start(slot, index) {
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

    fn start(&self, slot: &Slot<'_>, index: usize) -> Result<Start<'a>> {
        let job = &self.jobs[index];
        let (problem, is_kept) = (&job.task.problem, self.manner.reuse != Reuse::Nothing);
        let open =
            |program: Digest| Memo::open(self.engine, program, job.task.jury(slot)?, self.manner);
        let mut memo = if is_kept {
            self.engine
                .builder
                .foresee(&job.recipe)?
                .map(open)
                .transpose()?
        } else {
            None
        };
        if let Some(result) = memo
            .as_ref()
            .map(|memo| self.replay(job, memo))
            .transpose()?
            .flatten()
        {
            self.notes[index].get_or_init(|| memo.map(|memo| memo.notes).unwrap_or_default());
            return Ok(Start::Done(result));
        }
        let program = match slot.build(&job.name, &job.recipe)? {
            Ok(program) => program,
            Err(message) => {
                return Ok(Start::Done(SolutionResult::stopped(
                    problem,
                    Verdict::Ce,
                    message,
                )));
            }
        };
        if is_kept && memo.is_none() {
            memo = Some(open(program.digest()?)?);
        }
        self.notes[index].get_or_init(|| program.notes.clone());
        memo.iter()
            .try_for_each(|memo| memo.keep_notes(&program.notes))?;
        let has_measured = !lock(&self.engine.measured).is_empty();
        let key = has_measured
            .then(|| job.digest(slot))
            .transpose()?
            .map(|program| (problem.folder.clone(), program));
        Ok(Start::Active(Active {
            job: index,
            measured: key.and_then(|key| lock(&self.engine.measured).get(&key).cloned()),
            program,
            jury: job.task.jury(slot)?,
            memo,
            cases_left: problem.cases.len().into(),
            is_surely_slow: false.into(),
        }))
    }

    /// The whole result, if the cache has every case that counts. Then nothing needs building.
    fn replay(&self, job: &Job, memo: &Memo) -> Result<Option<SolutionResult>> {
        let mut tally = Tally::new(&job.task.problem, self.manner.fail_fast);
        for (index, case) in job.task.problem.cases.iter().enumerate() {
            let Some(result) = tally.settled(index).or(memo.recall(&job.task, index)?) else {
                return Ok(None);
            };
            tally.record(index, result.named_for(case));
        }
        Ok(Some(tally.finish()))
    }

    fn take_case(&self, slot: &Slot<'_>, active: &Active<'_>, index: usize) -> Result<()> {
        let case = &self.jobs[active.job].task.problem.cases[index];
        let settled = lock(&self.tallies[active.job]).settled(index);
        let result = match settled.map_or_else(|| self.recall_or_judge(slot, active, index), Ok) {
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
        let mut tally = lock(&self.tallies[active.job]);
        tally.record(index, result);
        if active.cases_left.fetch_sub(1, Ordering::Relaxed) == 1 {
            lock(&self.results)[active.job] = Some(tally.finish());
        }
        Ok(())
    }

    fn recall_or_judge(
        &self,
        slot: &Slot<'_>,
        active: &Active<'_>,
        index: usize,
    ) -> Result<CaseResult> {
        let task = &self.jobs[active.job].task;
        let case = &task.problem.cases[index];
        let Some(memo) = &active.memo else {
            return Ok(self.judge_case(slot, active, case)?.0);
        };
        if let Some(result) = memo.recall(task, index)? {
            return Ok(result);
        }
        let (result, doubt) = match active
            .measured
            .as_ref()
            .and_then(|measured| measured.get(&case.name))
        {
            // A crash runs again, since its result does not say whether it was a kill.
            Some(result) if result.verdict != Verdict::Re => (result.clone(), Doubt::None),
            _ => self.judge_case(slot, active, case)?,
        };
        // None of these says for certain what the solution does.
        if result.verdict != Verdict::Je && !matches!(doubt, Doubt::NearMiss | Doubt::Killed) {
            memo.keep(task.case_digest(index)?, &result)?;
            self.engine.builder.cache.note_growth();
        }
        Ok(result)
    }

    /// Neighbours on a core or a cache inflate even CPU time, so a time-out is confirmed with the machine quiet.
    /// Once a solution has proved far too slow, only its near misses are run again.
    fn judge_case(
        &self,
        slot: &Slot<'_>,
        active: &Active<'_>,
        case: &Case,
    ) -> Result<(CaseResult, Doubt)> {
        let shared = self.machine.read();
        let data = CaseData::open(case, active.jury.procedure.raw, &self.engine.isolation)?;
        let unit = Unit {
            program: &active.program,
            jury: active.jury,
            terms: &case.terms,
            data: &data,
            overrun: self.manner.overrun,
        };
        let (result, doubt) = unit.judge_retrying(slot)?;
        drop(shared);
        let is_doubtful = || {
            doubt == Doubt::NearMiss
                || (doubt == Doubt::Stopped && !active.is_surely_slow.load(Ordering::Relaxed))
        };
        if self.is_parallel && is_doubtful() {
            let _alone = self.machine.write();
            if is_doubtful() {
                let (result, doubt) = unit.judge_retrying(slot)?;
                active
                    .is_surely_slow
                    .fetch_or(doubt == Doubt::Stopped, Ordering::Relaxed);
                return Ok((result, doubt));
            }
        }
        Ok((result, doubt))
    }

    fn finish(&self) -> Vec<SolutionResult> {
        let results = std::mem::take(&mut *lock(&self.results));
        let named = |(index, result): (usize, Option<SolutionResult>)| SolutionResult {
            problem: self.jobs[index].task.problem.name.clone(),
            solution: self.jobs[index].name.clone(),
            notes: self.notes[index].get().cloned().unwrap_or_default(),
            ..result.unwrap_or_else(|| Tally::finish_early(&mut lock(&self.tallies[index])))
        };
        results.into_iter().enumerate().map(named).collect()
    }
}
