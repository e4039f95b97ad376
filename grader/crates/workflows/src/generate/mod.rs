//! Brings a problem's test data in line with the `[cases]` of its problem.toml, or says where it is not.
//!
//! A record beside the data lists the cases that were generated. It is what keeps other cases from being
//! overwritten, and lets a case go when its line does.

mod record;

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::output;
use judge_base::text::{self, FromStart};
use judge_engine::build::Program;
use judge_engine::{Engine, Event, Input, PreparedProblem, WorkerThread};
use judge_model::problem::{Case, CaseLine};
use judge_model::program::Role;
use judge_model::report::CaseResult;
use tempfile::TempDir;

use record::{RECORD, Record, generators, origin};

pub use record::staleness;

/// What was found for one problem. Nothing is written until `apply`.
pub struct GenerationPlan {
    folder: PathBuf,
    /// Holds the new files meanwhile.
    _drafts: TempDir,
    /// Files that are missing or out of date, each with its draft.
    pub updates: Vec<(PathBuf, PathBuf)>,
    /// Generated files whose line is gone.
    pub leftovers: Vec<PathBuf>,
    pub invalid: Vec<String>,
    pub duplicates: Vec<String>,
    /// What is odd, and yet may be meant.
    pub doubts: Vec<String>,
    /// Files that would be overwritten although they were not generated, or have been edited since.
    pub foreign: Vec<PathBuf>,
    pub generated: usize,
    pub others: usize,
    record: String,
}

enum Subject<'a> {
    Line(&'a CaseLine),
    Other(&'a Case),
}

struct Examined {
    name: String,
    digest: Digest,
    fault: Option<String>,
    updates: Vec<(PathBuf, PathBuf)>,
}

struct Surveyor<'a> {
    prepared: &'a PreparedProblem,
    folder: &'a Path,
    drafts: &'a Path,
    generators: BTreeMap<Option<&'a Path>, Arc<Program>>,
    validator: Option<Arc<Program>>,
    reference: Option<Arc<Program>>,
}

