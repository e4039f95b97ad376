//! Notices a checker that was written for another judge.
//!
//! In the testlib protocol, exit code 0 accepts. The checkers of many other judges always exit with 0, or take their
//! files in another order, so they would accept every output. Each such sign is a judge error that names the remedy.

use std::fs::File;
use std::io::Write;
use std::sync::atomic::Ordering;
use std::sync::{Arc, LazyLock};

use judge_base::error::Result;
use judge_base::text::read_start;
use judge_compare as compare;
use judge_compare::Rule;
use judge_model::problem::Protocol;
use judge_model::program::Role;
use judge_model::verdict::Verdict;
use regex_lite::Regex;

use super::case::CaseRun;
use super::checker::{CheckerRun, Examination};
use super::data::{self, CaseData};
use super::decide::CheckResult;
use crate::WorkerThread;
use crate::build::Program;

const USE_EXIT_CODES: &str = "make it exit with 0 for a right output and with 1 for a wrong one";
const SWAPPED: &str = "seems to take INPUT ANSWER OUTPUT, as on HUSTOJ; the testlib protocol gives INPUT OUTPUT ANSWER, \
    so swap its last two arguments";
/// No checker should accept both of these in place of every token of the answer.
const NONSENSE: [&str; 2] = ["-987654321", "987654321"];
const MAX_NONSENSE_SOURCE_BYTES: usize = 64 << 10;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// Whether a message has the line with which testlib accepts.
pub fn says_ok(stderr: &str) -> bool {
    stderr
        .lines()
        .any(|line| line == "ok" || line.starts_with("ok "))
}

/// Explains why an interactor or checker that exited with 0 cannot have meant to accept, going by its last words.
pub fn rejection_in_words(text: &str) -> Option<String> {
    static REJECTION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)^\W*((verdict|result|status)\W+)?(wrong|wa|incorrect|rejected|fail|failed|not (ok|correct|accepted))\b",
        )
    });
    // A count such as `wrong: 0` rejects nothing.
    static NONE_COUNTED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)^\W*[a-z]+( [a-z]+s)?\W+0\W*$"));
    let last = text.lines().rev().find(|line| !line.trim().is_empty())?;
    let is_rejection = (REJECTION.is_match(last) && !NONE_COUNTED.is_match(last))
        || text
            .lines()
            .any(|line| line.to_lowercase().starts_with("wrong answer "));
    if is_rejection {
        return Some(format!(
            "reported a wrong output in words but exited with 0, which accepts in the testlib protocol; {USE_EXIT_CODES}"
        ));
    }
    let points = last
        .strip_prefix("points ")
        .and_then(|rest| rest.split(' ').next()?.parse::<f64>().ok());
    points.map(|_| "gave points but exited with 0, which accepts in the testlib protocol; make it exit with 7".into())
}

/// Explains why a checker that exited with 0 cannot have meant to accept, going by its standard output.
pub fn rejection_on_stdout(stdout: &str) -> Option<String> {
    let lines: Vec<&str> = stdout.lines().map(str::trim).collect();
    let is_short_of_full =
        |percent: &str| percent.parse::<f64>().is_ok_and(|percent| percent < 100.0);
    match lines[..] {
        ["WRONG", ..] => Some(format!(
            "printed WRONG and exited with 0, as in the SIO2 protocol, which judge does not support; {USE_EXIT_CODES}"
        )),
        ["OK", _, percent] if is_short_of_full(percent) => Some(format!(
            "printed OK and a percentage, as in the SIO2 protocol, which judge does not support; make it print \
             `partially correct ({percent})` on standard error and exit with 7"
        )),
        [first, ..] if is_no(first) => Some(format!(
            "printed {first} but exited with 0, which accepts in the testlib protocol; {USE_EXIT_CODES}"
        )),
        _ => match printed_score(stdout) {
            Some(score) if (0.0..1.0).contains(&score) => Some(score_convention(score)),
            _ => rejection_in_words(stdout).or_else(|| rejection_in_words(lines.first()?)),
        },
    }
}

fn is_no(text: &str) -> bool {
    ["no", "false"].contains(&text.trim().to_lowercase().trim_end_matches(['.', '!']))
}

/// The number that a checker's standard output starts with, if it has the first line to itself.
fn printed_score(stdout: &str) -> Option<f64> {
    stdout.trim_start().lines().next()?.trim().parse().ok()
}

