//! What the legacy format's folders, and DOMjudge's tags in a source, ask of a submission.

use std::path::Path;

use judge_base::error::Result;
use judge_model::problem::{Expected, Problem, Requirement};
use judge_model::verdict::Verdict::{self, Ac, Ce, Mle, Ole, Re, Tle, Wa};

use super::manifest::Manifest;
use crate::package::Package;

const TAG: &str = "@EXPECTED_RESULTS@:";
const MAX_BYTES: u64 = 4 << 20;

/// As in problemtools, only the verdict of the whole counts. Running out of memory is a run-time error.
pub fn legacy(folder: &str, manifest: &Manifest, problem: &Problem) -> Option<Expected> {
    let forgives = problem
        .scoring
        .groups
        .iter()
        .any(|group| group.is_lenient() || group.is_ignored);
    let (label, verdicts, is_complete) = match folder {
        "accepted" if !manifest.is_scoring && !forgives => return Some(Expected::verdict(Ac)),
        "accepted" => (folder, vec![Ac], Some(true)),
        "partially_accepted" => (folder, vec![Ac], Some(false)),
        "wrong_answer" => ("WA", vec![Wa], None),
        "time_limit_exceeded" => ("TLE", vec![Tle], None),
        "run_time_error" => ("RE", vec![Re, Mle], None),
        _ => return None,
    };
    let grace =
        (!["accepted", "time_limit_exceeded"].contains(&folder)).then_some(manifest.time_margin);
    Some(Expected {
        is_complete,
        grace,
        ..Expected::new(label, vec![Requirement::GroupVerdict(verdicts)])
    })
}

/// What a tag in the submission allows. `None` if it has none, or one that only a person can check.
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
    let small = files
        .iter()
        .filter(|file| file.metadata().is_ok_and(|file| file.len() <= MAX_BYTES));
    let texts = small
        .flat_map(std::fs::read)
        .map(|bytes| String::from_utf8_lossy(&bytes).to_uppercase());
    let line = texts
        .filter_map(|text| Some(text.split_once(TAG)?.1.lines().next()?.to_owned()))
        .next();
    Ok(line.and_then(|line| {
        let names = line
            .split(',')
            .filter_map(|name| name.split_whitespace().next());
        let mut verdicts: Vec<Verdict> = names.map(verdict_named).collect::<Option<_>>()?;
        verdicts.dedup();
        let label = verdicts
            .iter()
            .map(|verdict| verdict.code())
            .collect::<Vec<_>>()
            .join(" or ");
        verdicts.extend(verdicts.contains(&Re).then_some(Mle));
        (!verdicts.is_empty()).then(|| Expected::new(&label, vec![Requirement::Verdict(verdicts)]))
    }))
}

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
