//! A launcher's process, as the judge starts it, talks to it and ends it.

use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use judge_base::cancel::CancelToken;
use judge_base::error::{Error, Result};
use judge_model::isolation::IsolationLevel;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::net::Shutdown;

use super::protocol::{Channel, LAUNCHER_NAME, NOBODY, Reply, Request, Setup, socket_pair};
use super::sys;
use crate::SandboxError;

/// A launcher's process, and the socket to it.
pub struct Launcher {
    /// The connection to it.
    pub channel: Channel,
    /// The isolation that it sets up.
    pub level: IsolationLevel,
    process: Child,
}

impl Launcher {
    /// Starts a launcher, hands it its [`Setup`], and maps its ids if its level has a namespace.
    pub fn start(level: IsolationLevel, makes_mirror: bool) -> Result<Self> {
        let temporary_folder = std::path::absolute(std::env::temp_dir())?;
        let setup = &Setup {
            makes_mirror,
            level,
            landlock_version: sys::landlock_version(),
            temporary_folder,
        };
        let (ours, theirs) = socket_pair()?;
        let channel = Channel::new(ours);
        channel.send(setup, &[])?;
        // Its own process group keeps the terminal's Ctrl-C from ending it before it has cleaned
        // up.
        let process = Command::new("/proc/self/exe")
            .arg0(LAUNCHER_NAME)
            .env_clear()
            .process_group(0)
            .stdin(theirs)
            .stdout(Stdio::null())
            .spawn()
            .map_err(|error| Error::judge(error).context("cannot start the sandbox's launcher"))?;
        let mut launcher = Self {
            channel,
            level,
            process,
        };
        if level == IsolationLevel::Full {
            let (Reply::MapIds, _) = launcher.receive()? else {
                return Err(SandboxError::LauncherOutOfTurn.into());
            };
            map_ids(launcher.process.id())
                .map_err(|error| Error::judge(error).context("cannot map user ids"))?;
            launcher.send(&Request::IdsMapped, &[]);
        }
        Ok(launcher)
    }

    /// Sends a short request. If the launcher has gone, the next [`receive`](Self::receive) tells
    /// why.
    pub fn send(&self, request: &Request, descriptors: &[BorrowedFd<'_>]) {
        if self.channel.send(request, descriptors).is_err() {
            let _ = rustix::net::shutdown(&self.channel.socket, Shutdown::Write);
        }
    }

    /// Waits until a message can be read, but fails soon after the work is cancelled.
    pub fn wait_for_message(&self, cancel: &CancelToken) -> Result<()> {
        let timeout = Timespec::try_from(CancelToken::MAX_WAIT).ok();
        loop {
            let mut watched = [PollFd::new(&self.channel.socket, PollFlags::IN)];
            let outcome = poll(&mut watched, timeout.as_ref());
            cancel.check()?;
            match outcome {
                Ok(0) | Err(rustix::io::Errno::INTR) => {}
                outcome => return Ok(outcome.map(drop).map_err(io::Error::from)?),
            }
        }
    }

    /// Waits for the next reply. The launcher's failure or death becomes an error.
    pub fn receive(&mut self) -> Result<(Reply, Vec<OwnedFd>)> {
        match self.channel.receive()? {
            None => Err(SandboxError::LauncherDied.into()),
            Some((Reply::Failed(reason), _)) => Err(SandboxError::LauncherFailed(reason).into()),
            Some(message) => Ok(message),
        }
    }

    /// Closes the connection. The launcher then ends its run and exits, just as when the judge is
    /// killed.
    pub fn hang_up(&self) {
        let _ = rustix::net::shutdown(&self.channel.socket, Shutdown::Both);
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        self.hang_up();
        let _ = self.process.wait();
    }
}

/// Writes the user and group maps of a launcher's namespace.
///
/// An ordinary user appears there as `nobody`. Root keeps every id, so that the launcher can reach
/// any file while it sets up, and can then really become `nobody`. That matters because the
/// kernel's process limit does not apply to root.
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

/// Returns a map of each id that exists here to itself, or `None` if [`NOBODY`] is not among them.
/// `name` is `uid_map` or `gid_map`.
fn identity_map(name: &str) -> Option<String> {
    let own_map = std::fs::read_to_string(format!("/proc/self/{name}")).ok()?;
    let mut map = String::new();
    let mut has_nobody = false;
    for line in own_map.lines() {
        let fields: Vec<u64> = line.split_whitespace().flat_map(str::parse).collect();
        let [first, _, count] = fields[..] else {
            return None;
        };
        has_nobody |= (first..first + count).contains(&NOBODY.into());
        map += &format!("{first} {first} {count}\n");
    }
    if has_nobody { Some(map) } else { None }
}
