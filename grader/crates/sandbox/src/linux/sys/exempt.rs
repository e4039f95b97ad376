//! The system calls that the seccomp filter allows the launcher but not its programs.
//!
//! Programs inherit the launcher's filter, because a filter for each run would cost too much. So
//! the launcher identifies itself with a random number in an argument that these calls do not use.
//! No program can read the filter or the launcher's memory, and `execve` clears the registers.

use std::ffi::{CStr, c_long};
use std::io;

use libc::{AT_FDCWD, timespec};
use rustix::process::{Pid, Resource, Rlimit};

use super::checked;

/// The secret number that lets a call through the filter.
#[derive(Clone, Copy)]
pub struct Key(u64);

impl Key {
    /// The index of the argument that carries the key.
    pub const ARGUMENT: u8 = 5;

    /// Draws a new key from the kernel's random source.
    pub fn random() -> io::Result<Self> {
        let mut value = 0u64;
        // SAFETY: the pointer is valid for that many bytes. Reads of up to 256 bytes are never cut
        // short.
        checked(unsafe { libc::getrandom((&raw mut value).cast(), size_of::<u64>(), 0) })?;
        Ok(Self(value))
    }

    /// Returns the number that the filter must compare with.
    pub fn value(self) -> u64 {
        self.0
    }

    /// Makes a system call that carries the key.
    ///
    /// # Safety
    ///
    /// The arguments must be valid for the call.
    pub(super) unsafe fn call(
        self,
        number: c_long,
        [a, b, c, d, e]: [usize; 5],
    ) -> io::Result<c_long> {
        // SAFETY: the caller vouches for the arguments, and the kernel ignores the last one.
        checked(unsafe { libc::syscall(number, a, b, c, d, e, self.0) })
    }

    /// Opens or closes the launcher's memory to other processes of its user.
    pub fn set_dumpable(self, is_dumpable: bool) -> io::Result<()> {
        let arguments = [libc::PR_SET_DUMPABLE as usize, is_dumpable.into(), 0, 0, 0];
        // SAFETY: the call reads no memory.
        unsafe { self.call(libc::SYS_prctl, arguments) }.map(drop)
    }

    /// Sets a resource limit of another process.
    pub fn set_limit(self, process: Pid, resource: Resource, limit: Rlimit) -> io::Result<()> {
        let values = [limit.current, limit.maximum].map(|value| value.unwrap_or(u64::MAX));
        let arguments = [
            process.as_raw_pid() as usize,
            resource as usize,
            values.as_ptr() as usize,
            0,
            0,
        ];
        // SAFETY: the two values have the layout of `struct rlimit64`.
        unsafe { self.call(libc::SYS_prlimit64, arguments) }.map(drop)
    }

    /// Sets the mode of a file, following links.
    pub fn chmod(self, path: &CStr, mode: u32) -> io::Result<()> {
        let arguments = [
            AT_FDCWD as usize,
            path.as_ptr() as usize,
            mode as usize,
            0,
            0,
        ];
        // SAFETY: the path is a live string.
        unsafe { self.call(libc::SYS_fchmodat, arguments) }.map(drop)
    }

    /// Sets the owner and group of a file, following links.
    pub fn chown(self, path: &CStr, user: u32, group: u32) -> io::Result<()> {
        let arguments = [
            AT_FDCWD as usize,
            path.as_ptr() as usize,
            user as usize,
            group as usize,
            0,
        ];
        // SAFETY: the path is a live string.
        unsafe { self.call(libc::SYS_fchownat, arguments) }.map(drop)
    }

    /// Sets the times of the last access and the last change. `None` sets both to now.
    pub fn set_times(self, path: &CStr, times: Option<&[timespec; 2]>) -> io::Result<()> {
        let times = times.map_or(0, |times| times.as_ptr() as usize);
        // SAFETY: the path is a live string, and the times are null or two live structures.
        unsafe {
            self.call(
                libc::SYS_utimensat,
                [AT_FDCWD as usize, path.as_ptr() as usize, times, 0, 0],
            )
        }
        .map(drop)
    }
}
