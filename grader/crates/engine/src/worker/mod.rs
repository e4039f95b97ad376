//! One of the scheduler's threads, as the work that runs on it sees it.

mod pool;
mod retry;

use std::fs::File;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use judge_base::cancel::CancelToken;
use judge_base::error::Result;
use judge_base::units::MIB;
use judge_sandbox::{Backend, ResourceLimits};

use crate::Event;
use crate::build::{Builder, Program};
use crate::engine::Client;

pub(crate) use pool::{PooledSandbox, SandboxPool};
pub(crate) use retry::was_killed;

/// The most processes and threads of one run.
const MAX_TASKS: u32 = 256;
/// What a scratch folder may hold beyond the run's input and its output limit.
const SPARE_FILE_BYTES: u64 = 64 * MIB;
/// The stack that a compiler or checker must be able to get. GCC asks for this much.
const HELPER_STACK_BYTES: u64 = 64 * MIB;

/// The limits of a run whose scratch folder starts with `given_bytes` in it.
pub(crate) fn resource_limits(
    cpu: Duration,
    wall: Duration,
    memory: u64,
    output: u64,
    given_bytes: u64,
) -> ResourceLimits {
    ResourceLimits {
        time: cpu,
        cpu,
        wall,
        memory,
        min_stack: memory.min(HELPER_STACK_BYTES),
        output,
        files: given_bytes + output + SPARE_FILE_BYTES,
        tasks: MAX_TASKS,
    }
}

/// A worker thread while it does one piece of one client's work. Programs are built and run only
/// through this.
pub struct WorkerThread<'a> {
    backend: &'a dyn Backend,
    sandboxes: &'a Mutex<SandboxPool>,
    client: &'a Client,
    cancel: &'a CancelToken,
}

impl<'a> WorkerThread<'a> {
    pub(crate) fn new(
        backend: &'a dyn Backend,
        sandboxes: &'a Mutex<SandboxPool>,
        client: &'a Client,
        cancel: &'a CancelToken,
    ) -> Self {
        Self {
            backend,
            sandboxes,
            client,
            cancel,
        }
    }

    /// What builds the client's programs.
    pub fn builder(&self) -> &'a Builder {
        &self.client.builder
    }

    /// What runs programs on this machine.
    pub fn backend(&self) -> &'a dyn Backend {
        self.backend
    }

    /// An empty file with no name.
    pub fn empty_file(&self) -> Result<File> {
        Ok(self.backend.temporary_file()?)
    }

    pub(crate) fn cancel_token(&self) -> &'a CancelToken {
        self.cancel
    }

    pub(crate) fn tell(&self, event: Event<'_>) {
        (self.client.observer)(event);
    }

    /// A sandbox for the program, with an empty scratch folder.
    pub(crate) fn acquire(
        &self,
        program: &Arc<Program>,
        resources: ResourceLimits,
    ) -> Result<PooledSandbox<'a>> {
        self.cancel.check()?;
        self.backend.ensure_limits_possible(&resources)?;
        PooledSandbox::take(self, program, resources)
    }
}
