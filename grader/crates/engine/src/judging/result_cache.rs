//! The result cache: for each program, a log of the cases that it has been judged on. A job whose
//! tests can wait also has a log of its whole result, which is found without those tests.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use judge_base::cache::{Digest, Log};
use judge_base::error::Result;
use judge_model::isolation::IsolationLevel;
use judge_model::report::{CaseResult, SolutionResult};
use judge_model::verdict::Verdict;
use serde::{Deserialize, Serialize};

use super::prepared::{Jury, PreparedProblem};
use crate::build::Builder;
use crate::{CachePolicy, Engine, Job, JudgeOptions, WorkerThread};

/// A hash of judge's own executable. Another build may decide otherwise, but the same build
/// installed again in CI does not.
static JUDGE: LazyLock<Result<Digest>> =
    LazyLock::new(|| Digest::of_file(&judge_base::os::own_executable()?));

/// Returns a hash of judge itself and of the way in which it runs programs.
pub fn surroundings(builder: &Builder, level: IsolationLevel) -> Result<Digest> {
    Digest::of(&(
        JUDGE.clone()?,
        level,
        builder.libraries.digest()?,
        builder.is_cold,
    ))
}

/// One line of the log.
#[derive(Serialize, Deserialize)]
enum Record {
    Case(Digest, Box<CaseResult>),
    Notes(Vec<String>),
}

/// The cached results of one program under one jury.
pub struct ResultCache {
    /// The notes of the program's build.
    pub notes: Vec<String>,
    known: BTreeMap<Digest, CaseResult>,
    log: Log<Record>,
}

impl ResultCache {
    /// Opens the log of the program that has this hash. Earlier results are read only if the
    /// options allow it.
    pub fn open(
        worker: &WorkerThread<'_>,
        program: Digest,
        jury: &Jury,
        options: JudgeOptions,
    ) -> Result<Self> {
        let helpers: Vec<Digest> = jury
            .kind
            .programs()
            .map(|program| program.digest())
            .collect::<Result<_>>()?;
        let helpers = (helpers, jury.kind.interactor().is_some());

        let surroundings = surroundings(worker.builder(), worker.backend().level()?)?;
        let key = (
            program,
            helpers,
            &jury.rules,
            surroundings,
            options.kill_time_factor,
        );
        let log = Log::open(&worker.builder().cache, &Digest::of(&key)?)?;
        let (mut known, mut notes) = (BTreeMap::new(), Vec::new());
        if options.cache_policy == CachePolicy::ReadWrite {
            for record in log.records()? {
                match record {
                    Record::Case(case, result) => drop(known.insert(case, *result)),
                    Record::Notes(kept) => notes = kept,
                }
            }
        }
        Ok(Self { notes, known, log })
    }

    /// The result of the case with this index, if it is known.
    pub fn get(&self, prepared: &PreparedProblem, index: usize) -> Result<Option<CaseResult>> {
        let Some(result) = self.known.get(prepared.case_digest(index)?) else {
            return Ok(None);
        };
        let gets_full_score = result.verdict == Verdict::Ac && !prepared.is_scored_by_a_program();
        let score = if gets_full_score {
            prepared.problem.cases[index].settings.max_score
        } else {
            result.score
        };
        Ok(Some(CaseResult {
            cached: true,
            score,
            ..result.clone()
        }))
    }

    /// Adds the result of the case that has this hash.
    pub fn keep(&self, case: &Digest, result: &CaseResult) -> Result<()> {
        self.log
            .append(&Record::Case(case.clone(), Box::new(result.clone())))
    }

    /// Keeps the notes of the program's build, for a later run that builds nothing.
    pub fn keep_notes(&self, notes: &[String]) -> Result<()> {
        if self.notes == notes {
            Ok(())
        } else {
            self.log.append(&Record::Notes(notes.to_vec()))
        }
    }
}

/// Where the whole result of one job is kept. It is found with no build and no test on the disk.
pub struct WholeResult(Digest);

impl Engine {
    /// Returns where the result of a job is kept, if its tests have yet to be generated. Returns
    /// `None` if that cannot be known without a build, or if other machines judge.
    pub fn whole_result(&self, job: &Job, options: JudgeOptions) -> Result<Option<WholeResult>> {
        let (builder, problem) = (self.builder(), &*job.prepared.problem);
        let Some(generation) = &problem.preparation.generation else {
            return Ok(None);
        };
        let mut programs = vec![builder.digest_without_building(&job.build_plan)?];
        for source in problem.task.kind().programs() {
            programs.push(builder.digest_without_building(&builder.resolve(source)?)?);
        }
        if programs.contains(&None)
            || self.remote().is_some()
            || options.cache_policy == CachePolicy::Off
        {
            return Ok(None);
        }
        let cases = problem.cases.iter();
        let cases = cases.map(|case| (&case.name, case.group, case.is_sample, &case.settings));
        Ok(Some(WholeResult(Digest::of(&(
            programs,
            self.generation_key(problem, generation)?,
            Vec::from_iter(cases),
            &problem.scoring,
            self.surroundings()?,
            options.kill_time_factor,
            options.fail_fast,
        ))?)))
    }
}

impl WholeResult {
    /// Returns the result that was kept last, if there is one.
    pub fn recall(&self, engine: &Engine) -> Result<Option<SolutionResult>> {
        let log: Log<SolutionResult> = Log::open(&engine.builder().cache, &self.0)?;
        let mut result = log.records()?.last();
        for case in result.iter_mut().flat_map(|result| &mut result.cases) {
            case.cached = case.verdict != Verdict::Skip;
        }
        Ok(result)
    }

    /// Keeps the result of a job that was judged with these options, unless it is in doubt.
    pub fn keep(
        &self,
        engine: &Engine,
        job: &Job,
        options: JudgeOptions,
        result: &SolutionResult,
    ) -> Result<()> {
        if result.incomplete || result.cases.is_empty() {
            return Ok(());
        }
        // A failure is certain if the log of the cases has taken it.
        let has_certain_failures = |worker: &WorkerThread<'_>| {
            let options = JudgeOptions {
                cache_policy: CachePolicy::ReadWrite,
                ..options
            };
            let jury = job.prepared.jury(worker)?;
            let cache = ResultCache::open(worker, job.digest(worker)?, &jury, options)?;
            for (index, case) in result.cases.iter().enumerate() {
                let has_failed = !matches!(case.verdict, Verdict::Ac | Verdict::Skip);
                if has_failed && cache.get(&job.prepared, index)?.is_none() {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        if result.verdict == Verdict::Ac || engine.on_one_worker(has_certain_failures)? {
            Log::open(&engine.builder().cache, &self.0)?.append(result)?;
        }
        Ok(())
    }
}
