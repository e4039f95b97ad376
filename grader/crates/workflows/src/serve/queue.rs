//! The work that waits, and the threads that take it. Only tokens are in memory.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use judge_base::sync::lock;
use judge_model::report::CaseResult;
use judge_model::verdict::Verdict;

use super::Record;

/// A client that waits for the end of its work.
pub trait Waiter: Send {
    /// Returns false if the client has gone.
    fn is_waiting(&self) -> bool;
    /// Hands it the finished work.
    fn finish(self: Box<Self>, record: Record);
}

/// The state of the queue.
#[derive(Default)]
pub struct State {
    /// The tokens of the work that has not started, in order.
    pub(super) waiting: VecDeque<(String, Option<Box<dyn Waiter>>)>,
    /// The cases that have ended, for each token whose work is being done.
    pub running: BTreeMap<String, Vec<CaseResult>>,
    /// How much work has ended with each verdict since the start.
    pub finished: BTreeMap<Verdict, u64>,
    /// The seconds that doing it took.
    pub busy_seconds: f64,
    /// Whether no more work is taken.
    pub is_closed: bool,
}

impl State {
    /// Returns how much work has not started.
    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }
}

#[derive(Default)]
pub(super) struct Queue {
    state: Mutex<State>,
    pub has_changed: Condvar,
}

impl Queue {
    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Waits for work, and marks it as running. Returns `None` once the queue is closed and empty.
    pub fn take(&self) -> Option<(String, Option<Box<dyn Waiter>>)> {
        let is_idle = |state: &mut State| state.waiting.is_empty() && !state.is_closed;
        let mut state = self
            .has_changed
            .wait_while(self.state(), is_idle)
            .unwrap_or_else(PoisonError::into_inner);
        let (token, waiter) = state.waiting.pop_front()?;
        state.running.insert(token.clone(), Vec::new());
        Some((token, waiter))
    }
}
