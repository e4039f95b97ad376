//! The way from a list of solutions to a report, which `run`, `check` and `grade` share.

use std::path::Path;
use std::sync::Arc;

use judge_base::error::{Error, ErrorKind, Result};
use judge_base::text;
use judge_engine::{Engine, Job, JudgeOptions, PreparedProblem};
use judge_model::problem::Expected;
use judge_model::report::{CaseResult, Command, Report, SolutionResult, json};
use judge_model::verdict::Verdict;
use judge_workflows::gate::baseline::{self, Inventory};
use judge_workflows::gate::shard::Share;

use super::flags::Gate;
use super::session::Session;
use super::solutions::{self, NamedSolution};

pub struct Entry {
    pub prepared: Arc<PreparedProblem>,
    pub solution: NamedSolution,
    pub expected: Option<Expected>,
}

#[derive(Default)]
pub struct Plan {
    pub entries: Vec<Entry>,
    /// Whether a solution whose toolchain is missing is skipped, rather than an error.
    pub skips_missing: bool,
    /// Whether a solution that cannot be read or has no toolchain gets JE, rather than end the run.
    pub outlasts_bad_sources: bool,
    /// Whether it has every problem of the workspace.
    pub is_whole: bool,
}

impl Entry {
    pub fn job(&self, engine: &Engine) -> Result<Job> {
        Ok(Job {
            prepared: self.prepared.clone(),
            name: self.solution.name.clone(),
            build_plan: engine.builder().resolve(
                &self
                    .prepared
                    .problem
                    .task
                    .apply_overrides(&self.solution.source),
            )?,
        })
    }

    /// Adds what the engine does not know: where the solution lies, and what was expected of it.
    pub fn complete(&self, mut result: SolutionResult) -> SolutionResult {
        result.solution.clone_from(&self.solution.name);
        result.file = self.solution.source.path().map(text::path);
        if result.incomplete {
            result.expected = self
                .expected
                .as_ref()
                .map(|expected| expected.label.clone());
        } else if let Some(expected) = &self.expected {
            let shortfall = expected
                .shortfall(&self.prepared.problem, &result)
                .filter(|_| result.verdict != Verdict::Skip);
            (result.expected, result.as_expected) = (
                Some(expected.label.clone()),
                Some(shortfall.is_none() && !result.has_judge_error()),
            );
            if result.message.is_empty() {
                result.message = shortfall
                    .or_else(|| expected.remark(&self.prepared.problem, &result))
                    .unwrap_or_default();
            }
        }
        result
    }

    /// Whether `--fail-fast` could cost it its label.
    fn needs_every_case(&self) -> bool {
        self.expected
            .as_ref()
            .is_some_and(|expected| expected.looks_past_failure(&self.prepared.problem.scoring))
    }

    /// Where a label allows extra time, a solution that missed it by a time-out is judged once more.
    fn with_grace(
        &self,
        engine: &Engine,
        options: JudgeOptions,
        result: SolutionResult,
    ) -> Result<SolutionResult> {
        let is_wanted = result.as_expected == Some(false) && result.count(Verdict::Tle) > 0;
        let Some(grace) = self
            .expected
            .as_ref()
            .and_then(|expected| expected.grace)
            .filter(|_| is_wanted)
        else {
            return Ok(result);
        };
        let mut cases = self.prepared.problem.cases.clone();
        cases
            .iter_mut()
            .for_each(|case| case.settings.limits.time = case.settings.limits.time.mul_f64(grace));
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
            let message = format!(
                "The run was interrupted before it was tried with {grace} times the time limit."
            );
            return Ok(SolutionResult {
                incomplete: true,
                as_expected: None,
                message,
                ..result
            });
        } else if !again.passes() {
            return Ok(result);
        }
        let message = format!("gets its label only with {grace} times the time limit");
        Ok(SolutionResult {
            as_expected: Some(true),
            message,
            ..result
        })
    }
}

impl Plan {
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

    /// Judges this shard's part. Afterwards the entries are those of the results, in their order.
    pub fn judge(
        &mut self,
        engine: &Engine,
        options: JudgeOptions,
        share: Option<Share>,
    ) -> Result<Vec<SolutionResult>> {
        let results = self.judge_until_cancelled(engine, options, share)?;
        engine.cancel_token().check().map(|()| results)
    }

