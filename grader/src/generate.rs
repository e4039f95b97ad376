//! Brings a problem's test data in line with the `[cases]` of its problem.toml, or says where it is not.
//!
//! A record beside the data lists the cases that were generated. It is what keeps other cases from being
//! overwritten, and lets a case go when its line does.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use crate::cache::Digest;
use crate::engine::{Engine, Event, Input, Slot, Task};
use crate::error::{Error, Result};
use crate::output;
use crate::problem::{Case, CaseLine, Making, Problem};
use crate::program::{Builder, Program, Source};
use crate::report::CaseResult;
use crate::text::{self, FromStart};

/// A line with the hash of the generators and their arguments. Then one for each generated case: the hash of its
/// input, a space, and its name.
const RECORD: &str = ".generated";

/// What was found for one problem. Nothing is written until `apply`.
pub struct Survey {
    folder: PathBuf,
    /// Holds the new files meanwhile.
    _drafts: TempDir,
    /// Files that are missing or out of date, each with its draft.
    pub updates: Vec<(PathBuf, PathBuf)>,
    /// Generated files whose line is gone.
    pub leftovers: Vec<PathBuf>,
    pub invalid: Vec<String>,
    pub duplicates: Vec<String>,
    /// Files that would be overwritten although they were not generated.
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
    task: &'a Task,
    folder: &'a Path,
    drafts: &'a Path,
    generators: BTreeMap<Option<&'a Path>, Arc<Program>>,
    validator: Option<Arc<Program>>,
    reference: Option<Arc<Program>>,
}

pub fn survey(engine: &Engine, task: &Task) -> Result<Survey> {
    let (problem, making) = (&task.problem, &task.problem.making);
    let folder = making.data_folder.clone().ok_or_else(|| {
        Error::input(format!("{} has no problem.toml, so there is nothing to generate it from", problem.name))
            .remedy("`judge new NAME` makes one to start from")
    })?;
    let recorded = Record::read(&folder)?.cases;
    let has_line = |name: &str| making.lines.iter().any(|line| line.name == name);
    let is_leftover = |case: &&Case| {
        recorded
            .get(&case.name)
            .is_some_and(|digest| stored_digest(&case.input, task).is_some_and(|now| now.to_string() == *digest))
    };
    let (leftovers, others): (Vec<&Case>, Vec<&Case>) =
        problem.cases.iter().filter(|case| !has_line(&case.name)).partition(is_leftover);
    let subjects: Vec<Subject<'_>> =
        making.lines.iter().map(Subject::Line).chain(others.iter().copied().map(Subject::Other)).collect();

    let drafts = TempDir::with_prefix("judge-gen-")?;
    let needs_answers = problem.method.interactor.is_none()
        && (!making.lines.is_empty() || others.iter().any(|case| case.answer.is_none()));
    let surveyor = Surveyor::prepare(engine, task, &folder, drafts.path(), needs_answers)?;
    engine.tell(Event::Planned(subjects.len()));
    let examined = engine.map(&subjects, |slot, subject| {
        surveyor.examine(slot, subject).inspect(|_| engine.tell(Event::Judged(&CaseResult::default())))
    })?;

    let mut first_with: BTreeMap<&Digest, &str> = BTreeMap::new();
    let duplicates = examined.iter().filter_map(|case| {
        let first = *first_with.entry(&case.digest).or_insert(&case.name);
        (first != case.name).then(|| format!("{} has the same input as {first}", case.name))
    });
    let generated = &examined[..making.lines.len()];
    let unrecorded = generated.iter().filter(|case| !recorded.contains_key(&case.name)).flat_map(|case| &case.updates);
    let origin = origin(making, &engine.builder)?.map(|digest| format!("{digest}\n"));
    Ok(Survey {
        duplicates: duplicates.collect(),
        invalid: examined
            .iter()
            .filter_map(|case| Some(format!("{} is invalid: {}", case.name, case.fault.as_ref()?)))
            .collect(),
        foreign: unrecorded.map(|(path, _)| path.clone()).filter(|path| path.exists()).collect(),
        leftovers: leftovers
            .iter()
            .flat_map(|case| ["in", "out"].map(|end| file_of(&folder, &case.name, end)))
            .filter(|path| path.exists())
            .collect(),
        record: origin
            .into_iter()
            .chain(generated.iter().map(|case| format!("{} {}\n", case.digest, case.name)))
            .collect(),
        generated: generated.len(),
        others: others.len(),
        updates: examined.into_iter().flat_map(|case| case.updates).collect(),
        folder,
        _drafts: drafts,
    })
}

impl Survey {
    /// The record goes first: if this is cut short, the next run then knows every file that it may replace.
    pub fn apply(&self) -> Result<()> {
        self.leftovers.iter().try_for_each(fs_err::remove_file)?;
        let record = self.folder.join(RECORD);
        if std::fs::read_to_string(&record).unwrap_or_default() != self.record {
            output::write(&record, |out| out.write_all(self.record.as_bytes()))?;
        }
        self.updates
            .iter()
            .try_for_each(|(path, draft)| output::write(path, |out| io::copy(&mut File::open(draft)?, out).map(drop)))
    }
}

struct Record {
    origin: Option<String>,
    /// By name, the hash of each input.
    cases: BTreeMap<String, String>,
}

