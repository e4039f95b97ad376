//! The flags that several commands share, so that each means the same everywhere.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use judge_base::os;
use judge_base::units::{Size, Time};
use judge_compare::Mode;
use judge_model::problem::{IoMode, Objective, Protocol, Settings};
use judge_sandbox::SandboxPolicy;
use judge_workflows::LoadOptions;
use judge_workflows::gate::{GateOptions, Share};
use serde::de::DeserializeOwned;
use serde::de::value::{Error as ValueError, StringDeserializer};

/// Returns a parser that takes the same words as the TOML files.
pub fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    words: &[&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(words.iter().copied())
        .try_map(|word| T::deserialize(StringDeserializer::<ValueError>::new(word)))
}

fn tolerance(text: &str) -> Result<f64, String> {
    Settings::check_tolerance(text.parse().unwrap_or(f64::NAN))
}

fn jobs(text: &str) -> Result<NonZeroUsize, String> {
    match text.parse::<NonZeroUsize>() {
        Ok(jobs) if jobs.get() <= 1024 => Ok(jobs),
        _ => Err("give a number from 1 to 1024".into()),
    }
}

/// How programs are run.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Running")]
pub struct ExecutionArgs {
    /// Programs to run at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = jobs)]
    pub jobs: Option<NonZeroUsize>,
    /// `auto` takes the best isolation that this machine allows; `full` fails rather than take less
    #[arg(long, value_name = "LEVEL", default_value = "auto", value_parser = one_of::<SandboxPolicy>(&["auto", "full", "none"]))]
    pub sandbox: SandboxPolicy,
    /// Let programs read this file or folder; test data in it stays hidden
    #[arg(long, value_name = "PATH")]
    pub allow_read: Vec<PathBuf>,
    /// A folder of your own headers or modules. May be repeated
    #[arg(short = 'I', long, value_name = "DIR")]
    pub include: Vec<PathBuf>,
    /// Turn off the speed-ups: warm Python, precompiled headers, static linking and direct pipes to
    /// an interactor
    #[arg(long)]
    pub cold: bool,
}

/// The limits of a solution, its language, and where it reads and writes.
#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Solution")]
pub struct SolutionArgs {
    /// CPU time for each case, such as 1.5s or 500ms [default: 2s]
    #[arg(short, long, value_name = "TIME")]
    time_limit: Option<Time>,
    /// Peak resident memory, such as 256MiB; M, MB and MiB all mean 2^20 bytes [default: 256MiB]
    #[arg(short, long, value_name = "SIZE")]
    memory_limit: Option<Size>,
    /// The largest output that is allowed [default: 64MiB or twice the answer, whichever is more]
    #[arg(long, value_name = "SIZE")]
    output_limit: Option<Size>,
    /// The language or dialect of solutions, such as pypy, cpp17 or rust2021 [default: by extension]
    #[arg(long, value_name = "NAME")]
    lang: Option<String>,
    /// Whether a solution uses the standard streams or the files STEM.in and STEM.out; `auto`
    /// allows both [default: auto]
    #[arg(long, value_name = "WAY", value_parser = one_of::<IoMode>(&["auto", "stdio", "file"]))]
    io: Option<IoMode>,
    /// The STEM of those files, or both names, as in input.txt,output.txt [default: the problem's name]
    #[arg(long, value_name = "STEM", value_parser = Settings::check_io_name)]
    io_name: Option<String>,
    /// Take test files byte for byte, keeping their BOMs, CRLFs and missing last newlines
    #[arg(long)]
    raw: bool,
}

impl SolutionArgs {
    /// Returns the layer of settings that these flags give.
    pub fn settings(&self) -> Settings {
        Settings {
            time: self.time_limit,
            memory: self.memory_limit,
            output: self.output_limit,
            language: self.lang.clone(),
            io: self.io,
            io_name: self.io_name.clone(),
            raw: self.raw.then_some(true),
            ..Settings::default()
        }
    }
}

