//! Names in a folder that are nobody's content.

use std::path::Path;

/// Whether a path ends in what file managers, archivers and editors leave behind.
pub fn is_litter(path: impl AsRef<Path>) -> bool {
    let name = path.as_ref().iter().next_back().unwrap_or_default().to_string_lossy();
    name.starts_with('.')
        || name.ends_with('~')
        || matches!(&*name, "__MACOSX" | "__pycache__" | "Thumbs.db" | "desktop.ini")
}
