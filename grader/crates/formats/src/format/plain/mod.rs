//! Reads a plain folder of test files, which has no settings. Other formats use this module to find
//! their cases too.

pub mod compressed;
pub mod file_names;
pub mod pairing;
pub mod role_words;

use std::path::{Path, PathBuf};

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::litter::is_litter;
use judge_base::os::{self, Canonical};
use judge_base::text;
use judge_model::problem::{Case, Group, Problem, Scoring, Settings};

use super::{LoadMode, ReadRequest};
use crate::error::{LoadCause, LoadError};
use crate::shared::files::{canonical, walk_error};
use pairing::Pair;
use role_words::looks_like_test_data;

/// The name of this format.
pub const NAME: &str = "plain";

/// The most files that a folder may hold. No real problem has so many, but a home folder named by
/// mistake does.
const MAX_FILES: usize = 500_000;

/// The most unused files that one message names.
pub const MAX_LISTED: usize = 20;

/// Takes any folder, because a plain folder of tests has nothing that marks it.
pub fn detect(_folder: &Path) -> bool {
    true
}

/// Reads a folder of tests as a problem with the defaults of the workspace.
pub fn read(request: &ReadRequest<'_>) -> Result<Problem> {
    read_folder(
        request.name,
        &request.package.root,
        &request.workspace.defaults,
        request.load_mode,
    )
}

/// Reads a folder of tests as a problem with this name and these settings.
pub fn read_folder(
    name: &str,
    folder: &Path,
    settings: &Settings,
    load_mode: LoadMode,
) -> Result<Problem> {
    let mut problem = Problem::new(name, folder);
    add_cases(&mut problem, folder, load_mode)?;
    score_evenly(&mut problem);
    settings.apply_to(&mut problem)?;
    Ok(problem)
}

/// Adds the cases at any depth of a folder in natural order, and warns of the test files that are
/// left out.
pub fn add_cases(problem: &mut Problem, folder: &Path, load_mode: LoadMode) -> Result<()> {
    add_cases_among(problem, folder, load_mode, &|_| true)
}

/// Like [`add_cases`], but of the files and folders at the top level it reads only the wanted ones.
pub fn add_cases_among(
    problem: &mut Problem,
    folder: &Path,
    load_mode: LoadMode,
    is_wanted: &dyn Fn(&Path) -> bool,
) -> Result<()> {
    let no_cases = |unused: &[String]| {
        if load_mode == LoadMode::Programs {
            return Ok(());
        }
        let help = "a case is a pair of files such as 1.in and 1.out; `judge add` makes one";
        Err(no_cases_in(folder, unused).help(help).into())
    };
    let Ok(root) = folder.canonical() else {
        return no_cases(&[]);
    };
    let mut listing = list_files(&root, is_wanted, &mut problem.warnings)?;
    let compressed_tests = listing.take_compressed();
    let paired = pairing::pair(&listing.files);
    for Pair {
        name,
        inputs,
        answers,
    } in paired.pairs
    {
        let input = listing.single_file(&inputs, "input", &name)?;
        let answer = listing.single_file(&answers, "answer", &name)?;
        let Some(input) = input else {
            continue;
        };
        let copies = inputs.iter().skip(1).chain(answers.iter().skip(1));
        problem
            .hidden
            .files
            .extend(copies.flat_map(|file| listing.locate(file)));
        problem.add_case(Case {
            is_sample: is_sample(&name),
            name,
            input,
            answer,
            ..Case::default()
        });
    }
    let unpaired: Vec<String> = paired
        .unpaired
        .iter()
        .map(|file| root.join(file))
        .filter(|file| !os::is_compiled(file))
        .map(|file| text::path(&file))
        .collect();
    if problem.cases.is_empty() {
        if load_mode != LoadMode::Programs && !compressed_tests.is_empty() {
            let help = "judge does not read compressed tests in a folder, so unpack them first";
            return Err(no_cases_in(folder, &compressed_tests).help(help).into());
        }
        return no_cases(&unpaired);
    }
    if !compressed_tests.is_empty() {
        let names = text::list(&compressed_tests, MAX_LISTED);
        problem.warnings.push(compressed::warning(&names));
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

/// The regular files at any depth of a folder.
struct Listing<'a> {
    /// The canonical path of the folder.
    root: &'a Path,
    /// The path of each file from the root.
    files: Vec<PathBuf>,
    /// Whether any link was followed. If none was, the files' paths are already canonical.
    has_links: bool,
}

impl Listing<'_> {
    /// Removes the compressed files, and returns the names of those that may hold tests.
    ///
    /// A file such as `in/1.gz` stays, because its folder says that it is itself an input or an
    /// answer.
    fn take_compressed(&mut self) -> Vec<String> {
        let is_left_out = |file: &mut PathBuf| {
            compressed::is_compressed(file)
                && (!pairing::is_in_role_folder(file)
                    || pairing::is_test_name(&file.with_extension("")))
        };
        let mut taken: Vec<PathBuf> = self.files.extract_if(.., is_left_out).collect();
        taken.retain(|file| compressed::may_hold_tests(self.root, file));
        taken.sort();
        let name = |file: &PathBuf| text::path(&self.root.join(file));
        taken.iter().map(name).collect()
    }

    /// The canonical path of one of the files.
    fn locate(&self, file: &Path) -> Result<PathBuf> {
        let path = self.root.join(file);
        if self.has_links {
            canonical(&path)
        } else {
            Ok(path)
        }
    }

    /// The canonical path of the first of the files that have one role in a case.
    ///
    /// A case may have copies under two names, such as 1.out and 1.ans, but it is an error if they
    /// differ.
    fn single_file(&self, files: &[&Path], role: &str, case: &str) -> Result<Option<PathBuf>> {
        let paths: Vec<PathBuf> = files
            .iter()
            .map(|file| self.locate(file))
            .collect::<Result<_>>()?;
        let digest = |path: &PathBuf| {
            Digest::of_file(path).map_err(|error| Error {
                file: Some(path.clone()),
                ..error
            })
        };
        for other in paths.iter().skip(1) {
            if digest(other)? != digest(&paths[0])? {
                let names: Vec<String> = files
                    .iter()
                    .map(|file| text::path(&self.root.join(file)))
                    .collect();
                let message = format!(
                    "{} differ, and each could be the {role} of case `{case}`",
                    names.join(" and ")
                );
                let error = LoadError::new(LoadCause::InvalidLayout, other, message);
                return Err(error.help("remove or rename all but one").into());
            }
        }
        Ok(paths.into_iter().next())
    }
}

