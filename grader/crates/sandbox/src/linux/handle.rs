//! The judge's side of a launcher: it starts the process, sends it runs and reads its replies.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};

use judge_base::cancel::CancelToken;
use judge_base::error::{Error, Result};
use judge_model::isolation::IsolationLevel;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::net::Shutdown;

use super::mirror::Mirror;
use super::protocol::{
    Channel, LAUNCHER_NAME, LaunchSpec, NOBODY, Reply, Request, Setup, socket_pair,
};
use super::scratch::LinuxScratch;
use super::streams::memory_file;
use super::sys;
use crate::{
    ExitHandle, Invocation, Progress, ResourceLimits, RunResult, Sandbox, SandboxError,
    ScratchFolder,
};

/// A launcher that is ready to run programs.
pub struct LinuxSandbox {
    launcher: Launcher,
    level: IsolationLevel,
    scratch: LinuxScratch,
    /// Whether the host lets the launcher trace its programs. Otherwise it can only sample them.
    pub is_tracing: bool,
    counts_reads: bool,
    is_running: bool,
    /// The result of the run, if it arrived when only its progress was asked for.
    finished: Option<RunResult>,
}

impl LinuxSandbox {
    /// Starts a launcher, and waits until it has confined itself.
    pub fn create(level: IsolationLevel, spec: LaunchSpec) -> Result<Self> {
        let mut launcher = Launcher::start(level, spec, false)?;
        let (reply, folders) = launcher.set_up()?;
        let Reply::Ready {
            mount_points,
            is_tracing,
            counts_reads,
        } = reply
        else {
            return Err(SandboxError::LauncherOutOfTurn.into());
        };
        let folders = folders
            .try_into()
            .map_err(|_| SandboxError::LauncherOutOfTurn)?;
        let scratch = LinuxScratch::new(folders, mount_points);
        Ok(Self {
            launcher,
            level,
            scratch,
            is_tracing,
            counts_reads,
            is_running: false,
            finished: None,
        })
    }

    /// Has a launcher make the read-only mount of the host's files. This works only where the full
    /// level does.
    pub fn mirror() -> Result<Mirror> {
        let (_, mut descriptors) =
            Launcher::start(IsolationLevel::Full, LaunchSpec::default(), true)?.set_up()?;
        let mount = descriptors.pop().ok_or(SandboxError::LauncherOutOfTurn)?;
        Ok(Mirror(mount))
    }

    /// Takes the launcher's next message about the run. `None` means that the run has ended.
    fn next_progress(&mut self, cancel: &CancelToken) -> Result<Option<Progress>> {
        self.launcher.wait_for_message(cancel)?;
        match self.launcher.receive()?.0 {
            Reply::Progress(progress) => Ok(Some(progress)),
            Reply::Finished(result) => {
                self.finished = Some(result);
                Ok(None)
            }
            _ => Err(SandboxError::LauncherOutOfTurn.into()),
        }
    }
}

impl Sandbox for LinuxSandbox {
    fn scratch(&self) -> &dyn ScratchFolder {
        &self.scratch
    }

    fn load(&mut self, files: &BTreeMap<PathBuf, PathBuf>) -> Result<()> {
        self.launcher.channel.send(&Request::Unload, &[])?;
        for (name, source) in files {
            let file = fs_err::File::open(source)?;
            let request = Request::Load { name: name.clone() };
            self.launcher.channel.send(&request, &[file.as_fd()])?;
            let (Reply::Loaded, _) = self.launcher.receive()? else {
                return Err(SandboxError::LauncherOutOfTurn.into());
            };
        }
        Ok(())
    }

    fn start(
        &mut self,
        command: Invocation,
        resources: ResourceLimits,
        stdin: &File,
        stdout: &File,
    ) -> Result<()> {
        self.is_running = true;
        let request = Request::Run {
            command: command.words,
            warm_start: command.warm_start,
            resources,
        };
        let streams = [stdin.as_fd(), stdout.as_fd()];
        Ok(self.launcher.channel.send(&request, &streams)?)
    }

    fn wait(&mut self, cancel: &CancelToken) -> Result<RunResult> {
        loop {
            if let Some(result) = self.finished.take() {
                self.is_running = false;
                return Ok(result);
            }
            self.next_progress(cancel)?;
        }
    }

    fn progress(&mut self, cancel: &CancelToken) -> Result<Option<Progress>> {
        self.launcher.channel.send(&Request::Peek, &[])?;
        self.next_progress(cancel)
    }

    fn kill(&self) -> Result<()> {
        Ok(self.launcher.channel.send(&Request::Stop, &[])?)
    }

    fn exit_handle(&self) -> ExitHandle<'_> {
        ExitHandle(self.launcher.channel.socket.as_fd())
    }

    fn counts_reads(&self) -> bool {
        self.counts_reads
    }

    fn is_running(&self) -> bool {
        self.is_running
    }

    fn ensure_room(&self, bytes: u64) -> Result<()> {
        // Only below the full level do programs write to the host's disk.
        if self.level == IsolationLevel::Full || self.scratch.free_bytes()? >= bytes {
            return Ok(());
        }
        Err(SandboxError::DiskFull.into())
    }

    fn reset(&mut self) -> bool {
        !self.is_running && self.scratch.empty().is_ok()
    }

    fn begin_shutdown(&self) {
        self.launcher.hang_up();
    }
}

/// A launcher's process, and the socket to it.
struct Launcher {
    channel: Channel,
    process: Child,
}

impl Launcher {
    /// Starts a launcher, and hands it its [`Setup`].
    fn start(level: IsolationLevel, spec: LaunchSpec, makes_mirror: bool) -> Result<Self> {
        let temporary_folder = std::path::absolute(std::env::temp_dir())?;
        let setup = &Setup {
            makes_mirror,
            level,
            spec,
            landlock_version: sys::landlock_version(),
            temporary_folder,
        };
        let (ours, theirs) = socket_pair()?;
        let mut setup_file = memory_file()?;
        setup_file.write_all(&serde_json::to_vec(setup).map_err(Error::input)?)?;
        setup_file.rewind()?;
        // Its own process group keeps the terminal's Ctrl-C from ending it before it has cleaned
        // up.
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

    /// Maps the launcher's ids if it asks for that, and returns its answer to its setup.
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

    /// Waits until a message can be read, but fails soon after the work is cancelled.
    fn wait_for_message(&self, cancel: &CancelToken) -> Result<()> {
        let timeout = Timespec::try_from(CancelToken::MAX_WAIT).ok();
        loop {
            let mut watched = [PollFd::new(&self.channel.socket, PollFlags::IN)];
            let outcome = poll(&mut watched, timeout.as_ref());
            cancel.check()?;
            match outcome {
                Ok(0) | Err(rustix::io::Errno::INTR) => {}
                outcome => return Ok(outcome.map(drop)?),
            }
        }
    }

    /// Waits for the next reply. The launcher's failure or death becomes an error.
    fn receive(&mut self) -> Result<(Reply, Vec<OwnedFd>)> {
        match self.channel.receive()? {
            None => Err(SandboxError::LauncherDied.into()),
            Some((Reply::Failed(reason), _)) => Err(SandboxError::LauncherFailed(reason).into()),
            Some(message) => Ok(message),
        }
    }

    /// Closes the connection. The launcher then ends its run and exits, just as when the judge is
    /// killed.
    fn hang_up(&self) {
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
