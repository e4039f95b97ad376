//! What a worker can run at the moment, which is also what it answers to the roll call.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use judge_base::error::Result;
use judge_base::sync::lock;
use judge_engine::Engine;

use super::order::executable_tag;
use super::server::WorkerInfo;

/// How often a toolchain that has failed is tried again.
const CHECKUP: Duration = Duration::from_secs(2);

/// A worker's toolchains, each of which is either offered or withdrawn.
pub struct Health<'a> {
    engine: &'a Engine,
    log: &'a dyn Fn(&str),
    /// It lists only the toolchains that work.
    info: Arc<Mutex<WorkerInfo>>,
    withdrawn: BTreeSet<String>,
    checked: Instant,
}

impl<'a> Health<'a> {
    /// At first, all the toolchains of `presence` are taken to work.
    pub fn new(engine: &'a Engine, log: &'a dyn Fn(&str), info: Arc<Mutex<WorkerInfo>>) -> Self {
        Self {
            engine,
            log,
            info,
            withdrawn: BTreeSet::new(),
            checked: Instant::now(),
        }
    }

    /// Whether the worker has all these toolchains, and none is withdrawn.
    pub fn offers(&self, tags: &[String]) -> bool {
        let info = lock(&self.info);
        tags.iter().all(|tag| info.toolchains.contains(tag))
    }

    /// Tries these toolchains, and withdraws each that fails. Returns whether they all work.
    pub fn examine(&mut self, tags: &[String]) -> Result<bool> {
        for tag in tags {
            if !self.withdrawn.contains(tag)
                && let Some(fault) = self.fault_of(tag)?
            {
                (self.log)(&format!(
                    "{fault}; such orders go to other workers until that is mended"
                ));
                lock(&self.info).toolchains.retain(|offered| offered != tag);
                self.withdrawn.insert(tag.clone());
                self.checked = Instant::now();
            }
        }
        Ok(self.offers(tags))
    }

    /// Offers the withdrawn toolchains that work again.
    pub fn recover(&mut self) -> Result<()> {
        if self.checked.elapsed() < CHECKUP {
            return Ok(());
        }
        for tag in self.withdrawn.clone() {
            if self.fault_of(&tag)?.is_none() {
                (self.log)("a toolchain works again, so its orders are taken again");
                self.withdrawn.remove(&tag);
                lock(&self.info).toolchains.push(tag);
            }
        }
        self.checked = Instant::now();
        Ok(())
    }

    fn fault_of(&self, tag: &str) -> Result<Option<String>> {
        let language = self
            .engine
            .builder()
            .languages
            .iter()
            .find(|language| language.tag() == tag);
        let checked = self
            .engine
            .check_health(language.map(|language| &**language));
        self.engine.cancel_token().check()?;
        let name = language.map_or_else(
            || format!("{} executables", executable_tag()),
            |language| language.name.clone(),
        );
        Ok(checked
            .err()
            .map(|error| format!("this machine cannot run {name}: {}", error.message)))
    }
}
