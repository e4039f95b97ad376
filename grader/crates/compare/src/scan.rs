//! Finds the first difference that counts: skips equal bytes, and asks the rule only where they end.

use std::io::{self, Read};

use super::number::Miss;
use super::stream::{Sizes, Stream};
use super::{Mode, Rule, is_blank, is_space};

/// Where the two part, as an offset in each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    pub output: u64,
    pub answer: u64,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Both offsets are in a token or just after one; for a number, at its start.
    Token(Miss),
    /// At least one side has white space that the other lacks.
    Spacing,
    OutputEnds,
    AnswerEnds,
}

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
            (got, expected) => scan.settle(got, expected)?,
        };
        if difference.is_some() {
            return Ok(difference);
        }
    }
}

struct Scan<'a> {
    rule: Rule,
    output: Stream<'a>,
    answer: Stream<'a>,
}

/// The `settle` methods start where the next bytes differ. They move on past a harmless
/// difference, or return one that counts.
impl Scan<'_> {
    fn settle(&mut self, got: Option<u8>, expected: Option<u8>) -> io::Result<Option<Difference>> {
        let in_token = |byte: Option<u8>| byte.is_some_and(|byte| !is_space(byte));
        let tokens_differ = match (in_token(got), in_token(expected)) {
            (true, true) => true,
            (false, false) => false,
            _ => in_token(self.output.previous()),
        };
        if tokens_differ {
            return self.settle_tokens();
        }
        match self.rule.mode {
            Mode::Tokens => self.settle_separator(),
            Mode::Lines => self.settle_line_end(),
            Mode::Exact => Ok(Some(
                self.here(ending(got, expected).unwrap_or(Kind::Spacing)),
            )),
        }
    }

    fn settle_tokens(&mut self) -> io::Result<Option<Difference>> {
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
                    let rest = (got.len() - behind, expected.len() - behind);
                    self.output.advance(rest.0);
                    self.answer.advance(rest.1);
                    return Ok(None);
                }
                Err(Miss::Text) => {}
                Err(miss) => {
                    return Ok(Some(Difference {
                        output: self.output.offset() - behind as u64,
                        answer: self.answer.offset() - behind as u64,
                        kind: Kind::Token(miss),
                    }));
                }
            }
        }
        Ok(Some(self.here(Kind::Token(Miss::Text))))
    }

    fn settle_separator(&mut self) -> io::Result<Option<Difference>> {
        let start = (self.output.offset(), self.answer.offset());
        let got = self.output.skip_while(is_space)?;
        let expected = self.answer.skip_while(is_space)?;
        if let Some(kind) = ending(got, expected) {
            return Ok(Some(self.here(kind)));
        }
        if self.output.offset() - start.0 == self.answer.offset() - start.1 {
            // One separator stands for another, as in a row against a column, and likely will again.
            self.advance(blocks_alike_but_for_separators(
                self.output.ahead(),
                self.answer.ahead(),
            ));
        }
        Ok(None)
    }

    fn settle_line_end(&mut self) -> io::Result<Option<Difference>> {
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
            None => got.map(|_| spacing),
        })
    }

    fn advance(&mut self, count: usize) {
        self.output.advance(count);
        self.answer.advance(count);
    }

    fn here(&self, kind: Kind) -> Difference {
        Difference {
            output: self.output.offset(),
            answer: self.answer.offset(),
            kind,
        }
    }
}

/// Which side has ended, if just one has.
fn ending(got: Option<u8>, expected: Option<u8>) -> Option<Kind> {
    match (got, expected) {
        (None, Some(_)) => Some(Kind::OutputEnds),
        (Some(_), None) => Some(Kind::AnswerEnds),
        _ => None,
    }
}

#[inline]
fn common_prefix(left: &[u8], right: &[u8]) -> usize {
    // After one harmless difference the next is usually near, so blocks are tried only later.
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

/// The length of the leading blocks in which every two bytes are equal, or both white space.
fn blocks_alike_but_for_separators(left: &[u8], right: &[u8]) -> usize {
    const BLOCK: usize = 32;
    // No short cuts within a block, so that it compiles to vector instructions.
    let alike = |&(left, right): &(&[u8; BLOCK], &[u8; BLOCK])| {
        left.iter().zip(right).fold(true, |all, (&one, &other)| {
            all & ((one == other) | (is_space(one) & is_space(other)))
        })
    };
    let blocks = left.as_chunks().0.iter().zip(right.as_chunks().0);
    BLOCK * blocks.take_while(alike).count()
}

/// Stops early, to hand back to the faster [`common_prefix`].
fn common_prefix_ignoring_case(left: &[u8], right: &[u8]) -> usize {
    let pairs = left.iter().zip(right).take(256);
    pairs
        .take_while(|(one, other)| one.eq_ignore_ascii_case(other))
        .count()
}
