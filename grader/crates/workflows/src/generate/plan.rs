//! Works out which files of a problem's test data must change, and changes them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::{os, output, text};
use judge_engine::{Engine, Event, PreparedProblem};
use judge_model::problem::{Case, Problem};
use judge_model::report::CaseResult;
use tempfile::TempDir;

use super::draft::{CaseSource, DraftedCase, Drafter, Update, case_file, stored_digest};
use super::record::{self, Record};

/// The changes that one problem's data needs. Nothing is written until [`apply`](Self::apply).
pub struct GenerationPlan {
    /// The folder of the test data.
    folder: PathBuf,
    /// The folder that holds the new files until they are written.
    _drafts: TempDir,
    /// The files that are missing or out of date.
    updates: Vec<Update>,
    /// The new text of the record.
    record: String,
    /// The generated files whose line has been removed.
    pub leftovers: Vec<PathBuf>,
    /// The files that would be overwritten, although they were not generated or were edited since.
    pub foreign: Vec<PathBuf>,
    /// A message for each case that the validator refuses.
    pub invalid: Vec<String>,
    /// A message for each case that has the same input as an earlier one.
    pub duplicates: Vec<String>,
    /// What is odd, but may be meant.
    pub warnings: Vec<String>,
    /// How many cases problem.toml lists.
    pub generated_count: usize,
    /// How many other cases there are, without the leftovers.
    pub other_count: usize,
}

impl GenerationPlan {
    /// Runs the generators, the validator and the reference, and compares their output with the
    /// data.
    pub fn make(engine: &Engine, prepared: &PreparedProblem) -> Result<Self> {
        let problem = &*prepared.problem;
        let settings = &problem.generator_settings;
        let Some(folder) = settings.data_folder.clone() else {
            let name = &problem.name;
            let message =
                format!("{name} has no problem.toml, so there is nothing to generate it from");
            return Err(Error::input(message).help("`judge new NAME` makes one to start from"));
        };
        let record = Record::read(&folder)?;
        let (leftovers, others) = cases_without_lines(problem, &record);
        let mut sources: Vec<_> = settings.lines.iter().map(CaseSource::Line).collect();
        sources.extend(others.iter().map(|case| CaseSource::Stored {
            case,
            has_own_answer: has_own_answer(case, problem, &record),
        }));

        let drafts = os::private_folder("judge-gen-", &std::env::temp_dir())?;
        let needs_answers = needs_answers(problem, &sources);
        let drafter = Drafter::build(engine, prepared, &folder, drafts.path(), needs_answers)?;
        engine.tell(Event::Planned(sources.len()));
        let cases = engine.map(&sources, |worker, source| {
            let case = drafter.draft_case(worker, source)?;
            engine.tell(Event::Judged(&CaseResult::default()));
            Ok(case)
        })?;

        let (generated, own) = cases.split_at(settings.lines.len());
        let origin = record::origin(settings, engine.builder())?;
        Ok(Self {
            record: record::text(origin.as_deref(), generated, own),
            leftovers: existing_files(&folder, &leftovers),
            foreign: foreign_files(problem, generated, &record),
            invalid: invalid_cases(&cases),
            duplicates: duplicate_cases(&cases),
            warnings: warnings(generated, &record, origin == record.origin)
                .into_iter()
                .chain(changed_answers(&cases))
                .collect(),
            generated_count: generated.len(),
            other_count: others.len(),
            updates: cases.into_iter().flat_map(|case| case.updates).collect(),
            folder,
            _drafts: drafts,
        })
    }

    /// Returns the files that are missing or out of date.
    pub fn updated_paths(&self) -> Vec<PathBuf> {
        self.updates.iter().map(|it| it.path.clone()).collect()
    }

    /// Removes and writes the files. The record is written last, so that after an interruption each
    /// input is either as recorded or up to date.
    pub fn apply(&self) -> Result<()> {
        for path in &self.leftovers {
            fs_err::remove_file(path)?;
        }
        for Update { path, draft, .. } in &self.updates {
            output::write(path, |out| io::copy(&mut File::open(draft)?, out).map(drop))?;
        }
        let record = self.folder.join(record::FILE);
        if std::fs::read_to_string(&record).unwrap_or_default() != self.record {
            output::write(&record, |out| out.write_all(self.record.as_bytes()))?;
        }
        Ok(())
    }
}

