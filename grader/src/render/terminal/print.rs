//! Prints lines, warnings and errors. Colours are stripped where the stream does not want them.

use std::fmt::Display;
use std::io::{IsTerminal, Write};

use console::Term;
use judge_base::error::{Error, ErrorKind, Result};
use judge_base::output::ignore_closed_pipe;
use judge_base::text::plain_lines;

use super::wrap::wrap;
use super::{BAD, BOLD, DOUBTFUL, labelled, paint};
use crate::render::github::{self, Escapes, defuse};

/// The control sequence that goes to the start of the line and erases it.
const ERASE_LINE: &str = "\r\x1b[K";

/// Prints lines to standard output, or to standard error if a report is written to standard output.
/// On GitHub Actions, whatever the runner would take for a command is escaped.
pub fn print(lines: &[String], stdout_is_taken: bool) -> Result<()> {
    let lines: Vec<String> = lines
        .iter()
        .map(|line| defuse(line, Escapes::TEXT).into_owned())
        .collect();
    print_verbatim(&lines, stdout_is_taken)
}

/// Prints lines as [`print()`] does, but escapes nothing. Use it for lines that hold judge's own
/// commands to GitHub Actions.
pub fn print_verbatim(lines: &[String], stdout_is_taken: bool) -> Result<()> {
    let mut text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    let stream = if stdout_is_taken {
        Term::stderr()
    } else {
        Term::stdout()
    };
    if let Some(columns) = columns_of(&stream) {
        text = wrap(&text, columns);
    }
    let written = if stdout_is_taken {
        anstream::stderr().write_all(text.as_bytes())
    } else {
        anstream::stdout().write_all(text.as_bytes())
    };
    Ok(ignore_closed_pipe(written)?)
}

/// Returns the width into which a screen must fit, if there is one.
pub(super) fn columns() -> Option<usize> {
    columns_of(&Term::stdout())
}

/// Returns the width of a terminal, or else the one that `COLUMNS` asks for.
fn columns_of(stream: &Term) -> Option<usize> {
    // On GitHub Actions, a new line could begin with something that the runner takes for a command.
    if github::is_present() {
        return None;
    }
    let size = stream.size_checked().filter(|_| stream.is_term());
    let asked = || std::env::var("COLUMNS").ok()?.parse().ok();
    let columns = size.map(|(_, columns)| columns.into()).or_else(asked);
    columns.filter(|&columns| columns > 0)
}

/// Prints a warning to standard error.
pub fn warn(message: impl Display) {
    print_to_stderr(labelled(DOUBTFUL, "warning:", message));
}

/// Prints an error to standard error, with its help on a line of its own.
pub fn show_error(error: &Error) {
    let label = if error.kind == ErrorKind::Cancelled {
        paint(DOUBTFUL.bold(), "judge:")
    } else {
        paint(BAD.bold(), "error:")
    };
    let mut text = format!("{label} {}", error_text(&error.message));
    if let Some(help) = &error.help {
        text += &format!("\n{} {}", paint(BOLD, "help:"), error_text(help));
    }
    print_to_stderr(text);
}

/// Prints to standard error. A failure is ignored, because there is nowhere left to report it.
fn print_to_stderr(text: String) {
    // The line may hold an echoed `^C`, or the progress bar, which draws itself again below.
    if std::io::stderr().is_terminal() {
        let _ = write!(std::io::stderr(), "{ERASE_LINE}");
    }
    let _ = print(&[text], true);
}

/// Escapes the message of an error, and keeps the line breaks that judge itself put there.
///
/// Those come before an indented line, or in a quotation that follows a colon. Any other newline is
/// part of a name, and is shown as `\n`.
fn error_text(message: &str) -> String {
    let mut text = String::new();
    let mut is_quoting = false;
    for (index, line) in plain_lines(message).enumerate() {
        is_quoting |= text.ends_with(':');
        if index > 0 {
            let is_line_break = is_quoting || line.starts_with("  ");
            text += if is_line_break { "\n" } else { r"\n" };
        }
        text += &line;
    }
    text
}
