//! Makes the tests that a package only describes, into the cache.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use super::{Engine, Input, Slot, Task, data};
use crate::cache::Digest;
use crate::error::{Error, Result};
use crate::problem::{Generation, Order, Problem};
use crate::program::{Program, Source};

fn input_name(case: usize) -> String {
    format!("{}.in", case + 1)
}

fn answer_name(case: usize) -> String {
    format!("{}.ans", case + 1)
}

fn store(content: &File, path: &Path) -> Result<()> {
    let file = fs_err::File::create(path).map_err(Error::storage)?;
    data::copy(content, file.file(), true).map_err(Error::storage)
}

impl Engine {
    pub(super) fn generate_tests(
        &self,
        problem: &mut Problem,
        generation: &Generation,
    ) -> Result<()> {
        let task = Task::new(problem.clone());
        let key = self.generation_key(problem, generation)?;
        let entry = self
            .builder
            .cache
            .find_or_make("tests", &key, |folder| self.make(&task, generation, folder))?;
        for case in generation.generated() {
            problem.cases[case].input = entry.path.join(input_name(case));
        }
        for &case in &generation.unanswered {
            problem.cases[case].answer = Some(entry.path.join(answer_name(case)));
        }
        let files = problem
            .cases
            .iter()
            .flat_map(|case| case.answer.iter().chain([&case.input]));
        problem.secrets.files.extend(files.cloned());
        problem.secrets.hide_folder(&entry.path);
        problem.preparation.entries.push(Arc::new(entry));
        Ok(())
    }

    fn generation_key(&self, problem: &Problem, generation: &Generation) -> Result<Digest> {
        let Generation {
            generators,
            orders,
            validators,
            validator_arguments,
            solution,
            unanswered,
        } = generation;
        let sources = generators
            .iter()
            .chain(validators)
            .chain(solution)
            .chain(&problem.method.interactor);
        let programs: Vec<Digest> = sources
            .map(|source| self.builder.bundle(source)?.digest())
            .collect::<Result<_>>()?;
        let written = problem
            .cases
            .iter()
            .enumerate()
            .filter(|(case, _)| generation.generated().all(|made| made != *case));
        let inputs: Vec<Digest> = written
            .map(|(_, case)| Digest::of_file(&case.input))
            .collect::<Result<_>>()?;
        Digest::of(&(
            programs,
            orders,
            inputs,
            validator_arguments,
            unanswered,
            &problem.method.procedure,
        ))
    }

    fn make(&self, task: &Task, generation: &Generation, folder: &Path) -> Result<()> {
        let with_role = |role: &'static str, sources: &'_ [Source]| {
            Vec::from_iter(sources.iter().map(|source| (role, source.clone())))
        };
        let sources = [
            with_role("generator", &generation.generators),
            with_role("validator", &generation.validators),
            with_role("main solution", generation.solution.as_slice()),
        ];
        let programs = self.map(&sources.concat(), |slot, (role, source)| {
            slot.build_helper(role, source)
        })?;
        let (generators, rest) = programs.split_at(generation.generators.len());
        let (validators, solution) = rest.split_at(generation.validators.len());
        self.tell(super::Event::Doing(&format!(
            "generating the tests of {}",
            task.problem.name
        )));

        self.map(&generation.orders, |slot, order| {
            let first = order
                .cases
                .first()
                .map(|(case, _)| &task.problem.cases[*case].name);
            slot.fulfil(task, &generators[order.generator], order, folder)
                .map_err(|error| {
                    error.about(format!("test {}", first.cloned().unwrap_or_default()))
                })
        })?;
        self.map(
            &Vec::from_iter(0..task.problem.cases.len()),
            |slot, &index| {
                let case = &task.problem.cases[index];
                let is_generated = generation.generated().any(|made| made == index);
                let path = if is_generated {
                    folder.join(input_name(index))
                } else {
                    case.input.clone()
                };
                let input = Input::of_file(
                    fs_err::File::open(path)?.file(),
                    task.problem.method.procedure.raw,
                )?;
                let finish = || {
                    for validator in validators {
                        if let Some(reason) = slot.validate_with(
                            validator,
                            &input,
                            &generation.validator_arguments[index],
                        )? {
                            return Err(Error::input(format!(
                                "the validator refuses it: {reason}"
                            )));
                        }
                    }
                    match solution
                        .first()
                        .filter(|_| generation.unanswered.contains(&index))
                    {
                        Some(solution) => store(
                            &slot.answer(task, solution, &input)?,
                            &folder.join(answer_name(index)),
                        ),
                        None => Ok(()),
                    }
                };
                finish().map_err(|error| error.about(format!("test {}", case.name)))
            },
        )?;
        Ok(())
    }
}

impl Slot<'_> {
    fn fulfil(
        &self,
        task: &Task,
        generator: &Arc<Program>,
        order: &Order,
        folder: &Path,
    ) -> Result<()> {
        self.generate_into(generator, &order.arguments, |stdout, scratch| {
            for (case, names) in &order.cases {
                let file = match names.first() {
                    None => stdout.try_clone()?,
                    Some(first) => {
                        (names.iter().find_map(|name| scratch.open(name))).ok_or_else(|| {
                            Error::judge(format!("the generator wrote no file `{first}`"))
                        })?
                    }
                };
                let input = Input::of_file(&file, task.problem.method.procedure.raw)?;
                store(input.file(), &folder.join(input_name(*case)))?;
            }
            Ok(())
        })
    }
}
