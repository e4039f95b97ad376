//! Tells what a folder is: a problem in some format, a contest of them, or neither.

use std::path::{Path, PathBuf};

use super::{archive, hydro, is_litter, kattis, native, pairing, polygon};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Native,
    Kattis,
    Polygon,
    Hydro,
}

/// The files by which an archive is known to hold a package.
const MARKS: [&str; 6] = [
    native::FILE,
    kattis::FILE,
    kattis::INI_FILE,
    polygon::FILE,
    hydro::FILES[0],
    hydro::FILES[1],
];

pub fn format_of(folder: &Path) -> Option<Format> {
    let has = |name: &str| folder.join(name).symlink_metadata().is_ok();
    if has(native::FILE) {
        Some(Format::Native)
    } else if has(polygon::FILE) && !has("data/secret") {
        Some(Format::Polygon)
    } else if !has("data/secret") && hydro::is_here(folder) {
        Some(Format::Hydro)
    } else if has(kattis::FILE)
        || has(kattis::INI_FILE)
        || (has("data/secret") && has("submissions"))
    {
        Some(Format::Kattis)
    } else {
        None
    }
}

/// The problems in a folder and in its folders, such as a contest's rounds. None if it has tests of its own.
pub fn members(folder: &Path) -> Vec<PathBuf> {
    let (mut sure, mut unreadable) = (Vec::new(), Vec::new());
    let mut pending = vec![(folder.to_owned(), 1)];
    while let Some((folder, depth)) = pending.pop() {
        for path in entries_unless_tests(&folder).unwrap_or_default() {
            if archive::is_archive(&path) {
                match archive::holds_any(&path, &MARKS) {
                    Some(true) => sure.push(path),
                    Some(false) => {}
                    None => unreadable.push(path),
                }
            } else if path.is_dir() && format_of(&path).is_some() {
                sure.push(path);
            } else if path.is_dir() && !path.is_symlink() && depth < 2 {
                pending.push((path, depth + 1));
            }
        }
    }
    // Among packages, a damaged archive must fail rather than be passed over.
    if !sure.is_empty() {
        sure.extend(unreadable);
    }
    sure.sort_by(|a, b| alphanumeric_sort::compare_path(a, b));
    sure
}

/// Gives up at the first input that has its answer beside it, so that a large folder of tests costs nothing.
fn entries_unless_tests(folder: &Path) -> Option<Vec<PathBuf>> {
    let paths = std::fs::read_dir(folder)
        .ok()?
        .flatten()
        .map(|entry| entry.path());
    let is_case = |path: &Path| {
        pairing::is_test_name(path)
            && ["out", "ans"]
                .map(|end| path.with_extension(end))
                .iter()
                .any(|answer| answer != path && answer.is_file())
    };
    let kept = paths.filter(|path| !is_litter(path));
    kept.map(|path| (!is_case(&path)).then_some(path)).collect()
}
