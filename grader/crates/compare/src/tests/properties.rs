//! Holds the streaming comparison against a naive one that has both files in memory.

use judge_base::text::testing::{Trickle, file_of, seeded};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use unicode_width::UnicodeWidthStr;

use super::super::*;

const SPACES: &[u8] = b" \t\n\x0b\x0c\r";

/// Pieces within a group are equal under some rule.
const GROUPS: &[&[&[u8]]] = &[
    &[b" ", b"\n", b"  ", b"\t", b"\x0b", b"\x0c", b""],
    &[b"\n", b" \n", b"\r\n", b"\t \r\n", b"\n\n"],
    &[b"\n", b"          \n"],
    &[b" "],
    &[b"1", b"1.0", b"1.", b"+1", b"1.04", b"1e0", b"1E0", b"0.97"],
    &[
        b" 2.5 ",
        b" 2.50 ",
        b" 2.53 ",
        b" 25e-1 ",
        b" 2.5000000 ",
        b" 2.9 ",
    ],
    &[b"0", b"-0.0", b"0.0", b".01"],
    &[b"yes", b"YES", b"Yes"],
    &[b"inf", b"INF", b"nan", b"1e999"],
    &[
        b"\xc3\xa9",
        b"\xc3\xa8",
        b"\xc3",
        b"\xa9",
        b"\xff",
        b"\0",
        b"\x1b",
    ],
];

fn naive_tokens_match(rule: Rule, got: &[u8], expected: &[u8], longest: usize) -> bool {
    if got == expected || rule.ignore_case && got.eq_ignore_ascii_case(expected) {
        return true;
    }
    let [got, expected] = [got, expected].map(String::from_utf8_lossy);
    let number = |text: &str| {
        let value: f64 = text.parse().ok()?;
        (value.is_finite() && text.len() <= longest).then_some(value)
    };
    let (Some(tolerance), Some(value), Some(target)) =
        (rule.tolerance, number(&got), number(&expected))
    else {
        return false;
    };
    if !tolerance.covers_integers && !expected.contains(['.', 'e', 'E']) {
        let whole = got.trim_end_matches('0').strip_suffix('.');
        return whole == Some(&expected) || expected == "0" && matches!(whole, Some("-0" | "+0"));
    }
    let error = (value - target).abs();
    error <= tolerance.absolute || error <= tolerance.relative * target.abs()
}

/// The tokens and the runs of white space that count.
fn naive_runs(mode: Mode, text: &[u8]) -> Vec<Vec<u8>> {
    let mut text = text.to_vec();
    if mode == Mode::Lines {
        let mut lines: Vec<Vec<u8>> = text.split(|&byte| byte == b'\n').map(Vec::from).collect();
        for line in &mut lines {
            while line.pop_if(|byte| b" \t\r".contains(byte)).is_some() {}
        }
        while lines.pop_if(|line| line.is_empty()).is_some() {}
        text = lines.join(&b'\n');
    }
    text.chunk_by(|one, other| SPACES.contains(one) == SPACES.contains(other))
        .filter(|run| mode != Mode::Tokens || !SPACES.contains(&run[0]))
        .map(Vec::from)
        .collect()
}

fn naive_accepts(rule: Rule, output: &[u8], answer: &[u8], longest: usize) -> bool {
    let (got, expected) = (naive_runs(rule.mode, output), naive_runs(rule.mode, answer));
    let matching =
        |(got, expected): (&Vec<u8>, &Vec<u8>)| naive_tokens_match(rule, got, expected, longest);
    got.len() == expected.len() && got.iter().zip(&expected).all(matching)
}

fn rules() -> Vec<Rule> {
    // Bounds that no pair of the pieces meets exactly, since the naive version ignores rounding.
    let within = |covers_integers| Tolerance {
        absolute: 0.0512345,
        relative: 0.0212345,
        covers_integers,
    };
    let mut rules = Vec::new();
    for mode in [Mode::Tokens, Mode::Lines, Mode::Exact] {
        for tolerance in [None, Some(within(false)), Some(within(true))] {
            rules.extend([false, true].map(|ignore_case| Rule {
                mode,
                tolerance,
                ignore_case,
            }));
        }
    }
    rules
}

