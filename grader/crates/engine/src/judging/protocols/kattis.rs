//! Reads the result of a Kattis checker or interactor, from its exit code and its feedback folder.

use std::path::Path;

use judge_base::text::read_start;
use judge_base::units::short;
use judge_model::problem::{CaseSettings, CheckerScoring, TaskRules};
use judge_model::verdict::Verdict;
use judge_sandbox::ScratchFolder;

use super::{Reading, finite, result_of_share};
use crate::judging::decide::CheckResult;
use crate::judging::one_line;

/// The folder in which the program leaves its messages and scores.
pub const FEEDBACK: &str = "feedback/";
/// The file in which the program leaves the input of another pass.
pub const NEXT_INPUT: &str = "feedback/nextpass.in";

const ACCEPTED: i32 = 42;
const REJECTED: i32 = 43;

/// The most that is read of a feedback file.
const MAX_FEEDBACK_BYTES: usize = 4096;
/// The most of the judge's message that is searched for the problem's phrases.
const MAX_SEARCHED_BYTES: usize = 8 << 20;

/// Reads the exit code and the feedback folder in `scratch`. `said` is standard error on one line.
pub fn read(
    code: i32,
    said: &str,
    scratch: &dyn ScratchFolder,
    rules: &TaskRules,
    settings: &CaseSettings,
) -> Reading {
    let feedback = Feedback(scratch);
    let message = feedback.message();
    let result = match code {
        REJECTED => {
            let score = feedback.number("score.txt").unwrap_or(None);
            CheckResult {
                message: said.into(),
                ..rejection(score, settings)?
            }
        }
        // Only the last pass is scored.
        ACCEPTED if rules.max_passes.is_some() && scratch.open(Path::new(NEXT_INPUT)).is_some() => {
            CheckResult::accepted(0.0)
        }
        ACCEPTED => acceptance(
            feedback.number("score.txt")?,
            feedback.number("score_multiplier.txt")?,
            settings,
        )?,
        _ => {
            return Err(unknown_code(
                code,
                feedback.text("judgeerror.txt").or(message),
            ));
        }
    };
    Ok(CheckResult {
        message: feedback.with_phrases(message.unwrap_or(result.message), &rules.phrases),
        ..result
    })
}

/// The feedback folder in a program's scratch folder.
struct Feedback<'a>(&'a dyn ScratchFolder);

impl Feedback<'_> {
    fn start_of(&self, name: &str, max_bytes: usize) -> Option<Vec<u8>> {
        let file = self.0.open(&Path::new(FEEDBACK).join(name))?;
        let (start, _) = read_start(&file, max_bytes).ok()?;
        Some(start)
    }

    /// Returns the text of a file on one line, if the file exists.
    fn text(&self, name: &str) -> Option<String> {
        Some(one_line(&self.start_of(name, MAX_FEEDBACK_BYTES)?))
    }

    /// Returns the number in a file, if the file exists. Any other text is a fault.
    fn number(&self, name: &str) -> Result<Option<f64>, String> {
        let Some(text) = self.text(name) else {
            return Ok(None);
        };
        match text.parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(Some(number)),
            _ => Err(format!("wrote `{text}` in {name}, which is not a number")),
        }
    }

    /// Returns the message for the judges, or else the one for the team.
    fn message(&self) -> Option<String> {
        ["judgemessage.txt", "teammessage.txt"]
            .into_iter()
            .filter_map(|name| self.text(name))
            .find(|text| !text.is_empty())
    }

    /// Appends each phrase that the whole judge's message holds and the shortened `message` has
    /// lost.
    fn with_phrases(&self, mut message: String, phrases: &[String]) -> String {
        if phrases.is_empty() {
            return message;
        }
        let whole = self
            .start_of("judgemessage.txt", MAX_SEARCHED_BYTES)
            .unwrap_or_default();
        for phrase in phrases {
            if !message.contains(phrase)
                && memchr::memmem::find(&whole, phrase.as_bytes()).is_some()
            {
                message = format!("{message} … {phrase}");
            }
        }
        message
    }
}

/// Describes an exit code that the protocol does not know, with the program's reason if it gave
/// one.
fn unknown_code(code: i32, reason: Option<String>) -> String {
    let reason = reason.map(|text| format!(" ({text})")).unwrap_or_default();
    let hint = if code <= 3 {
        "; if it is written for testlib, give --protocol testlib"
    } else {
        ""
    };
    format!("exited with code {code}{reason}, where the Kattis protocol knows only 42 and 43{hint}")
}

/// Scores an accepted output, from the numbers in score.txt and score_multiplier.txt.
fn acceptance(score: Option<f64>, multiplier: Option<f64>, settings: &CaseSettings) -> Reading {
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
    let mut result = result_of_share(share, max_score);
    if settings.scores == CheckerScoring::Bounded && result.verdict == Verdict::Wa {
        result.verdict = Verdict::Pc;
    }
    Ok(result)
}

/// Scores a rejected output, from the number in score.txt.
fn rejection(score: Option<f64>, settings: &CaseSettings) -> Reading {
    match score {
        Some(score) if settings.scores == CheckerScoring::OnRejection && score > 0.0 => {
            Ok(CheckResult {
                score: finite(score)?,
                ..CheckResult::new(Verdict::Pc, "")
            })
        }
        _ => Ok(CheckResult::new(Verdict::Wa, "")),
    }
}
