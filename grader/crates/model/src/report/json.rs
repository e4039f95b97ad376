//! The JSON report.

use std::io::{self, BufReader, Write};
use std::path::Path;

use judge_base::error::{Error, Result};
use judge_base::text;

use crate::report::{Report, SCHEMA};

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, report)?;
    writeln!(out)
}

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
    match serde_json::from_slice::<Header>(&bytes)
        .map_err(invalid)?
        .schema
    {
        SCHEMA => serde_json::from_slice(&bytes).map_err(invalid),
        schema => Err(Error::input(format!(
            "{} has schema {schema}, and this judge knows only {SCHEMA}",
            text::path(path)
        ))
        .help("upgrade judge")),
    }
}
