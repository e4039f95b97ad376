//! The files of one program, held in memory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use judge_base::cache::Digest;
use judge_base::error::Result;
use judge_base::os;

use super::{Files, Language};

/// The language name that marks a bundle as a kept Cargo target.
const CARGO_LANGUAGE: &str = "cargo";
/// The main file of a kept Cargo target that was built.
const EXECUTABLE_FILE: &str = ".cargo-build/executable";
/// The main file of a kept Cargo target that did not compile.
const ERROR_FILE: &str = ".cargo-build/error";

/// The files of one program. A compiler sees nothing else, so their hash identifies the program's
/// source.
#[derive(Clone, Debug, PartialEq)]
pub struct Bundle {
    /// The name of its language, or of the dialect that its author asked for.
    pub language: String,
    /// The relative path of the main source, which is a key of `files`.
    pub main: PathBuf,
    /// The content of each file, by its relative path.
    pub files: BTreeMap<PathBuf, Vec<u8>>,
}

impl Bundle {
    /// Returns the bundle of one source.
    pub fn of_source(language: &str, name: &str, text: String) -> Self {
        Self {
            language: language.to_owned(),
            main: name.into(),
            files: [(name.into(), text.into_bytes())].into(),
        }
    }

    /// Returns the bundle of a source that came with no file name. `name` is that of its language
    /// or dialect.
    pub fn of_unnamed_source(name: &str, language: &Language, text: String) -> Self {
        let extension = language.extensions().first().map_or("txt", String::as_str);
        Self::of_source(name, &format!("main.{extension}"), text)
    }

    /// Returns whether the main file is an executable, and not a source.
    pub fn is_compiled(&self) -> bool {
        self.files
            .get(&self.main)
            .is_some_and(|bytes| os::is_machine_code(bytes))
    }

    /// Returns a hash of the language and of the names and contents of all files. Users store it,
    /// so the way it is computed is [frozen](crate#frozen-forms).
    pub fn digest(&self) -> Result<Digest> {
        let files: Vec<_> = self
            .files
            .iter()
            .map(|(name, bytes)| (name, Digest::of_bytes(bytes)))
            .collect();
        Digest::of(&(&self.language, &self.main, files))
    }

    /// Returns the bundle in which a Cargo target is kept: its sources, with its executable or else
    /// its compile error.
    pub fn of_cargo_build(mut sources: Files, build: Result<Vec<u8>, String>) -> Self {
        let (main, content) = match build {
            Ok(executable) => (EXECUTABLE_FILE, executable),
            Err(message) => (ERROR_FILE, message.into_bytes()),
        };
        sources.insert(main.into(), content);
        Self {
            language: CARGO_LANGUAGE.into(),
            main: main.into(),
            files: sources,
        }
    }

    /// Returns the executable or the compile error of a kept Cargo target. Returns `None` for any
    /// other bundle.
    pub fn cargo_build(&self) -> Option<Result<&[u8], String>> {
        if self.language != CARGO_LANGUAGE {
            return None;
        }
        let content = self.files.get(&self.main)?;
        match self.main.to_str()? {
            EXECUTABLE_FILE => Some(Ok(content)),
            ERROR_FILE => Some(Err(String::from_utf8_lossy(content).into_owned())),
            _ => None,
        }
    }

    /// Returns whether this is a kept Cargo target.
    pub fn is_cargo_build(&self) -> bool {
        self.cargo_build().is_some()
    }

    /// Returns the files that the author handed in, which are all but the one that Cargo made.
    pub fn authored_files(&self) -> Vec<(&Path, &[u8])> {
        let files = self
            .files
            .iter()
            .filter(|(name, _)| **name != self.main || !self.is_cargo_build());
        files
            .map(|(name, bytes)| (name.as_path(), bytes.as_slice()))
            .collect()
    }
}
