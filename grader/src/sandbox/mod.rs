//! Runs one program at a time under limits and isolation, and measures it. Knows nothing of verdicts.
//!
//! A [`Sandbox`] is the judge's handle on a launcher: a small process that confines itself once and then
//! starts the program afresh for each run. docs/sandbox.md says what each [`IsolationLevel`] stops.

mod bytes;
mod handle;
pub mod launcher;
mod mirror;
mod protocol;
mod readable;
pub mod rlimits;
mod run;
mod scratch;
mod streams;
mod sys;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use handle::{Sandbox, SandboxSpec};
pub use mirror::Mirror;
pub use readable::{HiddenPaths, ReadablePaths};
pub use run::{Exit, KillReason, ResourceLimits, RunResult};
pub use scratch::ScratchFolder;
pub use streams::{memory_file, read_start, sealed};
pub use sys::landlock_version;

/// Where a program finds its own files, relative to the scratch folder in which it runs.
pub const PROGRAM_FOLDER: &str = "../program";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum IsolationLevel {
    /// Limits only.
    None,
    /// Landlock, seccomp and limits.
    Partial,
    /// Namespaces, a private root, seccomp and limits.
    Full,
}

impl fmt::Display for IsolationLevel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::None => "none",
            Self::Partial => "partial",
            Self::Full => "full",
        })
    }
}
