//! Keeps the submissions to one problem, and ranks them together with its reference.

use std::cmp::Ordering;
use std::path::Path;
use std::sync::Arc;

use judge_base::cache::Digest;
use judge_base::error::{Error, ErrorKind, Result};
use judge_engine::{Engine, JudgeOptions, PreparedProblem};
use judge_model::problem::{Problem, REFERENCE};
use judge_model::program::{Bundle, Source};
use judge_model::report::{SolutionResult, Standing, set_relative_scores};
use judge_model::verdict::Verdict;

use crate::plan::Plan;
use crate::store::{Entry, OnNameConflict, Store, StoredSubmission};
use crate::{LoadOptions, NamedSolution, Session, solutions};

/// One problem, its kept submissions, and an engine that can judge them.
pub(crate) struct Ranking {
    store: Store,
    pub engine: Arc<Engine>,
    pub prepared: Arc<PreparedProblem>,
    /// The problem's name in the store.
    key: String,
    /// A hash of today's tests and limits. A result that was kept with another one is stale.
    tests_digest: Digest,
}

impl Ranking {
    /// Loads the problem, and opens the store of the workspace.
    pub fn open(session: &Session, problem: &str, options: &LoadOptions) -> Result<Self> {
        root_of(session)?;
        let problem = session.load_one(problem, options)?;
        let engine = session.engine(session.builder([&problem])?)?;
        Self::of(session, problem, Arc::new(engine))
    }

    /// Like [`open`](Self::open), for a problem that is loaded already.
    pub fn of(session: &Session, problem: Problem, engine: Arc<Engine>) -> Result<Self> {
        let key = session.workspace().key_of(&problem);
        let prepared = PreparedProblem::new(problem);
        Ok(Self {
            store: Store::open(root_of(session)?)?,
            tests_digest: prepared.digest(engine.builder())?,
            engine,
            prepared,
            key,
        })
    }

    /// Returns the files that are kept under a name, if there are any.
    pub fn source(&self, name: &str) -> Result<Option<Bundle>> {
        self.store.source(&self.key, name)
    }

    /// Fails unless a submission has this name. It does not read the files, which may be damaged.
    pub fn ensure_kept(&self, name: &str) -> Result<()> {
        let submissions = self.store.list(&self.key)?;
        let mut names: Vec<String> = submissions.into_iter().map(|kept| kept.name).collect();
        names.retain(|kept| kept != REFERENCE);
        if names.iter().any(|kept| kept == name) {
            return Ok(());
        }
        let problem = &self.prepared.problem.name;
        let error = Error::input(format!("no submission to {problem} is kept as `{name}`"));
        Err(error.suggest(name, &names))
    }

    /// Removes what is kept under a name, if anything is.
    pub fn remove(&mut self, name: &str) -> Result<()> {
        self.store.remove(&self.key, name)
    }

    /// Keeps a submission with its result, and returns the name that it got.
    pub fn keep(
        &mut self,
        name: &str,
        bundle: &Bundle,
        result: &SolutionResult,
        on_conflict: OnNameConflict,
    ) -> Result<String> {
        let entry = Entry {
            problem: &self.key,
            name,
            bundle: Some(bundle),
            source_digest: &bundle.digest()?,
            tests_digest: &self.tests_digest,
            result,
        };
        self.store.keep(&entry, on_conflict)
    }

    /// Keeps a submission in place of the one with its name, unless that is as good and not stale.
    pub fn keep_if_best(
        &mut self,
        name: &str,
        bundle: &Bundle,
        result: &SolutionResult,
    ) -> Result<()> {
        let mut rivals = self.store.list(&self.key)?;
        rivals.retain(|kept| !self.is_stale(kept));
        let mut rated = result.clone();
        let rival_results = rivals.iter_mut().map(|kept| &mut kept.result);
        set_relative_scores(rival_results.chain([&mut rated]));
        let is_as_good = |kept: &StoredSubmission| {
            kept.name == name && better_first(&kept.result, &rated).is_le()
        };
        if !rivals.iter().any(is_as_good) {
            self.keep(name, bundle, result, OnNameConflict::Replace)?;
        }
        Ok(())
    }

