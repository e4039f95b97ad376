//! Finds what looks like a rejection in the text that a checker or interactor leaves behind.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use judge_base::patterns::pattern;
use regex_lite::Regex;

use super::USE_EXIT_CODES;
use crate::judging::one_line;

/// All that a checker or interactor reports besides its exit code. Long texts are cut short.
#[derive(Clone, Default, PartialEq)]
pub struct Remarks {
    /// Its standard output. An interactor has none, because that goes to the solution.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
    /// The text of each file that it made, by name.
    pub files: BTreeMap<String, String>,
}

/// A remark that looks like a rejection.
#[derive(Debug)]
pub struct Rejection {
    /// How sure the sign is.
    pub kind: RejectionKind,
    /// The line that holds the sign.
    pub line: String,
    /// What is wrong with the program if it did mean to reject, and the remedy.
    pub fault: String,
}

/// The kinds of remark that look like a rejection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RejectionKind {
    /// Words that are nearly always a verdict, such as `WA`.
    Verdict,
    /// Words that also occur in logs and answers, such as `failed` or `NO`.
    Word,
    /// A number that is less than a full score. It may also be a distance or a count.
    Score(f64),
}

impl Remarks {
    /// Whether standard error has the line with which testlib accepts.
    pub fn says_ok(&self) -> bool {
        let mut lines = self.stderr.lines();
        lines.any(|line| line == "ok" || line.starts_with("ok "))
    }

    /// Whether the program has left no text and no file.
    pub fn is_empty(&self) -> bool {
        self.stdout.trim().is_empty() && self.stderr.trim().is_empty() && self.files.is_empty()
    }

    /// Returns the first remark that looks like a rejection.
    pub fn rejection(&self) -> Option<Rejection> {
        if let Some(rejection) = rejection_in(&self.stdout).or_else(|| rejection_in(&self.stderr)) {
            return Some(rejection);
        }
        self.files.iter().find_map(|(name, text)| {
            let rejection = rejection_in(text)?;
            let fault = format!(
                "wrote `{}` in the file {name}, which the testlib protocol does not read, and \
                 exited with 0; {USE_EXIT_CODES}",
                one_line(rejection.line.as_bytes())
            );
            Some(Rejection { fault, ..rejection })
        })
    }

    /// Returns the number that standard output starts with, if it is a full score on a usual scale.
    pub fn printed_full_score(&self) -> Option<f64> {
        let first_line = self.stdout.trim_start().lines().next()?;
        let score = first_line.trim().parse().ok()?;
        is_full(score).then_some(score)
    }

    /// Whether any of the texts starts or ends with a full score.
    pub fn has_full_score(&self) -> bool {
        self.texts().any(|text| {
            let lines = lines_of(text);
            let mut ends = lines.first().into_iter().chain(lines.last());
            ends.any(|line| score_in(line).is_some_and(is_full))
        })
    }

    /// Whether two runs said the same, apart from numbers that they quote in a sentence.
    pub fn is_like(&self, other: &Self) -> bool {
        static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"-?\d[\d.]*"));
        let last_words = |text: &str| {
            let last_line = lines_of(text).pop().unwrap_or_default();
            match score_in(last_line) {
                Some(_) => last_line.to_owned(),
                None => NUMBER.replace_all(last_line, "0").into_owned(),
            }
        };
        let (own, others) = (self.texts().map(last_words), other.texts().map(last_words));
        self.files.keys().eq(other.files.keys()) && own.eq(others)
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        [&self.stdout, &self.stderr]
            .into_iter()
            .chain(self.files.values())
            .map(String::as_str)
    }
}

/// Describes the fault of a program that prints its score.
pub fn score_fault(score: f64) -> String {
    format!(
        "printed the score {score} and exited with 0, as in the CMS or SYZOJ protocol; for a CMS \
         checker give --protocol cms, and otherwise {USE_EXIT_CODES}"
    )
}

/// Returns the lines that are not blank, trimmed.
fn lines_of(text: &str) -> Vec<&str> {
    let lines = text.lines().map(str::trim);
    lines.filter(|line| !line.is_empty()).collect()
}

fn is_full(score: f64) -> bool {
    score == 1.0 || score == 100.0
}

/// Reads a line that holds only a number, such as `0.5` or `Score: 50`.
fn score_in(line: &str) -> Option<f64> {
    static SCORE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)^(?:\W*(?:score|points|grade|result)[\s:=\x22]+)?(\d[\d.e+-]*)(?:\s*/\s*100)?[\s%}]*$",
        )
    });
    SCORE.captures(line)?[1].parse().ok()
}

/// Looks for a rejection in one text. A verdict comes first or last, and a log may fill the rest.
fn rejection_in(text: &str) -> Option<Rejection> {
    if let Some(rejection) = sio2_rejection(text) {
        return Some(rejection);
    }
    let lines = lines_of(text);
    let in_testlib_words = lines
        .iter()
        .find(|line| line.to_lowercase().starts_with("wrong answer "));
    [in_testlib_words, lines.first(), lines.last()]
        .into_iter()
        .flatten()
        .find_map(|line| rejection_in_line(line))
}

