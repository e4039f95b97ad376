//! Runs a checker or interactor in its sandbox, with the files and arguments that its protocol
//! gives it.
//!
//! The [`protocols`](super::protocols) module reads what the program then reports.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use judge_base::error::Result;
use judge_base::text::{self, read_start};
use judge_base::units::MIB;
use judge_model::problem::{CaseSettings, CheckerScoring, Protocol, TaskRules};
use judge_model::program::Role;
use judge_model::verdict::Verdict;
use judge_sandbox::{Backend, CrashKind, Exit, RunResult};

use super::conventions::Remarks;
use super::data::{self, CaseData};
use super::decide::{self, CheckResult, VerdictLimits};
use super::protocols::kattis::{self, FEEDBACK, NEXT_INPUT};
use super::protocols::{Reading, atcoder, cms, hydro, lemon, no_ceiling, sio2, testlib};
use super::{CaseRun, one_line};
use crate::build::Program;
use crate::worker::{self, PooledSandbox, WorkerThread};

/// The time limit, unless the problem sets one or twice the solution's limit is more.
const DEFAULT_TIME: Duration = Duration::from_secs(10);
/// The memory limit, unless the problem sets one.
const DEFAULT_MEMORY: u64 = 2048 * MIB;
/// The output limit, unless the problem sets one.
const DEFAULT_OUTPUT: u64 = 256 * MIB;

/// The file that holds the case's input.
const INPUT: &str = "input";
/// The file that holds the jury's answer.
const ANSWER: &str = "answer";
/// The file that holds the solution's output. A testlib interactor writes it for the checker.
const OUTPUT: &str = "output";

/// The most that is read of a program's standard output, or of a file that it wrote.
const MAX_REMARK_BYTES: usize = 4096;
/// The most files of a program's own that are read in search of a verdict.
const MAX_REMARK_FILES: usize = 8;

/// What one run of a checker or interactor has reported.
pub struct Examination {
    /// The result, as the protocol reads it.
    pub check_result: CheckResult,
    /// Whether the program exited with 0 within its limits.
    pub has_exited_with_zero: bool,
    /// Whether the program was stopped at a limit, or killed.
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
    /// The sandbox, which keeps its files from one pass to the next.
    pub sandbox: PooledSandbox<'a>,
    /// Whether the program is the checker or the interactor.
    pub role: Role,
    /// How the program is called and read. It starts as the problem's protocol.
    pub protocol: Protocol,
    /// Whether a later checker gives the score, so that this program need not.
    pub hands_over: bool,
    backend: &'a dyn Backend,
    program: &'a Arc<Program>,
    rules: &'a TaskRules,
    settings: &'a CaseSettings,
    /// The names of the files that judge has put in the sandbox.
    given_files: Vec<PathBuf>,
}

impl<'a> CaseRun<'a> {
    /// Takes a sandbox for a program of the jury, with this case's files in it.
    pub(super) fn checker_run(
        &self,
        worker: &WorkerThread<'a>,
        role: Role,
        program: &'a Arc<Program>,
    ) -> Result<CheckerRun<'a>> {
        let rules = &self.jury.rules;
        CheckerRun::new(worker, role, program, rules, self.settings, self.data)
    }
}

impl<'a> CheckerRun<'a> {
    /// Takes a sandbox, and copies the case's input, answer and secret attachments into it.
    pub fn new(
        worker: &WorkerThread<'a>,
        role: Role,
        program: &'a Arc<Program>,
        rules: &'a TaskRules,
        settings: &'a CaseSettings,
        data: &CaseData,
    ) -> Result<Self> {
        let limits = rules.helper_limits;
        let time = limits
            .time
            .unwrap_or(DEFAULT_TIME.max(settings.limits.time * 2));
        let given_bytes = data.input_bytes
            + data.answer_bytes
            + settings.limits.output_for(data.answer_bytes)
            + data.attached_bytes();
        let resources = worker::resource_limits(
            time,
            time,
            limits.memory.unwrap_or(DEFAULT_MEMORY),
            limits.output.unwrap_or(DEFAULT_OUTPUT),
            given_bytes,
        );
        let sandbox = worker.acquire(program, resources)?;

        let scratch = sandbox.scratch();
        data.attach(scratch, true)?;
        data::give(scratch, INPUT, &data.input)?;
        data::copy(
            &data.answer,
            &scratch.create(Path::new(ANSWER))?,
            data.is_raw,
        )?;
        scratch.create_folder(Path::new(FEEDBACK))?;
        let mut given_files = vec![INPUT.into(), ANSWER.into()];
        let secrets = data.attachments.iter().filter(|file| file.is_secret);
        given_files.extend(secrets.map(|file| file.name.clone()));
        Ok(Self {
            given_files,
            sandbox,
            role,
            protocol: rules.protocol,
            hands_over: false,
            backend: worker.backend(),
            program,
            rules,
            settings,
        })
    }

