//! The ways in which a sandbox can fail.

use std::fmt;

use judge_base::error::{Diagnostic, ErrorKind};
use judge_model::isolation::IsolationLevel;

/// A failure of the sandbox itself. It says nothing about the program that was to run.
#[derive(Debug)]
pub enum SandboxError {
    /// No level that the policy allows works on this machine.
    Unavailable {
        /// The last level that was tried.
        level: IsolationLevel,
        /// Why that level does not work.
        reason: String,
    },
    /// The user asks for isolation, and this system has none. This holds what to do instead.
    NoIsolation(&'static str),
    /// The process that starts programs has gone.
    LauncherDied,
    /// That process sent another message than the one that was due.
    LauncherOutOfTurn,
    /// That process could not do a step, and said why.
    LauncherFailed(String),
    /// The disk that holds the scratch folders is full.
    DiskFull,
}

impl fmt::Display for SandboxError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unavailable { level, reason } => {
                write!(
                    formatter,
                    "the sandbox level `{level}` does not work here: {reason}"
                )
            }
            Self::NoIsolation(_) => formatter.write_str("judge has no sandbox on this system"),
            Self::LauncherDied => formatter.write_str("the sandbox's launcher died"),
            Self::LauncherOutOfTurn => {
                formatter.write_str("the sandbox's launcher answered out of turn")
            }
            Self::LauncherFailed(reason) => formatter.write_str(reason),
            Self::DiskFull => formatter.write_str("the disk of the temporary folder is full"),
        }
    }
}

impl std::error::Error for SandboxError {}

impl Diagnostic for SandboxError {
    fn kind(&self) -> ErrorKind {
        ErrorKind::Judge
    }

    fn help(&self) -> Option<String> {
        match self {
            Self::Unavailable { .. } => Some("`judge doctor` says what to change".into()),
            Self::NoIsolation(help) => Some((*help).into()),
            Self::DiskFull => Some("free some space or set TMPDIR".into()),
            Self::LauncherDied | Self::LauncherOutOfTurn | Self::LauncherFailed(_) => None,
        }
    }
}
