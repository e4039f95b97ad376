//! Finds who is in a class's folder, and what each of them handed in for each problem.

mod folder;
mod names;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use judge_base::cache::Cache;
use judge_base::cancel::CancelToken;
use judge_base::error::{Error, Result};
use judge_base::text;
use judge_model::program::{Languages, Location};
use judge_model::report::{HandIn, SubmissionIssue};

use crate::error::{LoadCause, LoadError};
use crate::shared::files::entries;
use folder::PersonFolder;

/// The most files or people that one message names.
const MAX_NAMED: usize = 6;

/// The people in a class's folder, with what they have handed in.
pub struct Class {
    /// The people, in the natural order of their folders' names.
    pub people: Vec<Person>,
    /// What the teacher should know about the folder, such as files that are not graded.
    pub warnings: Vec<String>,
}

/// A problem for which people hand in work.
pub struct Assignment<'a> {
    /// The name of the problem, which is the stem that its sources should have.
    pub name: &'a str,
    /// The folder of the problem, if it has one. It may lie among the people's, and is no person.
    pub folder: Option<&'a Path>,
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

/// One member of a class, who has a folder in the class's folder.
pub struct Person {
    /// The name of the person's folder.
    pub name: String,
    /// The canonical path of the person's folder.
    pub folder: PathBuf,
    /// What a course system's download tells of the person and their work.
    pub hand_in: HandIn,
    /// Every source in the folder, whatever its name, by its path from there.
    pub sources: Vec<PathBuf>,
    /// What the person has handed in for each problem, in the order of the problems.
    pub submissions: Vec<Submission>,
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
    /// Reads a class's folder, which holds one folder for each person, and finds each one's source
    /// for each problem.
    pub fn discover(root: &Path, finder: &Finder<'_>) -> Result<Self> {
        let Finder {
            problems,
            languages,
            ..
        } = *finder;
        const LAYOUT: &str =
            "give a folder that holds a folder for each person, as in DIR/ann/maze.cpp";
        if !root.is_dir() {
            let message = format!("there is no folder {}", text::path(root));
            return Err(LoadError::new(LoadCause::Missing, root, message)
                .help(LAYOUT)
                .into());
        }
        let names = distinct_names(problems)?;
        let mut class = Self {
            people: Vec::new(),
            warnings: Vec::new(),
        };
        let (folders, loose): (Vec<_>, Vec<_>) =
            entries(root)?.into_iter().partition(|path| path.is_dir());
        for folder in &folders {
            class.add_person(folder, problems, &names, languages);
        }
        if class.people.is_empty() {
            let error = LoadError::about(LoadCause::Missing, root, "holds no person's folder");
            return Err(error.help(LAYOUT).into());
        }
        class.warn_of_unsolved(problems);
        class.warn_of_similar_names();
        if !loose.is_empty() {
            let loose: Vec<String> = loose.iter().map(|path| text::path(path)).collect();
            let listed = text::list(&loose, MAX_NAMED);
            class
                .warnings
                .push(format!("in no person's folder, so not graded: {listed}"));
        }
        Ok(class)
    }

    /// Adds the person of a folder, unless the folder holds a problem. `names` are the problems'
    /// names in lower case.
    fn add_person(
        &mut self,
        path: &Path,
        problems: &[Assignment<'_>],
        names: &[String],
        languages: &Languages,
    ) {
        let name = spelling(Path::new(path.file_name().unwrap_or_default()));
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if let Some(problem) = problems.iter().find(|problem| {
            problem
                .folder
                .is_some_and(|folder| folder.starts_with(&real))
        }) {
            self.warnings.push(format!(
                "{name} holds the problem {}, so it is not graded",
                problem.name
            ));
            return;
        }
        if path.is_symlink() {
            self.warnings
                .push(format!("{name} is a link to {}", text::path(&real)));
        }
        let folder = PersonFolder::read(&name, path, languages);
        let submissions = names.iter().map(|problem| match &folder {
            Ok(folder) => folder.submission(problem, names, &mut self.warnings),
            Err(error) => Submission::Unreadable(error.to_string()),
        });
        let submissions = submissions.collect();
        let sources = folder.map(|folder| folder.sources()).unwrap_or_default();
        self.people.push(Person {
            name,
            folder: real,
            hand_in: HandIn::default(),
            sources,
            submissions,
        });
    }

    /// Warns of each problem for which none of several people has a source, because its name is
    /// probably wrong.
    fn warn_of_unsolved(&mut self, problems: &[Assignment<'_>]) {
        for (index, problem) in problems.iter().enumerate() {
            let has_source =
                |person: &Person| matches!(person.submissions[index], Submission::Source(..));
            if self.people.len() > 1 && !self.people.iter().any(has_source) {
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
        for Person { name, .. } in &self.people {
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
        str::to_owned,
    )
}
