//! Starts one run, watches it against its caps, and ends all of it.

use std::ffi::{CString, OsString};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::time::Instant;

use judge_model::isolation::IsolationLevel;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::FileType;
use rustix::pipe::PipeFlags;
use rustix::process::{self, Pid};
use seccompiler::BpfProgram;

use super::account::Account;
use super::tracer::{Need, Tracer};
use super::{attributes, files, step, tree};
use crate::linux::protocol::{Channel, Reply, Request};
use crate::linux::sys::{self, Change, Key, Launch};
use crate::linux::{Exit, KillReason, ResourceLimits, RunResult, rlimits};

pub struct Supervisor {
    level: IsolationLevel,
    environment: Vec<CString>,
    base: PathBuf,
    child_signals: OwnedFd,
    /// Tasks that count against the kernel's process limit without being the program's.
    other_tasks: u64,
    buffer: Vec<u8>,
    pub landlock: Option<OwnedFd>,
    pub signal_filter: Option<BpfProgram>,
    /// `None` where the host does not allow tracing.
    pub tracing_key: Option<Key>,
}

impl Supervisor {
    pub fn new(
        level: IsolationLevel,
        environment: Vec<CString>,
        base: PathBuf,
    ) -> io::Result<Self> {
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
            environment,
            base,
            child_signals: sys::child_signals()?,
            // Outside a user namespace the kernel's limit counts all of a user's tasks, so it can be only a backstop.
            other_tasks: if level == IsolationLevel::Full {
                2
            } else {
                rlimits::tasks_on_machine() + 2048
            },
            buffer: vec![0; 128 << 10],
            landlock: None,
            signal_filter: None,
            tracing_key: None,
        })
    }

    pub fn run(
        &mut self,
        channel: &mut Channel,
        command: &[OsString],
        resources: ResourceLimits,
        streams: Vec<OwnedFd>,
    ) -> io::Result<RunResult> {
        let [stdin, stdout] = <[OwnedFd; 2]>::try_from(streams)
            .map_err(|_| io::Error::other("too many open files"))?;
        // Keeping the write end open means that the pipe wakes the launcher only for data.
        let (stderr, stderr_writer) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?;
        rustix::io::ioctl_fionbio(&stderr, true)?;
        let started = Instant::now();
        let first_process = self.spawn(
            command,
            resources,
            [stdin.as_fd(), stdout.as_fd(), stderr_writer.as_fd()],
        )?;
        // The other end of a pipe must see it close when the program closes it.
        drop(stdin);
        let is_file = |fd: &OwnedFd| {
            rustix::fs::fstat(fd).is_ok_and(|file| FileType::from_raw_mode(file.st_mode).is_file())
        };
        let tracer = self.tracing_key.map(|key| Tracer::new(key, first_process));
        let mut run = Account::new(
            resources,
            started,
            first_process,
            Some(stdout).filter(is_file),
            tracer,
        );
        let kill_reason = self.watch(&mut run, channel, &stderr);
        // The time that it takes to kill a run does not make an earlier excess late.
        let ended_in_time = run.cpu() <= resources.time;
        let tasks_left = tree::kill_all(self.tracing_key, |reaped| run.note_end(reaped));
        while self.read_stderr(&stderr, &mut run) {}
        let mut kill_reason = kill_reason?;
        let (exit, wall) = run
            .ending
            .ok_or_else(|| io::Error::other("lost track of the program"))?;
        if kill_reason.is_none() && ended_in_time {
            let wrote_too_much = exit == Exit::Signal(libc::SIGXFSZ);
            kill_reason = self
                .excess(&run, tasks_left, &[])
                .or(wrote_too_much.then_some(KillReason::Output));
        }
        Ok(RunResult {
            exit,
            kill_reason,
            cpu: run.cpu(),
            wall,
            memory: run.memory.peak,
            stack: run.memory.stack,
            had_oversized_file: run.had_oversized_file,
            stderr: run.stderr,
        })
    }

    fn spawn(
        &self,
        command: &[OsString],
        resources: ResourceLimits,
        streams: [BorrowedFd<'_>; 3],
    ) -> io::Result<Pid> {
        let words = command
            .iter()
            .map(|word| CString::new(word.as_bytes()))
            .collect::<Result<Vec<_>, _>>()?;
        let launch = Launch {
            command: &words,
            environment: &self.environment,
            streams,
            limits: &rlimits::for_run(&resources, self.other_tasks),
            landlock: self.landlock.as_ref().map(AsFd::as_fd),
            filter: self.signal_filter.clone(),
        };
        let spawned = sys::spawn(launch, |child| {
            self.tracing_key
                .map_or(Ok(()), |key| Tracer::attach(key, child))
        });
        step(
            format_args!(
                "start {}",
                command.first().cloned().unwrap_or_default().display()
            ),
            spawned,
        )
    }

    /// Returns when the first process has ended, or with the reason to end it.
    fn watch(
        &mut self,
        run: &mut Account,
        channel: &mut Channel,
        stderr: &OwnedFd,
    ) -> io::Result<Option<KillReason>> {
        loop {
            let mut watched = [&self.child_signals, stderr, &channel.socket]
                .map(|fd| PollFd::new(fd, PollFlags::IN));
            let pause = Timespec::try_from(run.until_next_sample()).ok();
            rustix::io::retry_on_intr(|| poll(&mut watched, pause.as_ref()))?;
            let [child_changed, stderr_written, judge_spoke] =
                watched.map(|fd| !fd.revents().is_empty());
            if stderr_written {
                self.read_stderr(stderr, run);
            }
            // The sample comes before the traps are answered, so that a tree which it stops goes on at once.
            let is_due = run.until_next_sample().is_zero();
            if is_due && let Some(kill_reason) = self.check(run) {
                return Ok(Some(kill_reason));
            }
            if child_changed || is_due {
                let _ = rustix::io::read(
                    &self.child_signals,
                    &mut self.buffer[..size_of::<libc::signalfd_siginfo>()],
                );
                let kill_reason = self.attend_to_children(run);
                if kill_reason.is_some() || run.ending.is_some() {
                    return Ok(kill_reason);
                }
            }
            if judge_spoke {
                match channel.receive()? {
                    Some((Request::Peek, _)) => {
                        // On a busy machine the last sample may be older than the last peek.
                        let kill_reason = self.check(run);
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
    fn attend_to_children(&self, run: &mut Account) -> Option<KillReason> {
        // All are collected before any goes on, or a thread that stops often could keep the others waiting.
        let mut trapped = Vec::new();
        // Bounded, or a stream of short-lived orphans could keep the samples from being taken.
        let mut changes_left = if run.tracer.is_some() {
            u32::MAX
        } else {
            run.resources.tasks
        };
        while changes_left > 0 && run.ending.is_none() {
            changes_left -= 1;
            match sys::next_change() {
                Change::Ended(reaped) => run.note_end(reaped),
                Change::ThreadEnded(thread) => run
                    .tracer
                    .iter_mut()
                    .for_each(|tracer| _ = tracer.forget(thread)),
                Change::Trapped(thread, status) => {
                    trapped.extend(
                        run.tracer
                            .as_mut()
                            .map(|tracer| tracer.note_trap(thread, status)),
                    );
                }
                Change::Nothing | Change::NoneLeft => break,
            }
        }
        let mut kill_reason = None;
        for trap in trapped {
            if kill_reason.is_none() && run.ending.is_none() {
                kill_reason = self.answer(run, &trap.need, trap.thread());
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

    fn answer(&self, run: &mut Account, need: &Need, thread: sys::Tracee) -> Option<KillReason> {
        match *need {
            Need::Nothing => None,
            // This is the last moment at which the process's memory can be added to the others'.
            Need::Exiting if run.can_afford_sample() => self.check(run),
            Need::Exiting => None,
            Need::WillMap { size, .. } => {
                if run.memory.shared.needs_listing_before(size) {
                    run.list_shared_mappings();
                }
                None
            }
            Need::HasMapped { size, is_anonymous } => {
                run.memory.shared.add(size);
                // Of all files, only /dev/zero gives a mapping that counts. A listing tells whether this is one.
                if !is_anonymous {
                    run.list_shared_mappings();
                }
                if run.memory.may_be_over_cap() {
                    self.check(run)
                } else {
                    None
                }
            }
            Need::Attributes(call) if self.level == IsolationLevel::Partial => {
                thread.skip_call(attributes::change(
                    thread,
                    &call,
                    &self.base,
                    run.resources.output,
                ));
                None
            }
            Need::Attributes(_) => None,
        }
    }

    /// Takes a sample, and returns the reason to end the run if there is one.
    fn check(&self, run: &mut Account) -> Option<KillReason> {
        let was_in_time = run.progress.cpu <= run.resources.time;
        let processes = run.sample();
        let excess = self.excess(
            run,
            processes.iter().map(|process| process.threads).sum(),
            &processes,
        );
        if run.progress.cpu <= run.resources.time {
            return excess.or_else(|| run.overtime());
        }
        if was_in_time {
            run.had_oversized_file = files::has_file_over(run.resources.output);
        }
        if excess.is_some() {
            Some(KillReason::Cpu)
        } else {
            run.overtime()
        }
    }

    fn read_stderr(&mut self, pipe: &OwnedFd, run: &mut Account) -> bool {
        let length = rustix::io::read(pipe, &mut self.buffer[..]).unwrap_or(0);
        run.stderr.record(&self.buffer[..length]);
        length > 0
    }

    /// The cap on space that the run has passed, if any.
    fn excess(&self, run: &Account, tasks: u32, processes: &[tree::Process]) -> Option<KillReason> {
        let files = || match self.level {
            IsolationLevel::Full => files::bytes_in_file_system(),
            // A run too short to be sampled cannot have written much, and the walk would slow it.
            _ if run.sampled.is_zero() => 0,
            _ => files::bytes_in_folders(&self.base, processes),
        };
        if run.memory.peak > run.resources.memory {
            Some(KillReason::Memory)
        } else if run
            .stdout
            .iter()
            .flat_map(rustix::fs::fstat)
            .any(|file| file.st_size as u64 > run.resources.output)
        {
            Some(KillReason::Output)
        } else if tasks > run.resources.tasks {
            Some(KillReason::Tasks)
        } else {
            (files() > run.resources.files).then_some(KillReason::Files)
        }
    }
}
