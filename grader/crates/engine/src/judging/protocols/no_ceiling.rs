//! Reads a score that has no ceiling, in the protocols that otherwise give a part of a maximum.

use judge_model::problem::CaseSettings;
use judge_model::verdict::Verdict;

use super::{Reading, atcoder, cms, finite, testlib};
use crate::judging::decide::CheckResult;

const NO_SCORE: &str = "gave no score, which the objective needs: testlib's `quitp` gives one, and so \
    does a line `Score = N`; if it prints a bare number, set protocol = \"cms\"";

/// Reads testlib's points. `must_score` is false if another program or pass gives the score.
///
/// A program that exits with 0 and prints `Score = N` can mean only one thing, so it is read too.
pub fn read_testlib(
    code: i32,
    [stdout, stderr]: [&str; 2],
    said: &str,
    settings: &CaseSettings,
    must_score: bool,
) -> Reading {
    if code == 0 && atcoder::score_in(stdout, stderr).is_some() {
        return atcoder::read(code, stdout, stderr);
    }
    let result = match testlib::number_after(stderr, "points ") {
        Some(points) if code == 7 => CheckResult::accepted(finite(points)?),
        _ => match testlib::read(code, stderr, settings)? {
            result if result.verdict == Verdict::Wa => result,
            result if result.verdict == Verdict::Ac && !must_score => result,
            _ => return Err(NO_SCORE.into()),
        },
    };
    Ok(CheckResult {
        message: said.into(),
        ..result
    })
}

/// Reads the number that a CMS checker or manager prints. As always in CMS, 0 is a wrong answer.
pub fn read_cms(code: i32, stdout: &str, said: &str, settings: &CaseSettings) -> Reading {
    let first_line = stdout.lines().next().unwrap_or_default();
    match first_line.trim().parse::<f64>() {
        Ok(score) if score != 0.0 => Ok(CheckResult {
            score: finite(score)?,
            ..cms::read(code, "1", said, settings)?
        }),
        Err(_) if code == 0 => {
            Err("did not print a number on its first line, as the CMS protocol demands".into())
        }
        _ => cms::read(code, "0", said, settings),
    }
}
