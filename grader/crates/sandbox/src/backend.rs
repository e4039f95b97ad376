//! The interface that each operating system implements.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::cancel::CancelToken;
use judge_base::error::Result;
use judge_model::isolation::{HiddenPaths, IsolationLevel};

use crate::{ExitHandle, Invocation, NamedPipe, Progress, ResourceLimits, RunResult};

/// Where a program finds its own files, relative to the scratch folder in which it runs.
pub const PROGRAM_FOLDER: &str = "../program";

/// A way of running programs on this machine.
pub trait Backend: Send + Sync {
    /// Begins to make a sandbox in the background, because one will soon be needed.
    fn start_early(&self) {}

    /// The isolation that programs get. It fails if no level that the policy allows works here.
    fn level(&self) -> Result<IsolationLevel>;

    /// What to do for isolation, if this back end can never give any.
    fn other_way_to_isolate(&self) -> Option<&'static str> {
        None
    }

    /// Makes a sandbox that holds the program of `spec`.
    fn create(&self, spec: &SandboxSpec) -> Result<Box<dyn Sandbox>>;

    /// Fails if a setting of this machine would keep a run from using all that these limits allow.
    fn ensure_limits_possible(&self, resources: &ResourceLimits) -> Result<()>;

    /// How many programs can run at once, each on a whole core of the fastest kind.
    fn independent_cores(&self) -> usize;

    /// An empty file with no name, for a program's input or output.
    fn temporary_file(&self) -> io::Result<File>;

    /// Opens a [temporary file](Self::temporary_file) for reading from its start. A back end that
    /// isolates also protects it from every change.
    fn seal(&self, file: &File) -> io::Result<File>;

    /// Opens a stored file so that no program can change it, if the back end can do so without a
    /// copy.
    fn open_read_only(&self, path: &Path) -> Option<File>;

    /// Tries what this machine supports, for `judge doctor`. `resources` are the largest limits
    /// that are usual.
    fn examine_host(&self, resources: &ResourceLimits) -> Result<HostReport>;
}

/// A place where programs run, but only one run at a time.
///
/// Dropping it ends its run and removes all that the program left.
pub trait Sandbox: Send {
    /// The folder in which the program runs.
    fn scratch(&self) -> &dyn ScratchFolder;

    /// Replaces the files in [`PROGRAM_FOLDER`], so that the sandbox can serve another program.
    /// `files` is as in [`SandboxSpec::files`].
    fn load(&mut self, files: &BTreeMap<PathBuf, PathBuf>) -> Result<()>;

    /// Starts a run, and returns at once. Each of the two streams is a file or a pipe.
    fn start(
        &mut self,
        command: Invocation,
        resources: ResourceLimits,
        stdin: &File,
        stdout: &File,
    ) -> Result<()>;

    /// Waits for the end of the run. By then all of its processes are gone.
    fn wait(&mut self, cancel: &CancelToken) -> Result<RunResult>;

    /// How the run has spent its time so far. `None` if it has ended.
    fn progress(&mut self, cancel: &CancelToken) -> Result<Option<Progress>>;

    /// Ends the run early. Its result then has [`KillReason::Asked`](crate::KillReason::Asked).
    fn kill(&self) -> Result<()>;

    /// A handle with which [`wait_for_activity`](crate::wait_for_activity) notices the end of the
    /// run.
    fn exit_handle(&self) -> ExitHandle<'_>;

    /// Whether its runs report [`RunResult::bytes_read`].
    fn counts_reads(&self) -> bool {
        false
    }

    /// Whether a run has been started and not yet waited for.
    fn is_running(&self) -> bool;

    /// Fails if the machine has no room for this many more bytes in the scratch folder. A program
    /// that failed for that reason is not at fault.
    fn ensure_room(&self, bytes: u64) -> Result<()>;

    /// Makes the sandbox as new for the next run. If it returns false, the sandbox must be dropped.
    fn reset(&mut self) -> bool;

