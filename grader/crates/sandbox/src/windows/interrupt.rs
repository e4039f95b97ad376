//! Turns Ctrl-C, Ctrl-Break and the closing of the console into a cancellation, so that the work ends
//! in order and is cleaned up.

use std::io;
use std::sync::OnceLock;
use std::time::Duration;

use judge_base::cancel::CancelToken;
use windows_sys::Win32::System::Console::{CTRL_CLOSE_EVENT, SetConsoleCtrlHandler};

/// Windows ends a process when its handler returns from the closing of the console, or after 5 s.
const TIME_TO_CLEAN_UP: Duration = Duration::from_secs(4);

static TARGET: OnceLock<(CancelToken, u8)> = OnceLock::new();

/// Makes these events cancel the token. A second one ends the process with `exit_code`, and that
/// ends the jobs.
pub fn cancel_on_signals(cancel: &CancelToken, exit_code: u8) -> io::Result<()> {
    TARGET.get_or_init(|| (cancel.clone(), exit_code));
    // SAFETY: the handler is a plain function, which Windows calls on a thread of its own.
    super::checked(unsafe { SetConsoleCtrlHandler(Some(handle), 1) })
}

extern "system" fn handle(event: u32) -> i32 {
    let Some((cancel, exit_code)) = TARGET.get() else {
        return 0;
    };
    if cancel.is_cancelled() {
        std::process::exit((*exit_code).into());
    }
    cancel.cancel();
    if event == CTRL_CLOSE_EVENT {
        std::thread::sleep(TIME_TO_CLEAN_UP);
    }
    1
}
