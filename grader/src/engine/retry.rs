//! Repeats work that was disturbed from outside, as when a machine that is short of memory kills a process.
//!
//! Nothing tells such a kill from one that a program sent itself, except that the program's own happens every time.

use super::Slot;
use super::case::{Doubt, Unit};
use crate::error::{Fault, Result};
use crate::report::CaseResult;
use crate::sandbox::{Exit, Measurement};

const MAX_TRIES: usize = 3;
/// The signals with which a user, a service manager or the kernel ends a process.
const OUTSIDE_SIGNALS: [i32; 4] = [libc::SIGKILL, libc::SIGTERM, libc::SIGHUP, libc::SIGINT];

/// Whether a run ended by a signal that judge did not send, and that may have come from outside.
pub(super) fn was_killed(run: &Measurement) -> bool {
    let signal = match run.exit {
        Exit::Signal(signal) => signal,
        // This is how a shell reports its child's death, and how Java reports a signal that it caught.
        Exit::Code(code) => code - 128,
    };
    run.stop.is_none() && OUTSIDE_SIGNALS.contains(&signal)
}

impl Slot<'_> {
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
                .is_err_and(|error| error.fault != Fault::Judge);
            if !is_disturbed || is_fatal || tries == MAX_TRIES {
                return Ok((outcome?, is_disturbed));
            }
            // Whatever killed one launcher may have killed the idle ones too.
            self.drop_warm_sandboxes();
        }
    }
}

impl Unit<'_> {
    /// Like `judge`, but judges the case again if the solution, a helper or a launcher is killed.
    pub fn judge_retrying(&self, slot: &Slot<'_>) -> Result<(CaseResult, Doubt)> {
        let ((result, doubt), was_killed) = slot.retrying(|| self.judge(slot))?;
        Ok((result, if was_killed { Doubt::Killed } else { doubt }))
    }
}
