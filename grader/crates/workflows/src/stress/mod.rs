//! Finds an input that breaks a solution, and makes it small.
//!
//! `setup` loads the problem and builds its programs, and `search` runs them. `shrink` decides
//! which `edits` to try on the input, which it reads as a `document` of some `shape`.

mod document;
mod edits;
pub(crate) mod search;
pub(crate) mod setup;
mod shape;
mod shrink;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::os::Canonical;
use judge_base::output;
use judge_base::text::{self, FromStart};
use judge_base::units::{Size, Time};
use judge_engine::build::{BuildOutcome, Builder};
use judge_engine::{Engine, Input, PreparedProblem};
use judge_model::problem::{Case, CaseSettings, Problem, Settings};
use judge_model::report::{CaseResult, Command, Counterexample, Report, SolutionResult};
use judge_model::verdict::Verdict;

use crate::add::{AddOptions, Addition};
use crate::{Session, solutions};
use search::{FailingInput, Generator, Search};

/// The score of a solution on which no input fails.
const FULL_SCORE: f64 = 100.0;

/// What [`stress`] tests. A program or a size that is `None` is taken from the problem.
#[derive(Clone, Default)]
pub struct StressOptions {
    /// The name or path of the problem. The default is the one that the solution belongs to, if any.
    pub problem: Option<String>,
    /// The path or name of the solution to break.
    pub solution: String,
    /// The path or name of the solution that gives the right answers.
    pub reference: Option<String>,
    /// The program that prints an input.
    pub generator: Option<PathBuf>,
    /// The generator's arguments as a shell would read them, with `{seed}` and `{size}` to fill in.
    pub generator_arguments: Option<String>,
    /// The program that accepts valid inputs. Without one, the input is not edited.
    pub validator: Option<PathBuf>,
    /// The largest value of `{size}`.
    pub max_size: Option<u64>,
    /// How long to search, and then how long to shrink.
    pub budget: Duration,
    /// The seed of an earlier search to repeat. The default is a random one.
    pub seed: Option<u64>,
    /// The name, folder or pattern of cases. With one, there is no search, and the first of those
    /// cases that the solution fails is shrunk.
    pub case: Option<String>,
    /// The folder into which the input and its answer are written, or a source among whose tests
    /// they are added. The default is the cache.
    pub save: Option<PathBuf>,
    /// Whether the input becomes a case of the problem, or of the solution's own tests.
    pub adds_case: bool,
    /// Whether programs are built with run-time checks, and judged with relaxed limits.
    pub debug: bool,
    /// Settings that take priority over those of problem.toml and judge.toml.
    pub settings: Settings,
}

