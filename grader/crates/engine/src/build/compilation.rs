//! Compiles one bundle into an entry of the cache.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::cache::{Digest, Entry};
use judge_base::error::{Error, Result};
use judge_base::os::{SYSTEM, System};
use judge_base::text;
use judge_model::isolation::IsolationLevel;
use judge_model::program::{Bundle, Dialect, Language, java};
use judge_sandbox::ScratchFolder;

use super::compiler::{CompilerHost, Printed};
use super::fast::{self, FastBuild};
use super::messages::explain;
use super::outcome::{CompileFailure, Compiled};
use super::placeholders::{EXECUTABLE, Placeholders};
use super::primer::COMPILER_CACHE;
use super::toolchain::Tool;
use super::{Builder, Program};

/// The file that holds the message, in the cache entry of a compile error.
const FAILURE_FILE: &str = "message.txt";
/// The file of a build's cache entry that names its dialect, if that is not the default one.
pub const DIALECT_FILE: &str = ".judge-dialect";
/// The file of a build's cache entry that lists the sources that were left out, if any were.
pub const LEFT_OUT_FILE: &str = ".judge-left-out";

/// One program that is to be compiled.
pub struct Compilation<'a> {
    /// The settings that all builds share.
    pub builder: &'a Builder,
    /// The program's files.
    pub bundle: &'a Bundle,
    /// The bundle's [build names](Bundle::build_names).
    pub names: &'a BTreeMap<&'a Path, PathBuf>,
    /// The program's language, with the dialects that may be tried.
    pub language: &'a Language,
    /// The language's compiler, if it has one.
    pub compiler: Option<&'a Tool>,
    /// The place where the compiler runs.
    pub host: &'a dyn CompilerHost,
}

/// One way to compile a program.
struct Attempt<'a> {
    /// The index of the dialect among those of the language.
    dialect_index: usize,
    /// The sources that the compiler is not given.
    left_out: &'a [&'a Path],
    /// What is added to the plain command, if anything is.
    fast: Option<&'a FastBuild>,
}

