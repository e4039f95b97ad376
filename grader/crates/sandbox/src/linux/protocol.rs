//! The messages between the judge and a launcher: one JSON packet each, with descriptors attached.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::path::PathBuf;

use rustix::io::retry_on_intr;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{IsolationLevel, ReadablePaths};
use crate::run::{Progress, ResourceLimits, RunResult};

/// The name under which the judge's own executable acts as a launcher.
pub const LAUNCHER_NAME: &str = "judge-launcher";
/// The user and group that programs run as.
pub const NOBODY: u32 = 65534;

const LARGEST_PACKET: usize = 200 << 10;
const MAX_DESCRIPTORS: usize = 2;

/// A [`SandboxSpec`](crate::SandboxSpec) in the form that a launcher needs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LaunchSpec {
    /// The program's own files, by their names in its folder. They are copied, so that their owner and mode do
    /// not matter, and a rebuild in mid-run changes nothing.
    #[serde(with = "super::bytes")]
    pub files: BTreeMap<PathBuf, PathBuf>,
    pub readable: ReadablePaths,
    /// `{work}` in a value stands for the scratch folder.
    pub environment: BTreeMap<String, String>,
    /// The most that `ResourceLimits::files` may be in this sandbox.
    pub scratch_bytes: u64,
}

/// Handed to a launcher as a file, since a view can be larger than a packet.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    /// Instead of serving runs, hand over a [`Mirror`](super::mirror::Mirror) and leave.
    pub makes_mirror: bool,
    pub level: IsolationLevel,
    pub spec: LaunchSpec,
    pub landlock_version: u32,
    #[serde(with = "super::bytes")]
    pub temporary_folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    IdsMapped,
    /// Carries standard input and standard output.
    Run {
        #[serde(with = "super::bytes")]
        command: Vec<OsString>,
        resources: ResourceLimits,
    },
    Peek,
    Stop,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Only a process outside a user namespace can map more than its own id.
    MapIds,
    /// Carries the working folder and the temporary folder, in which `mount_points` must stay.
    Ready {
        #[serde(with = "super::bytes")]
        mount_points: Vec<PathBuf>,
        is_tracing: bool,
    },
    /// Carries the mount.
    Mirror,
    Progress(Progress),
    Finished(RunResult),
    Failed(String),
}

pub struct Channel {
    pub socket: OwnedFd,
    buffer: Vec<u8>,
}

impl Channel {
    pub fn new(socket: OwnedFd) -> Self {
        Self {
            socket,
            buffer: vec![0; LARGEST_PACKET],
        }
    }

    pub fn send(&self, message: &impl Serialize, descriptors: &[BorrowedFd<'_>]) -> io::Result<()> {
        let packet = serde_json::to_vec(message)?;
        if packet.len() > LARGEST_PACKET {
            return Err(io::Error::other("the command line is too long"));
        }
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        if !descriptors.is_empty() {
            control.push(SendAncillaryMessage::ScmRights(descriptors));
        }
        retry_on_intr(|| {
            sendmsg(
                &self.socket,
                &[IoSlice::new(&packet)],
                &mut control,
                SendFlags::NOSIGNAL,
            )
        })?;
        Ok(())
    }

    /// `None` once the other side has gone.
    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<Option<(T, Vec<OwnedFd>)>> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let mut parts = [IoSliceMut::new(&mut self.buffer)];
        let length = match retry_on_intr(|| {
            recvmsg(
                &self.socket,
                &mut parts,
                &mut control,
                RecvFlags::CMSG_CLOEXEC,
            )
        }) {
            Err(rustix::io::Errno::CONNRESET) => 0,
            received => received?.bytes,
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
        Ok(Some((
            serde_json::from_slice(&self.buffer[..length])?,
            descriptors,
        )))
    }
}