/// A SIO2 checker prints three lines: `OK` or `WRONG`, a comment, and a percentage.
fn sio2_rejection(text: &str) -> Option<Rejection> {
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let fault = match lines[..] {
        ["WRONG", ..] => format!(
            "printed WRONG and exited with 0, as in the SIO2 protocol; for an SIO2 checker give \
             --protocol sio2, and otherwise {USE_EXIT_CODES}"
        ),
        ["OK", _, percent] if percent.parse().is_ok_and(|percent: f64| percent < 100.0) => format!(
            "printed OK and a percentage, as in the SIO2 protocol; for an SIO2 checker give \
             --protocol sio2, and otherwise make it print `partially correct ({percent})` on \
             standard error and exit with 7"
        ),
        _ => return None,
    };
    Some(Rejection {
        kind: RejectionKind::Verdict,
        line: lines.join("\n"),
        fault,
    })
}

fn rejection_in_line(line: &str) -> Option<Rejection> {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        let verdicts = r"(?:wa|(?:wrong|incorrect) (?:answer|output)|not (?:ok|correct|accepted))\b|(?:wrong|incorrect)\s*(?:$|[^\w\s])";
        pattern(&format!(
            r"(?i)^\W*(?:(?:verdict|result|status)\W+)?(?:(?<verdict>{verdicts})|(?:wrong|incorrect|rejected|fail|failed)\b)"
        ))
    });
    // A line such as `wrong: 2` or `failed tests: 0, passed: 1` counts something.
    static COUNT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)^\W*[a-z]+(?: [a-z]+)?[\s:=]+(\d+)\W*(?:$|[,;(/]|\s[a-z]+[:=])")
    });

    let found = |kind, fault| {
        Some(Rejection {
            kind,
            line: line.into(),
            fault,
        })
    };
    let lowercase = line.to_lowercase();
    if ["no", "false"].contains(&lowercase.trim_end_matches(['.', '!'])) {
        let fault = format!(
            "printed {line} but exited with 0, which accepts in the testlib protocol; {USE_EXIT_CODES}"
        );
        return found(RejectionKind::Word, fault);
    }
    if ["translate:wrong", "translate:partial"].contains(&line) {
        let fault = format!(
            "printed {line} and exited with 0, as in the CMS protocol; for a CMS checker give \
             --protocol cms, and otherwise {USE_EXIT_CODES}"
        );
        return found(RejectionKind::Verdict, fault);
    }
    if let Some(rest) = line.strip_prefix("points ")
        && let Some(Ok(points)) = rest.split(' ').next().map(str::parse)
    {
        let fault = "gave points but exited with 0, which accepts in the testlib protocol; make it \
                     exit with 7";
        return found(RejectionKind::Score(points), fault.into());
    }
    if let Some(score) = score_in(line) {
        // A bare number above 1 is too common to suggest a percentage.
        let is_labelled = line.parse::<f64>().is_err();
        if score < 1.0 || (is_labelled && score > 1.0 && score < 100.0) {
            return found(RejectionKind::Score(score), score_fault(score));
        }
        return None;
    }
    let words = WORDS.captures(line)?;
    let kind = match COUNT.captures(line) {
        Some(count) if &count[1] == "0" => return None,
        None if words.name("verdict").is_some() => RejectionKind::Verdict,
        _ => RejectionKind::Word,
    };
    let fault = format!(
        "reported a wrong output in words but exited with 0, which accepts in the testlib \
         protocol; {USE_EXIT_CODES}"
    );
    found(kind, fault)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_remedy_for_an_sio2_checker_is_its_protocol() {
        for text in ["WRONG\nline 3\n0", "OK\nslow\n40"] {
            let fault = rejection_in(text).unwrap().fault;
            assert!(fault.contains("give --protocol sio2"), "{fault}");
        }
    }

    #[test]
    fn verdicts_in_words_are_told_from_remarks() {
        let verdicts = "WA|Wrong Answer|wrong answer 1st numbers differ\nbye|WRONG\nline 3\n0|\
            OK\nslow\n40|NO|False|0|0.0\n|0.25\nOutput is partly right|log\nVerdict: WA|\
            [FAIL] line 2|Incorrect!|points 0.5|WA: 3 != 0|translate:wrong|Score: 0|score=40|\
            log\n0.0|failed: 2, passed: 1";
        for text in verdicts.split('|') {
            assert!(rejection_in(text).is_some(), "{text}");
        }
        let remarks = "|0 differences|no differences|OK|OK\nfine\n100|YES|True|wrong: 0|\
            failed tests: 0|1.0|42|warning: slow|wall time 3|nothing wrong|\
            log\nwrong turn\ncorrect|points checked|failed: 0, passed: 1|Score: 100|\
            translate:success";
        for text in remarks.split('|') {
            assert!(rejection_in(text).is_none(), "{text}");
        }
    }
}
