//! Draws for a terminal. Everything is drawn in colour, which `print` strips where it is not wanted.

mod board;
mod check;
mod compare;
mod failure;
mod grade;
mod progress;
mod results;
mod stress;
mod table;

use std::fmt::Display;
use std::io::{IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use judge_base::error::{Error, ErrorKind, Result};
use judge_base::output::ignore_closed_pipe;
use judge_base::text::{count, plain_lines};
use judge_model::report::{Command, Report};
use judge_model::verdict::Verdict;

use super::github::{Escapes, defuse};

pub use failure::failure;
pub use judge_base::text::plain;
pub use progress::Progress;
pub use results::{Repeat, explanation};
pub use table::Table;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();

/// The screen for a report, in the form that suits the command which made it.
pub fn draw(report: &Report, is_verbose: bool, repeat: Repeat<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    if is_verbose && report.command != Command::Run {
        let only_ranks = matches!(report.command, Command::Board | Command::Grade);
        lines.extend(
            report
                .results
                .iter()
                .flat_map(|result| results::listing(result, only_ranks || result.passes())),
        );
    }
    lines.extend(match report.command {
        Command::Run => results::results(report, is_verbose, repeat),
        Command::Check => check::table(report, repeat),
        Command::Compare => compare::comparison(report, repeat),
        Command::Stress => stress::find(report),
        Command::Board => board::board(report),
        Command::Grade => grade::scoreboard(report),
    });
    let remark = |style: Style, label: &str, text: &dyn Display| {
        format!("{} {}", paint(style.bold(), label), plain(text))
    };
    lines.extend(report.notes.iter().map(|note| remark(DIM, "note:", note)));
    lines.extend(
        report
            .warnings
            .iter()
            .map(|warning| remark(DOUBTFUL, "warning:", warning)),
    );
    lines.extend(
        report
            .regressions
            .iter()
            .map(|regression| remark(BAD, "regression:", regression)),
    );
    if report.incomplete {
        let finished = report
            .results
            .iter()
            .filter(|result| !result.incomplete)
            .count();
        let solutions = count(report.results.len(), "solution");
        let text = format!("the run was interrupted, with {finished} of {solutions} fully judged");
        lines.push(remark(DOUBTFUL, "incomplete:", &text));
    } else if report.command == Command::Check || report.tolerates_known_failures {
        lines.push(check::conclusion(report));
    }
    lines
}

/// Text in a style. Control characters in it are escaped, so this is also how users' text gets onto the screen.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", plain(text))
}

pub fn style_of(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Ac => GOOD,
        Verdict::Wa | Verdict::Ce => BAD,
        Verdict::Pc | Verdict::Tle | Verdict::Mle | Verdict::Ole => DOUBTFUL,
        Verdict::Re => AnsiColor::Magenta.on_default(),
        Verdict::Je => AnsiColor::Cyan.on_default(),
        Verdict::Skip => DIM,
    }
}

pub fn badge(verdict: Verdict) -> String {
    paint(style_of(verdict).bold(), verdict)
}

/// Prints to standard output, or to standard error when a report has taken that.
pub fn print(lines: &[String], stdout_is_taken: bool) -> Result<()> {
    let lines: Vec<String> = lines
        .iter()
        .map(|line| defuse(line, Escapes::TEXT).into_owned())
        .collect();
    print_verbatim(&lines, stdout_is_taken)
}

/// Like `print`, for lines that hold judge's own commands to GitHub Actions.
pub fn print_verbatim(lines: &[String], stdout_is_taken: bool) -> Result<()> {
    let text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    let write = |out: &mut dyn Write| ignore_closed_pipe(out.write_all(text.as_bytes()));
    Ok(if stdout_is_taken {
        write(&mut anstream::stderr())
    } else {
        write(&mut anstream::stdout())
    }?)
}

pub fn warn(message: impl Display) {
    // The line may hold the progress bar, which draws itself again below.
    let erase = if std::io::stderr().is_terminal() {
        "\x1b[K"
    } else {
        ""
    };
    let _ = print(
        &[format!(
            "{erase}{} {}",
            paint(DOUBTFUL.bold(), "warning:"),
            plain(message)
        )],
        true,
    );
}

pub fn show_error(error: &Error) {
    let label = if error.kind == ErrorKind::Cancelled {
        paint(DOUBTFUL.bold(), "judge:")
    } else {
        paint(BAD.bold(), "error:")
    };
    let help = error
        .help
        .iter()
        .map(|help| format!("\n{} {}", paint(BOLD, "help:"), error_text(help)));
    let _ = print(
        &[format!(
            "{label} {}{}",
            error_text(&error.message),
            help.collect::<String>()
        )],
        true,
    );
}

/// An error goes on to another line with an indent, or with a quotation after a colon. Any other newline is part of
/// a name, and is shown escaped.
fn error_text(message: &str) -> String {
    let (mut text, mut is_quoting) = (String::new(), false);
    for (index, line) in plain_lines(message).enumerate() {
        is_quoting |= text.ends_with(':');
        if index > 0 {
            text += if is_quoting || line.starts_with("  ") {
                "\n"
            } else {
                r"\n"
            };
        }
        text += &line;
    }
    text
}
