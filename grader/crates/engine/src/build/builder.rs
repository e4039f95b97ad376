//! Builds a [`BuildPlan`] into a [`Program`]: compiles in a sandbox, and keeps the result by content.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use judge_base::cache::{Cache, Digest};
use judge_base::error::{Error, Result};
use judge_base::text;
use judge_model::isolation::{HiddenPaths, IsolationLevel};
use judge_model::program::{Bundle, CompilerLimits, Language, Languages, java};
use judge_sandbox::{PROGRAM_FOLDER, SandboxSpec, ScratchFolder};
use regex_lite::Regex;

use super::compilation::{Compilation, DIALECT_FILE, LEFT_OUT_FILE, Placeholders};
use super::plan::Gathered;
use super::toolchain::{Tool, Toolchains};
use super::{BuildPlan, Libraries, Program, cargo};

/// A part of the key of every build. Raise it when the same inputs may give another build than
/// before, so that the cache does not serve the old one.
pub const BUILD_RULES_VERSION: u32 = 2;

pub struct Builder {
    pub limits: CompilerLimits,
    pub languages: Languages,
    pub cache: Arc<Cache>,
    pub hidden: Arc<HiddenPaths>,
    pub libraries: Libraries,
    pub debug: bool,
    /// Whether a compile error may come from the cache. Installing a missing library would not clear it.
    pub reuses_failures: bool,
    pub toolchains: Toolchains,
    pub gathered: Gathered,
    /// When other machines do the judging, the tags of the languages that they have.
    pub remote_languages: Option<BTreeSet<String>>,
}

/// How a build has ended. A compile error is a verdict on the source, so it is not an [`Error`].
pub enum BuildOutcome {
    /// The program is ready to run.
    Built(Arc<Program>),
    /// The source does not compile, for this reason.
    CompileError(String),
}

impl BuildOutcome {
    /// The program, for a caller that knows that the source compiles.
    pub fn into_program(self) -> Result<Arc<Program>> {
        match self {
            Self::Built(program) => Ok(program),
            Self::CompileError(message) => Err(Error::judge(message)),
        }
    }
}

pub struct CompileFailure {
    pub message: String,
    /// False if the compiler hit a limit, which it may not do next time.
    pub is_certain: bool,
}

/// Whether a compiler's message says that one of its own processes was killed, as happens when memory is short.
pub fn reports_a_kill(message: &str) -> bool {
    static KILL: LazyLock<Regex> = LazyLock::new(|| {
        // These are the words of GCC, its linker driver, Clang, Rust, Go and Free Pascal.
        let signs = [
            r"^\S+: (fatal|internal compiler) error: (Killed|Terminated|Hangup|Interrupt)\b",
            r"^collect2: .* terminated with signal (1|2|9|15)\b",
            r"^\S+: error: unable to execute command: (Killed|Terminated|Hangup|Interrupt)",
            r"^\s*(error: linking|process didn't exit).*signal: (1|2|9|15)\b",
            r"^\s*= note: collect2: .* terminated with signal (1|2|9|15)\b",
            r": signal: (killed|terminated|hangup|interrupt)$",
            r"^[^:\n]*Error: Can't call the (linker|assembler)",
            r"^Error: \S+ can't be executed",
        ];
        Regex::new(&format!("(?m){}", signs.join("|"))).expect("the patterns are valid")
    });
    KILL.is_match(message)
}

/// Where compilers run.
pub trait Compiler {
    fn announce(&self);

    /// The isolation that compilers get here.
    fn level(&self) -> Result<IsolationLevel>;

    /// Runs `compiler` among `sources`, and if it succeeds hands what it left to `collect`.
    fn compile(
        &self,
        compiler: &Arc<Program>,
        sources: &BTreeMap<PathBuf, &[u8]>,
        collect: &mut dyn FnMut(&dyn ScratchFolder) -> Result<()>,
    ) -> Result<Option<CompileFailure>>;
}

impl Builder {
    pub(super) fn build(
        &self,
        build_plan: &BuildPlan,
        place: &dyn Compiler,
    ) -> Result<BuildOutcome> {
        let program = match build_plan {
            BuildPlan::Refused(objection) => {
                return Ok(BuildOutcome::CompileError(objection.clone()));
            }
            BuildPlan::Sources {
                bundle,
                language,
                compiler,
                runner,
                in_work_folder,
                ..
            } => {
                match self.build_sources(
                    bundle,
                    language,
                    compiler.as_ref(),
                    runner.as_ref(),
                    place,
                )? {
                    Ok(program) => Program {
                        in_work_folder: *in_work_folder,
                        ..program
                    },
                    Err(message) => return Ok(BuildOutcome::CompileError(message)),
                }
            }
            BuildPlan::Executable {
                path,
                interpreter,
                entry,
            } => Program {
                _entry: entry.clone(),
                ..self.executable(path, interpreter.as_ref())
            },
            BuildPlan::Cargo { target, cargo } => match cargo::build(target, cargo, self, &|| {
                place.announce()
            })? {
                Ok(build) => {
                    let program = self.executable(&build.entry.path.join(cargo::EXECUTABLE), None);
                    Program {
                        _entry: Some(Arc::new(build.entry)),
                        ..program
                    }
                }
                Err(message) => return Ok(BuildOutcome::CompileError(message)),
            },

            BuildPlan::Command {
                tool,
                arguments,
                files,
            } => {
                let own_tool = tool
                    .path
                    .canonicalize()
                    .ok()
                    .filter(|_| tool.search_path.is_empty());
                let inputs: Vec<PathBuf> = files.iter().cloned().chain(own_tool).collect();
                Program {
                    spec: self.spec(Some(tool), files, BTreeMap::new()),
                    command: [tool.path.clone().into()]
                        .into_iter()
                        .chain(arguments.iter().cloned())
                        .collect(),
                    input_stamps: inputs.iter().map(|file| super::stamp(file)).collect(),
                    inputs,
                    key: Some(Digest::of(tool)?),
                    ..Program::default()
                }
            }
        };

        Ok(BuildOutcome::Built(Arc::new(program)))
    }

