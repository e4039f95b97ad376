//! Writes problems in the format of another judge.

use std::path::PathBuf;
use std::sync::Arc;

use judge_base::error::{Error, ErrorKind, Result};
use judge_base::os;
use judge_engine::{CachePolicy, Engine, JudgeOptions, PreparedProblem};
use judge_formats::export::{Parcel, Program, Solution, Tree};
use judge_model::problem::{IoMode, Problem};
use judge_model::program::{Bundle, Source};
use judge_model::report::SolutionResult;
use judge_model::verdict::Verdict;

pub use judge_formats::export::Target;

use crate::generate;
use crate::plan::Plan;
use crate::{LoadOptions, NamedSolution, Session, check, solutions};

/// What [`export`] writes.
pub struct ExportOptions {
    /// The names or paths of the problems.
    pub problems: Vec<String>,
    /// The format.
    pub target: Target,
    /// The folder or the zip archive to write. A folder holds several problems by their names.
    pub out: PathBuf,
    /// The settings and the choice of cases.
    pub load: LoadOptions,
}

/// What has been written.
pub struct Exported {
    /// The folders and archives.
    pub paths: Vec<PathBuf>,
    /// What they lack, or what the user must still do.
    pub warnings: Vec<String>,
}

/// Writes the problems. If one of them cannot be expressed, or a path is taken, it writes nothing.
pub fn export(session: &Session, options: &ExportOptions) -> Result<Exported> {
    let ExportOptions { target, out, .. } = options;
    if *target == Target::Gradescope && os::SYSTEM != os::System::Linux {
        let message = "an autograder holds judge's own executable, and Gradescope runs Linux";
        return Err(Error::input(message).help("export it with judge on Linux, or in WSL2"));
    }
    let problems = session.load(&options.problems, &options.load)?;
    let engine = session.engine(session.builder(&problems)?)?;
    let mut warnings = Vec::new();
    let mut parcels = Vec::new();
    for problem in problems {
        parcels.push(pack(&engine, problem, *target, &mut warnings)?);
    }
    let mut trees = Vec::new();
    for parcel in &parcels {
        trees.push((parcel, target.files(parcel, &mut warnings)?));
    }
    let parts: Vec<(PathBuf, Tree)> = if *target == Target::Gradescope {
        vec![(
            out.clone(),
            Target::autograder(trees, &os::own_executable()?),
        )]
    } else if trees.len() == 1 {
        vec![(out.clone(), trees.remove(0).1)]
    } else if Tree::is_archive(out) {
        let mut whole = Tree::default();
        trees
            .into_iter()
            .for_each(|(parcel, tree)| whole.nest(&parcel.problem.name, tree));
        vec![(out.clone(), whole)]
    } else {
        let extension = if *target == Target::Domjudge {
            ".zip"
        } else {
            ""
        };
        let path = |parcel: &Parcel| out.join(format!("{}{extension}", parcel.problem.name));
        trees
            .into_iter()
            .map(|(parcel, tree)| (path(parcel), tree))
            .collect()
    };
    for (path, _) in &parts {
        Tree::ensure_replaceable(path, session.cache())?;
    }
    for (path, tree) in &parts {
        engine.cancel_token().check()?;
        tree.save(path, session.cache())?;
    }
    let paths = Vec::from_iter(parts.into_iter().map(|(path, _)| path));
    if matches!(target, Target::Domjudge | Target::Gradescope) && !Tree::is_archive(&paths[0]) {
        warnings.push("only a zip archive can be uploaded: let --out end in .zip".into());
    }
    Ok(Exported { paths, warnings })
}

