//! Judges one program on one case.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::sync::Arc;
use std::time::Duration;

use super::checker::Examiner;
use super::data::{self, CaseData};
use super::decide::{self, Bounds, Finding};
use super::slot::{self, Lease, Slot};
use super::task::Jury;
use super::{hints, interact};
use crate::compare::{self, Objection, Standard};
use crate::error::Result;
use crate::problem::{Terms, Way};
use crate::program::{Program, missing_import_help};
use crate::report::{CaseResult, Detail, Printed, Transcript};
use crate::sandbox::{Caps, Measurement, Stop, memory_file, read_start};
use crate::text::Excerpt;
use crate::units::milliseconds;
use crate::verdict::Verdict;

/// A file of up to this many bytes is worth reading to its end.
const SHOWN_WHOLE: u64 = 200;

/// One unit of work.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub program: &'a Arc<Program>,
    pub jury: &'a Jury,
    pub terms: &'a Terms,
    pub data: &'a CaseData,
    /// How many time limits a run may go on for before it is stopped.
    pub overrun: f64,
}

/// Whether the machine or the other jobs may have cost a run its verdict.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    None,
    NearMiss,
    /// It was stopped at the time limit, so nothing is known of how near it came.
    Stopped,
    /// It was killed in every try: most likely by itself, but perhaps from outside.
    Killed,
}

pub(super) struct Attempt {
    pub run: Measurement,
    pub finding: Finding,
    pub transcript: Transcript,
    /// In a conversation, the transcript has it.
    pub output: Option<File>,
}

