//! The idle sandboxes of one thread. Using one again is far faster than making one, so a sandbox
//! whose program is done goes on to the next program that needs the same of it.

use std::fs::File;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, Weak};

use judge_base::cancel::CancelToken;
use judge_base::error::Result;
use judge_base::sync::lock;
use judge_base::units::MIB;
use judge_sandbox::{
    Backend, Invocation, Progress, ResourceLimits, RunResult, Sandbox, SandboxSpec,
};

use super::{WorkerThread, was_killed};
use crate::build::Program;

const MAX_IDLE: usize = 16;
/// The size of a scratch folder is rounded up to this, so that cases of growing size do not each
/// need a new sandbox.
const SCRATCH_STEP: u64 = 32 * MIB;

struct Entry {
    /// The program whose files it holds.
    program: Weak<Program>,
    /// What it was made for, with the files that it holds now.
    spec: SandboxSpec,
    sandbox: Box<dyn Sandbox>,
}

/// One thread's idle sandboxes.
#[derive(Default)]
pub struct SandboxPool {
    /// The least recently used comes first.
    idle: Vec<Entry>,
    /// How many runs on this thread have been killed, or have lost their sandbox.
    pub(super) disturbances: usize,
}

impl SandboxPool {
    /// Ends all the idle sandboxes.
    pub fn shut_down(&mut self) {
        self.idle
            .iter()
            .for_each(|entry| entry.sandbox.begin_shutdown());
        self.idle.clear();
    }

    /// Takes the idle sandbox that holds the program, or else one that can be given it, or else
    /// makes one.
    fn take(&mut self, backend: &dyn Backend, program: &Arc<Program>, files: u64) -> Result<Entry> {
        let holds_it = |entry: &Entry| {
            entry.program.as_ptr() == Arc::as_ptr(program) && entry.spec.scratch_bytes >= files
        };
        if let Some(index) = self.idle.iter().position(holds_it) {
            return Ok(self.idle.remove(index));
        }
        let spec = SandboxSpec {
            scratch_bytes: files.next_multiple_of(SCRATCH_STEP),
            ..program.spec.clone()
        };
        // A program that is still in use keeps its sandbox for as long as there is room. But a
        // script is quick to load again, and a new sandbox would need new warm interpreters.
        let takes_any = self.idle.len() >= MAX_IDLE || program.warm_start.is_some();
        let is_free = |entry: &Entry| {
            (takes_any || entry.program.strong_count() == 0) && entry.spec.can_serve(&spec)
        };
        // One whose program is gone comes first, so that a tester keeps its own.
        let is_left = |entry: &Entry| is_free(entry) && entry.program.strong_count() == 0;
        let left = self.idle.iter().rposition(is_left);
        let (program, is_hosted) = (Arc::downgrade(program), program.is_hosted);
        let Some(index) = left.or_else(|| self.idle.iter().rposition(is_free)) else {
            let sandbox = backend.create(&spec)?;
            return Ok(Entry {
                program,
                spec,
                sandbox,
            });
        };
        let mut entry = self.idle.remove(index);
        // All hosted programs have the same files, whose paths in the cache stand for their content.
        if !is_hosted || entry.spec.files != spec.files {
            entry.sandbox.load(&spec.files)?;
            entry.spec.files = spec.files;
        }
        Ok(Entry { program, ..entry })
    }
}

/// A sandbox in use. It goes back to its pool when it is dropped, unless it cannot be made as new.
pub struct PooledSandbox<'a> {
    entry: Option<Entry>,
    pool: &'a Mutex<SandboxPool>,
    backend: &'a dyn Backend,
    cancel: &'a CancelToken,
    program: Arc<Program>,
    /// The limits of the next run.
    pub resources: ResourceLimits,
    /// Whether the next run must be a new process, even if the program could start warm.
    pub is_cold: bool,
    /// The file that gets all that the next run writes to standard error.
    pub stderr_copy: Option<Arc<File>>,
}

impl<'a> PooledSandbox<'a> {
    /// Takes an idle sandbox that suits the program, or makes one.
    pub(super) fn take(
        worker: &WorkerThread<'a>,
        program: &Arc<Program>,
        resources: ResourceLimits,
    ) -> Result<Self> {
        let mut pool = lock(worker.sandboxes);
        let taken = pool.take(worker.backend, program, resources.files);
        let entry = taken.inspect_err(|_| pool.disturbances += 1)?;
        Ok(Self {
            entry: Some(entry),
            pool: worker.sandboxes,
            backend: worker.backend,
            cancel: worker.cancel,
            program: program.clone(),
            resources,
            is_cold: false,
            stderr_copy: None,
        })
    }

    /// Starts the program, and returns at once.
    pub fn launch(&mut self, arguments: &[String], stdin: &File, stdout: &File) -> Result<()> {
        self.launch_under(&[], arguments, stdin, stdout)
    }

    /// Starts the command `wrapper`, with the program's own command as its further arguments.
    pub fn launch_under(
        &mut self,
        wrapper: &[&str],
        arguments: &[String],
        stdin: &File,
        stdout: &File,
    ) -> Result<()> {
        let resources = self.resources;
        let own_words = self.program.command(resources.memory, arguments);
        let may_start_warm = !self.is_cold && wrapper.is_empty();
        let command = Invocation {
            words: wrapper.iter().map(Into::into).chain(own_words).collect(),
            warm_start: self.program.warm_start.clone().filter(|_| may_start_warm),
            stderr_copy: self.stderr_copy.clone(),
        };
        self.start(command, resources, stdin, stdout)
    }

    /// Waits for the end of the run.
    pub fn finish(&mut self) -> Result<RunResult> {
        let cancel = self.cancel;
        let run = self.wait(cancel)?;
        if was_killed(&run) {
            lock(self.pool).disturbances += 1;
        }
        Ok(run)
    }

    /// How the run has spent its time so far. `None` if it has ended.
    pub fn peek(&mut self) -> Result<Option<Progress>> {
        let cancel = self.cancel;
        self.progress(cancel)
    }

    /// Runs the program to its end. It also returns the program's standard output.
    pub fn run(&mut self, arguments: &[String], stdin: &File) -> Result<(RunResult, File)> {
        let stdout = self.backend.temporary_file()?;
        self.launch(arguments, stdin, &stdout)?;
        Ok((self.finish()?, stdout))
    }
}

impl Deref for PooledSandbox<'_> {
    type Target = dyn Sandbox;

    fn deref(&self) -> &Self::Target {
        &*self.entry.as_ref().expect("only `drop` takes it").sandbox
    }
}

impl DerefMut for PooledSandbox<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.entry.as_mut().expect("only `drop` takes it").sandbox
    }
}

impl Drop for PooledSandbox<'_> {
    fn drop(&mut self) {
        if self.reset() {
            let mut pool = lock(self.pool);
            pool.idle.extend(self.entry.take());
            if pool.idle.len() > MAX_IDLE {
                pool.idle.remove(0);
            }
        } else if self.is_running() {
            // A run is left unfinished only if it was cancelled or its sandbox failed.
            lock(self.pool).disturbances += 1;
        }
    }
}
