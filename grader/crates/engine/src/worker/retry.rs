//! Repeats work that was disturbed from outside, as when a machine that is short of memory kills a
//! process.
//!
//! Such a kill looks the same as one that a program sent to itself. The only difference is that the
//! program's own happens every time.

use judge_base::error::{ErrorKind, Result};
use judge_base::sync::lock;
use judge_sandbox::RunResult;

use super::WorkerThread;

const MAX_TRIES: usize = 3;

/// Whether a run ended in a kill that judge did not send, and that may have come from outside.
pub fn was_killed(run: &RunResult) -> bool {
    run.kill_reason.is_none() && run.exit.may_be_outside_kill()
}

impl WorkerThread<'_> {
    /// Does `work` again if one of its programs is killed or one of its sandboxes fails. It also
    /// returns whether that happened in the last try as well.
    pub(crate) fn retrying<T>(&self, work: impl Fn() -> Result<T>) -> Result<(T, bool)> {
        let disturbances = || lock(self.sandboxes).disturbances;
        let mut tries = 0;
        loop {
            tries += 1;
            let before = disturbances();
            let outcome = work();
            let is_disturbed = disturbances() != before;
            let is_fatal = outcome
                .as_ref()
                .is_err_and(|error| error.kind != ErrorKind::Judge);
            if !is_disturbed || is_fatal || tries == MAX_TRIES {
                return Ok((outcome?, is_disturbed));
            }
            // Whatever killed one sandbox may have killed the others. The outcome may hold one.
            drop(outcome);
            lock(self.sandboxes).shut_down();
        }
    }
}
