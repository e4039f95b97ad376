//! Writes a report as JSON, and reads it back.

use std::io::{self, BufReader, Write};
use std::path::Path;

use judge_base::error::{Error, Result};
use judge_base::text;

use crate::report::{Report, SCHEMA};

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
    let invalid = |error| {
        Error::input(format!(
            "{} is not a report of judge: {error}",
            text::path(path)
        ))
        .help("write one with --json")
    };
    // The schema is read first, so that a report of a later version gets a message that says so.
    let Header { schema } = serde_json::from_slice(&bytes).map_err(invalid)?;
    if schema != SCHEMA {
        return Err(Error::input(format!(
            "{} has schema {schema}, and this judge knows only {SCHEMA}",
            text::path(path)
        ))
        .help("upgrade judge"));
    }
    serde_json::from_slice(&bytes).map_err(invalid)
}
