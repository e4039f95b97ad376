//! The ways in which a user or a problem can name a program.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::units::{Size, Time};
use serde::Serialize;

use super::{BuildOverrides, Bundle};

/// The language of a folder that has a `build` script, a `run` script or both.
pub const SCRIPTED: &str = "scripted";
pub const SCRIPTS: [&str; 2] = ["run", "build"];

pub const ELF: &[u8] = b"\x7fELF";

/// A program as a user or a problem names it.
#[derive(Clone, Debug)]
pub enum Source {
    /// A source file, a folder of sources or an executable.
    Path(Location),
    /// A binary or an example of the workspace's own Cargo project.
    Cargo(CargoTarget),
    /// Sources that are not on the disk, such as a kept submission's.
    Bundle(Arc<Bundle>),
    /// A command line, whose files are named from the user's folder.
    Command(Vec<String>),
    /// Another source as a problem changes it.
    Overridden(Box<Source>, Arc<BuildOverrides>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub path: PathBuf,
    /// The canonical folder beyond which nothing may be imported. By default, that of the project around it.
    pub import_root: Option<PathBuf>,
    /// A package's folder is taken whole: with links within the fence, and with the files that are not code.
    pub is_packaged: bool,
    /// In place of the one that its extensions tell.
    pub language: Option<String>,

    /// The name or the stem of its main source.
    pub entry: Option<String>,
}

impl Location {
    pub fn at(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            ..Self::default()
        }
    }
}

impl Source {
    pub fn at(path: &Path) -> Self {
        Self::Path(Location::at(path))
    }

    pub fn with_overrides(self, overrides: &Arc<BuildOverrides>) -> Self {
        Self::Overridden(Box::new(self), overrides.clone())
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Path(location) => Some(&location.path),
            Self::Overridden(source, _) => source.path(),
            _ => None,
        }
    }
}

/// A program that Cargo builds.
#[derive(Clone, Debug, Default, Serialize)]
pub struct CargoTarget {
    /// The folder in which Cargo runs.
    pub folder: PathBuf,
    pub name: String,
    /// Its main source. A reference is given by its name alone, and has none.
    pub main: Option<PathBuf>,
    pub package: Option<String>,
    pub is_example: bool,
    pub required_features: Vec<String>,
}

impl CargoTarget {
    /// The binary of this name in the project around `folder`.
    pub fn binary(folder: &Path, name: &str) -> Self {
        Self {
            folder: folder.to_owned(),
            name: name.to_owned(),
            ..Self::default()
        }
    }
}

/// The `[compiler]` table of judge.toml.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CompilerLimits {
    pub time: Option<Time>,
    pub memory: Option<Size>,
}
