//! One person's folder. Nothing in it is trusted: no link out of it is followed, and only regular files are opened.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::litter::is_litter;
use judge_base::text;
use judge_model::program::{ELF, Languages, Location};
use judge_model::report::SubmissionIssue;

use super::{MAX_NAMED, Submission, names, spelling};

/// How many levels down misplaced files are looked for.
const DEEPEST: usize = 5;

pub struct Folder<'a> {
    person: &'a str,
    path: &'a Path,
    /// Canonical.
    import_root: PathBuf,
    languages: &'a Languages,
    /// From the folder: all but the folders that could be listed.
    files: Vec<PathBuf>,
    /// The folders that could not be listed, each with the reason.
    closed: Vec<(PathBuf, String)>,
}

impl<'a> Folder<'a> {
    pub fn read(person: &'a str, path: &'a Path, languages: &'a Languages) -> Result<Self> {
        let import_root = fs_err::canonicalize(path)?;
        fs_err::read_dir(path)?;
        let (mut files, mut closed) = (Vec::new(), Vec::new());
        let inside = |file: &Path| file.strip_prefix(&import_root).unwrap_or(file).to_owned();
        let walk = walkdir::WalkDir::new(&import_root)
            .min_depth(1)
            .max_depth(DEEPEST)
            .sort_by_file_name()
            .into_iter();
        for entry in walk.filter_entry(|entry| !is_litter(entry.file_name())) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => files.push(inside(entry.path())),
                Err(error) => closed.extend(
                    error
                        .path()
                        .map(|folder| (inside(folder), error.to_string())),
                ),
            }
        }
        files.sort_by_key(|file| file.iter().count());
        Ok(Self {
            person,
            path,
            import_root,
            languages,
            files,
            closed,
        })
    }

    /// `problem` is one of `problems`, which are in lower case.
    pub fn submission(
        &self,
        problem: &str,
        problems: &[String],
        warnings: &mut Vec<String>,
    ) -> Submission {
        self.choose(problem, problems, warnings)
            .unwrap_or_else(|error| Submission::Unreadable(error.to_string()))
    }

    fn choose(
        &self,
        problem: &str,
        problems: &[String],
        warnings: &mut Vec<String>,
    ) -> Result<Submission> {
        if let Some((_, reason)) = self
            .closed
            .iter()
            .find(|(folder, _)| names::lower(folder) == problem)
        {
            return Err(Error::judge(reason));
        }
        let (mut written, mut blank, mut near) = (Vec::new(), Vec::new(), Vec::new());
        for file in self.files.iter().map(PathBuf::as_path) {
            let is_source = self.is_source(file);
            if is_source && names::is_exact(file, problem) && self.defect(file)?.is_none() {
                if is_blank(&self.path.join(file))? {
                    &mut blank
                } else {
                    &mut written
                }
                .push(file);
            } else if names::is_near(file, is_source, problem, problems) {
                near.push(file);
            }
        }
        let Some((&chosen, copies)) = written.split_first() else {
            return Ok(self.nothing_to_judge(problem, problems, &blank, &near));
        };
        let name = self.show(chosen);
        if !copies.is_empty() {
            let digest = |file: &&Path| {
                Digest::of_reader(text::cleaned(fs_err::File::open(self.path.join(file))?))
            };
            let digests: Vec<Digest> = written.iter().map(digest).collect::<Result<_>>()?;
            if digests.iter().any(|digest| *digest != digests[0]) {
                let message = format!(
                    "{} differ, and only one may be handed in",
                    self.list(&written)
                );
                return Ok(Submission::Unusable(SubmissionIssue::Duplicate, message));
            }
            warnings.push(format!(
                "duplicate: {} are the same, so {name} is judged",
                self.list(&written)
            ));
        }
        // Another version under a name such as `maze (1).cpp` may be the one that was meant.
        blank.extend(
            near.into_iter()
                .filter(|file| self.is_source(file) && names::is_version(file, problem)),
        );
        warnings.extend(
            (!blank.is_empty()).then(|| format!("{name} is judged, and not {}", self.list(&blank))),
        );
        Ok(Submission::Source(
            name,
            Location {
                import_root: Some(self.import_root.clone()),
                ..Location::at(&self.path.join(chosen))
            },
        ))
    }

    fn nothing_to_judge(
        &self,
        problem: &str,
        problems: &[String],
        blank: &[&Path],
        near: &[&Path],
    ) -> Submission {
        let wanted = format!("source named like {problem}.cpp or {problem}/{problem}.py");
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
            return Submission::Unusable(
                SubmissionIssue::Misnamed,
                format!("found {}, but no {wanted}", self.list(near)),
            );
        }
        let is_stray = |file: &&Path| {
            !problems
                .iter()
                .any(|other| names::is_near(file, self.is_source(file), other, problems))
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
            format!("there is no {wanted}{others}"),
        )
    }

    fn is_source(&self, file: &Path) -> bool {
        self.languages.of_file(file).is_some()
    }

    /// Why a file cannot be a source, whatever its name.
    fn defect(&self, file: &Path) -> Result<Option<&'static str>> {
        let path = self.path.join(file);
        let real = match fs_err::canonicalize(&path) {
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
            text::starts_with(&real, ELF).then_some("an executable")
        })
    }

    fn show(&self, file: &Path) -> String {
        format!("{}/{}", self.person, spelling(file))
    }

    fn list(&self, files: &[&Path]) -> String {
        let describe =
            |(index, file): (usize, &&Path)| match (index < MAX_NAMED).then(|| self.defect(file)) {
                Some(Ok(Some(defect))) => format!("{} ({defect})", self.show(file)),
                Some(_) if !self.is_source(file) => {
                    format!("{} (in no language that judge knows)", self.show(file))
                }
                _ => self.show(file),
            };
        text::list(
            &files.iter().enumerate().map(describe).collect::<Vec<_>>(),
            MAX_NAMED,
        )
    }
}

fn is_blank(file: &Path) -> Result<bool> {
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
