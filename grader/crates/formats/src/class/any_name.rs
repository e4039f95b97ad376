//! Chooses a source in a course system's download, where nobody told the class how to name it.
//!
//! A source is chosen only if no other could be meant.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_base::text;
use judge_model::program::{Language, java};
use judge_model::report::SubmissionIssue;

use super::download::staging::is_any_archive;
use super::folder::{PersonFolder, is_blank};
use super::{MAX_NAMED, Person, Submission, names};

/// How much of a source is read to tell a program from a module.
const MAX_READ_BYTES: u64 = 1 << 20;
/// The most sources that are read to find the one program among them.
const MAX_READ_SOURCES: usize = 200;

impl PersonFolder<'_> {
    /// Looks further for a source, when none has exactly the name that is asked for. Returns `None`
    /// if nothing else could be the work on `problem`.
    pub(super) fn choose_by_any_name(
        &self,
        problem: &str,
        problems: &[String],
        has_grader: bool,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Submission>> {
        let sources = self.sources();
        let mut meant: Vec<&Path> = sources.iter().map(PathBuf::as_path).collect();
        let is_named = |file: &Path| names::stem(file) == problem;
        if problems.len() > 1 {
            let has_named = meant.iter().any(|file| is_named(file));
            meant.retain(|file| {
                if has_named {
                    is_named(file)
                } else {
                    names::lies_in(file, problem)
                }
            });
        }
        let precedence = |file: &Path| self.languages.precedence_of(file);
        let highest = meant.iter().copied().filter_map(precedence).max();
        meant.retain(|file| precedence(file) == highest);

        let (mut written, mut blank) = (Vec::new(), Vec::new());
        for file in meant {
            match is_blank(&self.path.join(file))? {
                true => blank.push(file),
                false => written.push(file),
            }
        }
        if written.is_empty() {
            return Ok(
                (!blank.is_empty()).then(|| self.nothing_to_judge(problem, problems, &blank, &[]))
            );
        }
        let mut programs = if has_grader {
            Vec::new()
        } else {
            self.programs_among(&written)?
        };
        if programs.is_empty() {
            programs = written;
        }
        // The right name decides, unless it lies deeper than another program, as `old/maze.py`
        // does.
        let least_depth = programs.iter().map(|file| file.iter().count()).min();
        if programs
            .iter()
            .any(|file| is_named(file) && Some(file.iter().count()) == least_depth)
        {
            programs.retain(|file| is_named(file));
        }
        self.one_of(&programs, warnings).map(Some)
    }

    /// Returns whether a source has no entry point of its own, and only serves another program.
    pub(super) fn is_module(&self, source: &Path) -> Result<bool> {
        let file = source.strip_prefix(self.path).unwrap_or(source);
        let Some(language) = self.languages.of_file(file) else {
            return Ok(false);
        };
        let sources = self.sources();
        let programs =
            self.programs_among(&Vec::from_iter(sources.iter().map(PathBuf::as_path)))?;
        Ok(programs.len() == 1
            && programs[0] != file
            && !language.has_main(&self.code_of(file, language)?))
    }

    /// Returns the files that may be work, but that no submission has: other programs, archives
    /// that were not opened, and files such as `maze.py.txt`. Nothing is passed over if nothing is
    /// judged, because the messages name the files then.
    pub(super) fn passed_over(&self, person: &Person, problems: &[String]) -> Result<Vec<PathBuf>> {
        let mut judged = Vec::new();
        let mut has_empty = false;
        for submission in &person.submissions {
            match submission {
                Submission::Source(_, location) => {
                    judged.extend(location.path.strip_prefix(self.path))
                }
                Submission::Unusable(issue, _) => has_empty |= *issue == SubmissionIssue::Empty,
                Submission::Unreadable(_) => {}
            }
        }
        if judged.is_empty() && !has_empty {
            return Ok(Vec::new());
        }
        let sources = person
            .sources
            .iter()
            .map(PathBuf::as_path)
            .filter(|file| self.may_be_misnamed(file));
        let mut files = self.programs_among(&Vec::from_iter(sources))?;
        let is_disguised = |file: &Path| {
            self.languages.of_file(file).is_none() && self.may_be_misnamed(&file.with_extension(""))
        };
        files.extend(
            self.files
                .iter()
                .map(PathBuf::as_path)
                .filter(|file| is_any_archive(file) || is_disguised(file)),
        );
        let mut passed_over = Vec::new();
        for file in files
            .into_iter()
            .filter(|file| !judged.iter().any(|it| file.starts_with(it)))
        {
            let is_a_blank_answer = problems.contains(&names::stem(file))
                && self.path.join(file).is_file()
                && is_blank(&self.path.join(file))?;
            if !is_a_blank_answer {
                passed_over.push(file.to_owned());
            }
        }
        Ok(passed_over)
    }

    /// Returns the sources that are neither unit tests nor modules of the others.
    fn programs_among<'f>(&self, files: &[&'f Path]) -> Result<Vec<&'f Path>> {
        if files.len() == 1 || files.len() > MAX_READ_SOURCES {
            return Ok(files.to_vec());
        }
        let mut candidates = Vec::new();
        let mut imported = BTreeSet::new();
        for &file in files.iter().filter(|file| !names::is_unit_test(file)) {
            let Some(language) = self.languages.of_file(file) else {
                continue;
            };
            let code = self.code_of(file, language)?;
            let is_script = language.is_script();
            let mut imports = language.imports(&code).join(" ").to_lowercase();
            // A Java module may have a `main` for its own tests.
            if java::is_java(file) {
                imports = Vec::from_iter(java::possible_sources(&code))
                    .join(" ")
                    .to_lowercase();
            }
            let words = imports.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-');
            let own = names::stem(file);
            imported.extend(words.filter(|word| *word != own).map(str::to_owned));
            if is_script || language.has_main(&code) {
                candidates.push((file, is_script || java::is_java(file)));
            }
        }
        // What lies in the folder of an imported package is a module too.
        let is_imported = |file: &Path| {
            let package = file.parent().and_then(Path::file_name).map(names::lower);
            let is_shallowest = files
                .iter()
                .all(|it| it.iter().count() >= file.iter().count());
            imported.contains(&names::stem(file))
                || (!is_shallowest && package.is_some_and(|it| imported.contains(&it)))
        };
        candidates.retain(|&(file, may_be_module)| !(may_be_module && is_imported(file)));
        Ok(candidates.into_iter().map(|(file, _)| file).collect())
    }

    /// Returns whether a source must be linked with the others in its folder, as `main.c` with
    /// `list.c`. That is so if there are others, and none of them is a program of its own.
    pub(super) fn is_project(&self, source: &Path, sources: &[PathBuf]) -> Result<bool> {
        let file = source.strip_prefix(self.path).unwrap_or(source);
        let (Some(language), Some(folder)) = (self.languages.of_file(file), file.parent()) else {
            return Ok(false);
        };
        let is_beside = |other: &&PathBuf| {
            *other != file && other.starts_with(folder) && self.may_be_misnamed(other)
        };
        let others: Vec<&PathBuf> = sources.iter().filter(is_beside).collect();
        if language.is_script() || java::is_java(file) || others.len() > MAX_READ_SOURCES {
            return Ok(false);
        }
        for other in &others {
            if !language.is_source(other) || language.has_main(&self.code_of(other, language)?) {
                return Ok(false);
            }
        }
        // In C and C++, a source that serves another has a header. One that has none is a leftover.
        let has_header = |other: &&PathBuf| {
            self.files
                .iter()
                .any(|it| language.is_header(it) && it.file_stem() == other.file_stem())
        };
        Ok(!others.is_empty() && (!language.has_headers() || others.iter().all(has_header)))
    }

    /// Returns the start of a source, without its comments.
    fn code_of(&self, file: &Path, language: &Language) -> Result<String> {
        let mut bytes = Vec::new();
        let source = text::cleaned(fs_err::File::open(self.path.join(file))?);
        source.take(MAX_READ_BYTES).read_to_end(&mut bytes)?;
        Ok(language.without_comments(&bytes))
    }

    /// Turns `missing` into `misnamed` if the work may be where judge has not looked: in an archive
    /// that stayed closed, or in one of the `replaced` files of an earlier attempt.
    pub(super) fn doubt(
        &self,
        submission: Submission,
        problem: &str,
        problems: &[String],
        replaced: &[PathBuf],
    ) -> Submission {
        let Submission::Unusable(SubmissionIssue::Missing, missing) = &submission else {
            return submission;
        };
        let may_be_meant = |file: &&PathBuf| {
            is_any_archive(file)
                || (self.may_be_misnamed(file)
                    && (problems.len() == 1 || names::is_near(file, true, problem, problems)))
        };
        let earlier: Vec<String> = replaced
            .iter()
            .filter(may_be_meant)
            .map(|it| self.show(it))
            .collect();
        let message = if !self.closed_archives.is_empty() {
            let closed: Vec<&Path> = self.closed_archives.keys().map(PathBuf::as_path).collect();
            format!("found {}", self.list(&closed))
        } else if !earlier.is_empty() {
            format!(
                "{missing}; only an earlier attempt has {}",
                text::list(&earlier, MAX_NAMED)
            )
        } else {
            return submission;
        };
        Submission::Unusable(SubmissionIssue::Misnamed, message)
    }
}
