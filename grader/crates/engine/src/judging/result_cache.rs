//! The result cache: for each program, a log of the cases that it has been judged on.
//!
//! A line is appended as each case ends, so a judge that is killed loses nothing. A line that was
//! cut short or damaged fails its hash, and counts as absent.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::{LazyLock, Mutex};

use judge_base::cache::{self, Digest, Entry, RESULTS};
use judge_base::error::{Error, Result};
use judge_base::sync::lock;
use judge_model::report::CaseResult;
use judge_model::verdict::Verdict;
use serde::{Deserialize, Serialize};

use super::prepared::{Jury, PreparedProblem};
use crate::{CachePolicy, JudgeOptions, WorkerThread};

/// A hash of judge's own executable. Another build may decide otherwise, but the same build
/// installed again in CI does not.
static JUDGE: LazyLock<Result<Digest>> =
    LazyLock::new(|| Digest::of_file(judge_base::os::own_executable()));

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
    log: Mutex<fs_err::File>,
    _entry: Entry,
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
        let judge = JUDGE.clone()?;
        let helpers: Vec<Digest> = jury
            .kind
            .programs()
            .map(|program| program.digest())
            .collect::<Result<_>>()?;
        let helpers = (helpers, jury.kind.interactor().is_some());

        let surroundings = (
            judge,
            worker.backend().level()?,
            worker.builder().libraries.digest()?,
            worker.builder().is_cold,
            options.kill_time_factor,
        );
        let key = Digest::of(&(program, helpers, &jury.rules, surroundings))?;
        let entry = worker
            .builder()
            .cache
            .find_or_make(RESULTS, &key, |_| Ok(()))?;
        let path = entry.path.join("log");
        let log = fs_err::OpenOptions::new()
            .append(true)
            .create(true)
            .open(&path)
            .map_err(Error::storage)?;
        let lines = if options.cache_policy == CachePolicy::ReadWrite {
            fs_err::read(&path)?
        } else {
            Vec::new()
        };
        let (mut known, mut notes) = (BTreeMap::new(), Vec::new());
        for record in lines
            .split(|&byte| byte == b'\n')
            .filter_map(cache::read_record)
        {
            match record {
                Record::Case(case, result) => drop(known.insert(case, *result)),
                Record::Notes(kept) => notes = kept,
            }
        }
        Ok(Self {
            notes,
            known,
            log: Mutex::new(log),
            _entry: entry,
        })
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
        self.append(&Record::Case(case.clone(), Box::new(result.clone())))
    }

    /// Keeps the notes of the program's build, for a later run that builds nothing.
    pub fn keep_notes(&self, notes: &[String]) -> Result<()> {
        if self.notes == notes {
            Ok(())
        } else {
            self.append(&Record::Notes(notes.to_vec()))
        }
    }

    fn append(&self, record: &Record) -> Result<()> {
        // The newline comes first, to end whatever a full disk left unfinished.
        let line = format!("\n{}", cache::record(record)?);
        lock(&self.log)
            .write_all(line.as_bytes())
            .map_err(Error::storage)
    }
}