/// How solutions are judged. These beat problem.toml, which beats judge.toml.
#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Judging")]
pub struct JudgingArgs {
    /// `tokens` ignores the amount of white space, `lines` ignores it at the ends of lines, and
    /// `exact` ignores nothing [default: tokens]
    #[arg(long, value_name = "MODE", value_parser = one_of::<Mode>(&["tokens", "lines", "exact"]))]
    compare: Option<Mode>,
    /// Absolute or relative error allowed in real numbers, such as 1e-6
    #[arg(long, value_name = "ERROR", value_parser = tolerance)]
    tolerance: Option<f64>,
    /// Treat upper and lower case as equal
    #[arg(long)]
    ignore_case: bool,
    /// A program that decides whether an output is right, or one of testlib's: std::wcmp, std::rcmp6, std::uncmp, ...
    #[arg(long, value_name = "FILE")]
    checker: Option<PathBuf>,
    /// A program that the solution talks to
    #[arg(long, value_name = "FILE")]
    interactor: Option<PathBuf>,
    /// How the checker or interactor is called [default: testlib]
    #[arg(long, value_name = "NAME", value_parser = one_of::<Protocol>(&["testlib", "kattis", "cms", "sio2", "lemon", "atcoder"]))]
    protocol: Option<Protocol>,
    /// For an optimisation problem: whether a higher or a lower score is better
    #[arg(long, value_name = "WAY", value_parser = one_of::<Objective>(&["max", "min"]))]
    objective: Option<Objective>,
    /// List the inputs that have no answer, and judge the other cases
    #[arg(long)]
    skip_unanswered: bool,
    #[command(flatten)]
    solution: SolutionArgs,
}

impl JudgingArgs {
    /// Returns a note for a command that keeps its results, if these flags may change the rules.
    pub fn stale_result_note(&self) -> Option<String> {
        let mut without_language = self.clone();
        without_language.solution.lang = None;
        if without_language == Self::default() {
            return None;
        }
        let note = "if these flags differ from the problem's own rules, a plain `judge board` marks the result stale";
        Some(note.into())
    }

    /// Returns the options that load a problem with these flags and only the matching cases.
    pub fn load_options(&self, cases: &[String]) -> LoadOptions {
        LoadOptions {
            settings: self.settings(),
            cases: cases.to_vec(),
            skips_unanswered: self.skip_unanswered,
        }
    }

    /// Returns the layer of settings that these flags give.
    pub fn settings(&self) -> Settings {
        Settings {
            compare: self.compare,
            tolerance: self.tolerance,
            ignore_case: self.ignore_case.then_some(true),
            checker: self.checker.clone(),
            interactor: self.interactor.clone(),
            protocol: self.protocol,
            objective: self.objective,
            ..self.solution.settings()
        }
    }
}

/// Which cases are judged.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Judging")]
pub struct Selection {
    /// Judge only the cases with this name, in this folder, or matching this pattern; `sample` is every sample.
    /// May be repeated
    #[arg(long = "case", value_name = "GLOB")]
    pub cases: Vec<String>,
    /// Skip a solution's remaining cases after its first failure
    #[arg(long)]
    pub fail_fast: bool,
}

/// For running as a gate in CI.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Gating")]
pub struct Gate {
    /// Fail only on what is worse than in this JSON report, and list the cases that are gone
    #[arg(long, value_name = "REPORT")]
    pub baseline: Option<PathBuf>,
    /// Do only the Ith of N parts of the work; `judge report` joins them
    #[arg(long, value_name = "I/N")]
    shard: Option<Share>,
}

impl Gate {
    /// Returns the flags as a workflow takes them.
    pub fn options(&self) -> GateOptions {
        GateOptions {
            baseline: self.baseline.clone(),
            shard: self.shard,
        }
    }
}

/// Returns the arguments of this process, with wildcards expanded where no shell has done that. A
/// pattern for `--case` is meant for the names of cases, and stays.
pub fn arguments() -> Vec<OsString> {
    let mut words = Vec::new();
    for argument in std::env::args_os() {
        match words.last() {
            Some(flag) if flag != "--case" => words.extend(os::expand_wildcards(argument)),
            _ => words.push(argument),
        }
    }
    words
}
