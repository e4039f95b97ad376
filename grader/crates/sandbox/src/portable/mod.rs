//! The back end of macOS and Windows. It enforces limits, and isolates nothing.
//!
//! | File | Its job |
//! |---|---|
//! | `sandbox.rs` | It starts a run with its command, variables and streams. |
//! | `watch.rs` | It samples the run's processes, and kills them at a limit. |
//! | `streams.rs` | It collects what the run prints. |
//! | `folder.rs` | It has the folders of the program and of its runs. |
//!
//! `native::ProcessTree` is all that it needs of a system's processes.

mod folder;
mod sandbox;
mod streams;
mod watch;

use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;
use std::sync::{Arc, Mutex};

use judge_base::error::Result;
use judge_base::sync::lock;
use judge_model::isolation::IsolationLevel;

use crate::{
    Backend, HostCheck, HostReport, ResourceLimits, Sandbox, SandboxError, SandboxPolicy,
    SandboxSpec, native,
};

#[cfg(feature = "testing")]
pub use folder::PlainFolder;
#[cfg(windows)]
pub use streams::read_text;
pub use watch::{Ending, Sample};

/// Returns the back end of this operating system.
pub fn native_backend(policy: SandboxPolicy) -> Arc<dyn Backend> {
    Arc::new(PortableBackend { policy })
}

/// Does `work` while no program is being started, so that none inherits what `work` has open. macOS
/// cannot make a pipe that is safe from that at once, and an executable that a new process still has
/// open for writing cannot be run.
pub fn without_starts<T>(work: impl FnOnce() -> T) -> T {
    static STARTING: Mutex<()> = Mutex::new(());
    let _starting = lock(&STARTING);
    work()
}

struct PortableBackend {
    policy: SandboxPolicy,
}

impl Backend for PortableBackend {
    fn level(&self) -> Result<IsolationLevel> {
        match self.policy {
            SandboxPolicy::Full => Err(SandboxError::NoIsolation(native::WAY_TO_ISOLATE).into()),
            SandboxPolicy::Auto | SandboxPolicy::None => Ok(IsolationLevel::None),
        }
    }

    fn other_way_to_isolate(&self) -> Option<&'static str> {
        Some(native::WAY_TO_ISOLATE)
    }

    fn create(&self, spec: &SandboxSpec) -> Result<Box<dyn Sandbox>> {
        self.level()?;
        let mut sandbox = sandbox::PortableSandbox::new(spec)?;
        sandbox.load(&spec.files)?;
        Ok(Box::new(sandbox))
    }

    /// A hard limit of the shell that is too low makes the start of a run fail.
    fn ensure_limits_possible(&self, _resources: &ResourceLimits) -> Result<()> {
        Ok(())
    }

    /// Nothing tells which cores are slow or shared, so only a run that is alone is undisturbed.
    fn independent_cores(&self) -> usize {
        1
    }

    fn temporary_file(&self) -> io::Result<File> {
        tempfile::tempfile()
    }

    fn seal(&self, file: &File) -> io::Result<File> {
        let mut copy = file.try_clone()?;
        copy.rewind()?;
        Ok(copy)
    }

    fn open_read_only(&self, path: &Path) -> Option<File> {
        File::open(path).ok()
    }

    fn examine_host(&self, _resources: &ResourceLimits) -> Result<HostReport> {
        let risk = "programs can read and change your files, and use the network";
        Ok(HostReport {
            levels: vec![HostCheck {
                failure: Some("absent"),
                help: Some(native::WAY_TO_ISOLATE.into()),
                ..HostCheck::working("isolation", risk)
            }],
            limits: vec![HostCheck::working("processes", native::TREE_DESCRIPTION)],
        })
    }
}
