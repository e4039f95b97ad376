//! Finds the problems of a contest, which is a folder that holds several problems or archives of
//! problems.

use std::path::{Path, PathBuf};

use judge_base::litter::is_litter;
use judge_base::text;
use judge_model::problem::Problem;

use crate::format::plain::pairing;
use crate::format::{FORMATS, Format};
use crate::shared::archive;

/// How many levels below a contest its problems may lie. The second level is for a contest with
/// rounds.
const MAX_DEPTH: usize = 2;

/// The folders and archives of a contest's problems, in natural order. A folder with cases of its
/// own has none.
pub fn members(folder: &Path) -> Vec<PathBuf> {
    let marker_files: Vec<&str> = FORMATS
        .iter()
        .flat_map(|format| format.marker_files)
        .copied()
        .collect();
    let mut members = Vec::new();
    let mut unreadable = Vec::new();
    let mut pending = vec![(folder.to_owned(), 1)];
    while let Some((folder, depth)) = pending.pop() {
        for path in entries_unless_tests(&folder).unwrap_or_default() {
            if archive::is_archive(&path) {
                match archive::holds_any(&path, &marker_files) {
                    Some(true) => members.push(path),
                    Some(false) => {}
                    None => unreadable.push(path),
                }
            } else if is_fixture_folder(&path) {
                continue;
            } else if path.is_dir() && !Format::of(&path).is_plain() {
                members.push(path);
            } else if path.is_dir() && !path.is_symlink() && depth < MAX_DEPTH {
                pending.push((path, depth + 1));
            }
        }
    }
    // A damaged archive among packages is probably a package too, so it must fail and not be
    // skipped.
    if !members.is_empty() {
        members.extend(unreadable);
    }
    members.sort_by(|a, b| alphanumeric_sort::compare_path(a, b));
    members
}

/// Whether this is the folder in which Library Checker keeps the problems that test its own script.
/// Several of them are broken on purpose.
fn is_fixture_folder(path: &Path) -> bool {
    path.ends_with("test") && path.with_file_name("generate_test.py").is_file()
}

/// What a folder holds, or `None` if it is a folder of tests or cannot be listed.
///
/// It stops at the first input that has its answer beside it, so that a large folder of tests costs
/// nothing.
fn entries_unless_tests(folder: &Path) -> Option<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(folder).ok()?.flatten() {
        let path = entry.path();
        if is_litter(&path) {
            continue;
        }
        if pairing::is_test_name(&path) && has_answer_beside(&path) {
            return None;
        }
        paths.push(path);
    }
    Some(paths)
}

fn has_answer_beside(input: &Path) -> bool {
    ["out", "ans"].iter().any(|extension| {
        let answer = input.with_extension(extension);
        answer != input && answer.is_file()
    })
}

/// Renames the problems that share a name to their paths from the contest, because reports tell
/// problems by name.
pub(crate) fn make_names_unique(problems: &mut [Problem], contest_address: &Path) {
    let names: Vec<String> = problems
        .iter()
        .map(|problem| problem.name.clone())
        .collect();
    for problem in problems {
        if names.iter().filter(|name| **name == problem.name).count() > 1 {
            let address = Path::new(&problem.address);
            let inside = address.strip_prefix(contest_address).unwrap_or(address);
            problem.name = text::slashed(inside);
        }
    }
}
