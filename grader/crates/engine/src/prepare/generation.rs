//! Makes the tests that a package describes but does not hold. They are kept in the cache.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_model::problem::{Generation, GeneratorRun, Problem};
use judge_model::program::{Role, Source};

use crate::build::Program;
use crate::judging::data;
use crate::{Engine, Event, Input, PreparedProblem, WorkerThread};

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
    /// Makes the tests unless the cache has them, and points the problem's cases at them.
    pub(super) fn generate_tests(
        &self,
        problem: &mut Problem,
        generation: &Generation,
    ) -> Result<()> {
        let prepared = PreparedProblem::new(problem.clone());
        let key = self.generation_key(problem, generation)?;
        let entry = self.builder().cache.find_or_make("tests", &key, |folder| {
            self.write_tests(&prepared, generation, folder)
        })?;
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
        problem.hidden.files.extend(files.cloned());
        problem.hidden.hide_folder(&entry.path);
        problem.preparation.entries.push(Arc::new(entry));
        Ok(())
    }

    /// A hash of all that decides the generated files.
    fn generation_key(&self, problem: &Problem, generation: &Generation) -> Result<Digest> {
        let Generation {
            generators,
            runs,
            validators,
            validator_arguments,
            solution,
            unanswered,
        } = generation;
        let sources = generators
            .iter()
            .chain(validators)
            .chain(solution)
            .chain(&problem.task.interactor);
        let programs: Vec<Digest> = sources
            .map(|source| self.builder().bundle(source)?.digest())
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
            runs,
            inputs,
            validator_arguments,
            unanswered,
            &problem.task.rules,
        ))
    }

    /// Writes the inputs into `folder`, validates them, and then writes the answers that are
    /// missing.
    fn write_tests(
        &self,
        prepared: &PreparedProblem,
        generation: &Generation,
        folder: &Path,
    ) -> Result<()> {
        let with_role = |role: Role, sources: &'_ [Source]| {
            Vec::from_iter(sources.iter().map(|source| (role, source.clone())))
        };
        let sources = [
            with_role(Role::Generator, &generation.generators),
            with_role(Role::Validator, &generation.validators),
            with_role(Role::MainSolution, generation.solution.as_slice()),
        ];
        let programs = self.map(&sources.concat(), |worker, (role, source)| {
            worker.build_helper(*role, source)
        })?;
        let (generators, rest) = programs.split_at(generation.generators.len());
        let (validators, solution) = rest.split_at(generation.validators.len());
        self.tell(Event::Doing(&format!(
            "generating the tests of {}",
            prepared.problem.name
        )));

        self.map(&generation.runs, |worker, run| {
            let first = run
                .cases
                .first()
                .map(|(case, _)| &prepared.problem.cases[*case].name);
            worker
                .run_generator(prepared, &generators[run.generator], run, folder)
                .map_err(|error| {
                    error.context(format!("test {}", first.cloned().unwrap_or_default()))
                })
        })?;
        self.map(
            &Vec::from_iter(0..prepared.problem.cases.len()),
            |worker, &index| {
                let case = &prepared.problem.cases[index];
                let is_generated = generation.generated().any(|made| made == index);
                let path = if is_generated {
                    folder.join(input_name(index))
                } else {
                    case.input.clone()
                };
                let input = Input::of_file(
                    worker,
                    fs_err::File::open(path)?.file(),
                    prepared.problem.task.rules.raw,
                )?;
                let finish = || {
                    for validator in validators {
                        if let Some(reason) = worker.validate_with(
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
                            &worker.answer(prepared, solution, &input)?,
                            &folder.join(answer_name(index)),
                        ),
                        None => Ok(()),
                    }
                };
                finish().map_err(|error| error.context(format!("test {}", case.name)))
            },
        )?;
        Ok(())
    }
}

impl WorkerThread<'_> {
    /// Runs a generator once, and stores the inputs that this run is for.
    fn run_generator(
        &self,
        prepared: &PreparedProblem,
        generator: &Arc<Program>,
        run: &GeneratorRun,
        folder: &Path,
    ) -> Result<()> {
        self.generate_into(generator, &run.arguments, |stdout, scratch| {
            for (case, names) in &run.cases {
                let file = match names.first() {
                    None => stdout.try_clone()?,
                    Some(first) => (names.iter().find_map(|name| scratch.open(name.as_ref())))
                        .ok_or_else(|| {
                            Error::judge(format!("the generator wrote no file `{first}`"))
                        })?,
                };
                let input = Input::of_file(self, &file, prepared.problem.task.rules.raw)?;
                store(input.file(), &folder.join(input_name(*case)))?;
            }
            Ok(())
        })
    }
}
