//! The user's cache folder. Each entry is named by a hash of all that went into it, and is safe to
//! delete.
//!
//! An entry is a folder that is filled under another name and then renamed, so it is never seen
//! half made. A judge holds a shared lock on each entry that it uses, so that no other judge trims
//! it. The entry's manifest has a hash of each file that it was made with, and an entry that no
//! longer matches is made again. Whatever is added to an entry later is written as [`record`]s.

mod claim;
mod digest;
mod entry;
mod log;

use std::fs::DirEntry;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use tempfile::TempDir;

use crate::error::{Error, Result};
use crate::os::{self, Canonical};

pub use claim::Claim;
pub use digest::{Digest, read_record, record};
pub use entry::Entry;
pub use log::Log;

/// The size in bytes to which the cache is trimmed, unless the user sets another.
pub const DEFAULT_LIMIT: u64 = 1 << 30;

/// The kind of entry that holds results of cases. These are trimmed last, because they are small
/// and save the most work.
const RESULTS: &str = "results";

/// The kind of entry that holds a precompiled header. These are large, and only save time.
pub const HEADER: &str = "header";

/// A handle on the cache. It opens the folder on first use, and trims it when dropped.
pub struct Cache {
    limit: u64,
    folder: OnceLock<Result<Folder>>,
    has_grown: AtomicBool,
}

/// A folder of the cache that is not trimmed while this value lives, and is removed with it.
pub struct Draft {
    folder: TempDir,
    lock: Option<os::FolderLock>,
}

impl Draft {
    /// Returns its canonical path.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    fn allow_move(&mut self) {
        self.lock.iter_mut().for_each(os::FolderLock::allow_move);
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        self.allow_move();
    }
}

/// The folder that holds the entries.
struct Folder {
    path: PathBuf,
    /// This is set if the user's cache folder cannot be written and a temporary one stands in.
    temporary: Option<TempDir>,
}

impl Folder {
    /// Opens the user's cache folder, or creates a temporary one if that cannot be written.
    fn open() -> Result<Self> {
        if let Some(path) = Cache::location()
            && os::create_private_folder_all(&path).is_ok()
            && os::is_writable(&path)
        {
            return Ok(Self {
                path: path.canonical()?,
                temporary: None,
            });
        }
        let temporary = os::private_folder("judge-cache-", &std::env::temp_dir())?;
        Ok(Self {
            path: temporary.path().canonical()?,
            temporary: Some(temporary),
        })
    }
}

impl Cache {
    /// Returns the user's cache, which will be trimmed to `limit` bytes.
    pub fn new(limit: u64) -> Self {
        Self {
            limit,
            folder: OnceLock::new(),
            has_grown: AtomicBool::new(false),
        }
    }

    /// Returns a cache in `folder`, in place of the user's own. The folder must exist.
    pub fn in_folder(folder: &Path, limit: u64) -> Self {
        let folder = Folder {
            path: folder.to_owned(),
            temporary: None,
        };
        Self {
            limit,
            folder: OnceLock::from(Ok(folder)),
            has_grown: AtomicBool::new(false),
        }
    }

    /// Returns where the user's cache belongs. The folder may not exist yet.
    pub fn location() -> Option<PathBuf> {
        Some(os::cache_folder()?.join("judge"))
    }

    /// Returns whether a temporary folder is in use, so that what was stored will be lost at exit.
    pub fn is_temporary(&self) -> bool {
        matches!(self.folder.get(), Some(Ok(folder)) if folder.temporary.is_some())
    }

    /// Returns the size in bytes to which the cache is trimmed.
    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// Returns the size in bytes that one precompiled header may have at most.
    pub fn header_limit(&self) -> u64 {
        self.limit / 4
    }

