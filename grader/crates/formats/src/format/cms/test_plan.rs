//! Turns tests and subtasks, as CMS and TPS describe them, into cases and groups. It also plans how
//! to make the files that the package does not hold.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_model::problem::{
    Case, Generation, GeneratorRun, Group, Problem, ScoreAggregation, Scoring, Validation,
};
use judge_model::program::Source;

use super::programs::jury_program;
use crate::error::{LoadCause, LoadError};
use crate::shared::package::Package;
use crate::shared::scoring::MAX_GROUPS;

/// The most cases of a problem. A test counts once for each subtask that has it.
pub const MAX_CASES: usize = 100_000;

/// A generator or a validator, with its arguments.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Command {
    /// The path of the program.
    pub program: PathBuf,
    /// Its command-line arguments.
    pub arguments: Vec<String>,
}

/// One test, which may belong to several subtasks.
#[derive(Default)]
pub struct Test {
    /// The name that the format's own tools give it.
    pub name: String,
    /// The canonical path of its input. If that is generated, it is a path that no other test has.
    pub input: PathBuf,
    /// The command that writes its input, unless that is stored.
    pub generator: Option<Command>,
    /// The canonical path of its answer, if that is stored.
    pub answer: Option<PathBuf>,
    /// The commands that must accept its input. They run only if some file has to be made.
    pub validators: BTreeSet<Command>,
}

/// A set of tests that is scored together.
#[derive(Clone, Default)]
pub struct Subtask {
    /// Its name. That is empty for the only subtask of a problem that has no real ones.
    pub name: String,
    /// The points that it is worth.
    pub points: f64,
    /// The indices of its tests.
    pub tests: BTreeSet<usize>,
}

/// All that a package says about its tests.
#[derive(Default)]
pub struct TestPlan {
    /// The file that describes the tests, which errors name.
    pub file: PathBuf,
    /// Every test. One that no subtask has is not judged.
    pub tests: Vec<Test>,
    /// The subtasks, in order.
    pub subtasks: Vec<Subtask>,
    /// Whether the tests of a subtask share its points. Otherwise its worst test decides.
    pub is_summed: bool,
    /// What is put before and after every input.
    pub frame: Option<[Vec<u8>; 2]>,
}

impl TestPlan {
    /// Replaces the subtasks with an even split of `points` among all tests.
    pub fn score_evenly(&mut self, points: f64) {
        self.is_summed = true;
        self.subtasks = vec![Subtask {
            name: String::new(),
            points,
            tests: (0..self.tests.len()).collect(),
        }];
    }

    /// Adds a subtask after all others.
    pub fn add_subtask(&mut self, subtask: Subtask) -> Result<()> {
        self.subtasks.push(subtask);
        self.check_size()
    }

    /// Refuses a plan with too many subtasks or cases.
    pub fn check_size(&self) -> Result<()> {
        let cases: usize = self.subtasks.iter().map(|it| it.tests.len()).sum();
        if self.subtasks.len() <= MAX_GROUPS && cases.max(self.tests.len()) <= MAX_CASES {
            return Ok(());
        }
        let message = format!("there may be {MAX_GROUPS} subtasks, with {MAX_CASES} tests in all");
        Err(LoadError::in_file(LoadCause::TooLarge, &self.file, message).into())
    }

    /// Adds the cases and groups to a problem that has its programs and its reference already.
    pub fn add_to(self, package: &Package<'_>, problem: &mut Problem) -> Result<()> {
        self.check()?;
        // CMS shows a first subtask with no points as the samples.
        let samples = match &self.subtasks[..] {
            [first, _, ..] if first.points == 0.0 => &first.tests,
            _ => &BTreeSet::new(),
        };
        let uses_answers = problem.task.kind().uses_answers();
        let (mut test_of_case, mut answers) = (Vec::new(), BTreeMap::new());
        for subtask in self.subtasks.iter().filter(|it| !it.tests.is_empty()) {
            let (group, prefix) = match subtask.name.as_str() {
                "" => (Scoring::ROOT, String::new()),
                name => (problem.scoring.add(self.group(name)), format!("{name}/")),
            };
            let mut settings = problem.settings.clone();
            settings.max_score =
                problem.scoring.groups[group].share(subtask.points, subtask.tests.len());
            for index in &subtask.tests {
                let test = &self.tests[*index];
                // An answer that has yet to be written gets its real path from the engine.
                let unwritten = || uses_answers.then(|| test.input.with_added_extension("ans"));
                let answer = (answers.entry(&test.input))
                    .or_insert_with(|| test.answer.clone().or_else(unwritten));
                problem.add_case(Case {
                    name: format!("{prefix}{}", test.name),
                    input: test.input.clone(),
                    answer: answer.clone(),
                    is_sample: samples.contains(index),
                    group,
                    settings: settings.clone(),
                    attachments: Vec::new(),
                });
                test_of_case.push(test);
            }
        }
        problem.preparation.generation = self.generation(package, problem, &test_of_case)?;
        Ok(())
    }

