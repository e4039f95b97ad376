//! Makes the cases and the groups of a sinolpack from the names of its inputs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_base::text;
use judge_model::problem::{Case, Generation, Group, Problem, ScoreAggregation, Validation};
use judge_model::program::Source;

use super::config::{Config, ContestType};
use super::labels::{self, Labels};
use crate::error::{LoadCause, LoadError};
use crate::shared::files::{entries, file_name};
use crate::shared::package::Package;
use crate::shared::scoring::{MAX_GROUPS, make_names_unique, score_as_whole};

/// The group of the samples, which gives no points.
const SAMPLES: u32 = 0;
/// The most cases that the dependencies of groups may give a problem.
const MAX_CASES: usize = 200_000;

/// What follows the task's id in the name of a test.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct TestId {
    /// The number at its start. A test such as `1ocen` is a sample all the same.
    pub group: u32,
    /// The whole of it, such as `1a`.
    pub name: String,
}

impl TestId {
    /// Reads a file name such as `abc1a.in`.
    pub fn of(file_name: &str, task: &str, extension: &str) -> Option<Self> {
        let name = file_name.strip_prefix(task)?.strip_suffix(extension)?;
        let suffix = name.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = name.strip_suffix(suffix)?.parse().ok()?;
        let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        suffix.chars().all(is_allowed).then(|| Self {
            group: if suffix.contains("ocen") {
                SAMPLES
            } else {
                number
            },
            name: name.to_owned(),
        })
    }
}

/// The files in the folder `in` or `out`, whose name is also their extension.
pub fn stored(
    package: &Package<'_>,
    task: &str,
    folder: &str,
    warnings: &mut Vec<String>,
) -> Result<BTreeMap<TestId, PathBuf>> {
    let extension = format!(".{folder}");
    let mut files = BTreeMap::new();
    let mut misnamed = Vec::new();
    for path in package.entries(folder)? {
        let name = file_name(&path);
        if let Some(test) = TestId::of(&name, task, &extension) {
            files.insert(test, package.file(&path)?);
        } else if name.ends_with(&extension) {
            misnamed.push(text::path(&path));
        }
    }
    if !misnamed.is_empty() {
        let listed = text::list(&misnamed, 5);
        warnings.push(format!(
            "not named as in {task}1a{extension}, so left out: {listed}"
        ));
    }
    Ok(files)
}

/// All that is needed to add the cases, once it is known which inputs there are.
pub struct Tests {
    /// The task's id.
    pub id: String,
    /// The stored inputs.
    pub inputs: BTreeMap<TestId, PathBuf>,
    /// The stored answers.
    pub answers: BTreeMap<TestId, PathBuf>,
    /// The program `inwer`.
    pub validator: Option<Source>,
    /// The limits and the points.
    pub config: Config,
    /// The results that the shipped solutions must get.
    pub labels: Labels,
}

impl Tests {
    /// Adds the cases. An input in the folder `generated` replaces a stored one of its name.
    pub fn add(&self, problem: &mut Problem, generated: Option<&Path>) -> Result<()> {
        let mut inputs = self.inputs.clone();
        for folder in generated
            .iter()
            .flat_map(|it| [it.to_path_buf(), it.join("in")])
        {
            for path in entries(&folder)? {
                inputs.extend(TestId::of(&file_name(&path), &self.id, ".in").map(|id| (id, path)));
            }
        }
        let mut groups: BTreeMap<u32, Vec<Case>> = BTreeMap::new();
        for (test, input) in inputs {
            let mut settings = problem.settings.clone();
            settings.limits = self.config.limits(&test);
            groups.entry(test.group).or_default().push(Case {
                input,
                answer: self.answers.get(&test).cloned(),
                is_sample: test.group == SAMPLES,
                name: test.name,
                settings,
                ..Case::default()
            });
        }
        if groups.is_empty() {
            let fault = format!(
                "has no test such as in/{}1a.in, and generates none",
                self.id
            );
            return Err(LoadError::about(LoadCause::Missing, &problem.folder, fault).into());
        }
        self.add_groups(&groups, problem)?;
        make_names_unique(problem);
        if self.config.contest_type == ContestType::Icpc {
            score_as_whole(problem);
        }
        labels::apply(&self.labels, self.config.contest_type, problem);
        self.add_generation(problem)
    }

    /// Adds each group with its own cases, and then those of the groups that it depends on.
    fn add_groups(&self, groups: &BTreeMap<u32, Vec<Case>>, problem: &mut Problem) -> Result<()> {
        let scored = Vec::from_iter(groups.keys().copied().filter(|&group| group != SAMPLES));
        let points = BTreeMap::from_iter(scored.iter().zip(self.config.points(&scored)?));
        for (number, own) in groups {
            let group = problem.scoring.add(Group {
                name: labels::group_name(*number),
                aggregation: ScoreAggregation::Min,
                ..Group::default()
            });
            let mut cases = Vec::from_iter(own);
            for (needed, value) in self.config.dependencies.get(number).into_iter().flatten() {
                let missing = || value.error("names no group that has tests");
                cases.extend(groups.get(needed).ok_or_else(missing)?);
            }
            if groups.len() > MAX_GROUPS || problem.cases.len() + cases.len() > MAX_CASES {
                let message =
                    format!("a problem may have {MAX_GROUPS} groups and {MAX_CASES} cases");
                return Err(
                    LoadError::in_file(LoadCause::TooLarge, &problem.folder, message).into(),
                );
            }
            for case in cases {
                let mut case = Case {
                    group,
                    ..case.clone()
                };
                case.settings.max_score = points.get(number).copied().unwrap_or(0.0);
                problem.add_case(case);
            }
        }
        Ok(())
    }

    /// Has `inwer` check every input, and the model solution write the answers that are missing.
    fn add_generation(&self, problem: &mut Problem) -> Result<()> {
        let mut generation = Generation {
            validators: Vec::from_iter(self.validator.clone()),
            ..Generation::default()
        };
        let mut seen = BTreeSet::new();
        for (index, case) in problem.cases.iter_mut().enumerate() {
            let is_first = seen.insert(case.input.clone());
            if is_first && self.validator.is_some() {
                generation.validations.push(Validation {
                    case: index,
                    validator: 0,
                    arguments: vec![file_name(&case.input)],
                });
            }
            if case.answer.is_some() {
                continue;
            }
            let answer = problem
                .folder
                .join(format!("out/{}{}.out", self.id, case.name));
            let Some(model) = &problem.reference else {
                let fault = format!(
                    "is missing, and there is no solution prog/{}.EXT to write it",
                    self.id
                );
                return Err(LoadError::about(LoadCause::Missing, &answer, fault).into());
            };
            case.answer = Some(answer);
            if is_first {
                generation.unanswered.push(index);
                generation.solution = Some(problem.task.apply_overrides(model));
            }
        }
        if generation.solution.is_some() || self.validator.is_some() {
            problem.preparation.generation = Some(generation);
        }
        Ok(())
    }
}
