//! Parses decimal numbers, and decides whether one is within a tolerance of another.

use super::Tolerance;

/// Why a token of the output does not match the answer's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenMismatch {
    /// The tokens differ as text, and no tolerance applies to them.
    Text,
    /// The answer has a number, but the output does not.
    NotANumber,
    /// The answer has an integer, which must be matched exactly.
    Integer,
    /// The numbers differ by `error`, which is more than `allowed`.
    TooFar { error: f64, allowed: f64 },
}

impl Tolerance {
    /// Checks whether two tokens that differ as text are close enough as numbers.
    #[inline]
    pub(super) fn check(&self, output: &[u8], answer: &[u8]) -> Result<(), TokenMismatch> {
        let expected = parse(answer).ok_or(TokenMismatch::Text)?;
        let got = parse(output).ok_or(TokenMismatch::NotANumber)?;
        if !self.covers_integers && is_integer(answer) {
            if spells_integer(output, answer) {
                return Ok(());
            }
            return Err(TokenMismatch::Integer);
        }
        let error = (got - expected).abs();
        let allowed = self.absolute.max(self.relative * expected.abs());
        // An error of exactly the bound must pass, although the tokens and the bound were rounded
        // to binary. The allowance for that is capped, so that it cannot outweigh a bound that is
        // near or below the precision of a double.
        let rounding = f64::EPSILON * (expected.abs() + 4.0 * allowed);
        if error <= allowed + rounding.min(allowed / 4.0) {
            Ok(())
        } else {
            Err(TokenMismatch::TooFar { error, allowed })
        }
    }
}

/// Returns a token without its sign.
fn unsigned(token: &[u8]) -> &[u8] {
    match token {
        [b'+' | b'-', rest @ ..] => rest,
        _ => token,
    }
}

fn is_integer(number: &[u8]) -> bool {
    unsigned(number).iter().all(u8::is_ascii_digit)
}

/// Returns whether `output` is `integer` as a floating-point format prints it, such as `5.00` for
/// `5` or `-0.0` for `0`. It compares the text, because doubles cannot tell large integers apart.
fn spells_integer(output: &[u8], integer: &[u8]) -> bool {
    let output = if integer == b"0" {
        unsigned(output)
    } else {
        output
    };
    matches!(output.strip_prefix(integer),
        Some([b'.', fraction @ ..]) if fraction.iter().all(|&digit| digit == b'0'))
}

/// Parses a finite decimal number: an optional sign, digits with at most one point, and an optional
/// exponent.
fn parse(token: &[u8]) -> Option<f64> {
    parse_short(token).or_else(|| {
        // Besides decimals, Rust's parser accepts only `inf` and `nan`, which are not finite.
        let value: f64 = str::from_utf8(token).ok()?.parse().ok()?;
        value.is_finite().then_some(value)
    })
}

/// Parses a short number with no exponent, which is the usual case, faster than the standard
/// library. The digits and the power of ten are exact as doubles, so their quotient is rounded
/// correctly.
fn parse_short(token: &[u8]) -> Option<f64> {
    const POWERS: [f64; 16] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
    ];
    let text = unsigned(token);
    // A text with a point then has at most 15 digits, and one without a point is divided by 1.
    if text.len() > POWERS.len() || matches!(text, [] | [b'.']) {
        return None;
    }
    let mut digits = 0i64;
    let mut decimals = None;
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits * 10 + i64::from(byte - b'0'),
            b'.' if decimals.is_none() => decimals = Some(text.len() - at - 1),
            _ => return None,
        }
    }
    let magnitude = digits as f64 / POWERS[decimals.unwrap_or(0)];
    Some(if token[0] == b'-' {
        -magnitude
    } else {
        magnitude
    })
}

#[cfg(test)]
mod tests {
    use judge_base::text::testing::seeded;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(seeded(4000))]

        #[test]
        fn parses_as_the_standard_library(token in r"[+-]?[0-9]{0,17}\.?[0-9]{0,9}|[-+.e19]{0,6}") {
            let expected = token.parse().ok().filter(|value: &f64| value.is_finite());
            prop_assert_eq!(parse(token.as_bytes()), expected);
        }

        #[test]
        fn the_bound_passes_and_a_little_more_fails(millionths in 0..1_000_000_000_000u64) {
            let tolerance = Tolerance { absolute: 1e-6, relative: 0.0, covers_integers: false };
            let [low, high] = [millionths, millionths + 1]
                .map(|count| format!("{}.{:06}", count / 1_000_000, count % 1_000_000));
            prop_assert!(tolerance.check(high.as_bytes(), low.as_bytes()).is_ok());
            prop_assert!(tolerance.check(low.as_bytes(), high.as_bytes()).is_ok());
            let beyond = format!("{high}001");
            prop_assert!(tolerance.check(beyond.as_bytes(), low.as_bytes()).is_err());
        }
    }
}
