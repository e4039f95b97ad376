//! Walks through a class's folder or archive, and gives each person a folder to choose sources
//! from.

use std::path::{Path, PathBuf};

use judge_base::cache::Draft;
use judge_base::error::{Error, ErrorKind, Result};
use judge_base::os::Canonical;
use judge_base::text;
use judge_model::report::{HandIn, SubmissionIssue};

use super::download::staging::{Attempts, open_archives};
use super::download::{Download, System};
use super::folder::PersonFolder;
use super::{Class, Finder, MAX_NAMED, Person, Submission, distinct_names, names, spelling};
use crate::error::{LoadCause, LoadError};
use crate::shared::archive::{self, Limits};
use crate::shared::files::entries;

const LAYOUT: &str = "give a course system's download, or a folder that holds a folder for each \
    person, as in DIR/ann/maze.cpp";
/// How many folders may be wrapped around a download.
const MAX_WRAPPERS: usize = 3;

/// The state of one search.
struct Search<'a> {
    finder: &'a Finder<'a>,
    /// The problems' names in lower case.
    names: Vec<String>,
    people: Vec<Person>,
    warnings: Vec<String>,
    copies: Option<Draft>,
}

/// Returns the class at `path`, with its people in no particular order.
pub fn find(path: &Path, finder: &Finder<'_>) -> Result<Class> {
    if !path.is_dir() && !archive::is_archive(path) {
        let message = match path.exists() {
            true => format!("{} is neither a folder nor a zip archive", text::path(path)),
            false => format!("there is no folder {}", text::path(path)),
        };
        return Err(LoadError::new(LoadCause::Missing, path, message)
            .help(LAYOUT)
            .into());
    }
    let mut search = Search {
        finder,
        names: distinct_names(finder.problems)?,
        people: Vec::new(),
        warnings: Vec::new(),
        copies: None,
    };
    let root = if path.is_dir() {
        path.to_owned()
    } else {
        search.unpack(path)?
    };
    let (system, others) = match download_in(&root)? {
        Some(Download {
            system,
            people,
            others,
        }) => {
            for uploads in people {
                search.add_from_download(Attempts::of(uploads), system)?;
            }
            (Some(system), others)
        }
        None => (None, entries(&root)?),
    };
    let (folders, loose): (Vec<_>, Vec<_>) = others.into_iter().partition(|path| path.is_dir());
    for folder in &folders {
        search.add_from_folder(folder);
    }
    if search.people.is_empty() {
        let error = LoadError::about(LoadCause::Missing, path, "holds no person's folder");
        return Err(error.help(LAYOUT).into());
    }
    if !loose.is_empty() {
        let shown =
            |file: &PathBuf| text::path(&path.join(file.strip_prefix(&root).unwrap_or(file)));
        let listed = text::list(&Vec::from_iter(loose.iter().map(shown)), MAX_NAMED);
        search
            .warnings
            .push(format!("in no person's folder, so not graded: {listed}"));
    }
    Ok(Class {
        people: search.people,
        warnings: search.warnings,
        system,
        _copies: search.copies,
    })
}

/// Returns the only entry of a folder, if that is a folder.
fn only_folder(folder: &Path) -> Result<Option<PathBuf>> {
    let mut all = entries(folder)?;
    Ok(all.pop().filter(|last| all.is_empty() && last.is_dir()))
}

/// Recognises a download, which unpacking may have wrapped in folders.
fn download_in(root: &Path) -> Result<Option<Download>> {
    let mut folder = root.to_owned();
    for _ in 0..MAX_WRAPPERS {
        if let Some(download) = Download::recognise(&folder)? {
            return Ok(Some(download));
        }
        match only_folder(&folder)?.filter(|inner| entries(inner).is_ok()) {
            Some(inner) => folder = inner,
            None => break,
        }
    }
    Ok(None)
}

