//! Calls and reads the tools of AtCoder's heuristic contests, which print `Score = N`.
//!
//! The checker is `vis IN OUT`. The interactor is `tester COMMAND... < IN > OUT`, which starts the
//! solution as its own child. A solution that ran there could read the input and print a score of
//! its own. So the tester's child is only a bridge to the solution, which has its own sandbox.

use judge_model::verdict::Verdict;

use super::{Reading, finite, has_crashed};
use crate::judging::decide::CheckResult;
use crate::judging::one_line;

/// The words that come before the tester's own command. They give it the files `input` and
/// `output`, and keep the solution's output for the bridge as descriptor 3.
///
/// The replies go through a named pipe, so that the solution sees their end as soon as the tester
/// closes them. The tester's last reply may still be on its way when it exits. So the script waits
/// for the bridge, which holds descriptor 4 until it has passed that on, and then for its own
/// `cat`.
pub const TESTER_WRAPPER: [&str; 4] = [
    "/bin/sh",
    "-c",
    r#"mkfifo replies || exit 126
cat replies &
exec 3<&0 >/dev/null
code=$("$@" 4>&1 <input >output; echo $?)
if [ "$code" = 0 ] && [ -e bridged ]; then wait; fi
exit "$code""#,
    "sh",
];

/// The tester's arguments, which are the command of the bridge. It closes the spare copies of its
/// pipes that a tester may leave open, because they would hide the end of the solution's output.
pub const BRIDGE: [&str; 3] = [
    "/bin/sh",
    "-c",
    "exec 2>/dev/null 5<&0 6>replies 7>&- 8>&- 9>&-; : >bridged
cat <&5 >&6 & exec cat <&3 4>&- 5<&- 6>&-",
];

/// The exit code of a Rust program that has panicked.
const PANIC: i32 = 101;

/// Returns the number of a line that is `Score = N`.
fn score_of(line: &str) -> Option<f64> {
    let (word, number) = line.split_once('=')?;
    let is_score = word.trim().eq_ignore_ascii_case("score");
    number.trim().parse().ok().filter(|_| is_score)
}

/// Returns the last score on standard output, or else the last on standard error. A 0 there counts
/// in any case, because the other line may only quote the solution.
pub fn score_in(stdout: &str, stderr: &str) -> Option<f64> {
    let [printed, logged] = [stdout, stderr].map(|text| text.lines().rev().find_map(score_of));
    logged.filter(|&score| score == 0.0).or(printed).or(logged)
}

/// Reads the score. The tools report an invalid output with a message and a score of 0. Some of
/// them panic or exit with 1 instead, if they cannot parse it.
pub fn read(code: i32, stdout: &str, stderr: &str) -> Reading {
    let lines = stdout.lines().chain(stderr.lines());
    let remarks = Vec::from_iter(lines.filter(|line| score_of(line).is_none()));
    let rejection = |otherwise: &str| {
        let said = one_line(remarks.join("\n").as_bytes());
        let message = if said.is_empty() { otherwise } else { &said };
        Ok(CheckResult::new(Verdict::Wa, message))
    };
    match (code, score_in(stdout, stderr)) {
        (_, Some(0.0)) => rejection("Score = 0, which stands for an invalid output"),
        (0, Some(score)) => finite(score).map(CheckResult::accepted),
        (0, None) => Err("did not print a line `Score = N`, as AtCoder's tools do".into()),
        (1, _) if has_crashed(stderr) => Err("crashed".into()),
        (1 | PANIC, _) => rejection(&format!(
            "the tool exited with code {code}, and gave no score"
        )),
        _ => Err(format!(
            "exited with code {code}, which AtCoder's tools do not use"
        )),
    }
}
