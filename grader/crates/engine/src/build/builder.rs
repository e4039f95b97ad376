//! Holds the settings that all builds share, and makes a [`Program`] from each kind of
//! [`BuildPlan`].

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::cache::{Cache, Digest};
use judge_base::error::Result;
use judge_base::os::{self, Canonical, SYSTEM, System};
use judge_base::text;
use judge_model::isolation::HiddenPaths;
use judge_model::program::{Bundle, CargoTarget, CompilerLimits, Language, Languages, java};
use judge_sandbox::{PROGRAM_FOLDER, SandboxSpec};

use super::compilation::{Compilation, DIALECT_FILE, LEFT_OUT_FILE};
use super::compiler::CompilerHost;
use super::fast::header::LastHeader;
use super::hosted::Hosts;
use super::outcome::Compiled;
use super::placeholders::Placeholders;
use super::program::stamp_of;
use super::reading::Gathered;
use super::toolchain::{Tool, Toolchains};
use super::{
    BuildOutcome, BuildPlan, HeaderWishes, Libraries, Program, Revisions, SourceTrees, cargo,
};

/// A part of the key of every build. Raise it when the same inputs may give another build than
/// before, so that the cache does not serve the old one.
pub const BUILD_RULES_VERSION: u32 = 4;

/// The settings that all builds of one command share, and what those builds have found out so far.
pub struct Builder {
    /// The limits of compilers, where a problem does not set its own.
    pub limits: CompilerLimits,
    /// The built-in languages, with the changes and additions of judge.toml.
    pub languages: Languages,
    /// The cache in which builds are kept.
    pub cache: Arc<Cache>,
    /// The paths that no compiler or program may read, such as the tests.
    pub hidden: Arc<HiddenPaths>,
    /// The libraries that the user lets programs use.
    pub libraries: Libraries,
    /// The folders whose programs need more than their own files.
    pub source_trees: SourceTrees,
    /// The copies of git revisions from which programs may come.
    pub revisions: Arc<Revisions>,
    /// Whether programs are built and run with their language's debug commands.
    pub debug: bool,
    /// Whether the fast paths are off. Each program is then built with its language's plain
    /// command, and each run starts a new process.
    pub is_cold: bool,
    /// Whether a compile error may come from the cache. Such an error stays even after the user
    /// installs a library that was missing.
    pub reuses_failures: bool,
    /// The compilers and interpreters that have been looked for.
    pub toolchains: Toolchains,
    /// The programs that have been read from the disk.
    pub gathered: Gathered,
    /// The precompiled headers that builds have missed.
    pub header_wishes: Arc<HeaderWishes>,
    /// The precompiled header that was used last.
    pub last_header: LastHeader,
    /// The tags of the languages that other machines have, if those do the judging.
    pub remote_languages: Option<BTreeSet<String>>,
    /// The hosts that have been built.
    pub hosts: Hosts,
}

impl Builder {
    /// Returns a builder with default settings, which hides nothing.
    pub fn new(cache: Arc<Cache>, languages: Languages) -> Self {
        Self {
            limits: Default::default(),
            languages,
            cache,
            hidden: Arc::default(),
            libraries: Libraries::default(),
            source_trees: SourceTrees::default(),
            revisions: Arc::default(),
            debug: false,
            is_cold: false,
            reuses_failures: false,
            toolchains: Default::default(),
            gathered: Default::default(),
            header_wishes: Arc::default(),
            last_header: Default::default(),
            remote_languages: None,
            hosts: Default::default(),
        }
    }

    /// Returns whether fast builds and warm Python may be used. Both rest on how Linux and its
    /// tools behave, which the other fast paths do not.
    pub(super) fn has_linux_fast_paths(&self) -> bool {
        !self.is_cold && SYSTEM == System::Linux
    }

    /// Builds a program, or finds it in the cache. Compilers run on `host`.
    pub(super) fn build(
        &self,
        build_plan: &BuildPlan,
        host: &dyn CompilerHost,
    ) -> Result<BuildOutcome> {
        let compiled = match build_plan {
            BuildPlan::Outputs(bundle) => Compiled::Done(Program {
                key: Some(bundle.digest()?),
                outputs: Some(bundle.clone()),
                ..Program::default()
            }),
            BuildPlan::Refused(objection) => Compiled::Failed(objection.clone()),
            BuildPlan::Sources {
                bundle,
                language,
                compiler,
                runner,
                in_work_folder,
                ..
            } => {
                let tools = [compiler.as_ref(), runner.as_ref()];
                self.build_sources(bundle, language, tools, *in_work_folder, host)?
            }
            BuildPlan::Hosted {
                bundle,
                language,
                host: own,
            } => Compiled::Done(self.build_hosted(bundle, language, own, host)?),
            BuildPlan::Executable {
                path,
                interpreter,
                entry,
            } => Compiled::Done(Program {
                _entry: entry.clone(),
                ..self.executable(path, interpreter.as_ref())
            }),
            BuildPlan::Cargo { target, cargo } => self.build_cargo_target(target, cargo, host)?,
            BuildPlan::Command {
                tool,
                arguments,
                files,
            } => Compiled::Done(self.command_program(tool, arguments, files)?),
        };
        Ok(match compiled {
            Compiled::Done(program) => BuildOutcome::Built(Arc::new(program)),
            Compiled::Failed(message) => BuildOutcome::CompileError(message),
        })
    }

