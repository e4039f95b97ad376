//! The one model that every format loads into. Nothing after loading knows where a problem came from.

mod expected;
mod generators;
mod preparation;
mod scoring;
mod settings;
mod shortfall;
mod task;
mod task_kind;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use judge_base::error::{Error, Result};
use judge_base::units::MIB;
use judge_compare::Rule;
use serde::{Deserialize, Serialize};

use crate::isolation::HiddenPaths;
use crate::program::Source;
use crate::verdict::Verdict;

pub use expected::{Expected, Requirement, Scope};
pub use generators::{CaseLine, GeneratorSettings};
pub use preparation::{Appraisal, Generation, GeneratorRun, Preparation, Timing};
pub use scoring::{CaseScore, Group, ScoreAggregation, Scoring, VerdictAggregation};
pub use settings::Settings;
pub use task::{HelperLimits, IoMode, Protocol, Stream, TaskDefinition, TaskRules};
pub use task_kind::{OutputCheck, TaskKind};

/// The name of a problem's reference solution.
pub const REFERENCE: &str = "reference";

#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub name: String,
    pub title: Option<String>,
    /// Canonical. Its settings, or else its tests, are here.
    pub folder: PathBuf,
    /// How to name it on a command line.
    pub address: String,
    pub cases: Vec<Case>,
    /// The names of the cases that are left out, by `select` or for want of an answer.
    pub unselected: Vec<String>,
    pub scoring: Scoring,
    /// The settings of a case that is made later, such as by a generator.
    pub settings: CaseSettings,
    pub task: TaskDefinition,
    pub generator_settings: GeneratorSettings,
    pub reference: Option<Source>,
    pub shipped: Vec<ShippedSolution>,
    pub preparation: Preparation,
    pub hidden: HiddenPaths,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Case {
    pub name: String,
    /// Canonical, as is `answer`.
    pub input: PathBuf,
    /// Without one, a case can be judged only by an interactor.
    pub answer: Option<PathBuf>,
    pub is_sample: bool,
    /// Its index in `Scoring::groups`.
    pub group: usize,
    pub settings: CaseSettings,
    pub attachments: Vec<Attachment>,
}

/// A file that a program finds in its working folder.
#[derive(Clone, Debug, PartialEq)]
pub struct Attachment {
    pub name: PathBuf,
    /// Canonical.
    pub path: PathBuf,
    /// It is for the checker and the interactor, not for the solution.
    pub is_secret: bool,
}

/// What may differ from case to case in how a solution is judged.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CaseSettings {
    pub limits: Limits,
    pub rule: Rule,
    /// The score of an accepted answer.
    #[serde(rename = "worth")]
    pub max_score: f64,
    pub scores: CheckerScoring,
    /// The solution's own.
    pub arguments: Vec<String>,
    pub checker_arguments: Vec<String>,
}

/// What becomes of a score that a checker gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CheckerScoring {
    /// It gives a part of the case's worth. No part at all is a wrong answer.
    #[default]
    Share,
    /// As `Share`, but a testlib checker counts in points, not in fractions.
    Points,
    /// As `Share`, but a testlib checker always counts in percent.
    Percent,
    /// As `Share`, but an answer that it accepts is never wrong.
    Bounded,
    /// It must give one, which counts as it is.
    Absolute,
    /// It may give one, which counts as it is. Otherwise an accepted case scores its worth.
    Optional,
    /// It may give one when it rejects, which counts as it is. An accepted case scores its worth.
    OnRejection,
    Ignored,
    /// Giving one is the checker's error.
    Forbidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub time: Duration,
    pub memory: u64,
    /// By default it follows the size of the answer.
    pub output: Option<u64>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(2),
            memory: 256 * MIB,
            output: None,
        }
    }
}

impl Limits {
    pub fn wall(&self) -> Duration {
        self.time * 2 + Duration::from_secs(1)
    }

    pub fn output_for(&self, answer_bytes: u64) -> u64 {
        self.output.unwrap_or((64 * MIB).max(2 * answer_bytes))
    }
}

/// A solution that comes with a problem.
#[derive(Clone, Debug)]
pub struct ShippedSolution {
    /// Such as `wrong_answer/greedy.py`.
    pub name: String,
    pub source: Source,
    pub expected: Expected,
}

impl Problem {
    /// A problem with default settings and no cases yet, all of whose files lie in `folder`.
    pub fn new(name: &str, folder: &Path) -> Self {
        let mut problem = Self {
            name: name.to_owned(),
            address: folder.display().to_string(),
            folder: folder.to_owned(),
            ..Self::default()
        };
        problem.task.rules.name_files(name);
        problem.hidden.hide_folder(folder);
        problem
    }

