//! What a checker's exit code and numbers mean for a case. An error says how the checker broke its protocol.

use std::sync::LazyLock;

use judge_base::units::short;
use judge_model::problem::{CaseSettings, CheckerScoring};
use judge_model::verdict::Verdict;
use regex_lite::Regex;

use super::decide::CheckResult;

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
pub fn kattis_score(
    score: Option<f64>,
    multiplier: Option<f64>,
    settings: &CaseSettings,
) -> Result<CheckResult, String> {
    let max_score = settings.max_score;
    let share = match (settings.scores, score, multiplier) {
        (CheckerScoring::OnRejection, ..) => 1.0,
        (_, Some(_), Some(_)) => return Err("wrote both score.txt and score_multiplier.txt".into()),
        (CheckerScoring::Absolute | CheckerScoring::Optional, Some(score), _) => {
            return finite(score).map(CheckResult::accepted);
        }
        (CheckerScoring::Absolute, None, _) => {
            return Err("accepted the output but wrote no score.txt".into());
        }
        (CheckerScoring::Ignored, ..) | (_, None, None) => 1.0,
        (CheckerScoring::Forbidden, ..) => {
            return Err("gave a score for a case that only passes or fails".into());
        }
        (_, Some(score), _) if !(0.0..=max_score + 1e-6).contains(&score) => {
            return Err(format!(
                "gave a score of {score} for a case worth {}",
                short(max_score, 6)
            ));
        }
        (_, Some(score), _) if max_score > 0.0 => score / max_score,
        (_, Some(_), _) => 1.0,
        (_, _, Some(share)) if (0.0..=1.0).contains(&share) => share,
        (_, _, Some(share)) => {
            return Err(format!(
                "gave a score multiplier of {share}, which is not from 0 to 1"
            ));
        }
    };
    let check_result = partial(share, max_score);
    let is_forgiven =
        settings.scores == CheckerScoring::Bounded && check_result.verdict == Verdict::Wa;
    Ok(if is_forgiven {
        CheckResult {
            verdict: Verdict::Pc,
            ..check_result
        }
    } else {
        check_result
    })
}

/// The finding on a rejected answer, from the number in score.txt.
pub fn kattis_rejection(
    score: Option<f64>,
    settings: &CaseSettings,
) -> Result<CheckResult, String> {
    Ok(match score {
        Some(score) if settings.scores == CheckerScoring::OnRejection && score > 0.0 => {
            CheckResult {
                score: finite(score)?,
                ..CheckResult::new(Verdict::Pc, "")
            }
        }
        _ => CheckResult::new(Verdict::Wa, ""),
    })
}

/// Reads the result of a CMS checker, which prints a share of the points and always exits with 0.
pub fn read_cms(
    code: i32,
    stdout: &str,
    said: &str,
    settings: &CaseSettings,
) -> Result<CheckResult, String> {
    if code != 0 {
        return Err(format!(
            "exited with code {code}, where the CMS protocol knows only 0"
        ));
    }
    let share = stdout
        .lines()
        .next()
        .and_then(|line| line.trim().parse().ok());
    let share = share.filter(|share| (0.0..=1.0).contains(share));
    let share = share.ok_or(
        "did not print a number from 0 to 1 on its first line, as the CMS protocol demands",
    )?;
    let message = match said {
        "translate:success" => "the output is correct",
        "translate:wrong" => "the output is not correct",
        "translate:partial" => "the output is partly correct",
        other => other,
    };
    Ok(CheckResult {
        message: message.into(),
        ..partial(share, settings.max_score)
    })
}

