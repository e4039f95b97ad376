//! Pauses a run's process tree if a sample takes so long that the tree could pass its memory limit
//! meanwhile.

use std::time::{Duration, Instant};

use rustix::process::Pid;

use super::tracer::Tracer;

/// The deadline of one sample, and the means to stop the tree once it has passed. Without a tracer
/// it stops nothing.
pub struct Pauser<'a> {
    tracer: Option<&'a Tracer>,
    has_stopped_all: bool,
    /// The threads that were seen to run, and have not been stopped.
    runnable: Vec<Pid>,
    deadline: Option<Instant>,
}

impl<'a> Pauser<'a> {
    /// The time that every sample gets before its deadline, because stopping the tree disturbs it.
    const MIN_TIME: Duration = Duration::from_millis(2);

    /// Sets the deadline to `headroom` from now. A run with a single process gets no deadline,
    /// because the kernel keeps the peak of one process.
    pub fn new(tracer: Option<&'a Tracer>, headroom: Duration) -> Self {
        let deadline = if tracer.is_some_and(Tracer::has_forked) {
            Some(Instant::now() + headroom.max(Self::MIN_TIME))
        } else {
            None
        };
        Self {
            tracer,
            has_stopped_all: false,
            runnable: Vec::new(),
            deadline,
        }
    }

    /// Brings the deadline forward if the tree turns out to be nearer to its limit.
    pub fn shorten_deadline(&mut self, headroom: Duration) {
        if let Some(deadline) = &mut self.deadline {
            *deadline = (*deadline).min(Instant::now() + headroom.max(Self::MIN_TIME));
        }
    }

    fn is_late(&self) -> bool {
        self.deadline
            .is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Notes a thread that is running or waiting for a core, and stops it if the deadline has
    /// passed.
    pub fn note_runnable(&mut self, thread: Pid) {
        self.runnable.push(thread);
        self.stop_runnable_if_late();
    }

    /// Stops the threads that were seen to run, if the deadline has passed. That is enough during
    /// the quick part of a sample, and waking every sleeping thread would cost the program CPU
    /// time.
    pub fn stop_runnable_if_late(&mut self) {
        if let Some(tracer) = self.tracer
            && self.is_late()
        {
            for thread in self.runnable.drain(..) {
                tracer.interrupt(thread);
            }
        }
    }

    /// Stops the whole tree if the deadline has passed.
    pub fn stop_all_if_late(&mut self) {
        if self.is_late() {
            self.stop_all();
        }
    }

    /// Stops the whole tree until the launcher next answers its traps.
    pub fn stop_all(&mut self) {
        if let Some(tracer) = self.tracer
            && !self.has_stopped_all
        {
            tracer.interrupt_all();
            self.has_stopped_all = true;
        }
    }

    /// Returns whether the whole tree has been stopped.
    pub fn has_stopped_all(&self) -> bool {
        self.has_stopped_all
    }
}
