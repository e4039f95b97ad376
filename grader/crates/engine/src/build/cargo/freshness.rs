//! Checks that what Cargo reuses was compiled from the sources as they are now.
//!
//! Cargo compiles a crate again only if one of its sources is newer than the last build. It misses
//! a source that was replaced by an older file, as `mv`, `cp -p` and `tar` do. So judge writes a
//! record with the hashes of the sources beside each file that Cargo makes from a local package.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use serde::{Deserialize, Serialize};

/// The hash of each source, by its path. A file that cannot be read has `None`.
pub type SourceHashes = BTreeMap<PathBuf, Option<String>>;

/// Hashes the present content of `sources`.
pub fn hash_sources(sources: &BTreeSet<PathBuf>) -> SourceHashes {
    sources
        .iter()
        .map(|file| (file.clone(), hash(file)))
        .collect()
}

/// One compiled crate, as a `compiler-artifact` message of Cargo describes it.
#[derive(Deserialize)]
pub struct Artifact {
    package_id: String,
    /// The program, if the crate is a binary or an example.
    pub executable: Option<PathBuf>,
    /// The files that the compiler made.
    filenames: Vec<PathBuf>,
    /// Whether Cargo reused the files of an earlier build.
    fresh: bool,
}

/// What judge knows about the origin of one artifact.
#[derive(Serialize, Deserialize)]
struct Record {
    /// The artifact's time of change. It has another if it was since compiled without judge.
    compiled: SystemTime,
    /// The sources of a whole program, among which are those of the artifact.
    sources: SourceHashes,
}

impl Artifact {
    /// Returns the crate's package, in the form that `--package` takes.
    pub fn package(&self) -> &str {
        // Before version 1.77, Cargo wrote `NAME VERSION (URL)` in place of a single URL.
        self.package_id.split(' ').next().unwrap_or_default()
    }

    /// Returns whether Cargo reused this artifact although it may come from other sources.
    pub fn may_be_stale(&self) -> bool {
        let Some(file) = self.local_file() else {
            return false;
        };
        if !self.fresh {
            return false;
        }
        let json = std::fs::read(record_path(file)).unwrap_or_default();
        let Ok(record) = serde_json::from_slice::<Record>(&json) else {
            return true;
        };
        if modified(file) != Some(record.compiled) {
            return true;
        }
        record.sources.iter().any(|(source, recorded)| {
            // Cargo notices a source that is newer or gone, so this artifact does not use such a
            // one.
            let looks_old = modified(source).is_some_and(|time| time <= record.compiled);
            looks_old && hash(source) != *recorded
        })
    }

    /// Records that this artifact is up to date with `sources`.
    pub fn record(&self, sources: &SourceHashes) -> Result<()> {
        let Some(file) = self.local_file() else {
            return Ok(());
        };
        let record = Record {
            compiled: fs_err::metadata(file)?.modified()?,
            sources: sources.clone(),
        };
        let json = serde_json::to_vec(&record).map_err(Error::input)?;
        Ok(fs_err::write(record_path(file), json)?)
    }

    /// Returns the artifact's first file, if its package is in a local folder. The sources of a
    /// package from a registry or from Git never change.
    fn local_file(&self) -> Option<&PathBuf> {
        if self.package_id.contains("path+file:") {
            self.filenames.first()
        } else {
            None
        }
    }
}

fn record_path(artifact: &Path) -> PathBuf {
    let name = artifact.file_name().unwrap_or_default();
    artifact.with_file_name(format!(".{}.judge.json", name.display()))
}

fn hash(file: &Path) -> Option<String> {
    Some(Digest::of_file(file).ok()?.to_string())
}

/// Returns a file's time of change, or `None` if the file is gone.
pub fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}
