//! Checkers and interactors: how each protocol calls them, and where it leaves their answers.

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use super::conventions::{rejection_in_words, rejection_on_stdout, says_ok};
use super::data::{self, CaseData};
use super::decide::{self, Bounds, Finding};
use super::points::{kattis_rejection, kattis_score, read_cms, read_testlib, read_words};
use super::slot::{self, Lease, Slot};
use crate::error::Result;
use crate::problem::{Procedure, Protocol, Terms};
use crate::program::Program;
use crate::sandbox::{Exit, Measurement, read_start};
use crate::text;
use crate::units::MIB;
use crate::verdict::Verdict;

const TIME: Duration = Duration::from_secs(10);
const MEMORY: u64 = 2048 * MIB;
const OUTPUT: u64 = 256 * MIB;

const INPUT: &str = "input";
const ANSWER: &str = "answer";
/// What a testlib checker reads as the solution's output, and a testlib interactor writes for it.
const OUTPUT_FILE: &str = "output";
const FEEDBACK: &str = "feedback/";
const NEXT_INPUT: &str = "feedback/nextpass.in";

/// What a checker made of an output.
pub struct Examination {
    pub finding: Finding,
    pub has_exited_with_zero: bool,
    /// Whether a limit or a signal ended it.
    pub was_cut_short: bool,
    /// The start of what it printed.
    pub stdout: String,
    pub stderr: String,
}

/// A checker or interactor in its sandbox, with one case's files.
pub struct Examiner<'a> {
    pub lease: Lease<'a>,
    role: &'static str,
    program: &'a Program,
    procedure: &'a Procedure,
    terms: &'a Terms,
}

impl<'a> Examiner<'a> {
    pub fn seat(
        slot: &Slot<'a>,
        (role, program): (&'static str, &'a Arc<Program>),
        procedure: &'a Procedure,
        terms: &'a Terms,
        data: &CaseData,
    ) -> Result<Self> {
        let limits = procedure.helper_limits;
        let time = limits.time.unwrap_or(TIME.max(terms.limits.time * 2));
        let given =
            data.input_bytes + data.answer_bytes + terms.limits.output_for(data.answer_bytes);
        let (memory, output) = (
            limits.memory.unwrap_or(MEMORY),
            limits.output.unwrap_or(OUTPUT),
        );
        let lease = slot.lease(
            program,
            slot::caps(time, time, memory, output, given + data.attached_bytes()),
        )?;
        data.attach(&lease.scratch, true)?;
        data::copy(&data.input, &lease.scratch.create(INPUT)?, true)?;
        data::copy(&data.answer, &lease.scratch.create(ANSWER)?, data.is_raw)?;
        lease.scratch.create_folder(FEEDBACK)?;
        Ok(Self {
            lease,
            role,
            program,
            procedure,
            terms,
        })
    }

    pub fn arguments(&self) -> Vec<String> {
        let files = match self.procedure.protocol {
            Protocol::Testlib => [INPUT, OUTPUT_FILE, ANSWER],
            Protocol::Kattis => [INPUT, ANSWER, FEEDBACK],
            Protocol::Cms => [INPUT, ANSWER, OUTPUT_FILE],
        };
        files
            .into_iter()
            .map(String::from)
            .chain(self.terms.checker_arguments.iter().cloned())
            .collect()
    }

    /// Has a checker examine a solution's output.
    pub fn examine(&mut self, output: &File) -> Result<Examination> {
        let stdin = match self.procedure.protocol {
            Protocol::Testlib | Protocol::Cms => {
                data::copy(output, &self.lease.scratch.create(OUTPUT_FILE)?, true)?;
                crate::sandbox::memory_file()?
            }
            Protocol::Kattis => data::private_copy(output, true)?,
        };
        let (run, stdout) = self.lease.run(&self.arguments(), &stdin)?;
        let stdout = String::from_utf8_lossy(&read_start(&stdout, 4096)?.0).into_owned();
        let mut finding = self.read(&run, &stdout);
        if finding.message.is_empty() && finding.verdict != Verdict::Ac {
            finding.message = one_line(stdout.as_bytes());
        }
        Ok(Examination {
            finding: self.with_message(finding),
            has_exited_with_zero: run.succeeded(),
            was_cut_short: run.stop.is_some() || matches!(run.exit, Exit::Signal(libc::SIGKILL)),
            stdout,
            stderr: run.stderr.text().to_string(),
        })
    }

    /// What a testlib interactor wrote for the checker.
    pub fn handover(&self) -> Option<File> {
        self.lease.scratch.open(OUTPUT_FILE)
    }

    /// The input of another pass, if it left one. That becomes its own input too.
    pub fn take_next_input(&self) -> Result<Option<File>> {
        let scratch = &self.lease.scratch;
        let Some(input) = scratch.take(NEXT_INPUT)? else {
            return Ok(None);
        };
        scratch.take(INPUT)?;
        data::copy(&input, &scratch.create(INPUT)?, true)?;
        Ok(Some(input))
    }

    pub fn with_message(&self, finding: Finding) -> Finding {
        let is_unexplained = finding.message.is_empty() && finding.verdict != Verdict::Ac;
        let message = if is_unexplained {
            format!("the {} gave no reason", self.role)
        } else {
            finding.message
        };
        Finding { message, ..finding }
    }

