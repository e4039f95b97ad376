//! Tells what is expected of a submission from the legacy format's folder names, or from DOMjudge's
//! tag in its source.

use std::path::Path;

use judge_base::error::Result;
use judge_model::problem::{Expected, Problem, Requirement};
use judge_model::verdict::Verdict::{self, Ac, Ce, Mle, Ole, Re, Tle, Wa};

use super::manifest::Manifest;
use crate::shared::package::Package;

/// The text that DOMjudge looks for in a source. The allowed verdicts follow it on the same line.
const TAG: &str = "@EXPECTED_RESULTS@:";
/// The size of the largest file that is searched for the tag.
const MAX_BYTES: u64 = 4 << 20;

/// What the legacy format expects of the submissions in a folder, or `None` if the folder's name
/// means nothing.
///
/// As in problemtools, only the verdict of the whole problem counts, and running out of memory is a
/// run-time error.
pub fn legacy(folder: &str, manifest: &Manifest, problem: &Problem) -> Option<Expected> {
    let forgives_failures = problem
        .scoring
        .groups
        .iter()
        .any(|group| group.is_lenient() || group.is_ignored);
    let (label, verdicts, is_complete) = match folder {
        "accepted" if !manifest.is_scoring && !forgives_failures => {
            return Some(Expected::verdict(Ac));
        }
        "accepted" => (folder, vec![Ac], Some(true)),
        "partially_accepted" => (folder, vec![Ac], Some(false)),
        "wrong_answer" => ("WA", vec![Wa], None),
        "time_limit_exceeded" => ("TLE", vec![Tle], None),
        "run_time_error" => ("RE", vec![Re, Mle], None),
        _ => return None,
    };
    let grace = match folder {
        "accepted" | "time_limit_exceeded" => None,
        _ => Some(manifest.time_margin),
    };
    Some(Expected {
        is_complete,
        grace,
        ..Expected::new(label, vec![Requirement::GroupVerdict(verdicts)])
    })
}

/// What the tag in a submission expects. Returns `None` if it has no tag, or one that only a person
/// can check.
pub fn tagged(package: &Package<'_>, path: &Path) -> Result<Option<Expected>> {
    let files: Vec<_> = if path.is_dir() {
        package
            .files_under(path)?
            .into_iter()
            .map(|(_, real)| real)
            .collect()
    } else {
        vec![package.file(path)?]
    };
    let line = files.iter().find_map(|file| tag_line(file));
    Ok(line.and_then(|line| parse_tag(&line)))
}

/// The rest of the line after the first tag in a file, in upper case.
fn tag_line(file: &Path) -> Option<String> {
    if file.metadata().ok()?.len() > MAX_BYTES {
        return None;
    }
    let text = String::from_utf8_lossy(&std::fs::read(file).ok()?).to_uppercase();
    let (_, rest) = text.split_once(TAG)?;
    rest.lines().next().map(str::to_owned)
}

/// Reads a list of verdicts such as `CORRECT, TIMELIMIT`. Returns `None` if it is empty or has an
/// unknown name.
fn parse_tag(line: &str) -> Option<Expected> {
    let names = line
        .split(',')
        .filter_map(|name| name.split_whitespace().next());
    let mut verdicts: Vec<Verdict> = names.map(verdict_named).collect::<Option<_>>()?;
    if verdicts.is_empty() {
        return None;
    }
    verdicts.dedup();
    let codes: Vec<_> = verdicts.iter().map(|verdict| verdict.code()).collect();
    let label = codes.join(" or ");
    if verdicts.contains(&Re) {
        verdicts.push(Mle);
    }
    Some(Expected::new(&label, vec![Requirement::Verdict(verdicts)]))
}

/// The verdict that DOMjudge means by a name. The end of a block comment may follow the name.
fn verdict_named(name: &str) -> Option<Verdict> {
    Some(
        match name.trim_end_matches(['*', '/']).replace('_', "-").as_str() {
            "ACCEPTED" | "CORRECT" => Ac,
            "WRONG-ANSWER" | "NO-OUTPUT" => Wa,
            "TIME-LIMIT-EXCEEDED" | "TIMELIMIT" => Tle,
            "RUN-TIME-ERROR" | "RUN-ERROR" => Re,
            "COMPILER-ERROR" => Ce,
            "OUTPUT-LIMIT" => Ole,
            _ => return None,
        },
    )
}
