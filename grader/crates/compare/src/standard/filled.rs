//! Compares two texts without their empty lines, as the built-in checkers of DMOJ do.

use std::io::{self, Read};

use super::reader::Reader;
use super::{Objection, Outcome, differs, goes_on, quote, words};
use crate::Tolerance;
use crate::token::is_space;

/// Compares the lines by their tokens, in order.
pub fn check_lines(
    tolerance: Option<Tolerance>,
    output: &mut Reader<impl Read>,
    answer: &mut Reader<impl Read>,
) -> Outcome {
    for number in 1u64.. {
        if tolerance.is_none() {
            output.skip_space()?;
            answer.skip_space()?;
        }
        let got = output.filled_line()?;
        let Some(wanted) = answer.filled_line()? else {
            return Ok(got.map(goes_on));
        };
        if !got.is_some_and(|got| got == wanted || has_same_tokens(tolerance, got, wanted)) {
            return differs(format!("non-empty line {number}"), got, wanted);
        }
    }
    Ok(None)
}

fn has_same_tokens(tolerance: Option<Tolerance>, got: &[u8], wanted: &[u8]) -> bool {
    let number = |token| str::from_utf8(token).ok()?.parse::<f64>().ok();
    let is_near = |got, wanted| {
        let (tolerance, got, wanted) = (tolerance?, number(got)?, number(wanted)?);
        let bound = tolerance.absolute.max(tolerance.relative * wanted.abs());
        Some(wanted.is_finite() && (got - wanted).abs() <= bound)
    };
    let mut tokens = words(got);
    words(wanted).all(|wanted| {
        let got = tokens.next();
        got.is_some_and(|got| got == wanted || is_near(got, wanted) == Some(true))
    }) && tokens.next().is_none()
}

/// Compares the lines, or else the tokens, in any order.
pub fn check_unordered(
    by_lines: bool,
    output: &mut Reader<impl Read>,
    answer: &mut Reader<impl Read>,
) -> Outcome {
    let wanted = sorted_items(by_lines, usize::MAX, answer)?;
    let got = sorted_items(by_lines, wanted.len() + 1, output)?;
    let noun = if by_lines { "line" } else { "token" };
    if got.len() > wanted.len() {
        let message = format!("the output has more {noun}s than the answer");
        return Ok(Some(Objection::ToOutput(message)));
    }
    let item = |index| got.get(index).map(Vec::as_slice);
    match (0..wanted.len()).find(|&index| item(index) != Some(&wanted[index])) {
        Some(index) => {
            let place = format!("{noun} {} after sorting", index + 1);
            differs(place, item(index), &wanted[index])
        }
        None => Ok(None),
    }
}

/// Reads up to `most` lines or tokens. The tokens of a line are joined by single spaces.
fn sorted_items(
    by_lines: bool,
    most: usize,
    reader: &mut Reader<impl Read>,
) -> io::Result<Vec<Vec<u8>>> {
    let mut items = Vec::new();
    while items.len() < most
        && let Some(line) = reader.filled_line()?
    {
        if by_lines {
            items.push(Vec::from_iter(words(line)).join(&b' '));
        } else {
            items.extend(words(line).take(most - items.len()).map(Vec::from));
        }
    }
    items.sort_unstable();
    Ok(items)
}

/// Compares how often each character occurs.
pub fn check_characters(output: &mut Reader<impl Read>, answer: &mut Reader<impl Read>) -> Outcome {
    let (got, wanted) = (count_characters(output)?, count_characters(answer)?);
    let byte = (0..got.len()).find(|&byte| got[byte] != wanted[byte]);
    Ok(byte.map(|byte| {
        Objection::ToOutput(format!(
            "expected {} of the character {}, got {}",
            wanted[byte],
            quote(&[byte as u8]),
            got[byte]
        ))
    }))
}

fn count_characters(reader: &mut Reader<impl Read>) -> io::Result<[u64; 256]> {
    let mut counts = [0; 256];
    while let Some(token) = reader.token()? {
        for byte in token.iter().filter(|&&byte| !is_space(byte)) {
            counts[usize::from(byte.to_ascii_lowercase())] += 1;
        }
    }
    Ok(counts)
}

#[cfg(test)]
mod tests {
    use judge_base::text::testing::file_of;

    use crate::Standard::*;
    use crate::Tolerance;

    #[test]
    fn each_comparison_accepts_and_rejects_as_dmoj_does() {
        let numbers = |absolute, relative| {
            NumberLines(Tolerance {
                absolute,
                relative,
                covers_integers: true,
            })
        };
        for (standard, output, answer, is_accepted) in [
            (FilledLines, "\n 1\t 2 \n \n\n3", "1 2\n3\n", true),
            (FilledLines, "1\r2", "1\n\n2", true),
            (FilledLines, "1 2 3", "1 2\n3", false),
            (FilledLines, "1\n2", "1", false),
            (FilledLines, "", "1", false),
            (numbers(0.01, 0.01), "a 1.005\n\n100.9", "a 1\n100", true),
            (numbers(0.01, 0.01), "1 2", "1\n2", false),
            (numbers(0.01, 0.01), "nan", "1", false),
            (numbers(0.01, 0.01), "1", "inf", false),
            (numbers(0.01, 0.0), "100.9", "100", false),
            (numbers(0.0, 0.01), "0.001", "0", false),
            (UnorderedLines, "c\n\na  b", "a b\nc", true),
            (UnorderedLines, "c\nb a", "a b\nc", false),
            (UnorderedTokens, "c\nb a", "a b\nc", true),
            (UnorderedTokens, "a b b", "a b", false),
            (UnorderedTokens, "a", "a b", false),
            (UnorderedCharacters, "B a\na", "aab", true),
            (UnorderedCharacters, "abb", "aab", false),
        ] {
            let [got, wanted] = [output, answer].map(|text| file_of(text.as_bytes()));
            let objection = standard.check(&got, &wanted, false).unwrap();
            assert_eq!(objection.is_none(), is_accepted, "{standard:?} {output:?}");
        }
    }
}
