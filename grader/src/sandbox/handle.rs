//! The judge's side of a launcher.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Seek, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};

use rustix::event::{PollFd, PollFlags};
use rustix::net::{AddressFamily, Shutdown, SocketFlags, SocketType};
use serde::{Deserialize, Serialize};

use super::protocol::{Channel, LAUNCHER_NAME, NOBODY, Reply, Request, Setup};
use super::run::Progress;
use super::{
    IsolationLevel, Mirror, ReadablePaths, ResourceLimits, RunResult, ScratchFolder, memory_file,
    sys,
};
use crate::error::{Error, Result};
use crate::interrupt;

/// What stays the same for all runs in one sandbox.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SandboxSpec {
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

pub struct Sandbox {
    link: Link,
    pub scratch: ScratchFolder,
    /// Whether the host lets the launcher trace its programs. Otherwise it can only sample them.
    pub is_tracing: bool,
    running: bool,
    /// A measurement that overtook the answer to a `peek`.
    finished: Option<RunResult>,
}

impl Sandbox {
    pub fn create(level: IsolationLevel, spec: SandboxSpec) -> Result<Self> {
        let mut link = Link::open(level, spec, false)?;
        let (
            Reply::Ready {
                mount_points,
                is_tracing,
            },
            folders,
        ) = link.set_up()?
        else {
            return Err(out_of_turn());
        };
        let scratch =
            ScratchFolder::new(folders.try_into().map_err(|_| out_of_turn())?, mount_points);
        Ok(Self {
            link,
            scratch,
            is_tracing,
            running: false,
            finished: None,
        })
    }

    /// Needs what the full level needs.
    pub fn mirror() -> Result<Mirror> {
        Link::open(IsolationLevel::Full, SandboxSpec::default(), true)?
            .set_up()?
            .1
            .pop()
            .map(Mirror)
            .ok_or_else(out_of_turn)
    }

    pub fn start(
        &mut self,
        command: Vec<impl Into<OsString>>,
        resources: ResourceLimits,
        stdin: impl AsFd,
        stdout: impl AsFd,
    ) -> Result<()> {
        let command = command.into_iter().map(Into::into).collect();
        self.running = true;
        Ok(self.link.channel.send(
            &Request::Run { command, resources },
            &[stdin.as_fd(), stdout.as_fd()],
        )?)
    }

    /// Waits for the end of the run. By then every process of it is gone.
    pub fn finish(&mut self) -> Result<RunResult> {
        while self.finished.is_none() {
            self.next_progress()?;
        }
        self.running = false;
        self.finished.take().ok_or_else(out_of_turn)
    }

    /// How the run has spent its time so far; `None` if it has ended.
    pub fn peek(&mut self) -> Result<Option<Progress>> {
        self.link.channel.send(&Request::Peek, &[])?;
        self.next_progress()
    }

    pub fn stop(&self) -> Result<()> {
        Ok(self.link.channel.send(&Request::Stop, &[])?)
    }

    /// Becomes readable when the run ends.
    pub fn end_signal(&self) -> BorrowedFd<'_> {
        self.link.channel.socket.as_fd()
    }

    /// Whether a run has been started and not yet finished.
    pub fn is_running(&self) -> bool {
        self.running
    }

    /// Makes it as new for the next run. After `false` it must be dropped.
    pub fn reset(&mut self) -> bool {
        !self.running && self.scratch.empty().is_ok()
    }

    /// Lets the launcher start leaving, so that dropping several sandboxes waits only once.
    pub fn dismiss(&self) {
        self.link.hang_up();
    }

    fn next_progress(&mut self) -> Result<Option<Progress>> {
        match self.link.receive()?.0 {
            Reply::Progress(progress) => Ok(Some(progress)),
            Reply::Finished(measurement) => {
                self.finished = Some(measurement);
                Ok(None)
            }
            _ => Err(out_of_turn()),
        }
    }
}

