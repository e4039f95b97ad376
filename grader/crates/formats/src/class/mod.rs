//! Finds who is in a class, and what each of them handed in for each problem.
//!
//! A class is a folder for each person, or the download of a course system. Either may be zipped.
//! [`gradebook`] fills the marks into a course system's own spreadsheet.

mod any_name;
mod download;
mod folder;
pub mod gradebook;
mod names;
mod outputs;
mod search;
mod sheet;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use judge_base::cache::{Cache, Draft};
use judge_base::cancel::CancelToken;
use judge_base::error::{Error, Result};
use judge_base::text;
use judge_model::program::{Languages, Location};
use judge_model::report::{HandIn, SubmissionIssue};

pub use download::System;
use download::staging::is_any_archive;

/// The most files or people that one message names.
const MAX_NAMED: usize = 6;

/// The people in a class's folder, with what they have handed in.
pub struct Class {
    /// The people, in the natural order of their names, which all differ.
    pub people: Vec<Person>,
    /// What the teacher should know about the folder, such as files that are not graded.
    pub warnings: Vec<String>,
    /// The course system whose download this is.
    pub system: Option<System>,
    /// The folder that holds what was unpacked or rearranged, for as long as this value lives.
    _copies: Option<Draft>,
}

/// A problem for which people hand in work.
pub struct Assignment<'a> {
    /// The name of the problem, which is the stem that its sources should have.
    pub name: &'a str,
    /// The folder of the problem, if it has one. It may lie among the people's, and is no person.
    pub folder: Option<&'a Path>,
    /// Whether people may hand in outputs in place of a source.
    pub takes_outputs: bool,
    /// Whether the work is a module for the jury's grader, and not a program.
    pub has_grader: bool,
}

/// What finding a class needs, besides its path.
pub struct Finder<'a> {
    /// The problems. There may be none, and then only the people and their sources are found.
    pub problems: &'a [Assignment<'a>],
    /// The languages, which tell a source from another file.
    pub languages: &'a Languages,
    /// The cache, into which archives are unpacked.
    pub cache: &'a Cache,
    /// The token that stops the unpacking.
    pub cancel: &'a CancelToken,
}

/// One member of a class.
pub struct Person {
    /// The name that the course system gives the person, or else that of the person's folder.
    pub name: String,
    /// The canonical path of the person's folder.
    pub folder: PathBuf,
    /// What a course system's download tells of the person and their work.
    pub hand_in: HandIn,
    /// Every source in the folder, whatever its name, by its path from there.
    pub sources: Vec<PathBuf>,
    /// What the person has handed in for each problem, in the order of the problems.
    pub submissions: Vec<Submission>,
    /// The chosen sources that are built together with the others of their folder.
    projects: Vec<PathBuf>,
    /// The files of a download that may be work, but are not judged.
    passed_over: Vec<PathBuf>,
}

/// What one person has handed in for one problem.
pub enum Submission {
    /// A source that can be judged. It has its path from the class's folder, and its location.
    Source(String, Location),
    /// The person has handed in nothing that can be judged. It has the reason, and a message that
    /// explains it.
    Unusable(SubmissionIssue, String),
    /// The judge cannot tell what was handed in. It has the message of the error.
    Unreadable(String),
}

impl Class {
    /// Reads a class's folder or archive, and finds each person's source for each problem.
    pub fn discover(path: &Path, finder: &Finder<'_>) -> Result<Self> {
        let mut class = search::find(path, finder)?;
        class.tell_namesakes_apart();
        class.warn_of_passed_over();
        class.warn_of_unsolved(finder.problems);
        class.warn_of_similar_names();
        Ok(class)
    }

    /// Adds the id to each name that several people have, and sorts the people by name.
    fn tell_namesakes_apart(&mut self) {
        let mut uses: BTreeMap<String, usize> = BTreeMap::new();
        for person in &self.people {
            *uses.entry(person.name.clone()).or_default() += 1;
        }
        for person in self
            .people
            .iter_mut()
            .filter(|person| uses[&person.name] > 1)
        {
            if let Some(id) = &person.hand_in.person_id {
                person.rename(format!("{} ({id})", person.name));
            }
        }
        self.people
            .sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
    }

