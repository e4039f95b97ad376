//! Turns SIGINT, SIGTERM and SIGHUP into a cancellation, so that the work ends in order and is
//! cleaned up.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use judge_base::cancel::CancelToken;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::sys;

/// A further signal after this long ends judge at once, with no clean-up. An earlier one does not,
/// because `timeout` and a closing terminal each send two.
const GRACE: Duration = Duration::from_secs(1);

/// Makes these signals cancel the token. A later one ends the process with `exit_code`.
///
/// A signal that was ignored when judge started stays ignored, as SIGHUP is under `nohup`.
pub fn cancel_on_signals(cancel: &CancelToken, exit_code: u8) -> io::Result<()> {
    let is_overdue = Arc::new(AtomicBool::new(false));
    let (mut signals, writer) = io::pipe()?;
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        if !sys::is_ignored(signal) {
            signal_hook::flag::register_conditional_shutdown(
                signal,
                exit_code.into(),
                is_overdue.clone(),
            )?;
            signal_hook::flag::register(signal, cancel.flag())?;
            signal_hook::low_level::pipe::register(signal, writer.try_clone()?)?;
        }
    }
    std::thread::Builder::new().spawn(move || {
        if signals.read_exact(&mut [0]).is_ok() {
            std::thread::sleep(GRACE);
            is_overdue.store(true, Ordering::Relaxed);
        }
        // The handlers keep writing to the pipe, so it must stay open.
        std::mem::forget(signals);
    })?;
    Ok(())
}