impl Search<'_> {
    /// Returns a path at which a folder of copies can be made.
    fn place_for(&mut self, name: &str) -> Result<PathBuf> {
        let copies = match &mut self.copies {
            Some(copies) => copies,
            none => none.insert(self.finder.cache.draft()?),
        };
        Ok(copies.path().join(name))
    }

    /// Unpacks a class's archive, and returns the folder that holds the people's.
    fn unpack(&mut self, path: &Path) -> Result<PathBuf> {
        let root = self.place_for("class")?;
        let mut limits = Limits {
            is_strangers: true,
            ..Limits::PACKAGE
        };
        archive::extract(path, &root, &mut limits, self.finder.cancel)?;
        let Some(inner) = only_folder(&root)? else {
            return Ok(root);
        };
        // The only folder is either the class's own, or that of its only person.
        let is_work = |entry: &PathBuf| self.names.contains(&names::stem(entry));
        let inside = entries(&inner)?;
        let is_class = inside.iter().any(|entry| entry.is_dir()) && !inside.iter().any(is_work);
        Ok(if is_class { inner } else { root })
    }

    /// Returns the outputs or the rightly named source that a folder has for the problem with this
    /// name.
    fn exact(
        &self,
        folder: &PersonFolder<'_>,
        problem: &str,
        warnings: &mut Vec<String>,
    ) -> Submission {
        let mut problems = self.names.iter().zip(self.finder.problems);
        let takes_outputs = problems.any(|(name, it)| name == problem && it.takes_outputs);
        let outputs = takes_outputs.then(|| folder.outputs(problem, self.names.len() == 1));
        outputs
            .flatten()
            .unwrap_or_else(|| folder.submission(problem, &self.names, warnings))
    }

    /// Adds the person of a folder, unless the folder holds a problem.
    fn add_from_folder(&mut self, path: &Path) {
        let name = spelling(Path::new(path.file_name().unwrap_or_default()));
        let real = path.canonical().unwrap_or_else(|_| path.to_owned());
        let mut problems = self.finder.problems.iter();
        if let Some(problem) = problems.find(|it| it.folder.is_some_and(|it| it.starts_with(&real)))
        {
            let problem = problem.name;
            self.warnings.push(format!(
                "{name} holds the problem {problem}, so it is not graded"
            ));
            return;
        }
        if path.is_symlink() {
            self.warnings
                .push(format!("{name} is a link to {}", text::path(&real)));
        }
        let mut warnings = Vec::new();
        let person = match PersonFolder::read(&name, path, self.finder.languages) {
            Ok(folder) => {
                let choose = |problem: &String| self.exact(&folder, problem, &mut warnings);
                let submissions = self.names.iter().map(choose).collect();
                folder.person(submissions)
            }
            Err(error) => self.unreadable(&name, real, &error),
        };
        self.warnings.append(&mut warnings);
        self.people.push(person);
    }

    /// Adds one person of a download. It fails only if the machine does, or the search is
    /// cancelled.
    fn add_from_download(&mut self, attempts: Attempts, system: System) -> Result<()> {
        let mut person = match self.read_attempts(&attempts, system) {
            Ok(person) => person,
            Err(error) if matches!(error.kind, ErrorKind::Storage | ErrorKind::Cancelled) => {
                return Err(error);
            }
            Err(error) => self.unreadable(&attempts.name, PathBuf::new(), &error),
        };
        person.hand_in = attempts.hand_in;
        self.people.push(person);
        Ok(())
    }

    fn read_attempts(&mut self, attempts: &Attempts, system: System) -> Result<Person> {
        let (name, languages) = (&attempts.name, self.finder.languages);
        let copy = |search: &mut Self| {
            let path = search.place_for(&search.people.len().to_string())?;
            attempts.copy(&path, system, &search.names).map(|()| path)
        };
        let mut path = match attempts.only_folder() {
            Some(folder) => folder.to_owned(),
            None => copy(self)?,
        };
        // A rightly named source that lies open counts, whatever an archive beside it holds.
        let open = PersonFolder::read(name, &path, languages)?;
        let is_found = |problem: &String| {
            matches!(
                self.exact(&open, problem, &mut Vec::new()),
                Submission::Source(..)
            )
        };
        let is_complete = !self.names.is_empty() && self.names.iter().all(is_found);
        let mut closed_archives = Default::default();
        if open.has_archive() && !is_complete {
            if attempts.only_folder().is_some() {
                path = copy(self)?;
            }
            closed_archives = open_archives(&path, self.finder.cancel)?;
        }
        let mut folder = PersonFolder::read(name, &path, languages)?;
        folder.closed_archives = closed_archives;

        let replaced = attempts.replaced_files();
        let mut submissions = Vec::new();
        for (problem, assignment) in self.names.iter().zip(self.finder.problems) {
            let mut warnings = Vec::new();
            let mut submission = self.exact(&folder, problem, &mut warnings);
            let looks_further = match &submission {
                Submission::Unusable(issue, _) => {
                    matches!(issue, SubmissionIssue::Missing | SubmissionIssue::Misnamed)
                }
                Submission::Source(_, source) => {
                    self.names.len() == 1
                        && !assignment.has_grader
                        && folder.is_module(&source.path)?
                }
                Submission::Unreadable(_) => false,
            };
            if looks_further {
                let further = folder.choose_by_any_name(
                    problem,
                    &self.names,
                    assignment.has_grader,
                    &mut warnings,
                )?;
                submission = further.unwrap_or(submission);
            }
            self.warnings.append(&mut warnings);
            submissions.push(folder.doubt(submission, problem, &self.names, &replaced));
        }
        let mut person = folder.person(submissions);
        let sources = person.sources.iter().map(PathBuf::as_path);
        let sources = Vec::from_iter(sources.filter(|file| folder.may_be_misnamed(file)));
        if !person.lacks_everything() {
            person.passed_over = folder.passed_over(&person, &self.names)?;
        } else if !sources.is_empty() {
            // They were handed in for this assignment, so they are meant for some problem of it.
            let misnamed = |problem: &String| folder.misnamed(problem, &sources);
            person = folder.person(self.names.iter().map(misnamed).collect());
        }
        for submission in &person.submissions {
            if let Submission::Source(_, location) = submission
                && folder.is_project(&location.path, &person.sources)?
            {
                person.projects.push(location.path.clone());
            }
        }
        Ok(person)
    }

    /// Returns a person whose files cannot be listed.
    fn unreadable(&self, name: &str, folder: PathBuf, error: &Error) -> Person {
        Person {
            name: name.to_owned(),
            folder,
            hand_in: HandIn::default(),
            sources: Vec::new(),
            projects: Vec::new(),
            passed_over: Vec::new(),
            submissions: self
                .names
                .iter()
                .map(|_| Submission::Unreadable(error.to_string()))
                .collect(),
        }
    }
}
