//! Runs the copies of a solution against a manager, with the conventions of CMS.
//!
//! The blame follows the cause, as in an interaction. When a copy fails, its pipes stay open until
//! the manager has dealt with all that came before. So a manager that then rejects or crashes has done
//! so by itself, and one that only waits is not asked.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

use judge_base::error::Result;
use judge_model::problem::IoMode;
use judge_model::report::{Speaker, Transcript};
use judge_model::verdict::Verdict;
use judge_sandbox::{Channel, End, KillReason, RunResult, wait_for_activity};

use super::decide::{self, CheckResult, VerdictLimits};
use super::interact::{GRACE, MAX_CHUNK_BYTES, POLL_INTERVAL};
use super::silence::Gaps;
use super::{CaseRun, CheckerRun, Goal, PassResult, data};
use crate::WorkerThread;
use crate::worker::PooledSandbox;

/// The sides of each channel.
const MANAGER: usize = 0;
const SOLUTION: usize = 1;
/// The manager finds the input in this file, as well as on its standard input.
const INPUT: &str = "input.txt";

/// One copy of the solution.
struct Process<'a, 's> {
    sandbox: &'a mut PooledSandbox<'s>,
    channels: [Channel; 2],
    /// Its run, once it has ended.
    run: Option<RunResult>,
    /// Whether the manager was told of the end of its output while it still ran.
    has_closed_early: bool,
}

/// A manager and the copies that it talks to.
struct Exchange<'a, 's> {
    manager: &'a mut CheckerRun<'s>,
    /// The manager's run, once it has ended.
    manager_run: Option<RunResult>,
    processes: Vec<Process<'a, 's>>,
    limits: &'a VerdictLimits<'a>,
    transcript: Transcript,
    /// The index of the first copy that has failed by itself.
    culprit: Option<usize>,
    /// The time in which nothing was said and nobody ran. It starts again when a program ends.
    idle: Duration,
    gaps: Gaps,
    /// How long the manager had been running or ready to run when it was last looked at.
    manager_busy: Duration,
    /// The same for all the programs that were running then.
    busy: Duration,
    /// Whether a silence has just been looked into.
    is_quiet: bool,
    /// Whether the manager is told of the end of copies that have failed.
    is_closed: bool,
}

/// Why an exchange has stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stop {
    /// The manager has ended by itself.
    ManagerEnded,
    /// Every copy has ended after the manager, or one has failed and the manager has had its chance.
    SolutionEnded,
    /// Everyone has waited for too long.
    Idle,
}

