//! The messages between the judge and a launcher. Each is one JSON packet, and may have descriptors
//! attached.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;

use rustix::io::{Errno, retry_on_intr};
use rustix::net::{
    AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, SocketFlags, SocketType, recvmsg, sendmsg, socketpair,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{IsolationLevel, ReadablePaths};
use crate::run::{Progress, ResourceLimits, RunResult, WarmStart};

/// The name under which the judge's own executable acts as a launcher.
pub const LAUNCHER_NAME: &str = "judge-launcher";
/// The user and group that programs run as.
pub const NOBODY: u32 = 65534;

const MAX_PACKET_BYTES: usize = 200 << 10;
const MAX_DESCRIPTORS: usize = 4;

/// A [`SandboxSpec`](crate::SandboxSpec) without its files, in the form that a launcher needs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LaunchSpec {
    /// The host's files that the program may read.
    pub readable: ReadablePaths,
    /// The program's variables, with `PATH`. `{work}` in a value stands for the scratch folder.
    pub environment: BTreeMap<String, String>,
    /// The most that `ResourceLimits::files` may be in this sandbox.
    pub scratch_bytes: u64,
}

/// What a launcher is told first. It needs no more to make its namespaces, so it can be started
/// before its first program is known.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    /// Whether the launcher only hands over a [`Mirror`](super::mirror::Mirror) and exits, instead
    /// of serving runs.
    pub makes_mirror: bool,
    /// The isolation that the launcher must set up.
    pub level: IsolationLevel,
    /// The kernel's Landlock version, or 0 if it has no Landlock.
    pub landlock_version: u32,
    /// The host's folder in which the scratch folders are made below the full level.
    #[serde(with = "super::bytes")]
    pub temporary_folder: PathBuf,
}

/// A message from the judge to a launcher.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Has the launcher confine itself. Its [`LaunchSpec`] is attached as a file, because the
    /// readable paths can be larger than a packet.
    Confine,
    /// Answers [`Reply::MapIds`] once the maps are written.
    IdsMapped,
    /// Removes the files of the last program.
    Unload,
    /// Copies the attached file into the program's folder. As a copy, it has no owner or mode that
    /// matters, and a rebuild in mid-run does not change it.
    Load {
        #[serde(with = "super::bytes")]
        name: PathBuf,
    },
    /// Starts a run. Its standard input and standard output are attached, and then perhaps the file
    /// for a copy of its standard error.
    Run {
        #[serde(with = "super::bytes")]
        command: Vec<OsString>,
        warm_start: Option<WarmStart>,
        resources: ResourceLimits,
    },
    /// Asks for the [`Reply::Progress`] of the current run.
    Peek,
    /// Ends the current run.
    Stop,
}

/// A message from a launcher to the judge.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Asks the judge to write the user and group maps of the launcher's new namespace. Only a
    /// process outside a user namespace can map more than its own id.
    MapIds,
    /// Answers [`Request::Confine`]. The working folder and the temporary folder are attached.
    Ready {
        /// The entries of the temporary folder that must stay when it is emptied.
        #[serde(with = "super::bytes")]
        mount_points: Vec<PathBuf>,
        /// Whether the host lets the launcher trace its programs.
        is_tracing: bool,
        /// Whether the kernel counts the bytes that a process reads.
        counts_reads: bool,
    },
    /// Answers [`Setup::makes_mirror`]. The mount is attached.
    Mirror,
    /// Answers [`Request::Load`].
    Loaded,
    /// Answers [`Request::Peek`].
    Progress(Progress),
    /// Says that the run has ended, and that all its processes are gone.
    Finished(RunResult),
    /// Says why the launcher cannot go on. It exits after this message.
    Failed(String),
}

/// One end of the connection between the judge and a launcher.
pub struct Channel {
    /// The socket. It becomes readable when a message arrives or the other side hangs up.
    pub socket: OwnedFd,
    buffer: Vec<u8>,
}

impl Channel {
    /// Wraps one socket of a `SOCK_SEQPACKET` pair.
    pub fn new(socket: OwnedFd) -> Self {
        Self {
            socket,
            buffer: vec![0; MAX_PACKET_BYTES],
        }
    }

    /// Sends a message, with copies of the descriptors.
    pub fn send(&self, message: &impl Serialize, descriptors: &[BorrowedFd<'_>]) -> io::Result<()> {
        send_packet(
            self.socket.as_fd(),
            &serde_json::to_vec(message)?,
            descriptors,
        )
    }

    /// Waits for a message and its descriptors. Returns `None` once the other side has gone.
    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<Option<(T, Vec<OwnedFd>)>> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let mut parts = [IoSliceMut::new(&mut self.buffer)];
        let flags = RecvFlags::CMSG_CLOEXEC;
        let length = loop {
            match recvmsg(&self.socket, &mut parts, &mut control, flags) {
                // A side that leaves without reading all its messages causes one reset. Its last
                // message may still follow.
                Err(Errno::INTR | Errno::CONNRESET) => {}
                received => break received?.bytes,
            }
        };
        if length == 0 {
            return Ok(None);
        }
        let mut descriptors = Vec::new();
        for message in control.drain() {
            if let RecvAncillaryMessage::ScmRights(attached) = message {
                descriptors.extend(attached);
            }
        }
        let message = serde_json::from_slice(&self.buffer[..length])?;
        Ok(Some((message, descriptors)))
    }
}

/// Sends one packet on a `SOCK_SEQPACKET` socket, with copies of the descriptors.
pub fn send_packet(
    socket: BorrowedFd<'_>,
    packet: &[u8],
    descriptors: &[BorrowedFd<'_>],
) -> io::Result<()> {
    if packet.len() > MAX_PACKET_BYTES {
        return Err(io::Error::other("the command line is too long"));
    }
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !descriptors.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(descriptors));
    }
    let parts = [IoSlice::new(packet)];
    retry_on_intr(|| sendmsg(socket, &parts, &mut control, SendFlags::NOSIGNAL))?;
    Ok(())
}

/// Returns the two ends of a connection that keeps packets apart.
pub fn socket_pair() -> io::Result<(OwnedFd, OwnedFd)> {
    let (family, kind) = (AddressFamily::UNIX, SocketType::SEQPACKET);
    Ok(socketpair(family, kind, SocketFlags::CLOEXEC, None)?)
}
