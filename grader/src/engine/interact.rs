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

use super::case::Attempt;
use super::checker::Examiner;
use super::decide::{self, Bounds, Finding};
use super::slot::Lease;
use crate::error::Result;
use crate::interrupt;
use crate::report::{Speaker, Transcript};
use crate::sandbox::{Measurement, Stop};
use crate::verdict::Verdict;

/// How long a silence lasts before the two sides are asked what they are doing.
const PATIENCE: Duration = Duration::from_millis(50);
const CHUNK: usize = 64 << 10;
/// As much as other judges' pipes hold, so that both sides may write a lot before they read.
const MOST_PENDING: usize = 1 << 20;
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
            .filter(|_| self.pending.len() < MOST_PENDING)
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
    solution: &'a mut Lease<'s>,
    interactor: &'a mut Examiner<'s>,
    bounds: &'a Bounds<'a>,
    questions: Relay,
    replies: Relay,
    run: Option<Measurement>,
    finding: Option<Finding>,
    /// Why the judge stopped the solution.
    stop: Option<Stop>,
    /// Whether the judge ended the interactor's input before it had decided.
    was_told_of_end: bool,
    /// Whether it did not even end when its input did.
    has_hung: bool,
    silence: Duration,
    interactor_busy: Option<Duration>,
}

pub(super) fn interact<'s>(
    solution: &mut Lease<'s>,
    arguments: &[String],
    interactor: &mut Examiner<'s>,
    bounds: &Bounds<'_>,
) -> Result<Attempt> {
    let (questions, solution_out, interactor_in) = Relay::new(Speaker::Solution)?;
    let (replies, interactor_out, solution_in) = Relay::new(Speaker::Interactor)?;
    // Each side spends most of its time waiting for the other, so the launchers' wall limits are only a backstop.
    let backstop = bounds.caps.wall * 10 + interactor.lease.caps.wall;
    (solution.caps.wall, interactor.lease.caps.wall) = (backstop, backstop * 2);
    interactor
        .lease
        .launch(&interactor.arguments(), interactor_in, interactor_out)?;
    solution.launch(arguments, solution_in, solution_out)?;
    let conversation = Conversation {
        solution,
        interactor,
        bounds,
        questions,
        replies,
        run: None,
        finding: None,
        stop: None,
        was_told_of_end: false,
        has_hung: false,
        silence: Duration::ZERO,
        interactor_busy: None,
    };
    conversation.hold()
}

impl Conversation<'_, '_> {
    fn hold(mut self) -> Result<Attempt> {
        let (mut buffer, mut transcript) = (vec![0; CHUNK], Transcript::default());
        loop {
            if let (Some(run), Some(finding)) = (&self.run, &self.finding) {
                // The last words of either side may still be in their pipes.
                self.questions.pump(&mut buffer, &mut transcript);
                self.replies.pump(&mut buffer, &mut transcript);
                return Ok(Attempt {
                    finding: self.blame(run, finding),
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
            (self.interactor.lease.end_signal(), self.finding.is_none()),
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
            ready[1] && self.finding.is_none(),
            ready[2..].contains(&true),
        ])
    }

    fn end_solution(&mut self) -> Result<()> {
        let run = self.solution.finish()?;
        let asked_for = self
            .stop
            .filter(|stop| *stop != Stop::Output || run.cpu <= self.bounds.time);
        self.run = Some(Measurement {
            stop: asked_for
                .filter(|_| run.stop.is_none_or(|stop| stop == Stop::Asked))
                .or(run.stop),
            ..run
        });
        (self.replies.sink, self.silence) = (None, Duration::ZERO);
        Ok(())
    }

    fn end_interactor(&mut self) -> Result<()> {
        let run = self.interactor.lease.finish()?;
        let finding = match run.stop {
            Some(Stop::Asked) if self.replies.total > self.bounds.caps.output => Finding::new(
                Verdict::Wa,
                "the solution ended while the interactor was still writing",
            ),
            Some(Stop::Asked) => {
                self.has_hung = true;
                Finding::new(
                    Verdict::Je,
                    "the interactor hung: it did not end when its input did",
                )
            }
            _ => self.interactor.with_message(self.interactor.finding(&run)),
        };
        self.questions.sink = None;
        if matches!(finding.verdict, Verdict::Wa | Verdict::Je) && self.run.is_none() {
            self.solution.stop()?;
        }
        self.finding = Some(finding);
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
                .is_some_and(|run| decide::failure(run, self.bounds).is_none())
        {
            self.tell_of_end();
        }
        if self.questions.total > self.bounds.caps.output {
            self.stop_solution(Stop::Output)?;
        }
        if self.run.is_some()
            && self.finding.is_none()
            && self.replies.total > self.bounds.caps.output
        {
            self.interactor.lease.stop()?;
        }
        Ok(())
    }

    fn tell_of_end(&mut self) {
        self.was_told_of_end |= self.questions.sink.take().is_some();
    }

    fn stop_solution(&mut self, reason: Stop) -> Result<()> {
        if self.stop.is_none() {
            self.stop = Some(reason);
            self.run
                .iter_mut()
                .filter(|run| run.cpu <= self.bounds.time)
                .for_each(|run| run.stop = Some(reason));
            self.solution.stop()?;
        }
        Ok(())
    }

    fn look_into_silence(&mut self) -> Result<()> {
        let before = self.interactor_busy;
        if self.finding.is_none() {
            let Some(progress) = self.interactor.lease.peek()? else {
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
                > self.bounds.caps.wall
            {
                self.stop_solution(Stop::Wall)?;
            }
            return Ok(());
        }
        let idle = self.silence.saturating_sub(not_its_fault);
        let is_waiting = before == self.interactor_busy && self.questions.is_heard();
        if self.questions.sink.is_some() && (is_waiting || idle > GRACE) {
            self.tell_of_end();
        } else if idle > self.interactor.lease.caps.cpu {
            self.interactor.lease.stop()?;
        }
        Ok(())
    }

    fn blame(&self, run: &Measurement, finding: &Finding) -> Finding {
        let has_rejected = matches!(finding.verdict, Verdict::Wa | Verdict::Je);
        // The solution was stopped, or had ended, only after its time limit, so what it last said came too late.
        let was_late = run.cpu > self.bounds.time && matches!(run.stop, None | Some(Stop::Asked));
        match decide::failure(run, self.bounds) {
            Some(failure) if was_late && finding.verdict == Verdict::Wa => failure,
            Some(_) if self.has_hung && run.stop == Some(Stop::Wall) => finding.clone(),
            // An interactor that chokes on the end of input which a failed solution left is not to blame.
            Some(mut failure) if !has_rejected || self.was_told_of_end => {
                if run.stop == Some(Stop::Wall) {
                    failure.message += "; each side was waiting for the other, so flush the output after every query";
                }
                failure
            }
            _ => finding.clone(),
        }
    }
}
