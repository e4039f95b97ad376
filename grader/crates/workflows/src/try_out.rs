//! Runs a solution with no answer, and passes on all that it prints.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use judge_base::error::{Error, Result};
use judge_base::text::{self, FromStart};
use judge_base::units::Size;
use judge_engine::build::{BuildOutcome, Builder, Program, UserPaths};
use judge_engine::{Engine, Input, Streams, UnjudgedRun, WorkerThread};
use judge_model::problem::{Case, IoMode, Problem, Settings};
use judge_model::report::{CaseResult, Command, Report, SolutionResult};
use judge_model::verdict::Verdict;

use crate::session::only_problem;
use crate::{Session, run};

/// How often a run that reads the keyboard is checked for new output.
const PAUSE: Duration = Duration::from_millis(15);

/// What [`try_out`] runs.
#[derive(Clone, Default)]
pub struct TryOptions {
    /// The path or name of the solution. It is `None` if there is a command.
    pub solution: Option<String>,
    /// A command line to run in place of a solution.
    pub command: Vec<String>,
    /// The files to run it on. `-` is standard input, which is also the default.
    pub inputs: Vec<PathBuf>,
    /// The problem whose limits apply. The default is the one that the solution belongs to.
    pub problem: Option<String>,
    /// The names, folders or patterns of that problem's cases to run it on.
    pub cases: Vec<String>,
    /// Whether it is built with run-time checks, and runs with relaxed limits.
    pub debug: bool,
    /// Whether the report holds what it printed.
    pub keeps_text: bool,
    /// Settings that take priority over those of problem.toml and judge.toml.
    pub settings: Settings,
}

/// Where a run has written something.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    /// This is what would be judged. It is standard output, or the problem's output file.
    Output,
    /// This is standard output, when an output file takes its place.
    UnjudgedStdout,
    /// This is standard error.
    Stderr,
}

/// The user's end of the runs.
pub trait Console: Sync {
    /// Returns a pipe that gets what the user types, or `None` if standard input is no keyboard.
    fn keyboard(&self) -> Result<Option<File>>;
    /// Returns a file with all that a path holds, which may also be a pipe or `-`.
    fn read(&self, path: &Path) -> Result<File>;
    /// Says that the run on the input of this name starts, which is one of `count`.
    fn begin(&self, input: &str, count: usize) -> Result<()>;
    /// Shows the next bytes that the run has written.
    fn show(&self, channel: Channel, bytes: &[u8]) -> Result<()>;
}

/// One input of the solution.
enum Planned {
    File(PathBuf),
    Case(Arc<Case>),
}

/// A built solution, and all that its runs share.
struct Runner<'a> {
    session: &'a Session,
    engine: &'a Engine,
    problem: &'a Problem,
    program: Arc<Program>,
    paths: &'a UserPaths,
    console: &'a dyn Console,
    keeps_text: bool,
}

/// Runs a solution on each input in turn.
pub fn try_out(session: &Session, options: &TryOptions, console: &dyn Console) -> Result<Report> {
    session.start_sandbox_early();
    let mut problem = load_problem(session, options)?;
    if options.debug {
        problem.relax_limits();
    }
    let typed = options.solution.as_slice();
    let solution = run::solutions_of(session, &problem, typed, &options.command)?.remove(0);
    let planned = plan(&problem, options)?;
    let engine = session.engine(Builder {
        debug: options.debug,
        ..session.builder([&problem])?
    })?;
    let source = problem.task.apply_overrides(&solution.source);
    let build_plan = engine.builder().resolve(&source)?;
    let paths = engine.builder().user_paths(&source, true);
    let mut result = SolutionResult {
        problem: problem.name.clone(),
        solution: solution.name.clone(),
        file: solution.source.path().map(text::path),
        ..SolutionResult::default()
    };
    match engine.on_one_worker(|worker| worker.build(&solution.name, &build_plan))? {
        BuildOutcome::CompileError(message) => {
            result.verdict = Verdict::Ce;
            result.message = message;
        }
        BuildOutcome::Built(program) => {
            let runner = Runner {
                session,
                engine: &engine,
                problem: &problem,
                program,
                paths: &paths,
                console,
                keeps_text: options.keeps_text,
            };
            for input in &planned {
                console.begin(&input.name(), planned.len())?;
                result.cases.push(runner.run(input)?);
            }
            result.verdict = Verdict::overall(result.cases.iter().map(|case| case.verdict));
        }
    }
    paths.apply(&mut result);
    session.report(Command::Try, &engine, vec![result])
}

fn load_problem(session: &Session, options: &TryOptions) -> Result<Problem> {
    let settings = &options.settings;
    match &options.problem {
        Some(name) if session.is_source(name, settings)? => session.problem_around(name, settings),
        Some(name) => only_problem(
            name,
            session.load_programs(options.problem.as_slice(), settings)?,
        ),
        None => session.problem_around(options.solution.as_deref().unwrap_or("command"), settings),
    }
}