    /// Returns whether a precompiled header of this size may be added. One that does not fit beside
    /// the results would be trimmed at once, and made again by the next command.
    pub fn has_room_for_header(&self, bytes: u64) -> bool {
        let results = || {
            let entries = self.listing().filter(holds_results);
            entries
                .filter_map(TrimCandidate::of)
                .map(|entry| entry.size)
                .sum::<u64>()
        };
        bytes <= self.header_limit() && results() <= self.limit - bytes
    }

    /// Takes the right to make the entry with this key. Returns `None` if another judge has it.
    pub fn claim(&self, key: &Digest) -> Option<Claim> {
        Claim::take(self.entry_path("claim", key).ok()?)
    }

    /// Returns whether a canonical path lies inside the cache.
    pub fn holds(&self, path: &Path) -> bool {
        self.folder().is_ok_and(|folder| path.starts_with(folder))
    }

    /// Returns the entry of this kind and key, or `None` if it is missing or damaged.
    pub fn find(&self, kind: &str, key: &Digest) -> Result<Option<Entry>> {
        Ok(Entry::open(self.entry_path(kind, key)?))
    }

    /// Returns the entry of this kind and key. If there is none, `fill` first writes its content
    /// into an empty folder.
    pub fn find_or_make(
        &self,
        kind: &str,
        key: &Digest,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<Entry> {
        if let Some(entry) = self.find(kind, key)? {
            return Ok(entry);
        }
        let path = self.entry_path(kind, key)?;
        let mut draft = self.draft()?;
        fill(draft.path())?;
        // The manifest also keeps the folder from being empty. That matters because a rename
        // replaces an empty folder, even one that is in use.
        entry::write_manifest(draft.path())?;

        self.note_growth();
        draft.allow_move();
        // The rename fails if another judge was first, but its entry is as good as ours.
        let renamed = os::patiently(|| fs_err::rename(draft.path(), &path));
        Entry::open(path).ok_or_else(|| match renamed {
            Ok(()) => Error::storage("a new entry cannot be locked or read back"),
            Err(error) => Error::storage(error),
        })
    }

    /// Returns a new folder for files that are needed only for a while.
    pub fn draft(&self) -> Result<Draft> {
        let folder = os::private_folder("draft-", self.folder()?).map_err(Error::storage)?;
        Ok(Draft {
            lock: entry::lock_shared(folder.path()),
            folder,
        })
    }

    /// Records that something was added to the cache, so that the next [`Self::trim`] measures it.
    pub fn note_growth(&self) {
        self.has_grown.store(true, Ordering::Relaxed);
    }

    /// Removes the entries that were used longest ago, until the rest fit the limit. It does
    /// nothing unless the cache has grown since the last call.
    pub fn trim(&self) {
        if !self.has_grown.swap(false, Ordering::Relaxed) {
            return;
        }
        let mut candidates: Vec<_> = self.listing().filter_map(TrimCandidate::of).collect();
        candidates.sort();
        let mut total: u64 = candidates.iter().map(|candidate| candidate.size).sum();
        // Results make room only for other results. So a large entry that is in use, and cannot be
        // removed now, does not push them out.
        let results = candidates
            .iter()
            .filter(|candidate| candidate.holds_results);
        let mut results_total: u64 = results.map(|candidate| candidate.size).sum();
        for candidate in candidates {
            let size = if candidate.holds_results {
                &mut results_total
            } else {
                &mut total
            };
            if *size > self.limit && entry::remove_unless_in_use(&candidate.path) {
                *size -= candidate.size;
            }
        }
    }

    /// Returns all that is in the cache's folder, or nothing if that cannot be read.
    fn listing(&self) -> impl Iterator<Item = DirEntry> {
        let listing = self.folder().into_iter().flat_map(std::fs::read_dir);
        listing.flatten().flatten()
    }

    /// Returns the canonical folder that holds the entries.
    pub fn folder(&self) -> Result<&Path> {
        match self.folder.get_or_init(Folder::open) {
            Ok(folder) => Ok(&folder.path),
            Err(error) => Err(error.clone()),
        }
    }

    fn entry_path(&self, kind: &str, key: &Digest) -> Result<PathBuf> {
        Ok(self.folder()?.join(format!("{kind}-{key}")))
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.trim();
    }
}

/// An entry that trimming may remove. Candidates sort by their fields into the order of removal.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TrimCandidate {
    holds_results: bool,
    last_used: SystemTime,
    size: u64,
    path: PathBuf,
}

