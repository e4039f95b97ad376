//! Finds the tests that belong to a source, so that the user need name only the source.
//!
//! `editors` reads the cases that cph and CP Editor keep, and `shared_folder` tells a source's
//! cases from those of its neighbours.

mod editors;
mod shared_folder;

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::os;
use judge_base::text;
use judge_model::problem::{Case, Problem};

use crate::error::{LoadCause, LoadError};
use crate::format::{Format, LoadMode, plain};
use crate::shared::archive;
use crate::shared::files::{canonical, entries, file_name, stem};
use crate::{Loader, contest};
use shared_folder::SharedFolder;

pub use editors::append_to_cph;

/// The folders beside a source that hold its tests, or a folder of tests for each source.
const TEST_FOLDERS: [&str; 2] = ["tests", "test"];
/// The stems that say nothing of the problem, which is then named after the source's folder.
const PLAIN_STEMS: [&str; 3] = ["main", "sol", "solution"];
/// How many folders above a source's own may be its problem, as for `solutions/accepted/a.c`.
const MAX_CLIMB: usize = 2;

/// The tests of a source.
pub struct OwnTests {
    /// The problem. Its address is the source's path.
    pub problem: Problem,
    /// Where its cases are kept.
    pub place: Place,
}

impl OwnTests {
    /// Warns if another place of the same source has an input that these tests lack. An editor and
    /// `judge listen` often have the same samples.
    fn warn_of_unused(&mut self, other: &Self) {
        let digest =
            |case: &Case| Digest::of_reader(text::cleaned(File::open(&case.input).ok()?)).ok();
        let known: BTreeSet<_> = self.problem.cases.iter().map(digest).collect();
        let cases = other.problem.cases.iter();
        let unused = cases.filter(|case| !known.contains(&digest(case))).count();
        if unused > 0 {
            self.problem.warnings.push(format!(
                "left out {} in {}, because {} comes first",
                text::count(unused, "case"),
                other.place,
                self.place
            ));
        }
    }
}

/// Where a source's cases are kept.
pub enum Place {
    /// They are those of the workspace's problem with this name.
    Workspace(String),
    /// They are files in this folder.
    Folder(PathBuf),
    /// They are files in this folder, which also has the cases and folders with these names.
    SharedFolder(PathBuf, Vec<String>),
    /// They are in this `.prob` file of cph.
    Cph(PathBuf),
    /// They are files beside the source, which all start with this path.
    CpEditor(PathBuf),
}

impl std::fmt::Display for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&match self {
            Self::Workspace(name) => format!("the workspace's problem {name}"),
            Self::Folder(folder) => format!("{}/", text::path(folder)),
            Self::SharedFolder(folder, others) => format!(
                "{}/, without what seems to belong to other problems: {}",
                text::path(folder),
                text::list(others, 3)
            ),
            Self::Cph(file) => format!("{} (cph)", text::path(file)),
            Self::CpEditor(start) => format!("{}_*.in (CP Editor)", text::path(start)),
        })
    }
}

/// A source, in the terms by which its tests are looked for.
struct Owner {
    /// The canonical path of its folder.
    folder: PathBuf,
    file_name: String,
    stem: String,
}

impl Owner {
    fn of(source: &Path) -> Result<Self> {
        let folder = Path::new(".").join(source.parent().unwrap_or(Path::new("")));
        Ok(Self {
            folder: canonical(&folder)?,
            file_name: file_name(source),
            stem: stem(source),
        })
    }

    /// Returns a problem with no cases. Its name decides which files `freopen` finds.
    fn blank_problem(&self, folder: &Path) -> Problem {
        if PLAIN_STEMS.contains(&self.stem.to_lowercase().as_str()) {
            Problem::new(&file_name(&self.folder), folder)
        } else {
            Problem::new(&self.stem, folder)
        }
    }

    /// Returns the only problem, or the one that ships the source, or the one with its name.
    fn problem_among(&self, mut problems: Vec<Problem>) -> Option<Problem> {
        if problems.len() == 1 {
            return problems.pop();
        }
        let path = self.folder.join(&self.file_name);
        let ships_it = |problem: &Problem| {
            let mut shipped = problem.shipped.iter();
            shipped.any(|it| it.source.path() == Some(path.as_path()))
        };
        let has_name = |problem: &Problem| problem.name.eq_ignore_ascii_case(&self.stem);
        let shipping = problems.iter().position(ships_it);
        let index = shipping.or_else(|| problems.iter().position(has_name))?;
        // `marked_tests` decides what becomes of a library's file that cannot be verified.
        Some(problems.swap_remove(index)).filter(|it| it.preparation.obstacle.is_none())
    }