impl CaseRun<'_> {
    /// Runs one case of a communication task. `first` is the sandbox of the first copy.
    pub(super) fn run_communication<'s>(
        &self,
        worker: &WorkerThread<'s>,
        first: &mut PooledSandbox<'s>,
        manager: &mut CheckerRun<'s>,
        count: u32,
        goal: Goal,
    ) -> Result<PassResult> {
        let limits = self.limits();
        let mut others: Vec<_> = (1..count)
            .map(|_| self.acquire(worker))
            .collect::<Result<_>>()?;
        // Each side spends most of its time waiting, so the sandboxes' wall limits are a last resort.
        let last_resort = limits.resources.wall * 10 * count + manager.sandbox.resources.wall;
        let (mut processes, mut arguments) = (Vec::new(), Vec::new());
        for (index, sandbox) in [first].into_iter().chain(&mut others).enumerate() {
            sandbox.resources.wall = last_resort;
            let pipes = [
                format!("from-solution-{index}"),
                format!("to-solution-{index}"),
            ];
            let end = |name: &String| {
                manager
                    .sandbox
                    .scratch()
                    .create_pipe(Path::new(name))
                    .map(End::named)
            };
            let ends = [end(&pipes[0])?, end(&pipes[1])?];
            processes.push(self.start_process(
                worker,
                sandbox,
                ends,
                (count > 1).then_some(index),
            )?);
            arguments.extend(pipes);
        }
        let stdout = worker.empty_file()?;
        data::give(manager.sandbox.scratch(), INPUT, &self.data.input)?;
        manager.sandbox.resources.wall = last_resort * 2;
        manager
            .sandbox
            .launch(&arguments, self.data.stdin()?, &stdout)?;

        let mut exchange = Exchange {
            manager,
            manager_run: None,
            processes,
            limits: &limits,
            transcript: Transcript::default(),
            culprit: None,
            idle: Duration::ZERO,
            gaps: Gaps::new(),
            manager_busy: Duration::ZERO,
            busy: Duration::ZERO,
            is_quiet: false,
            is_closed: false,
        };
        let mut finding = None;
        match exchange.run(worker)? {
            Stop::ManagerEnded => {
                let result =
                    finding.insert(self.manager_finding(worker, &exchange, &stdout, goal)?);
                let has_rejected = matches!(result.verdict, Verdict::Wa | Verdict::Je);
                if has_rejected {
                    exchange.stop_processes(KillReason::Asked)?;
                } else if exchange.run(worker)? == Stop::Idle {
                    exchange.stop_processes(KillReason::Wall)?;
                }
            }
            Stop::Idle if exchange.has_manager_hung(worker)? => {
                let message = "the manager hung: it did not end when its input did";
                finding = Some(CheckResult::new(Verdict::Je, message));
            }
            Stop::Idle | Stop::SolutionEnded => {}
        }
        let (run, check_result) = exchange.blame(finding)?;
        Ok(PassResult {
            transcript: exchange.transcript,
            handover: Some(stdout),
            ..PassResult::new(run, check_result)
        })
    }

    /// Starts one copy. `ends` are the manager's ends of the pipes from it and to it.
    fn start_process<'a, 's>(
        &self,
        worker: &WorkerThread<'_>,
        sandbox: &'a mut PooledSandbox<'s>,
        [from, to]: [End; 2],
        index: Option<usize>,
    ) -> Result<Process<'a, 's>> {
        let mut arguments = Vec::new();
        let [(reader, stdin), (writer, stdout)] = if self.jury.rules.input.mode == IoMode::File {
            let mut named = |name: &str| -> Result<(End, File)> {
                arguments.push(name.to_owned());
                Ok((
                    End::named(sandbox.scratch().create_pipe(Path::new(name))?),
                    worker.empty_file()?,
                ))
            };
            [named("from-manager")?, named("to-manager")?]
        } else {
            [End::of_stdin()?, End::of_stdout()?]
        };
        arguments.extend(index.map(|index| index.to_string()));
        sandbox.launch(&arguments, &stdin, &stdout)?;
        Ok(Process {
            sandbox,
            channels: [
                Channel::new([from, writer], SOLUTION),
                Channel::new([to, reader], MANAGER),
            ],
            run: None,
            has_closed_early: false,
        })
    }

    /// Returns what a manager that has ended by itself reports, or what the checker makes of that.
    fn manager_finding(
        &self,
        worker: &WorkerThread<'_>,
        exchange: &Exchange<'_, '_>,
        stdout: &File,
        goal: Goal,
    ) -> Result<CheckResult> {
        let run = exchange
            .manager_run
            .as_ref()
            .expect("the manager has ended");
        match (self.jury.kind.check().filter(|_| run.succeeded()), goal) {
            (None, _) => Ok(exchange.manager.examination_of(run, stdout)?.check_result),
            (Some(_), Goal::WriteAnswer) => Ok(CheckResult::accepted(0.0)),
            (Some(check), Goal::Judge) => self.check_output(worker, check, stdout),
        }
    }
}