    /// Like `judge`, but once anything has been judged, an interrupt gives incomplete results instead of an error.
    pub fn judge_until_cancelled(
        &mut self,
        engine: &Engine,
        options: JudgeOptions,
        share: Option<Share>,
    ) -> Result<Vec<SolutionResult>> {
        // Those that may stop at a failure, and those that may not.
        let (mut jobs, mut planned) = ([Vec::new(), Vec::new()], Vec::new());
        let batch_of = |entry: &Entry| usize::from(options.fail_fast && entry.needs_every_case());
        for (position, entry) in std::mem::take(&mut self.entries).into_iter().enumerate() {
            let may_split = entry.expected.as_ref().is_none_or(Expected::must_pass_all);
            let Some(prepared) = share.map_or_else(
                || Some(entry.prepared.clone()),
                |share| share.part_of(&entry.prepared, position, may_split),
            ) else {
                continue;
            };
            let entry = Entry { prepared, ..entry };
            planned.push(match entry.job(engine) {
                Ok(job) => {
                    jobs[batch_of(&entry)].push(job);
                    None
                }
                Err(error) if error.kind == ErrorKind::MissingToolchain && self.skips_missing => {
                    Some(SolutionResult {
                        message: error.to_string(),
                        ..SolutionResult::unjudged(&entry.prepared.problem)
                    })
                }
                Err(error)
                    if self.outlasts_bad_sources
                        && !matches!(error.kind, ErrorKind::Storage | ErrorKind::Cancelled) =>
                {
                    Some(SolutionResult {
                        verdict: Verdict::Je,
                        message: error.to_string(),
                        ..SolutionResult::unjudged(&entry.prepared.problem)
                    })
                }
                Err(error) => return Err(error),
            });
            self.entries.push(entry);
        }
        let mut judged = [
            engine.judge_until_cancelled(&jobs[0], options)?.into_iter(),
            Vec::new().into_iter(),
        ];
        if !jobs[1].is_empty() {
            judged[1] = engine
                .judge_until_cancelled(
                    &jobs[1],
                    JudgeOptions {
                        fail_fast: false,
                        ..options
                    },
                )?
                .into_iter();
        }
        let finish = |(entry, skipped): (&Entry, Option<SolutionResult>)| {
            let result = skipped
                .or_else(|| judged[batch_of(entry)].next())
                .unwrap_or_default();
            entry.with_grace(engine, options, entry.complete(result))
        };
        let results: Vec<SolutionResult> = self
            .entries
            .iter()
            .zip(planned)
            .map(finish)
            .collect::<Result<_>>()?;
        if results
            .iter()
            .all(|result| result.verdict == Verdict::Skip && result.slowest().is_none())
        {
            engine.cancel_token().check()?;
        }
        Ok(results)
    }

    /// Like `judge_until_cancelled`, and holds the results against the gate's baseline.
    pub fn report(
        &mut self,
        command: Command,
        session: &Session,
        engine: &Engine,
        options: JudgeOptions,
        gate: &Gate,
    ) -> Result<Report> {
        let baseline = gate.baseline.as_deref().map(read_baseline).transpose()?;
        let all = self.entries.iter().map(|entry| {
            (
                &*entry.prepared.problem,
                &*entry.solution.name,
                &entry.solution.source,
            )
        });
        let shard = gate
            .shard
            .map(|share| share.describe(all, engine.builder()))
            .transpose()?;
        let baseline = baseline.map(|baseline| (baseline, self.inventory()));
        let results = self.judge_until_cancelled(engine, options, gate.shard)?;
        let mut report = Report {
            shard,
            ..session.report(command, engine, results)?
        };
        if let Some((baseline, now)) = baseline {
            baseline::apply(&mut report, &baseline, &now, self.is_whole);
        }
        Ok(report)
    }

    pub fn inventory(&self) -> Inventory {
        let mut inventory = Inventory::default();
        for Entry {
            prepared, solution, ..
        } in &self.entries
        {
            inventory.add(
                &prepared.problem.name,
                prepared.problem.case_names(),
                [solution.name.as_str()],
            );
        }
        inventory
    }

    pub fn repeat_command(&self, index: usize, case: &CaseResult) -> Option<String> {
        self.entries.get(index).map(|entry| {
            solutions::repeat_command(&entry.prepared.problem, &entry.solution, &case.name)
        })
    }
}

fn read_baseline(path: &Path) -> Result<Report> {
    let baseline = json::read(path)?;
    if baseline.incomplete {
        return Err(Error::input(format!(
            "the baseline {} is incomplete: its run was interrupted",
            text::path(path)
        ))
        .help("write it again with --json, and let that run finish"));
    }
    Ok(baseline)
}
