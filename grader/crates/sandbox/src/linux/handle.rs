//! The judge's side of a sandbox: it sends a launcher programs and runs, and reads its replies.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Seek, Write};
use std::os::fd::AsFd;
use std::path::PathBuf;

use judge_base::cancel::CancelToken;
use judge_base::error::{Error, Result};
use judge_model::isolation::IsolationLevel;

use super::mirror::Mirror;
use super::process::Launcher;
use super::protocol::{LaunchSpec, Reply, Request};
use super::scratch::LinuxScratch;
use super::streams::memory_file;
use crate::{
    ExitHandle, Invocation, Progress, ResourceLimits, RunResult, Sandbox, SandboxError,
    ScratchFolder,
};

/// A launcher that is ready to run programs.
pub struct LinuxSandbox {
    launcher: Launcher,
    scratch: LinuxScratch,
    /// Whether the host lets the launcher trace its programs. Otherwise it can only sample them.
    pub is_tracing: bool,
    counts_reads: bool,
    is_running: bool,
    /// The result of the run, if it arrived when only its progress was asked for.
    finished: Option<RunResult>,
}

impl LinuxSandbox {
    /// Has a launcher confine itself, and waits until it has.
    pub fn create(mut launcher: Launcher, spec: &LaunchSpec) -> Result<Self> {
        let mut spec_file = memory_file()?;
        spec_file.write_all(&serde_json::to_vec(spec).map_err(Error::input)?)?;
        spec_file.rewind()?;
        launcher.send(&Request::Confine, &[spec_file.as_fd()]);
        let (reply, folders) = launcher.receive()?;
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
        let (_, mut descriptors) = Launcher::start(IsolationLevel::Full, true)?.receive()?;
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
        self.launcher.send(&Request::Unload, &[]);
        for (name, source) in files {
            let file = fs_err::File::open(source)?;
            let request = Request::Load { name: name.clone() };
            self.launcher.send(&request, &[file.as_fd()]);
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
        let mut streams = vec![stdin.as_fd(), stdout.as_fd()];
        streams.extend(command.stderr_copy.as_deref().map(File::as_fd));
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
        if self.launcher.level == IsolationLevel::Full {
            return Ok(());
        }
        crate::scratch::ensure_room(&self.scratch.path(), bytes)
    }

    fn reset(&mut self) -> bool {
        !self.is_running && self.scratch.empty().is_ok()
    }

    fn begin_shutdown(&self) {
        self.launcher.hang_up();
    }
}