impl Exchange<'_, '_> {
    /// Carries messages until the manager ends or, if it has ended already, until every copy has.
    fn run(&mut self, worker: &WorkerThread<'_>) -> Result<Stop> {
        let mut buffer = vec![0; MAX_CHUNK_BYTES];
        let started = Instant::now();
        loop {
            worker.cancel_token().check()?;
            self.carry(&mut buffer);
            let has_ended = |process: &Process<'_, '_>| process.run.is_some();
            if self.manager_run.is_some() && self.processes.iter().all(has_ended) {
                return Ok(Stop::SolutionEnded);
            }
            let channels = || self.processes.iter().flat_map(|process| &process.channels);
            // Pipes are usually opened at once, so the looks for that start fast and then slow down.
            let timeout = match channels().any(Channel::is_waiting) {
                true => (started.elapsed() / 8).clamp(Duration::from_micros(200), POLL_INTERVAL),
                false => POLL_INTERVAL,
            };
            let handles = self
                .processes
                .iter()
                .map(|it| it.run.is_none().then(|| it.sandbox.exit_handle()));
            let mut handles = Vec::from_iter(handles);
            handles.push(
                self.manager_run
                    .is_none()
                    .then(|| self.manager.sandbox.exit_handle()),
            );
            let before = Instant::now();
            let activity = wait_for_activity(&handles, channels().map(|it| &it.relay), timeout)?;
            let waited = before.elapsed();

            let ended = activity
                .has_ended
                .iter()
                .enumerate()
                .filter(|(_, has_ended)| **has_ended);
            for (index, _) in ended {
                if index == self.processes.len() {
                    self.end_manager()?;
                    return Ok(Stop::ManagerEnded);
                }
                self.end_process(index)?;
            }
            self.idle += self.gaps.silence_in(waited);
            if waited >= POLL_INTERVAL
                && let Some(stop) = self.look_into_silence()?
            {
                return Ok(stop);
            }
        }
    }

    /// Passes on what each side has said, and the end of a side that has no more to say.
    fn carry(&mut self, buffer: &mut [u8]) {
        for process in &mut self.processes {
            let run = process.run.as_ref();
            let has_ended_well = run.is_some_and(|run| decide::failure(run, self.limits).is_none());
            let is_told = has_ended_well || (run.is_some() && self.is_closed);
            for channel in &mut process.channels {
                channel.advance([self.manager_run.is_some(), is_told]);
                let speaker = if channel.writer == MANAGER {
                    Speaker::Interactor
                } else {
                    Speaker::Solution
                };
                self.transcript.record(speaker, channel.relay.carry(buffer));
                // A copy may close its output and go on. Its end is passed on only once it is known
                // not to be a crash, or else after a silence.
                let may_tell =
                    channel.writer == MANAGER || is_told || (run.is_none() && self.is_quiet);
                if may_tell && channel.relay.is_drained() {
                    process.has_closed_early |=
                        channel.writer == SOLUTION && run.is_none() && channel.relay.has_reader();
                    channel.relay.close_reader();
                }
            }
        }
        self.is_quiet = false;
    }

    fn end_manager(&mut self) -> Result<()> {
        self.manager_run = Some(self.manager.sandbox.finish()?);
        self.idle = Duration::ZERO;
        Ok(())
    }

    fn end_process(&mut self, index: usize) -> Result<()> {
        let process = &mut self.processes[index];
        let run = process.run.insert(process.sandbox.finish()?);
        if decide::failure(run, self.limits).is_some() {
            self.culprit.get_or_insert(index);
        }
        self.idle = Duration::ZERO;
        Ok(())
    }

    /// Finds out why nobody says anything, and returns a reason to stop if there is one.
    fn look_into_silence(&mut self) -> Result<Option<Stop>> {
        let busy_before = self.manager_busy;
        if self.manager_run.is_none() {
            let Some(progress) = self.manager.sandbox.peek()? else {
                self.end_manager()?;
                return Ok(Some(Stop::ManagerEnded));
            };
            self.manager_busy = progress.runnable;
        }
        // The time in which anyone computes or waits for a core is not idle. Limits on CPU time bound it.
        let mut busy = self.manager_busy;
        for index in 0..self.processes.len() {
            if self.processes[index].run.is_none() {
                match self.processes[index].sandbox.peek()? {
                    Some(progress) => busy += progress.runnable,
                    None => self.end_process(index)?,
                }
            }
        }
        self.idle = self
            .idle
            .saturating_sub(busy.saturating_sub(std::mem::replace(&mut self.busy, busy)));
        self.is_quiet = true;
        let patience = if self.is_closed {
            GRACE
        } else {
            self.limits.resources.wall
        };
        // After a failure the manager has the time that it needs. After a deadlock it must only stir.
        let has_stirred = self.manager_busy != busy_before;
        Ok(if self.culprit.is_some() && has_stirred == self.is_closed {
            Some(Stop::SolutionEnded)
        } else {
            (self.idle > patience).then_some(Stop::Idle)
        })
    }

