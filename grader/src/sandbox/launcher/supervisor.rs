//! Starts one run, watches it against its caps, and ends all of it.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::FileType;
use rustix::pipe::PipeFlags;
use rustix::process::{self, Pid, Resource, Rlimit};
use seccompiler::BpfProgram;

use super::memory::{self, MemoryWatch};
use super::{step, tree};
use crate::sandbox::measurement::{Progress, Stderr};
use crate::sandbox::protocol::{Channel, Reply, Request};
use crate::sandbox::sys::{self, Children, Launch, Reaped};
use crate::sandbox::{Caps, Exit, Level, Measurement, Stop};

/// Most runs end before the first sample, and so cost none.
const FIRST_SAMPLE: Duration = Duration::from_millis(4);
const SHORTEST_PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);
/// About the fastest that a program can fill memory. Samples come closer together as it nears the cap.
const BYTES_PER_MILLISECOND: u64 = 6 << 20;
/// However busy the machine, a run ends after this many wall limits.
const STARVATION_FACTOR: u32 = 10;

pub struct Supervisor {
    level: Level,
    environment: Vec<CString>,
    base: PathBuf,
    child_signals: OwnedFd,
    /// Tasks that count against the kernel's process limit without being the program's.
    other_tasks: u64,
    /// The launcher's own hard limits on stack, file size and processes.
    ceilings: [Option<u64>; 3],
    buffer: Vec<u8>,
    pub landlock: Option<OwnedFd>,
    pub signal_filter: Option<BpfProgram>,
}

/// The account of one run so far.
struct Run {
    caps: Caps,
    started: Instant,
    first_process: Pid,
    stdout: Option<OwnedFd>,
    ending: Option<(Exit, Duration)>,
    reaped_cpu: Duration,
    /// The CPU time at which each process was last seen. A parent that ignores SIGCHLD loses its children's.
    seen_cpu: BTreeMap<i32, Duration>,
    progress: Progress,
    sampled: Duration,
    memory: MemoryWatch,
    stderr: Stderr,
}

impl Supervisor {
    pub fn new(level: Level, environment: Vec<CString>, base: PathBuf) -> io::Result<Self> {
        let own_children = format!("/proc/self/task/{}/children", process::getpid().as_raw_pid());
        step("follow processes (the kernel needs CONFIG_PROC_CHILDREN)", std::fs::metadata(own_children))?;
        Ok(Self {
            level,
            environment,
            base,
            child_signals: sys::child_signals()?,
            other_tasks: if level == Level::Full { 2 } else { tasks_on_machine() + 2048 },
            ceilings: [Resource::Stack, Resource::Fsize, Resource::Nproc]
                .map(|limit| process::getrlimit(limit).maximum),
            buffer: vec![0; 128 << 10],
            landlock: None,
            signal_filter: None,
        })
    }

    pub fn run(
        &mut self,
        channel: &mut Channel,
        command: &[String],
        caps: Caps,
        streams: Vec<OwnedFd>,
    ) -> io::Result<Measurement> {
        let [stdin, stdout] = <[OwnedFd; 2]>::try_from(streams).map_err(|_| io::Error::other("too many open files"))?;
        // Keeping the write end open means that the pipe wakes the launcher only for data.
        let (stderr, stderr_writer) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?;
        rustix::io::ioctl_fionbio(&stderr, true)?;
        let started = Instant::now();
        let first_process = self.spawn(command, caps, [stdin.as_fd(), stdout.as_fd(), stderr_writer.as_fd()])?;
        // The other end of a pipe must see it close when the program closes it.
        drop(stdin);
        let is_file =
            |fd: &OwnedFd| rustix::fs::fstat(fd).is_ok_and(|file| FileType::from_raw_mode(file.st_mode).is_file());
        let mut run = Run {
            stdout: Some(stdout).filter(is_file),
            caps,
            started,
            first_process,
            ending: None,
            reaped_cpu: Duration::ZERO,
            seen_cpu: BTreeMap::new(),
            progress: Progress::default(),
            sampled: Duration::ZERO,
            memory: MemoryWatch::default(),
            stderr: Stderr::default(),
        };
        let stop = self.watch(&mut run, channel, &stderr);
        let tasks_left = tree::kill_all(|reaped| run.account(reaped));
        while self.read_stderr(&stderr, &mut run) {}
        let stop = stop?.or_else(|| self.excess(&run, tasks_left, &[]));
        let (exit, wall) = run.ending.ok_or_else(|| io::Error::other("lost track of the program"))?;
        Ok(Measurement {
            exit,
            stop: stop.or((exit == Exit::Signal(libc::SIGXFSZ)).then_some(Stop::Output)),
            cpu: run.reaped_cpu.max(run.seen_cpu.values().sum()),
            wall,
            memory: run.memory.peak,
            stack: run.memory.stack,
            stderr: run.stderr,
        })
    }

