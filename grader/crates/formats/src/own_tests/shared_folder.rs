//! Picks a source's cases from a folder that several problems may share, as when `a1.in` and
//! `b1.in` lie beside `a.cpp` and `b.cpp`.

use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_model::problem::{Case, Problem};

use super::Owner;
use crate::format::plain::file_names::role_of_folder;
use crate::format::{Format, LoadMode, plain};
use crate::shared::files::{file_name, stem};

/// The words with which anybody's cases and folders of cases are named.
const COMMON_WORDS: [&str; 14] = [
    "test",
    "tests",
    "sample",
    "samples",
    "example",
    "examples",
    "case",
    "cases",
    "testcases",
    "testdata",
    "data",
    "input",
    "secret",
    "stress",
];
/// A number of at least this many digits is that of a problem, and a shorter one that of a case.
const PROBLEM_NUMBER_DIGITS: usize = 4;

/// A source among its neighbours.
pub struct SharedFolder<'a> {
    owner: &'a Owner,
    /// The stems of the other sources in its folder, in lower case.
    neighbours: Vec<String>,
}

impl<'a> SharedFolder<'a> {
    /// `sources` are all the sources in the owner's folder.
    pub fn new(owner: &'a Owner, sources: &[PathBuf]) -> Self {
        let mut neighbours: Vec<String> =
            sources.iter().map(|it| stem(it).to_lowercase()).collect();
        neighbours.retain(|stem| *stem != owner.stem.to_lowercase());
        Self { owner, neighbours }
    }

    /// Returns a problem with the owner's cases in `folder`, if there are any, and the names of the
    /// other cases there.
    pub fn read(&self, folder: &Path) -> Result<(Problem, Vec<String>)> {
        // Beside the sources, a folder with any other name is most likely another problem.
        let is_wanted = |path: &Path| {
            let name = file_name(path).to_lowercase();
            let holds_cases = || role_of_folder(&name).is_some() || COMMON_WORDS.contains(&&*name);
            !path.is_dir()
                || (Format::of(path).is_plain() && (folder != self.owner.folder || holds_cases()))
        };
        let mut problem = self.owner.blank_problem(folder);
        plain::add_cases_among(&mut problem, folder, LoadMode::Programs, &is_wanted)?;

        let own_stem = self.owner.stem.to_lowercase();
        let named_for = |case: &Case| {
            let stems = self.neighbours.iter().chain([&own_stem]);
            let stems = stems.filter(|stem| is_named_for(&case.name, stem));
            stems.max_by_key(|stem| stem.len())
        };
        let has_own = problem
            .cases
            .iter()
            .any(|it| named_for(it) == Some(&own_stem));
        // Cases such as `1` and `2` show that the folder has one problem. A case `max` beside them
        // is then no other problem's, even if `max.py` has made it.
        let has_common = problem.cases.iter().any(|case| is_common(&case.name));
        let is_foreign = |case: &mut Case| match named_for(case) {
            Some(stem) => *stem != own_stem && (has_own || !has_common),
            None => has_own && !is_common(&case.name),
        };
        let foreign = problem.cases.extract_if(.., is_foreign);
        let left_out = foreign.map(|case| case.name).collect();
        Ok((problem, left_out))
    }
}

/// Returns whether a case's name, or a part of its path, starts with the stem of a source, as `b1`,
/// `b_big` and `b/1` do for `b`.
fn is_named_for(case: &str, stem: &str) -> bool {
    let is_number = stem.bytes().all(|byte| byte.is_ascii_digit());
    if COMMON_WORDS.contains(&stem) {
        return false;
    }
    let goes_on = |next: char| {
        next.is_alphabetic() || (next.is_numeric() && stem.ends_with(char::is_numeric))
    };
    case.to_lowercase().split_inclusive('/').any(|part| {
        part.strip_prefix(stem).is_some_and(|rest| {
            let may_be_case_number =
                is_number && rest.is_empty() && stem.len() < PROBLEM_NUMBER_DIGITS;
            !rest.starts_with(goes_on) && !may_be_case_number
        })
    })
}

/// Returns whether a case's name could be that of any problem's case, as `1` and `sample2` could.
fn is_common(case: &str) -> bool {
    let case = case.to_lowercase();
    let word = case.split(|c: char| !c.is_alphabetic()).next();
    let digits = case.bytes().take_while(u8::is_ascii_digit).count();
    COMMON_WORDS.contains(&word.unwrap_or_default()) || (1..PROBLEM_NUMBER_DIGITS).contains(&digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_is_named_for_a_source_only_by_a_whole_word() {
        for (case, stem, is_named) in [
            ("b1", "b", true),
            ("B_big", "b", true),
            ("b/1", "b", true),
            ("samples/b-1", "b", true),
            ("big", "b", false),
            ("c12", "c1", false),
            ("1", "1", false),
            ("1_2", "1", true),
            ("1000", "1000", true),
            ("test1", "test", false),
        ] {
            assert_eq!(is_named_for(case, stem), is_named, "{case} {stem}");
        }
    }
}
