//! Remembers the copies of git revisions, so that an old program gets the libraries of its time.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use judge_base::cache::Entry;
use judge_base::sync::lock;

/// A copy of a work tree as it was at some revision. All paths are canonical.
pub struct Revision {
    /// The root of the copy.
    pub root: PathBuf,
    /// The root of the work tree.
    pub work_tree: PathBuf,
    /// The folders of the copy that its own settings include.
    pub included: Vec<PathBuf>,
    /// The entry of the cache that holds the copy, for as long as this value lives.
    pub entry: Entry,
}

impl Revision {
    /// Returns the copy of a canonical path of the work tree, if it existed at the revision.
    pub fn locate(&self, path: &Path) -> Option<PathBuf> {
        let copy = self.root.join(path.strip_prefix(&self.work_tree).ok()?);
        copy.exists().then_some(copy)
    }
}

/// The revisions from which programs may come.
#[derive(Default)]
pub struct Revisions(Mutex<Vec<Arc<Revision>>>);

impl Revisions {
    /// Adds a revision, and keeps its copy in the cache.
    pub fn add(&self, revision: Arc<Revision>) {
        lock(&self.0).push(revision);
    }

    /// Returns the folders that a program includes in place of today's. For an old program they are
    /// those of its revision. A folder stays today's if git has nothing in it, as for a submodule.
    pub(super) fn included_by(&self, program: &Path, today: &[PathBuf]) -> Vec<PathBuf> {
        let revisions = lock(&self.0);
        let Some(revision) = revisions.iter().find(|it| program.starts_with(&it.root)) else {
            return today.to_vec();
        };
        let has_files =
            |folder: &PathBuf| folder.read_dir().is_ok_and(|mut it| it.next().is_some());
        let as_it_was = |folder: &PathBuf| {
            let old = revision.locate(folder).filter(has_files);
            old.unwrap_or_else(|| folder.clone())
        };
        let kept = Vec::from_iter(today.iter().map(as_it_was));
        let dropped = revision.included.iter().filter(|it| !kept.contains(it));
        dropped.chain(&kept).cloned().collect()
    }
}