impl Record {
    fn read(folder: &Path) -> Result<Self> {
        let (path, mut text) = (folder.join(RECORD), String::new());
        if let Ok(file) = File::open(&path) {
            text::cleaned(file)
                .read_to_string(&mut text)
                .map_err(|error| Error::input(error).about(text::path(&path)))?;
        }
        let cases = text.lines().filter_map(|line| line.split_once(' '));
        Ok(Self {
            origin: text.lines().next().filter(|line| !line.contains(' ')).map(str::to_owned),
            cases: cases.map(|(digest, name)| (name.to_owned(), digest.to_owned())).collect(),
        })
    }
}

/// A hash of all that the generated inputs follow from, if there are any.
fn origin(making: &Making, builder: &Builder) -> Result<Option<Digest>> {
    let digest = |(path, source)| Ok((path, builder.bundle(source)?.digest()?));
    let generators: BTreeMap<_, _> = generators(making).into_iter().map(digest).collect::<Result<_>>()?;
    let lines = making.lines.iter().map(|line| (&line.name, &generators[&line.generator.path()], &line.arguments));
    (!making.lines.is_empty()).then(|| Digest::of(&Vec::from_iter(lines))).transpose()
}

fn generators(making: &Making) -> BTreeMap<Option<&Path>, &Source> {
    making.lines.iter().map(|line| (line.generator.path(), &line.generator)).collect()
}

/// A warning if the data may be out of date, as far as that can be told without running anything.
pub fn staleness(problem: &Problem, builder: &Builder) -> Option<String> {
    let recorded = Record::read(problem.making.data_folder.as_ref()?).ok()?.origin?;
    let now = origin(&problem.making, builder).ok()?.map(|digest| digest.to_string());
    (now != Some(recorded)).then(|| {
        format!("{}: a generator or [cases] has changed since the data was made; run `judge gen`", problem.name)
    })
}

fn file_of(folder: &Path, name: &str, extension: &str) -> PathBuf {
    folder.join(format!("{name}.{extension}"))
}

/// Of the file as judging would read it, so that a checkout with CRLF line ends is not out of date.
fn digest(file: &File, task: &Task) -> Result<Digest> {
    if task.problem.method.procedure.raw {
        Digest::of_reader(FromStart::new(file))
    } else {
        Digest::of_reader(text::cleaned(FromStart::new(file)))
    }
}

fn stored_digest(path: &Path, task: &Task) -> Option<Digest> {
    digest(&File::open(path).ok()?, task).ok()
}

impl<'a> Surveyor<'a> {
    fn prepare(
        engine: &Engine,
        task: &'a Task,
        folder: &'a Path,
        drafts: &'a Path,
        needs_answers: bool,
    ) -> Result<Self> {
        let (problem, making) = (&task.problem, &task.problem.making);
        let unanswerable = || {
            Error::input(format!("{} has no reference to write its answers", problem.name))
                .remedy("set `reference` in problem.toml")
        };
        let reference = needs_answers.then(|| problem.reference.as_ref().ok_or_else(unanswerable)).transpose()?;
        let generators = generators(making);
        let roles = [("validator", making.validator.as_ref()), ("reference", reference)];
        let wanted: Vec<_> =
            roles.into_iter().chain(generators.values().map(|source| ("generator", Some(*source)))).collect();
        let mut built = engine.build_helpers(&wanted)?.into_iter();
        let (validator, reference) = (built.next().flatten(), built.next().flatten());
        Ok(Self {
            task,
            folder,
            drafts,
            generators: generators.into_keys().zip(built.flatten()).collect(),
            validator,
            reference,
        })
    }

    fn examine(&self, slot: &Slot<'_>, subject: &Subject<'_>) -> Result<Examined> {
        let (Subject::Line(CaseLine { name, .. }) | Subject::Other(Case { name, .. })) = subject;
        self.examine_named(slot, subject, name)
            .map_err(|error| error.about(format!("{}: {name}", self.task.problem.name)))
    }

    fn examine_named(&self, slot: &Slot<'_>, subject: &Subject<'_>, name: &str) -> Result<Examined> {
        let (input, answer_path) = match subject {
            Subject::Line(line) => (
                slot.generate(self.task, &self.generators[&line.generator.path()], &line.arguments)?,
                Some(file_of(self.folder, name, "out")),
            ),
            Subject::Other(case) => {
                let file = fs_err::File::open(&case.input).map_err(Error::input)?;
                (
                    Input::of_file(file.file(), self.task.problem.method.procedure.raw)?,
                    case.answer.is_none().then(|| file_of(self.folder, name, "out")),
                )
            }
        };
        let group = name.split_once('/').map(|(group, _)| group);
        let fault =
            self.validator.as_ref().map(|validator| slot.validate(validator, &input, group)).transpose()?.flatten();
        let mut updates = Vec::new();
        if fault.is_none() {
            if let Subject::Line(_) = subject {
                updates.extend(self.draft(input.file(), file_of(self.folder, name, "in"))?);
            }
            if let (Some(reference), Some(path)) = (&self.reference, answer_path) {
                updates.extend(self.draft(&slot.answer(self.task, reference, &input)?, path)?);
            }
        }
        Ok(Examined { name: name.to_owned(), digest: digest(input.file(), self.task)?, fault, updates })
    }

    /// Sets new content aside if it is not what `path` holds.
    fn draft(&self, content: &File, path: PathBuf) -> Result<Option<(PathBuf, PathBuf)>> {
        if stored_digest(&path, self.task) == Some(digest(content, self.task)?) {
            return Ok(None);
        }
        let (mut file, draft) = tempfile::NamedTempFile::new_in(self.drafts)?.keep().map_err(io::Error::from)?;
        io::copy(&mut FromStart::new(content), &mut file)?;
        Ok(Some((path, draft)))
    }
}
