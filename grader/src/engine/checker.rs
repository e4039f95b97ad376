//! Checkers and interactors: how each protocol calls them, and what their answers mean.

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use super::data::{self, CaseData};
use super::decide::{self, Bounds, Finding};
use super::slot::{self, Lease, Slot};
use crate::error::Result;
use crate::problem::{Procedure, Protocol, Scores, Terms};
use crate::program::Program;
use crate::sandbox::{Exit, Measurement, read_start};
use crate::text;
use crate::units::{MIB, short};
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

/// How interpreters report an uncaught error. They then exit with 1 or 2, which testlib uses for a wrong answer.
const CRASH_SIGNS: &[&str] = &[
    "Traceback (most recent call last)",
    "Exception in thread \"",
    "\ngoroutine ",
    "\nNode.js v",
    "\n    at ",
    "Runtime error 2 at $",
    "SyntaxError: ",
    ": Syntax error: ",
    ": syntax error ",
];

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
        let given = data.input_bytes + data.answer_bytes + terms.limits.output_for(data.answer_bytes);
        let (memory, output) = (limits.memory.unwrap_or(MEMORY), limits.output.unwrap_or(OUTPUT));
        let lease = slot.lease(program, slot::caps(time, time, memory, output, given + data.attached_bytes()))?;
        data.attach(&lease.scratch, true)?;
        data::copy(&data.input, &lease.scratch.create(INPUT)?, true)?;
        data::copy(&data.answer, &lease.scratch.create(ANSWER)?, data.is_raw)?;
        lease.scratch.create_folder(FEEDBACK)?;
        Ok(Self { lease, role, program, procedure, terms })
    }

    pub fn arguments(&self) -> Vec<String> {
        let files = match self.procedure.protocol {
            Protocol::Testlib => [INPUT, OUTPUT_FILE, ANSWER],
            Protocol::Kattis => [INPUT, ANSWER, FEEDBACK],
        };
        files.into_iter().map(String::from).chain(self.terms.checker_arguments.iter().cloned()).collect()
    }

    /// Has a checker examine a solution's output.
    pub fn check(&mut self, output: &File) -> Result<Finding> {
        let stdin = match self.procedure.protocol {
            Protocol::Testlib => {
                data::copy(output, &self.lease.scratch.create(OUTPUT_FILE)?, true)?;
                crate::sandbox::memory_file()?
            }
            Protocol::Kattis => data::private_copy(output, true)?.0,
        };
        let (run, stdout) = self.lease.run(&self.arguments(), &stdin)?;
        let mut finding = self.finding(&run);
        if finding.message.is_empty() && finding.verdict != Verdict::Ac {
            finding.message = one_line(&read_start(&stdout, 4096)?.0);
        }
        Ok(self.with_message(finding))
    }

    /// What a testlib interactor wrote for the checker.
    pub fn handover(&self) -> Option<File> {
        self.lease.scratch.open(OUTPUT_FILE)
    }

    /// The input of another pass, if it left one. That becomes its own input too.
    pub fn take_next_input(&self) -> Result<Option<File>> {
        let scratch = &self.lease.scratch;
        let Some(input) = scratch.take(NEXT_INPUT)? else { return Ok(None) };
        scratch.take(INPUT)?;
        data::copy(&input, &scratch.create(INPUT)?, true)?;
        Ok(Some(input))
    }

    pub fn with_message(&self, finding: Finding) -> Finding {
        let is_unexplained = finding.message.is_empty() && finding.verdict != Verdict::Ac;
        let message = if is_unexplained { format!("the {} gave no reason", self.role) } else { finding.message };
        Finding { message, ..finding }
    }

    pub fn finding(&self, run: &Measurement) -> Finding {
        let said = one_line(&run.stderr.start);
        let reading = match (run.stop, run.exit) {
            (None, Exit::Code(code)) if self.procedure.protocol == Protocol::Kattis => self.read_kattis(code, &said),
            (None, Exit::Code(code)) => {
                let stderr = run.stderr.text();
                let code = code_in_words(&stderr).filter(|_| self.procedure.goes_by_words).unwrap_or(code);
                read_testlib(code, &stderr, self.terms).map(|finding| Finding { message: said.clone(), ..finding })
            }
            _ => {
                let bounds = Bounds::of_helper(self.lease.caps, self.program.language.as_deref());
                Err(format!("failed: {}", decide::failure(run, &bounds).unwrap_or_default().message))
            }
        };
        reading.unwrap_or_else(|fault| {
            let quote = if said.is_empty() { String::new() } else { format!("; it said: {said}") };
            Finding::new(Verdict::Je, format!("the {} {fault}{quote}", self.role))
        })
    }

    fn read_kattis(&self, code: i32, said: &str) -> std::result::Result<Finding, String> {
        let feedback = |name: &str| {
            let (start, _) = read_start(&self.lease.scratch.open(format!("{FEEDBACK}{name}"))?, 4096).ok()?;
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
        let message =
            ["judgemessage.txt", "teammessage.txt"].into_iter().filter_map(feedback).find(|text| !text.is_empty());
        let scores = [number("score.txt"), number("score_multiplier.txt")];
        let goes_on = self.procedure.passes.is_some() && self.lease.scratch.open(NEXT_INPUT).is_some();
        let finding = match code {
            43 => Finding::new(Verdict::Wa, said),
            42 if goes_on => Finding::accepted(0.0),
            42 => {
                let [score, multiplier] = scores;
                kattis_score(score?, multiplier?, self.terms)?
            }
            _ => {
                let reason =
                    feedback("judgeerror.txt").or(message).map(|text| format!(" ({text})")).unwrap_or_default();
                let hint = if code <= 3 { "; if it is written for testlib, give --protocol testlib" } else { "" };
                return Err(format!(
                    "exited with code {code}{reason}, where the Kattis protocol knows only 42 and 43{hint}"
                ));
            }
        };
        Ok(Finding { message: self.with_phrases(message.unwrap_or(finding.message)), ..finding })
    }

    /// Puts back what a problem looks for in the judge's message, if shortening it lost that.
    fn with_phrases(&self, mut message: String) -> String {
        let file = self.procedure.phrases.first().and_then(|_| self.lease.scratch.open("feedback/judgemessage.txt"));
        let (whole, _) = file.and_then(|file| read_start(&file, 8 << 20).ok()).unwrap_or_default();
        for phrase in &self.procedure.phrases {
            if !message.contains(phrase) && memchr::memmem::find(&whole, phrase.as_bytes()).is_some() {
                message = format!("{message} … {phrase}");
            }
        }
        message
    }
}

