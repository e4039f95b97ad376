//! A task whose tests are on disk: it makes a job of a sample, and an outcome of the job's result.

use std::sync::Arc;

use judge_base::cache::{Cache, Draft};
use judge_base::error::{ErrorKind, Result};
use judge_engine::build::Builder;
use judge_engine::{Job, PreparedProblem};
use judge_formats::data_set::samples::Sample;
use judge_formats::data_set::{self, Assembly, BASE_CASE, ReadOptions};
use judge_model::problem::{Problem, Settings};
use judge_model::report::SolutionResult;
use judge_model::verdict::Verdict;
use serde::{Deserialize, Serialize};

/// The most characters of a compiler's message that an outcome keeps.
const MAX_MESSAGE_LENGTH: usize = 2000;

/// What one sample has got. docs/eval.md describes the fields for users.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outcome {
    /// Whether the verdict is AC.
    pub passed: bool,
    /// The verdict of the first case that failed, or AC.
    pub verdict: Verdict,
    /// Why it did not pass.
    pub message: String,
    /// The name of the first case that failed.
    pub case: Option<String>,
    /// How many cases the task has.
    pub cases: usize,
    /// How many of them ran and passed.
    pub passed_cases: usize,
    /// The CPU time of the slowest case.
    pub cpu_ms: f64,
    /// The peak memory of any case.
    pub memory_bytes: u64,
    /// Whether it passes the tests of the original data set, if more have been added to those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_passed: Option<bool>,
}

/// A task that is ready for its samples.
pub struct OpenTask {
    prepared: Arc<PreparedProblem>,
    assembly: Assembly,
    /// The folder of the tests, if they came from a record.
    _folder: Option<Draft>,
}

impl OpenTask {
    /// Writes the tests of a record into the cache, where no program sees them.
    pub fn of_record(
        json: &[u8],
        cache: &Cache,
        settings: &Settings,
        fail_fast: bool,
    ) -> Result<Self> {
        let folder = cache.draft()?;
        let options = ReadOptions {
            folder: folder.path(),
            settings,
            splits_tests: !fail_fast,
        };
        let task = data_set::task(json, options)?;
        Ok(Self {
            prepared: PreparedProblem::new(task.problem),
            assembly: task.assembly,
            _folder: Some(folder),
        })
    }

    pub fn of_problem(problem: Problem) -> Self {
        Self {
            prepared: PreparedProblem::new(problem),
            assembly: Assembly::Program(None),
            _folder: None,
        }
    }

    /// Returns the job that judges a sample, or the outcome of a sample that cannot be judged.
    /// `language` is the one that the user has named for all samples.
    pub fn job(
        &self,
        sample: &Sample,
        builder: &Builder,
        language: Option<&str>,
    ) -> Result<Result<Job, Outcome>> {
        let problem = &self.prepared.problem;
        let unjudged = |verdict, message| {
            Err(self.outcome(SolutionResult::stopped(problem, verdict, message)))
        };
        if problem.cases.is_empty() {
            return Ok(unjudged(Verdict::Skip, "its task has no tests".into()));
        }
        let source = self.assembly.source(sample, &builder.languages, language);
        match source.and_then(|source| builder.resolve(&problem.task.apply_overrides(&source))) {
            Ok(build_plan) => Ok(Ok(Job {
                prepared: self.prepared.clone(),
                name: "sample".into(),
                build_plan,
            })),
            Err(error) if matches!(error.kind, ErrorKind::Storage | ErrorKind::Cancelled) => {
                Err(error)
            }
            Err(error) => Ok(unjudged(Verdict::Je, error.to_string())),
        }
    }

    /// Sums up the result of a job of this task.
    pub fn outcome(&self, mut result: SolutionResult) -> Outcome {
        for case in &mut result.cases {
            self.assembly.interpret(case);
        }
        let problem = &self.prepared.problem;
        let failure = result
            .first_failure()
            .filter(|_| result.verdict != Verdict::Ac);
        let verdict = match (&self.assembly, failure) {
            (Assembly::Appended(_), Some(case)) => case.verdict,
            _ => result.verdict,
        };
        let message = failure.map_or(&result.message, |case| &case.message);
        let has_base = problem.task.rules.has_tester
            && problem
                .cases
                .first()
                .is_some_and(|case| case.name == BASE_CASE);
        Outcome {
            passed: verdict == Verdict::Ac,
            verdict,
            message: message.chars().take(MAX_MESSAGE_LENGTH).collect(),
            case: failure.map(|case| case.name.clone()),
            cases: problem.cases.len(),
            passed_cases: result.count(Verdict::Ac),
            cpu_ms: result.slowest().map_or(0.0, |case| case.cpu_ms),
            memory_bytes: result.peak_memory(),
            base_passed: has_base.then(|| {
                result
                    .cases
                    .first()
                    .is_some_and(|case| case.verdict == Verdict::Ac)
            }),
        }
    }
}
