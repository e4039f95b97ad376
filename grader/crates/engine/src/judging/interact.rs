//! Runs a solution against an interactor.
//!
//! judge holds the ends of the pipes between the two, which spares both sides SIGPIPE. It also lets
//! the blame follow the cause and not the timing: the interactor learns that a solution has crashed
//! only after it has dealt with all that the solution wrote before.
//!
//! The same rules serve both kinds of [`Wiring`].

use std::time::{Duration, Instant};

use judge_base::cancel::CancelToken;
use judge_base::error::Result;
use judge_model::report::{Speaker, Transcript};
use judge_model::verdict::Verdict;
use judge_sandbox::{Activity, KillReason, Relay, RunResult, wait_for_activity};

use super::checker::{CheckerRun, Examination};
use super::decide::{self, CheckResult, VerdictLimits};
use super::driver::PassResult;
use super::probes;
use super::silence::Gaps;
use crate::worker::PooledSandbox;

/// How long a silence lasts before the two sides are asked what they are doing.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The most that is carried from one side to the other in one step.
pub(super) const MAX_CHUNK_BYTES: usize = 64 << 10;

/// How long an interactor may leave the last output of a failed solution unread before its input is
/// closed.
pub(super) const GRACE: Duration = Duration::from_secs(1);

/// After this many polls in which neither side has run, a direct conversation is given up.
const MAX_STALLED_POLLS: u32 = 3;

/// How the two sides are connected.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wiring {
    /// They talk over plain pipes, which is fast. There is no transcript, and judge cannot tell a
    /// silence from a full pipe, nor count the output exactly. If any of that matters, the
    /// conversation ends undecided.
    Direct,
    /// judge carries every byte.
    Relayed,
}

/// How a conversation has ended.
pub(super) struct Interaction {
    /// The result of the pass, with the blame placed on one side.
    pub pass: PassResult,
    /// What the interactor reported, unless judge had to stop it.
    pub examination: Option<Examination>,
    /// The start of what the solution said.
    pub questions: String,
    /// Whether only a relayed conversation can tell the verdict.
    pub is_undecided: bool,
}

/// A solution and an interactor that are running, and what is known of them so far.
struct Conversation<'a, 's> {
    solution: &'a mut PooledSandbox<'s>,
    interactor: &'a mut CheckerRun<'s>,
    limits: &'a VerdictLimits<'a>,
    cancel: &'a CancelToken,
    /// The relay that carries what the solution says.
    questions: Relay,
    /// The relay that carries what the interactor says.
    replies: Relay,
    /// The solution's run, once it has ended.
    run: Option<RunResult>,
    /// The interactor's result, once it has ended.
    check_result: Option<CheckResult>,
    /// What the interactor reported, if it has ended by itself.
    examination: Option<Examination>,
    /// The start of what the solution has said.
    first_questions: Vec<u8>,
    /// The reason for which judge has stopped the solution, if it has.
    kill_reason: Option<KillReason>,
    /// Whether judge closed the interactor's input before the interactor had decided.
    was_told_of_end: bool,
    /// Whether the interactor had to be killed, because it did not end when its input did.
    has_hung: bool,
    /// The total time in which neither side said anything. It starts again when the solution ends.
    silence: Duration,
    gaps: Gaps,
    /// How long the interactor had been running or ready to run when it was last looked at.
    interactor_busy: Option<Duration>,
    wiring: Wiring,
    /// The CPU time and the runnable time of both sides together, when they were last looked at.
    activity: Duration,
    /// For how many polls `activity` has not grown.
    stalled_polls: u32,
    /// At least as many bytes as the interactor has read from a direct pipe.
    bytes_heard: u64,
}

/// Starts the solution and the interactor, and carries their conversation until both have ended.
pub(super) fn interact<'s>(
    solution: &mut PooledSandbox<'s>,
    arguments: &[String],
    interactor: &mut CheckerRun<'s>,
    limits: &VerdictLimits<'_>,
    cancel: &CancelToken,
    wiring: Wiring,
) -> Result<Interaction> {
    let connect = match wiring {
        Wiring::Direct => Relay::direct,
        Wiring::Relayed => Relay::new,
    };
    let (questions, solution_out, interactor_in) = connect()?;
    let (mut replies, interactor_out, solution_in) = connect()?;
    if wiring == Wiring::Direct {
        // The end of the replies is never held back.
        replies.close_reader();
    }
    // Each side spends most of its time waiting for the other, so the sandboxes' wall limits are
    // only a last resort.
    let interactor_wall = interactor.sandbox.resources.wall;
    let last_resort = limits.resources.wall * 10 + interactor_wall;
    solution.resources.wall = last_resort;
    interactor.sandbox.resources.wall = last_resort * 2;
    interactor.launch(&interactor_in, &interactor_out)?;
    interactor.sandbox.resources.wall = interactor_wall;
    solution.launch(arguments, &solution_in, &solution_out)?;
    // A side sees the end of its input only if judge holds no copy of the other side's output.
    drop((interactor_in, interactor_out, solution_in, solution_out));
    let conversation = Conversation {
        solution,
        interactor,
        limits,
        cancel,
        questions,
        replies,
        run: None,
        check_result: None,
        examination: None,
        first_questions: Vec::new(),
        kill_reason: None,
        was_told_of_end: false,
        has_hung: false,
        silence: Duration::ZERO,
        gaps: Gaps::new(),
        interactor_busy: None,
        wiring,
        activity: Duration::ZERO,
        stalled_polls: 0,
        bytes_heard: 0,
    };
    conversation.run_to_end()
}

