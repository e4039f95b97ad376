//! Chooses among dialects, which are the standards, editions and modes in which one language's
//! compiler can read a source.

use std::path::Path;

use judge_base::error::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{Language, Languages};

/// The word of a command that a dialect's flag replaces.
pub const DIALECT_PLACEHOLDER: &str = "{dialect}";

/// One entry of a language's `dialects`, such as C++17.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Dialect {
    /// The name that `--lang` takes.
    pub name: String,
    /// The compiler's flag that selects this dialect. The tool's own default needs none.
    #[serde(default)]
    pub flag: Option<String>,
    /// The file extension for which this dialect is the default.
    #[serde(default)]
    extension: Option<String>,
}

impl Language {
    /// Returns the language's dialects, with the default first.
    pub fn dialects(&self) -> &[Dialect] {
        self.dialects.as_deref().unwrap_or_default()
    }

    /// Returns whether the compile command has a place for a dialect's flag. A command from
    /// judge.toml may have none.
    pub fn takes_dialects(&self, debug: bool) -> bool {
        self.compile_command(debug)
            .iter()
            .any(|word| word == DIALECT_PLACEHOLDER)
    }

    /// Returns this language with only the named dialect, so that no other is tried. Returns `None`
    /// if it has no such dialect.
    pub(crate) fn only_in(&self, name: &str) -> Option<Self> {
        let dialect = self
            .dialects()
            .iter()
            .find(|dialect| dialect.name == name)?;
        let mut language = self.clone();
        language.dialects = Some(vec![dialect.clone()]);
        Some(language)
    }

    /// Returns this language with the named dialect as its default. Returns `None` if it has no
    /// such dialect.
    pub fn defaulting_to(&self, name: &str) -> Option<Self> {
        let position = self
            .dialects()
            .iter()
            .position(|dialect| dialect.name == name)?;
        let mut language = self.clone();
        language.dialects.as_mut()?[..=position].rotate_right(1);
        Some(language)
    }

    /// Returns the name of the dialect that a file's extension stands for, as `.dpr` stands for
    /// Delphi.
    pub fn dialect_of(&self, file: &Path) -> Option<&str> {
        let extension = file.extension()?.to_str()?;
        let dialect = self
            .dialects()
            .iter()
            .find(|dialect| dialect.extension.as_deref() == Some(extension))?;
        Some(&dialect.name)
    }
}

impl Languages {
    /// Fails unless `--lang` can select this language or dialect.
    pub fn ensure_usable(&self, name: &str) -> Result<()> {
        let language = self.named(name).map_err(|error| error.context("--lang"))?;
        let needs_flag = language
            .dialects()
            .iter()
            .any(|dialect| dialect.name == name && dialect.flag.is_some());
        if needs_flag && !language.takes_dialects(false) {
            return Err(Error::input(format!(
                "--lang {name} cannot change the `compile` command of {}",
                language.name
            ))
            .help(format!(
                "in judge.toml, write {DIALECT_PLACEHOLDER} in that command, in place of its own standard"
            )));
        }
        Ok(())
    }
}
