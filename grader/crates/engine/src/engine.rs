//! One client's way into the scheduler: a command, a request to a server, or a test.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};

use judge_base::cache::Digest;
use judge_base::cancel::CancelToken;
use judge_base::error::{Error, Result};
use judge_model::isolation::IsolationLevel;
use judge_model::report::{CaseResult, SolutionResult};
use judge_sandbox::Backend;

use crate::build::Builder;
use crate::scheduler::Submission;
use crate::{Job, JobEvent, JobHandle, JudgeOptions, Scheduler, judging};

/// How many jobs of a stream are sent to other machines at a time.
const REMOTE_BATCH: usize = 1000;

/// News about a client's work as a whole, for a progress line or a log.
pub enum Event<'a> {
    /// This many more cases are to be judged.
    Planned(usize),
    /// Work that is not a case has begun, such as compiling. The text is empty when that work is
    /// over.
    Doing(&'a str),
    /// A case is done.
    Judged(&'a CaseResult),
    /// Nothing is happening for this reason, and the engine keeps trying.
    Stalled(&'a str),
    /// The user should know this about how a program was built.
    BuildNote {
        /// The program's name.
        program: &'a str,
        /// One sentence.
        note: &'a str,
    },
}

/// Receives a client's [`Event`]s, on any thread.
pub type Observer = Arc<dyn Fn(Event<'_>) + Send + Sync>;

/// Other machines that judge in place of this one.
pub trait Remote: Send + Sync {
    /// Does what [`Engine::judge_until_cancelled`] does.
    fn judge(
        &self,
        engine: &Engine,
        jobs: &[Job],
        options: JudgeOptions,
    ) -> Result<Vec<SolutionResult>>;
    /// Has a machine with the toolchain of this tag do one run of a server. The request and the
    /// returned outcome are JSON, which only the two ends read.
    fn run(&self, engine: &Engine, toolchain: String, request: Vec<u8>) -> Result<Vec<u8>>;
    /// The least isolation of any of the machines.
    fn level(&self) -> IsolationLevel;
    /// The tags of the languages that at least one of the machines has.
    fn languages(&self) -> BTreeSet<String>;
}

/// What all the work of one client shares.
pub(crate) struct Client {
    pub builder: Builder,
    pub cancel: CancelToken,
    pub observer: Observer,
}

/// A client of a [`Scheduler`]. It has its own build settings, observer and cancel token, and
/// shares the threads.
///
/// Its methods that wait must not be called from a worker thread.
pub struct Engine {
    /// It is dropped before the client, because its sandboxes use the client's cache.
    pub(crate) scheduler: Arc<Scheduler>,
    pub(crate) client: Arc<Client>,
    remote: Option<Arc<dyn Remote>>,
}

impl Engine {
    /// Makes a client. Cancelling the token stops all of its work, and no other client's.
    pub fn new(
        scheduler: Arc<Scheduler>,
        builder: Builder,
        cancel: CancelToken,
        observer: Observer,
    ) -> Self {
        Self {
            scheduler,
            client: Arc::new(Client {
                builder,
                cancel,
                observer,
            }),
            remote: None,
        }
    }

    /// Has [`judge`](Self::judge) send its jobs to other machines, if there are any.
    pub fn with_remote(self, remote: Option<Arc<dyn Remote>>) -> Self {
        Self { remote, ..self }
    }

    /// The other machines that judge in place of this one, if there are any.
    pub fn remote(&self) -> Option<&dyn Remote> {
        self.remote.as_deref()
    }

    /// What builds this client's programs.
    pub fn builder(&self) -> &Builder {
        &self.client.builder
    }

    /// The token that stops this client's work.
    pub fn cancel_token(&self) -> &CancelToken {
        &self.client.cancel
    }

    /// What runs programs on this machine.
    pub fn backend(&self) -> &dyn Backend {
        self.scheduler.backend()
    }

    /// The isolation that solutions get.
    pub fn level(&self) -> Result<IsolationLevel> {
        match &self.remote {
            Some(remote) => Ok(remote.level()),
            None => self.backend().level(),
        }
    }

    /// A hash of all that results depend on, besides their jobs and options.
    pub fn surroundings(&self) -> Result<Digest> {
        judging::surroundings(self.builder(), self.level()?)
    }

    /// How many programs can run at once on this machine.
    pub fn worker_count(&self) -> usize {
        self.scheduler.worker_count()
    }

    /// Sends an event to the observer.
    pub fn tell(&self, event: Event<'_>) {
        (self.client.observer)(event);
    }

    /// Queues a job, and returns at once unless the queue is full. Then it waits for a place.
    ///
    /// The job's results go to `events`, which many jobs may share. Dropping the receiver cancels
    /// the job.
    ///
    /// Only reading results frees places. So a thread that both submits and reads must use
    /// [`judge_stream`](Self::judge_stream), or keep only a few jobs in flight.
    pub fn submit(
        &self,
        job: Job,
        options: JudgeOptions,
        events: &Sender<JobEvent>,
    ) -> Result<JobHandle> {
        let batch = self.client.cancel.child();
        let place = self.scheduler.wait_for_place(&batch)?;
        Ok(self
            .scheduler
            .enqueue(place, self.submission(job, options, events, batch)))
    }

    /// Like [`submit`](Self::submit), but returns `None` if the queue is full.
    #[cfg(test)]
    pub(crate) fn try_submit(
        &self,
        job: &Job,
        options: JudgeOptions,
        events: &Sender<JobEvent>,
    ) -> Option<JobHandle> {
        let batch = self.client.cancel.child();
        let place = self.scheduler.take_place(&batch)?;
        Some(
            self.scheduler
                .enqueue(place, self.submission(job.clone(), options, events, batch)),
        )
    }

    fn submission(
        &self,
        job: Job,
        options: JudgeOptions,
        events: &Sender<JobEvent>,
        batch: CancelToken,
    ) -> Submission {
        Submission {
            job,
            options,
            client: self.client.clone(),
            events: events.clone(),
            batch,
            sends_cases: true,
        }
    }

    /// A hash of a job's program. The program is built if the hash cannot be known otherwise.
    pub fn digest_of(&self, job: &Job) -> Result<Digest> {
        self.on_one_worker(|worker| job.digest(worker))
    }

    /// Judges the jobs, and returns their results in the same order.
    pub fn judge(&self, jobs: &[Job], options: JudgeOptions) -> Result<Vec<SolutionResult>> {
        let results = self.judge_until_cancelled(jobs, options)?;
        self.client.cancel.check().map(|()| results)
    }

    /// Like [`judge`](Self::judge), but cancelling is no error: the jobs that it cuts short get
    /// incomplete results.
    pub fn judge_until_cancelled(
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
        // A single case has had the machine to itself already.
        let options = JudgeOptions {
            reruns_alone: options.reruns_alone && case_count > 1,
            ..options
        };
        let mut results = vec![None; jobs.len()];
        let numbered = jobs.iter().cloned().enumerate().map(Ok);
        self.judge_each(numbered, options, |index, result| {
            self.count_unrun_cases(&jobs[index], &result);
            results[index] = Some(result);
            Ok(())
        })?;
        let or_unjudged =
            |(result, job): (Option<_>, &Job)| result.unwrap_or_else(|| job.unjudged_result());
        Ok(results.into_iter().zip(jobs).map(or_unjudged).collect())
    }

    /// Judges any number of jobs in bounded memory, and calls `on_result` with the tag of each one
    /// that is fully judged. It takes a job from `jobs` only when there is room for it.
    pub fn judge_stream<T>(
        &self,
        mut jobs: impl Iterator<Item = Result<(T, Job)>>,
        options: JudgeOptions,
        mut on_result: impl FnMut(T, SolutionResult) -> Result<()>,
    ) -> Result<()> {
        let mut on_whole = |tag, result: SolutionResult| match result.incomplete {
            true => Ok(()),
            false => on_result(tag, result),
        };
        let Some(remote) = &self.remote else {
            self.judge_each(jobs, options, on_whole)?;
            return self.client.cancel.check();
        };
        loop {
            self.client.cancel.check()?;
            let batch = jobs.by_ref().take(REMOTE_BATCH);
            let (tags, batch): (Vec<T>, Vec<Job>) = batch.collect::<Result<_>>()?;
            if batch.is_empty() {
                return Ok(());
            }
            for (tag, result) in tags.into_iter().zip(remote.judge(self, &batch, options)?) {
                on_whole(tag, result)?;
            }
        }
    }

    /// Keeps the queue full, and calls `on_result` with the tag of each job that ends. An error
    /// cancels the rest.
    fn judge_each<T>(
        &self,
        jobs: impl Iterator<Item = Result<(T, Job)>>,
        options: JudgeOptions,
        mut on_result: impl FnMut(T, SolutionResult) -> Result<()>,
    ) -> Result<()> {
        let (sender, events) = mpsc::channel();
        let batch = self.client.cancel.child();
        let mut waiting = jobs.peekable();
        let mut running = BTreeMap::new();
        let mut first_error = None;
        let mut fail = |error| {
            first_error.get_or_insert(error);
            batch.cancel();
        };
        loop {
            while !batch.is_cancelled() && waiting.peek().is_some() {
                // Waiting for a place is safe only while none of our own results would free one.
                let place = if running.is_empty() {
                    batch.tolerate(self.scheduler.wait_for_place(&batch))?
                } else {
                    self.scheduler.take_place(&batch)
                };
                let Some(place) = place else { break };
                match waiting.next().expect("there is a next job") {
                    Ok((tag, job)) => {
                        let submission = Submission {
                            sends_cases: false,
                            ..self.submission(job, options, &sender, batch.clone())
                        };
                        running.insert(self.scheduler.enqueue(place, submission).id(), tag);
                    }
                    Err(error) => fail(error),
                }
            }

            if running.is_empty() {
                return first_error.map_or(Ok(()), Err);
            }
            if let JobEvent::Finished { job, result, .. } = events.recv().map_err(Error::judge)? {
                let tag = running
                    .remove(&job)
                    .expect("only our own jobs have the sender");
                if let Err(error) = result.and_then(|result| on_result(tag, *result)) {
                    fail(error);
                }
            }
        }
    }

    /// A solution that does not compile has no case results, but the progress line has planned for
    /// them.
    fn count_unrun_cases(&self, job: &Job, result: &SolutionResult) {
        for _ in result.cases.len()..job.prepared.problem.cases.len() {
            self.tell(Event::Judged(&CaseResult::default()));
        }
    }
}
