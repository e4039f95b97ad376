//! Lists folders in the order that people expect.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::litter::is_litter;

/// Returns the paths in a folder in natural order, in which `2` comes before `10`. Litter is left
/// out, and a folder that does not exist gives an empty list.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let listed = fs_err::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed.map_err(Error::input)?;
    paths.retain(|path| !is_litter(path));
    paths.sort_by(|a, b| alphanumeric_sort::compare_path(a, b));
    Ok(paths)
}
