//! The record beside a problem's data, which says what was generated and from what.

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

/// A line with the hash of the generators and their arguments. Then one for each generated case: the hash of its
/// input, a space, and its name.
pub const RECORD: &str = ".generated";

pub struct Record {
    pub origin: Option<String>,
    /// By name, the hash of each input.
    pub cases: BTreeMap<String, String>,
}

impl Record {
    pub fn read(folder: &Path) -> Result<Self> {
        let (path, mut text) = (folder.join(RECORD), String::new());
        if let Ok(file) = File::open(&path) {
            text::cleaned(file)
                .read_to_string(&mut text)
                .map_err(|error| Error::input(error).context(text::path(&path)))?;
        }
        let cases = text.lines().filter_map(|line| line.split_once(' '));
        Ok(Self {
            origin: text
                .lines()
                .next()
                .filter(|line| !line.contains(' '))
                .map(str::to_owned),
            cases: cases
                .map(|(digest, name)| (name.to_owned(), digest.to_owned()))
                .collect(),
        })
    }
}

/// A hash of all that the generated inputs follow from, if there are any.
pub fn origin(generator_settings: &GeneratorSettings, builder: &Builder) -> Result<Option<Digest>> {
    let digest = |(path, source)| Ok((path, builder.bundle(source)?.digest()?));
    let generators: BTreeMap<_, _> = generators(generator_settings)
        .into_iter()
        .map(digest)
        .collect::<Result<_>>()?;
    let lines = generator_settings.lines.iter().map(|line| {
        (
            &line.name,
            &generators[&line.generator.path()],
            &line.arguments,
        )
    });
    (!generator_settings.lines.is_empty())
        .then(|| Digest::of(&Vec::from_iter(lines)))
        .transpose()
}

pub fn generators(generator_settings: &GeneratorSettings) -> BTreeMap<Option<&Path>, &Source> {
    generator_settings
        .lines
        .iter()
        .map(|line| (line.generator.path(), &line.generator))
        .collect()
}

/// A warning if the data may be out of date, as far as that can be told without running anything.
pub fn staleness(problem: &Problem, builder: &Builder) -> Option<String> {
    let recorded = Record::read(problem.generator_settings.data_folder.as_ref()?)
        .ok()?
        .origin?;
    let now = origin(&problem.generator_settings, builder)
        .ok()?
        .map(|digest| digest.to_string());
    (now != Some(recorded)).then(|| {
        format!(
            "{}: a generator or [cases] has changed since the data was made; run `judge gen`",
            problem.name
        )
    })
}
