//! Runs a solution on one case, in the way that the [`TaskKind`] asks for. A new kind of task is
//! added here.
//!
//! A case has one *pass*, unless the task allows more. Then the checker or interactor may leave the
//! input of another pass, and only what it keeps in its feedback folder carries over.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use judge_base::error::Result;
use judge_model::problem::{IoMode, OutputCheck, TaskKind};
use judge_model::program::Role;
use judge_model::report::Transcript;
use judge_model::verdict::Verdict;
use judge_sandbox::{KillReason, RunResult};

use super::decide::{self, CheckResult};
use super::interact::Wiring;
use super::{Capture, CaseData, CaseRun, CheckerRun, data, wrong_way};
use crate::WorkerThread;
use crate::build::Program;
use crate::worker::PooledSandbox;

/// Why a solution is run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// The solution gets a verdict.
    Judge,
    /// Nothing checks the output, because there is no answer yet. The output of the reference
    /// becomes the answer.
    WriteAnswer,
}

/// How a pass ended.
pub struct PassResult {
    pub run: RunResult,
    pub check_result: CheckResult,
    /// What the solution and the interactor said to each other.
    pub transcript: Transcript,
    /// What the solution wrote, unless it talked to an interactor.
    pub output: Option<File>,
    /// What the interactor or the manager wrote for the checker.
    pub handover: Option<File>,
}

impl PassResult {
    /// Returns a pass that has left no transcript and no file.
    pub fn new(run: RunResult, check_result: CheckResult) -> Self {
        Self {
            run,
            check_result,
            transcript: Transcript::default(),
            output: None,
            handover: None,
        }
    }
}