fn score_convention(score: f64) -> String {
    format!(
        "printed the score {score} and exited with 0, as in the CMS or SYZOJ protocol; for a CMS checker give \
         --protocol cms, and otherwise {USE_EXIT_CODES}"
    )
}

/// The main source of a checker without its comments, and with `argv` as the name of its arguments. One that uses
/// testlib needs no closer look, and gives nothing.
fn code_of(checker: &Program) -> String {
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s:/\*.*?\*/)|//.*|#.*"));
    static MAIN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\bmain\s*\([^,)]*,[^)]*?(\w+)[\s\[\]]*[,)]"));
    let source = checker
        .sources
        .as_ref()
        .and_then(|bundle| bundle.files.get(&bundle.main));
    let Some(source) =
        source.filter(|source| memchr::memmem::find(source, b"registerTestlibCmd").is_none())
    else {
        return String::new();
    };
    let code = COMMENT
        .replace_all(&String::from_utf8_lossy(source), "")
        .into_owned();
    match MAIN.captures(&code) {
        Some(main) => pattern(&format!(r"\b{}\[", &main[1]))
            .replace_all(&code, "argv[")
            .into_owned(),
        None => code,
    }
}

/// Whether the code takes its third argument for the solution's output, going by the name that it gives it.
fn reads_output_last(code: &str) -> bool {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| {
        let name = r"(user|usr|contestant|participant|student)\w*";
        pattern(&format!(
            r"(?i){name}\s*[=(][^;,\[\n]*arg[sv]\[3\]|argv\[3\][^\[\n]* as \w*{name}"
        ))
    });
    SIGN.is_match(code)
}

/// Names a convention whose files or arguments the code uses, and which testlib does not supply.
fn convention_in(code: &str) -> Option<String> {
    static LEMON: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)arg[sv]\[[56]\]|paramstr\([56]\)|registerLemonChecker"));
    let only_defines = code.lines().any(|line| line.starts_with("def check"))
        && !code.contains("argv")
        && !code.contains("argparse");
    let judge = if LEMON.is_match(code) {
        "Lemon, which reads a score from a file"
    } else if code.contains("\"user_out\"") || code.contains("'user_out'") {
        "SYZOJ, which puts the output in the file user_out"
    } else if only_defines {
        "DMOJ, which calls a function `check`"
    } else {
        return None;
    };
    Some(format!(
        "seems to be written for {judge}; the testlib protocol calls it as `checker INPUT OUTPUT ANSWER`, so read \
         those files and {USE_EXIT_CODES}"
    ))
}

/// A file in the shape of the answer, with `token` in place of each of its tokens.
fn nonsense(worker: &WorkerThread<'_>, answer: &File, token: &str) -> Result<File> {
    let (start, _) = read_start(answer, MAX_NONSENSE_SOURCE_BYTES)?;
    let mut text = String::new();
    for line in String::from_utf8_lossy(&start).lines() {
        text += &vec![token; line.split_whitespace().count()].join(" ");
        text.push('\n');
    }
    let mut file = worker.empty_file()?;
    file.write_all(if text.trim().is_empty() { token } else { &text }.as_bytes())?;
    Ok(file)
}

