//! A program that has been built, and what the rest of the engine asks about it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use judge_base::cache::{Digest, Entry};
use judge_base::error::Result;
use judge_base::os::FileStamp;
use judge_base::units::MIB;
use judge_model::program::{Bundle, Language};
use judge_sandbox::{SandboxSpec, WarmStart};

use super::folders::files_under;
use super::placeholders::fill_memory;
use crate::EngineError;

/// The size of the largest executable or script in which the names of input files are looked for.
const MAX_SEARCHED_BYTES: u64 = 4 * MIB;

/// A program that is ready to run.
#[derive(Debug, Default)]
pub struct Program {
    /// The files, readable paths and environment variables that its sandbox must have.
    pub spec: SandboxSpec,
    /// Its language. An executable and a command have none.
    pub(crate) language: Option<Arc<Language>>,
    /// The sources from which it was built. An executable and a command have none.
    pub(crate) sources: Option<Arc<Bundle>>,
    /// The files that stand in for a program in an output-only task. Then nothing is run.
    pub(crate) outputs: Option<Arc<Bundle>>,
    /// What the user should know about how it was built. Each note is one sentence.
    pub(crate) notes: Vec<String>,
    /// The words that start it. They may still hold the placeholders that follow the memory limit.
    pub(super) command: Vec<OsString>,
    /// This is set if its runs may be forks of a warm interpreter.
    pub(crate) warm_start: Option<WarmStart>,
    /// Whether its sources are also put in the folder in which it runs.
    pub(super) in_work_folder: bool,
    /// Whether it runs under a host, which finds a syntax error only when it runs.
    pub(crate) is_hosted: bool,
    /// The user's own files and folders from which a command runs. They are not copied.
    pub(super) host_files: Vec<PathBuf>,
    /// The stamp that each of `host_files` had when the program was built.
    pub(super) host_stamps: Vec<Option<FileStamp>>,
    /// The hash of its build's inputs, or of a command's tool. An executable has none.
    pub(super) key: Option<Digest>,
    /// The answer of [`Self::mentioned_inputs`], once it has been asked for.
    pub(super) mentioned_inputs: OnceLock<Vec<String>>,
    /// The cache entry with its files. Holding the entry keeps it from being trimmed.
    pub(super) _entry: Option<Arc<Entry>>,
}

impl Program {
    /// Returns the command that starts it with these arguments, under a memory limit in bytes.
    pub(crate) fn command(&self, memory_limit: u64, arguments: &[String]) -> Vec<OsString> {
        let fill = |word: &OsString| match word.to_str() {
            Some(text) if self.language.is_some() => fill_memory(text, memory_limit).into(),
            _ => word.clone(),
        };
        self.command
            .iter()
            .map(fill)
            .chain(arguments.iter().map(OsString::from))
            .collect()
    }

    /// Returns the factor that its language puts on the time limit.
    pub(crate) fn time_multiplier(&self) -> f64 {
        self.language
            .as_ref()
            .map_or(1.0, |language| language.time_multiplier())
    }

    /// Returns the files to put in the folder in which it runs, with their content.
    pub(crate) fn work_files(&self) -> impl Iterator<Item = (&PathBuf, &Vec<u8>)> {
        let files = match &self.sources {
            Some(bundle) if self.in_work_folder => Some(&bundle.files),
            _ => None,
        };
        files.into_iter().flatten()
    }

    /// Fails if one of the user's files from which a command runs has changed since it was built.
    pub(crate) fn ensure_unchanged(&self) -> Result<()> {
        for (file, before) in self.host_files.iter().zip(&self.host_stamps) {
            if stamp_of(file) != *before {
                return Err(EngineError::ProgramChanged { file: file.clone() }.into());
            }
        }
        Ok(())
    }

    /// Returns a hash of everything that decides how it behaves.
    pub fn digest(&self) -> Result<Digest> {
        let mut contents = Vec::new();
        // A key already stands for the files that were built.
        if self.key.is_none() {
            for file in self.spec.files.values() {
                contents.push(Digest::of_file(file)?);
            }
        }
        for file in files_under(&self.host_files) {
            contents.push(Digest::of_file(&file)?);
        }
        Digest::of(&(
            &self.key,
            contents,
            &self.command,
            &self.spec.environment,
            &self.spec.tool_folders,
            self.time_multiplier(),
        ))
    }

    /// Returns the strings in its sources, or in its executable, that look like names of input
    /// files.
    pub(crate) fn mentioned_inputs(&self) -> &[String] {
        self.mentioned_inputs.get_or_init(|| {
            self.searchable_texts()
                .iter()
                .flat_map(|text| text.split(|byte| b"\"'\0".contains(byte)))
                .flat_map(str::from_utf8)
                .filter(|string| is_input_name(string))
                .map(str::to_owned)
                .collect()
        })
    }

    /// Returns the content of its sources, or else of the small files that it runs from.
    fn searchable_texts(&self) -> Vec<Vec<u8>> {
        if let Some(bundle) = &self.sources {
            return bundle.files.values().cloned().collect();
        }
        let is_small = |file: &&PathBuf| {
            file.metadata()
                .is_ok_and(|metadata| metadata.len() <= MAX_SEARCHED_BYTES)
        };
        let files = self.spec.files.values().chain(&self.host_files);
        files.filter(is_small).flat_map(std::fs::read).collect()
    }
}

/// Returns whether a string looks like the name of an input file, such as `sum.in`.
fn is_input_name(name: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._-/\\:".contains(&byte);
    name.len() > 3
        && name.bytes().all(is_plain)
        && [".in", ".inp", "in.txt", "input.txt"]
            .iter()
            .any(|end| name.to_lowercase().ends_with(end))
}

/// Returns the stamp of a file, or `None` for a folder or a file that is gone.
pub(super) fn stamp_of(file: &Path) -> Option<FileStamp> {
    let metadata = file.metadata().ok()?;
    metadata.is_file().then(|| FileStamp::of(&metadata))
}
