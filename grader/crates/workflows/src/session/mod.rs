//! What every workflow starts with: the workspace, the cache, and engines that hide the test data.

mod background;
mod load;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use judge_base::cache::Cache;
use judge_base::cancel::CancelToken;
use judge_base::error::{Error, Result};
use judge_base::sync::lock;
use judge_base::text;
use judge_engine::build::{Builder, Libraries, Revisions, SourceTrees};
use judge_engine::{Engine, Event, Remote, Scheduler};
use judge_formats::Workspace;
use judge_model::isolation::{HiddenPaths, IsolationLevel};
use judge_model::problem::Problem;
use judge_model::report::{Command, Report, SolutionResult};
use judge_sandbox::{Backend, SandboxPolicy};

use crate::store;
use background::HeaderMaker;

pub use background::{MAKE_HEADERS_ARGUMENT, make_headers};
pub use load::LoadOptions;

pub(crate) use load::{ensure_interactor, only_problem};

/// Folders that every sandbox shows as a part of the system, but in which people also keep work.
const SYSTEM_SOURCE_FOLDERS: [&str; 2] = ["/usr/src", "/usr/local/src"];

/// Something that the user may want to see while a workflow runs.
pub enum SessionEvent<'a> {
    /// Something is doubtful, but the work goes on. The report does not repeat this warning.
    Warning(&'a str),
    /// The engine has made progress.
    Progress(Event<'a>),
}

/// Receives the events of a session, on any thread.
pub type SessionObserver = Arc<dyn Fn(SessionEvent<'_>) + Send + Sync>;

/// Where a session works, and how it runs programs.
#[derive(Clone, Default)]
pub struct SessionOptions {
    /// The absolute path of the folder from which the workspace is found.
    pub folder: PathBuf,
    /// How many programs run at once. The default is one for each core.
    pub workers: Option<NonZeroUsize>,
    /// How much isolation programs must get.
    pub sandbox: SandboxPolicy,
    /// Files and folders that programs may read. Test data in them stays hidden.
    pub allow_read: Vec<PathBuf>,
    /// Folders of the user's own headers and modules, besides those of the workspace.
    pub include: Vec<PathBuf>,
    /// Whether programs get plain builds and cold starts.
    pub is_cold: bool,
    /// Whether the session may start this executable with [`MAKE_HEADERS_ARGUMENT`] when it ends.
    pub makes_headers_afterwards: bool,
}

/// The state of one command or one request. It collects notes for its report, so open a new one for
/// each workflow.
///
/// A relative path in a workflow's options starts at the current folder of the process. A front end
/// that serves several folders should therefore give absolute paths.
pub struct Session {
    workspace: Workspace,
    options: SessionOptions,
    /// It starts when it is first needed. It is dropped before the cache, which its sandboxes use.
    scheduler: OnceLock<Result<Arc<Scheduler>>>,
    backend: Arc<dyn Backend>,
    cache: Arc<Cache>,
    /// It is dropped after the scheduler, which gives up a header that it has not finished.
    header_maker: HeaderMaker,
    cancel: CancelToken,
    observer: SessionObserver,
    remote: Option<Arc<dyn Remote>>,
    /// Whether a derived time limit is measured again, although the cache has it.
    pub(crate) measures_afresh: bool,
    /// Whether programs may run on a machine that has no sandbox.
    trusts_programs: bool,
    /// Notes on how the problems were found and prepared.
    problem_notes: Mutex<Vec<String>>,
    /// Notes on how programs were built, each followed by the name of its program.
    build_notes: Arc<Mutex<BTreeSet<(String, String)>>>,
    /// The warnings that [`Session::warn_once`] has given.
    given_warnings: Mutex<BTreeSet<String>>,
    /// The revisions from which solutions were taken.
    pub(crate) revisions: Arc<Revisions>,
}

impl Session {
    /// Reads the workspace around the folder of the options. Cancelling the token stops all the
    /// work of this session.
    pub fn open(
        options: SessionOptions,
        cancel: CancelToken,
        observer: SessionObserver,
    ) -> Result<Self> {
        let workspace = Workspace::around(&options.folder)?;
        Ok(Self {
            scheduler: OnceLock::new(),
            backend: judge_sandbox::native_backend(options.sandbox),
            cache: Arc::new(Cache::new(workspace.cache_limit)),
            header_maker: HeaderMaker {
                wishes: Arc::default(),
                cancel: cancel.clone(),
                is_allowed: options.makes_headers_afterwards,
            },
            workspace,
            options,
            cancel,
            observer,
            remote: None,
            measures_afresh: false,
            trusts_programs: true,
            problem_notes: Mutex::default(),
            build_notes: Arc::default(),
            given_warnings: Mutex::default(),
            revisions: Arc::default(),
        })
    }

    /// Begins to make a sandbox in the background, while the problems are read.
    pub(crate) fn start_sandbox_early(&self) {
        self.backend.start_early();
    }

    /// Has other machines judge the solutions. With `None`, this machine judges them.
    pub fn set_remote(&mut self, remote: Option<Arc<dyn Remote>>) {
        self.remote = remote;
    }

    /// Returns the workspace, which has default settings if there is no judge.toml.
    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// Returns the folder in which the session was opened.
    pub(crate) fn folder(&self) -> &Path {
        &self.options.folder
    }

    /// Returns the cache.
    pub(crate) fn cache(&self) -> &Cache {
        &self.cache
    }

    /// Returns the token that stops this session's work.
    pub(crate) fn cancel_token(&self) -> &CancelToken {
        &self.cancel
    }

    /// Sends news of progress to the observer.
    pub(crate) fn tell(&self, event: Event<'_>) {
        (self.observer)(SessionEvent::Progress(event));
    }

    /// Sends a warning to the observer.
    pub(crate) fn warn(&self, message: &str) {
        (self.observer)(SessionEvent::Warning(message));
    }

    /// Sends a warning to the observer, unless this method has sent the same one before.
    pub(crate) fn warn_once(&self, message: &str) {
        let is_new = lock(&self.given_warnings).insert(message.to_owned());
        if is_new {
            self.warn(message);
        }
    }

    /// Returns a builder whose programs can see neither the files of these problems nor the user's.
    pub fn builder<'a>(&self, problems: impl IntoIterator<Item = &'a Problem>) -> Result<Builder> {
        let mut hidden = HiddenPaths::default();
        let mut is_cold = self.options.is_cold || self.workspace.is_cold;
        let mut source_trees = SourceTrees::default();
        for problem in problems {
            source_trees.add(problem);
            hidden.absorb(&problem.hidden);
            is_cold |= problem.task.is_cold;
        }
        self.hide_user_folders(&mut hidden);
        let workspace = &self.workspace;
        let included = [&self.options.include[..], &workspace.include].concat();
        let readable = [&self.options.allow_read[..], &workspace.allow_read].concat();
        Ok(Builder {
            limits: workspace.compiler,
            hidden: Arc::new(hidden),
            libraries: Libraries::new(&readable, &included)?,
            source_trees,
            revisions: self.revisions.clone(),
            is_cold,
            header_wishes: self.header_maker.wishes.clone(),
            remote_languages: self.remote.as_ref().map(|remote| remote.languages()),
            ..Builder::new(self.cache.clone(), workspace.languages.clone())
        })
    }

    /// Like [`builder`](Self::builder), but programs do not get what `allow_read` names.
    pub(crate) fn builder_for_strangers(&self, problems: &[Problem]) -> Result<Builder> {
        let included = [&self.options.include[..], &self.workspace.include].concat();
        Ok(Builder {
            libraries: Libraries::new(&[], &included)?,
            ..self.builder(problems)?
        })
    }

    fn hide_user_folders(&self, hidden: &mut HiddenPaths) {
        let workspace = &self.workspace;
        if let Some(root) = &workspace.root {
            hidden.hide_folder(root);
            hidden.hide_folder(&workspace.testdata);
            hidden.hide_folder(&workspace.problems);
            hidden.hide_folder(&root.join(".git"));
            hidden.hide_folder(&root.join(store::FOLDER));
        }
        for folder in std::env::home_dir().into_iter().chain(Cache::location()) {
            hidden.hide_folder(&folder);
        }
        // A user who works in /usr/src has other files there. The session's folder itself cannot be
        // hidden in general, because it may be one that programs need, such as /usr.
        let is_around = |folder: &PathBuf| self.folder().starts_with(folder);
        let source_folders = SYSTEM_SOURCE_FOLDERS.map(PathBuf::from);
        hidden
            .folders
            .extend(source_folders.into_iter().filter(is_around));
    }

    /// Returns an engine that builds with this builder and reports to the session's observer.
    pub fn engine(&self, builder: Builder) -> Result<Engine> {
        let session_observer = self.observer.clone();
        let build_notes = self.build_notes.clone();
        let observer = Arc::new(move |event: Event<'_>| match event {
            Event::BuildNote { program, note } => {
                lock(&build_notes).insert((note.to_owned(), program.to_owned()));
            }
            event => session_observer(SessionEvent::Progress(event)),
        });
        let engine = Engine::new(self.scheduler()?, builder, self.cancel.clone(), observer);
        Ok(engine.with_remote(self.remote.clone()))
    }

    /// Returns an engine for a workflow that shows its own progress, with [`Self::tell`].
    pub(crate) fn quiet_engine(&self, builder: Builder) -> Result<Engine> {
        let session_observer = self.observer.clone();
        let observer = Arc::new(move |event: Event<'_>| {
            if let Event::Stalled(_) = event {
                session_observer(SessionEvent::Progress(event));
            }
        });
        let engine = Engine::new(self.scheduler()?, builder, self.cancel.clone(), observer);
        Ok(engine.with_remote(self.remote.clone()))
    }

    fn scheduler(&self) -> Result<Arc<Scheduler>> {
        let start = || {
            let workers = match self.options.workers {
                Some(workers) => workers,
                None => std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            };
            Scheduler::new(self.backend.clone(), workers).map(Arc::new)
        };
        self.scheduler.get_or_init(start).clone()
    }

    /// Fails if there is no sandbox, unless the user has asked for none. Call it before other
    /// people's code runs. It also covers the programs that loading a package runs on this machine
    /// later.
    pub fn require_isolation(&mut self) -> Result<()> {
        self.trusts_programs = self.options.sandbox == SandboxPolicy::None;
        let level = match &self.remote {
            Some(remote) => remote.level(),
            None => self.backend.level()?,
        };
        self.ensure_isolated(level)
    }

    fn ensure_isolated(&self, level: IsolationLevel) -> Result<()> {
        if self.trusts_programs || level > IsolationLevel::None {
            return Ok(());
        }
        let message = "there is no sandbox, so other people's programs would run with your rights";
        let way = self.backend.other_way_to_isolate();
        let way = way.unwrap_or("`judge doctor` says what to change");
        Err(Error::judge(message).help(format!(
            "{way}; to trust them all the same, give --sandbox none"
        )))
    }

    /// Makes a report of the results, with notes and warnings on how they came about.
    pub(crate) fn report(
        &self,
        command: Command,
        engine: &Engine,
        results: Vec<SolutionResult>,
    ) -> Result<Report> {
        let level = engine.level()?;
        let mut report = Report::new(command, level, results);
        report.notes.clone_from(&lock(&self.problem_notes));
        report.notes.extend(self.build_note_lines(&report.results));
        // Where there is never a sandbox, the level in the report says enough.
        let was_refused = self.options.sandbox == SandboxPolicy::Auto
            && self.backend.other_way_to_isolate().is_none();
        if level == IsolationLevel::None && was_refused {
            let warning = "this machine allows no isolation, so programs ran with your rights; see `judge doctor`";
            report.warnings.push(warning.into());
        }
        if self.cache.is_temporary() {
            let warning =
                "the cache folder cannot be written, so nothing is kept; set XDG_CACHE_HOME";
            report.warnings.push(warning.into());
        }
        Ok(report)
    }

    /// Says what judge chose while it built the programs. Each note comes once, after the names of
    /// its programs.
    fn build_note_lines(&self, results: &[SolutionResult]) -> Vec<String> {
        let mut notes = lock(&self.build_notes).clone();
        // A result from the cache or from another machine was not built here, and has its own
        // notes.
        for result in results {
            for note in &result.notes {
                notes.insert((note.clone(), result.solution.clone()));
            }
        }
        let notes = Vec::from_iter(notes);
        let mut lines = Vec::new();
        for same_note in notes.chunk_by(|a, b| a.0 == b.0) {
            let (note, _) = &same_note[0];
            let programs: Vec<&String> = same_note.iter().map(|(_, program)| program).collect();
            lines.push(format!("{}: {note}", text::list(&programs, 8)));
        }
        lines
    }
}
