//! Describes how a problem's cases reach a solution, and what decides whether its output is right.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use judge_compare::Standard;
use serde::{Deserialize, Serialize};

use super::{Objective, Protocol, TaskKind};
use crate::program::{BuildOverrides, OUTPUTS, Source};

/// The settings and programs that apply to all cases of a problem.
#[derive(Clone, Debug, Default)]
pub struct TaskDefinition {
    /// The settings that are plain data.
    pub rules: TaskRules,
    /// The program that decides whether an output is right.
    pub checker: Option<Source>,
    /// The program that talks to the solution. In the CMS protocol it is called the manager.
    pub interactor: Option<Source>,
    /// Whether the problem says that it is interactive. A contest's site tells that much, but keeps
    /// its interactor to itself.
    pub needs_interactor: bool,
    /// The problem's changes to the build of every solution, whoever wrote it.
    pub overrides: Option<Arc<BuildOverrides>>,
    /// The language or dialect that the user names for solutions.
    pub language: Option<String>,
    /// What the user has said about letter case. Unlike a package's own rule, it still holds after
    /// a later layer sets `compare`.
    pub ignore_case: Option<bool>,
    /// Whether the problem asks for plain builds and cold starts.
    pub is_cold: bool,
}

impl TaskDefinition {
    /// Returns the kind of task that these fields describe. Call this only after every layer of
    /// settings has been applied.
    pub fn kind(&self) -> TaskKind<&Source> {
        TaskKind::new(&self.rules, self.checker.as_ref(), self.interactor.as_ref())
    }

    /// Returns a solution with the user's language and the problem's overrides attached, ready to
    /// be built.
    pub fn apply_overrides(&self, solution: &Source) -> Source {
        let solution = self.in_named_language(solution);
        match &self.overrides {
            Some(overrides) => solution.with_overrides(overrides),
            None => solution,
        }
    }

    /// Returns a solution with only the user's language or dialect attached. That takes effect if
    /// the solution is of the same family. In an output-only task, a folder or an archive is marked
    /// as one of outputs.
    pub fn in_named_language(&self, solution: &Source) -> Source {
        if let Source::Path(location) = solution
            && self.rules.is_output_only
            && location.may_hold_outputs()
        {
            let mut location = location.clone();
            location.language = Some(OUTPUTS.into());
            return Source::Path(location);
        }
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
///
/// Its serialised form is [frozen](crate#frozen-forms).
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TaskRules {
    /// Where the solution reads its input.
    pub input: Stream,
    /// Where the solution writes its output.
    pub output: Stream,
    /// Whether test files are taken byte for byte, with their BOMs and CRLFs.
    pub raw: bool,
    /// How the checker and the interactor are called.
    pub protocol: Protocol,
    /// Whether the verdict is read from a testlib checker's message, whatever its exit code.
    /// Partial scores are then rounded down to whole points.
    #[serde(rename = "goes_by_words")]
    pub verdict_from_message: bool,
    /// The built-in checker that decides in place of each case's rule, unless the problem has a
    /// checker of its own.
    pub standard: Option<Standard>,
    /// The most times that the checker or the interactor may have a solution run on one case. It is
    /// `None` if the solution runs only once.
    #[serde(rename = "passes")]
    pub max_passes: Option<u32>,
    /// The limits of the checker and the interactor.
    pub helper_limits: HelperLimits,
    /// Texts that must stay in a case's message when a long message of the checker is shortened.
    pub phrases: Vec<String>,
    /// For each language, the factor on the time limit and the factor on the memory limit.
    pub rates: BTreeMap<String, (f64, f64)>,
    /// Whether the interactor is judge's own tester, which calls the solution's functions.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_tester: bool,
    /// Whether a solution may be a folder or an archive of outputs, in place of a program.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_output_only: bool,
    /// How many copies of the solution a manager talks to, if that is not one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub processes: Option<u32>,
    /// Which scores are the better ones, if they have no ceiling.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub objective: Option<Objective>,
}

/// The limits of the checker and the interactor. The engine chooses those that are not set.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct HelperLimits {
    /// The limit on time.
    pub time: Option<Duration>,
    /// The limit on memory, in bytes.
    pub memory: Option<u64>,
    /// The limit on output, in bytes.
    pub output: Option<u64>,
}

/// Where a solution reads its input, or writes its output.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stream {
    /// Whether it uses the standard stream, a file or either.
    #[serde(rename = "way")]
    pub mode: IoMode,
    /// The name of the file in the solution's working folder.
    pub file_name: String,
}

/// Whether a solution uses the standard streams or files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum IoMode {
    /// The solution may use either. The input is offered both ways, and the output file counts if
    /// the solution made it.
    #[default]
    Auto,
    /// The solution must use the standard stream.
    Stdio,
    /// The solution must use the file.
    File,
}

impl TaskRules {
    /// The most copies of a solution that a manager may talk to.
    pub const MAX_PROCESSES: u32 = 16;

    /// Returns whether the jury's score counts as it is, and not as a part of a maximum.
    pub fn has_no_ceiling(&self) -> bool {
        self.objective.is_some() || self.protocol == Protocol::Atcoder
    }

    /// Names the input file `STEM.in` and the output file `STEM.out`.
    pub fn name_files(&mut self, stem: &str) {
        self.input.file_name = format!("{stem}.in");
        self.output.file_name = format!("{stem}.out");
    }
}
