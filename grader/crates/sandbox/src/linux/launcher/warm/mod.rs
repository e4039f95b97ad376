//! Starts Python scripts as forks of interpreters that have started already.
//!
//! This file chooses the interpreter for a run. `interpreter.rs` starts and forks one, and
//! `fork_server.py` is the code that runs inside it. docs/warm-python.md says what a fork shares
//! with a new process.

mod interpreter;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use super::program::ProgramFolder;
use super::starter::Starter;
use super::supervisor::{Order, Supervisor};
use crate::WarmStart;
use crate::linux::RunResult;
use crate::linux::protocol::Channel;
use interpreter::{Interpreter, StartUp};

/// The most interpreters that one sandbox keeps.
const MAX_INTERPRETERS: usize = 6;
/// How many runs must ask for the same quick imports before they get an interpreter of their own.
const RUNS_BEFORE_PRELOADING: u32 = 4;
/// The most kinds of interpreter whose demand is remembered.
const MAX_REMEMBERED: usize = 1000;

/// All that is fixed when an interpreter starts.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    executable: OsString,
    /// The memory limit, from which the size of the stack follows.
    memory: u64,
    /// The modules that it imports before it forks.
    modules: Vec<String>,
}

/// What is known of a kind of interpreter that is not running.
enum Demand {
    /// This many runs have asked for it.
    Runs(u32),
    /// It has failed to start, or did not behave as a new process does.
    Unusable,
}

/// The warm interpreters of one sandbox.
pub struct Interpreters {
    /// The sandbox's temporary folder.
    temporary: PathBuf,
    /// The least recently used comes first.
    running: Vec<(Kind, Interpreter)>,
    demand: BTreeMap<Kind, Demand>,
}

impl Interpreters {
    /// Starts with no interpreter.
    pub fn new(temporary: PathBuf) -> Self {
        Self {
            temporary,
            running: Vec::new(),
            demand: BTreeMap::new(),
        }
    }

    /// Carries out a run in a fork of the interpreter that has most of its work done. If there can
    /// be none, the run gets a new process.
    pub fn run(
        &mut self,
        supervisor: &mut Supervisor,
        channel: &mut Channel,
        order: Order<'_>,
        start: WarmStart,
        program: &ProgramFolder,
    ) -> io::Result<RunResult> {
        let bare = Kind {
            executable: order.command.first().cloned().unwrap_or_default(),
            memory: order.resources.memory,
            modules: Vec::new(),
        };
        // The second try replaces an interpreter that the last run has sent a signal.
        let mut choices = vec![(bare.clone(), 1); 2];
        if !start.modules.is_empty() {
            let modules = start.modules;
            let runs = if start.is_slow_to_import {
                1
            } else {
                RUNS_BEFORE_PRELOADING
            };
            choices.insert(0, (Kind { modules, ..bare }, runs));
        }
        for (kind, runs_needed) in choices {
            let interpreter = match self.take(&kind) {
                Some(interpreter) => interpreter,
                None if !self.is_worth_starting(&kind, runs_needed) => continue,
                None => {
                    self.make_room(&mut supervisor.starter);
                    let resources = order.resources;
                    match Interpreter::start(
                        supervisor,
                        channel,
                        &kind,
                        resources,
                        &self.temporary,
                    )? {
                        StartUp::Ready(interpreter) => interpreter,
                        StartUp::Stopped(result) => return Ok(result),
                        StartUp::Failed => {
                            self.demand.insert(kind, Demand::Unusable);
                            continue;
                        }
                    }
                }
            };
            if interpreter.would_import_from(program) {
                self.running.push((kind, interpreter));
                continue;
            }
            let Some(fork) = interpreter.fork(&supervisor.starter) else {
                interpreter.end(&mut supervisor.starter);
                continue;
            };
            let result = interpreter.run(fork, supervisor, channel, order);
            self.running.push((kind, interpreter));
            return result;
        }
        supervisor.run(channel, order, Starter::spawn)
    }

    fn take(&mut self, kind: &Kind) -> Option<Interpreter> {
        let index = self.running.iter().position(|(known, _)| known == kind)?;
        Some(self.running.remove(index).1)
    }

    /// Counts one more run that asks for this kind, and returns whether there have been enough.
    fn is_worth_starting(&mut self, kind: &Kind, runs_needed: u32) -> bool {
        if self.demand.len() >= MAX_REMEMBERED {
            self.demand.clear();
        }
        let Demand::Runs(runs) = self.demand.entry(kind.clone()).or_insert(Demand::Runs(0)) else {
            return false;
        };
        *runs = (*runs + 1) % runs_needed;
        *runs == 0
    }

    fn make_room(&mut self, starter: &mut Starter) {
        if self.running.len() >= MAX_INTERPRETERS {
            self.running.remove(0).1.end(starter);
        }
    }
}
