//! Collects what has happened to the launcher's children and to the threads that it traces.

use std::ffi::c_int;
use std::mem::zeroed;
use std::time::Duration;

use rustix::process::Pid;

use crate::linux::Exit;

/// A process that has ended.
pub struct Reaped {
    /// The id that it had.
    pub pid: Pid,
    /// Its exit code, or the signal that ended it.
    pub exit: Exit,
    /// The CPU time of its own threads.
    pub own_cpu: Duration,
    /// Its CPU time, with that of the descendants that it waited for.
    pub cpu: Duration,
    /// The highest peak of resident bytes among it and those descendants.
    pub peak_memory: u64,
    /// The minor page faults of it and those descendants.
    pub faults: u64,
}

/// What has happened to a child or a traced thread.
pub enum Change {
    /// A process has ended, and has been reaped.
    Ended(Reaped),
    /// A traced thread has ended that was not the first of its process.
    ThreadEnded(Pid),
    /// A traced thread has stopped. The low byte of the status is a signal, and the next is a
    /// ptrace event.
    Trapped(Pid, c_int),
    /// There are children, but none has anything to report.
    Nothing,
    /// There are no children.
    NoneLeft,
}

/// Returns the CPU time of all threads of a process, living or dead, or `None` if `pid` is not a
/// process.
pub fn cpu_time(pid: Pid) -> Option<Duration> {
    // SAFETY: all zeros is a valid `timespec`, and both pointers are valid for their calls.
    unsafe {
        let (mut clock, mut time) = (0, zeroed::<libc::timespec>());
        let is_read = libc::clock_getcpuclockid(pid.as_raw_pid(), &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0;
        if !is_read {
            return None;
        }
        Some(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }
}

/// Calls `waitid` without waiting. Returns the thread, the kind of change and its status, or `Err`
/// if there is no child.
fn poll(thread: Option<Pid>, flags: c_int) -> Result<Option<(Pid, c_int, c_int)>, ()> {
    let (kind, id) = match thread {
        Some(thread) => (libc::P_PID, thread.as_raw_pid() as libc::id_t),
        None => (libc::P_ALL, 0),
    };
    // SAFETY: all zeros is a valid `siginfo_t`, and `waitid` fills in the fields that are read.
    unsafe {
        let mut info: libc::siginfo_t = zeroed();
        if libc::waitid(kind, id, &mut info, flags | libc::WNOHANG | libc::__WALL) < 0 {
            return Err(());
        }
        Ok(Pid::from_raw(info.si_pid()).map(|pid| (pid, info.si_code, info.si_status())))
    }
}

/// Collects a stop of this thread, or of any thread if none is given. It reaps nothing.
pub fn next_trap(thread: Option<Pid>) -> Option<(Pid, c_int)> {
    poll(thread, libc::WSTOPPED)
        .ok()?
        .map(|(pid, _, status)| (pid, status))
}

/// Waits until a traced thread stops, and returns its status. Returns `None` if it ends instead,
/// and leaves it to be reaped.
pub fn wait_for_trap(thread: Pid) -> Option<c_int> {
    let flags = libc::WSTOPPED | libc::WEXITED | libc::WNOWAIT | libc::__WALL;
    // SAFETY: all zeros is a valid `siginfo_t`, and `waitid` fills it in.
    unsafe {
        libc::waitid(
            libc::P_PID,
            thread.as_raw_pid() as libc::id_t,
            &mut zeroed(),
            flags,
        )
    };
    next_trap(Some(thread)).map(|(_, status)| status)
}

/// Returns whether a child has ended. It reaps nothing.
pub fn has_ended(child: Pid) -> bool {
    let change = poll(Some(child), libc::WEXITED | libc::WNOWAIT);
    !matches!(change, Ok(None | Some((_, libc::CLD_TRAPPED, _))))
}

/// Collects one change, without waiting.
pub fn next_change() -> Change {
    loop {
        // The first look leaves a dead process in place, so that its clock can still be read.
        match poll(None, libc::WEXITED | libc::WNOWAIT) {
            Err(()) => return Change::NoneLeft,
            Ok(None) => return Change::Nothing,
            Ok(Some((pid, libc::CLD_EXITED | libc::CLD_KILLED | libc::CLD_DUMPED, _))) => {
                return reap(pid);
            }
            Ok(Some((pid, ..))) => {
                // The thread may have been killed since the first look.
                if let Some((pid, status)) = next_trap(Some(pid)) {
                    return Change::Trapped(pid, status);
                }
            }
        }
    }
}

/// Reaps a process or thread that is known to have ended.
fn reap(pid: Pid) -> Change {
    let own_cpu = cpu_time(pid);
    let mut status = 0;
    // SAFETY: all zeros is a valid `rusage`, and both pointers are valid for the call.
    let usage = unsafe {
        let mut usage: libc::rusage = zeroed();
        libc::wait4(
            pid.as_raw_pid(),
            &mut status,
            libc::WNOHANG | libc::__WALL,
            &mut usage,
        );
        usage
    };
    let Some(own_cpu) = own_cpu else {
        return Change::ThreadEnded(pid);
    };
    let duration =
        |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    let signalled = libc::WIFSIGNALED(status);
    Change::Ended(Reaped {
        pid,
        exit: if signalled {
            Exit::Signal(libc::WTERMSIG(status))
        } else {
            Exit::Code(libc::WEXITSTATUS(status))
        },
        own_cpu,
        cpu: duration(usage.ru_utime) + duration(usage.ru_stime),
        peak_memory: usage.ru_maxrss as u64 * 1024,
        faults: usage.ru_minflt as u64,
    })
}
