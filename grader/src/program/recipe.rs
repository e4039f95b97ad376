//! Resolves a [`Source`] into all that building it takes. What a user can get wrong is found here, before
//! anything runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::toolchain::Tool;
use super::{
    Builder, Bundle, CompilerLimits, ELF, Fitting, Language, Location, SCRIPTED, SCRIPTS, Source, cargo, imports,
};
use crate::cache::Digest;
use crate::error::{Error, Fault, Result};
use crate::litter::is_litter;
use crate::text::{self, starts_with};
use crate::units::{Size, Time};

/// The language of a bundle whose one file runs as it is.
const EXECUTABLE: &str = "executable";

#[derive(Clone, Debug)]
pub enum Recipe {
    Sources {
        bundle: Arc<Bundle>,
        language: Arc<Language>,
        compiler: Option<Tool>,
        runner: Option<Tool>,
        limits: CompilerLimits,
    },
    /// The problem does not take it, for this reason.
    Refused(String),
    Executable {
        path: PathBuf,
        interpreter: Option<Tool>,
    },
    Cargo {
        folder: PathBuf,
        binary: String,
        cargo: Tool,
    },
    Command {
        tool: Tool,
        arguments: Vec<String>,
        files: Vec<PathBuf>,
    },
}

impl Builder {
    pub fn resolve(&self, source: &Source) -> Result<Recipe> {
        match source {
            Source::Path(location) => self.resolve_path(location),
            Source::Cargo { folder, binary } => Ok(Recipe::Cargo {
                folder: folder.clone(),
                binary: binary.clone(),
                cargo: cargo::find(&self.toolchains)?,
            }),
            Source::Bundle(bundle) if bundle.language == EXECUTABLE => {
                let write = |folder: &Path| {
                    bundle.files.values().try_for_each(|bytes| Ok(fs_err::write(folder.join(EXECUTABLE), bytes)?))
                };
                let entry = self.cache.find_or_make("executable", &bundle.digest()?, write)?;
                self.resolve_path(&Location::at(&entry.path.join(EXECUTABLE)))
            }
            Source::Bundle(bundle) => self.resolve_bundle(bundle.clone()),
            Source::Command(words) => self.resolve_command(words),
            #[cfg(feature = "cluster")]
            Source::Resolved(recipe) => Ok(Recipe::clone(recipe)),
            Source::Fitted(source, fitting) => self.fit(self.resolve(source)?, fitting),
        }
    }

    /// For a program that the judge relies on: whatever is wrong with it is the judge's failure.
    pub fn resolve_helper(&self, role: &str, source: &Source) -> Result<Recipe> {
        let as_judges =
            |error: Error| if error.fault == Fault::Input { Error { fault: Fault::Judge, ..error } } else { error };
        self.resolve(source).map_err(|error| as_judges(error).about(format!("the {role}")))
    }

    fn fit(&self, recipe: Recipe, fitting: &Fitting) -> Result<Recipe> {
        let Recipe::Sources { bundle, language, .. } = &recipe else { return Ok(recipe) };
        if let Some(objection) = fitting.objection(bundle, language) {
            return Ok(Recipe::Refused(objection));
        }
        let mut bundle = fitting.apply(Bundle::clone(bundle), language);
        let preferred = fitting.preferences.get(&language.name).and_then(|name| self.languages.named(name).ok());
        if let Some(preferred) = preferred.filter(|preferred| self.tools_of(preferred).is_ok()) {
            bundle.language.clone_from(&preferred.name);
        }
        let mut recipe = self.resolve_bundle(Arc::new(bundle))?;
        if let Recipe::Sources { limits, .. } = &mut recipe {
            limits.time = fitting.compile_time.map(Time).or(limits.time);
            limits.memory = fitting.compile_memory.map(Size).or(limits.memory);
        }
        Ok(recipe)
    }

    /// A program as plain data, which can be kept or sent.
    pub fn bundle(&self, source: &Source) -> Result<Arc<Bundle>> {
        let recipe = match source {
            Source::Bundle(bundle) => return Ok(bundle.clone()),
            Source::Fitted(inner, _) => match self.resolve(source)? {
                Recipe::Sources { bundle, .. } => return Ok(bundle),
                Recipe::Refused(objection) => return Err(Error::input(objection)),
                _ => return self.bundle(inner),
            },
            Source::Path(location) if !starts_with(&location.path, ELF) && location.path.exists() => {
                match Bundle::gather(location, &self.languages, &self.secrets)? {
                    Some(bundle) => return Ok(Arc::new(bundle)),
                    None => self.resolve(source)?,
                }
            }
            _ => self.resolve(source)?,
        };
        let Recipe::Executable { path, .. } = recipe else {
            return Err(Error::input("only a source file, a folder of sources or an executable can be kept"));
        };
        let main = PathBuf::from(&*path.file_name().unwrap_or_default().to_string_lossy());
        Ok(Arc::new(Bundle { language: EXECUTABLE.into(), files: [(main.clone(), fs_err::read(&path)?)].into(), main }))
    }

    /// Changes when any file that the user lets programs read does.
    pub fn allowed_digest(&self) -> Result<Digest> {
        let stamp = |file: PathBuf| {
            Some((file.metadata().ok().map(|file| (file.len(), file.modified().ok()))?, file.into_os_string()))
        };
        Digest::of(&super::files_under(&self.allowed).into_iter().filter_map(stamp).collect::<Vec<_>>())
    }

