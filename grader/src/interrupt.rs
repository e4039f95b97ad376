//! Turns SIGINT, SIGTERM and SIGHUP into an error that unwinds the work, so that everything is cleaned up.

use std::io::{self, PipeReader};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::error::{Error, Result};

pub const EXIT_CODE: u8 = 130;

struct Alarm {
    raised: Arc<AtomicBool>,
    /// Never drained, so that it wakes every waiting thread.
    wake: PipeReader,
}

static ALARM: OnceLock<Alarm> = OnceLock::new();

pub fn install() -> io::Result<()> {
    let raised = Arc::new(AtomicBool::new(false));
    let (wake, writer) = io::pipe()?;
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        // A second signal does not wait for the clean-up.
        signal_hook::flag::register_conditional_shutdown(signal, EXIT_CODE.into(), raised.clone())?;
        signal_hook::flag::register(signal, raised.clone())?;
        signal_hook::low_level::pipe::register(signal, writer.try_clone()?)?;
    }
    ALARM.get_or_init(|| Alarm { raised, wake });
    Ok(())
}

pub fn check() -> Result<()> {
    match ALARM.get() {
        Some(alarm) if alarm.raised.load(Ordering::Relaxed) => Err(Error::interrupted()),
        _ => Ok(()),
    }
}

/// Waits like `poll`, but fails on an interrupt. Returns which descriptors are ready.
pub fn wait(mut watched: Vec<PollFd<'_>>, timeout: Option<Duration>) -> Result<Vec<bool>> {
    let count = watched.len();
    watched.extend(ALARM.get().map(|alarm| PollFd::new(&alarm.wake, PollFlags::IN)));
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    rustix::io::retry_on_intr(|| poll(&mut watched, timeout.as_ref()))?;
    check()?;
    Ok(watched[..count].iter().map(|fd| !fd.revents().is_empty()).collect())
}
