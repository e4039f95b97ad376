//! `judge stress`.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::output;
use judge_base::text::{self, FromStart};
use judge_base::units::{Size, Time};
use judge_engine::build::{BuildOutcome, Builder};
use judge_engine::{Engine, Input, PreparedProblem};
use judge_formats::LoadMode;
use judge_model::problem::{Case, CaseSettings, Problem};
use judge_model::program::{Role, Source};
use judge_model::report::{CaseResult, Command, Counterexample, Report, SolutionResult};
use judge_model::verdict::Verdict;
use judge_workflows::stress::{self, Find, Generator};

use super::Status;
use super::flags::{ExecutionArgs, JudgingArgs};
use super::outputs::Outputs;
use super::session::Session;
use super::solutions::{self, NamedSolution};

const DEFAULT_ARGUMENTS: [&str; 2] = ["{seed}", "{size}"];
const DEFAULT_SIZE: u64 = 100;

/// Find an input that breaks a solution, and shrink it
#[derive(Args)]
#[command(
    allow_missing_positional = true,
    after_help = "\
Examples:
  judge stress walk sol.cpp --save found/
  judge stress maze sol.cpp --case large/random-1      shrink a case that it fails
  judge stress sol.cpp --generator gen.py --reference brute.py"
)]
pub struct Stress {
    /// A problem of the workspace, or a path; may be left out with --generator and --reference
    problem: Option<String>,
    /// A source file, a folder of sources, an executable, or a solution's name
    solution: String,
    /// The solution that gives the right answers [default: the problem's]
    #[arg(long, value_name = "SOLUTION")]
    reference: Option<String>,
    /// A program that prints an input [default: the problem's]
    #[arg(long, value_name = "FILE")]
    generator: Option<PathBuf>,
    /// Its arguments [default: the problem's, or "{seed} {size}"]
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    generator_args: Option<String>,
    /// A program that exits with 0 on a valid input; shrinking by editing needs one [default: the problem's]
    #[arg(long, value_name = "FILE")]
    validator: Option<PathBuf>,
    /// The largest {size} [default: the problem's, or 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_size: Option<u64>,
    /// How long to search, and then how long to shrink
    #[arg(long = "for", value_name = "TIME", default_value = "30s")]
    budget: Time,
    /// Repeat an earlier search [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Do not search; shrink the first case with this name, folder or pattern that the solution fails
    #[arg(long, value_name = "GLOB")]
    case: Option<String>,
    /// Write the input and its answer into this folder as a case
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Build with sanitizers or run-time checks, relax the limits, and show the failing line
    #[arg(long)]
    debug: bool,
    #[command(flatten)]
    judging: JudgingArgs,
    #[command(flatten)]
    execution: ExecutionArgs,
    #[command(flatten)]
    outputs: Outputs,
}

impl Stress {
    pub fn execute(&self) -> Result<Status> {
        self.outputs.prepare()?;
        self.save
            .iter()
            .try_for_each(|folder| output::prepare_folder(folder))?;
        let session = Session::open(&self.execution)?;
        let prepared = PreparedProblem::new(self.problem(&session)?);
        let engine = session.engine(Builder {
            debug: self.debug,
            ..session.builder(std::slice::from_ref(&prepared.problem))?
        })?;
        let solution = solutions::find_one(&session.workspace, &prepared.problem, &self.solution)?;
        let seed = self.seed.unwrap_or_else(|| fastrand::u64(1..1_000_000_000));
        let result = SolutionResult {
            problem: prepared.problem.name.clone(),
            solution: solution.name.clone(),
            max_score: 100.0,
            ..SolutionResult::default()
        };
        let (mut notes, mut counterexample) = (Vec::new(), None);

        let result = match self.assemble(&session, &engine, &prepared, &solution, seed)? {
            Err(message) => SolutionResult {
                verdict: Verdict::Ce,
                message,
                ..result
            },
            Ok(stress) => match self.find(&stress, &mut notes)? {
                None => SolutionResult {
                    verdict: Verdict::Ac,
                    score: 100.0,
                    ..result
                },
                Some(find) => {
                    let (case, files) =
                        self.keep(&engine, &self.shrink(&stress, find, &mut notes)?, seed)?;
                    counterexample = Some(files);
                    SolutionResult {
                        verdict: case.verdict,
                        score: case.score,
                        cases: vec![case],
                        ..result
                    }
                }
            },
        };
        let mut report = Report {
            counterexample,
            ..session.report(Command::Stress, &engine, vec![result])?
        };
        report.notes.extend(notes);
        if report.counterexample.is_some() && self.saves_beside_groups(&prepared.problem) {
            report
                .warnings
                .push("the case was saved in no group; move it into a group's folder".into());
        }
        let status = session.deliver(&self.outputs, &report, &|_, _| None)?;
        engine.cancel_token().check().map(|()| status)
    }

