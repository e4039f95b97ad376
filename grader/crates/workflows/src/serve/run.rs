//! A *run*: one program on one input, as Judge0 and SandboxFusion ask for it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use judge_base::error::{Error, Result};
use judge_base::units::{MIB, Time};
use judge_engine::build::{BuildOutcome, BuildPlan, Builder, EXECUTABLE_LANGUAGE};
use judge_engine::{Engine, Execution, Step, StepResult, WorkerThread};
use judge_model::program::{Bundle, Files, Host, HostRole, Source};
use judge_model::verdict::Verdict;
use judge_sandbox::{Exit, KillReason};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The file that holds a source of the kind [`Code::Text`].
const TEXT_FILE: &str = "text.txt";

/// Bytes, which are base64 in JSON.
#[derive(Clone, Default)]
pub struct Bytes(pub Vec<u8>);

/// What a run starts.
#[derive(Clone, Serialize, Deserialize)]
pub enum Code {
    /// A source in one of judge's languages or dialects.
    Source {
        /// The name of that language or dialect.
        language: String,
        /// The name of the source's file.
        file_name: String,
    },
    /// The source is an executable.
    Executable,
    /// The source is a text, which is printed.
    Text,
    /// There is no source. The files have the Bash script `run`, and perhaps `compile`.
    Scripts,
}

/// The limits of a run. Times are in seconds, and sizes in bytes.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[allow(missing_docs, reason = "they are those of a `Step`")]
pub struct RunLimits {
    pub time: f64,
    pub extra_time: f64,
    pub wall: f64,
    pub memory: u64,
    pub output: u64,
    pub tasks: u32,
    /// The time of the compiler.
    pub compile_time: f64,
    /// How much of each stream is kept.
    pub kept_bytes: usize,
}

/// All that a client asks of a run. Its serialised form is stored, so fields may only be added.
#[derive(Clone, Serialize, Deserialize)]
pub struct RunRequest {
    /// What kind of program the source is.
    pub code: Code,
    /// The program.
    pub source: Bytes,
    /// Files that are beside it when it is built and when it runs.
    pub files: BTreeMap<PathBuf, Bytes>,
    /// The files that are read when it has ended.
    pub fetched: Vec<PathBuf>,
    /// Its standard input.
    pub stdin: Option<Bytes>,
    /// The right output. White space at the ends of lines and of the whole does not count.
    pub expected: Option<Bytes>,
    /// Further words for the compiler.
    pub compiler_options: Vec<String>,
    /// The program's arguments.
    pub arguments: Vec<String>,
    /// Whether standard error goes to standard output.
    pub merges_stderr: bool,
    /// How often it runs, unless it fails.
    pub runs: u32,
    /// Its limits.
    pub limits: RunLimits,
}

/// What has come of a run. Its serialised form is stored, so fields may only be added.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RunOutcome {
    /// This is OK if it ended well and no output was expected.
    pub verdict: Verdict,
    /// Why judge could not decide.
    pub message: String,
    /// What the compiler said. It is `None` if nothing was compiled.
    pub compiler_output: Option<Bytes>,
    /// The wall-clock seconds of the build.
    pub build_seconds: f64,
    /// How the program ended, if it was started.
    pub exit: Option<Exit>,
    /// Whether the wall-clock limit has stopped it.
    pub was_idle: bool,
    /// The mean CPU seconds of its runs.
    pub seconds: f64,
    /// The mean wall-clock seconds of its runs.
    pub wall_seconds: f64,
    /// The mean peak memory of its runs, in bytes.
    pub memory: u64,
    /// The start of its standard output.
    pub stdout: Bytes,
    /// The start of its standard error.
    pub stderr: Bytes,
    /// The fetched files that were there.
    pub files: BTreeMap<PathBuf, Bytes>,
}

/// Returns whether a client may give a file this name: it must stay inside the program's folder.
pub fn is_plain_name(name: &str) -> bool {
    let is_plain = |part: &str| !matches!(part, "" | "." | "..") && part.len() < 256;
    name.len() < 1024 && !name.contains(char::is_control) && name.split('/').all(is_plain)
}

impl RunRequest {
    /// Has the run done by the engine's own threads, or by its other machines.
    pub(super) fn perform_on(&self, engine: &Engine) -> Result<RunOutcome> {
        let Some(remote) = engine.remote() else {
            return engine.on_one_worker(|worker| self.perform(worker));
        };
        let language = match &self.code {
            Code::Source { language, .. } => language,
            _ => "shell",
        };
        let toolchain = engine.builder().languages.named(language)?.tag();
        let request = serde_json::to_vec(self).map_err(Error::judge)?;
        serde_json::from_slice(&remote.run(engine, toolchain, request)?).map_err(Error::judge)
    }

