//! Lets one thread ask the work of others to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};

/// A flag that tells work to stop. Its clones share it, and it is never cleared.
///
/// Work calls [`check`](Self::check) between its steps, and never waits for longer than
/// [`Self::MAX_WAIT`] at a time.
#[derive(Clone, Debug, Default)]
pub struct CancelToken {
    flag: Arc<AtomicBool>,
    parent: Option<Arc<CancelToken>>,
}

impl CancelToken {
    /// The longest that work may wait before it looks at its token again.
    pub const MAX_WAIT: Duration = Duration::from_millis(50);

    /// A token that is cancelled together with this one, but can also be cancelled by itself.
    pub fn child(&self) -> Self {
        Self {
            flag: Arc::default(),
            parent: Some(Arc::new(self.clone())),
        }
    }

    /// Tells the work to stop.
    pub fn cancel(&self) {
        self.flag.store(true, Ordering::Relaxed);
    }

    /// The flag itself, for a signal handler to set.
    pub fn flag(&self) -> Arc<AtomicBool> {
        self.flag.clone()
    }

    /// Whether this token or one of its parents has been cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.flag.load(Ordering::Relaxed)
            || self
                .parent
                .as_ref()
                .is_some_and(|parent| parent.is_cancelled())
    }

    /// Fails if the work has been cancelled.
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() {
            Err(Error::cancelled())
        } else {
            Ok(())
        }
    }

    /// Waits for this long, but fails soon after the work is cancelled.
    pub fn sleep(&self, duration: Duration) -> Result<()> {
        let started = Instant::now();
        while let Some(left) = duration.checked_sub(started.elapsed()) {
            self.check()?;
            std::thread::sleep(left.min(Self::MAX_WAIT));
        }
        self.check()
    }

    /// Turns the failure of cancelled work into `None`, for a caller that has something to show all
    /// the same.
    pub fn tolerate<T>(&self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(_) if self.is_cancelled() => Ok(None),
            outcome => outcome.map(Some),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cancelling_reaches_children_but_no_parent_or_sibling() {
        let parent = CancelToken::default();
        let (first, second) = (parent.child(), parent.child());
        first.cancel();
        assert!(first.check().is_err() && second.check().is_ok() && parent.check().is_ok());
        parent.cancel();
        assert!(second.sleep(Duration::from_secs(3600)).is_err());
    }
}
