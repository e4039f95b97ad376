//! The typed error for a file or folder that cannot be loaded.

use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};

use judge_base::error::{Diagnostic, Error, ErrorKind};
use judge_base::text;

/// A file or folder that cannot be loaded. A caller gets it from an [`Error`] with
/// [`Error::cause`].
#[derive(Clone, Debug)]
pub struct LoadError {
    /// The file or folder at fault. For a file in an archive, it is the archive's path followed by
    /// the file's name.
    pub path: PathBuf,
    /// The line at fault, counted from 1, if it is known.
    pub line: Option<usize>,
    /// What kind of fault it is.
    pub cause: LoadCause,
    /// The whole message for the user.
    pub message: String,
    /// What the user can do about it.
    pub help: Option<String>,
}

/// The reason why a file or folder cannot be loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadCause {
    /// The problem asks for a feature that judge does not have.
    Unsupported,
    /// The file is not well-formed text, TOML, YAML or XML.
    Syntax,
    /// A file or folder that is needed does not exist, or a folder has no cases.
    Missing,
    /// The file exists but cannot be read, such as a named pipe or a damaged archive.
    Unreadable,
    /// The file, folder or archive is above one of judge's limits.
    TooLarge,
    /// A setting is unknown, is absent, has a wrong value or contradicts another.
    InvalidValue,
    /// Files are named or arranged in a way that the format does not allow.
    InvalidLayout,
    /// A name or a link leads out of the package or archive.
    OutsidePackage,
}

impl LoadError {
    /// An error with exactly this message, for a message that names its own subject.
    pub(crate) fn new(cause: LoadCause, path: &Path, message: impl Display) -> Self {
        Self {
            path: path.to_owned(),
            line: None,
            cause,
            message: message.to_string(),
            help: None,
        }
    }

    /// An error that reads `PATH: message`.
    pub(crate) fn in_file(cause: LoadCause, path: &Path, message: impl Display) -> Self {
        Self::new(cause, path, format!("{}: {message}", text::path(path)))
    }

    /// An error that reads `PATH:LINE: message`.
    pub(crate) fn at_line(
        cause: LoadCause,
        path: &Path,
        line: usize,
        message: impl Display,
    ) -> Self {
        let message = format!("{}:{line}: {message}", text::path(path));
        Self {
            line: Some(line),
            ..Self::new(cause, path, message)
        }
    }

    /// An error that reads `PATH predicate`, as in `1.in is a broken link`.
    pub(crate) fn about(cause: LoadCause, path: &Path, predicate: impl Display) -> Self {
        Self::new(cause, path, format!("{} {predicate}", text::path(path)))
    }

    /// The error for a file that asks for a feature which judge does not have.
    pub(crate) fn unsupported(path: &Path, feature: impl Display) -> Self {
        Self::in_file(LoadCause::Unsupported, path, unsupported_message(feature))
    }

    /// The error for a failed call of `fs_err`, whose message already names the file.
    pub(crate) fn io(path: &Path, error: io::Error) -> Self {
        let cause = match error.kind() {
            io::ErrorKind::NotFound => LoadCause::Missing,
            _ => LoadCause::Unreadable,
        };
        Self::new(cause, path, error)
    }

    /// Blames a file for an error about its settings, which was raised by code that does not know
    /// the file.
    pub(crate) fn invalid_settings(path: &Path, error: Error) -> Self {
        Self {
            help: error.help,
            ..Self::in_file(LoadCause::InvalidValue, path, error.message)
        }
    }

    /// Sets what the user can do about the error.
    pub(crate) fn help(self, help: impl Display) -> Self {
        Self {
            help: Some(help.to_string()),
            ..self
        }
    }

    /// Offers the known name that is nearest to a mistyped one, or else lists the known names.
    pub(crate) fn suggest<S: AsRef<str>>(self, typed: &str, known: &[S]) -> Self {
        let help = Error::from(self.clone()).suggest(typed, known).help;
        Self { help, ..self }
    }

    /// Offers the name that is nearest to that of the missing path, among the names in the same
    /// folder.
    pub(crate) fn suggest_beside(self) -> Self {
        let help = Error::from(self.clone()).suggest_beside(&self.path).help;
        Self { help, ..self }
    }
}

/// The message that says that judge does not have a feature.
pub(crate) fn unsupported_message(feature: impl Display) -> String {
    format!("judge does not support {feature}")
}

/// Changes the message or the help of an error, and keeps the [`LoadError`] inside it the same.
pub(crate) fn amend(mut error: Error, change: impl FnOnce(&mut Error)) -> Error {
    change(&mut error);
    let (Some(typed), Some(path)) = (error.cause::<LoadError>(), &error.file) else {
        return error;
    };
    Error::from(LoadError {
        path: path.clone(),
        message: error.message.clone(),
        help: error.help.clone(),
        ..*typed
    })
}

impl Display for LoadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for LoadError {}

impl Diagnostic for LoadError {
    fn kind(&self) -> ErrorKind {
        ErrorKind::Input
    }

    fn help(&self) -> Option<String> {
        self.help.clone()
    }

    fn file(&self) -> Option<&Path> {
        Some(&self.path)
    }
}
