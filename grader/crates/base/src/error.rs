//! Failures of the judge itself. A failing solution is a value, and never an `Error`.
//!
//! Every crate returns the one [`Error`], so that a front end can show any failure in the same way.
//! A crate describes the failures that a caller may act on with a type of its own, which implements
//! [`Diagnostic`]. `?` turns such a value into an `Error`, and [`Error::cause`] gives it back.

use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::text;

/// The result of anything that can fail with an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A typed failure. Its `Display` form is the message for the user.
pub trait Diagnostic: std::error::Error + Send + Sync + 'static {
    /// Returns what kind of failure this is.
    fn kind(&self) -> ErrorKind;

    /// Returns what the user can do about the failure.
    fn help(&self) -> Option<String> {
        None
    }

    /// Returns the file or folder that the failure is about.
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

/// The broad cause of a failure. A front end chooses the exit code by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The command line, the configuration or the test data is wrong.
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
    /// The file or folder that the failure is about.
    pub file: Option<PathBuf>,
    /// The typed failure that this error was made from.
    pub cause: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl Error {
    /// Returns an error that has only a message. Use it for a failure that no caller needs to tell
    /// from others of its kind.
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self {
            kind,
            message: message.to_string(),
            help: None,
            file: None,
            cause: None,
        }
    }

    /// Returns the typed failure that this error was made from, if it has the type `T`.
    pub fn cause<T: std::error::Error + 'static>(&self) -> Option<&T> {
        self.cause.as_ref()?.downcast_ref()
    }

    /// Records the file that the error is about, and starts the message with its name.
    pub fn in_file(self, file: &Path) -> Self {
        Self {
            file: Some(file.to_owned()),
            ..self.context(text::path(file))
        }
    }

    /// Returns an error for a wrong command line, configuration or test data.
    pub fn input(message: impl Display) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    /// Returns an error for a failure that is not the user's fault, and that keeps the judge from
    /// deciding.
    pub fn judge(message: impl Display) -> Self {
        Self::new(ErrorKind::Judge, message)
    }

    /// Returns the error for a cache that cannot be written, with help on what to do.
    pub fn storage(cause: impl Display) -> Self {
        Self::new(
            ErrorKind::Storage,
            format!("cannot write to the cache: {cause}"),
        )
        .help("free some space or set XDG_CACHE_HOME, and run again; finished work is kept")
    }

    /// Returns the error for a path that the user has named, and at which there is no file.
    pub fn no_file(path: &Path) -> Self {
        Self::input(format!("there is no file {}", path.display())).suggest_beside(path)
    }

    /// Returns the error with which cancelled work ends.
    pub fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "interrupted")
    }

    /// Sets what the user can do about the error. It replaces any earlier help.
    pub fn help(self, help: impl Display) -> Self {
        Self {
            help: Some(help.to_string()),
            ..self
        }
    }

    /// Starts the message with what was being worked on. For a file, use [`Self::in_file`].
    pub fn context(self, subject: impl Display) -> Self {
        Self {
            message: format!("{subject}: {}", self.message),
            ..self
        }
    }

    /// Adds help for a mistyped name: the nearest known name, or else a list of the known names.
    pub fn suggest<S: AsRef<str>>(self, typed: &str, known: &[S]) -> Self {
        const MAX_LISTED: usize = 40;
        if known.is_empty() {
            return self;
        }
        match nearest(typed, known) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self.help(format!("choose from: {}", text::list(known, MAX_LISTED))),
        }
    }

    /// Adds help for a path that does not exist, if its folder holds a similar name.
    pub fn suggest_beside(self, typed: &Path) -> Self {
        let folder = Path::new(".").join(typed.parent().unwrap_or(typed));
        let Ok(listing) = std::fs::read_dir(folder) else {
            return self;
        };
        let names: Vec<String> = listing
            .flatten()
            .flat_map(|entry| entry.file_name().into_string())
            .collect();
        let typed_name = typed.file_name().unwrap_or_default().to_string_lossy();
        match nearest(&typed_name, &names) {
            Some(name) => {
                let meant = typed.with_file_name(name);
                self.help(format!("did you mean `{}`?", meant.display()))
            }
            None => self,
        }
    }
}

/// Returns the known name that is most like `typed`, unless more than about a third of it differs.
fn nearest<'a>(typed: &str, known: &'a [impl AsRef<str>]) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let distance = |name: &str| strsim::damerau_levenshtein(&typed, &name.to_lowercase());
    let names = known.iter().map(AsRef::as_ref);
    let name = names.min_by_key(|name| distance(name))?;
    (distance(name) <= name.len().div_ceil(3)).then_some(name)
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)?;
        if let Some(help) = &self.help {
            write!(formatter, "; {help}")?;
        }
        Ok(())
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let help = match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                "free some space, and run again"
            }
            io::ErrorKind::FileTooLarge => "raise `ulimit -f`, and run again",
            _ => return Self::judge(error),
        };
        Self::new(ErrorKind::Storage, error).help(help)
    }
}