    /// Fails if a file would leave the program's folder, or is where another needs a folder.
    pub fn check_names(&self) -> Result<()> {
        let mut names = BTreeSet::from_iter(self.files.keys().map(PathBuf::as_path));
        names.extend(match &self.code {
            Code::Source { file_name, .. } => Some(Path::new(file_name)),
            Code::Text => Some(Path::new(TEXT_FILE)),
            _ => None,
        });
        let is_stray = |name: &&Path| !name.to_str().is_some_and(is_plain_name);
        if let Some(name) = names
            .iter()
            .copied()
            .chain(self.fetched.iter().map(PathBuf::as_path))
            .find(is_stray)
        {
            return Err(Error::input(format!(
                "`{}` is not inside the program's folder",
                name.display()
            )));
        }
        match names
            .iter()
            .flat_map(|name| name.ancestors().skip(1))
            .find(|it| names.contains(it))
        {
            Some(name) => Err(Error::input(format!(
                "`{}` is both a file and a folder",
                name.display()
            ))),
            None => Ok(()),
        }
    }

    /// Builds and runs the program on this machine.
    pub fn perform(&self, worker: &WorkerThread<'_>) -> Result<RunOutcome> {
        self.check_names()?;
        let mut files: Files = self
            .files
            .iter()
            .map(|(name, it)| (name.clone(), it.0.clone()))
            .collect();
        let started = std::time::Instant::now();
        let plan = self.build_plan(worker.builder(), &mut files)?;
        let is_compiled =
            matches!(&plan, BuildPlan::Sources { language, .. } if !language.is_script());
        let built = worker.build("the program", &plan)?;
        let mut outcome = RunOutcome {
            build_seconds: started.elapsed().as_secs_f64(),
            compiler_output: is_compiled.then(Bytes::default),
            ..RunOutcome::default()
        };
        let program = match built {
            BuildOutcome::Built(program) => program,
            BuildOutcome::CompileError(message) => return Ok(outcome.unbuilt(message, is_compiled)),
        };
        let execution = self.execution(&files);
        let mut count = 0;
        while count < self.runs && (count == 0 || !outcome.verdict.is_failure()) {
            let executed = worker.execute(&program, &execution)?;
            outcome.files = executed
                .files
                .into_iter()
                .map(|(name, it)| (name, Bytes(it)))
                .collect();
            outcome.compiler_output = executed
                .set_up
                .map(|it| Bytes(it.stdout))
                .or(outcome.compiler_output);
            let Some(result) = executed.main else {
                return Ok(RunOutcome {
                    verdict: Verdict::Ce,
                    ..outcome
                });
            };
            outcome.add(result, self.expected.as_ref(), count);
            count += 1;
        }
        Ok(outcome)
    }

