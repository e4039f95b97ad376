//! Chooses what a report shows of a case: small texts whole, and the telling parts of large ones.

use std::fs::File;

use judge_base::error::Result;
use judge_base::text::{Excerpt, SMALL_BYTES, is_small, read_start};
use judge_base::units::Size;
use judge_model::report::{Detail, Printed};
use judge_sandbox::{RunResult, Stderr};

use super::{Capture, CaseRun, PassResult, decide, hints, sanitizer};
use crate::build::Program;

/// How many lines are shown from the start of a large standard error.
const FIRST_LINES: usize = 6;
/// How many lines are shown from its end, where a run-time reports a crash.
const LAST_LINES: usize = 10;
/// The number of columns to which those lines are cut. A line of a stack trace is long.
const STDERR_WIDTH: usize = 160;

impl CaseRun<'_> {
    /// What a report shows of a case besides its verdict, if anything.
    pub(super) fn detail(&self, pass: PassResult) -> Result<Option<Detail>> {
        let PassResult {
            run,
            check_result,
            transcript,
            output,
            ..
        } = pass;
        if !check_result.verdict.is_failure() {
            let is_wanted = matches!(self.capture, Capture::Stderr) && run.stderr.total > 0;
            return Ok(is_wanted.then(|| Detail {
                stderr: stderr_excerpt(&run.stderr, self.program),
                cut: !is_small(&run.stderr.start),
                ..Detail::default()
            }));
        }
        let mut is_cut = !is_small(&run.stderr.start);
        let mut excerpt = |file: Option<&File>| -> Result<Excerpt> {
            let Some(file) = file else {
                return Ok(Excerpt::default());
            };
            let (start, size) = read_start(file, SMALL_BYTES + 1)?;
            is_cut |= !is_small(&start);
            Ok(Excerpt::for_report(&start, size))
        };
        let was_examined = output.is_some() && decide::failure(&run, &self.limits()).is_none();
        let mut detail = Detail {
            input: excerpt(Some(&self.data.input))?,
            output: excerpt(output.as_ref())?,
            answer: excerpt(was_examined.then_some(&self.data.answer))?,
            diff: check_result.diff,
            cut: is_cut,
            wrong_way: check_result.is_wrong_way,
            has_answer: check_result.has_answer,
            stderr: stderr_excerpt(&run.stderr, self.program),
            transcript: transcript.lines(),
            source_line: hints::failing_line(self.program, &run),
            printed: self
                .data
                .is_sample
                .then(|| printed(output.as_ref(), &run))
                .transpose()?,
        };
        if !detail.diff.is_empty() {
            (detail.output, detail.answer) = Default::default();
        }
        Ok(Some(detail))
    }
}

fn printed(output: Option<&File>, run: &RunResult) -> Result<Printed> {
    let (start, size) = output
        .map(|file| read_start(file, Printed::MAX_BYTES))
        .transpose()?
        .unwrap_or_default();
    Ok(Printed {
        output: Printed::excerpt(&start, size),
        stderr: Printed::excerpt(&run.stderr.start, run.stderr.total),
    })
}

/// Returns what the program itself wrote, and then the essence of a sanitizer's report.
fn stderr_excerpt(stderr: &Stderr, program: &Program) -> Excerpt {
    let kept = [&stderr.start[..], &stderr.end[..]].concat();
    let dropped_bytes = stderr.total - kept.len() as u64;
    let (own, report) = sanitizer::split(&kept);
    let mut lines = both_ends(own, dropped_bytes);
    let sources = program
        .sources
        .iter()
        .flat_map(|bundle| bundle.files.keys());
    let essence = sanitizer::essence(report, &Vec::from_iter(sources));
    lines.extend(cut_lines(essence.as_bytes()));
    Excerpt {
        lines,
        omitted_bytes: 0,
    }
}

/// Returns a small text whole, and of a larger one the first and the last lines. `dropped_bytes`
/// are missing from its middle already.
fn both_ends(text: &[u8], dropped_bytes: u64) -> Vec<String> {
    if is_small(text) {
        return Excerpt::for_screen(text, text.len() as u64).lines;
    }
    let lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
    let (first, rest) = lines.split_at(lines.len().min(FIRST_LINES));
    let (middle, last) = rest.split_at(rest.len().saturating_sub(LAST_LINES));
    let mut shown = cut_lines(&first.concat());
    let omitted_bytes = middle.concat().len() as u64 + dropped_bytes;
    if omitted_bytes > 0 {
        shown.push(format!("… {} more", Size(omitted_bytes)));
    }
    shown.extend(cut_lines(&last.concat()));
    shown
}

fn cut_lines(text: &[u8]) -> Vec<String> {
    Excerpt::new(text, text.len() as u64, usize::MAX, STDERR_WIDTH).lines
}
