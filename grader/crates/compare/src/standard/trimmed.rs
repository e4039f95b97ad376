//! Compares two texts line by line, as the harnesses of code data sets do.

use std::io::{self, Read};

use super::reader::Reader;
use super::{Outcome, differs, goes_on, words};

/// A number in a form in which all its spellings are equal.
#[derive(Debug, PartialEq)]
pub struct Decimal {
    is_negative: bool,
    /// The digits, with no zero at either end.
    digits: Vec<u8>,
    /// The power of ten by which they are multiplied.
    exponent: i64,
}

impl Decimal {
    /// Parses an optional sign, digits with at most one point, and an optional exponent.
    pub fn parse(token: &[u8]) -> Option<Self> {
        let text = str::from_utf8(token).ok()?;
        let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let unsigned = number.strip_prefix(['+', '-']).unwrap_or(number);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let all = [whole, fraction].concat();
        if all.is_empty() || !all.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let start = all.trim_end_matches('0');
        let shift = (all.len() - start.len()) as i64 - fraction.len() as i64;
        let exponent = exponent.parse::<i64>().ok()?.checked_add(shift)?;
        let digits = start.trim_start_matches('0');
        Some(Self {
            is_negative: number.starts_with('-') && !digits.is_empty(),
            exponent: if digits.is_empty() { 0 } else { exponent },
            digits: digits.into(),
        })
    }

    /// Returns whether it has no fraction.
    pub fn is_integer(&self) -> bool {
        self.exponent >= 0
    }
}

/// Compares the lines from the first that is not blank. Blank lines at the end do not count.
pub fn check(
    compares_decimals: bool,
    output: &mut Reader<impl Read>,
    answer: &mut Reader<impl Read>,
) -> Outcome {
    for number in 1u64.. {
        let got = next_line(output, number == 1)?;
        let wanted = next_line(answer, number == 1)?;
        let (one, other) = match (&got, &wanted) {
            (None, None) => break,
            _ => (
                got.as_deref().unwrap_or_default(),
                wanted.as_deref().unwrap_or_default(),
            ),
        };
        if one == other
            || (compares_decimals && decimals(one).is_some_and(|it| Some(it) == decimals(other)))
        {
            continue;
        }
        if wanted.is_none() {
            return Ok(Some(goes_on(one)));
        }
        return differs(format!("line {number}"), got.as_deref(), other);
    }
    Ok(None)
}

fn next_line(reader: &mut Reader<impl Read>, skips_blank: bool) -> io::Result<Option<Vec<u8>>> {
    loop {
        match reader.line()?.map(<[u8]>::trim_ascii) {
            Some([]) if skips_blank => {}
            line => return Ok(line.map(Vec::from)),
        }
    }
}

fn decimals(line: &[u8]) -> Option<Vec<Decimal>> {
    words(line).map(Decimal::parse).collect()
}

#[cfg(test)]
mod tests {
    use judge_base::text::testing::file_of;

    use crate::{Standard, Token};

    fn accepts(standard: Standard, output: &str, answer: &str) -> bool {
        let [output, answer] = [output, answer].map(|text| file_of(text.as_bytes()));
        standard.check(&output, &answer, false).unwrap().is_none()
    }

    #[test]
    fn lines_match_as_text_or_as_exact_decimals() {
        for (output, answer, as_text, as_decimals) in [
            ("\n a b \n\nc\n\n", "a b\n\nc", true, true),
            ("a  b", "a b", false, false),
            ("a\nc", "a\n\nc", false, false),
            ("1\n2", "1 2", false, false),
            ("1\n2", "1", false, false),
            ("1.0  -0 +1e3 .50", "1 0 1000 0.5", false, true),
            ("0.30000000000000004", "0.3", false, false),
            ("9007199254740993", "9007199254740992", false, false),
        ] {
            let check = |compares_decimals| {
                accepts(Standard::TrimmedLines { compares_decimals }, output, answer)
            };
            assert_eq!(
                [check(false), check(true)],
                [as_text, as_decimals],
                "{output}"
            );
        }
    }

    #[test]
    fn loose_tokens_have_a_tolerance_but_not_between_integers() {
        for (output, answer, is_accepted) in [
            ("yes 5.000001", "YES 5", true),
            ("0.33334", "0.33333333", true),
            ("0.3334", "0.3333", false),
            ("9007199254740993", "9007199254740992", false),
        ] {
            assert_eq!(
                accepts(Standard::Sequence(Token::Loose(1e-5)), output, answer),
                is_accepted,
                "{output}"
            );
        }
    }
}
