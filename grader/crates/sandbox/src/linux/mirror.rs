//! A read-only mount of the host's files that only the judge holds.
//!
//! A file opened through it can be handed to a program as it is: nothing done with the descriptor, or with its
//! link in /proc, can change the file. That spares copying a large input.

use std::fs::File;
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{Mode, OFlags};

pub struct Mirror(pub(super) OwnedFd);

impl Mirror {
    /// Opens a canonical path. `None` unless all may read it, as a program must to reopen it as /dev/stdin.
    pub fn open(&self, path: &Path) -> Option<File> {
        let flags = OFlags::RDONLY | OFlags::CLOEXEC;
        let file = File::from(
            rustix::fs::openat(&self.0, path.strip_prefix("/").ok()?, flags, Mode::empty()).ok()?,
        );
        let is_read_only = rustix::fs::fstatvfs(&file)
            .ok()?
            .f_flag
            .contains(rustix::fs::StatVfsMountFlags::RDONLY);
        (is_read_only && file.metadata().ok()?.mode() & 0o444 == 0o444).then_some(file)
    }
}
