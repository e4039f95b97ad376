//! Reads the result of a CMS checker, which prints a share of the points and always exits with 0.

use judge_model::problem::CaseSettings;

use super::{Reading, result_of_share};
use crate::judging::decide::CheckResult;

/// Reads the exit code and the standard output. `said` is standard error on one line.
pub fn read(code: i32, stdout: &str, said: &str, settings: &CaseSettings) -> Reading {
    if code != 0 {
        return Err(format!(
            "exited with code {code}, where the CMS protocol knows only 0"
        ));
    }
    // The testlib of TPS reports its own failure as a score of 0, with these words.
    if said.starts_with("Judge Failure") {
        return Err("reported a failure of the jury".into());
    }
    let first_line = stdout.lines().next().unwrap_or_default();
    let Ok(share @ 0.0..=1.0) = first_line.trim().parse::<f64>() else {
        return Err(
            "did not print a number from 0 to 1 on its first line, as the CMS protocol demands"
                .into(),
        );
    };
    let message = match said {
        "translate:success" => "the output is correct",
        "translate:wrong" => "the output is not correct",
        "translate:partial" => "the output is partly correct",
        other => other,
    };
    Ok(CheckResult {
        message: message.into(),
        ..result_of_share(share, settings.max_score)
    })
}