pub fn survey(engine: &Engine, prepared: &PreparedProblem) -> Result<GenerationPlan> {
    let (problem, generator_settings) = (&prepared.problem, &prepared.problem.generator_settings);
    let folder = generator_settings.data_folder.clone().ok_or_else(|| {
        Error::input(format!(
            "{} has no problem.toml, so there is nothing to generate it from",
            problem.name
        ))
        .help("`judge new NAME` makes one to start from")
    })?;
    let Record {
        origin: recorded_origin,
        cases: recorded,
    } = Record::read(&folder)?;
    let has_line = |name: &str| {
        generator_settings
            .lines
            .iter()
            .any(|line| line.name == name)
    };
    let is_leftover = |case: &&Case| {
        recorded.get(&case.name).is_some_and(|digest| {
            stored_digest(&case.input, prepared).is_some_and(|now| now.to_string() == *digest)
        })
    };
    let (leftovers, others): (Vec<&Case>, Vec<&Case>) = problem
        .cases
        .iter()
        .filter(|case| !has_line(&case.name))
        .partition(is_leftover);
    let subjects: Vec<Subject<'_>> = generator_settings
        .lines
        .iter()
        .map(Subject::Line)
        .chain(others.iter().copied().map(Subject::Other))
        .collect();

    let drafts = judge_base::cache::private_folder("judge-gen-", &std::env::temp_dir())?;
    let kind = problem.task.kind();
    let can_answer = kind.requires_answers() || problem.reference.is_some();
    let needs_answers = kind.uses_answers()
        && can_answer
        && (!generator_settings.lines.is_empty()
            || others.iter().any(|case| case.answer.is_none()));
    let surveyor = Surveyor::prepare(engine, prepared, &folder, drafts.path(), needs_answers)?;
    engine.tell(Event::Planned(subjects.len()));
    let examined = engine.map(&subjects, |worker, subject| {
        surveyor
            .examine(worker, subject)
            .inspect(|_| engine.tell(Event::Judged(&CaseResult::default())))
    })?;

    let mut first_with: BTreeMap<&Digest, &str> = BTreeMap::new();
    let duplicates = examined.iter().filter_map(|case| {
        let first = *first_with.entry(&case.digest).or_insert(&case.name);
        (first != case.name).then(|| format!("{} has the same input as {first}", case.name))
    });
    let generated = &examined[..generator_settings.lines.len()];
    let origin = origin(generator_settings, engine.builder())?.map(|digest| digest.to_string());
    let is_as_recorded =
        |case: &Examined, digest: &Digest| recorded.get(&case.name) == Some(&digest.to_string());
    let is_foreign = |(case, path): &(&Examined, &PathBuf)| match stored_digest(path, prepared) {
        // An answer follows its input, whoever wrote it.
        Some(_) if path.extension().is_some_and(|end| end == "out") => {
            !recorded.contains_key(&case.name)
        }
        Some(stored) => !is_as_recorded(case, &stored),
        None => false,
    };
    let updated = generated
        .iter()
        .flat_map(|case| case.updates.iter().map(move |(path, _)| (case, path)));
    let named = |is_meant: &dyn Fn(&&Examined) -> bool| {
        let names: Vec<&String> = generated
            .iter()
            .filter(is_meant)
            .map(|case| &case.name)
            .collect();
        (!names.is_empty()).then(|| text::list(&names, 5))
    };
    let is_emptied = |(path, draft): &(PathBuf, PathBuf)| {
        path.extension().is_some_and(|end| end == "out")
            && draft.metadata().is_ok_and(|file| file.len() == 0)
    };
    let doubts = [
        named(&|case| origin == recorded_origin && !is_as_recorded(case, &case.digest)).map(|names| {
            format!("the same generator and arguments made another input for {names}; seed it from its arguments")
        }),
        named(&|case| case.updates.iter().any(is_emptied))
            .map(|names| format!("the reference printed nothing for {names}")),
    ];
    let lines = generated
        .iter()
        .map(|case| format!("{} {}", case.digest, case.name));
    Ok(GenerationPlan {
        duplicates: duplicates.collect(),
        invalid: examined
            .iter()
            .filter_map(|case| {
                Some(format!(
                    "{} is invalid: {}",
                    case.name,
                    case.fault.as_ref()?
                ))
            })
            .collect(),
        doubts: doubts.into_iter().flatten().collect(),
        foreign: updated
            .filter(is_foreign)
            .map(|(_, path)| path.clone())
            .collect(),
        leftovers: leftovers
            .iter()
            .flat_map(|case| ["in", "out"].map(|end| file_of(&folder, &case.name, end)))
            .filter(|path| path.exists())
            .collect(),
        record: origin
            .into_iter()
            .chain(lines)
            .map(|line| line + "\n")
            .collect(),
        generated: generated.len(),
        others: others.len(),
        updates: examined.into_iter().flat_map(|case| case.updates).collect(),
        folder,
        _drafts: drafts,
    })
}

impl GenerationPlan {
    /// The record goes last: if this is cut short, each input is then either as recorded or up to date.
    pub fn apply(&self) -> Result<()> {
        self.leftovers.iter().try_for_each(fs_err::remove_file)?;
        for (path, draft) in &self.updates {
            output::write(path, |out| io::copy(&mut File::open(draft)?, out).map(drop))?;
        }
        let record = self.folder.join(RECORD);
        if std::fs::read_to_string(&record).unwrap_or_default() != self.record {
            output::write(&record, |out| out.write_all(self.record.as_bytes()))?;
        }
        Ok(())
    }
}

fn file_of(folder: &Path, name: &str, extension: &str) -> PathBuf {
    folder.join(format!("{name}.{extension}"))
}

/// Of the file as judging would read it, so that a checkout with CRLF line ends is not out of date.
fn digest(file: &File, prepared: &PreparedProblem) -> Result<Digest> {
    if prepared.problem.task.rules.raw {
        Digest::of_reader(FromStart::new(file))
    } else {
        Digest::of_reader(text::cleaned(FromStart::new(file)))
    }
}

