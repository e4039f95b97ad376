//! Turns SIGINT, SIGTERM and SIGHUP into an error that unwinds the work, so that everything is cleaned up.

use std::io::{self, PipeReader, PipeWriter};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::error::{Error, Result};

pub const EXIT_CODE: u8 = 130;
/// A further signal after this long ends judge at once, with no clean-up. An earlier one does not, because `timeout`
/// and a closing terminal each send two.
const GRACE: Duration = Duration::from_secs(1);

struct Alarm {
    raised: Arc<AtomicBool>,
    /// Never drained, so that it wakes every waiting thread.
    wake: PipeReader,
    /// Keeps the pipe open even if no signal is caught.
    _writer: PipeWriter,
}

static ALARM: OnceLock<Alarm> = OnceLock::new();

/// Catches the signals, except those that were ignored when judge started, as SIGHUP is under `nohup`.
pub fn install() -> io::Result<()> {
    let (raised, is_overdue) = (
        Arc::new(AtomicBool::new(false)),
        Arc::new(AtomicBool::new(false)),
    );
    let (wake, writer) = io::pipe()?;
    let ignored = ignored_signals();
    for signal in [SIGINT, SIGTERM, SIGHUP]
        .into_iter()
        .filter(|signal| ignored & (1 << (signal - 1)) == 0)
    {
        signal_hook::flag::register_conditional_shutdown(
            signal,
            EXIT_CODE.into(),
            is_overdue.clone(),
        )?;
        signal_hook::flag::register(signal, raised.clone())?;
        signal_hook::low_level::pipe::register(signal, writer.try_clone()?)?;
    }
    let alarm = ALARM.get_or_init(|| Alarm {
        raised,
        wake,
        _writer: writer,
    });
    std::thread::Builder::new().spawn(move || {
        let _ = rustix::io::retry_on_intr(|| {
            poll(&mut [PollFd::new(&alarm.wake, PollFlags::IN)], None)
        });
        std::thread::sleep(GRACE);
        is_overdue.store(true, Ordering::Relaxed);
    })?;
    Ok(())
}

/// A mask whose lowest bit stands for signal 1.
fn ignored_signals() -> u64 {
    let status = std::fs::read("/proc/self/status").unwrap_or_default();
    let status = String::from_utf8_lossy(&status);
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok())
        .unwrap_or(0)
}

/// Gives `None` for work that failed after an interrupt, for a caller that has something to show all the same.
pub fn tolerate<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(_) if check().is_err() => Ok(None),
        outcome => outcome.map(Some),
    }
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
    watched.extend(
        ALARM
            .get()
            .map(|alarm| PollFd::new(&alarm.wake, PollFlags::IN)),
    );
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    rustix::io::retry_on_intr(|| poll(&mut watched, timeout.as_ref()))?;
    check()?;
    Ok(watched[..count]
        .iter()
        .map(|fd| !fd.revents().is_empty())
        .collect())
}
