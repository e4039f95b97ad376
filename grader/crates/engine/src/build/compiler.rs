//! Runs a compiler in a sandbox, under limits of its own, and tells a compile error from a kill.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use judge_base::error::{ErrorKind, Result};
use judge_base::text::{Excerpt, read_start};
use judge_base::units::{MIB, Size};
use judge_model::isolation::IsolationLevel;
use judge_model::program::CompilerLimits;
use judge_sandbox::{Exit, ResourceLimits, ScratchFolder, Stderr};

use super::Program;
use super::messages::reports_a_kill;
use super::outcome::CompileFailure;
use crate::judging::decide::{self, VerdictLimits};
use crate::{EngineError, Event, WorkerThread, worker};

const DEFAULT_TIME: Duration = Duration::from_secs(60);
const DEFAULT_MEMORY: u64 = 2048 * MIB;
/// How much longer than its limit on CPU time a compiler may be idle.
const EXTRA_IDLE_TIME: Duration = Duration::from_secs(5);
/// The limit on what a compiler prints, and on the files that it writes.
const MAX_OUTPUT_BYTES: u64 = 256 * MIB;
/// How often a compiler is run when it seems to have been killed from outside.
const MAX_TRIES: usize = 3;

/// Returns the resource limits of a compiler for which the user and the problem set none.
pub fn default_compiler_limits() -> ResourceLimits {
    resource_limits(DEFAULT_TIME, DEFAULT_MEMORY)
}

fn resource_limits(time: Duration, memory: u64) -> ResourceLimits {
    worker::resource_limits(
        time,
        time + EXTRA_IDLE_TIME,
        memory,
        MAX_OUTPUT_BYTES,
        MAX_OUTPUT_BYTES,
    )
}

/// What a compiler that succeeded has printed.
pub struct Printed<'a> {
    /// Its standard output.
    pub stdout: &'a File,
    /// Its standard error.
    pub stderr: &'a Stderr,
}

/// Takes what a compiler that succeeded has left in its folder.
pub type Collect<'a> = dyn FnMut(&dyn ScratchFolder, &Printed<'_>) -> Result<()> + 'a;

/// The place where the compilers of one build run.
pub trait CompilerHost {
    /// Tells the user that the program is being compiled. A build from the cache does not call
    /// this.
    fn announce(&self);

    /// Returns the isolation that compilers get here.
    fn level(&self) -> Result<IsolationLevel>;

    /// Returns whether the program is known to be one of the problem's own, and no solution.
    fn builds_for_jury(&self) -> bool;

    /// Runs `compiler` in a folder that holds `sources`. If it succeeds, this hands the folder to
    /// `collect` and returns `None`.
    fn compile(
        &self,
        compiler: &Arc<Program>,
        sources: &BTreeMap<PathBuf, &[u8]>,
        collect: &mut Collect<'_>,
    ) -> Result<Option<CompileFailure>>;
}

/// Runs the compilers of one build in the sandboxes of a worker thread.
pub struct SandboxedCompiler<'a> {
    worker: &'a WorkerThread<'a>,
    /// The name of the program, as the user sees it.
    name: &'a str,
    limits: CompilerLimits,
    was_announced: Cell<bool>,
    /// Whether the program is one of the problem's own, and no solution.
    pub builds_for_jury: bool,
}

/// How one run of a compiler has ended.
enum Ending {
    Succeeded,
    Failed(CompileFailure),
    /// The compiler or one of its helpers was killed from outside. This holds what it printed.
    Killed(String),
}

