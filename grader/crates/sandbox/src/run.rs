//! The command and the limits of one run, and the measurements that it ends with.

use std::ffi::OsString;
use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::native::CRASHES;

/// What a run starts.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    /// The path of the executable, and then its arguments.
    pub words: Vec<OsString>,
    /// If this is set, the words are CPython, a script in the program's folder and the script's
    /// arguments. The back end may then copy an interpreter that has started already.
    pub warm_start: Option<WarmStart>,
    /// A file that gets all of standard error as it is written, up to the output limit.
    pub stderr_copy: Option<Arc<File>>,
}

/// What a warm interpreter may do ahead of a script.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WarmStart {
    /// The modules that the script imports before it does anything else.
    pub modules: Vec<String>,
    /// Whether they take so long to import that a second run already gains from loading them ahead.
    pub is_slow_to_import: bool,
}

/// The limits at which the sandbox stops a run. Each applies to the whole process tree.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ResourceLimits {
    /// The time limit of the problem. A run may go on from here to `cpu`, but only to be measured.
    /// If it first passes another limit during that time, it is stopped for its CPU time.
    pub time: Duration,
    /// The CPU time at which the run is killed.
    pub cpu: Duration,
    /// The wall-clock time at which the run is killed. Time spent waiting for a free core does not
    /// count.
    pub wall: Duration,
    /// The limit on resident memory, in bytes. The stack may use all of it.
    pub memory: u64,
    /// The stack size that the host must allow, in bytes. Otherwise the run is refused.
    pub min_stack: u64,
    /// The limit on the size of standard output and of any one file, in bytes.
    pub output: u64,
    /// The limit on the total size of the scratch folder, in bytes.
    pub files: u64,
    /// The limit on the number of processes and threads.
    pub tasks: u32,
}

impl ResourceLimits {
    /// However busy the machine, a run ends after this many wall limits.
    const STARVATION_FACTOR: u32 = 10;

    /// Returns the limit on space that a run with these figures has passed, if any. `files` measures
    /// the scratch folder, which can be slow, so it is called only if no other limit is passed.
    pub(crate) fn passed_space_limit(
        &self,
        memory: u64,
        output: u64,
        tasks: u32,
        files: impl FnOnce() -> u64,
    ) -> Option<KillReason> {
        if memory > self.memory {
            Some(KillReason::Memory)
        } else if output > self.output {
            Some(KillReason::Output)
        } else if tasks > self.tasks {
            Some(KillReason::Tasks)
        } else {
            (files() > self.files).then_some(KillReason::Files)
        }
    }

    /// Returns the limit on time that a run has passed after `elapsed`, if any.
    pub(crate) fn passed_time_limit(
        &self,
        progress: Progress,
        elapsed: Duration,
    ) -> Option<KillReason> {
        let waited_for_a_core = progress.runnable.saturating_sub(progress.cpu);
        if progress.cpu > self.cpu {
            Some(KillReason::Cpu)
        } else if elapsed.saturating_sub(waited_for_a_core) > self.wall {
            Some(KillReason::Wall)
        } else if elapsed > self.wall.saturating_mul(Self::STARVATION_FACTOR) {
            Some(KillReason::Starved)
        } else {
            None
        }
    }
}

/// How the first process of a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    /// It exited with this code.
    Code(i32),
    /// The signal with this number ended it, or on Windows the exception with this code.
    Signal(i32),
}

impl Exit {
    /// How the program crashed. `None` if it exited by itself, with any code.
    pub fn crash(self) -> Option<CrashKind> {
        let Self::Signal(signal) = self else {
            return None;
        };
        let known = CRASHES.iter().find(|(number, _)| *number == signal);
        Some(known.map_or(CrashKind::Other, |(_, kind)| *kind))
    }

    /// The exit of a program that crashes in this way. The system must have such a crash.
    #[cfg(feature = "testing")]
    pub fn of_crash(kind: CrashKind) -> Self {
        let known = CRASHES.iter().find(|(_, own)| *own == kind);
        Self::Signal(known.expect("the system has such a crash").0)
    }
}

