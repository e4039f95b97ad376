//! Calls and reads a Lemon checker. It is told the full score, and writes its points and its message
//! to two files.

use std::path::Path;

use judge_base::text::read_start;
use judge_model::problem::CaseSettings;
use judge_sandbox::ScratchFolder;

use super::{Reading, result_of_share};
use crate::judging::decide::CheckResult;
use crate::judging::one_line;

const SCORE: &str = "score";
const MESSAGE: &str = "message";
/// The most that is read of either file.
const MAX_BYTES: usize = 4096;

/// Lemon counts in whole points. A case that is worth anything else is checked out of 100.
fn full_score(settings: &CaseSettings) -> f64 {
    let points = settings.max_score;
    if points >= 1.0 && points.fract() == 0.0 {
        points
    } else {
        100.0
    }
}

/// Returns the arguments that follow the input, the output and the answer.
pub fn arguments(settings: &CaseSettings) -> [String; 3] {
    [
        full_score(settings).to_string(),
        SCORE.into(),
        MESSAGE.into(),
    ]
}

/// Reads the exit code and the two files.
pub fn read(code: i32, scratch: &dyn ScratchFolder, settings: &CaseSettings) -> Reading {
    if code != 0 {
        return Err(format!(
            "exited with code {code}, where the Lemon protocol knows only 0"
        ));
    }
    let text = |name: &str| {
        Some(one_line(
            &read_start(&scratch.open(Path::new(name))?, MAX_BYTES)
                .ok()?
                .0,
        ))
    };
    let points = text(SCORE).and_then(|text| text.split(' ').next()?.parse::<f64>().ok());
    let Some(points @ 0.0..) = points else {
        return Err("wrote no points to the file that its fifth argument names".into());
    };
    Ok(CheckResult {
        message: text(MESSAGE).unwrap_or_default(),
        ..result_of_share(points / full_score(settings), settings.max_score)
    })
}
