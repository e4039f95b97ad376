//! Watches one run against its limits, and ends all its processes.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::Instant;

use judge_model::isolation::IsolationLevel;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::FileType;
use rustix::pipe::PipeFlags;
use rustix::process::{self, Pid};

use super::starter::Starter;
use super::tracer::{Tracer, TrapReason};
use super::usage::RunUsage;
use super::{attributes, files, step, tree};
use crate::linux::protocol::{Channel, Reply, Request};
use crate::linux::sys::{self, Change};
use crate::linux::{KillReason, ResourceLimits, RunResult};

/// A run that the judge has asked for.
pub struct Order<'a> {
    /// The path of the executable, and then its arguments.
    pub command: &'a [OsString],
    /// The limits of the run.
    pub resources: ResourceLimits,
    /// Its standard input and standard output.
    pub streams: [OwnedFd; 2],
    /// The file that gets a copy of its standard error.
    pub stderr_copy: Option<File>,
}

/// The part of a launcher that carries out runs, one at a time.
pub struct Supervisor {
    level: IsolationLevel,
    /// What starts and confines the first process of each run.
    pub starter: Starter,
    /// The canonical path of the folder that holds the sandbox's folders.
    base: PathBuf,
    /// A descriptor that is readable while SIGCHLD is pending.
    pub child_signals: OwnedFd,
    /// The launcher's own /proc/self/io, if the kernel has that file.
    pub io_counters: Option<File>,
    buffer: Vec<u8>,
}

impl Supervisor {
    /// Returns a supervisor for the sandbox whose folders are in `base`.
    pub fn new(level: IsolationLevel, starter: Starter, base: PathBuf) -> io::Result<Self> {
        let own_children = format!(
            "/proc/self/task/{}/children",
            process::getpid().as_raw_pid()
        );
        step(
            "follow processes (the kernel needs CONFIG_PROC_CHILDREN)",
            std::fs::metadata(own_children),
        )?;
        Ok(Self {
            level,
            starter,
            base,
            child_signals: sys::child_signals()?,
            io_counters: None,
            buffer: vec![0; 128 << 10],
        })
    }

