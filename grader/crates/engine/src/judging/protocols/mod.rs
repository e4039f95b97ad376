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

#[cfg(test)]
mod tests {
    use judge_base::text::testing::for_each_damaged;
    use judge_model::problem::CaseSettings;

    use super::*;

    #[test]
    fn whatever_a_checker_prints_gives_a_finite_score_or_a_fault() {
        let settings = &CaseSettings {
            max_score: 10.0,
            ..CaseSettings::default()
        };
        for sound in [
            "points 0.5 é",
            "partially correct (50) status(Accepted) score(3)",
            "ok score(7.5)",
            "wrong answer 1st numbers differ",
            "0.25\ntranslate:partial",
            "OK\nnearly\n50",
            "a remark\nScore = 1234",
        ] {
            for_each_damaged(sound, 300, |bytes| {
                let text = &*String::from_utf8_lossy(bytes);
                for code in [0, 1, 7, 66] {
                    let readings = [
                        atcoder::read(code, text, text),
                        cms::read(code, text, text, settings),
                        hydro::read(code, text, text, settings),
                        no_ceiling::read_cms(code, text, text, settings),
                        no_ceiling::read_testlib(code, [text; 2], text, settings, true),
                        sio2::read(code, text, settings),
                        testlib::read(code, text, settings),
                    ];
                    for (index, reading) in readings.into_iter().enumerate() {
                        assert!(
                            !reading.is_ok_and(|it| !it.score.is_finite()),
                            "reader {index}"
                        );
                    }
                }
            });
        }
    }
}
