//! Measures the files in a run's scratch folders.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::tree::Process;

/// Returns whether any file in the working folder is longer than `bytes`.
pub fn has_file_over(bytes: u64) -> bool {
    let entries = walkdir::WalkDir::new(".").into_iter().flatten();
    entries
        .flat_map(|entry| entry.path().symlink_metadata())
        .any(|file| file.is_file() && file.len() > bytes)
}

/// Returns the bytes in use in the working folder's file system. At the full level, that holds only
/// the run's files.
pub fn bytes_in_file_system() -> u64 {
    rustix::fs::statvfs(".").map_or(0, |usage| (usage.f_blocks - usage.f_bfree) * usage.f_frsize)
}

/// Returns the bytes in the scratch folders on the host, and in their deleted files that are still
/// open. A folder that is locked or too deep for a path cannot be measured. It could hold anything,
/// so it counts as more than any limit.
pub fn bytes_in_folders(base: &Path, processes: &[Process]) -> u64 {
    /// The size that even an empty file counts for. This bounds the number of files, and so the
    /// time of this walk.
    const MIN_FILE_BYTES: u64 = 4096;
    let folders = ["work", "tmp"]
        .into_iter()
        .flat_map(|name| walkdir::WalkDir::new(base.join(name)).min_depth(1));
    let mut named = Vec::new();
    for entry in folders {
        match entry
            .map_err(io::Error::from)
            .and_then(|entry| entry.path().symlink_metadata())
        {
            Ok(file) => named.push(file),
            // The program is changing the folder meanwhile.
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            Err(_) => return u64::MAX,
        }
    }
    let open = processes
        .iter()
        .flat_map(|process| std::fs::read_dir(format!("{}/fd", process.folder)))
        .flatten()
        .flatten();
    let in_scratch = open.filter(|link| {
        link.path()
            .read_link()
            .is_ok_and(|target| target.starts_with(base))
    });
    let deleted = in_scratch.filter_map(|link| link.path().metadata().ok());
    let sizes: BTreeMap<u64, u64> = named
        .into_iter()
        .chain(deleted)
        .map(|file| (file.ino(), MIN_FILE_BYTES.max(file.blocks() * 512)))
        .collect();
    sizes.values().sum()
}