/// The finding on an accepted answer, from the numbers in score.txt and score_multiplier.txt.
fn kattis_score(score: Option<f64>, multiplier: Option<f64>, terms: &Terms) -> std::result::Result<Finding, String> {
    let worth = terms.worth;
    let share = match (terms.scores, score, multiplier) {
        (_, Some(_), Some(_)) => return Err("wrote both score.txt and score_multiplier.txt".into()),
        (Scores::Absolute, Some(score), _) => return Ok(Finding::accepted(score)),
        (Scores::Absolute, None, _) => return Err("accepted the output but wrote no score.txt".into()),
        (Scores::Ignored, ..) | (_, None, None) => 1.0,
        (Scores::Forbidden, ..) => return Err("gave a score for a case that only passes or fails".into()),
        (_, Some(score), _) if !(0.0..=worth + 1e-6).contains(&score) => {
            return Err(format!("gave a score of {score} for a case worth {}", short(worth, 6)));
        }
        (_, Some(score), _) if worth > 0.0 => score / worth,
        (_, Some(_), _) => 1.0,
        (_, _, Some(share)) if (0.0..=1.0).contains(&share) => share,
        (_, _, Some(share)) => return Err(format!("gave a score multiplier of {share}, which is not from 0 to 1")),
    };
    let finding = partial(share, worth);
    let is_forgiven = terms.scores == Scores::Bounded && finding.verdict == Verdict::Wa;
    Ok(if is_forgiven { Finding { verdict: Verdict::Pc, ..finding } } else { finding })
}

