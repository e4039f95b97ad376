//! Repeats work that was disturbed from outside, as when a machine that is short of memory kills a process.
//!
//! Nothing tells such a kill from one that a program sent itself, except that the program's own happens every time.

use super::WorkerThread;
use super::case::{CaseRun, Uncertainty};
use crate::error::{ErrorKind, Result};
use crate::report::CaseResult;
use crate::sandbox::{Exit, RunResult};

const MAX_TRIES: usize = 3;
/// The signals with which a user, a service manager or the kernel ends a process.
const OUTSIDE_SIGNALS: [i32; 4] = [libc::SIGKILL, libc::SIGTERM, libc::SIGHUP, libc::SIGINT];

/// Whether a run ended by a signal that judge did not send, and that may have come from outside.
pub(super) fn was_killed(run: &RunResult) -> bool {
    let signal = match run.exit {
        Exit::Signal(signal) => signal,
        // This is how a shell reports its child's death, and how Java reports a signal that it caught.
        Exit::Code(code) => code - 128,
    };
    run.kill_reason.is_none() && OUTSIDE_SIGNALS.contains(&signal)
}

impl WorkerThread<'_> {
    /// Does `work` again if one of its programs is killed or one of its sandboxes fails. Also returns whether a
    /// program was killed in the last try as well.
    pub(super) fn retrying<T>(&self, work: impl Fn() -> Result<T>) -> Result<(T, bool)> {
        let mut tries = 0;
        loop {
            tries += 1;
            let before = self.mishaps();
            let outcome = work();
            let is_disturbed = self.mishaps() != before;
            let is_fatal = outcome
                .as_ref()
                .is_err_and(|error| error.kind != ErrorKind::Judge);
            if !is_disturbed || is_fatal || tries == MAX_TRIES {
                return Ok((outcome?, is_disturbed));
            }
            // Whatever killed one launcher may have killed the idle ones too.
            self.drop_warm_sandboxes();
        }
    }
}

impl CaseRun<'_> {
    /// Like `judge`, but judges the case again if the solution, a helper or a launcher is killed.
    pub fn judge_retrying(&self, worker: &WorkerThread<'_>) -> Result<(CaseResult, Uncertainty)> {
        let ((result, uncertainty), was_killed) = worker.retrying(|| self.judge(worker))?;
        Ok((
            result,
            if was_killed {
                Uncertainty::Killed
            } else {
                uncertainty
            },
        ))
    }
}
