//! The flags that say where a report goes, and its delivery there.

use std::path::{Path, PathBuf};

use clap::Args;
use judge_base::error::{Error, Result};
use judge_base::{output, text};
use judge_model::report::{Report, json};

use super::Status;
use crate::render::github::{self, Escapes};
use crate::render::terminal::{self, Repeat};
use crate::render::{csv, html, junit};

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
    escapes: Escapes,
    write: fn(&Report, &mut dyn std::io::Write) -> std::io::Result<()>,
}

impl Format {
    /// `judge run maze --json sol.cpp` takes the flag for a switch, and must not cost the source.
    fn may_replace(&self, path: &Path) -> bool {
        let is_named_so = path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case(self.extension));
        !output::has_content(path) || is_named_so || text::starts_with(path, self.start.as_bytes())
    }

    /// The report of an interrupted run goes beside an earlier one, which may hold marks that it lacks.
    fn save(&self, report: &Report, path: &Path) -> Result<()> {
        let write = |path: &Path| output::write(path, |out| (self.write)(report, out));
        if output::is_stream(path) && github::is_present() {
            let mut bytes = Vec::new();
            (self.write)(report, &mut bytes)?;
            if output::is_stdout(path) {
                return output::write(path, |out| {
                    out.write_all(&github::defuse_data(&bytes, self.escapes))
                });
            }
            let text = String::from_utf8_lossy(&bytes);
            return output::write(path, |out| {
                out.write_all(github::defuse(&text, self.escapes).as_bytes())
            });
        }
        if !report.incomplete || !output::has_content(path) {
            return write(path);
        }
        let beside = path.with_extension(format!("incomplete.{}", self.extension));
        write(&beside)?;
        let (path, beside) = (text::path(path), text::path(&beside));
        terminal::warn(format!(
            "{path} was left as it is, and the incomplete report is in {beside}"
        ));
        Ok(())
    }
}

impl Outputs {
    fn wanted(&self) -> impl Iterator<Item = (&Path, Format)> {
        let formats = [
            (
                &self.json,
                Format {
                    flag: "json",
                    extension: "json",
                    start: "{\n  \"schema\"",
                    escapes: Escapes::JSON,
                    write: json::write,
                },
            ),
            (
                &self.junit,
                Format {
                    flag: "junit",
                    extension: "xml",
                    start: "<?xml",
                    escapes: Escapes::MARKUP,
                    write: junit::write,
                },
            ),
            (
                &self.html,
                Format {
                    flag: "html",
                    extension: "html",
                    start: "<!DOCTYPE",
                    escapes: Escapes::MARKUP,
                    write: html::write,
                },
            ),
            (
                &self.csv,
                Format {
                    flag: "csv",
                    extension: "csv",
                    start: "\u{feff}\"",
                    escapes: Escapes::TEXT,
                    write: csv::write,
                },
            ),
        ];
        formats
            .into_iter()
            .filter_map(|(path, format)| Some((path.as_deref()?, format)))
    }

    pub fn prepare(&self) -> Result<()> {
        let paths: Vec<&Path> = self.wanted().map(|(path, _)| path).collect();
        if let Some((_, path)) = paths
            .iter()
            .enumerate()
            .find(|(index, path)| paths[..*index].contains(path))
        {
            return Err(Error::input(format!(
                "two reports cannot both go to `{}`",
                path.display()
            )));
        }
        if let Some((path, Format { flag, .. })) = self
            .wanted()
            .find(|(path, format)| !format.may_replace(path))
        {
            return Err(Error::input(format!(
                "--{flag} would overwrite {}, which is no such report",
                path.display()
            ))
            .help(format!(
                "--{flag} takes the path to write, or `-` for standard output"
            )));
        }
        paths.into_iter().try_for_each(output::prepare)
    }

    /// A failing run that replaced its baseline would let the next one pass.
    pub fn spare(&self, baseline: Option<&Path>) -> Result<()> {
        let baseline = baseline.and_then(|path| path.canonicalize().ok());
        if baseline.is_some()
            && self
                .wanted()
                .any(|(path, _)| path.canonicalize().ok() == baseline)
        {
            return Err(Error::input("a report would overwrite the baseline")
                .help("write it elsewhere, and move it there once it has passed"));
        }
        Ok(())
    }

    /// Shows the report to the user, writes each format that was asked for, and says how the command ends.
    pub fn deliver(&self, report: &Report, repeat: Repeat<'_>) -> Result<Status> {
        self.deliver_with(report, repeat, || Ok(()))
    }

    /// Like `deliver`, with one more output. An output that fails keeps no other from being written.
    pub fn deliver_with(
        &self,
        report: &Report,
        repeat: Repeat<'_>,
        further: impl FnOnce() -> Result<()>,
    ) -> Result<Status> {
        // Files go first, since a stream may block for as long as its reader likes.
        let (streams, files): (Vec<_>, Vec<_>) =
            self.wanted().partition(|(path, _)| output::is_stream(path));
        let mut outcomes: Vec<Result<()>> = files
            .iter()
            .map(|(path, format)| format.save(report, path))
            .collect();
        outcomes.push(further());
        outcomes.push(self.show(report, repeat));
        outcomes.extend(
            streams
                .iter()
                .map(|(path, format)| format.save(report, path)),
        );

        let mut errors: Vec<Error> = outcomes.into_iter().filter_map(Result::err).collect();
        if report.incomplete {
            errors.extend(super::interrupt::token().check().err());
        }
        let Some(last) = errors.pop() else {
            return Ok(Status::of(report));
        };
        errors.iter().for_each(terminal::show_error);
        Err(last)
    }

    fn show(&self, report: &Report, repeat: Repeat<'_>) -> Result<()> {
        let mut screen = terminal::draw(report, self.verbose, repeat);
        if github::is_present() {
            screen = github::annotate(report, &screen);
            if let Err(error) = github::write_summary(report) {
                terminal::warn(format!(
                    "the step summary was not written: {}",
                    error.message
                ));
            }
        }
        terminal::print_verbatim(
            &screen,
            self.wanted().any(|(path, _)| output::is_stdout(path)),
        )
        .map_err(|error| error.context("cannot show the results"))
    }
}
