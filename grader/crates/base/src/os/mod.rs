//! The platform module: the few things that judge needs and that differ between operating systems.
//!
//! `unix.rs` and `windows.rs` have the same functions. Outside this module, only the sandbox's back
//! ends may use an API of one system, or a `cfg` for one.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod native;

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use native::*;

/// An operating system that judge runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    /// Linux, which includes WSL2.
    Linux,
    /// macOS.
    MacOs,
    /// Windows.
    Windows,
}

/// The system that this executable is built for.
pub const SYSTEM: System = if cfg!(windows) {
    System::Windows
} else if cfg!(target_os = "macos") {
    System::MacOs
} else {
    System::Linux
};

impl System {
    /// Returns the most stack, in MiB, that the main thread of an interpreter can get. On Windows
    /// that is what Node.js is linked with.
    pub fn interpreter_stack_mib(self) -> u64 {
        match self {
            Self::Linux => u64::MAX,
            Self::MacOs => 63,
            Self::Windows => 8,
        }
    }

    /// Returns the name by which users know the system.
    pub fn name(self) -> &'static str {
        match self {
            Self::Linux => "Linux",
            Self::MacOs => "macOS",
            Self::Windows => "Windows",
        }
    }
}

/// Resolves paths. It stands in for `canonicalize`, whose results on Windows start with `\\?\`,
/// which compilers refuse and users do not know.
pub trait Canonical: AsRef<Path> {
    /// Returns the absolute path with all links resolved. An error names the path.
    #[allow(clippy::disallowed_methods)]
    fn canonical(&self) -> io::Result<PathBuf> {
        Ok(dunce::simplified(&fs_err::canonicalize(self)?).to_owned())
    }
}

impl<T: AsRef<Path> + ?Sized> Canonical for T {}

/// Returns the user's folder for caches.
pub fn cache_folder() -> Option<PathBuf> {
    named_folder("XDG_CACHE_HOME").or_else(default_cache_folder)
}

/// Returns the user's folder for settings.
pub fn config_folder() -> Option<PathBuf> {
    named_folder("XDG_CONFIG_HOME").or_else(default_config_folder)
}

/// Returns the folder that a variable names. XDG's specification says to ignore a relative path.
fn named_folder(variable: &str) -> Option<PathBuf> {
    let named = PathBuf::from(std::env::var_os(variable)?);
    named.is_absolute().then_some(named)
}

/// Returns whether a file is an executable of this system, going by its content.
pub fn is_compiled(path: &Path) -> bool {
    is_machine_code(&crate::text::head(path, 8))
}

/// Returns a command line as it must be typed in the user's shell.
pub fn command_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quoted = |word| quote(AsRef::<str>::as_ref(&word)).into_owned();
    Vec::from_iter(words.into_iter().map(quoted)).join(" ")
}

/// The identity, size and time of change of a file. If two stamps of one path differ, the file was
/// written or replaced between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileStamp {
    identity: u64,
    size: u64,
    modified: Option<SystemTime>,
}

impl FileStamp {
    /// Takes the stamp from a file's metadata, without reading the file.
    pub fn of(file: &Metadata) -> Self {
        Self {
            identity: identity(file),
            size: file.len(),
            modified: file.modified().ok(),
        }
    }
}
