//! The few things that judge needs of the file system and that differ between operating systems.
//!
//! Outside this module, only the sandbox's back ends may use an API of one system.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// Whether a path is a regular file that someone may run.
pub fn is_executable(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
}

/// Whether two paths lead to the same file, by links of either kind.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    identity(one).is_some_and(|known| Some(known) == identity(other))
}

/// A path from which the running executable can be read, even after it has been replaced on the disk.
pub fn own_executable() -> &'static Path {
    Path::new("/proc/self/exe")
}
