//! Adds up the time in which neither side of a conversation says anything.

use std::time::Duration;

/// A shorter gap is the cost of carrying messages, which is not the solution's.
const MAX_UNCOUNTED_GAP: Duration = Duration::from_millis(1);

/// Tells silence from the time in which judge itself was kept waiting. On a busy machine, a message
/// may lie ready for milliseconds before judge gets a core, and a conversation has thousands.
pub(super) struct Gaps {
    /// Returns how long this thread has waited for a core so far.
    read_own_wait: fn() -> Duration,
    own_wait: Duration,
}

impl Gaps {
    pub fn new() -> Self {
        Self {
            read_own_wait: judge_sandbox::own_wait_for_a_core,
            own_wait: judge_sandbox::own_wait_for_a_core(),
        }
    }

    /// Returns how much of a wait for the next message counts as silence.
    pub fn silence_in(&mut self, gap: Duration) -> Duration {
        if gap <= MAX_UNCOUNTED_GAP {
            return Duration::ZERO;
        }
        let before = std::mem::replace(&mut self.own_wait, (self.read_own_wait)());
        gap.saturating_sub(self.own_wait.saturating_sub(before))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_in_which_judge_waits_for_a_core_is_no_silence() {
        let ms = Duration::from_millis;
        let mut gaps = Gaps {
            read_own_wait: || Duration::from_millis(107),
            own_wait: ms(100),
        };
        let silences = [1, 10, 10].map(|gap| gaps.silence_in(ms(gap)));
        assert_eq!(silences, [0, 3, 10].map(ms));
    }
}
