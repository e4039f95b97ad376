//! What a checker's exit code and numbers mean for a case. An error says how the checker broke its protocol.

use super::decide::Finding;
use crate::problem::{Scores, Terms};
use crate::units::short;
use crate::verdict::Verdict;

/// How interpreters report an uncaught error. They then exit with 1 or 2, which testlib uses for a wrong answer.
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

/// The finding on an accepted answer, from the numbers in score.txt and score_multiplier.txt.
pub fn kattis_score(score: Option<f64>, multiplier: Option<f64>, terms: &Terms) -> Result<Finding, String> {
    let worth = terms.worth;
    let share = match (terms.scores, score, multiplier) {
        (_, Some(_), Some(_)) => return Err("wrote both score.txt and score_multiplier.txt".into()),
        (Scores::Absolute, Some(score), _) => return Ok(Finding::accepted(score)),
        (Scores::Absolute, None, _) => return Err("accepted the output but wrote no score.txt".into()),
        (Scores::Ignored, ..) | (_, None, None) => 1.0,
        (Scores::Forbidden, ..) => return Err("gave a score for a case that only passes or fails".into()),
        (_, Some(score), _) if !(0.0..=worth + 1e-6).contains(&score) => {
            return Err(format!("gave a score of {score} for a case worth {}", short(worth, 6)));
        }
        (_, Some(score), _) if worth > 0.0 => score / worth,
        (_, Some(_), _) => 1.0,
        (_, _, Some(share)) if (0.0..=1.0).contains(&share) => share,
        (_, _, Some(share)) => return Err(format!("gave a score multiplier of {share}, which is not from 0 to 1")),
    };
    let finding = partial(share, worth);
    let is_forgiven = terms.scores == Scores::Bounded && finding.verdict == Verdict::Wa;
    Ok(if is_forgiven { Finding { verdict: Verdict::Pc, ..finding } } else { finding })
}

/// The exit code that testlib gives with the message.
pub fn code_in_words(stderr: &str) -> Option<i32> {
    let starts = [("ok", 0), ("wrong ", 1), ("FAIL", 3), ("points ", 7), ("partially correct (", 7)];
    starts.into_iter().find(|(start, _)| stderr.starts_with(start)).map(|(_, code)| code)
}

/// Partial results reuse the other exit codes, so the message is read first.
pub fn read_testlib(code: i32, stderr: &str, terms: &Terms) -> Result<Finding, String> {
    let worth = terms.worth;
    // A checker's own logging may come before its result.
    let line_after = |start: &str| stderr.lines().find_map(|line| line.trim_start().strip_prefix(start));
    let number_after = |start: &str| line_after(start)?.split([' ', ')']).next()?.parse::<f64>().ok();
    let share = |number: f64, full: f64| {
        let is_valid = (0.0..=full).contains(&number);
        is_valid
            .then(|| partial(number / full, worth))
            .ok_or(format!("gave {number} points, which is neither a fraction nor a percentage"))
    };
    let is_verdict = line_after("wrong ").is_some();
    // A message may quote the solution, so it counts only with the exit code that testlib gives it.
    if let Some(percent) = number_after("partially correct (")
        && !is_verdict
        && [percent, percent + 50.0, 7.0].contains(&f64::from(code))
    {
        return share(percent, 100.0);
    }
    match code {
        0 => Ok(Finding::accepted(worth)),
        1 | 2 if !is_verdict && CRASH_SIGNS.iter().any(|sign| stderr.contains(sign)) => Err("crashed".into()),
        1 | 2 | 4 | 8 => Ok(Finding::new(Verdict::Wa, "")),
        3 => Err("reported a failure of its own".into()),
        7 => {
            let points =
                number_after("points ").ok_or("exited with code 7 but did not start a line with `points NUMBER`")?;
            match terms.scores {
                Scores::Points if points >= worth && points.is_finite() => Ok(Finding::accepted(points)),
                Scores::Points => share(points, worth),
                Scores::Percent => share(points, 100.0),
                _ => share(points, if points > 1.0 { 100.0 } else { 1.0 }),
            }
        }
        42 | 43 => Err(format!(
            "exited with code {code}, as in the Kattis protocol; if it is written for that, give --protocol kattis"
        )),
        _ => Err(format!("exited with code {code}, which means nothing in the testlib protocol")),
    }
}

fn partial(share: f64, worth: f64) -> Finding {
    let verdict = match share {
        ..=0.0 => Verdict::Wa,
        ..0.999_999_999 => Verdict::Pc,
        _ => return Finding::accepted(worth),
    };
    Finding {
        verdict,
        score: share * worth,
        message: format!("{}% of the points", short(share * 100.0, 2)),
        ..Finding::default()
    }
}
