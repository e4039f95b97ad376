//! Reads the user's input from a file, a pipe or the keyboard, in a way that Ctrl-C can end.

use std::fs::File;
use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use judge_base::cancel::CancelToken;
use judge_base::error::{Error, Result};
use judge_base::os;
use judge_base::output::ignore_closed_pipe;
use judge_base::units::Size;

use super::interrupt;
use crate::render::terminal;

/// The most that is taken from a pipe.
const MAX_PIPED_BYTES: u64 = 1 << 30;
/// Linux keeps this many bytes of a typed or pasted line, with its line end, and drops the rest.
const MAX_TYPED_LINE: usize = 4096;
/// The path that stands for standard input.
pub const STDIN: &str = "-";
/// A paste has ended when no line has come for this long.
const PASTE_PAUSE: Duration = Duration::from_millis(150);

/// How many lines have gone into a [`keyboard_pipe`].
static TYPED_LINES: AtomicUsize = AtomicUsize::new(0);

/// Returns whether standard input is a terminal.
pub fn is_keyboard() -> bool {
    io::stdin().is_terminal()
}

/// Returns a file with all that a path holds. It may also be a pipe, or standard input.
pub fn read(path: &Path) -> Result<File> {
    if path.is_file() {
        return Ok(fs_err::File::open(path).map_err(Error::input)?.into());
    }
    let path = path.to_owned();
    let (sender, finished) = mpsc::channel();
    // No signal ends a read, so it gets a thread that can be left behind.
    std::thread::spawn(move || sender.send(spool(&path)));
    loop {
        interrupt::token().check()?;
        match finished.recv_timeout(CancelToken::MAX_WAIT) {
            Err(RecvTimeoutError::Timeout) => {}
            outcome => return outcome.map_err(Error::judge)?,
        }
    }
}

/// Copies a stream into a temporary file.
fn spool(path: &Path) -> Result<File> {
    let mut file = tempfile::tempfile()?;
    let stream: Box<dyn Read> = if path != Path::new(STDIN) {
        Box::new(fs_err::File::open(path).map_err(Error::input)?)
    } else if is_keyboard() {
        // The rest of a paste is read even after a fault, or the shell would run it.
        let mut is_cut = false;
        copy_typed(|line| file.write_all(line), || is_cut = true)?;
        return if is_cut {
            Err(line_too_long())
        } else {
            Ok(file)
        };
    } else {
        Box::new(io::stdin().lock())
    };
    let mut stream = stream.take(MAX_PIPED_BYTES + 1);
    if io::copy(&mut stream, &mut file).map_err(Error::input)? > MAX_PIPED_BYTES {
        let message = format!("the input is longer than {}", Size(MAX_PIPED_BYTES));
        return Err(Error::input(message).help("write it to a file, and name that"));
    }
    Ok(file)
}

/// Returns a pipe that gets each line as it is typed, and that is closed by Ctrl-D.
pub fn keyboard_pipe() -> Result<File> {
    let (reader, mut writer) = os::pipe()?;
    let pass_on = move |line: &[u8]| {
        TYPED_LINES.fetch_add(1, Ordering::Relaxed);
        // The solution may have ended without reading all of a paste.
        ignore_closed_pipe(writer.write_all(line))
    };
    std::thread::spawn(move || copy_typed(pass_on, || terminal::warn(line_too_long())));
    Ok(reader)
}

/// Waits until a paste into a [`keyboard_pipe`] has ended, or the shell would run the rest of it.
pub fn swallow_paste() -> Result<()> {
    let mut seen = 0;
    while std::mem::replace(&mut seen, TYPED_LINES.load(Ordering::Relaxed)) != seen {
        interrupt::token().sleep(PASTE_PAUSE)?;
    }
    Ok(())
}

/// Copies lines from the keyboard until Ctrl-D, and calls `on_cut` for each that has lost its end.
fn copy_typed(
    mut pass_on: impl FnMut(&[u8]) -> io::Result<()>,
    mut on_cut: impl FnMut(),
) -> io::Result<()> {
    let mut keyboard = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        keyboard.read_until(b'\n', &mut line)?;
        if line.len() >= MAX_TYPED_LINE {
            on_cut();
        }
        pass_on(&line)?;
        if !line.ends_with(b"\n") {
            return Ok(());
        }
    }
}

fn line_too_long() -> Error {
    let longest = MAX_TYPED_LINE - 1;
    Error::input(format!("the terminal has cut a line to {longest} bytes"))
        .help("save the text in a file, and name that")
}
