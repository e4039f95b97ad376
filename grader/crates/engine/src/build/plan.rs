//! Resolves a [`Source`] into all that building it takes. What a user can get wrong is found here,
//! before anything runs.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::cache::{Digest, Entry};
use judge_base::error::{Error, ErrorKind, Result};
use judge_base::text;
use judge_base::units::{Size, Time};
use judge_model::program::{
    BuildOverrides, Bundle, CargoTarget, CompilerLimits, Host, Language, OUTPUTS, Role, Source,
};

use super::reading::{EXECUTABLE_LANGUAGE, is_script};
use super::toolchain::Tool;
use super::{Builder, cargo};

/// All that it takes to build one program: its files, its tools and their limits.
#[derive(Clone, Debug)]
pub enum BuildPlan {
    /// The program is built from sources, with the commands of a language.
    Sources {
        /// The program's files, with those that the problem adds.
        bundle: Arc<Bundle>,
        /// The language, with the dialects that may be tried.
        language: Arc<Language>,
        /// The tool that the compile command starts with, if there is one.
        compiler: Option<Tool>,
        /// The interpreter or virtual machine that the run command starts with, if there is one.
        runner: Option<Tool>,
        /// The limits of the compiler.
        limits: CompilerLimits,
        /// Whether the bundle's files are also in the folder in which the program runs.
        in_work_folder: bool,
    },
    /// The program is a Python source, which runs under a host.
    Hosted {
        /// The source.
        bundle: Arc<Bundle>,
        /// The language, which is Python or a variant of it.
        language: Arc<Language>,
        /// How it is run.
        host: Host,
    },
    /// The solution is no program, but the outputs of an output-only task.
    Outputs(Arc<Bundle>),
    /// The program gets a compile error with this message, and no compiler runs. For example, the
    /// problem does not allow its language.
    Refused(String),
    /// The program is an executable or a script, which runs as it is.
    Executable {
        /// The file to run.
        path: PathBuf,
        /// The tool that a script's `#!` line names.
        interpreter: Option<Tool>,
        /// The cache entry that holds the file.
        entry: Option<Arc<Entry>>,
    },
    /// The program is a target of the workspace's Cargo project.
    Cargo {
        /// The binary or example to build.
        target: CargoTarget,
        /// Cargo itself.
        cargo: Tool,
    },
    /// The program is a command line that the user gave.
    Command {
        /// The tool that the first word names.
        tool: Tool,
        /// The other words, with full paths in place of the names of files.
        arguments: Vec<OsString>,
        /// The files and folders that the words name, and the modules that those import.
        files: Vec<PathBuf>,
    },
}

impl Builder {
    /// Reads a program and finds its tools. It fails if a file, the language or a tool is missing.
    pub fn resolve(&self, source: &Source) -> Result<BuildPlan> {
        let mut build_plan = self.resolve_source(source)?;
        // This comes last, because an override may replace the language.
        self.source_trees.add_options(source, &mut build_plan);
        Ok(build_plan)
    }

    fn resolve_source(&self, source: &Source) -> Result<BuildPlan> {
        match source {
            Source::Path(location) => {
                let bundle = self.read_once(location)?;
                self.resolve_bundle(bundle)
                    .map_err(|error| error.in_file(&location.path))
            }
            Source::Cargo(target) => Ok(BuildPlan::Cargo {
                target: target.clone(),
                cargo: cargo::find(&self.toolchains)?,
            }),
            Source::Bundle(bundle) => self.resolve_bundle(bundle.clone()),
            Source::Hosted(bundle, host) => {
                let language = self.languages.named(&bundle.language)?;
                self.tools_of(&language)?;
                Ok(BuildPlan::Hosted {
                    bundle: bundle.clone(),
                    language,
                    host: host.clone(),
                })
            }
            Source::Command(words) => self.resolve_command(words),
            Source::Overridden(source, overrides) => {
                self.apply_overrides(self.resolve_source(source)?, overrides)
            }
        }
    }

    /// Resolves a program of the problem, such as its checker. Bad input in such a program is a
    /// failure of the judge, and the error names the program's role.
    pub fn resolve_helper(&self, role: Role, source: &Source) -> Result<BuildPlan> {
        self.resolve(source).map_err(|mut error| {
            if error.kind == ErrorKind::Input {
                error.kind = ErrorKind::Judge;
            }
            error.context(format!("the {role}"))
        })
    }

