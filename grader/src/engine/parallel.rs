//! Spreads numbered work over the slots, with outcomes that do not depend on how many there are.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Engine, WorkerThread};
use crate::error::Result;

impl Engine {
    /// The results in order, or the error of the first item that has one.
    pub fn map<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&WorkerThread<'_>, &I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let done = self.until(0..items.len(), |worker, index| {
            let outcome = work(worker, &items[index]);
            (outcome.is_err(), Some(outcome))
        })?;
        done.into_iter().map(|(_, outcome)| outcome).collect()
    }

    /// The lowest number for which `test` finds something, or fails.
    pub fn first<T: Send>(
        &self,
        numbers: std::ops::Range<usize>,
        test: impl Fn(&WorkerThread<'_>, usize) -> Result<Option<T>> + Sync,
    ) -> Result<Option<(usize, T)>> {
        let found = self.until(numbers, |worker, number| {
            let outcome = test(worker, number).transpose();
            (outcome.is_some(), outcome)
        })?;
        found
            .into_iter()
            .next()
            .map(|(number, outcome)| Ok((number, outcome?)))
            .transpose()
    }

    /// Takes numbers in order until some work says to stop. All lower numbers are finished even then.
    fn until<T: Send>(
        &self,
        numbers: std::ops::Range<usize>,
        work: impl Fn(&WorkerThread<'_>, usize) -> (bool, Option<T>) + Sync,
    ) -> Result<Vec<(usize, T)>> {
        let (next, end) = (
            AtomicUsize::new(numbers.start),
            AtomicUsize::new(numbers.end),
        );
        let by_slot = self.on_every_worker(|worker| {
            let mut kept = Vec::new();
            loop {
                crate::interrupt::check()?;
                let number = next.fetch_add(1, Ordering::Relaxed);
                if number >= end.load(Ordering::Relaxed) {
                    return Ok(kept);
                }
                let (is_last, outcome) = work(worker, number);
                if is_last {
                    end.fetch_min(number, Ordering::Relaxed);
                }
                kept.extend(outcome.map(|outcome| (number, outcome)));
            }
        })?;
        let mut kept: Vec<(usize, T)> = by_slot.into_iter().flatten().collect();
        kept.sort_by_key(|(number, _)| *number);
        Ok(kept)
    }
}