    fn build_cargo_target(
        &self,
        target: &CargoTarget,
        cargo: &Tool,
        host: &dyn CompilerHost,
    ) -> Result<Compiled<Program>> {
        let entry = match cargo::build(target, cargo, self, &|| host.announce())? {
            Compiled::Done(build) => build.entry,
            Compiled::Failed(message) => return Ok(Compiled::Failed(message)),
        };
        let program = self.executable(&entry.path.join(cargo::EXECUTABLE), None);
        Ok(Compiled::Done(Program {
            _entry: Some(Arc::new(entry)),
            ..program
        }))
    }

    /// Returns the program that runs a command line, which may read `files`.
    fn command_program(
        &self,
        tool: &Tool,
        arguments: &[OsString],
        files: &[PathBuf],
    ) -> Result<Program> {
        let mut host_files = files.to_vec();
        // A tool that is part of no installation is the user's own program, so it may change too.
        if tool.search_path.is_empty()
            && let Ok(path) = tool.path.canonical()
        {
            host_files.push(path);
        }
        let mut command = vec![OsString::from(&tool.path)];
        command.extend_from_slice(arguments);
        Ok(Program {
            spec: self.spec(Some(tool), files, BTreeMap::new()),
            command,
            host_stamps: host_files.iter().map(|file| stamp_of(file)).collect(),
            host_files,
            key: Some(Digest::of(tool)?),
            ..Program::default()
        })
    }

    /// Returns the program that runs a file as it is. `interpreter` is the tool that a script
    /// names.
    fn executable(&self, path: &Path, interpreter: Option<&Tool>) -> Program {
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let mut spec = self.spec(interpreter, &[], BTreeMap::new());
        spec.files.insert(name.as_str().into(), path.to_owned());
        let starter = interpreter.filter(|_| !os::STARTS_SCRIPTS);
        let mut command = Vec::from_iter(starter.map(|tool| tool.path.clone().into()));
        command.push(format!("{PROGRAM_FOLDER}/{name}").into());
        Program {
            spec,
            command,
            ..Program::default()
        }
    }

    /// Returns the description of a sandbox in which `tool`, `files` and the user's libraries can
    /// be read.
    pub(super) fn spec(
        &self,
        tool: Option<&Tool>,
        files: &[PathBuf],
        mut environment: BTreeMap<String, String>,
    ) -> SandboxSpec {
        self.libraries.extend_environment(&mut environment);
        if let Some(prefix) = tool.and_then(|tool| tool.conda_prefix.clone()) {
            environment.entry("CONDA_PREFIX".into()).or_insert(prefix);
        }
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

    /// Returns a hash of all that decides how a program will behave, or `None` if that is known
    /// only after building it.
    pub fn digest_without_building(&self, build_plan: &BuildPlan) -> Result<Option<Digest>> {
        match build_plan {
            BuildPlan::Hosted {
                bundle,
                language,
                host,
            } => self.hosted_key(bundle, language, host).map(Some),
            BuildPlan::Sources {
                bundle,
                language,
                compiler,
                runner,
                ..
            } => {
                let key = self.build_key(bundle, language, [compiler.as_ref(), runner.as_ref()])?;
                Digest::of(&(key, &**language)).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Returns a hash of all inputs of a build. `tools` are the compiler and the interpreter.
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
            language.compile_script(),
            tools,
            language.primer(),
            language.environment(),
            language.dialects(),
            self.libraries.digest()?,
            self.is_cold,
        ))
    }

    /// Compiles a bundle, or finds its build in the cache, and makes the command that runs it.
    pub(super) fn build_sources(
        &self,
        bundle: &Arc<Bundle>,
        language: &Arc<Language>,
        [compiler, runner]: [Option<&Tool>; 2],
        in_work_folder: bool,
        host: &dyn CompilerHost,
    ) -> Result<Compiled<Program>> {
        // A plan may lack its tools when other machines do the judging. This reports a missing one.
        self.local_tools_of(language)?;
        let key = self.build_key(bundle, language, [compiler, runner])?;
        let names = &bundle.build_names(language);
        let compilation = Compilation {
            builder: self,
            bundle,
            names,
            language,
            compiler,
            host,
        };
        let entry = match compilation.find_or_compile(&key)? {
            Compiled::Done(entry) => entry,
            Compiled::Failed(message) => return Ok(Compiled::Failed(message)),
        };

        let mut files: BTreeMap<PathBuf, PathBuf> = entry.files().collect();
        let mut notes = Vec::new();
        let mut dialect = language.dialects().first();
        if let Some(file) = files.remove(Path::new(DIALECT_FILE))
            && let Some(default) = dialect
        {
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

        let main = names.get(bundle.main.as_path()).unwrap_or(&bundle.main);
        let values = Placeholders {
            prefix: &format!("{PROGRAM_FOLDER}/"),
            units: std::slice::from_ref(main),
            dialect,
        };
        let mut command = values.command(language.run_command(self.debug), runner);
        if let Some(word) = command.iter_mut().find(|word| *word == "{class}") {
            let classes = java::Sources::of(bundle, language).main_classes(&files);
            let Some(class) = classes.first() else {
                return Ok(Compiled::Failed(
                    "no class has `public static void main(String[] args)`".into(),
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
        Ok(Compiled::Done(Program {
            spec: SandboxSpec {
                files,
                ..self.spec(runner, &[], values.environment(language))
            },
            command,
            warm_start: self.warm_start(bundle, language, runner),
            language: Some(language.clone()),
            sources: Some(bundle.clone()),
            notes,
            in_work_folder,
            key: Some(key),
            _entry: Some(Arc::new(entry)),
            ..Program::default()
        }))
    }
}
