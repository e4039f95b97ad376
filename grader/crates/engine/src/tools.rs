//! Runs the programs that make new cases: generators, validators, and the reference that writes the
//! answers.

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use judge_base::error::{Error, Result};
use judge_base::text::read_start;
use judge_base::units::MIB;
use judge_model::problem::{Case, CaseSettings, Problem, TaskKind};
use judge_model::program::Role;
use judge_model::report::CaseResult;
use judge_model::verdict::Verdict;
use judge_sandbox::{Exit, RunResult, ScratchFolder};

use crate::build::Program;
use crate::judging::decide::{self, VerdictLimits};
use crate::judging::{CaseData, CaseRun, Goal, PassResult, data, one_line};
use crate::worker::PooledSandbox;
use crate::{EngineError, PreparedProblem, WorkerThread, worker};

// These are the limits of a generator or a validator.
const TIME: Duration = Duration::from_secs(20);
const MEMORY: u64 = 2048 * MIB;
const OUTPUT: u64 = 1024 * MIB;
/// A reference may be a brute force, so it gets this many time limits.
const REFERENCE_TIME_FACTOR: u32 = 10;
/// The points of an input that belongs to no case of the problem.
const FULL_SCORE: f64 = 100.0;

/// The input of a new case. No program can change it.
pub struct Input {
    file: File,
    /// The case whose limits, arguments and attachments it is judged with. Without one, the
    /// problem's apply.
    pub case: Option<Arc<Case>>,
}

impl Input {
    /// Copies a file. Unless it is raw, the copy is cleaned as test files are.
    pub fn of_file(worker: &WorkerThread<'_>, file: &File, is_raw: bool) -> Result<Self> {
        Ok(Self {
            file: data::private_copy(worker.backend(), file, is_raw)?,
            case: None,
        })
    }

    /// An input with exactly these bytes.
    pub fn of_bytes(worker: &WorkerThread<'_>, bytes: &[u8]) -> Result<Self> {
        let file = worker.empty_file()?;
        std::io::Write::write_all(&mut &file, bytes)?;
        Ok(Self {
            file: worker.backend().seal(&file)?,
            case: None,
        })
    }

    /// The bytes of the input, as programs get them.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Gives the input the limits, arguments and attachments of a case.
    pub fn under(self, case: Option<Arc<Case>>) -> Self {
        Self { case, ..self }
    }

    pub(crate) fn settings(&self, problem: &Problem) -> CaseSettings {
        match &self.case {
            Some(case) => case.settings.clone(),
            None => CaseSettings {
                max_score: FULL_SCORE,
                ..problem.settings.clone()
            },
        }
    }

    /// The files of a case that has this input and no answer. The output limit still follows from
    /// the size of the stored answer, if there is one.
    pub(crate) fn unanswered(&self, worker: &WorkerThread<'_>, is_raw: bool) -> Result<CaseData> {
        let stored = self.case.as_ref().and_then(|case| case.answer.as_ref());
        let stored = stored.and_then(|answer| answer.metadata().ok());
        Ok(CaseData {
            answer_bytes: stored.map_or(0, |answer| answer.len()),
            ..self.with_answer(worker.empty_file()?, is_raw)?
        })
    }

    fn with_answer(&self, answer: File, is_raw: bool) -> Result<CaseData> {
        let attachments = self
            .case
            .as_ref()
            .map(|case| case.attachments.clone())
            .unwrap_or_default();
        Ok(CaseData {
            attachments,
            ..CaseData::new(self.file.try_clone()?, answer, is_raw)?
        })
    }
}

/// The error for a program of the problem whose run has not ended well.
pub(crate) fn failed(role: Role, run: &RunResult, limits: &VerdictLimits<'_>) -> Option<Error> {
    let mut reason = decide::failure(run, limits)?.message;
    let said = one_line(&run.stderr.start);
    if !said.is_empty() {
        reason += &format!("; it said: {said}");
    }
    Some(EngineError::HelperFailed { role, reason }.into())
}

/// Fails unless the reference's last pass was accepted.
fn ensure_passed(pass: &PassResult, case_run: &CaseRun<'_>) -> Result<()> {
    if matches!(pass.check_result.verdict, Verdict::Ac | Verdict::Pc) {
        return Ok(());
    }
    // In a conversation, the reference's own end may only be the result of what the interactor did.
    if pass.output.is_some()
        && let Some(error) = failed(Role::Reference, &pass.run, &case_run.limits())
    {
        return Err(error);
    }
    Err(EngineError::HelperFailed {
        role: Role::Reference,
        reason: pass.check_result.message.clone(),
    }
    .into())
}