/// Searches for a failing input, shrinks it and saves it. If the session is cancelled while the
/// input shrinks, the report has the smallest one so far.
pub fn stress(session: &Session, options: &StressOptions) -> Result<Report> {
    let prepared = PreparedProblem::new(setup::load_problem(session, options)?);
    let problem = &*prepared.problem;
    let (mut folder, mut owner) = (options.save.as_deref(), None);
    if let Some(name) = folder.and_then(Path::to_str)
        && session.is_source(name, &options.settings)?
    {
        (folder, owner) = (None, Some(name));
    }
    if options.adds_case {
        owner = Some(options.problem.as_ref().unwrap_or(&options.solution));
    }
    folder.map(output::prepare_folder).transpose()?;
    let engine = session.engine(Builder {
        debug: options.debug,
        ..session.builder([problem])?
    })?;
    let solution = solutions::find_one(session, problem, &options.solution)?;
    let (helpers, built) = setup::build(session, &engine, &prepared, &solution, options)?;

    let mut result = SolutionResult {
        problem: problem.name.clone(),
        solution: solution.name.clone(),
        max_score: FULL_SCORE,
        ..SolutionResult::default()
    };
    let mut notes = Vec::new();
    let mut counterexample = None;
    match built {
        BuildOutcome::CompileError(message) => {
            result.verdict = Verdict::Ce;
            result.message = message;
        }
        BuildOutcome::Built(program) => {
            let search = Search {
                engine: &engine,
                prepared: &prepared,
                solution: program,
                reference: helpers.reference,
                validator: helpers.validator,
                generator: helpers.generator,
                seed: options
                    .seed
                    .unwrap_or_else(|| fastrand::u64(1..1_000_000_000)),
                budget: options.budget,
            };
            let found = match (&search.generator, &options.case) {
                (Some(generator), None) => find_generated(&search, generator, &mut notes)?,
                _ => find_among_cases(&search, options.case.as_slice(), &mut notes)?,
            };
            if let Some(found) = found {
                let smallest = shrink(&search, found, &mut notes)?;
                let (case, files) = save(&engine, smallest, search.seed, folder)?;
                result.verdict = case.verdict;
                result.score = case.score;
                result.cases = vec![case];
                counterexample = Some(files);
            } else {
                result.verdict = Verdict::Ac;
                result.score = FULL_SCORE;
            }
        }
    }

    let source = problem.task.apply_overrides(&solution.source);
    engine
        .builder()
        .user_paths(&source, true)
        .apply(&mut result);
    let mut report = session.report(Command::Stress, &engine, vec![result])?;
    report.notes.extend(notes);
    if counterexample.is_some() && is_beside_groups(problem, folder) {
        let warning = "the case was saved in no group; move it into a group's folder";
        report.warnings.push(warning.into());
    }
    if let (Some(found), Some(source)) = (&mut counterexample, owner) {
        add_to_tests(session, source, found, &options.settings)?;
    }
    report.counterexample = counterexample;
    Ok(report)
}

/// Adds a counterexample to a problem or to the tests of a source, as `judge add` would, and makes it
/// name the files there.
pub(crate) fn add_to_tests(
    session: &Session,
    source: &str,
    found: &mut Counterexample,
    settings: &Settings,
) -> Result<()> {
    let options = AddOptions {
        tests: source.to_owned(),
        has_answer: true,
        offered_name: Path::new(&found.input)
            .file_stem()
            .and_then(|it| it.to_str())
            .map(String::from),
        settings: settings.clone(),
        ..AddOptions::default()
    };
    let (input, answer) = (File::open(&found.input)?, File::open(&found.answer)?);
    let added = Addition::open(session, &options)?.add(&input, Some(&answer))?;
    let mut paths = added.files.iter().map(text::slashed);
    found.input = paths.next().unwrap_or_default();
    found.answer = paths.next().unwrap_or_else(|| found.input.clone());
    Ok(())
}

/// Returns whether `folder` is the data folder of a problem whose cases belong in groups.
fn is_beside_groups(problem: &Problem, folder: Option<&Path>) -> bool {
    let canonical = |folder: Option<&Path>| folder?.canonical().ok();
    let Some(folder) = canonical(folder) else {
        return false;
    };
    let data_folder = canonical(problem.generator_settings.data_folder.as_deref());
    problem.scoring.groups.len() > 1 && data_folder == Some(folder)
}

/// Tries generated inputs until one fails or the time is up.
fn find_generated(
    search: &Search<'_>,
    generator: &Generator,
    notes: &mut Vec<String>,
) -> Result<Option<FailingInput>> {
    let started = Instant::now();
    let (tried, found) = search.find(generator)?;
    let pace = format!(
        "{} in {} ({:.0} a second)",
        text::count(tried, "input"),
        Time(started.elapsed()),
        tried as f64 / started.elapsed().as_secs_f64()
    );
    let seed = search.seed;
    notes.push(
        match found.as_ref().and_then(|found| found.origin.as_ref()) {
            Some(origin) => format!(
                "found after {pace}, from the generator's arguments `{}`; --seed {seed} repeats it",
                shell_words::join(&origin.arguments),
            ),
            None => format!("tried {pace}; --seed {seed} repeats it"),
        },
    );
    notes.extend(search.check_seeding(generator)?.map(String::from));
    Ok(found)
}

