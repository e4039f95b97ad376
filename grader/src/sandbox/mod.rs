//! Runs one program at a time under limits and isolation, and measures it. Knows nothing of verdicts.
//!
//! A [`Sandbox`] is the judge's handle on a launcher: a small process that confines itself once and then
//! starts the program afresh for each run. docs/sandbox.md says what each [`Level`] stops.

mod bytes;
mod handle;
pub mod launcher;
mod measurement;
mod mirror;
mod protocol;
pub mod rlimits;
mod scratch;
mod streams;
mod sys;
mod view;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use handle::{Sandbox, Spec};
pub use measurement::{Caps, Exit, Measurement, Stop};
pub use mirror::Mirror;
pub use scratch::Scratch;
pub use streams::{memory_file, read_start, sealed};
pub use sys::landlock_version;
pub use view::{Secrets, View};

/// Where a program finds its own files, relative to the scratch folder in which it runs.
pub const PROGRAM_FOLDER: &str = "../program";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Limits only.
    None,
    /// Landlock, seccomp and limits.
    Partial,
    /// Namespaces, a private root, seccomp and limits.
    Full,
}

impl fmt::Display for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::None => "none",
            Self::Partial => "partial",
            Self::Full => "full",
        })
    }
}