/// The error for a folder with no cases. It names the files there that look like test data.
pub fn no_cases_in(folder: &Path, unused: &[String]) -> LoadError {
    let among = if unused.is_empty() {
        String::new()
    } else {
        format!(", which has {}", text::list(unused, 5))
    };
    let message = format!("there are no test cases in {}{among}", text::path(folder));
    LoadError::new(LoadCause::Missing, folder, message)
}

/// Whether a case's name says that it is a sample.
///
/// A sample is shown to the solution's author, so a case whose name leaves any doubt is secret.
pub fn is_sample(case_name: &str) -> bool {
    const SAMPLE_WORDS: &[&str] = &["sample", "samples", "example", "examples", "dummy"];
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
    let is_marked = matches!(&words(first)[..], [word] if SAMPLE_WORDS.contains(&word.as_str()));
    // The Croatian contest COCI names its samples like `task.dummy.1`.
    let dotted: Vec<&str> = first.split('.').collect();
    let is_coci = matches!(dotted[..], [_, "dummy", number] if is_number(number));
    (is_marked || is_coci)
        && !words(&name)
            .iter()
            .any(|word| word == "secret" || word == "hidden")
}

/// Whether a word is the number of a case. It may end in a letter, as `1a` does.
fn is_number(word: &str) -> bool {
    let rest = word.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < word.len() && rest.len() <= 1
}

/// Lists the files under `root`, following links. It warns of test data that is not a regular file.
fn list_files<'a>(
    root: &'a Path,
    is_wanted: &dyn Fn(&Path) -> bool,
    warnings: &mut Vec<String>,
) -> Result<Listing<'a>> {
    let mut files = Vec::new();
    let mut has_links = false;
    let walk = walkdir::WalkDir::new(root)
        .min_depth(1)
        .follow_links(true)
        .into_iter();
    let is_listed = |entry: &walkdir::DirEntry| {
        // Cargo marks its folder `target/` so.
        let is_cache = || entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
        !is_litter(entry.file_name())
            && !is_cache()
            && (entry.depth() > 1 || is_wanted(entry.path()))
    };
    for entry in walk.filter_entry(is_listed) {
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
            Err(error) => return Err(walk_error(root, &error).into()),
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
            let fault = format!("holds more than {MAX_FILES} files");
            let error = LoadError::about(LoadCause::TooLarge, root, fault);
            return Err(error.help("name the folder that holds the tests").into());
        }
    }
    Ok(Listing {
        root,
        files,
        has_links,
    })
}

/// Whether a file is the `a.out` that a compiler wrote, and so not the answer of a case `a`.
fn is_compiled_program(path: &Path) -> bool {
    path.ends_with("a.out") && os::is_compiled(path)
}

/// Shares 100 points evenly among the cases, and makes a group of each folder at the top level.
pub fn score_evenly(problem: &mut Problem) {
    let max_score = 100.0 / problem.cases.len() as f64;
    let scoring = &mut problem.scoring;
    for case in &mut problem.cases {
        case.settings.max_score = max_score;
        let Some((folder, _)) = case.name.split_once('/') else {
            case.group = Scoring::ROOT;
            continue;
        };
        if scoring.groups.last().is_none_or(|last| last.name != folder) {
            scoring.add(Group {
                name: folder.to_owned(),
                ..Group::default()
            });
        }
        case.group = scoring.groups.len() - 1;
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
