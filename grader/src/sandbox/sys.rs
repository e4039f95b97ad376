//! The system calls that have no safe wrapper. All of the judge's `unsafe` is here.
//!
//! Apart from `landlock_version`, these are for the launcher, which has one thread.
#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int, c_void};
use std::io;
use std::mem::zeroed;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::{null, null_mut};
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit};
use rustix::thread::UnshareFlags;
use seccompiler::sock_filter;

use super::Exit;

/// Stands for the program's own process id in [`Launch::filter`].
pub const OWN_PID: u32 = 0x7fff_fff1;

fn checked<T: PartialOrd + Default>(result: T) -> io::Result<T> {
    if result < T::default() { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// The kernel's Landlock ABI, or 0 without Landlock.
pub fn landlock_version() -> u32 {
    const ASK_VERSION: u32 = 1;
    // SAFETY: with this flag the kernel reads no memory.
    let version = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, null::<c_void>(), 0usize, ASK_VERSION) };
    version.try_into().unwrap_or(0)
}

/// Returns `None` in the child.
pub fn fork() -> io::Result<Option<Pid>> {
    // SAFETY: with one thread, the child inherits no held lock.
    Ok(Pid::from_raw(checked(unsafe { libc::fork() })?))
}

pub fn enter_namespaces() -> io::Result<()> {
    use UnshareFlags as New;
    let all = New::NEWUSER | New::NEWNS | New::NEWPID | New::NEWNET | New::NEWIPC | New::NEWUTS;
    // SAFETY: only unsharing the descriptor table can invalidate anything that Rust owns.
    Ok(unsafe { rustix::thread::unshare_unsafe(all) }?)
}

/// Closes what the user's shell left open. Must run before the launcher opens anything.
pub fn close_inherited_descriptors() -> io::Result<()> {
    let names = std::fs::read_dir("/proc/self/fd")?.flatten();
    let open: Vec<c_int> = names.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: nothing owns these. The listing's own descriptor is closed already, which is a harmless EBADF.
        unsafe { libc::close(descriptor) };
    }
    Ok(())
}

