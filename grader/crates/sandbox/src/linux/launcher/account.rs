//! The account of one run: what it has used so far, and when to look again.

use std::collections::BTreeMap;
use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use rustix::process::Pid;

use super::memory::MemoryWatch;
use super::tracer::{Brake, Tracer};
use super::tree::{self, Process};
use crate::linux::sys::Reaped;
use crate::linux::{Exit, KillReason, ResourceLimits};
use crate::run::{Progress, Stderr};

/// Most runs end before the first sample, and so cost none.
pub const FIRST_SAMPLE: Duration = Duration::from_millis(4);
const SHORTEST_PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);
/// However busy the machine, a run ends after this many wall limits.
const STARVATION_FACTOR: u32 = 10;

pub struct Account {
    pub resources: ResourceLimits,
    /// Standard output, if that is a file.
    pub stdout: Option<OwnedFd>,
    pub tracer: Option<Tracer>,
    /// How and when the first process ended.
    pub ending: Option<(Exit, Duration)>,
    pub progress: Progress,
    pub memory: MemoryWatch,
    pub stderr: Stderr,
    pub had_oversized_file: bool,
    /// When the last sample ended. This and `next_sample` count from the start of the run.
    pub sampled: Duration,
    next_sample: Duration,
    sample_cost: Duration,
    /// Whether a sample has stopped the whole tree.
    is_held: bool,
    started: Instant,
    first_process: Pid,
    /// The CPU time that came up the tree as parents waited for their children. Tracing is not needed for this, but a
    /// parent that ignores SIGCHLD loses its children's.
    reaped_cpu: Duration,
    /// The own CPU time of each traced process that has ended.
    ended_cpu: Duration,
    /// The own CPU time at which each other process was last seen.
    seen_cpu: BTreeMap<i32, Duration>,
}

impl Account {
    pub fn new(
        resources: ResourceLimits,
        started: Instant,
        first_process: Pid,
        stdout: Option<OwnedFd>,
        tracer: Option<Tracer>,
    ) -> Self {
        Self {
            resources,
            stdout,
            tracer,
            ending: None,
            progress: Progress::default(),
            memory: MemoryWatch::new(resources.memory),
            stderr: Stderr::default(),
            had_oversized_file: false,
            sampled: Duration::ZERO,
            next_sample: FIRST_SAMPLE,
            sample_cost: Duration::ZERO,
            is_held: false,
            started,
            first_process,
            reaped_cpu: Duration::ZERO,
            ended_cpu: Duration::ZERO,
            seen_cpu: BTreeMap::new(),
        }
    }

    /// Neither way of counting has any time twice, so the larger is the better one.
    pub fn cpu(&self) -> Duration {
        self.reaped_cpu
            .max(self.ended_cpu + self.seen_cpu.values().sum::<Duration>())
    }

    pub fn note_end(&mut self, reaped: Reaped) {
        let was_traced = self
            .tracer
            .as_mut()
            .is_some_and(|tracer| tracer.forget(reaped.pid));
        let is_first = reaped.pid == self.first_process && self.ending.is_none();
        if was_traced {
            self.seen_cpu.remove(&reaped.pid.as_raw_pid());
            self.ended_cpu += reaped.own_cpu;
        }
        // A traced process goes on to its own parent, which may wait for it too.
        if is_first || !was_traced {
            self.reaped_cpu += reaped.cpu;
            self.memory.ended_faults += reaped.faults;
        }
        self.memory.peak = self.memory.peak.max(reaped.peak_memory);
        if is_first {
            self.ending = Some((reaped.exit, self.started.elapsed()));
        }
    }

    pub fn until_next_sample(&self) -> Duration {
        self.next_sample.saturating_sub(self.started.elapsed())
    }

    /// Notes that every stopped thread has been let go. A tree that was held gets some time before the next sample.
    pub fn note_release(&mut self) {
        if std::mem::take(&mut self.is_held) {
            self.next_sample = self
                .next_sample
                .max(self.started.elapsed() + SHORTEST_PAUSE);
        }
    }

    /// Whether a sample out of turn would leave the run at least half of the launcher's time.
    pub fn can_afford_sample(&self) -> bool {
        self.started.elapsed() >= self.sampled + self.sample_cost
    }

    pub fn sample(&mut self) -> Vec<Process> {
        let (before, tracer) = (self.started.elapsed(), self.tracer.as_ref());
        let mut brake = Brake::new(tracer, self.memory.headroom());
        let processes = tree::descendants(|thread| brake.note_runnable(thread));
        self.memory.shared.unfinished = tracer.map_or(0, Tracer::unfinished_mapping);
        self.memory.sample(&processes, tracer, &mut brake);
        self.is_held |= brake.is_applied();

        let alive = processes.iter().filter(|process| process.alive);
        self.seen_cpu
            .extend(alive.map(|process| (process.id(), process.own_cpu)));
        let in_tree: Duration = processes
            .iter()
            .map(|process| process.own_cpu + process.reaped_cpu)
            .sum();
        self.progress.cpu = (self.reaped_cpu + in_tree).max(self.cpu());

        // A process that waits for the launcher is not idle, and one that has just ended is waiting for nothing.
        let is_suspended =
            |process: &Process| tracer.is_some_and(|tracer| tracer.is_suspended(process.pid));
        let is_busy =
            |process: &Process| process.runnable || (process.trapped && !is_suspended(process));
        let now = self.started.elapsed();
        if processes.iter().any(is_busy) || processes.iter().all(|process| !process.alive) {
            self.progress.runnable += now - self.sampled;
        }
        (self.sampled, self.sample_cost) = (now, now - before);

        // Samples come closer together near the memory cap. They also do near the time limit, to learn which of the
        // limits was passed first.
        let threads = processes
            .iter()
            .map(|process| process.threads)
            .sum::<u32>()
            .max(1);
        let time_left = self
            .resources
            .time
            .checked_sub(self.progress.cpu)
            .map_or(LONGEST_PAUSE, |left| left / threads);
        self.next_sample = now
            + self
                .memory
                .headroom()
                .min(time_left)
                .clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        processes
    }

    /// Finds out which shared mappings still exist.
    pub fn list_shared_mappings(&mut self) {
        let tracer = self.tracer.as_ref();
        if tracer.is_some_and(Tracer::has_forked) && self.memory.shared.has_several_or_listed() {
            Brake::new(tracer, Duration::ZERO).apply();
        }
        let processes = tree::descendants(drop);
        self.memory.shared.unfinished = tracer.map_or(0, Tracer::unfinished_mapping);
        self.memory.shared.list(
            &processes
                .iter()
                .filter(|process| process.alive)
                .collect::<Vec<_>>(),
            0,
        );
    }

    /// The cap on time that the run has passed, if any.
    pub fn overtime(&self) -> Option<KillReason> {
        let waited_for_a_core = self.progress.runnable.saturating_sub(self.progress.cpu);
        if self.progress.cpu > self.resources.cpu {
            Some(KillReason::Cpu)
        } else if self.sampled.saturating_sub(waited_for_a_core) > self.resources.wall {
            Some(KillReason::Wall)
        } else {
            (self.sampled > self.resources.wall.saturating_mul(STARVATION_FACTOR))
                .then_some(KillReason::Starved)
        }
    }
}