impl Conversation<'_, '_> {
    fn run_to_end(mut self) -> Result<Interaction> {
        let mut buffer = vec![0; MAX_CHUNK_BYTES];
        let mut transcript = Transcript::default();
        loop {
            if let (Some(run), Some(check_result)) = (&self.run, &self.check_result) {
                let check_result = self.blame(run, check_result);
                let run = run.clone();
                // The last words of either side may still be in their pipes.
                self.carry(&mut buffer, &mut transcript);
                let pass = PassResult {
                    transcript,
                    ..PassResult::new(run, check_result)
                };
                return Ok(Interaction {
                    pass,
                    is_undecided: self.is_undecided(),
                    examination: self.examination,
                    questions: String::from_utf8_lossy(&self.first_questions).into_owned(),
                });
            }
            let Activity {
                has_ended,
                has_traffic,
            } = self.wait()?;
            let (solution_ended, interactor_ended) = (has_ended[0], has_ended[1]);
            self.carry(&mut buffer, &mut transcript);

            if interactor_ended {
                self.end_interactor()?;
            }
            if solution_ended {
                self.end_solution()?;
            }
            if !(solution_ended || interactor_ended || has_traffic) {
                self.look_into_silence()?;
            }
            self.pass_on_endings()?;
        }
    }

    /// Whether a direct conversation has stalled, or may have passed a limit that only a relay
    /// measures exactly.
    fn is_undecided(&self) -> bool {
        let most_bytes_said = self.bytes_heard + self.questions.unread_bytes();
        // An interactor that seems to hang may only wait on a full pipe, which a relay would empty.
        let has_stalled = self.kill_reason.is_some() || self.has_hung;
        self.wiring == Wiring::Direct
            && (has_stalled || most_bytes_said > self.limits.resources.output)
    }

    /// Gives a direct conversation up once neither side has run for a while. `activity` is their
    /// total so far.
    fn end_if_stalled(&mut self, activity: Duration) -> Result<()> {
        let has_run = std::mem::replace(&mut self.activity, activity) != activity;
        self.stalled_polls = if has_run { 0 } else { self.stalled_polls + 1 };
        if self.wiring == Wiring::Direct && self.stalled_polls >= MAX_STALLED_POLLS {
            self.stop_solution(KillReason::Wall)?;
            self.interactor.sandbox.kill()?;
        }
        Ok(())
    }

    /// Passes on what each side has said, and records it.
    fn carry(&mut self, buffer: &mut [u8], transcript: &mut Transcript) {
        let question = self.questions.carry(buffer);
        let room = probes::MAX_SOURCE_BYTES - self.first_questions.len();
        self.first_questions
            .extend_from_slice(&question[..question.len().min(room)]);
        // What a solution says to an interactor that has gone would push the deciding lines out of
        // the transcript.
        if self.questions.has_reader() {
            transcript.record(Speaker::Solution, question);
        }
        transcript.record(Speaker::Interactor, self.replies.carry(buffer));
        if !self.replies.has_writer() {
            transcript.note_interactors_close();
        }
    }

    /// Waits until a side says something or ends, or until the poll interval has passed.
    fn wait(&mut self) -> Result<Activity> {
        self.cancel.check()?;
        let runs = [
            self.run.is_none().then(|| self.solution.exit_handle()),
            self.check_result
                .is_none()
                .then(|| self.interactor.sandbox.exit_handle()),
        ];
        let started = Instant::now();
        let activity = wait_for_activity(&runs, [&self.questions, &self.replies], POLL_INTERVAL)?;
        self.silence += self.gaps.silence_in(started.elapsed());
        Ok(activity)
    }

    /// Collects the solution's run. If judge stopped it, the run gets judge's reason.
    fn end_solution(&mut self) -> Result<()> {
        let mut run = self.solution.finish()?;
        if let Some(reason) = self.kill_reason {
            // The time limit outranks the output limit, and so does any reason of the sandbox's
            // own.
            let is_outranked = reason == KillReason::Output && run.cpu > self.limits.time;
            if !is_outranked && matches!(run.kill_reason, None | Some(KillReason::Asked)) {
                run.kill_reason = Some(reason);
            }
        }
        self.run = Some(run);
        self.replies.close_reader();
        self.silence = Duration::ZERO;
        Ok(())
    }