/// Ignored signals would pass to the program, and handlers would let it signal its namespace's init.
pub fn restore_default_signals() {
    for signal in 1..=libc::SIGRTMAX() {
        // SAFETY: installs no handler. It fails harmlessly for the signals that cannot be changed.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

/// Blocks SIGCHLD, and returns a descriptor that is readable while one is pending.
pub fn child_signals() -> io::Result<OwnedFd> {
    // SAFETY: the set is initialised before use, and the new descriptor has no other owner.
    unsafe {
        let mut signals = zeroed();
        libc::sigemptyset(&mut signals);
        libc::sigaddset(&mut signals, libc::SIGCHLD);
        checked(libc::sigprocmask(libc::SIG_SETMASK, &signals, null_mut()))?;
        Ok(OwnedFd::from_raw_fd(checked(libc::signalfd(-1, &signals, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK))?))
    }
}

/// Makes a mount and all below it read-only.
pub fn make_read_only(mount: &Path) -> io::Result<()> {
    let path = CString::new(mount.as_os_str().as_bytes())?;
    let attr_set = libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID;
    let change = libc::mount_attr { attr_set, attr_clr: 0, propagation: 0, userns_fd: 0 };
    // SAFETY: both pointers are valid for the call, and the size is that of the structure.
    checked(unsafe {
        let size = size_of::<libc::mount_attr>();
        libc::syscall(libc::SYS_mount_setattr, libc::AT_FDCWD, path.as_ptr(), libc::AT_RECURSIVE, &change, size)
    })
    .map(drop)
}

/// The launcher's own code. Linux starts a child's peak memory at its parent's, so little of it may stay mapped.
pub struct CodePages(Vec<(usize, usize)>);

impl CodePages {
    /// A page fault maps much of the file around it, but never past the end of a mapping. So this cuts the code
    /// into stripes, by advice that differs from its neighbours', and only the stripes in use come back.
    pub fn stripe() -> io::Result<Self> {
        let stripe = rustix::param::page_size().max(16 << 10);
        let mut ranges = Vec::new();
        for mapping in std::fs::read_to_string("/proc/self/maps")?.lines() {
            let Some((range, file)) = mapping.split_once(" r-xp ") else { continue };
            let bounds: Vec<usize> = range.split('-').flat_map(|bound| usize::from_str_radix(bound, 16)).collect();
            let (&[start, end], true) = (&bounds[..], file.contains('/')) else { continue };
            for first in (start..end).step_by(2 * stripe) {
                // SAFETY: this advice changes no content.
                unsafe { libc::madvise(first as *mut c_void, stripe.min(end - first), libc::MADV_RANDOM) };
            }
            ranges.push((start, end - start));
        }
        Ok(Self(ranges))
    }

    pub fn release(&self) {
        for &(start, length) in &self.0 {
            // SAFETY: code is an unchanged mapping of its file, so each page comes back as it was when touched.
            unsafe { libc::madvise(start as *mut c_void, length, libc::MADV_DONTNEED) };
        }
    }
}

pub struct Reaped {
    pub pid: Pid,
    pub exit: Exit,
    /// The figures include the descendants that it waited for.
    pub cpu: Duration,
    pub peak_memory: u64,
    pub faults: u64,
}

pub enum Children {
    Ended(Reaped),
    Running,
    NoneLeft,
}

/// Collects one child that has ended, without waiting.
pub fn reap() -> Children {
    let mut status = 0;
    // SAFETY: all zeros is a valid `rusage`, and both pointers are valid for the call.
    let (pid, usage) = unsafe {
        let mut usage: libc::rusage = zeroed();
        (libc::wait4(-1, &mut status, libc::WNOHANG | libc::__WALL, &mut usage), usage)
    };
    if pid < 0 {
        return Children::NoneLeft;
    }
    let Some(pid) = Pid::from_raw(pid) else { return Children::Running };
    let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    let signalled = libc::WIFSIGNALED(status);
    Children::Ended(Reaped {
        pid,
        exit: if signalled { Exit::Signal(libc::WTERMSIG(status)) } else { Exit::Code(libc::WEXITSTATUS(status)) },
        cpu: duration(usage.ru_utime) + duration(usage.ru_stime),
        peak_memory: usage.ru_maxrss as u64 * 1024,
        faults: usage.ru_minflt as u64,
    })
}

/// Everything that happens between the start of a process and its `execve`.
pub struct Launch<'a> {
    pub command: &'a [CString],
    pub environment: &'a [CString],
    pub streams: [BorrowedFd<'a>; 3],
    pub limits: &'a [(Resource, Rlimit)],
    pub landlock: Option<BorrowedFd<'a>>,
    pub filter: Option<Vec<sock_filter>>,
}

struct Handover<'a> {
    launch: Launch<'a>,
    command: Vec<*const c_char>,
    environment: Vec<*const c_char>,
    failure: Option<io::Error>,
}

/// Starts a program in a process group of its own, as `vfork` does: no page table is copied.
/// After an error the child is still to be reaped.
pub fn spawn(launch: Launch<'_>) -> io::Result<Pid> {
    const STACK_BYTES: usize = 64 << 10;
    let pointers = |words: &[CString]| words.iter().map(|word| word.as_ptr()).chain([null()]).collect();
    let (command, environment) = (pointers(launch.command), pointers(launch.environment));
    let mut handover = Handover { launch, command, environment, failure: None };
    let mut stack = Vec::<u128>::with_capacity(STACK_BYTES / size_of::<u128>());
    let top = stack.spare_capacity_mut().as_mut_ptr_range().end;
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: this thread sleeps until the child has called `execve` or `_exit`, so the child has the stack and
    // the handover to itself, and both outlive its use of them.
    let pid = checked(unsafe { libc::clone(child_main, top.cast(), flags, (&raw mut handover).cast()) })?;
    handover.failure.map_or_else(|| Pid::from_raw(pid).ok_or_else(|| io::ErrorKind::NotFound.into()), Err)
}

extern "C" fn child_main(handover: *mut c_void) -> c_int {
    // SAFETY: `spawn` passes its `Handover` and does not touch it meanwhile.
    let handover = unsafe { &mut *handover.cast::<Handover<'_>>() };
    handover.failure = become_program(handover).err();
    127
}

/// Runs in memory shared with the launcher, so it must not allocate.
fn become_program(handover: &mut Handover<'_>) -> io::Result<()> {
    let launch = &mut handover.launch;
    rustix::process::setpgid(None, None)?;
    rustix::stdio::dup2_stdin(launch.streams[0])?;
    rustix::stdio::dup2_stdout(launch.streams[1])?;
    rustix::stdio::dup2_stderr(launch.streams[2])?;
    for &(resource, limit) in launch.limits {
        rustix::process::setrlimit(resource, limit)?;
    }
    if let Some(filter) = &mut launch.filter {
        let pid = rustix::process::getpid().as_raw_pid() as u32;
        filter.iter_mut().filter(|step| step.k == OWN_PID).for_each(|step| step.k = pid);
        seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error())?;
    }
    // SAFETY: the ruleset is an open descriptor, the signal set is initialised before use, and both lists hold
    // live strings and end in a null pointer.
    unsafe {
        if let Some(ruleset) = launch.landlock {
            checked(libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0))?;
        }
        let mut no_signals = zeroed();
        libc::sigemptyset(&mut no_signals);
        libc::sigprocmask(libc::SIG_SETMASK, &no_signals, null_mut());
        checked(libc::execve(handover.command[0], handover.command.as_ptr(), handover.environment.as_ptr())).map(drop)
    }
}