impl CaseRun<'_> {
    /// Has the checker examine an output, and makes sure that it means what the protocol takes it to mean.
    pub(super) fn ask_checker(
        &self,
        worker: &WorkerThread<'_>,
        checker: &Arc<Program>,
        output: &File,
    ) -> Result<CheckResult> {
        let examine = |data: &CaseData, output: &File| {
            CheckerRun::new(
                worker,
                Role::Checker,
                checker,
                &self.jury.rules,
                self.settings,
                data,
            )?
            .examine(output)
        };
        let examination = examine(self.data, output)?;
        let rules = &self.jury.rules;
        if rules.protocol != Protocol::Testlib
            || rules.verdict_from_message
            || says_ok(&examination.stderr)
        {
            return Ok(examination.check_result);
        }
        let code = || code_of(checker);
        let fault = match examination.check_result.verdict {
            Verdict::Ac => self.doubt_acceptance(worker, checker, output, &examination, examine)?,
            // A checker that fails to find its files rejects everything, or crashes.
            Verdict::Wa | Verdict::Je => match convention_in(&code()) {
                None if examination.check_result.verdict == Verdict::Wa
                    && reads_output_last(&code()) =>
                {
                    Some(SWAPPED.into())
                }
                Some(fault)
                    if examine(self.data, &self.answer(worker)?)?
                        .check_result
                        .verdict
                        != Verdict::Ac =>
                {
                    Some(fault)
                }
                _ => None,
            },
            _ => None,
        };
        Ok(fault.map_or(examination.check_result, |fault| {
            CheckResult::new(Verdict::Je, format!("the checker {fault}"))
        }))
    }

    fn answer(&self, worker: &WorkerThread<'_>) -> Result<File> {
        data::private_copy(worker.backend(), &self.data.answer, self.data.is_raw)
    }

    /// Explains why exit code 0 does not show that this output is right. Until the checker has once rejected
    /// nonsense, it is tried on some whenever it accepts an output that is not the answer.
    fn doubt_acceptance(
        &self,
        worker: &WorkerThread<'_>,
        checker: &Program,
        output: &File,
        accepted: &Examination,
        examine: impl Fn(&CaseData, &File) -> Result<Examination>,
    ) -> Result<Option<String>> {
        if is_no(&accepted.stderr) {
            return Ok(Some(format!(
                "printed {} but exited with 0; {USE_EXIT_CODES}",
                accepted.stderr.trim()
            )));
        }
        let full_score =
            printed_score(&accepted.stdout).filter(|score| [1.0, 100.0].contains(score));
        if full_score.is_none() && self.jury.has_rejected_nonsense.load(Ordering::Relaxed) {
            return Ok(None);
        }
        if compare::compare(Rule::default(), output, &self.data.answer, self.data.is_raw)?.is_none()
        {
            return Ok(None);
        }
        // A CMS checker has taken the answer for the output, so its full score says nothing.
        if let Some(score) = full_score {
            return Ok(Some(score_convention(score)));
        }
        let (answer, code) = (self.answer(worker)?, code_of(checker));
        if reads_output_last(&code) {
            return Ok(Some(SWAPPED.into()));
        }
        let (mut rejects_as_answer, mut reactions) = (true, Vec::new());
        for token in NONSENSE {
            let nonsense = nonsense(worker, &answer, token)?;
            let reaction = examine(self.data, &nonsense)?;
            if reaction.has_exited_with_zero {
                reactions.push(reaction);
                let mut swapped = CaseData::new(self.data.input.try_clone()?, nonsense, true)?;
                swapped.attachments.clone_from(&self.data.attachments);
                rejects_as_answer &=
                    examine(&swapped, &answer)?.check_result.verdict != Verdict::Ac;
            } else if reaction.check_result.verdict == Verdict::Je {
                // A crash does not show how the checker reports a wrong output.
                rejects_as_answer = false;
            } else {
                reactions.clear();
                break;
            }
        }
        if reactions.is_empty() {
            self.jury
                .has_rejected_nonsense
                .store(true, Ordering::Relaxed);
            return Ok(None);
        }
        if let Some(fault) = convention_in(&code) {
            return Ok(Some(fault));
        }
        let approval = examine(self.data, &answer)?;
        let approves = |other: &Examination| {
            (&other.stdout, &other.stderr) == (&approval.stdout, &approval.stderr)
        };
        if !reactions.iter().all(approves) {
            let fault = format!(
                "exits with 0 even for nonsense, so it seems to give its verdict in words, which the testlib \
                 protocol does not read; {USE_EXIT_CODES}"
            );
            return Ok(if approves(accepted) {
                None
            } else {
                Some(fault)
            });
        }
        Ok(rejects_as_answer.then(|| {
            format!("accepts nonsense as the output but not as the answer, so it {SWAPPED}")
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn verdicts_in_words_are_told_from_remarks() {
        let verdicts = "WA|Wrong Answer|wrong answer 1st numbers differ\nbye|WRONG\nline 3\n0|OK\nslow\n40|NO|False|\
            0|0.0\n|0.25\nOutput is partly right|log\nVerdict: WA|[FAIL] line 2|Incorrect!|points 0.5|WA: 3 != 0";
        for text in verdicts.split('|') {
            assert!(rejection_on_stdout(text).is_some(), "{text}");
        }
        let remarks = "|0 differences|no differences|OK|OK\nfine\n100|YES|True|wrong: 0|failed tests: 0|1.0|42|\
            warning: slow|wall time 3|nothing wrong|log\nwrong turn\ncorrect|points checked";
        for text in remarks.split('|') {
            assert_eq!(rejection_on_stdout(text), None, "{text}");
        }
    }
}
