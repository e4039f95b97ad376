//! Judges one program on one case.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::sync::Arc;
use std::time::Duration;

use super::checker::CheckerRun;
use super::data::{self, CaseData};
use super::decide::{self, CheckResult, VerdictLimits};
use super::prepared::Jury;
use super::worker::{self, PooledSandbox, WorkerThread};
use super::{hints, interact};
use crate::compare::{self, Objection, Standard};
use crate::error::Result;
use crate::problem::{CaseSettings, IoMode};
use crate::program::{Program, missing_import_help};
use crate::report::{CaseResult, Detail, Printed, Transcript};
use crate::sandbox::{KillReason, ResourceLimits, RunResult, memory_file, read_start};
use crate::text::Excerpt;
use crate::units::milliseconds;
use crate::verdict::Verdict;

/// A file of up to this many bytes is worth reading to its end.
const SHOWN_WHOLE: u64 = 200;

/// One unit of work.
#[derive(Clone, Copy)]
pub struct CaseRun<'a> {
    pub program: &'a Arc<Program>,
    pub jury: &'a Jury,
    pub settings: &'a CaseSettings,
    pub data: &'a CaseData,
    /// How many time limits a run may go on for before it is stopped.
    pub kill_time_factor: f64,
}

/// Whether the machine or the other jobs may have cost a run its verdict.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Uncertainty {
    None,
    NearMiss,
    /// It was stopped at the time limit, so nothing is known of how near it came.
    Stopped,
    /// It was killed in every try: most likely by itself, but perhaps from outside.
    Killed,
}

pub(super) struct PassResult {
    pub run: RunResult,
    pub check_result: CheckResult,
    pub transcript: Transcript,
    /// In a conversation, the transcript has it.
    pub output: Option<File>,
}

