//! What the signals that end a program mean.

use crate::{CrashKind, Exit};

/// The signals whose meaning is known.
pub const CRASHES: [(i32, CrashKind); 13] = [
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
    /// What an exit code usually means, if the system gives it a meaning.
    pub fn meaning(self) -> Option<&'static str> {
        None
    }

    /// Whether the system ended the program for writing past the limit on the size of a file.
    pub(crate) fn is_for_file_size(self) -> bool {
        self == Self::Signal(libc::SIGXFSZ)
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
