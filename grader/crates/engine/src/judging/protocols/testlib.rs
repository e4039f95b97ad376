//! Reads the result of a testlib checker or interactor, whose exit code is its verdict.

use judge_model::problem::{CaseSettings, CheckerScoring};
use judge_model::verdict::Verdict;

use super::{Reading, finite, has_crashed, result_of_share};
use crate::judging::decide::CheckResult;

/// Reads the exit code, and the points on standard error. The caller supplies the message.
pub fn read(code: i32, stderr: &str, settings: &CaseSettings) -> Reading {
    let max_score = settings.max_score;
    let says_wrong = line_after(stderr, "wrong ").is_some();
    // A partial result reuses the other exit codes, so it is looked for first. A message may quote
    // the solution, so it counts only together with an exit code that testlib gives it.
    if let Some(percent) = number_after(stderr, "partially correct (")
        && !says_wrong
        && [percent, percent + 50.0, 7.0].contains(&f64::from(code))
    {
        return out_of(percent, 100.0, max_score);
    }
    match code {
        0 => Ok(CheckResult::accepted(max_score)),
        1 | 2 if !says_wrong && has_crashed(stderr) => Err("crashed".into()),
        1 | 2 | 4 | 8 => Ok(CheckResult::new(Verdict::Wa, "")),
        3 => Err("reported a failure of its own".into()),
        7 => read_points(stderr, settings),
        42 | 43 => Err(format!(
            "exited with code {code}, as in the Kattis protocol; if it is written for that, give --protocol kattis"
        )),
        _ => Err(format!(
            "exited with code {code}, which means nothing in the testlib protocol"
        )),
    }
}

/// Returns whether standard error has one of the lines with which testlib gives its verdict.
pub fn has_spoken(stderr: &str) -> bool {
    let starts = [
        "ok ",
        "wrong answer",
        "wrong output format",
        "points ",
        "FAIL ",
    ];
    starts
        .iter()
        .any(|start| line_after(stderr, start).is_some())
}

/// Reads the line `points NUMBER`, on the scale that the problem uses.
fn read_points(stderr: &str, settings: &CaseSettings) -> Reading {
    let points = number_after(stderr, "points ")
        .ok_or("exited with code 7 but did not start a line with `points NUMBER`")?;
    let max_score = settings.max_score;
    let full = match settings.scores {
        CheckerScoring::Points if points >= max_score => {
            return finite(points).map(CheckResult::accepted);
        }
        CheckerScoring::Points => max_score,
        CheckerScoring::Percent => 100.0,
        _ if points > 1.0 => 100.0,
        _ => 1.0,
    };
    out_of(points, full, max_score)
}

/// Returns the result for `points` on a scale from 0 to `full`.
fn out_of(points: f64, full: f64, max_score: f64) -> Reading {
    if (0.0..=full).contains(&points) {
        Ok(result_of_share(points / full, max_score))
    } else {
        Err(format!(
            "gave {points} points, which is neither a fraction nor a percentage"
        ))
    }
}

/// Returns the rest of the first line that begins with `start`. A checker's own log may come before
/// that line.
fn line_after<'a>(stderr: &'a str, start: &str) -> Option<&'a str> {
    stderr
        .lines()
        .find_map(|line| line.trim_start().strip_prefix(start))
}

pub(super) fn number_after(stderr: &str, start: &str) -> Option<f64> {
    let rest = line_after(stderr, start)?;
    rest.split([' ', ')']).next()?.parse().ok()
}
