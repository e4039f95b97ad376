//! Limits how many jobs exist at once, so that memory depends on the work in flight.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::{Arc, Condvar, Mutex};

use judge_base::cancel::CancelToken;
use judge_base::error::Result;
use judge_base::sync::lock;

use super::JobId;

/// The places in a scheduler's queue.
pub struct Capacity {
    limit: NonZeroUsize,
    taken: Mutex<Taken>,
    freed: Condvar,
}

#[derive(Default)]
struct Taken {
    jobs: BTreeMap<JobId, CancelToken>,
    next_id: u64,
}

/// One job's place in the queue. Dropping it lets another job in.
pub struct Place {
    pub(super) id: JobId,
    /// It cancels this job alone, and is cancelled together with the client's token.
    pub(super) cancel: CancelToken,
    capacity: Arc<Capacity>,
}

impl Capacity {
    pub fn new(limit: NonZeroUsize) -> Self {
        Self {
            limit,
            taken: Mutex::default(),
            freed: Condvar::new(),
        }
    }

    /// `None` if all places are taken, or `parent` has been cancelled.
    pub fn take(self: &Arc<Self>, parent: &CancelToken) -> Option<Place> {
        self.take_from(&mut lock(&self.taken), parent)
    }

    /// Waits until a place is free. It fails if `parent` is cancelled first.
    pub fn wait_for(self: &Arc<Self>, parent: &CancelToken) -> Result<Place> {
        loop {
            parent.check()?;
            let mut taken = lock(&self.taken);
            match self.take_from(&mut taken, parent) {
                Some(place) => return Ok(place),
                None => drop(self.freed.wait_timeout(taken, CancelToken::MAX_WAIT)),
            }
        }
    }

    fn take_from(self: &Arc<Self>, taken: &mut Taken, parent: &CancelToken) -> Option<Place> {
        if taken.jobs.len() == self.limit.get() || parent.is_cancelled() {
            return None;
        }
        let (id, cancel) = (JobId(taken.next_id), parent.child());
        taken.next_id += 1;
        taken.jobs.insert(id, cancel.clone());
        Some(Place {
            id,
            cancel,
            capacity: self.clone(),
        })
    }

    /// Cancels every job that has a place.
    pub fn cancel_all(&self) {
        lock(&self.taken)
            .jobs
            .values()
            .for_each(CancelToken::cancel);
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        lock(&self.capacity.taken).jobs.remove(&self.id);
        self.capacity.freed.notify_one();
    }
}
