//! Traces every thread of a run, to learn what samples cannot show.
//!
//! A traced process reports its end to the launcher first, so its CPU time is never lost. The
//! launcher also hears of each shared mapping, and can pause the whole tree while it takes a slow
//! sample. A program that has one thread and gets no signal never stops for any of this.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_int;
use std::io;
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use libc::*;
use rustix::process::{self, DumpableBehavior, Pid, WaitOptions};

use super::attributes;
use crate::linux::sys::{self, Call, Key, Launch, Resume, Tracee};

/// The events that stop every traced thread. The last option kills it if the launcher dies.
const OPTIONS: c_int = PTRACE_O_TRACEFORK
    | PTRACE_O_TRACEVFORK
    | PTRACE_O_TRACEVFORKDONE
    | PTRACE_O_TRACECLONE
    | PTRACE_O_TRACESECCOMP
    | PTRACE_O_TRACESYSGOOD
    | PTRACE_O_EXITKILL;
/// With `PTRACE_O_TRACESYSGOOD`, this stands in for the signal when a system call starts or returns.
pub const AT_CALL: c_int = SIGTRAP | 0x80;

/// What the launcher knows about the traced threads of one run.
pub struct Tracer {
    key: Key,
    /// The ids of the threads that are being traced.
    threads: BTreeSet<i32>,
    /// The processes whose creation has been reported.
    announced: BTreeSet<i32>,
    /// For each thread that waits in `vfork`, the child that uses its memory meanwhile.
    vfork_children: BTreeMap<i32, Pid>,
    /// The threads that a signal such as SIGSTOP has stopped.
    suspended: BTreeSet<i32>,
    /// For each thread that is making a shared mapping, its size and whether it is anonymous.
    mapping: BTreeMap<i32, (u64, bool)>,
    has_forked: bool,
}

/// A stopped thread. It waits until it is given to [`Tracer::resume`].
pub struct Trap {
    /// Why the thread has stopped.
    pub reason: TrapReason,
    thread: Tracee,
    how: Resume,
}

/// Why a thread has stopped, which tells the launcher what to do before the thread goes on.
pub enum TrapReason {
    /// The launcher has nothing to do for this stop.
    Other,
    /// The thread is about to end, and its process still has its memory.
    Exiting,
    /// The thread is about to make a shared mapping of this size.
    WillMap { size: u64, is_anonymous: bool },
    /// The thread has just made a shared mapping of this size.
    HasMapped { size: u64, is_anonymous: bool },
    /// The thread is about to make one of [`attributes::CALLS`].
    Attributes(Call),
}

impl Trap {
    /// Returns the thread that has stopped.
    pub fn thread(&self) -> Tracee {
        self.thread
    }

    /// Ends the thread's process instead of letting it go on.
    pub fn kill(self) {
        self.thread.kill();
        self.thread.resume(Resume::Run(0));
    }
}

impl Tracer {
    /// Returns whether the host lets the launcher trace a child. Yama, a filter or a debugger
    /// around the judge may forbid it.
    pub fn is_allowed(key: Key) -> bool {
        let stdin = io::stdin();
        let launch = Launch {
            command: &[c"".to_owned()],
            environment: &[],
            streams: [stdin.as_fd(); 3],
            limits: &[],
            landlock: None,
            filter: None,
        };
        let mut is_allowed = false;
        // The empty command fails, so the child ends at once.
        let _ = sys::spawn(launch, |child| {
            Self::attach(key, child).inspect(|()| is_allowed = true)
        });
        let _ = process::wait(WaitOptions::empty());
        is_allowed
    }

    /// Starts to trace a child that has not run yet.
    pub fn attach(key: Key, child: Pid) -> io::Result<()> {
        let child = Tracee { thread: child, key };
        if process::dumpable_behavior()? == DumpableBehavior::Dumpable {
            return child.seize(OPTIONS);
        }
        // The child still shares the launcher's memory, which is closed to tracers. No program is
        // running now.
        key.set_dumpable(true)?;
        let seized = child.seize(OPTIONS);
        key.set_dumpable(false).and(seized)
    }

    /// Starts to follow a run whose first process has been [attached](Self::attach).
    pub fn new(key: Key, first_process: Pid) -> Self {
        let first = BTreeSet::from([first_process.as_raw_pid()]);
        Self {
            key,
            threads: first.clone(),
            announced: first,
            vfork_children: BTreeMap::new(),
            suspended: BTreeSet::new(),
            mapping: BTreeMap::new(),
            has_forked: false,
        }
    }

    /// Returns whether the run has ever had a second process.
    pub fn has_forked(&self) -> bool {
        self.has_forked
    }

    /// Returns whether a process has memory of its own, which a child of `vfork` lacks until its
    /// `execve`. Returns `None` if the creation of the process has not been reported yet.
    pub fn has_own_memory(&self, process: Pid) -> Option<bool> {
        if !self.announced.contains(&process.as_raw_pid()) {
            return None;
        }
        let is_vfork_child = self.vfork_children.values().any(|&child| child == process);
        Some(!is_vfork_child)
    }

    /// Returns whether a signal such as SIGSTOP has stopped the thread.
    pub fn is_suspended(&self, thread: Pid) -> bool {
        self.suspended.contains(&thread.as_raw_pid())
    }

    /// Returns the size of the largest shared mapping that is being made right now.
    pub fn unfinished_mapping(&self) -> u64 {
        self.mapping
            .values()
            .map(|&(size, _)| size)
            .max()
            .unwrap_or(0)
    }

