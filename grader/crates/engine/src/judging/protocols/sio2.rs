//! Reads the result of an SIO2 checker. It prints three lines: `OK` or another word, a comment, and
//! the percentage of the points, which is 100 if it is left out.

use judge_model::problem::{CaseSettings, CheckerScoring};

use super::{Reading, result_of_share};
use crate::judging::decide::CheckResult;
use crate::judging::one_line;

/// Reads the exit code and the standard output. SIO2 allows the exit codes 0 to 2. If the problem
/// counts in points, a share is rounded up to a whole number of them.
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
        ("OK", number) => parse_percent(number),
        _ => Some(0.0),
    };
    let Some(percent @ 0.0..=100.0) = percent else {
        return Err("did not print a number from 0 to 100 on its third line".into());
    };
    let mut result = result_of_share(percent / 100.0, settings.max_score);
    if settings.scores == CheckerScoring::Points {
        // The slack keeps an error of rounding from adding a point.
        let points = (result.score - 1e-9).max(0.0).ceil();
        result.score = points.min(settings.max_score);
    }
    Ok(CheckResult { message, ..result })
}

/// Reads a decimal, or a fraction such as `200/3`.
fn parse_percent(text: &str) -> Option<f64> {
    let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
    Some(numerator.parse::<f64>().ok()? / denominator.parse::<f64>().ok()?)
}
