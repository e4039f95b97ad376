//! Makes *probes*: wrong outputs on which a checker or interactor shows how it reports one.
//!
//! A probe has the lines and tokens of a right output, so that the program reads it to its end.

use std::fs::File;
use std::io::{Seek, Write};

use judge_base::error::Result;
use judge_base::text::read_start;

use crate::WorkerThread;

/// No checker should accept both of these in place of every token of the answer.
pub const NONSENSE: [&str; 2] = ["-987654321", "987654321"];

/// A probe is made from at most this much of a right output.
pub const MAX_SOURCE_BYTES: usize = 64 << 10;

/// Returns the part of a file from which probes are made.
pub fn source(file: &File) -> Result<String> {
    let (start, _) = read_start(file, MAX_SOURCE_BYTES)?;
    Ok(String::from_utf8_lossy(&start).into_owned())
}

/// Puts a probe in a file that is ready to be read from its start.
pub fn to_file(worker: &WorkerThread<'_>, text: &str) -> Result<File> {
    let mut file = worker.empty_file()?;
    file.write_all(text.as_bytes())?;
    file.rewind()?;
    Ok(file)
}

/// Returns the text with `token` in place of each of its tokens. A blank text gives one token.
pub fn nonsense(text: &str, token: &str) -> String {
    if text.trim().is_empty() {
        return token.into();
    }
    map_tokens(text, |_| token.into())
}

/// Returns the text with each of its numbers changed by `change`. Other tokens stay.
pub fn map_numbers(text: &str, change: impl Fn(f64) -> f64) -> String {
    map_tokens(text, |token| match token.parse::<f64>() {
        Ok(number) if number.is_finite() => change(number).to_string(),
        _ => token.into(),
    })
}

/// Returns the text with one small mistake, for a program that nonsense would crash.
///
/// A leading `YES` or `NO` becomes its opposite. Otherwise the last token is changed.
pub fn near_miss(text: &str) -> String {
    let text = text.trim();
    let first = text.split_whitespace().next().unwrap_or_default();
    for (yes, no) in [("YES", "NO"), ("Yes", "No"), ("yes", "no")] {
        if first == yes || first == no {
            let opposite = if first == yes { no } else { yes };
            return format!("{opposite}{}\n", &text[first.len()..]);
        }
    }
    let last = text.split_whitespace().next_back().unwrap_or_default();
    let before = &text[..text.len() - last.len()];
    match (last.parse::<i64>(), last.parse::<f64>()) {
        (Ok(integer), _) if integer > 1 => format!("{before}{}\n", integer - 1),
        (_, Ok(number)) => format!("{before}{}\n", number + 1.0),
        _ => format!("{text}x\n"),
    }
}

fn map_tokens(text: &str, change: impl Fn(&str) -> String) -> String {
    let mut changed = String::new();
    for line in text.lines() {
        let tokens: Vec<String> = line.split_whitespace().map(&change).collect();
        changed += &tokens.join(" ");
        changed.push('\n');
    }
    changed
}
