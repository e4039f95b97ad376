//! Resolves a [`Source`] into all that building it takes. What a user can get wrong is found here, before
//! anything runs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use judge_base::cache::{Digest, Entry};
use judge_base::error::{Error, ErrorKind, Result};
use judge_base::litter::{is_build_product, is_litter};
use judge_base::text::{self, starts_with};
use judge_base::units::{Size, Time};
use judge_model::program::{
    BuildOverrides, Bundle, CargoTarget, CompilerLimits, ELF, Language, Location, Role, SCRIPTED,
    SCRIPTS, Source,
};

use super::toolchain::Tool;
use super::{Builder, cargo, imports};

/// The language of a bundle whose one file runs as it is.
const EXECUTABLE: &str = "executable";

#[derive(Clone, Debug)]
pub enum BuildPlan {
    Sources {
        bundle: Arc<Bundle>,
        language: Arc<Language>,
        compiler: Option<Tool>,
        runner: Option<Tool>,
        limits: CompilerLimits,
        /// Whether the bundle's files are also in the folder in which the program runs.
        in_work_folder: bool,
    },
    /// It cannot be built, for this reason.
    Refused(String),
    Executable {
        path: PathBuf,
        interpreter: Option<Tool>,
        /// The cache entry that holds the file.
        entry: Option<Arc<Entry>>,
    },
    Cargo {
        target: CargoTarget,
        cargo: Tool,
    },
    Command {
        tool: Tool,
        arguments: Vec<OsString>,
        files: Vec<PathBuf>,
    },
}

/// The programs that have been read from the disk. Each is read only once, so that all the results of one command
/// come from the same program, even if its file is replaced meanwhile.
#[derive(Default)]
pub struct Gathered(Mutex<BTreeMap<Location, Arc<Bundle>>>);

impl Builder {
    pub fn resolve(&self, source: &Source) -> Result<BuildPlan> {
        match source {
            Source::Path(location) => {
                let bundle = self.gather(location)?;
                self.resolve_bundle(bundle)
                    .map_err(|error| error.context(text::path(&location.path)))
            }
            Source::Cargo(target) => Ok(BuildPlan::Cargo {
                target: target.clone(),
                cargo: cargo::find(&self.toolchains)?,
            }),
            Source::Bundle(bundle) => self.resolve_bundle(bundle.clone()),
            Source::Command(words) => self.resolve_command(words),

            Source::Overridden(source, overrides) => {
                self.apply_overrides(self.resolve(source)?, overrides)
            }
        }
    }

    /// For a program that the judge relies on: whatever is wrong with it is the judge's failure.
    pub fn resolve_helper(&self, role: Role, source: &Source) -> Result<BuildPlan> {
        let as_judges = |error: Error| {
            if error.kind == ErrorKind::Input {
                Error {
                    kind: ErrorKind::Judge,
                    ..error
                }
            } else {
                error
            }
        };
        self.resolve(source)
            .map_err(|error| as_judges(error).context(format!("the {role}")))
    }

    fn apply_overrides(
        &self,
        build_plan: BuildPlan,
        overrides: &BuildOverrides,
    ) -> Result<BuildPlan> {
        let BuildPlan::Sources {
            bundle,
            mut language,
            limits,
            in_work_folder,
            ..
        } = build_plan
        else {
            return Ok(build_plan);
        };
        if let Some(objection) = overrides.objection(&bundle, &language) {
            return Ok(BuildPlan::Refused(objection));
        }
        let mut bundle = overrides.apply(Bundle::clone(&bundle), &language);
        if let Some(name) = &overrides.language {
            let named = self.languages.named(name)?;
            if named.family() == language.family() {
                // Recording a language's only dialect keeps a problem's preferences from replacing the language.
                bundle.language = if let [only] = named.dialects() {
                    only.name.clone()
                } else {
                    name.clone()
                };
                language = named;
            }
        }
        let preferred = overrides
            .preferences
            .get(&bundle.language)
            .and_then(|name| self.languages.named(name).ok());
        if let Some(preferred) = preferred.filter(|preferred| self.tools_of(preferred).is_ok()) {
            bundle.language.clone_from(&preferred.name);
            language = preferred;
        }
        let language = overrides.dialect(&language).map_or(language, Arc::new);
        let limits = CompilerLimits {
            time: overrides.compile_time.map(Time).or(limits.time),
            memory: overrides.compile_memory.map(Size).or(limits.memory),
        };
        let [compiler, runner] = self.tools_for(&bundle, &language)?;
        let in_work_folder = in_work_folder || overrides.in_work_folder;
        Ok(BuildPlan::Sources {
            bundle: Arc::new(bundle),
            language,
            compiler,
            runner,
            limits,
            in_work_folder,
        })
    }

