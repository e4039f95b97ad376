//! Judges the jobs whose tests have not been generated yet.
//!
//! The tests of a whole library can be far larger than the cache. So those of a problem are generated
//! only if one of its solutions has no kept result, and the cache may drop them once that is judged.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use judge_base::error::{ErrorKind, Result};
use judge_base::sync::lock;
use judge_compare::{Mode, Rule};
use judge_engine::build::BuildOutcome;
use judge_engine::{CachePolicy, Engine, Job, JudgeOptions, PreparedProblem};
use judge_model::problem::Problem;
use judge_model::report::SolutionResult;
use judge_model::verdict::Verdict;

/// The most problems whose tests are in use at once. Several keep the threads busy while one waits
/// for a compiler.
const MAX_OPEN_PROBLEMS: usize = 8;

type Task = (Job, JudgeOptions);

/// Returns a result for each job, in the same order. The jobs of one problem must be neighbours.
pub fn judge(engine: &Engine, tasks: &[Task]) -> Result<Vec<SolutionResult>> {
    let batches = tasks.chunk_by(|(a, _), (b, _)| Arc::ptr_eq(&a.prepared, &b.prepared));
    let batches = Mutex::new(batches.enumerate());
    let outcomes = Mutex::new(Vec::new());
    let has_failed = AtomicBool::new(false);
    let work = || {
        while !has_failed.load(Ordering::Relaxed) {
            let Some((index, batch)) = lock(&batches).next() else {
                break;
            };
            let outcome = judge_problem(engine, batch);
            engine.builder().cache.trim();
            has_failed.fetch_or(outcome.is_err(), Ordering::Relaxed);
            lock(&outcomes).push((index, outcome));
        }
    };
    let thread_count = match engine.remote() {
        Some(_) => 1,
        None => (engine.worker_count() + 1).min(MAX_OPEN_PROBLEMS),
    };
    std::thread::scope(|scope| {
        for _ in 0..thread_count.min(tasks.len()) {
            scope.spawn(work);
        }
    });
    let mut outcomes = std::mem::take(&mut *lock(&outcomes));
    outcomes.sort_by_key(|(index, _)| *index);
    let mut results = Vec::new();
    for (_, outcome) in outcomes {
        results.extend(outcome?);
    }
    Ok(results)
}

/// Judges the jobs of one problem. If the problem is at fault, they get JE and other problems go on.
fn judge_problem(engine: &Engine, tasks: &[Task]) -> Result<Vec<SolutionResult>> {
    let problem = &tasks[0].0.prepared.problem;
    let mut results = vec![None; tasks.len()];
    let mut rest = SolutionResult::unjudged(problem);
    match fill_in(engine, tasks, &mut results) {
        Ok(()) => {}
        Err(_) if engine.cancel_token().is_cancelled() => rest.incomplete = true,
        Err(error) if matches!(error.kind, ErrorKind::Judge | ErrorKind::Input) => {
            rest.verdict = Verdict::Je;
            rest.message = error.to_string();
        }
        Err(error) => return Err(error.context(&problem.name)),
    }
    let named = |result: Option<SolutionResult>| SolutionResult {
        problem: problem.name.clone(),
        ..result.unwrap_or_else(|| rest.clone())
    };
    Ok(results.into_iter().map(named).collect())
}

/// Finds the result of each job of one problem, by the cheapest step that can decide it.
fn fill_in(engine: &Engine, tasks: &[Task], results: &mut [Option<SolutionResult>]) -> Result<()> {
    engine.cancel_token().check()?;
    let open = |results: &[Option<SolutionResult>]| {
        Vec::from_iter((0..tasks.len()).filter(|&index| results[index].is_none()))
    };
    let mut places = Vec::new();
    for ((job, options), result) in tasks.iter().zip(&mut *results) {
        let place = engine.whole_result(job, *options)?;
        if let Some(place) = &place
            && options.cache_policy == CachePolicy::ReadWrite
        {
            *result = place.recall(engine)?;
        }
        places.push(place);
    }

    // A solution that does not compile needs no tests. The others stay in the cache while they are held.
    let mut problem = Problem::clone(&tasks[0].0.prepared.problem);
    let is_local = engine.remote().is_none();
    let unbuilt = if is_local { open(results) } else { Vec::new() };
    let builds = engine.map(&unbuilt, |worker, &index| {
        let (job, _) = &tasks[index];
        worker.build(&job.name, &job.build_plan)
    })?;
    for (&index, build) in unbuilt.iter().zip(&builds) {
        if let BuildOutcome::CompileError(message) = build {
            results[index] = Some(SolutionResult::stopped(
                &problem,
                Verdict::Ce,
                message.clone(),
            ));
        }
    }
    if open(results).is_empty() {
        return Ok(());
    }
    engine.prepare(&mut problem, false)?;

    let is_quick = problem.preparation.trusts_answers
        && problem.task.checker.is_some()
        && problem.task.interactor.is_none()
        && is_local
        && !engine.builder().is_cold;
    let quick = is_quick.then(|| without_checker(&problem));
    let prepared = PreparedProblem::new(problem);
    for (prepared, is_final) in quick
        .iter()
        .map(|it| (it, false))
        .chain([(&prepared, true)])
    {
        for fail_fast in [false, true] {
            let mut indices = open(results);
            indices.retain(|&index| (tasks[index].1.fail_fast || !is_final) == fail_fast);
            let Some(&first) = indices.first() else {
                continue;
            };
            let mut options = JudgeOptions {
                fail_fast,
                ..tasks[first].1
            };
            if !is_final {
                options.cache_policy = CachePolicy::Off;
            }
            let jobs = Vec::from_iter(indices.iter().map(|&index| Job {
                prepared: prepared.clone(),
                ..tasks[index].0.clone()
            }));
            let judged = engine.judge_until_cancelled(&jobs, options)?;
            for ((index, job), result) in indices.into_iter().zip(&jobs).zip(judged) {
                if is_final || (result.verdict == Verdict::Ac && !result.incomplete) {
                    let result = results[index].insert(result);
                    if let Some(place) = &places[index] {
                        place.keep(engine, job, options, result)?;
                    }
                }
            }
        }
    }
    Ok(())
}

/// Returns the problem with an exact comparison in place of its checker. A solution that passes it
/// would pass the checker too, which takes longer to compile than most solutions take to judge.
fn without_checker(problem: &Problem) -> Arc<PreparedProblem> {
    let mut problem = problem.clone();
    problem.task.checker = None;
    problem.task.rules.standard = None;
    for settings in problem.all_case_settings() {
        settings.rule = Rule {
            mode: Mode::Exact,
            ..Rule::default()
        };
    }
    PreparedProblem::new(problem)
}
