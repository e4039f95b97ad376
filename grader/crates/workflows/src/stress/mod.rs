//! Finds an input that breaks a solution, and makes it small.

mod document;
mod edits;
mod shape;
mod shrink;

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use judge_base::cache::Digest;
use judge_base::error::{Error, ErrorKind, Result};
use judge_base::text::{FromStart, read_start};
use judge_engine::build::Program;
use judge_engine::{Engine, Event, Input, PreparedProblem, WorkerThread};
use judge_model::problem::Case;
use judge_model::report::CaseResult;
use judge_model::verdict::Verdict;

/// Inputs to try at each smaller size, where a find cannot be edited.
const TRIES_A_SIZE: usize = 100;
/// A larger input is not edited: each step would take too long.
const LARGEST_EDITED: usize = 16 << 20;

pub struct Stress<'a> {
    pub engine: &'a Engine,
    pub prepared: &'a PreparedProblem,
    pub solution: Arc<Program>,
    /// An interactive problem needs none.
    pub reference: Option<Arc<Program>>,
    pub validator: Option<Arc<Program>>,
    pub generator: Option<Generator>,
    pub seed: u64,
    /// For the search, and again for shrinking.
    pub budget: Duration,
}

pub struct Generator {
    pub program: Arc<Program>,
    pub arguments: Vec<String>,
    pub largest_size: u64,
}

pub struct Find {
    pub input: Input,
    pub answer: File,
    pub result: CaseResult,
    /// The generator's size and arguments, unless it was edited or given.
    pub origin: Option<(u64, Vec<String>)>,
}

/// The size for the input of this number. Most faults show on small inputs, if only on a few of them, so most stay
/// small; one in sixteen reaches ever further towards the largest.
fn size_of(number: usize, largest: u64) -> u64 {
    let (mut random, number) = (fastrand::Rng::with_seed(number as u64), number as u64);
    let small = (1 + number / 8).min(12 + number / 100).min(40).min(largest);
    if number % 16 == 15 && number > 128 {
        let reach = (small as f64 * (number as f64 / 128.0).min(64.0).exp2()).min(largest as f64);
        return (reach.powf(0.5 + 0.6 * random.f64()) as u64).clamp(1, reach as u64);
    }
    random.u64(small.div_ceil(3)..=small)
}

