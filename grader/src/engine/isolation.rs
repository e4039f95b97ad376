//! Settles on the best sandbox level that the machine allows, by trying.

use std::sync::{Mutex, OnceLock};

use super::lock;
use crate::error::{Error, ErrorKind, Result};
use crate::sandbox::{IsolationLevel, Mirror, Sandbox, SandboxSpec, ScratchFolder};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SandboxPolicy {
    /// The best level that works.
    #[default]
    Auto,
    Full,
    None,
}

pub struct Isolation {
    policy: SandboxPolicy,
    level: OnceLock<IsolationLevel>,
    /// Held while the level is being settled.
    settling: Mutex<()>,
    mirror: OnceLock<Option<Mirror>>,
}

impl Isolation {
    pub fn new(policy: SandboxPolicy) -> Self {
        Self {
            policy,
            level: OnceLock::new(),
            settling: Mutex::new(()),
            mirror: OnceLock::new(),
        }
    }

    /// Whether a level works here at all, or why not.
    pub fn probe(level: IsolationLevel) -> Result<()> {
        Sandbox::create(level, SandboxSpec::default()).map(drop)
    }

    /// Whether the host lets a launcher trace its programs.
    pub fn can_trace(&self) -> Result<bool> {
        Ok(Sandbox::create(self.level()?, SandboxSpec::default())?.is_tracing)
    }

    pub fn level(&self) -> Result<IsolationLevel> {
        let _settling = lock(&self.settling);
        if let Some(&level) = self.level.get() {
            return Ok(level);
        }
        let mut refusal = Error::judge("no sandbox level is allowed");
        for &level in self.candidates() {
            match Self::probe(level) {
                Ok(()) => return Ok(*self.level.get_or_init(|| level)),
                Err(error) if error.kind == ErrorKind::Interrupted => return Err(error),
                Err(error) => {
                    refusal =
                        error.context(format!("the sandbox level `{level}` does not work here"))
                }
            }
        }
        Err(refusal.help("`judge doctor` says what to change"))
    }

    /// Where there is one, it is made on first use.
    pub fn mirror(&self) -> Option<&Mirror> {
        self.mirror
            .get_or_init(|| {
                (self.level().ok()? == IsolationLevel::Full)
                    .then(Sandbox::mirror)?
                    .ok()
            })
            .as_ref()
    }

    /// Below the full level programs write to the host's disk, and a failure for want of room there is not theirs.
    pub fn ensure_room(&self, scratch: &ScratchFolder, bytes: u64) -> Result<()> {
        if self.level()? == IsolationLevel::Full || scratch.free_bytes()? >= bytes {
            return Ok(());
        }
        Err(Error::judge("the disk of the temporary folder is full")
            .help("free some space or set TMPDIR"))
    }

    fn is_settled(&self) -> bool {
        self.level.get().is_some()
    }

    /// Where the best level works, the first real sandbox settles it and no probe is paid for. A lower level is
    /// taken only after a probe, so that a program's own files can never be what lowers it.
    pub fn create(&self, spec: SandboxSpec) -> Result<Sandbox> {
        let best = self.candidates()[0];
        if !self.is_settled()
            && let Ok(sandbox) = Sandbox::create(best, spec.clone())
        {
            let _settling = lock(&self.settling);
            self.level.get_or_init(|| best);
            return Ok(sandbox);
        }
        Sandbox::create(self.level()?, spec)
    }

    fn candidates(&self) -> &'static [IsolationLevel] {
        match self.policy {
            SandboxPolicy::Auto => &[
                IsolationLevel::Full,
                IsolationLevel::Partial,
                IsolationLevel::None,
            ],
            SandboxPolicy::Full => &[IsolationLevel::Full],
            SandboxPolicy::None => &[IsolationLevel::None],
        }
    }
}