    /// What an interactor found. Its standard output went to the solution.
    pub fn finding(&self, run: &Measurement) -> Finding {
        self.read(run, "")
    }

    fn read(&self, run: &Measurement, stdout: &str) -> Finding {
        let (said, stderr) = (one_line(&run.stderr.start), run.stderr.text());
        let quoting = |finding: Finding| Finding {
            message: said.clone(),
            ..finding
        };
        let reading = match (run.stop, run.exit) {
            (None, Exit::Code(code)) => match self.procedure.protocol {
                Protocol::Kattis => self.read_kattis(code, &said),
                Protocol::Cms => read_cms(code, stdout, &said, self.terms),
                Protocol::Testlib if self.procedure.goes_by_words => {
                    read_words(code, &stderr, &said, self.terms)
                }
                Protocol::Testlib => self.read_exit_code(code, stdout, &stderr).map(quoting),
            },
            _ => {
                let bounds = Bounds::of_helper(self.lease.caps, self.program.language.as_deref());
                Err(format!(
                    "failed: {}",
                    decide::failure(run, &bounds).unwrap_or_default().message
                ))
            }
        };
        reading.unwrap_or_else(|fault| {
            let said = if said.is_empty() {
                one_line(stdout.as_bytes())
            } else {
                said
            };
            let quote = if said.is_empty() {
                String::new()
            } else {
                format!("; it said: {said}")
            };
            Finding::new(Verdict::Je, format!("the {} {fault}{quote}", self.role))
        })
    }

    /// Reads a testlib result. Exit code 0 does not accept if the program's words say otherwise.
    fn read_exit_code(&self, code: i32, stdout: &str, stderr: &str) -> Result<Finding, String> {
        let finding = read_testlib(code, stderr, self.terms)?;
        if code == 0
            && finding.verdict == Verdict::Ac
            && !says_ok(stderr)
            && let Some(fault) = rejection_on_stdout(stdout).or_else(|| rejection_in_words(stderr))
        {
            return Err(fault);
        }
        Ok(finding)
    }

    fn read_kattis(&self, code: i32, said: &str) -> Result<Finding, String> {
        let feedback = |name: &str| {
            let (start, _) =
                read_start(&self.lease.scratch.open(format!("{FEEDBACK}{name}"))?, 4096).ok()?;
            Some(one_line(&start))
        };
        let number = |name: &str| {
            let parse = |text: String| {
                text.parse()
                    .ok()
                    .filter(|number: &f64| number.is_finite())
                    .ok_or(format!("wrote `{text}` in {name}, which is not a number"))
            };
            feedback(name).map(parse).transpose()
        };
        let message = ["judgemessage.txt", "teammessage.txt"]
            .into_iter()
            .filter_map(feedback)
            .find(|text| !text.is_empty());
        let scores = [number("score.txt"), number("score_multiplier.txt")];
        let goes_on =
            self.procedure.passes.is_some() && self.lease.scratch.open(NEXT_INPUT).is_some();
        let finding = match code {
            43 => {
                let [score, _] = scores;
                Finding {
                    message: said.into(),
                    ..kattis_rejection(score.unwrap_or(None), self.terms)?
                }
            }
            42 if goes_on => Finding::accepted(0.0),
            42 => {
                let [score, multiplier] = scores;
                kattis_score(score?, multiplier?, self.terms)?
            }
            _ => {
                let reason = feedback("judgeerror.txt")
                    .or(message)
                    .map(|text| format!(" ({text})"))
                    .unwrap_or_default();
                let hint = if code <= 3 {
                    "; if it is written for testlib, give --protocol testlib"
                } else {
                    ""
                };
                return Err(format!(
                    "exited with code {code}{reason}, where the Kattis protocol knows only 42 and 43{hint}"
                ));
            }
        };
        Ok(Finding {
            message: self.with_phrases(message.unwrap_or(finding.message)),
            ..finding
        })
    }

    /// Puts back what a problem looks for in the judge's message, if shortening it lost that.
    fn with_phrases(&self, mut message: String) -> String {
        let file = self
            .procedure
            .phrases
            .first()
            .and_then(|_| self.lease.scratch.open("feedback/judgemessage.txt"));
        let (whole, _) = file
            .and_then(|file| read_start(&file, 8 << 20).ok())
            .unwrap_or_default();
        for phrase in &self.procedure.phrases {
            if !message.contains(phrase)
                && memchr::memmem::find(&whole, phrase.as_bytes()).is_some()
            {
                message = format!("{message} … {phrase}");
            }
        }
        message
    }
}

pub fn one_line(bytes: &[u8]) -> String {
    let lines: Vec<&[u8]> = bytes
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii)
        .filter(|line| !line.is_empty())
        .collect();
    // A Python traceback ends with its cause.
    let is_traceback = lines
        .first()
        .is_some_and(|line| line.starts_with(b"Traceback (most recent call last)"));
    let is_telling = |(index, line): &(usize, &&[u8])| {
        !is_traceback || index + 1 == lines.len() || line.starts_with(b"File \"")
    };
    let shown: Vec<&[u8]> = lines
        .iter()
        .enumerate()
        .filter(is_telling)
        .map(|(_, line)| *line)
        .collect();
    text::visible_start(
        &shown[if is_traceback {
            shown.len().saturating_sub(2)
        } else {
            0
        }..]
            .join(&b" | "[..]),
        400,
    )
}
