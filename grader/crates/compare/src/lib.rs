//! Compares an output with its answer in constant memory, and explains the first difference.
//!
//! [`compare`] goes by a [`Rule`]. Its `scan` module alone decides, and yields only an offset in
//! each file. The other modules run only for a wrong output: `context` reads the bytes around those
//! offsets again, and `message` and `diff` describe them. [`Standard`] is a separate comparison,
//! which behaves like the standard checkers of testlib.
//!
//! This crate is internal to judge, and has no stable API.

#![warn(missing_docs)]

mod context;
mod diff;
mod message;
mod mismatch;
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
    if let Some(hint) = files.near_miss(rule)? {
        message = format!("{message}; {hint}");
    }
    let diff = diff::draw(rule, output, answer)?;
    Ok(Some(Mismatch { message, diff }))
}

/// The two files of a comparison, which can be read from their start any number of times.
struct Files<'a> {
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

    /// Returns a hint if a looser rule than the one that failed would accept the whole output.
    fn near_miss(&self, rule: Rule) -> io::Result<Option<&'static str>> {
        /// Outputs that agree this closely were most likely meant to be compared with a tolerance.
        const CLOSE: Tolerance = Tolerance {
            absolute: 1e-4,
            relative: 1e-4,
            covers_integers: false,
        };
        let accepts = |looser: Rule| -> io::Result<bool> {
            Ok(looser != rule && self.first_difference(looser)?.is_none())
        };
        let loosest = Rule {
            mode: Mode::Tokens,
            ignore_case: true,
            tolerance: rule.tolerance.or(Some(CLOSE)),
        };
        // Most wrong outputs fail this too, which saves trying each rule below.
        if !accepts(loosest)? {
            return Ok(None);
        }
        let hints = [
            (
                Rule {
                    mode: Mode::Tokens,
                    ..rule
                },
                "only white space differs, which --compare tokens allows",
            ),
            (
                Rule {
                    ignore_case: true,
                    ..rule
                },
                "only letter case differs, which --ignore-case allows",
            ),
            (
                Rule {
                    tolerance: rule.tolerance,
                    ..loosest
                },
                "only white space and letter case differ, which --compare tokens --ignore-case allows",
            ),
            (
                Rule {
                    tolerance: loosest.tolerance,
                    ..rule
                },
                "the numbers agree to within 1e-4; if the problem allows an error, give --tolerance",
            ),
        ];
        for (looser, hint) in hints {
            if accepts(looser)? {
                return Ok(Some(hint));
            }
        }
        Ok(None)
    }
}
