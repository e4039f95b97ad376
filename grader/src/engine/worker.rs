//! A job slot: one thread, and the sandboxes that it keeps warm. A sandbox only ever serves one program.

use std::fs::File;
use std::ops::{Deref, DerefMut};
use std::os::fd::AsFd;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use super::{Engine, lock, retry};
use crate::error::Result;
use crate::program::Program;
use crate::sandbox::{ResourceLimits, RunResult, Sandbox, SandboxSpec, memory_file, rlimits};
use crate::units::MIB;

/// The most processes and threads of one run.
pub const MAX_TASKS: u32 = 256;
/// What a scratch folder may hold beyond the run's input and its output limit.
const SPARE_FILE_BYTES: u64 = 64 * MIB;
/// The stack that a compiler or checker must be able to get. GCC asks for this much.
const HELPER_STACK_BYTES: u64 = 64 * MIB;
const MAX_WARM: usize = 16;

struct Kept {
    program: Weak<Program>,
    scratch_bytes: u64,
    sandbox: Sandbox,
}

#[derive(Default)]
pub struct SandboxPool {
    /// Least recently used first.
    kept: Vec<Kept>,
    mishaps: usize,
}

impl SandboxPool {
    pub fn dismiss(&self) {
        self.kept.iter().for_each(|kept| kept.sandbox.dismiss());
    }
}

pub struct WorkerThread<'a> {
    pub engine: &'a Engine,
    warm: &'a Mutex<SandboxPool>,
}

/// The caps for a run whose scratch folder starts with `given_bytes`.
pub fn resource_limits(
    cpu: Duration,
    wall: Duration,
    memory: u64,
    output: u64,
    given_bytes: u64,
) -> ResourceLimits {
    let files = given_bytes + output + SPARE_FILE_BYTES;
    ResourceLimits {
        time: cpu,
        cpu,
        wall,
        memory,
        min_stack: memory.min(HELPER_STACK_BYTES),
        output,
        files,
        tasks: MAX_TASKS,
    }
}

impl<'a> WorkerThread<'a> {
    pub(super) fn new(engine: &'a Engine, warm: &'a Mutex<SandboxPool>) -> Self {
        Self { engine, warm }
    }

    /// How many runs on this slot were killed, or lost their sandbox, so far.
    pub(super) fn mishaps(&self) -> usize {
        lock(self.warm).mishaps
    }

    pub(super) fn drop_warm_sandboxes(&self) {
        lock(self.warm).kept.clear();
    }

    /// A sandbox for the program, with an empty scratch folder.
    pub fn acquire(
        &self,
        program: &Arc<Program>,
        resources: ResourceLimits,
    ) -> Result<PooledSandbox<'a>> {
        rlimits::ensure_enough(&resources)?;
        let mut warm = lock(self.warm);
        warm.kept.retain(|kept| kept.program.strong_count() > 0);
        let fits = |kept: &Kept| {
            kept.program.as_ptr() == Arc::as_ptr(program) && kept.scratch_bytes >= resources.files
        };
        let kept = match warm.kept.iter().position(fits) {
            Some(index) => warm.kept.remove(index),
            None => {
                // Rounded up, so that cases of growing size do not each need a new sandbox.
                let scratch_bytes = resources.files.next_multiple_of(32 * MIB);
                let sandbox = self.engine.isolation.create(SandboxSpec {
                    scratch_bytes,
                    ..program.spec.clone()
                });
                let sandbox = sandbox.inspect_err(|_| warm.mishaps += 1)?;
                Kept {
                    program: Arc::downgrade(program),
                    scratch_bytes,
                    sandbox,
                }
            }
        };
        Ok(PooledSandbox {
            kept: Some(kept),
            warm: self.warm,
            program: program.clone(),
            resources,
        })
    }
}

/// Goes back to its slot when dropped, unless it cannot be made as new.
pub struct PooledSandbox<'a> {
    kept: Option<Kept>,
    warm: &'a Mutex<SandboxPool>,
    program: Arc<Program>,
    pub resources: ResourceLimits,
}

impl PooledSandbox<'_> {
    pub fn launch(
        &mut self,
        arguments: &[String],
        stdin: impl AsFd,
        stdout: impl AsFd,
    ) -> Result<()> {
        let (command, resources) = (
            self.program.command(self.resources.memory, arguments),
            self.resources,
        );
        self.start(command, resources, stdin, stdout)
    }

    /// Waits for the end of the run, and tells the slot if it was killed.
    pub fn finish(&mut self) -> Result<RunResult> {
        let run = Sandbox::finish(self)?;
        if retry::was_killed(&run) {
            lock(self.warm).mishaps += 1;
        }
        Ok(run)
    }

    /// Runs the program to its end. Returns its standard output too.
    pub fn run(&mut self, arguments: &[String], stdin: &File) -> Result<(RunResult, File)> {
        let stdout = memory_file()?;
        self.launch(arguments, stdin, &stdout)?;
        Ok((self.finish()?, stdout))
    }
}

impl Deref for PooledSandbox<'_> {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.kept.as_ref().expect("only `drop` takes it").sandbox
    }
}

impl DerefMut for PooledSandbox<'_> {
    fn deref_mut(&mut self) -> &mut Sandbox {
        &mut self.kept.as_mut().expect("only `drop` takes it").sandbox
    }
}

impl Drop for PooledSandbox<'_> {
    fn drop(&mut self) {
        if self.reset() {
            let mut warm = lock(self.warm);
            warm.kept.extend(self.kept.take());
            if warm.kept.len() > MAX_WARM {
                warm.kept.remove(0);
            }
        } else if self.is_running() {
            // A run is left unfinished only after a launcher has failed.
            lock(self.warm).mishaps += 1;
        }
    }
}
