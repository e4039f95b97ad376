//! Runs a solution on generated and edited inputs, to find a failing one and then a smaller one.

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

use super::{document, shrink};

/// How many inputs are generated at each smaller size, if a failing input cannot be edited.
const TRIES_PER_SIZE: usize = 100;
/// A larger input is not edited, because each step would take too long.
const MAX_EDITED_BYTES: usize = 16 << 20;
/// Shrinking numbers its generated inputs from here, so that it does not repeat the search's seeds.
const FIRST_SHRINKING_NUMBER: usize = 1 << 30;

/// The built programs of a stress test.
pub struct Search<'a> {
    pub engine: &'a Engine,
    pub prepared: &'a PreparedProblem,
    pub solution: Arc<Program>,
    /// The program that writes the answers. Without one, every answer is empty.
    pub reference: Option<Arc<Program>>,
    pub validator: Option<Arc<Program>>,
    pub generator: Option<Generator>,
    /// The generator's seed for the first input. Each later input adds one.
    pub seed: u64,
    /// The time for the search, and again for shrinking.
    pub budget: Duration,
}

/// A program that prints an input.
#[derive(Clone)]
pub struct Generator {
    pub program: Arc<Program>,
    /// Its arguments, in which `{seed}` and `{size}` are still to be filled in.
    pub arguments: Vec<String>,
    /// The largest value of `{size}`.
    pub max_size: u64,
}

/// An input on which the solution fails.
pub struct FailingInput {
    pub input: Input,
    pub answer: File,
    pub result: CaseResult,
    /// How it was generated, unless it was edited or is one of the problem's cases.
    pub origin: Option<Origin>,
}

/// The run of the generator that made an input.
pub struct Origin {
    size: u64,
    pub arguments: Vec<String>,
}

/// Why a round of the search has ended.
enum Stop {
    Found(Box<FailingInput>),
    OutOfTime,
}

/// Chooses the size of the input with this number. Most bugs show on some small input, so most
/// sizes are small. One in sixteen is large, and those grow towards `max_size` as the search goes
/// on.
fn size_for(number: usize, max_size: u64) -> u64 {
    let number = number as u64;
    let mut random = fastrand::Rng::with_seed(number);
    let small = (1 + number / 8)
        .min(12 + number / 100)
        .min(40)
        .min(max_size);
    if number % 16 == 15 && number > 128 {
        let growth = (number as f64 / 128.0).min(64.0).exp2();
        let reach = (small as f64 * growth).min(max_size as f64);
        return (reach.powf(0.5 + 0.6 * random.f64()) as u64).clamp(1, reach as u64);
    }
    random.u64(small.div_ceil(3)..=small)
}

