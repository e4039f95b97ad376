//! Judges a list of solutions, and compares each result with what was expected of it.

mod waiting;

use std::sync::Arc;

use judge_base::error::{Error, ErrorKind, Result};
use judge_base::text;
use judge_engine::{CachePolicy, Engine, Job, JudgeOptions, PreparedProblem};
use judge_model::problem::{Expected, Problem};
use judge_model::program::Source;
use judge_model::report::{Command, Report, SolutionResult};
use judge_model::verdict::Verdict;

use crate::gate::baseline::{self, Inventory};
use crate::gate::{GateOptions, Share};
use crate::{NamedSolution, Session};

/// A report, together with the problem and the solution behind each of its results.
pub struct Judgement {
    /// The results, notes and warnings.
    pub report: Report,
    /// What was judged, in the order of the report's results.
    pub solutions: Vec<JudgedSolution>,
}

/// A solution and the problem on which it was judged.
pub struct JudgedSolution {
    /// The problem, with only the cases that were chosen.
    pub problem: Arc<Problem>,
    /// The solution, under the name by which it was found.
    pub solution: NamedSolution,
}

/// The solutions that a workflow will judge.
#[derive(Default)]
pub(crate) struct Plan {
    pub entries: Vec<Entry>,
    /// Whether a solution whose toolchain is missing is skipped. Otherwise it is an error.
    pub skips_missing: bool,
    /// Whether a solution that cannot be read or has no toolchain gets JE. Otherwise it is an
    /// error.
    pub tolerates_bad_sources: bool,
    /// Whether the plan has every problem and every case of the workspace.
    pub is_whole: bool,
    /// Whether messages name a source only from its own folder on, because other people read them.
    pub hides_folders: bool,
}

/// One solution on one problem.
pub(crate) struct Entry {
    pub prepared: Arc<PreparedProblem>,
    pub solution: NamedSolution,
    /// The result that the problem's author expects, if the problem ships this solution.
    pub expected: Option<Expected>,
}

/// Where the result of an entry comes from.
enum Route {
    /// It is judged with the options of the plan.
    Judged,
    /// It is judged on every case, although the plan stops at the first failure.
    JudgedInFull,
    /// It is judged when the tests of its problem have been generated, unless the cache has its
    /// result.
    Waiting,
    /// It cannot be judged, and has this result.
    Unjudged(Box<SolutionResult>),
}

/// Returns the cache policy of a workflow that keeps its results for later runs.
pub(crate) fn cache_policy(measures_afresh: bool) -> CachePolicy {
    if measures_afresh {
        CachePolicy::WriteOnly
    } else {
        CachePolicy::ReadWrite
    }
}

impl Entry {
    /// Returns the solution as it is built.
    fn source(&self) -> Source {
        let task = &self.prepared.problem.task;
        task.apply_overrides(&self.solution.source)
    }

    /// Returns the job that judges this entry.
    pub fn job(&self, engine: &Engine) -> Result<Job> {
        Ok(Job {
            prepared: self.prepared.clone(),
            name: self.solution.name.clone(),
            build_plan: engine.builder().resolve(&self.source())?,
        })
    }

    /// Adds what the engine does not know: the solution's file, and what was expected of it.
    pub fn complete(&self, mut result: SolutionResult) -> SolutionResult {
        result.solution.clone_from(&self.solution.name);
        result.file = self.solution.source.path().map(text::path);
        result.expected = self.expected.as_ref().map(|it| it.label.clone());
        let Some(expected) = &self.expected else {
            return result;
        };
        if result.incomplete {
            return result;
        }
        let problem = &self.prepared.problem;
        let shortfall = match result.verdict {
            Verdict::Skip => None,
            _ => expected.shortfall(problem, &result),
        };
        result.as_expected = Some(shortfall.is_none() && !result.has_judge_error());
        if result.message.is_empty() {
            result.message = shortfall
                .or_else(|| expected.remark(problem, &result))
                .unwrap_or_default();
        }
        result
    }