    /// Applies the changes that a problem or the user asks for. They affect only a plan with
    /// sources.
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
            let needs_source = overrides.solution_module.is_some()
                && !matches!(build_plan, BuildPlan::Refused(_) | BuildPlan::Outputs(_));
            let objection =
                "the solution must be a source, because it is built with the problem's grader";
            return Ok(if needs_source {
                BuildPlan::Refused(objection.into())
            } else {
                build_plan
            });
        };
        let mut bundle = Bundle::clone(&bundle);
        if let Some(name) = &overrides.language {
            let named = self.languages.named(name)?;
            if named.family() == language.family() {
                // If the language has only one dialect, the bundle gets that name. This keeps the
                // problem's preferences from replacing the language that the user named.
                bundle.language = if let [only] = named.dialects() {
                    only.name.clone()
                } else {
                    name.clone()
                };
                language = named;
            }
        }
        if let Some(objection) = overrides.objection(&bundle, &language) {
            return Ok(BuildPlan::Refused(objection));
        }
        let mut bundle = overrides.apply(bundle, &language);
        if let Some(name) = overrides.preferences.get(&bundle.language)
            && let Ok(preferred) = self.languages.named(name)
            && self.tools_of(&preferred).is_ok()
        {
            bundle.language.clone_from(&preferred.name);
            language = preferred;
        }
        if let Some(in_dialect) = overrides.dialect(&language) {
            language = Arc::new(in_dialect);
        }
        let flags = [("c", "-D"), ("cpp", "-D"), ("pascal", "-d")];
        if let Some((_, flag)) = flags.iter().find(|(name, _)| language.is(name))
            && !overrides.defines.is_empty()
        {
            let options = overrides.defines.iter().map(|name| format!("{flag}{name}"));
            language = Arc::new(language.with_compiler_options(&Vec::from_iter(options)));
        }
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

    /// Returns the plan for a program whose files have been read.
    fn resolve_bundle(&self, bundle: Arc<Bundle>) -> Result<BuildPlan> {
        let missing = || {
            Error::input(format!(
                "its main file {} is missing",
                bundle.main.display()
            ))
        };
        let main = bundle.files.get(&bundle.main).ok_or_else(missing)?;
        if bundle.language == OUTPUTS {
            return Ok(BuildPlan::Outputs(bundle));
        }
        if bundle.language == EXECUTABLE_LANGUAGE {
            return self.resolve_executable(&bundle.main, main);
        }
        match bundle.cargo_build() {
            Some(Ok(executable)) => {
                return self.resolve_executable(Path::new(cargo::EXECUTABLE), executable);
            }
            Some(Err(message)) => return Ok(BuildPlan::Refused(message)),
            None => {}
        }
        let mut language = self.languages.named(&bundle.language)?;
        if let Some(dialect) = language.dialect_of(&bundle.main)
            && let Some(changed) = language.defaulting_to(dialect)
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
        let name = name.file_name().unwrap_or(EXECUTABLE_LANGUAGE.as_ref());
        let first_line = content
            .split(|&byte| byte == b'\n')
            .next()
            .unwrap_or_default();
        // Only a script that could not start as it is gets cleaned, because a script may end in
        // binary data.
        let needs_cleaning =
            is_script(content) && (!content.starts_with(b"#!") || first_line.ends_with(b"\r"));
        let mut cleaned = Vec::new();
        let content = if needs_cleaning {
            text::cleaned(content).read_to_end(&mut cleaned)?;
            &cleaned
        } else {
            content
        };
        let key = Digest::of(&(name, Digest::of_bytes(content)))?;
        let write =
            |folder: &Path| fs_err::write(folder.join(name), content).map_err(Error::storage);
        let entry = self.cache.find_or_make("executable", &key, write)?;
        let path = entry.path.join(name);
        let interpreter = self.toolchains.interpreter_of(&path)?;
        Ok(BuildPlan::Executable {
            path,
            interpreter,
            entry: Some(Arc::new(entry)),
        })
    }
}
