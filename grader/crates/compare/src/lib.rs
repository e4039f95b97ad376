//! Compares an output with its answer in constant memory, and explains the first difference.
//!
//! `scan` alone decides, and yields only two offsets. The rest runs for wrong outputs: it reads
//! both files again for a `scene` around those offsets, and words a `message` and a `diff` from it.

mod diff;
mod message;
mod number;
mod scan;
mod scene;
mod standard;
mod stream;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, Read};

use judge_base::text::{FromStart, cleaned};
use serde::{Deserialize, Serialize};

use scan::Difference;
use scene::Scene;
use stream::Sizes;

pub use standard::{Objection, Standard};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Any run of white space is as good as another.
    #[default]
    Tokens,
    /// Spaces, tabs and CRs at line ends, and empty lines at the end, do not count.
    Lines,
    /// All white space counts.
    Exact,
}

/// How far a number may be from the answer's: within either bound.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
    /// If not, an integer in the answer is exact: `5` admits `5.00`, but not `5.0000001`.
    pub covers_integers: bool,
}

/// The mode governs white space; the other fields govern tokens, in every mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub mode: Mode,
    pub tolerance: Option<Tolerance>,
    /// Of ASCII letters.
    pub ignore_case: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    /// One line, which starts with the place in the output.
    pub message: String,
    pub diff: Vec<DiffLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiffLine {
    pub side: Side,
    /// From 1, in the answer for `Answer` and otherwise in the output; 0 for `Omitted`.
    pub number: u64,
    /// Safe to show, and cut to about 100 columns.
    pub text: String,
    /// The byte range of the first difference in `text`. It may be empty.
    pub mark: Option<(usize, usize)>,
}

impl DiffLine {
    /// The text before the mark, in it and after it.
    pub fn parts(&self) -> (&str, &str, &str) {
        let split = |(start, end)| {
            Some((
                self.text.get(..start)?,
                self.text.get(start..end)?,
                self.text.get(end..)?,
            ))
        };
        self.mark.and_then(split).unwrap_or((&self.text, "", ""))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Both,
    Answer,
    Output,
    /// The text says what was left out.
    Omitted,
}

/// Reads both files from their start and leaves their offsets alone. The answer is cleaned unless
/// `raw_answer`; the output never is.
pub fn compare(
    rule: Rule,
    output: &File,
    answer: &File,
    raw_answer: bool,
) -> io::Result<Option<Mismatch>> {
    if answer.metadata()?.len() >= judge_base::text::LARGE
        && judge_base::text::are_clean_twins(output, answer)?
    {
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
    let mut output = Scene::read(files.output(), difference.output)?;
    let mut answer = Scene::read(files.answer(), difference.answer)?;
    scene::align_to_character(&mut output, &mut answer);
    let mut message = message::describe(rule, difference.kind, &output, &answer);
    if let Some(remark) = files.near_miss(rule)? {
        message = format!("{message}; {remark}");
    }
    let diff = diff::draw(rule, output, answer)?;
    Ok(Some(Mismatch { message, diff }))
}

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
            Box::new(cleaned(raw))
        }
    }

    fn first_difference(&self, rule: Rule) -> io::Result<Option<Difference>> {
        scan::first_difference(rule, &mut self.output(), &mut self.answer(), Sizes::NORMAL)
    }

    /// Says so if a laxer rule than the one that failed accepts the whole output.
    fn near_miss(&self, rule: Rule) -> io::Result<Option<&'static str>> {
        /// Outputs that agree this closely were most likely meant to be compared with a tolerance.
        const CLOSE: Tolerance = Tolerance {
            absolute: 1e-4,
            relative: 1e-4,
            covers_integers: false,
        };
        let accepts = |laxer: Rule| -> io::Result<bool> {
            Ok(laxer != rule && self.first_difference(laxer)?.is_none())
        };
        let laxest = Rule {
            mode: Mode::Tokens,
            ignore_case: true,
            tolerance: rule.tolerance.or(Some(CLOSE)),
        };
        Ok(if !accepts(laxest)? {
            None
        } else if accepts(Rule {
            mode: Mode::Tokens,
            ..rule
        })? {
            Some("only white space differs, which --compare tokens allows")
        } else if accepts(Rule {
            ignore_case: true,
            ..rule
        })? {
            Some("only letter case differs, which --ignore-case allows")
        } else if accepts(Rule {
            tolerance: rule.tolerance,
            ..laxest
        })? {
            Some(
                "only white space and letter case differ, which --compare tokens --ignore-case allows",
            )
        } else if accepts(Rule {
            tolerance: laxest.tolerance,
            ..rule
        })? {
            Some(
                "the numbers agree to within 1e-4; if the problem allows an error, give --tolerance",
            )
        } else {
            None
        })
    }
}

/// What separates tokens: space, `\t`, `\n`, `\v`, `\f` and `\r`.
fn is_space(byte: u8) -> bool {
    (byte == b' ') | (b'\t'..=b'\r').contains(&byte)
}

/// What `Mode::Lines` ignores at the end of a line.
fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r')
}

/// The token, or the rest of one, that `bytes` start with.
fn leading_token(bytes: &[u8]) -> &[u8] {
    let length = bytes.iter().position(|&byte| is_space(byte));
    &bytes[..length.unwrap_or(bytes.len())]
}

/// The token, or the start of one, that `bytes` end with.
fn trailing_token(bytes: &[u8]) -> &[u8] {
    let space = bytes.iter().rposition(|&byte| is_space(byte));
    &bytes[space.map_or(0, |at| at + 1)..]
}
