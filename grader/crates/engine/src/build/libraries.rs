//! The libraries that a user lets programs use, and the environment variables that lead to them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::os::{Canonical, PATH_SEPARATOR};

use super::folders::files_under;

/// The variables in which compilers, interpreters and the loader look for libraries.
const SEARCH_VARIABLES: [&str; 8] = [
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "LIBRARY_PATH",
    "LD_LIBRARY_PATH",
    "PYTHONPATH",
    "CLASSPATH",
    "NODE_PATH",
];
/// The variable that names the folder under which `pip install --user` installs.
const PYTHON_USER_BASE: &str = "PYTHONUSERBASE";

/// The libraries that the user has named with `--allow-read` and `--include`.
#[derive(Default)]
pub struct Libraries {
    /// The absolute paths that every program may read.
    pub(super) allowed: Vec<PathBuf>,
    /// The canonical folders in which imports are looked for.
    pub(super) included: Vec<PathBuf>,
    /// The user's search variables, cut down to the entries that programs may read.
    variables: BTreeMap<&'static str, String>,
    digest: OnceLock<Result<Digest>>,
}

impl Libraries {
    /// Takes the paths of `--allow-read` and the folders of `--include`. It fails if one of them
    /// does not exist.
    pub fn new(allowed: &[PathBuf], included: &[PathBuf]) -> Result<Self> {
        let mut libraries = Self::default();
        let mut readable = Vec::new();
        for path in allowed {
            readable.push(
                path.canonical()
                    .map_err(|error| Error::input(error).context("--allow-read"))?,
            );
            libraries.allowed.push(std::path::absolute(path)?);
        }
        for path in included {
            match path.canonical() {
                Ok(folder) if folder.is_dir() => libraries.included.push(folder),
                _ => {
                    let message = format!("there is no folder {} to include", path.display());
                    return Err(Error::input(message).suggest_beside(path));
                }
            }
        }
        libraries.variables = search_variables(&readable);
        Ok(libraries)
    }

    /// Adds the search variables to a program's environment, after the entries that its language
    /// sets.
    pub(super) fn extend_environment(&self, environment: &mut BTreeMap<String, String>) {
        for (&name, entries) in &self.variables {
            match environment.get_mut(name) {
                Some(_) if name == PYTHON_USER_BASE => {}
                Some(value) => *value = format!("{value}{PATH_SEPARATOR}{entries}"),
                None => {
                    environment.insert(name.into(), entries.clone());
                }
            }
        }
    }

    /// Returns whether programs get this search variable.
    pub(super) fn sets(&self, variable: &str) -> bool {
        self.variables.contains_key(variable)
    }

    /// Returns a hash that changes when a readable file or a search variable does. The files are
    /// scanned only once.
    pub(crate) fn digest(&self) -> Result<Digest> {
        let stamp = |file: PathBuf| {
            let metadata = file.metadata().ok()?;
            Some((
                metadata.len(),
                metadata.modified().ok(),
                file.into_os_string(),
            ))
        };
        let scan = || {
            let stamps: Vec<_> = files_under(&self.allowed)
                .into_iter()
                .filter_map(stamp)
                .collect();
            Digest::of(&(stamps, &self.variables))
        };
        self.digest.get_or_init(scan).clone()
    }
}

/// Returns the user's search variables, with only the entries that lead to a `readable` path.
fn search_variables(readable: &[PathBuf]) -> BTreeMap<&'static str, String> {
    let mut variables = BTreeMap::new();
    for name in SEARCH_VARIABLES {
        let value = std::env::var_os(name).unwrap_or_default();
        let entries: Vec<String> = std::env::split_paths(&value)
            .filter_map(|entry| readable_entry(&entry, readable))
            .collect();
        if !entries.is_empty() {
            variables.insert(name, entries.join(PATH_SEPARATOR));
        }
    }
    let user_base = match std::env::var_os(PYTHON_USER_BASE) {
        Some(named) => Some(PathBuf::from(named)),
        None => std::env::home_dir().map(|home| home.join(".local")),
    };
    if let Some(user_base) = user_base
        && let Some(entry) = readable_entry(&user_base, readable)
    {
        variables.insert(PYTHON_USER_BASE, entry);
    }
    variables
}

/// Returns the canonical form of a variable's entry, if it is inside or above a `readable` path.
fn readable_entry(entry: &Path, readable: &[PathBuf]) -> Option<String> {
    let real = entry.canonical().ok()?;
    let overlaps = |path: &PathBuf| real.starts_with(path) || path.starts_with(&real);
    if !readable.iter().any(overlaps) {
        return None;
    }
    real.into_os_string().into_string().ok()
}
