//! Compares an output with its answer in constant memory, and explains the first difference.
//!
//! [`compare`] goes by a [`Rule`]. Its `scan` module alone decides, and yields only an offset in
//! each file. The other modules run only for a wrong output: `context` reads the bytes around those
//! offsets again, `message` and `diff` describe them, and `near_miss` finds a flag that would let
//! the output pass. [`Standard`] is a separate comparison, which behaves like the standard checkers
//! of testlib.
//!
//! This crate is internal to judge, and has no stable API.

#![warn(missing_docs)]

mod context;
mod diff;
mod message;
mod mismatch;
mod near_miss;
mod number;
mod rule;
mod scan;
mod standard;
mod stream;
#[cfg(test)]
mod tests;
mod token;

use std::fs::File;
use std::io::{self, Read};

use judge_base::text::{self, FromStart};

use context::Context;
use scan::Difference;
use stream::Sizes;

pub use mismatch::{DiffLine, Mismatch, Side};
pub use rule::{Mode, Rule, Tolerance};
pub use standard::{Objection, Standard, Token};

/// Compares an output with its answer, and returns `None` if the rule accepts it.
///
/// Both files are read from their start, and their offsets do not move. The answer is read through
/// [`text::cleaned`] unless `raw_answer` is set. The output is never cleaned.
pub fn compare(
    rule: Rule,
    output: &File,
    answer: &File,
    raw_answer: bool,
) -> io::Result<Option<Mismatch>> {
    // A large output is usually identical to its answer, and two threads can confirm that faster.
    if answer.metadata()?.len() >= text::LARGE && text::are_clean_twins(output, answer)? {
        return Ok(None);
    }
    let files = Files {
        output,
        answer,
        raw_answer,
    };
    let Some(difference) = files.first_difference(rule)? else {
        return Ok(None);
    };
    let mut output = Context::read(files.output(), difference.output)?;
    let mut answer = Context::read(files.answer(), difference.answer)?;
    context::align_to_character(&mut output, &mut answer);
    let mut message = message::describe(rule, difference.kind, &output, &answer);
    if let Some(hint) = near_miss::of_rule(&files, rule)? {
        message = format!("{message}; {hint}");
    }
    let diff = diff::draw(rule, output, answer)?;
    Ok(Some(Mismatch { message, diff }))
}

/// The two files of a comparison, which can be read from their start any number of times.
pub(crate) struct Files<'a> {
    output: &'a File,
    answer: &'a File,
    raw_answer: bool,
}

impl Files<'_> {
    fn output(&self) -> impl Read {
        FromStart::new(self.output)
    }

    fn answer(&self) -> Box<dyn Read + '_> {
        let raw = FromStart::new(self.answer);
        if self.raw_answer {
            Box::new(raw)
        } else {
            Box::new(text::cleaned(raw))
        }
    }

    fn first_difference(&self, rule: Rule) -> io::Result<Option<Difference>> {
        scan::first_difference(rule, &mut self.output(), &mut self.answer(), Sizes::NORMAL)
    }
}
