//! The ways in which a user or a problem can name a program.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::units::{Size, Time};
use serde::Serialize;

use super::{BuildOverrides, Bundle, Host};

/// The name of the language of a folder that has a `build` script, a `run` script or both.
pub const SCRIPTED: &str = "scripted";
/// The file names of the scripts that make a folder [`SCRIPTED`].
pub const SCRIPTS: [&str; 2] = ["run", "build"];

/// The name of the language of a folder or an archive of outputs, which is no program.
pub const OUTPUTS: &str = "outputs";

/// A program as a user or a problem names it.
#[derive(Clone, Debug)]
pub enum Source {
    /// A source file, a folder of sources or an executable.
    Path(Location),
    /// A binary or an example of the workspace's own Cargo project.
    Cargo(CargoTarget),
    /// Sources that are not on the disk, such as a kept submission's.
    Bundle(Arc<Bundle>),
    /// A Python source that runs under a host.
    Hosted(Arc<Bundle>, Host),
    /// A command line, whose files are named from the user's folder.
    Command(Vec<String>),
    /// Another source, with the changes that a problem makes to its build.
    Overridden(Box<Source>, Arc<BuildOverrides>),
}

/// The place of a program on the disk, and how its files are to be collected.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    /// The source file, the folder of sources or the executable.
    pub path: PathBuf,
    /// The canonical folder outside which nothing may be imported. By default, it is the folder of
    /// the project around the program.
    pub import_root: Option<PathBuf>,
    /// Whether the program belongs to a package. Its folder is then taken whole, including the
    /// files that are not code and the links that stay within `import_root`.
    pub is_packaged: bool,
    /// The name of its language, if that is not to be guessed from its extensions.
    pub language: Option<String>,
    /// The name or the stem of its main source, if that is not to be guessed.
    pub entry: Option<String>,
}

impl Location {
    /// Returns whether this is a folder or a zip archive.
    pub fn may_hold_outputs(&self) -> bool {
        self.path.is_dir()
            || self
                .path
                .extension()
                .is_some_and(|end| end.eq_ignore_ascii_case("zip"))
    }

    /// Returns the location of a program of which only the path is known.
    pub fn at(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            ..Self::default()
        }
    }
}

impl Source {
    /// Returns the program at a path, which may be a source file, a folder or an executable.
    pub fn at(path: &Path) -> Self {
        Self::Path(Location::at(path))
    }

    /// Returns this program with a problem's changes to its build attached.
    pub fn with_overrides(self, overrides: &Arc<BuildOverrides>) -> Self {
        Self::Overridden(Box::new(self), overrides.clone())
    }

    /// Returns the path of the program, if it was named by one.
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
    /// The name of the binary or the example.
    pub name: String,
    /// The path of its main source. A reference is given by its name alone, and has none.
    pub main: Option<PathBuf>,
    /// The Cargo package that holds the target, if that is known.
    pub package: Option<String>,
    /// Whether the target is an example, and not a binary.
    pub is_example: bool,
    /// The Cargo features that must be turned on to build it.
    pub required_features: Vec<String>,
}

impl CargoTarget {
    /// Returns the binary with this name in the project around `folder`.
    pub fn binary(folder: &Path, name: &str) -> Self {
        Self {
            folder: folder.to_owned(),
            name: name.to_owned(),
            ..Self::default()
        }
    }
}

/// The limits of one build, which are the `[compiler]` table of judge.toml.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct CompilerLimits {
    /// The time that one build may take. The default is `"60s"`.
    pub time: Option<Time>,
    /// The memory that one build may use. The default is `"2GiB"`.
    pub memory: Option<Size>,
}
