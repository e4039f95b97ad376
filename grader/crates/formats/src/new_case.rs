//! Chooses the files of a case that is to be added, so that they are named as their neighbours are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};
use judge_base::os::Canonical;
use judge_base::text;
use judge_model::problem::{Case, Problem};

use crate::format::plain::pairing;
use crate::shared::files::is_present;

/// The paths of a case's two files.
#[derive(Clone, Debug, PartialEq)]
pub struct CaseFiles {
    /// The input.
    pub input: PathBuf,
    /// The answer.
    pub answer: PathBuf,
}

impl CaseFiles {
    fn of(case: &Case) -> Self {
        Self {
            input: case.input.clone(),
            answer: case.answer.clone().unwrap_or_else(|| answer_for(case)),
        }
    }

    /// Replaces the last `old` in each path below `folder`. Returns `None` unless the new files
    /// would pair up.
    fn replacing(&self, folder: &Path, old: &str, new: &str) -> Option<Self> {
        let replace = |path: &Path| {
            let (before, after) = path.strip_prefix(folder).ok()?.to_str()?.rsplit_once(old)?;
            Some(PathBuf::from(format!("{before}{new}{after}")))
        };
        let files = [replace(&self.input)?, replace(&self.answer)?];
        let pairs = pairing::pair(&files).pairs;
        let is_pair =
            matches!(&pairs[..], [pair] if pair.inputs == [&files[0]] && pair.answers.len() == 1);
        is_pair.then(|| Self {
            input: folder.join(&files[0]),
            answer: folder.join(&files[1]),
        })
    }

    fn existing(&self) -> Option<&Path> {
        [&*self.input, &self.answer]
            .into_iter()
            .find(|file| is_present(file))
    }
}

/// Returns the path of the answer that a case lacks: `1.out` for both `1.in` and `input1.txt`.
pub fn answer_for(case: &Case) -> PathBuf {
    let own = case.name.rsplit('/').next().unwrap_or_default();
    case.input.with_file_name(format!("{own}.out"))
}

/// Returns free paths for a new case of a problem, with this name or else with the next number.
pub fn files(problem: &Problem, name: Option<&str>) -> Result<CaseFiles> {
    let data = problem.generator_settings.data_folder.as_ref();
    let folder = data.unwrap_or(&problem.folder);
    let folder = &folder.canonical().unwrap_or_else(|_| folder.clone());
    let neighbour = neighbour(problem, folder);
    // `1.in` does not exist beside `input1.txt`, but it would be the same case.
    let twin = |files: &CaseFiles| {
        let paths = [&files.input, &files.answer];
        let paths = paths.map(|path| path.strip_prefix(folder).unwrap_or(path).to_owned());
        let name = pairing::pair(&paths).pairs.pop()?.name;
        problem.cases.iter().find(|case| case.name == name)
    };
    let is_free = |files: &CaseFiles| files.existing().is_none() && twin(files).is_none();
    let Some(name) = name else {
        return Ok(numbered(folder, neighbour, &is_free));
    };
    if !pairing::is_case_name(name) {
        let error = Error::input(format!("`{name}` cannot be the name of a case"));
        return Err(error.help("give one like `big` or `secret/big`, with no extension"));
    }
    let files = named(folder, neighbour, name);
    match files.existing().or(twin(&files).map(|case| &*case.input)) {
        Some(file) => Err(Error::input(format!("{} exists already", text::path(file)))
            .help("give another --name, or none")),
        None => Ok(files),
    }
}

/// Returns the last case of the longest series, such as `1`, `2`, `3`. A sample may be shown to
/// anyone, so a new case follows the samples only if there is nothing else.
fn neighbour<'a>(problem: &'a Problem, folder: &Path) -> Option<&'a Case> {
    let mut series: BTreeMap<String, Vec<&Case>> = BTreeMap::new();
    for case in &problem.cases {
        // The name of a case that `judge stress` has saved ends in a hash.
        if case.input.starts_with(folder) && !case.name.contains("stress-") {
            let pattern = case.name.replace(|c: char| c.is_ascii_digit(), "");
            series.entry(pattern).or_default().push(case);
        }
    }
    let rank = |cases: &Vec<&Case>| {
        (
            !cases[0].is_sample,
            number_in(&cases[0].name).is_some(),
            cases.len(),
        )
    };
    series.into_values().max_by_key(rank)?.pop()
}

