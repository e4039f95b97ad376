//! Reads judge.toml and problem.toml, with errors that give the file, the line and the remedy.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};
use judge_base::text;
use judge_base::units::{Size, Time};
use judge_model::problem::Settings;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

pub struct TomlFile {
    path: PathBuf,
    text: String,
}

impl TomlFile {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            text: super::read_text(path)?,
        })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error: toml::de::Error| {
            let (span, message) = (error.span().unwrap_or_default(), error.message());
            // Serde quotes the unknown word and then each known one.
            let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
            match (message.split(" `").next(), quoted.split_first()) {
                (Some("unknown field"), Some((key, known))) => {
                    self.error(span, format!("unknown key `{key}`")).suggest(key, known)
                }
                (Some("unknown variant"), Some((word, known))) => {
                    self.error(span, format!("unknown value `{word}`")).suggest(word, known)
                }
                _ if message.ends_with("expected a sequence") => self
                    .error(span, message)
                    .help("a list goes in square brackets, as in [\"a\"], and a group is written [[group]]"),
                _ => match lookalike(self.line_at(&span).1) {
                    Some(help) => self.error(span, message).help(help),
                    None => self.error(span, message),
                },
            }
        })
    }

    fn line_at(&self, span: &Range<usize>) -> (usize, &str) {
        let index = self
            .text
            .as_bytes()
            .iter()
            .take(span.start)
            .filter(|&&byte| byte == b'\n')
            .count();
        (index + 1, self.text.lines().nth(index).unwrap_or_default())
    }

    pub fn error(&self, span: Range<usize>, message: impl Display) -> Error {
        let (number, line) = self.line_at(&span);
        let line: String = line.chars().take(120).collect();
        Error::input(format!(
            "{}:{number}: {message}\n  {number} | {line}",
            text::path(&self.path)
        ))
    }
}

/// The remedy for a character that passes for one of TOML's, as word processors and web pages put in.
fn lookalike(line: &str) -> Option<String> {
    line.chars()
        .take_while(|&character| character != '#')
        .find_map(|character| match character {
            '“' | '”' | '‘' | '’' => {
                Some(format!("replace {character} with a straight quote"))
            }
            _ if character.is_whitespace() && !character.is_ascii() => Some(format!(
                "replace the special space U+{:04X} with a plain one",
                u32::from(character)
            )),
            _ => None,
        })
}

/// The `[limits]` table of both files.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LimitsTable {
    time: Option<Time>,
    memory: Option<Size>,
    output: Option<Size>,
}

impl LimitsTable {
    pub fn settings(&self) -> Settings {
        Settings {
            time: self.time,
            memory: self.memory,
            output: self.output,
            ..Settings::default()
        }
    }
}

pub fn tolerance<'de, D: Deserializer<'de>>(value: D) -> Result<Option<f64>, D::Error> {
    Settings::check_tolerance(f64::deserialize(value)?)
        .map(Some)
        .map_err(serde::de::Error::custom)
}

pub fn file_name<'de, D: Deserializer<'de>>(value: D) -> Result<Option<String>, D::Error> {
    Settings::check_io_name(&String::deserialize(value)?)
        .map(Some)
        .map_err(serde::de::Error::custom)
}
