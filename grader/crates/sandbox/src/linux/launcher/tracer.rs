//! Traces every thread of a run, for what samples cannot show.
//!
//! A traced process reports its end to the launcher first, so its CPU time is never lost. The launcher also hears of
//! each shared mapping, and can hold the whole tree still while it takes a slow sample. A program with one thread that
//! gets no signal never stops for any of this.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_int;
use std::io;
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use libc::*;
use rustix::process::{self, DumpableBehavior, Pid, WaitOptions};

use super::attributes;
use crate::linux::sys::{self, Call, Key, Launch, Resume, Tracee};

const OPTIONS: c_int = PTRACE_O_TRACEFORK
    | PTRACE_O_TRACEVFORK
    | PTRACE_O_TRACEVFORKDONE
    | PTRACE_O_TRACECLONE
    | PTRACE_O_TRACESECCOMP
    | PTRACE_O_TRACESYSGOOD
    | PTRACE_O_EXITKILL;
/// With `PTRACE_O_TRACESYSGOOD`, this stands in for the signal when a system call returns.
const CALL_RETURNED: c_int = SIGTRAP | 0x80;

pub struct Tracer {
    key: Key,
    threads: BTreeSet<i32>,
    /// The processes whose creation has been reported.
    announced: BTreeSet<i32>,
    /// For each thread that waits in `vfork`, the child that uses its memory meanwhile.
    lenders: BTreeMap<i32, Pid>,
    /// The threads that a signal such as SIGSTOP has stopped.
    suspended: BTreeSet<i32>,
    /// For each thread that is making a shared mapping, its size and whether it is anonymous.
    mapping: BTreeMap<i32, (u64, bool)>,
    has_forked: bool,
}

/// A stopped thread. It waits until it is given to [`Tracer::resume`].
pub struct Trap {
    pub need: Need,
    thread: Tracee,
    how: Resume,
}

/// What the launcher has to do before a stopped thread goes on.
pub enum Need {
    Nothing,
    /// The thread is about to end, and its process still has its memory.
    Exiting,
    /// The thread is about to make a shared mapping of this size.
    WillMap {
        size: u64,
        is_anonymous: bool,
    },
    HasMapped {
        size: u64,
        is_anonymous: bool,
    },
    /// The thread is about to make one of [`attributes::CALLS`].
    Attributes(Call),
}

impl Trap {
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
    /// Whether the host lets the launcher trace a child. Yama, a filter or a debugger around the judge may not.
    pub fn is_allowed(key: Key) -> bool {
        let stdin = io::stdin();
        let (command, streams) = (&[c"".to_owned()], [stdin.as_fd(); 3]);
        let launch = Launch {
            command,
            environment: &[],
            streams,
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
        // The child still shares the launcher's memory, which is closed to tracers. No program is running now.
        key.set_dumpable(true)?;
        let seized = child.seize(OPTIONS);
        key.set_dumpable(false).and(seized)
    }

    pub fn new(key: Key, first_process: Pid) -> Self {
        let first = BTreeSet::from([first_process.as_raw_pid()]);
        Self {
            key,
            threads: first.clone(),
            announced: first,
            lenders: BTreeMap::new(),
            suspended: BTreeSet::new(),
            mapping: BTreeMap::new(),
            has_forked: false,
        }
    }

    /// Whether the run has ever had a second process.
    pub fn has_forked(&self) -> bool {
        self.has_forked
    }

    /// `None` if the creation of the process has not been reported yet.
    pub fn has_own_memory(&self, process: Pid) -> Option<bool> {
        let is_borrower = || self.lenders.values().any(|&borrower| borrower == process);
        self.announced
            .contains(&process.as_raw_pid())
            .then(|| !is_borrower())
    }

    pub fn is_suspended(&self, thread: Pid) -> bool {
        self.suspended.contains(&thread.as_raw_pid())
    }

    /// The size of the largest shared mapping that is being made right now.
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
        self.lenders.remove(&id);
        self.suspended.remove(&id);
        self.mapping.remove(&id);
        self.threads.remove(&id)
    }

    /// Works out why a thread has stopped.
    pub fn note_trap(&mut self, thread: Pid, status: c_int) -> Trap {
        let (id, tracee) = (
            thread.as_raw_pid(),
            Tracee {
                thread,
                key: self.key,
            },
        );
        // A stop at each exit is only worth its cost once there are several processes to add up.
        if self.threads.insert(id) && self.has_forked {
            tracee.set_options(OPTIONS | PTRACE_O_TRACEEXIT);
        }
        self.lenders.remove(&id);
        self.suspended.remove(&id);
        let (mut need, mut how) = (Need::Nothing, Resume::Run(0));
        match (status >> 8, status & 0xff) {
            (0, CALL_RETURNED) => {
                if let Some(&(size, is_anonymous)) =
                    self.mapping.get(&id).filter(|_| tracee.call_succeeded())
                {
                    need = Need::HasMapped { size, is_anonymous };
                }
            }
            (0, signal) => how = Resume::Run(signal),
            (PTRACE_EVENT_STOP, SIGSTOP | SIGTSTP | SIGTTIN | SIGTTOU) => {
                self.suspended.insert(id);
                how = Resume::Suspended;
            }
            (event @ (PTRACE_EVENT_FORK | PTRACE_EVENT_VFORK | PTRACE_EVENT_CLONE), _) => {
                // Only a process has a CPU clock.
                if let Some(child) = tracee
                    .new_child()
                    .filter(|&child| sys::cpu_time(child).is_some())
                {
                    self.has_forked = true;
                    self.announced.insert(child.as_raw_pid());
                    tracee.set_options(OPTIONS | PTRACE_O_TRACEEXIT);
                    if event == PTRACE_EVENT_VFORK {
                        self.lenders.insert(id, child);
                    }
                }
            }
            (PTRACE_EVENT_EXIT, _) => need = Need::Exiting,
            (PTRACE_EVENT_SECCOMP, _) => match tracee.call() {
                Some(call) => (need, how) = self.note_call(thread, call),
                None => tracee.kill(),
            },
            _ => {}
        }
        Trap {
            need,
            thread: tracee,
            how,
        }
    }

