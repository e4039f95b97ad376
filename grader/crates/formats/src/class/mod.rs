//! Finds who is in a class's folder, and what each of them handed in for each problem.

mod folder;
mod names;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};
use judge_base::text;
use judge_model::problem::Problem;
use judge_model::program::{Languages, Location};
use judge_model::report::SubmissionIssue;

use folder::Folder;

const MAX_NAMED: usize = 6;

pub struct Class {
    pub people: Vec<Person>,
    pub warnings: Vec<String>,
}

pub struct Person {
    pub name: String,
    pub folder: PathBuf,
    /// One for each problem, in their order.
    pub submissions: Vec<Submission>,
}

pub enum Submission {
    /// With its path from the class's folder.
    Source(String, Location),
    Unusable(SubmissionIssue, String),
    /// The judge cannot tell what was handed in.
    Unreadable(String),
}

impl Class {
    pub fn discover(root: &Path, problems: &[Problem], languages: &Languages) -> Result<Self> {
        const LAYOUT: &str =
            "give a folder that holds a folder for each person, as in DIR/ann/maze.cpp";
        if !root.is_dir() {
            return Err(
                Error::input(format!("there is no folder {}", text::path(root))).help(LAYOUT),
            );
        }
        let names = distinct_names(problems)?;
        let mut class = Self {
            people: Vec::new(),
            warnings: Vec::new(),
        };
        let (folders, loose): (Vec<_>, Vec<_>) = judge_base::folder::entries(root)?
            .into_iter()
            .partition(|path| path.is_dir());
        for path in folders {
            let folder_name = path.file_name().unwrap_or_default().to_owned();
            let name = spelling(Path::new(&folder_name));
            let real = path.canonicalize().unwrap_or_else(|_| path.clone());
            if let Some(problem) = problems
                .iter()
                .find(|problem| problem.folder.starts_with(&real))
            {
                class.warnings.push(format!(
                    "{name} holds the problem {}, so it is not graded",
                    problem.name
                ));
                continue;
            }
            class.warnings.extend(
                path.is_symlink()
                    .then(|| format!("{name} is a link to {}", text::path(&real))),
            );
            let folder = Folder::read(&name, &path, languages);
            let submissions = names.iter().map(|problem| match &folder {
                Ok(folder) => folder.submission(problem, &names, &mut class.warnings),
                Err(error) => Submission::Unreadable(error.to_string()),
            });
            class.people.push(Person {
                submissions: submissions.collect(),
                name,
                folder: real,
            });
        }
        if class.people.is_empty() {
            return Err(
                Error::input(format!("{} holds no person's folder", text::path(root))).help(LAYOUT),
            );
        }
        for (index, problem) in problems.iter().enumerate() {
            if class.people.len() > 1
                && !class
                    .people
                    .iter()
                    .any(|person| matches!(person.submissions[index], Submission::Source(..)))
            {
                let name = &problem.name;
                class.warnings.push(format!("nobody has handed in {name}.EXT; a problem is named by its folder, so rename that if the files are called otherwise"));
            }
        }
        let mut spellings: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        class.people.iter().for_each(|person| {
            spellings
                .entry(person.name.to_lowercase())
                .or_default()
                .push(&person.name)
        });
        for names in spellings.values().filter(|names| names.len() > 1) {
            class.warnings.push(format!(
                "{} differ only in letter case, and are graded apart",
                text::list(names, MAX_NAMED)
            ));
        }
        if !loose.is_empty() {
            let loose: Vec<String> = loose.iter().map(|path| text::path(path)).collect();
            class.warnings.push(format!(
                "in no person's folder, so not graded: {}",
                text::list(&loose, MAX_NAMED)
            ));
        }
        Ok(class)
    }
}

/// The problems' names in lower case, which is all that tells their submissions apart.
fn distinct_names(problems: &[Problem]) -> Result<Vec<String>> {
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

/// Names that are not UTF-8 are escaped, so that two of them never become one.
fn spelling(path: &Path) -> String {
    path.to_str().map_or_else(
        || text::visible(path.as_os_str().as_encoded_bytes()),
        str::to_owned,
    )
}
