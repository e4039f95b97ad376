//! Samples one run, and kills its processes at a limit or when the first of them ends.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::folder::file_sizes;
use super::streams::Streams;
use crate::native::ProcessTree;
use crate::{CrashKind, Exit, KillReason, Progress, ResourceLimits, RunResult};

const SAMPLE_INTERVAL: Duration = Duration::from_millis(5);
/// A program that has used less CPU time may not have begun to run its own code.
const CPU_OF_A_START: Duration = Duration::from_millis(10);
/// How often killed processes are looked for, with a millisecond in between.
const MAX_LOOKS_AFTER_KILL: u32 = 5000;

/// How the first process of a run ended, with what the system has counted for it.
pub struct Ending {
    pub exit: Exit,
    pub cpu: Duration,
    /// The peak of the largest single process, in bytes.
    pub memory: u64,
}

/// What the processes of a run use at one moment.
pub struct Sample {
    /// The CPU time so far.
    pub cpu: Duration,
    pub memory: u64,
    /// The number of processes and, where the system tells, of threads. It is 0 once all are gone.
    pub tasks: u32,
    /// Whether any of them is running or waiting for a core.
    pub is_runnable: bool,
}

/// What the watching thread is told.
pub enum Event {
    /// The first process has ended, at this time.
    Ended(io::Result<Ending>, Instant),
    /// The judge asks for the run's progress.
    Peek(Sender<Progress>),
    /// The judge asks for the run's end.
    Kill,
}

/// A run that has started, and what it has used so far. Dropping it kills the run.
pub struct Watch {
    /// How long the system may hold the program back before it runs. That is no idle time.
    pub start_delay: Duration,
    tree: Arc<ProcessTree>,
    resources: ResourceLimits,
    streams: Streams,
    events: Receiver<Event>,
    /// The folders to which the run may write, and the sizes of the files that it found there.
    folders: [PathBuf; 2],
    given_files: BTreeMap<PathBuf, u64>,
    started: Instant,
    /// The time from the start to the last sample.
    elapsed: Duration,
    progress: Progress,
    memory: u64,
    tasks: u32,
    /// Whether a sample has shown that no process is left.
    is_gone: bool,
}

impl Watch {
    /// Returns the watch of a tree that has just started, and the way to tell it things.
    pub fn new(
        tree: ProcessTree,
        resources: ResourceLimits,
        streams: Streams,
        folders: [PathBuf; 2],
        given_files: BTreeMap<PathBuf, u64>,
    ) -> io::Result<(Self, Sender<Event>)> {
        let (sender, events) = mpsc::channel();
        let watch = Self {
            start_delay: Duration::ZERO,
            tree: Arc::new(tree),
            resources,
            streams,
            events,
            folders,
            given_files,
            started: Instant::now(),
            elapsed: Duration::ZERO,
            progress: Progress::default(),
            memory: 0,
            tasks: 0,
            is_gone: false,
        };
        let (tree, endings) = (watch.tree.clone(), sender.clone());
        let wait = move || drop(endings.send(Event::Ended(tree.wait(), Instant::now())));
        std::thread::Builder::new().spawn(wait)?;
        Ok((watch, sender))
    }

    /// Watches the run to its end. No process that could be seen is left when this returns.
    pub fn finish(mut self) -> io::Result<RunResult> {
        let mut kill_reason = None;
        let (ending, ended) = loop {
            let until_sample =
                (self.elapsed + SAMPLE_INTERVAL).saturating_sub(self.started.elapsed());
            let reason = match self.events.recv_timeout(until_sample) {
                Ok(Event::Ended(ending, at)) => break (ending?, at),
                Ok(Event::Kill) => Some(KillReason::Asked),
                Ok(Event::Peek(asker)) => {
                    let reason = self.check_limits();
                    let _ = asker.send(self.progress);
                    reason
                }
                Err(_) => self.check_limits(),
            };
            kill_reason = kill_reason.or(reason);
            if kill_reason.is_some() {
                self.tree.kill();
            }
        };
        self.kill_the_rest();
        let stderr = self.streams.finish()?;
        let cpu = self.progress.cpu.max(ending.cpu);
        self.memory = self.memory.max(ending.memory);
        if kill_reason.is_none() && cpu <= self.resources.time {
            let is_cut_off = ending.exit.is_for_file_size();
            kill_reason = self
                .passed_space_limit()
                .or(is_cut_off.then_some(KillReason::Output));
        }
        let has_overflowed = ending.exit.crash() == Some(CrashKind::StackOverflow);
        Ok(RunResult {
            exit: ending.exit,
            kill_reason,
            cpu,
            wall: ended - self.started,
            memory: self.memory,
            data: self.memory,
            stack: if has_overflowed { self.memory } else { 0 },
            stderr,
            ..RunResult::default()
        })
    }

    /// Kills the processes that have outlived the first, and waits until they are gone.
    fn kill_the_rest(&mut self) {
        for _ in 0..MAX_LOOKS_AFTER_KILL {
            let sample = self.tree.sample();
            self.progress.cpu = self.progress.cpu.max(sample.cpu);
            if sample.tasks == 0 {
                self.is_gone = true;
                return;
            }
            self.tree.kill();
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// Takes a sample, and returns the reason to end the run if there is one.
    fn check_limits(&mut self) -> Option<KillReason> {
        let sample = self.tree.sample();
        let before = std::mem::replace(&mut self.elapsed, self.started.elapsed());
        let may_be_held = self.elapsed < self.start_delay && sample.cpu < CPU_OF_A_START;
        // A run that has just ended is waiting for nothing.
        if sample.is_runnable || may_be_held || sample.tasks == 0 {
            self.progress.runnable += self.elapsed - before;
        }
        self.progress.cpu = self.progress.cpu.max(sample.cpu);
        self.progress.runnable = self.progress.runnable.max(self.progress.cpu);
        self.memory = self.memory.max(sample.memory);
        self.tasks = self.tasks.max(sample.tasks);
        match self.passed_space_limit() {
            // The time is read again, because an excess counts only if it surely came in time.
            Some(_) if self.progress.cpu.max(self.tree.sample().cpu) > self.resources.time => {
                Some(KillReason::Cpu)
            }
            None => self
                .resources
                .passed_time_limit(self.progress, self.elapsed),
            excess => excess,
        }
    }

    /// Returns the limit on memory, output, tasks or files that the run has passed, if any.
    fn passed_space_limit(&self) -> Option<KillReason> {
        let mut written = file_sizes(&self.folders);
        written.retain(|path, size| self.given_files.get(path) != Some(size));
        let largest = written.values().copied().max().unwrap_or(0);
        let output = largest.max(self.streams.stdout_bytes());
        let files = || written.values().sum();
        self.resources
            .passed_space_limit(self.memory, output, self.tasks, files)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        // The id of a group that is gone may be given to another.
        if !self.is_gone && self.tree.sample().tasks > 0 {
            self.tree.kill();
        }
    }
}