impl TrimCandidate {
    /// Measures an entry. Returns `None` if it has been removed in the meantime.
    fn of(entry: DirEntry) -> Option<Self> {
        let files = walkdir::WalkDir::new(entry.path()).into_iter().flatten();
        let size = files
            .flat_map(|file| file.path().symlink_metadata())
            .map(|file| os::allocated_size(&file))
            .sum();
        Some(Self {
            holds_results: holds_results(&entry),
            last_used: entry.metadata().ok()?.modified().ok()?,
            size,
            path: entry.path(),
        })
    }
}

fn holds_results(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    name.as_encoded_bytes().starts_with(RESULTS.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    const KIB: u64 = 1 << 10;

    fn add(cache: &Cache, kind: &str, size: u64) -> Entry {
        // A file system that compresses cannot shrink noise.
        let mut noise = vec![0; size as usize];
        fastrand::fill(&mut noise);
        let write = |folder: &Path| Ok(fs_err::write(folder.join("file"), &noise)?);
        cache
            .find_or_make(kind, &Digest::of_bytes(&noise), write)
            .unwrap()
    }

    #[test]
    fn a_header_in_use_does_not_push_results_out() {
        let home = TempDir::new().unwrap();
        let cache = Cache::in_folder(home.path(), 1000 * KIB);
        let results = add(&cache, RESULTS, 800 * KIB).path;
        let header = add(&cache, HEADER, 240 * KIB);
        cache.trim();
        assert!(results.exists() && header.path.exists());
        let _newer = add(&cache, RESULTS, 300 * KIB);
        cache.trim();
        assert!(!results.exists());
    }

    #[test]
    fn a_header_may_take_a_quarter_of_the_limit_if_the_results_leave_that() {
        let home = TempDir::new().unwrap();
        let cache = Cache::in_folder(home.path(), 1000 * KIB);
        add(&cache, "build", 800 * KIB);
        assert!(cache.has_room_for_header(250 * KIB));
        assert!(!cache.has_room_for_header(251 * KIB));
        add(&cache, RESULTS, 800 * KIB);
        assert!(!cache.has_room_for_header(250 * KIB));
        assert!(cache.has_room_for_header(100 * KIB));
    }

    #[test]
    fn a_claim_has_one_holder_and_never_brings_a_deleted_cache_back() {
        let home = TempDir::new().unwrap();
        let (cache, key) = (Cache::in_folder(home.path(), 0), Digest::of_bytes(b""));
        let claim = cache.claim(&key).unwrap();
        assert!(cache.claim(&key).is_none());
        drop(claim);
        drop(cache.claim(&key).unwrap());
        std::fs::remove_dir(home.path()).unwrap();
        assert!(cache.claim(&key).is_none() && !home.path().exists());
    }

    #[test]
    fn an_entry_that_starts_empty_is_not_replaced_by_a_later_twin() {
        let home = TempDir::new().unwrap();
        let cache = Cache::in_folder(home.path(), 0);
        let (key, mut first) = (Digest::of_bytes(b""), None);
        let overtaken = |_: &Path| {
            cache
                .find_or_make(RESULTS, &key, |_| Ok(()))
                .map(|entry| first = Some(entry))
        };
        drop(cache.find_or_make(RESULTS, &key, overtaken).unwrap());
        cache.trim();
        assert!(
            first.unwrap().path.exists(),
            "it is in use, so it must not be trimmed"
        );
    }
}
