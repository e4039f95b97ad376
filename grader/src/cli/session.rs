//! What every judging command starts with: the workspace, its problems, and an engine that hides their data.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, OnceLock};

use judge_base::cache::Cache;
use judge_base::cancel::CancelToken;
use judge_base::error::{Error, Result};
use judge_base::sync::lock;
use judge_engine::build::{Builder, Libraries};
use judge_engine::{Engine, Event, Remote, Scheduler};
use judge_formats::{LoadMode, Loader, Workspace, unanswered};
use judge_model::isolation::{HiddenPaths, IsolationLevel};
use judge_model::problem::Problem;
use judge_model::report::{Command, Report, SolutionResult};
use judge_sandbox::{Backend, SandboxPolicy};

use super::Status;
use super::flags::{ExecutionArgs, JudgingArgs, Selection};
use super::outputs::Outputs;
use crate::render::terminal::{self, Progress, Repeat};

pub struct Session {
    pub workspace: Workspace,
    /// It is started when it is first needed, and dropped before the cache that its sandboxes use.
    scheduler: OnceLock<Result<Arc<Scheduler>>>,
    backend: Arc<dyn Backend>,
    cancel: CancelToken,
    cache: Arc<Cache>,
    progress: Progress,
    execution: ExecutionArgs,
    /// The notes of every program that has been built, each with the name of the program.
    build_notes: Arc<Mutex<BTreeSet<(String, String)>>>,
    pub remote: Option<Arc<dyn Remote>>,
    /// Whether a derived time limit is measured again.
    pub measures_afresh: bool,
    trusts_programs: bool,
    /// How the problems were prepared.
    notes: Mutex<Vec<String>>,
}

impl Session {
    pub fn open(execution: &ExecutionArgs) -> Result<Self> {
        let current = std::env::current_dir()
            .map_err(|error| Error::input(error).context("the current folder"))?;
        let workspace = Workspace::around(&current)?;
        Ok(Self {
            cache: Arc::new(Cache::new(workspace.cache_limit)),
            workspace,
            progress: Progress::new(),
            execution: execution.clone(),
            build_notes: Arc::default(),
            scheduler: OnceLock::new(),
            backend: judge_sandbox::native_backend(execution.sandbox),
            cancel: super::interrupt::token().clone(),
            remote: None,
            measures_afresh: false,
            trusts_programs: true,
            notes: Mutex::default(),
        })
    }

    /// The named problems, or with no names all of the workspace's.
    pub fn load(
        &self,
        names: &[String],
        judging: &JudgingArgs,
        selection: &Selection,
    ) -> Result<Vec<Problem>> {
        let mut problems = self.read(LoadMode::Whole, names, judging)?;
        unanswered::set_aside(&mut problems, &selection.cases, judging.skip_unanswered)?
            .iter()
            .for_each(terminal::warn);
        let mut problems = self.prepare(problems)?;
        Problem::select(&mut problems, &selection.cases)?;
        Ok(problems)
    }

    pub fn load_as(
        &self,
        load_mode: LoadMode,
        names: &[String],
        judging: &JudgingArgs,
    ) -> Result<Vec<Problem>> {
        self.prepare(self.read(load_mode, names, judging)?)
    }

    fn prepare(&self, mut problems: Vec<Problem>) -> Result<Vec<Problem>> {
        if problems.iter().any(|problem| problem.preparation.is_due()) {
            let engine = self.engine(self.builder(&problems)?)?;
            if problems.iter().any(|problem| {
                problem.preparation.generation.is_some() || problem.preparation.appraisal.is_some()
            }) {
                self.ensure_isolated(self.backend.level()?)?;
            }
            for problem in &mut problems {
                let name = problem.name.clone();
                let notes = engine
                    .prepare(problem, self.measures_afresh)
                    .map_err(|error| error.context(&name))?;
                lock(&self.notes).extend(notes.into_iter().map(|note| format!("{name}: {note}")));
            }
        }
        Ok(problems)
    }

    /// The problems as their files describe them. Nothing is run, so they may not be ready for judging.
    pub fn read(
        &self,
        load_mode: LoadMode,
        names: &[String],
        judging: &JudgingArgs,
    ) -> Result<Vec<Problem>> {
        let flags = &judging.settings();
        flags
            .language
            .iter()
            .try_for_each(|name| self.workspace.languages.ensure_usable(name))?;
        let loader = Loader {
            workspace: &self.workspace,
            cache: &self.cache,
            cancel: &self.cancel,
            flags,
            load_mode,
        };
        let problems = loader.load_all(names)?;
        problems
            .iter()
            .flat_map(|problem| &problem.warnings)
            .for_each(terminal::warn);
        Ok(problems)
    }

    pub fn load_one(
        &self,
        name: &str,
        judging: &JudgingArgs,
        selection: &Selection,
    ) -> Result<Problem> {
        Self::only(name, self.load(&[name.to_owned()], judging, selection)?)
    }

    pub fn only(name: &str, problems: Vec<Problem>) -> Result<Problem> {
        let [problem] = problems.try_into().map_err(|_| {
            Error::input(format!("`{name}` holds several problems")).help("name one of them")
        })?;
        Ok(problem)
    }