    /// A program as plain data, which can be kept or sent. It does not build anything, so it fails for a Cargo target.
    pub fn bundle(&self, source: &Source) -> Result<Arc<Bundle>> {
        match source {
            Source::Bundle(bundle) => Ok(bundle.clone()),
            Source::Path(location) => self.gather(location),
            Source::Overridden(inner, _) => match self.resolve(source)? {
                BuildPlan::Sources { bundle, .. } => Ok(bundle),
                BuildPlan::Refused(objection) => Err(Error::input(objection)),
                _ => self.bundle(inner),
            },
            _ => Err(Error::input(
                "only a source file, a folder of sources or an executable can be kept",
            )),
        }
    }

    /// The host files whose change would change the program, as far as they can be found.
    pub fn files_of(&self, source: &Source) -> Vec<PathBuf> {
        let sources_under = |root: &Path| {
            let is_wanted = |entry: &walkdir::DirEntry| {
                entry.depth() == 0
                    || (entry.file_name() != "target"
                        && !is_litter(entry.path())
                        && !is_build_product(entry.path()))
            };
            let files = walkdir::WalkDir::new(root)
                .into_iter()
                .filter_entry(is_wanted)
                .flatten()
                .map(walkdir::DirEntry::into_path);
            let with_imports = |file: PathBuf| {
                imports::with_imports(&file, self.languages.of_file(&file)?, self).ok()
            };
            files.filter_map(with_imports).flatten().collect::<Vec<_>>()
        };
        match (source, self.resolve(source)) {
            (Source::Path(location), _) => {
                [sources_under(&location.path), vec![location.path.clone()]].concat()
            }
            (Source::Overridden(source, _), _) => self.files_of(source),
            (Source::Cargo(target), _) => sources_under(&target.folder),
            (_, Ok(BuildPlan::Command { tool, files, .. })) => [files, vec![tool.path]].concat(),
            _ => Vec::new(),
        }
    }

