//! Loads the problems of a session, and prepares them for judging.

use std::path::Path;

use judge_base::error::{Error, Result};
use judge_base::os::Canonical;
use judge_base::sync::lock;
use judge_base::text;
use judge_formats::class::{Assignment, Class, Finder};
use judge_formats::own_tests::{self, OwnTests};
use judge_formats::{LoadMode, Loader, Workspace, contest, unanswered};
use judge_model::problem::{Problem, Settings};

use super::Session;
use crate::solutions::without_revision;

/// How problems are loaded.
#[derive(Clone, Default)]
pub struct LoadOptions {
    /// Settings that take priority over those of problem.toml and judge.toml.
    pub settings: Settings,
    /// The names, folders or patterns of the cases to judge. If there are none, every case is
    /// judged.
    pub cases: Vec<String>,
    /// Whether an input without an answer is left out with a warning. Otherwise it is an error.
    pub skips_unanswered: bool,
}

impl Session {
    /// Finds the people of a class, and what each of them has handed in for these problems.
    pub fn find_class(&self, path: &Path, problems: &[Assignment<'_>]) -> Result<Class> {
        let finder = Finder {
            problems,
            languages: &self.workspace.languages,
            cache: &self.cache,
            cancel: &self.cancel,
        };
        Class::discover(path, &finder)
    }

    /// Returns the named problems, ready for judging. With no names, it returns every problem of
    /// the workspace.
    pub fn load(&self, names: &[String], options: &LoadOptions) -> Result<Vec<Problem>> {
        let problems = self.read(LoadMode::Whole, names, &options.settings)?;
        self.make_ready(problems, options)
    }

    /// Like [`load`](Self::load), for a workflow that judges only what the problems ship. A name may
    /// also be a library. The problems whose tests can wait, and those with an obstacle, come last
    /// and are not prepared.
    pub(crate) fn load_shipped(
        &self,
        names: &[String],
        options: &LoadOptions,
    ) -> Result<Vec<Problem>> {
        let loader = self.loader(LoadMode::Whole, &options.settings)?;
        let (problems, notes) = loader.load_with_libraries(names, self.folder())?;
        lock(&self.problem_notes).extend(notes);
        for warning in problems.iter().flat_map(|problem| &problem.warnings) {
            self.warn_once(warning);
        }
        // Cases are selected after their generation, which knows them by their indices.
        let (waiting, mut ready): (Vec<_>, Vec<_>) = problems.into_iter().partition(|problem| {
            let preparation = &problem.preparation;
            preparation.obstacle.is_some() || (preparation.can_wait() && options.cases.is_empty())
        });
        if !ready.is_empty() {
            ready = self.make_ready(ready, options)?;
        }
        ready.extend(waiting);
        Ok(ready)
    }

    /// Like [`load`](Self::load), for a path that is a workspace, a contest, a problem, or a folder
    /// of problems. It is the last if `is_wanted` takes the name of one of its folders. A workspace
    /// becomes the session's own.
    pub(crate) fn load_folder(
        &mut self,
        path: &Path,
        is_wanted: &dyn Fn(&str) -> bool,
        options: &LoadOptions,
    ) -> Result<Vec<Problem>> {
        if path.join(Workspace::FILE).is_file() {
            self.workspace = Workspace::around(&path.canonical()?)?;
            return self.load(&[], options);
        }
        let entries = fs_err::read_dir(path).into_iter().flatten().flatten();
        let names = entries
            .filter(|entry| entry.path().is_dir())
            .map(|entry| entry.file_name());
        let mut names = Vec::from_iter(names.filter_map(|name| name.into_string().ok()));
        names.retain(|name| !name.starts_with(['.', '_']));
        names.sort();
        let is_contest = !contest::members(path).is_empty();
        if is_contest || !names.iter().any(|name| is_wanted(name)) {
            names = vec![String::new()];
        }
        let paths = names
            .iter()
            .map(|name| text::slashed(path.join(name).components().as_path()));
        self.load(&Vec::from_iter(paths), options)
    }

    /// Like [`load`](Self::load), for the tests that belong to a source.
    pub(crate) fn load_tests_of(
        &self,
        source: &str,
        options: &LoadOptions,
    ) -> Result<Vec<Problem>> {
        let tests = self.read_tests_of(source, &options.settings)?;
        let note = format!("the tests of {source} are in {}", tests.place);
        lock(&self.problem_notes).push(note);
        self.make_ready(vec![tests.problem], options)
    }

    fn make_ready(
        &self,
        mut problems: Vec<Problem>,
        options: &LoadOptions,
    ) -> Result<Vec<Problem>> {
        problems.iter().try_for_each(ensure_interactor)?;
        problems
            .iter()
            .try_for_each(Problem::ensure_objective_is_usable)?;
        for problem in &problems {
            if let Some(obstacle) = &problem.preparation.obstacle {
                let error = Error::input(&obstacle.reason).context(&problem.name);
                return Err(error.help("to verify a library, use `judge check`"));
            }
        }
        let warnings =
            unanswered::set_aside(&mut problems, &options.cases, options.skips_unanswered)?;
        for warning in &warnings {
            self.warn(warning);
        }
        self.prepare(&mut problems)?;
        Problem::select(&mut problems, &options.cases)?;
        Ok(problems)
    }

    /// Like [`load`](Self::load), for a name that must mean exactly one problem.
    pub(crate) fn load_one(&self, name: &str, options: &LoadOptions) -> Result<Problem> {
        only_problem(name, self.load(&[name.to_owned()], options)?)
    }

    /// Like [`load`](Self::load), for a workflow that makes its own cases. The problems need no
    /// tests.
    pub(crate) fn load_programs(
        &self,
        names: &[String],
        settings: &Settings,
    ) -> Result<Vec<Problem>> {
        let mut problems = self.read(LoadMode::Programs, names, settings)?;
        self.prepare(&mut problems)?;
        Ok(problems)
    }

    /// Returns the problems as their files describe them. It runs nothing, so they may not be ready
    /// for judging.
    pub fn read(
        &self,
        load_mode: LoadMode,
        names: &[String],
        settings: &Settings,
    ) -> Result<Vec<Problem>> {
        let problems = self.loader(load_mode, settings)?.load_all(names)?;
        for warning in problems.iter().flat_map(|problem| &problem.warnings) {
            self.warn(warning);
        }
        Ok(problems)
    }

    /// Returns whether a name that stands where a problem could is a program's file.
    pub fn is_source(&self, name: &str, settings: &Settings) -> Result<bool> {
        self.loader(LoadMode::Whole, settings)?
            .is_source(without_revision(name))
    }

    /// Like [`read`](Self::read), for the tests that belong to a source. It fails if there are none.
    pub fn read_tests_of(&self, source: &str, settings: &Settings) -> Result<OwnTests> {
        let path = Path::new(without_revision(source));
        let loader = self.loader(LoadMode::Whole, settings)?;
        let tests = match loader.own_tests(path, self.folder())? {
            None => loader.marked_tests(path, self.folder())?,
            tests => tests,
        };
        let mut tests = tests.ok_or_else(|| own_tests::missing(path))?;
        source.clone_into(&mut tests.problem.address);
        for warning in &tests.problem.warnings {
            self.warn(warning);
        }
        Ok(tests)
    }

    /// Returns the problem that a solution belongs to, for a workflow that needs its settings and
    /// may do without cases. If none can be read, it returns one with the default settings.
    pub(crate) fn problem_around(&self, solution: &str, settings: &Settings) -> Result<Problem> {
        let path = Path::new(without_revision(solution));
        let blank = self.blank_problem(path, settings)?;
        if !self.is_source(solution, settings)? {
            return Ok(blank);
        }
        let loader = self.loader(LoadMode::Programs, settings)?;
        match loader.own_tests(path, self.folder()) {
            Ok(Some(OwnTests { mut problem, .. })) => {
                self.prepare(std::slice::from_mut(&mut problem))?;
                return Ok(problem);
            }
            Ok(None) => {}
            Err(error) => self.warn(&format!(
                "the default limits apply, because the tests of {solution} cannot be read: {}",
                error.message
            )),
        }
        Ok(blank)
    }

    /// Returns a problem with no cases and the default settings, which is named after a source.
    pub(crate) fn blank_problem(&self, source: &Path, settings: &Settings) -> Result<Problem> {
        let name = source.file_stem().unwrap_or_default();
        let mut problem = Problem::new(&name.to_string_lossy(), self.folder());
        problem.hidden = Default::default();
        self.workspace.defaults.apply_to(&mut problem)?;
        settings.apply_to(&mut problem)?;
        Ok(problem)
    }

    /// Returns a loader that applies these settings last.
    pub(crate) fn loader<'a>(
        &'a self,
        load_mode: LoadMode,
        settings: &'a Settings,
    ) -> Result<Loader<'a>> {
        if let Some(language) = &settings.language {
            self.workspace.languages.ensure_usable(language)?;
        }
        Ok(Loader {
            workspace: &self.workspace,
            cache: &self.cache,
            cancel: &self.cancel,
            flags: settings,
            load_mode,
        })
    }

    /// Makes the tests, points and time limits that a package only describes.
    fn prepare(&self, problems: &mut [Problem]) -> Result<()> {
        if !problems.iter().any(|problem| problem.preparation.is_due()) {
            return Ok(());
        }
        let engine = self.engine(self.builder(&*problems)?)?;
        if problems
            .iter()
            .any(|problem| problem.preparation.runs_programs_here())
        {
            self.ensure_isolated(self.backend.level()?)?;
        }
        for problem in problems {
            let name = problem.name.clone();
            let notes = engine
                .prepare(problem, self.measures_afresh)
                .map_err(|error| error.context(&name))?;
            lock(&self.problem_notes).extend(notes.iter().map(|note| format!("{name}: {note}")));
        }
        Ok(())
    }
}

/// Returns the one problem that was loaded for `name`, and fails if the name meant a contest.
pub(crate) fn only_problem(name: &str, problems: Vec<Problem>) -> Result<Problem> {
    let [problem] = problems.try_into().map_err(|_| {
        Error::input(format!("`{name}` holds several problems")).help("name one of them")
    })?;
    Ok(problem)
}

/// Fails if a problem is interactive and has no interactor. Its samples are then only records of a
/// conversation, and a verdict on them would mean nothing.
pub(crate) fn ensure_interactor(problem: &Problem) -> Result<()> {
    if !problem.task.needs_interactor || problem.task.interactor.is_some() {
        return Ok(());
    }
    let message = format!("{} is interactive, and has no interactor", problem.name);
    Err(Error::input(message).help(
        "give --interactor FILE, or answer the solution yourself at the keyboard: judge try SOLUTION",
    ))
}