impl Stress<'_> {
    /// Returns how many inputs were tried, and the first of them that fails.
    pub fn search(&self, generator: &Generator) -> Result<(usize, Option<Find>)> {
        let (started, tried) = (Instant::now(), AtomicUsize::new(0));
        let mut next = 0;
        loop {
            let found = self.engine.first(next..usize::MAX, |worker, number| {
                if started.elapsed() >= self.budget && number > 0 {
                    return Ok(Some(None));
                }
                let count = tried.fetch_add(1, Ordering::Relaxed) + 1;
                self.engine
                    .tell(Event::Doing(&format!("searching: {count} inputs")));
                Ok(self
                    .try_generated(
                        worker,
                        generator,
                        size_of(number, generator.largest_size),
                        number,
                        None,
                    )?
                    .map(Some))
            })?;
            match found {
                Some((number, Some(find))) if self.is_confirmed(&find)? => {
                    return Ok((number + 1, Some(find)));
                }
                Some((number, Some(_))) => next = number + 1,
                _ => return Ok((tried.into_inner(), None)),
            }
        }
    }

    /// A time-out counts only if it happens again with the other jobs at rest.
    fn is_confirmed(&self, find: &Find) -> Result<bool> {
        let again = |worker: &WorkerThread<'_>| {
            worker.try_case(self.prepared, &self.solution, &find.input, &find.answer)
        };
        Ok(
            find.result.verdict != Verdict::Tle
                || self.engine.alone(again)?.verdict == Verdict::Tle,
        )
    }

    fn arguments(&self, generator: &Generator, size: u64, number: usize) -> Vec<String> {
        // Small enough for a generator that reads it as an `int`.
        let seed = (self.seed % (1 << 31) + number as u64) % (1 << 31);
        let fill = |word: &String| {
            word.replace("{size}", &size.to_string())
                .replace("{seed}", &seed.to_string())
        };
        generator.arguments.iter().map(fill).collect()
    }

    /// What is wrong with a generator that does not follow its seed.
    pub fn doubt(&self, generator: &Generator) -> Result<Option<&'static str>> {
        const SIZE: u64 = 4;
        let digests = self.engine.map(&[0, 0, 1, 2, 3, 4], |worker, &number| {
            let input = worker.generate(
                self.prepared,
                &generator.program,
                &self.arguments(generator, SIZE.min(generator.largest_size), number),
            );
            Ok(input
                .and_then(|input| Digest::of_reader(FromStart::new(input.file())))
                .ok())
        })?;
        Ok(match &digests[..] {
            all if all.contains(&None) => None,
            [first, again, ..] if first != again => Some(
                "the generator prints other inputs for the same arguments, so --seed cannot repeat a run",
            ),
            [first, others @ ..] if others.iter().all(|other| other == first) => {
                Some("the generator printed the same input for five seeds; does it use its seed?")
            }
            _ => None,
        })
    }

    fn try_generated(
        &self,
        worker: &WorkerThread<'_>,
        generator: &Generator,
        size: u64,
        number: usize,
        case: Option<&Arc<Case>>,
    ) -> Result<Option<Find>> {
        let arguments = self.arguments(generator, size, number);
        let attempt = || {
            let input = worker
                .generate(self.prepared, &generator.program, &arguments)?
                .under(case.cloned());
            let outcome = self
                .answer(worker, &input)
                .and_then(|answer| Ok((self.failure(worker, &input, &answer)?, answer)));
            // Validating only what goes wrong saves a quarter of the time.
            if !matches!(outcome, Ok((None, _)))
                && let Some(fault) = self.fault_in(worker, &input)?
            {
                return Err(Error::judge(format!(
                    "the generator made an invalid input: {fault}"
                )));
            }
            let (failure, answer) = outcome?;
            Ok(failure.map(|result| Find {
                input,
                answer,
                result,
                origin: Some((size, arguments.clone())),
            }))
        };
        attempt().map_err(|error: Error| {
            match error.kind {
                ErrorKind::Judge if size > 1 => error.help(format!(
                    "if size {size} is too much for it, lower --max-size"
                )),
                ErrorKind::Judge => error.help(
                    "--generator-args, or `stress` in problem.toml, sets the generator's arguments",
                ),
                _ => error,
            }
            .context(format!(
                "with the generator's arguments `{}`",
                shell_words::join(&arguments)
            ))
        })
    }

    fn fault_in(&self, worker: &WorkerThread<'_>, input: &Input) -> Result<Option<String>> {
        Ok(self
            .validator
            .as_ref()
            .map(|validator| worker.validate(validator, input, None))
            .transpose()?
            .flatten())
    }

    fn answer(&self, worker: &WorkerThread<'_>, input: &Input) -> Result<File> {
        self.reference.as_ref().map_or_else(
            || worker.empty_file(),
            |reference| worker.answer(self.prepared, reference, input),
        )
    }

    fn failure(
        &self,
        worker: &WorkerThread<'_>,
        input: &Input,
        answer: &File,
    ) -> Result<Option<CaseResult>> {
        let result = worker.try_case(self.prepared, &self.solution, input, answer)?;
        match result.verdict {
            Verdict::Je => Err(Error::judge(result.message)),
            Verdict::Ac => Ok(None),
            _ => self
                .ensure_answerable(worker, input, answer)
                .map(|()| Some(result)),
        }
    }

    /// An input on which a checker refuses even the reference says nothing against the solution.
    fn ensure_answerable(
        &self,
        worker: &WorkerThread<'_>,
        input: &Input,
        answer: &File,
    ) -> Result<()> {
        let Some(reference) = self
            .reference
            .as_ref()
            .filter(|_| self.prepared.problem.task.kind().checker().is_some())
        else {
            return Ok(());
        };
        let result = worker.try_case(self.prepared, reference, input, answer)?;
        if matches!(result.verdict, Verdict::Wa | Verdict::Je) {
            return Err(Error::judge(format!(
                "the checker does not accept the reference: {}",
                result.message
            )));
        }
        Ok(())
    }

    /// Tries an input that was not generated.
    pub fn try_input(&self, worker: &WorkerThread<'_>, input: Input) -> Result<Option<Find>> {
        if let Some(fault) = self.fault_in(worker, &input)? {
            return Err(Error::input(format!("the input is invalid: {fault}")));
        }
        let answer = self.answer(worker, &input)?;
        Ok(self.failure(worker, &input, &answer)?.map(|result| Find {
            input,
            answer,
            result,
            origin: None,
        }))
    }

    /// A smaller input with the same verdict, and whether there was time to finish. An interrupt loses no progress.
    pub fn shrink(&self, mut find: Find) -> Result<(Find, bool)> {
        let deadline = Instant::now() + self.budget;
        let (bytes, size) = read_start(find.input.file(), LARGEST_EDITED)?;
        let outcome = match (&self.validator, &self.generator) {
            (Some(_), _) if size <= LARGEST_EDITED as u64 => self.edit(&mut find, &bytes, deadline),
            (_, Some(generator)) => self.regenerate(generator, &mut find, deadline),
            _ => Ok(()),
        };
        match outcome {
            Err(error) if error.kind != ErrorKind::Cancelled => Err(error),
            _ => Ok((find, outcome.is_ok() && Instant::now() < deadline)),
        }
    }

    fn edit(&self, best: &mut Find, bytes: &[u8], deadline: Instant) -> Result<()> {
        let (verdict, mut best_bytes) = (best.result.verdict, bytes.to_vec());
        let case = best.input.case.clone();
        let mut oracle = |count: usize, candidate: &(dyn Fn(usize) -> Option<Vec<u8>> + Sync)| {
            let found = self.engine.first(0..count, |worker, index| {
                let Some(bytes) = (Instant::now() < deadline)
                    .then(|| candidate(index))
                    .flatten()
                else {
                    return Ok(None);
                };
                match self.try_input(worker, Input::of_bytes(worker, &bytes)?.under(case.clone())) {
                    // An input that the validator or the reference refuses is no step forward.
                    Err(error) if matches!(error.kind, ErrorKind::Input | ErrorKind::Judge) => {
                        Ok(None)
                    }
                    tried => Ok(tried?
                        .filter(|find| find.result.verdict == verdict)
                        .map(|find| (find, bytes))),
                }
            })?;
            let Some((index, (find, bytes))) = found else {
                return Ok(None);
            };
            if document::is_simpler(&bytes, &best_bytes) {
                self.engine.tell(Event::Doing(&format!(
                    "shrinking: {} bytes; Ctrl-C shows it as it is",
                    bytes.len()
                )));
                (*best, best_bytes) = (find, bytes);
            }
            Ok(Some(index))
        };
        shrink::shrink(bytes, &mut oracle, &|| Instant::now() < deadline)
    }

    /// Without a validator an edited input may be nonsense, so only smaller generated ones are tried.
    fn regenerate(&self, generator: &Generator, best: &mut Find, deadline: Instant) -> Result<()> {
        let (verdict, bytes) = (best.result.verdict, best.result.input_bytes);
        let beyond = best
            .origin
            .as_ref()
            .map_or(generator.largest_size.saturating_add(1), |origin| origin.0);
        let sizes = std::iter::successors(Some(1u64), |size| size.checked_add(1 + size / 8));
        let sizes: Vec<u64> = sizes.take_while(|size| *size < beyond).collect();
        let found = self
            .engine
            .first(0..sizes.len() * TRIES_A_SIZE, |worker, number| {
                let size = sizes[number / TRIES_A_SIZE];
                self.engine.tell(Event::Doing(&format!(
                    "found {bytes} bytes, trying size {size}; Ctrl-C shows it as it is"
                )));
                let tried = (Instant::now() < deadline)
                    .then(|| {
                        self.try_generated(
                            worker,
                            generator,
                            size,
                            number + (1 << 30),
                            best.input.case.as_ref(),
                        )
                    })
                    .transpose()?;
                Ok(tried.flatten().filter(|other| {
                    other.result.verdict == verdict && other.result.input_bytes < bytes
                }))
            })?;
        if let Some((_, smaller)) = found
            && self.is_confirmed(&smaller)?
        {
            *best = smaller;
        }
        Ok(())
    }
}