    /// Carries out a run, and measures it. No process of it is left when this returns a result.
    ///
    /// `start` makes the first process, from the command, the limits and the three standard
    /// streams.
    pub fn run(
        &mut self,
        channel: &mut Channel,
        order: Order<'_>,
        start: impl FnOnce(
            &Starter,
            &[OsString],
            &ResourceLimits,
            [BorrowedFd<'_>; 3],
        ) -> io::Result<Pid>,
    ) -> io::Result<RunResult> {
        let Order {
            command,
            resources,
            streams: [stdin, stdout],
            stderr_copy,
        } = order;
        // Keeping the write end open means that the pipe wakes the launcher only for data.
        let (stderr, stderr_writer) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?;
        rustix::io::ioctl_fionbio(&stderr, true)?;
        let is_file = |fd: &OwnedFd| {
            rustix::fs::fstat(fd).is_ok_and(|file| FileType::from_raw_mode(file.st_mode).is_file())
        };
        let read_before = (!is_file(&stdin)).then(|| self.bytes_read());
        let started = Instant::now();
        let streams = [stdin.as_fd(), stdout.as_fd(), stderr_writer.as_fd()];
        let first_process = start(&self.starter, command, &resources, streams)?;
        // The other end of a pipe must see it close when the program closes it.
        drop(stdin);
        let key = self.starter.tracing_key;
        let tracer = key.map(|key| Tracer::new(key, first_process));
        let stdout_file = if is_file(&stdout) {
            Some(stdout)
        } else {
            drop(stdout);
            None
        };
        let spared = self.starter.spared.clone();
        let mut run = RunUsage::new(
            resources,
            started,
            first_process,
            stdout_file,
            tracer,
            spared,
        );
        run.stderr_copy = stderr_copy;
        let kill_reason = self.watch(&mut run, channel, &stderr);
        // This is read before the run is killed. Killing costs CPU time, which must not turn an
        // earlier excess of another limit into a time-out.
        let ended_in_time = run.cpu() <= resources.time;
        self.starter.spared = run.spared.clone();
        let tasks_left =
            tree::kill_all(key, &mut self.starter.spared, |reaped| run.note_end(reaped));
        while self.read_stderr(&stderr, &mut run) {}
        let mut kill_reason = kill_reason?;
        let (exit, wall) = run
            .ending
            .ok_or_else(|| io::Error::other("lost track of the program"))?;
        if kill_reason.is_none() && ended_in_time {
            kill_reason = self.passed_space_limit(&run, tasks_left, &[]);
            if kill_reason.is_none() && exit.is_for_file_size() {
                kill_reason = Some(KillReason::Output);
            }
        }
        Ok(RunResult {
            exit,
            kill_reason,
            cpu: run.cpu(),
            wall,
            memory: run.memory.peak,
            data: run.memory.data,
            stack: run.memory.stack,
            shared_mappings: run.memory.shared.bytes(),
            had_oversized_file: run.had_oversized_file,
            bytes_read: read_before.map_or(0, |before| self.bytes_read().saturating_sub(before)),
            was_warm: false,
            stderr: run.stderr,
        })
    }

    /// Returns the bytes that the launcher, and all the processes that it has reaped, have read
    /// from any file.
    fn bytes_read(&self) -> u64 {
        let mut buffer = [0; 64];
        let mut read = || {
            let length = self.io_counters.as_ref()?.read_at(&mut buffer, 0).ok()?;
            let first_line = str::from_utf8(&buffer[..length]).ok()?.lines().next()?;
            first_line.strip_prefix("rchar: ")?.parse().ok()
        };
        read().unwrap_or(0)
    }

    /// Watches a run. Returns `None` when its first process has ended, or else the reason to end
    /// it.
    fn watch(
        &mut self,
        run: &mut RunUsage,
        channel: &mut Channel,
        stderr: &OwnedFd,
    ) -> io::Result<Option<KillReason>> {
        loop {
            let mut watched = [&self.child_signals, stderr, &channel.socket]
                .map(|fd| PollFd::new(fd, PollFlags::IN));
            let pause = Timespec::try_from(run.until_next_sample()).ok();
            rustix::io::retry_on_intr(|| poll(&mut watched, pause.as_ref()))?;
            let [child_changed, stderr_written, has_request] =
                watched.map(|fd| !fd.revents().is_empty());
            if stderr_written {
                self.read_stderr(stderr, run);
            }
            // The sample comes before the traps are answered, so that a tree which it stops goes on
            // at once.
            let is_due = run.until_next_sample().is_zero();
            if is_due && let Some(kill_reason) = self.check_limits(run) {
                return Ok(Some(kill_reason));
            }
            if child_changed || is_due {
                let _ = rustix::io::read(
                    &self.child_signals,
                    &mut self.buffer[..size_of::<libc::signalfd_siginfo>()],
                );
                let kill_reason = self.handle_children(run);
                if kill_reason.is_some() || run.ending.is_some() {
                    return Ok(kill_reason);
                }
            }
            if has_request {
                match channel.receive()? {
                    Some((Request::Peek, _)) => {
                        // On a busy machine the last sample may be older than the last peek.
                        let kill_reason = self.check_limits(run);
                        channel.send(&Reply::Progress(run.progress), &[])?;
                        if kill_reason.is_some() {
                            return Ok(kill_reason);
                        }
                    }
                    _ => return Ok(Some(KillReason::Asked)),
                }
            }
        }
    }

    /// Reaps what has ended, and answers each thread that has stopped for the tracer.
    fn handle_children(&self, run: &mut RunUsage) -> Option<KillReason> {
        // All are collected before any goes on, or a thread that stops often could keep the others
        // waiting.
        let mut trapped = Vec::new();
        // Without a tracer the loop is bounded, or a stream of short-lived orphans could keep the
        // samples from being taken.
        let mut changes_left = if run.tracer.is_some() {
            u32::MAX
        } else {
            run.resources.tasks
        };
        while changes_left > 0 && run.ending.is_none() {
            changes_left -= 1;
            match sys::next_change() {
                Change::Ended(reaped) if run.spared.forget(reaped.pid) => {}
                Change::Ended(reaped) => run.note_end(reaped),
                Change::ThreadEnded(thread) => {
                    if let Some(tracer) = &mut run.tracer {
                        tracer.forget(thread);
                    }
                }
                Change::Trapped(thread, status) => {
                    if let Some(tracer) = &mut run.tracer {
                        trapped.push(tracer.note_trap(thread, status));
                    }
                }
                Change::Nothing | Change::NoneLeft => break,
            }
        }
        let mut kill_reason = None;
        for trap in trapped {
            if kill_reason.is_none() && run.ending.is_none() {
                kill_reason = self.handle_trap(run, &trap.reason, trap.thread());
            }
            if kill_reason.is_some() || run.ending.is_some() {
                trap.kill();
            } else if let Some(tracer) = &mut run.tracer {
                tracer.resume(trap);
            }
        }
        run.note_release();
        kill_reason
    }

    /// Does what a stopped thread is waiting for. Returns the reason to end the run if there is
    /// one.
    fn handle_trap(
        &self,
        run: &mut RunUsage,
        reason: &TrapReason,
        thread: sys::Tracee,
    ) -> Option<KillReason> {
        match *reason {
            TrapReason::Other => None,
            // This is the last moment at which the process's memory can be added to the others'.
            TrapReason::Exiting if run.can_afford_sample() => self.check_limits(run),
            TrapReason::Exiting => None,
            TrapReason::WillMap { size, .. } => {
                if run.memory.shared.needs_listing_before(size) {
                    run.list_shared_mappings();
                }
                None
            }
            TrapReason::HasMapped { size, is_anonymous } => {
                run.memory.shared.add(size);
                // Of all files, only /dev/zero gives a mapping that counts. A listing tells whether
                // this is one.
                if !is_anonymous {
                    run.list_shared_mappings();
                }
                if run.memory.may_be_over_limit() {
                    self.check_limits(run)
                } else {
                    None
                }
            }
            TrapReason::Attributes(call) if self.level == IsolationLevel::Partial => {
                let result = attributes::change(thread, &call, &self.base, run.resources.output);
                thread.skip_call(result);
                None
            }
            TrapReason::Attributes(_) => None,
        }
    }

    /// Takes a sample, and returns the reason to end the run if there is one.
    fn check_limits(&self, run: &mut RunUsage) -> Option<KillReason> {
        let was_in_time = run.progress.cpu <= run.resources.time;
        let processes = run.sample();
        let tasks = processes.iter().map(|process| process.threads).sum();
        let excess = self.passed_space_limit(run, tasks, &processes);
        if run.progress.cpu <= run.resources.time {
            return excess.or_else(|| run.passed_time_limit());
        }
        if was_in_time {
            run.had_oversized_file = files::has_file_over(run.resources.output);
        }
        if excess.is_some() {
            Some(KillReason::Cpu)
        } else {
            run.passed_time_limit()
        }
    }

    /// Records what is waiting in the pipe of standard error. Returns whether there was anything.
    fn read_stderr(&mut self, pipe: &OwnedFd, run: &mut RunUsage) -> bool {
        let length = rustix::io::read(pipe, &mut self.buffer[..]).unwrap_or(0);
        if let Some(copy) = &mut run.stderr_copy {
            let room = run.resources.output.saturating_sub(run.stderr.total);
            let _ = copy.write_all(&self.buffer[..length.min(room as usize)]);
        }
        run.stderr.record(&self.buffer[..length]);
        length > 0
    }

    /// Returns the limit on memory, output, tasks or files that the run has passed, if any.
    fn passed_space_limit(
        &self,
        run: &RunUsage,
        tasks: u32,
        processes: &[tree::Process],
    ) -> Option<KillReason> {
        let files = || match self.level {
            IsolationLevel::Full => files::bytes_in_file_system(),
            // A run too short to be sampled cannot have written much, and the walk would slow it.
            _ if run.last_sample.is_zero() => 0,
            _ => files::bytes_in_folders(&self.base, processes),
        };
        let stdout = run.stdout.iter().flat_map(rustix::fs::fstat).next();
        let output = stdout.map_or(0, |file| file.st_size as u64);
        run.resources
            .passed_space_limit(run.memory.peak, output, tasks, files)
    }
}
