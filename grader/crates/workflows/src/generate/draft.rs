//! Makes the input and the answer of one case, as drafts in a temporary folder.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::text::{self, FromStart};
use judge_engine::build::Program;
use judge_engine::{Engine, Input, PreparedProblem, WorkerThread};
use judge_model::problem::{Case, CaseLine, Problem};
use judge_model::program::Role;

use super::record;

/// Where the input of a case comes from.
pub enum CaseSource<'a> {
    /// A line of problem.toml generates it.
    Line(&'a CaseLine),
    /// The user has put it in the data folder.
    Stored {
        case: &'a Case,
        /// Whether the user has also given its answer, which the reference then leaves alone.
        has_own_answer: bool,
    },
}

/// A case that has been generated or read, and validated.
pub struct DraftedCase {
    pub name: String,
    /// The hash of its input.
    pub digest: Digest,
    /// The hash of the answer that the reference gives, if it was asked.
    pub answer: Option<Digest>,
    /// Why the validator refuses it, if it does.
    pub fault: Option<String>,
    /// Those of its files that are missing or out of date.
    pub updates: Vec<Update>,
}

/// A file of the test data that must be written.
pub struct Update {
    pub path: PathBuf,
    /// The temporary file that has its new content.
    pub draft: PathBuf,
    /// Whether the file is an answer, and not an input.
    pub is_answer: bool,
}

/// The built programs that make the cases of one problem.
pub struct Drafter<'a> {
    prepared: &'a PreparedProblem,
    data_folder: &'a Path,
    draft_folder: &'a Path,
    /// The generators, by the paths of their sources.
    generators: BTreeMap<Option<&'a Path>, Arc<Program>>,
    validator: Option<Arc<Program>>,
    /// The reference, if any answer must be written.
    reference: Option<Arc<Program>>,
}

impl<'a> Drafter<'a> {
    /// Builds the generators, the validator and, if answers are needed, the reference.
    pub fn build(
        engine: &Engine,
        prepared: &'a PreparedProblem,
        data_folder: &'a Path,
        draft_folder: &'a Path,
        needs_answers: bool,
    ) -> Result<Self> {
        let problem = &prepared.problem;
        let reference = match &problem.reference {
            _ if !needs_answers => None,
            Some(reference) => Some(reference),
            None => {
                let message = format!("{} has no reference to write its answers", problem.name);
                return Err(Error::input(message).help("set `reference` in problem.toml"));
            }
        };
        let settings = &problem.generator_settings;
        let generators = record::generators(settings);
        let mut helpers = vec![
            (Role::Validator, settings.validator.as_ref()),
            (Role::Reference, reference),
        ];
        helpers.extend(generators.values().map(|it| (Role::Generator, Some(*it))));
        let mut built = engine.build_helpers(&helpers)?.into_iter();
        Ok(Self {
            prepared,
            data_folder,
            draft_folder,
            validator: built.next().flatten(),
            reference: built.next().flatten(),
            generators: generators.into_keys().zip(built.flatten()).collect(),
        })
    }

    /// Makes and validates one case. An error names the problem and the case.
    pub fn draft_case(
        &self,
        worker: &WorkerThread<'_>,
        source: &CaseSource<'_>,
    ) -> Result<DraftedCase> {
        let name = match source {
            CaseSource::Line(line) => &line.name,
            CaseSource::Stored { case, .. } => &case.name,
        };
        self.draft_named_case(worker, source, name)
            .map_err(|error| error.context(format!("{}: {name}", self.prepared.problem.name)))
    }

    fn draft_named_case(
        &self,
        worker: &WorkerThread<'_>,
        source: &CaseSource<'_>,
        name: &str,
    ) -> Result<DraftedCase> {
        let problem = &self.prepared.problem;
        let input = match source {
            CaseSource::Line(line) => {
                let generator = &self.generators[&line.generator.path()];
                worker.generate(self.prepared, generator, &line.arguments)?
            }
            CaseSource::Stored { case, .. } => {
                let file = fs_err::File::open(&case.input).map_err(Error::input)?;
                Input::of_file(worker, file.file(), problem.task.rules.raw)?
            }
        };
        let group = name.split_once('/').map(|(group, _)| group);
        let fault = match &self.validator {
            Some(validator) => worker.validate(validator, &input, group)?,
            None => None,
        };
        let (mut updates, mut answer) = (Vec::new(), None);
        if fault.is_none() {
            let answer_path = case_file(self.data_folder, name, "out");
            let answer_path = match source {
                CaseSource::Line(_) => {
                    let path = case_file(self.data_folder, name, "in");
                    updates.extend(self.draft_file(input.file(), path, false)?);
                    Some(answer_path)
                }
                CaseSource::Stored {
                    case,
                    has_own_answer,
                } => (!has_own_answer).then(|| case.answer.clone().unwrap_or(answer_path)),
            };
            if let (Some(path), Some(reference)) = (answer_path, &self.reference) {
                let written = worker.answer(self.prepared, reference, &input)?;
                answer = Some(digest(&written, problem)?);
                updates.extend(self.draft_file(&written, path, true)?);
            }
        }
        Ok(DraftedCase {
            name: name.to_owned(),
            digest: digest(input.file(), problem)?,
            answer,
            fault,
            updates,
        })
    }

    /// Copies `content` to a draft, unless the case's file has that content already.
    fn draft_file(&self, content: &File, path: PathBuf, is_answer: bool) -> Result<Option<Update>> {
        let problem = &self.prepared.problem;
        if stored_digest(&path, problem) == Some(digest(content, problem)?) {
            return Ok(None);
        }
        let (mut file, draft) = tempfile::NamedTempFile::new_in(self.draft_folder)?
            .keep()
            .map_err(io::Error::from)?;
        io::copy(&mut FromStart::new(content), &mut file)?;
        Ok(Some(Update {
            path,
            draft,
            is_answer,
        }))
    }
}

/// Returns the path of a case's input or answer.
pub fn case_file(folder: &Path, name: &str, extension: &str) -> PathBuf {
    folder.join(format!("{name}.{extension}"))
}

/// Hashes a file as judging would read it, so that a checkout with CRLF line ends is not out of
/// date.
fn digest(file: &File, problem: &Problem) -> Result<Digest> {
    if problem.task.rules.raw {
        Digest::of_reader(FromStart::new(file))
    } else {
        Digest::of_reader(text::cleaned(FromStart::new(file)))
    }
}

/// Hashes a file of the test data, or returns `None` if it cannot be read.
pub fn stored_digest(path: &Path, problem: &Problem) -> Option<Digest> {
    digest(&File::open(path).ok()?, problem).ok()
}