    /// The host files whose change would change the program, as far as they can be found.
    pub fn files_of(&self, source: &Source) -> Vec<PathBuf> {
        let sources_under = |root: &Path| {
            let is_wanted = |entry: &walkdir::DirEntry| {
                entry.depth() == 0 || (entry.file_name() != "target" && !is_litter(entry.file_name()))
            };
            let files = walkdir::WalkDir::new(root)
                .into_iter()
                .filter_entry(is_wanted)
                .flatten()
                .map(walkdir::DirEntry::into_path);
            let with_imports =
                |file: PathBuf| imports::with_imports(&file, self.languages.of_file(&file)?, &self.secrets).ok();
            files.filter_map(with_imports).flatten().collect::<Vec<_>>()
        };
        match (source, self.resolve(source)) {
            (Source::Path(location), _) => [sources_under(&location.path), vec![location.path.clone()]].concat(),
            (Source::Fitted(source, _), _) => self.files_of(source),
            (Source::Cargo { folder, .. }, _) => sources_under(folder),
            (_, Ok(Recipe::Command { tool, files, .. })) => [files, vec![tool.path]].concat(),
            _ => Vec::new(),
        }
    }

    fn resolve_path(&self, location: &Location) -> Result<Recipe> {
        let path = &location.path;
        let shown = text::path(path);
        if !path.exists() {
            return Err(Error::input(format!("there is no file {shown}")));
        }
        if !path.is_dir() && !path.is_file() {
            return Err(Error::input(format!("{shown} is not a regular file")));
        }
        let is_binary = starts_with(path, ELF);
        let gather = || {
            Bundle::gather(location, &self.languages, &self.secrets)
                .map_err(|error| if error.fault == Fault::MissingToolchain { error.about(&shown) } else { error })
        };
        if !is_binary && let Some(bundle) = gather()? {
            return self.resolve_bundle(Arc::new(bundle)).map_err(|error| error.about(shown));
        }
        if !is_binary && !starts_with(path, b"#!") {
            // A package is not at fault for a language that this machine lacks.
            if location.is_packaged {
                let unknown = format!("judge does not know the language of {shown}");
                return Err(Error::new(Fault::MissingToolchain, unknown).remedy("add it in judge.toml"));
            }
            let known: Vec<String> = self
                .languages
                .iter()
                .flat_map(|language| language.extensions().first())
                .map(|end| format!(".{end}"))
                .collect();
            let known: std::collections::BTreeSet<&str> = known.iter().map(String::as_str).collect();
            let what = if path.is_dir() { "holds no source" } else { "is neither a Linux executable nor a source" };
            return Err(Error::input(format!("{shown} {what} in a known language")).remedy(format!(
                "judge knows {}; add a language in judge.toml, or give `judge run` a command after `--`",
                Vec::from_iter(known).join(" ")
            )));
        }
        let missing =
            |name| Error::new(Fault::MissingToolchain, format!("{shown} needs `{name}`, which is not installed"));
        let interpreter = self.toolchains.interpreter_of(path).transpose().map_err(missing)?;
        Ok(Recipe::Executable { path: fs_err::canonicalize(path)?, interpreter })
    }

    fn resolve_bundle(&self, bundle: Arc<Bundle>) -> Result<Recipe> {
        let language = self.languages.named(&bundle.language)?;
        let [mut compiler, mut runner] = self.tools_of(&language)?;
        if language.name == SCRIPTED {
            for tool in self.tools_named_in_scripts(&bundle) {
                compiler.iter_mut().chain(&mut runner).for_each(|shell| shell.reach(tool.clone()));
            }
        }
        Ok(Recipe::Sources { bundle, language, compiler, runner, limits: self.limits })
    }

    /// Scripts may call compilers and interpreters that are installed outside the system's folders.
    fn tools_named_in_scripts(&self, bundle: &Bundle) -> Vec<Tool> {
        let scripts = SCRIPTS.iter().filter_map(|name| bundle.files.get(Path::new(name)));
        let text: String = scripts.map(|bytes| String::from_utf8_lossy(bytes)).collect();
        let commands = self.languages.iter().flat_map(|row| [row.compile_command(false), row.run_command(false)]);
        let names = commands.filter_map(<[String]>::first).filter(|name| text.contains(*name));
        names.filter_map(|name| self.toolchains.find(name)).collect()
    }

    /// A language's compiler and its interpreter, where it has them.
    pub fn tools_of(&self, language: &Language) -> Result<[Option<Tool>; 2]> {
        match &self.elsewhere {
            None => self.local_tools_of(language),
            Some(tags) if tags.contains(&language.tag()) => Ok(self.local_tools_of(language).unwrap_or_default()),
            Some(_) => Err(Error::new(Fault::MissingToolchain, format!("no worker has `{}`", language.name))
                .remedy(format!("install {} on one, and start it again", language.install().unwrap_or("its tools")))),
        }
    }

    pub(super) fn local_tools_of(&self, language: &Language) -> Result<[Option<Tool>; 2]> {
        let find = |command: &[String]| {
            let Some(name) = command.first().filter(|name| !name.starts_with('{')) else { return Ok(None) };
            let missing = Error::new(Fault::MissingToolchain, format!("`{name}` is not installed"));
            self.toolchains
                .find(name)
                .map(Some)
                .ok_or_else(|| missing.remedy(format!("install {}", language.install().unwrap_or(name))))
        };
        Ok([find(language.compile_command(self.debug))?, find(language.run_command(self.debug))?])
    }
}
