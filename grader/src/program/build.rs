//! Builds a [`Recipe`] into a [`Program`]: compiles in a sandbox, and keeps the result by content.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::compilation::{Compilation, fill};
use super::toolchain::{Tool, Toolchains};
use super::{Bundle, Language, Languages, Program, Recipe, cargo, java};
use crate::cache::{Cache, Digest};
use crate::error::Result;
use crate::sandbox::{PROGRAM_FOLDER, Scratch, Secrets, Spec, View};
use crate::units::{Size, Time};

/// The `[compiler]` table of judge.toml.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CompilerLimits {
    pub time: Option<Time>,
    pub memory: Option<Size>,
}

pub struct Builder {
    pub limits: CompilerLimits,
    pub languages: Languages,
    pub cache: Arc<Cache>,
    pub secrets: Secrets,
    /// What the user lets every program read.
    pub allowed: Vec<PathBuf>,
    pub debug: bool,
    /// Whether a compile error may come from the cache. Installing a missing library would not clear it.
    pub reuses_failures: bool,
    pub toolchains: Toolchains,
    /// When other machines do the judging, the tags of the languages that they have.
    pub elsewhere: Option<BTreeSet<String>>,
}

/// A program, or the reason why its source does not compile.
pub type Built = Result<Arc<Program>, String>;

pub struct CompileFailure {
    pub message: String,
    /// False if the compiler hit a limit, which it may not do next time.
    pub is_certain: bool,
}

/// Where compilers run.
pub trait Compiler {
    fn announce(&self);

    /// Runs `compiler` among `sources`, and if it succeeds hands what it left to `collect`.
    fn compile(
        &self,
        compiler: &Arc<Program>,
        sources: &BTreeMap<PathBuf, &[u8]>,
        collect: &mut dyn FnMut(&Scratch) -> Result<()>,
    ) -> Result<Option<CompileFailure>>;
}

impl Builder {
    pub fn build(&self, recipe: &Recipe, place: &dyn Compiler) -> Result<Built> {
        let program = match recipe {
            Recipe::Refused(objection) => return Ok(Err(objection.clone())),
            Recipe::Sources { bundle, language, compiler, runner, .. } => {
                return self.build_sources(bundle, language, compiler.as_ref(), runner.as_ref(), place);
            }
            Recipe::Executable { path, interpreter } => self.executable(path, interpreter.as_ref()),
            Recipe::Cargo { folder, binary, cargo } => {
                match (cargo::Target { folder, binary, debug: self.debug })
                    .build(cargo, &self.cache, &|| place.announce())?
                {
                    Ok(entry) => {
                        let program = self.executable(&entry.path.join(cargo::EXECUTABLE), None);
                        Program { _entry: Some(entry), ..program }
                    }
                    Err(message) => return Ok(Err(message)),
                }
            }
            Recipe::Command { tool, arguments, files } => Program {
                spec: self.spec(Some(tool), files, BTreeMap::new()),
                command: [tool.path.display().to_string()].into_iter().chain(arguments.iter().cloned()).collect(),
                inputs: files
                    .iter()
                    .cloned()
                    .chain(tool.path.canonicalize().ok().filter(|_| tool.search_path.is_empty()))
                    .collect(),
                key: Some(Digest::of(tool)?),
                ..Program::default()
            },
        };
        Ok(Ok(Arc::new(program)))
    }

    fn executable(&self, path: &Path, interpreter: Option<&Tool>) -> Program {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut spec = self.spec(interpreter, &[], BTreeMap::new());
        spec.files.insert(name.as_str().into(), path.to_owned());
        Program { spec, command: vec![format!("{PROGRAM_FOLDER}/{name}")], ..Program::default() }
    }

    pub(super) fn spec(
        &self,
        tool: Option<&Tool>,
        files: &[PathBuf],
        mut environment: BTreeMap<String, String>,
    ) -> Spec {
        let folders = tool.iter().flat_map(|tool| &tool.search_path).map(|folder| folder.display().to_string());
        let folders: Vec<String> = folders.chain(["/usr/local/bin:/usr/bin:/bin".into()]).collect();
        environment.entry("PATH".into()).or_insert_with(|| folders.join(":"));
        let readable = tool.iter().flat_map(|tool| &tool.readable).chain(files).chain(&self.allowed);
        Spec { view: View::new(readable, &self.secrets), environment, ..Spec::default() }
    }

    /// A hash of all that decides how a program will behave, where that is known without building it.
    pub fn foresee(&self, recipe: &Recipe) -> Result<Option<Digest>> {
        let Recipe::Sources { bundle, language, compiler, runner, .. } = recipe else { return Ok(None) };
        Digest::of(&(self.build_key(bundle, language, [compiler.as_ref(), runner.as_ref()])?, &**language)).map(Some)
    }

    pub(super) fn build_key(&self, bundle: &Bundle, language: &Language, tools: [Option<&Tool>; 2]) -> Result<Digest> {
        let commands = [language.compile_command(self.debug), language.run_command(self.debug)];
        Digest::of(&(
            bundle.digest()?,
            commands,
            tools,
            language.primer(),
            language.environment(),
            self.allowed_digest()?,
        ))
    }

    fn build_sources(
        &self,
        bundle: &Arc<Bundle>,
        language: &Arc<Language>,
        compiler: Option<&Tool>,
        runner: Option<&Tool>,
        place: &dyn Compiler,
    ) -> Result<Built> {
        self.local_tools_of(language)?;
        let run = language.run_command(self.debug);
        let key = self.build_key(bundle, language, [compiler, runner])?;
        let job = Compilation { builder: self, bundle, language, compiler, place };
        let entry = match job.find_or_compile(&key)? {
            Ok(entry) => entry,
            Err(message) => return Ok(Err(message)),
        };
        let mut spec = self.spec(runner, &[], language.environment());
        spec.files = entry.files().collect();
        let main = job.name_of(&bundle.main);
        let mut command = fill(run, runner, &format!("{PROGRAM_FOLDER}/"), &main, &[]);
        if let Some(word) = command.iter_mut().find(|word| *word == "{class}") {
            let Some(class) = java::main_class(&spec.files, &main) else {
                return Ok(Err("no class has `public static void main(String[] args)`".into()));
            };
            *word = class;
        }
        let (language, sources) = (Some(language.clone()), Some(bundle.clone()));
        Ok(Ok(Arc::new(Program {
            spec,
            command,
            language,
            sources,
            key: Some(key),
            _entry: Some(entry),
            ..Program::default()
        })))
    }
}