    fn saves_beside_groups(&self, problem: &Problem) -> bool {
        let real = |folder: &Option<PathBuf>| folder.as_ref()?.canonicalize().ok();
        problem.scoring.groups.len() > 1
            && real(&self.save)
                .is_some_and(|save| real(&problem.generator_settings.data_folder) == Some(save))
    }

    fn problem(&self, session: &Session) -> Result<Problem> {
        let mut problem = match &self.problem {
            Some(name) => Session::only(
                name,
                session.load_as(
                    LoadMode::Programs,
                    std::slice::from_ref(name),
                    &self.judging,
                )?,
            )?,
            None if self.generator.is_none() => {
                return Err(Error::input(format!(
                    "`{}` was taken for the solution, and there is no problem or generator",
                    self.solution
                ))
                .help(
                    "write `judge stress PROBLEM SOLUTION`, or give --generator and --reference",
                ));
            }
            None => {
                let stem = Path::new(&self.solution)
                    .file_stem()
                    .unwrap_or_default()
                    .to_string_lossy();
                let mut problem = Problem::new(&stem, &std::env::current_dir()?);
                problem.hidden = Default::default();
                [&session.workspace.defaults, &self.judging.settings()]
                    .into_iter()
                    .try_for_each(|settings| settings.apply_to(&mut problem))?;
                problem
            }
        };
        let existing = |path: &PathBuf| {
            let missing = || {
                Error::input(format!("there is no file {}", path.display())).suggest_beside(path)
            };
            path.exists().then(|| Source::at(path)).ok_or_else(missing)
        };
        if self.debug {
            problem.relax_limits();
        }
        let generator_settings = &mut problem.generator_settings;
        if let Some(generator) = &self.generator {
            (
                generator_settings.generator,
                generator_settings.stress_arguments,
                generator_settings.stress_size,
            ) = (Some(existing(generator)?), None, None);
        }
        generator_settings.validator = self
            .validator
            .as_ref()
            .map(existing)
            .transpose()?
            .or(generator_settings.validator.take());
        if let Some(words) = &self.generator_args {
            generator_settings.stress_arguments = Some(
                shell_words::split(words)
                    .map_err(|error| Error::input(error).context("--generator-args"))?,
            );
        }
        let is_misspelt = |word: &&String| {
            word.replace("{seed}", "")
                .replace("{size}", "")
                .contains(['{', '}'])
        };
        if let Some(word) = generator_settings
            .stress_arguments
            .iter()
            .flatten()
            .find(is_misspelt)
        {
            return Err(Error::input(format!(
                "the generator's argument `{word}` has an unknown placeholder"
            ))
            .help("there are {seed} and {size}"));
        }
        if generator_settings.generator.is_none() && self.case.is_none() {
            return Err(Error::input("there is no generator to make inputs")
                .help("give --generator FILE, a program that prints an input from the arguments SEED and SIZE"));
        }
        Ok(problem)
    }

