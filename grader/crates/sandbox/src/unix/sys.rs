//! The system calls of every Unix that have no safe wrapper.
#![allow(unsafe_code)]

use std::ffi::{CString, c_int};
use std::io;
use std::mem::zeroed;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus};

use rustix::process::{Pid, Resource, Rlimit, setrlimit};

/// Returns whether this process ignores a signal.
pub fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills in the old.
    unsafe {
        let mut action: libc::sigaction = zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// Keeps programs from inheriting the descriptors that the user's shell left open.
pub fn close_descriptors_on_exec() {
    let names = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open = names.filter_map(|entry| entry.file_name().to_str()?.parse::<c_int>().ok());
    for descriptor in open.filter(|&descriptor| descriptor > 2) {
        // SAFETY: the call reads no memory, and all of judge's own descriptors have this flag anyway.
        unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
}

/// Makes a named pipe. macOS has `mkfifoat` only from version 13 on.
pub fn make_named_pipe(path: &Path) -> io::Result<()> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    // SAFETY: the path is a C string that outlives the call.
    match unsafe { libc::mkfifo(path.as_ptr(), 0o600) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Has a command's process start with these limits. Only the one on the stack may fail, because
/// macOS refuses it in some cases, and then the size that the program was linked with applies.
pub fn set_limits_at_start(command: &mut Command, limits: [(Resource, Rlimit); 4]) {
    let set = move || {
        for (resource, limit) in limits {
            match setrlimit(resource, limit) {
                Err(error) if resource != Resource::Stack => return Err(error.into()),
                _ => {}
            }
        }
        Ok(())
    };
    // SAFETY: the closure makes only system calls. It takes no lock, and allocates nothing.
    unsafe { command.pre_exec(set) };
}

/// Waits for the end of a child. Returns how it ended, and what it used together with the
/// descendants that it waited for.
pub fn wait_for(child: Pid) -> io::Result<(ExitStatus, libc::rusage)> {
    loop {
        // SAFETY: zeros are a valid `rusage`, and both pointers are valid for the call.
        unsafe {
            let (mut status, mut usage) = (0, zeroed());
            if libc::wait4(child.as_raw_pid(), &mut status, 0, &mut usage) >= 0 {
                return Ok((ExitStatus::from_raw(status), usage));
            }
        }
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
}

/// Returns the group of a process. It is 0 for a thread of the kernel, which rustix does not expect.
#[cfg(target_os = "linux")]
pub fn group_of(id: i32) -> i32 {
    // SAFETY: the call reads no memory.
    unsafe { libc::getpgid(id) }
}
