//! How a problem's cases reach a solution, and who decides whether its output is right.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use judge_compare::Standard;
use serde::{Deserialize, Serialize};

use super::TaskKind;
use crate::program::{BuildOverrides, Source};

/// How all of a problem's cases reach a solution and how its output is decided.
#[derive(Clone, Debug, Default)]
pub struct TaskDefinition {
    pub rules: TaskRules,
    pub checker: Option<Source>,
    pub interactor: Option<Source>,
    /// For every solution, whoever wrote it.
    pub overrides: Option<Arc<BuildOverrides>>,
    /// The language or dialect that the user names for solutions.
    pub language: Option<String>,
    /// What the user has said about letter case. Unlike a package's own rule, it outlasts a change of `compare`.
    pub ignore_case: Option<bool>,
}

impl TaskDefinition {
    /// The kind of task that these fields describe. Call this only after every layer of settings has been applied.
    pub fn kind(&self) -> TaskKind<&Source> {
        TaskKind::new(&self.rules, self.checker.as_ref(), self.interactor.as_ref())
    }
    /// A solution as this problem has it built.
    pub fn apply_overrides(&self, solution: &Source) -> Source {
        let solution = self.in_named_language(solution);
        match &self.overrides {
            Some(overrides) => solution.with_overrides(overrides),
            None => solution,
        }
    }

    /// A solution in the language or dialect that the user names, if the solution is of that family.
    pub fn in_named_language(&self, solution: &Source) -> Source {
        if self.language.is_none() {
            return solution.clone();
        }
        solution.clone().with_overrides(&Arc::new(BuildOverrides {
            language: self.language.clone(),
            ..BuildOverrides::default()
        }))
    }
}

/// The part of a [`TaskDefinition`] that is plain data.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TaskRules {
    pub input: Stream,
    pub output: Stream,
    /// Test files are taken byte for byte, with their BOMs and CRLFs.
    pub raw: bool,
    pub protocol: Protocol,
    /// A testlib checker's message counts, whatever its exit code, and its shares are rounded down to whole points.
    #[serde(rename = "goes_by_words")]
    pub verdict_from_message: bool,
    /// Decides in place of a case's rule, unless there is a checker.
    pub standard: Option<Standard>,
    /// The most times that the checker or interactor may have a solution run on one case, if more than once.
    pub passes: Option<u32>,
    pub helper_limits: HelperLimits,
    /// Texts that a case's message must keep, however long the checker's is.
    pub phrases: Vec<String>,
    /// By language, the factors on the time limit and on the memory limit.
    pub rates: BTreeMap<String, (f64, f64)>,
}

/// For the checker and the interactor, in place of the engine's own.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct HelperLimits {
    pub time: Option<Duration>,
    pub memory: Option<u64>,
    pub output: Option<u64>,
}

/// The ways by which a solution may read its input, or write its output.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stream {
    #[serde(rename = "way")]
    pub mode: IoMode,
    pub file_name: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum IoMode {
    #[default]
    Auto,
    Stdio,
    File,
}

/// How a checker or interactor is called, and how it reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Testlib,
    Kattis,
    Cms,
}

impl TaskRules {
    pub fn name_files(&mut self, stem: &str) {
        self.input.file_name = format!("{stem}.in");
        self.output.file_name = format!("{stem}.out");
    }
}
