//! The failures of the engine that a caller may want to tell apart.

use std::fmt;
use std::path::{Path, PathBuf};

use judge_base::error::{Diagnostic, ErrorKind};
use judge_base::text;
use judge_model::program::Role;

/// A reason why the engine could not decide. None of them says anything about a solution.
#[derive(Debug)]
pub enum EngineError {
    /// A program of the problem does not compile.
    HelperDoesNotCompile {
        /// What the program is for.
        role: Role,
        /// What the compiler printed.
        message: String,
    },
    /// A program of the problem crashed or passed a limit.
    HelperFailed {
        /// What the program is for.
        role: Role,
        /// How it ended, and what it printed.
        reason: String,
    },
    /// A compiler was killed from outside in every try.
    CompilerKilled {
        /// How often it was run.
        tries: usize,
        /// What it printed in the last try.
        message: String,
    },
    /// A compiler is installed, but it or one of its parts does not start.
    CompilerDoesNotStart {
        /// The lines that it printed.
        lines: Vec<String>,
    },
    /// A file of a command was replaced while the command was being judged.
    ProgramChanged {
        /// The file that was replaced.
        file: PathBuf,
    },
    /// The engine's own code panicked. The panic has already been printed.
    Panicked,
}

impl fmt::Display for EngineError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::HelperDoesNotCompile { role, message } => {
                write!(formatter, "the {role} does not compile:\n{message}")
            }
            Self::HelperFailed { role, reason } => write!(formatter, "the {role} failed: {reason}"),
            Self::CompilerKilled { tries, message } => {
                write!(
                    formatter,
                    "the compiler was killed {tries} times: {}",
                    message.replace('\n', "; ")
                )
            }
            Self::CompilerDoesNotStart { lines } => {
                write!(
                    formatter,
                    "the compiler could not be started:\n  {}",
                    lines.join("\n  ")
                )
            }
            Self::ProgramChanged { file } => write!(
                formatter,
                "{} changed while it was being judged",
                text::path(file)
            ),
            Self::Panicked => formatter.write_str("judge itself has a fault"),
        }
    }
}

impl std::error::Error for EngineError {}

impl Diagnostic for EngineError {
    fn kind(&self) -> ErrorKind {
        ErrorKind::Judge
    }

    fn help(&self) -> Option<String> {
        match self {
            // These are the words of GCC and Clang.
            Self::HelperDoesNotCompile { role, message }
                if message.contains("testlib.h: No such file")
                    || message.contains("testlib.h' file not found") =>
            {
                Some(format!(
                    "put testlib.h, from github.com/MikeMirzayanov/testlib, in the folder of the {role}'s source"
                ))
            }
            Self::HelperDoesNotCompile { .. } | Self::HelperFailed { .. } => None,
            Self::CompilerKilled { .. } => {
                Some("the machine may be short of memory; try fewer --jobs".into())
            }
            Self::CompilerDoesNotStart { .. } => {
                Some("repair its installation; `judge doctor` shows which one is used".into())
            }
            Self::ProgramChanged { .. } => Some("run judge again".into()),
            Self::Panicked => Some("please report it, with the message above".into()),
        }
    }

    fn file(&self) -> Option<&Path> {
        match self {
            Self::ProgramChanged { file } => Some(file),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_testlib_gets_help_with_either_compiler() {
        for message in [
            "check.cpp:1:10: fatal error: testlib.h: No such file or directory",
            "check.cpp:1:10: fatal error: 'testlib.h' file not found",
        ] {
            let (role, message) = (Role::Checker, message.to_owned());
            let help = EngineError::HelperDoesNotCompile { role, message }.help();
            assert!(help.unwrap().starts_with("put testlib.h"));
        }
    }
}
