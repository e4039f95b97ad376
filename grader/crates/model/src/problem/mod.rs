//! The one model of a problem that every format loads into. After loading, no code knows which
//! format a problem came from.

mod case;
mod discovery;
mod expected;
mod generators;
mod objective;
mod outputs;
mod preparation;
mod protocol;
mod scoring;
mod selection;
mod settings;
mod shortfall;
mod task;
mod task_kind;

use std::path::{Path, PathBuf};

use judge_base::text;
use judge_base::units::MIB;

use crate::isolation::HiddenPaths;
use crate::program::Source;
use crate::verdict::Verdict;

pub use case::{Attachment, Case, CaseSettings, CheckerScoring, Limits};
pub use discovery::{Discovery, DiscoveryRun};
pub use expected::{Expected, Requirement, Scope};
pub use generators::{CaseLine, GeneratorSettings};
pub use objective::Objective;
pub use outputs::OutputName;
pub use preparation::{
    Appraisal, Generation, GeneratorRun, Obstacle, Preparation, SourceTree, TestHashes, Timing,
    Validation,
};
pub use protocol::Protocol;
pub use scoring::{CaseScore, Group, ScoreAggregation, Scoring, VerdictAggregation};
pub use settings::Settings;
pub use task::{HelperLimits, IoMode, Stream, TaskDefinition, TaskRules};
pub use task_kind::{OutputCheck, TaskKind};

/// The name of a problem's reference solution.
pub const REFERENCE: &str = "reference";

/// A set of test cases, with all that is needed to judge a solution on them.
#[derive(Clone, Debug, Default)]
pub struct Problem {
    /// The short name that reports show.
    pub name: String,
    /// The full title, if the problem has one.
    pub title: Option<String>,
    /// The canonical path of the folder that holds its settings, or else its tests.
    pub folder: PathBuf,
    /// The text that names this problem on a command line.
    pub address: String,
    /// The cases to judge, in order.
    pub cases: Vec<Case>,
    /// The names of the cases that are left out, by [`Self::select`] or because they have no
    /// answer.
    pub unselected: Vec<String>,
    /// The groups of the cases, and how their scores add up.
    pub scoring: Scoring,
    /// The settings for a case that is made later, such as by a generator.
    pub settings: CaseSettings,
    /// How a solution is run, and what decides whether its output is right.
    pub task: TaskDefinition,
    /// How new inputs are made and checked.
    pub generator_settings: GeneratorSettings,
    /// The solution that is trusted to write answers.
    pub reference: Option<Source>,
    /// The solutions that come with the problem.
    pub shipped: Vec<ShippedSolution>,
    /// The work that the engine must do before it can judge the problem.
    pub preparation: Preparation,
    /// The problem's files, which solutions must not read.
    pub hidden: HiddenPaths,
    /// Messages for the user about doubtful things that were found while loading.
    pub warnings: Vec<String>,
}

/// A solution that comes with a problem.
#[derive(Clone, Debug)]
pub struct ShippedSolution {
    /// Its name in the problem, such as `wrong_answer/greedy.py`.
    pub name: String,
    /// Where its code is.
    pub source: Source,
    /// The result that it is meant to get.
    pub expected: Expected,
}

impl Problem {
    /// Returns a problem with default settings and no cases yet, all of whose files lie in
    /// `folder`.
    pub fn new(name: &str, folder: &Path) -> Self {
        let mut problem = Self {
            name: name.to_owned(),
            address: text::slashed(folder),
            folder: folder.to_owned(),
            ..Self::default()
        };
        problem.task.rules.name_files(name);
        problem.hidden.hide_folder(folder);
        problem
    }

    /// Adds a case after all others, and hides its files from every program.
    pub fn add_case(&mut self, case: Case) {
        let hidden = &mut self.hidden.files;
        hidden.insert(case.input.clone());
        hidden.extend(case.answer.clone());
        for attachment in &case.attachments {
            hidden.insert(attachment.path.clone());
        }
        self.cases.push(case);
    }

    /// Returns whether a case has an answer, or needs none.
    pub fn can_judge(&self, case: &Case) -> bool {
        case.answer.is_some() || !self.task.kind().requires_answers()
    }

    /// Returns the settings of every case, and then those for cases that are made later.
    pub fn all_case_settings(&mut self) -> impl Iterator<Item = &mut CaseSettings> {
        self.cases
            .iter_mut()
            .map(|case| &mut case.settings)
            .chain([&mut self.settings])
    }

    /// Returns the names of all cases, including those that are not selected.
    pub fn case_names(&self) -> impl Iterator<Item = &str> {
        self.cases
            .iter()
            .map(|case| &case.name)
            .chain(&self.unselected)
            .map(String::as_str)
    }

    /// Raises the time and memory limits for `--debug`. Sanitizers make a program several times
    /// slower, and they hold on to memory that it has freed.
    pub fn relax_limits(&mut self) {
        for settings in self.all_case_settings() {
            settings.limits.time *= 10;
            settings.limits.memory = settings.limits.memory * 3 + 512 * MIB;
        }
    }

    /// Returns the score of each case for a solution that passes them all.
    pub fn best_scores(&self) -> impl Iterator<Item = CaseScore> {
        self.cases.iter().map(|case| CaseScore {
            group: case.group,
            verdict: Verdict::Ac,
            score: case.settings.max_score,
        })
    }
}
