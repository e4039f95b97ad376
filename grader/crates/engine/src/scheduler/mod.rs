//! Hands the builds and cases of jobs to a fixed number of worker threads.
//!
//! Jobs may be submitted at any time. The cases of a solution that is built go before any other
//! build, so that few programs are open at once. The scheduler keeps nothing of a job that has
//! ended.
//!
//! The threads are a rayon pool. While the queue has work, up to one *runner* for each thread takes
//! work from it. A runner ends when the queue is empty, or when a closure from `tasks.rs` is
//! waiting for a thread.
//!
//! If many builds would gain from a precompiled header, one runner makes it while the others go on.

mod capacity;
mod doubt;
mod job;
mod queue;
mod running;
mod tasks;

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, RwLock};

use judge_base::cancel::CancelToken;
use judge_base::error::{Error, Result};
use judge_base::sync::lock;
use judge_sandbox::Backend;

use crate::build::starts_with_standard_header;
use crate::engine::Client;
use crate::worker::SandboxPool;
use crate::{EngineError, WorkerThread};
use capacity::{Capacity, Place};
use queue::{HeaderWork, Queue, UnbuiltJob, Work};
use running::RunningJob;

pub use job::{CachePolicy, Job, JobEvent, JobHandle, JobId, JudgeOptions};

pub(crate) use running::Submission;

/// The default length of the queue, for each worker thread.
const JOBS_PER_WORKER: NonZeroUsize = NonZeroUsize::new(16).unwrap();

/// The worker threads and their queue. Dropping it cancels its jobs and waits for their programs to
/// end.
pub struct Scheduler {
    threads: rayon::ThreadPool,
    shared: Arc<Shared>,
    capacity: Arc<Capacity>,
}

/// What the worker threads share.
struct Shared {
    /// Each thread has the pool with its own index. They are dropped before the back end.
    sandboxes: Vec<Mutex<SandboxPool>>,
    backend: Arc<dyn Backend>,
    queue: Mutex<Queue>,
    /// All work holds this for reading, and a run that needs a quiet machine holds it for writing.
    machine: RwLock<()>,
}

impl Scheduler {
    /// Starts the worker threads.
    pub fn new(backend: Arc<dyn Backend>, workers: NonZeroUsize) -> Result<Self> {
        Self::with_capacity(backend, workers, workers.saturating_mul(JOBS_PER_WORKER))
    }

    /// Like [`new`](Self::new), with a queue for this many jobs. A job counts until its result has
    /// been read.
    pub(crate) fn with_capacity(
        backend: Arc<dyn Backend>,
        workers: NonZeroUsize,
        jobs: NonZeroUsize,
    ) -> Result<Self> {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(workers.get());
        Ok(Self {
            threads: threads.build().map_err(Error::judge)?,
            shared: Arc::new(Shared {
                sandboxes: (0..workers.get()).map(|_| Mutex::default()).collect(),
                backend,
                queue: Mutex::default(),
                machine: RwLock::new(()),
            }),
            capacity: Arc::new(Capacity::new(jobs)),
        })
    }

    /// What runs programs on this machine.
    pub fn backend(&self) -> &dyn Backend {
        &*self.shared.backend
    }

    /// How many programs can run at once.
    pub fn worker_count(&self) -> usize {
        self.shared.sandboxes.len()
    }

    #[cfg(test)]
    pub(crate) fn has_waiting_task(&self) -> bool {
        lock(&self.shared.queue).waiting_tasks > 0
    }

    pub(crate) fn take_place(&self, cancel: &CancelToken) -> Option<Place> {
        self.capacity.take(cancel)
    }

    pub(crate) fn wait_for_place(&self, cancel: &CancelToken) -> Result<Place> {
        self.capacity.wait_for(cancel)
    }

    pub(crate) fn enqueue(&self, place: Place, submission: Submission) -> JobHandle {
        let handle = JobHandle::new(&place, &self.shared);
        let unbuilt = UnbuiltJob {
            client: submission.client.clone(),
            wants_header: starts_with_standard_header(&submission.job.build_plan),
            job: Arc::new(RunningJob::new(place, submission)),
        };
        lock(&self.shared.queue).add_job(unbuilt);
        self.shared
            .start_runners(|runner| self.threads.spawn(runner));
        handle
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        self.capacity.cancel_all();
        // The token stays in the queue, so no other header is started.
        lock(&self.shared.queue)
            .header_cancel
            .get_or_insert_default()
            .cancel();
        self.shared.withdraw_cancelled();
        // A thread gets to this only after the work that it has in hand.
        self.threads
            .broadcast(|thread| lock(&self.shared.sandboxes[thread.index()]).shut_down());
    }
}

impl Shared {
    /// The calling thread, which must be one of the pool, as a worker for this client.
    fn worker<'a>(&'a self, client: &'a Client, cancel: &'a CancelToken) -> WorkerThread<'a> {
        let index =
            rayon::current_thread_index().expect("work runs only on the scheduler's threads");
        WorkerThread::new(&*self.backend, &self.sandboxes[index], client, cancel)
    }

    /// Starts as many runners as the queue can keep busy.
    fn start_runners(self: &Arc<Self>, spawn: impl Fn(Box<dyn FnOnce() + Send>)) {
        let count = lock(&self.queue).add_runners(self.sandboxes.len());
        for _ in 0..count {
            let shared = Arc::downgrade(self);
            spawn(Box::new(move || {
                shared.upgrade().iter().for_each(Self::run_queue)
            }));
        }
    }

    /// The body of a runner.
    fn run_queue(self: &Arc<Self>) {
        // A runner always does one piece of work, so that a stream of tasks cannot starve the jobs.
        let mut may_yield = false;
        loop {
            let Some(work) = lock(&self.queue).next(may_yield) else {
                return;
            };
            may_yield = true;
            match work {
                Work::Build(UnbuiltJob { job, client, .. }) => {
                    if let Some(built) = job.build(self) {
                        let mut queue = lock(&self.queue);
                        queue.add_urgent_header(&client);
                        queue.add_cases(built);
                        drop(queue);
                        self.start_runners(rayon::spawn);
                    }
                }
                Work::Header(work) => self.make_header(&work),
                Work::Cases(built, cases) => cases.for_each(|index| built.take_case(self, index)),
            }
            // A token tells nobody when it is cancelled, so each runner looks after each piece of
            // work.
            self.withdraw_cancelled();
        }
    }

    /// Makes a precompiled header. No job depends on it, so a failure is not reported. The wish
    /// then stays for the end of the command.
    fn make_header(&self, work: &HeaderWork) {
        let _turn = self.machine.read();
        let worker = self.worker(&work.client, &work.cancel);
        if catching_panics(|| worker.make_header(&work.recipe)).is_ok() {
            work.client.builder.header_wishes.remove(&work.recipe);
        }
        let is_shutting_down = work.cancel.is_cancelled() && !work.client.cancel.is_cancelled();
        if !is_shutting_down {
            lock(&self.queue).header_cancel = None;
        }
    }

    /// Takes the work of cancelled jobs out of the queue. Each such job ends when its running work
    /// does.
    fn withdraw_cancelled(&self) {
        let withdrawn = lock(&self.queue).take_cancelled();
        // A job sends its result when it is dropped, which should not happen under the lock.
        drop(withdrawn);
    }
}

/// Turns a panic into an error, so that it ends one job or task and not the process.
fn catching_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(EngineError::Panicked.into()))
}
