//! Builds programs on a worker thread. Compilers run in a sandbox, under limits of their own.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use judge_base::error::{ErrorKind, Result};
use judge_base::text::{Excerpt, read_start};
use judge_base::units::MIB;
use judge_model::isolation::IsolationLevel;
use judge_model::program::{Bundle, CompilerLimits, Role, Source};
use judge_sandbox::{Exit, ScratchFolder};

use super::{BuildOutcome, BuildPlan, CompileFailure, Compiler, Program, reports_a_kill};
use crate::judging::decide::{self, VerdictLimits};
use crate::{Engine, EngineError, Event, WorkerThread, worker};

const TIME: Duration = Duration::from_secs(60);
/// Beyond the time that it computes.
const IDLE: Duration = Duration::from_secs(5);
const MEMORY: u64 = 2048 * MIB;
const OUTPUT: u64 = 256 * MIB;
/// How often a compiler is run when it seems to have been killed from outside.
const MAX_TRIES: usize = 3;

/// The caps of a compiler for which no limits are set.
pub fn default_compiler_limits() -> judge_sandbox::ResourceLimits {
    worker::resource_limits(TIME, TIME + IDLE, MEMORY, OUTPUT, OUTPUT)
}

impl Engine {
    /// A program as plain data that can be kept, so that what is judged later is the same. A Cargo target is built for this.
    pub fn snapshot(&self, name: &str, source: &Source) -> Result<Arc<Bundle>> {
        let announce = || self.tell(Event::Doing(&format!("compiling {name}")));
        let bundle = self.builder().snapshot(source, &announce);
        self.cancel_token().check().and(bundle)
    }
    /// Builds those of a problem's programs that it has, all at once.
    pub fn build_helpers(
        &self,
        helpers: &[(Role, Option<&Source>)],
    ) -> Result<Vec<Option<Arc<Program>>>> {
        self.map(helpers, |worker, (role, source)| {
            source
                .map(|source| worker.build_helper(*role, source))
                .transpose()
        })
    }
}

impl WorkerThread<'_> {
    /// Builds a program, or finds it in the cache. The user sees `name` while it compiles.
    pub fn build(&self, name: &str, build_plan: &BuildPlan) -> Result<BuildOutcome> {
        let limits = match build_plan {
            BuildPlan::Sources { limits, .. } => *limits,
            _ => self.builder().limits,
        };
        let compiler = SandboxedCompiler {
            worker: self,
            name,
            limits,
            was_announced: false.into(),
        };
        let outcome = self.builder().build(build_plan, &compiler);
        if compiler.was_announced.get() {
            self.tell(Event::Doing(""));
        }
        // Ctrl-C also reaches Cargo, whose failure then says nothing about the source.
        self.cancel_token().check()?;
        if let Ok(BuildOutcome::Built(program)) = &outcome {
            for note in &program.notes {
                self.tell(Event::BuildNote {
                    program: name,
                    note,
                });
            }
        }
        outcome
    }

    /// Builds a program of the problem. A compile error in it is the judge's failure.
    pub fn build_helper(&self, role: Role, source: &Source) -> Result<Arc<Program>> {
        self.build_planned_helper(role, &self.builder().resolve_helper(role, source)?)
    }

    pub(crate) fn build_planned_helper(
        &self,
        role: Role,
        build_plan: &BuildPlan,
    ) -> Result<Arc<Program>> {
        match self.build(&format!("the {role}"), build_plan)? {
            BuildOutcome::Built(program) => Ok(program),
            BuildOutcome::CompileError(message) => {
                Err(EngineError::HelperDoesNotCompile { role, message }.into())
            }
        }
    }
}

struct SandboxedCompiler<'a> {
    worker: &'a WorkerThread<'a>,
    name: &'a str,
    limits: CompilerLimits,
    was_announced: Cell<bool>,
}

impl Compiler for SandboxedCompiler<'_> {
    fn announce(&self) {
        self.was_announced.set(true);
        self.worker
            .tell(Event::Doing(&format!("compiling {}", self.name)));
    }

    fn level(&self) -> Result<IsolationLevel> {
        self.worker.backend().level()
    }

    fn compile(
        &self,
        compiler: &Arc<Program>,
        sources: &BTreeMap<PathBuf, &[u8]>,
        collect: &mut dyn FnMut(&dyn ScratchFolder) -> Result<()>,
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
                return Err(EngineError::CompilerKilled {
                    tries,
                    message: failure.message,
                }
                .into());
            }
            if !was_killed {
                return Ok(Some(failure));
            }
        }
    }
}

impl SandboxedCompiler<'_> {
    /// With a failure, it also returns whether the compiler or one of its helpers was killed.
    fn compile_once(
        &self,
        compiler: &Arc<Program>,
        sources: &BTreeMap<PathBuf, &[u8]>,
        collect: &mut dyn FnMut(&dyn ScratchFolder) -> Result<()>,
    ) -> Result<Option<(CompileFailure, bool)>> {
        let limits = self.limits;
        let time = limits.time.map_or(TIME, |time| time.0);
        let memory = limits.memory.map_or(MEMORY, |size| size.0);
        let resources = worker::resource_limits(time, time + IDLE, memory, OUTPUT, OUTPUT);
        let mut sandbox = self.worker.acquire(compiler, resources)?;
        for (name, bytes) in sources {
            sandbox.scratch().create(name)?.write_all(bytes)?;
        }
        let (run, stdout) = sandbox.run(&[], &self.worker.empty_file()?)?;
        let Some(failure) = decide::failure(&run, &VerdictLimits::of_helper(resources, None))
        else {
            return collect(sandbox.scratch()).map(|()| None);
        };
        let (mut printed, stdout_bytes) = read_start(&stdout, 16 << 10)?;
        printed.extend(&run.stderr.start);
        // A compiler that runs out of room removes what it wrote, so the disk need not be quite full now.
        if memchr::memmem::find(&printed, b"No space left on device").is_some() {
            sandbox.ensure_room(OUTPUT)?;
        }
        let excerpt = Excerpt::new(&printed, stdout_bytes + run.stderr.total, 40, 200);
        let mut lines = excerpt.lines;
        if excerpt.omitted_bytes > 0 {
            lines.push(format!(
                "… and {} more",
                judge_base::units::Size(excerpt.omitted_bytes)
            ));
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
        Ok(Some((
            CompileFailure {
                message: lines.join("\n"),
                is_certain,
            },
            was_killed,
        )))
    }
}