    /// Adds a case after all others, and hides its files from every program.
    pub fn add_case(&mut self, case: Case) {
        self.hidden
            .files
            .extend(case.answer.iter().chain([&case.input]).cloned());
        self.hidden.files.extend(
            case.attachments
                .iter()
                .map(|attachment| attachment.path.clone()),
        );
        self.cases.push(case);
    }

    /// Whether the case has an answer, or needs none.
    pub fn can_judge(&self, case: &Case) -> bool {
        case.answer.is_some() || self.task.interactor.is_some()
    }

    pub fn all_case_settings(&mut self) -> impl Iterator<Item = &mut CaseSettings> {
        self.cases
            .iter_mut()
            .map(|case| &mut case.settings)
            .chain([&mut self.settings])
    }

    /// Of all its cases, selected or not.
    pub fn case_names(&self) -> impl Iterator<Item = &str> {
        self.cases
            .iter()
            .map(|case| &case.name)
            .chain(&self.unselected)
            .map(String::as_str)
    }

    /// For `--debug`: sanitizers slow a program several times over, and keep freed memory in quarantine.
    pub fn relax_limits(&mut self) {
        for settings in self.all_case_settings() {
            settings.limits.time *= 10;
            settings.limits.memory = settings.limits.memory * 3 + 512 * MIB;
        }
    }

    /// The marks of a solution that passes everything.
    pub fn best_scores(&self) -> impl Iterator<Item = CaseScore> {
        self.cases.iter().map(|case| CaseScore {
            group: case.group,
            verdict: Verdict::Ac,
            score: case.settings.max_score,
        })
    }

    /// Keeps only the cases that some pattern names, and the problems that still have one.
    pub fn select(problems: &mut Vec<Self>, patterns: &[String]) -> Result<()> {
        if patterns.is_empty() {
            return Ok(());
        }
        let mut selected = vec![BTreeSet::new(); problems.len()];
        for pattern in patterns {
            let matched: Vec<Vec<usize>> = problems
                .iter()
                .map(|problem| problem.matching(pattern))
                .collect::<Result<_>>()?;
            if matched.iter().all(Vec::is_empty) {
                let names: Vec<&String> = problems
                    .iter()
                    .flat_map(|problem| &problem.cases)
                    .map(|case| &case.name)
                    .collect();
                return Err(
                    Error::input(format!("no case matches `{pattern}`")).suggest(pattern, &names)
                );
            }
            selected
                .iter_mut()
                .zip(matched)
                .for_each(|(selected, matched)| selected.extend(matched));
        }
        for (problem, selected) in problems.iter_mut().zip(selected) {
            let mut all = std::mem::take(&mut problem.cases);
            problem.cases = selected
                .into_iter()
                .map(|index| std::mem::take(&mut all[index]))
                .collect();
            problem.unselected.extend(
                all.into_iter()
                    .map(|case| case.name)
                    .filter(|name| !name.is_empty()),
            );
        }
        problems.retain(|problem| !problem.cases.is_empty());
        Ok(())
    }

    /// The indices of the cases that a pattern names. A case's own name is never read as a pattern.
    pub fn matching(&self, pattern: &str) -> Result<Vec<usize>> {
        if let Some(index) = self.cases.iter().position(|case| case.name == pattern) {
            return Ok(vec![index]);
        }
        // What completing a file's name gives.
        let real = Path::new(pattern).canonicalize().ok();
        if let Some(index) = self
            .cases
            .iter()
            .position(|case| case.input.ends_with(pattern) || Some(&case.input) == real.as_ref())
        {
            let is_its_own = |other: &Case| {
                !other.input.ends_with(pattern) || other.input == self.cases[index].input
            };
            if pattern.contains('.') && self.cases.iter().all(is_its_own) {
                return Ok(vec![index]);
            }
        }
        let glob = globset::Glob::new(pattern.trim_end_matches('/'))
            .map_err(Error::input)?
            .compile_matcher();
        let is_named = |case: &Case| {
            Path::new(&case.name)
                .ancestors()
                .any(|name| glob.is_match(name))
        };
        let matches = |case: &Case| is_named(case) || (pattern == "sample" && case.is_sample);
        Ok((0..self.cases.len())
            .filter(|&index| matches(&self.cases[index]))
            .collect())
    }
}
