//! Runs programs under limits and isolation, and measures them. It knows nothing of verdicts.
//!
//! The engine sees only the traits in `backend.rs`. Each operating system implements them in a
//! folder of its own, and [`native_backend`] chooses the one for this system. The [`fake`] back end
//! runs closures in place of programs.
//!
//! This crate is internal to judge, and has no stable API.

#![warn(missing_docs)]

mod backend;
mod error;
#[cfg(feature = "testing")]
pub mod fake;
#[cfg(target_os = "linux")]
mod linux;
mod run;
#[cfg(unix)]
mod unix;

pub use backend::{
    Backend, HostCheck, HostReport, PROGRAM_FOLDER, Sandbox, SandboxPolicy, SandboxSpec,
    ScratchFolder,
};
pub use error::SandboxError;

#[cfg(target_os = "linux")]
pub use linux::{close_inherited_descriptors, native_backend, prepare_process, run_if_launcher};
pub use run::{
    CrashKind, Exit, Invocation, KillReason, Progress, ResourceLimits, RunResult, Stderr, WarmStart,
};
#[cfg(unix)]
pub use unix::{
    Activity, Channel, End, ExitHandle, NamedPipe, Relay, cancel_on_signals, wait_for_activity,
};
