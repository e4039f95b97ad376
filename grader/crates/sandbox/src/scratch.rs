//! What every back end does alike with a scratch folder.

use std::path::{Path, PathBuf};

use judge_base::error::Result;
use walkdir::{DirEntry, WalkDir};

use crate::{SandboxError, native};

/// How the name of a sandbox's folder in the host's temporary folder starts. At the full level a
/// sandbox has no such folder.
pub const HOST_FOLDER_PREFIX: &str = "judge-sandbox-";
/// How many entries are looked at when the files of a run are listed.
const MAX_FILES: usize = 10_000;

/// Returns the regular files at any depth below a folder, in the order of their names.
pub fn regular_files(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    let entries = entries.take(MAX_FILES).flatten();
    entries.filter(|entry| entry.file_type().is_file())
}

/// Returns the paths of the [`regular_files`], relative to the folder.
pub fn file_names(folder: &Path) -> Vec<PathBuf> {
    let files = regular_files(folder);
    files.map(|file| file.relative_path().to_owned()).collect()
}

/// Fails if the disk of a folder has no room for this many more bytes.
pub fn ensure_room(folder: &Path, bytes: u64) -> Result<()> {
    if native::free_bytes(folder)? < bytes {
        return Err(SandboxError::DiskFull.into());
    }
    Ok(())
}