impl Search<'_> {
    /// Tries generated inputs. Returns how many were tried, and the first of them that fails.
    pub fn find(&self, generator: &Generator) -> Result<(usize, Option<FailingInput>)> {
        let started = Instant::now();
        let tried = AtomicUsize::new(0);
        let mut next = 0;
        loop {
            let stop = self.engine.first(next..usize::MAX, |worker, number| {
                if started.elapsed() >= self.budget && number > 0 {
                    return Ok(Some(Stop::OutOfTime));
                }
                let count = tried.fetch_add(1, Ordering::Relaxed) + 1;
                self.show(&format!("searching: {count} inputs"));
                let size = size_for(number, generator.max_size);
                let found = self.try_generated(worker, generator, size, number, None)?;
                Ok(found.map(|found| Stop::Found(Box::new(found))))
            })?;
            let Some((number, Stop::Found(found))) = stop else {
                return Ok((tried.into_inner(), None));
            };
            if self.is_confirmed(&found)? {
                return Ok((number + 1, Some(*found)));
            }
            next = number + 1;
        }
    }

    fn show(&self, activity: &str) {
        self.engine.tell(Event::Doing(activity));
    }

    /// Returns whether a failure counts. A time-out must happen again while nothing else runs.
    fn is_confirmed(&self, found: &FailingInput) -> Result<bool> {
        if found.result.verdict != Verdict::Tle {
            return Ok(true);
        }
        let again = self.engine.alone(|worker| {
            worker.try_case(self.prepared, &self.solution, &found.input, &found.answer)
        })?;
        Ok(again.verdict == Verdict::Tle)
    }

    fn arguments(&self, generator: &Generator, size: u64, number: usize) -> Vec<String> {
        // The seed is small enough for a generator that reads it as an `int`.
        let seed = (self.seed % (1 << 31) + number as u64) % (1 << 31);
        let fill = |word: &String| {
            word.replace("{size}", &size.to_string())
                .replace("{seed}", &seed.to_string())
        };
        generator.arguments.iter().map(fill).collect()
    }

    /// Returns a note if the generator's output does not depend on its seed, or not only on its
    /// seed.
    pub fn check_seeding(&self, generator: &Generator) -> Result<Option<&'static str>> {
        let size = generator.max_size.min(4);
        // The first seed is tried twice.
        let digests = self.engine.map(&[0, 0, 1, 2, 3, 4], |worker, &number| {
            let arguments = self.arguments(generator, size, number);
            let input = worker.generate(self.prepared, &generator.program, &arguments);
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

    /// Generates the input with this size and number, and judges it with the settings of `case`.
    fn try_generated(
        &self,
        worker: &WorkerThread<'_>,
        generator: &Generator,
        size: u64,
        number: usize,
        case: Option<&Arc<Case>>,
    ) -> Result<Option<FailingInput>> {
        let arguments = self.arguments(generator, size, number);
        let with_arguments = |error: Error| {
            let arguments = shell_words::join(&arguments);
            error.context(format!("with the generator's arguments `{arguments}`"))
        };
        let size_hint = match size {
            1 => "--generator-args, or `stress` in problem.toml, sets the generator's arguments"
                .into(),
            _ => format!("if size {size} is too much for it, lower --max-size"),
        };
        let input = worker
            .generate(self.prepared, &generator.program, &arguments)
            .map_err(|error| match error.kind {
                ErrorKind::Judge => with_arguments(error.help(&size_hint)),
                _ => error,
            })?
            .under(case.cloned());
        // The size may be too much for the reference or the validator, but is no excuse for a checker.
        let explained = |error: Error, hint: Option<&str>| {
            if error.kind != ErrorKind::Judge {
                return error;
            }
            let kept = self
                .keep(&input)
                .ok()
                .map(|path| format!("the input is in {path}"));
            let help = Vec::from_iter(hint.into_iter().chain(kept.as_deref()));
            with_arguments(error.help(help.join("; ")))
        };
        let outcome = match self.answer(worker, &input) {
            Ok(answer) => match self.failure(worker, &input, &answer) {
                Ok(None) => return Ok(None),
                Ok(Some(result)) => Ok((result, answer)),
                Err(error) => Err((error, None)),
            },
            Err(error) => Err((error, Some(&*size_hint))),
        };
        // Only an input on which something goes wrong is validated. That saves a quarter of the time.
        let fault = self.fault_in(worker, &input);
        if let Some(fault) = fault.map_err(|error| explained(error, Some(&size_hint)))? {
            let error = Error::judge(format!("the generator made an invalid input: {fault}"));
            return Err(explained(error, Some(&size_hint)));
        }
        let (result, answer) = outcome.map_err(|(error, hint)| explained(error, hint))?;
        Ok(Some(FailingInput {
            input,
            answer,
            result,
            origin: Some(Origin { size, arguments }),
        }))
    }

    /// Copies an input into the cache, and returns its path there.
    fn keep(&self, input: &Input) -> Result<String> {
        let path = crate::add::keep_in_cache(&self.engine.builder().cache, input.file())?;
        Ok(judge_base::text::slashed(path))
    }

    /// Returns why the validator refuses an input, if it does.
    fn fault_in(&self, worker: &WorkerThread<'_>, input: &Input) -> Result<Option<String>> {
        match &self.validator {
            Some(validator) => worker.validate(validator, input, None),
            None => Ok(None),
        }
    }

    fn answer(&self, worker: &WorkerThread<'_>, input: &Input) -> Result<File> {
        match &self.reference {
            Some(reference) => worker.answer(self.prepared, reference, input),
            None => worker.empty_file(),
        }
    }

    /// Judges the solution on an input, and returns the result if it is a failure.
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
            _ => {
                self.ensure_answerable(worker, input, answer)?;
                Ok(Some(result))
            }
        }
    }

    /// Fails if the checker refuses even the reference. Such an input says nothing about the
    /// solution.
    fn ensure_answerable(
        &self,
        worker: &WorkerThread<'_>,
        input: &Input,
        answer: &File,
    ) -> Result<()> {
        let Some(reference) = &self.reference else {
            return Ok(());
        };
        if self.prepared.problem.task.kind().checker().is_none() {
            return Ok(());
        }
        let result = worker.try_case(self.prepared, reference, input, answer)?;
        if matches!(result.verdict, Verdict::Wa | Verdict::Je) {
            return Err(Error::judge(format!(
                "the checker does not accept the reference: {}",
                result.message
            )));
        }
        Ok(())
    }

    /// Validates and judges an input that was not generated, and returns it if the solution fails.
    pub fn try_input(
        &self,
        worker: &WorkerThread<'_>,
        input: Input,
    ) -> Result<Option<FailingInput>> {
        if let Some(fault) = self.fault_in(worker, &input)? {
            return Err(Error::input(format!("the input is invalid: {fault}")));
        }
        let answer = self.answer(worker, &input)?;
        Ok(self
            .failure(worker, &input, &answer)?
            .map(|result| FailingInput {
                input,
                answer,
                result,
                origin: None,
            }))
    }

    /// Returns a smaller input with the same verdict, and whether there was time to finish. If the
    /// work is cancelled, it returns the smallest input so far.
    pub fn shrink(&self, mut found: FailingInput) -> Result<(FailingInput, bool)> {
        let deadline = Instant::now() + self.budget;
        let (bytes, size) = read_start(found.input.file(), MAX_EDITED_BYTES)?;
        let outcome = match (&self.validator, &self.generator) {
            (Some(_), _) if size <= MAX_EDITED_BYTES as u64 => {
                self.edit(&mut found, &bytes, deadline)
            }
            (_, Some(generator)) => self.regenerate(generator, &mut found, deadline),
            _ => Ok(()),
        };
        match outcome {
            Err(error) if error.kind != ErrorKind::Cancelled => Err(error),
            _ => Ok((found, outcome.is_ok() && Instant::now() < deadline)),
        }
    }

    /// Replaces `best`, whose input is `bytes`, with ever simpler edits of it that fail alike.
    fn edit(&self, best: &mut FailingInput, bytes: &[u8], deadline: Instant) -> Result<()> {
        let verdict = best.result.verdict;
        let case = best.input.case.clone();
        let mut best_bytes = bytes.to_vec();
        let mut oracle = |count: usize, candidate: &(dyn Fn(usize) -> Option<Vec<u8>> + Sync)| {
            let first = self.engine.first(0..count, |worker, index| {
                if Instant::now() >= deadline {
                    return Ok(None);
                }
                let Some(bytes) = candidate(index) else {
                    return Ok(None);
                };
                let input = Input::of_bytes(worker, &bytes)?.under(case.clone());
                match self.try_input(worker, input) {
                    Ok(Some(found)) if found.result.verdict == verdict => Ok(Some((found, bytes))),
                    Ok(_) => Ok(None),
                    // The validator or the reference refuses this edit, so the next one is tried.
                    Err(error) if matches!(error.kind, ErrorKind::Input | ErrorKind::Judge) => {
                        Ok(None)
                    }
                    Err(error) => Err(error),
                }
            })?;
            let Some((index, (found, bytes))) = first else {
                return Ok(None);
            };
            if document::is_simpler(&bytes, &best_bytes) {
                let size = bytes.len();
                self.show(&format!(
                    "shrinking: {size} bytes; Ctrl-C shows it as it is"
                ));
                *best = found;
                best_bytes = bytes;
            }
            Ok(Some(index))
        };
        shrink::shrink(bytes, &mut oracle, &|| Instant::now() < deadline)
    }

    /// Replaces `best` with a smaller generated input that fails alike. This is all that can be
    /// done without a validator, because an edited input might be nonsense.
    fn regenerate(
        &self,
        generator: &Generator,
        best: &mut FailingInput,
        deadline: Instant,
    ) -> Result<()> {
        let verdict = best.result.verdict;
        let bytes = best.result.input_bytes;
        let size_limit = match &best.origin {
            Some(origin) => origin.size,
            None => generator.max_size.saturating_add(1),
        };
        let sizes = std::iter::successors(Some(1u64), |size| size.checked_add(1 + size / 8));
        let sizes: Vec<u64> = sizes.take_while(|size| *size < size_limit).collect();
        let tries = 0..sizes.len() * TRIES_PER_SIZE;
        let first = self.engine.first(tries, |worker, index| {
            let size = sizes[index / TRIES_PER_SIZE];
            self.show(&format!(
                "found {bytes} bytes, trying size {size}; Ctrl-C shows it as it is"
            ));
            if Instant::now() >= deadline {
                return Ok(None);
            }
            let number = FIRST_SHRINKING_NUMBER + index;
            let case = best.input.case.as_ref();
            let found = self.try_generated(worker, generator, size, number, case)?;
            Ok(found.filter(|it| it.result.verdict == verdict && it.result.input_bytes < bytes))
        })?;
        if let Some((_, smaller)) = first
            && self.is_confirmed(&smaller)?
        {
            *best = smaller;
        }
        Ok(())
    }
}
