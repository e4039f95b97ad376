//! Chooses the source for each problem in one person's folder.
//!
//! Nothing in the folder is trusted: no link out of it is followed, and only regular files are
//! opened.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::litter::{is_build_product, is_litter};
use judge_base::os::{self, Canonical};
use judge_base::text;
use judge_model::program::{Languages, Location, Precedence};
use judge_model::report::{HandIn, SubmissionIssue};

use super::download::staging::is_any_archive;
use super::{MAX_NAMED, Person, Submission, names, spelling};
use crate::shared::files::{entries, walk_error};

/// How many levels down files are looked for. A zipped Java project needs about ten.
const MAX_DEPTH: usize = 12;

/// The files in one person's folder.
pub struct PersonFolder<'a> {
    person: &'a str,
    pub(super) path: &'a Path,
    /// The canonical path of the folder. The person's sources can import nothing from outside it.
    import_root: PathBuf,
    pub(super) languages: &'a Languages,
    /// Everything in the folder that is not itself a folder, by its path from there. The shallowest
    /// come first.
    pub(super) files: Vec<PathBuf>,
    /// The folders that could not be listed, each with the reason.
    unreadable_folders: Vec<(PathBuf, String)>,
    /// The archives that could not be opened, each with the reason.
    pub(super) closed_archives: BTreeMap<PathBuf, String>,
}

