//! Reads the marks of a verification file, and works out how they want it verified.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use judge_base::patterns::pattern;
use judge_base::units::MIB;
use judge_model::problem::{Obstacle, Settings};
use judge_model::program::Language;
use regex_lite::Regex;

use crate::format::library_checker::time_limit;

/// The marks that say where a file's tests are. A file with one of them is a verification file.
const TEST_KEYS: [&str; 4] = ["PROBLEM", "STANDALONE", "LOCALCASE", "UNITTEST"];
/// The marks that change how a file is verified.
const SETTING_KEYS: [&str; 5] = ["ERROR", "TLE", "MLE", "IGNORE", "IGNORE_IF_GCC"];
/// The marks that only concern another compiler or the library's documentation.
const UNUSED_KEYS: [&str; 5] = [
    "IGNORE_IF_CLANG",
    "TITLE",
    "DOCUMENT_TITLE",
    "DISPLAY",
    "LINKS",
];
/// The marks that may also be macros.
const MACRO_KEYS: [&str; 5] = ["PROBLEM", "STANDALONE", "ERROR", "IGNORE", "IGNORE_IF_GCC"];
const LIBRARY_CHECKER_HOSTS: [&str; 2] = ["judge.yosupo.jp", "old.yosupo.jp"];

/// The marks of one file.
#[derive(Default)]
pub struct Marks {
    values: BTreeMap<String, String>,
    /// A mark that is a macro under an `#if`, which only a preprocessor could decide.
    conditional: Option<String>,
}

/// Where the tests of a file are.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tests {
    /// They are those of the Library Checker problem with this name.
    LibraryChecker(String),
    /// They are in this folder.
    Folder(String),
    /// There are none, and the program only has to end well.
    Standalone,
    /// They cannot be run. The text is the name under which reports list such files.
    Blocked(String, Obstacle),
}

impl Tests {
    /// The file is left out, through no fault of its author.
    pub fn skipped(name: &str, reason: &str) -> Self {
        Self::blocked(name, format!("not verified: {reason}"), false)
    }

    /// The file cannot be verified until its author mends something.
    pub fn faulty(name: &str, reason: String) -> Self {
        Self::blocked(name, reason, true)
    }

    fn blocked(name: &str, reason: String, is_fault: bool) -> Self {
        Self::Blocked(name.into(), Obstacle { reason, is_fault })
    }
}

/// The limits and the tolerance that a file asks for.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Demands {
    pub time: Option<Duration>,
    pub memory: Option<u64>,
    /// The bits of the tolerance, which unlike the number can be ordered.
    tolerance: Option<u64>,
}

impl Demands {
    pub fn tolerance(&self) -> Option<f64> {
        self.tolerance.map(f64::from_bits)
    }
}

