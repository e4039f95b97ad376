//! Finds the cases in a folder of test files.

use std::path::{Path, PathBuf};

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::text;
use judge_model::problem::{Case, Group, Problem, Scoring};
use judge_model::program::ELF;

use super::pairing::{self, Pair};
use super::role_words::looks_like_test_data;
use super::{LoadMode, canonical, is_litter};

/// Far above any real problem, and soon reached when a home folder is named by mistake.
const MAX_FILES: usize = 500_000;

/// The most unused files that one message names.
pub const MAX_LISTED: usize = 20;

/// Adds the cases in natural order.
pub fn add_cases(problem: &mut Problem, folder: &Path, load_mode: LoadMode) -> Result<()> {
    let no_cases = |unused: &[String]| {
        if load_mode == LoadMode::Programs {
            return Ok(());
        }
        Err(no_cases_in(folder, unused).help("a case is a pair of files such as 1.in and 1.out"))
    };
    let Ok(root) = folder.canonicalize() else {
        return no_cases(&[]);
    };
    let (files, has_links) = list_files(&root, &mut problem.warnings)?;
    let paired = pairing::pair(&files);
    let locate = |file: &Path| {
        if has_links {
            canonical(&root.join(file))
        } else {
            Ok(root.join(file))
        }
    };
    for Pair {
        name,
        inputs,
        answers,
    } in paired.pairs
    {
        let only = |files: &[&Path], role: &str| -> Result<Option<PathBuf>> {
            let paths: Vec<PathBuf> = files
                .iter()
                .map(|file| locate(file))
                .collect::<Result<_>>()?;
            // Copies under two names, such as 1.out and 1.ans, leave no doubt.
            for other in paths.iter().skip(1) {
                if Digest::of_file(other)? != Digest::of_file(&paths[0])? {
                    let names: Vec<String> = files
                        .iter()
                        .map(|file| text::path(&root.join(file)))
                        .collect();
                    return Err(Error::input(format!(
                        "{} differ, and each could be the {role} of case `{name}`",
                        names.join(" and ")
                    ))
                    .help("remove or rename all but one"));
                }
            }
            Ok(paths.into_iter().next())
        };
        let (Some(input), answer) = (only(&inputs, "input")?, only(&answers, "answer")?) else {
            continue;
        };
        let copies = inputs.iter().skip(1).chain(answers.iter().skip(1));
        problem
            .hidden
            .files
            .extend(copies.flat_map(|file| locate(file)));
        let is_sample = is_sample(&name);
        problem.add_case(Case {
            name,
            input,
            answer,
            is_sample,
            ..Case::default()
        });
    }
    let unpaired = paired
        .unpaired
        .iter()
        .map(|file| root.join(file))
        .filter(|file| !text::starts_with(file, ELF));
    let unpaired: Vec<String> = unpaired.map(|file| text::path(&file)).collect();
    if problem.cases.is_empty() {
        return no_cases(&unpaired);
    }
    if !unpaired.is_empty() {
        problem.warnings.push(format!(
            "left out for want of a partner: {}",
            text::list(&unpaired, MAX_LISTED)
        ));
    }
    problem.hidden.hide_folder(&root);
    Ok(())
}

/// The error for a folder with no cases. It names the files there that look like test data.
pub fn no_cases_in(folder: &Path, unused: &[String]) -> Error {
    let among = if unused.is_empty() {
        String::new()
    } else {
        format!(", which has {}", text::list(unused, 5))
    };
    Error::input(format!(
        "there are no test cases in {}{among}",
        text::path(folder)
    ))
}

