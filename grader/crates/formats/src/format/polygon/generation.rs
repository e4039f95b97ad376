//! Plans how to make the inputs and answers that a Polygon package does not hold. The engine
//! carries out the plan.

use std::collections::BTreeMap;

use judge_base::error::Result;
use judge_model::problem::{Generation, GeneratorRun, Problem, Validation};

use super::programs::Programs;
use super::xml::Element;
use crate::error::LoadCause;

/// Collects the files that must be made, while the tests are read.
pub struct GenerationPlanner<'a> {
    programs: &'a Programs<'a>,
    generation: Generation,
    /// For each case, the arguments of the validators.
    validator_arguments: Vec<Vec<String>>,
    /// The index of each generator in the plan, by name.
    generators: BTreeMap<String, usize>,
    /// The index of each run in the plan, by the words of its command.
    runs: BTreeMap<Vec<String>, usize>,
}

impl<'a> GenerationPlanner<'a> {
    /// A planner with nothing to make yet.
    pub fn new(programs: &'a Programs<'a>) -> Self {
        Self {
            programs,
            generation: Generation::default(),
            validator_arguments: Vec::new(),
            generators: BTreeMap::new(),
            runs: BTreeMap::new(),
        }
    }

    /// Plans to make an input with the command of its `<test>`. Tests with the same command share
    /// one run.
    ///
    /// `case` is the index of the case, and `number` is the number of the test.
    pub fn add_input(&mut self, test: Element<'_>, case: usize, number: usize) -> Result<()> {
        let words = shell_words::split(test.attribute("cmd")?)
            .map_err(|error| test.error(format!("`cmd` has a {error}")))?;
        let (name, arguments) = words
            .split_first()
            .ok_or_else(|| test.error("`cmd` names no generator"))?;
        let Generation {
            generators, runs, ..
        } = &mut self.generation;
        if !self.generators.contains_key(name) {
            self.generators.insert(name.clone(), generators.len());
            generators.push(self.programs.generator(name, test)?);
        }
        let generator = self.generators[name];
        // A generator that writes files may name each for its test's number, with or without zeros
        // before it.
        let file_names = match test.get("from-file") {
            Some(file) => vec![
                file.to_owned(),
                format!("{number}"),
                format!("0{number}"),
                format!("00{number}"),
            ],
            None => Vec::new(),
        };
        let index = *self.runs.entry(words.clone()).or_insert(runs.len());
        match runs.get_mut(index) {
            Some(run) => run.cases.push((case, file_names)),
            None => runs.push(GeneratorRun {
                generator,
                arguments: arguments.to_vec(),
                cases: vec![(case, file_names)],
            }),
        }
        Ok(())
    }

    /// Plans to make the answer of the case with this index, by running the main solution.
    pub fn add_answer(&mut self, case: usize) {
        self.generation.unanswered.push(case);
    }

    /// Records the arguments that the validators get for the next case. Call it once for every
    /// case, in order.
    pub fn add_validator_arguments(&mut self, arguments: Vec<String>) {
        self.validator_arguments.push(arguments);
    }

    /// Gives the plan to the problem, unless there is nothing to make. An error blames `testset`.
    pub fn finish(self, testset: Element<'_>, problem: &mut Problem) -> Result<()> {
        let mut generation = self.generation;
        if generation.runs.is_empty() && generation.unanswered.is_empty() {
            return Ok(());
        }
        if !generation.unanswered.is_empty() {
            let Some(reference) = &problem.reference else {
                let message =
                    "some tests have no answer, and no solution is tagged `main` to make them";
                return Err(testset.error_with_cause(LoadCause::Missing, message).into());
            };
            generation.solution = Some(problem.task.apply_overrides(reference));
        }
        generation.validators = self.programs.validators()?;
        for (case, arguments) in self.validator_arguments.iter().enumerate() {
            let runs = (0..generation.validators.len()).map(|validator| Validation {
                case,
                validator,
                arguments: arguments.clone(),
            });
            generation.validations.extend(runs);
        }
        problem.preparation.generation = Some(generation);
        Ok(())
    }
}
