//! Runs a solution against an interactor.
//!
//! The judge carries every byte between them. That gives a transcript, spares both sides SIGPIPE, and lets blame
//! follow cause and not timing: the interactor learns that a solution has crashed only once it has nothing left
//! to say about what the solution wrote before.

use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};
use rustix::io::Errno;
use rustix::pipe::PipeFlags;

use super::case::PassResult;
use super::checker::CheckerRun;
use super::decide::{self, CheckResult, VerdictLimits};
use super::worker::PooledSandbox;
use crate::error::Result;
use crate::interrupt;
use crate::report::{Speaker, Transcript};
use crate::sandbox::{KillReason, RunResult};
use crate::verdict::Verdict;

/// How long a silence lasts before the two sides are asked what they are doing.
const PATIENCE: Duration = Duration::from_millis(50);
const CHUNK: usize = 64 << 10;
/// As much as other judges' pipes hold, so that both sides may write a lot before they read.
const MAX_PENDING: usize = 1 << 20;
/// How long an interactor may leave a failed solution's last words unread before it is told of the end.
const GRACE: Duration = Duration::from_secs(1);

/// One direction of the conversation.
struct Relay {
    speaker: Speaker,
    source: Option<OwnedFd>,
    sink: Option<OwnedFd>,
    /// Read but not yet written. Reading on keeps the speaker from blocking on a listener that has gone.
    pending: Vec<u8>,
    total: u64,
}

impl Relay {
    /// Also returns the speaker's and the listener's ends.
    fn new(speaker: Speaker) -> Result<(Self, OwnedFd, OwnedFd)> {
        let (source, speakers) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?;
        let (listeners, sink) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?;
        for ours in [&source, &sink] {
            rustix::io::ioctl_fionbio(ours, true)?;
            // Programs that run as another user reopen these as /dev/stdin and /dev/stdout.
            rustix::fs::fchmod(ours, 0o666.into())?;
        }
        Ok((
            Self {
                speaker,
                source: Some(source),
                sink: Some(sink),
                pending: Vec::new(),
                total: 0,
            },
            speakers,
            listeners,
        ))
    }

    fn source_with_room(&self) -> Option<&OwnedFd> {
        self.source
            .as_ref()
            .filter(|_| self.pending.len() < MAX_PENDING)
    }

    fn interest(&self) -> impl Iterator<Item = PollFd<'_>> {
        let source = self.source_with_room().into_iter();
        let sink = self.sink.iter().filter(|_| !self.pending.is_empty());
        source
            .map(|fd| PollFd::new(fd, PollFlags::IN))
            .chain(sink.map(|fd| PollFd::new(fd, PollFlags::OUT)))
    }

    fn pump(&mut self, buffer: &mut [u8], transcript: &mut Transcript) {
        let mut said = 0;
        match self
            .source_with_room()
            .map(|source| rustix::io::read(source, &mut *buffer))
        {
            None | Some(Err(Errno::AGAIN | Errno::INTR)) => {}
            Some(Ok(0) | Err(_)) => self.source = None,
            Some(Ok(length)) => said = length,
        }
        self.total += said as u64;
        self.pending.extend(&buffer[..said]);
        match self
            .sink
            .as_ref()
            .filter(|_| !self.pending.is_empty())
            .map(|sink| rustix::io::write(sink, &self.pending))
        {
            Some(Err(Errno::AGAIN | Errno::INTR)) => {}
            Some(Ok(length)) => drop(self.pending.drain(..length)),
            Some(Err(_)) => self.sink = None,
            None => self.pending.clear(),
        }
        // What a solution says to an interactor that has gone would push the deciding lines out.
        if self.sink.is_some() || self.speaker == Speaker::Interactor {
            transcript.record(self.speaker, &buffer[..said]);
        }
        if self.speaker == Speaker::Interactor && self.source.is_none() {
            transcript.note_interactors_close();
        }
    }

    /// Whether the listener has read all that was said.
    fn is_heard(&self) -> bool {
        self.is_spent()
            && self
                .sink
                .as_ref()
                .is_none_or(|sink| rustix::io::ioctl_fionread(sink) == Ok(0))
    }

    fn is_spent(&self) -> bool {
        self.source.is_none() && self.pending.is_empty()
    }
}