    /// Collects the interactor's result, and stops a solution that it has rejected.
    fn end_interactor(&mut self) -> Result<()> {
        let run = self.interactor.sandbox.finish()?;
        self.bytes_heard = run.bytes_read;
        let check_result = match run.kill_reason {
            Some(KillReason::Asked)
                if self.replies.total_bytes() > self.limits.resources.output =>
            {
                CheckResult::new(
                    Verdict::Wa,
                    "the solution ended while the interactor was still writing",
                )
            }
            Some(KillReason::Asked) => {
                self.has_hung = true;
                CheckResult::new(
                    Verdict::Je,
                    "the interactor hung: it did not end when its input did",
                )
            }
            _ => {
                let examination = self.interactor.examination(&run, String::new());
                self.examination.insert(examination).check_result.clone()
            }
        };
        self.questions.close_reader();
        if matches!(check_result.verdict, Verdict::Wa | Verdict::Je) && self.run.is_none() {
            self.solution.kill()?;
        }
        self.check_result = Some(check_result);
        Ok(())
    }

    /// Closes the input of a side whose partner has no more to say, and stops a side that says too
    /// much.
    fn pass_on_endings(&mut self) -> Result<()> {
        if self.replies.is_drained() {
            self.replies.close_reader();
        }
        // The end of a solution that has failed is held back until the interactor waits for more.
        if self.questions.is_drained()
            && self
                .run
                .as_ref()
                .is_some_and(|run| decide::failure(run, self.limits).is_none())
        {
            self.tell_of_end();
        }
        if self.questions.total_bytes() > self.limits.resources.output {
            self.stop_solution(KillReason::Output)?;
        }
        if self.run.is_some()
            && self.check_result.is_none()
            && self.replies.total_bytes() > self.limits.resources.output
        {
            self.interactor.sandbox.kill()?;
        }
        Ok(())
    }

    /// Closes the interactor's input.
    fn tell_of_end(&mut self) {
        self.was_told_of_end |= self.questions.has_reader();
        self.questions.close_reader();
    }

    /// Stops the solution for this reason, unless judge has already stopped it.
    fn stop_solution(&mut self, reason: KillReason) -> Result<()> {
        if self.kill_reason.is_some() {
            return Ok(());
        }
        self.kill_reason = Some(reason);
        // The solution may have ended before the last of its output was carried.
        if let Some(run) = &mut self.run
            && run.cpu <= self.limits.time
        {
            run.kill_reason = Some(reason);
        }
        self.solution.kill()?;
        Ok(())
    }

    /// Finds out why neither side says anything, and ends a wait that has lasted too long.
    fn look_into_silence(&mut self) -> Result<()> {
        let busy_before = self.interactor_busy;
        let mut activity = Duration::ZERO;
        if self.check_result.is_none() {
            let Some(progress) = self.interactor.sandbox.peek()? else {
                return self.end_interactor();
            };
            self.interactor_busy = Some(progress.runnable);
            activity += progress.cpu + progress.runnable;
        }
        // The time in which the interactor computes is not counted as waiting.
        let idle = self
            .silence
            .saturating_sub(self.interactor_busy.unwrap_or_default());
        if self.run.is_none() {
            let Some(progress) = self.solution.peek()? else {
                return self.end_solution();
            };
            let wait_for_a_core = progress.runnable.saturating_sub(progress.cpu);
            if idle.saturating_sub(wait_for_a_core) > self.limits.resources.wall {
                self.stop_solution(KillReason::Wall)?;
            }
            return self.end_if_stalled(activity + progress.cpu + progress.runnable);
        }
        let is_waiting = busy_before == self.interactor_busy && self.questions.is_all_read();
        if self.questions.has_reader() && (is_waiting || idle > GRACE) {
            self.tell_of_end();
        } else if idle > self.interactor.sandbox.resources.cpu {
            self.interactor.sandbox.kill()?;
        }
        self.end_if_stalled(activity)
    }

    /// Chooses between the solution's own failure and the interactor's result.
    fn blame(&self, run: &RunResult, check_result: &CheckResult) -> CheckResult {
        let has_rejected = matches!(check_result.verdict, Verdict::Wa | Verdict::Je);
        // The solution was stopped, or had ended, only after its time limit, so what it last said
        // came too late.
        let was_late =
            run.cpu > self.limits.time && matches!(run.kill_reason, None | Some(KillReason::Asked));
        match decide::failure(run, self.limits) {
            Some(failure) if was_late && check_result.verdict == Verdict::Wa => failure,
            Some(_) if self.has_hung && run.kill_reason == Some(KillReason::Wall) => {
                check_result.clone()
            }
            // If the interactor failed only because a failed solution's output ended, the solution
            // is to blame.
            Some(mut failure) if !has_rejected || self.was_told_of_end => {
                if run.kill_reason == Some(KillReason::Wall) {
                    failure.message += "; each side was waiting for the other, so flush the output after every query";
                }
                failure
            }
            _ => check_result.clone(),
        }
    }
}