    /// Notes that a thread has ended. Returns whether it was being traced.
    pub fn forget(&mut self, thread: Pid) -> bool {
        let id = thread.as_raw_pid();
        self.announced.remove(&id);
        self.vfork_children.remove(&id);
        self.suspended.remove(&id);
        self.mapping.remove(&id);
        self.threads.remove(&id)
    }

    /// Works out why a thread has stopped.
    pub fn note_trap(&mut self, thread: Pid, status: c_int) -> Trap {
        let id = thread.as_raw_pid();
        let tracee = self.tracee(thread);
        // A stop at each exit is only worth its cost once there are several processes to add up.
        if self.threads.insert(id) && self.has_forked {
            tracee.set_options(OPTIONS | PTRACE_O_TRACEEXIT);
        }
        self.vfork_children.remove(&id);
        self.suspended.remove(&id);
        let mut reason = TrapReason::Other;
        let mut how = Resume::Run(0);
        match (status >> 8, status & 0xff) {
            (0, AT_CALL) => {
                if let Some(&(size, is_anonymous)) = self.mapping.get(&id)
                    && tracee.call_succeeded()
                {
                    reason = TrapReason::HasMapped { size, is_anonymous };
                }
            }
            (0, signal) => how = Resume::Run(signal),
            (PTRACE_EVENT_STOP, SIGSTOP | SIGTSTP | SIGTTIN | SIGTTOU) => {
                self.suspended.insert(id);
                how = Resume::Suspended;
            }
            (event @ (PTRACE_EVENT_FORK | PTRACE_EVENT_VFORK | PTRACE_EVENT_CLONE), _) => {
                // Only a process has a CPU clock.
                if let Some(child) = tracee.new_child()
                    && sys::cpu_time(child).is_some()
                {
                    self.has_forked = true;
                    self.announced.insert(child.as_raw_pid());
                    tracee.set_options(OPTIONS | PTRACE_O_TRACEEXIT);
                    if event == PTRACE_EVENT_VFORK {
                        self.vfork_children.insert(id, child);
                    }
                }
            }
            (PTRACE_EVENT_EXIT, _) => reason = TrapReason::Exiting,
            (PTRACE_EVENT_SECCOMP, _) => match tracee.entered_call() {
                Some(call) => (reason, how) = self.note_call(thread, call),
                None => tracee.kill(),
            },
            _ => {}
        }
        Trap {
            reason,
            thread: tracee,
            how,
        }
    }

    /// Works out what to do about a system call at which the filter has stopped a thread.
    fn note_call(&mut self, thread: Pid, call: Call) -> (TrapReason, Resume) {
        let [first, second, _, flags, ..] = call.arguments;
        if call.number == SYS_mmap && flags & MAP_SHARED as u64 != 0 {
            // No address space is larger than this, so a longer mapping fails.
            let size = second
                .min(1 << 57)
                .next_multiple_of(rustix::param::page_size() as u64);
            let is_anonymous = flags & MAP_ANONYMOUS as u64 != 0;
            return (
                TrapReason::WillMap { size, is_anonymous },
                Resume::UntilCall,
            );
        }
        if attributes::CALLS.contains(&call.number) {
            return (TrapReason::Attributes(call), Resume::Run(0));
        }
        // The filter refuses the calls below, except at the level `none`. There a program may use a
        // tracer of its own, and a thread can have only one.
        if call.number == SYS_ptrace && first == PTRACE_TRACEME as u64 {
            self.detach(vec![thread.as_raw_pid()]);
        } else if call.number == SYS_ptrace && first == PTRACE_SEIZE as u64 {
            self.detach(vec![second as i32]);
        } else if call.number == SYS_clone && first & CLONE_UNTRACED as u64 != 0 {
            // LeakSanitizer does this as the program ends. The caller comes last, so that it waits
            // for the others.
            self.detach(
                self.threads
                    .iter()
                    .copied()
                    .filter(|&id| id != thread.as_raw_pid())
                    .collect(),
            );
            self.detach(vec![thread.as_raw_pid()]);
        }
        (TrapReason::Other, Resume::Run(0))
    }

    /// Stops tracing these threads. Each has to stop first. A thread that has ended never stops, so
    /// the wait is bounded.
    fn detach(&mut self, threads: Vec<i32>) {
        const MAX_WAIT: Duration = Duration::from_millis(500);
        let started = Instant::now();
        for thread in threads
            .into_iter()
            .filter(|&id| id > 0)
            .filter_map(Pid::from_raw)
        {
            let tracee = self.tracee(thread);
            if tracee.interrupt() {
                while !tracee.detach() && started.elapsed() < MAX_WAIT {
                    std::thread::sleep(Duration::from_micros(200));
                }
                self.forget(thread);
            }
        }
    }

    /// Lets a stopped thread go on, and notes whether it is now making a shared mapping.
    pub fn resume(&mut self, trap: Trap) {
        let id = trap.thread.thread.as_raw_pid();
        match trap.reason {
            TrapReason::WillMap { size, is_anonymous } => {
                self.mapping.insert(id, (size, is_anonymous))
            }
            _ => self.mapping.remove(&id),
        };
        trap.thread.resume(trap.how);
    }

    /// Stops a thread. It goes on when the launcher answers its trap.
    pub fn interrupt(&self, thread: Pid) {
        self.tracee(thread).interrupt();
    }

    /// Stops every thread. A new thread starts out stopped, so none is missed.
    pub fn interrupt_all(&self) {
        for thread in self.threads.iter().copied().filter_map(Pid::from_raw) {
            self.interrupt(thread);
        }
    }

    fn tracee(&self, thread: Pid) -> Tracee {
        Tracee {
            thread,
            key: self.key,
        }
    }
}
