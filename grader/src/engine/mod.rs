//! The engine that every command shares. It builds and runs programs on a fixed number of slots, and neither
//! prints nor parses arguments: it sends [`Event`]s and returns results.

mod appraisal;
mod batch;
mod case;
mod checker;
mod compile;
mod conventions;
mod data;
mod decide;
mod forge;
mod generation;
#[cfg(feature = "cluster")]
mod health;
mod hints;
mod interact;
mod isolation;
mod memo;
mod parallel;
mod passes;
mod points;
mod prepare;
mod race;
mod retry;
mod slot;
mod task;
mod timing;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use batch::{Job, Manner, Reuse};
pub use compile::default_compiler_caps;
pub use forge::Input;
pub use isolation::{Isolation, Policy};
pub use race::Laps;
pub use slot::Slot;
pub use task::Task;
pub use timing::Measured;

use crate::error::{Error, Result};
use crate::program::Builder;
use crate::report::{CaseResult, SolutionResult};
use crate::sandbox::Level;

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
    fn judge(&self, engine: &Engine, jobs: &[Job], manner: Manner) -> Result<Vec<SolutionResult>>;
    /// The least isolation of any of them.
    fn level(&self) -> Level;
    /// The tags of the languages that some of them have.
    fn languages(&self) -> BTreeSet<String>;
}

pub struct Engine {
    /// The warm sandboxes of each thread of the pool. They go before the builder, whose cache they use.
    warm: Vec<Mutex<slot::Warm>>,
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
        policy: Policy,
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
    pub fn level(&self) -> Result<Level> {
        self.remote
            .as_ref()
            .map_or_else(|| self.isolation.level(), |remote| Ok(remote.level()))
    }

    pub fn jobs(&self) -> usize {
        self.warm.len()
    }

    /// Calls `work` on every slot at once. Not from within a slot.
    pub fn on_every_slot<T: Send>(
        &self,
        work: impl Fn(&Slot<'_>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.pool
            .broadcast(|thread| work(&Slot::new(self, &self.warm[thread.index()])))
            .into_iter()
            .collect()
    }

    pub fn on_one_slot<T: Send>(
        &self,
        work: impl FnOnce(&Slot<'_>) -> Result<T> + Send,
    ) -> Result<T> {
        self.pool.install(|| {
            work(&Slot::new(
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
