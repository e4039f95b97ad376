//! One entry of the cache: how it is locked, checked against its manifest, and removed.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Digest, read_record, record};
use crate::error::{Error, Result};
use crate::os::{self, FolderLock};

const MANIFEST_FILE: &str = ".judge-manifest";

/// The files and links that an entry was made with. Each has its path relative to the entry, and a
/// hash of its content.
type Manifest = Vec<(OsString, Digest)>;

/// A folder of the cache whose content has been checked. It is not trimmed while this value lives.
#[derive(Debug)]
pub struct Entry {
    /// The entry's folder.
    pub path: PathBuf,
    manifest: Manifest,
    lock: FolderLock,
}

impl Entry {
    /// Returns the files that the entry was made with, each as its relative path and its full path.
    pub fn files(&self) -> impl Iterator<Item = (PathBuf, PathBuf)> {
        self.manifest
            .iter()
            .map(|(name, _)| (name.into(), self.path.join(name)))
    }

    /// Marks the entry as used now. Returns false if it has been deleted since it was opened.
    pub fn use_again(&self) -> bool {
        self.lock.touch();
        self.lock.is_still_at(&self.path)
    }

    /// Removes the entry, unless it is also open elsewhere.
    pub fn remove_unless_in_use(self) {
        drop(self.lock);
        remove_unless_in_use(&self.path);
    }

    /// Locks and checks the entry at `path`. Returns `None` if there is none. A damaged entry is
    /// removed, and counts as missing.
    pub(super) fn open(path: PathBuf) -> Option<Self> {
        let lock = lock_shared(&path)?;
        if let Some(manifest) = read_manifest(&path)
            && is_intact(&path, &manifest)
        {
            return Some(Self {
                path,
                manifest,
                lock,
            });
        }
        // Another judge may already have replaced the damaged entry with a good one.
        if lock.is_still_at(&path) {
            remove(&path, lock);
        }
        None
    }
}

/// Takes a shared lock on a folder, which keeps it from being trimmed, and marks it as used now.
pub(super) fn lock_shared(path: &Path) -> Option<FolderLock> {
    let lock = FolderLock::shared(path)?;
    // Trimming removes the entries with the oldest modification times first.
    lock.touch();
    // The folder may have been trimmed while we waited for the lock.
    lock.is_still_at(path).then_some(lock)
}

/// Lists every file and link in a folder with its hash, and saves that list in the folder.
pub(super) fn write_manifest(folder: &Path) -> Result<()> {
    let mut manifest = Manifest::new();
    for file in walkdir::WalkDir::new(folder).min_depth(1) {
        let file = file.map_err(Error::storage)?;
        if !file.file_type().is_dir() && file.relative_path() != Path::new(MANIFEST_FILE) {
            manifest.push((file.relative_path().into(), content_digest(file.path())?));
        }
    }
    fs_err::write(folder.join(MANIFEST_FILE), record(&manifest)?).map_err(Error::storage)
}

fn read_manifest(folder: &Path) -> Option<Manifest> {
    read_record(&std::fs::read(folder.join(MANIFEST_FILE)).ok()?)
}

/// Returns whether every file of the manifest still has the content that it was made with.
fn is_intact(folder: &Path, manifest: &Manifest) -> bool {
    manifest
        .iter()
        .all(|(name, digest)| content_digest(&folder.join(name)).is_ok_and(|now| now == *digest))
}

/// Hashes the content of a regular file, or the target path of a link.
fn content_digest(path: &Path) -> Result<Digest> {
    if fs_err::symlink_metadata(path)?.is_file() {
        return Digest::of_file(path);
    }
    Digest::of(&fs_err::read_link(path)?.into_os_string())
}

/// Removes an entry unless some judge holds a lock on it. Returns whether it was removed.
pub(super) fn remove_unless_in_use(entry: &Path) -> bool {
    FolderLock::exclusive(entry).is_some_and(|lock| remove(entry, lock))
}

/// Removes an entry, and returns whether that worked.
///
/// The entry is first moved into a temporary folder, which deletes it when dropped. So a judge that
/// is killed halfway leaves no partial entry under the real name.
fn remove(entry: &Path, mut lock: FolderLock) -> bool {
    let Some(cache_folder) = entry.parent() else {
        return false;
    };
    let Ok(trash) = os::private_folder("trash-", cache_folder) else {
        return false;
    };
    lock.allow_move();
    std::fs::rename(entry, trash.path().join("entry")).is_ok()
}
