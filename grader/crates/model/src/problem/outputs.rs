//! Finds the file that answers a case, among the outputs that are handed in for an output-only task.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Case;

/// The extensions of a file that may be known by its number alone.
const EXTENSIONS: [&str; 4] = ["out", "txt", "ans", ""];

/// The ways in which the output for one case may be named.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutputName {
    /// The name of the case, and then its last part if no other case has that.
    names: Vec<String>,
    /// The last number in the name of the case, if no other case has that.
    number: Option<u64>,
}

fn last_number(name: &str) -> Option<u64> {
    name.rsplit(|c: char| !c.is_ascii_digit())
        .find(|digits| !digits.is_empty())?
        .parse()
        .ok()
}

impl OutputName {
    /// Gives each case of an output-only task the name of its output. Cases with one input, which
    /// stand for one test in several groups, share the first one's.
    pub fn assign(cases: &mut [Case]) {
        let mut tests: BTreeMap<_, String> = BTreeMap::new();
        for case in &*cases {
            tests
                .entry(case.input.clone())
                .or_insert_with(|| case.name.clone());
        }
        let last_part = |name: &str| name.rsplit('/').next().unwrap_or(name).to_owned();
        let (mut parts, mut numbers) = (BTreeMap::<_, usize>::new(), BTreeMap::<_, usize>::new());
        for name in tests.values() {
            *parts.entry(last_part(name)).or_default() += 1;
            *numbers.entry(last_number(name)).or_default() += 1;
        }
        for case in cases {
            let name = &tests[&case.input];
            let part = Some(last_part(name)).filter(|part| parts[part] == 1 && part != name);
            case.settings.output_name = Some(Self {
                names: [name.clone()].into_iter().chain(part).collect(),
                number: last_number(name).filter(|&number| numbers[&Some(number)] == 1),
            });
        }
    }

    /// Returns the name to suggest for the file.
    pub fn usual(&self) -> String {
        format!("{}.out", self.names.last().map_or("", String::as_str))
    }

    /// Returns the files that fit best. There are several only if none of them fits better.
    pub fn find<'a>(&self, files: impl Iterator<Item = &'a Path>) -> Vec<&'a Path> {
        let mut found: Vec<_> = files
            .filter_map(|file| Some((self.distance(file)?, file)))
            .collect();
        found.sort();
        let best = found.first().map(|(distance, _)| *distance);
        found
            .into_iter()
            .filter(|(distance, _)| Some(*distance) == best)
            .map(|(_, file)| file)
            .collect()
    }

    /// Returns how loosely a file fits, or `None` if it does not.
    fn distance(&self, file: &Path) -> Option<(usize, usize)> {
        let extension = file
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let stem = file.file_stem()?.to_string_lossy();
        // People often pack the inputs along with their outputs.
        if extension == "in" || (extension == "txt" && stem.starts_with("input")) {
            return None;
        }
        let is_usual = EXTENSIONS.contains(&&*extension);
        let is_named = |name: &String| {
            // CMS asks for `output_NAME.txt`.
            let has_stem = file.with_extension("").ends_with(name)
                || stem.strip_prefix("output_") == Some(name);
            file.ends_with(name) || (is_usual && has_stem)
        };
        let is_numbered = is_usual && self.number.is_some() && last_number(&stem) == self.number;
        let rule = self
            .names
            .iter()
            .position(is_named)
            .or(is_numbered.then_some(self.names.len()))?;
        Some((rule, file.iter().count()))
    }
}
