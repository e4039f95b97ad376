//! Joins two programs in separate sandboxes through named pipes.
//!
//! No pipe is shared. Each program has its own in its folder, and the judge relays between them.

use std::fs::File;

use judge_base::error::Result;

use crate::native::pipe::{self, Sink, Source};
use crate::{NamedPipe, Relay};

/// The judge's access to the pipe of one program.
pub struct End(Access);

enum Access {
    /// The program opens the pipe by its name.
    Named(NamedPipe),
    /// The pipe is the program's standard output.
    Stdout(Source),
    /// The pipe is the program's standard input.
    Stdin(Sink),
}

impl End {
    /// Returns the end of a pipe that its program opens by name.
    pub fn named(pipe: NamedPipe) -> Self {
        Self(Access::Named(pipe))
    }

    /// Returns an end, and the standard output of the program that writes to it.
    pub fn of_stdout() -> Result<(Self, File)> {
        let (ours, theirs) = pipe::from_program()?;
        Ok((Self(Access::Stdout(ours)), theirs))
    }

    /// Returns an end, and the standard input of the program that reads from it.
    pub fn of_stdin() -> Result<(Self, File)> {
        let (ours, theirs) = pipe::to_program()?;
        Ok((Self(Access::Stdin(ours)), theirs))
    }

    fn source(&self) -> Option<Source> {
        match &self.0 {
            Access::Named(pipe) => pipe.source(),
            Access::Stdout(source) => Some(source.clone()),
            Access::Stdin(_) => None,
        }
    }

    /// A named pipe opens for writing only once its program has opened it for reading.
    fn sink(&self) -> Option<Sink> {
        match &self.0 {
            Access::Named(pipe) => pipe.sink(),
            Access::Stdin(sink) => Some(sink.clone()),
            Access::Stdout(_) => None,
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
    drain: Option<Source>,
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
        let are_named = ends.iter().all(|end| matches!(end.0, Access::Named(_)));
        if are_named && let Some(gone) = has_ended.iter().position(|&it| it) {
            // Nothing tells which way the other side will open its pipe, so both ways must work.
            let left = &ends[1 - gone];
            self.drain = self.drain.take().or_else(|| left.source());
            drop(left.sink());
            if let Some(drain) = &self.drain {
                let _ = drain.read(&mut vec![0; 1 << 20]);
            }
            return;
        }
        for writer in [self.writer]
            .into_iter()
            .chain(are_named.then_some(1 - self.writer))
        {
            let sink = ends[1 - writer].sink();
            if sink.is_some() || has_ended[1 - writer] {
                self.relay = Relay::between(ends[writer].source(), sink);
                (self.writer, self.ends) = (writer, None);
                return;
            }
        }
    }
}