    /// Names the files that are passed over. One that most people have is no one's second version:
    /// it was handed out, or belongs to a problem that is not being graded.
    fn warn_of_passed_over(&mut self) {
        let mut owners: BTreeMap<String, usize> = BTreeMap::new();
        for person in &self.people {
            for stem in BTreeSet::from_iter(person.passed_over.iter().map(|it| names::stem(it))) {
                *owners.entry(stem).or_default() += 1;
            }
        }
        let most = (self.people.len() / 2).max(1);
        for person in &mut self.people {
            person
                .passed_over
                .retain(|file| is_any_archive(file) || owners[&names::stem(file)] <= most);
            let files = person
                .passed_over
                .iter()
                .map(|file| format!("{}/{}", person.name, spelling(file)));
            if !person.passed_over.is_empty() {
                self.warnings.push(format!(
                    "passed over: {}",
                    text::list(&Vec::from_iter(files), MAX_NAMED)
                ));
            }
        }
    }

    /// Warns of each problem for which none of several people has a source, because its name is
    /// probably wrong.
    fn warn_of_unsolved(&mut self, problems: &[Assignment<'_>]) {
        for (index, problem) in problems.iter().enumerate() {
            let has_source =
                |person: &Person| matches!(person.submissions[index], Submission::Source(..));
            let takes_any_name = self.system.is_some() && problems.len() == 1;
            if self.people.len() > 1 && !takes_any_name && !self.people.iter().any(has_source) {
                self.warnings.push(format!(
                    "nobody has handed in {}.EXT; a problem is named by its folder, \
                     so rename that if the files are called otherwise",
                    problem.name
                ));
            }
        }
    }

    /// Warns of the people whose names differ only in letter case, because they may be one person.
    fn warn_of_similar_names(&mut self) {
        let mut spellings: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        let without_id = self
            .people
            .iter()
            .filter(|it| it.hand_in.person_id.is_none());
        for Person { name, .. } in without_id {
            spellings.entry(name.to_lowercase()).or_default().push(name);
        }
        for names in spellings.values().filter(|names| names.len() > 1) {
            self.warnings.push(format!(
                "{} differ only in letter case, and are graded apart",
                text::list(names, MAX_NAMED)
            ));
        }
    }
}

impl Person {
    /// Returns the program to build for one of the person's chosen sources.
    pub fn program(&self, source: &Location) -> Location {
        match source.path.parent() {
            Some(folder) if self.projects.contains(&source.path) => Location {
                path: folder.to_owned(),
                entry: source
                    .path
                    .file_name()
                    .map(|name| name.to_string_lossy().into_owned()),
                ..source.clone()
            },
            _ => source.clone(),
        }
    }

    /// Gives the person another name, also in the names of their sources.
    fn rename(&mut self, name: String) {
        for submission in &mut self.submissions {
            if let Submission::Source(shown, _) = submission
                && let Some(file) = shown.strip_prefix(&self.name)
            {
                *shown = format!("{name}{file}");
            }
        }
        self.name = name;
    }
}

/// The problems' names in lower case. They must differ, because only the name tells which problem a
/// file is for.
fn distinct_names(problems: &[Assignment<'_>]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for problem in problems {
        let name = problem.name.to_lowercase();
        if names.contains(&name) {
            return Err(Error::input(format!(
                "two problems are named `{name}`, so one file would answer both"
            ))
            .help("name each problem once, or rename one's folder"));
        }
        names.push(name);
    }
    Ok(names)
}

/// A path as text. A name that is not UTF-8 is escaped, so that two such names never become one.
fn spelling(path: &Path) -> String {
    path.to_str().map_or_else(
        || text::visible(path.as_os_str().as_encoded_bytes()),
        text::slashed,
    )
}
