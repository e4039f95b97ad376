//! Recognises the files that tools leave in a folder, so that they are not taken for tests or
//! sources.

use std::path::Path;

/// Returns whether the last part of a path is hidden, or is a name that file managers, archivers
/// and editors leave behind.
pub fn is_litter(path: impl AsRef<Path>) -> bool {
    let name = path
        .as_ref()
        .iter()
        .next_back()
        .unwrap_or_default()
        .to_string_lossy();
    name.starts_with('.')
        || name.ends_with('~')
        || matches!(
            &*name,
            "__MACOSX" | "__pycache__" | "Thumbs.db" | "desktop.ini"
        )
}

/// Returns whether a path is a file that a compiler made, a build folder or an installed
/// environment.
pub fn is_build_product(path: &Path) -> bool {
    const EXTENSIONS: [&str; 13] = [
        "class", "o", "obj", "exe", "pdb", "ilk", "dsym", "pyc", "pyo", "ppu", "gch", "pch", "hi",
    ];
    const FOLDERS: [&str; 3] = ["node_modules", "site-packages", "CMakeFiles"];
    /// The files by which venv, conda, CMake and Cargo mark their folders.
    const MARKER_FILES: [&str; 4] = ["pyvenv.cfg", "conda-meta", "CMakeCache.txt", "CACHEDIR.TAG"];

    let extension = path.extension().unwrap_or_default();
    EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
        || (path.is_dir()
            && (FOLDERS.iter().any(|name| path.ends_with(name))
                || MARKER_FILES.iter().any(|name| path.join(name).exists())))
}