fn plan(problem: &Problem, options: &TryOptions) -> Result<Vec<Planned>> {
    let mut planned = Vec::new();
    for path in &options.inputs {
        if path.is_dir() {
            let error = Error::input(format!("{} is a folder", path.display()));
            return Err(error.help("name the input files, or judge a folder with `judge run`"));
        }
        if !path.exists() && path != Path::new("-") {
            return Err(Error::no_file(path));
        }
        planned.push(Planned::File(path.clone()));
    }
    if !options.cases.is_empty() {
        if problem.cases.is_empty() {
            let error = Error::input("--case has no cases to choose from");
            return Err(error.help("say where they are with --problem"));
        }
        let mut selected = vec![problem.clone()];
        Problem::select(&mut selected, &options.cases)?;
        let cases = selected.into_iter().flat_map(|problem| problem.cases);
        planned.extend(cases.map(|case| Planned::Case(case.into())));
    }
    if planned.is_empty() {
        planned.push(Planned::File("-".into()));
    }
    Ok(planned)
}

impl Planned {
    fn is_stdin(&self) -> bool {
        matches!(self, Self::File(path) if path == Path::new("-"))
    }

    fn name(&self) -> String {
        match self {
            _ if self.is_stdin() => "stdin".into(),
            Self::File(path) => text::slashed(path),
            Self::Case(case) => case.name.clone(),
        }
    }
}

impl Runner<'_> {
    fn run(&self, planned: &Planned) -> Result<CaseResult> {
        let rules = &self.problem.task.rules;
        // A program that reads a file must find all of it there when it starts.
        let keyboard = if planned.is_stdin() && rules.input.mode != IoMode::File {
            self.console.keyboard()?
        } else {
            None
        };
        let backend = self.engine.backend();
        let (file, case) = match planned {
            _ if keyboard.is_some() => (backend.temporary_file()?, None),
            Planned::File(path) => (self.console.read(path)?, None),
            Planned::Case(case) => (self.console.read(&case.input)?, Some(case.clone())),
        };
        let streams = Streams {
            stdin: keyboard,
            stdout: backend.temporary_file()?,
            stderr: backend.temporary_file()?.into(),
        };
        let work = |worker: &WorkerThread<'_>| {
            let input = Input::of_file(worker, &file, rules.raw)?.under(case);
            worker.run_unjudged(self.problem, &self.program, &input, &streams)
        };
        let mut stdout = FromStart::new(&streams.stdout);
        let mut stderr = FromStart::new(&streams.stderr);
        let run = std::thread::scope(|scope| {
            let (sender, finished) = mpsc::channel();
            scope.spawn(move || sender.send(self.engine.on_one_worker(work)).is_ok());
            loop {
                match finished.recv_timeout(PAUSE) {
                    Err(RecvTimeoutError::Timeout) if streams.stdin.is_some() => {
                        self.pass_on(Channel::Output, &mut stdout)?;
                        self.pass_on(Channel::Stderr, &mut stderr)?;
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                    outcome => return outcome.map_err(Error::judge)?,
                }
            }
        })?;
        match &run.output_file {
            Some(file) => {
                self.pass_on(Channel::UnjudgedStdout, &mut stdout)?;
                self.pass_on(Channel::Output, &mut FromStart::new(file))?;
            }
            None => self.pass_on(Channel::Output, &mut stdout)?,
        }
        self.pass_on(Channel::Stderr, &mut stderr)?;
        self.finish(planned.name(), run, &streams)
    }

    /// Shows what has been added to a file since the last call.
    fn pass_on(&self, channel: Channel, file: &mut FromStart<'_>) -> Result<()> {
        let bytes = self.read_rest(channel, file)?;
        if bytes.is_empty() {
            return Ok(());
        }
        self.console.show(channel, &bytes)
    }

    fn read_rest(&self, channel: Channel, file: &mut FromStart<'_>) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(match str::from_utf8(&bytes) {
            Ok(text) if channel == Channel::Stderr => self.paths.rewrite(text).into_bytes(),
            _ => bytes,
        })
    }

    fn finish(&self, name: String, run: UnjudgedRun, streams: &Streams) -> Result<CaseResult> {
        let kept_bytes = streams.stderr.metadata()?.len();
        if run.stderr_bytes > kept_bytes {
            self.session.warn(&format!(
                "only {} of {} on standard error are shown; --output-limit raises that",
                Size(kept_bytes),
                Size(run.stderr_bytes)
            ));
        }
        let mut result = CaseResult { name, ..run.result };
        if self.keeps_text {
            let text = |channel, file| -> Result<Option<Box<str>>> {
                let bytes = self.read_rest(channel, &mut FromStart::new(file))?;
                Ok(Some(String::from_utf8_lossy(&bytes).into()))
            };
            let output = run.output_file.as_ref().unwrap_or(&streams.stdout);
            result.stdout = text(Channel::Output, output)?;
            result.stderr = text(Channel::Stderr, &streams.stderr)?;
        }
        Ok(result)
    }
}
