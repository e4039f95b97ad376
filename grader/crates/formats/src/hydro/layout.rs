//! Where the settings and the files of a Hydro problem lie.
//!
//! Hydro keeps them all in one folder. An export has that folder as testdata/, and authors often keep config.yaml
//! and the checker beside a data/ or testdata/ folder of tests.

use std::path::{Path, PathBuf};

use judge_base::error::Result;

use crate::package::Package;
use crate::read_text;
use crate::yaml::{Table, Value};

pub const FILES: [&str; 2] = ["config.yaml", "config.yml"];
pub const INI_FILE: &str = "config.ini";
/// An export's description of the problem.
pub const EXPORT_FILE: &str = "problem.yaml";
const DATA_FOLDERS: [&str; 2] = ["testdata", "data"];
/// Any of these at the top level tells Hydro's config.yaml from another program's.
const KEYS: &str = "type subType target score time memory filename checker_type checker interactor manager validator \
    num_processes multi_pass user_extra_files judge_extra_files detail answers redirect cases subtasks langs \
    time_limit_rate memory_limit_rate";

/// Whether the folder is a Hydro problem.
pub fn is_here(folder: &Path) -> bool {
    let is_export = folder.join(EXPORT_FILE).is_file()
        && folder.join("testdata").is_dir()
        && !folder.join("data").exists();
    is_export
        || has_config(folder)
        || DATA_FOLDERS
            .iter()
            .any(|name| has_config(&folder.join(name)))
}

fn has_config(folder: &Path) -> bool {
    let is_ini = |text: String| {
        text.lines()
            .nth(1)
            .is_some_and(|line| line.matches('|').count() >= 3)
    };
    FILES.iter().any(|name| is_config(&folder.join(name)))
        || read_text(&folder.join(INI_FILE)).is_ok_and(is_ini)
}

/// A file that cannot be read or parsed counts if it may be Hydro's, so that loading it reports the fault.
fn is_config(file: &Path) -> bool {
    let Ok(text) = read_text(file) else {
        return file.exists() && !file.is_dir();
    };
    match Table::parse(String::new(), &text) {
        Ok(table) => text.trim().is_empty() || KEYS.split(' ').any(|key| table.has(key)),
        Err(_) => KEYS.split(' ').any(|key| text.contains(&format!("{key}:"))),
    }
}

/// The folders that Hydro would see as one.
pub struct Data<'a> {
    pub package: &'a Package<'a>,
    /// The first is that of the settings. A name means the file in the first folder that has it.
    pub folders: Vec<PathBuf>,
}

impl<'a> Data<'a> {
    pub fn new(package: &'a Package<'a>) -> Self {
        let mut folders: Vec<PathBuf> = DATA_FOLDERS
            .iter()
            .map(|name| package.root.join(name))
            .collect();
        folders.retain(|folder| folder.is_dir());
        let is_export = package.root.join(EXPORT_FILE).is_file();
        folders.insert(
            if is_export { folders.len() } else { 0 },
            package.root.clone(),
        );
        folders.sort_by_cached_key(|folder| !has_config(folder));
        Self { package, folders }
    }

    /// The path of the file with this name, which need not exist.
    pub fn locate(&self, name: &str) -> PathBuf {
        let mut paths = self.folders.iter().map(|folder| folder.join(name));
        paths
            .find(|path| path.symlink_metadata().is_ok())
            .unwrap_or_else(|| self.folders[0].join(name))
    }

    /// The real place of the file that a setting names.
    pub fn file(&self, name: &Value) -> Result<PathBuf> {
        self.package.file(self.locate(&name.text()?))
    }
}