impl CompilerHost for SandboxedCompiler<'_> {
    fn announce(&self) {
        self.was_announced.set(true);
        self.worker
            .tell(Event::Doing(&format!("compiling {}", self.name)));
    }

    fn level(&self) -> Result<IsolationLevel> {
        self.worker.backend().level()
    }

    fn builds_for_jury(&self) -> bool {
        self.builds_for_jury
    }

    fn compile(
        &self,
        compiler: &Arc<Program>,
        sources: &BTreeMap<PathBuf, &[u8]>,
        collect: &mut Collect<'_>,
    ) -> Result<Option<CompileFailure>> {
        let mut tries = 0;
        loop {
            tries += 1;
            let may_retry = tries < MAX_TRIES;
            match self.compile_once(compiler, sources, collect) {
                Ok(Ending::Succeeded) => return Ok(None),
                Ok(Ending::Failed(failure)) => return Ok(Some(failure)),
                Ok(Ending::Killed(_)) if may_retry => {}
                Ok(Ending::Killed(message)) => {
                    return Err(EngineError::CompilerKilled { tries, message }.into());
                }
                Err(error) if error.kind == ErrorKind::Judge && may_retry => {}
                Err(error) => return Err(error),
            }
        }
    }
}

impl<'a> SandboxedCompiler<'a> {
    /// Returns a host for the build of the program that the user knows as `name`.
    pub fn new(worker: &'a WorkerThread<'a>, name: &'a str, limits: CompilerLimits) -> Self {
        Self {
            worker,
            name,
            limits,
            was_announced: Cell::new(false),
            builds_for_jury: false,
        }
    }

    /// Returns whether the user has been told that the program is being compiled.
    pub fn was_announced(&self) -> bool {
        self.was_announced.get()
    }

    fn compile_once(
        &self,
        compiler: &Arc<Program>,
        sources: &BTreeMap<PathBuf, &[u8]>,
        collect: &mut Collect<'_>,
    ) -> Result<Ending> {
        let time = self.limits.time.map_or(DEFAULT_TIME, |time| time.0);
        let memory = self.limits.memory.map_or(DEFAULT_MEMORY, |size| size.0);
        let resources = resource_limits(time, memory);
        let mut sandbox = self.worker.acquire(compiler, resources)?;
        for (name, bytes) in sources {
            sandbox.scratch().create(name)?.write_all(bytes)?;
        }
        let (run, stdout) = sandbox.run(&[], &self.worker.empty_file()?)?;
        let Some(failure) = decide::failure(&run, &VerdictLimits::of_helper(resources, None))
        else {
            let (stdout, stderr) = (&stdout, &run.stderr);
            collect(sandbox.scratch(), &Printed { stdout, stderr })?;
            return Ok(Ending::Succeeded);
        };

        let (mut printed, stdout_bytes) = read_start(&stdout, 16 << 10)?;
        printed.extend(&run.stderr.start);
        // A compiler that runs out of room removes what it wrote, so the disk need not be quite
        // full now.
        if memchr::memmem::find(&printed, b"No space left on device").is_some() {
            sandbox.ensure_room(MAX_OUTPUT_BYTES)?;
        }
        let excerpt = Excerpt::new(&printed, stdout_bytes + run.stderr.total, 40, 200);
        let mut lines = excerpt.lines;
        if excerpt.omitted_bytes > 0 {
            lines.push(format!("… and {} more", Size(excerpt.omitted_bytes)));
        }
        // A shell or a wrapper exits with 126 or 127 when it cannot start the real compiler.
        let lacks_a_part =
            |line: &String| line.contains("fatal error: cannot execute") && !line.starts_with(' ');
        if run.kill_reason.is_none()
            && (matches!(run.exit, Exit::Code(126 | 127)) || lines.iter().any(lacks_a_part))
        {
            return Err(EngineError::CompilerDoesNotStart { lines }.into());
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
            worker::was_killed(&run) || (run.kill_reason.is_none() && reports_a_kill(&all_printed));
        let message = lines.join("\n");
        if was_killed {
            Ok(Ending::Killed(message))
        } else {
            Ok(Ending::Failed(CompileFailure {
                message,
                stderr: run.stderr.text(),
                is_certain,
            }))
        }
    }
}
