//! Joins two programs in separate sandboxes through named pipes.
//!
//! No pipe is shared. Each program has its own in its folder, and the judge relays between them.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::{Path, PathBuf};

use judge_base::error::Result;
use rustix::fs::{AtFlags, FileType, Mode, OFlags};

use super::Relay;
use super::relay::shared_pipe;

/// A named pipe in the folder of a program.
pub struct NamedPipe {
    folder: OwnedFd,
    name: PathBuf,
}

impl NamedPipe {
    /// Makes a pipe that any user may open. `name` must have no folder.
    pub(crate) fn create(folder: impl AsFd, name: &Path) -> io::Result<Self> {
        rustix::fs::mknodat(&folder, name, FileType::Fifo, Mode::RWXU, 0)?;
        rustix::fs::chmodat(&folder, name, 0o666.into(), AtFlags::empty())?;
        Ok(Self {
            folder: folder.as_fd().try_clone_to_owned()?,
            name: name.to_owned(),
        })
    }

    /// Opens it without waiting. The program may have put something else in its place.
    fn open(&self, access: OFlags) -> Option<OwnedFd> {
        let flags = access | OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let pipe = rustix::fs::openat(&self.folder, &self.name, flags, Mode::empty()).ok()?;
        let kind = FileType::from_raw_mode(rustix::fs::fstat(&pipe).ok()?.st_mode);
        (kind == FileType::Fifo).then_some(pipe)
    }
}

/// The judge's access to the pipe of one program.
pub enum End {
    /// The program opens the pipe by its name.
    Named(NamedPipe),
    /// The program has the pipe as a standard stream, and this is the other end.
    Open(OwnedFd),
}

impl End {
    /// Returns an end, and the standard output of the program that writes to it.
    pub fn of_stdout() -> Result<(Self, File)> {
        let (ours, theirs) = shared_pipe(true)?;
        Ok((Self::Open(ours), theirs))
    }

    /// Returns an end, and the standard input of the program that reads from it.
    pub fn of_stdin() -> Result<(Self, File)> {
        let (ours, theirs) = shared_pipe(false)?;
        Ok((Self::Open(ours), theirs))
    }

    /// A named pipe opens for writing only once its program has opened it for reading.
    fn open(&self, access: OFlags) -> Option<OwnedFd> {
        match self {
            Self::Named(pipe) => pipe.open(access),
            Self::Open(pipe) => pipe.try_clone().ok(),
        }
    }
}

/// One direction between two programs, which are the sides 0 and 1.
pub struct Channel {
    /// It carries nothing until the reader has opened its pipe.
    pub relay: Relay,
    /// The side that writes. If both have named pipes, they may use them the other way round.
    pub writer: usize,
    /// The ends of both sides, until the relay has them.
    ends: Option<[End; 2]>,
    /// It empties the pipe of a side whose partner has ended without opening its own.
    drain: Option<File>,
}

impl Channel {
    /// Returns a channel from the side `writer` to the other.
    pub fn new(ends: [End; 2], writer: usize) -> Self {
        Self {
            relay: Relay::between(None, None),
            writer,
            ends: Some(ends),
            drain: None,
        }
    }

    /// Whether the channel waits for its reader to open the pipe. Nothing signals that, so the
    /// caller must soon [advance](Self::advance) it again.
    pub fn is_waiting(&self) -> bool {
        self.ends.is_some()
    }

    /// Connects the sides if that is possible now, and keeps a side from waiting for one that has ended.
    /// What is written to a side that has ended is dropped, which spares the writer SIGPIPE.
    pub fn advance(&mut self, has_ended: [bool; 2]) {
        self.connect(has_ended);
        if has_ended[self.writer] {
            self.relay.expect_no_writer();
        }
        if has_ended[1 - self.writer] {
            self.relay.close_reader();
        }
    }

    fn connect(&mut self, has_ended: [bool; 2]) {
        let Some(ends) = &self.ends else {
            return;
        };
        let are_named = ends.iter().all(|end| matches!(end, End::Named(_)));
        if are_named && let Some(gone) = has_ended.iter().position(|&it| it) {
            // Nothing tells which way the other side will open its pipe, so both ways must work.
            let left = &ends[1 - gone];
            self.drain = self
                .drain
                .take()
                .or_else(|| left.open(OFlags::RDONLY).map(File::from));
            drop(left.open(OFlags::WRONLY));
            if let Some(drain) = &self.drain {
                let _ = io::copy(&mut io::Read::take(drain, 1 << 20), &mut io::sink());
            }
            return;
        }
        for writer in [self.writer]
            .into_iter()
            .chain(are_named.then_some(1 - self.writer))
        {
            let sink = ends[1 - writer].open(OFlags::WRONLY);
            if sink.is_some() || has_ended[1 - writer] {
                self.relay = Relay::between(ends[writer].open(OFlags::RDONLY), sink);
                (self.writer, self.ends) = (writer, None);
                return;
            }
        }
    }
}
