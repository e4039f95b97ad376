//! Passes on what a solution prints, for `judge try`.
//!
//! A file or a pipe gets the bytes as they are. A terminal gets them escaped, so that they cannot
//! move its cursor or change its modes.

use std::io::{self, IsTerminal, Write};

use judge_base::error::Result;
use judge_base::output::ignore_closed_pipe;
use judge_base::text::visible;
use judge_workflows::try_out::Channel;

use super::{BOLD, DIM, paint, print};
use crate::render::github::{self, Escapes};

/// The screen while a solution's text arrives in pieces.
pub struct Echo {
    /// Whether the output must go to standard error too.
    stdout_is_taken: bool,
    /// The channel whose text was shown last.
    channel: Channel,
    /// Whether the screen's last line has not ended.
    is_in_line: bool,
}

impl Echo {
    /// Starts on a new line.
    pub fn new(stdout_is_taken: bool) -> Self {
        Self {
            stdout_is_taken,
            channel: Channel::Output,
            is_in_line: false,
        }
    }

    /// Starts a run, under a title if it has one.
    pub fn begin(&mut self, title: Option<&str>) -> Result<()> {
        self.channel = Channel::Output;
        title.map_or(Ok(()), |title| self.line(paint(BOLD, title)))
    }

    /// Shows a remark of judge's own.
    pub fn remark(&mut self, text: &str) -> Result<()> {
        self.line(paint(DIM, text))
    }

    /// Shows the next bytes of a channel. On a terminal, a title says when the channel changes.
    pub fn show(&mut self, channel: Channel, bytes: &[u8]) -> Result<()> {
        let is_stdout = channel == Channel::Output && !self.stdout_is_taken;
        let is_terminal = if is_stdout {
            io::stdout().is_terminal()
        } else {
            io::stderr().is_terminal()
        };
        if std::mem::replace(&mut self.channel, channel) != channel && is_terminal {
            let title = match channel {
                Channel::Output => "output",
                Channel::UnjudgedStdout => "stdout, which the output file replaces",
                Channel::Stderr => "stderr",
            };
            self.line(paint(DIM.underline(), title))?;
        }
        let escaped = is_terminal.then(|| escape(bytes));
        let bytes = escaped.as_ref().map_or(bytes, String::as_bytes);
        let written = if is_stdout {
            let mut stdout = io::stdout().lock();
            let safe = github::defuse_data(bytes, Escapes::TEXT);
            stdout.write_all(&safe).and_then(|()| stdout.flush())
        } else if github::is_present() {
            let text = String::from_utf8_lossy(bytes);
            io::stderr().write_all(github::defuse(&text, Escapes::TEXT).as_bytes())
        } else {
            io::stderr().write_all(bytes)
        };
        if is_terminal || !is_stdout {
            self.is_in_line = !bytes.ends_with(b"\n");
        }
        Ok(ignore_closed_pipe(written)?)
    }

    /// Ends the line that the solution has left open, if it has.
    pub fn end_line(&mut self) -> Result<()> {
        if std::mem::take(&mut self.is_in_line) {
            print(&[String::new()], true)?;
        }
        Ok(())
    }

    fn line(&mut self, line: String) -> Result<()> {
        self.end_line()?;
        print(&[line], true)
    }
}

/// Escapes all that a terminal would obey, apart from line ends and tabs.
fn escape(bytes: &[u8]) -> String {
    let mut text = String::new();
    for piece in bytes.split_inclusive(|byte| b"\n\t".contains(byte)) {
        match piece.split_last() {
            Some((&end @ (b'\n' | b'\t'), start)) => {
                text += &visible(start);
                text.push(end.into());
            }
            _ => text += &visible(piece),
        }
    }
    text
}
