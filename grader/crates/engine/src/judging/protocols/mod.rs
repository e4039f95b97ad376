//! Reads the result of a checker or interactor, with one module for each protocol.
//!
//! A reader returns a [`Reading`]. Its error is the way in which the program broke its protocol.

pub mod atcoder;
pub mod cms;
pub mod hydro;
pub mod kattis;
pub mod lemon;
pub mod no_ceiling;
pub mod sio2;
pub mod testlib;

use judge_base::units::short;
use judge_model::verdict::Verdict;

use super::decide::CheckResult;

/// The result that a program has reported, or its fault.
///
/// A fault continues a sentence that starts with "the checker" or "the interactor".
pub type Reading = Result<CheckResult, String>;

/// The words with which interpreters report an uncaught error. They then exit with 1 or 2, which
/// testlib uses for a wrong answer.
const CRASH_SIGNS: &[&str] = &[
    "Traceback (most recent call last)",
    "Exception in thread \"",
    "\ngoroutine ",
    "\nNode.js v",
    "\n    at ",
    "Runtime error 2 at $",
    "SyntaxError: ",
    ": Syntax error: ",
    ": syntax error ",
];

/// Whether standard error holds an interpreter's report of an uncaught error.
fn has_crashed(stderr: &str) -> bool {
    CRASH_SIGNS.iter().any(|sign| stderr.contains(sign))
}

/// Passes a score on, unless it is infinite or not a number.
fn finite(score: f64) -> Result<f64, String> {
    if score.is_finite() {
        Ok(score)
    } else {
        Err("gave a score that is not a finite number".into())
    }
}

/// Returns the result for a share of the maximum score: WA for none, AC for all, and PC in between.
fn result_of_share(share: f64, max_score: f64) -> CheckResult {
    let verdict = match share {
        ..=0.0 => Verdict::Wa,
        ..0.999_999_999 => Verdict::Pc,
        _ => return CheckResult::accepted(max_score),
    };
    CheckResult {
        verdict,
        score: share * max_score,
        message: format!("{}% of the points", short(share * 100.0, 2)),
        ..CheckResult::default()
    }
}