    /// Builds all the programs. The inner error is the solution's compile error.
    fn assemble<'a>(
        &self,
        session: &Session,
        engine: &'a Engine,
        prepared: &'a PreparedProblem,
        solution: &NamedSolution,
        seed: u64,
    ) -> Result<Result<stress::Stress<'a>, String>> {
        let (problem, generator_settings) =
            (&prepared.problem, &prepared.problem.generator_settings);
        let reference = match &self.reference {
            Some(typed) => Some(solutions::find(&session.workspace, problem, typed)?),
            None if !problem.task.kind().uses_answers() => None,
            None if !problem.task.kind().requires_answers() => solutions::reference(problem).ok(),
            None => Some(
                solutions::reference(problem)
                    .map_err(|error| error.help("give --reference FILE, such as a brute force"))?,
            ),
        };
        let build_plan = engine
            .builder()
            .resolve(&problem.task.apply_overrides(&solution.source))?;
        let reference = reference.map(|named| problem.task.apply_overrides(&named.source));
        let helpers = [
            (Role::Reference, reference.as_ref()),
            (Role::Validator, generator_settings.validator.as_ref()),
            (Role::Generator, generator_settings.generator.as_ref()),
        ];
        let mut helpers = engine.build_helpers(&helpers)?.into_iter();
        let [reference, validator, generator] = std::array::from_fn(|_| helpers.next().flatten());
        let generator = generator.map(|program| Generator {
            program,
            arguments: generator_settings
                .stress_arguments
                .clone()
                .unwrap_or_else(|| DEFAULT_ARGUMENTS.map(String::from).to_vec()),
            largest_size: self
                .max_size
                .or(generator_settings.stress_size)
                .unwrap_or(DEFAULT_SIZE),
        });
        let built = engine.on_one_worker(|worker| {
            prepared
                .build_jury(worker)
                .and_then(|_| worker.build(&solution.name, &build_plan))
        })?;
        let solution = match built {
            BuildOutcome::Built(program) => program,
            BuildOutcome::CompileError(message) => return Ok(Err(message)),
        };
        Ok(Ok(stress::Stress {
            engine,
            prepared,
            solution,
            reference,
            validator,
            generator,
            seed,
            budget: self.budget.0,
        }))
    }

    fn find(&self, stress: &stress::Stress<'_>, notes: &mut Vec<String>) -> Result<Option<Find>> {
        let problem = &stress.prepared.problem;
        if let Some(generator) = stress.generator.as_ref().filter(|_| self.case.is_none()) {
            let started = Instant::now();
            let (tried, find) = stress.search(generator)?;
            let pace = format!(
                "{} in {} ({:.0} a second)",
                text::count(tried, "input"),
                Time(started.elapsed()),
                tried as f64 / started.elapsed().as_secs_f64()
            );
            notes.push(match find.as_ref().and_then(|find| find.origin.as_ref()) {
                Some((_, arguments)) => format!(
                    "found after {pace}, from the generator's arguments `{}`; --seed {} repeats it",
                    shell_words::join(arguments),
                    stress.seed
                ),
                None => format!("tried {pace}; --seed {} repeats it", stress.seed),
            });
            notes.extend(stress.doubt(generator)?.map(String::from));
            return Ok(find);
        }
        let mut selected = vec![Problem::clone(problem)];
        Problem::select(&mut selected, self.case.as_slice())?;
        let cases = &selected[0].cases;
        let found = stress.engine.first(0..cases.len(), |worker, index| {
            let file = fs_err::File::open(&cases[index].input).map_err(Error::input)?;
            let input = Input::of_file(worker, file.file(), problem.task.rules.raw)?;
            stress
                .try_input(worker, input.under(Some(cases[index].clone().into())))
                .map_err(|error| error.context(&cases[index].name))
        })?;
        notes.push(found.as_ref().map_or_else(
            || {
                format!(
                    "it passes the {}, so there is nothing to shrink",
                    text::count(cases.len(), "chosen case")
                )
            },
            |(index, _)| format!("started from {}", cases[*index].name),
        ));
        Ok(found.map(|(_, find)| find))
    }

    fn shrink(
        &self,
        stress: &stress::Stress<'_>,
        find: Find,
        notes: &mut Vec<String>,
    ) -> Result<Find> {
        let (before, started) = (find.result.input_bytes, Instant::now());
        let (find, is_finished) = stress.shrink(find)?;
        let unfinished = if is_finished {
            ""
        } else {
            "; it was cut short, and more time may get further"
        };
        notes.push(format!(
            "shrunk from {} to {} in {}{unfinished}",
            Size(before),
            Size(find.result.input_bytes),
            Time(started.elapsed())
        ));
        let own_terms = |case: &Case| {
            let settings = &stress.prepared.problem.settings;
            CaseSettings {
                max_score: settings.max_score,
                ..case.settings.clone()
            } != *settings
                || !case.attachments.is_empty()
        };
        if let Some(case) = find.input.case.as_deref().filter(|case| own_terms(case)) {
            notes.push(format!(
                "it was judged with the limits, arguments and files of {}, which are not saved with it",
                case.name
            ));
        }
        if stress.validator.is_none() {
            notes.push("there is no validator, so only smaller generator sizes were tried; with --validator the input itself is edited".into());
        }
        Ok(find)
    }

    /// Writes the case under a name that follows its content, so that it never replaces another.
    fn keep(
        &self,
        engine: &Engine,
        find: &Find,
        seed: u64,
    ) -> Result<(CaseResult, Counterexample)> {
        let digest = Digest::of(&[
            Digest::of_reader(FromStart::new(find.input.file()))?,
            Digest::of_reader(FromStart::new(&find.answer))?,
        ])?;
        let name = format!("stress-{}", &digest.to_string()[..8]);
        let write = |folder: &Path| {
            let copy = |file: &File, end| {
                output::write(&folder.join(format!("{name}.{end}")), |out| {
                    io::copy(&mut FromStart::new(file), out).map(drop)
                })
            };
            copy(&find.answer, "out").and_then(|()| copy(find.input.file(), "in"))
        };
        let folder = match &self.save {
            Some(folder) => write(folder).map(|()| std::path::absolute(folder))??,
            None => {
                engine
                    .builder()
                    .cache
                    .find_or_make("counterexample", &digest, write)?
                    .path
            }
        };
        let [input, answer] =
            ["in", "out"].map(|end| folder.join(format!("{name}.{end}")).display().to_string());
        Ok((
            CaseResult {
                name,
                ..find.result.clone()
            },
            Counterexample {
                input,
                answer,
                seed,
            },
        ))
    }
}