/// Returns the last run of digits in a name.
fn number_in(name: &str) -> Option<&str> {
    let mut runs = name.rsplit(|c: char| !c.is_ascii_digit());
    runs.find(|run| !run.is_empty())
}

fn numbered(
    folder: &Path,
    neighbour: Option<&Case>,
    is_free: &dyn Fn(&CaseFiles) -> bool,
) -> CaseFiles {
    let in_series = || {
        let digits = number_in(&neighbour?.name)?;
        let (files, width) = (CaseFiles::of(neighbour?), digits.len());
        let later = u64::from(digits.parse::<u32>().ok()?) + 1..;
        let next = |number| files.replacing(folder, digits, &format!("{number:0width$}"));
        later.map_while(next).find(is_free)
    };
    in_series().unwrap_or_else(|| {
        let mut all = (1..).map(|number: u64| named(folder, neighbour, &number.to_string()));
        all.find(is_free)
            .expect("a folder holds only so many files")
    })
}

/// Returns the files of a case with this name. A name with no folder gets the neighbour's.
fn named(folder: &Path, neighbour: Option<&Case>, name: &str) -> CaseFiles {
    let like_neighbour = || {
        let case = neighbour?;
        let own = match case.name.rsplit_once('/') {
            Some((_, last)) if !name.contains('/') => last,
            _ => &case.name,
        };
        // The dot keeps a short name from being found in an extension.
        let files = CaseFiles::of(case);
        files.replacing(folder, &format!("{own}."), &format!("{name}."))
    };
    like_neighbour().unwrap_or_else(|| CaseFiles {
        input: folder.join(format!("{name}.in")),
        answer: folder.join(format!("{name}.out")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the new files beside these, which are listed with spaces between them.
    fn next(existing: &str, name: Option<&str>) -> String {
        let folder = Path::new("/no/such/folder");
        let paths: Vec<PathBuf> = existing.split_whitespace().map(PathBuf::from).collect();
        let mut problem = Problem::new("p", folder);
        for pair in pairing::pair(&paths).pairs {
            problem.add_case(Case {
                is_sample: crate::format::plain::is_sample(&pair.name),
                input: folder.join(pair.inputs[0]),
                answer: pair.answers.first().map(|answer| folder.join(answer)),
                name: pair.name,
                ..Case::default()
            });
        }
        let CaseFiles { input, answer } = files(&problem, name).unwrap();
        [input, answer]
            .map(|it| it.strip_prefix(folder).unwrap().display().to_string())
            .join(" ")
    }

    #[test]
    fn a_new_case_follows_its_neighbours() {
        for (existing, new) in [
            ("", "1.in 1.out"),
            ("9.in 9.ans 2.in 2.ans", "10.in 10.ans"),
            ("in/07.txt out/07.txt", "in/08.txt out/08.txt"),
            (
                "input/input00.txt output/output00.txt",
                "input/input01.txt output/output01.txt",
            ),
            ("01 01.a", "02 02.a"),
            ("input1.txt input2.txt", "input3.txt 3.out"),
            ("7/input.txt 7/output.txt", "8/input.txt 8/output.txt"),
            ("t.in1 t.ou1", "t.in2 t.ou2"),
            ("sample-2.in sample-2.out", "sample-3.in sample-3.out"),
            (
                "sample/1.in sample/1.out more/big.in more/big.ans",
                "more/1.in more/1.ans",
            ),
            (
                "1.in 1.out stress-12345678.in stress-12345678.out",
                "2.in 2.out",
            ),
        ] {
            assert_eq!(next(existing, None), new);
        }
    }

    #[test]
    fn a_named_case_keeps_the_layout() {
        for (existing, name, new) in [
            ("in/1.txt out/1.txt", "big", "in/big.txt out/big.txt"),
            (
                "secret/1.in secret/1.ans",
                "big",
                "secret/big.in secret/big.ans",
            ),
            ("secret/1.in secret/1.ans", "huge/a", "huge/a.in huge/a.ans"),
            ("I.1 O.1", "big", "big.in big.out"),
        ] {
            assert_eq!(next(existing, Some(name)), new);
        }
    }
}
