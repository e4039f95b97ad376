//! What the signals that end a program mean.

use crate::{CrashKind, Exit};

const KINDS: [(i32, CrashKind); 13] = [
    (libc::SIGSEGV, CrashKind::Segmentation),
    (libc::SIGFPE, CrashKind::Arithmetic),
    (libc::SIGABRT, CrashKind::Abort),
    (libc::SIGILL, CrashKind::IllegalInstruction),
    (libc::SIGTRAP, CrashKind::IllegalInstruction),
    (libc::SIGBUS, CrashKind::Bus),
    (libc::SIGKILL, CrashKind::Killed),
    (libc::SIGTERM, CrashKind::Terminated),
    (libc::SIGINT, CrashKind::Terminated),
    (libc::SIGHUP, CrashKind::Terminated),
    (libc::SIGPIPE, CrashKind::BrokenPipe),
    (libc::SIGPROF, CrashKind::Timer),
    (libc::SIGSYS, CrashKind::ForbiddenCall),
];

impl Exit {
    /// How the program crashed. `None` if it exited by itself, with any code.
    pub fn crash(self) -> Option<CrashKind> {
        let Self::Signal(signal) = self else {
            return None;
        };
        let known = KINDS.iter().find(|(number, _)| *number == signal);
        Some(known.map_or(CrashKind::Other, |(_, kind)| *kind))
    }

    /// The exit of a program that crashes in this way.
    pub fn of_crash(kind: CrashKind) -> Self {
        let known = KINDS.iter().find(|(_, own)| *own == kind);
        Self::Signal(known.map_or(libc::SIGUSR1, |(number, _)| *number))
    }

    /// The system's own name for the crash, such as `SIGSEGV`. `None` if the program exited by
    /// itself.
    pub fn crash_name(self) -> Option<String> {
        let Self::Signal(signal) = self else {
            return None;
        };
        Some(
            signal_hook::low_level::signal_name(signal)
                .map_or_else(|| format!("signal {signal}"), str::to_owned),
        )
    }

    /// Whether this is how a program ends when a user, a service manager or the kernel kills it.
    pub fn may_be_outside_kill(self) -> bool {
        let signal = match self {
            Self::Signal(signal) => signal,
            // This is how a shell reports its child's death, and how Java reports a signal that it
            // caught.
            Self::Code(code) => code - 128,
        };
        matches!(
            Self::Signal(signal).crash(),
            Some(CrashKind::Killed | CrashKind::Terminated)
        )
    }
}