/// Reads the sources of all of a problem's programs.
fn pack(
    engine: &Engine,
    problem: Problem,
    target: Target,
    warnings: &mut Vec<String>,
) -> Result<Parcel> {
    let builder = engine.builder();
    let program = |bundle: Arc<Bundle>| Program {
        language: builder.languages.named(&bundle.language).ok(),
        bundle,
    };
    let read = |source: &Source| builder.bundle(source).map(program);
    let name = problem.name.clone();
    warnings.extend(generate::staleness(&problem, builder));
    let mut failures = Vec::new();
    // A program that judging can do without is left out if this machine cannot read it.
    let mut optional = |what: &str, outcome: Result<Program>| match outcome {
        Err(error) if matches!(error.kind, ErrorKind::Input | ErrorKind::MissingToolchain) => {
            warnings.push(format!("{name}: {what} is left out: {}", error.message));
            Ok(None)
        }
        outcome => outcome.map(Some),
    };
    let prepared = PreparedProblem::new(problem.clone());
    let mut shipped = check::solutions_of(&problem);
    let reference = problem.reference.as_ref().and_then(Source::path);
    shipped.sort_by_key(|(solution, _)| solution.source.path() != reference);
    let mut solutions = Vec::new();
    for (solution, expected) in shipped {
        let named = NamedSolution {
            source: problem.task.in_named_language(&solution.source),
            ..solution.clone()
        };
        let Some(sources) = optional(
            &solution.name,
            solutions::sources_of(engine, &named).map(program),
        )?
        else {
            continue;
        };
        // Other judges label a solution with one verdict. If this label allows several, judging tells which.
        let verdict = match expected.only_verdict() {
            Some(verdict) => verdict,
            None => judge(engine, &prepared, &solution, true)?.verdict,
        };
        if matches!(verdict, Verdict::Skip | Verdict::Je) {
            optional(
                &solution.name,
                Err(Error::input("its verdict cannot be found on this machine")),
            )?;
            continue;
        }
        if expected.is_right() {
            let result = judge(engine, &prepared, &solution, true)?;
            if result.verdict.is_failure() {
                let (solution, summary) = (&solution.name, result.failure_summary());
                failures.push(format!(
                    "{name}: {solution} is shipped as right, but gets {summary}"
                ));
            }
        }
        let keeps_both_ways = matches!(target, Target::Judge | Target::Gradescope);
        if !keeps_both_ways && needs_files(engine, &prepared, &solution, &sources.bundle)? {
            let reason = "it uses named files, and the export has only the standard streams";
            optional(&solution.name, Err(Error::input(reason)))?;
            continue;
        }
        solutions.push(Solution {
            name: solution.name,
            program: sources,
            verdict,
            expected,
        });
    }
    let settings = &problem.generator_settings;
    let mut validators = Vec::new();
    for source in settings
        .validator
        .iter()
        .chain(&settings.package_validators)
    {
        validators.extend(optional("a validator", read(source))?);
    }
    let generator = match &settings.generator {
        Some(source) => optional("the generator", read(source))?,
        None => None,
    };
    warnings.append(&mut failures);
    Ok(Parcel {
        checker: problem.task.checker.as_ref().map(read).transpose()?,
        interactor: problem.task.interactor.as_ref().map(read).transpose()?,
        generator,
        validators,
        solutions,
        problem,
    })
}

/// Judges one solution. It gets SKIP if its toolchain is missing.
fn judge(
    engine: &Engine,
    prepared: &Arc<PreparedProblem>,
    solution: &NamedSolution,
    fail_fast: bool,
) -> Result<SolutionResult> {
    let mut plan = Plan {
        skips_missing: true,
        ..Plan::default()
    };
    plan.add(prepared, solution.clone(), None);
    let options = JudgeOptions {
        fail_fast,
        cache_policy: CachePolicy::ReadWrite,
        ..JudgeOptions::default()
    };
    Ok(plan.judge(engine, options)?.remove(0))
}

/// Returns whether a solution depends on named files that the problem only offers. Other judges have
/// either files or streams. Many sources name a file that they can do without, so those are judged.
fn needs_files(
    engine: &Engine,
    prepared: &Arc<PreparedProblem>,
    solution: &NamedSolution,
    sources: &Bundle,
) -> Result<bool> {
    let mut without_files = Problem::clone(&prepared.problem);
    let rules = &mut without_files.task.rules;
    let mut names_a_file = false;
    for stream in [&mut rules.input, &mut rules.output] {
        if stream.mode == IoMode::Auto {
            stream.mode = IoMode::Stdio;
            // A source may join the name from parts, so the extension is enough.
            let name = &stream.file_name;
            let end = &name[name.rfind('.').unwrap_or(0)..];
            let ends_a_string = |code: &str| {
                ['"', '\'', '`']
                    .iter()
                    .any(|quote| code.contains(&format!("{end}{quote}")))
            };
            names_a_file |= sources
                .files
                .values()
                .any(|bytes| ends_a_string(&String::from_utf8_lossy(bytes)));
        }
    }
    if !names_a_file {
        return Ok(false);
    }
    let verdicts = |prepared: &Arc<PreparedProblem>| -> Result<Vec<Verdict>> {
        let result = judge(engine, prepared, solution, false)?;
        Ok(Vec::from_iter(result.cases.iter().map(|case| case.verdict)))
    };
    // With no toolchain there are no verdicts, and the name alone decides.
    let with_files = verdicts(prepared)?;
    Ok(with_files.is_empty() || with_files != verdicts(&PreparedProblem::new(without_files))?)
}