    /// Returns whether stopping at the first failure could keep the solution from getting its
    /// label.
    fn needs_every_case(&self) -> bool {
        self.expected
            .as_ref()
            .is_some_and(|expected| expected.looks_past_failure(&self.prepared.problem.scoring))
    }

    /// Judges the solution again if a time-out cost it a label that allows extra time.
    fn retry_with_grace(
        &self,
        engine: &Engine,
        options: JudgeOptions,
        mut result: SolutionResult,
    ) -> Result<SolutionResult> {
        let Some(grace) = self.expected.as_ref().and_then(|expected| expected.grace) else {
            return Ok(result);
        };
        if result.as_expected != Some(false) || result.count(Verdict::Tle) == 0 {
            return Ok(result);
        }
        let mut cases = self.prepared.problem.cases.clone();
        for case in &mut cases {
            case.settings.limits.time = case.settings.limits.time.mul_f64(grace);
        }
        let job = Job {
            prepared: self.prepared.with_cases(cases),
            ..self.job(engine)?
        };
        let options = JudgeOptions {
            fail_fast: options.fail_fast && !self.needs_every_case(),
            kill_time_factor: 1.0,
            ..options
        };
        let again = self.complete(engine.judge_until_cancelled(&[job], options)?.remove(0));
        if again.incomplete {
            result.incomplete = true;
            result.as_expected = None;
            result.message = format!(
                "The run was interrupted before it was tried with {grace} times the time limit."
            );
        } else if again.passes() {
            result.as_expected = Some(true);
            result.message = format!("gets its label only with {grace} times the time limit");
        }
        Ok(result)
    }
}

impl Plan {
    /// Adds a solution to the end of the plan.
    pub fn add(
        &mut self,
        prepared: &Arc<PreparedProblem>,
        solution: NamedSolution,
        expected: Option<Expected>,
    ) {
        self.entries.push(Entry {
            prepared: prepared.clone(),
            solution,
            expected,
        });
    }

    /// Returns a result for each entry, in the same order.
    pub fn judge(&self, engine: &Engine, options: JudgeOptions) -> Result<Vec<SolutionResult>> {
        let results = self.judge_until_cancelled(engine, options)?;
        engine.cancel_token().check()?;
        Ok(results)
    }

    /// Like [`judge`](Self::judge), but once anything has been judged, cancelling gives incomplete
    /// results and no error.
    pub fn judge_until_cancelled(
        &self,
        engine: &Engine,
        options: JudgeOptions,
    ) -> Result<Vec<SolutionResult>> {
        let mut routes = Vec::new();
        let mut jobs = Vec::new();
        let mut full_jobs = Vec::new();
        let mut waiting_jobs = Vec::new();
        for entry in &self.entries {
            let problem = &entry.prepared.problem;
            if let Some(obstacle) = &problem.preparation.obstacle {
                let verdict = if obstacle.is_fault {
                    Verdict::Je
                } else {
                    Verdict::Skip
                };
                let result = SolutionResult::stopped(problem, verdict, obstacle.reason.clone());
                routes.push(Route::Unjudged(Box::new(result)));
                continue;
            }
            match entry.job(engine) {
                Ok(job) if problem.preparation.can_wait() => {
                    let fail_fast = options.fail_fast && !entry.needs_every_case();
                    waiting_jobs.push((
                        job,
                        JudgeOptions {
                            fail_fast,
                            ..options
                        },
                    ));
                    routes.push(Route::Waiting);
                }
                Ok(job) if options.fail_fast && entry.needs_every_case() => {
                    full_jobs.push(job);
                    routes.push(Route::JudgedInFull);
                }
                Ok(job) => {
                    jobs.push(job);
                    routes.push(Route::Judged);
                }
                Err(error) => routes.push(Route::Unjudged(Box::new(self.excuse(entry, error)?))),
            }
        }

        let mut judged = engine.judge_until_cancelled(&jobs, options)?.into_iter();
        let mut judged_in_full = Vec::new().into_iter();
        if !full_jobs.is_empty() {
            let options = JudgeOptions {
                fail_fast: false,
                ..options
            };
            judged_in_full = engine
                .judge_until_cancelled(&full_jobs, options)?
                .into_iter();
        }

        let mut waited = waiting::judge(engine, &waiting_jobs)?.into_iter();

        let mut results = Vec::new();
        for (entry, route) in self.entries.iter().zip(routes) {
            let result = match route {
                Route::Judged => judged.next().unwrap_or_default(),
                Route::JudgedInFull => judged_in_full.next().unwrap_or_default(),
                Route::Waiting => waited.next().unwrap_or_default(),
                Route::Unjudged(result) => *result,
            };
            let mut result = entry.complete(result);
            if result.verdict == Verdict::Ce || result.cases.iter().any(|it| it.detail.is_some()) {
                let builder = engine.builder();
                let paths = builder.user_paths(&entry.source(), !self.hides_folders);
                paths.apply(&mut result);
            }
            results.push(entry.retry_with_grace(engine, options, result)?);
        }
        let has_not_run =
            |result: &SolutionResult| result.verdict == Verdict::Skip && result.slowest().is_none();
        if results.iter().all(has_not_run) {
            engine.cancel_token().check()?;
        }
        Ok(results)
    }