    fn note_call(&mut self, thread: Pid, call: Call) -> (Need, Resume) {
        let [first, second, _, flags, ..] = call.arguments;
        if call.number == SYS_mmap && flags & MAP_SHARED as u64 != 0 {
            // No address space is larger than this, so a longer mapping fails.
            let size = second
                .min(1 << 57)
                .next_multiple_of(rustix::param::page_size() as u64);
            return (
                Need::WillMap {
                    size,
                    is_anonymous: flags & MAP_ANONYMOUS as u64 != 0,
                },
                Resume::UntilReturn,
            );
        }
        if attributes::CALLS.contains(&call.number) {
            return (Need::Attributes(call), Resume::Run(0));
        }
        // The filter refuses the calls below, except at the level `none`. There a program may use a tracer of its
        // own, and a thread can have only one.
        if call.number == SYS_ptrace && first == PTRACE_TRACEME as u64 {
            self.let_go(vec![thread.as_raw_pid()]);
        } else if call.number == SYS_ptrace && first == PTRACE_SEIZE as u64 {
            self.let_go(vec![second as i32]);
        } else if call.number == SYS_clone && first & CLONE_UNTRACED as u64 != 0 {
            // LeakSanitizer does this as the program ends. The caller comes last, so that it waits for the others.
            self.let_go(
                self.threads
                    .iter()
                    .copied()
                    .filter(|&id| id != thread.as_raw_pid())
                    .collect(),
            );
            self.let_go(vec![thread.as_raw_pid()]);
        }
        (Need::Nothing, Resume::Run(0))
    }

    /// Stops tracing these threads. Each has to stop first, which one that has ended never does.
    fn let_go(&mut self, threads: Vec<i32>) {
        const PATIENCE: Duration = Duration::from_millis(500);
        let started = Instant::now();
        for thread in threads
            .into_iter()
            .filter(|&id| id > 0)
            .filter_map(Pid::from_raw)
        {
            let tracee = Tracee {
                thread,
                key: self.key,
            };
            if tracee.interrupt() {
                while !tracee.detach() && started.elapsed() < PATIENCE {
                    std::thread::sleep(Duration::from_micros(200));
                }
                self.forget(thread);
            }
        }
    }

    pub fn resume(&mut self, trap: Trap) {
        let id = trap.thread.thread.as_raw_pid();
        match trap.need {
            Need::WillMap { size, is_anonymous } => self.mapping.insert(id, (size, is_anonymous)),
            _ => self.mapping.remove(&id),
        };
        trap.thread.resume(trap.how);
    }

    /// Each thread stops, and goes on when its trap is answered. A new thread starts out stopped anyway.
    fn interrupt_all(&self) {
        for thread in self.threads.iter().copied().filter_map(Pid::from_raw) {
            Tracee {
                thread,
                key: self.key,
            }
            .interrupt();
        }
    }
}

/// Stops the tree if a sample takes so long that the tree could pass its memory cap meanwhile.
pub struct Brake<'a> {
    tracer: Option<&'a Tracer>,
    is_applied: bool,
    /// The threads that were seen to run, and have not been stopped.
    runnable: Vec<Pid>,
    deadline: Option<Instant>,
}

impl<'a> Brake<'a> {
    /// Stopping the tree disturbs it, so every sample gets at least this long.
    const MIN_TIME: Duration = Duration::from_millis(2);

    /// The kernel keeps the peak of a single process, so time alone never stops one.
    pub fn new(tracer: Option<&'a Tracer>, headroom: Duration) -> Self {
        let has_forked = tracer.is_some_and(Tracer::has_forked);
        Self {
            tracer,
            is_applied: false,
            runnable: Vec::new(),
            deadline: has_forked.then(|| Instant::now() + headroom.max(Self::MIN_TIME)),
        }
    }

    /// Brings the deadline forward if the tree turns out to be nearer to its cap.
    pub fn tighten(&mut self, headroom: Duration) {
        self.deadline = self
            .deadline
            .min(Some(Instant::now() + headroom.max(Self::MIN_TIME)));
    }

    fn is_late(&self) -> bool {
        self.deadline
            .is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub fn note_runnable(&mut self, thread: Pid) {
        self.runnable.push(thread);
        self.slow_down();
    }

    /// Stops the threads that were seen to run, if the deadline has passed. That is enough during the quick part of
    /// a sample, and waking every sleeping thread would cost the program CPU time.
    pub fn slow_down(&mut self) {
        if let Some(tracer) = self.tracer.filter(|_| self.is_late()) {
            for thread in self.runnable.drain(..) {
                Tracee {
                    thread,
                    key: tracer.key,
                }
                .interrupt();
            }
        }
    }

    /// Stops the whole tree if the deadline has passed.
    pub fn check(&mut self) {
        if self.is_late() {
            self.apply();
        }
    }

    /// Stops the whole tree until the launcher next answers its traps.
    pub fn apply(&mut self) {
        if let Some(tracer) = self.tracer.filter(|_| !self.is_applied) {
            tracer.interrupt_all();
            self.is_applied = true;
        }
    }

    pub fn is_applied(&self) -> bool {
        self.is_applied
    }
}
