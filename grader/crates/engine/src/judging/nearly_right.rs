//! Notices a failed run whose output has the answer all the same. It changes no verdict.

use std::collections::HashSet;
use std::fs::File;
use std::sync::LazyLock;

use judge_base::error::Result;
use judge_base::patterns::pattern;
use judge_base::text::{SMALL_BYTES, read_start};
use judge_model::verdict::Verdict;
use judge_sandbox::RunResult;
use regex_lite::Regex;

use super::{CaseRun, PassResult};

/// The largest output that is examined. Prompts can make it far longer than its answer.
const MAX_OUTPUT_BYTES: usize = 64 << 10;

impl CaseRun<'_> {
    /// Marks a wrong answer or a crash whose output has the answer. The message of such a crash
    /// says so too.
    pub(super) fn notice_answer(&self, pass: &mut PassResult) -> Result<()> {
        let result = &mut pass.check_result;
        let has_crashed = result.verdict == Verdict::Re && pass.run.kill_reason.is_none();
        let is_wanted = has_crashed || result.verdict == Verdict::Wa;
        let Some(file) = pass.output.as_ref().filter(|_| is_wanted) else {
            return Ok(());
        };
        let (Some(output), Some(answer)) = (
            short_text(file, MAX_OUTPUT_BYTES)?,
            short_text(&self.data.answer, SMALL_BYTES)?,
        ) else {
            return Ok(());
        };
        let is_right = has_crashed && self.compare(file)?.verdict == Verdict::Ac;
        result.has_answer = is_right || has_answer(&output, &answer);
        if has_crashed && result.has_answer {
            let state = if is_right {
                "was right"
            } else {
                "has the answer"
            };
            result.message += &format!("; the output {state}, but the program ended badly");
            if let Some(cause) = self.cause_of_bad_end(&pass.run) {
                result.message += &format!(": {cause}");
            }
        }
        Ok(())
    }

    fn cause_of_bad_end(&self, run: &RunResult) -> Option<&'static str> {
        static VOID_MAIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bvoid\s+main\s*\("));
        if run.stderr.text().contains("\nEOFError") {
            return Some("it asked for more input after the last line");
        }
        let (language, sources) = (
            self.program.language.as_ref()?,
            self.program.sources.as_ref()?,
        );
        let mut files = sources.files.values();
        let has_void_main = language.is("c")
            && run.exit.crash().is_none()
            && files.any(|code| VOID_MAIN.is_match(&language.without_comments(code)));
        has_void_main.then_some("`void main` leaves the exit code to chance, so write `int main`")
    }
}

/// Returns the text of a file, unless it is blank or too long.
fn short_text(file: &File, max_bytes: usize) -> Result<Option<String>> {
    let (start, size) = read_start(file, max_bytes)?;
    let is_wanted = size <= max_bytes as u64 && !start.trim_ascii().is_empty();
    Ok(is_wanted.then(|| String::from_utf8_lossy(&start).into_owned()))
}

/// Returns whether an output is the answer but for letter case, spacing, prompts and labels.
fn has_answer(output: &str, answer: &str) -> bool {
    let (output, answer) = (output.to_lowercase(), answer.to_lowercase());
    let (output, answer) = (lines_of(&output), lines_of(&answer));
    if output.concat() == answer.concat() {
        return true;
    }
    let answer_lines: HashSet<_> = answer.iter().collect();
    // Beside an answer of words alone, any other words may be a second answer.
    let is_numeric = answer.iter().flatten().any(|token| is_number(token));
    let mut wanted = answer.iter().peekable();
    for line in &output {
        let is_talk = || {
            let has_number = line.iter().any(|token| is_number(token));
            ((!has_number && is_numeric) || ends_in_prompt(line)) && !answer_lines.contains(line)
        };
        if wanted.next_if(|next| has_line(line, next)).is_none() && !is_talk() {
            return false;
        }
    }
    wanted.next().is_none()
}

/// Returns whether a line of output holds a line of the answer. Words may stand before a number,
/// but only a prompt may stand before a word: `not prime` does not have the answer `prime`.
fn has_line(line: &[&str], wanted: &[&str]) -> bool {
    let first_number = line.iter().position(|token| is_number(token));
    let last_number = line.iter().rposition(|token| is_number(token));
    (0..line.len()).any(|start| {
        (start == 0 || ends_in_prompt(&line[..start]) || first_number == Some(start))
            && last_number < Some(start + wanted.len())
            && line[start..].starts_with(wanted)
    })
}

/// Splits each line that is not blank into numbers, words and single signs.
fn lines_of(text: &str) -> Vec<Vec<&str>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"-?\d+(?:\.\d+)?|[a-z]+|\S"));
    let tokens = |line| Vec::from_iter(TOKEN.find_iter(line).map(|token| token.as_str()));
    let lines = text.lines().map(tokens);
    lines.filter(|line| !line.is_empty()).collect()
}

fn is_number(token: &str) -> bool {
    token.ends_with(|c: char| c.is_ascii_digit())
}

fn ends_in_prompt(tokens: &[&str]) -> bool {
    matches!(tokens.last(), Some(&(":" | "?" | ">" | "=")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_form_may_differ() {
        let marks = "Average: 60.00\nHighest: 70\n";
        for (output, answer, expected) in [
            ("How many? Mark 1: Average: 60.00\nHighest: 70", marks, true),
            (
                "Welcome!\naverage:60.00\nHIGHEST:70\nPress Enter",
                marks,
                true,
            ),
            ("Enter 2 numbers:\nThe sum is 3.", "3", true),
            ("1\n2", "1 2", true),
            ("Average: 60.00\nHighest: 700", marks, false),
            ("Average: 60.00", marks, false),
            ("-3", "3", false),
            ("12", "1 2", false),
            ("1 2 3", "3", false),
            ("3 4", "3", false),
            ("2\n3", "3", false),
            ("not prime", "prime", false),
            ("YES\nNO", "YES", false),
            ("A number?\nYES", "YES", true),
            ("no\nyes\nno", "yes\nno", false),
        ] {
            assert_eq!(has_answer(output, answer), expected, "{output}");
        }
    }
}
