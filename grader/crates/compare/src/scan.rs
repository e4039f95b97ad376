//! Finds the first difference that counts.
//!
//! The scan skips equal bytes quickly, and consults the rule only where the two files differ.

use std::io::{self, Read};

use super::number::TokenMismatch;
use super::stream::{Sizes, Stream};
use super::token::{is_blank, is_space};
use super::{Mode, Rule};

/// The first place at which the output and the answer differ in a way that counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    /// The offset of the difference in the output.
    pub output: u64,
    /// The offset of the difference in the answer.
    pub answer: u64,
    /// What differs there.
    pub kind: Kind,
}

/// What differs between the output and the answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Two tokens differ. Each offset is in its token or just after it. For a number, it is at the
    /// start.
    Token(TokenMismatch),
    /// At least one side has white space that the other lacks.
    Spacing,
    /// The output ends, but the answer goes on.
    OutputEnds,
    /// The answer ends, but the output goes on.
    AnswerEnds,
}

/// Reads both sides up to the first difference that the rule does not allow. Returns `None` if
/// there is none.
pub fn first_difference(
    rule: Rule,
    output: &mut dyn Read,
    answer: &mut dyn Read,
    sizes: Sizes,
) -> io::Result<Option<Difference>> {
    let mut scan = Scan {
        rule,
        output: Stream::new(output, sizes),
        answer: Stream::new(answer, sizes),
    };
    loop {
        let equal = common_prefix(scan.output.ahead(), scan.answer.ahead());
        scan.advance(equal);
        let difference = match (scan.output.peek()?, scan.answer.peek()?) {
            (None, None) => return Ok(None),
            (got, expected) if got == expected => None,
            (got, expected) => scan.resolve(got, expected)?,
        };
        if difference.is_some() {
            return Ok(difference);
        }
    }
}

/// A comparison in progress.
struct Scan<'a> {
    rule: Rule,
    output: Stream<'a>,
    answer: Stream<'a>,
}

/// Each `resolve` method is called where the next bytes differ. It moves both streams past a
/// harmless difference and returns `None`, or it returns a difference that counts.
impl Scan<'_> {
    fn resolve(&mut self, got: Option<u8>, expected: Option<u8>) -> io::Result<Option<Difference>> {
        let in_token = |byte: Option<u8>| byte.is_some_and(|byte| !is_space(byte));
        let tokens_differ = match (in_token(got), in_token(expected)) {
            (true, true) => true,
            (false, false) => false,
            // If both were inside a token, one token is longer than the other.
            _ => in_token(self.output.previous()),
        };
        if tokens_differ {
            return self.resolve_tokens();
        }
        match self.rule.mode {
            Mode::Tokens => self.resolve_separator(),
            Mode::Lines => self.resolve_line_end(),
            Mode::Exact => Ok(Some(
                self.here(ending(got, expected).unwrap_or(Kind::Spacing)),
            )),
        }
    }

    fn resolve_tokens(&mut self) -> io::Result<Option<Difference>> {
        if self.rule.ignore_case {
            let equal = common_prefix_ignoring_case(self.output.ahead(), self.answer.ahead());
            if equal > 0 {
                self.advance(equal);
                return Ok(None);
            }
        }
        if let Some(tolerance) = self.rule.tolerance
            && let Some((got, behind)) = self.output.short_token()?
            && let Some((expected, _)) = self.answer.short_token()?
        {
            match tolerance.check(got, expected) {
                Ok(()) => {
                    let output_rest = got.len() - behind;
                    let answer_rest = expected.len() - behind;
                    self.output.advance(output_rest);
                    self.answer.advance(answer_rest);
                    return Ok(None);
                }
                Err(TokenMismatch::Text) => {}
                Err(mismatch) => {
                    return Ok(Some(Difference {
                        output: self.output.offset() - behind as u64,
                        answer: self.answer.offset() - behind as u64,
                        kind: Kind::Token(mismatch),
                    }));
                }
            }
        }
        Ok(Some(self.here(Kind::Token(TokenMismatch::Text))))
    }

    fn resolve_separator(&mut self) -> io::Result<Option<Difference>> {
        let output_start = self.output.offset();
        let answer_start = self.answer.offset();
        let got = self.output.skip_while(is_space)?;
        let expected = self.answer.skip_while(is_space)?;
        if let Some(kind) = ending(got, expected) {
            return Ok(Some(self.here(kind)));
        }
        if self.output.offset() - output_start == self.answer.offset() - answer_start {
            // One separator stands for another, as when a row is printed for a column. That is
            // likely to go on, so whole blocks of it are skipped at once.
            self.advance(blocks_alike_but_for_separators(
                self.output.ahead(),
                self.answer.ahead(),
            ));
        }
        Ok(None)
    }

    fn resolve_line_end(&mut self) -> io::Result<Option<Difference>> {
        let spacing = self.here(Kind::Spacing);
        let got = self.output.skip_while(is_blank)?;
        let expected = self.answer.skip_while(is_blank)?;
        if got == Some(b'\n') && expected == got {
            return Ok(None);
        }
        let is_empty_line = |byte| is_blank(byte) || byte == b'\n';
        let got = self.output.skip_while(is_empty_line)?;
        let expected = self.answer.skip_while(is_empty_line)?;
        Ok(match ending(got, expected) {
            Some(kind) => Some(self.here(kind)),
            None if got.is_some() => Some(spacing),
            None => None,
        })
    }

    fn advance(&mut self, count: usize) {
        self.output.advance(count);
        self.answer.advance(count);
    }

    /// Returns a difference at the current position of both streams.
    fn here(&self, kind: Kind) -> Difference {
        Difference {
            output: self.output.offset(),
            answer: self.answer.offset(),
            kind,
        }
    }
}

