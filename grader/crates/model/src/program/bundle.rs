//! The files of one program, held in memory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use judge_base::cache::Digest;
use judge_base::error::Result;

use super::{ELF, Files};

const CARGO_LANGUAGE: &str = "cargo";
/// A kept target has one of these two files.
const EXECUTABLE_FILE: &str = ".cargo-build/executable";
const ERROR_FILE: &str = ".cargo-build/error";

/// All that a compiler gets to see, so its hash is the hash of the source.
#[derive(Clone, Debug, PartialEq)]
pub struct Bundle {
    /// The name of its language, or of the dialect that its author asked for.
    pub language: String,
    pub main: PathBuf,
    pub files: BTreeMap<PathBuf, Vec<u8>>,
}

impl Bundle {
    pub fn is_compiled(&self) -> bool {
        self.files
            .get(&self.main)
            .is_some_and(|bytes| bytes.starts_with(ELF))
    }

    pub fn digest(&self) -> Result<Digest> {
        let files: Vec<_> = self
            .files
            .iter()
            .map(|(name, bytes)| (name, Digest::of_bytes(bytes)))
            .collect();
        Digest::of(&(&self.language, &self.main, files))
    }

    /// A kept Cargo target: its sources, with its executable or else its compile error.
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

    /// For a kept Cargo target, its executable or else its compile error. For any other bundle, `None`.
    pub fn cargo_build(&self) -> Option<Result<&[u8], String>> {
        let content = self
            .files
            .get(&self.main)
            .filter(|_| self.language == CARGO_LANGUAGE)?;
        match self.main.to_str()? {
            EXECUTABLE_FILE => Some(Ok(content)),
            ERROR_FILE => Some(Err(String::from_utf8_lossy(content).into_owned())),
            _ => None,
        }
    }

    /// Whether it is a kept Cargo target.
    pub fn is_cargo_build(&self) -> bool {
        self.cargo_build().is_some()
    }
    /// The files that its author handed in, which are all but what Cargo made.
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
