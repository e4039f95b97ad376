//! What one run may use, and what it did use.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The points at which the launcher stops a run. All count the whole process tree.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ResourceLimits {
    /// The time limit. A run may go on from here to `cpu`, but only to be measured: if it first passes another cap
    /// during that time, it is stopped for its CPU time.
    pub time: Duration,
    pub cpu: Duration,
    /// Time spent waiting for a free core does not count towards this.
    pub wall: Duration,
    /// Resident bytes. The stack may use all of it.
    pub memory: u64,
    /// The run is refused if the host allows less stack than this.
    pub min_stack: u64,
    /// Bytes of standard output, and of any one file.
    pub output: u64,
    /// Bytes in the scratch folder.
    pub files: u64,
    /// Processes and threads.
    pub tasks: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
}

/// What the signal or exception that ended a program means, in the same terms on every system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrashKind {
    /// It used memory that is not its own, or overflowed its stack.
    Segmentation,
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
    /// It got any other signal.
    Other,
}

/// Why the launcher ended a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum KillReason {
    Cpu,
    Wall,
    /// It got so little of the processor that it reached no limit in many times the wall limit.
    Starved,
    Memory,
    Output,
    Files,
    Tasks,
    Asked,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunResult {
    pub exit: Exit,
    pub kill_reason: Option<KillReason>,
    pub cpu: Duration,
    pub wall: Duration,
    /// Peak resident bytes.
    pub memory: u64,
    /// The largest main stack that was seen.
    pub stack: u64,
    /// Whether the run reached its time limit, and by then had a file larger than the cap on output.
    pub had_oversized_file: bool,
    pub stderr: Stderr,
}

impl RunResult {
    pub fn succeeded(&self) -> bool {
        self.kill_reason.is_none() && self.exit == Exit::Code(0)
    }
}

/// The bounded record of standard error.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stderr {
    pub start: Vec<u8>,
    /// The last bytes after `start`: a run-time's dying words follow whatever the program logged.
    pub end: Vec<u8>,
    pub total: u64,
}

impl Stderr {
    const START: usize = 16 << 10;
    const END: usize = 4 << 10;

    pub(crate) fn record(&mut self, bytes: &[u8]) {
        self.total += bytes.len() as u64;
        let (first, rest) = bytes.split_at(bytes.len().min(Self::START - self.start.len()));
        self.start.extend_from_slice(first);
        self.end
            .extend_from_slice(&rest[rest.len().saturating_sub(Self::END)..]);
        self.end.drain(..self.end.len().saturating_sub(Self::END));
    }

    /// All that was kept, as text to search.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&[&self.start[..], &self.end[..]].concat()).into_owned()
    }
}

/// How a run that is still going has spent its time.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Progress {
    pub cpu: Duration,
    /// Running, or waiting for a core.
    pub runnable: Duration,
}