    fn check(&self) -> Result<()> {
        self.check_size()?;
        let fail = |cause, message: String| Err(LoadError::in_file(cause, &self.file, message));
        let mut names = BTreeSet::new();
        if self.subtasks.iter().all(|it| it.tests.is_empty()) {
            fail(LoadCause::Missing, "there are no tests".into())?;
        }
        for subtask in &self.subtasks {
            let name = &subtask.name;
            if subtask.tests.is_empty() && subtask.points > 0.0 {
                let message = format!("the subtask `{name}` has points, but no tests");
                fail(LoadCause::Missing, message)?;
            }
            if !names.insert(name) {
                let message = format!("two subtasks are called `{name}`");
                fail(LoadCause::InvalidValue, message)?;
            }
        }
        Ok(())
    }

    fn group(&self, name: &str) -> Group {
        Group {
            name: name.to_owned(),
            aggregation: match self.is_summed {
                true => ScoreAggregation::Sum,
                false => ScoreAggregation::Min,
            },
            ..Group::default()
        }
    }

    /// Plans to make the files that are absent. Returns `None` if there are none.
    fn generation(
        &self,
        package: &Package<'_>,
        problem: &Problem,
        test_of_case: &[&Test],
    ) -> Result<Option<Generation>> {
        let mut generation = Generation {
            frame: self.frame.clone(),
            ..Generation::default()
        };
        let (mut generators, mut validators) = (Programs::default(), Programs::default());
        let (mut first_cases, mut validations) = (BTreeMap::new(), BTreeSet::new());
        for (case, test) in test_of_case.iter().enumerate() {
            let first = *first_cases.entry(&test.input).or_insert(case);
            validations.extend(test.validators.iter().map(|command| (first, command)));
            if first != case {
                continue;
            }
            if let Some(command) = &test.generator {
                generation.runs.push(GeneratorRun {
                    generator: generators.index_of(&command.program),
                    arguments: command.arguments.clone(),
                    cases: vec![(case, Vec::new())],
                });
            }
            if test.answer.is_none() && problem.task.kind().uses_answers() {
                generation.unanswered.push(case);
            }
        }
        if let Some(&case) = generation.unanswered.first() {
            let Some(reference) = &problem.reference else {
                let name = &test_of_case[case].name;
                let message =
                    format!("the test {name} has no answer, and no official solution can write it");
                return Err(LoadError::in_file(LoadCause::Missing, &self.file, message).into());
            };
            generation.solution = Some(problem.task.apply_overrides(reference));
        } else if generation.runs.is_empty() && generation.frame.is_none() {
            return Ok(None);
        }
        for (case, command) in validations {
            generation.validations.push(Validation {
                case,
                validator: validators.index_of(&command.program),
                arguments: command.arguments.clone(),
            });
        }
        generation.generators = generators.sources(package)?;
        generation.validators = validators.sources(package)?;
        Ok(Some(generation))
    }
}

/// The paths of some programs, each listed once.
#[derive(Default)]
struct Programs<'a>(Vec<&'a Path>);

impl<'a> Programs<'a> {
    fn index_of(&mut self, path: &'a Path) -> usize {
        let known = self.0.iter().position(|known| *known == path);
        known.unwrap_or_else(|| {
            self.0.push(path);
            self.0.len() - 1
        })
    }

    fn sources(&self, package: &Package<'_>) -> Result<Vec<Source>> {
        let paths = self.0.iter();
        paths.map(|path| jury_program(package, path)).collect()
    }
}
