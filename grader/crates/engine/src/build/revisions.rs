//! Remembers the copies of git revisions, so that an old program gets the libraries of its time.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use judge_base::sync::lock;

/// The work tree of each copy, by the copy's root. All paths are canonical.
#[derive(Default)]
pub struct Revisions(Mutex<BTreeMap<PathBuf, PathBuf>>);

impl Revisions {
    /// Notes that `copy` holds `work_tree` as it was at some revision.
    pub fn add(&self, copy: &Path, work_tree: &Path) {
        lock(&self.0).insert(copy.to_owned(), work_tree.to_owned());
    }

    /// Returns one of today's folders as it was in the revision that a program is from. It stays
    /// today's for any other program, and if git has nothing in it, as for a submodule.
    pub(super) fn folder_for(&self, program: &Path, folder: &Path) -> PathBuf {
        let copies = lock(&self.0);
        let old = || {
            let (copy, work_tree) = copies.iter().find(|(copy, _)| program.starts_with(copy))?;
            let old = copy.join(folder.strip_prefix(work_tree).ok()?);
            old.read_dir().ok()?.next().map(|_| old)
        };
        old().unwrap_or_else(|| folder.to_owned())
    }
}
