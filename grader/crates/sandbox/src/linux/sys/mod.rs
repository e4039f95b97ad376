//! The system calls that have no safe wrapper. All of the Linux back end's `unsafe` is here.
//!
//! Apart from `landlock_version`, `handle_limit_signals` and `cpu_time`, these are for a process
//! with one thread, such as the launcher.
#![allow(unsafe_code)]

mod code;
mod exempt;
mod spawn;
mod trace;
mod wait;

use std::ffi::{CString, c_int, c_void};
use std::io;
use std::mem::zeroed;
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::{null, null_mut};

use rustix::process::Pid;
use rustix::thread::UnshareFlags;

pub use code::CodePages;
pub use exempt::Key;
pub use spawn::{Launch, OWN_PID, spawn};
pub use trace::{Call, Resume, Tracee};
pub use wait::{Change, Reaped, cpu_time, has_ended, next_change, next_trap, wait_for_trap};

/// Turns the negative result of a C function into the error in `errno`.
fn checked<T: PartialOrd + Default>(result: T) -> io::Result<T> {
    if result < T::default() {
        Err(io::Error::last_os_error())
    } else {
        Ok(result)
    }
}

/// Returns the version of the kernel's Landlock ABI, or 0 if it has no Landlock.
pub fn landlock_version() -> u32 {
    const ASK_VERSION: u32 = 1;
    // SAFETY: with this flag the kernel reads no memory.
    let version = unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            null::<c_void>(),
            0usize,
            ASK_VERSION,
        )
    };
    version.try_into().unwrap_or(0)
}

/// Forks this process. Returns the child's id in the parent, and `None` in the child.
pub fn fork() -> io::Result<Option<Pid>> {
    // SAFETY: with one thread, the child inherits no held lock.
    Ok(Pid::from_raw(checked(unsafe { libc::fork() })?))
}

/// Moves this process into new user, mount, network, IPC and host-name namespaces. Its next child
/// becomes the init of a new PID namespace.
pub fn enter_namespaces() -> io::Result<()> {
    use UnshareFlags as New;
    let all = New::NEWUSER | New::NEWNS | New::NEWPID | New::NEWNET | New::NEWIPC | New::NEWUTS;
    // SAFETY: only unsharing the descriptor table can invalidate anything that Rust owns.
    Ok(unsafe { rustix::thread::unshare_unsafe(all) }?)
}

/// Closes the descriptors that the user's shell left open. It must run before the process opens
/// anything.
pub fn close_inherited_descriptors() -> io::Result<()> {
    let names = std::fs::read_dir("/proc/self/fd")?.flatten();
    let open: Vec<c_int> = names
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: nothing owns these. The listing's own descriptor is closed already, which is a
        // harmless EBADF.
        unsafe { libc::close(descriptor) };
    }
    Ok(())
}

/// Gives every signal its default action. An ignored signal would stay ignored in the program, and
/// a handler would let the program signal the init of its namespace.
pub fn restore_default_signals() {
    for signal in 1..=libc::SIGRTMAX() {
        // SAFETY: the call installs no handler. It fails harmlessly for the signals that cannot be
        // changed.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

/// Undoes `setarch`, which can shrink the address space of every program below it.
pub fn restore_default_personality() -> io::Result<()> {
    const PER_LINUX: libc::c_ulong = 0;
    // SAFETY: the call reads no memory.
    checked(unsafe { libc::personality(PER_LINUX) }).map(drop)
}

/// Keeps the shell's limits from ending the judge silently. A write beyond the limit on file size
/// then fails with an error, and the limit on CPU time ends the judge with a message and exit code
/// 3.
pub fn handle_limit_signals() -> io::Result<()> {
    const MESSAGE: &[u8] = b"error: judge itself has used all the CPU time that `ulimit -t` allows; raise that limit\n";
    // SAFETY: the handlers call only `write` and `_exit`, which are async-signal-safe.
    unsafe {
        signal_hook::low_level::register(libc::SIGXFSZ, || {})?;
        signal_hook::low_level::register(libc::SIGXCPU, || {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(3);
        })?;
    }
    Ok(())
}

/// Blocks SIGCHLD, and returns a descriptor that is readable while one is pending.
pub fn child_signals() -> io::Result<OwnedFd> {
    // SAFETY: the set is initialised before use, and the new descriptor has no other owner.
    unsafe {
        let mut signals = zeroed();
        libc::sigemptyset(&mut signals);
        libc::sigaddset(&mut signals, libc::SIGCHLD);
        checked(libc::sigprocmask(libc::SIG_SETMASK, &signals, null_mut()))?;
        Ok(OwnedFd::from_raw_fd(checked(libc::signalfd(
            -1,
            &signals,
            libc::SFD_CLOEXEC | libc::SFD_NONBLOCK,
        ))?))
    }
}

/// Makes a mount and all below it read-only.
pub fn make_read_only(mount: &Path) -> io::Result<()> {
    let path = CString::new(mount.as_os_str().as_bytes())?;
    let attr_set = libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID;
    let change = libc::mount_attr {
        attr_set,
        attr_clr: 0,
        propagation: 0,
        userns_fd: 0,
    };
    // SAFETY: both pointers are valid for the call, and the size is that of the structure.
    checked(unsafe {
        let size = size_of::<libc::mount_attr>();
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            libc::AT_RECURSIVE,
            &change,
            size,
        )
    })
    .map(drop)
}
