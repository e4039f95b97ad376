//! The parts of a problem that a loader cannot work out, because a program must run first. The
//! engine fills them in before it judges anything.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use judge_base::cache::{Digest, Entry};

use super::{Discovery, Scoring};
use crate::program::{Files, Source};
use crate::report::CaseResult;

/// The work that remains to be done on a loaded problem, and what that work leaves behind.
#[derive(Clone, Debug, Default)]
pub struct Preparation {
    /// The generator that tells which cases there are. Until it has run, some or all are missing.
    pub discovery: Option<Discovery>,
    /// The inputs and answers to make. Until that is done, some files of the cases do not exist.
    pub generation: Option<Generation>,
    /// What the files of each case must be once they are generated. It is empty if the package does
    /// not say.
    pub hashes: Vec<TestHashes>,
    /// Whether an output that equals its answer byte for byte is known to pass the checker.
    pub trusts_answers: bool,
    /// Whether the shipped solutions are the files of a library, which name this problem themselves.
    pub is_of_library: bool,
    /// Why the problem cannot be judged at all. It then has no cases.
    pub obstacle: Option<Obstacle>,
    /// The folders whose programs need more than their own files to be built.
    pub source_trees: Vec<Arc<SourceTree>>,
    /// The maximum scores to find. Until that is done, those of some cases may be wrong.
    pub appraisal: Option<Appraisal>,
    /// The time limit to derive. Until that is done, the cases have [`Timing::CEILING`] as their
    /// limit.
    pub timing: Option<Timing>,
    /// The results that were measured to derive the time limit, by program and then by case name.
    /// They are kept so that those solutions need not run again.
    pub measured: BTreeMap<Digest, Arc<BTreeMap<String, CaseResult>>>,
    /// The cache entries that hold the problem's files. Holding them keeps them from being trimmed.
    pub entries: Vec<Arc<Entry>>,
}

impl Preparation {
    /// Returns whether any work remains to be done.
    pub fn is_due(&self) -> bool {
        self.runs_programs_here() || self.timing.is_some()
    }

    /// Returns whether the tests can wait until a solution must run on them, because their hashes
    /// already say what they will be.
    pub fn can_wait(&self) -> bool {
        self.generation.is_some() && !self.hashes.is_empty()
    }

    /// Returns whether some of that work cannot be sent to another machine.
    pub fn runs_programs_here(&self) -> bool {
        self.discovery.is_some() || self.generation.is_some() || self.appraisal.is_some()
    }
}

/// The SHA-256 hashes of the files of one case, in hexadecimal.
#[derive(Clone, Debug, serde::Serialize)]
pub struct TestHashes {
    /// The hash of the input.
    pub input: String,
    /// The hash of the answer.
    pub answer: String,
}

/// Why the solutions of a problem cannot be judged.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Obstacle {
    /// The reason, as each solution's result gives it.
    pub reason: String,
    /// Whether the user must mend it. The solutions then get JE, and otherwise they are skipped.
    pub is_fault: bool,
}

/// A folder of sources, with what every program in it is built with. If a program lies in several
/// such folders, the innermost counts.
#[derive(Clone, Debug, Default)]
pub struct SourceTree {
    /// The canonical path of the folder. Its programs may import anything in it.
    pub root: PathBuf,
    /// The canonical folders in which imports are looked for, as with `--include`.
    pub include: Vec<PathBuf>,
    /// The headers that the format's own tools would write, by their paths from `root`. They replace
    /// any that are on the disk.
    pub generated: Files,
    /// More options for the C++ compiler.
    pub cpp_options: Vec<String>,
}

/// How to make the inputs and answers that a problem does not hold. Cases are given by their
/// indices.
///
/// Cases with the same path of their input are one test in several groups. Only the first of them is
/// named here, and the others get its files.
#[derive(Clone, Debug, Default)]
pub struct Generation {
    /// The programs that write inputs.
    pub generators: Vec<Source>,
    /// The runs of those generators.
    pub runs: Vec<GeneratorRun>,
    /// The programs that check inputs.
    pub validators: Vec<Source>,
    /// The runs of those validators, all of which must pass.
    pub validations: Vec<Validation>,
    /// What is put before and after every input, be it generated or stored.
    pub frame: Option<[Vec<u8>; 2]>,
    /// The solution that writes the answers of the `unanswered` cases.
    pub solution: Option<Source>,
    /// The cases that have no answer file yet.
    pub unanswered: Vec<usize>,
}

/// One run of a generator.
#[derive(Clone, Debug, serde::Serialize)]
pub struct GeneratorRun {
    /// The index of the program in [`Generation::generators`].
    pub generator: usize,
    /// The generator's command-line arguments.
    pub arguments: Vec<String>,
    /// The cases that this run makes, each with the names that its input file may have. If a case
    /// has no names, its input is the generator's standard output.
    pub cases: Vec<(usize, Vec<String>)>,
}

/// One run of a validator on the input of one case.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Validation {
    /// The index of the case.
    pub case: usize,
    /// The index of the program in [`Generation::validators`].
    pub validator: usize,
    /// The validator's command-line arguments.
    pub arguments: Vec<String>,
}

impl Generation {
    /// Returns the indices of the cases whose inputs a generator makes.
    pub fn generated(&self) -> impl Iterator<Item = usize> {
        self.runs
            .iter()
            .flat_map(|run| &run.cases)
            .map(|(case, _)| *case)
    }
}

/// The cases that have no points of their own. The maximum score of each is what the checker awards
/// to its answer.
#[derive(Clone, Debug)]
pub struct Appraisal {
    /// The indices of those cases.
    pub cases: Vec<usize>,
    /// The scoring that the problem gets if the checker does award points.
    pub scoring: Scoring,
}

/// How to derive a time limit from the solutions that must stay within it.
#[derive(Clone, Debug)]
pub struct Timing {
    /// The indices of those shipped solutions, each with the indices of the cases on which its time
    /// counts.
    pub solutions: Vec<(usize, Vec<usize>)>,
    /// The limit is at least this many times the slowest run.
    pub factor: f64,
    /// The limit is rounded up to a multiple of this.
    pub step: Duration,
}

impl Timing {
    /// How long a solution may run while the limit is not known.
    pub const CEILING: Duration = Duration::from_secs(60);

    /// Returns the time limit that follows from the time of the slowest run.
    pub fn limit_for(&self, slowest: Duration) -> Duration {
        let steps = (slowest.div_duration_f64(self.step) * self.factor).ceil();
        self.step.mul_f64(steps.max(1.0))
    }
}
