//! The result cache: for each program, a log of the cases that it has been judged on.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use judge_base::cache::{Digest, Log};
use judge_base::error::Result;
use judge_model::isolation::IsolationLevel;
use judge_model::report::CaseResult;
use judge_model::verdict::Verdict;
use serde::{Deserialize, Serialize};

use super::prepared::{Jury, PreparedProblem};
use crate::build::Builder;
use crate::{CachePolicy, JudgeOptions, WorkerThread};

/// A hash of judge's own executable. Another build may decide otherwise, but the same build
/// installed again in CI does not.
static JUDGE: LazyLock<Result<Digest>> =
    LazyLock::new(|| Digest::of_file(judge_base::os::own_executable()));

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
