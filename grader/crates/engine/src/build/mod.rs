//! Programs. Solutions, checkers, interactors, generators and validators all go the same way:
//! a [`Source`] is resolved into a [`BuildPlan`], which is built into a [`Program`].

mod builder;
mod cargo;
mod command;
mod compilation;
mod compiler;
mod gather;
mod imports;
mod libraries;
mod plan;
mod toolchain;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use judge_base::cache::{Digest, Entry};
use judge_base::error::Result;
use judge_base::units::MIB;
use judge_model::program::{Bundle, Language};
use judge_sandbox::SandboxSpec;

use crate::EngineError;
use builder::{CompileFailure, Compiler, reports_a_kill};

pub use builder::{BuildOutcome, Builder};
pub use cargo::CargoProject;
pub use compiler::default_compiler_limits;
pub use libraries::Libraries;

pub(crate) use libraries::missing_import_help;
pub use plan::BuildPlan;

/// A program that is ready to run.
#[derive(Debug, Default)]
pub struct Program {
    pub spec: SandboxSpec,
    /// May still hold the placeholders that follow the memory limit.
    command: Vec<OsString>,
    pub language: Option<Arc<Language>>,
    pub sources: Option<Arc<Bundle>>,
    /// What the user should know about how it was built. Each note is one sentence.
    pub notes: Vec<String>,
    in_work_folder: bool,
    /// Host files that it runs from, besides those in `spec`.
    inputs: Vec<PathBuf>,
    /// The stamp of each input when the program was built.
    input_stamps: Vec<Option<Stamp>>,
    /// For a built program, the key of its build.
    key: Option<Digest>,
    file_names: OnceLock<Vec<String>>,
    _entry: Option<Arc<Entry>>,
}

impl Program {
    pub fn command(&self, memory_limit: u64, arguments: &[String]) -> Vec<OsString> {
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

    pub fn time_multiplier(&self) -> f64 {
        self.language
            .as_ref()
            .map_or(1.0, |language| language.time_multiplier())
    }

    /// The files to put in the folder in which it runs, with their content.
    pub fn work_files(&self) -> impl Iterator<Item = (&PathBuf, &Vec<u8>)> {
        self.sources
            .iter()
            .filter(|_| self.in_work_folder)
            .flat_map(|bundle| &bundle.files)
    }

    /// A command runs from the user's own files, which cannot be copied. Fails if one of them has been replaced.
    pub fn ensure_unchanged(&self) -> Result<()> {
        match self
            .inputs
            .iter()
            .zip(&self.input_stamps)
            .find(|(file, before)| stamp(file) != **before)
        {
            Some((file, _)) => Err(EngineError::ProgramChanged { file: file.clone() }.into()),

            None => Ok(()),
        }
    }

    /// A hash of everything that decides how it behaves.
    pub fn digest(&self) -> Result<Digest> {
        let own = self.spec.files.values().filter(|_| self.key.is_none());
        let inputs = files_under(&self.inputs);
        let contents: Vec<Digest> = own
            .chain(&inputs)
            .map(|file| Digest::of_file(file))
            .collect::<Result<_>>()?;
        Digest::of(&(
            &self.key,
            contents,
            &self.command,
            &self.spec.environment,
            &self.spec.tool_folders,
            self.time_multiplier(),
        ))
    }

    /// The names in its text that look like those of input files.
    pub fn mentioned_inputs(&self) -> &[String] {
        self.file_names.get_or_init(|| {
            const MAX_BYTES: u64 = 4 * MIB;
            let small = self
                .spec
                .files
                .values()
                .chain(&self.inputs)
                .filter(|file| file.metadata().is_ok_and(|file| file.len() <= MAX_BYTES));
            let texts: Vec<Vec<u8>> = match &self.sources {
                Some(bundle) => bundle.files.values().cloned().collect(),
                None => small.flat_map(std::fs::read).collect(),
            };
            let strings = texts
                .iter()
                .flat_map(|text| text.split(|byte| b"\"'\0".contains(byte)))
                .flat_map(str::from_utf8);
            let is_plain = |name: &&str| {
                name.len() > 3
                    && name
                        .bytes()
                        .all(|byte| byte.is_ascii_alphanumeric() || b"._-/\\:".contains(&byte))
            };
            let is_input = |name: &&str| {
                [".in", ".inp", "in.txt", "input.txt"]
                    .iter()
                    .any(|end| name.to_lowercase().ends_with(end))
            };
            strings
                .filter(is_plain)
                .filter(is_input)
                .map(str::to_owned)
                .collect()
        })
    }
}

/// A file's size and time of change.
type Stamp = (u64, std::time::SystemTime);

/// `None` for a folder, or for a file that is gone.
fn stamp(file: &Path) -> Option<Stamp> {
    let metadata = file.metadata().ok().filter(|metadata| metadata.is_file())?;
    Some((metadata.len(), metadata.modified().ok()?))
}

fn files_under(paths: &[PathBuf]) -> Vec<PathBuf> {
    let entries = paths
        .iter()
        .flat_map(|path| walkdir::WalkDir::new(path).sort_by_file_name())
        .flatten();
    entries
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.is_file())
        .collect()
}

/// A heap leaves room for its run-time, so that garbage is collected before it passes the limit on resident memory.
fn fill_memory(word: &str, limit: u64) -> String {
    const RUNTIME_MIB: u64 = 48;
    let mib = (limit / MIB).max(16);
    let heap = mib.saturating_sub(RUNTIME_MIB).max(mib / 2);
    // V8 keeps two semi-spaces for new objects, and rounds their size up to a power of two. Larger
    // ones are faster, but they would take memory from a program that is near the limit.
    let semi_space = 1 << (mib / 32).clamp(1, 16).ilog2();
    // The JVM takes at most 1 GiB of stack. V8 must notice an overflow before the kernel's limit does.
    let values = BTreeMap::from([
        ("{heap_mib}", heap),
        // A heap that starts small is collected in full again and again, and one that starts large fills with garbage.
        ("{start_heap_mib}", (mib / 4).min(384)),
        // A large array must fit in the rest of the heap.
        ("{young_mib}", (mib / 16).clamp(2, 128)),
        ("{old_space_mib}", heap - semi_space),
        ("{semi_space_mib}", semi_space),
        ("{soft_limit_mib}", heap.max(mib / 8 * 7)),
        ("{stack_mib}", mib.min(1024)),
        ("{stack_kib}", mib.min(1024) * 1024 * 7 / 8),
    ]);
    values
        .into_iter()
        .fold(word.to_owned(), |word, (name, value)| {
            word.replace(name, &value.to_string())
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spaces_of_v8_follow_the_memory_limit() {
        let spaces = |mib: u64| fill_memory("{old_space_mib} {semi_space_mib}", mib * MIB);
        assert_eq!(spaces(1), "7 1");
        assert_eq!(spaces(256), "200 8");
        assert_eq!(spaces(400), "344 8");
        assert_eq!(spaces(2048), "1984 16");
    }
}
