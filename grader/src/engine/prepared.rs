//! A problem made ready for judging: its checker and interactor are built once, for all solutions.

use std::sync::{Arc, OnceLock};

use super::{Engine, WorkerThread};
use crate::cache::Digest;
use crate::error::{Error, Result};
use crate::problem::{Case, CaseSettings, Problem, TaskRules};
use crate::program::{Builder, Program, Source};

pub struct PreparedProblem {
    pub problem: Problem,
    jury: Arc<OnceLock<Result<Jury>>>,
    case_digests: Vec<OnceLock<Result<Digest>>>,
}

/// All that decides a case, besides the case's own data and terms.
pub struct Jury {
    pub rules: TaskRules,
    pub checker: Option<Arc<Program>>,
    pub interactor: Option<Arc<Program>>,
    /// Whether the checker has shown that it rejects a wrong output by its exit code.
    pub has_rejected_nonsense: std::sync::atomic::AtomicBool,
}

impl PreparedProblem {
    pub fn new(problem: Problem) -> Arc<Self> {
        Arc::new(Self {
            case_digests: vec![OnceLock::new(); problem.cases.len()],
            problem,
            jury: Arc::default(),
        })
    }

    /// The same problem with other cases.
    pub fn with_cases(&self, cases: Vec<Case>) -> Arc<Self> {
        let case_digests = vec![OnceLock::new(); cases.len()];
        Arc::new(Self {
            problem: Problem {
                cases,
                ..self.problem.clone()
            },
            jury: self.jury.clone(),
            case_digests,
        })
    }

    /// A hash of a case's files and terms, and of whether it is a sample, whose failure is kept at length.
    pub fn case_digest(&self, index: usize) -> Result<&Digest> {
        let case = &self.problem.cases[index];
        let answer = || case.answer.as_deref().map(Digest::of_file).transpose();
        let attached = || -> Result<Vec<_>> {
            let files = case.attachments.iter();
            files
                .map(|file| {
                    Ok((
                        file.name.to_string_lossy(),
                        file.is_secret,
                        Digest::of_file(&file.path)?,
                    ))
                })
                .collect()
        };
        // Adding a case changes what the others are worth, which is no reason to run them again.
        let settings = || CaseSettings {
            max_score: if self.is_scored_by_a_program() {
                case.settings.max_score
            } else {
                0.0
            },
            ..case.settings.clone()
        };
        let digest = || {
            Digest::of(&(
                Digest::of_file(&case.input)?,
                answer()?,
                attached()?,
                settings(),
                case.is_sample,
            ))
        };
        self.case_digests[index]
            .get_or_init(digest)
            .as_ref()
            .map_err(Error::clone)
    }

    /// Otherwise an accepted case scores its worth, and any other nothing.
    pub(super) fn is_scored_by_a_program(&self) -> bool {
        self.problem.task.checker.is_some() || self.problem.task.interactor.is_some()
    }

    /// A hash of all that a solution's result depends on, apart from the solution and the machine.
    pub fn digest(&self, builder: &Builder) -> Result<Digest> {
        let Problem {
            cases,
            scoring,
            task,
            ..
        } = &self.problem;
        let cases = cases.iter().enumerate().map(|(index, case)| {
            Ok((
                &case.name,
                case.group,
                case.settings.max_score,
                self.case_digest(index)?,
            ))
        });
        let helpers = task
            .checker
            .iter()
            .chain(&task.interactor)
            .map(|source| builder.bundle(source)?.digest());
        Digest::of(&(
            cases.collect::<Result<Vec<_>>>()?,
            helpers.collect::<Result<Vec<_>>>()?,
            scoring,
            &task.rules,
            task.overrides.as_deref(),
        ))
    }

    pub fn jury(&self, worker: &WorkerThread<'_>) -> Result<&Jury> {
        let task = &self.problem.task;
        let build = |role, source: &Option<Source>| {
            source
                .as_ref()
                .map(|source| worker.build_helper(role, source))
                .transpose()
        };
        let assemble = || {
            Ok(Jury {
                rules: task.rules.clone(),
                checker: build("checker", &task.checker)?,
                interactor: build("interactor", &task.interactor)?,
                has_rejected_nonsense: false.into(),
            })
        };
        self.jury
            .get_or_init(assemble)
            .as_ref()
            .map_err(Error::clone)
    }
}

impl Engine {
    /// Builds those that there are, all at once. Each is named by its role.
    pub fn build_helpers(
        &self,
        helpers: &[(&str, Option<&Source>)],
    ) -> Result<Vec<Option<Arc<Program>>>> {
        self.map(helpers, |worker, (role, source)| {
            source
                .map(|source| worker.build_helper(role, source))
                .transpose()
        })
    }
}

impl WorkerThread<'_> {
    /// Builds a program that the judge relies on.
    pub fn build_helper(&self, role: &str, source: &Source) -> Result<Arc<Program>> {
        let build_plan = self.engine.builder.resolve_helper(role, source)?;
        self.build(&format!("the {role}"), &build_plan)?.map_err(|message| {
            let error = Error::judge(format!("the {role} does not compile:\n{message}"));
            if message.contains("testlib.h: No such file") {
                return error.help(format!(
                    "put testlib.h, from github.com/MikeMirzayanov/testlib, in the folder of the {role}'s source"
                ));
            }
            error
        })
    }
}
