//! Runs compilers in a slot's sandbox, under limits of their own.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::decide::{self, VerdictLimits};
use super::{Event, WorkerThread, lock, retry, worker};
use crate::error::{Error, ErrorKind, Result};
use crate::program::{
    BuildPlan, Built, CompileFailure, Compiler, CompilerLimits, Program, reports_a_kill,
};
use crate::sandbox::{Exit, IsolationLevel, ScratchFolder, memory_file, read_start};
use crate::text::Excerpt;
use crate::units::MIB;

const TIME: Duration = Duration::from_secs(60);
/// Beyond the time that it computes.
const IDLE: Duration = Duration::from_secs(5);
const MEMORY: u64 = 2048 * MIB;
const OUTPUT: u64 = 256 * MIB;
/// How often a compiler is run when it seems to have been killed from outside.
const MAX_TRIES: usize = 3;

/// The caps of a compiler for which no limits are set.
pub fn default_compiler_limits() -> crate::sandbox::ResourceLimits {
    worker::resource_limits(TIME, TIME + IDLE, MEMORY, OUTPUT, OUTPUT)
}

impl WorkerThread<'_> {
    /// `name` is for the user to see while it compiles.
    pub fn build(&self, name: &str, build_plan: &BuildPlan) -> Result<Built> {
        let limits = if let BuildPlan::Sources { limits, .. } = build_plan {
            *limits
        } else {
            self.engine.builder.limits
        };
        let compilation = Compilation {
            worker: self,
            name,
            limits,
            was_announced: false.into(),
        };
        let built = self.engine.builder.build(build_plan, &compilation);
        if compilation.was_announced.get() {
            self.engine.tell(Event::Doing(""));
        }
        if let Ok(Ok(program)) = &built {
            lock(&self.engine.build_notes).extend(
                program
                    .notes
                    .iter()
                    .map(|note| (note.clone(), name.to_owned())),
            );
        }
        built
    }
}

struct Compilation<'a> {
    worker: &'a WorkerThread<'a>,
    name: &'a str,
    limits: CompilerLimits,
    was_announced: Cell<bool>,
}

impl Compiler for Compilation<'_> {
    fn announce(&self) {
        self.was_announced.set(true);
        self.worker
            .engine
            .tell(Event::Doing(&format!("compiling {}", self.name)));
    }

    fn level(&self) -> Result<IsolationLevel> {
        self.worker.engine.isolation.level()
    }

    fn compile(
        &self,
        compiler: &Arc<Program>,
        sources: &BTreeMap<PathBuf, &[u8]>,
        collect: &mut dyn FnMut(&ScratchFolder) -> Result<()>,
    ) -> Result<Option<CompileFailure>> {
        let mut tries = 0;
        loop {
            tries += 1;
            let (failure, was_killed) = match self.compile_once(compiler, sources, collect) {
                Ok(Some(failure)) => failure,
                Ok(None) => return Ok(None),
                Err(error) if error.kind == ErrorKind::Judge && tries < MAX_TRIES => continue,
                Err(error) => return Err(error),
            };
            if was_killed && tries == MAX_TRIES {
                return Err(Error::judge(format!(
                    "the compiler was killed {tries} times: {}",
                    failure.message.replace('\n', "; ")
                ))
                .help("the machine may be short of memory; try fewer --jobs"));
            }
            // Not every compiler says that its helper was killed, but a real error nearly always names a source.
            let names_a_source =
                |name: &PathBuf| failure.message.contains(&*name.to_string_lossy());
            let is_suspicious =
                tries == 1 && failure.is_certain && !sources.keys().any(names_a_source);
            if !was_killed && !is_suspicious {
                return Ok(Some(failure));
            }
        }
    }
}

impl Compilation<'_> {
    /// With a failure, it also returns whether the compiler or one of its helpers was killed.
    fn compile_once(
        &self,
        compiler: &Arc<Program>,
        sources: &BTreeMap<PathBuf, &[u8]>,
        collect: &mut dyn FnMut(&ScratchFolder) -> Result<()>,
    ) -> Result<Option<(CompileFailure, bool)>> {
        let limits = self.limits;
        let time = limits.time.map_or(TIME, |time| time.0);
        let memory = limits.memory.map_or(MEMORY, |size| size.0);
        let resources = worker::resource_limits(time, time + IDLE, memory, OUTPUT, OUTPUT);
        let mut sandbox = self.worker.acquire(compiler, resources)?;
        for (name, bytes) in sources {
            sandbox.scratch.create(name)?.write_all(bytes)?;
        }
        let (run, stdout) = sandbox.run(&[], &memory_file()?)?;
        let Some(failure) = decide::failure(&run, &VerdictLimits::of_helper(resources, None))
        else {
            return collect(&sandbox.scratch).map(|()| None);
        };
        let (mut printed, stdout_bytes) = read_start(&stdout, 16 << 10)?;
        printed.extend(&run.stderr.start);
        // A compiler that runs out of room removes what it wrote, so the disk need not be quite full now.
        if memchr::memmem::find(&printed, b"No space left on device").is_some() {
            self.worker
                .engine
                .isolation
                .ensure_room(&sandbox.scratch, OUTPUT)?;
        }
        let excerpt = Excerpt::new(&printed, stdout_bytes + run.stderr.total, 40, 200);
        let mut lines = excerpt.lines;
        if excerpt.omitted_bytes > 0 {
            lines.push(format!(
                "… and {} more",
                crate::units::Size(excerpt.omitted_bytes)
            ));
        }
        // A shell or a wrapper exits with 126 or 127 when it cannot start the real compiler.
        let lacks_a_part =
            |line: &String| line.contains("fatal error: cannot execute") && !line.starts_with(' ');
        if run.kill_reason.is_none()
            && (matches!(run.exit, Exit::Code(126 | 127)) || lines.iter().any(lacks_a_part))
        {
            return Err(Error::judge(format!(
                "the compiler could not be started:\n  {}",
                lines.join("\n  ")
            ))
            .help("repair its installation; `judge doctor` shows which one is used"));
        }

        let is_certain = run.kill_reason.is_none() && matches!(run.exit, Exit::Code(_));
        if !is_certain || lines.is_empty() {
            lines.insert(0, format!("the compiler failed: {}", failure.message));
        }
        let all_printed = format!(
            "{}\n{}",
            String::from_utf8_lossy(&printed),
            String::from_utf8_lossy(&run.stderr.end)
        );
        let was_killed =
            retry::was_killed(&run) || (run.kill_reason.is_none() && reports_a_kill(&all_printed));
        Ok(Some((
            CompileFailure {
                message: lines.join("\n"),
                is_certain,
            },
            was_killed,
        )))
    }
}