/// An output and an answer that are mostly alike.
fn pairs(pieces: usize) -> impl Strategy<Value = (Vec<u8>, Vec<u8>)> {
    let piece = (select(GROUPS), 0..99usize, 0..99usize, 0..40);
    vec(piece, 0..pieces).prop_map(|pieces| {
        let (mut output, mut answer) = (Vec::new(), Vec::new());
        for (group, one, other, change) in pieces {
            let (one, other) = (group[one % group.len()], group[other % group.len()]);
            let (got, expected): (&[u8], &[u8]) = match change {
                0 => (one, b""),
                1 => (b"", one),
                2..12 => (one, other),
                _ => (one, one),
            };
            output.extend(got);
            answer.extend(expected);
        }
        (output, answer)
    })
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn tiny_buffers_agree_with_the_naive_version(
        (output, answer) in pairs(20), number in 3..12usize, spare in 1..9usize, step in 1..30usize,
    ) {
        let sizes = Sizes { number, buffer: 2 * (number + 1) + spare };
        for rule in rules() {
            let (mut got, mut expected) = (Trickle(&output, step), Trickle(&answer, 31 - step));
            let found = scan::first_difference(rule, &mut got, &mut expected, sizes).unwrap();
            prop_assert_eq!(found.is_none(), naive_accepts(rule, &output, &answer, number), "{:?}", rule);
            let roomy = Sizes { buffer: 4096, ..sizes };
            let at_once = scan::first_difference(rule, &mut &output[..], &mut &answer[..], roomy);
            prop_assert_eq!(found, at_once.unwrap());
        }
    }

    #[test]
    fn a_row_against_a_column_agrees_with_the_naive_version(
        answer in "([12]{1,3}\n){1,80}", place: prop::sample::Index, byte in select(&b"12 \n\x08\x0e"[..]),
    ) {
        let mut output = answer.replace('\n', " ").into_bytes();
        output[place.index(answer.len())] = byte;
        let rule = Rule::default();
        let found = scan::first_difference(rule, &mut &output[..], &mut answer.as_bytes(), Sizes::NORMAL);
        prop_assert_eq!(found.unwrap().is_none(), naive_accepts(rule, &output, answer.as_bytes(), 0));
    }

    #[test]
    fn one_changed_byte_is_found_anywhere(length in 1..6000usize, place: prop::sample::Index) {
        let answer = vec![b'a'; length];
        let mut output = answer.clone();
        output[place.index(length)] = b'b';
        let found = scan::first_difference(Rule::default(), &mut &output[..], &mut &answer[..], Sizes::NORMAL);
        prop_assert_eq!(found.unwrap().unwrap().output, place.index(length) as u64);
    }

    #[test]
    fn every_mismatch_is_short_and_safe(
        (output, answer) in pairs(60), rule in select(rules()),
        filler in select(&["", "", "", "", "語 ", "7\n", "\n", " "][..]), filler_last: bool,
    ) {
        let filler = filler.repeat(if filler_last { 400 } else { 17_000 });
        let [output, answer] = [output, answer].map(|text| {
            let mut parts = [filler.as_bytes(), &text];
            parts.rotate_left(usize::from(filler_last));
            parts.concat()
        });
        let Some(mismatch) = compare(rule, &file_of(&output), &file_of(&answer), true).unwrap() else {
            return Ok(());
        };
        prop_assert!(mismatch.message.starts_with("line ") && mismatch.message.width() < 260);
        prop_assert!(!mismatch.message.contains(char::is_control));
        let is_whole = [&output, &answer].iter().all(|text| judge_base::text::is_small(text));
        let most_rows = if is_whole { 101 } else { 12 };
        prop_assert!(mismatch.diff.len() <= most_rows);
        prop_assert!(mismatch.diff.iter().any(|line| matches!(line.side, Side::Answer | Side::Output)));
        for line in mismatch.diff {
            prop_assert!(is_whole || line.text.width() <= 67);
            prop_assert!(!line.text.contains(char::is_control));
            prop_assert!(line.mark.is_none_or(|(start, end)| line.text.get(start..end).is_some()));
        }
    }
}