impl Marks {
    /// Finds the marks in comments. If none of them names tests, the macros of C and C++ count too.
    pub fn read(source: &str, language: Option<&Language>) -> Self {
        static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"\b(?:verif(?:y|ication)-helper|competitive-verifier):\s*([0-9A-Z_]+)(?:\s(.*))?$",
            )
        });
        let mut marks = Self::default();
        let may_be_mark = |line: &&str| line.contains("-helper:") || line.contains("-verifier:");
        for found in source
            .lines()
            .filter(may_be_mark)
            .filter_map(|line| COMMENT.captures(line))
        {
            let value = found.get(2).map_or("", |value| value.as_str());
            let value = value.trim().trim_end_matches("*/").trim_end();
            marks.values.insert(found[1].into(), value.into());
        }
        if let Some(language) = language.filter(|language| language.has_headers())
            && !marks.names_tests()
            && MACRO_KEYS.iter().any(|key| source.contains(key))
        {
            marks.add_macros(&language.without_comments(source.replace("\\\n", "").as_bytes()));
        }
        marks
    }

    fn add_macros(&mut self, code: &str) {
        // For each open `#if`, whether it may be false. `#ifndef PROBLEM` only guards the mark.
        let mut conditions = Vec::new();
        for line in code
            .lines()
            .filter_map(|line| line.trim().strip_prefix('#'))
        {
            let (directive, rest) = first_word(line);
            let (key, value) = first_word(rest);
            match directive {
                "if" | "ifdef" => conditions.push(true),
                "ifndef" => conditions.push(!MACRO_KEYS.contains(&key)),
                "endif" => drop(conditions.pop()),
                "define" if MACRO_KEYS.contains(&key) => {
                    let value = value.trim_matches(['"', '\'']);
                    // Any program may have a macro of this name.
                    if key == "PROBLEM" && !value.contains('/') {
                        continue;
                    }
                    if conditions.contains(&true) {
                        self.conditional = Some(key.into());
                    }
                    self.values.insert(key.into(), value.into());
                }
                _ => {}
            }
        }
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(String::as_str)
    }

    /// Whether a mark says where the tests are.
    pub fn names_tests(&self) -> bool {
        TEST_KEYS.iter().any(|key| self.values.contains_key(*key))
    }

    /// The marks that judge does not know.
    pub fn unknown(&self) -> impl Iterator<Item = &str> {
        let known = [&TEST_KEYS[..], &SETTING_KEYS, &UNUSED_KEYS].concat();
        let keys = self.values.keys().map(String::as_str);
        keys.filter(move |key| !known.contains(key))
    }

    /// Where the tests are, or why the file cannot be verified.
    pub fn tests(&self) -> Tests {
        if let Some(key) = &self.conditional {
            let reason = format!("judge does not support a mark {key} under an #if");
            return Tests::skipped("unsupported", &reason);
        }
        if let Some(key) = ["IGNORE", "IGNORE_IF_GCC"]
            .iter()
            .find(|key| self.get(key).is_some())
        {
            return Tests::skipped("ignored", &format!("it is marked {key}"));
        }
        if self.get("UNITTEST").is_some() {
            return Tests::skipped("unsupported", "judge does not support the mark UNITTEST");
        }
        if self.get("STANDALONE").is_some() {
            return Tests::Standalone;
        }
        match (self.get("LOCALCASE"), self.get("PROBLEM")) {
            (Some(folder), _) => Tests::Folder(folder.into()),
            (None, Some(address)) => tests_at(address),
            (None, None) => Tests::faulty("unmarked", "it has no mark PROBLEM".into()),
        }
    }

    /// The limits and the tolerance, or a message if one is no valid number.
    pub fn demands(&self) -> Result<Demands, String> {
        Ok(Demands {
            time: self.number("TLE", time_limit)?,
            memory: self.number("MLE", |mib| {
                (1.0..1e6)
                    .contains(&mib)
                    .then_some((mib * MIB as f64) as u64)
            })?,
            tolerance: self.number("ERROR", |error| {
                Settings::check_tolerance(error).ok().map(f64::to_bits)
            })?,
        })
    }

    fn number<T>(&self, key: &str, check: impl Fn(f64) -> Option<T>) -> Result<Option<T>, String> {
        let parse = |value: &str| {
            let number = value.trim_matches('"').parse().ok().and_then(&check);
            number.ok_or_else(|| format!("`{value}` is no valid number for the mark {key}"))
        };
        self.get(key).map(parse).transpose()
    }
}

/// Splits a text after its first name.
fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    let end = text.find(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    let (word, rest) = text.split_at(end.unwrap_or(text.len()));
    (word, rest.trim())
}

/// The tests that the value of a mark PROBLEM stands for.
fn tests_at(address: &str) -> Tests {
    let address = address.trim_matches('"');
    let parts = address
        .split_once("://")
        .and_then(|(_, rest)| rest.split_once('/'));
    let Some((host, path)) = parts.filter(|(host, _)| !host.is_empty()) else {
        return Tests::faulty(
            "mismarked",
            format!("its mark PROBLEM is no URL: `{address}`"),
        );
    };
    if !LIBRARY_CHECKER_HOSTS.contains(&host) {
        return Tests::skipped(host, "judge downloads no tests");
    }
    match path.strip_prefix("problem/").map(first_word) {
        Some((name, _)) if !name.is_empty() => Tests::LibraryChecker(name.into()),
        _ => Tests::faulty("mismarked", format!("{address} is no problem's page")),
    }
}
