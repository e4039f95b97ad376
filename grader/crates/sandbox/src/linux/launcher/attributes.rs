//! Changes a file's mode, owner, times or length for a program at the partial level.
//!
//! Landlock does not govern a file's attributes, nor, in its early versions, its length. So these
//! calls never run in the program. The launcher, which has the same user, opens the file, checks
//! that it is in a scratch folder, and changes that open file. Nothing that the program does
//! meanwhile can redirect the change.

use std::ffi::{CStr, CString, OsStr, c_long};
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use libc::*;
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use crate::linux::sys::{Call, Tracee};

/// The calls that the launcher makes for a program.
#[rustfmt::skip]
pub const CALLS: &[c_long] = &[
    SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat, SYS_truncate,
    #[cfg(target_arch = "x86_64")] SYS_chmod,
    #[cfg(target_arch = "x86_64")] SYS_chown,
    #[cfg(target_arch = "x86_64")] SYS_lchown,
    #[cfg(target_arch = "x86_64")] SYS_utime,
    #[cfg(target_arch = "x86_64")] SYS_utimes,
];

/// The change that a call asks for.
enum Change {
    Mode(u64),
    /// The new user and group.
    Owner(u64, u64),
    /// The times of the last access and the last change. `None` sets both to now.
    Times(Option<[timespec; 2]>),
    Length(u64),
}

/// Makes the call for the thread, if the file is in a scratch folder under `base`.
#[allow(
    non_upper_case_globals,
    reason = "the names of system calls come from libc"
)]
pub fn change(thread: Tracee, call: &Call, base: &Path, max_length: u64) -> io::Result<()> {
    const HERE: u64 = AT_FDCWD as u64;
    let caller = Caller::new(thread)?;
    let [a, b, c, d, e, _] = call.arguments;
    let (file, change) = match call.number {
        SYS_fchmod => (caller.descriptor(a)?, Change::Mode(b)),
        SYS_fchmodat => (caller.open(a, b, 0)?, Change::Mode(c)),
        SYS_fchown => (caller.descriptor(a)?, Change::Owner(b, c)),
        SYS_fchownat => (caller.open(a, b, e as c_int)?, Change::Owner(c, d)),
        SYS_utimensat if b == 0 => (caller.descriptor(a)?, caller.times(c, Some(1))?),
        SYS_utimensat => (caller.open(a, b, d as c_int)?, caller.times(c, Some(1))?),
        SYS_truncate => (caller.open(HERE, a, 0)?, Change::Length(b)),
        #[cfg(target_arch = "x86_64")]
        SYS_chmod => (caller.open(HERE, a, 0)?, Change::Mode(b)),
        #[cfg(target_arch = "x86_64")]
        SYS_chown => (caller.open(HERE, a, 0)?, Change::Owner(b, c)),
        #[cfg(target_arch = "x86_64")]
        SYS_lchown => (
            caller.open(HERE, a, AT_SYMLINK_NOFOLLOW)?,
            Change::Owner(b, c),
        ),
        #[cfg(target_arch = "x86_64")]
        SYS_utime => (caller.open(HERE, a, 0)?, caller.times(b, None)?),
        #[cfg(target_arch = "x86_64")]
        SYS_utimes => (caller.open(HERE, a, 0)?, caller.times(b, Some(1000))?),
        _ => return Err(Errno::PERM.into()),
    };
    // Landlock lets no file be linked or moved into these folders, so a file with such a path is
    // the program's own.
    let link = format!("/proc/self/fd/{}", file.as_raw_fd());
    let real_path = std::fs::read_link(&link)?;
    if !["work", "tmp"]
        .iter()
        .any(|folder| real_path.starts_with(base.join(folder)))
    {
        return Err(Errno::PERM.into());
    }
    let link = CString::new(link)?;
    match change {
        Change::Mode(mode) => thread.key.chmod(&link, mode as u32),
        Change::Owner(user, group) => thread.key.chown(&link, user as u32, group as u32),
        Change::Times(times) => thread.key.set_times(&link, times.as_ref()),
        Change::Length(length) if length > max_length => Err(Errno::FBIG.into()),
        Change::Length(length) => {
            let writable = rustix::fs::open(
                &link,
                OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC,
                Mode::empty(),
            )?;
            Ok(rustix::fs::ftruncate(writable, length)?)
        }
    }
}

/// The thread that made a call, as /proc shows it.
struct Caller {
    folder: PathBuf,
    memory: File,
}

impl Caller {
    fn new(thread: Tracee) -> io::Result<Self> {
        let folder = PathBuf::from(format!("/proc/{}", thread.thread.as_raw_pid()));
        Ok(Self {
            memory: File::open(folder.join("mem"))?,
            folder,
        })
    }

    /// Opens the file behind one of the caller's descriptors, or its working folder for `AT_FDCWD`.
    fn descriptor(&self, number: u64) -> io::Result<OwnedFd> {
        let name = if number as c_int == AT_FDCWD {
            "cwd".into()
        } else {
            format!("fd/{}", number as c_int)
        };
        let opened = rustix::fs::open(
            self.folder.join(name),
            OFlags::PATH | OFlags::CLOEXEC,
            Mode::empty(),
        );
        Ok(opened.map_err(|_| Errno::BADF)?)
    }

    /// Finds a file as the `*at` calls do. `address` is that of the path in the caller's memory.
    fn open(&self, folder: u64, address: u64, at_flags: c_int) -> io::Result<OwnedFd> {
        let mut bytes = vec![0; PATH_MAX as usize];
        let length = self
            .memory
            .read_at(&mut bytes, address)
            .map_err(|_| Errno::FAULT)?;
        let path = CStr::from_bytes_until_nul(&bytes[..length]).map_err(|_| Errno::NAMETOOLONG)?;
        if path.is_empty() && at_flags & AT_EMPTY_PATH != 0 {
            return self.descriptor(folder);
        }
        let mut flags = OFlags::PATH | OFlags::CLOEXEC;
        flags.set(OFlags::NOFOLLOW, at_flags & AT_SYMLINK_NOFOLLOW != 0);
        let path = Path::new(OsStr::from_bytes(path.to_bytes()));
        Ok(match path.strip_prefix("/proc/self") {
            // The C library names an open file in this way.
            Ok(rest) => rustix::fs::open(self.folder.join(rest), flags, Mode::empty()),
            Err(_) if path.is_absolute() => rustix::fs::open(path, flags, Mode::empty()),
            Err(_) => rustix::fs::openat(self.descriptor(folder)?, path, flags, Mode::empty()),
        }?)
    }

    /// Reads two times from the caller's memory. Each starts with a number of seconds. If there is
    /// a `unit`, a fraction follows, which counts in steps of that many nanoseconds.
    fn times(&self, address: u64, unit: Option<i64>) -> io::Result<Change> {
        if address == 0 {
            return Ok(Change::Times(None));
        }
        let mut words = [[0; 8]; 4];
        let count = if unit.is_some() { 4 } else { 2 };
        self.memory
            .read_exact_at(words[..count].as_flattened_mut(), address)
            .map_err(|_| Errno::FAULT)?;
        let [a, b, c, d] = words.map(i64::from_ne_bytes);
        let times = match unit {
            Some(unit) => [(a, b.saturating_mul(unit)), (c, d.saturating_mul(unit))],
            None => [(a, 0), (b, 0)],
        };
        Ok(Change::Times(Some(
            times.map(|(tv_sec, tv_nsec)| timespec { tv_sec, tv_nsec }),
        )))
    }
}
