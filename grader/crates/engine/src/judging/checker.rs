//! Checkers and interactors: how each protocol calls them, and where it leaves their answers.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use judge_base::error::Result;
use judge_base::text::{self, read_start};
use judge_base::units::MIB;
use judge_model::problem::{CaseSettings, Protocol, TaskRules};
use judge_model::program::Role;
use judge_model::verdict::Verdict;
use judge_sandbox::{Backend, CrashKind, Exit, RunResult};

use super::conventions::Remarks;
use super::data::{self, CaseData};
use super::decide::{self, CheckResult, VerdictLimits};
use super::points::{kattis_rejection, kattis_score, read_cms, read_testlib, read_words};
use crate::build::Program;
use crate::worker::{self, PooledSandbox, WorkerThread};

const TIME: Duration = Duration::from_secs(10);
const MEMORY: u64 = 2048 * MIB;
const OUTPUT: u64 = 256 * MIB;

const INPUT: &str = "input";
const ANSWER: &str = "answer";
/// What a testlib checker reads as the solution's output, and a testlib interactor writes for it.
const OUTPUT_FILE: &str = "output";
const FEEDBACK: &str = "feedback/";
const NEXT_INPUT: &str = "feedback/nextpass.in";

/// The most that is read of a program's standard output, or of a file that it wrote.
const MAX_REMARK_BYTES: usize = 4096;
/// The most files of a program's own that are read in search of a verdict.
const MAX_REMARK_FILES: usize = 8;

/// What a checker made of an output.
pub struct Examination {
    pub check_result: CheckResult,
    pub has_exited_with_zero: bool,
    /// Whether a limit or a signal ended it.
    pub was_cut_short: bool,
    /// The CPU time that it took.
    pub cpu: Duration,
    /// What it printed and wrote.
    pub remarks: Remarks,
}

impl Examination {
    /// Whether the program has accepted the output, going by the protocol.
    pub fn has_accepted(&self) -> bool {
        self.check_result.verdict == Verdict::Ac
    }

    /// Whether the program has denied the output its full score by an exit code. A crash does not
    /// count.
    pub fn has_rejected(&self) -> bool {
        !self.has_exited_with_zero && matches!(self.check_result.verdict, Verdict::Wa | Verdict::Pc)
    }
}

/// A checker or interactor in its sandbox, with one case's files.
pub struct CheckerRun<'a> {
    pub sandbox: PooledSandbox<'a>,
    pub role: Role,
    backend: &'a dyn Backend,
    program: &'a Program,
    rules: &'a TaskRules,
    settings: &'a CaseSettings,
    /// The names of the files that judge has put in the sandbox.
    given_files: Vec<PathBuf>,
}

impl<'a> CheckerRun<'a> {
    pub fn new(
        worker: &WorkerThread<'a>,
        role: Role,
        program: &'a Arc<Program>,
        rules: &'a TaskRules,
        settings: &'a CaseSettings,
        data: &CaseData,
    ) -> Result<Self> {
        let limits = rules.helper_limits;
        let time = limits.time.unwrap_or(TIME.max(settings.limits.time * 2));
        let given =
            data.input_bytes + data.answer_bytes + settings.limits.output_for(data.answer_bytes);
        let (memory, output) = (
            limits.memory.unwrap_or(MEMORY),
            limits.output.unwrap_or(OUTPUT),
        );
        let sandbox = worker.acquire(
            program,
            worker::resource_limits(time, time, memory, output, given + data.attached_bytes()),
        )?;
        data.attach(sandbox.scratch(), true)?;
        data::copy(
            &data.input,
            &sandbox.scratch().create(Path::new(INPUT))?,
            true,
        )?;
        data::copy(
            &data.answer,
            &sandbox.scratch().create(Path::new(ANSWER))?,
            data.is_raw,
        )?;
        sandbox.scratch().create_folder(Path::new(FEEDBACK))?;
        let mut given_files = vec![INPUT.into(), ANSWER.into()];
        let secrets = data.attachments.iter().filter(|file| file.is_secret);
        given_files.extend(secrets.map(|file| file.name.clone()));
        Ok(Self {
            given_files,
            sandbox,
            role,
            backend: worker.backend(),
            program,
            rules,
            settings,
        })
    }