/// What watches over all the passes of one case.
enum Referee<'a> {
    /// There is only one pass, and its output is checked afterwards.
    SinglePass(&'a OutputCheck<Arc<Program>>),
    /// The checker examines the output of each pass.
    Checker(CheckerRun<'a>),
    /// The interactor talks to the solution in each pass.
    Interactor(CheckerRun<'a>),
    /// There is only one pass, in which the manager talks to this many copies of the solution.
    Manager(CheckerRun<'a>, u32),
    /// There is only one pass, in which the tester calls the solution.
    Tester(&'a Arc<Program>),
}

impl<'a> CaseRun<'a> {
    /// Runs all the passes, and returns the last. Its time and memory are the greatest of any pass.
    /// Returns `None` if the task is interactive and this wiring cannot decide the case.
    pub(super) fn run_wired(
        &self,
        worker: &WorkerThread<'a>,
        goal: Goal,
        wiring: Wiring,
    ) -> Result<Option<PassResult>> {
        let mut referee = self.referee(worker)?;
        let mut later_data: Option<CaseData> = None;
        let mut earlier_run: Option<RunResult> = None;
        let mut number = 1;
        loop {
            let case_run = CaseRun {
                data: later_data.as_ref().unwrap_or(self.data),
                ..*self
            };
            let mut sandbox = case_run.acquire(worker)?;
            let Some(mut pass) =
                case_run.run_pass(worker, &mut sandbox, &mut referee, goal, wiring)?
            else {
                return Ok(None);
            };
            if let Some(earlier) = &earlier_run {
                pass.run.cpu = pass.run.cpu.max(earlier.cpu);
                pass.run.wall = pass.run.wall.max(earlier.wall);
                pass.run.memory = pass.run.memory.max(earlier.memory);
            }
            if let Some(input) = self.next_input(&referee, number, &mut pass.check_result)? {
                later_data = Some(self.data.with_input(worker.backend(), &input)?);
                earlier_run = Some(pass.run);
                number += 1;
                continue;
            }
            self.conclude(worker, &referee, &mut pass, goal)?;
            if pass.check_result.verdict.is_failure() && pass.run.kill_reason.is_none() {
                sandbox.ensure_room(1)?;
            }
            return Ok(Some(pass));
        }
    }

    fn referee(&self, worker: &WorkerThread<'a>) -> Result<Referee<'a>> {
        let start = |role, program| self.checker_run(worker, role, program);
        Ok(match &self.jury.kind {
            TaskKind::Batch {
                check: OutputCheck::Checker(checker) | OutputCheck::Scorer(checker),
                max_passes: Some(_),
            } => Referee::Checker(start(Role::Checker, checker)?),
            TaskKind::Communication {
                manager, processes, ..
            } => Referee::Manager(start(Role::Manager, manager)?, *processes),
            TaskKind::Batch { check, .. } | TaskKind::OutputOnly { check } => {
                Referee::SinglePass(check)
            }
            TaskKind::Interactive {
                interactor, check, ..
            } => {
                let mut interactor = start(Role::Interactor, interactor)?;
                interactor.hands_over = check.is_some();
                Referee::Interactor(interactor)
            }
            TaskKind::Tested { tester } => Referee::Tester(tester),
        })
    }

    fn run_pass<'s>(
        &self,
        worker: &WorkerThread<'s>,
        sandbox: &mut PooledSandbox<'s>,
        referee: &mut Referee<'s>,
        goal: Goal,
        wiring: Wiring,
    ) -> Result<Option<PassResult>> {
        let pass = match referee {
            Referee::SinglePass(check) => self.run_batch(worker, sandbox, |output| match goal {
                Goal::Judge => self.check_output(worker, check, output),
                Goal::WriteAnswer => Ok(CheckResult::accepted(0.0)),
            })?,
            Referee::Checker(checker) => self.run_batch(worker, sandbox, |output| {
                Ok(checker.examine(output)?.check_result)
            })?,
            Referee::Manager(manager, count) => {
                self.run_communication(worker, sandbox, manager, *count, goal)?
            }
            Referee::Tester(tester) => self.run_tested(worker, sandbox, tester)?,
            Referee::Interactor(interactor) => {
                return self.run_interaction(worker, sandbox, interactor, wiring);
            }
        };
        Ok(Some(pass))
    }

    /// Runs the solution on the input. If it ends well, `check` decides on its output.
    fn run_batch(
        &self,
        worker: &WorkerThread<'_>,
        sandbox: &mut PooledSandbox<'_>,
        check: impl FnOnce(&File) -> Result<CheckResult>,
    ) -> Result<PassResult> {
        let rules = &self.jury.rules;
        let input_name = Path::new(&rules.input.file_name);
        match rules.input.mode {
            IoMode::Stdio => {}
            IoMode::Auto if self.data.input_bytes > data::MAX_COPY_BYTES => sandbox
                .scratch()
                .link_to_stdin(input_name, &self.data.input)?,
            IoMode::Auto | IoMode::File => {
                data::give(sandbox.scratch(), input_name, &self.data.input)?
            }
        }
        let stdin = match rules.input.mode {
            IoMode::File => &worker.empty_file()?,
            IoMode::Auto | IoMode::Stdio => self.data.stdin()?,
        };
        let arguments = &self.settings.arguments;
        let (mut run, stdout) = match self.capture {
            Capture::Whole(streams) => {
                sandbox.stderr_copy = Some(streams.stderr.clone());
                let stdin = streams.stdin.as_ref().unwrap_or(stdin);
                sandbox.launch(arguments, stdin, &streams.stdout)?;
                (sandbox.finish()?, streams.stdout.try_clone()?)
            }
            _ => sandbox.run(arguments, stdin)?,
        };
        let output = match (
            rules.output.mode,
            sandbox
                .scratch()
                .open_output(rules.output.file_name.as_ref())?,
        ) {
            (IoMode::Auto | IoMode::File, Some(file)) => file,
            (IoMode::File, None) => worker.empty_file()?,
            (IoMode::Auto, None) | (IoMode::Stdio, _) => stdout.try_clone()?,
        };
        let was_in_time = run.kill_reason.is_none() && run.cpu <= sandbox.resources.time;
        if (was_in_time || run.had_oversized_file)
            && output.metadata()?.len() > sandbox.resources.output
        {
            run.kill_reason = Some(KillReason::Output);
        }

        let mut check_result =
            decide::failure(&run, &self.limits()).map_or_else(|| check(&output), Ok)?;
        if matches!(
            check_result.verdict,
            Verdict::Wa | Verdict::Re | Verdict::Tle
        ) && let Some(hint) = wrong_way::hint(
            rules,
            self.program,
            self.data,
            sandbox.scratch(),
            &stdout,
            &output,
        ) {
            check_result.message += &format!("; {hint}");
            check_result.is_wrong_way = true;
        }
        Ok(PassResult {
            output: Some(output),
            ..PassResult::new(run, check_result)
        })
    }

    /// The input of the pass after the one with this number, if there is to be one. Otherwise
    /// `result` becomes the result of the whole case.
    fn next_input(
        &self,
        referee: &Referee<'_>,
        number: u32,
        result: &mut CheckResult,
    ) -> Result<Option<File>> {
        let (Referee::Checker(program) | Referee::Interactor(program), Some(max_passes)) =
            (referee, self.jury.kind.max_passes())
        else {
            return Ok(None);
        };
        let fault =
            |fault: &str| CheckResult::new(Verdict::Je, format!("the {} {fault}", program.role));
        match (result.verdict, program.take_next_input()?) {
            (Verdict::Ac | Verdict::Pc, Some(input)) if number < max_passes => {
                return Ok(Some(input));
            }
            (Verdict::Ac | Verdict::Pc, Some(_)) => {
                *result = fault(&format!(
                    "asked for more than the {max_passes} passes that the problem allows"
                ));
            }
            (Verdict::Wa, Some(_)) => *result = fault("rejected a pass, yet left nextpass.in"),
            (Verdict::Ac, None) => {}
            _ => result.message = format!("pass {number}: {}", result.message),
        }
        Ok(None)
    }

    /// Does what is left after the last pass.
    fn conclude(
        &self,
        worker: &WorkerThread<'_>,
        referee: &Referee<'_>,
        pass: &mut PassResult,
        goal: Goal,
    ) -> Result<()> {
        match (referee, goal) {
            (Referee::SinglePass(_) | Referee::Manager(..) | Referee::Tester(_), _)
            | (Referee::Checker(_), Goal::Judge) => {}
            // The checker has had no answer to compare the last output with, so its verdict means
            // nothing.
            (Referee::Checker(_), Goal::WriteAnswer) => {
                pass.check_result = decide::failure(&pass.run, &self.limits())
                    .unwrap_or(CheckResult::accepted(0.0));
            }
            (Referee::Interactor(interactor), Goal::WriteAnswer) => {
                pass.handover = interactor.handover()
            }
            (Referee::Interactor(interactor), Goal::Judge) => {
                if let (Verdict::Ac, Some(check)) =
                    (pass.check_result.verdict, self.jury.kind.check())
                {
                    let handover = interactor
                        .handover()
                        .map_or_else(|| worker.empty_file(), Ok)?;
                    pass.check_result = self.check_output(worker, check, &handover)?;
                }
            }
        }
        Ok(())
    }
}
