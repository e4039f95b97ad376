//! Damages a sound file in seeded ways, for the tests of everything that parses outside input.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::{Duration, Instant};

use fastrand::Rng;

/// The variable that multiplies the number of copies, for a long run.
const FACTOR: &str = "JUDGE_TEST_DAMAGE";

/// What tends to upset a parser.
#[rustfmt::skip]
const JUNK: &[&str] = &[
    "", "\n", "\r", "\t", "  ", ": ", "- ", ",", ".", "_", "[", "]", "{", "}", "(", ")", "\"", "'", "\\", "`", "<", ">",
    "&", "&a ", "*a", "*", "~", "%", "#", "$", "/", "../", "\0", "é", "İ", "张", "\u{202e}", "\u{feff}", "\\ud800",
    "null", "true", "[]", "{}", "[[]]", "\"\"",
];

/// What tends to upset a calculation.
#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "0", "1", "2", "-1", "0.5", "255", "65536", "2147483647", "4294967295", "99999999999", "9223372036854775807",
    "18446744073709551615", "18446744073709551616", "1e-320", "1e18", "1e308", "-1e308", "1e999", "nan", ".nan", "inf",
];

/// What overflows the stack of a parser that recurses, if it is repeated.
const OPENINGS: &[&str] = &["[", "{", "(", "<a>", "{\"a\":", "- ", "> ", "*", "9", "é"];

/// Calls `check` with `count` damaged copies of `sound`, which are the same on every run. If it
/// panics, the copy is printed.
///
/// `--nocapture` shows the time of the slowest copy.
pub fn for_each_damaged(sound: impl AsRef<[u8]>, count: u64, mut check: impl FnMut(&[u8])) {
    let factor = std::env::var(FACTOR).map_or(1, |it| it.parse().expect("a whole number"));
    let mut slowest = Duration::ZERO;
    let mut random = Rng::with_seed(sound.as_ref().len() as u64);
    for _ in 0..count * factor {
        let mut copy = sound.as_ref().to_vec();
        // Most copies get one change, because more of them seldom get past the syntax.
        for _ in 0..[1, 1, 1, 2, 2, 4][random.usize(..6)] {
            damage(&mut copy, &mut random);
        }
        let start = Instant::now();
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| check(&copy))) {
            eprintln!("the damaged copy was: {}", copy.escape_ascii());
            resume_unwind(panic);
        }
        slowest = slowest.max(start.elapsed());
    }
    eprintln!("the slowest of {} copies took {slowest:?}", count * factor);
}

/// Makes one change.
fn damage(bytes: &mut Vec<u8>, random: &mut Rng) {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let is_in_value = |byte: u8| !b" \n\",:=[]{}<>".contains(&byte);
    let [word, other_word] = [(); 2].map(|()| run_of(bytes, is_word, random));
    let [value, other_value] = [(); 2].map(|()| run_of(bytes, is_in_value, random));
    let [line, other_line] = [(); 2].map(|()| run_of(bytes, |byte| byte != b'\n', random));
    let number = run_of(bytes, |byte| byte.is_ascii_digit(), random);
    let at = random.usize(..=bytes.len());
    let span = |length: usize| at..bytes.len().min(at + length);
    let [junk, extreme, opening] =
        [JUNK, NUMBERS, OPENINGS].map(|list| list[random.usize(..list.len())].as_bytes());
    let (place, new) = match random.u8(..20) {
        0..4 => (number, extreme.to_vec()),
        4 => (value, extreme.to_vec()),
        5 | 6 => (word, junk.to_vec()),
        7 => (value, junk.to_vec()),
        8 => (word, bytes[other_word].to_vec()),
        9 | 10 => (value, bytes[other_value].to_vec()),
        11 => (value, Vec::new()),
        12 => (line, Vec::new()),
        13 => (line.start..line.start, [&bytes[other_line], b"\n"].concat()),
        14 => (span(0), junk.to_vec()),
        15 => (span(random.usize(..12)), junk.to_vec()),
        // These two keep the length, and so the offsets of an archive.
        16 => (span(1), vec![random.u8(..)]),
        17 => (span(4), vec![0xff; 4]),
        18 => (at..bytes.len(), Vec::new()),
        _ => (value.start..value.start, opening.repeat(5000)),
    };
    bytes.splice(place, new);
}

/// Returns the place of a random run of bytes that all belong. It is empty if there is none.
fn run_of(bytes: &[u8], belongs: impl Fn(u8) -> bool, random: &mut Rng) -> Range<usize> {
    let from = random.usize(..=bytes.len());
    let mut order = (from..bytes.len()).chain(0..from);
    let Some(found) = order.find(|&at| belongs(bytes[at])) else {
        return from..from;
    };
    let before = bytes[..found].iter().rev().take_while(|&&it| belongs(it));
    let after = bytes[found..].iter().take_while(|&&it| belongs(it));
    found - before.count()..found + after.count()
}
