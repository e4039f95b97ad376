//! Notices compressed files among the tests. judge does not read them, so it names them in a
//! warning.

use std::path::Path;

use super::role_words::looks_like_test_data;
use crate::shared::archive;

/// The extensions that a compressor adds to the name of one file.
const COMPRESSORS: &[&str] = &["gz", "bz2", "xz", "zst", "lz", "lz4", "lzma", "br", "z"];

/// The extensions of archives, which hold many files.
const ARCHIVES: &[&str] = &["zip", "tar", "tgz", "tbz2", "txz", "7z", "rar"];

/// Whether the extension of a file says that it is compressed, or is an archive.
pub fn is_compressed(path: &Path) -> bool {
    has_extension(path, COMPRESSORS) || has_extension(path, ARCHIVES)
}

/// Whether a compressed file may hold test data that is not already unpacked beside it.
///
/// `file` is the path from `root`, which is the folder of tests.
pub fn may_hold_tests(root: &Path, file: &Path) -> bool {
    let is_missing_test = |file: &Path| looks_like_test_data(file) && !root.join(file).exists();
    let without_extension = file.with_extension("");
    if has_extension(file, COMPRESSORS) && !has_extension(&without_extension, ARCHIVES) {
        return is_missing_test(&without_extension);
    }
    match archive::file_names(&root.join(file)) {
        Some(names) => names
            .iter()
            .any(|name| is_missing_test(&file.with_file_name(name))),
        // judge can look only into a zip archive.
        None => true,
    }
}

/// Returns the warning about compressed files that are left out. `names` is the list of them.
pub fn warning(names: &str) -> String {
    format!("left out because judge does not read compressed tests, so unpack them first: {names}")
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let own = path.extension().unwrap_or_default();
    extensions.iter().any(|it| own.eq_ignore_ascii_case(it))
}