/// The exit code that testlib gives with the message.
fn code_in_words(stderr: &str) -> Option<i32> {
    let starts = [("ok", 0), ("wrong ", 1), ("FAIL", 3), ("points ", 7), ("partially correct (", 7)];
    starts.into_iter().find(|(start, _)| stderr.starts_with(start)).map(|(_, code)| code)
}

/// Partial results reuse the other exit codes, so the message is read first.
fn read_testlib(code: i32, stderr: &str, terms: &Terms) -> std::result::Result<Finding, String> {
    let worth = terms.worth;
    // A checker's own logging may come before its result.
    let line_after = |start: &str| stderr.lines().find_map(|line| line.trim_start().strip_prefix(start));
    let number_after = |start: &str| line_after(start)?.split([' ', ')']).next()?.parse::<f64>().ok();
    let share = |number: f64, full: f64| {
        let is_valid = (0.0..=full).contains(&number);
        is_valid
            .then(|| partial(number / full, worth))
            .ok_or(format!("gave {number} points, which is neither a fraction nor a percentage"))
    };
    let is_verdict = line_after("wrong ").is_some();
    // A message may quote the solution, so it counts only with the exit code that testlib gives it.
    if let Some(percent) = number_after("partially correct (")
        && !is_verdict
        && [percent, percent + 50.0, 7.0].contains(&f64::from(code))
    {
        return share(percent, 100.0);
    }
    match code {
        0 => Ok(Finding::accepted(worth)),
        1 | 2 if !is_verdict && CRASH_SIGNS.iter().any(|sign| stderr.contains(sign)) => Err("crashed".into()),
        1 | 2 | 4 | 8 => Ok(Finding::new(Verdict::Wa, "")),
        3 => Err("reported a failure of its own".into()),
        7 => {
            let points =
                number_after("points ").ok_or("exited with code 7 but did not start a line with `points NUMBER`")?;
            match terms.scores {
                Scores::Points if points >= worth && points.is_finite() => Ok(Finding::accepted(points)),
                Scores::Points => share(points, worth),
                Scores::Percent => share(points, 100.0),
                _ => share(points, if points > 1.0 { 100.0 } else { 1.0 }),
            }
        }
        42 | 43 => Err(format!(
            "exited with code {code}, as in the Kattis protocol; if it is written for that, give --protocol kattis"
        )),
        _ => Err(format!("exited with code {code}, which means nothing in the testlib protocol")),
    }
}

fn partial(share: f64, worth: f64) -> Finding {
    let verdict = match share {
        ..=0.0 => Verdict::Wa,
        ..0.999_999_999 => Verdict::Pc,
        _ => return Finding::accepted(worth),
    };
    Finding {
        verdict,
        score: share * worth,
        message: format!("{}% of the points", short(share * 100.0, 2)),
        ..Finding::default()
    }
}

pub fn one_line(bytes: &[u8]) -> String {
    let lines: Vec<&[u8]> =
        bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()).collect();
    // A Python traceback ends with its cause.
    let is_traceback = lines.first().is_some_and(|line| line.starts_with(b"Traceback (most recent call last)"));
    let is_telling =
        |(index, line): &(usize, &&[u8])| !is_traceback || index + 1 == lines.len() || line.starts_with(b"File \"");
    let shown: Vec<&[u8]> = lines.iter().enumerate().filter(is_telling).map(|(_, line)| *line).collect();
    text::visible_start(&shown[if is_traceback { shown.len().saturating_sub(2) } else { 0 }..].join(&b" | "[..]), 400)
}
