//! The order in which work is done.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::running::{BuiltJob, RunningJob};

/// What one thread does at a time.
pub enum Work {
    Build(Arc<RunningJob>),
    /// The case with this index.
    Case(Arc<BuiltJob>, usize),
}

/// The work that no thread has taken yet.
#[derive(Default)]
pub struct Queue {
    unbuilt: VecDeque<Arc<RunningJob>>,
    /// Each job has at least one case left.
    built: VecDeque<(Arc<BuiltJob>, Range<usize>)>,
    /// The runners that have been started and have not ended.
    runners: usize,
    /// The closures from `tasks.rs` that have no thread yet.
    pub waiting_tasks: usize,
}

impl Queue {
    pub fn add_job(&mut self, job: Arc<RunningJob>) {
        self.unbuilt.push_back(job);
    }

    pub fn add_cases(&mut self, job: BuiltJob) {
        let cases = 0..job.case_count();
        if !cases.is_empty() {
            self.built.push_back((Arc::new(job), cases));
        }
    }

    /// Counts the runners that should be started now, and returns their number.
    pub fn add_runners(&mut self, worker_count: usize) -> usize {
        let cases: usize = self.built.iter().map(|(_, cases)| cases.len()).sum();
        let added = (worker_count - self.runners).min(cases + self.unbuilt.len());
        self.runners += added;
        added
    }

    /// A runner's next piece of work. `None` tells the runner to end, and it is no longer counted.
    pub fn next(&mut self, may_yield: bool) -> Option<Work> {
        let yields = may_yield && self.waiting_tasks > 0;
        let work = if yields { None } else { self.pop() };
        if work.is_none() {
            self.runners -= 1;
        }
        work
    }

    fn pop(&mut self) -> Option<Work> {
        let Some((job, cases)) = self.built.pop_front() else {
            return self.unbuilt.pop_front().map(Work::Build);
        };
        if cases.len() > 1 {
            self.built
                .push_front((job.clone(), cases.start + 1..cases.end));
        }
        Some(Work::Case(job, cases.start))
    }

    /// Removes the work of cancelled jobs, and returns those jobs.
    pub fn take_cancelled(&mut self) -> Vec<Arc<RunningJob>> {
        let all = self
            .built
            .iter()
            .map(|(built, _)| &built.job)
            .chain(&self.unbuilt);
        let cancelled: Vec<_> = all.filter(|job| job.is_cancelled()).cloned().collect();
        self.built.retain(|(built, _)| !built.job.is_cancelled());
        self.unbuilt.retain(|job| !job.is_cancelled());
        cancelled
    }
}