impl<'a> PersonFolder<'a> {
    /// Lists the folder at `path`, which belongs to `person`.
    pub fn read(person: &'a str, path: &'a Path, languages: &'a Languages) -> Result<Self> {
        let import_root = path.canonical()?;
        fs_err::read_dir(path)?;
        let mut files = Vec::new();
        let mut unreadable_folders = Vec::new();
        let inside = |file: &Path| file.strip_prefix(&import_root).unwrap_or(file).to_owned();
        let walk = walkdir::WalkDir::new(&import_root)
            .min_depth(1)
            .max_depth(MAX_DEPTH)
            .sort_by_file_name()
            .into_iter();
        // A person may have run CMake or made an environment in the folder of their own sources.
        let has_source = |folder: &Path| {
            entries(folder)
                .iter()
                .flatten()
                .any(|it| languages.of_file(it).is_some())
        };
        let is_installed = |entry: &walkdir::DirEntry| {
            entry.file_type().is_dir()
                && is_build_product(entry.path())
                && !has_source(entry.path())
        };
        for entry in
            walk.filter_entry(|entry| !is_litter(entry.file_name()) && !is_installed(entry))
        {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => files.push(inside(entry.path())),
                Err(error) => {
                    if let Some(folder) = error.path() {
                        let reason = walk_error(&import_root, &error).to_string();
                        unreadable_folders.push((inside(folder), reason));
                    }
                }
            }
        }
        files.sort_by_key(|file| file.iter().count());
        Ok(Self {
            person,
            path,
            import_root,
            languages,
            files,
            unreadable_folders,
            closed_archives: BTreeMap::new(),
        })
    }

    /// Returns the person of this folder, who has handed in these.
    pub fn person(&self, submissions: Vec<Submission>) -> Person {
        let mut person = Person {
            name: self.person.to_owned(),
            folder: self.import_root.clone(),
            hand_in: HandIn::default(),
            sources: self.sources(),
            submissions,
            projects: Vec::new(),
            passed_over: Vec::new(),
        };
        // The teacher must be able to tell this person from one who handed in nothing.
        if person.lacks_everything() {
            person.passed_over.clone_from(&self.files);
        }
        person
    }

    /// The files that are sources in a known language.
    pub fn sources(&self) -> Vec<PathBuf> {
        let is_sound =
            |file: &&PathBuf| self.is_source(file) && matches!(self.defect(file), Ok(None));
        self.files.iter().filter(is_sound).cloned().collect()
    }

    /// What the person has handed in for `problem`, which is one of `problems`. Their names are in
    /// lower case.
    pub fn submission(
        &self,
        problem: &str,
        problems: &[String],
        warnings: &mut Vec<String>,
    ) -> Submission {
        self.choose(problem, problems, warnings)
            .unwrap_or_else(|error| Submission::Unreadable(error.to_string()))
    }

    /// Like `submission`, but it fails if a file cannot be read.
    fn choose(
        &self,
        problem: &str,
        problems: &[String],
        warnings: &mut Vec<String>,
    ) -> Result<Submission> {
        if let Some((_, reason)) = self
            .unreadable_folders
            .iter()
            .find(|(folder, _)| names::lower(folder) == problem)
        {
            return Err(Error::judge(reason));
        }
        let mut written = Vec::new();
        let mut blank = Vec::new();
        let mut near = Vec::new();
        for file in self.files.iter().map(PathBuf::as_path) {
            let is_exact = self.is_source(file) && names::is_exact(file, problem);
            if is_exact && self.defect(file)?.is_none() {
                if is_blank(&self.path.join(file))? {
                    blank.push(file);
                } else {
                    written.push(file);
                }
            } else if names::is_near(file, self.may_be_misnamed(file), problem, problems) {
                near.push(file);
            }
        }
        // A script such as `maze.sh` beside `maze.cpp` is no second solution.
        let precedence = |file: &Path| self.languages.precedence_of(file);
        let highest = written.iter().copied().filter_map(precedence).max();
        near.extend(written.extract_if(.., |file| precedence(file) < highest));
        if written.is_empty() {
            return Ok(self.nothing_to_judge(problem, problems, &blank, &near));
        }
        let submission = self.one_of(&written, warnings)?;
        // Another version under a name such as `maze (1).cpp` may be the one that was meant.
        near.retain(|file| self.may_be_misnamed(file) && names::is_version(file, problem));
        let passed_over = [blank, near].concat();
        if let Submission::Source(name, _) = &submission
            && !passed_over.is_empty()
        {
            warnings.push(format!(
                "{name} is judged, and not {}",
                self.list(&passed_over)
            ));
        }
        Ok(submission)
    }

    /// Returns the first of these sources, if the others are copies of it. There must be one.
    pub(super) fn one_of(
        &self,
        sources: &[&Path],
        warnings: &mut Vec<String>,
    ) -> Result<Submission> {
        let name = self.show(sources[0]);
        if sources.len() > 1 {
            let digest = |file: &Path| {
                Digest::of_reader(text::cleaned(fs_err::File::open(self.path.join(file))?))
            };
            let first = digest(sources[0])?;
            let listed = self.list(sources);
            for copy in &sources[1..] {
                if digest(copy)? != first {
                    let message = format!("{listed} differ, and only one may be handed in");
                    return Ok(Submission::Unusable(SubmissionIssue::Duplicate, message));
                }
            }
            warnings.push(format!(
                "duplicate: {listed} are the same, so {name} is judged"
            ));
        }
        let location = Location {
            import_root: Some(self.import_root.clone()),
            ..Location::at(&self.path.join(sources[0]))
        };
        Ok(Submission::Source(name, location))
    }

    /// Returns whether there is an archive among the files.
    pub fn has_archive(&self) -> bool {
        self.files.iter().any(|file| is_any_archive(file))
    }

    /// Explains why there is no source. `blank` has the files with the right name and no code, and
    /// `near` has those with nearly the right name.
    pub(super) fn nothing_to_judge(
        &self,
        problem: &str,
        problems: &[String],
        blank: &[&Path],
        near: &[&Path],
    ) -> Submission {
        if !blank.is_empty() {
            let others = if near.is_empty() {
                String::new()
            } else {
                format!("; there is also {}", self.list(near))
            };
            return Submission::Unusable(
                SubmissionIssue::Empty,
                format!("there is no code in {}{others}", self.list(blank)),
            );
        }
        if !near.is_empty() {
            return self.misnamed(problem, near);
        }
        let is_stray = |file: &&Path| {
            !problems
                .iter()
                .any(|other| names::is_near(file, self.may_be_misnamed(file), other, problems))
        };
        let strays: Vec<&Path> = self
            .files
            .iter()
            .map(PathBuf::as_path)
            .filter(is_stray)
            .collect();
        let others = if strays.is_empty() {
            String::new()
        } else {
            format!("; there is {}", self.list(&strays))
        };
        Submission::Unusable(
            SubmissionIssue::Missing,
            format!("there is no {}{others}", self.wanted(problem, &strays)),
        )
    }

    /// Says that these files were found in place of a source for a problem.
    pub(super) fn misnamed(&self, problem: &str, files: &[&Path]) -> Submission {
        let (found, wanted) = (self.list(files), self.wanted(problem, files));
        Submission::Unusable(
            SubmissionIssue::Misnamed,
            format!("found {found}, but no {wanted}"),
        )
    }

    /// Describes the source that is asked for, with the extensions that these files have or hide.
    fn wanted(&self, problem: &str, files: &[&Path]) -> String {
        let right_name = |file: &&Path| {
            let forms = [file.to_path_buf(), file.with_extension("")];
            let source = forms.into_iter().find(|it| self.may_be_misnamed(it))?;
            Some(format!("{problem}.{}", source.extension()?.display()))
        };
        let names = Vec::from_iter(BTreeSet::from_iter(files.iter().filter_map(right_name)));
        match names.is_empty() {
            true => format!("source named like {problem}.cpp or {problem}.py"),
            false => format!("source named {}", names.join(" or ")),
        }
    }

    fn is_source(&self, file: &Path) -> bool {
        self.languages.of_file(file).is_some()
    }

    /// Whether a file could be a solution under the wrong name. A script such as `run.sh` is not.
    pub(super) fn may_be_misnamed(&self, file: &Path) -> bool {
        self.languages.precedence_of(file) > Some(Precedence::Last)
    }

    /// Why a file cannot be a source, whatever its name.
    fn defect(&self, file: &Path) -> Result<Option<&'static str>> {
        let path = self.path.join(file);
        let real = match path.canonical() {
            Err(_) if path.is_symlink() => return Ok(Some("a broken link")),
            real => real?,
        };
        Ok(if !real.starts_with(&self.import_root) {
            Some("a link out of the person's folder")
        } else if path.is_symlink() && !self.is_source(&real) {
            Some("a link to no source")
        } else if !real.is_file() {
            Some("not a regular file")
        } else {
            os::is_compiled(&real).then_some("an executable")
        })
    }

    /// A file's path from the class's folder, as messages show it.
    pub(super) fn show(&self, file: &Path) -> String {
        format!("{}/{}", self.person, spelling(file))
    }

    /// Lists files for a message, each with the reason why it cannot be a source, if there is one.
    pub(super) fn list(&self, files: &[&Path]) -> String {
        let mut descriptions = Vec::new();
        for (index, file) in files.iter().enumerate() {
            let name = self.show(file);
            // The later files are only counted, so they need not be opened.
            descriptions.push(if index >= MAX_NAMED {
                name
            } else if let Some(reason) = self.closed_archives.get(*file) {
                format!("{name} (not opened: {reason})")
            } else if let Ok(Some(defect)) = self.defect(file) {
                format!("{name} ({defect})")
            } else if !self.is_source(file) {
                format!("{name} (in no language that judge knows)")
            } else {
                name
            });
        }
        text::list(&descriptions, MAX_NAMED)
    }
}

/// Whether a file holds nothing but white space.
pub(super) fn is_blank(file: &Path) -> Result<bool> {
    let mut reader = BufReader::new(text::cleaned(fs_err::File::open(file)?));
    loop {
        let chunk = reader.fill_buf()?;
        let length = chunk.len();
        if length == 0 || !chunk.trim_ascii().is_empty() {
            return Ok(length == 0);
        }
        reader.consume(length);
    }
}