/// Returns the first of the problem's cases that matches a pattern and fails.
fn find_among_cases(
    search: &Search<'_>,
    patterns: &[String],
    notes: &mut Vec<String>,
) -> Result<Option<FailingInput>> {
    let problem = &search.prepared.problem;
    let mut selected = vec![Problem::clone(problem)];
    Problem::select(&mut selected, patterns)?;
    let cases = &selected[0].cases;
    let found = search.engine.first(0..cases.len(), |worker, index| {
        let case = &cases[index];
        let file = fs_err::File::open(&case.input).map_err(Error::input)?;
        let input = Input::of_file(worker, file.file(), problem.task.rules.raw)?;
        search
            .try_input(worker, input.under(Some(case.clone().into())))
            .map_err(|error| error.context(&case.name))
    })?;
    let Some((index, found)) = found else {
        let chosen = text::count(cases.len(), "chosen case");
        notes.push(format!(
            "it passes the {chosen}, so there is nothing to shrink"
        ));
        return Ok(None);
    };
    notes.push(format!("started from {}", cases[index].name));
    Ok(Some(found))
}

/// Shrinks a failing input, and notes how far that got.
fn shrink(
    search: &Search<'_>,
    found: FailingInput,
    notes: &mut Vec<String>,
) -> Result<FailingInput> {
    let size_before = Size(found.result.input_bytes);
    let started = Instant::now();
    let (smallest, is_finished) = search.shrink(found)?;
    let (size, time) = (Size(smallest.result.input_bytes), Time(started.elapsed()));
    let mut note = match size.0 < size_before.0 {
        true => format!("shrunk from {size_before} to {size} in {time}"),
        false => format!("no shorter input than {size} was found in {time}"),
    };
    if !is_finished {
        note += "; it was cut short, and more time may get further";
    }
    notes.push(note);
    if let Some(case) = &smallest.input.case
        && has_own_settings(case, &search.prepared.problem)
    {
        notes.push(format!(
            "it was judged with the limits, arguments and files of {}, which are not saved with it",
            case.name
        ));
    }
    if search.validator.is_none() {
        let note = "there is no validator, so only smaller generator sizes were tried; with --validator the input itself is edited";
        notes.push(note.into());
    }
    Ok(smallest)
}

/// Returns whether a case is judged differently from a new case of the problem, apart from its
/// score.
fn has_own_settings(case: &Case, problem: &Problem) -> bool {
    let settings = CaseSettings {
        max_score: problem.settings.max_score,
        ..case.settings.clone()
    };
    settings != problem.settings || !case.attachments.is_empty()
}

/// Writes the input and its answer into `folder`, or else into the cache. Their name is a hash of
/// their content, so that they never replace another case.
pub(crate) fn save(
    engine: &Engine,
    found: FailingInput,
    seed: u64,
    folder: Option<&Path>,
) -> Result<(CaseResult, Counterexample)> {
    let digest = Digest::of(&[
        Digest::of_reader(FromStart::new(found.input.file()))?,
        Digest::of_reader(FromStart::new(&found.answer))?,
    ])?;
    let name = format!("stress-{}", &digest.to_string()[..8]);
    let input_name = format!("{name}.in");
    let answer_name = format!("{name}.out");
    let write = |folder: &Path| {
        output::copy(&found.answer, &folder.join(&answer_name))?;
        output::copy(found.input.file(), &folder.join(&input_name))
    };
    let folder = match folder {
        Some(folder) => {
            write(folder)?;
            std::path::absolute(folder)?
        }
        None => {
            let cache = &engine.builder().cache;
            cache.find_or_make("counterexample", &digest, write)?.path
        }
    };
    let files = Counterexample {
        input: text::slashed(folder.join(input_name)),
        answer: text::slashed(folder.join(answer_name)),
        seed,
    };
    Ok((
        CaseResult {
            name,
            ..found.result
        },
        files,
    ))
}
