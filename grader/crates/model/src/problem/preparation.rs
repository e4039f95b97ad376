//! What only the engine can settle about a problem, before anything is judged.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use judge_base::cache::{Digest, Entry};

use super::Scoring;
use crate::program::Source;
use crate::report::CaseResult;

#[derive(Clone, Debug, Default)]
pub struct Preparation {
    /// Until it is done, some of the cases' files do not exist.
    pub generation: Option<Generation>,
    /// Until it is done, some cases may be worth other points than they say.
    pub appraisal: Option<Appraisal>,
    /// Until it is done, the cases' time limits are only a ceiling.
    pub timing: Option<Timing>,
    /// The results that deriving the time limit has measured, by program and by case, so that they need not run again.
    pub measured: BTreeMap<Digest, Arc<BTreeMap<String, CaseResult>>>,
    /// The cache entries in which the problem's files lie.
    pub entries: Vec<Arc<Entry>>,
}

impl Preparation {
    pub fn is_due(&self) -> bool {
        self.generation.is_some() || self.appraisal.is_some() || self.timing.is_some()
    }
}

/// How to make the inputs and answers that a problem does not hold. Cases go by their indices.
#[derive(Clone, Debug, Default)]
pub struct Generation {
    pub generators: Vec<Source>,
    pub runs: Vec<GeneratorRun>,
    /// Every input must pass them all.
    pub validators: Vec<Source>,
    /// For each case.
    pub validator_arguments: Vec<Vec<String>>,
    /// Writes the answers of the `unanswered`.
    pub solution: Option<Source>,
    pub unanswered: Vec<usize>,
}

/// One run of a generator.
#[derive(Clone, Debug, serde::Serialize)]
pub struct GeneratorRun {
    pub generator: usize,
    pub arguments: Vec<String>,
    /// Each with the names that its file may have. With none, it is the standard output.
    pub cases: Vec<(usize, Vec<String>)>,
}

impl Generation {
    pub fn generated(&self) -> impl Iterator<Item = usize> {
        self.runs
            .iter()
            .flat_map(|order| &order.cases)
            .map(|(case, _)| *case)
    }
}

/// Cases that have no points of their own, and are worth what the checker awards to their answers.
#[derive(Clone, Debug)]
pub struct Appraisal {
    /// Their indices.
    pub cases: Vec<usize>,
    /// The problem's scoring if the checker does award points.
    pub scoring: Scoring,
}

/// A time limit that follows from the solutions that must not exceed it.
#[derive(Clone, Debug)]
pub struct Timing {
    /// Indices of shipped solutions, each with those of the cases on which it counts.
    pub solutions: Vec<(usize, Vec<usize>)>,
    pub factor: f64,
    /// The limit is a multiple of this.
    pub step: Duration,
}

impl Timing {
    /// How long a solution may run while the limit is not known.
    pub const CEILING: Duration = Duration::from_secs(60);

    pub fn limit_for(&self, slowest: Duration) -> Duration {
        self.step.mul_f64(
            (slowest.div_duration_f64(self.step) * self.factor)
                .ceil()
                .max(1.0),
        )
    }
}
