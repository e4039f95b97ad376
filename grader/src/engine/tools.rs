//! Makes cases: runs generators, validators, and the reference that answers.

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use super::case::CaseRun;
use super::checker::{CheckerRun, one_line};
use super::data::{self, CaseData};
use super::decide::{self, VerdictLimits};
use super::{JudgeOptions, PreparedProblem, WorkerThread, interact, worker};
use crate::error::{Error, Result};
use crate::problem::{Case, CaseSettings};
use crate::program::Program;
use crate::report::CaseResult;
use crate::sandbox::{Exit, RunResult, ScratchFolder, memory_file, read_start};
use crate::units::MIB;
use crate::verdict::Verdict;

const TIME: Duration = Duration::from_secs(20);
const MEMORY: u64 = 2048 * MIB;
const OUTPUT: u64 = 1024 * MIB;
/// A reference may be a brute force, so it gets this many time limits.
const PATIENCE: u32 = 10;
/// What an input that is judged alone is worth.
const FULL_SCORE: f64 = 100.0;

/// An input as programs get it.
pub struct Input {
    file: File,
    /// The case whose limits, arguments and attachments it is judged with. Without one, the problem's apply.
    pub case: Option<Arc<Case>>,
}

impl Input {
    pub fn of_file(file: &File, is_raw: bool) -> Result<Self> {
        Ok(Self {
            file: data::private_copy(file, is_raw)?,
            case: None,
        })
    }

    pub fn of_bytes(bytes: &[u8]) -> Result<Self> {
        let file = memory_file()?;
        std::io::Write::write_all(&mut &file, bytes)?;
        Ok(Self {
            file: crate::sandbox::sealed(&file)?,
            case: None,
        })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// The same input, to be judged as `case` is.
    pub fn under(self, case: Option<Arc<Case>>) -> Self {
        Self { case, ..self }
    }

    fn settings(&self, prepared: &PreparedProblem) -> CaseSettings {
        match &self.case {
            Some(case) => case.settings.clone(),
            None => CaseSettings {
                max_score: FULL_SCORE,
                ..prepared.problem.settings.clone()
            },
        }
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

fn failed(role: &str, run: &RunResult, limits: &VerdictLimits<'_>) -> Option<Error> {
    let said = Some(one_line(&run.stderr.start))
        .filter(|said| !said.is_empty())
        .map(|said| format!("; it said: {said}"));
    decide::failure(run, limits).map(|failure| {
        Error::judge(format!(
            "the {role} failed: {}{}",
            failure.message,
            said.unwrap_or_default()
        ))
    })
}

impl WorkerThread<'_> {
    fn run_tool(
        &self,
        program: &Arc<Program>,
        arguments: &[String],
        stdin: &File,
    ) -> Result<(RunResult, File, VerdictLimits<'static>)> {
        let resources = worker::resource_limits(TIME, TIME, MEMORY, OUTPUT, 0);
        let (run, stdout) = self
            .retrying(|| {
                std::io::Seek::rewind(&mut &*stdin)?;
                self.acquire(program, resources)?.run(arguments, stdin)
            })?
            .0;
        Ok((run, stdout, VerdictLimits::of_helper(resources, None)))
    }

    pub fn generate(
        &self,
        prepared: &PreparedProblem,
        generator: &Arc<Program>,
        arguments: &[String],
    ) -> Result<Input> {
        let (run, stdout, limits) = self.run_tool(generator, arguments, &memory_file()?)?;
        failed("generator", &run, &limits).map_or_else(
            || Input::of_file(&stdout, prepared.problem.task.rules.raw),
            Err,
        )
    }

    /// For a generator that may write files. `collect` gets its standard output and its folder.
    pub fn generate_into(
        &self,
        generator: &Arc<Program>,
        arguments: &[String],
        collect: impl FnOnce(&File, &ScratchFolder) -> Result<()>,
    ) -> Result<()> {
        let mut sandbox = self.acquire(
            generator,
            worker::resource_limits(TIME, TIME, MEMORY, OUTPUT, 0),
        )?;
        let (run, stdout) = sandbox.run(arguments, &memory_file()?)?;
        failed(
            "generator",
            &run,
            &VerdictLimits::of_helper(sandbox.resources, None),
        )
        .map_or_else(|| collect(&stdout, &sandbox.scratch), Err)
    }

    /// Why the input is invalid, if it is. Exit 0 is testlib's "valid", and 42 is Kattis's.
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

    pub fn validate_with(
        &self,
        validator: &Arc<Program>,
        input: &Input,
        arguments: &[String],
    ) -> Result<Option<String>> {
        let (run, stdout, limits) = self.run_tool(validator, arguments, input.file())?;
        if let Some(error) =
            failed("validator", &run, &limits).filter(|_| run.kill_reason.is_some())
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

    /// In an interactive problem, the answer is what the interactor writes for the checker.
    pub fn answer(
        &self,
        prepared: &PreparedProblem,
        reference: &Arc<Program>,
        input: &Input,
    ) -> Result<File> {
        Ok(self
            .retrying(|| self.answer_once(prepared, reference, input))?
            .0)
    }

    fn answer_once(
        &self,
        prepared: &PreparedProblem,
        reference: &Arc<Program>,
        input: &Input,
    ) -> Result<File> {
        let (jury, mut settings) = (prepared.jury(self)?, input.settings(prepared));
        settings.limits.time *= PATIENCE;
        (settings.limits.memory, settings.limits.output) =
            (settings.limits.memory.max(MEMORY), Some(OUTPUT));
        let data = input.with_answer(memory_file()?, jury.rules.raw)?;
        let case_run = CaseRun {
            program: reference,
            jury,
            settings: &settings,
            data: &data,
            kill_time_factor: 1.0,
        };
        let mut sandbox = case_run.acquire(self, case_run.limits().resources)?;
        if let Some(interactor) = &jury.interactor {
            let mut checker_run = CheckerRun::new(
                self,
                ("interactor", interactor),
                &jury.rules,
                &settings,
                &data,
            )?;
            let check_result = interact::interact(
                &mut sandbox,
                &settings.arguments,
                &mut checker_run,
                &case_run.limits(),
            )?
            .check_result;
            if !matches!(check_result.verdict, Verdict::Ac | Verdict::Pc) {
                return Err(Error::judge(format!(
                    "the reference failed: {}",
                    check_result.message
                )));
            }
            return Ok(checker_run.handover().map_or_else(memory_file, Ok)?);
        }
        let (run, _, output) = case_run.produce(&mut sandbox)?;
        failed("reference", &run, &case_run.limits()).map_or(Ok(output), Err)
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
        let settings = input.settings(prepared);
        let data = input.with_answer(answer.try_clone()?, jury.rules.raw)?;
        let case_run = CaseRun {
            program: solution,
            jury,
            settings: &settings,
            data: &data,
            kill_time_factor: JudgeOptions::default().kill_time_factor,
        };
        let (mut result, _) = case_run.judge_retrying(self)?;
        if settings.max_score > 0.0 {
            result.score *= FULL_SCORE / settings.max_score;
        }
        Ok(result)
    }
}
