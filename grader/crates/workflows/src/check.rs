//! Checks that every solution that a problem ships gets its expected verdict.

use std::sync::Arc;

use judge_base::error::{Error, ErrorKind, Result};
use judge_base::text;
use judge_engine::{Engine, JudgeOptions, PreparedProblem};
use judge_model::problem::{Expected, Problem};
use judge_model::report::Command;
use judge_model::verdict::Verdict;

use crate::gate::against::OldRevision;
use crate::gate::{AgainstOptions, GateOptions, warnings};
use crate::plan::{self, JudgedSolution, Plan};
use crate::{Judgement, LoadOptions, NamedSolution, Session, generate, solutions};

/// What [`check`] checks.
#[derive(Clone, Default)]
pub struct CheckOptions {
    /// The names or paths of the problems. If there are none, every problem is checked.
    pub problems: Vec<String>,
    /// Whether a solution whose toolchain is missing is skipped. Otherwise it is an error.
    pub skips_missing: bool,
    /// Whether results and time limits are measured again, although the cache has them.
    pub measures_afresh: bool,
    /// Whether a solution's remaining cases are skipped after its first failure.
    pub fail_fast: bool,
    /// The settings and the choice of cases.
    pub load: LoadOptions,
    /// The shard and the baseline.
    pub gate: GateOptions,
    /// A git revision with which the solutions are compared.
    pub against: Option<AgainstOptions>,
}

/// Judges the reference and the shipped solutions of each problem, and warns of weak tests and
/// limits.
pub fn check(session: &mut Session, options: &CheckOptions) -> Result<Judgement> {
    session.measures_afresh = options.measures_afresh;
    let problems = session.load_shipped(&options.problems, &options.load)?;
    ensure_checkable(&problems, options)?;
    let engine = session.engine(session.builder(&problems)?)?;
    let stale_data: Vec<String> = problems
        .iter()
        .filter_map(|problem| generate::staleness(problem, engine.builder()))
        .collect();
    let mut plan = plan_for(problems, options)?;
    // The revision is read before anything is judged, so that a mistyped one costs no time.
    let old_revision = match &options.against {
        Some(against) => Some(OldRevision::check_out(session, against, &plan, &engine)?),
        None => None,
    };
    let judge_options = JudgeOptions {
        fail_fast: options.fail_fast,
        kill_time_factor: warnings::SLOW_MARGIN,
        cache_policy: plan::cache_policy(options.measures_afresh),
        ..JudgeOptions::default()
    };
    let mut report = plan
        .report(
            Command::Check,
            session,
            &engine,
            judge_options,
            &options.gate,
        )
        .map_err(suggest_skipping)?;
    report.warnings.extend(stale_data);
    let weaknesses = report.results.iter().flat_map(warnings::about);
    report.warnings.extend(weaknesses);
    if let Some(old_revision) = old_revision {
        let outcome = old_revision.compare(session, &plan, judge_options, &mut report);
        report.incomplete |= engine.cancel_token().tolerate(outcome)?.is_none();
    }
    let mut judgement = plan.into_judgement(report);
    for (judged, result) in judgement
        .solutions
        .iter_mut()
        .zip(&judgement.report.results)
    {
        if !result.passes() && !result.cases.is_empty() {
            make_repeatable(judged, &engine)?;
        }
    }
    Ok(judgement)
}

/// Gives a solution that has failed the paths with which the user can look at a case and repeat it.
fn make_repeatable(judged: &mut JudgedSolution, engine: &Engine) -> Result<()> {
    if judged.problem.preparation.can_wait() {
        let problem = Arc::make_mut(&mut judged.problem);
        if !engine.find_tests(problem)? {
            problem.cases.clear();
        }
    }
    // The file of a library finds its own tests, and only then gets the library's flags.
    if judged.problem.preparation.is_of_library
        && let Some(path) = judged.solution.source.path().map(text::path)
    {
        Arc::make_mut(&mut judged.problem).address.clone_from(&path);
        judged.solution.name = path;
    }
    Ok(())
}

/// The most problems for which a refusal says why they cannot be judged.
const MAX_OBSTACLES: usize = 5;

/// Fails if no solution could be judged, because such a run must not pass.
fn ensure_checkable(problems: &[Problem], options: &CheckOptions) -> Result<()> {
    if options.against.is_some() && problems.iter().any(|it| it.preparation.is_of_library) {
        return Err(
            Error::input("judge does not support --against for a library")
                .help("compare with an earlier report: --baseline FILE"),
        );
    }
    let mut lines = Vec::new();
    for problem in problems {
        let Some(obstacle) = &problem.preparation.obstacle else {
            return Ok(());
        };
        let files = Vec::from_iter(problem.shipped.iter().map(|shipped| &shipped.name));
        lines.push(format!(
            "\n  {}: {}",
            text::list(&files, 3),
            obstacle.reason
        ));
    }
    if lines.len() > MAX_OBSTACLES {
        let more = lines.drain(MAX_OBSTACLES..).len();
        lines.push(format!(
            "\n  and the files of {}",
            text::count(more, "more problem")
        ));
    }
    Err(Error::input(format!(
        "no file can be verified:{}",
        lines.concat()
    )))
}

fn plan_for(problems: Vec<Problem>, options: &CheckOptions) -> Result<Plan> {
    let mut plan = Plan {
        skips_missing: options.skips_missing,
        is_whole: options.problems.is_empty() && options.load.cases.is_empty(),
        ..Plan::default()
    };
    for prepared in problems.into_iter().map(PreparedProblem::new) {
        let solutions = solutions_of(&prepared.problem);
        if solutions.is_empty() {
            let name = &prepared.problem.name;
            let message = format!("{name} ships no solutions, so there is nothing to check");
            let help = "put them in solutions/accepted/ and the like: in a workspace below problems/NAME/, else beside problem.toml, or where the package's format has them; to judge one of your own, use `judge run`";
            return Err(Error::input(message).help(help));
        }
        for (solution, expected) in solutions {
            plan.add(&prepared, solution, Some(expected));
        }
    }
    Ok(plan)
}

/// Returns the reference and every shipped solution. A reference that is also shipped comes once.
pub(crate) fn solutions_of(problem: &Problem) -> Vec<(NamedSolution, Expected)> {
    let mut solutions = Vec::new();
    if let Ok(reference) = solutions::reference(problem)
        && !is_shipped_as_right(problem, &reference)
    {
        solutions.push((reference, Expected::verdict(Verdict::Ac)));
    }
    for shipped in &problem.shipped {
        solutions.push((NamedSolution::shipped(shipped), shipped.expected.clone()));
    }
    solutions
}

fn is_shipped_as_right(problem: &Problem, solution: &NamedSolution) -> bool {
    let Some(path) = solution.source.path() else {
        return false;
    };
    let mut shipped = problem.shipped.iter();
    shipped
        .find(|shipped| shipped.source.path() == Some(path))
        .is_some_and(|shipped| shipped.expected.is_right())
}

fn suggest_skipping(mut error: Error) -> Error {
    if error.kind == ErrorKind::MissingToolchain
        && let Some(help) = &mut error.help
    {
        help.push_str(", or give --skip-missing");
    }
    error
}