impl Compilation<'_> {
    /// Returns the cache entry with the build, and compiles the program if there is none. `key` is
    /// the hash of the build's inputs.
    pub fn find_or_compile(&self, key: &Digest) -> Result<Compiled<Entry>> {
        let Builder {
            cache,
            reuses_failures,
            ..
        } = self.builder;
        // With less isolation a compiler can read more files, so such a build serves only its own
        // level. A build from the full level serves every level, and finding it does not need a
        // test of the sandbox.
        let key_at = |level: IsolationLevel| Digest::of(&(key, level));
        let full_key = key_at(IsolationLevel::Full)?;
        if let Some(entry) = cache.find("build", &full_key)? {
            return Ok(Compiled::Done(entry));
        }
        // The build of a language with no compiler is a copy of the sources.
        if self.compiler.is_none() {
            let entry = cache.find_or_make("build", &full_key, |folder| {
                self.sources()
                    .try_for_each(|(name, mut bytes)| store(folder, &name, &mut bytes))
            })?;
            return Ok(Compiled::Done(entry));
        }

        let key = &key_at(self.host.level()?)?;
        if let Some(entry) = cache.find("build", key)? {
            return Ok(Compiled::Done(entry));
        }
        if *reuses_failures && let Some(entry) = cache.find("failure", key)? {
            return Ok(Compiled::Failed(fs_err::read_to_string(
                entry.path.join(FAILURE_FILE),
            )?));
        }
        self.host.announce();
        let failure = match self.compile_in_any_dialect(key)? {
            Compiled::Done(entry) => return Ok(Compiled::Done(entry)),
            Compiled::Failed(failure) => failure,
        };
        let message = explain(failure.message, self.bundle, self.language);
        if failure.is_certain && *reuses_failures {
            cache.find_or_make("failure", key, |folder| {
                Ok(fs_err::write(folder.join(FAILURE_FILE), &message)?)
            })?;
        }
        Ok(Compiled::Failed(message))
    }

    /// Returns the content of each file, with the name that it has in the build.
    fn sources(&self) -> impl Iterator<Item = (PathBuf, &[u8])> {
        self.names
            .iter()
            .map(|(file, name)| (name.clone(), &self.bundle.files[*file][..]))
    }

    /// Tries the default dialect and then the others. If none compiles the source, the message is
    /// that of the first attempt.
    fn compile_in_any_dialect(&self, key: &Digest) -> Result<Compiled<Entry, CompileFailure>> {
        let primed = self.primed_files()?;
        let mut sources: BTreeMap<PathBuf, &[u8]> = self.sources().collect();
        for (name, bytes) in &primed {
            sources.insert(name.clone(), bytes);
        }
        if SYSTEM == System::MacOs && self.language.is("cpp") {
            let stand_in = include_bytes!("stdc++.h");
            sources.entry("bits/stdc++.h".into()).or_insert(stand_in);
        }
        let fast = match self.language.compile_script() {
            Some(_) => None,
            None => FastBuild::of(self),
        };
        let mut fast_error = None;
        if let Some(fast) = &fast {
            let attempt = Attempt {
                dialect_index: 0,
                left_out: &[],
                fast: Some(fast),
            };
            match self.compile(key, &fast.sources(&sources), &attempt) {
                Ok(Compiled::Done(entry)) => return Ok(Compiled::Done(entry)),
                Ok(Compiled::Failed(failure)) if failure.is_certain => {
                    fast_error = Some(failure.stderr);
                }
                // The plain command decides what becomes of the program.
                _ => {}
            }
        }

        let other_programs = self.other_programs();
        let mut messages = BTreeSet::new();
        let mut first_message = None;
        let mut is_certain = true;
        for attempt in self.attempts(&other_programs) {
            let mut outcome = self.compile(key, &sources, &attempt)?;
            // A compiler whose helper was killed may report an ordinary error. So an error is
            // believed only when it has come twice, from this attempt or from an earlier one.
            if let Compiled::Failed(failure) = &outcome
                && failure.is_certain
                && !messages.contains(&failure.message)
                && !fast_error
                    .take()
                    .is_some_and(|error| fast::is_same_error(&error, &failure.stderr))
            {
                outcome = self.compile(key, &sources, &attempt)?;
            }
            let failure = match outcome {
                Compiled::Done(entry) => {
                    if let Some(fast) = &fast
                        && first_message.is_none()
                    {
                        // The program is built, whatever comes of this.
                        let _ = fast.note_defeat(self);
                    }
                    return Ok(Compiled::Done(entry));
                }
                Compiled::Failed(failure) => failure,
            };
            messages.insert(failure.message.clone());
            first_message.get_or_insert(failure.message);
            // A compiler that passed a limit would pass it again in each dialect.
            if !failure.is_certain {
                is_certain = false;
                break;
            }
        }
        Ok(Compiled::Failed(CompileFailure {
            message: first_message.expect("there is at least one attempt"),
            is_certain,
            ..CompileFailure::default()
        }))
    }

    /// Returns the ways to compile the program, in the order in which they are tried.
    ///
    /// Each dialect is first tried with all sources, because a source that seems to be another
    /// program may be a needed one whose `main` is behind an `#ifdef`.
    fn attempts<'a>(&self, other_programs: &'a [&'a Path]) -> Vec<Attempt<'a>> {
        let mut dialect_count = 1;
        if self.language.takes_dialects(self.builder.debug) {
            dialect_count = self.language.dialects().len().max(1);
        }
        let mut attempts = Vec::new();
        for dialect_index in 0..dialect_count {
            attempts.push(Attempt {
                dialect_index,
                left_out: &[],
                fast: None,
            });
            if !other_programs.is_empty() {
                attempts.push(Attempt {
                    dialect_index,
                    left_out: other_programs,
                    fast: None,
                });
            }
        }
        attempts
    }

    /// Returns the sources that would be linked with the main source, although both they and it
    /// have an entry point. Java has none, because each of its classes may have a `main`.
    fn other_programs(&self) -> Vec<&Path> {
        let command = self.language.compile_command(self.builder.debug);
        if !command.iter().any(|word| word == "{sources}") || java::is_java(&self.bundle.main) {
            return Vec::new();
        }
        let has_main = |file: &Path| {
            let code = self.language.without_comments(&self.bundle.files[file]);
            self.language.has_main(&code)
        };
        let mut others = self.bundle.units(self.language);
        others.retain(|file| *file != self.bundle.main && has_main(file));
        if others.is_empty() || !has_main(&self.bundle.main) {
            return Vec::new();
        }
        others
    }

    /// Runs the compiler once, and stores what it made.
    fn compile(
        &self,
        key: &Digest,
        sources: &BTreeMap<PathBuf, &[u8]>,
        attempt: &Attempt<'_>,
    ) -> Result<Compiled<Entry, CompileFailure>> {
        let dialect = self.language.dialects().get(attempt.dialect_index);
        let mut entry = None;
        let mut keep = |scratch: &dyn ScratchFolder, printed: &Printed<'_>| {
            if attempt.fast.is_some_and(|fast| !fast.accepts(printed)) {
                return Ok(());
            }
            let files = self.products(scratch);
            let write = |folder: &Path| {
                store_all(scratch, &files, folder)?;
                if let Some(dialect) = dialect
                    && attempt.dialect_index > 0
                {
                    fs_err::write(folder.join(DIALECT_FILE), &dialect.name)?;
                }
                if !attempt.left_out.is_empty() {
                    let names = attempt
                        .left_out
                        .iter()
                        .map(|file| file.display().to_string());
                    fs_err::write(
                        folder.join(LEFT_OUT_FILE),
                        text::list(&Vec::from_iter(names), 5),
                    )?;
                }
                Ok(())
            };
            if !files.is_empty() {
                entry = Some(self.builder.cache.find_or_make("build", key, write)?);
            }
            Ok(())
        };
        let units: Vec<PathBuf> = self
            .bundle
            .units(self.language)
            .into_iter()
            .filter(|file| !attempt.left_out.contains(file))
            .filter_map(|file| self.names.get(file).cloned())
            .collect();
        let mut compiler = match self.warm_syntax_check(&units)? {
            Some(check) => check,
            None => self.compiler_program(&units, dialect),
        };
        if let Some(fast) = attempt.fast {
            fast.add_to(&mut compiler);
        }
        let failure = self.host.compile(&Arc::new(compiler), sources, &mut keep)?;
        Ok(match (entry, failure) {
            (Some(entry), _) => Compiled::Done(entry),
            (None, Some(failure)) => Compiled::Failed(failure),
            (None, None) => Compiled::Failed(CompileFailure {
                message: "the compiler made no program".into(),
                is_certain: false,
                ..CompileFailure::default()
            }),
        })
    }

    /// Returns the compiler with its arguments. The first of `units` is the main source.
    pub fn compiler_program(&self, units: &[PathBuf], dialect: Option<&Dialect>) -> Program {
        let values = Placeholders {
            prefix: "",
            units,
            dialect,
        };
        let mut command = Vec::new();
        if let Some(script) = self.language.compile_script() {
            command.extend(["/bin/sh", "-c", script].map(OsString::from));
        }
        let template = self.language.compile_command(self.builder.debug);
        command.extend(values.command(template, self.compiler));
        Program {
            spec: self
                .builder
                .spec(self.compiler, &[], values.environment(self.language)),
            command,
            ..Program::default()
        }
    }

    /// Returns the files to keep: the executable alone if that is all that runs, and otherwise
    /// everything but the compiler's cache.
    fn products(&self, scratch: &dyn ScratchFolder) -> Vec<PathBuf> {
        let runs_executable = self
            .language
            .run_command(self.builder.debug)
            .iter()
            .any(|word| word.contains("{exe}"));
        let is_wanted = |name: &PathBuf| {
            if runs_executable {
                name == EXECUTABLE
            } else {
                !name.starts_with(COMPILER_CACHE)
            }
        };
        scratch.files().into_iter().filter(is_wanted).collect()
    }
}

/// Copies the named files from the folder in which a compiler ran into `folder`.
pub fn store_all(scratch: &dyn ScratchFolder, names: &[PathBuf], folder: &Path) -> Result<()> {
    names.iter().try_for_each(|name| {
        let unreadable = || Error::judge(format!("cannot read the compiled {}", name.display()));
        store(
            folder,
            name,
            &mut scratch.open(name).ok_or_else(unreadable)?,
        )
    })
}

fn store(folder: &Path, name: &Path, content: &mut impl std::io::Read) -> Result<()> {
    let path = folder.join(name);
    fs_err::create_dir_all(path.parent().unwrap_or(folder))?;
    std::io::copy(content, &mut fs_err::File::create(path)?)?;
    Ok(())
}
