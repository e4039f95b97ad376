//! Files in memory that serve as a run's standard input and output. Unlike pipes they can be sought
//! and mapped, never block, and cost the program the same however fast the judge reads.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;

use rustix::fs::{MemfdFlags, Mode, SealFlags};

/// Makes an empty file in memory that can be sealed.
pub fn memory_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create("judge", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?.into())
}

/// Protects a [`memory_file`] from every change, and returns a read-only descriptor at its start.
pub fn sealed(file: &File) -> io::Result<File> {
    rustix::fs::fchmod(file, Mode::from(0o444))?;
    rustix::fs::fcntl_add_seals(file, SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK)?;
    File::open(format!("/proc/self/fd/{}", file.as_raw_fd()))
}