/// Returns which side has ended, if exactly one has.
fn ending(got: Option<u8>, expected: Option<u8>) -> Option<Kind> {
    match (got, expected) {
        (None, Some(_)) => Some(Kind::OutputEnds),
        (Some(_), None) => Some(Kind::AnswerEnds),
        _ => None,
    }
}

/// Returns the number of equal bytes at the start of both slices.
#[inline]
fn common_prefix(left: &[u8], right: &[u8]) -> usize {
    // After one harmless difference the next is usually near. So the first bytes are compared
    // eight at a time, and large blocks are tried only after those.
    const NEAR: usize = 128;
    const BLOCK: usize = 1024;
    let mut equal = 0;
    while let (Some(one), Some(other)) = (left[equal..].first_chunk(), right[equal..].first_chunk())
    {
        let differing = u64::from_le_bytes(*one) ^ u64::from_le_bytes(*other);
        if differing != 0 {
            return equal + differing.trailing_zeros() as usize / 8;
        }
        equal += 8;
        if equal == NEAR {
            let blocks = left[NEAR..]
                .chunks_exact(BLOCK)
                .zip(right[NEAR..].chunks_exact(BLOCK));
            equal += BLOCK * blocks.take_while(|(one, other)| one == other).count();
        }
    }
    let rest = left[equal..].iter().zip(&right[equal..]);
    equal + rest.take_while(|(one, other)| one == other).count()
}

/// Returns the length of the leading blocks in which each pair of bytes is equal, or is white space
/// on both sides.
fn blocks_alike_but_for_separators(left: &[u8], right: &[u8]) -> usize {
    const BLOCK: usize = 32;
    // The test does not stop early within a block, so that it compiles to vector instructions.
    let alike = |&(left, right): &(&[u8; BLOCK], &[u8; BLOCK])| {
        left.iter().zip(right).fold(true, |all, (&one, &other)| {
            all & ((one == other) | (is_space(one) & is_space(other)))
        })
    };
    let blocks = left.as_chunks().0.iter().zip(right.as_chunks().0);
    BLOCK * blocks.take_while(alike).count()
}

/// Returns the number of leading bytes that are equal but for letter case. It stops early, so that
/// the faster [`common_prefix`] can take over again.
fn common_prefix_ignoring_case(left: &[u8], right: &[u8]) -> usize {
    let pairs = left.iter().zip(right).take(256);
    pairs
        .take_while(|(one, other)| one.eq_ignore_ascii_case(other))
        .count()
}
