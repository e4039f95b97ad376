//! Failures of the judge itself. A failing solution is a value, never an `Error`.
//!
//! Every crate returns the one [`Error`], so that a front end can show any failure in the same way. A crate describes
//! the failures that a caller may act on with a type of its own, which implements [`Diagnostic`]. `?` turns such a
//! value into an `Error`, and [`Error::cause`] gives it back.

use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The result of anything that can fail with an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A typed failure. Its `Display` form is the message for the user.
pub trait Diagnostic: std::error::Error + Send + Sync + 'static {
    /// What kind of failure it is.
    fn kind(&self) -> ErrorKind;

    /// What the user can do about it.
    fn help(&self) -> Option<String> {
        None
    }

    /// The file or folder that it is about.
    fn file(&self) -> Option<&Path> {
        None
    }
}

impl<D: Diagnostic> From<D> for Error {
    fn from(cause: D) -> Self {
        Self {
            kind: cause.kind(),
            message: cause.to_string(),
            help: cause.help(),
            file: cause.file().map(Path::to_owned),
            cause: Some(Arc::new(cause)),
        }
    }
}

/// Whose fault it is, which decides the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// Bad usage, configuration or test data.
    Input,
    /// A compiler or interpreter is not installed.
    MissingToolchain,
    /// A disk is full or cannot be written, so going on would lose work.
    Storage,
    /// A setting of this machine would make every verdict doubtful.
    Machine,
    /// The judge could not decide.
    Judge,
    /// The work was cancelled, as by Ctrl-C.
    Cancelled,
}

/// A failure with all that a front end needs in order to explain it.
#[derive(Clone, Debug)]
pub struct Error {
    /// What kind of failure it is. Only a front end turns this into an exit code.
    pub kind: ErrorKind,
    /// What went wrong, and where.
    pub message: String,
    /// What the user can do about it.
    pub help: Option<String>,
    /// The file or folder that it is about.
    pub file: Option<PathBuf>,
    /// The typed failure that it was made from.
    pub cause: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl Error {
    /// An error that has only a message, for a failure that no caller needs to tell from others of its kind.
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self {
            kind,
            message: message.to_string(),
            help: None,
            file: None,
            cause: None,
        }
    }

    /// The typed failure that this error was made from, if it has that type.
    pub fn cause<T: std::error::Error + 'static>(&self) -> Option<&T> {
        self.cause.as_ref()?.downcast_ref()
    }

    /// Records the file that the error is about, and starts the message with its name.
    pub fn in_file(self, file: &Path) -> Self {
        Self {
            file: Some(file.to_owned()),
            ..self.context(crate::text::path(file))
        }
    }

    pub fn input(message: impl Display) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub fn judge(message: impl Display) -> Self {
        Self::new(ErrorKind::Judge, message)
    }

    pub fn storage(cause: impl Display) -> Self {
        Self::new(
            ErrorKind::Storage,
            format!("cannot write to the cache: {cause}"),
        )
        .help("free some space or set XDG_CACHE_HOME, and run again; finished work is kept")
    }

    pub fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "interrupted")
    }

    pub fn help(self, help: impl Display) -> Self {
        Self {
            help: Some(help.to_string()),
            ..self
        }
    }

    /// Says what was being worked on.
    pub fn context(self, subject: impl Display) -> Self {
        Self {
            message: format!("{subject}: {}", self.message),
            ..self
        }
    }

    /// Offers the known name that is nearest to a mistyped one, or else lists the known names.
    pub fn suggest<S: AsRef<str>>(self, typed: &str, known: &[S]) -> Self {
        const MAX_LISTED: usize = 20;
        let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
        match nearest(typed, &known) {
            _ if known.is_empty() => self,
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self.help(format!(
                "choose from: {}",
                crate::text::list(&known, MAX_LISTED)
            )),
        }
    }

    /// Offers the nearest name in the folder of a path that does not exist, if there is a near one.
    pub fn suggest_beside(self, typed: &Path) -> Self {
        let listed = std::fs::read_dir(Path::new(".").join(typed.parent().unwrap_or(typed)))
            .into_iter()
            .flatten()
            .flatten();
        let names: Vec<String> = listed
            .flat_map(|entry| entry.file_name().into_string())
            .collect();
        match nearest(
            &typed.file_name().unwrap_or_default().to_string_lossy(),
            &Vec::from_iter(names.iter().map(String::as_str)),
        ) {
            Some(name) => self.help(format!(
                "did you mean `{}`?",
                typed.with_file_name(name).display()
            )),
            None => self,
        }
    }
}

fn nearest<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    let distance =
        |name: &str| strsim::damerau_levenshtein(&typed.to_lowercase(), &name.to_lowercase());
    known
        .iter()
        .copied()
        .min_by_key(|name| distance(name))
        .filter(|name| distance(name) <= name.len().div_ceil(3))
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)?;
        self.help
            .iter()
            .try_for_each(|help| write!(formatter, "; {help}"))
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let is_full = matches!(
            error.kind(),
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge
        );
        if is_full {
            let is_limited = error.kind() == io::ErrorKind::FileTooLarge;
            let help = if is_limited {
                "raise `ulimit -f`, and run again"
            } else {
                "free some space, and run again"
            };
            Self::new(ErrorKind::Storage, error).help(help)
        } else {
            Self::judge(error)
        }
    }
}

impl From<rustix::io::Errno> for Error {
    fn from(error: rustix::io::Errno) -> Self {
        Self::judge(error)
    }
}
