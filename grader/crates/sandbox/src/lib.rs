//! Runs programs under limits and isolation, and measures them. It knows nothing of verdicts.
//!
//! The engine sees only the traits in `backend.rs`, and [`native_backend`] chooses who implements
//! them.
//!
//! | Folder | Its job |
//! |---|---|
//! | `linux/` | It is the back end of Linux, and the only one that isolates. |
//! | `portable/` | It is the back end of macOS and Windows. It samples a process tree, and kills it at a limit. |
//! | `unix/`, `windows/` | They have a system's process trees, pipes, crashes and Ctrl-C. One of them is `native`. |
//! | `fake/` | It runs closures in place of programs, for tests. |
//!
//! This crate is internal to judge, and has no stable API.

#![warn(missing_docs)]

mod backend;
mod channel;
mod error;
#[cfg(feature = "testing")]
pub mod fake;
#[cfg(target_os = "linux")]
mod linux;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod native;
mod portable;
mod relay;
mod run;
mod scratch;

pub use backend::{
    Backend, HostCheck, HostReport, PROGRAM_FOLDER, Sandbox, SandboxPolicy, SandboxSpec,
    ScratchFolder,
};
pub use channel::{Channel, End};
pub use error::SandboxError;
#[cfg(target_os = "linux")]
pub use linux::{close_inherited_descriptors, native_backend, prepare_process, run_if_launcher};
pub use native::cancel_on_signals;
pub use native::pipe::{ExitHandle, NamedPipe};
pub use relay::{Activity, Relay, own_wait_for_a_core, wait_for_activity};
pub use run::{
    CrashKind, Exit, Invocation, KillReason, Progress, ResourceLimits, RunResult, Stderr, WarmStart,
};
#[cfg(not(target_os = "linux"))]
pub use without_launcher::*;

/// What `main` calls on a system that has only the portable back end.
#[cfg(not(target_os = "linux"))]
mod without_launcher {
    pub use crate::native::prepare_process;
    pub use crate::portable::native_backend;

    /// This process is never a launcher.
    pub fn run_if_launcher() -> Option<std::process::ExitCode> {
        None
    }

    /// No process outlives judge here, so none can keep a caller's pipe open.
    pub fn close_inherited_descriptors() -> std::io::Result<()> {
        Ok(())
    }
}