    fn executable(&self, path: &Path, interpreter: Option<&Tool>) -> Program {
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let mut spec = self.spec(interpreter, &[], BTreeMap::new());
        spec.files.insert(name.as_str().into(), path.to_owned());
        Program {
            spec,
            command: vec![format!("{PROGRAM_FOLDER}/{name}").into()],
            ..Program::default()
        }
    }

    pub(super) fn spec(
        &self,
        tool: Option<&Tool>,
        files: &[PathBuf],
        mut environment: BTreeMap<String, String>,
    ) -> SandboxSpec {
        self.libraries.extend_environment(&mut environment);
        let readable = tool
            .iter()
            .flat_map(|tool| &tool.readable)
            .chain(files)
            .chain(&self.libraries.allowed);
        SandboxSpec {
            readable: readable.cloned().collect(),
            hidden: self.hidden.clone(),
            tool_folders: tool
                .map(|tool| tool.search_path.clone())
                .unwrap_or_default(),
            environment,
            ..SandboxSpec::default()
        }
    }

    /// A hash of all that decides how a program will behave, where that is known without building it.
    pub fn digest_without_building(&self, build_plan: &BuildPlan) -> Result<Option<Digest>> {
        let BuildPlan::Sources {
            bundle,
            language,
            compiler,
            runner,
            ..
        } = build_plan
        else {
            return Ok(None);
        };
        Digest::of(&(
            self.build_key(bundle, language, [compiler.as_ref(), runner.as_ref()])?,
            &**language,
        ))
        .map(Some)
    }

    pub(super) fn build_key(
        &self,
        bundle: &Bundle,
        language: &Language,
        tools: [Option<&Tool>; 2],
    ) -> Result<Digest> {
        let commands = [
            language.compile_command(self.debug),
            language.run_command(self.debug),
        ];
        Digest::of(&(
            BUILD_RULES_VERSION,
            bundle.digest()?,
            commands,
            tools,
            language.primer(),
            language.environment(),
            language.dialects(),
            self.libraries.digest()?,
        ))
    }

    fn build_sources(
        &self,
        bundle: &Arc<Bundle>,
        language: &Arc<Language>,
        compiler: Option<&Tool>,
        runner: Option<&Tool>,
        place: &dyn Compiler,
    ) -> Result<Result<Program, String>> {
        self.local_tools_of(language)?;
        let key = self.build_key(bundle, language, [compiler, runner])?;
        let names = &bundle.build_names(language);
        let compilation = Compilation {
            builder: self,
            bundle,
            names,
            language,
            compiler,
            place,
        };
        let entry = match compilation.find_or_compile(&key)? {
            Ok(entry) => entry,
            Err(message) => return Ok(Err(message)),
        };
        let mut files: BTreeMap<PathBuf, PathBuf> = entry.files().collect();
        let (mut dialect, mut notes) = (language.dialects().first(), Vec::new());
        if let (Some(file), Some(default)) = (files.remove(Path::new(DIALECT_FILE)), dialect) {
            let used = fs_err::read_to_string(file)?;
            notes.push(format!(
                "it does not compile as {}, so it was built as {used}",
                default.name
            ));
            dialect = language
                .dialects()
                .iter()
                .find(|dialect| dialect.name == used);
        }
        if let Some(file) = files.remove(Path::new(LEFT_OUT_FILE)) {
            notes.push(format!(
                "it has more than one main function, so {} was built without {}",
                bundle.main.display(),
                fs_err::read_to_string(file)?
            ));
        }
        let main = [names
            .get(bundle.main.as_path())
            .unwrap_or(&bundle.main)
            .clone()];
        let values = Placeholders {
            prefix: &format!("{PROGRAM_FOLDER}/"),
            units: &main,
            dialect,
        };
        let mut command = values.command(language.run_command(self.debug), runner);
        if let Some(word) = command.iter_mut().find(|word| *word == "{class}") {
            let classes = java::Sources::of(bundle, language).main_classes(&files);
            let Some(class) = classes.first() else {
                return Ok(Err(
                    "no class has `public static void main(String[] args)`".into()
                ));
            };
            if classes.len() > 1 {
                notes.push(format!(
                    "it has a main method in {}, and {class} was run",
                    text::list(&classes, 5)
                ));
            }
            *word = class.into();
        }
        Ok(Ok(Program {
            spec: SandboxSpec {
                files,
                ..self.spec(runner, &[], values.environment(language))
            },
            command,
            language: Some(language.clone()),
            sources: Some(bundle.clone()),
            notes,
            key: Some(key),
            _entry: Some(Arc::new(entry)),
            ..Program::default()
        }))
    }
}
