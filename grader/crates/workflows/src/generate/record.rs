//! The record beside a problem's data, which says what was generated and from what.
//!
//! Its first line is the origin: a hash of the generators and their arguments. Each further line is
//! a generated case, with the hash of its input, a space, and its name. A line that starts with
//! `answer:` is a case of the user's own, with the hash of the answer that the reference wrote.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::text;
use judge_engine::build::Builder;
use judge_model::problem::{GeneratorSettings, Problem};
use judge_model::program::Source;

use super::draft::DraftedCase;

/// The name of the record in the data folder.
pub const FILE: &str = ".generated";

/// What starts the line of an answer.
const ANSWER_MARK: &str = "answer:";

/// What was last generated.
pub struct Record {
    /// The [`origin`] of the inputs at that time.
    pub origin: Option<String>,
    /// The hash of each input, by the name of its case.
    cases: BTreeMap<String, String>,
    /// The hash of each answer that was written for an input of the user's own, by the same name.
    answers: BTreeMap<String, String>,
}

impl Record {
    /// Reads the record of a data folder. It is empty if nothing was generated there.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let mut text = String::new();
        if let Ok(file) = File::open(&path) {
            text::cleaned(file)
                .read_to_string(&mut text)
                .map_err(|error| Error::input(error).in_file(&path))?;
        }
        let origin = text.lines().next().filter(|line| !line.contains(' '));
        let (mut cases, mut answers) = (BTreeMap::new(), BTreeMap::new());
        for (digest, name) in text.lines().filter_map(|line| line.split_once(' ')) {
            match digest.strip_prefix(ANSWER_MARK) {
                Some(digest) => answers.insert(name.to_owned(), digest.to_owned()),
                None => cases.insert(name.to_owned(), digest.to_owned()),
            };
        }
        Ok(Self {
            origin: origin.map(str::to_owned),
            cases,
            answers,
        })
    }

    /// Returns whether the reference wrote this answer for a case of the user's own.
    pub fn has_answer(&self, name: &str, answer: &Digest) -> bool {
        self.answers.get(name) == Some(&answer.to_string())
    }

    /// Returns whether a case of this name was generated.
    pub fn lists(&self, name: &str) -> bool {
        self.cases.contains_key(name)
    }

    /// Returns whether a case of this name was generated with this input.
    pub fn matches(&self, name: &str, input: &Digest) -> bool {
        self.cases.get(name) == Some(&input.to_string())
    }
}

/// Returns the text of a record, from the cases that were generated and the user's own.
pub fn text(origin: Option<&str>, generated: &[DraftedCase], own: &[DraftedCase]) -> String {
    let mut text = origin.map(|it| format!("{it}\n")).unwrap_or_default();
    for DraftedCase { name, digest, .. } in generated {
        text += &format!("{digest} {name}\n");
    }
    for case in own {
        if let Some(answer) = &case.answer {
            text += &format!("{ANSWER_MARK}{answer} {}\n", case.name);
        }
    }
    text
}

/// Hashes the generators and their arguments. Returns `None` if the problem generates no case.
pub fn origin(settings: &GeneratorSettings, builder: &Builder) -> Result<Option<String>> {
    if settings.lines.is_empty() {
        return Ok(None);
    }
    let mut digests = BTreeMap::new();
    for (path, source) in generators(settings) {
        digests.insert(path, builder.bundle(source)?.digest()?);
    }
    let mut lines = Vec::new();
    for line in &settings.lines {
        lines.push((
            &line.name,
            &digests[&line.generator.path()],
            &line.arguments,
        ));
    }
    Ok(Some(Digest::of(&lines)?.to_string()))
}

/// Returns each generator that a line uses, by the path of its source.
pub fn generators(settings: &GeneratorSettings) -> BTreeMap<Option<&Path>, &Source> {
    settings
        .lines
        .iter()
        .map(|line| (line.generator.path(), &line.generator))
        .collect()
}

/// Returns a warning if the generators have changed since the data was made. It runs nothing.
pub fn staleness(problem: &Problem, builder: &Builder) -> Option<String> {
    let settings = &problem.generator_settings;
    let recorded = Record::read(settings.data_folder.as_ref()?).ok()?.origin?;
    if origin(settings, builder).ok()? == Some(recorded) {
        return None;
    }
    Some(format!(
        "{}: a generator or [cases] has changed since the data was made; run `judge gen`",
        problem.name
    ))
}
