//! Tells from a file's name which problem it is meant for.
//!
//! Every path here starts from a person's folder, and every name of a problem is in lower case.

use std::path::Path;

/// The extensions of the test files that a person keeps beside a source in order to try it.
const DATA_EXTENSIONS: &[&str] = &["in", "out", "ans"];
/// The names of a source that could be meant for any problem.
const GENERIC_STEMS: &[&str] = &["main", "solution", "sol"];

/// A name or a path as text in lower case.
pub fn lower(name: impl AsRef<Path>) -> String {
    name.as_ref().to_string_lossy().to_lowercase()
}

/// The name of a file without its extension, in lower case.
pub fn stem(file: &Path) -> String {
    lower(file.file_stem().unwrap_or_default())
}

/// Whether a file has exactly the name that is asked for, which is `maze.EXT` or `maze/maze.EXT`.
pub fn is_exact(file: &Path, problem: &str) -> bool {
    stem(file) == problem
        && file
            .parent()
            .map(lower)
            .is_some_and(|folder| folder.is_empty() || folder == problem)
}

/// Whether a file lies below a folder that is named after the problem, or in such an archive.
pub fn lies_in(file: &Path, problem: &str) -> bool {
    let mut folders = file.parent().into_iter().flatten().map(lower);
    folders.any(|folder| folder.strip_suffix(".zip").unwrap_or(&folder) == problem)
}

/// Whether a source is named or placed as the tests of another source are.
pub fn is_unit_test(file: &Path) -> bool {
    let spelled = file.file_stem().unwrap_or_default().to_string_lossy();
    let stem = stem(file);
    ["test", "tests"]
        .iter()
        .any(|word| stem == *word || lies_in(file, word))
        || stem.starts_with("test_")
        || ["_test", ".test", "Test", "Tests"]
            .iter()
            .any(|end| spelled.ends_with(end))
}

/// Whether the problem's name is a word in the file's name, as in `maze (1).cpp` and
/// `ann_maze.cpp.txt`.
pub fn is_version(file: &Path, problem: &str) -> bool {
    let stem = stem(file);
    let is_inside_word =
        |neighbour: Option<char>| neighbour.is_some_and(|c| c.is_ascii_alphanumeric());
    stem.match_indices(problem).any(|(at, _)| {
        !is_inside_word(stem[..at].chars().next_back())
            && !is_inside_word(stem[at + problem.len()..].chars().next())
    })
}

/// Whether the problem's name is a word in the file's name, or is the name of a folder around it.
pub fn is_named_for(file: &Path, problem: &str) -> bool {
    is_version(file, problem) || lies_in(file, problem)
}

/// Whether a file seems to be meant for this problem, and not for another of the `problems`.
pub fn is_near(file: &Path, is_source: bool, problem: &str, problems: &[String]) -> bool {
    let stem = stem(file);
    if stem != problem && problems.contains(&stem) {
        return false;
    }
    if !is_source {
        return is_version(file, problem)
            && !file
                .extension()
                .is_some_and(|end| DATA_EXTENSIONS.contains(&&*lower(end)));
    }
    let folders: Vec<String> = file.parent().into_iter().flatten().map(lower).collect();
    is_version(file, problem)
        || is_typo(&stem, problem)
        || folders.iter().any(|folder| folder == problem)
        || (folders.is_empty() && GENERIC_STEMS.contains(&&*stem))
}

/// Whether a name is the problem's with a typing mistake. Names that differ in a number, as `task1`
/// and `task2` do, belong to different problems.
fn is_typo(stem: &str, problem: &str) -> bool {
    let digits = |name: &str| name.replace(|c: char| !c.is_ascii_digit(), "");
    (digits(problem).is_empty() || digits(stem) == digits(problem))
        && strsim::damerau_levenshtein(stem, problem) <= (problem.chars().count() / 3).min(2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_near_only_the_problem_that_it_was_meant_for() {
        let problems = ["maze", "a", "b", "task1", "bit", "bits"].map(String::from);
        for (file, meant) in [
            ("Maze (1).cpp", "maze"),
            ("maez.cpp", "maze"),
            ("maze2.cpp", "maze"),
            ("张三maze.cpp", "maze"),
            ("maze/main.cpp", "maze"),
            ("day1/a/a.cpp", "a"),
            ("tsak1.cpp", "task1"),
            ("bits.cpp", "bits"),
            ("task2.cpp", ""),
            ("c.cpp", ""),
        ] {
            let near = problems
                .iter()
                .filter(|problem| is_near(Path::new(file), true, problem, &problems));
            assert_eq!(near.cloned().collect::<Vec<_>>().join(" "), meant, "{file}");
        }
    }
}