impl Unit<'_> {
    pub fn bounds(&self) -> Bounds<'_> {
        let mut rates = self.jury.procedure.rates.iter();
        let rate = rates.find(|(name, _)| {
            self.program
                .language
                .as_ref()
                .is_some_and(|language| language.is(name))
        });
        let (time_rate, memory_rate) = rate.map_or((1.0, 1.0), |(_, rate)| *rate);
        let limits = decide::scaled(
            self.terms.limits,
            self.program.time_multiplier() * time_rate,
            memory_rate,
        );
        // The CPU time of children that were waited for is sampled in clock ticks.
        let cpu = limits.time.mul_f64(self.overrun) + Duration::from_millis(10);
        let own_bytes: usize = self
            .program
            .work_files()
            .map(|(_, content)| content.len())
            .sum();
        let caps = slot::caps(
            cpu,
            limits.wall(),
            limits.memory,
            limits.output_for(self.data.answer_bytes),
            self.data.input_bytes + self.data.attached_bytes() + own_bytes as u64,
        );
        Bounds {
            time: limits.time,
            caps: Caps {
                time: limits.time,
                min_stack: limits.memory,
                ..caps
            },
            language: self.program.language.as_deref(),
        }
    }

    /// A sandbox for the solution, with the case's attachments.
    pub fn lease<'s>(&self, slot: &Slot<'s>, caps: Caps) -> Result<Lease<'s>> {
        let lease = slot.lease(self.program, caps)?;
        self.data.attach(&lease.scratch, false)?;
        for (name, content) in self.program.work_files() {
            match lease.scratch.create(name) {
                // A file of the case takes the place of the program's own.
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                file => file?.write_all(content)?,
            }
        }
        Ok(lease)
    }

    /// The result has no name yet.
    pub fn judge(&self, slot: &Slot<'_>) -> Result<(CaseResult, Doubt)> {
        let bounds = self.bounds();
        let mut lease = self.lease(slot, bounds.caps)?;
        let Attempt {
            run,
            finding,
            transcript,
            output,
        } = match (
            self.in_passes(slot, &mut lease, &bounds)?,
            &self.jury.interactor,
        ) {
            (Some(attempt), _) => attempt,
            (None, Some(interactor)) => self.converse(slot, &mut lease, interactor, &bounds)?,
            (None, None) => self.attempt(slot, &mut lease, &bounds)?,
        };
        self.program.ensure_unchanged()?;
        let finding = match finding.verdict {
            Verdict::Wa => hints::thread_out_of_memory(&run, &bounds).unwrap_or(finding),
            _ => finding,
        };
        if finding.verdict.is_failure() && run.stop.is_none() {
            slot.engine.isolation.ensure_room(&lease.scratch, 1)?;
        }
        let doubt = match finding.verdict {
            Verdict::Tle if decide::is_near_miss(&run, &bounds) => Doubt::NearMiss,
            Verdict::Tle if run.stop == Some(Stop::Cpu) => Doubt::Stopped,
            _ => Doubt::None,
        };
        let detail = finding.verdict.is_failure().then(|| -> Result<_> {
            let was_checked =
                self.jury.checker.is_some() && decide::failure(&run, &bounds).is_none();
            Ok(Box::new(Detail {
                input: excerpt(&self.data.input)?,
                output: output
                    .as_ref()
                    .filter(|_| was_checked)
                    .map(excerpt)
                    .transpose()?
                    .unwrap_or_default(),
                diff: finding.diff,
                wrong_way: finding.is_wrong_way,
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
        let cause = (finding.verdict == Verdict::Re)
            .then(|| hints::cause(&run))
            .flatten();
        let mut message = cause.map_or_else(
            || finding.message.clone(),
            |cause| format!("{cause}; {}", finding.message),
        );
        if finding.verdict == Verdict::Re
            && let Some(help) = missing_import_help(&run.stderr.text())
        {
            message += &format!("; {help}");
        }
        let result = CaseResult {
            verdict: finding.verdict,
            cpu_ms: milliseconds(run.cpu),
            wall_ms: milliseconds(run.wall),
            memory_bytes: run.memory,
            message,
            score: finding.score,
            time_limit_ms: milliseconds(bounds.time),
            memory_limit_bytes: bounds.caps.memory,
            input_bytes: self.data.input_bytes,
            borderline: bounds.is_borderline(&run),
            detail: detail.transpose()?,
            ..CaseResult::default()
        };
        Ok((result, doubt))
    }

    /// Runs the program on the input. Returns the measurement, its standard output, and the output that counts.
    pub fn produce(&self, lease: &mut Lease<'_>) -> Result<(Measurement, File, File)> {
        let (input, output) = (&self.jury.procedure.input, &self.jury.procedure.output);
        match input.way {
            Way::Stdio => {}
            Way::Auto if self.data.input_bytes > data::LARGEST_COPY => {
                lease.scratch.link_to_stdin(&input.file_name)?
            }
            Way::Auto | Way::File => data::copy(
                &self.data.input,
                &lease.scratch.create(&input.file_name)?,
                true,
            )?,
        }
        let stdin = if input.way == Way::File {
            &memory_file()?
        } else {
            self.data.stdin()?
        };
        let (mut run, stdout) = lease.run(&self.terms.arguments, stdin)?;
        let counted = match (output.way, lease.scratch.open(&output.file_name)) {
            (Way::Auto | Way::File, Some(file)) => file,
            (Way::File, None) => memory_file()?,
            _ => stdout.try_clone()?,
        };
        let was_in_time = run.stop.is_none() && run.cpu <= lease.caps.time;
        if (was_in_time || run.had_oversized_file) && counted.metadata()?.len() > lease.caps.output
        {
            run.stop = Some(Stop::Output);
        }
        Ok((run, stdout, counted))
    }

    fn attempt(
        &self,
        slot: &Slot<'_>,
        lease: &mut Lease<'_>,
        bounds: &Bounds<'_>,
    ) -> Result<Attempt> {
        let (run, stdout, output) = self.produce(lease)?;
        let mut finding =
            decide::failure(&run, bounds).map_or_else(|| self.examine(slot, &output), Ok)?;
        if matches!(finding.verdict, Verdict::Wa | Verdict::Re | Verdict::Tle)
            && let Some(hint) = hints::wrong_way(
                &self.jury.procedure,
                self.program,
                self.data,
                &lease.scratch,
                &stdout,
                &output,
            )
        {
            finding.message += &format!("; {hint}");
            finding.is_wrong_way = true;
        }
        Ok(Attempt {
            run,
            finding,
            transcript: Transcript::default(),
            output: Some(output),
        })
    }

    fn examine(&self, slot: &Slot<'_>, output: &File) -> Result<Finding> {
        if let Some(checker) = &self.jury.checker {
            return self.check(slot, checker, output);
        }
        if let Some(standard) = self.jury.procedure.standard {
            return self.examine_by(standard, output);
        }
        Ok(
            match compare::compare(self.terms.rule, output, &self.data.answer, self.data.is_raw)? {
                None => Finding::accepted(self.terms.worth),
                Some(mismatch) => Finding {
                    diff: mismatch.diff,
                    ..Finding::new(Verdict::Wa, mismatch.message)
                },
            },
        )
    }

    fn examine_by(&self, standard: Standard, output: &File) -> Result<Finding> {
        let (answer, is_raw) = (&self.data.answer, self.data.is_raw);
        Ok(match standard.check(output, answer, is_raw)? {
            None => Finding::accepted(self.terms.worth),
            Some(Objection::ToAnswer(fault)) => Finding::new(
                Verdict::Je,
                format!("the answer does not suit the checker: {fault}"),
            ),
            Some(Objection::ToOutput(fault)) => {
                let mismatch = compare::compare(standard.nearest_rule(), output, answer, is_raw)?;
                Finding {
                    diff: mismatch.map(|mismatch| mismatch.diff).unwrap_or_default(),
                    ..Finding::new(Verdict::Wa, fault)
                }
            }
        })
    }

    fn converse<'s>(
        &'s self,
        slot: &Slot<'s>,
        lease: &mut Lease<'s>,
        interactor: &'s Arc<Program>,
        bounds: &Bounds<'_>,
    ) -> Result<Attempt> {
        let mut examiner = Examiner::seat(
            slot,
            ("interactor", interactor),
            &self.jury.procedure,
            self.terms,
            self.data,
        )?;
        let mut attempt = interact::interact(lease, &self.terms.arguments, &mut examiner, bounds)?;
        if attempt.finding.verdict == Verdict::Ac
            && (self.jury.checker.is_some() || self.jury.procedure.standard.is_some())
        {
            attempt.finding =
                self.examine(slot, &examiner.handover().map_or_else(memory_file, Ok)?)?;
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

fn printed(output: Option<&File>, run: &Measurement) -> Result<Printed> {
    let (start, size) = output
        .map(|file| read_start(file, Printed::MOST_BYTES))
        .transpose()?
        .unwrap_or_default();
    Ok(Printed {
        output: Printed::excerpt(&start, size),
        stderr: Printed::excerpt(&run.stderr.start, run.stderr.total),
    })
}
