//! Judges the mutants of a right solution, and searches for an input that catches each one that passes.

use std::sync::Arc;
use std::time::{Duration, Instant};

use judge_base::error::{ErrorKind, Result};
use judge_base::text::{self, Excerpt, SMALL_BYTES};
use judge_engine::build::Program;
use judge_engine::{CachePolicy, Input, Job, JudgeOptions, PreparedProblem};
use judge_model::program::{Bundle, Role, Source};
use judge_model::report::{Counterexample, MutantCounts, Survivor};
use judge_model::verdict::Verdict;

use super::Auditor;
use super::mutation::{Mutant, mutants_of};
use super::trial::{self, Trial};
use crate::stress::search::{FailingInput, Search};
use crate::stress::{self, setup};
use crate::{NamedSolution, check, solutions};

/// The share of the remaining time in which mutants are judged, if there is a generator for the rest.
const JUDGING_SHARE: f64 = 0.65;
/// A mutant that needs this many times the time of the right solution counts as caught. Most such
/// mutants never end, and waiting for the whole time limit would leave no time for the others.
const SLOWDOWN: u32 = 10;
const LEAST_TIME: Duration = Duration::from_millis(100);
/// The most time that the search for one input gets, and then again its shrinking.
const MAX_SEARCH: Duration = Duration::from_secs(5);
/// The time of the first, quick search. Most inputs are found in it, and it leaves time for all.
const QUICK_SEARCH: Duration = Duration::from_millis(400);

/// The right solution that is changed.
struct Original {
    name: String,
    bundle: Arc<Bundle>,
    /// The text of its main source.
    text: String,
    mutants: Vec<Mutant>,
    /// The problem, with time limits that suit this solution.
    prepared: Arc<PreparedProblem>,
}

impl Original {
    fn mutated(&self, mutant: &Mutant) -> Source {
        let mut bundle = Bundle::clone(&self.bundle);
        bundle
            .files
            .insert(bundle.main.clone(), mutant.apply(&self.text).into());
        self.prepared
            .problem
            .task
            .apply_overrides(&Source::Bundle(bundle.into()))
    }

    fn survivor(&self, mutant: &Mutant) -> Survivor {
        let place = &mutant.places[0];
        let (before, after) = (&self.text[..place.start], &self.text[place.end..]);
        let code = [
            before.rsplit('\n').next().unwrap_or_default().trim_start(),
            &self.text[place.clone()],
            after.lines().next().unwrap_or_default().trim_end(),
        ];
        Survivor {
            line: before.matches('\n').count() + 1,
            from: code[1].to_owned(),
            to: mutant.to.clone(),
            code: code.map(str::to_owned),
            everywhere: mutant.places.len() > 1,
            input: None,
            excerpt: None,
            failure: String::new(),
            tried: 0,
        }
    }
}