impl CaseRun<'_> {
    pub fn limits(&self) -> VerdictLimits<'_> {
        let mut rates = self.jury.rules.rates.iter();
        let rate = rates.find(|(name, _)| {
            self.program
                .language
                .as_ref()
                .is_some_and(|language| language.is(name))
        });
        let (time_rate, memory_rate) = rate.map_or((1.0, 1.0), |(_, rate)| *rate);
        let limits = decide::scaled(
            self.settings.limits,
            self.program.time_multiplier() * time_rate,
            memory_rate,
        );
        // The CPU time of children that were waited for is sampled in clock ticks.
        let cpu = limits.time.mul_f64(self.kill_time_factor) + Duration::from_millis(10);
        let own_bytes: usize = self
            .program
            .work_files()
            .map(|(_, content)| content.len())
            .sum();
        let resources = worker::resource_limits(
            cpu,
            limits.wall(),
            limits.memory,
            limits.output_for(self.data.answer_bytes),
            self.data.input_bytes + self.data.attached_bytes() + own_bytes as u64,
        );
        VerdictLimits {
            time: limits.time,
            resources: ResourceLimits {
                time: limits.time,
                min_stack: limits.memory,
                ..resources
            },
            language: self.program.language.as_deref(),
        }
    }

    /// A sandbox for the solution, with the case's attachments.
    pub fn acquire<'s>(
        &self,
        worker: &WorkerThread<'s>,
        resources: ResourceLimits,
    ) -> Result<PooledSandbox<'s>> {
        let sandbox = worker.acquire(self.program, resources)?;
        self.data.attach(&sandbox.scratch, false)?;
        for (name, content) in self.program.work_files() {
            match sandbox.scratch.create(name) {
                // A file of the case takes the place of the program's own.
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                file => file?.write_all(content)?,
            }
        }
        Ok(sandbox)
    }

    /// The result has no name yet.
    pub fn judge(&self, worker: &WorkerThread<'_>) -> Result<(CaseResult, Uncertainty)> {
        let limits = self.limits();
        let mut sandbox = self.acquire(worker, limits.resources)?;
        let PassResult {
            run,
            check_result,
            transcript,
            output,
        } = match (
            self.in_passes(worker, &mut sandbox, &limits)?,
            &self.jury.interactor,
        ) {
            (Some(attempt), _) => attempt,
            (None, Some(interactor)) => self.converse(worker, &mut sandbox, interactor, &limits)?,
            (None, None) => self.attempt(worker, &mut sandbox, &limits)?,
        };
        self.program.ensure_unchanged()?;
        let check_result = match check_result.verdict {
            Verdict::Wa => hints::thread_out_of_memory(&run, &limits).unwrap_or(check_result),
            _ => check_result,
        };
        if check_result.verdict.is_failure() && run.kill_reason.is_none() {
            worker.engine.isolation.ensure_room(&sandbox.scratch, 1)?;
        }
        let uncertainty = match check_result.verdict {
            Verdict::Tle if decide::is_near_miss(&run, &limits) => Uncertainty::NearMiss,
            Verdict::Tle if run.kill_reason == Some(KillReason::Cpu) => Uncertainty::Stopped,
            _ => Uncertainty::None,
        };
        let detail = check_result.verdict.is_failure().then(|| -> Result<_> {
            let was_checked =
                self.jury.checker.is_some() && decide::failure(&run, &limits).is_none();
            Ok(Box::new(Detail {
                input: excerpt(&self.data.input)?,
                output: output
                    .as_ref()
                    .filter(|_| was_checked)
                    .map(excerpt)
                    .transpose()?
                    .unwrap_or_default(),
                diff: check_result.diff,
                wrong_way: check_result.is_wrong_way,
                stderr: Excerpt::new(&run.stderr.start, run.stderr.total, 12, 160),
                transcript: transcript.lines(),
                source_line: hints::failing_line(self.program, &run).filter(|_| !run.succeeded()),
                printed: self
                    .data
                    .is_sample
                    .then(|| printed(output.as_ref(), &run))
                    .transpose()?,
            }))
        });
        let cause = (check_result.verdict == Verdict::Re)
            .then(|| hints::cause(&run))
            .flatten();
        let mut message = cause.map_or_else(
            || check_result.message.clone(),
            |cause| format!("{cause}; {}", check_result.message),
        );
        if check_result.verdict == Verdict::Re
            && let Some(help) = missing_import_help(&run.stderr.text())
        {
            message += &format!("; {help}");
        }
        let result = CaseResult {
            verdict: check_result.verdict,
            cpu_ms: milliseconds(run.cpu),
            wall_ms: milliseconds(run.wall),
            memory_bytes: run.memory,
            message,
            score: check_result.score,
            time_limit_ms: milliseconds(limits.time),
            memory_limit_bytes: limits.resources.memory,
            input_bytes: self.data.input_bytes,
            borderline: limits.is_borderline(&run),
            detail: detail.transpose()?,
            ..CaseResult::default()
        };
        Ok((result, uncertainty))
    }

    /// Runs the program on the input. Returns the measurement, its standard output, and the output that counts.
    pub fn produce(&self, sandbox: &mut PooledSandbox<'_>) -> Result<(RunResult, File, File)> {
        let (input, output) = (&self.jury.rules.input, &self.jury.rules.output);
        match input.mode {
            IoMode::Stdio => {}
            IoMode::Auto if self.data.input_bytes > data::LARGEST_COPY => {
                sandbox.scratch.link_to_stdin(&input.file_name)?
            }
            IoMode::Auto | IoMode::File => data::copy(
                &self.data.input,
                &sandbox.scratch.create(&input.file_name)?,
                true,
            )?,
        }
        let stdin = if input.mode == IoMode::File {
            &memory_file()?
        } else {
            self.data.stdin()?
        };
        let (mut run, stdout) = sandbox.run(&self.settings.arguments, stdin)?;
        let counted = match (output.mode, sandbox.scratch.open(&output.file_name)) {
            (IoMode::Auto | IoMode::File, Some(file)) => file,
            (IoMode::File, None) => memory_file()?,
            _ => stdout.try_clone()?,
        };
        let was_in_time = run.kill_reason.is_none() && run.cpu <= sandbox.resources.time;
        if (was_in_time || run.had_oversized_file)
            && counted.metadata()?.len() > sandbox.resources.output
        {
            run.kill_reason = Some(KillReason::Output);
        }
        Ok((run, stdout, counted))
    }

    fn attempt(
        &self,
        worker: &WorkerThread<'_>,
        sandbox: &mut PooledSandbox<'_>,
        limits: &VerdictLimits<'_>,
    ) -> Result<PassResult> {
        let (run, stdout, output) = self.produce(sandbox)?;
        let mut check_result =
            decide::failure(&run, limits).map_or_else(|| self.examine(worker, &output), Ok)?;
        if matches!(
            check_result.verdict,
            Verdict::Wa | Verdict::Re | Verdict::Tle
        ) && let Some(hint) = hints::wrong_way(
            &self.jury.rules,
            self.program,
            self.data,
            &sandbox.scratch,
            &stdout,
            &output,
        ) {
            check_result.message += &format!("; {hint}");
            check_result.is_wrong_way = true;
        }
        Ok(PassResult {
            run,
            check_result,
            transcript: Transcript::default(),
            output: Some(output),
        })
    }

    fn examine(&self, worker: &WorkerThread<'_>, output: &File) -> Result<CheckResult> {
        if let Some(checker) = &self.jury.checker {
            return self.check(worker, checker, output);
        }
        if let Some(standard) = self.jury.rules.standard {
            return self.examine_by(standard, output);
        }
        Ok(
            match compare::compare(
                self.settings.rule,
                output,
                &self.data.answer,
                self.data.is_raw,
            )? {
                None => CheckResult::accepted(self.settings.max_score),
                Some(mismatch) => CheckResult {
                    diff: mismatch.diff,
                    ..CheckResult::new(Verdict::Wa, mismatch.message)
                },
            },
        )
    }

    fn examine_by(&self, standard: Standard, output: &File) -> Result<CheckResult> {
        let (answer, is_raw) = (&self.data.answer, self.data.is_raw);
        Ok(match standard.check(output, answer, is_raw)? {
            None => CheckResult::accepted(self.settings.max_score),
            Some(Objection::ToAnswer(fault)) => CheckResult::new(
                Verdict::Je,
                format!("the answer does not suit the checker: {fault}"),
            ),
            Some(Objection::ToOutput(fault)) => {
                let mismatch = compare::compare(standard.nearest_rule(), output, answer, is_raw)?;
                CheckResult {
                    diff: mismatch.map(|mismatch| mismatch.diff).unwrap_or_default(),
                    ..CheckResult::new(Verdict::Wa, fault)
                }
            }
        })
    }

    fn converse<'s>(
        &'s self,
        worker: &WorkerThread<'s>,
        sandbox: &mut PooledSandbox<'s>,
        interactor: &'s Arc<Program>,
        limits: &VerdictLimits<'_>,
    ) -> Result<PassResult> {
        let mut checker_run = CheckerRun::new(
            worker,
            ("interactor", interactor),
            &self.jury.rules,
            self.settings,
            self.data,
        )?;
        let mut attempt =
            interact::interact(sandbox, &self.settings.arguments, &mut checker_run, limits)?;
        if attempt.check_result.verdict == Verdict::Ac
            && (self.jury.checker.is_some() || self.jury.rules.standard.is_some())
        {
            attempt.check_result = self.examine(
                worker,
                &checker_run.handover().map_or_else(memory_file, Ok)?,
            )?;
        }
        Ok(attempt)
    }
}

fn excerpt(file: &File) -> Result<Excerpt> {
    let (start, size) = read_start(file, 2048)?;
    Ok(Excerpt::new(
        &start,
        size,
        if size <= SHOWN_WHOLE { 20 } else { 6 },
        100,
    ))
}

fn printed(output: Option<&File>, run: &RunResult) -> Result<Printed> {
    let (start, size) = output
        .map(|file| read_start(file, Printed::MAX_BYTES))
        .transpose()?
        .unwrap_or_default();
    Ok(Printed {
        output: Printed::excerpt(&start, size),
        stderr: Printed::excerpt(&run.stderr.start, run.stderr.total),
    })
}
