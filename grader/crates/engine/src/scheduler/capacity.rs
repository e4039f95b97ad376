//! Limits how many jobs exist at once, so that memory depends on the work in flight.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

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
    /// How many callers wait for a place. They go before a caller that does not wait.
    waiting: usize,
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
        let mut taken = lock(&self.taken);
        if taken.jobs.len() + taken.waiting >= self.limit.get() {
            return None;
        }
        self.take_from(&mut taken, parent)
    }

    /// Waits until a place is free. It fails if `parent` is cancelled first.
    pub fn wait_for(self: &Arc<Self>, parent: &CancelToken) -> Result<Place> {
        let mut taken = lock(&self.taken);
        loop {
            parent.check()?;
            if let Some(place) = self.take_from(&mut taken, parent) {
                return Ok(place);
            }
            taken.waiting += 1;
            let waited = self.freed.wait_timeout(taken, CancelToken::MAX_WAIT);
            taken = waited.unwrap_or_else(PoisonError::into_inner).0;
            taken.waiting -= 1;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_freed_place_goes_to_the_caller_that_waits() {
        let capacity = Arc::new(Capacity::new(NonZeroUsize::MIN));
        let cancel = CancelToken::default();
        let only = capacity.take(&cancel).unwrap();
        std::thread::scope(|scope| {
            let waiter = scope.spawn(|| capacity.wait_for(&cancel));
            while lock(&capacity.taken).waiting == 0 && !waiter.is_finished() {
                std::thread::yield_now();
            }
            drop(only);
            assert!(capacity.take(&cancel).is_none());
            assert!(waiter.join().unwrap().is_ok());
        });
    }
}
