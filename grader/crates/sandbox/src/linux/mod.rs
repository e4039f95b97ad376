//! The Linux back end. docs/sandbox.md says what each level of isolation stops.
//!
//! A sandbox is a launcher: a small process that confines itself once, and then starts a new
//! process for each run. `process` and `handle` are the judge's side of it, `launcher` is the confined
//! side, and `protocol` has the messages between them. `sys` has all the `unsafe` code.

mod backend;
mod bytes;
mod cores;
mod doctor;
mod handle;
mod launcher;
mod mirror;
mod process;
mod protocol;
mod readable;
mod rlimits;
mod scratch;
mod streams;
mod sys;

use std::process::ExitCode;
use std::sync::Arc;

use judge_model::isolation::IsolationLevel;

use crate::{Backend, Exit, KillReason, ResourceLimits, RunResult, SandboxPolicy};
use protocol::LaunchSpec;
use readable::ReadablePaths;

pub use sys::{close_inherited_descriptors, cpu_time};

/// The tests set this variable to run the back end of macOS on Linux.
const PORTABLE_VARIABLE: &str = "JUDGE_INTERNAL_PORTABLE";

/// Returns the back end of this operating system. It tries nothing until it is first used.
pub fn native_backend(policy: SandboxPolicy) -> Arc<dyn Backend> {
    if std::env::var_os(PORTABLE_VARIABLE).is_some() {
        return crate::portable::native_backend(policy);
    }
    Arc::new(backend::LinuxBackend::new(policy))
}

/// Raises this process's own resource limits, so that it can start sandboxes. A program that embeds
/// the judge calls it once.
pub fn prepare_process() -> std::io::Result<()> {
    crate::native::prepare_process()?;
    rlimits::raise_own()
}

/// Runs this process as a launcher if it was started as one, and returns its exit code.
///
/// A launcher is the judge's own executable under another name. `main` must call this before
/// anything else, and must exit with the code if it gets one.
pub fn run_if_launcher() -> Option<ExitCode> {
    if launcher::is_this_process() {
        Some(launcher::main())
    } else {
        None
    }
}