fn stored_digest(path: &Path, prepared: &PreparedProblem) -> Option<Digest> {
    digest(&File::open(path).ok()?, prepared).ok()
}

impl<'a> Surveyor<'a> {
    fn prepare(
        engine: &Engine,
        prepared: &'a PreparedProblem,
        folder: &'a Path,
        drafts: &'a Path,
        needs_answers: bool,
    ) -> Result<Self> {
        let (problem, generator_settings) =
            (&prepared.problem, &prepared.problem.generator_settings);
        let unanswerable = || {
            Error::input(format!(
                "{} has no reference to write its answers",
                problem.name
            ))
            .help("set `reference` in problem.toml")
        };
        let reference = needs_answers
            .then(|| problem.reference.as_ref().ok_or_else(unanswerable))
            .transpose()?;
        let generators = generators(generator_settings);
        let roles = [
            (Role::Validator, generator_settings.validator.as_ref()),
            (Role::Reference, reference),
        ];
        let wanted: Vec<_> = roles
            .into_iter()
            .chain(
                generators
                    .values()
                    .map(|source| (Role::Generator, Some(*source))),
            )
            .collect();
        let mut built = engine.build_helpers(&wanted)?.into_iter();
        let (validator, reference) = (built.next().flatten(), built.next().flatten());
        Ok(Self {
            prepared,
            folder,
            drafts,
            generators: generators.into_keys().zip(built.flatten()).collect(),
            validator,
            reference,
        })
    }

    fn examine(&self, worker: &WorkerThread<'_>, subject: &Subject<'_>) -> Result<Examined> {
        let (Subject::Line(CaseLine { name, .. }) | Subject::Other(Case { name, .. })) = subject;
        self.examine_named(worker, subject, name)
            .map_err(|error| error.context(format!("{}: {name}", self.prepared.problem.name)))
    }

    fn examine_named(
        &self,
        worker: &WorkerThread<'_>,
        subject: &Subject<'_>,
        name: &str,
    ) -> Result<Examined> {
        let (input, answer_path) = match subject {
            Subject::Line(line) => (
                worker.generate(
                    self.prepared,
                    &self.generators[&line.generator.path()],
                    &line.arguments,
                )?,
                Some(file_of(self.folder, name, "out")),
            ),
            Subject::Other(case) => {
                let file = fs_err::File::open(&case.input).map_err(Error::input)?;
                (
                    Input::of_file(worker, file.file(), self.prepared.problem.task.rules.raw)?,
                    case.answer
                        .is_none()
                        .then(|| file_of(self.folder, name, "out")),
                )
            }
        };
        let group = name.split_once('/').map(|(group, _)| group);
        let fault = self
            .validator
            .as_ref()
            .map(|validator| worker.validate(validator, &input, group))
            .transpose()?
            .flatten();
        let mut updates = Vec::new();
        if fault.is_none() {
            if let Subject::Line(_) = subject {
                updates.extend(self.draft(input.file(), file_of(self.folder, name, "in"))?);
            }
            if let (Some(reference), Some(path)) = (&self.reference, answer_path) {
                updates
                    .extend(self.draft(&worker.answer(self.prepared, reference, &input)?, path)?);
            }
        }
        Ok(Examined {
            name: name.to_owned(),
            digest: digest(input.file(), self.prepared)?,
            fault,
            updates,
        })
    }

    /// Sets new content aside if it is not what `path` holds.
    fn draft(&self, content: &File, path: PathBuf) -> Result<Option<(PathBuf, PathBuf)>> {
        if stored_digest(&path, self.prepared) == Some(digest(content, self.prepared)?) {
            return Ok(None);
        }
        let (mut file, draft) = tempfile::NamedTempFile::new_in(self.drafts)?
            .keep()
            .map_err(io::Error::from)?;
        io::copy(&mut FromStart::new(content), &mut file)?;
        Ok(Some((path, draft)))
    }
}