    /// Turns the error of an entry that cannot be built into its result, if the plan allows that.
    fn excuse(&self, entry: &Entry, error: Error) -> Result<SolutionResult> {
        let mut result = SolutionResult::unjudged(&entry.prepared.problem);
        result.message = error.to_string();
        match error.kind {
            ErrorKind::MissingToolchain if self.skips_missing => {}
            ErrorKind::Storage | ErrorKind::Cancelled => return Err(error),
            _ if self.tolerates_bad_sources => result.verdict = Verdict::Je,
            _ => return Err(error),
        }
        Ok(result)
    }

    /// Judges the gate's shard of the plan, and compares the results with the gate's baseline.
    /// Afterwards the plan has only the entries of that shard.
    pub fn report(
        &mut self,
        command: Command,
        session: &Session,
        engine: &Engine,
        options: JudgeOptions,
        gate: &GateOptions,
    ) -> Result<Report> {
        let baseline = match &gate.baseline {
            Some(path) => Some((baseline::read(path)?, self.inventory())),
            None => None,
        };
        let mut shard = None;
        if let Some(share) = gate.shard {
            shard = Some(share.describe(&self.entries, engine.builder())?);
            self.narrow_to(share);
        }
        let results = self.judge_until_cancelled(engine, options)?;
        let mut report = session.report(command, engine, results)?;
        report.shard = shard;
        if let Some((baseline, inventory)) = baseline {
            baseline::apply(&mut report, &baseline, &inventory, self.is_whole);
        }
        Ok(report)
    }

    /// Removes the solutions and cases that belong to other shards.
    fn narrow_to(&mut self, share: Share) {
        let own_problems = share.whole_problems(&self.entries);
        for (position, entry) in std::mem::take(&mut self.entries).into_iter().enumerate() {
            let problem = &entry.prepared.problem;
            if problem.preparation.can_wait() {
                if own_problems.contains(&problem.name) {
                    self.entries.push(entry);
                }
                continue;
            }
            let may_split = problem.preparation.obstacle.is_none()
                && entry.expected.as_ref().is_none_or(Expected::must_pass_all);
            if let Some(prepared) = share.part_of(&entry.prepared, position, may_split) {
                self.entries.push(Entry { prepared, ..entry });
            }
        }
    }

    /// Returns the names of the plan's problems, cases and solutions.
    pub fn inventory(&self) -> Inventory {
        let mut inventory = Inventory::default();
        for entry in &self.entries {
            let problem = &entry.prepared.problem;
            inventory.add(&problem.name, problem.case_names(), [&*entry.solution.name]);
        }
        inventory
    }

    /// Pairs the plan with the report that has its results.
    pub fn into_judgement(self, report: Report) -> Judgement {
        let judged = |entry: Entry| JudgedSolution {
            problem: entry.prepared.problem.clone(),
            solution: entry.solution,
        };
        Judgement {
            report,
            solutions: self.entries.into_iter().map(judged).collect(),
        }
    }
}
