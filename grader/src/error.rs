//! Failures of the judge itself. A failing solution is a value, never an `Error`.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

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
    Interrupted,
}

#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub help: Option<String>,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self {
            kind,
            message: message.to_string(),
            help: None,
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

    pub fn interrupted() -> Self {
        Self::new(ErrorKind::Interrupted, "interrupted")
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
