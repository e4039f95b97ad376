//! Runs a program under limits that a client names one by one, and returns all that came of it. No
//! problem and no answer are involved.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use judge_base::error::Result;
use judge_base::text::read_start;
use judge_model::program::Files;
use judge_model::verdict::Verdict;
use judge_sandbox::{Exit, ResourceLimits, RunResult};

use crate::build::Program;
use crate::judging::decide::{self, VerdictLimits};
use crate::worker::{self, PooledSandbox};
use crate::{Input, WorkerThread};

/// One start of a program.
#[derive(Clone)]
pub struct Step {
    /// Its arguments.
    pub arguments: Vec<String>,
    /// The most CPU time that it may take.
    pub time: Duration,
    /// How much longer it may go on before it is killed.
    pub extra_time: Duration,
    /// The wall-clock time at which it is killed.
    pub wall: Duration,
    /// The limit on its memory, in bytes.
    pub memory: u64,
    /// The limit on its output and on each file, in bytes.
    pub output: u64,
    /// The limit on its processes and threads.
    pub tasks: u32,
    /// Whether its standard error goes to its standard output.
    pub merges_stderr: bool,
}

/// What [`WorkerThread::execute`] runs.
pub struct Execution<'a> {
    /// A start that comes first, in the same folder and with no input. If it fails, nothing follows.
    pub set_up: Option<Step>,
    /// The start that gets the input.
    pub main: Step,
    /// Its standard input.
    pub stdin: &'a [u8],
    /// The files that the folder starts with.
    pub files: &'a Files,
    /// The files that are read from the folder at the end. Together they get the output limit.
    pub fetched: &'a [PathBuf],
    /// How much of each stream is kept, in bytes.
    pub kept_bytes: usize,
}

/// How one step has ended.
pub struct StepResult {
    /// This is OK, or else the way in which it failed.
    pub verdict: Verdict,
    /// Its exit and its measurements.
    pub run: RunResult,
    /// The start of its standard output.
    pub stdout: Vec<u8>,
    /// The start of its standard error.
    pub stderr: Vec<u8>,
}

/// How an [`Execution`] has ended.
pub struct Executed {
    /// The result of the set-up, if there was one.
    pub set_up: Option<StepResult>,
    /// The result of the main step, unless the set-up failed.
    pub main: Option<StepResult>,
    /// Those of the fetched files that were there.
    pub files: Files,
}

impl Step {
    fn limits<'a>(&self, program: &'a Program, given_bytes: u64) -> VerdictLimits<'a> {
        let cpu = self.time + self.extra_time + Duration::from_millis(10);
        let usual = worker::resource_limits(cpu, self.wall, self.memory, self.output, given_bytes);
        VerdictLimits {
            time: self.time,
            resources: ResourceLimits {
                time: self.time,
                tasks: self.tasks,
                ..usual
            },
            language: program.language.as_deref(),
        }
    }
}

impl WorkerThread<'_> {
    /// Runs a program, and does so again if it is killed from outside.
    pub fn execute(&self, program: &Arc<Program>, execution: &Execution<'_>) -> Result<Executed> {
        let attempt = || {
            let executed = self.execute_once(program, execution, false)?;
            let limits = execution.main.limits(program, 0);
            match &executed.main {
                Some(main) if main.run.was_warm && limits.is_near_a_limit(&main.run) => {
                    self.execute_once(program, execution, true)
                }
                _ => Ok(executed),
            }
        };
        Ok(self.retrying(attempt)?.0)
    }

    fn execute_once(
        &self,
        program: &Arc<Program>,
        execution: &Execution<'_>,
        is_cold: bool,
    ) -> Result<Executed> {
        let mut files = std::collections::BTreeMap::from_iter(execution.files);
        files.extend(program.work_files());
        let given_bytes = files.values().map(|content| content.len() as u64).sum();
        let mut sandbox = self.acquire(
            program,
            execution.main.limits(program, given_bytes).resources,
        )?;
        sandbox.is_cold = is_cold;
        for (name, content) in files {
            sandbox.scratch().create(name)?.write_all(content)?;
        }
        let mut run = |step: &Step, stdin| {
            let limits = step.limits(program, given_bytes);
            let stdin = Input::of_bytes(self, stdin)?;
            let result = self.run_step(
                &mut sandbox,
                step,
                &limits,
                stdin.file(),
                execution.kept_bytes,
            )?;
            Ok::<_, judge_base::error::Error>(as_interpreter_would(program, result))
        };
        let set_up = execution
            .set_up
            .as_ref()
            .map(|step| run(step, b""))
            .transpose()?;
        let main = match &set_up {
            Some(result) if result.verdict != Verdict::Ok => None,
            _ => Some(run(&execution.main, execution.stdin)?),
        };
        let (mut files, mut room) = (Files::new(), execution.main.output);
        for name in execution.fetched {
            if let Some(file) = sandbox.scratch().open(name)
                && let (content, size) = read_start(&file, room as usize)?
                && size <= room
            {
                room -= size;
                files.insert(name.clone(), content);
            }
        }
        Ok(Executed {
            set_up,
            main,
            files,
        })
    }

    fn run_step(
        &self,
        sandbox: &mut PooledSandbox<'_>,
        step: &Step,
        limits: &VerdictLimits<'_>,
        stdin: &File,
        kept_bytes: usize,
    ) -> Result<StepResult> {
        let (stdout, stderr) = (Arc::new(self.empty_file()?), Arc::new(self.empty_file()?));
        sandbox.resources = limits.resources;
        sandbox.stderr_copy = Some(if step.merges_stderr { &stdout } else { &stderr }.clone());
        sandbox.launch(&step.arguments, stdin, &stdout)?;
        let run = sandbox.finish()?;
        let (stdout, output_bytes) = read_start(&stdout, kept_bytes)?;
        let verdict = match decide::failure(&run, limits) {
            Some(failure) if failure.verdict != Verdict::Re => failure.verdict,
            _ if output_bytes > step.output => Verdict::Ole,
            Some(_) => Verdict::Re,
            None => Verdict::Ok,
        };
        Ok(StepResult {
            verdict,
            run,
            stdout,
            stderr: read_start(&stderr, kept_bytes)?.0,
        })
    }
}

/// Makes a host's report of a syntax error look like Python's own.
fn as_interpreter_would(program: &Program, mut result: StepResult) -> StepResult {
    if let Some(error) = program.syntax_error(&result.run) {
        result.run.exit = Exit::Code(1);
        let stream = if result.stderr.is_empty() {
            &mut result.stdout
        } else {
            &mut result.stderr
        };
        *stream = format!("{error}\n").into_bytes();
    }
    result
}
