//! Picks a source's cases from a folder that several problems may share, as when `a1.in` and
//! `b1.in` lie beside `a.cpp` and `b.cpp`.

use std::path::Path;

use judge_base::error::Result;
use judge_base::text;
use judge_model::problem::{Case, Problem};
use judge_model::program::Languages;

use super::Owner;
use crate::format::plain::file_names::role_of_folder;
use crate::format::plain::pairing::is_test_name;
use crate::format::{Format, LoadMode, plain};
use crate::shared::files::{entries, file_name, stem};

/// The words with which anybody's cases and folders of cases are named.
#[rustfmt::skip]
const COMMON_WORDS: [&str; 14] = [
    "test", "tests", "sample", "samples", "example", "examples", "case", "cases", "testcases",
    "testdata", "data", "input", "secret", "stress",
];
/// A number of at least this many digits is that of a problem, and a shorter one that of a case.
const PROBLEM_NUMBER_DIGITS: usize = 4;

/// A source among its neighbours.
pub struct SharedFolder<'a> {
    owner: &'a Owner,
    /// The owner's stem in lower case.
    own_stem: String,
    /// The stems of the other sources in its folder, in lower case.
    neighbours: Vec<String>,
}

/// Whose a case is, going by its name.
#[derive(PartialEq)]
enum Claim {
    Own,
    Neighbour,
    Nobody,
}

impl<'a> SharedFolder<'a> {
    /// Finds the owner's neighbours.
    pub fn new(owner: &'a Owner, languages: &Languages) -> Result<Self> {
        let own_stem = owner.stem.to_lowercase();
        let mut sources = entries(&owner.folder)?;
        sources.retain(|file| languages.of_file(file).is_some());
        let stems = sources.iter().map(|source| stem(source).to_lowercase());
        Ok(Self {
            owner,
            neighbours: stems.filter(|stem| *stem != own_stem).collect(),
            own_stem,
        })
    }

    /// Adds the owner's cases in `folder` to those that a problem has, and passes over the files
    /// that have been read already. Returns the names of the cases and folders that it leaves out.
    pub fn add_cases(
        &self,
        problem: &mut Problem,
        folder: &Path,
        is_read: &dyn Fn(&Path) -> bool,
    ) -> Result<Vec<String>> {
        let is_wanted = |path: &Path| !is_read(path) && self.may_hold_own_cases(folder, path);
        plain::add_cases_among(problem, folder, LoadMode::Programs, &is_wanted)?;

        let claim = |case: &Case| self.claim(&case.name);
        let has_own = problem.cases.iter().any(|case| claim(case) == Claim::Own);
        // Cases such as `1` and `2` show that the folder has one problem. A case `max` beside them
        // is then no other problem's, even if `max.py` has made it.
        let is_anybodys = |case: &Case| is_common(&case.name) && claim(case) == Claim::Nobody;
        let has_common = problem.cases.iter().any(is_anybodys);
        let is_foreign = |case: &mut Case| match claim(case) {
            Claim::Own => false,
            Claim::Neighbour => has_own || !has_common,
            Claim::Nobody => has_own && starts_with_label(&case.name),
        };
        let foreign = problem.cases.extract_if(.., is_foreign);
        let mut left_out: Vec<String> = foreign.map(|case| case.name).collect();

        let has_tests =
            |path: &Path| entries(path).is_ok_and(|it| it.iter().any(|it| is_test_name(it)));
        for path in entries(folder)? {
            if !self.may_hold_own_cases(folder, &path) && has_tests(&path) {
                left_out.push(format!("{}/", file_name(&path)));
            }
        }
        let mut answers = problem.cases.iter().filter_map(|case| case.answer.as_ref());
        if let Some(file) = answers.find(|file| **file == self.owner.folder.join("output.txt")) {
            problem.warnings.push(format!(
                "{} is taken for an answer; if a solution wrote it, remove it",
                text::path(file)
            ));
        }
        Ok(left_out)
    }

    /// Beside the sources, a folder with an unusual name is most likely another problem.
    fn may_hold_own_cases(&self, folder: &Path, entry: &Path) -> bool {
        let name = file_name(entry).to_lowercase();
        let is_usual = || role_of_folder(&name).is_some() || COMMON_WORDS.contains(&&*name);
        !entry.is_dir()
            || (Format::of(entry).is_plain() && (folder != self.owner.folder || is_usual()))
    }

    /// The longest stem wins, so `c1_2` belongs to `c1.cpp` and not to `c.cpp`. But `a2` is the
    /// second case of `a.cpp`, even beside a second attempt `a2.cpp`.
    fn claim(&self, case: &str) -> Claim {
        let is_own = is_named_for(case, &self.own_stem);
        let beats_owner =
            |stem: &String| stem.len() > self.own_stem.len() && !case.eq_ignore_ascii_case(stem);
        let mut rivals = self
            .neighbours
            .iter()
            .filter(|stem| is_named_for(case, stem));
        if rivals.any(|stem| !is_own || beats_owner(stem)) {
            Claim::Neighbour
        } else if is_own {
            Claim::Own
        } else {
            Claim::Nobody
        }
    }
}

/// Returns whether a case's name starts with the letter or the number of a problem, as `d1` and
/// `1002_1` do.
fn starts_with_label(case: &str) -> bool {
    let letters = case.chars().take_while(|it| it.is_alphabetic()).count();
    let digits = case.bytes().take_while(u8::is_ascii_digit).count();
    letters == 1 || digits >= PROBLEM_NUMBER_DIGITS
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
