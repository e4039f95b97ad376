//! The messages between a client and a worker: an order, and its outcome.
//!
//! An order is plain data, and names every file by its hash. A run's id is a hash of its orders, so
//! renaming a field here also loses the work that an interrupted run has left on the server.

mod pack;
mod unpack;

use std::collections::BTreeMap;
use std::path::PathBuf;

use judge_base::cache::Digest;
use judge_engine::JudgeOptions;
use judge_model::isolation::IsolationLevel;
use judge_model::problem::{CaseSettings, Scoring, TaskRules};
use judge_model::program::{CompilerLimits, Host, Language};
use judge_model::report::SolutionResult;
use judge_model::verdict::Verdict;
use serde::{Deserialize, Serialize};

pub use pack::{Content, Packer};

/// One piece of work for a worker.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Order {
    Cases(Box<CasesOrder>),
    /// One run of a server, whose request is the file with this hash.
    Run {
        request: Digest,
        toolchain: String,
    },
}

/// One solution on some cases of a problem, with all that a worker needs to judge it.
#[derive(Serialize, Deserialize)]
pub struct CasesOrder {
    solution: PackedProgram,
    checker: Option<PackedProgram>,
    interactor: Option<PackedProgram>,
    rules: TaskRules,
    scoring: Scoring,
    cases: Vec<OrderedCase>,
    /// How the worker must judge the cases.
    pub options: JudgeOptions,
}

/// A worker's answer to an order.
#[derive(Serialize, Deserialize)]
pub struct Outcome {
    /// The isolation under which the worker ran the programs.
    pub sandbox: IsolationLevel,
    /// The result for the order's cases. It has no cases if the solution could not be run.
    pub result: SolutionResult,
    /// The hash of the file that has the outcome of a run, which may be too large for a message.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<Digest>,
    /// The content of that file, once the client has it.
    #[serde(skip)]
    pub content: Vec<u8>,
}

impl Outcome {
    /// Returns an outcome that has no file.
    pub fn of(sandbox: IsolationLevel, result: SolutionResult) -> Self {
        Self {
            sandbox,
            result,
            file: None,
            content: Vec::new(),
        }
    }
}

/// A [`Case`](judge_model::problem::Case) with hashes in place of its paths.
#[derive(Clone, Serialize, Deserialize)]
struct OrderedCase {
    input: Digest,
    answer: Option<Digest>,
    /// The name of each attachment, whether it is hidden from the solution, and its hash.
    attachments: Vec<(PathBuf, bool, Digest)>,
    is_sample: bool,
    group: usize,
    settings: CaseSettings,
}

/// A solution, checker or interactor in the form in which it is sent.
#[derive(Clone, Serialize, Deserialize)]
enum PackedProgram {
    /// Source files, which the worker compiles.
    Sources {
        /// The name of the language.
        name: String,
        /// The client's definition of the language.
        row: Box<Language>,
        main: PathBuf,
        files: BTreeMap<PathBuf, Digest>,
        limits: CompilerLimits,
        #[serde(default)]
        in_work_folder: bool,
        /// The host under which they run, if they have one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        host: Option<Host>,
    },
    /// An executable that the client has built.
    Executable(Digest),
    /// The outputs of an output-only task, by their names.
    Outputs(BTreeMap<PathBuf, Digest>),
}

/// Returns the toolchain tag of executables. Only a worker with the same kind of processor takes
/// them.
pub fn executable_tag() -> String {
    std::env::consts::ARCH.to_owned()
}

impl Order {
    /// Returns the number of cases that the outcome must have.
    pub fn case_count(&self) -> usize {
        match self {
            Self::Cases(order) => order.cases.len(),
            Self::Run { .. } => 0,
        }
    }

    /// Returns the sorted tags of the toolchains that a worker must have for this order.
    pub fn toolchains(&self) -> Vec<String> {
        match self {
            Self::Cases(order) => order.toolchains(),
            Self::Run { toolchain, .. } => vec![toolchain.clone()],
        }
    }

    /// Reads an order. Each kind is read by itself, so that an error names its cause.
    pub fn parse(json: &[u8]) -> serde_json::Result<Self> {
        match serde_json::from_slice(json) {
            Ok(order) => Ok(Self::Cases(order)),
            Err(error) => serde_json::from_slice(json).map_err(|_| error),
        }
    }
}

impl CasesOrder {
    fn toolchains(&self) -> Vec<String> {
        let tag = |program: &PackedProgram| match program {
            PackedProgram::Sources { name, row, .. } => with_name(row, name).tag(),
            PackedProgram::Executable(_) | PackedProgram::Outputs(_) => executable_tag(),
        };
        let mut tags: Vec<String> = [&self.solution]
            .into_iter()
            .chain(&self.checker)
            .chain(&self.interactor)
            .map(tag)
            .collect();
        tags.sort();
        tags.dedup();
        tags
    }
}

/// Returns a copy of a language with its name filled in, which its serialised form leaves out.
fn with_name(row: &Language, name: &str) -> Language {
    let mut row = row.clone();
    name.clone_into(&mut row.name);
    row
}

/// Returns the result of an order that could not be judged, for the reason in `message`.
pub fn judge_error(message: String) -> SolutionResult {
    SolutionResult {
        verdict: Verdict::Je,
        message,
        ..SolutionResult::default()
    }
}
