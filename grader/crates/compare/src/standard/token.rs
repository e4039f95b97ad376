//! The kinds of token that the standard checkers read, and when two tokens match.

use serde::{Deserialize, Serialize};

use super::trimmed::Decimal;

/// What is added to every allowed error, so that an error of exactly the bound passes.
const SLACK: f64 = 1e-15;
/// A number beyond this counts as infinite, and matches any other such number of the same sign.
const INFINITE: f64 = 1e300;

/// The kind of token that a standard checker expects.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Token {
    /// Any text without white space, which must match exactly.
    Word,
    /// A signed integer of this many bits, or of any size.
    Integer(Option<u32>),
    /// A number that may be off by this absolute or relative error.
    Close(f64),
    /// A number that may be off by this absolute error.
    Near(f64),
    /// `YES` or `NO`, in any letter case.
    YesOrNo,
    /// Any text, in any letter case. Two numbers match if they are less than this far apart, unless
    /// both are integers.
    Loose(f64),
}

impl Token {
    /// Returns how a message names this kind, such as `a 32-bit integer`.
    pub(super) fn name(self) -> String {
        match self {
            Self::Word | Self::Loose(_) => "a word".into(),
            Self::Integer(Some(bits)) => format!("a {bits}-bit integer"),
            Self::Integer(None) => "an integer".into(),
            Self::Close(_) | Self::Near(_) => "a number".into(),
            Self::YesOrNo => "YES or NO".into(),
        }
    }

    /// Returns whether a token is of this kind.
    pub(super) fn admits(self, token: &[u8]) -> bool {
        match self {
            Self::Word | Self::Loose(_) => true,
            Self::Integer(Some(bits)) => {
                integer(token).is_some_and(|number| matches!(number >> (bits - 1), 0 | -1))
            }
            Self::Integer(None) => is_canonical(token),
            Self::Close(_) | Self::Near(_) => real(token).is_some(),
            Self::YesOrNo => {
                token.eq_ignore_ascii_case(b"yes") || token.eq_ignore_ascii_case(b"no")
            }
        }
    }

    /// Returns whether the output's token is accepted for the answer's.
    pub(super) fn matches(self, got: &[u8], wanted: &[u8]) -> bool {
        let numbers = || real(got).zip(real(wanted));
        match self {
            _ if got == wanted => true,
            Self::Word | Self::Integer(_) => false,
            Self::YesOrNo => got.eq_ignore_ascii_case(wanted),
            Self::Loose(_) if got.eq_ignore_ascii_case(wanted) => true,
            Self::Loose(error) => match (Decimal::parse(got), Decimal::parse(wanted)) {
                // A double cannot tell large integers apart.
                (Some(got), Some(wanted)) if got.is_integer() && wanted.is_integer() => {
                    got == wanted
                }
                _ => numbers().is_some_and(|(got, wanted)| (got - wanted).abs() < error),
            },
            Self::Near(error) => {
                numbers().is_some_and(|(got, wanted)| (got - wanted).abs() <= error + SLACK)
            }
            Self::Close(error) => {
                numbers().is_some_and(|(got, wanted)| is_close(got, wanted, error))
            }
        }
    }
}

/// Returns whether `got` is within an absolute or a relative `error` of `wanted`.
fn is_close(got: f64, wanted: f64, error: f64) -> bool {
    if got.abs() > INFINITE || wanted.abs() > INFINITE {
        return got.abs().min(wanted.abs()) > INFINITE && (got > 0.0) == (wanted > 0.0);
    }
    let error = error + SLACK;
    let one_end = wanted * (1.0 - error);
    let other_end = wanted * (1.0 + error);
    (got - wanted).abs() <= error
        || (one_end.min(other_end)..=one_end.max(other_end)).contains(&got)
}

/// Returns whether a token is an integer with no plus sign and no leading zero, and is not `-0`.
fn is_canonical(token: &[u8]) -> bool {
    let digits = token.strip_prefix(b"-").unwrap_or(token);
    token == b"0" || (matches!(digits, [b'1'..=b'9', ..]) && digits.iter().all(u8::is_ascii_digit))
}

/// Parses a 64-bit integer that is written in the canonical form.
pub(super) fn integer(token: &[u8]) -> Option<i64> {
    if !is_canonical(token) {
        return None;
    }
    str::from_utf8(token).ok()?.parse().ok()
}

/// Parses a decimal number, which may have an exponent. Words such as `inf` are not numbers here.
fn real(token: &[u8]) -> Option<f64> {
    let is_allowed = |byte: &u8| byte.is_ascii_digit() || b".eE+-".contains(byte);
    if !token.iter().all(is_allowed) {
        return None;
    }
    str::from_utf8(token).ok()?.parse().ok()
}
