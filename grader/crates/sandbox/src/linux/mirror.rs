//! A read-only mount of the host's files that only the judge holds.
//!
//! A file that is opened through it can be handed to a program as it is. Nothing that the program
//! does with the descriptor, or with its link in /proc, can change the file. So a large input need
//! not be copied.

use std::fs::File;
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{Mode, OFlags, StatVfsMountFlags};

/// The root of the read-only mount.
pub struct Mirror(pub(super) OwnedFd);

impl Mirror {
    /// Opens a canonical path through the mount. Returns `None` unless every user may read the
    /// file, because a program needs that right to reopen it as /dev/stdin.
    pub fn open(&self, path: &Path) -> Option<File> {
        let flags = OFlags::RDONLY | OFlags::CLOEXEC;
        let relative = path.strip_prefix("/").ok()?;
        let file = File::from(rustix::fs::openat(&self.0, relative, flags, Mode::empty()).ok()?);
        let mount_flags = rustix::fs::fstatvfs(&file).ok()?.f_flag;
        if !mount_flags.contains(StatVfsMountFlags::RDONLY) {
            return None;
        }
        let is_readable_by_all = file.metadata().ok()?.mode() & 0o444 == 0o444;
        if is_readable_by_all { Some(file) } else { None }
    }
}
