//! How well programs are isolated, and what is hidden from them.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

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

/// What stays hidden even inside a readable folder. All paths are canonical.
#[derive(Clone, Debug, Default)]
pub struct HiddenPaths {
    /// Hidden unless they, or something in them, are asked for by name.
    pub folders: BTreeSet<PathBuf>,
    /// Hidden whatever is asked for.
    pub files: BTreeSet<PathBuf>,
    /// Solutions, as files or folders, which no other program may include.
    pub programs: BTreeSet<PathBuf>,
}

impl HiddenPaths {
    pub fn hide_folder(&mut self, folder: &Path) {
        self.folders.extend(folder.canonicalize());
    }

    pub fn absorb(&mut self, other: &Self) {
        self.folders.extend(other.folders.iter().cloned());
        self.files.extend(other.files.iter().cloned());
        self.programs.extend(other.programs.iter().cloned());
    }
}