    /// Starts to shut the sandbox down, so that dropping several sandboxes waits only once.
    fn begin_shutdown(&self) {}
}

/// The folder in which a program runs, as the judge reaches it between runs. Names are relative to
/// the folder.
///
/// A program may leave links and pipes here, so no method may follow one or wait on one.
pub trait ScratchFolder {
    /// Makes a new file, with the folders above it. The program may read, change, run and remove
    /// it.
    fn create(&self, name: &Path) -> io::Result<File>;

    /// Makes a folder, with the folders above it.
    fn create_folder(&self, name: &Path) -> io::Result<()>;

    /// Makes a named pipe directly in the folder.
    fn create_pipe(&self, name: &Path) -> io::Result<NamedPipe>;

    /// Makes `name` another way to read the program's standard input, which will be `stdin`.
    fn link_to_stdin(&self, name: &Path, stdin: &File) -> io::Result<()>;

    /// The regular file of that name, if there is one.
    fn open(&self, name: &Path) -> Option<File>;

    /// Like [`open`](Self::open), for a text that the program wrote. Its lines end as on Linux.
    fn open_output(&self, name: &Path) -> io::Result<Option<File>> {
        Ok(self.open(name))
    }

    /// Like [`open_output`](Self::open_output), but also removes the name from the folder.
    fn take(&self, name: &Path) -> io::Result<Option<File>>;

    /// The names of the regular files at any depth.
    fn files(&self) -> Vec<PathBuf>;
}

/// What a program needs of its sandbox.
#[derive(Clone, Debug, Default)]
pub struct SandboxSpec {
    /// The program's own files: each name in [`PROGRAM_FOLDER`], with the file to copy there.
    pub files: BTreeMap<PathBuf, PathBuf>,
    /// The absolute paths that the program may read, besides the system's own folders.
    pub readable: Vec<PathBuf>,
    /// What stays hidden even inside a readable folder.
    pub hidden: Arc<HiddenPaths>,
    /// The folders that come before the system's own in `PATH`, unless `environment` sets that
    /// variable.
    pub tool_folders: Vec<PathBuf>,
    /// The program's variables. `{work}` in a value stands for the scratch folder.
    pub environment: BTreeMap<String, String>,
    /// The largest [`ResourceLimits::files`] that a run in this sandbox may have.
    pub scratch_bytes: u64,
}

impl SandboxSpec {
    /// Whether a sandbox that was made for this can serve the program of `other`, once it has
    /// [loaded](Sandbox::load) that program's files.
    pub fn can_serve(&self, other: &Self) -> bool {
        self.scratch_bytes >= other.scratch_bytes
            && Arc::ptr_eq(&self.hidden, &other.hidden)
            && self.readable == other.readable
            && self.tool_folders == other.tool_folders
            && self.environment == other.environment
    }
}

/// The isolation that the user asks for with `--sandbox`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SandboxPolicy {
    /// The best level that works is used.
    #[default]
    Auto,
    /// Nothing is run unless the full level works.
    Full,
    /// Programs are not isolated.
    None,
}

/// What a back end has found out about this machine.
#[derive(Default)]
pub struct HostReport {
    /// One check for each level of isolation.
    pub levels: Vec<HostCheck>,
    /// The checks of how well limits can be enforced.
    pub limits: Vec<HostCheck>,
}

/// One thing that a back end has tried.
pub struct HostCheck {
    /// What was tried.
    pub name: String,
    /// A word or two for how it failed, such as `refused`. `None` if it works.
    pub failure: Option<&'static str>,
    /// What it gives if it works, and otherwise why it does not.
    pub detail: String,
    /// What the user can change to make it work.
    pub help: Option<String>,
}

impl HostCheck {
    /// Returns a check that has passed.
    pub(crate) fn working(name: &str, detail: &str) -> Self {
        Self {
            name: name.into(),
            failure: None,
            detail: detail.into(),
            help: None,
        }
    }
}