impl WorkerThread<'_> {
    /// Runs a generator or a validator, and does so again if it is killed from outside. Returns
    /// its sandbox, its run and its standard output.
    fn run_tool(
        &self,
        program: &Arc<Program>,
        arguments: &[String],
        stdin: &File,
        time: Duration,
    ) -> Result<(PooledSandbox<'_>, RunResult, File)> {
        let resources = worker::resource_limits(time, time, MEMORY, OUTPUT, 0);
        let attempt = || {
            std::io::Seek::rewind(&mut &*stdin)?;
            let mut sandbox = self.acquire(program, resources)?;
            let (run, stdout) = sandbox.run(arguments, stdin)?;
            Ok((sandbox, run, stdout))
        };
        Ok(self.retrying(attempt)?.0)
    }

    /// Runs a generator, and makes an input of what it prints.
    pub fn generate(
        &self,
        prepared: &PreparedProblem,
        generator: &Arc<Program>,
        arguments: &[String],
    ) -> Result<Input> {
        self.generate_into(prepared, generator, arguments, |stdout, _| {
            Input::of_file(self, stdout, prepared.problem.task.rules.raw)
        })
    }

    /// Runs a generator that may write files. `collect` gets its standard output and its folder.
    pub(crate) fn generate_into<T>(
        &self,
        prepared: &PreparedProblem,
        generator: &Arc<Program>,
        arguments: &[String],
        collect: impl FnOnce(&File, &dyn ScratchFolder) -> Result<T>,
    ) -> Result<T> {
        // A generator may solve the input that it makes.
        let time = TIME.max(prepared.problem.settings.limits.time * REFERENCE_TIME_FACTOR);
        let (sandbox, run, stdout) =
            self.run_tool(generator, arguments, &self.empty_file()?, time)?;
        let limits = VerdictLimits::of_helper(sandbox.resources, None);
        failed(Role::Generator, &run, &limits)
            .map_or_else(|| collect(&stdout, sandbox.scratch()), Err)
    }

    /// Runs a validator on the input of a case in this group. Returns the reason if the input is
    /// invalid.
    pub fn validate(
        &self,
        validator: &Arc<Program>,
        input: &Input,
        group: Option<&str>,
    ) -> Result<Option<String>> {
        let arguments: Vec<String> = group
            .into_iter()
            .flat_map(|group| ["--group".into(), group.into()])
            .collect();
        self.validate_with(validator, input, &arguments)
    }

    /// Like [`validate`](Self::validate), with any arguments. Exit code 0 means "valid" in testlib,
    /// and 42 does in Kattis.
    pub(crate) fn validate_with(
        &self,
        validator: &Arc<Program>,
        input: &Input,
        arguments: &[String],
    ) -> Result<Option<String>> {
        let (sandbox, run, stdout) = self.run_tool(validator, arguments, input.file(), TIME)?;
        let limits = VerdictLimits::of_helper(sandbox.resources, None);
        if let Some(error) =
            failed(Role::Validator, &run, &limits).filter(|_| run.kill_reason.is_some())
        {
            return Err(error);
        }
        if matches!(run.exit, Exit::Code(0 | 42)) {
            return Ok(None);
        }
        // A failed assertion is a common way to refuse.
        let reasons = [
            one_line(&run.stderr.start),
            one_line(&read_start(&stdout, 4096)?.0),
            decide::failure(&run, &limits).unwrap_or_default().message,
        ];
        Ok(reasons.into_iter().find(|reason| !reason.is_empty()))
    }

    /// Has the reference write the answer to an input. In an interactive problem, the answer is
    /// what the interactor writes for the checker. With several passes, it comes from the last one.
    pub fn answer(
        &self,
        prepared: &PreparedProblem,
        reference: &Arc<Program>,
        input: &Input,
    ) -> Result<File> {
        let (jury, mut settings) = (prepared.jury(self)?, input.settings(&prepared.problem));
        settings.limits.time *= REFERENCE_TIME_FACTOR;
        settings.limits.memory = settings.limits.memory.max(MEMORY);
        settings.limits.output = Some(OUTPUT);
        let data = input.unanswered(self, jury.rules.raw)?;
        let case_run = CaseRun {
            kill_time_factor: 1.0,
            ..CaseRun::new(reference, &jury, &settings, &data)
        };
        let (pass, _) = self.retrying(|| case_run.run_passes(self, Goal::WriteAnswer))?;
        ensure_passed(&pass, &case_run)?;
        let answer = pass
            .output
            .or(pass.handover)
            .map_or_else(|| self.empty_file(), Ok)?;
        if let TaskKind::Batch {
            max_passes: Some(_),
            ..
        } = jury.kind
        {
            // The checker had no answer, so it may have ended the passes too early. Now it has one.
            let data = input.with_answer(answer.try_clone()?, jury.rules.raw)?;
            let case_run = CaseRun {
                data: &data,
                ..case_run
            };
            let (pass, _) = self.retrying(|| case_run.run_passes(self, Goal::Judge))?;
            ensure_passed(&pass, &case_run)?;
        }
        Ok(answer)
    }

    /// Judges a solution on a case that is not one of the problem's. The score is out of 100.
    pub fn try_case(
        &self,
        prepared: &PreparedProblem,
        solution: &Arc<Program>,
        input: &Input,
        answer: &File,
    ) -> Result<CaseResult> {
        let jury = prepared.jury(self)?;
        let settings = input.settings(&prepared.problem);
        let data = input.with_answer(answer.try_clone()?, jury.rules.raw)?;
        let (mut result, _) = CaseRun::new(solution, &jury, &settings, &data).judge(self)?;
        if settings.max_score > 0.0 {
            result.score *= FULL_SCORE / settings.max_score;
        }
        Ok(result)
    }
}
