//! Connects the output of one program to the input of another, and waits for any of them to act.
//! Nothing here ever blocks on a program.

use std::fs::File;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::time::Duration;

use judge_base::error::Result;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

/// This is as much as other judges' pipes hold, so that both sides may write a lot before they
/// read.
const MAX_PENDING_BYTES: usize = 1 << 20;

/// A descriptor that becomes readable when a sandbox's run ends.
pub struct ExitHandle<'a>(pub(crate) BorrowedFd<'a>);

/// One direction of a conversation: the judge reads what one program writes, and writes it on to
/// the other. A [direct](Self::direct) relay carries nothing, and only decides when the input ends.
pub struct Relay {
    /// Our end of the writer's pipe, until the writer closes its own.
    source: Option<OwnedFd>,
    /// Our end of the reader's pipe, until either side closes it.
    sink: Option<OwnedFd>,
    /// What has been read but not yet written. Reading on keeps the writer from blocking on a
    /// reader that has gone.
    pending: Vec<u8>,
    total_bytes: u64,
    /// The reading end of a direct relay's pipe. Holding it spares the writer SIGPIPE.
    direct_reader: Option<OwnedFd>,
    /// Whether `source` may be a named pipe that its writer has yet to open.
    may_get_writer: bool,
}

/// Makes a pipe between the judge and a program. It returns the judge's end, which never blocks,
/// and then the program's.
pub(super) fn shared_pipe(judge_reads: bool) -> Result<(OwnedFd, File)> {
    let (reader, writer) = std::io::pipe()?;
    let (reader, writer) = (OwnedFd::from(reader), OwnedFd::from(writer));
    let (ours, theirs) = if judge_reads {
        (reader, writer)
    } else {
        (writer, reader)
    };
    rustix::io::ioctl_fionbio(&ours, true)?;
    // A program that runs as another user may reopen its pipe as /dev/stdin or /dev/stdout.
    rustix::fs::fchmod(&ours, 0o666.into())?;
    Ok((ours, theirs.into()))
}

/// Whether a pipe that reads as empty has really ended. A named pipe also reads so before any writer
/// has opened it, but it hangs up only after one has left.
fn has_hung_up(pipe: &OwnedFd) -> bool {
    let mut watched = [PollFd::new(pipe, PollFlags::IN)];
    poll(&mut watched, Some(&Timespec::default())).is_ok() && watched[0].revents() == PollFlags::HUP
}

impl Relay {
    /// Returns the relay, the writer's standard output, and the reader's standard input.
    pub fn new() -> Result<(Self, File, File)> {
        let (source, writer) = shared_pipe(true)?;
        let (sink, reader) = shared_pipe(false)?;
        Ok((Self::between(Some(source), Some(sink)), writer, reader))
    }

    /// Returns a relay between two pipes that never block.
    pub(super) fn between(source: Option<OwnedFd>, sink: Option<OwnedFd>) -> Self {
        Self {
            source,
            sink,
            pending: Vec::new(),
            total_bytes: 0,
            direct_reader: None,
            may_get_writer: true,
        }
    }

    /// Notes that the writer has ended, so that a named pipe which it never opened ends too.
    pub(super) fn expect_no_writer(&mut self) {
        self.may_get_writer = false;
    }

    /// Like [`new`](Self::new), with one pipe between the two programs. That saves two of the three
    /// wake-ups of a message. But the judge sees no byte, and a writer blocks if nobody reads.
    pub fn direct() -> Result<(Self, File, File)> {
        let (reader, writer) = std::io::pipe()?;
        let (reader, writer) = (OwnedFd::from(reader), OwnedFd::from(writer));
        rustix::fs::fchmod(&reader, 0o666.into())?;
        // A smaller pipe only makes a writer block sooner.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&reader, MAX_PENDING_BYTES);
        let relay = Self {
            direct_reader: Some(reader.try_clone()?),
            ..Self::between(None, Some(writer.try_clone()?))
        };
        Ok((relay, writer.into(), reader.into()))
    }

    /// How many bytes wait in the pipe of a direct relay.
    pub fn unread_bytes(&self) -> u64 {
        let waiting = self.direct_reader.as_ref().map(rustix::io::ioctl_fionread);
        waiting.and_then(|bytes| bytes.ok()).unwrap_or(0)
    }

    /// Moves what can be moved now. Returns the bytes that the writer has newly written.
    pub fn carry<'a>(&mut self, buffer: &'a mut [u8]) -> &'a [u8] {
        let mut length = 0;
        if let Some(source) = self.source_with_room() {
            match rustix::io::read(source, &mut *buffer) {
                Err(Errno::AGAIN | Errno::INTR) => {}
                Ok(0) if self.may_get_writer && !has_hung_up(source) => {}
                Ok(0) | Err(_) => self.source = None,
                Ok(read) => length = read,
            }
        }
        self.total_bytes += length as u64;
        self.pending.extend(&buffer[..length]);
        match &self.sink {
            Some(sink) if !self.pending.is_empty() => {
                match rustix::io::write(sink, &self.pending) {
                    Err(Errno::AGAIN | Errno::INTR) => {}
                    Ok(written) => drop(self.pending.drain(..written)),
                    Err(_) => self.sink = None,
                }
            }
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
        self.is_drained()
            && self
                .sink
                .as_ref()
                .is_none_or(|sink| rustix::io::ioctl_fionread(sink) == Ok(0))
    }

    fn source_with_room(&self) -> Option<&OwnedFd> {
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
    for run in runs.iter().flatten() {
        watched.push(PollFd::from_borrowed_fd(run.0, PollFlags::IN));
    }
    for relay in relays {
        if let Some(source) = relay.source_with_room() {
            watched.push(PollFd::new(source, PollFlags::IN));
        }
        if let Some(sink) = relay.sink.as_ref().filter(|_| !relay.pending.is_empty()) {
            watched.push(PollFd::new(sink, PollFlags::OUT));
        }
    }
    let timeout = Timespec::try_from(timeout).ok();
    rustix::io::retry_on_intr(|| poll(&mut watched, timeout.as_ref()))?;
    let mut ready = watched.iter().map(|watched| !watched.revents().is_empty());
    let has_ended = runs
        .iter()
        .map(|run| run.is_some() && ready.next() == Some(true))
        .collect();
    Ok(Activity {
        has_ended,
        has_traffic: ready.any(|is_ready| is_ready),
    })
}
