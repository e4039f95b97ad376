//! The user's cache folder: entries named by a hash of all that went into them, and safe to delete.
//!
//! An entry is a folder that appears whole, by a rename. Whoever uses one holds a shared lock on it, so that
//! another judge's trimming passes it by. Its manifest has a hash of each file that it was made with, and an entry
//! that no longer matches is made again. What is added to an entry later is written as [`record`]s.

use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::error::{Error, Result};

pub const DEFAULT_LIMIT: u64 = 1 << 30;

/// The kind of entry that is trimmed last: it is small, and stands for the most work.
pub const RESULTS: &str = "results";

const MANIFEST: &str = ".judge-manifest";

/// A hash of content, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Digest(String);

/// A digest becomes part of a path, so one that comes from outside is checked.
impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_valid =
            text.len() == Self::DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_valid.then_some(Self(text)).ok_or("this is not a hash")
    }
}

impl Digest {
    const DIGITS: usize = 32;

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self::finish(blake3::Hasher::new().update(bytes))
    }

    pub fn of_file(path: &Path) -> Result<Self> {
        Self::of_reader(fs_err::File::open(path)?)
    }

    pub fn of_reader(reader: impl std::io::Read) -> Result<Self> {
        Ok(Self::finish(blake3::Hasher::new().update_reader(reader)?))
    }

    pub fn of(value: &impl Serialize) -> Result<Self> {
        Ok(Self::of_bytes(
            &serde_json::to_vec(value).map_err(Error::input)?,
        ))
    }

    fn finish(hasher: &blake3::Hasher) -> Self {
        Self(hasher.finalize().to_hex()[..Self::DIGITS].to_owned())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// One line that holds a value and its hash.
pub fn record(value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(value).map_err(Error::judge)?;
    Ok(format!("{} {json}", Digest::of_bytes(json.as_bytes())))
}

/// The value of a [`record`]. `None` if the line is damaged.
pub fn read_record<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
    let (digest, json) = str::from_utf8(line).ok()?.split_once(' ')?;
    serde_json::from_str(json)
        .ok()
        .filter(|_| Digest::of_bytes(json.as_bytes()).0 == digest)
}

/// Makes a temporary folder in `parent` that only this user can enter.
pub fn private_folder(prefix: &str, parent: &Path) -> std::io::Result<TempDir> {
    tempfile::Builder::new()
        .prefix(prefix)
        .permissions(std::fs::Permissions::from_mode(0o700))
        .tempdir_in(parent)
}

/// The files and links that an entry was made with: each name from the entry's folder, and a hash of its content.
type Manifest = Vec<(OsString, Digest)>;

/// The hash of a regular file's content, or of a link's target.
fn content_digest(path: &Path) -> Result<Digest> {
    if fs_err::symlink_metadata(path)?.is_file() {
        return Digest::of_file(path);
    }
    Digest::of(&fs_err::read_link(path)?.into_os_string())
}

fn write_manifest(folder: &Path) -> Result<()> {
    let mut manifest = Manifest::new();
    for file in walkdir::WalkDir::new(folder).min_depth(1) {
        let file = file.map_err(Error::storage)?;
        if !file.file_type().is_dir() && file.relative_path() != Path::new(MANIFEST) {
            manifest.push((file.relative_path().into(), content_digest(file.path())?));
        }
    }
    fs_err::write(folder.join(MANIFEST), record(&manifest)?).map_err(Error::storage)
}

/// A folder of the cache that is in use. Its content has been checked.
#[derive(Debug)]
pub struct Entry {
    pub path: PathBuf,
    manifest: Manifest,
    _lock: File,
}

impl Entry {
    /// The files that it was made with: each name from its folder, and the whole path.
    pub fn files(&self) -> impl Iterator<Item = (PathBuf, PathBuf)> {
        self.manifest
            .iter()
            .map(|(name, _)| (name.into(), self.path.join(name)))
    }

    /// Takes a shared lock on a folder, which keeps it from being trimmed.
    fn lock(path: &Path) -> Option<File> {
        let lock = File::open(path).ok()?;
        lock.lock_shared().ok()?;
        // Trimming goes by this time.
        let _ = lock.set_modified(SystemTime::now());
        // It may have been trimmed while we waited for the lock.
        is_still_at(&lock, path).then_some(lock)
    }

    /// `None` if there is no such entry. A damaged one is removed, and counts as absent.
    fn open(path: PathBuf) -> Option<Self> {
        let lock = Self::lock(&path)?;
        let manifest = std::fs::read(path.join(MANIFEST))
            .ok()
            .and_then(|line| read_record::<Manifest>(&line));
        let is_intact = |(name, digest): &(OsString, Digest)| {
            content_digest(&path.join(name)).is_ok_and(|now| now == *digest)
        };
        if let Some(manifest) = manifest.filter(|manifest| manifest.iter().all(is_intact)) {
            return Some(Self {
                path,
                manifest,
                _lock: lock,
            });
        }
        // Another judge may have put a sound entry in its place already.
        if is_still_at(&lock, &path) {
            remove(&path);
        }
        None
    }
}

