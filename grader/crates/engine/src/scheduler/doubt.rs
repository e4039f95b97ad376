//! Decides which time-outs the other jobs may have caused. Those cases run again alone.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use judge_model::report::CaseResult;
use judge_model::verdict::Verdict;

use crate::judging::Uncertainty;

/// A program with at most this much data is not slowed by what runs on other cores. One with more
/// can take twice as long. docs/performance.md has the measurement.
const MAX_UNDISTURBED_BYTES: u64 = 160 << 10;

/// What the cases of one solution have shown so far.
#[derive(Default)]
pub struct Evidence {
    /// Whether the solution has been stopped at its time limit while nothing else ran.
    is_surely_slow: AtomicBool,
    /// One more than the size of the largest input that it has passed, or 0 if it has passed none.
    passed_input_bytes: AtomicU64,
}

impl Evidence {
    /// Takes note of a case that ran beside others.
    pub fn note(&self, result: &CaseResult) {
        if result.verdict == Verdict::Ac {
            self.passed_input_bytes
                .fetch_max(result.input_bytes + 1, Ordering::Relaxed);
        }
    }

    /// Takes note of a case that ran alone.
    pub fn note_alone(&self, uncertainty: Uncertainty) {
        self.is_surely_slow.fetch_or(
            matches!(uncertainty, Uncertainty::Stopped { .. }),
            Ordering::Relaxed,
        );
    }

    /// Whether a case might end otherwise if it ran alone. `shares_cores` tells whether it may have
    /// had less than a whole core of the fastest kind.
    pub fn is_doubtful(
        &self,
        result: &CaseResult,
        uncertainty: Uncertainty,
        shares_cores: impl FnOnce() -> bool,
    ) -> bool {
        match uncertainty {
            Uncertainty::None | Uncertainty::Killed => false,
            Uncertainty::NearMiss => true,
            Uncertainty::Stopped { .. } if self.is_surely_slow.load(Ordering::Relaxed) => false,
            // The run went a fifth beyond its limit. Only a shared core or a lost cache costs that
            // much, unless the solution's other cases hint at a mishap.
            Uncertainty::Stopped { data_bytes } => {
                let has_passed_a_like_input =
                    self.passed_input_bytes.load(Ordering::Relaxed) > result.input_bytes / 2;
                data_bytes > MAX_UNDISTURBED_BYTES || has_passed_a_like_input || shares_cores()
            }
        }
    }
}