fn out_of_turn() -> Error {
    Error::judge("the sandbox's launcher answered out of turn")
}

struct Link {
    channel: Channel,
    process: Child,
}

impl Link {
    fn open(level: IsolationLevel, spec: SandboxSpec, makes_mirror: bool) -> Result<Self> {
        let temporary_folder = std::path::absolute(std::env::temp_dir())?;
        let setup = &Setup {
            makes_mirror,
            level,
            spec,
            landlock_version: sys::landlock_version(),
            temporary_folder,
        };
        let (ours, theirs) = rustix::net::socketpair(
            AddressFamily::UNIX,
            SocketType::SEQPACKET,
            SocketFlags::CLOEXEC,
            None,
        )?;
        let mut setup_file = memory_file()?;
        setup_file.write_all(&serde_json::to_vec(setup).map_err(Error::input)?)?;
        setup_file.rewind()?;
        // Its own process group keeps the terminal's Ctrl-C from ending it before it has cleaned up.
        let process = Command::new("/proc/self/exe")
            .arg0(LAUNCHER_NAME)
            .env_clear()
            .process_group(0)
            .stdin(theirs)
            .stdout(setup_file)
            .spawn()
            .map_err(|error| Error::judge(error).context("cannot start the sandbox's launcher"))?;
        Ok(Self {
            channel: Channel::new(ours),
            process,
        })
    }

    /// Returns the launcher's answer to its setup.
    fn set_up(&mut self) -> Result<(Reply, Vec<OwnedFd>)> {
        match self.receive()? {
            (Reply::MapIds, _) => {
                map_ids(self.process.id())
                    .map_err(|error| Error::judge(error).context("cannot map user ids"))?;
                self.channel.send(&Request::IdsMapped, &[])?;
                self.receive()
            }
            answer => Ok(answer),
        }
    }

    fn receive(&mut self) -> Result<(Reply, Vec<OwnedFd>)> {
        interrupt::wait(vec![PollFd::new(&self.channel.socket, PollFlags::IN)], None)?;
        match self.channel.receive()? {
            None => Err(Error::judge("the sandbox's launcher died")),
            Some((Reply::Failed(reason), _)) => Err(Error::judge(reason)),
            Some(message) => Ok(message),
        }
    }

    /// The launcher ends its run and itself, just as when the judge is killed.
    fn hang_up(&self) {
        let _ = rustix::net::shutdown(&self.channel.socket, Shutdown::Both);
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.hang_up();
        let _ = self.process.wait();
    }
}

/// An ordinary user appears as nobody. Root keeps every id, so that the launcher can reach any file while it
/// sets up, and can then really become nobody: the kernel's process limit does not bind root.
fn map_ids(pid: u32) -> io::Result<()> {
    let write = |name: &str, text: &str| fs_err::write(format!("/proc/{pid}/{name}"), text);
    let (user, group) = (rustix::process::geteuid(), rustix::process::getegid());
    if user.is_root()
        && let (Some(users), Some(groups)) = (identity_map("uid_map"), identity_map("gid_map"))
        && write("uid_map", &users).is_ok()
    {
        return write("gid_map", &groups);
    }
    write("setgroups", "deny")?;
    write("uid_map", &format!("{NOBODY} {} 1", user.as_raw()))?;
    write("gid_map", &format!("{NOBODY} {} 1", group.as_raw()))
}

/// Maps each id that exists here to itself, provided that nobody is among them.
fn identity_map(name: &str) -> Option<String> {
    let (mut map, mut has_nobody) = (String::new(), false);
    for line in std::fs::read_to_string(format!("/proc/self/{name}"))
        .ok()?
        .lines()
    {
        let fields: Vec<u64> = line.split_whitespace().flat_map(str::parse).collect();
        let [first, _, count] = fields[..] else {
            return None;
        };
        has_nobody |= (first..first + count).contains(&NOBODY.into());
        map += &format!("{first} {first} {count}\n");
    }
    has_nobody.then_some(map)
}
