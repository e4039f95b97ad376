//! Reads the result of an SIO2 checker. It prints three lines: `OK` or another word, a comment, and
//! the percentage of the points, which is 100 if it is left out.

use judge_model::problem::CaseSettings;

use super::{Reading, result_of_share};
use crate::judging::decide::CheckResult;
use crate::judging::one_line;

/// Reads the exit code and the standard output. SIO2 allows the exit codes 0 to 2.
pub fn read(code: i32, stdout: &str, settings: &CaseSettings) -> Reading {
    let mut lines = stdout.lines().map(str::trim);
    let (Some(word), 0..=2) = (lines.next(), code) else {
        return Err(format!(
            "exited with code {code}, without the verdict that the SIO2 protocol demands"
        ));
    };
    let message = one_line(lines.next().unwrap_or_default().as_bytes());
    let percent = match (word, lines.next().unwrap_or_default()) {
        ("OK", "") => Some(100.0),
        ("OK", number) => number.parse().ok(),
        _ => Some(0.0),
    };
    let Some(percent @ 0.0..=100.0) = percent else {
        return Err("did not print a number from 0 to 100 on its third line".into());
    };
    Ok(CheckResult {
        message,
        ..result_of_share(percent / 100.0, settings.max_score)
    })
}
