//! Describes how well programs are isolated, and which files are hidden from them.

use judge_base::os::Canonical;
use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// How strongly the sandbox isolates a program. The levels are ordered from the weakest to the
/// strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum IsolationLevel {
    /// The program only has resource limits.
    None,
    /// The program has resource limits, and Landlock and seccomp restrict what it can do.
    Partial,
    /// The program has resource limits and seccomp, and runs in its own namespaces with a private
    /// root.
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

/// The paths that a program must not read, even inside a folder that it may read. All of them are
/// canonical.
#[derive(Clone, Debug, Default)]
pub struct HiddenPaths {
    /// Folders that are hidden, unless they or something in them are asked for by name.
    pub folders: BTreeSet<PathBuf>,
    /// Files that are hidden even if they are asked for, such as inputs and answers.
    pub files: BTreeSet<PathBuf>,
    /// The files and folders of solutions, which no other program may include.
    pub programs: BTreeSet<PathBuf>,
}

impl HiddenPaths {
    /// Adds a folder to the hidden ones. A folder that does not exist is ignored.
    pub fn hide_folder(&mut self, folder: &Path) {
        self.folders.extend(folder.canonical());
    }

    /// Hides a file or a folder. One that does not exist is ignored.
    pub fn hide(&mut self, path: &Path) {
        if path.is_file() {
            self.files.extend(path.canonical());
        } else if path.is_dir() {
            self.hide_folder(path);
        }
    }

    /// Also hides all that `other` hides.
    pub fn absorb(&mut self, other: &Self) {
        self.folders.extend(other.folders.iter().cloned());
        self.files.extend(other.files.iter().cloned());
        self.programs.extend(other.programs.iter().cloned());
    }
}
