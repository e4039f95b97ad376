//! The judge's ends of pipes, which never block, and the wait for several of them.
//!
//! Windows cannot wait for an anonymous pipe. So each has a thread that blocks on it, and that trades
//! one piece at a time with the judge through a [`Slot`].

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use judge_base::os;
use judge_base::sync::lock;

use crate::portable::read_text;

#[derive(Default)]
struct Slot {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// The piece that is on its way.
    bytes: Vec<u8>,
    /// When the program last read a piece to its end.
    last_read: Option<Instant>,
    /// Whether either side has gone.
    is_closed: bool,
    /// The thread that last [waited](wait) for this slot.
    waiter: Option<Thread>,
}

impl Slot {
    /// Changes the state, and wakes both sides.
    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = lock(&self.state);
        let outcome = change(&mut state);
        self.changed.notify_all();
        state.waiter.iter().for_each(Thread::unpark);
        outcome
    }

    /// Waits until the slot is empty, or is not, or until it is closed.
    fn wait_until(&self, is_empty: bool) -> MutexGuard<'_, State> {
        let must_wait = |state: &mut State| state.bytes.is_empty() != is_empty && !state.is_closed;
        let waited = self.changed.wait_while(lock(&self.state), must_wait);
        waited.unwrap_or_else(PoisonError::into_inner)
    }
}

/// One side of a slot. Dropping it closes the slot.
pub struct Side(Arc<Slot>);

impl Side {
    fn pair() -> (Self, Self) {
        let slot = Arc::<Slot>::default();
        (Self(slot.clone()), Self(slot))
    }
}

impl Drop for Side {
    fn drop(&mut self) {
        self.0.change(|state| state.is_closed = true);
    }
}

/// The end from which the judge reads. The pipe is closed with its last clone.
#[derive(Clone)]
pub struct Source(Arc<Side>);

/// The end to which the judge writes. The pipe is closed with its last clone.
#[derive(Clone)]
pub struct Sink(Arc<Side>);

impl Source {
    pub fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.0.change(|state| {
            if state.bytes.is_empty() && !state.is_closed {
                return Err(ErrorKind::WouldBlock.into());
            }
            let length = buffer.len().min(state.bytes.len());
            buffer[..length].copy_from_slice(state.bytes.drain(..length).as_slice());
            Ok(length)
        })
    }

    pub fn is_named(&self) -> bool {
        false
    }

    /// Whether the writer has gone.
    pub fn has_hung_up(&self) -> bool {
        lock(&self.0.0.state).is_closed
    }

    pub fn unread_bytes(&self) -> u64 {
        lock(&self.0.0.state).bytes.len() as u64
    }
}

impl Sink {
    pub fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        self.0.0.change(|state| {
            if state.is_closed {
                Err(ErrorKind::BrokenPipe.into())
            } else if state.bytes.is_empty() {
                state.bytes.write(bytes)
            } else {
                Err(ErrorKind::WouldBlock.into())
            }
        })
    }

    /// Whether all that was written has been read, and the reader has had time to act on it. CPU time
    /// is too coarse here to show that it is still doing so.
    pub fn is_empty(&self) -> bool {
        const TIME_TO_ACT: Duration = Duration::from_millis(400);
        let state = lock(&self.0.0.state);
        state.bytes.is_empty() && state.last_read.is_none_or(|at| at.elapsed() > TIME_TO_ACT)
    }
}

/// Returns a source, and the standard output of the program that writes to it.
pub fn from_program() -> io::Result<(Source, File)> {
    let ((reader, writer), (ours, slot)) = (os::pipe()?, Side::pair());
    let pass_on = move |bytes: &[u8]| {
        if slot.0.wait_until(true).is_closed {
            return Err(ErrorKind::BrokenPipe.into());
        }
        slot.0.change(|state| state.bytes.write_all(bytes))
    };
    thread::Builder::new().spawn(move || read_text(reader, pass_on))?;
    Ok((Source(Arc::new(ours)), writer))
}

/// Returns a sink, and the standard input of the program that reads from it.
pub fn to_program() -> io::Result<(Sink, File)> {
    let ((reader, mut writer), (ours, slot)) = (os::pipe()?, Side::pair());
    thread::Builder::new().spawn(move || {
        loop {
            let bytes = slot.0.wait_until(false).bytes.clone();
            if bytes.is_empty() || writer.write_all(&bytes).is_err() {
                return;
            }
            // For a pipe, this waits until the program has read everything.
            let _ = writer.sync_all();
            slot.0.change(|state| {
                state.bytes.clear();
                state.last_read = Some(Instant::now());
            });
        }
    })?;
    Ok((Sink(Arc::new(ours)), reader))
}

/// Only a back end that counts what a program reads can judge over one pipe between two programs.
pub fn direct(_capacity: usize) -> io::Result<(Source, Sink, File, File)> {
    Err(ErrorKind::Unsupported.into())
}

/// A named pipe in the folder of a program. Windows has none.
pub enum NamedPipe {}

impl NamedPipe {
    pub(crate) fn create(_folder: &Path, _name: &Path) -> io::Result<Self> {
        let message =
            "this task needs named pipes in a folder, which Windows lacks; run judge in WSL2";
        Err(io::Error::new(ErrorKind::Unsupported, message))
    }

    pub(crate) fn source(&self) -> Option<Source> {
        match *self {}
    }

    pub(crate) fn sink(&self) -> Option<Sink> {
        match *self {}
    }
}

/// What becomes ready when a sandbox's run ends.
pub struct ExitHandle<'a>(&'a Side);

/// Tells of the end of a run that a thread watches.
pub struct ExitSignal(Side);

impl ExitSignal {
    /// Returns the signal, and the value that gives it by being dropped.
    pub fn new() -> io::Result<(Self, Side)> {
        let (ours, theirs) = Side::pair();
        Ok((Self(ours), theirs))
    }

    pub fn handle(&self) -> ExitHandle<'_> {
        ExitHandle(&self.0)
    }
}

/// Something that [`wait`] waits for.
pub enum Watched<'a> {
    Exit(&'a ExitHandle<'a>),
    Source(&'a Source),
    Sink(&'a Sink),
}

/// Waits until something is ready, or the time is up. Returns for each whether it is ready.
pub fn wait(watched: &[Watched<'_>], timeout: Duration) -> io::Result<Vec<bool>> {
    let is_ready = |watched: &Watched<'_>| {
        let (side, wants_room): (&Side, bool) = match watched {
            Watched::Exit(run) => (run.0, false),
            Watched::Source(source) => (&source.0, false),
            Watched::Sink(sink) => (&sink.0, true),
        };
        let mut state = lock(&side.0.state);
        state.waiter = Some(thread::current());
        state.is_closed || state.bytes.is_empty() == wants_room
    };
    let started = Instant::now();
    loop {
        let ready: Vec<bool> = watched.iter().map(is_ready).collect();
        match timeout.checked_sub(started.elapsed()) {
            Some(left) if !ready.contains(&true) => thread::park_timeout(left),
            _ => return Ok(ready),
        }
    }
}