    fn gather(&self, location: &Location) -> Result<Arc<Bundle>> {
        let known = || {
            self.gathered
                .0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        if let Some(bundle) = known().get(location) {
            return Ok(bundle.clone());
        }
        let bundle = Arc::new(self.read(location)?);
        Ok(known().entry(location.clone()).or_insert(bundle).clone())
    }

    fn read(&self, location: &Location) -> Result<Bundle> {
        let path = &location.path;
        let shown = text::path(path);
        if !path.exists() {
            return Err(Error::input(format!("there is no file {shown}")));
        }
        if !path.is_dir() && !path.is_file() {
            return Err(Error::input(format!("{shown} is not a regular file")));
        }
        if !starts_with(path, ELF) {
            let name_file = |error: Error| {
                if error.kind == ErrorKind::MissingToolchain {
                    error.context(&shown)
                } else {
                    error
                }
            };
            if let Some(bundle) = super::gather::gather(location, self).map_err(name_file)? {
                return Ok(bundle);
            }
            if !is_script(&text::head(path, 16)) {
                return Err(self.unknown_language(location));
            }
        }
        let main = PathBuf::from(
            &*fs_err::canonicalize(path)?
                .file_name()
                .unwrap_or_default()
                .to_string_lossy(),
        );
        let files = [(main.clone(), fs_err::read(path).map_err(Error::input)?)].into();
        Ok(Bundle {
            language: EXECUTABLE.into(),
            main,
            files,
        })
    }

    fn unknown_language(&self, location: &Location) -> Error {
        let shown = text::path(&location.path);
        // A package is not at fault for a language that this machine lacks.
        if location.is_packaged {
            let unknown = format!("judge does not know the language of {shown}");
            return Error::new(ErrorKind::MissingToolchain, unknown).help("add it in judge.toml");
        }
        let extensions = self
            .languages
            .iter()
            .filter_map(|language| language.extensions().first());
        let known: std::collections::BTreeSet<String> =
            extensions.map(|end| format!(".{end}")).collect();
        let what = if location.path.is_dir() {
            "holds no source"
        } else {
            "is neither a Linux executable nor a source"
        };
        Error::input(format!("{shown} {what} in a known language")).help(format!(
            "judge knows {}; give --lang NAME, add a language in judge.toml, or give `judge run` a command after `--`",
            Vec::from_iter(known).join(" ")
        ))
    }

    fn resolve_bundle(&self, bundle: Arc<Bundle>) -> Result<BuildPlan> {
        let missing = || {
            Error::input(format!(
                "its main file {} is missing",
                bundle.main.display()
            ))
        };
        let main = bundle.files.get(&bundle.main).ok_or_else(missing)?;
        if bundle.language == EXECUTABLE {
            return self.resolve_executable(&bundle.main, main);
        }
        if let Some(kept) = bundle.cargo_build() {
            return kept.map_or_else(
                |message| Ok(BuildPlan::Refused(message)),
                |executable| self.resolve_executable(Path::new(cargo::EXECUTABLE), executable),
            );
        }
        let mut language = self.languages.named(&bundle.language)?;
        if let Some(changed) = language
            .dialect_of(&bundle.main)
            .and_then(|name| language.defaulting_to(name))
        {
            language = Arc::new(changed);
        }
        let [compiler, runner] = self.tools_for(&bundle, &language)?;
        Ok(BuildPlan::Sources {
            bundle,
            language,
            compiler,
            runner,
            limits: self.limits,
            in_work_folder: false,
        })
    }

    /// Copies an executable or a script into the cache, from where every sandbox takes it.
    fn resolve_executable(&self, name: &Path, content: &[u8]) -> Result<BuildPlan> {
        let name = name.file_name().unwrap_or(EXECUTABLE.as_ref());
        let first_line = content
            .split(|&byte| byte == b'\n')
            .next()
            .unwrap_or_default();
        // Only a script that could not start as it is gets cleaned, because a script may end in binary data.
        let needs_cleaning =
            is_script(content) && (!content.starts_with(b"#!") || first_line.ends_with(b"\r"));
        let mut cleaned = Vec::new();
        if needs_cleaning {
            text::cleaned(content).read_to_end(&mut cleaned)?;
        }
        let content = if needs_cleaning { &cleaned } else { content };
        let key = Digest::of(&(name, Digest::of_bytes(content)))?;
        let write =
            |folder: &Path| fs_err::write(folder.join(name), content).map_err(Error::storage);
        let entry = self.cache.find_or_make("executable", &key, write)?;
        let path = entry.path.join(name);
        let missing = |name| {
            Error::new(
                ErrorKind::MissingToolchain,
                format!("it needs `{name}`, which is not installed"),
            )
        };
        let interpreter = self
            .toolchains
            .interpreter_of(&path)
            .transpose()
            .map_err(missing)?;
        Ok(BuildPlan::Executable {
            path,
            interpreter,
            entry: Some(Arc::new(entry)),
        })
    }

    /// The compiler and the interpreter of a bundle.
    fn tools_for(&self, bundle: &Bundle, language: &Language) -> Result<[Option<Tool>; 2]> {
        let mut tools = self.tools_of(language)?;
        if language.name == SCRIPTED {
            for tool in self.tools_named_in_scripts(bundle) {
                tools
                    .iter_mut()
                    .flatten()
                    .for_each(|shell| shell.reach(tool.clone()));
            }
        }
        Ok(tools)
    }

    /// Scripts may call compilers and interpreters that are installed outside the system's folders.
    fn tools_named_in_scripts(&self, bundle: &Bundle) -> Vec<Tool> {
        let scripts = SCRIPTS
            .iter()
            .filter_map(|name| bundle.files.get(Path::new(name)));
        let text: String = scripts
            .map(|bytes| String::from_utf8_lossy(bytes))
            .collect();
        let commands = self
            .languages
            .iter()
            .flat_map(|row| [row.compile_command(false), row.run_command(false)]);
        let names = commands
            .filter_map(<[String]>::first)
            .filter(|name| text.contains(*name));
        names
            .filter_map(|name| self.toolchains.find(name))
            .collect()
    }

    /// A language's compiler and its interpreter, where it has them.
    pub fn tools_of(&self, language: &Language) -> Result<[Option<Tool>; 2]> {
        match &self.remote_languages {
            None => self.local_tools_of(language),
            Some(tags) if tags.contains(&language.tag()) => {
                Ok(self.local_tools_of(language).unwrap_or_default())
            }
            Some(_) => Err(Error::new(
                ErrorKind::MissingToolchain,
                format!("no worker has `{}`", language.name),
            )
            .help(format!(
                "install {} on one, and start it again",
                language.install().unwrap_or("its tools")
            ))),
        }
    }

    pub(super) fn local_tools_of(&self, language: &Language) -> Result<[Option<Tool>; 2]> {
        let find = |command: &[String]| {
            let Some(name) = command.first().filter(|name| !name.starts_with('{')) else {
                return Ok(None);
            };
            let missing = Error::new(
                ErrorKind::MissingToolchain,
                format!("`{name}` is not installed"),
            );
            self.toolchains.find(name).map(Some).ok_or_else(|| {
                missing.help(format!("install {}", language.install().unwrap_or(name)))
            })
        };
        Ok([
            find(language.compile_command(self.debug))?,
            find(language.run_command(self.debug))?,
        ])
    }
}

/// Whether a file starts with a `#!` line, however it was saved.
fn is_script(start: &[u8]) -> bool {
    let mut mark = [0; 2];
    text::cleaned(start).read_exact(&mut mark).is_ok() && mark == *b"#!"
}