    /// A builder whose programs can see neither the problems' files nor the user's.
    pub fn builder(&self, problems: &[Problem]) -> Result<Builder> {
        let mut hidden = HiddenPaths::default();
        problems
            .iter()
            .for_each(|problem| hidden.absorb(&problem.hidden));
        let workspace = &self.workspace;
        let own = workspace.root.iter().flat_map(|root| {
            [
                root.clone(),
                workspace.testdata.clone(),
                workspace.problems.clone(),
                root.join(".git"),
                root.join(judge_workflows::store::FOLDER),
            ]
        });
        for folder in own.chain(std::env::home_dir()).chain(Cache::location()) {
            hidden.hide_folder(&folder);
        }
        // A run from within /usr/src, say, must not show the user's other files; one from /usr itself needs it.
        let current = std::env::current_dir()?;
        hidden.folders.extend(
            ["/usr/src", "/usr/local/src"]
                .map(Into::into)
                .into_iter()
                .filter(|folder: &std::path::PathBuf| current.starts_with(folder)),
        );
        let included = [&self.execution.include[..], &workspace.include].concat();

        Ok(Builder {
            limits: workspace.compiler,
            languages: workspace.languages.clone(),
            cache: self.cache.clone(),
            hidden: Arc::new(hidden),
            libraries: Libraries::new(&self.execution.allow_read, &included)?,
            debug: false,
            reuses_failures: false,
            toolchains: Default::default(),
            gathered: Default::default(),
            remote_languages: self.remote.as_ref().map(|remote| remote.languages()),
        })
    }

    pub fn engine(&self, builder: Builder) -> Result<Engine> {
        let jobs = self
            .execution
            .jobs
            .or_else(|| std::thread::available_parallelism().ok())
            .unwrap_or(NonZeroUsize::MIN);
        let scheduler = self
            .scheduler
            .get_or_init(|| Scheduler::new(self.backend.clone(), jobs).map(Arc::new))
            .clone()?;
        let (show_progress, build_notes) = (self.progress.observer(), self.build_notes.clone());
        let observer = Arc::new(move |event: Event<'_>| match event {
            Event::BuildNote { program, note } => {
                lock(&build_notes).insert((note.to_owned(), program.to_owned()));
            }
            event => show_progress(event),
        });
        Ok(
            Engine::new(scheduler, builder, self.cancel.clone(), observer)
                .with_remote(self.remote.clone()),
        )
    }

    /// For commands that run other people's code. It holds for what loading a package runs on this machine, too.
    pub fn require_isolation(&mut self) -> Result<()> {
        self.trusts_programs = self.execution.sandbox == SandboxPolicy::None;
        let here = || self.backend.level();
        self.ensure_isolated(
            self.remote
                .as_ref()
                .map_or_else(here, |remote| Ok(remote.level()))?,
        )
    }

    fn ensure_isolated(&self, level: IsolationLevel) -> Result<()> {
        if self.trusts_programs || level > IsolationLevel::None {
            return Ok(());
        }
        Err(Error::judge(
            "there is no sandbox, so other people's programs would run with your rights",
        )
        .help(
            "`judge doctor` says what to change; to trust them all the same, give --sandbox none",
        ))
    }

    /// Warns of what the user should know about how the results came about.
    pub fn report(
        &self,
        command: Command,
        engine: &Engine,
        results: Vec<SolutionResult>,
    ) -> Result<Report> {
        let level = engine.level()?;
        let mut report = Report::new(command, level, results);
        report.notes.clone_from(&lock(&self.notes));
        report.notes.extend(build_notes(
            lock(&self.build_notes).clone(),
            &report.results,
        ));
        if level == IsolationLevel::None && self.execution.sandbox == SandboxPolicy::Auto {
            report
                .warnings
                .push("this machine allows no isolation, so programs ran with your rights; see `judge doctor`".into());
        }
        if self.cache.is_temporary() {
            report.warnings.push(
                "the cache folder cannot be written, so nothing is kept; set XDG_CACHE_HOME".into(),
            );
        }
        Ok(report)
    }

    pub fn end_progress(&self) {
        self.progress.clear();
    }

    pub fn deliver(
        &self,
        outputs: &Outputs,
        report: &Report,
        repeat: Repeat<'_>,
    ) -> Result<Status> {
        self.end_progress();
        outputs.deliver(report, repeat)
    }
}

/// What judge chose while it built the programs. Each note is given once, after the names of its programs.
fn build_notes(mut notes: BTreeSet<(String, String)>, results: &[SolutionResult]) -> Vec<String> {
    // A result that comes from the cache or from a worker was not built by this engine.
    for result in results {
        notes.extend(
            result
                .notes
                .iter()
                .map(|note| (note.clone(), result.solution.clone())),
        );
    }
    let notes = Vec::from_iter(notes);
    let line = |same: &[(String, String)]| {
        let names: Vec<&String> = same.iter().map(|(_, name)| name).collect();
        format!("{}: {}", judge_base::text::list(&names, 8), same[0].0)
    };
    notes.chunk_by(|a, b| a.0 == b.0).map(line).collect()
}
