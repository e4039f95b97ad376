//! What the script of a fake program can do.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use judge_base::cancel::CancelToken;
use judge_base::sync::lock;

use super::POLL;
use crate::{CrashKind, Exit, KillReason, ResourceLimits, RunResult};

/// A test that waits for this long has failed.
const TEST_TIMEOUT: Duration = Duration::from_secs(60);

/// One run of a fake program. Unless the script says otherwise, it exits with 0 and uses nothing.
pub struct Process {
    folder: PathBuf,
    stdin: BufReader<File>,
    stdout: File,
    kill: CancelToken,
    result: RunResult,
}

impl Process {
    pub(super) fn new(folder: &Path, stdin: File, stdout: File, kill: CancelToken) -> Self {
        Self {
            folder: folder.to_owned(),
            stdin: BufReader::new(stdin),
            stdout,
            kill,
            result: RunResult::default(),
        }
    }

    /// The next line of standard input, without its newline. It is empty at the end of the input.
    pub fn read_line(&mut self) -> String {
        let mut line = String::new();
        let _ = self.stdin.read_line(&mut line);
        line.trim_end().to_owned()
    }

    /// Writes a line to standard output.
    pub fn print(&mut self, line: impl std::fmt::Display) {
        let _ = self.stdout.write_all(format!("{line}\n").as_bytes());
    }

    /// The content of a file in the scratch folder, without white space at its ends. It is empty if
    /// there is no file.
    pub fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.folder.join(name))
            .unwrap_or_default()
            .trim()
            .to_owned()
    }

    /// Writes a file in the scratch folder.
    pub fn write_file(&self, name: &str, content: &str) {
        fs::write(self.folder.join(name), content).expect("the scratch folder can be written");
    }

    /// Counts this much CPU time. No real time passes.
    pub fn use_cpu_ms(&mut self, milliseconds: u64) {
        self.result.cpu += Duration::from_millis(milliseconds);
    }

    /// Sets the peak memory.
    pub fn use_memory(&mut self, bytes: u64) {
        self.result.memory = bytes;
        self.result.data = bytes;
    }

    /// Sets the exit code. The run ends when the script returns.
    pub fn exit(&mut self, code: i32) {
        self.result.exit = Exit::Code(code);
    }

    /// Makes the run end in a crash when the script returns.
    pub fn crash(&mut self, kind: CrashKind) {
        self.result.exit = Exit::of_crash(kind);
    }

    /// Waits until the test opens the gate, or the run is killed.
    pub fn wait_at(&mut self, gate: &Gate) {
        let (state, changed) = &*gate.0;
        let mut state = lock(state);
        state.waiting += 1;
        changed.notify_all();
        while !state.is_open && !self.kill.is_cancelled() {
            state = changed
                .wait_timeout(state, POLL)
                .expect("no test panics with the lock")
                .0;
        }
        state.waiting -= 1;
        changed.notify_all();
        if !state.is_open {
            self.result.kill_reason = Some(KillReason::Asked);
        }
    }

    /// Closes the streams, and applies the limits as a real sandbox would.
    pub(super) fn finish(self, resources: &ResourceLimits) -> RunResult {
        let mut result = self.result;
        if result.memory > resources.memory {
            result.kill_reason = Some(KillReason::Memory);
        } else if self
            .stdout
            .metadata()
            .is_ok_and(|file| file.len() > resources.output)
        {
            result.kill_reason = Some(KillReason::Output);
        } else if result.cpu > resources.cpu {
            result.kill_reason = Some(KillReason::Cpu);
            result.cpu = resources.cpu;
        }
        result.wall = result.cpu;
        result
    }
}

/// Holds fake programs until a test lets them go on. Its clones are the same gate.
#[derive(Clone, Default)]
pub struct Gate(Arc<(Mutex<GateState>, Condvar)>);

#[derive(Default)]
struct GateState {
    is_open: bool,
    waiting: usize,
}

impl Gate {
    /// Lets the programs that wait go on, and all that come later.
    pub fn open(&self) {
        lock(&self.0.0).is_open = true;
        self.0.1.notify_all();
    }

    /// Returns when exactly this many programs are waiting at the gate. It panics if that never
    /// happens.
    pub fn wait_until_holding(&self, count: usize) {
        let (state, changed) = &*self.0;
        let waited =
            changed.wait_timeout_while(lock(state), TEST_TIMEOUT, |state| state.waiting != count);
        let has_timed_out = waited.expect("no test panics with the lock").1.timed_out();
        assert!(!has_timed_out, "the gate never held {count} programs");
    }
}
