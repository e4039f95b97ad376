//! Decimal numbers, and whether one is within a tolerance of another.

use super::Tolerance;

/// Why a token is not within the tolerance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Miss {
    /// The answer's token is no number, so the tolerance does not apply.
    Text,
    NotANumber,
    Integer,
    TooFar {
        error: f64,
        allowed: f64,
    },
}

impl Tolerance {
    /// Judges two tokens that differ as text.
    #[inline]
    pub(super) fn check(&self, output: &[u8], answer: &[u8]) -> Result<(), Miss> {
        let expected = parse(answer).ok_or(Miss::Text)?;
        let got = parse(output).ok_or(Miss::NotANumber)?;
        if !self.covers_integers && is_integer(answer) {
            return spells_integer(output, answer)
                .then_some(())
                .ok_or(Miss::Integer);
        }
        let error = (got - expected).abs();
        let allowed = self.absolute.max(self.relative * expected.abs());
        // Rounding the tokens and the bound to binary must not fail an error of exactly the bound.
        // The cap keeps a bound near or below a double's precision from being swamped.
        let rounding = f64::EPSILON * (expected.abs() + 4.0 * allowed);
        if error <= allowed + rounding.min(allowed / 4.0) {
            Ok(())
        } else {
            Err(Miss::TooFar { error, allowed })
        }
    }
}

fn unsigned(token: &[u8]) -> &[u8] {
    match token {
        [b'+' | b'-', rest @ ..] => rest,
        _ => token,
    }
}

fn is_integer(number: &[u8]) -> bool {
    unsigned(number).iter().all(u8::is_ascii_digit)
}

/// Whether `output` is `integer` as a float format prints it: `5.00` for `5`, `-0.0` for `0`.
/// Goes by the text, since doubles cannot tell large integers apart.
fn spells_integer(output: &[u8], integer: &[u8]) -> bool {
    let output = if integer == b"0" {
        unsigned(output)
    } else {
        output
    };
    matches!(output.strip_prefix(integer),
        Some([b'.', fraction @ ..]) if fraction.iter().all(|&digit| digit == b'0'))
}

/// A finite decimal: a sign, digits with at most one point, an exponent.
fn parse(token: &[u8]) -> Option<f64> {
    parse_short(token).or_else(|| {
        // The standard grammar adds only the names of values that are not finite.
        let value: f64 = str::from_utf8(token).ok()?.parse().ok()?;
        value.is_finite().then_some(value)
    })
}

/// The usual case, faster: the digits and the power of ten are exact doubles, so their quotient is
/// rounded correctly.
fn parse_short(token: &[u8]) -> Option<f64> {
    const POWERS: [f64; 16] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
    ];
    let text = unsigned(token);
    // With a point there are at most 15 digits; without one there is nothing to divide.
    if text.len() > POWERS.len() || matches!(text, [] | [b'.']) {
        return None;
    }
    let (mut digits, mut decimals) = (0i64, None);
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
