//! What the portable back end needs of Windows. `unix/mod.rs` exports the same names.
#![allow(unsafe_code)]

mod exceptions;
mod interrupt;
mod job;
pub mod pipe;
mod stack;

use std::ffi::OsString;
use std::io;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::time::Duration;

use windows_sys::Win32::Storage::FileSystem::{GetDiskFreeSpaceExW, GetShortPathNameW};
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SEM_NOOPENFILEERRORBOX, SetErrorMode,
};

pub use exceptions::CRASHES;
pub use interrupt::cancel_on_signals;
pub use job::ProcessTree;
pub use stack::allow_stack;

/// How to get a sandbox.
pub const WAY_TO_ISOLATE: &str = "for a sandbox, run judge in WSL2 (`wsl --install`)";
/// How the back end holds a run's processes.
pub const TREE_DESCRIPTION: &str = "a job object holds them; CPU time moves in steps of 16 ms";
/// Whether programs write CRLF where they mean a line feed.
pub const HAS_TEXT_MODE: bool = true;
/// A virus scanner reads a new executable while it is being started, before the clock runs.
pub const FIRST_RUN_DELAY: Duration = Duration::ZERO;

/// Turns off the dialogs for a crash and for a missing DLL, which would keep a program alive.
/// Programs inherit this mode.
pub fn prepare_process() -> io::Result<()> {
    // SAFETY: the call reads no memory.
    unsafe {
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX)
    };
    Ok(())
}

/// Returns the free space on the disk of a folder.
pub fn free_bytes(folder: &Path) -> io::Result<u64> {
    let mut free = 0;
    // SAFETY: the path ends in a zero, and the other pointers are valid or null.
    checked(unsafe {
        GetDiskFreeSpaceExW(wide(folder).as_ptr(), &mut free, null_mut(), null_mut())
    })?;
    Ok(free)
}

/// Returns the spelling of a folder's path that the most tools understand. GCC cannot open a path
/// with letters outside the system's code page, as in many users' names, but a short name has none.
pub fn plain_path(folder: &Path) -> PathBuf {
    if folder.as_os_str().is_ascii() {
        return folder.to_owned();
    }
    let mut short = [0; 1024];
    // SAFETY: the path ends in a zero, and the length is that of the buffer.
    let length = unsafe {
        GetShortPathNameW(
            wide(folder).as_ptr(),
            short.as_mut_ptr(),
            short.len() as u32,
        )
    };
    match short.get(..length as usize) {
        Some(short @ [_, ..]) => OsString::from_wide(short).into(),
        _ => folder.to_owned(),
    }
}

fn wide(path: &Path) -> Vec<u16> {
    path.as_os_str().encode_wide().chain([0]).collect()
}

/// Turns the `FALSE` of a failed call into its error.
fn checked(result: i32) -> io::Result<()> {
    match result {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
