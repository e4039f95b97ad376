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
    /// The files that may be work, but are not judged.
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
        class.set_aside_common_files(finder.problems);
        class.warn_of_other_names(finder.problems);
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

    /// Sets aside the names that most people have on a file that is passed over. Such a file was
    /// handed out, or belongs to a problem that is not being graded. So it is no one's second
    /// version, and no one's work on the only problem.
    fn set_aside_common_files(&mut self, problems: &[Assignment<'_>]) {
        let mut owners: BTreeMap<String, usize> = BTreeMap::new();
        for person in &self.people {
            for stem in BTreeSet::from_iter(person.passed_over.iter().map(|it| names::stem(it))) {
                *owners.entry(stem).or_default() += 1;
            }
        }
        let most = (self.people.len() / 2).max(1);
        let is_common = |file: &Path| owners.get(&names::stem(file)).is_some_and(|&it| it > most);
        for person in &mut self.people {
            person
                .passed_over
                .retain(|file| is_any_archive(file) || !is_common(file));
            if let ([problem], [Submission::Source(name, source)]) =
                (problems, &person.submissions[..])
                && is_common(&source.path)
                && !names::is_named_for(Path::new(name), &names::lower(problem.name))
            {
                let message = format!(
                    "found {name}, but others have a file of that name beside their work on {}",
                    problem.name
                );
                person.submissions = vec![Submission::Unusable(SubmissionIssue::Misnamed, message)];
            }
        }
    }

    /// Names the sources that are judged although their names do not tell the problem, if most
    /// people's do.
    fn warn_of_other_names(&mut self, problems: &[Assignment<'_>]) {
        let ([problem], Some(_)) = (problems, self.system) else {
            return;
        };
        let submissions = self.people.iter().flat_map(|person| &person.submissions);
        let sources = submissions.filter_map(|submission| match submission {
            Submission::Source(name, source) if !source.may_hold_outputs() => Some(name),
            _ => None,
        });
        let (named, others): (Vec<_>, Vec<_>) = sources
            .partition(|name| names::is_named_for(Path::new(name), &names::lower(problem.name)));
        if !others.is_empty() && named.len() >= others.len() {
            let others = text::list(&others, usize::MAX);
            self.warnings
                .push(format!("judged as {}: {others}", problem.name));
        }
    }

    /// Returns a warning for each person who has files that may be work, but are not judged. It
    /// leaves out the files for which `is_told` is true.
    pub fn passed_over(&self, is_told: impl Fn(&Person, &PathBuf) -> bool) -> Vec<String> {
        let warning = |person: &Person| {
            let files = person.passed_over.iter();
            let files = files.filter(|file| !is_told(person, file));
            let files = Vec::from_iter(files.map(|it| format!("{}/{}", person.name, spelling(it))));
            (!files.is_empty()).then(|| format!("passed over: {}", text::list(&files, MAX_NAMED)))
        };
        self.people.iter().filter_map(warning).collect()
    }

    /// Returns whether the class has worked on these parts of a folder, and not on the `whole`:
    /// nobody has a source with its name, and most who have any have one with a part's.
    pub fn has_worked_on_parts(&self, whole: &str, parts: &[&str]) -> bool {
        let has = |person: &Person, name: &str| {
            let (name, mut sources) = (names::lower(name), person.sources.iter());
            sources.any(|file| names::stem(file) == name)
        };
        let authors = Vec::from_iter(self.people.iter().filter(|it| !it.sources.is_empty()));
        let with_part = authors
            .iter()
            .filter(|person| parts.iter().any(|part| has(person, part)));
        with_part.count() * 2 > authors.len() && !authors.iter().any(|person| has(person, whole))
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
    /// Returns whether there are problems, and nothing looks meant for any of them.
    fn lacks_everything(&self) -> bool {
        let is_missing =
            |it: &Submission| matches!(it, Submission::Unusable(SubmissionIssue::Missing, _));
        !self.submissions.is_empty() && self.submissions.iter().all(is_missing)
    }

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
