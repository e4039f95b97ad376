//! Loads the problems of a session, and prepares them for judging.

use judge_base::error::{Error, Result};
use judge_base::sync::lock;
use judge_formats::{LoadMode, Loader, unanswered};
use judge_model::problem::{Problem, Settings};

use super::Session;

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
    /// Returns the named problems, ready for judging. With no names, it returns every problem of
    /// the workspace.
    pub fn load(&self, names: &[String], options: &LoadOptions) -> Result<Vec<Problem>> {
        let mut problems = self.read(LoadMode::Whole, names, &options.settings)?;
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
        if let Some(language) = &settings.language {
            self.workspace.languages.ensure_usable(language)?;
        }
        let loader = Loader {
            workspace: &self.workspace,
            cache: &self.cache,
            cancel: &self.cancel,
            flags: settings,
            load_mode,
        };
        let problems = loader.load_all(names)?;
        for warning in problems.iter().flat_map(|problem| &problem.warnings) {
            self.warn(warning);
        }
        Ok(problems)
    }

    /// Makes the tests, points and time limits that a package only describes.
    fn prepare(&self, problems: &mut [Problem]) -> Result<()> {
        if !problems.iter().any(|problem| problem.preparation.is_due()) {
            return Ok(());
        }
        let engine = self.engine(self.builder(&*problems)?)?;
        let runs_programs_here = problems.iter().any(|problem| {
            problem.preparation.generation.is_some() || problem.preparation.appraisal.is_some()
        });
        if runs_programs_here {
            self.ensure_isolated(self.local_level()?)?;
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
