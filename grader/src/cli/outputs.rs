//! The flags that say where a report goes, and its delivery there.

use std::path::{Path, PathBuf};

use clap::Args;

use super::Status;
use crate::error::{Error, Result};
use crate::render::terminal::{self, Repeat};
use crate::render::{csv, github, html, json, junit};
use crate::report::Report;
use crate::{output, text};

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Reports (`-` is standard output)")]
pub struct Outputs {
    /// List every case
    #[arg(short, long)]
    verbose: bool,
    /// Write the report as JSON
    #[arg(long, value_name = "PATH")]
    json: Option<PathBuf>,
    /// Write it as JUnit XML
    #[arg(long, value_name = "PATH")]
    junit: Option<PathBuf>,
    /// Write it as one self-contained web page
    #[arg(long, value_name = "PATH")]
    html: Option<PathBuf>,
    /// Write the scores as CSV, for a spreadsheet
    #[arg(long, value_name = "PATH")]
    csv: Option<PathBuf>,
}

struct Format {
    flag: &'static str,
    extension: &'static str,
    /// How every such report begins.
    start: &'static str,
    write: fn(&Report, &mut dyn std::io::Write) -> std::io::Result<()>,
}

impl Format {
    /// `judge run maze --json sol.cpp` takes the flag for a switch, and must not cost the source.
    fn may_replace(&self, path: &Path) -> bool {
        let is_named_so = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(self.extension));
        !output::has_content(path) || is_named_so || text::starts_with(path, self.start.as_bytes())
    }
}

impl Outputs {
    fn wanted(&self) -> impl Iterator<Item = (&Path, Format)> {
        let formats = [
            (&self.json, Format { flag: "json", extension: "json", start: "{\n  \"schema\"", write: json::write }),
            (&self.junit, Format { flag: "junit", extension: "xml", start: "<?xml", write: junit::write }),
            (&self.html, Format { flag: "html", extension: "html", start: "<!DOCTYPE", write: html::write }),
            (&self.csv, Format { flag: "csv", extension: "csv", start: "\u{feff}\"", write: csv::write }),
        ];
        formats.into_iter().filter_map(|(path, format)| Some((path.as_deref()?, format)))
    }

    pub fn prepare(&self) -> Result<()> {
        let paths: Vec<&Path> = self.wanted().map(|(path, _)| path).collect();
        if let Some((_, path)) = paths.iter().enumerate().find(|(index, path)| paths[..*index].contains(path)) {
            return Err(Error::input(format!("two reports cannot both go to `{}`", path.display())));
        }
        if let Some((path, Format { flag, .. })) = self.wanted().find(|(path, format)| !format.may_replace(path)) {
            return Err(Error::input(format!("--{flag} would overwrite {}, which is no such report", path.display()))
                .remedy(format!("--{flag} takes the path to write, or `-` for standard output")));
        }
        paths.into_iter().try_for_each(output::prepare)
    }

    /// A failing run that replaced its baseline would let the next one pass.
    pub fn spare(&self, baseline: Option<&Path>) -> Result<()> {
        let baseline = baseline.and_then(|path| path.canonicalize().ok());
        if baseline.is_some() && self.wanted().any(|(path, _)| path.canonicalize().ok() == baseline) {
            return Err(Error::input("a report would overwrite the baseline")
                .remedy("write it elsewhere, and move it there once it has passed"));
        }
        Ok(())
    }

    /// Shows the report to the user, writes each format that was asked for, and says how the command ends.
    pub fn deliver(&self, report: &Report, repeat: Repeat<'_>) -> Result<Status> {
        let mut screen = terminal::draw(report, self.verbose, repeat);
        if github::is_present() {
            screen = github::annotate(report, &screen);
            github::write_summary(report)?;
        }
        terminal::print(&screen, self.wanted().any(|(path, _)| output::is_stdout(path)))?;
        self.wanted().try_for_each(|(path, format)| output::write(path, |out| (format.write)(report, out)))?;
        Ok(Status::of(report))
    }
}
