//! Lists the files in folders, and sets the limits on the size of a program.

use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};
use judge_base::litter::{is_build_product, is_litter};
use judge_base::os::Canonical;
use judge_base::text;

/// The largest number of files that one program may have.
pub const MAX_FILES: usize = 2000;
/// The largest total size of the files of one program.
pub const MAX_BYTES: u64 = 32 << 20;

/// Returns every regular file at or below `paths`, in a fixed order and with no limit.
pub fn files_under(paths: &[PathBuf]) -> Vec<PathBuf> {
    paths
        .iter()
        .flat_map(|path| walkdir::WalkDir::new(path).sort_by_file_name())
        .flatten()
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.is_file())
        .collect()
}

/// Returns the regular files at any depth of a folder that may belong to a program, so hidden files
/// and the like are left out. A link counts only if it stays inside `bound`. It fails if there are
/// too many files.
pub fn program_files_in(
    folder: &Path,
    bound: &Path,
    keeps_build_products: bool,
) -> Result<Vec<PathBuf>> {
    let walk = walkdir::WalkDir::new(folder)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter();
    let bound = bound.canonical().map_err(Error::input)?;
    let is_wanted =
        |path: &Path| !is_litter(path) && (keeps_build_products || !is_build_product(path));
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| is_wanted(entry.path())) {
        let path = entry.map_err(Error::input)?.into_path();
        if path
            .canonical()
            .is_ok_and(|real| real.starts_with(&bound) && real.is_file())
        {
            files.push(path);
        }
        if files.len() > MAX_FILES {
            return Err(too_large(folder));
        }
    }
    Ok(files)
}

/// Returns the error for a program that has too many files or too many bytes.
pub fn too_large(path: &Path) -> Error {
    Error::input(format!(
        "{} is too large: a program may have {MAX_FILES} files and 32 MiB of source",
        text::path(path)
    ))
}
