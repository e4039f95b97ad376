//! Collects what a run prints, on threads of its own.

use std::fs::File;
use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use judge_base::os;
use judge_base::sync::lock;

use super::without_starts;
use crate::{Stderr, native};

/// How long a pipe may stay open and silent after its run. Only a process that escaped holds it.
const PATIENCE: Duration = Duration::from_secs(1);

/// The output of one run.
pub struct Streams {
    /// The file that gets standard output, unless a pipe does.
    stdout: Option<Arc<File>>,
    stderr: Arc<Mutex<Stderr>>,
    /// Each gives the outcome of one thread, once its pipe has ended.
    outcomes: Vec<Receiver<io::Result<()>>>,
}

impl Streams {
    /// Returns the collector, and the run's standard output and standard error. Neither `stdout` nor
    /// `stderr_copy` gets much more than `limit` bytes.
    pub fn new(
        stdout: &File,
        stderr_copy: Option<Arc<File>>,
        limit: u64,
    ) -> io::Result<(Self, File, File)> {
        let mut streams = Self {
            stdout: None,
            stderr: Arc::default(),
            outcomes: Vec::new(),
        };
        let mut its_stdout = stdout.try_clone()?;
        if os::is_regular(stdout) {
            let file = Arc::new(stdout.try_clone()?);
            streams.stdout = Some(file.clone());
            if native::HAS_TEXT_MODE {
                its_stdout = streams.collect(appender(Some(file), limit + 1))?;
            }
        }
        let (stderr, mut copy) = (streams.stderr.clone(), appender(stderr_copy, limit));
        let its_stderr = streams.collect(move |bytes| {
            lock(&stderr).record(bytes);
            copy(bytes)
        })?;
        Ok((streams, its_stdout, its_stderr))
    }

    /// Returns a pipe whose text goes to `take`.
    fn collect(
        &mut self,
        take: impl FnMut(&[u8]) -> io::Result<()> + Send + 'static,
    ) -> io::Result<File> {
        let (reader, writer) = without_starts(os::pipe)?;
        let (sender, outcome) = mpsc::channel();
        std::thread::Builder::new().spawn(move || sender.send(read_text(reader, take)))?;
        self.outcomes.push(outcome);
        Ok(writer)
    }

    /// The size of standard output so far, if it goes to a file.
    pub fn stdout_bytes(&self) -> u64 {
        let file = self.stdout.as_ref().and_then(|file| file.metadata().ok());
        file.map_or(0, |file| file.len())
    }

    /// Waits for the last of the output, after all processes are gone. Returns standard error.
    pub fn finish(&self) -> io::Result<Stderr> {
        for (index, outcome) in self.outcomes.iter().enumerate() {
            // A cut in standard output would change the verdict. It has a pipe only on Windows, where
            // no process escapes.
            let is_stderr = index + 1 == self.outcomes.len();
            let patience = if is_stderr { PATIENCE } else { PATIENCE * 60 };
            match outcome.recv_timeout(patience) {
                Ok(outcome) => outcome?,
                Err(_) if is_stderr => {}
                Err(_) => return Err(io::Error::other("the output of a program did not end")),
            }
        }
        Ok(lock(&self.stderr).clone())
    }
}

/// Returns a function that adds bytes to a file until it has added `room`, and then drops them.
fn appender(file: Option<Arc<File>>, mut room: u64) -> impl FnMut(&[u8]) -> io::Result<()> {
    move |bytes| {
        let kept = &bytes[..room.min(bytes.len() as u64) as usize];
        room -= kept.len() as u64;
        file.as_ref().map_or(Ok(()), |file| os::append(file, kept))
    }
}

/// Hands all that a program wrote to `take`, piece by piece, as it would have been written on Linux.
pub fn read_text(reader: impl Read, take: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    read_pieces(reader, native::HAS_TEXT_MODE, take)
}

/// With `has_text_mode`, each CRLF becomes a line feed. That undoes exactly what a C stream of
/// Windows does.
fn read_pieces(
    mut reader: impl Read,
    has_text_mode: bool,
    mut take: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let (mut buffer, mut text) = (vec![0; 64 << 10], Vec::new());
    let mut holds_return = false;
    loop {
        let bytes = match reader.read(&mut buffer) {
            Ok(0) if holds_return => return take(b"\r"),
            Ok(0) => return Ok(()),
            Ok(length) => &buffer[..length],
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => return Err(error),
        };
        if !has_text_mode {
            take(bytes)?;
            continue;
        }
        text.clear();
        for &byte in bytes {
            if std::mem::replace(&mut holds_return, byte == b'\r') && byte != b'\n' {
                text.push(b'\r');
            }
            if !holds_return {
                text.push(byte);
            }
        }
        take(&text)?;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_mode_is_undone_wherever_a_read_ends() {
        let meant = "a\n\rb\r\n\r\r\n\n\r";
        let written = meant.replace('\n', "\r\n");
        for cut in 0..written.len() {
            let (first, rest) = written.as_bytes().split_at(cut);
            let mut text = Vec::new();
            read_pieces(first.chain(rest), true, |it| {
                io::Write::write_all(&mut text, it)
            })
            .unwrap();
            assert_eq!(text, meant.as_bytes(), "{cut}");
        }
    }
}
