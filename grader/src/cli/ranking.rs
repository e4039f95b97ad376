//! One problem's kept submissions and its reference, in order, for `judge submit` and `judge board`.

use std::sync::Arc;

use judge_base::cache::Digest;
use judge_base::error::{Error, ErrorKind, Result};
use judge_engine::{Engine, JudgeOptions, PreparedProblem};
use judge_model::problem::REFERENCE;
use judge_model::program::{Bundle, Source};
use judge_model::report::{SolutionResult, Standing};
use judge_model::verdict::Verdict;
use judge_workflows::store::{Entry, OnNameConflict, Store, StoredSubmission};

use super::flags::{JudgingArgs, Selection};
use super::plan::Plan;
use super::session::Session;
use super::solutions::{self, NamedSolution};
use crate::render::terminal;

pub struct Ranking {
    pub store: Store,
    pub engine: Engine,
    pub prepared: Arc<PreparedProblem>,
    /// The problem's name in the store.
    pub key: String,
    tests_digest: Digest,
}

impl Ranking {
    pub fn open(session: &Session, problem: &str, judging: &JudgingArgs) -> Result<Self> {
        let rootless = |error: Error| {
            error.help("submissions are kept beside it; an empty file will do: touch judge.toml")
        };
        let root = session.workspace.require_root().map_err(rootless)?;
        let problem = session.load_one(problem, judging, &Selection::default())?;
        let engine = session.engine(session.builder(std::slice::from_ref(&problem))?)?;
        let (key, prepared) = (
            session.workspace.key_of(&problem),
            PreparedProblem::new(problem),
        );
        Ok(Self {
            store: Store::open(root)?,
            tests_digest: prepared.digest(engine.builder())?,
            engine,
            prepared,
            key,
        })
    }

    pub fn source(&self, name: &str) -> Result<Bundle> {
        self.ensure_kept(name)?;
        self.store
            .source(&self.key, name)?
            .ok_or_else(|| Error::input(format!("`{name}` was kept with no files")))
    }

    /// Fails unless a submission has this name. It does not read the files, which may be damaged.
    pub fn ensure_kept(&self, name: &str) -> Result<()> {
        let kept: Vec<String> = self
            .store
            .list(&self.key)?
            .into_iter()
            .map(|kept| kept.name)
            .filter(|name| name != REFERENCE)
            .collect();
        if kept.iter().any(|kept| kept == name) {
            return Ok(());
        }
        Err(Error::input(format!(
            "no submission to {} is kept as `{name}`",
            self.prepared.problem.name
        ))
        .suggest(name, &kept))
    }

    pub fn keep(
        &mut self,
        name: &str,
        bundle: &Bundle,
        result: &SolutionResult,
        on_conflict: OnNameConflict,
    ) -> Result<String> {
        let (source_digest, tests_digest) = (&bundle.digest()?, &self.tests_digest);
        self.store.keep(
            &Entry {
                problem: &self.key,
                name,
                bundle: Some(bundle),
                source_digest,
                tests_digest,
                result,
            },
            on_conflict,
        )
    }

    /// Returns the results that could not be decided, and so were not kept.
    pub fn rejudge(&mut self) -> Result<Vec<SolutionResult>> {
        let (mut plan, mut digests) = (
            Plan {
                skips_missing: true,
                ..Plan::default()
            },
            Vec::new(),
        );
        for kept in self.store.list(&self.key)? {
            if let Some(bundle) = self.store.source(&self.key, &kept.name)? {
                digests.push(bundle.digest()?);
                plan.add(
                    &self.prepared,
                    NamedSolution {
                        name: kept.name,
                        source: Source::Bundle(Arc::new(bundle)),
                    },
                    None,
                );
            }
        }
        let mut undecided = Vec::new();
        for (result, source_digest) in plan
            .judge(&self.engine, JudgeOptions::default(), None)?
            .into_iter()
            .zip(&digests)
        {
            if result.has_judge_error() || result.verdict == Verdict::Skip {
                undecided.push(result);
            } else {
                let tests_digest = &self.tests_digest;
                self.store.renew(&Entry {
                    problem: &self.key,
                    name: &result.solution,
                    bundle: None,
                    source_digest,
                    tests_digest,
                    result: &result,
                })?;
            }
        }
        Ok(undecided)
    }

    /// The reference is always ranked as it is today, so it is judged again whenever it or the tests have changed.
    fn refresh_reference(&mut self, is_forced: bool) -> Result<()> {
        let Ok(reference) = solutions::reference(&self.prepared.problem) else {
            return self.store.remove(&self.key, REFERENCE);
        };
        let mut plan = Plan::default();
        plan.add(&self.prepared, reference, None);
        let source_digest = &self.engine.digest_of(&plan.entries[0].job(&self.engine)?)?;
        let current = (
            REFERENCE.to_owned(),
            source_digest.to_string(),
            self.tests_digest.to_string(),
        );
        if is_forced
            || !self
                .store
                .list(&self.key)?
                .into_iter()
                .any(|kept| (kept.name, kept.source_digest, kept.tests_digest) == current)
        {
            let result = &plan.judge(&self.engine, JudgeOptions::default(), None)?[0];
            if result.has_judge_error() {
                return Err(Error::judge(result.failure_summary()));
            }
            let tests_digest = &self.tests_digest;
            self.store.keep(
                &Entry {
                    problem: &self.key,
                    name: REFERENCE,
                    bundle: None,
                    source_digest,
                    tests_digest,
                    result,
                },
                OnNameConflict::Replace,
            )?;
        }
        Ok(())
    }

    /// Best first: by score, then accepted before not, then by CPU time, then by age.
    pub fn standings(&mut self, rejudges_reference: bool) -> Result<Vec<SolutionResult>> {
        match self.refresh_reference(rejudges_reference) {
            Err(error) if matches!(error.kind, ErrorKind::MissingToolchain | ErrorKind::Judge) => {
                terminal::warn(format!(
                    "the reference could not be judged, so it is not ranked: {error}"
                ));
                self.store.remove(&self.key, REFERENCE)?;
            }
            other => other?,
        }
        let mut kept = self.store.list(&self.key)?;
        let order = |result: &SolutionResult| {
            (
                -result.score,
                result.verdict != Verdict::Ac,
                result.cases.is_empty(),
                result.total_cpu_ms(),
            )
        };
        kept.sort_by(|a, b| {
            order(&a.result)
                .partial_cmp(&order(&b.result))
                .unwrap_or(std::cmp::Ordering::Equal)
        });
        let place = |(index, kept): (usize, StoredSubmission)| {
            let submitted = (kept.name != REFERENCE).then_some(kept.submitted);
            let standing = Standing {
                rank: index + 1,
                submitted,
                stale: kept.tests_digest != self.tests_digest.to_string(),
            };
            SolutionResult {
                solution: kept.name,
                standing: Some(standing),
                file: None,
                ..kept.result
            }
        };
        Ok(kept.into_iter().enumerate().map(place).collect())
    }
}
