//! What the exit codes of Windows mean. A crash has no signal there, but exits with the code of its
//! exception.

use windows_sys::Win32::Foundation::*;

use crate::{CrashKind, Exit};

/// The code of a C++ exception that nothing caught, under Microsoft's compiler.
const CPP_EXCEPTION: i32 = 0xE06D_7363_u32 as i32;

/// The exceptions whose meaning is known.
pub const CRASHES: [(i32, CrashKind); 19] = [
    (STATUS_ACCESS_VIOLATION, CrashKind::Segmentation),
    (STATUS_STACK_OVERFLOW, CrashKind::StackOverflow),
    (STATUS_INTEGER_DIVIDE_BY_ZERO, CrashKind::Arithmetic),
    (STATUS_INTEGER_OVERFLOW, CrashKind::Arithmetic),
    (STATUS_FLOAT_DIVIDE_BY_ZERO, CrashKind::Arithmetic),
    // In spite of its name, this is how `abort` of the newer C library ends, and Rust's too.
    (STATUS_STACK_BUFFER_OVERRUN, CrashKind::Abort),
    (STATUS_FATAL_APP_EXIT, CrashKind::Abort),
    (STATUS_HEAP_CORRUPTION, CrashKind::Abort),
    (CPP_EXCEPTION, CrashKind::Abort),
    (STATUS_ILLEGAL_INSTRUCTION, CrashKind::IllegalInstruction),
    (STATUS_PRIVILEGED_INSTRUCTION, CrashKind::IllegalInstruction),
    (STATUS_BREAKPOINT, CrashKind::IllegalInstruction),
    (STATUS_IN_PAGE_ERROR, CrashKind::Bus),
    (STATUS_DATATYPE_MISALIGNMENT, CrashKind::Bus),
    (STATUS_DLL_NOT_FOUND, CrashKind::MissingLibrary),
    (STATUS_ENTRYPOINT_NOT_FOUND, CrashKind::MissingLibrary),
    (STATUS_INVALID_IMAGE_FORMAT, CrashKind::MissingLibrary),
    (STATUS_CONTROL_C_EXIT, CrashKind::Terminated),
    (DBG_TERMINATE_PROCESS, CrashKind::Killed),
];

impl Exit {
    /// Tells an exception from a code that the program chose, such as -1.
    pub(super) fn of_code(code: i32) -> Self {
        let is_error_status = code as u32 >> 16 == 0xC000;
        if is_error_status || CRASHES.iter().any(|(known, _)| *known == code) {
            Self::Signal(code)
        } else {
            Self::Code(code)
        }
    }

    /// What an exit code usually means, if the system gives it a meaning.
    pub fn meaning(self) -> Option<&'static str> {
        let abort = "on Windows, also how a failed assertion or an uncaught exception ends";
        (self == Self::Code(3)).then_some(abort)
    }

    /// Windows has no limit on the size of a file.
    pub(crate) fn is_for_file_size(self) -> bool {
        false
    }

    /// The system's own name for the crash. `None` if the program exited by itself.
    pub fn crash_name(self) -> Option<String> {
        match self {
            Self::Signal(code) => Some(format!("exception 0x{code:08X}")),
            Self::Code(_) => None,
        }
    }

    /// Whether this is how a program ends when the console is closed or a debugger kills it. Task
    /// Manager's kill looks like the exit code 1.
    pub fn may_be_outside_kill(self) -> bool {
        matches!(
            self.crash(),
            Some(CrashKind::Killed | CrashKind::Terminated)
        )
    }
}
