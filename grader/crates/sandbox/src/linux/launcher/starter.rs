//! Starts the first process of a run, with all the confinement that it does not inherit from the
//! launcher.

use std::ffi::{CString, OsString};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;

use judge_model::isolation::IsolationLevel;
use rustix::process::{Pid, Resource, Rlimit};
use seccompiler::BpfProgram;

use super::step;
use super::tracer::Tracer;
use super::tree::Spared;
use crate::linux::sys::{self, Key, Launch};
use crate::linux::{ResourceLimits, rlimits};

/// What every run of a sandbox starts with.
pub struct Starter {
    /// The variables, each as `NAME=value`.
    pub environment: Vec<CString>,
    /// The number of tasks that count against the kernel's process limit without being the
    /// program's or spared.
    other_tasks: u64,
    /// The launcher's children that outlive a run.
    pub spared: Spared,
    /// The Landlock ruleset that each run enters at the partial level.
    pub landlock: Option<OwnedFd>,
    /// The filter that each run gets if Landlock is too old to confine signals.
    pub signal_filter: Option<BpfProgram>,
    /// The key for the launcher's `ptrace` calls. It is `None` if the host does not allow tracing.
    pub tracing_key: Option<Key>,
}

impl Starter {
    /// Returns a starter that neither confines nor traces its runs until its fields are set.
    pub fn new(level: IsolationLevel, environment: Vec<CString>) -> Self {
        Self {
            environment,
            // Outside a user namespace the kernel's limit counts all of a user's tasks, so it can
            // be only a backstop.
            other_tasks: if level == IsolationLevel::Full {
                2
            } else {
                rlimits::tasks_on_machine() + 2048
            },
            spared: Spared::default(),
            landlock: None,
            signal_filter: None,
            tracing_key: None,
        }
    }

    /// Returns the kernel limits of a run.
    pub fn limits(&self, resources: &ResourceLimits) -> [(Resource, Rlimit); 3] {
        rlimits::for_run(resources, self.other_tasks + self.spared.0.len() as u64)
    }

    /// Starts a command as a new process, and traces it if that is allowed.
    pub fn spawn(
        &self,
        command: &[OsString],
        resources: &ResourceLimits,
        streams: [BorrowedFd<'_>; 3],
    ) -> io::Result<Pid> {
        let words = command
            .iter()
            .map(|word| CString::new(word.as_bytes()))
            .collect::<Result<Vec<_>, _>>()?;
        let spawned = self.launch(Launch {
            command: &words,
            environment: &self.environment,
            streams,
            limits: &self.limits(resources),
            landlock: self.landlock.as_ref().map(AsFd::as_fd),
            filter: self.signal_filter.clone(),
        });
        let program = command.first().cloned().unwrap_or_default();
        step(format_args!("start {}", program.display()), spawned)
    }

    /// Starts a process just as `launch` describes it, and traces it if that is allowed.
    pub fn launch(&self, launch: Launch<'_>) -> io::Result<Pid> {
        sys::spawn(launch, |child| match self.tracing_key {
            Some(key) => Tracer::attach(key, child),
            None => Ok(()),
        })
    }
}