    /// Judges every submission again. Returns the results that are undecided, which are not kept.
    pub fn rejudge(&mut self) -> Result<Vec<SolutionResult>> {
        let mut plan = Plan {
            skips_missing: true,
            ..Plan::default()
        };
        let mut source_digests = Vec::new();
        for kept in self.store.list(&self.key)? {
            if let Some(bundle) = self.source(&kept.name)? {
                source_digests.push(bundle.digest()?);
                let solution = NamedSolution {
                    name: kept.name,
                    source: Source::Bundle(Arc::new(bundle)),
                };
                plan.add(&self.prepared, solution, None);
            }
        }
        let results = plan.judge(&self.engine, JudgeOptions::default())?;
        let mut undecided = Vec::new();
        for (result, source_digest) in results.into_iter().zip(&source_digests) {
            if result.has_judge_error() || result.verdict == Verdict::Skip {
                undecided.push(result);
                continue;
            }
            self.store.renew(&Entry {
                problem: &self.key,
                name: &result.solution,
                bundle: None,
                source_digest,
                tests_digest: &self.tests_digest,
                result: &result,
            })?;
        }
        Ok(undecided)
    }

    /// Judges the reference again if it or the tests have changed, so that its result is never
    /// stale.
    fn refresh_reference(&mut self, is_forced: bool) -> Result<()> {
        let Ok(reference) = solutions::reference(&self.prepared.problem) else {
            return self.remove(REFERENCE);
        };
        let mut plan = Plan::default();
        plan.add(&self.prepared, reference, None);
        let source_digest = self.engine.digest_of(&plan.entries[0].job(&self.engine)?)?;
        let is_current = |kept: &StoredSubmission| {
            kept.name == REFERENCE
                && kept.source_digest == source_digest.to_string()
                && !self.is_stale(kept)
        };
        if !is_forced && self.store.list(&self.key)?.iter().any(is_current) {
            return Ok(());
        }
        let result = &plan.judge(&self.engine, JudgeOptions::default())?[0];
        if result.has_judge_error() {
            return Err(Error::judge(result.failure_summary()));
        }
        let entry = Entry {
            problem: &self.key,
            name: REFERENCE,
            bundle: None,
            source_digest: &source_digest,
            tests_digest: &self.tests_digest,
            result,
        };
        self.store.keep(&entry, OnNameConflict::Replace)?;
        Ok(())
    }

    fn is_stale(&self, kept: &StoredSubmission) -> bool {
        kept.tests_digest != self.tests_digest.to_string()
    }

    /// Returns the kept results with their ranks, best first. Of two equal ones, the older is
    /// first.
    pub fn standings(
        &mut self,
        session: &Session,
        rejudges_reference: bool,
    ) -> Result<Vec<SolutionResult>> {
        match self.refresh_reference(rejudges_reference) {
            Err(error) if matches!(error.kind, ErrorKind::MissingToolchain | ErrorKind::Judge) => {
                session.warn(&format!(
                    "the reference could not be judged, so it is not ranked: {error}"
                ));
                self.remove(REFERENCE)?;
            }
            other => other?,
        }
        self.kept_standings()
    }

    /// Like [`standings`](Self::standings), but it judges nothing.
    pub fn kept_standings(&self) -> Result<Vec<SolutionResult>> {
        let mut submissions = self.store.list(&self.key)?;
        // A stale score may be for another input of the same name, so it is not rated.
        let fresh = submissions.iter_mut().filter(|kept| !self.is_stale(kept));
        set_relative_scores(fresh.map(|kept| &mut kept.result));
        let has_objective = self.prepared.problem.task.rules.objective.is_some();
        let is_unrated = |kept: &StoredSubmission| has_objective && self.is_stale(kept);
        submissions.sort_by(|a, b| match (is_unrated(a), is_unrated(b)) {
            (false, false) => better_first(&a.result, &b.result),
            (a, b) => a.cmp(&b),
        });
        let mut results = Vec::new();
        for (index, kept) in submissions.into_iter().enumerate() {
            let standing = Standing {
                rank: index + 1,
                stale: self.is_stale(&kept),
                submitted: (kept.name != REFERENCE).then_some(kept.submitted),
            };
            results.push(SolutionResult {
                solution: kept.name,
                standing: Some(standing),
                file: None,
                ..kept.result
            });
        }
        Ok(results)
    }
}

fn root_of(session: &Session) -> Result<&Path> {
    session.workspace().require_root().map_err(|error| {
        error.help("submissions are kept beside it; an empty file will do: touch judge.toml")
    })
}

/// Orders results by relative score or else by score, then by whether they were accepted, whether
/// they ran, and their CPU time.
fn better_first(a: &SolutionResult, b: &SolutionResult) -> Ordering {
    let key = |result: &SolutionResult| {
        (
            -result.relative_score.unwrap_or(result.score),
            result.verdict != Verdict::Ac,
            result.cases.is_empty(),
            result.total_cpu_ms(),
        )
    };
    key(a).partial_cmp(&key(b)).unwrap_or(Ordering::Equal)
}