struct Conversation<'a, 's> {
    solution: &'a mut PooledSandbox<'s>,
    interactor: &'a mut CheckerRun<'s>,
    limits: &'a VerdictLimits<'a>,
    questions: Relay,
    replies: Relay,
    run: Option<RunResult>,
    check_result: Option<CheckResult>,
    /// Why the judge stopped the solution.
    kill_reason: Option<KillReason>,
    /// Whether the judge ended the interactor's input before it had decided.
    was_told_of_end: bool,
    /// Whether it did not even end when its input did.
    has_hung: bool,
    silence: Duration,
    interactor_busy: Option<Duration>,
}

pub(super) fn interact<'s>(
    solution: &mut PooledSandbox<'s>,
    arguments: &[String],
    interactor: &mut CheckerRun<'s>,
    limits: &VerdictLimits<'_>,
) -> Result<PassResult> {
    let (questions, solution_out, interactor_in) = Relay::new(Speaker::Solution)?;
    let (replies, interactor_out, solution_in) = Relay::new(Speaker::Interactor)?;
    // Each side spends most of its time waiting for the other, so the launchers' wall limits are only a backstop.
    let backstop = limits.resources.wall * 10 + interactor.sandbox.resources.wall;
    (solution.resources.wall, interactor.sandbox.resources.wall) = (backstop, backstop * 2);
    interactor
        .sandbox
        .launch(&interactor.arguments(), interactor_in, interactor_out)?;
    solution.launch(arguments, solution_in, solution_out)?;
    let conversation = Conversation {
        solution,
        interactor,
        limits,
        questions,
        replies,
        run: None,
        check_result: None,
        kill_reason: None,
        was_told_of_end: false,
        has_hung: false,
        silence: Duration::ZERO,
        interactor_busy: None,
    };
    conversation.hold()
}