fn is_still_at(folder: &File, path: &Path) -> bool {
    folder
        .metadata()
        .is_ok_and(|held| path.metadata().is_ok_and(|named| named.ino() == held.ino()))
}

pub struct Cache {
    limit: u64,
    /// With the temporary folder that stands in for a user who has no home to write to.
    folder: OnceLock<Result<(PathBuf, Option<TempDir>)>>,
    has_grown: AtomicBool,
}

impl Cache {
    pub fn new(limit: u64) -> Self {
        Self {
            limit,
            folder: OnceLock::new(),
            has_grown: AtomicBool::new(false),
        }
    }

    /// A cache in this folder, in place of the user's own. The folder must exist.
    pub fn in_folder(folder: &Path, limit: u64) -> Self {
        Self {
            limit,
            folder: Ok((folder.to_owned(), None)).into(),
            has_grown: AtomicBool::new(false),
        }
    }

    pub fn location() -> Option<PathBuf> {
        let named = std::env::var_os("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .filter(|path| path.is_absolute());
        Some(
            named
                .or_else(|| Some(std::env::home_dir()?.join(".cache")))?
                .join("judge"),
        )
    }

    /// Whether what was stored will be lost at exit.
    pub fn is_temporary(&self) -> bool {
        matches!(self.folder.get(), Some(Ok((_, Some(_)))))
    }

    fn folder(&self) -> Result<&Path> {
        let open = || {
            let is_usable = |folder: &PathBuf| {
                std::fs::DirBuilder::new()
                    .recursive(true)
                    .mode(0o700)
                    .create(folder)
                    .is_ok()
                    && rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).is_ok()
            };
            if let Some(folder) = Self::location().filter(is_usable) {
                return Ok((folder.canonicalize()?, None));
            }
            let temporary = private_folder("judge-cache-", &std::env::temp_dir())?;
            Ok((temporary.path().canonicalize()?, Some(temporary)))
        };
        Ok(&self
            .folder
            .get_or_init(open)
            .as_ref()
            .map_err(Error::clone)?
            .0)
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.folder().is_ok_and(|folder| path.starts_with(folder))
    }

    pub fn find(&self, kind: &str, key: &Digest) -> Result<Option<Entry>> {
        Ok(Entry::open(self.folder()?.join(format!("{kind}-{key}"))))
    }

    /// Finds an entry, or has `fill` write it into an empty folder.
    pub fn find_or_make(
        &self,
        kind: &str,
        key: &Digest,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<Entry> {
        if let Some(entry) = self.find(kind, key)? {
            return Ok(entry);
        }
        let path = self.folder()?.join(format!("{kind}-{key}"));
        let draft = private_folder("draft-", self.folder()?).map_err(Error::storage)?;
        let _held = Entry::lock(draft.path());
        fill(draft.path())?;
        // The manifest also keeps the folder from being empty: a rename replaces an empty folder, even one in use.
        write_manifest(draft.path())?;

        self.note_growth();
        // If another judge was first, its entry is as good as ours.
        let renamed = fs_err::rename(draft.path(), &path);
        Entry::open(path).ok_or_else(|| {
            Error::storage(renamed.err().unwrap_or_else(std::io::Error::last_os_error))
        })
    }

    pub fn note_growth(&self) {
        self.has_grown.store(true, Ordering::Relaxed);
    }

    /// Removes the entries that were used longest ago until the rest fit the limit.
    pub fn trim(&self) {
        if !self.has_grown.swap(false, Ordering::Relaxed) {
            return;
        }
        let Ok(folder) = self.folder() else { return };
        let measure = |entry: std::fs::DirEntry| {
            let files = walkdir::WalkDir::new(entry.path()).into_iter().flatten();
            let size: u64 = files
                .flat_map(|file| file.path().symlink_metadata())
                .map(|file| file.blocks() * 512)
                .sum();
            let is_precious = entry
                .file_name()
                .as_encoded_bytes()
                .starts_with(RESULTS.as_bytes());
            Some((
                (is_precious, entry.metadata().ok()?.modified().ok()?),
                size,
                entry.path(),
            ))
        };
        let mut entries: Vec<_> = std::fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(measure)
            .collect();
        entries.sort();
        let mut total: u64 = entries.iter().map(|(_, size, _)| size).sum();
        for (_, size, path) in entries {
            if total > self.limit && remove_unless_in_use(&path).is_some() {
                total -= size;
            }
        }
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.trim();
    }
}

fn remove_unless_in_use(entry: &Path) -> Option<()> {
    let lock = File::open(entry).ok()?;
    lock.try_lock().ok()?;
    remove(entry)
}

/// Moves the entry away first, so that a judge that is killed halfway leaves no half of it under its name.
fn remove(entry: &Path) -> Option<()> {
    let trash = private_folder("trash-", entry.parent()?).ok()?;
    std::fs::rename(entry, trash.path().join("entry")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_that_starts_empty_is_not_replaced_by_a_later_twin() {
        let home = TempDir::new().unwrap();
        let cache = Cache {
            folder: Ok((home.path().to_owned(), None)).into(),
            limit: 0,
            has_grown: false.into(),
        };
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