/// What the signal or exception that ended a program means, in the same terms on every system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrashKind {
    /// It used memory that is not its own, or overflowed its stack.
    Segmentation,
    /// It overflowed its stack. Only Windows tells this from other faults.
    StackOverflow,
    /// It could not start, because a DLL is missing or does not fit.
    MissingLibrary,
    /// It divided by zero, or a division overflowed.
    Arithmetic,
    /// It aborted itself.
    Abort,
    /// It ran an instruction that the processor does not have.
    IllegalInstruction,
    /// It read beyond a mapped file, or at a misaligned address.
    Bus,
    /// It was ended in a way that it could not catch.
    Killed,
    /// It was asked to end.
    Terminated,
    /// It wrote to a pipe that nobody reads.
    BrokenPipe,
    /// It made a system call that the sandbox forbids.
    ForbiddenCall,
    /// A timer of CPU time that it had set has run out.
    Timer,
    /// It got any other signal.
    Other,
}

/// Why the sandbox ended a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum KillReason {
    /// It used too much CPU time.
    Cpu,
    /// It took too much wall-clock time.
    Wall,
    /// It got so little of the processor that it reached no limit in many times the wall limit.
    Starved,
    /// It used too much memory.
    Memory,
    /// Its standard output or one of its files grew too large.
    Output,
    /// Its files together grew too large.
    Files,
    /// It had too many processes and threads.
    Tasks,
    /// The judge asked for its end, with [`Sandbox::kill`](crate::Sandbox::kill).
    Asked,
}

impl Default for Exit {
    fn default() -> Self {
        Self::Code(0)
    }
}

/// How a run ended, and what it used. The default is a clean run that used nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunResult {
    /// How the first process ended.
    pub exit: Exit,
    /// Why the sandbox ended the run. It is also set if the run passed a limit on space and then
    /// ended by itself.
    pub kill_reason: Option<KillReason>,
    /// The CPU time of all its processes.
    pub cpu: Duration,
    /// The time from the start to the end of the first process.
    pub wall: Duration,
    /// The peak resident memory, in bytes.
    pub memory: u64,
    /// The most memory other than mapped files that a sample has seen, in bytes. For a warm run it
    /// leaves out what the interpreter had before.
    pub data: u64,
    /// The largest size of a main thread's stack that was seen, in bytes.
    pub stack: u64,
    /// The size of the anonymous shared mappings when they were last counted, in bytes. `memory`
    /// has them whole.
    pub shared_mappings: u64,
    /// Whether the run reached its time limit, and by then had a file larger than the output limit.
    pub had_oversized_file: bool,
    /// If standard input is a pipe, this is at least the number of bytes that were read from it.
    /// See [`Sandbox::counts_reads`](crate::Sandbox::counts_reads).
    pub bytes_read: u64,
    /// Whether the run was a copy of a warm interpreter. Its time and memory then include an
    /// estimate for the start-up, which the limits at which it is stopped do not count.
    pub was_warm: bool,
    /// What the run wrote to standard error.
    pub stderr: Stderr,
}

impl RunResult {
    /// Returns whether the program exited with code 0 and was not stopped at a limit.
    pub fn succeeded(&self) -> bool {
        self.kill_reason.is_none() && self.exit == Exit::Code(0)
    }
}

/// The start and the end of what a run wrote to standard error. The middle is dropped.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stderr {
    /// The first bytes that were written.
    pub start: Vec<u8>,
    /// The last bytes after `start`. They are kept because a runtime reports a crash after whatever
    /// the program logged.
    pub end: Vec<u8>,
    /// The number of bytes that were written, including the dropped ones.
    pub total: u64,
}

impl Stderr {
    const MAX_START_BYTES: usize = 16 << 10;
    const MAX_END_BYTES: usize = 16 << 10;

    /// Adds the next bytes that the run wrote.
    pub(crate) fn record(&mut self, bytes: &[u8]) {
        self.total += bytes.len() as u64;
        let (first, rest) =
            bytes.split_at(bytes.len().min(Self::MAX_START_BYTES - self.start.len()));
        self.start.extend_from_slice(first);
        self.end
            .extend_from_slice(&rest[rest.len().saturating_sub(Self::MAX_END_BYTES)..]);
        self.end
            .drain(..self.end.len().saturating_sub(Self::MAX_END_BYTES));
    }

    /// Returns all that was kept, as text that can be searched.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&[&self.start[..], &self.end[..]].concat()).into_owned()
    }
}

/// How a run that is still going has spent its time.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Progress {
    /// The CPU time of all its processes so far.
    pub cpu: Duration,
    /// The time during which it was running or waiting for a core.
    pub runnable: Duration,
}
