//! Tracks which toolchains work on a worker at the moment. The worker's answer to the roll call
//! lists only those.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use judge_base::error::Result;
use judge_base::sync::lock;
use judge_engine::Engine;

use crate::cluster::order::executable_tag;
use crate::cluster::server::WorkerInfo;

/// How often a toolchain that has failed is tried again.
const RECHECK_INTERVAL: Duration = Duration::from_secs(2);

/// A worker's toolchains, each of which is either offered or withdrawn.
pub struct Health<'a> {
    engine: &'a Engine,
    log: &'a dyn Fn(&str),
    /// The answer to the roll call, which lists only the toolchains that work.
    info: Arc<Mutex<WorkerInfo>>,
    /// The tags of the toolchains that have failed.
    withdrawn: BTreeSet<String>,
    last_check: Instant,
}

impl<'a> Health<'a> {
    /// Starts by offering all the toolchains that `info` lists.
    pub fn new(engine: &'a Engine, log: &'a dyn Fn(&str), info: Arc<Mutex<WorkerInfo>>) -> Self {
        Self {
            engine,
            log,
            info,
            withdrawn: BTreeSet::new(),
            last_check: Instant::now(),
        }
    }

    /// Returns whether the worker has all these toolchains, and none is withdrawn.
    pub fn offers(&self, tags: &[String]) -> bool {
        let info = lock(&self.info);
        tags.iter().all(|tag| info.toolchains.contains(tag))
    }

    /// Tries these toolchains, and withdraws each that fails. Returns whether they all work.
    pub fn examine(&mut self, tags: &[String]) -> Result<bool> {
        for tag in tags {
            if !self.withdrawn.contains(tag)
                && let Some(failure) = self.failure_of(tag)?
            {
                (self.log)(&format!(
                    "{failure}; such orders go to other workers until that is mended"
                ));
                lock(&self.info).toolchains.retain(|offered| offered != tag);
                self.withdrawn.insert(tag.clone());
                self.last_check = Instant::now();
            }
        }
        Ok(self.offers(tags))
    }

    /// Tries the withdrawn toolchains if that is due, and offers those that work again.
    pub fn recover(&mut self) -> Result<()> {
        if self.last_check.elapsed() < RECHECK_INTERVAL {
            return Ok(());
        }
        for tag in self.withdrawn.clone() {
            if self.failure_of(&tag)?.is_none() {
                (self.log)("a toolchain works again, so its orders are taken again");
                self.withdrawn.remove(&tag);
                lock(&self.info).toolchains.push(tag);
            }
        }
        self.last_check = Instant::now();
        Ok(())
    }

    /// Tries a toolchain, and returns why it does not work, if it does not. A tag that is no
    /// language's stands for compiled executables.
    fn failure_of(&self, tag: &str) -> Result<Option<String>> {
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
        let Err(error) = checked else {
            return Ok(None);
        };
        let name = match language {
            Some(language) => language.name.clone(),
            None => format!("{} executables", executable_tag()),
        };
        Ok(Some(format!(
            "this machine cannot run {name}: {}",
            error.message
        )))
    }
}
