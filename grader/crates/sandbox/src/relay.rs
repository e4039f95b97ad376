//! Connects the output of one program to the input of another, and waits for any of them to act.
//! Nothing here ever blocks on a program.

use std::fs::File;
use std::io::ErrorKind::{Interrupted, WouldBlock};
use std::time::Duration;

use judge_base::error::Result;

use crate::ExitHandle;
use crate::native::pipe::{self, Sink, Source, Watched};

/// This is as much as other judges' pipes hold, so that both sides may write a lot before they
/// read.
const MAX_PENDING_BYTES: usize = 1 << 20;

/// One direction of a conversation: the judge reads what one program writes, and writes it on to
/// the other. A [direct](Self::direct) relay carries nothing, and only decides when the input ends.
pub struct Relay {
    /// Our end of the writer's pipe, until the writer closes its own.
    source: Option<Source>,
    /// Our end of the reader's pipe, until either side closes it.
    sink: Option<Sink>,
    /// What has been read but not yet written. Reading on keeps the writer from blocking on a
    /// reader that has gone.
    pending: Vec<u8>,
    total_bytes: u64,
    /// The reading end of a direct relay's pipe. Holding it spares the writer SIGPIPE.
    direct_reader: Option<Source>,
    /// Whether `source` may be a named pipe that its writer has yet to open.
    may_get_writer: bool,
}

impl Relay {
    /// Returns the relay, the writer's standard output, and the reader's standard input.
    pub fn new() -> Result<(Self, File, File)> {
        let (source, writer) = pipe::from_program()?;
        let (sink, reader) = pipe::to_program()?;
        Ok((Self::between(Some(source), Some(sink)), writer, reader))
    }

    /// Returns a relay between two pipes that never block.
    pub(crate) fn between(source: Option<Source>, sink: Option<Sink>) -> Self {
        Self {
            may_get_writer: source.as_ref().is_some_and(Source::is_named),
            source,
            sink,
            pending: Vec::new(),
            total_bytes: 0,
            direct_reader: None,
        }
    }

    /// Notes that the writer has ended, so that a named pipe which it never opened ends too.
    pub(crate) fn expect_no_writer(&mut self) {
        self.may_get_writer = false;
    }

    /// Like [`new`](Self::new), with one pipe between the two programs. That saves two of the three
    /// wake-ups of a message. But the judge sees no byte, and a writer blocks if nobody reads.
    pub fn direct() -> Result<(Self, File, File)> {
        let (source, sink, writer, reader) = pipe::direct(MAX_PENDING_BYTES)?;
        let relay = Self {
            direct_reader: Some(source),
            ..Self::between(None, Some(sink))
        };
        Ok((relay, writer, reader))
    }

    /// How many bytes wait in the pipe of a direct relay.
    pub fn unread_bytes(&self) -> u64 {
        self.direct_reader.as_ref().map_or(0, Source::unread_bytes)
    }

    /// Moves what can be moved now. Returns the bytes that the writer has newly written.
    pub fn carry<'a>(&mut self, buffer: &'a mut [u8]) -> &'a [u8] {
        let mut length = 0;
        if let Some(source) = self.source_with_room() {
            // A named pipe also reads as empty before any writer has opened it, but it hangs up only
            // after one has left.
            let may_be_early = self.may_get_writer && !source.has_hung_up();
            match source.read(buffer) {
                Err(error) if matches!(error.kind(), WouldBlock | Interrupted) => {}
                Ok(0) if may_be_early => {}
                Ok(0) | Err(_) => self.source = None,
                Ok(read) => length = read,
            }
        }
        self.may_get_writer &= length == 0;
        self.total_bytes += length as u64;
        self.pending.extend(&buffer[..length]);
        match &self.sink {
            Some(sink) if !self.pending.is_empty() => match sink.write(&self.pending) {
                Err(error) if matches!(error.kind(), WouldBlock | Interrupted) => {}
                Ok(written) => drop(self.pending.drain(..written)),
                Err(_) => self.sink = None,
            },
            _ => self.pending.clear(),
        }
        &buffer[..length]
    }

    /// How many bytes the writer has written in all.
    pub fn total_bytes(&self) -> u64 {
        self.total_bytes
    }

    /// Whether the writer may still write.
    pub fn has_writer(&self) -> bool {
        self.source.is_some()
    }

    /// Whether bytes are still passed on to the reader.
    pub fn has_reader(&self) -> bool {
        self.sink.is_some()
    }

    /// Ends the reader's input. What the writer writes after this is dropped.
    pub fn close_reader(&mut self) {
        self.sink = None;
    }

    /// Whether the writer has finished, and all that it wrote has been passed on.
    pub fn is_drained(&self) -> bool {
        self.source.is_none() && self.pending.is_empty()
    }

    /// Whether the writer has finished, and the reader has read all that it wrote.
    pub fn is_all_read(&self) -> bool {
        self.is_drained() && self.sink.as_ref().is_none_or(Sink::is_empty)
    }

    fn source_with_room(&self) -> Option<&Source> {
        self.source
            .as_ref()
            .filter(|_| self.pending.len() < MAX_PENDING_BYTES)
    }
}

/// What [`wait_for_activity`] has seen.
pub struct Activity {
    /// For each of the runs, whether it has ended.
    pub has_ended: Vec<bool>,
    /// Whether a relay can move something.
    pub has_traffic: bool,
}

/// Waits until one of the runs ends, a relay can move something, or the time is up.
pub fn wait_for_activity<'a>(
    runs: &[Option<ExitHandle<'_>>],
    relays: impl IntoIterator<Item = &'a Relay>,
    timeout: Duration,
) -> Result<Activity> {
    let mut watched = Vec::with_capacity(6);
    watched.extend(runs.iter().flatten().map(Watched::Exit));
    for relay in relays {
        watched.extend(relay.source_with_room().map(Watched::Source));
        let sink = relay.sink.as_ref().filter(|_| !relay.pending.is_empty());
        watched.extend(sink.map(Watched::Sink));
    }
    let mut ready = pipe::wait(&watched, timeout)?.into_iter();
    let has_ended = runs
        .iter()
        .map(|run| run.is_some() && ready.next() == Some(true))
        .collect();
    Ok(Activity {
        has_ended,
        has_traffic: ready.any(|is_ready| is_ready),
    })
}

/// Returns how long this thread has been ready to run without a core. It is zero on a system that
/// does not tell.
pub fn own_wait_for_a_core() -> Duration {
    // The fields are the nanoseconds on a core, those in its queue, and the number of turns.
    let fields = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    let nanoseconds = fields.split(' ').nth(1).and_then(|it| it.parse().ok());
    Duration::from_nanos(nanoseconds.unwrap_or(0))
}