    pub fn arguments(&self) -> Vec<String> {
        let files = match self.rules.protocol {
            Protocol::Testlib => [INPUT, OUTPUT_FILE, ANSWER],
            Protocol::Kattis => [INPUT, ANSWER, FEEDBACK],
            Protocol::Cms => [INPUT, ANSWER, OUTPUT_FILE],
        };
        files
            .into_iter()
            .map(String::from)
            .chain(self.settings.checker_arguments.iter().cloned())
            .collect()
    }

    /// Has a checker examine a solution's output.
    pub fn examine(&mut self, output: &File) -> Result<Examination> {
        let stdin = match self.rules.protocol {
            Protocol::Testlib | Protocol::Cms => {
                self.give_output(output)?;
                self.backend.temporary_file()?
            }
            Protocol::Kattis => data::private_copy(self.backend, output, true)?,
        };
        self.run_on(&stdin)
    }

    /// Puts a copy of `output` in the sandbox as the file OUTPUT.
    pub fn give_output(&mut self, output: &File) -> Result<()> {
        let copy = self.sandbox.scratch().create(Path::new(OUTPUT_FILE))?;
        self.given_files.push(OUTPUT_FILE.into());
        Ok(data::copy(output, &copy, true)?)
    }

    /// Runs the program to its end with this standard input, and reads its result.
    pub fn run_on(&mut self, stdin: &File) -> Result<Examination> {
        let (run, stdout) = self.sandbox.run(&self.arguments(), stdin)?;
        if self.role == Role::Interactor {
            return Ok(self.examination(&run, String::new()));
        }
        let (start, _) = read_start(&stdout, MAX_REMARK_BYTES)?;
        Ok(self.examination(&run, String::from_utf8_lossy(&start).into_owned()))
    }

    /// Reads the result of a run that has ended. For an interactor `stdout` is empty, because its
    /// standard output goes to the solution.
    pub fn examination(&self, run: &RunResult, stdout: String) -> Examination {
        let mut check_result = self.read(run, &stdout);
        if check_result.message.is_empty() && check_result.verdict != Verdict::Ac {
            check_result.message = one_line(stdout.as_bytes());
            if check_result.message.is_empty() {
                check_result.message = format!("the {} gave no reason", self.role);
            }
        }
        let mut remarks = Remarks {
            stdout,
            stderr: run.stderr.text().to_string(),
            files: BTreeMap::new(),
        };
        if self.rules.protocol == Protocol::Testlib && run.succeeded() && !remarks.says_ok() {
            remarks.files = self.written_files();
        }
        Examination {
            check_result,
            has_exited_with_zero: run.succeeded(),
            was_cut_short: run.kill_reason.is_some() || run.exit.crash() == Some(CrashKind::Killed),
            cpu: run.cpu,
            remarks,
        }
    }

    /// Returns the start of each file that the program has made, by name.
    fn written_files(&self) -> BTreeMap<String, String> {
        let scratch = self.sandbox.scratch();
        let mut names = scratch.files();
        names.retain(|name| {
            !self.given_files.contains(name)
                && self.program.work_files().all(|(own, _)| own != name)
        });
        names.sort();
        let mut files = BTreeMap::new();
        for name in names.iter().take(MAX_REMARK_FILES) {
            if let Some(file) = scratch.open(name)
                && let Ok((start, _)) = read_start(&file, MAX_REMARK_BYTES)
            {
                let name = text::visible(name.as_os_str().as_encoded_bytes());
                files.insert(name, String::from_utf8_lossy(&start).into_owned());
            }
        }
        files
    }

    /// What a testlib interactor wrote for the checker.
    pub fn handover(&self) -> Option<File> {
        self.sandbox.scratch().open(Path::new(OUTPUT_FILE))
    }

    /// The input of another pass, if it left one. That becomes its own input too.
    pub fn take_next_input(&self) -> Result<Option<File>> {
        let scratch = self.sandbox.scratch();
        let Some(input) = scratch.take(Path::new(NEXT_INPUT))? else {
            return Ok(None);
        };
        scratch.take(Path::new(INPUT))?;
        data::copy(&input, &scratch.create(Path::new(INPUT))?, true)?;
        Ok(Some(input))
    }

