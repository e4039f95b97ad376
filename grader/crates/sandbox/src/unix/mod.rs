//! What Linux and macOS have in common. `windows/mod.rs` exports the same names.
//!
//! Only `macos.rs` is for macOS alone. `procfs.rs` stands in for it on Linux, so that the tests run
//! all the rest.

mod group;
mod interrupt;
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(target_os = "linux", path = "procfs.rs")]
mod kernel;
pub mod pipe;
mod signals;
mod sys;

use std::io;
use std::path::{Path, PathBuf};

use rustix::process::{Resource, getrlimit, setrlimit};

pub use group::ProcessTree;
pub use interrupt::cancel_on_signals;
pub use kernel::FIRST_RUN_DELAY;
pub use signals::CRASHES;

/// How to get a sandbox where the portable back end is in use.
pub const WAY_TO_ISOLATE: &str = "for a sandbox, run judge on Linux, as in a virtual machine";
/// How the portable back end holds a run's processes.
pub const TREE_DESCRIPTION: &str =
    "a process group is sampled; a process that leaves it is not seen";
/// Whether programs write CRLF where they mean a line feed.
pub const HAS_TEXT_MODE: bool = false;

/// Lets this process open enough files. A shell of macOS allows only 256.
pub fn prepare_process() -> io::Result<()> {
    /// This is `OPEN_MAX` of macOS, which refuses more.
    const OPEN_FILES: u64 = 10_240;
    let mut limit = getrlimit(Resource::Nofile);
    let wanted = OPEN_FILES.min(limit.maximum.unwrap_or(OPEN_FILES));
    limit.current = limit.current.map(|current| current.max(wanted));
    Ok(setrlimit(Resource::Nofile, limit)?)
}

/// Returns the free space on the disk of a folder.
pub fn free_bytes(folder: &Path) -> io::Result<u64> {
    let disk = rustix::fs::statvfs(folder)?;
    Ok(disk.f_bavail.saturating_mul(disk.f_frsize))
}

/// Returns the spelling of a folder's path that the most tools understand.
pub fn plain_path(folder: &Path) -> PathBuf {
    folder.to_owned()
}

/// Lets a program's own executable use this much stack, where that is a property of the file.
pub fn allow_stack(_executable: &Path, _bytes: u64) -> io::Result<()> {
    Ok(())
}
