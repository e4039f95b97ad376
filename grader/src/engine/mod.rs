//! The engine that every command shares. It builds and runs programs on a fixed number of slots, and neither
//! prints nor parses arguments: it sends [`Event`]s and returns results.

mod appraisal;
mod batch;
mod benchmark;
mod case;
mod checker;
mod compile;
mod conventions;
mod data;
mod decide;
mod generation;
#[cfg(feature = "cluster")]
mod health;
mod hints;
mod interact;
mod isolation;
mod parallel;
mod passes;
mod points;
mod prepare;
mod prepared;
mod result_cache;
mod retry;
mod timing;
mod tools;
mod worker;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use batch::{CachePolicy, Job, JudgeOptions};
pub use benchmark::Timings;
pub use compile::default_compiler_limits;
pub use isolation::{Isolation, SandboxPolicy};
pub use prepared::PreparedProblem;
pub use timing::Measured;
pub use tools::Input;
pub use worker::WorkerThread;

use crate::error::{Error, Result};
use crate::program::Builder;
use crate::report::{CaseResult, SolutionResult};
use crate::sandbox::IsolationLevel;

pub enum Event<'a> {
    /// This many more cases are to be judged.
    Planned(usize),
    /// Work that is not a case, such as compiling. Empty once that is over.
    Doing(&'a str),
    Judged(&'a CaseResult),
    /// Why nothing is happening. The engine keeps trying.
    #[cfg(feature = "cluster")]
    Stalled(&'a str),
}

pub type Observer = Box<dyn Fn(Event<'_>) + Send + Sync>;

/// Other machines, which take the place of the slots for [`Engine::judge`].
pub trait Remote: Send + Sync {
    /// Does what [`Engine::judge_until_interrupted`] does.
    fn judge(
        &self,
        engine: &Engine,
        jobs: &[Job],
        options: JudgeOptions,
    ) -> Result<Vec<SolutionResult>>;
    /// The least isolation of any of them.
    fn level(&self) -> IsolationLevel;
    /// The tags of the languages that some of them have.
    fn languages(&self) -> BTreeSet<String>;
}

pub struct Engine {
    /// The warm sandboxes of each thread of the pool. They go before the builder, whose cache they use.
    warm: Vec<Mutex<worker::SandboxPool>>,
    pool: rayon::ThreadPool,
    pub builder: Builder,
    pub isolation: Isolation,
    observer: Observer,
    pub measured: Measured,
    /// The notes of every program that has been built, each with the program's name.
    pub build_notes: Mutex<BTreeSet<(String, String)>>,
    pub remote: Option<Arc<dyn Remote>>,
}

impl Engine {
    pub fn new(
        jobs: NonZeroUsize,
        policy: SandboxPolicy,
        builder: Builder,
        observer: Observer,
    ) -> Result<Self> {
        Ok(Self {
            warm: (0..jobs.get()).map(|_| Mutex::default()).collect(),
            pool: rayon::ThreadPoolBuilder::new()
                .num_threads(jobs.get())
                .build()
                .map_err(Error::judge)?,
            builder,
            isolation: Isolation::new(policy),
            observer,
            measured: Measured::default(),
            build_notes: Mutex::default(),
            remote: None,
        })
    }

    /// The isolation that solutions get.
    pub fn level(&self) -> Result<IsolationLevel> {
        self.remote
            .as_ref()
            .map_or_else(|| self.isolation.level(), |remote| Ok(remote.level()))
    }

    pub fn jobs(&self) -> usize {
        self.warm.len()
    }

    /// Calls `work` on every slot at once. Not from within a slot.
    pub fn on_every_worker<T: Send>(
        &self,
        work: impl Fn(&WorkerThread<'_>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.pool
            .broadcast(|thread| work(&WorkerThread::new(self, &self.warm[thread.index()])))
            .into_iter()
            .collect()
    }

    pub fn on_one_worker<T: Send>(
        &self,
        work: impl FnOnce(&WorkerThread<'_>) -> Result<T> + Send,
    ) -> Result<T> {
        self.pool.install(|| {
            work(&WorkerThread::new(
                self,
                &self.warm[self.pool.current_thread_index().unwrap_or(0)],
            ))
        })
    }

    pub fn tell(&self, event: Event<'_>) {
        (self.observer)(event);
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.warm.iter().for_each(|warm| lock(warm).dismiss());
    }
}

/// A panic is passed on by the pool, so a lock that it poisoned needs no error of its own.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
