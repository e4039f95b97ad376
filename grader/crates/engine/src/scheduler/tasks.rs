//! Runs closures on the worker threads, for work that is not a job: generating inputs, shrinking
//! them, or timing.
//!
//! What these methods return does not depend on the number of threads.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use judge_base::error::{Error, Result};
use judge_base::sync::lock;

use super::catching_panics;
use crate::{Engine, WorkerThread};

/// How many tasks of one call exist at once, for each thread. The second one keeps the thread busy
/// between tasks.
const TASKS_PER_WORKER: usize = 2;

/// Whether other work may run while a task does.
#[derive(Clone, Copy)]
enum Company {
    Allowed,
    Excluded,
}

impl Engine {
    /// Runs `work` on one of the threads, and waits for it.
    pub fn on_one_worker<T: Send>(
        &self,
        work: impl FnOnce(&WorkerThread<'_>) -> Result<T> + Send,
    ) -> Result<T> {
        self.announce_task();
        self.scheduler
            .threads
            .install(|| self.run_task(Company::Allowed, work))
    }

    /// Like [`on_one_worker`](Self::on_one_worker), but all other work waits meanwhile. This is for
    /// exact timing.
    pub fn alone<T: Send>(
        &self,
        work: impl FnOnce(&WorkerThread<'_>) -> Result<T> + Send,
    ) -> Result<T> {
        self.announce_task();
        self.scheduler
            .threads
            .install(|| self.run_task(Company::Excluded, work))
    }

    /// Calls `work` on each item. Returns the results in order, or the error of the first item that
    /// has one.
    pub fn map<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&WorkerThread<'_>, &I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let work = |worker: &WorkerThread<'_>, index: usize| work(worker, &items[index]).map(Some);
        let outcomes = self.collect(0..items.len(), work, Result::is_err)?;
        outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }

    /// Finds the lowest number for which `test` finds something or fails.
    pub fn first<T: Send>(
        &self,
        numbers: Range<usize>,
        test: impl Fn(&WorkerThread<'_>, usize) -> Result<Option<T>> + Sync,
    ) -> Result<Option<(usize, T)>> {
        let lowest = self.collect(numbers, test, |_| true)?.into_iter().next();
        lowest
            .map(|(number, outcome)| Ok((number, outcome?)))
            .transpose()
    }

    /// Works through the numbers until an outcome `is_last`. All lower numbers are finished even
    /// then. Returns the outcomes that are not `None`, in the order of their numbers.
    fn collect<T: Send>(
        &self,
        mut numbers: Range<usize>,
        work: impl Fn(&WorkerThread<'_>, usize) -> Result<Option<T>> + Sync,
        is_last: impl Fn(&Result<T>) -> bool + Sync,
    ) -> Result<Vec<(usize, Result<T>)>> {
        let end = AtomicUsize::new(numbers.end);
        let is_wanted = |number: &usize| *number < end.load(Ordering::Relaxed);
        let (sender, finished) = mpsc::channel();
        let task = |number: usize| {
            let wanted_work = |worker: &WorkerThread<'_>| {
                if is_wanted(&number) {
                    work(worker, number)
                } else {
                    Ok(None)
                }
            };
            let outcome = self.run_task(Company::Allowed, wanted_work).transpose();
            if outcome.as_ref().is_some_and(&is_last) {
                end.fetch_min(number, Ordering::Relaxed);
            }
            let _ = sender.send(outcome.map(|outcome| (number, outcome)));
        };
        let mut outcomes = Vec::new();
        self.scheduler.threads.in_place_scope(|scope| {
            let (task, mut in_flight) = (&task, 0);
            loop {
                while in_flight < self.worker_count() * TASKS_PER_WORKER
                    && let Some(number) = numbers.next().filter(is_wanted)
                {
                    self.announce_task();
                    scope.spawn(move |_| task(number));
                    in_flight += 1;
                }
                if in_flight == 0 {
                    return self.client.cancel.check();
                }
                outcomes.extend(finished.recv().map_err(Error::judge)?);
                in_flight -= 1;
            }
        })?;
        outcomes.sort_by_key(|(number, _)| *number);
        Ok(outcomes)
    }

    /// Asks the runners to leave a thread for a task that is about to be spawned.
    fn announce_task(&self) {
        lock(&self.scheduler.shared.queue).waiting_tasks += 1;
    }

    fn run_task<T>(
        &self,
        company: Company,
        work: impl FnOnce(&WorkerThread<'_>) -> Result<T>,
    ) -> Result<T> {
        let (shared, client) = (&self.scheduler.shared, &*self.client);
        lock(&shared.queue).waiting_tasks -= 1;
        // The runners that made way come back as threads become free.
        shared.start_runners(rayon::spawn);
        let _turn = match company {
            Company::Allowed => (Some(shared.machine.read()), None),
            Company::Excluded => (None, Some(shared.machine.write())),
        };
        client.cancel.check()?;
        catching_panics(|| work(&shared.worker(client, &client.cancel)))
    }
}
