//! Makes the tests that a package describes but does not hold. They are kept in the cache.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use judge_base::cache::{Digest, Entry};
use judge_base::error::{Error, Result};
use judge_base::text::FromStart;
use judge_model::problem::{Generation, GeneratorRun, Problem};
use judge_model::program::{Role, Source};

use super::hashes::ensure_hash;
use crate::build::Program;
use crate::judging::data::store;
use crate::{Engine, Event, Input, PreparedProblem, WorkerThread};

fn input_name(case: usize) -> String {
    format!("{}.in", case + 1)
}

fn answer_name(case: usize) -> String {
    format!("{}.ans", case + 1)
}

/// Returns, for each case, the index of the first case that has the same input.
fn first_cases(problem: &Problem) -> Vec<usize> {
    let mut by_input = HashMap::new();
    let cases = problem.cases.iter().enumerate();
    cases
        .map(|(index, case)| *by_input.entry(&case.input).or_insert(index))
        .collect()
}

/// Returns the cases whose inputs go into the cache: the generated ones, or all that get a frame.
fn rewritten(generation: &Generation, firsts: &[usize]) -> BTreeSet<usize> {
    match generation.frame {
        Some(_) => firsts.iter().copied().collect(),
        None => generation.generated().collect(),
    }
}

/// Returns an input with these bytes before and after it.
fn framed(
    worker: &WorkerThread<'_>,
    input: &File,
    [header, footer]: &[Vec<u8>; 2],
    is_raw: bool,
) -> Result<Input> {
    let mut whole = worker.empty_file()?;
    io::copy(
        &mut header.chain(FromStart::new(input)).chain(&footer[..]),
        &mut whole,
    )?;
    Input::of_file(worker, &whole, is_raw)
}

/// Gives the cases the files of the entry that holds the generated tests.
fn point_at(problem: &mut Problem, generation: &Generation, entry: Entry) {
    let firsts = first_cases(problem);
    for case in rewritten(generation, &firsts) {
        problem.cases[case].input = entry.path.join(input_name(case));
    }
    for &case in &generation.unanswered {
        problem.cases[case].answer = Some(entry.path.join(answer_name(case)));
    }
    for (case, &first) in firsts
        .iter()
        .enumerate()
        .filter(|(case, first)| case != *first)
    {
        problem.cases[case].input = problem.cases[first].input.clone();
        if generation.unanswered.contains(&first) {
            problem.cases[case].answer = problem.cases[first].answer.clone();
        }
    }
    let files = problem
        .cases
        .iter()
        .flat_map(|case| case.answer.iter().chain([&case.input]));
    problem.hidden.files.extend(files.cloned());
    problem.hidden.hide_folder(&entry.path);
    problem.preparation.entries.push(Arc::new(entry));
}

impl Engine {
    /// Makes the tests unless the cache has them, and points the problem's cases at them.
    pub(super) fn generate_tests(
        &self,
        problem: &mut Problem,
        generation: &Generation,
    ) -> Result<()> {
        let mut unchecked = problem.clone();
        // The hashes vouch for the answers, so the checker need not be built yet.
        if !problem.preparation.hashes.is_empty()
            && unchecked.task.interactor.is_none()
            && unchecked.task.rules.max_passes.is_none()
        {
            unchecked.task.checker = None;
        }
        let prepared = PreparedProblem::new(unchecked);
        let key = self.generation_key(problem, generation)?;
        let entry = self.builder().cache.find_or_make("tests", &key, |folder| {
            self.write_tests(&prepared, generation, folder)
        })?;
        point_at(problem, generation, entry);
        Ok(())
    }

    /// Points the cases of a problem at its generated tests, if the cache has them. It generates
    /// nothing, and returns whether they were there.
    pub fn find_tests(&self, problem: &mut Problem) -> Result<bool> {
        let Some(generation) = problem.preparation.generation.clone() else {
            return Ok(false);
        };
        let key = self.generation_key(problem, &generation)?;
        let Some(entry) = self.builder().cache.find("tests", &key)? else {
            return Ok(false);
        };
        point_at(problem, &generation, entry);
        problem.preparation.generation = None;
        Ok(true)
    }

    /// A hash of all that decides the generated files.
    pub(crate) fn generation_key(
        &self,
        problem: &Problem,
        generation: &Generation,
    ) -> Result<Digest> {
        let Generation {
            generators,
            runs,
            validators,
            validations,
            frame,
            solution,
            unanswered,
        } = generation;
        let has_passes = problem.task.rules.max_passes.is_some();
        let sources = generators
            .iter()
            .chain(validators)
            .chain(solution)
            .chain(&problem.task.interactor)
            // A checker gives the solution the input of its next pass.
            .chain(problem.task.checker.iter().filter(|_| has_passes));
        let programs: Vec<Digest> = sources
            .map(|source| self.builder().bundle(source)?.digest())
            .collect::<Result<_>>()?;
        let mut stored = BTreeSet::from_iter(first_cases(problem));
        for case in generation.generated() {
            stored.remove(&case);
        }
        let inputs: Vec<(usize, Digest)> = stored
            .into_iter()
            .map(|case| Ok((case, Digest::of_file(&problem.cases[case].input)?)))
            .collect::<Result<_>>()?;
        Digest::of(&(
            programs,
            runs,
            inputs,
            validations,
            frame,
            unanswered,
            &problem.task.rules,
            &problem.preparation.hashes,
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
        let generated: BTreeSet<usize> = generation.generated().collect();
        let is_raw = prepared.problem.task.rules.raw;
        let finish = |worker: &WorkerThread<'_>, index: usize| {
            let own = folder.join(input_name(index));
            let path = if generated.contains(&index) {
                &own
            } else {
                &prepared.problem.cases[index].input
            };
            let mut input = Input::of_file(worker, fs_err::File::open(path)?.file(), is_raw)?;
            if let Some(frame) = &generation.frame {
                input = framed(worker, input.file(), frame, is_raw)?;
                store(input.file(), &own)?;
            }
            let hashes = prepared.problem.preparation.hashes.get(index);
            if let Some(hashes) = hashes {
                ensure_hash("input", input.file(), &hashes.input)?;
            }
            for run in generation
                .validations
                .iter()
                .filter(|run| run.case == index)
            {
                if let Some(reason) =
                    worker.validate_with(&validators[run.validator], &input, &run.arguments)?
                {
                    return Err(Error::input(format!("the validator refuses it: {reason}")));
                }
            }
            match solution
                .first()
                .filter(|_| generation.unanswered.contains(&index))
            {
                Some(solution) => {
                    let answer = worker.answer(prepared, solution, &input)?;
                    if let Some(hashes) = hashes {
                        ensure_hash("answer", &answer, &hashes.answer)?;
                    }
                    store(&answer, &folder.join(answer_name(index)))
                }
                None => Ok(()),
            }
        };
        let tests = Vec::from_iter(BTreeSet::from_iter(first_cases(&prepared.problem)));
        self.map(&tests, |worker, &index| {
            let name = &prepared.problem.cases[index].name;
            finish(worker, index).map_err(|error| error.context(format!("test {name}")))
        })?;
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
        self.generate_into(prepared, generator, &run.arguments, |stdout, scratch| {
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