impl Auditor<'_> {
    /// Returns how many mutants were tried, and those that pass every test.
    pub(super) fn hunt_survivors(
        &mut self,
        validator: Option<Arc<Program>>,
    ) -> Result<(MutantCounts, Vec<Survivor>)> {
        let Some(original) = self.original()? else {
            self.notes.push(
                "no mutants were tried, because no right solution has sources that pass every test"
                    .into(),
            );
            return Ok(Default::default());
        };
        let can_search = self.problem().generator_settings.generator.is_some();
        let options = JudgeOptions {
            fail_fast: true,
            kill_time_factor: 1.0,
            cache_policy: CachePolicy::ReadWrite,
            reruns_alone: false,
            is_bulk: true,
            ..JudgeOptions::default()
        };
        let trial = Trial {
            options,
            enough_failures: usize::MAX,
            deadline: self.after_share(if can_search { JUDGING_SHARE } else { 1.0 }),
        };
        let total = original.mutants.len();
        let jobs = original.mutants.iter().enumerate().map(|(index, mutant)| {
            let name = format!("mutant {} of {total}", index + 1);
            self.show(&format!("judging {name}"));
            let build_plan = self.engine.builder().resolve(&original.mutated(mutant))?;
            Ok(Job {
                prepared: original.prepared.clone(),
                name,
                build_plan,
            })
        });
        let mut counts = MutantCounts {
            solution: original.name.clone(),
            total,
            ..MutantCounts::default()
        };
        let mut passing = Vec::new();
        for (mutant, result) in
            original
                .mutants
                .iter()
                .zip(trial::judge(&self.engine, jobs, &trial)?)
        {
            match result.verdict {
                Verdict::Ce => counts.broken += 1,
                verdict if verdict.is_failure() => counts.killed += 1,
                _ if result.passes() => passing.push(mutant),
                _ => {}
            }
        }
        let mut survivors = Vec::from_iter(passing.iter().map(|mutant| original.survivor(mutant)));
        if can_search {
            self.search(&original, &passing, &mut survivors, validator)?;
        } else if !survivors.is_empty() {
            self.notes.push(
                "there is no generator, so no inputs were searched for; give --generator FILE"
                    .into(),
            );
        }
        survivors.sort_by_key(|survivor| (survivor.input.is_none(), survivor.line));
        Ok((counts, survivors))
    }

    /// Returns the solution that the user has named, or else the first right one whose sources pass.
    fn original(&mut self) -> Result<Option<Original>> {
        let candidates = match &self.options.reference {
            Some(typed) => vec![solutions::find_one(self.session, self.problem(), typed)?],
            None => {
                let right = check::solutions_of(self.problem())
                    .into_iter()
                    .filter(|(_, it)| it.is_right());
                let reference = self.problem().reference.as_ref().and_then(Source::path);
                let mut right = Vec::from_iter(right.map(|(solution, _)| solution));
                right.sort_by_key(|it| it.source.path() != reference);
                right
            }
        };
        for solution in candidates {
            self.show(&format!("judging {}", solution.name));
            match self.try_original(&solution) {
                Ok(Some(original)) => return Ok(Some(original)),
                Err(error)
                    if !matches!(error.kind, ErrorKind::Input | ErrorKind::MissingToolchain) =>
                {
                    return Err(error);
                }
                _ => self.notes.push(format!(
                    "{} is not changed, because its sources alone do not pass every test",
                    solution.name
                )),
            }
        }
        Ok(None)
    }

    fn try_original(&self, solution: &NamedSolution) -> Result<Option<Original>> {
        let builder = self.engine.builder();
        let bundle = solutions::sources_of(&self.engine, solution)?;
        let language = builder.languages.named(&bundle.language)?;
        let text = String::from_utf8_lossy(&bundle.files[&bundle.main]).into_owned();
        let build_plan = builder.resolve(
            &self
                .problem()
                .task
                .apply_overrides(&Source::Bundle(bundle.clone())),
        )?;
        let job = Job {
            prepared: self.prepared.clone(),
            name: solution.name.clone(),
            build_plan,
        };
        let options = JudgeOptions {
            fail_fast: true,
            cache_policy: CachePolicy::ReadWrite,
            ..JudgeOptions::default()
        };
        let result = self.engine.judge(&[job], options)?.remove(0);
        if !result.passes() {
            return Ok(None);
        }
        // Rounding keeps the limit the same from run to run, and so the mutants' results in the cache.
        let slowest = result
            .slowest()
            .map_or(0, |case| (case.cpu_ms as u64).next_power_of_two());
        let enough = (Duration::from_millis(slowest) * SLOWDOWN).max(LEAST_TIME);
        let mut cases = self.problem().cases.clone();
        cases
            .iter_mut()
            .for_each(|case| case.settings.limits.time = case.settings.limits.time.min(enough));
        let own_text = &text[..solutions::own_length(&text)];
        Ok(Some(Original {
            name: solution.name.clone(),
            mutants: mutants_of(own_text, &language),
            prepared: self.prepared.with_cases(cases),
            bundle,
            text,
        }))
    }

    /// Searches for an input for each survivor: first quickly for all, and then at length for the rest.
    fn search(
        &mut self,
        original: &Original,
        mutants: &[&Mutant],
        survivors: &mut [Survivor],
        validator: Option<Arc<Program>>,
    ) -> Result<()> {
        let (engine, prepared) = (&self.engine, &*self.prepared);
        let settings = &prepared.problem.generator_settings;
        let reference = prepared
            .problem
            .task
            .apply_overrides(&Source::Bundle(original.bundle.clone()));
        let helpers = [
            (Role::Reference, Some(&reference)),
            (Role::Generator, settings.generator.as_ref()),
        ];
        let Ok([reference, Some(generator)]) = <[_; 2]>::try_from(engine.build_helpers(&helpers)?)
        else {
            return Ok(());
        };
        let generator = setup::generator(generator, settings, None);
        let mut finds: Vec<Find> = Vec::new();
        for is_quick in [true, false] {
            let open = Vec::from_iter(
                (0..survivors.len()).filter(|&index| survivors[index].input.is_none()),
            );
            for (done, &index) in open
                .iter()
                .enumerate()
                .take_while(|_| Instant::now() < self.deadline)
            {
                let survivor = &mut survivors[index];
                self.show(&format!(
                    "searching for an input for line {}",
                    survivor.line
                ));
                let share = self.deadline.saturating_duration_since(Instant::now())
                    / (open.len() - done) as u32;
                let mut search = Search {
                    engine,
                    prepared,
                    solution: engine.on_one_worker(|worker| {
                        worker.build_helper(Role::Reference, &original.mutated(mutants[index]))
                    })?,
                    reference: reference.clone(),
                    validator: validator.clone(),
                    generator: Some(generator.clone()),
                    seed: self.options.seed.wrapping_add(survivor.tried as u64),
                    budget: share.min(if is_quick { QUICK_SEARCH } else { MAX_SEARCH }),
                };
                let outcome = self.find_for(&mut search, survivor, &mut finds);
                if let Err(error) = &outcome
                    && error.kind == ErrorKind::Judge
                {
                    self.findings
                        .push(format!("the search for inputs stopped {}", error.message));
                    return Ok(());
                }
                outcome?;
            }
        }
        Ok(())
    }

    /// Gives a survivor an input that was found before, or else searches for a new one.
    fn find_for(
        &self,
        search: &mut Search<'_>,
        survivor: &mut Survivor,
        finds: &mut Vec<Find>,
    ) -> Result<()> {
        for find in &*finds {
            let result = self.engine.on_one_worker(|worker| {
                worker.try_case(search.prepared, &search.solution, &find.input, &find.answer)
            })?;
            if result.verdict.is_failure() && result.verdict != Verdict::Je {
                find.give_to(survivor, result.verdict, &result.message);
                return Ok(());
            }
        }
        let generator = search
            .generator
            .clone()
            .expect("the search has a generator");
        let (tried, found) = search.find(&generator)?;
        survivor.tried += tried;
        let Some(found) = found else {
            return Ok(());
        };
        search.budget =
            (self.deadline.saturating_duration_since(Instant::now()) / 4).min(MAX_SEARCH);
        let (found, _) = search.shrink(found)?;
        let (verdict, message) = (found.result.verdict, found.result.message.clone());
        finds
            .push_mut(self.keep(found)?)
            .give_to(survivor, verdict, &message);
        Ok(())
    }

    /// Saves an input with its answer, in the cache or as a new case.
    fn keep(&self, found: FailingInput) -> Result<Find> {
        let (start, size) = text::read_start(found.input.file(), SMALL_BYTES + 1)?;
        let input = self
            .engine
            .on_one_worker(|worker| Input::of_file(worker, found.input.file(), true))?;
        let answer = found.answer.try_clone()?;
        let (_, mut files) = stress::save(&self.engine, found, self.options.seed, None)?;
        if self.options.adds_cases {
            stress::add_to_tests(
                self.session,
                &self.options.problem,
                &mut files,
                &self.options.settings,
            )?;
        }
        Ok(Find {
            input,
            answer,
            files,
            excerpt: Excerpt::for_screen(&start, size),
        })
    }
}

/// An input that catches at least one survivor.
struct Find {
    input: Input,
    answer: std::fs::File,
    files: Counterexample,
    excerpt: Excerpt,
}

impl Find {
    fn give_to(&self, survivor: &mut Survivor, verdict: Verdict, message: &str) {
        survivor.input = Some(self.files.input.clone());
        survivor.excerpt = Some(self.excerpt.clone());
        survivor.failure = format!("{verdict}: {message}");
    }
}
