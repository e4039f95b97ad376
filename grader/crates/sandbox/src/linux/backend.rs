//! Finds the best level of isolation that this machine allows, by trying, and makes sandboxes at
//! that level.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::{Mutex, OnceLock};
use std::thread::JoinHandle;

use judge_base::error::Result;
use judge_base::sync::lock;
use judge_model::isolation::IsolationLevel;

use super::handle::LinuxSandbox;
use super::mirror::Mirror;
use super::process::Launcher;
use super::{LaunchSpec, ReadablePaths, cores, doctor, rlimits, streams};
use crate::{
    Backend, HostReport, ResourceLimits, Sandbox, SandboxError, SandboxPolicy, SandboxSpec,
};

const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// The [`Backend`] that runs programs in launchers.
pub struct LinuxBackend {
    policy: SandboxPolicy,
    /// The best level that works, once it is known.
    level: OnceLock<IsolationLevel>,
    /// A thread holds this while it chooses the level.
    choosing: Mutex<()>,
    /// The read-only mount of the host's files. It is made on first use, and only the full level
    /// has one.
    mirror: OnceLock<Option<Mirror>>,
    /// The thread that starts a launcher ahead of its first program.
    early: Mutex<Option<JoinHandle<Result<Launcher>>>>,
}

impl LinuxBackend {
    /// Returns a back end that has not chosen its level yet.
    pub fn new(policy: SandboxPolicy) -> Self {
        Self {
            policy,
            level: OnceLock::new(),
            choosing: Mutex::new(()),
            mirror: OnceLock::new(),
            early: Mutex::new(None),
        }
    }

    /// Returns the best level that the policy allows, and the lower ones that it also allows.
    fn allowed_levels(&self) -> (IsolationLevel, &'static [IsolationLevel]) {
        match self.policy {
            SandboxPolicy::Auto => (
                IsolationLevel::Full,
                &[IsolationLevel::Partial, IsolationLevel::None],
            ),
            SandboxPolicy::Full => (IsolationLevel::Full, &[]),
            SandboxPolicy::None => (IsolationLevel::None, &[]),
        }
    }

    /// Makes a sandbox that holds no program yet.
    fn create_empty(&self, spec: LaunchSpec) -> Result<LinuxSandbox> {
        // Where the best level works, the first real sandbox shows it and no probe is needed. A
        // lower level is taken only after a probe, so that what one program needs can never be what
        // lowers it.
        let (best, _) = self.allowed_levels();
        if self.level.get().is_none()
            && let Ok(sandbox) = self
                .launcher(best)
                .and_then(|launcher| LinuxSandbox::create(launcher, &spec))
        {
            let _choosing = lock(&self.choosing);
            self.level.get_or_init(|| best);
            return Ok(sandbox);
        }
        LinuxSandbox::create(self.launcher(self.level()?)?, &spec)
    }

    /// Returns the launcher that was started early, if it has this level, or else starts one.
    fn launcher(&self, level: IsolationLevel) -> Result<Launcher> {
        let early = lock(&self.early).take();
        match early.map(JoinHandle::join) {
            Some(Ok(Ok(launcher))) if launcher.level == level => Ok(launcher),
            _ => Launcher::start(level, false),
        }
    }
}

impl Drop for LinuxBackend {
    fn drop(&mut self) {
        drop(lock(&self.early).take().map(JoinHandle::join));
    }
}

/// Makes an empty sandbox, to learn whether a level works here.
pub fn probe(level: IsolationLevel) -> Result<LinuxSandbox> {
    LinuxSandbox::create(Launcher::start(level, false)?, &LaunchSpec::default())
}

/// Completes `PATH`, and resolves the readable paths.
fn launch_spec(spec: &SandboxSpec) -> LaunchSpec {
    let mut environment = spec.environment.clone();
    let folders = spec
        .tool_folders
        .iter()
        .map(|folder| format!("{}:", folder.display()));
    environment
        .entry("PATH".into())
        .or_insert_with(|| folders.collect::<String>() + SYSTEM_PATH);
    LaunchSpec {
        readable: ReadablePaths::new(&spec.readable, &spec.hidden),
        environment,
        scratch_bytes: spec.scratch_bytes,
    }
}

impl Backend for LinuxBackend {
    fn start_early(&self) {
        let (level, _) = self.allowed_levels();
        let thread = std::thread::Builder::new().spawn(move || Launcher::start(level, false));
        *lock(&self.early) = thread.ok();
    }

    fn level(&self) -> Result<IsolationLevel> {
        let _choosing = lock(&self.choosing);
        if let Some(&level) = self.level.get() {
            return Ok(level);
        }
        let (mut level, lower) = self.allowed_levels();
        let mut lower = lower.iter();
        while let Err(error) = probe(level) {
            level = *lower.next().ok_or(SandboxError::Unavailable {
                level,
                reason: error.message,
            })?;
        }
        Ok(*self.level.get_or_init(|| level))
    }

    fn create(&self, spec: &SandboxSpec) -> Result<Box<dyn Sandbox>> {
        let mut sandbox = self.create_empty(launch_spec(spec))?;
        sandbox.load(&spec.files)?;
        Ok(Box::new(sandbox))
    }

    fn ensure_limits_possible(&self, resources: &ResourceLimits) -> Result<()> {
        rlimits::ensure_enough(resources)
    }

    fn independent_cores(&self) -> usize {
        cores::independent()
    }

    fn temporary_file(&self) -> io::Result<File> {
        streams::memory_file()
    }

    fn seal(&self, file: &File) -> io::Result<File> {
        streams::sealed(file)
    }

    fn open_read_only(&self, path: &Path) -> Option<File> {
        let make = || match self.level() {
            Ok(IsolationLevel::Full) => LinuxSandbox::mirror().ok(),
            _ => None,
        };
        self.mirror.get_or_init(make).as_ref()?.open(path)
    }

    fn examine_host(&self, resources: &ResourceLimits) -> Result<HostReport> {
        Ok(doctor::examine(probe(self.level()?)?.is_tracing, resources))
    }
}
