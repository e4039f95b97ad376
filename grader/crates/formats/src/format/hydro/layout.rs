//! Finds the folders in which the settings and the files of a Hydro problem lie.
//!
//! Hydro keeps them all in one folder. An export has that folder as testdata/, and authors often
//! keep config.yaml and the checker beside a data/ or testdata/ folder of tests.

use std::path::{Path, PathBuf};

use judge_base::error::Result;

use crate::shared::files::read_text;
use crate::shared::package::Package;
use crate::shared::yaml::{Table, Value};

/// The names that the file with a problem's settings may have.
pub const CONFIG_FILES: [&str; 2] = ["config.yaml", "config.yml"];
/// The older file of settings, which only lists cases.
pub const INI_FILE: &str = "config.ini";
/// The file in which an export from Hydro describes the problem.
pub const EXPORT_FILE: &str = "problem.yaml";
const DATA_FOLDERS: [&str; 2] = ["testdata", "data"];
/// The keys of Hydro's config.yaml. Any of them at the top level tells that file from another
/// program's.
const KEYS: &str = "type subType target score time memory filename checker_type checker interactor manager validator \
    num_processes multi_pass user_extra_files judge_extra_files detail answers redirect cases subtasks langs \
    time_limit_rate memory_limit_rate";

/// Whether a folder is an export from Hydro, or has Hydro's settings in itself or in its folder of
/// tests.
pub fn is_problem(folder: &Path) -> bool {
    let is_export = folder.join(EXPORT_FILE).is_file()
        && folder.join("testdata").is_dir()
        && !folder.join("data").exists();
    is_export
        || has_config(folder)
        || DATA_FOLDERS
            .iter()
            .any(|name| has_config(&folder.join(name)))
}

/// Whether a folder has a config.yaml or a config.ini that is Hydro's.
fn has_config(folder: &Path) -> bool {
    let is_ini = |text: String| {
        text.lines()
            .nth(1)
            .is_some_and(|line| line.matches('|').count() >= 3)
    };
    CONFIG_FILES
        .iter()
        .any(|name| is_config(&folder.join(name)))
        || read_text(&folder.join(INI_FILE)).is_ok_and(is_ini)
}

/// Whether a file is Hydro's config.yaml.
///
/// A file that cannot be read or parsed counts if it may be Hydro's, so that loading it reports the
/// fault.
fn is_config(file: &Path) -> bool {
    let Ok(text) = read_text(file) else {
        return file.exists() && !file.is_dir();
    };
    match Table::parse(file, &text) {
        Ok(table) => text.trim().is_empty() || KEYS.split(' ').any(|key| table.has(key)),
        Err(_) => KEYS.split(' ').any(|key| text.contains(&format!("{key}:"))),
    }
}

/// The folders of a problem that Hydro would see as one folder.
pub struct Layout<'a> {
    /// The package that holds the folders.
    pub package: &'a Package<'a>,
    /// The folders, with that of the settings first. A name means the file in the first folder that
    /// has it.
    pub folders: Vec<PathBuf>,
}

impl<'a> Layout<'a> {
    /// Finds the folders of a package.
    pub fn new(package: &'a Package<'a>) -> Self {
        let mut folders: Vec<PathBuf> = DATA_FOLDERS
            .iter()
            .map(|name| package.root.join(name))
            .collect();
        folders.retain(|folder| folder.is_dir());
        // The root of an export holds only the statement, so it is searched last.
        if package.root.join(EXPORT_FILE).is_file() {
            folders.push(package.root.clone());
        } else {
            folders.insert(0, package.root.clone());
        }
        folders.sort_by_cached_key(|folder| !has_config(folder));
        Self { package, folders }
    }

    /// The folder that has the settings, or that would have them.
    pub fn settings_folder(&self) -> &Path {
        &self.folders[0]
    }

    /// The path of the file with this name, which need not exist.
    pub fn locate(&self, name: &str) -> PathBuf {
        let mut paths = self.folders.iter().map(|folder| folder.join(name));
        paths
            .find(|path| path.symlink_metadata().is_ok())
            .unwrap_or_else(|| self.settings_folder().join(name))
    }

    /// The canonical path of the file that a setting names, which must exist.
    pub fn file(&self, name: &Value) -> Result<PathBuf> {
        self.package.file(self.locate(&name.text()?))
    }
}