    /// Takes another sandbox for the same program and case, with none of the files that this one's
    /// runs have left.
    pub fn again<'b>(&self, worker: &WorkerThread<'b>, data: &CaseData) -> Result<CheckerRun<'b>>
    where
        'a: 'b,
    {
        let (role, program) = (self.role, self.program);
        let mut run = CheckerRun::new(worker, role, program, self.rules, self.settings, data)?;
        run.hands_over = self.hands_over;
        Ok(run)
    }

    /// Returns the protocol's arguments, followed by the problem's own.
    pub fn arguments(&self) -> Vec<String> {
        let words: &[&str] = match self.protocol {
            Protocol::Testlib | Protocol::Sio2 | Protocol::Lemon => &[INPUT, OUTPUT, ANSWER],
            Protocol::Kattis => &[INPUT, ANSWER, FEEDBACK],
            Protocol::Cms => &[INPUT, ANSWER, OUTPUT],
            Protocol::Atcoder if self.role == Role::Interactor => &atcoder::BRIDGE,
            Protocol::Atcoder => &[INPUT, OUTPUT],
        };
        let mut arguments = Vec::from_iter(words.iter().map(|&word| word.to_owned()));
        if self.protocol == Protocol::Lemon {
            arguments.extend(lemon::arguments(self.settings));
        }
        arguments.extend_from_slice(&self.settings.checker_arguments);
        arguments
    }

    /// Starts an interactor that reads the solution's output on `stdin` and replies on `stdout`.
    pub fn launch(&mut self, stdin: &File, stdout: &File) -> Result<()> {
        let wrapper: &[&str] = match self.protocol {
            Protocol::Atcoder => &atcoder::TESTER_WRAPPER,
            _ => &[],
        };
        let arguments = self.arguments();
        self.sandbox
            .launch_under(wrapper, &arguments, stdin, stdout)
    }

    /// Has a checker examine a solution's output.
    pub fn examine(&mut self, output: &File) -> Result<Examination> {
        let stdin = match self.protocol {
            Protocol::Testlib
            | Protocol::Cms
            | Protocol::Sio2
            | Protocol::Lemon
            | Protocol::Atcoder => {
                self.give_output(output)?;
                self.backend.temporary_file()?
            }
            Protocol::Kattis => data::private_copy(self.backend, output, true)?,
        };
        self.run_on(&stdin)
    }

    /// Puts a copy of `output` in the sandbox as the file OUTPUT.
    pub fn give_output(&mut self, output: &File) -> Result<()> {
        self.given_files.push(OUTPUT.into());
        Ok(data::give(self.sandbox.scratch(), OUTPUT, output)?)
    }

    /// Runs the program to its end with this standard input, and reads its result.
    pub fn run_on(&mut self, stdin: &File) -> Result<Examination> {
        let (run, stdout) = self.sandbox.run(&self.arguments(), stdin)?;
        if self.role == Role::Interactor {
            return Ok(self.examination(&run, String::new()));
        }
        self.examination_of(&run, &stdout)
    }

    /// Reads the result of a run that has ended, and has written its standard output to a file.
    pub fn examination_of(&self, run: &RunResult, stdout: &File) -> Result<Examination> {
        let (mut kept, size) = read_start(stdout, MAX_REMARK_BYTES)?;
        // A line `Score = N` comes after whatever else the program prints.
        if self.rules.has_no_ceiling() {
            let end = size.saturating_sub(MAX_REMARK_BYTES as u64);
            let mut rest = stdout;
            rest.seek(SeekFrom::Start(end.max(kept.len() as u64)))?;
            rest.read_to_end(&mut kept)?;
        }
        Ok(self.examination(run, String::from_utf8_lossy(&kept).into_owned()))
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
            stderr: run.stderr.text(),
            files: BTreeMap::new(),
        };
        if self.protocol == Protocol::Testlib && run.succeeded() && !remarks.says_ok() {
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

    /// Returns the file that a testlib interactor wrote for the checker.
    pub fn handover(&self) -> Option<File> {
        self.sandbox.scratch().open(Path::new(OUTPUT))
    }

    /// Takes the input of another pass, if the program left one. It becomes the program's own input
    /// too.
    pub fn take_next_input(&self) -> Result<Option<File>> {
        let scratch = self.sandbox.scratch();
        let Some(input) = scratch.take(Path::new(NEXT_INPUT))? else {
            return Ok(None);
        };
        scratch.take(Path::new(INPUT))?;
        data::give(scratch, INPUT, &input)?;
        Ok(Some(input))
    }

    /// Reads the result by the protocol. A program that breaks it, or fails, gives a judge error.
    fn read(&self, run: &RunResult, stdout: &str) -> CheckResult {
        let mut said = one_line(&run.stderr.start);
        let fault = match self.read_by_protocol(run, stdout, &said) {
            Ok(result) => return result,
            Err(fault) => fault,
        };
        if said.is_empty() {
            said = one_line(stdout.as_bytes());
        }
        let mut message = format!("the {} {fault}", self.role);
        if !said.is_empty() {
            message += &format!("; it said: {said}");
        }
        CheckResult::new(Verdict::Je, message)
    }

    /// Whether the run that has ended is the last word on the case.
    fn must_score(&self) -> bool {
        let asks_for_a_pass = self.rules.max_passes.is_some()
            && self.sandbox.scratch().open(Path::new(NEXT_INPUT)).is_some();
        !self.hands_over && !asks_for_a_pass
    }

    fn read_by_protocol(&self, run: &RunResult, stdout: &str, said: &str) -> Reading {
        let (None, Exit::Code(code)) = (run.kill_reason, run.exit) else {
            let language = self.program.language.as_deref();
            let limits = VerdictLimits::of_helper(self.sandbox.resources, language);
            let failure = decide::failure(run, &limits).unwrap_or_default();
            return Err(format!("failed: {}", failure.message));
        };
        let stderr = run.stderr.text();
        match self.protocol {
            Protocol::Atcoder => atcoder::read(code, stdout, &stderr),
            Protocol::Testlib if self.rules.has_no_ceiling() => {
                let printed = [stdout, &stderr];
                no_ceiling::read_testlib(code, printed, said, self.settings, self.must_score())
            }
            Protocol::Cms if self.rules.has_no_ceiling() => {
                no_ceiling::read_cms(code, stdout, said, self.settings)
            }
            Protocol::Kattis if self.rules.has_no_ceiling() => {
                let settings = CaseSettings {
                    scores: if self.must_score() {
                        CheckerScoring::Absolute
                    } else {
                        CheckerScoring::Ignored
                    },
                    ..self.settings.clone()
                };
                kattis::read(code, said, self.sandbox.scratch(), self.rules, &settings)
            }
            Protocol::Kattis => kattis::read(
                code,
                said,
                self.sandbox.scratch(),
                self.rules,
                self.settings,
            ),
            Protocol::Cms => cms::read(code, stdout, said, self.settings),
            Protocol::Sio2 => sio2::read(code, stdout, self.settings),
            Protocol::Lemon => lemon::read(code, self.sandbox.scratch(), self.settings),
            Protocol::Testlib if self.rules.verdict_from_message => {
                hydro::read(code, &stderr, said, self.settings)
            }
            Protocol::Testlib => Ok(CheckResult {
                message: said.into(),
                ..testlib::read(code, &stderr, self.settings)?
            }),
        }
    }
}