    fn spawn(&self, command: &[String], caps: Caps, streams: [BorrowedFd<'_>; 3]) -> io::Result<Pid> {
        let words = command.iter().map(|word| CString::new(word.as_str())).collect::<Result<Vec<_>, _>>()?;
        let [stack, file_size, tasks] = self.ceilings;
        let within = |ceiling: Option<u64>, wanted: u64| Some(wanted.min(ceiling.unwrap_or(wanted)));
        let fixed = |value| Rlimit { current: value, maximum: value };
        // The kernel allows one more than each cap, so that the excess can be seen and named.
        let limits = [
            (Resource::Stack, Rlimit { current: within(stack, caps.memory), maximum: stack }),
            (Resource::Fsize, fixed(within(file_size, caps.output.saturating_add(1)))),
            (Resource::Nproc, fixed(within(tasks, u64::from(caps.tasks) + 1 + self.other_tasks))),
        ];
        let spawned = sys::spawn(Launch {
            command: &words,
            environment: &self.environment,
            streams,
            limits: &limits,
            landlock: self.landlock.as_ref().map(AsFd::as_fd),
            filter: self.signal_filter.clone(),
        });
        step(format_args!("start {}", command.first().map_or("", String::as_str)), spawned)
    }

    /// Returns when the first process has ended, or with the reason to end it.
    fn watch(&mut self, run: &mut Run, channel: &mut Channel, stderr: &OwnedFd) -> io::Result<Option<Stop>> {
        let mut next_sample = FIRST_SAMPLE;
        loop {
            let mut watched = [&self.child_signals, stderr, &channel.socket].map(|fd| PollFd::new(fd, PollFlags::IN));
            let pause = Timespec::try_from(next_sample.saturating_sub(run.started.elapsed())).ok();
            rustix::io::retry_on_intr(|| poll(&mut watched, pause.as_ref()))?;
            let [child_ended, stderr_written, judge_spoke] = watched.map(|fd| !fd.revents().is_empty());
            if child_ended {
                let _ = rustix::io::read(&self.child_signals, &mut self.buffer[..size_of::<libc::signalfd_siginfo>()]);
                // Bounded, or a stream of short-lived orphans could keep the samples from being taken.
                for _ in 0..=run.caps.tasks {
                    let Children::Ended(reaped) = sys::reap() else { break };
                    run.account(reaped);
                    if run.ending.is_some() {
                        return Ok(None);
                    }
                }
            }
            if stderr_written {
                self.read_stderr(stderr, run);
            }
            if judge_spoke {
                match channel.receive()? {
                    Some((Request::Peek, _)) => {
                        // On a busy machine the last sample may be older than the last peek.
                        run.sample();
                        channel.send(&Reply::Progress(run.progress), &[])?;
                    }
                    _ => return Ok(Some(Stop::Asked)),
                }
            }
            if run.started.elapsed() >= next_sample {
                let processes = run.sample();
                let tasks = processes.iter().map(|process| process.threads).sum();
                if let Some(stop) = self.excess(run, tasks, &processes).or_else(|| run.overtime()) {
                    return Ok(Some(stop));
                }
                let headroom = Duration::from_millis((run.caps.memory - run.memory.peak) / BYTES_PER_MILLISECOND);
                next_sample = run.started.elapsed() + headroom.clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
            }
        }
    }

    fn read_stderr(&mut self, pipe: &OwnedFd, run: &mut Run) -> bool {
        let length = rustix::io::read(pipe, &mut self.buffer[..]).unwrap_or(0);
        run.stderr.record(&self.buffer[..length]);
        length > 0
    }

    /// The cap on space that the run has passed, if any.
    fn excess(&self, run: &Run, tasks: u32, processes: &[tree::Process]) -> Option<Stop> {
        let files = || match self.level {
            Level::Full => memory::bytes_in_file_system(),
            // A run too short to be sampled cannot have written much, and the walk would slow it.
            _ if run.sampled.is_zero() => 0,
            _ => memory::bytes_in_folders(&self.base, processes),
        };
        if run.memory.peak > run.caps.memory {
            Some(Stop::Memory)
        } else if run.stdout.iter().flat_map(rustix::fs::fstat).any(|file| file.st_size as u64 > run.caps.output) {
            Some(Stop::Output)
        } else if tasks > run.caps.tasks {
            Some(Stop::Tasks)
        } else {
            (files() > run.caps.files).then_some(Stop::Files)
        }
    }
}

impl Run {
    fn account(&mut self, reaped: Reaped) {
        self.reaped_cpu += reaped.cpu;
        self.memory.reaped_faults += reaped.faults;
        self.memory.peak = self.memory.peak.max(reaped.peak_memory);
        if reaped.pid == self.first_process && self.ending.is_none() {
            self.ending = Some((reaped.exit, self.started.elapsed()));
        }
    }

    fn sample(&mut self) -> Vec<tree::Process> {
        let processes = tree::descendants();
        self.memory.sample(&processes);
        self.seen_cpu.extend(processes.iter().map(|process| (process.pid.as_raw_pid(), process.own_cpu)));
        let in_tree: Duration = processes.iter().map(|process| process.own_cpu + process.reaped_cpu).sum();
        self.progress.cpu = (self.reaped_cpu + in_tree).max(self.seen_cpu.values().sum());
        let now = self.started.elapsed();
        // A program that has just ended is waiting for nothing.
        if processes.iter().any(|process| process.runnable) || processes.iter().all(|process| !process.alive) {
            self.progress.runnable += now - self.sampled;
        }
        self.sampled = now;
        processes
    }

    fn overtime(&self) -> Option<Stop> {
        let waited_for_a_core = self.progress.runnable.saturating_sub(self.progress.cpu);
        if self.progress.cpu > self.caps.cpu {
            Some(Stop::Cpu)
        } else if self.sampled.saturating_sub(waited_for_a_core) > self.caps.wall {
            Some(Stop::Wall)
        } else {
            (self.sampled > self.caps.wall.saturating_mul(STARVATION_FACTOR)).then_some(Stop::Starved)
        }
    }
}

/// Outside a user namespace the kernel's process limit counts all of a user's tasks, so it can be only a backstop.
fn tasks_on_machine() -> u64 {
    let load = tree::read("/proc/loadavg");
    load.split(['/', ' ']).nth(4).and_then(|total| total.parse().ok()).unwrap_or(u32::MAX.into())
}
