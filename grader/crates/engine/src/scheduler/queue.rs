//! The order in which work is done.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use judge_base::cancel::CancelToken;

use super::running::{BuiltJob, RunningJob};
use crate::build::HeaderRecipe;
use crate::engine::Client;

/// What one thread does at a time.
pub enum Work {
    Build(UnbuiltJob),
    /// The cases with these indices.
    Cases(Arc<BuiltJob>, Range<usize>),
    Header(Box<HeaderWork>),
}

/// A job whose solution has yet to be built.
pub struct UnbuiltJob {
    pub job: Arc<RunningJob>,
    pub client: Arc<Client>,
    /// Whether its build would gain from a precompiled `bits/stdc++.h`.
    pub wants_header: bool,
}

/// A precompiled header that is to be made.
pub struct HeaderWork {
    pub recipe: HeaderRecipe,
    pub client: Arc<Client>,
    pub cancel: CancelToken,
}

/// The work that no thread has taken yet.
#[derive(Default)]
pub struct Queue {
    unbuilt: VecDeque<UnbuiltJob>,
    /// It goes after the cases, and before the builds that gain from it.
    header: Option<Box<HeaderWork>>,
    /// The token of the one header that is queued or being made.
    pub header_cancel: Option<CancelToken>,
    /// Each job has at least one case left.
    built: VecDeque<(Arc<BuiltJob>, Range<usize>)>,
    /// The runners that have been started and have not ended.
    runners: usize,
    /// The closures from `tasks.rs` that have no thread yet.
    pub waiting_tasks: usize,
}

impl Queue {
    pub fn add_job(&mut self, job: UnbuiltJob) {
        self.unbuilt.push_back(job);
    }

    pub fn add_cases(&mut self, job: BuiltJob) {
        let cases = 0..job.case_count();
        if !cases.is_empty() {
            self.built.push_back((Arc::new(job), cases));
        }
    }

    /// Queues a header that this client's builds have missed, if enough builds would gain from it.
    pub fn add_urgent_header(&mut self, client: &Arc<Client>) {
        if self.header_cancel.is_some() {
            return;
        }
        let gains = |job: &&UnbuiltJob| job.wants_header && Arc::ptr_eq(&job.client, client);
        let queued_builds = self.unbuilt.iter().filter(gains).count();
        if let Some(recipe) = client.builder.header_wishes.take_urgent(queued_builds) {
            let cancel = self.header_cancel.insert(client.cancel.child()).clone();
            let client = client.clone();
            self.header = Some(Box::new(HeaderWork {
                recipe,
                client,
                cancel,
            }));
        }
    }

    /// Counts the runners that should be started now, and returns their number.
    pub fn add_runners(&mut self, worker_count: usize) -> usize {
        let cases: usize = self.built.iter().map(|(_, cases)| cases.len()).sum();
        let work = cases + usize::from(self.header.is_some()) + self.unbuilt.len();
        let added = (worker_count - self.runners).min(work);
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
            let header = self.header.take().map(Work::Header);
            return header.or_else(|| self.unbuilt.pop_front().map(Work::Build));
        };
        if cases.len() == 1 || (job.is_bulk() && !self.unbuilt.is_empty()) {
            return Some(Work::Cases(job, cases));
        }
        let second = cases.start + 1;
        self.built.push_front((job.clone(), second..cases.end));
        Some(Work::Cases(job, cases.start..second))
    }

    /// Removes the work of cancelled jobs, and returns those jobs.
    pub fn take_cancelled(&mut self) -> Vec<Arc<RunningJob>> {
        let all = self
            .built
            .iter()
            .map(|(built, _)| &built.job)
            .chain(self.unbuilt.iter().map(|unbuilt| &unbuilt.job));
        let cancelled: Vec<_> = all.filter(|job| job.is_cancelled()).cloned().collect();
        self.built.retain(|(built, _)| !built.job.is_cancelled());
        self.unbuilt.retain(|unbuilt| !unbuilt.job.is_cancelled());
        cancelled
    }
}
