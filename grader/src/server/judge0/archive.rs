//! Unzips the additional files of a submission into memory.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};
use std::path::PathBuf;

use judge_workflows::serve::{Bytes, is_plain_name};

/// The most that the files may hold together, in KB.
pub const MAX_KILOBYTES: u64 = 10_240;
const MAX_FILES: usize = 1000;

/// Returns the files, or the end of a sentence that says why not.
pub fn unzip(zip: &[u8]) -> Result<BTreeMap<PathBuf, Bytes>, String> {
    let damaged = |error: &dyn std::fmt::Display| format!("is not a valid zip: {error}");
    let mut archive = zip::ZipArchive::new(Cursor::new(zip)).map_err(|error| damaged(&error))?;
    if archive.len() > MAX_FILES {
        return Err(format!("must have at most {MAX_FILES} files"));
    }
    let (mut files, mut room) = (BTreeMap::new(), MAX_KILOBYTES << 10);
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|error| damaged(&error))?;
        if entry.is_dir() {
            continue;
        }
        let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
        let name = name.trim_start_matches("./");
        if entry.is_symlink() || !is_plain_name(name) {
            return Err(format!(
                "has `{name}`, which is no plain file inside the zip"
            ));
        }
        let mut content = Vec::new();
        entry
            .take(room + 1)
            .read_to_end(&mut content)
            .map_err(|error| damaged(&error))?;
        room = room
            .checked_sub(content.len() as u64)
            .ok_or(format!("must hold at most {MAX_KILOBYTES} KB"))?;
        files.insert(name.into(), Bytes(content));
    }
    Ok(files)
}
