//! Makes cases: runs generators, validators, and the reference that answers.

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use super::case::Unit;
use super::checker::{Examiner, one_line};
use super::data::{self, CaseData};
use super::decide::{self, Bounds};
use super::{Manner, Slot, Task, interact, slot};
use crate::error::{Error, Result};
use crate::problem::{Case, Terms};
use crate::program::Program;
use crate::report::CaseResult;
use crate::sandbox::{Exit, Measurement, Scratch, memory_file, read_start};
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

    fn terms(&self, task: &Task) -> Terms {
        match &self.case {
            Some(case) => case.terms.clone(),
            None => Terms {
                worth: FULL_SCORE,
                ..task.problem.terms.clone()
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

fn failed(role: &str, run: &Measurement, bounds: &Bounds<'_>) -> Option<Error> {
    let said = Some(one_line(&run.stderr.start))
        .filter(|said| !said.is_empty())
        .map(|said| format!("; it said: {said}"));
    decide::failure(run, bounds).map(|failure| {
        Error::judge(format!(
            "the {role} failed: {}{}",
            failure.message,
            said.unwrap_or_default()
        ))
    })
}

impl Slot<'_> {
    fn run_tool(
        &self,
        program: &Arc<Program>,
        arguments: &[String],
        stdin: &File,
    ) -> Result<(Measurement, File, Bounds<'static>)> {
        let caps = slot::caps(TIME, TIME, MEMORY, OUTPUT, 0);
        let (run, stdout) = self
            .retrying(|| {
                std::io::Seek::rewind(&mut &*stdin)?;
                self.lease(program, caps)?.run(arguments, stdin)
            })?
            .0;
        Ok((run, stdout, Bounds::of_helper(caps, None)))
    }

    pub fn generate(
        &self,
        task: &Task,
        generator: &Arc<Program>,
        arguments: &[String],
    ) -> Result<Input> {
        let (run, stdout, bounds) = self.run_tool(generator, arguments, &memory_file()?)?;
        failed("generator", &run, &bounds).map_or_else(
            || Input::of_file(&stdout, task.problem.method.procedure.raw),
            Err,
        )
    }

    /// For a generator that may write files. `collect` gets its standard output and its folder.
    pub fn generate_into(
        &self,
        generator: &Arc<Program>,
        arguments: &[String],
        collect: impl FnOnce(&File, &Scratch) -> Result<()>,
    ) -> Result<()> {
        let mut lease = self.lease(generator, slot::caps(TIME, TIME, MEMORY, OUTPUT, 0))?;
        let (run, stdout) = lease.run(arguments, &memory_file()?)?;
        failed("generator", &run, &Bounds::of_helper(lease.caps, None))
            .map_or_else(|| collect(&stdout, &lease.scratch), Err)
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
        let (run, stdout, bounds) = self.run_tool(validator, arguments, input.file())?;
        if let Some(error) = failed("validator", &run, &bounds).filter(|_| run.stop.is_some()) {
            return Err(error);
        }
        if matches!(run.exit, Exit::Code(0 | 42)) {
            return Ok(None);
        }
        // A failed assertion is a common way to refuse.
        let reasons = [
            one_line(&run.stderr.start),
            one_line(&read_start(&stdout, 4096)?.0),
            decide::failure(&run, &bounds).unwrap_or_default().message,
        ];
        Ok(reasons.into_iter().find(|reason| !reason.is_empty()))
    }

    /// In an interactive problem, the answer is what the interactor writes for the checker.
    pub fn answer(&self, task: &Task, reference: &Arc<Program>, input: &Input) -> Result<File> {
        Ok(self
            .retrying(|| self.answer_once(task, reference, input))?
            .0)
    }

    fn answer_once(&self, task: &Task, reference: &Arc<Program>, input: &Input) -> Result<File> {
        let (jury, mut terms) = (task.jury(self)?, input.terms(task));
        terms.limits.time *= PATIENCE;
        (terms.limits.memory, terms.limits.output) =
            (terms.limits.memory.max(MEMORY), Some(OUTPUT));
        let data = input.with_answer(memory_file()?, jury.procedure.raw)?;
        let unit = Unit {
            program: reference,
            jury,
            terms: &terms,
            data: &data,
            overrun: 1.0,
        };
        let mut lease = unit.lease(self, unit.bounds().caps)?;
        if let Some(interactor) = &jury.interactor {
            let mut examiner = Examiner::seat(
                self,
                ("interactor", interactor),
                &jury.procedure,
                &terms,
                &data,
            )?;
            let finding =
                interact::interact(&mut lease, &terms.arguments, &mut examiner, &unit.bounds())?
                    .finding;
            if !matches!(finding.verdict, Verdict::Ac | Verdict::Pc) {
                return Err(Error::judge(format!(
                    "the reference failed: {}",
                    finding.message
                )));
            }
            return Ok(examiner.handover().map_or_else(memory_file, Ok)?);
        }
        let (run, _, output) = unit.produce(&mut lease)?;
        failed("reference", &run, &unit.bounds()).map_or(Ok(output), Err)
    }

    /// Judges a solution on a case that is not one of the problem's. The score is out of 100.
    pub fn try_case(
        &self,
        task: &Task,
        solution: &Arc<Program>,
        input: &Input,
        answer: &File,
    ) -> Result<CaseResult> {
        let jury = task.jury(self)?;
        let terms = input.terms(task);
        let data = input.with_answer(answer.try_clone()?, jury.procedure.raw)?;
        let unit = Unit {
            program: solution,
            jury,
            terms: &terms,
            data: &data,
            overrun: Manner::default().overrun,
        };
        let (mut result, _) = unit.judge_retrying(self)?;
        if terms.worth > 0.0 {
            result.score *= FULL_SCORE / terms.worth;
        }
        Ok(result)
    }
}
