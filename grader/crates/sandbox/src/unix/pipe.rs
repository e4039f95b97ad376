//! The judge's ends of pipes, which never block, and the wait for several of them.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{FileType, Mode, OFlags};

use super::{kernel, sys};
use crate::portable::without_starts;

/// The end from which the judge reads. The pipe is closed with its last clone.
#[derive(Clone)]
pub struct Source {
    end: Arc<OwnedFd>,
    is_named: bool,
}

/// The end to which the judge writes. The pipe is closed with its last clone.
#[derive(Clone)]
pub struct Sink(Arc<OwnedFd>);

impl Source {
    fn new(end: OwnedFd, is_named: bool) -> Self {
        let end = Arc::new(end);
        Self { end, is_named }
    }

    pub fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(rustix::io::read(&self.end, buffer)?)
    }

    pub fn is_named(&self) -> bool {
        self.is_named
    }

    /// Whether a writer has come and gone.
    pub fn has_hung_up(&self) -> bool {
        let mut watched = [PollFd::new(&self.end, PollFlags::IN)];
        poll(&mut watched, Some(&Timespec::default())).is_ok()
            && watched[0].revents().contains(PollFlags::HUP)
    }

    pub fn unread_bytes(&self) -> u64 {
        rustix::io::ioctl_fionread(&self.end).unwrap_or(0)
    }
}

impl Sink {
    pub fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        Ok(rustix::io::write(&self.0, bytes)?)
    }

    /// Whether all that was written has been read.
    pub fn is_empty(&self) -> bool {
        // At this end of a pipe, Linux gives the count with the first call and macOS with the second.
        rustix::io::ioctl_fionread(&self.0) == Ok(0)
            && rustix::fs::fstat(&self.0).is_ok_and(|pipe| pipe.st_size == 0)
    }
}

/// Returns the reading end and the writing end of a new pipe.
fn new_pipe() -> io::Result<(OwnedFd, OwnedFd)> {
    let (reader, writer) = without_starts(io::pipe)?;
    // A program that runs as another user may reopen its pipe as /dev/stdin or /dev/stdout.
    #[cfg(target_os = "linux")]
    rustix::fs::fchmod(&reader, 0o666.into())?;
    Ok((reader.into(), writer.into()))
}

/// Returns a source, and the standard output of the program that writes to it.
pub fn from_program() -> io::Result<(Source, File)> {
    let (ours, theirs) = new_pipe()?;
    rustix::io::ioctl_fionbio(&ours, true)?;
    Ok((Source::new(ours, false), theirs.into()))
}

/// Returns a sink, and the standard input of the program that reads from it.
pub fn to_program() -> io::Result<(Sink, File)> {
    let (theirs, ours) = new_pipe()?;
    rustix::io::ioctl_fionbio(&ours, true)?;
    Ok((Sink(Arc::new(ours)), theirs.into()))
}

/// Makes one pipe between two programs. It returns copies of both ends, which the judge must only
/// hold, and then the writer's standard output and the reader's standard input.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn direct(capacity: usize) -> io::Result<(Source, Sink, File, File)> {
    let (reader, writer) = new_pipe()?;
    // A smaller pipe only makes a writer block sooner.
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(&reader, capacity);
    let source = Source::new(reader.try_clone()?, false);
    let sink = Sink(Arc::new(writer.try_clone()?));
    Ok((source, sink, writer.into(), reader.into()))
}

/// A named pipe in the folder of a program.
pub struct NamedPipe {
    folder: OwnedFd,
    name: PathBuf,
}

impl NamedPipe {
    /// Makes a pipe. `name` must have no folder.
    pub(crate) fn create(folder: &Path, name: &Path) -> io::Result<Self> {
        sys::make_named_pipe(&folder.join(name))?;
        Ok(Self::at(File::open(folder)?.into(), name))
    }

    /// Returns the pipe that has been made in an open folder.
    pub(crate) fn at(folder: OwnedFd, name: &Path) -> Self {
        let name = name.to_owned();
        Self { folder, name }
    }

    pub(crate) fn source(&self) -> Option<Source> {
        Some(Source::new(self.open(OFlags::RDONLY)?, true))
    }

    pub(crate) fn sink(&self) -> Option<Sink> {
        Some(Sink(Arc::new(self.open(OFlags::WRONLY)?)))
    }

    /// Opens it without waiting. The program may have put something else in its place.
    fn open(&self, access: OFlags) -> Option<OwnedFd> {
        let flags = access | OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let pipe = rustix::fs::openat(&self.folder, &self.name, flags, Mode::empty()).ok()?;
        let kind = FileType::from_raw_mode(rustix::fs::fstat(&pipe).ok()?.st_mode);
        (kind == FileType::Fifo).then_some(pipe)
    }
}

/// A descriptor that becomes readable when a sandbox's run ends.
pub struct ExitHandle<'a>(pub(crate) BorrowedFd<'a>);

/// Tells of the end of a run that a thread watches.
pub struct ExitSignal(PipeReader);

impl ExitSignal {
    /// Returns the signal, and the value that gives it by being dropped.
    pub fn new() -> io::Result<(Self, PipeWriter)> {
        let (reader, writer) = without_starts(io::pipe)?;
        Ok((Self(reader), writer))
    }

    pub fn handle(&self) -> ExitHandle<'_> {
        ExitHandle(self.0.as_fd())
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
    let mut polled = Vec::from_iter(watched.iter().map(|watched| match watched {
        Watched::Exit(run) => PollFd::from_borrowed_fd(run.0, PollFlags::IN),
        Watched::Source(source) => PollFd::new(&source.end, PollFlags::IN),
        Watched::Sink(sink) => PollFd::new(&sink.0, PollFlags::OUT),
    }));
    let is_named = |watched: &Watched<'_>| matches!(watched, Watched::Source(it) if it.is_named);
    let step = kernel::NAMED_PIPE_POLL.filter(|_| watched.iter().any(is_named));
    let started = Instant::now();
    loop {
        let pause = Timespec::try_from(step.map_or(timeout, |step| step.min(timeout))).ok();
        let ready = rustix::io::retry_on_intr(|| poll(&mut polled, pause.as_ref()))?;
        if ready > 0 || step.is_none() || started.elapsed() >= timeout {
            break;
        }
    }
    Ok(polled.iter().map(|it| !it.revents().is_empty()).collect())
}
