//! One run of one program on one case: its limits, its sandbox, and the result that a report shows.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::sync::Arc;
use std::time::Duration;

use judge_base::error::Result;
use judge_base::units::milliseconds;
use judge_model::problem::CaseSettings;
use judge_model::report::CaseResult;
use judge_model::verdict::Verdict;
use judge_sandbox::{KillReason, ResourceLimits};

use super::decide::{self, CheckResult, VerdictLimits};
use super::driver::PassResult;
use super::{CaseData, Goal, Jury, hints};
use crate::JudgeOptions;
use crate::build::{Program, missing_import_help};
use crate::worker::{self, PooledSandbox, WorkerThread};

/// One program on one case.
#[derive(Clone, Copy)]
pub struct CaseRun<'a> {
    pub program: &'a Arc<Program>,
    pub jury: &'a Jury,
    pub settings: &'a CaseSettings,
    pub data: &'a CaseData,
    /// The run is killed after this many times its time limit.
    pub kill_time_factor: f64,
    /// Whether the solution must start as a new process, even if it could start warm.
    pub is_cold: bool,
    pub capture: Capture<'a>,
}

/// How much is kept of what the solution prints.
#[derive(Clone, Copy)]
pub enum Capture<'a> {
    /// The result has excerpts if the case fails.
    OnFailure,
    /// The result of a case that passes has an excerpt of standard error too.
    Stderr,
    /// The caller's files get everything.
    Whole(&'a Streams),
}

/// The standard streams of a run that the user watches.
pub struct Streams {
    /// A pipe that takes the place of the input.
    pub stdin: Option<File>,
    /// An empty file that gets standard output as it is written.
    pub stdout: File,
    /// An empty file that gets standard error as it is written, up to the output limit.
    pub stderr: Arc<File>,
}

/// Whether the machine or the other jobs may have cost a run its verdict.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Uncertainty {
    /// The verdict does not depend on the machine.
    None,
    /// The run ended a little after its time limit, or got too little of the processor.
    NearMiss,
    /// The run was killed for its time, so nothing is known of how near it came.
    Stopped {
        /// How much memory it worked on. Its input counts, because it may have mapped that.
        data_bytes: u64,
    },
    /// A program was killed in every try. Most likely it killed itself, but the kill may have come
    /// from outside.
    Killed,
}

impl<'a> CaseRun<'a> {
    /// Returns a run with the default options of a job.
    pub fn new(
        program: &'a Arc<Program>,
        jury: &'a Jury,
        settings: &'a CaseSettings,
        data: &'a CaseData,
    ) -> Self {
        Self {
            program,
            jury,
            settings,
            data,
            kill_time_factor: JudgeOptions::default().kill_time_factor,
            is_cold: false,
            capture: Capture::OnFailure,
        }
    }

    /// The limits of the case for this program, whose language may get more time or memory.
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
        // A person at the keyboard may think for as long as they like.
        let wall = match self.capture {
            Capture::Whole(Streams { stdin: Some(_), .. }) => Duration::from_secs(24 * 3600),
            _ => limits.wall(),
        };
        let resources = worker::resource_limits(
            cpu,
            wall,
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

    /// A sandbox for the solution, with the case's attachments in it.
    pub(super) fn acquire<'s>(&self, worker: &WorkerThread<'s>) -> Result<PooledSandbox<'s>> {
        let mut sandbox = worker.acquire(self.program, self.limits().resources)?;
        sandbox.is_cold = self.is_cold;
        self.data.attach(sandbox.scratch(), false)?;

        for (name, content) in self.program.work_files() {
            match sandbox.scratch().create(name) {
                // A file of the case takes the place of the program's own.
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                file => file?.write_all(content)?,
            }
        }
        Ok(sandbox)
    }

    /// Judges the case, and does so again if one of its programs is killed from outside. The result
    /// has no name yet.
    pub fn judge(&self, worker: &WorkerThread<'_>) -> Result<(CaseResult, Uncertainty)> {
        let ((result, uncertainty), was_killed) = worker.retrying(|| self.judge_once(worker))?;
        Ok((
            result,
            if was_killed {
                Uncertainty::Killed
            } else {
                uncertainty
            },
        ))
    }

    fn judge_once(&self, worker: &WorkerThread<'_>) -> Result<(CaseResult, Uncertainty)> {
        let limits = self.limits();
        let mut pass = self.run_passes(worker, Goal::Judge)?;
        self.program.ensure_unchanged()?;
        if pass.run.was_warm && limits.is_near_a_limit(&pass.run) {
            let cold = Self {
                is_cold: true,
                ..*self
            };
            return cold.judge_once(worker);
        }
        if let Some(error) = self.program.syntax_error(&pass.run) {
            pass.check_result = CheckResult::new(Verdict::Ce, error);
        }
        if pass.check_result.verdict == Verdict::Wa
            && let Some(cause) = hints::thread_out_of_memory(&pass.run, &limits)
        {
            pass.check_result = cause;
        }
        self.notice_answer(&mut pass)?;
        let run = &pass.run;
        let uncertainty = match pass.check_result.verdict {
            Verdict::Tle if decide::is_near_miss(run, &limits) => Uncertainty::NearMiss,
            Verdict::Tle if run.kill_reason == Some(KillReason::Cpu) => Uncertainty::Stopped {
                data_bytes: run.data + self.data.input_bytes,
            },
            _ => Uncertainty::None,
        };
        let mut result = self.result_of(&pass);
        result.detail = self.detail(pass)?.map(Box::new);
        Ok((result, uncertainty))
    }

    /// The verdict and the measurements of a pass.
    pub fn result_of(&self, pass: &PassResult) -> CaseResult {
        let (run, limits) = (&pass.run, self.limits());
        CaseResult {
            verdict: pass.check_result.verdict,
            cpu_ms: milliseconds(run.cpu),
            wall_ms: milliseconds(run.wall),
            memory_bytes: run.memory,
            message: message(pass),
            score: pass.check_result.score,
            time_limit_ms: milliseconds(limits.time),
            memory_limit_bytes: limits.resources.memory,
            input_bytes: self.data.input_bytes,
            borderline: limits.is_borderline(run),
            ..CaseResult::default()
        }
    }
}

/// The message of a pass. For a crash, it also gives the cause and the remedy if they are known.
fn message(pass: &PassResult) -> String {
    let message = pass.check_result.message.clone();
    if pass.check_result.verdict != Verdict::Re {
        return message;
    }
    let help = missing_import_help(&pass.run.stderr.text()).map(|help| help.to_string());
    let parts: Vec<String> = [hints::cause(&pass.run), Some(message), help]
        .into_iter()
        .flatten()
        .collect();
    parts.join("; ")
}
