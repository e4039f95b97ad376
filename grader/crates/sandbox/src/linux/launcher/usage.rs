//! Records what one run has used so far, and decides when to take the next sample.

use std::collections::BTreeMap;
use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use rustix::process::Pid;

use super::memory::MemoryWatch;
use super::pause::Pauser;
use super::tracer::Tracer;
use super::tree::{self, Process, Spared};
use crate::linux::sys::Reaped;
use crate::linux::{Exit, KillReason, ResourceLimits};
use crate::run::{Progress, Stderr};

/// How long after its start a run is first sampled. Most runs end earlier, and so cost no sample.
pub const FIRST_SAMPLE: Duration = Duration::from_millis(4);
const MIN_SAMPLE_INTERVAL: Duration = Duration::from_millis(2);
const MAX_SAMPLE_INTERVAL: Duration = Duration::from_millis(20);

/// What a run has used so far.
pub struct RunUsage {
    /// The limits of the run.
    pub resources: ResourceLimits,
    /// Standard output, if that is a file.
    pub stdout: Option<OwnedFd>,
    /// The tracer of the run's threads, if the host allows tracing.
    pub tracer: Option<Tracer>,
    /// The launcher's other children, which are not charged to the run.
    pub spared: Spared,
    /// How and when the first process ended.
    pub ending: Option<(Exit, Duration)>,
    /// The times at the last sample.
    pub progress: Progress,
    /// The run's memory use, and its peak.
    pub memory: MemoryWatch,
    /// What has been read from its standard error.
    pub stderr: Stderr,
    /// The file that gets all of that, up to the output limit.
    pub stderr_copy: Option<std::fs::File>,
    /// Whether a file was larger than the output limit when the run reached its time limit.
    pub had_oversized_file: bool,
    /// When the last sample ended. This and `next_sample` count from the start of the run.
    pub last_sample: Duration,
    next_sample: Duration,
    /// How long the last sample took.
    sample_cost: Duration,
    /// Whether a sample has stopped the whole tree.
    is_paused: bool,
    started: Instant,
    first_process: Pid,
    /// The CPU time that came up the tree as parents waited for their children. Tracing is not
    /// needed for this, but a parent that ignores SIGCHLD loses its children's.
    reaped_cpu: Duration,
    /// The own CPU time of each traced process that has ended.
    ended_cpu: Duration,
    /// The own CPU time at which each other process was last seen.
    seen_cpu: BTreeMap<i32, Duration>,
}

impl RunUsage {
    /// Starts the record of a run that has used nothing yet.
    pub fn new(
        resources: ResourceLimits,
        started: Instant,
        first_process: Pid,
        stdout: Option<OwnedFd>,
        tracer: Option<Tracer>,
        spared: Spared,
    ) -> Self {
        Self {
            resources,
            stdout,
            tracer,
            spared,
            ending: None,
            progress: Progress::default(),
            memory: MemoryWatch::new(resources.memory),
            stderr: Stderr::default(),
            stderr_copy: None,
            had_oversized_file: false,
            last_sample: Duration::ZERO,
            next_sample: FIRST_SAMPLE,
            sample_cost: Duration::ZERO,
            is_paused: false,
            started,
            first_process,
            reaped_cpu: Duration::ZERO,
            ended_cpu: Duration::ZERO,
            seen_cpu: BTreeMap::new(),
        }
    }

    /// Returns the CPU time of the run. It is counted in two ways, and neither counts any time
    /// twice, so the larger figure is the better one.
    pub fn cpu(&self) -> Duration {
        self.reaped_cpu
            .max(self.ended_cpu + self.seen_cpu.values().sum::<Duration>())
    }

    /// Adds the usage of a process that has ended.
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

    /// Returns the time until the next sample is due, which is zero if it is due now.
    pub fn until_next_sample(&self) -> Duration {
        self.next_sample.saturating_sub(self.started.elapsed())
    }

    /// Notes that every stopped thread has been resumed. A tree that was paused gets some time to
    /// run before the next sample.
    pub fn note_release(&mut self) {
        if std::mem::take(&mut self.is_paused) {
            self.next_sample = self
                .next_sample
                .max(self.started.elapsed() + MIN_SAMPLE_INTERVAL);
        }
    }

    /// Returns whether an extra sample now would keep sampling to at most half of the launcher's
    /// time.
    pub fn can_afford_sample(&self) -> bool {
        self.started.elapsed() >= self.last_sample + self.sample_cost
    }

    /// Measures the time and memory of the process tree, and schedules the next sample. Returns the
    /// processes that it found.
    pub fn sample(&mut self) -> Vec<Process> {
        let before = self.started.elapsed();
        let tracer = self.tracer.as_ref();
        let mut pauser = Pauser::new(tracer, self.memory.headroom());
        let processes = tree::descendants(&self.spared, |thread| pauser.note_runnable(thread));
        self.memory.shared.unfinished = tracer.map_or(0, Tracer::unfinished_mapping);
        self.memory.sample(&processes, tracer, &mut pauser);
        self.is_paused |= pauser.has_stopped_all();

        let alive = processes.iter().filter(|process| process.alive);
        self.seen_cpu
            .extend(alive.map(|process| (process.id(), process.own_cpu)));
        let in_tree: Duration = processes
            .iter()
            .map(|process| process.own_cpu + process.reaped_cpu)
            .sum();
        self.progress.cpu = (self.reaped_cpu + in_tree).max(self.cpu());

        // A process that waits for the launcher is not idle, and one that has just ended is waiting
        // for nothing.
        let is_suspended =
            |process: &Process| tracer.is_some_and(|tracer| tracer.is_suspended(process.pid));
        let is_busy =
            |process: &Process| process.runnable || (process.trapped && !is_suspended(process));
        let now = self.started.elapsed();
        if processes.iter().any(is_busy) || processes.iter().all(|process| !process.alive) {
            self.progress.runnable += now - self.last_sample;
        }
        self.last_sample = now;
        self.sample_cost = now - before;

        // Samples come closer together near the memory limit. They also do near the time limit, to
        // learn which of the limits was passed first.
        let threads = processes
            .iter()
            .map(|process| process.threads)
            .sum::<u32>()
            .max(1);
        let time_left = match self.resources.time.checked_sub(self.progress.cpu) {
            Some(left) => left / threads,
            None => MAX_SAMPLE_INTERVAL,
        };
        let interval = self.memory.headroom().min(time_left);
        self.next_sample = now + interval.clamp(MIN_SAMPLE_INTERVAL, MAX_SAMPLE_INTERVAL);
        processes
    }

    /// Finds out which shared mappings still exist.
    pub fn list_shared_mappings(&mut self) {
        let tracer = self.tracer.as_ref();
        if tracer.is_some_and(Tracer::has_forked) && self.memory.shared.has_several_or_listed() {
            Pauser::new(tracer, Duration::ZERO).stop_all();
        }
        let processes = tree::descendants(&self.spared, drop);
        self.memory.shared.unfinished = tracer.map_or(0, Tracer::unfinished_mapping);
        let alive: Vec<&Process> = processes.iter().filter(|process| process.alive).collect();
        self.memory.shared.list(&alive, 0);
    }

    /// Returns the limit on time that the run had passed at the last sample, if any.
    pub fn passed_time_limit(&self) -> Option<KillReason> {
        self.resources
            .passed_time_limit(self.progress, self.last_sample)
    }
}