/// A sample is shown to the solution's author, so a name that leaves any doubt is secret.
pub fn is_sample(case_name: &str) -> bool {
    const MARKS: &[&str] = &["sample", "samples", "example", "examples", "dummy"];
    const NEUTRAL_FOLDERS: &[&str] = &["test", "tests", "data", "testdata", "cases", "testcases"];
    let name = case_name.to_lowercase();
    let words = |part: &'_ str| -> Vec<String> {
        let words = part
            .split(['/', '.', '-', '_', ' '])
            .filter(|word| !is_number(word));
        words
            .map(|word| {
                word.trim_end_matches(|c: char| c.is_ascii_digit())
                    .to_owned()
            })
            .collect()
    };
    let mut parts = name
        .split('/')
        .skip_while(|part| NEUTRAL_FOLDERS.contains(part));
    let first = parts.next().unwrap_or_default();
    let is_marked = matches!(&words(first)[..], [word] if MARKS.contains(&word.as_str()));
    let is_coci = matches!(first.split('.').collect::<Vec<_>>()[..], [_, "dummy", number] if is_number(number));
    (is_marked || is_coci)
        && !words(&name)
            .iter()
            .any(|word| word == "secret" || word == "hidden")
}

/// It may end in a letter, as `1a` does.
fn is_number(word: &str) -> bool {
    let rest = word.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < word.len() && rest.len() <= 1
}

/// The files' paths from the root, and whether any link was followed to them.
fn list_files(root: &Path, warnings: &mut Vec<String>) -> Result<(Vec<PathBuf>, bool)> {
    let (mut files, mut has_links) = (Vec::new(), false);
    let walk = walkdir::WalkDir::new(root)
        .min_depth(1)
        .follow_links(true)
        .into_iter();
    for entry in walk.filter_entry(|entry| !is_litter(entry.file_name())) {
        let entry = match entry {
            Ok(entry) => entry,
            // A broken link matters only if it has the name of a test file.
            Err(error)
                if error
                    .path()
                    .is_some_and(|path| path.is_symlink() && !pairing::is_test_name(path)) =>
            {
                continue;
            }
            Err(error) => return Err(Error::input(error)),
        };
        has_links |= entry.path_is_symlink();
        if entry.file_type().is_file() && !is_compiled_program(entry.path()) {
            files.push(entry.relative_path().to_owned());
        } else if !entry.file_type().is_file()
            && !entry.file_type().is_dir()
            && looks_like_test_data(entry.relative_path())
        {
            warnings.push(format!(
                "{} is left out, because it is not a regular file",
                text::path(entry.path())
            ));
        }
        if files.len() > MAX_FILES {
            return Err(Error::input(format!(
                "{} holds more than {MAX_FILES} files",
                text::path(root)
            ))
            .help("name the folder that holds the tests"));
        }
    }
    Ok((files, has_links))
}

/// The compiler's `a.out` is no answer.
fn is_compiled_program(path: &Path) -> bool {
    path.ends_with("a.out") && text::starts_with(path, ELF)
}

/// Shares a hundred points among the cases, with a group for each folder at the top.
pub fn score_evenly(problem: &mut Problem) {
    let max_score = 100.0 / problem.cases.len() as f64;
    for case in &mut problem.cases {
        case.settings.max_score = max_score;
        case.group = match case.name.split_once('/') {
            None => Scoring::ROOT,
            Some((name, _))
                if problem
                    .scoring
                    .groups
                    .last()
                    .is_some_and(|last| last.name == name) =>
            {
                problem.scoring.groups.len() - 1
            }
            Some((name, _)) => problem.scoring.add(Group {
                name: name.to_owned(),
                ..Group::default()
            }),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::is_sample;

    #[test]
    fn only_a_name_that_says_so_plainly_is_a_sample() {
        let samples = "sample/1 sample-1 test/sample-1 t.dummy.1 t.dummy.2a Examples/big sample_1 example00 00_sample_01 \
            data/sample/1";
        samples
            .split(' ')
            .for_each(|name| assert!(is_sample(name), "{name}"));
        let hidden = "large/counter-example secret/sample-like secret/sample-1 secret/sample/1 counter-example \
            sample-like sample-like/1 large/example1 large/t.dummy.1 not_sample_1 resample sample/hidden-1 test/1 test";
        hidden
            .split(' ')
            .for_each(|name| assert!(!is_sample(name), "{name}"));
    }
}