    /// Stops the copies that still run. For any reason but a request, that is their failure.
    fn stop_processes(&mut self, reason: KillReason) -> Result<()> {
        for (index, process) in self
            .processes
            .iter_mut()
            .enumerate()
            .filter(|(_, it)| it.run.is_none())
        {
            process.sandbox.kill()?;
            let run = process.run.insert(process.sandbox.finish()?);
            if matches!(run.kill_reason, None | Some(KillReason::Asked))
                && reason != KillReason::Asked
            {
                run.kill_reason = Some(reason);
                self.culprit.get_or_insert(index);
            }
        }
        Ok(())
    }

    /// Ends a deadlock. Returns whether the manager is at fault, because it does not stir even when
    /// the copies are gone.
    fn has_manager_hung(&mut self, worker: &WorkerThread<'_>) -> Result<bool> {
        if self.processes.iter().all(|process| process.run.is_some()) {
            return Ok(self.culprit.is_none());
        }
        self.stop_processes(KillReason::Wall)?;
        (self.is_closed, self.idle) = (true, Duration::ZERO);
        Ok(self.run(worker)? == Stop::Idle)
    }

    /// Ends whatever still runs. Returns the copies' runs as one, and chooses between their failure
    /// and the manager's finding.
    fn blame(&mut self, mut finding: Option<CheckResult>) -> Result<(RunResult, CheckResult)> {
        self.stop_processes(KillReason::Asked)?;
        if self.manager_run.is_none() {
            self.manager.sandbox.kill()?;
            self.end_manager()?;
        }
        // A copy that is dying closes its output first, and the manager may have failed only for that.
        let was_dying = |process: &Process<'_, '_>| {
            let has_failed =
                |run: &RunResult| run.kill_reason != Some(KillReason::Asked) && !run.succeeded();
            process.has_closed_early && process.run.as_ref().is_some_and(has_failed)
        };
        if let Some(index) = self.processes.iter().position(was_dying) {
            (self.culprit, finding) = (Some(index), None);
        }
        let runs = || {
            self.processes
                .iter()
                .filter_map(|process| process.run.as_ref())
        };
        let mut run = runs()
            .nth(self.culprit.unwrap_or(0))
            .cloned()
            .unwrap_or_default();
        run.cpu = runs().map(|run| run.cpu).sum();
        run.wall = runs().map(|run| run.wall).max().unwrap_or_default();
        run.memory = runs().map(|run| run.memory).max().unwrap_or_default();
        let is_late = run.cpu > self.limits.time;
        let check_result = match (finding, decide::failure(&run, self.limits)) {
            (Some(finding), None) => finding,
            (Some(finding), _)
                if finding.verdict == Verdict::Je
                    || (finding.verdict == Verdict::Wa && !is_late) =>
            {
                finding
            }
            (_, failure) => {
                let mut failure = failure.expect("without a finding, a copy has failed");
                match self.culprit {
                    _ if run.kill_reason == Some(KillReason::Wall) => {
                        failure.message += "; each side was waiting for the other, so flush the output after every message";
                    }
                    _ if self.processes.len() == 1 => {}
                    Some(index) if !is_late => {
                        failure.message = format!("process {index}: {}", failure.message)
                    }
                    _ => {
                        failure.message +=
                            &format!(", for all {} processes together", self.processes.len())
                    }
                }
                failure
            }
        };
        Ok((run, check_result))
    }
}