/// Returns the cases that problem.toml does not list: first those that are still as they were once
/// generated, and then the user's own.
fn cases_without_lines<'a>(
    problem: &'a Problem,
    record: &Record,
) -> (Vec<&'a Case>, Vec<&'a Case>) {
    let lines = BTreeSet::from_iter(problem.generator_settings.lines.iter().map(|it| &it.name));
    let has_no_line = |case: &&Case| !lines.contains(&case.name);
    let is_leftover = |case: &&Case| {
        record.lists(&case.name)
            && stored_digest(&case.input, problem).is_some_and(|it| record.matches(&case.name, &it))
    };
    problem
        .cases
        .iter()
        .filter(has_no_line)
        .partition(is_leftover)
}

/// Returns whether a case of the user's own has an answer that is not as the reference once wrote it.
fn has_own_answer(case: &Case, problem: &Problem, record: &Record) -> bool {
    let Some(answer) = &case.answer else {
        return false;
    };
    let digest = stored_digest(answer, problem);
    problem.reference.is_none() || !digest.is_some_and(|it| record.has_answer(&case.name, &it))
}

/// Returns whether the reference has any answer to write.
fn needs_answers(problem: &Problem, sources: &[CaseSource<'_>]) -> bool {
    let kind = problem.task.kind();
    let wants_answers =
        kind.uses_answers() && (kind.requires_answers() || problem.reference.is_some());
    let is_answered = |it: &CaseSource<'_>| {
        matches!(
            it,
            CaseSource::Stored {
                has_own_answer: true,
                ..
            }
        )
    };
    wants_answers && !sources.iter().all(is_answered)
}

/// Warns of the answers that change although no new input was generated. Either the old reference
/// was wrong, or the new one is.
fn changed_answers(cases: &[DraftedCase]) -> Option<String> {
    let has_changed = |case: &&DraftedCase| matches!(&case.updates[..], [only] if only.is_answer && only.path.exists());
    let names = Vec::from_iter(cases.iter().filter(has_changed).map(|case| &case.name));
    let list = text::list(&names, 5);
    (!names.is_empty()).then(|| format!("the reference now gives other answers for {list}"))
}

fn existing_files(folder: &Path, cases: &[&Case]) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for case in cases {
        files.push(case_file(folder, &case.name, "in"));
        files.push(case_file(folder, &case.name, "out"));
    }
    files.retain(|path| path.exists());
    files
}

fn foreign_files(problem: &Problem, generated: &[DraftedCase], record: &Record) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for case in generated {
        for update in &case.updates {
            let is_ours = match stored_digest(&update.path, problem) {
                // The answer of a generated input may be replaced, whoever wrote it.
                Some(_) if update.is_answer => record.lists(&case.name),
                Some(stored) => record.matches(&case.name, &stored),
                None => true,
            };
            if !is_ours {
                files.push(update.path.clone());
            }
        }
    }
    files
}

fn invalid_cases(cases: &[DraftedCase]) -> Vec<String> {
    let mut messages = Vec::new();
    for case in cases {
        if let Some(fault) = &case.fault {
            messages.push(format!("{} is invalid: {fault}", case.name));
        }
    }
    messages
}

fn duplicate_cases(cases: &[DraftedCase]) -> Vec<String> {
    let mut first_with_input: BTreeMap<&Digest, &str> = BTreeMap::new();
    let mut messages = Vec::new();
    for case in cases {
        let first = *first_with_input.entry(&case.digest).or_insert(&case.name);
        if first != case.name {
            messages.push(format!("{} has the same input as {first}", case.name));
        }
    }
    messages
}

/// Warns of a generator that does not repeat its output, and of a reference that prints nothing.
fn warnings(generated: &[DraftedCase], record: &Record, has_same_origin: bool) -> Vec<String> {
    let is_empty_answer = |update: &Update| {
        update.is_answer && update.draft.metadata().is_ok_and(|file| file.len() == 0)
    };
    let mut unrepeatable = Vec::new();
    let mut unanswered = Vec::new();
    for case in generated {
        if has_same_origin && !record.matches(&case.name, &case.digest) {
            unrepeatable.push(&case.name);
        }
        if case.updates.iter().any(is_empty_answer) {
            unanswered.push(&case.name);
        }
    }
    let mut warnings = Vec::new();
    if !unrepeatable.is_empty() {
        let names = text::list(&unrepeatable, 5);
        warnings.push(format!(
            "the same generator and arguments made another input for {names}; seed it from its arguments"
        ));
    }
    if !unanswered.is_empty() {
        let names = text::list(&unanswered, 5);
        warnings.push(format!("the reference printed nothing for {names}"));
    }
    warnings
}
