//! Reads the result of a testlib checker as Hydro does, from its message and not its exit code.
//!
//! The first words decide, and a share is rounded down to whole points. After them, `score(N)` or
//! `status(N)` at the start of a line replaces the points or the verdict.

use std::sync::LazyLock;

use judge_base::patterns::pattern;
use judge_model::problem::CaseSettings;
use judge_model::verdict::Verdict;
use regex_lite::Regex;

use super::{Reading, finite, has_crashed};
use crate::judging::decide::CheckResult;

/// Matches `score(N)` or `status(N)`, and captures the word, the number and the rest of the line.
static OVERRIDE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^\s*(status|score)\((\d+)\)\s*(.*)$"));

/// What the first words of a message say.
struct Opening<'a> {
    verdict: Verdict,
    /// The share of the maximum score.
    share: f64,
    /// The text in which Hydro looks for overrides.
    rest: &'a str,
}

impl<'a> Opening<'a> {
    fn accepted(rest: &'a str) -> Self {
        Self {
            verdict: Verdict::Ac,
            share: 1.0,
            rest,
        }
    }

    fn rejected(share: f64, rest: &'a str) -> Self {
        Self {
            verdict: Verdict::Wa,
            share,
            rest,
        }
    }

    /// Returns `None` if the message does not start with one of testlib's verdicts.
    fn of(stderr: &'a str) -> Option<Self> {
        let after = |start: &str| stderr.strip_prefix(start);
        if stderr.split(char::is_whitespace).next() == Some("ok") {
            return Some(Self::accepted(stderr));
        }
        if let Some(rest) = after("wrong answer").or(after("wrong output format")) {
            return Some(Self::rejected(0.0, rest));
        }
        if let Some(text) = after("partially correct (") {
            let (number, rest) = text.split_once(')')?;
            return Some(Self::rejected(share_in(number), rest));
        }
        let text = after("points ")?;
        let (number, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let share = share_in(number);
        if share == 1.0 {
            Some(Self::accepted(rest))
        } else {
            Some(Self::rejected(share, stderr))
        }
    }
}

/// Reads the message on standard error. `said` is the same text on one line.
pub fn read(code: i32, stderr: &str, said: &str, settings: &CaseSettings) -> Reading {
    if let Some(opening) = Opening::of(stderr) {
        return apply_overrides(&opening, said.into(), settings.max_score);
    }
    if stderr.starts_with("FAIL") {
        return Err("reported a failure of its own".into());
    }
    if code != 0 && (said.is_empty() || has_crashed(stderr)) {
        return Err(format!("exited with code {code} and gave no verdict"));
    }
    let reason = "this problem accepts only when the message on standard error starts with `ok`";
    let message = if code != 0 || OVERRIDE.is_match(stderr) {
        said.into()
    } else if said.is_empty() {
        reason.into()
    } else {
        format!("{said}; {reason}")
    };
    apply_overrides(&Opening::rejected(0.0, stderr), message, settings.max_score)
}

/// Returns the result that the opening gives, after any `score(N)` and `status(N)` that follow it.
fn apply_overrides(opening: &Opening<'_>, message: String, max_score: f64) -> Reading {
    let mut verdict = opening.verdict;
    let mut score = if verdict == Verdict::Ac {
        max_score
    } else {
        (max_score * opening.share).floor()
    };
    let mut has_share = opening.share > 0.0;
    let mut rest = opening.rest;
    while let Some(found) = OVERRIDE.captures(rest) {
        if &found[1] == "score" {
            score = found[2].parse().unwrap_or(f64::INFINITY);
            has_share = false;
        } else if let Some(status) = verdict_of_status(&found[2]) {
            verdict = status;
        }
        rest = found.get(3).map_or("", |rest| rest.as_str());
    }
    // A case that fails but has points becomes PC, because no other failure keeps its points.
    if verdict != Verdict::Ac && (score > 0.0 || (has_share && verdict == Verdict::Wa)) {
        verdict = Verdict::Pc;
    }
    Ok(CheckResult {
        score: finite(score)?,
        ..CheckResult::new(verdict, message)
    })
}

/// Reads a number as a share. One above 1 is a percentage, and anything unreadable is 0.
fn share_in(number: &str) -> f64 {
    match number.trim().parse::<f64>() {
        Ok(percent) if percent > 1.0 => percent / 100.0,
        Ok(share) if share > 0.0 => share,
        _ => 0.0,
    }
}

/// Returns the verdict for one of Hydro's status numbers.
fn verdict_of_status(number: &str) -> Option<Verdict> {
    match number {
        "1" => Some(Verdict::Ac),
        "2" | "7" | "31" => Some(Verdict::Wa),
        "3" => Some(Verdict::Tle),
        "4" => Some(Verdict::Mle),
        "5" => Some(Verdict::Ole),
        "6" => Some(Verdict::Re),
        _ => None,
    }
}