    fn read(&self, run: &RunResult, stdout: &str) -> CheckResult {
        let (said, stderr) = (one_line(&run.stderr.start), run.stderr.text());
        let quoting = |check_result: CheckResult| CheckResult {
            message: said.clone(),
            ..check_result
        };
        let reading = match (run.kill_reason, run.exit) {
            (None, Exit::Code(code)) => match self.rules.protocol {
                Protocol::Kattis => self.read_kattis(code, &said),
                Protocol::Cms => read_cms(code, stdout, &said, self.settings),
                Protocol::Testlib if self.rules.verdict_from_message => {
                    read_words(code, &stderr, &said, self.settings)
                }
                Protocol::Testlib => read_testlib(code, &stderr, self.settings).map(quoting),
            },
            _ => {
                let limits = VerdictLimits::of_helper(
                    self.sandbox.resources,
                    self.program.language.as_deref(),
                );
                Err(format!(
                    "failed: {}",
                    decide::failure(run, &limits).unwrap_or_default().message
                ))
            }
        };
        reading.unwrap_or_else(|fault| {
            let said = if said.is_empty() {
                one_line(stdout.as_bytes())
            } else {
                said
            };
            let quote = if said.is_empty() {
                String::new()
            } else {
                format!("; it said: {said}")
            };
            CheckResult::new(Verdict::Je, format!("the {} {fault}{quote}", self.role))
        })
    }

    fn read_kattis(&self, code: i32, said: &str) -> Result<CheckResult, String> {
        let feedback = |name: &str| {
            let (start, _) = read_start(
                &self
                    .sandbox
                    .scratch()
                    .open(&Path::new(FEEDBACK).join(name))?,
                4096,
            )
            .ok()?;
            Some(one_line(&start))
        };
        let number = |name: &str| {
            let parse = |text: String| {
                text.parse()
                    .ok()
                    .filter(|number: &f64| number.is_finite())
                    .ok_or(format!("wrote `{text}` in {name}, which is not a number"))
            };
            feedback(name).map(parse).transpose()
        };
        let message = ["judgemessage.txt", "teammessage.txt"]
            .into_iter()
            .filter_map(feedback)
            .find(|text| !text.is_empty());
        let scores = [number("score.txt"), number("score_multiplier.txt")];
        let goes_on = self.rules.passes.is_some()
            && self.sandbox.scratch().open(Path::new(NEXT_INPUT)).is_some();
        let check_result = match code {
            43 => {
                let [score, _] = scores;
                CheckResult {
                    message: said.into(),
                    ..kattis_rejection(score.unwrap_or(None), self.settings)?
                }
            }
            42 if goes_on => CheckResult::accepted(0.0),
            42 => {
                let [score, multiplier] = scores;
                kattis_score(score?, multiplier?, self.settings)?
            }
            _ => {
                let reason = feedback("judgeerror.txt")
                    .or(message)
                    .map(|text| format!(" ({text})"))
                    .unwrap_or_default();
                let hint = if code <= 3 {
                    "; if it is written for testlib, give --protocol testlib"
                } else {
                    ""
                };
                return Err(format!(
                    "exited with code {code}{reason}, where the Kattis protocol knows only 42 and 43{hint}"
                ));
            }
        };
        Ok(CheckResult {
            message: self.with_phrases(message.unwrap_or(check_result.message)),
            ..check_result
        })
    }

    /// Puts back what a problem looks for in the judge's message, if shortening it lost that.
    fn with_phrases(&self, mut message: String) -> String {
        let file = self.rules.phrases.first().and_then(|_| {
            self.sandbox
                .scratch()
                .open(Path::new("feedback/judgemessage.txt"))
        });
        let (whole, _) = file
            .and_then(|file| read_start(&file, 8 << 20).ok())
            .unwrap_or_default();
        for phrase in &self.rules.phrases {
            if !message.contains(phrase)
                && memchr::memmem::find(&whole, phrase.as_bytes()).is_some()
            {
                message = format!("{message} … {phrase}");
            }
        }
        message
    }
}

pub fn one_line(bytes: &[u8]) -> String {
    let lines: Vec<&[u8]> = bytes
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii)
        .filter(|line| !line.is_empty())
        .collect();
    // A Python traceback ends with its cause.
    let is_traceback = lines
        .first()
        .is_some_and(|line| line.starts_with(b"Traceback (most recent call last)"));
    let is_telling = |(index, line): &(usize, &&[u8])| {
        !is_traceback || index + 1 == lines.len() || line.starts_with(b"File \"")
    };
    let shown: Vec<&[u8]> = lines
        .iter()
        .enumerate()
        .filter(is_telling)
        .map(|(_, line)| *line)
        .collect();
    text::visible_start(
        &shown[if is_traceback {
            shown.len().saturating_sub(2)
        } else {
            0
        }..]
            .join(&b" | "[..]),
        400,
    )
}
