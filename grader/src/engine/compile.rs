//! Runs compilers in a slot's sandbox, under limits of their own.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::decide::{self, Bounds};
use super::{Event, Slot, slot};
use crate::error::Result;
use crate::program::{Built, CompileFailure, Compiler, CompilerLimits, Program, Recipe};
use crate::sandbox::{Exit, Scratch, memory_file, read_start};
use crate::text::Excerpt;
use crate::units::MIB;

const TIME: Duration = Duration::from_secs(60);
/// Beyond the time that it computes.
const IDLE: Duration = Duration::from_secs(5);
const MEMORY: u64 = 2048 * MIB;
const OUTPUT: u64 = 256 * MIB;

impl Slot<'_> {
    /// `name` is for the user to see while it compiles.
    pub fn build(&self, name: &str, recipe: &Recipe) -> Result<Built> {
        let limits = if let Recipe::Sources { limits, .. } = recipe { *limits } else { self.engine.builder.limits };
        let compilation = Compilation { slot: self, name, limits, was_announced: false.into() };
        let built = self.engine.builder.build(recipe, &compilation);
        if compilation.was_announced.get() {
            self.engine.tell(Event::Doing(""));
        }
        built
    }
}

struct Compilation<'a> {
    slot: &'a Slot<'a>,
    name: &'a str,
    limits: CompilerLimits,
    was_announced: Cell<bool>,
}

impl Compiler for Compilation<'_> {
    fn announce(&self) {
        self.was_announced.set(true);
        self.slot.engine.tell(Event::Doing(&format!("compiling {}", self.name)));
    }

    fn compile(
        &self,
        compiler: &Arc<Program>,
        sources: &BTreeMap<PathBuf, &[u8]>,
        collect: &mut dyn FnMut(&Scratch) -> Result<()>,
    ) -> Result<Option<CompileFailure>> {
        let limits = self.limits;
        let time = limits.time.map_or(TIME, |time| time.0);
        let memory = limits.memory.map_or(MEMORY, |size| size.0);
        let caps = slot::caps(time, time + IDLE, memory, OUTPUT, OUTPUT);
        let mut lease = self.slot.lease(compiler, caps)?;
        for (name, bytes) in sources {
            lease.scratch.create(name)?.write_all(bytes)?;
        }
        let (run, stdout) = lease.run(&[], &memory_file()?)?;
        let Some(failure) = decide::failure(&run, &Bounds::of_helper(caps, None)) else {
            return collect(&lease.scratch).map(|()| None);
        };
        let (mut printed, stdout_bytes) = read_start(&stdout, 16 << 10)?;
        printed.extend(&run.stderr.start);
        // A compiler that runs out of room removes what it wrote, so the disk need not be quite full now.
        if memchr::memmem::find(&printed, b"No space left on device").is_some() {
            self.slot.engine.isolation.ensure_room(&lease.scratch, OUTPUT)?;
        }
        let excerpt = Excerpt::new(&printed, stdout_bytes + run.stderr.total, 40, 200);
        let mut lines = excerpt.lines;
        if excerpt.omitted_bytes > 0 {
            lines.push(format!("… and {} more", crate::units::Size(excerpt.omitted_bytes)));
        }
        let is_certain = run.stop.is_none() && matches!(run.exit, Exit::Code(_));
        if !is_certain || lines.is_empty() {
            lines.insert(0, format!("the compiler failed: {}", failure.message));
        }
        Ok(Some(CompileFailure { message: lines.join("\n"), is_certain }))
    }
}
