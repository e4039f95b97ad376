//! Loads the problem of a stress test, applies the options to it, and builds its programs.

use std::path::Path;
use std::sync::Arc;

use judge_base::error::{Error, Result};
use judge_base::os;
use judge_engine::build::{BuildOutcome, Program};
use judge_engine::{Engine, PreparedProblem};
use judge_model::problem::{GeneratorSettings, Problem};
use judge_model::program::{Role, Source};

use super::StressOptions;
use super::search::Generator;
use crate::session::{ensure_interactor, only_problem};
use crate::{NamedSolution, Session, solutions};

const DEFAULT_ARGUMENTS: [&str; 2] = ["{seed}", "{size}"];
const DEFAULT_MAX_SIZE: u64 = 100;

/// The built programs that make cases.
pub struct Helpers {
    pub reference: Option<Arc<Program>>,
    pub validator: Option<Arc<Program>>,
    pub generator: Option<Generator>,
}

/// Returns the problem, with the generator and the validator that the options name.
pub fn load_problem(session: &Session, options: &StressOptions) -> Result<Problem> {
    let mut problem = match &options.problem {
        Some(name) if session.is_source(name, &options.settings)? => {
            let error = Error::input(format!("`{name}` is a source, not a problem"));
            let [solution, other] = [name, &options.solution].map(|it| os::quote(it));
            return Err(error.help(format!(
                "name the other programs with flags: judge stress {solution} --reference {other} --generator FILE"
            )));
        }
        Some(name) => {
            let problems = session.load_programs(std::slice::from_ref(name), &options.settings)?;
            only_problem(name, problems)?
        }
        None => own_problem(session, options)?,
    };
    ensure_interactor(&problem)?;
    if options.debug {
        problem.relax_limits();
    }
    apply_options(&mut problem.generator_settings, options)?;
    if problem.generator_settings.generator.is_none() && options.case.is_none() {
        let help = "give --generator FILE, a program that prints an input from the arguments SEED and SIZE";
        return Err(Error::input("there is no generator to make inputs").help(help));
    }
    Ok(problem)
}

/// Returns the problem that the solution belongs to, or else one with the default settings.
fn own_problem(session: &Session, options: &StressOptions) -> Result<Problem> {
    let solution = &options.solution;
    if options.generator.is_none() && !session.is_source(solution, &options.settings)? {
        let message = format!(
            "`{solution}` was taken for the solution, and there is no problem or generator"
        );
        let help = "write `judge stress PROBLEM SOLUTION`, or give --generator and --reference";
        return Err(Error::input(message).help(help));
    }
    session.problem_around(solution, &options.settings)
}

/// Puts the generator and the validator that the options name in place of the problem's.
pub fn apply_options(settings: &mut GeneratorSettings, options: &StressOptions) -> Result<()> {
    if let Some(generator) = &options.generator {
        settings.generator = Some(existing_source(generator)?);
        // The problem's arguments and size were meant for its own generator.
        settings.stress_arguments = None;
        settings.stress_size = None;
    }
    if let Some(validator) = &options.validator {
        settings.validator = Some(existing_source(validator)?);
    }
    if let Some(line) = &options.generator_arguments {
        let words = shell_words::split(line)
            .map_err(|error| Error::input(error).context("--generator-args"))?;
        settings.stress_arguments = Some(words);
    }
    for word in settings.stress_arguments.iter().flatten() {
        let rest = word.replace("{seed}", "").replace("{size}", "");
        if rest.contains(['{', '}']) {
            let message = format!("the generator's argument `{word}` has an unknown placeholder");
            return Err(Error::input(message).help("there are {seed} and {size}"));
        }
    }
    Ok(())
}

fn existing_source(path: &Path) -> Result<Source> {
    if !path.exists() {
        return Err(Error::no_file(path));
    }
    Ok(Source::at(path))
}

/// Builds the helpers, the checker or interactor, and then the solution.
pub fn build(
    session: &Session,
    engine: &Engine,
    prepared: &PreparedProblem,
    solution: &NamedSolution,
    options: &StressOptions,
) -> Result<(Helpers, BuildOutcome)> {
    let task = &prepared.problem.task;
    let settings = &prepared.problem.generator_settings;
    let reference = find_reference(session, &prepared.problem, options)?;
    let reference = reference.map(|reference| task.apply_overrides(&reference.source));
    let build_plan = engine
        .builder()
        .resolve(&task.apply_overrides(&solution.source))?;
    let sources = [
        (Role::Reference, reference.as_ref()),
        (Role::Validator, settings.validator.as_ref()),
        (Role::Generator, settings.generator.as_ref()),
    ];
    let mut programs = engine.build_helpers(&sources)?.into_iter();
    let helpers = Helpers {
        reference: programs.next().flatten(),
        validator: programs.next().flatten(),
        generator: programs
            .next()
            .flatten()
            .map(|program| generator(program, settings, options.max_size)),
    };
    let built = engine.on_one_worker(|worker| {
        prepared.build_jury(worker)?;
        worker.build(&solution.name, &build_plan)
    })?;
    Ok((helpers, built))
}

/// Returns a built generator with the arguments and the largest size that apply to it.
pub fn generator(
    program: Arc<Program>,
    settings: &GeneratorSettings,
    max_size: Option<u64>,
) -> Generator {
    let default_arguments = || DEFAULT_ARGUMENTS.map(String::from).to_vec();
    Generator {
        program,
        arguments: settings
            .stress_arguments
            .clone()
            .unwrap_or_else(default_arguments),
        max_size: max_size
            .or(settings.stress_size)
            .unwrap_or(DEFAULT_MAX_SIZE),
    }
}

/// Returns the solution that writes the answers, or `None` if the problem can do without answers.
fn find_reference(
    session: &Session,
    problem: &Problem,
    options: &StressOptions,
) -> Result<Option<NamedSolution>> {
    if let Some(typed) = &options.reference {
        return solutions::find(session, problem, typed).map(Some);
    }
    let kind = problem.task.kind();
    if !kind.uses_answers() {
        return Ok(None);
    }
    match solutions::reference(problem) {
        Ok(reference) => Ok(Some(reference)),
        Err(_) if !kind.requires_answers() => Ok(None),
        Err(error) => Err(error.help("give --reference FILE, such as a brute force")),
    }
}
