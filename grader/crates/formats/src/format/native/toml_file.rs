//! Parses judge.toml and problem.toml, with errors that give the file, the line and some help.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_base::units::{Size, Time};
use judge_model::problem::Settings;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

use crate::error::{LoadCause, LoadError};
use crate::shared::files::{line_at, read_text};

/// The most characters of a line that an error quotes.
const MAX_QUOTED_CHARS: usize = 120;

/// The text of a TOML file, which is kept so that errors can quote its lines.
pub struct TomlFile {
    path: PathBuf,
    text: String,
}

impl TomlFile {
    /// Reads the text of a file, without parsing it yet.
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            text: read_text(path)?,
        })
    }

    /// Parses the file into the type that describes its keys.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            let explained = self.explain(&error);
            // A line that is added at the end of a file lands in its last table.
            let (number, line) = self.line_at(&error.span().unwrap_or_default());
            let mut lines = Vec::from_iter(self.text.lines());
            if error.message().starts_with("unknown field") && number <= lines.len() {
                lines.remove(number - 1);
                if toml::from_str::<T>(&format!("{line}\n{}", lines.join("\n"))).is_ok() {
                    let help = "move this line to the top of the file, above the first [table]";
                    return explained.help(help).into();
                }
            }
            explained.into()
        })
    }

    /// Rewords an error of the parser for the user, and adds help for the common mistakes.
    fn explain(&self, error: &toml::de::Error) -> LoadError {
        let span = error.span().unwrap_or_default();
        let message = error.message();
        // Serde quotes the unknown word first, and then each known one.
        let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
        match (message.split(" `").next(), quoted.split_first()) {
            (Some("unknown field"), Some((key, known))) => self
                .error(span, format!("unknown key `{key}`"))
                .suggest(key, known),
            (Some("unknown variant"), Some((word, known))) => self
                .error(span, format!("unknown value `{word}`"))
                .suggest(word, known),
            _ if message.ends_with("expected a sequence") => self.error(span, message).help(
                "a list goes in square brackets, as in [\"a\"], and a group is written [[group]]",
            ),
            _ => {
                let cause = match toml::de::DeTable::parse(&self.text) {
                    Ok(_) => LoadCause::InvalidValue,
                    Err(_) => LoadCause::Syntax,
                };
                let (_, line) = self.line_at(&span);
                LoadError {
                    help: lookalike_help(line),
                    ..self.error_with_cause(cause, span, message)
                }
            }
        }
    }

    /// The number and the text of the line on which a range of bytes starts.
    fn line_at(&self, span: &Range<usize>) -> (usize, &str) {
        let number = line_at(self.text.as_bytes(), span.start);
        (
            number,
            self.text.lines().nth(number - 1).unwrap_or_default(),
        )
    }

    /// The error for a wrong value at a range of bytes. It quotes the line.
    pub fn error(&self, span: Range<usize>, message: impl Display) -> LoadError {
        self.error_with_cause(LoadCause::InvalidValue, span, message)
    }

    /// Like [`Self::error`], for any cause.
    pub fn error_with_cause(
        &self,
        cause: LoadCause,
        span: Range<usize>,
        message: impl Display,
    ) -> LoadError {
        let (number, line) = self.line_at(&span);
        let line: String = line.chars().take(MAX_QUOTED_CHARS).collect();
        let message = format!("{message}\n  {number} | {line}");
        LoadError::at_line(cause, &self.path, number, message)
    }
}

/// The help for a line with a quote or a space that only looks like TOML's. Word processors and web
/// pages put them in.
fn lookalike_help(line: &str) -> Option<String> {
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

/// The limits of a solution on one case.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct LimitsTable {
    /// The limit on CPU time, such as `"1.5s"` or `"500ms"`. The default is `"2s"`.
    time: Option<Time>,
    /// The limit on the peak of resident memory. The default is `"256MiB"`.
    memory: Option<Size>,
    /// The limit on the size of the output. The default is 64 MiB, or twice the answer.
    output: Option<Size>,
}

impl LimitsTable {
    /// A layer of settings that has only these limits.
    pub fn settings(&self) -> Settings {
        Settings {
            time: self.time,
            memory: self.memory,
            output: self.output,
            ..Settings::default()
        }
    }
}

/// Deserialises the key `tolerance`, and checks it while the parser still knows its line.
pub fn tolerance<'de, D: Deserializer<'de>>(value: D) -> Result<Option<f64>, D::Error> {
    Settings::check_tolerance(f64::deserialize(value)?)
        .map(Some)
        .map_err(serde::de::Error::custom)
}

/// Deserialises the key `io_name`, and checks it while the parser still knows its line.
pub fn io_name<'de, D: Deserializer<'de>>(value: D) -> Result<Option<String>, D::Error> {
    Settings::check_io_name(&String::deserialize(value)?)
        .map(Some)
        .map_err(serde::de::Error::custom)
}
