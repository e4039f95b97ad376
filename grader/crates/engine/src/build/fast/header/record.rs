//! Says what the cache's entry for a header was made from, or why it has no header.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use judge_base::cache::{Cache, Digest, Entry, read_record, record};
use judge_base::error::Result;
use serde::{Deserialize, Serialize};

const RECORD_FILE: &str = "record";
/// How long a failure is remembered. Its cause may pass, as a lack of memory does.
const FAILURE_LIFE: Duration = Duration::from_hours(24);

/// What came of a recipe.
#[derive(Serialize, Deserialize)]
pub enum Record {
    /// The entry has the header.
    Made {
        /// The names by which the system's headers were included.
        names: BTreeSet<PathBuf>,
        /// Those headers, and the folders in which a new one could take the place of one of them.
        paths: BTreeSet<PathBuf>,
        /// What [`stamp`] gave for `paths`.
        stamp: Digest,
    },
    /// The cache had no room for a header of this many bytes.
    TooLarge(u64),
    /// The header could not be made at this time.
    Failed(SystemTime),
}

impl Record {
    /// Returns `None` if the entry has no record that can be read.
    pub fn read(entry: &Entry) -> Option<Self> {
        read_record(&std::fs::read(entry.path.join(RECORD_FILE)).ok()?)
    }

    /// Saves this in the folder of a new entry.
    pub fn write(&self, folder: &Path) -> Result<()> {
        Ok(fs_err::write(folder.join(RECORD_FILE), record(self)?)?)
    }

    /// Returns whether the recipe would give the same now.
    pub fn is_current(&self, cache: &Cache) -> bool {
        match self {
            Self::Made {
                paths, stamp: old, ..
            } => stamp(paths).is_ok_and(|new| new == *old),
            Self::TooLarge(bytes) => !cache.has_room_for_header(*bytes),
            Self::Failed(time) => time.elapsed().is_ok_and(|age| age < FAILURE_LIFE),
        }
    }
}

/// Returns a hash of the size and the time of change of each path.
pub fn stamp(paths: &BTreeSet<PathBuf>) -> Result<Digest> {
    let stamp_of = |path: &PathBuf| {
        let metadata = path.metadata().ok()?;
        Some((metadata.len(), metadata.modified().ok()))
    };
    Digest::of(&Vec::from_iter(paths.iter().map(stamp_of)))
}
