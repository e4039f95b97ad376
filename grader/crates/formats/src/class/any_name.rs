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

use super::folder::{PersonFolder, is_blank};
use super::{MAX_NAMED, Submission, names};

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
        warnings: &mut Vec<String>,
    ) -> Result<Option<Submission>> {
        let sources = self.sources();
        let mut meant: Vec<&Path> = sources.iter().map(PathBuf::as_path).collect();
        if meant.iter().any(|file| names::stem(file) == problem) {
            meant.retain(|file| names::stem(file) == problem);
        } else if problems.len() > 1 {
            meant.retain(|file| names::lies_in(file, problem));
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
        let programs = self.programs_among(&written)?;
        self.one_of(
            if programs.is_empty() {
                &written
            } else {
                &programs
            },
            warnings,
        )
        .map(Some)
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
            super::download::staging::is_any_archive(file)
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