/// Reads a testlib message as Hydro does. Its first words decide, and a share is rounded down to whole points.
/// `score(N)` and `status(N)` at the start of a line of the remaining text replace the points and the verdict.
pub fn read_words(
    code: i32,
    stderr: &str,
    said: &str,
    settings: &CaseSettings,
) -> Result<CheckResult, String> {
    static OVERRIDE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^\s*(status|score)\((\d+)\)\s*(.*)$").expect("the pattern is valid")
    });
    let share_in = |number: &str| match number.trim().parse::<f64>() {
        Ok(percent) if percent > 1.0 => percent / 100.0,
        Ok(share) if share > 0.0 => share,
        _ => 0.0,
    };
    let after = |start: &str| stderr.strip_prefix(start);
    let mut message = said.to_owned();
    let (mut verdict, share, mut rest) = if stderr.split(char::is_whitespace).next() == Some("ok") {
        (Verdict::Ac, 1.0, stderr)
    } else if let Some(rest) = after("wrong answer").or(after("wrong output format")) {
        (Verdict::Wa, 0.0, rest)
    } else if let Some((number, rest)) =
        after("partially correct (").and_then(|rest| rest.split_once(')'))
    {
        (Verdict::Wa, share_in(number), rest)
    } else if let Some(text) = after("points ") {
        let (number, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        if share_in(number) == 1.0 {
            (Verdict::Ac, 1.0, rest)
        } else {
            (Verdict::Wa, share_in(number), stderr)
        }
    } else if stderr.starts_with("FAIL") {
        return Err("reported a failure of its own".into());
    } else if code != 0 && (said.is_empty() || has_crashed(stderr)) {
        return Err(format!("exited with code {code} and gave no verdict"));
    } else {
        if code == 0 && !OVERRIDE.is_match(stderr) {
            let reason =
                "this problem accepts only when the message on standard error starts with `ok`";
            message = if said.is_empty() {
                reason.into()
            } else {
                format!("{said}; {reason}")
            };
        }
        (Verdict::Wa, 0.0, stderr)
    };
    let mut score = if verdict == Verdict::Ac {
        settings.max_score
    } else {
        (settings.max_score * share).floor()
    };
    let mut has_share = share > 0.0;
    while let Some(found) = OVERRIDE.captures(rest) {
        match (&found[1], &found[2]) {
            ("score", points) => {
                (score, has_share) = (points.parse().unwrap_or(f64::INFINITY), false)
            }
            (_, "1") => verdict = Verdict::Ac,
            (_, "2" | "7" | "31") => verdict = Verdict::Wa,
            (_, "3") => verdict = Verdict::Tle,
            (_, "4") => verdict = Verdict::Mle,
            (_, "5") => verdict = Verdict::Ole,
            (_, "6") => verdict = Verdict::Re,
            _ => {}
        }
        rest = found.get(3).map_or("", |rest| rest.as_str());
    }
    // Only an accepted or partly correct case keeps its points.
    if verdict != Verdict::Ac && (score > 0.0 || (has_share && verdict == Verdict::Wa)) {
        verdict = Verdict::Pc;
    }
    Ok(CheckResult {
        score: finite(score)?,
        ..CheckResult::new(verdict, message)
    })
}

/// Partial results reuse the other exit codes, so the message is read first.
pub fn read_testlib(
    code: i32,
    stderr: &str,
    settings: &CaseSettings,
) -> Result<CheckResult, String> {
    let max_score = settings.max_score;
    // A checker's own logging may come before its result.
    let line_after = |start: &str| {
        stderr
            .lines()
            .find_map(|line| line.trim_start().strip_prefix(start))
    };
    let number_after = |start: &str| {
        line_after(start)?
            .split([' ', ')'])
            .next()?
            .parse::<f64>()
            .ok()
    };
    let share = |number: f64, full: f64| {
        let is_valid = (0.0..=full).contains(&number);
        is_valid
            .then(|| partial(number / full, max_score))
            .ok_or(format!(
                "gave {number} points, which is neither a fraction nor a percentage"
            ))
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
        0 => Ok(CheckResult::accepted(max_score)),
        1 | 2 if !is_verdict && has_crashed(stderr) => Err("crashed".into()),
        1 | 2 | 4 | 8 => Ok(CheckResult::new(Verdict::Wa, "")),
        3 => Err("reported a failure of its own".into()),
        7 => {
            let points = number_after("points ")
                .ok_or("exited with code 7 but did not start a line with `points NUMBER`")?;
            match settings.scores {
                CheckerScoring::Points if points >= max_score => {
                    finite(points).map(CheckResult::accepted)
                }
                CheckerScoring::Points => share(points, max_score),
                CheckerScoring::Percent => share(points, 100.0),
                _ => share(points, if points > 1.0 { 100.0 } else { 1.0 }),
            }
        }
        42 | 43 => Err(format!(
            "exited with code {code}, as in the Kattis protocol; if it is written for that, give --protocol kattis"
        )),
        _ => Err(format!(
            "exited with code {code}, which means nothing in the testlib protocol"
        )),
    }
}

fn has_crashed(stderr: &str) -> bool {
    CRASH_SIGNS.iter().any(|sign| stderr.contains(sign))
}

fn finite(score: f64) -> Result<f64, String> {
    if score.is_finite() {
        Ok(score)
    } else {
        Err("gave a score that is not a finite number".into())
    }
}

fn partial(share: f64, max_score: f64) -> CheckResult {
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
