//! A back end for tests. Its programs are closures, and their time and memory are whatever the
//! closures say.
//!
//! ```text
//! let backend = FakeBackend::default().program("slow", |process| {
//!     process.print("3\n");
//!     process.use_cpu_ms(1100);
//! });
//! ```
//!
//! A command runs the closure that has the file name of its first word.

mod process;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use judge_base::cancel::CancelToken;
use judge_base::error::Result;
use judge_base::sync::lock;
use judge_model::isolation::IsolationLevel;

use crate::native::pipe::ExitSignal;
use crate::portable::PlainFolder;
use crate::{
    Backend, ExitHandle, HostReport, Invocation, Progress, ResourceLimits, RunResult, Sandbox,
    SandboxError, SandboxSpec, ScratchFolder,
};

pub use process::{Gate, Process};

/// How often a waiting thread looks whether it has been cancelled. No result depends on it.
const POLL: Duration = Duration::from_millis(1);

type Script = dyn Fn(&mut Process) + Send + Sync;

/// The fake back end. Its clones share the record of runs.
#[derive(Clone, Default)]
pub struct FakeBackend {
    programs: BTreeMap<OsString, Arc<Script>>,
    runs: Arc<Mutex<Vec<String>>>,
    cores: usize,
}

impl FakeBackend {
    /// Adds a program. Each of its runs calls `script` on a thread of its own.
    pub fn program(
        mut self,
        name: &str,
        script: impl Fn(&mut Process) + Send + Sync + 'static,
    ) -> Self {
        self.programs.insert(name.into(), Arc::new(script));
        self
    }

    /// Gives the machine this many [independent cores](Backend::independent_cores), in place of one.
    pub fn with_cores(self, cores: usize) -> Self {
        Self { cores, ..self }
    }

    /// The runs so far, in the order in which they started. Each is the program's name, followed by
    /// its standard input if that is a file, as in `sum 1 2`.
    pub fn runs(&self) -> Vec<String> {
        lock(&self.runs).clone()
    }
}

impl Backend for FakeBackend {
    fn level(&self) -> Result<IsolationLevel> {
        Ok(IsolationLevel::Full)
    }

    fn create(&self, _spec: &SandboxSpec) -> Result<Box<dyn Sandbox>> {
        let (exit_signal, _) = ExitSignal::new()?;
        Ok(Box::new(FakeSandbox {
            backend: self.clone(),
            scratch: PlainFolder::new()?,
            exit_signal,
            run: None,
        }))
    }

    fn ensure_limits_possible(&self, _resources: &ResourceLimits) -> Result<()> {
        Ok(())
    }

    fn independent_cores(&self) -> usize {
        self.cores.max(1)
    }

    fn temporary_file(&self) -> io::Result<File> {
        tempfile::tempfile()
    }

    fn seal(&self, file: &File) -> io::Result<File> {
        let mut file = file.try_clone()?;
        file.rewind()?;
        Ok(file)
    }

    fn open_read_only(&self, _path: &Path) -> Option<File> {
        None
    }

    fn examine_host(&self, _resources: &ResourceLimits) -> Result<HostReport> {
        Ok(HostReport::default())
    }
}

struct FakeSandbox {
    backend: FakeBackend,
    scratch: PlainFolder,
    /// The run's thread holds the other end, and closes it when the run ends.
    exit_signal: ExitSignal,
    run: Option<Run>,
}

struct Run {
    result: Receiver<RunResult>,
    kill: CancelToken,
}

impl Drop for Run {
    fn drop(&mut self) {
        self.kill.cancel();
    }
}

impl Sandbox for FakeSandbox {
    fn scratch(&self) -> &dyn ScratchFolder {
        &self.scratch
    }

    fn load(&mut self, _files: &BTreeMap<PathBuf, PathBuf>) -> Result<()> {
        Ok(())
    }

    fn start(
        &mut self,
        command: Invocation,
        resources: ResourceLimits,
        stdin: &File,
        stdout: &File,
    ) -> Result<()> {
        let name = Path::new(&command.words[0]).file_name().unwrap_or_default();
        let unknown = || SandboxError::LauncherFailed(format!("there is no fake program {name:?}"));
        let script = self.backend.programs.get(name).ok_or_else(unknown)?.clone();
        let (input, _) = judge_base::text::read_start(stdin, 100).unwrap_or_default();
        let record = format!("{} {}", name.display(), String::from_utf8_lossy(&input));
        lock(&self.backend.runs).push(record.trim().to_owned());

        let kill = CancelToken::default();
        let mut process = Process::new(
            &self.scratch.work(),
            stdin.try_clone()?,
            stdout.try_clone()?,
            kill.clone(),
        );
        let (sender, result) = mpsc::channel();
        let (exit_signal, is_alive) = ExitSignal::new()?;
        std::thread::spawn(move || {
            script(&mut process);
            let _ = sender.send(process.finish(&resources));
            drop(is_alive);
        });
        self.exit_signal = exit_signal;
        self.run = Some(Run { result, kill });
        Ok(())
    }

    fn wait(&mut self, cancel: &CancelToken) -> Result<RunResult> {
        let run = self.run.as_ref().ok_or(SandboxError::LauncherOutOfTurn)?;
        loop {
            cancel.check()?;
            match run.result.recv_timeout(POLL) {
                Ok(result) => {
                    self.run = None;
                    return Ok(result);
                }
                Err(RecvTimeoutError::Timeout) => {}
                // A script that panics stands for a launcher that dies.
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(SandboxError::LauncherDied.into());
                }
            }
        }
    }

    fn progress(&mut self, _cancel: &CancelToken) -> Result<Option<Progress>> {
        Ok(Some(Progress::default()))
    }

    fn kill(&self) -> Result<()> {
        if let Some(run) = &self.run {
            run.kill.cancel();
        }
        Ok(())
    }

    fn exit_handle(&self) -> ExitHandle<'_> {
        self.exit_signal.handle()
    }

    fn is_running(&self) -> bool {
        self.run.is_some()
    }

    fn ensure_room(&self, _bytes: u64) -> Result<()> {
        Ok(())
    }

    fn reset(&mut self) -> bool {
        !self.is_running() && PlainFolder::new().map(|empty| self.scratch = empty).is_ok()
    }
}
