//! Compiles one bundle into an entry of the cache.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::cache::{Digest, Entry};
use judge_base::error::{Error, Result};
use judge_base::text;
use judge_model::isolation::IsolationLevel;
use judge_model::program::{Bundle, DIALECT_PLACEHOLDER, Dialect, Files, Language, java};
use judge_sandbox::ScratchFolder;

use super::libraries::{missing_import_help, unlisted_header_help};
use super::toolchain::Tool;
use super::{Builder, CompileFailure, Compiler, Program};

/// The name of a compiler's `{exe}`.
const EXECUTABLE: &str = "solution.bin";
const FAILURE_FILE: &str = "message.txt";
/// The file of a build's cache entry that names its dialect, if that is not the default one.
pub const DIALECT_FILE: &str = ".judge-dialect";
/// The file of a build's cache entry that lists the sources that were left out, if any were.
pub const LEFT_OUT_FILE: &str = ".judge-left-out";
/// The folder of a compiler's scratch that starts as the language's primer left it.
const COMPILER_CACHE: &str = ".compiler-cache";

/// One program that is to be compiled.
pub struct Compilation<'a> {
    pub builder: &'a Builder,
    pub bundle: &'a Bundle,
    /// The bundle's [build names](Bundle::build_names).
    pub names: &'a BTreeMap<&'a Path, PathBuf>,
    pub language: &'a Language,
    pub compiler: Option<&'a Tool>,
    pub place: &'a dyn Compiler,
}

/// One way to compile a program.
struct Attempt<'a> {
    /// The index of the dialect among those of the language.
    dialect_index: usize,
    /// The sources that the compiler is not given.
    left_out: &'a [&'a Path],
}

