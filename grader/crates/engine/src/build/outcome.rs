//! The ways in which a build, or one step of it, can end.

use std::sync::Arc;

use judge_base::error::{Error, Result};

use super::Program;

/// How a build has ended. A compile error is a verdict on the source, so it is not an [`Error`].
pub enum BuildOutcome {
    /// The program is ready to run.
    Built(Arc<Program>),
    /// The source does not compile, for this reason.
    CompileError(String),
}

impl BuildOutcome {
    /// Returns the program. A compile error becomes a failure of judge, so this is for a caller
    /// that expects the source to compile.
    pub fn into_program(self) -> Result<Arc<Program>> {
        match self {
            Self::Built(program) => Ok(program),
            Self::CompileError(message) => Err(Error::judge(message)),
        }
    }
}

/// How one step of a build has ended, when judge itself has not failed.
pub(super) enum Compiled<T, Failure = String> {
    /// The step has made this.
    Done(T),
    /// The source does not compile. Unless another type is named, this holds the message.
    Failed(Failure),
}

/// A run of a compiler that made no program.
#[derive(Default)]
pub(super) struct CompileFailure {
    /// The text to show to the user.
    pub message: String,
    /// What the compiler wrote to standard error. A long standard output leaves no room for it in
    /// the message.
    pub stderr: String,
    /// Whether the compiler rejected the source. It is false if the compiler crashed or hit a
    /// limit, which it may not do next time.
    pub is_certain: bool,
}