    /// Returns the folders named for the source in or near `folder`. `B.java` also gets `b/`.
    fn named_folders(&self, folder: &Path) -> Vec<PathBuf> {
        let parents = [""].into_iter().chain(TEST_FOLDERS);
        let spellings = [
            self.stem.clone(),
            self.stem.to_lowercase(),
            self.stem.to_uppercase(),
        ];
        let spell = |parent| spellings.clone().map(|name| folder.join(parent).join(name));
        let mut folders: Vec<PathBuf> = parents.flat_map(spell).collect();
        folders.retain(|folder| folder.is_dir());
        folders
    }
}

impl Loader<'_> {
    /// Returns whether a name that stands where a problem could is a program's file.
    pub fn is_source(&self, name: &str) -> Result<bool> {
        let path = Path::new(name);
        let is_program = path.is_file()
            && !archive::is_archive(path)
            && (self.workspace.languages.of_file(path).is_some()
                || self.flags.language.is_some()
                || os::is_compiled(path)
                || text::starts_with(path, b"#!"));
        Ok(is_program && !self.workspace.problem_names()?.iter().any(|it| it == name))
    }

    /// Loads the tests of a source from the first place that has any. `current` is the folder in
    /// which the user works.
    pub fn own_tests(&self, source: &Path, current: &Path) -> Result<Option<OwnTests>> {
        let Some(mut tests) = self.search(&Owner::of(source)?, current)? else {
            return Ok(None);
        };
        tests.problem.address = text::slashed(source);
        self.apply_flags(&mut tests.problem)?;
        Ok(Some(tests))
    }

    fn search(&self, owner: &Owner, current: &Path) -> Result<Option<OwnTests>> {
        type Found = Result<Option<OwnTests>>;
        let first_of = |folders: &[PathBuf], read: &dyn Fn(&Path) -> Found| {
            let mut found = folders.iter().filter_map(|folder| read(folder).transpose());
            found.next().transpose()
        };
        let whole = |folder: &Path| self.read_whole_folder(owner, folder);
        let shared = |folder: &Path| self.read_shared_folder(owner, folder);
        let marked = |folder: &Path| self.read_marked_folder(owner, folder);
        let mut near = TEST_FOLDERS.map(|name| owner.folder.join(name)).to_vec();
        near.push(owner.folder.clone());
        let above = owner.folder.ancestors().skip(1).take(MAX_CLIMB);
        let above: Vec<PathBuf> = above.map(Path::to_owned).collect();

        let named_for_it: [&dyn Fn() -> Found; 4] = [
            &|| self.read_workspace_problem(owner),
            &|| first_of(&owner.named_folders(&owner.folder), &whole),
            &|| editors::read_cph(self, owner),
            &|| editors::read_cp_editor(self, owner),
        ];
        let around_it: [&dyn Fn() -> Found; 4] = [
            // A problem.toml beside the source has the limits, and covers the folder `tests/`.
            &|| marked(&owner.folder),
            &|| first_of(&near, &shared),
            &|| first_of(&above, &marked),
            // A Cargo project keeps its sources in `src/bin/`, far from the tests.
            &|| match owner.folder.starts_with(current.join("src")) {
                true => first_of(&owner.named_folders(current), &whole),
                false => Ok(None),
            },
        ];
        let mut found = named_for_it.iter().filter_map(|look| look().transpose());
        if let Some(mut tests) = found.next().transpose()? {
            for other in found.flatten() {
                tests.warn_of_unused(&other);
            }
            return Ok(Some(tests));
        }
        let mut found = around_it.iter().filter_map(|look| look().transpose());
        found.next().transpose()
    }

    fn read_workspace_problem(&self, owner: &Owner) -> Result<Option<OwnTests>> {
        if !self.workspace.problem_names()?.contains(&owner.stem) {
            return Ok(None);
        }
        Ok(Some(OwnTests {
            problem: self.find(&owner.stem)?.remove(0),
            place: Place::Workspace(owner.stem.clone()),
        }))
    }

    /// Reads a folder if a file in it says that it is a problem. If it has several, as a library
    /// and a Lemon contest do, only the source's own counts.
    fn read_marked_folder(&self, owner: &Owner, folder: &Path) -> Result<Option<OwnTests>> {
        if Format::of(folder).is_plain() {
            return Ok(None);
        }
        let problems = self.find(&text::slashed(folder))?;
        Ok(owner.problem_among(problems).map(|problem| OwnTests {
            problem,
            place: Place::Folder(folder.to_owned()),
        }))
    }

    /// Reads a folder that is all the source's own.
    fn read_whole_folder(&self, owner: &Owner, folder: &Path) -> Result<Option<OwnTests>> {
        if !Format::of(folder).is_plain() {
            return self.read_marked_folder(owner, folder);
        }
        if !contest::members(folder).is_empty() {
            return Ok(None);
        }
        let mut problem = owner.blank_problem(&canonical(folder)?);
        plain::add_cases(&mut problem, folder, LoadMode::Programs)?;
        self.plain_tests(problem, Place::Folder(folder.to_owned()))
    }

    /// Reads a folder that may also hold the cases of the source's neighbours.
    fn read_shared_folder(&self, owner: &Owner, folder: &Path) -> Result<Option<OwnTests>> {
        if !folder.is_dir() {
            return Ok(None);
        }
        if !Format::of(folder).is_plain() {
            return self.read_marked_folder(owner, folder);
        }
        let real = canonical(folder)?;
        let mut problem = owner.blank_problem(&real);
        let shared = SharedFolder::new(owner, &self.workspace.languages)?;
        let others = shared.add_cases(&mut problem, &real, &|_| false)?;
        let place = if others.is_empty() {
            Place::Folder(folder.to_owned())
        } else {
            Place::SharedFolder(folder.to_owned(), others)
        };
        self.plain_tests(problem, place)
    }

    /// Scores the cases of a problem that has no settings of its own, if it has any case.
    fn plain_tests(&self, mut problem: Problem, place: Place) -> Result<Option<OwnTests>> {
        if problem.cases.is_empty() {
            return Ok(None);
        }
        plain::score_evenly(&mut problem);
        self.workspace.defaults.apply_to(&mut problem)?;
        Ok(Some(OwnTests { problem, place }))
    }
}

