//! The flags that say where a report goes, and its delivery there.

use std::path::{Path, PathBuf};

use clap::Args;
use judge_base::error::{Error, Result};
use judge_base::os::Canonical;
use judge_base::{output, text};
use judge_formats::class::gradebook::is_gradebook;
use judge_model::report::{Command, Report, json};

use super::Status;
use crate::render::github::{self, Escapes};
use crate::render::terminal::{self, Repeat};
use crate::render::{csv, html, junit};

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Reports (`-` is standard output)")]
pub struct Outputs {
    /// List every case; `run` also shows the standard error of those that pass
    #[arg(short, long)]
    pub verbose: bool,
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
    /// A file that the command writes itself.
    #[arg(skip)]
    further: Option<PathBuf>,
}

/// A format in which a report can be written.
struct Format {
    flag: &'static str,
    extension: &'static str,
    /// How every such report begins.
    start: &'static str,
    /// How text that GitHub would read as a command is escaped in this format.
    escapes: Escapes,
    write: fn(&Report, &mut dyn std::io::Write) -> std::io::Result<()>,
}

impl Format {
    const JSON: Self = Self {
        flag: "json",
        extension: "json",
        start: "{\n  \"schema\"",
        escapes: Escapes::JSON,
        write: json::write,
    };
    const JUNIT: Self = Self {
        flag: "junit",
        extension: "xml",
        start: "<?xml",
        escapes: Escapes::MARKUP,
        write: junit::write,
    };
    const HTML: Self = Self {
        flag: "html",
        extension: "html",
        start: "<!DOCTYPE",
        escapes: Escapes::MARKUP,
        write: html::write,
    };
    const CSV: Self = Self {
        flag: "csv",
        extension: "csv",
        start: "\u{feff}\"",
        escapes: Escapes::TEXT,
        write: csv::write,
    };

    /// Returns whether a report may be written over a path. A user who thinks that `--json` takes no
    /// value may type `judge run maze --json sol.cpp`, and must not lose the source.
    fn may_replace(&self, path: &Path) -> bool {
        let is_named_so = path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case(self.extension));
        !output::has_content(path) || is_named_so || text::starts_with(path, self.start.as_bytes())
    }

    /// Writes a report. That of an interrupted run does not replace an earlier one, which may hold
    /// marks that it lacks, but goes beside it.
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
        let path = text::path(path);
        let beside = text::path(&beside);
        terminal::warn(format!(
            "{path} was left as it is, and the incomplete report is in {beside}"
        ));
        Ok(())
    }
}

impl Outputs {
    /// Returns the outputs of a command that has only `--json`, and perhaps `--html`.
    pub fn of(json: Option<PathBuf>, html: Option<PathBuf>) -> Self {
        Self {
            json,
            html,
            ..Self::default()
        }
    }

    /// Returns the outputs of `judge eval`, which writes `out` itself.
    pub fn of_eval(json: Option<PathBuf>, html: Option<PathBuf>, out: Option<PathBuf>) -> Self {
        Self {
            further: out,
            ..Self::of(json, html)
        }
    }

    /// Takes over `--csv`, for a command that writes that file itself, and returns its path.
    pub fn take_csv(&mut self) -> Option<PathBuf> {
        self.further = self.csv.take();
        self.further.clone()
    }

    /// Returns whether a report goes to standard output.
    pub fn takes_stdout(&self) -> bool {
        self.paths().any(output::is_stdout)
    }

    fn paths(&self) -> impl Iterator<Item = &Path> {
        self.wanted()
            .map(|(path, _)| path)
            .chain(self.further.as_deref())
    }

    /// Fails if a format has been asked for that this report cannot take.
    pub fn ensure_suitable(&self, report: &Report) -> Result<()> {
        let has_results = !matches!(
            report.command,
            Command::Audit | Command::Eval | Command::Similar
        );
        if !has_results && (self.csv.is_some() || self.junit.is_some()) {
            let command = format!("{:?}", report.command).to_lowercase();
            let error = Error::input(format!(
                "a report of `judge {command}` has no form as CSV or JUnit"
            ));
            return Err(error.help("give --json or --html"));
        }
        Ok(())
    }

    /// Returns each format that the user has asked for, with its path.
    fn wanted(&self) -> impl Iterator<Item = (&Path, Format)> {
        let formats = [
            (&self.json, Format::JSON),
            (&self.junit, Format::JUNIT),
            (&self.html, Format::HTML),
            (&self.csv, Format::CSV),
        ];
        formats
            .into_iter()
            .filter_map(|(path, format)| Some((path.as_deref()?, format)))
    }

    /// Checks that every report can be written, before any time is spent on judging.
    pub fn prepare(&self) -> Result<()> {
        if let Some(path) = self.csv.as_deref().filter(|path| is_gradebook(path)) {
            let path = path.display();
            let message = format!("--csv would replace the gradebook {path} with a plain table");
            let help = "to fill it in, give it to `judge grade --gradebook` too; or give --csv another name";
            return Err(Error::input(message).help(help));
        }
        self.prepare_with_gradebook()
    }

    /// Like `prepare`, for a command whose `--csv` is a gradebook.
    pub fn prepare_with_gradebook(&self) -> Result<()> {
        let mut paths = Vec::new();
        for path in self.paths() {
            if paths.contains(&path) {
                let path = path.display();
                return Err(Error::input(format!(
                    "two reports cannot both go to `{path}`"
                )));
            }
            paths.push(path);
        }
        for (path, format) in self.wanted() {
            if !format.may_replace(path) {
                let flag = format.flag;
                let path = path.display();
                let message = format!("--{flag} would overwrite {path}, which is no such report");
                let help = format!("--{flag} takes the path to write, or `-` for standard output");
                return Err(Error::input(message).help(help));
            }
        }
        paths.into_iter().try_for_each(output::prepare)
    }

    /// Fails if a report would overwrite the baseline. After a failing run, the next would then pass.
    pub fn protect_baseline(&self, baseline: Option<&Path>) -> Result<()> {
        let baseline = baseline.and_then(|path| path.canonical().ok());
        if baseline.is_some()
            && self
                .wanted()
                .any(|(path, _)| path.canonical().ok() == baseline)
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

    /// Prints the report for a person. That goes to standard error if a format takes standard output.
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
        // `try` leaves standard output to the solution.
        terminal::print_verbatim(
            &screen,
            self.takes_stdout() || report.command == Command::Try,
        )
        .map_err(|error| error.context("cannot show the results"))
    }
}
