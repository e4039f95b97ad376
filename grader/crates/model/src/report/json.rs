//! Writes a report as JSON, and reads it back.

use std::fmt::Display;
use std::io::{self, BufReader, Write};
use std::path::Path;

use judge_base::error::{Error, Result};
use judge_base::text;

use crate::report::{Report, SCHEMA};

/// The most samples or mutants that a report may count. Sums and products of such counts cannot
/// overflow, and a loop over them ends soon.
const MAX_COUNT: usize = 100_000_000;

/// Writes a report as indented JSON that ends with a newline.
pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, report)?;
    writeln!(out)
}

/// Reads a report from a file. The file may have been saved with a BOM or as UTF-16, as some shells
/// do.
pub fn read(path: &Path) -> Result<Report> {
    #[derive(serde::Deserialize)]
    struct Header {
        schema: u32,
    }
    let mut bytes = Vec::new();
    let file = fs_err::File::open(path).map_err(Error::input)?;
    io::copy(&mut BufReader::new(text::cleaned(file)), &mut bytes).map_err(Error::input)?;
    let invalid = |error: &dyn Display| {
        Error::input(format!(
            "{} is not a report of judge: {error}",
            text::path(path)
        ))
        .help("write one with --json")
    };
    // The schema is read first, so that a report of a later version gets a message that says so.
    let Header { schema } = serde_json::from_slice(&bytes).map_err(|error| invalid(&error))?;
    if schema != SCHEMA {
        return Err(Error::input(format!(
            "{} has schema {schema}, and this judge knows only {SCHEMA}",
            text::path(path)
        ))
        .help("upgrade judge"));
    }
    let report = serde_json::from_slice(&bytes).map_err(|error| invalid(&error))?;
    match impossible_field(&report) {
        Some(field) => Err(invalid(&format!("the numbers in `{field}` are impossible"))),
        None => Ok(report),
    }
}

/// Returns a field whose counts or indexes judge cannot have written, if there is one.
fn impossible_field(report: &Report) -> Option<&'static str> {
    fn are_too_many(counts: impl IntoIterator<Item = usize>) -> bool {
        counts.into_iter().fold(0, usize::saturating_add) > MAX_COUNT
    }
    if let Some(evaluation) = &report.evaluation {
        let mut tasks = evaluation.tasks.iter();
        if are_too_many(evaluation.verdicts.values().copied())
            || are_too_many([evaluation.run])
            || are_too_many(tasks.clone().map(|task| task.samples))
            || tasks.any(|task| {
                task.judged > task.samples
                    || task.passed.max(task.base_passed.unwrap_or(0)) > task.judged
            })
        {
            return Some("evaluation");
        }
    }
    if let Some(audit) = &report.audit
        && are_too_many([audit.mutants.killed, audit.mutants.broken])
    {
        return Some("audit");
    }
    let clusters = report.evidence.as_ref().map_or(0, |it| it.clusters.len());
    let mut pairs = report.pairs.iter().flatten();
    pairs
        .any(|pair| pair.cluster >= Some(clusters))
        .then_some("pairs")
}