impl Compilation<'_> {
    /// Returns the entry with the build, or else the compile error.
    pub fn find_or_compile(&self, key: &Digest) -> Result<Result<Entry, String>> {
        let Builder {
            cache,
            reuses_failures,
            ..
        } = self.builder;
        // With less isolation a compiler can read more files, so such a build serves only its own level. A build from
        // the full level serves every level, and finding it does not need a test of the sandbox.
        let key_at = |level: IsolationLevel| Digest::of(&(key, level));
        if let Some(entry) = cache.find("build", &key_at(IsolationLevel::Full)?)? {
            return Ok(Ok(entry));
        }
        if self.compiler.is_none() {
            let write = |folder: &Path| {
                self.sources()
                    .try_for_each(|(name, mut bytes)| store(folder, &name, &mut bytes))
            };
            return Ok(Ok(cache.find_or_make(
                "build",
                &key_at(IsolationLevel::Full)?,
                write,
            )?));
        }
        let key = &key_at(self.place.level()?)?;
        if let Some(entry) = cache.find("build", key)? {
            return Ok(Ok(entry));
        }
        if *reuses_failures && let Some(entry) = cache.find("failure", key)? {
            return Ok(Err(fs_err::read_to_string(entry.path.join(FAILURE_FILE))?));
        }
        self.place.announce();
        let failure = match self.compile_in_any_dialect(key)? {
            Ok(entry) => return Ok(Ok(entry)),
            Err(failure) => failure,
        };
        let message = self.explain(failure.message);
        if failure.is_certain && *reuses_failures {
            cache.find_or_make("failure", key, |folder| {
                Ok(fs_err::write(folder.join(FAILURE_FILE), &message)?)
            })?;
        }
        Ok(Err(message))
    }

    fn sources(&self) -> impl Iterator<Item = (PathBuf, &[u8])> {
        self.names
            .iter()
            .map(|(file, name)| (name.clone(), &self.bundle.files[*file][..]))
    }

    /// Tries the default dialect and then the others. If none compiles the source, the error is the default's.
    fn compile_in_any_dialect(&self, key: &Digest) -> Result<Result<Entry, CompileFailure>> {
        let primed = self.primed()?;
        let sources = self
            .sources()
            .chain(
                primed
                    .iter()
                    .map(|(name, bytes)| (name.clone(), &bytes[..])),
            )
            .collect();
        let other_programs = self.other_programs();
        let mut messages = BTreeSet::new();
        let mut first_message = None;
        let mut is_certain = true;
        for attempt in self.attempts(&other_programs) {
            let mut outcome = self.compile(key, &sources, &attempt)?;
            // A compiler whose helper was killed may report an ordinary error. So an error is
            // believed only when it has come twice, from this attempt or from an earlier one.
            if let Err(failure) = &outcome
                && failure.is_certain
                && !messages.contains(&failure.message)
            {
                outcome = self.compile(key, &sources, &attempt)?;
            }
            let failure = match outcome {
                Ok(entry) => return Ok(Ok(entry)),
                Err(failure) => failure,
            };
            messages.insert(failure.message.clone());
            first_message.get_or_insert(failure.message);
            // A compiler that passed a limit would pass it again in each dialect.
            if !failure.is_certain {
                is_certain = false;
                break;
            }
        }
        Ok(Err(CompileFailure {
            message: first_message.expect("there is at least one attempt"),
            is_certain,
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
            });
            if !other_programs.is_empty() {
                attempts.push(Attempt {
                    dialect_index,
                    left_out: other_programs,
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
    ) -> Result<Result<Entry, CompileFailure>> {
        let dialect = self.language.dialects().get(attempt.dialect_index);
        let mut entry = None;
        let mut keep = |scratch: &dyn ScratchFolder| {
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
        let units = self
            .bundle
            .units(self.language)
            .into_iter()
            .filter(|file| !attempt.left_out.contains(file))
            .filter_map(|file| self.names.get(file).cloned());
        let failure = self.place.compile(
            &self.compiler_program(&Vec::from_iter(units), dialect),
            sources,
            &mut keep,
        )?;
        let no_program = || CompileFailure {
            message: "the compiler made no program".into(),
            is_certain: false,
        };
        Ok(entry.ok_or_else(|| failure.unwrap_or_else(no_program)))
    }

    /// Adds the remedy to a compiler's message, where judge knows one.
    fn explain(&self, message: String) -> String {
        let lower = message.to_lowercase();
        if ["utf-8", "utf8", "unicode"]
            .iter()
            .any(|sign| lower.contains(sign))
        {
            let sources = self
                .bundle
                .files
                .iter()
                .filter(|(file, _)| self.language.is_source(file));
            // The compiler of a language with headers takes any encoding, so its complaint is about something else.
            for (file, bytes) in sources.filter(|_| !self.language.has_headers()) {
                if let Err(error) = str::from_utf8(bytes) {
                    let line = bytes[..error.valid_up_to()]
                        .split(|&byte| byte == b'\n')
                        .count();
                    return format!(
                        "{}:{line}: this is not UTF-8 text; save the file as UTF-8",
                        file.display()
                    );
                }
            }
        }
        if let Some(help) = unlisted_header_help(&message, self.language) {
            return format!("{message}\nhelp: {help}");
        }
        match missing_import_help(&message) {
            Some(help) => format!("{message}\nhelp: {help}"),
            None => message,
        }
    }

    /// What the primer's build left in the compiler's cache. No solution's build is kept, so none can taint another's.
    fn primed(&self) -> Result<Files> {
        let Some(source) = self.language.primer() else {
            return Ok(Files::new());
        };
        let main = Path::new("primer").with_extension(
            self.language
                .extensions()
                .first()
                .map_or("", String::as_str),
        );
        let bundle = &Bundle {
            language: self.language.name.clone(),
            files: [(main.clone(), source.into())].into(),
            main,
        };
        let key = self
            .builder
            .build_key(bundle, self.language, [self.compiler, None])?;
        let mut has_hit_a_limit = false;
        let entry = self.builder.cache.find_or_make("primer", &key, |folder| {
            let mut keep = |scratch: &dyn ScratchFolder| {
                let files = scratch
                    .files()
                    .into_iter()
                    .filter(|name| name.starts_with(COMPILER_CACHE));
                store_all(scratch, &Vec::from_iter(files), folder)
            };
            let compiler = self.compiler_program(
                std::slice::from_ref(&bundle.main),
                self.language.dialects().first(),
            );
            let failure = self.place.compile(
                &compiler,
                &[(bundle.main.clone(), source.as_bytes())].into(),
                &mut keep,
            )?;
            has_hit_a_limit = failure.as_ref().is_some_and(|failure| !failure.is_certain);
            failure
                .filter(|_| has_hit_a_limit)
                .map_or(Ok(()), |failure| Err(Error::judge(failure.message)))
        });
        // A build without the primer only takes longer. A primer that hit a limit is tried again by the next build.
        if has_hit_a_limit {
            return Ok(Files::new());
        }
        entry?
            .files()
            .map(|(name, path)| Ok((name, fs_err::read(path)?)))
            .collect()
    }

    /// The compiler with its arguments. The first of `units` is the main source.
    fn compiler_program(&self, units: &[PathBuf], dialect: Option<&Dialect>) -> Arc<Program> {
        let values = Placeholders {
            prefix: "",
            units,
            dialect,
        };
        Arc::new(Program {
            spec: self
                .builder
                .spec(self.compiler, &[], values.environment(self.language)),
            command: values.command(
                self.language.compile_command(self.builder.debug),
                self.compiler,
            ),
            ..Program::default()
        })
    }

    /// The files to keep: the executable alone if that is all that runs, and otherwise everything.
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

fn store_all(scratch: &dyn ScratchFolder, names: &[PathBuf], folder: &Path) -> Result<()> {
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

/// The values of the placeholders for files and for the dialect, in a language's commands and variables.
pub struct Placeholders<'a> {
    /// The folder of the program's files as the command sees it. It is empty, or it ends in a slash.
    pub prefix: &'a str,
    /// The sources to compile. The first is the main source.
    pub units: &'a [PathBuf],
    pub dialect: Option<&'a Dialect>,
}

impl Placeholders<'_> {
    /// The words of a command. The path of `tool` replaces the first word.
    pub fn command(&self, template: &[String], tool: Option<&Tool>) -> Vec<OsString> {
        let mut words = Vec::from_iter(tool.map(|tool| OsString::from(&tool.path)));
        for word in &template[words.len()..] {
            match word.as_str() {
                "{sources}" => words.extend(self.units.iter().map(OsString::from)),
                DIALECT_PLACEHOLDER => words.extend(
                    self.dialect
                        .and_then(|dialect| Some(dialect.flag.as_ref()?.into())),
                ),
                _ => words.push(self.fill(word).into()),
            }
        }
        words
    }

    /// The language's variables.
    pub fn environment(&self, language: &Language) -> BTreeMap<String, String> {
        let folder = format!("{}.", self.prefix);
        language
            .environment()
            .into_iter()
            .map(|(name, value)| (name, value.replace("{folder}", &folder)))
            .collect()
    }

    fn fill(&self, word: &str) -> String {
        let (prefix, main) = (self.prefix, &self.units[0]);
        word.replace("{exe}", &format!("{prefix}{EXECUTABLE}"))
            .replace("{folder}", &format!("{prefix}."))
            .replace(
                "{main_folder}",
                &format!("{prefix}./{}", main.parent().unwrap_or(main).display()),
            )
            .replace("{main}", &format!("{prefix}{}", main.display()))
    }
}