impl Conversation<'_, '_> {
    fn hold(mut self) -> Result<PassResult> {
        let (mut buffer, mut transcript) = (vec![0; CHUNK], Transcript::default());
        loop {
            if let (Some(run), Some(check_result)) = (&self.run, &self.check_result) {
                // The last words of either side may still be in their pipes.
                self.questions.pump(&mut buffer, &mut transcript);
                self.replies.pump(&mut buffer, &mut transcript);
                return Ok(PassResult {
                    check_result: self.blame(run, check_result),
                    run: run.clone(),
                    transcript,
                    output: None,
                });
            }
            let [solution_ended, interactor_ended, has_traffic] = self.wait()?;
            self.questions.pump(&mut buffer, &mut transcript);
            self.replies.pump(&mut buffer, &mut transcript);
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

    fn wait(&mut self) -> Result<[bool; 3]> {
        let ends = [
            (self.solution.end_signal(), self.run.is_none()),
            (
                self.interactor.sandbox.end_signal(),
                self.check_result.is_none(),
            ),
        ];
        let mut watched: Vec<_> = ends
            .into_iter()
            .map(|(fd, is_due)| {
                PollFd::from_borrowed_fd(
                    fd,
                    if is_due {
                        PollFlags::IN
                    } else {
                        PollFlags::empty()
                    },
                )
            })
            .collect();
        watched.extend(self.questions.interest().chain(self.replies.interest()));
        let started = Instant::now();
        let ready = interrupt::wait(watched, Some(PATIENCE))?;
        // Shorter gaps are the cost of carrying messages, which is not the solution's.
        self.silence += Some(started.elapsed())
            .filter(|gap| *gap > Duration::from_millis(1))
            .unwrap_or_default();
        Ok([
            ready[0] && self.run.is_none(),
            ready[1] && self.check_result.is_none(),
            ready[2..].contains(&true),
        ])
    }

    fn end_solution(&mut self) -> Result<()> {
        let run = self.solution.finish()?;
        let asked_for = self.kill_reason.filter(|kill_reason| {
            *kill_reason != KillReason::Output || run.cpu <= self.limits.time
        });
        self.run = Some(RunResult {
            kill_reason: asked_for
                .filter(|_| {
                    run.kill_reason
                        .is_none_or(|kill_reason| kill_reason == KillReason::Asked)
                })
                .or(run.kill_reason),
            ..run
        });
        (self.replies.sink, self.silence) = (None, Duration::ZERO);
        Ok(())
    }

    fn end_interactor(&mut self) -> Result<()> {
        let run = self.interactor.sandbox.finish()?;
        let check_result = match run.kill_reason {
            Some(KillReason::Asked) if self.replies.total > self.limits.resources.output => {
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
            _ => self
                .interactor
                .with_message(self.interactor.check_result(&run)),
        };
        self.questions.sink = None;
        if matches!(check_result.verdict, Verdict::Wa | Verdict::Je) && self.run.is_none() {
            self.solution.stop()?;
        }
        self.check_result = Some(check_result);
        Ok(())
    }

    fn pass_on_endings(&mut self) -> Result<()> {
        if self.replies.is_spent() {
            self.replies.sink = None;
        }
        if self.questions.is_spent()
            && self
                .run
                .as_ref()
                .is_some_and(|run| decide::failure(run, self.limits).is_none())
        {
            self.tell_of_end();
        }
        if self.questions.total > self.limits.resources.output {
            self.stop_solution(KillReason::Output)?;
        }
        if self.run.is_some()
            && self.check_result.is_none()
            && self.replies.total > self.limits.resources.output
        {
            self.interactor.sandbox.stop()?;
        }
        Ok(())
    }

    fn tell_of_end(&mut self) {
        self.was_told_of_end |= self.questions.sink.take().is_some();
    }

    fn stop_solution(&mut self, reason: KillReason) -> Result<()> {
        if self.kill_reason.is_none() {
            self.kill_reason = Some(reason);
            self.run
                .iter_mut()
                .filter(|run| run.cpu <= self.limits.time)
                .for_each(|run| run.kill_reason = Some(reason));
            self.solution.stop()?;
        }
        Ok(())
    }

    fn look_into_silence(&mut self) -> Result<()> {
        let before = self.interactor_busy;
        if self.check_result.is_none() {
            let Some(progress) = self.interactor.sandbox.peek()? else {
                return self.end_interactor();
            };
            self.interactor_busy = Some(progress.runnable);
        }
        let not_its_fault = self.interactor_busy.unwrap_or_default();
        if self.run.is_none() {
            let Some(progress) = self.solution.peek()? else {
                return self.end_solution();
            };
            if self
                .silence
                .saturating_sub(not_its_fault + progress.runnable.saturating_sub(progress.cpu))
                > self.limits.resources.wall
            {
                self.stop_solution(KillReason::Wall)?;
            }
            return Ok(());
        }
        let idle = self.silence.saturating_sub(not_its_fault);
        let is_waiting = before == self.interactor_busy && self.questions.is_heard();
        if self.questions.sink.is_some() && (is_waiting || idle > GRACE) {
            self.tell_of_end();
        } else if idle > self.interactor.sandbox.resources.cpu {
            self.interactor.sandbox.stop()?;
        }
        Ok(())
    }

    fn blame(&self, run: &RunResult, check_result: &CheckResult) -> CheckResult {
        let has_rejected = matches!(check_result.verdict, Verdict::Wa | Verdict::Je);
        // The solution was stopped, or had ended, only after its time limit, so what it last said came too late.
        let was_late =
            run.cpu > self.limits.time && matches!(run.kill_reason, None | Some(KillReason::Asked));
        match decide::failure(run, self.limits) {
            Some(failure) if was_late && check_result.verdict == Verdict::Wa => failure,
            Some(_) if self.has_hung && run.kill_reason == Some(KillReason::Wall) => {
                check_result.clone()
            }
            // An interactor that chokes on the end of input which a failed solution left is not to blame.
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