/// Returns where a source with no tests gets its first case: cph's file, an empty folder that is
/// meant for tests, or else a new folder of its name.
pub fn first_place(source: &Path) -> Result<Place> {
    let owner = Owner::of(source)?;
    if let Some(file) = editors::find_prob(&owner)? {
        return Ok(Place::Cph(file));
    }
    let beside = TEST_FOLDERS.map(|name| owner.folder.join(name));
    let is_empty =
        |folder: &PathBuf| folder.is_dir() && entries(folder).is_ok_and(|it| it.is_empty());
    let mut existing = owner.named_folders(&owner.folder);
    existing.extend(beside.into_iter().filter(is_empty));
    let new = || new_folder(&owner.folder, &owner.stem);
    Ok(Place::Folder(
        existing.into_iter().next().unwrap_or_else(new),
    ))
}

/// Returns the folder for the tests of the sources with this stem in `parent`. `g++ b.cpp -o b`
/// leaves a file in the way of the first choice.
pub(crate) fn new_folder(parent: &Path, stem: &str) -> PathBuf {
    let tests = parent.join(TEST_FOLDERS[0]);
    if parent.join(stem).is_file() && !tests.is_symlink() && !tests.is_file() {
        tests.join(stem)
    } else {
        parent.join(stem)
    }
}

/// Returns the error for a source that has no tests.
pub fn missing(source: &Path) -> Error {
    let (shown, stem) = (text::slashed(source), stem(source));
    let message = format!(
        "{shown} has no tests: there is no case for it in {stem}/, tests/, test/ or its own folder, nor one of cph or CP Editor"
    );
    let source_word = os::quote(&shown);
    let help = format!(
        "get the samples with `judge listen`, type a case with `judge add {source_word}`, or name a folder: judge run FOLDER {source_word}"
    );
    LoadError::new(LoadCause::Missing, source, message)
        .help(help)
        .into()
}
