//! Starts a program without copying the launcher's page tables.

use std::ffi::{CString, c_char, c_int, c_void};
use std::io;
use std::mem::zeroed;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicU32, Ordering};

use rustix::process::{Pid, Resource, Rlimit, Signal};
use rustix::thread::futex;
use seccompiler::sock_filter;

use super::checked;

/// The placeholder for the program's own process id in [`Launch::filter`].
pub const OWN_PID: u32 = 0x7fff_fff1;

/// A program to start, with all that is set up between the start of its process and its `execve`.
pub struct Launch<'a> {
    /// The path of the executable, and then its arguments.
    pub command: &'a [CString],
    /// The variables, each as `NAME=value`.
    pub environment: &'a [CString],
    /// Standard input, standard output and standard error.
    pub streams: [BorrowedFd<'a>; 3],
    /// The kernel limits that are set for this run alone.
    pub limits: &'a [(Resource, Rlimit)],
    /// The Landlock ruleset that the program enters.
    pub landlock: Option<BorrowedFd<'a>>,
    /// A seccomp filter that is added to the one that the program inherits.
    pub filter: Option<Vec<sock_filter>>,
}

/// What the launcher passes to its child through their shared memory.
struct Handover<'a> {
    launch: Launch<'a>,
    /// The pointers that `execve` needs. They are made beforehand, since the child must not
    /// allocate.
    command: Vec<*const c_char>,
    environment: Vec<*const c_char>,
    /// Why the child could not start the program.
    failure: Option<io::Error>,
}

/// Whose turn it is to use the memory that the launcher and its new child share. The kernel writes
/// 0 here when the child has called `execve` or has ended.
static TURN: AtomicU32 = AtomicU32::new(0);
const LAUNCHERS_TURN: u32 = 1;
const CHILDS_TURN: u32 = 2;

/// Sleeps for as long as [`TURN`] has this value.
fn wait_while(turn: u32) {
    while TURN.load(Ordering::Acquire) == turn {
        // The kernel's own wake-up is not a private one. Any error means that the value must be
        // read again.
        let _ = futex::wait(&TURN, futex::Flags::empty(), turn, None);
    }
}

/// Starts a program in a process group of its own. It works like `vfork`, except that the launcher
/// runs `prepare` before the child does anything. After an error the child is still to be reaped.
pub fn spawn(launch: Launch<'_>, prepare: impl FnOnce(Pid) -> io::Result<()>) -> io::Result<Pid> {
    const STACK_BYTES: usize = 64 << 10;
    let pointers = |words: &[CString]| {
        words
            .iter()
            .map(|word| word.as_ptr())
            .chain([null()])
            .collect()
    };
    let (command, environment) = (pointers(launch.command), pointers(launch.environment));
    let mut handover = Handover {
        launch,
        command,
        environment,
        failure: None,
    };
    let mut stack = Vec::<u128>::with_capacity(STACK_BYTES / size_of::<u128>());
    let top = stack.spare_capacity_mut().as_mut_ptr_range().end;
    let flags = libc::CLONE_VM | libc::CLONE_CHILD_CLEARTID | libc::SIGCHLD;
    TURN.store(LAUNCHERS_TURN, Ordering::Release);
    // SAFETY: the child touches only its stack until its turn, and this thread then sleeps until
    // the child has called `execve` or `_exit`. So the child has the handover to itself, and the
    // handover and the stack outlive its use.
    let pid = checked(unsafe {
        let unused = null_mut::<c_void>();
        libc::clone(
            child_main,
            top.cast(),
            flags,
            (&raw mut handover).cast(),
            unused,
            unused,
            TURN.as_ptr(),
        )
    })?;
    let pid = Pid::from_raw(pid).ok_or(io::ErrorKind::NotFound)?;
    if let Err(error) = prepare(pid) {
        let _ = rustix::process::kill_process(pid, Signal::KILL);
        wait_while(LAUNCHERS_TURN);
        return Err(error);
    }
    if TURN
        .compare_exchange(
            LAUNCHERS_TURN,
            CHILDS_TURN,
            Ordering::AcqRel,
            Ordering::Acquire,
        )
        .is_ok()
    {
        let _ = futex::wake(&TURN, futex::Flags::empty(), 1);
        wait_while(CHILDS_TURN);
    }
    match handover.failure {
        Some(error) => Err(error),
        None => Ok(pid),
    }
}

/// The entry point of the child. It returns only if the program could not be started.
extern "C" fn child_main(handover: *mut c_void) -> c_int {
    wait_while(LAUNCHERS_TURN);
    // SAFETY: `spawn` passes its `Handover` and does not touch it during the child's turn.
    let handover = unsafe { &mut *handover.cast::<Handover<'_>>() };
    handover.failure = become_program(handover).err();
    127
}

/// Sets up the child and calls `execve`. It runs in memory that is shared with the launcher, so it
/// must not allocate.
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
        for instruction in filter.iter_mut() {
            if instruction.k == OWN_PID {
                instruction.k = pid;
            }
        }
        seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error())?;
    }
    // SAFETY: the ruleset is an open descriptor, the signal set is initialised before use, and both
    // lists hold live strings and end in a null pointer.
    unsafe {
        if let Some(ruleset) = launch.landlock {
            checked(libc::syscall(
                libc::SYS_landlock_restrict_self,
                ruleset.as_raw_fd(),
                0,
            ))?;
        }
        let mut no_signals = zeroed();
        libc::sigemptyset(&mut no_signals);
        libc::sigprocmask(libc::SIG_SETMASK, &no_signals, null_mut());
        checked(libc::execve(
            handover.command[0],
            handover.command.as_ptr(),
            handover.environment.as_ptr(),
        ))
        .map(drop)
    }
}