    /// Returns how the program is built, and adds to `files` what else it needs when it runs.
    fn build_plan(&self, builder: &Builder, files: &mut Files) -> Result<BuildPlan> {
        let bundle = |language: &str, name: &str, source: &[u8], mut files: Files| {
            files.insert(name.into(), source.to_vec());
            Arc::new(Bundle {
                language: language.into(),
                main: name.into(),
                files,
            })
        };
        let launcher =
            || Source::Bundle(bundle("shell", "start.sh", br#"exec "$@""#, Files::new()));
        let source = match &self.code {
            // A host needs no build, but it cannot let the client's files shadow Python's modules.
            Code::Source {
                language,
                file_name,
            } if language == "python" && files.is_empty() => Source::Hosted(
                bundle(language, file_name, &self.source.0, Files::new()),
                Host::new(HostRole::Script),
            ),
            Code::Source {
                language,
                file_name,
            } => Source::Bundle(bundle(language, file_name, &self.source.0, files.clone())),
            Code::Executable => Source::Bundle(bundle(
                EXECUTABLE_LANGUAGE,
                "a.out",
                &self.source.0,
                Files::new(),
            )),
            Code::Text => {
                files.insert(TEXT_FILE.into(), self.source.0.clone());
                launcher()
            }
            Code::Scripts => launcher(),
        };
        if let (Code::Executable, Source::Bundle(file)) = (&self.code, &source)
            && !file.is_compiled()
            && !self.source.0.starts_with(b"#!")
        {
            return Ok(BuildPlan::Refused("a.out is not an executable".into()));
        }
        let mut plan = builder.resolve(&source)?;
        if let BuildPlan::Sources {
            language, limits, ..
        } = &mut plan
        {
            limits.time = Some(Time(Duration::from_secs_f64(self.limits.compile_time)));
            if !self.compiler_options.is_empty() {
                *language = Arc::new(language.with_compiler_options(&self.compiler_options));
            }
        }
        Ok(plan)
    }

    fn execution<'a>(&'a self, files: &'a Files) -> Execution<'a> {
        let limits = self.limits;
        let script = |name: &str| {
            let found = [name.to_owned(), format!("{name}.sh")]
                .into_iter()
                .find(|it| files.contains_key(Path::new(it)));
            Some(vec!["bash".into(), found?])
        };
        let main = Step {
            arguments: match self.code {
                Code::Text => vec!["cat".into(), TEXT_FILE.into()],
                Code::Scripts => script("run").unwrap_or(vec!["bash".into(), "run".into()]),
                _ => self.arguments.clone(),
            },
            time: Duration::from_secs_f64(limits.time),
            extra_time: Duration::from_secs_f64(limits.extra_time),
            wall: Duration::from_secs_f64(limits.wall),
            memory: limits.memory,
            output: limits.output,
            tasks: limits.tasks,
            merges_stderr: self.merges_stderr,
        };
        let compile = |arguments| Step {
            arguments,
            time: Duration::from_secs_f64(limits.compile_time),
            extra_time: Duration::ZERO,
            wall: Duration::from_secs_f64(limits.compile_time * 2.0),
            memory: 1024 * MIB,
            output: 32 * MIB,
            tasks: 256,
            merges_stderr: true,
        };
        Execution {
            set_up: script("compile")
                .filter(|_| matches!(self.code, Code::Scripts))
                .map(compile),
            main,
            stdin: self.stdin.as_ref().map_or(&[], |stdin| &stdin.0),
            files,
            fetched: &self.fetched,
            kept_bytes: limits.kept_bytes,
        }
    }
}

impl RunOutcome {
    /// Returns the outcome of a build that failed. For a script, that was only a check of its
    /// syntax, and clients expect the failure from the run.
    fn unbuilt(self, message: String, is_compiled: bool) -> Self {
        let message = Bytes(message.into_bytes());
        if is_compiled {
            return Self {
                verdict: Verdict::Ce,
                compiler_output: Some(message),
                ..self
            };
        }
        Self {
            verdict: Verdict::Re,
            exit: Some(Exit::Code(1)),
            stderr: message,
            ..self
        }
    }

    /// Takes in the result of a run, after `earlier` others.
    fn add(&mut self, result: StepResult, expected: Option<&Bytes>, earlier: u32) {
        let mean = |old: f64, new: f64| (old * f64::from(earlier) + new) / f64::from(earlier + 1);
        let run = result.run;
        self.verdict = match (result.verdict, expected) {
            (Verdict::Ok, Some(answer))
                if trimmed_lines(&answer.0).eq(trimmed_lines(&result.stdout)) =>
            {
                Verdict::Ac
            }
            (Verdict::Ok, Some(_)) => Verdict::Wa,
            (verdict, _) => verdict,
        };
        self.exit = Some(run.exit);
        self.was_idle = matches!(
            run.kill_reason,
            Some(KillReason::Wall | KillReason::Starved)
        );
        self.seconds = mean(self.seconds, run.cpu.as_secs_f64());
        self.wall_seconds = mean(self.wall_seconds, run.wall.as_secs_f64());
        self.memory = mean(self.memory as f64, run.memory as f64) as u64;
        (self.stdout, self.stderr) = (Bytes(result.stdout), Bytes(result.stderr));
    }
}

/// Returns the lines by which Judge0 compares a text.
fn trimmed_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    fn trimmed(text: &[u8]) -> &[u8] {
        let last = text
            .iter()
            .rposition(|byte| !b" \t\r\n\x0b\x0c\0".contains(byte));
        &text[..last.map_or(0, |last| last + 1)]
    }
    trimmed(text).split(|&byte| byte == b'\n').map(trimmed)
}

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut text = String::deserialize(deserializer)?;
        text.retain(|c| !c.is_ascii_whitespace());
        BASE64_STANDARD
            .decode(text)
            .map(Self)
            .map_err(serde::de::Error::custom)
    }
}
