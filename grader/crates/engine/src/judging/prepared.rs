//! A problem that is ready for judging. Its checker and interactor are built once, for all
//! solutions.

use std::sync::{Arc, Mutex, OnceLock};

use judge_base::cache::Digest;
use judge_base::error::{Error, ErrorKind, Result};
use judge_base::sync::lock;
use judge_model::problem::{Case, CaseSettings, Problem, TaskKind, TaskRules};
use judge_model::program::Source;

use crate::WorkerThread;
use crate::build::{BuildPlan, Builder, Program};

/// A problem together with what judging has found out about it. All the jobs of the problem share
/// it.
pub struct PreparedProblem {
    /// The problem itself.
    pub problem: Arc<Problem>,
    kind: TaskKind<Unbuilt>,
    /// `None` until the first job needs it.
    jury: Arc<Mutex<Option<Result<Arc<Jury>>>>>,
    case_digests: Vec<OnceLock<Result<Digest>>>,
}

/// A checker or interactor before it is built.
#[derive(Clone)]
enum Unbuilt {
    Source(Source),
    Plan(Box<BuildPlan>),
}

/// All that decides a case, besides the case's own files and settings.
pub struct Jury {
    pub rules: TaskRules,
    pub kind: TaskKind<Arc<Program>>,
}

impl PreparedProblem {
    /// Wraps a problem. Nothing is built yet.
    pub fn new(problem: Problem) -> Arc<Self> {
        let [checker, interactor] = [&problem.task.checker, &problem.task.interactor]
            .map(|it| it.clone().map(Unbuilt::Source));
        Self::with_programs(problem, checker, interactor)
    }

    /// Wraps a problem that has come from another machine, which has already planned the builds of
    /// its programs.
    pub fn with_plans(
        problem: Problem,
        checker: Option<BuildPlan>,
        interactor: Option<BuildPlan>,
    ) -> Arc<Self> {
        let [checker, interactor] =
            [checker, interactor].map(|plan| plan.map(Box::new).map(Unbuilt::Plan));
        Self::with_programs(problem, checker, interactor)
    }

    fn with_programs(
        problem: Problem,
        checker: Option<Unbuilt>,
        interactor: Option<Unbuilt>,
    ) -> Arc<Self> {
        Arc::new(Self {
            kind: TaskKind::new(&problem.task.rules, checker, interactor),
            jury: Arc::default(),
            case_digests: vec![OnceLock::new(); problem.cases.len()],
            problem: Arc::new(problem),
        })
    }

    /// The same problem with other cases. The two share their built checker and interactor.
    pub fn with_cases(&self, cases: Vec<Case>) -> Arc<Self> {
        Arc::new(Self {
            kind: self.kind.clone(),
            jury: self.jury.clone(),
            case_digests: vec![OnceLock::new(); cases.len()],
            problem: Arc::new(Problem {
                cases,
                ..Problem::clone(&self.problem)
            }),
        })
    }

    /// A hash of a case's files and settings. It also covers whether the case is a sample, whose
    /// result keeps more text.
    pub(crate) fn case_digest(&self, index: usize) -> Result<&Digest> {
        let digest =
            self.case_digests[index].get_or_init(|| self.hash_case(&self.problem.cases[index]));
        digest.as_ref().map_err(Error::clone)
    }

    fn hash_case(&self, case: &Case) -> Result<Digest> {
        let input = Digest::of_file(&case.input)?;
        let answer = case.answer.as_deref().map(Digest::of_file).transpose()?;
        let mut attachments = Vec::new();
        for file in &case.attachments {
            attachments.push((
                file.name.to_string_lossy(),
                file.is_secret,
                Digest::of_file(&file.path)?,
            ));
        }
        // Adding a case changes the points of the others, which is no reason to run them again.
        let max_score = if self.is_scored_by_a_program() {
            case.settings.max_score
        } else {
            0.0
        };
        let settings = CaseSettings {
            max_score,
            ..case.settings.clone()
        };
        Digest::of(&(input, answer, attachments, settings, case.is_sample))
    }

    /// If no program gives the score, an accepted case gets its full points and any other gets
    /// none.
    pub(super) fn is_scored_by_a_program(&self) -> bool {
        self.kind.programs().next().is_some()
    }

    /// A hash of all that a solution's result depends on, apart from the solution and the machine.
    pub fn digest(&self, builder: &Builder) -> Result<Digest> {
        let Problem {
            cases,
            scoring,
            task,
            ..
        } = &*self.problem;
        let cases = cases.iter().enumerate().map(|(index, case)| {
            Ok((
                &case.name,
                case.group,
                case.settings.max_score,
                self.case_digest(index)?,
            ))
        });
        let kind = task.kind();
        let programs = kind
            .programs()
            .map(|source| builder.bundle(source)?.digest());
        Digest::of(&(
            cases.collect::<Result<Vec<_>>>()?,
            programs.collect::<Result<Vec<_>>>()?,
            scoring,
            &task.rules,
            task.overrides.as_deref(),
        ))
    }

    /// Fails if the checker or the interactor cannot be built.
    pub fn build_jury(&self, worker: &WorkerThread<'_>) -> Result<()> {
        self.jury(worker).map(drop)
    }

    /// Builds the checker and the interactor on the first call. Other threads wait for that.
    pub(crate) fn jury(&self, worker: &WorkerThread<'_>) -> Result<Arc<Jury>> {
        let mut known = lock(&self.jury);
        if let Some(jury) = &*known {
            return jury.clone();
        }
        let built = self.kind.try_map(|role, program| match program {
            Unbuilt::Source(source) => worker.build_helper(role, source),
            Unbuilt::Plan(plan) => worker.build_planned_helper(role, plan),
        });
        let rules = self.problem.task.rules.clone();
        let jury = built.map(|kind| Arc::new(Jury { rules, kind }));
        // A job that is cancelled must not spoil the jury for the other jobs.
        if !jury
            .as_ref()
            .is_err_and(|error| error.kind == ErrorKind::Cancelled)
        {
            *known = Some(jury.clone());
        }
        jury
    }
}
