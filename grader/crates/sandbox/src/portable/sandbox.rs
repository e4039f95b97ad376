//! Starts runs in a plain folder, and talks to the thread that watches each.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};

use judge_base::cancel::CancelToken;
use judge_base::error::{Error, Result};
use judge_base::os;

use super::folder::{PlainFolder, file_sizes};
use super::streams::Streams;
use super::watch::{Event, Watch};
use super::without_starts;
use crate::native::pipe::ExitSignal;
use crate::native::{self, ProcessTree};
use crate::{
    ExitHandle, Invocation, PROGRAM_FOLDER, Progress, ResourceLimits, RunResult, Sandbox,
    SandboxSpec, ScratchFolder,
};

/// The user's variables that programs get, because the system or a toolchain needs them.
#[rustfmt::skip]
const INHERITED: [&str; 18] = [
    // Apple's compilers keep the place of Xcode in TMPDIR, and take seconds to find it again.
    "TMPDIR", "DEVELOPER_DIR", "SDKROOT",
    "JAVA_HOME", "SystemRoot", "SystemDrive", "windir", "ComSpec",
    "PATHEXT", "NUMBER_OF_PROCESSORS", "PROCESSOR_ARCHITECTURE", "ProgramData", "ProgramFiles",
    "ProgramFiles(x86)", "USERPROFILE", "LOCALAPPDATA", "INCLUDE", "LIB",
];

/// A folder in which programs run with the user's rights.
pub struct PortableSandbox {
    folder: PlainFolder,
    environment: BTreeMap<String, OsString>,
    /// Whether the program's files have not been run since they were copied here.
    is_new: bool,
    exit_signal: ExitSignal,
    run: Option<Run>,
}

/// The connection to the thread that watches a run.
struct Run {
    events: Sender<Event>,
    result: Receiver<io::Result<RunResult>>,
}

impl PortableSandbox {
    /// Makes a sandbox that holds no program yet.
    pub fn new(spec: &SandboxSpec) -> Result<Self> {
        let folder = PlainFolder::new()?;
        Ok(Self {
            environment: environment(spec, &folder)?,
            folder,
            is_new: false,
            exit_signal: ExitSignal::new()?.0,
            run: None,
        })
    }

    fn command(&self, words: &[OsString], resources: &ResourceLimits) -> io::Result<Command> {
        let named = Path::new(&words[0]);
        // Systems differ in the folder from which a relative name is looked for.
        let program = match named.strip_prefix("/bin") {
            Ok(name) if !named.exists() => name.to_owned(),
            _ => std::path::absolute(self.folder.work().join(named))?,
        };
        if named.starts_with(PROGRAM_FOLDER) {
            native::allow_stack(&program, resources.memory)?;
        }
        let mut command = Command::new(program);
        command.args(&words[1..]).current_dir(self.folder.work());
        command.env_clear().envs(&self.environment);
        Ok(command)
    }
}

fn environment(spec: &SandboxSpec, folder: &PlainFolder) -> Result<BTreeMap<String, OsString>> {
    let inherited = |name: &str| Some((name.to_owned(), std::env::var_os(name)?));
    let mut variables = BTreeMap::from_iter(INHERITED.into_iter().filter_map(inherited));
    let users = std::env::var_os("PATH").unwrap_or_default();
    let folders = spec.tool_folders.iter().cloned();
    let folders = folders.chain(std::env::split_paths(&users));
    let search_path = std::env::join_paths(folders).map_err(Error::judge)?;
    variables.insert("PATH".into(), search_path);
    variables.insert("LANG".into(), "C.UTF-8".into());
    for name in ["HOME", "TEMP", "TMP"] {
        variables.insert(name.into(), folder.temporary().into());
    }
    for (name, value) in &spec.environment {
        let value = value.replace("{work}", &folder.work().to_string_lossy());
        variables.insert(name.clone(), value.into());
    }
    Ok(variables)
}

fn lost_watcher() -> Error {
    Error::judge("lost track of the program")
}

impl Sandbox for PortableSandbox {
    fn scratch(&self) -> &dyn ScratchFolder {
        &self.folder
    }

    fn load(&mut self, files: &BTreeMap<PathBuf, PathBuf>) -> Result<()> {
        self.is_new = !files.is_empty();
        Ok(self.folder.load(files)?)
    }

    fn start(
        &mut self,
        invocation: Invocation,
        resources: ResourceLimits,
        stdin: &File,
        stdout: &File,
    ) -> Result<()> {
        let (streams, stdout, stderr) =
            Streams::new(stdout, invocation.stderr_copy, resources.output)?;
        let (exit_signal, is_running) = ExitSignal::new()?;
        let folders = self.folder.writable();
        let given_files = file_sizes(&folders);
        let mut command = self.command(&invocation.words, &resources)?;
        command
            .stdin(stdin.try_clone()?)
            .stdout(stdout)
            .stderr(stderr);
        let tree = without_starts(|| ProcessTree::start(&mut command, &resources));
        let name = os::quote(&invocation.words[0].to_string_lossy()).into_owned();
        let tree =
            tree.map_err(|error| Error::judge(error).context(format!("cannot start {name}")))?;
        // The other end of a pipe must see it close when the program closes it.
        drop(command);

        let (mut watch, events) = Watch::new(tree, resources, streams, folders, given_files)?;
        if std::mem::take(&mut self.is_new) {
            watch.start_delay = native::FIRST_RUN_DELAY;
        }
        let (sender, result) = mpsc::channel();
        std::thread::Builder::new().spawn(move || {
            let _ = sender.send(watch.finish());
            drop(is_running);
        })?;
        self.exit_signal = exit_signal;
        self.run = Some(Run { events, result });
        Ok(())
    }

    fn wait(&mut self, cancel: &CancelToken) -> Result<RunResult> {
        let run = self.run.as_ref().ok_or_else(lost_watcher)?;
        loop {
            let received = run.result.recv_timeout(CancelToken::MAX_WAIT);
            cancel.check()?;
            match received {
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(lost_watcher()),
                Ok(result) => {
                    self.run = None;
                    return Ok(result?);
                }
            }
        }
    }

    fn progress(&mut self, _cancel: &CancelToken) -> Result<Option<Progress>> {
        let run = self.run.as_ref().ok_or_else(lost_watcher)?;
        let (sender, progress) = mpsc::channel();
        // The question is dropped unanswered if the run has ended.
        drop(run.events.send(Event::Peek(sender)));
        Ok(progress.recv().ok())
    }

    fn kill(&self) -> Result<()> {
        if let Some(run) = &self.run {
            drop(run.events.send(Event::Kill));
        }
        Ok(())
    }

    fn exit_handle(&self) -> ExitHandle<'_> {
        self.exit_signal.handle()
    }

    fn is_running(&self) -> bool {
        self.run.is_some()
    }

    fn ensure_room(&self, bytes: u64) -> Result<()> {
        crate::scratch::ensure_room(&self.folder.work(), bytes)
    }

    fn reset(&mut self) -> bool {
        self.run.is_none() && self.folder.empty().is_ok()
    }

    fn begin_shutdown(&self) {
        let _ = self.kill();
    }
}

impl Drop for PortableSandbox {
    fn drop(&mut self) {
        self.begin_shutdown();
        if let Some(run) = self.run.take() {
            let _ = run.result.recv();
        }
    }
}
