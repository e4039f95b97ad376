//! Compares the times of solutions, or their scores if the problem has an objective, and says how
//! sure each difference is.

use std::time::Duration;

use judge_base::error::{Error, Result};
use judge_base::statistics::Estimate;
use judge_base::units::short;
use judge_engine::{Engine, Job, JudgeOptions, PreparedProblem, Timings};
use judge_model::problem::Objective;
use judge_model::report::{Command, Comparison, Finding, SolutionResult};
use judge_model::verdict::Verdict;

use crate::plan::Plan;
use crate::{Judgement, LoadOptions, Session, solutions};

/// The chance that any interval of a report misses the true ratio.
const RISK: f64 = Comparison::RISK;
/// The share by which each interval is widened. A program's layout in memory makes it a little
/// faster or slower. That error is the same in every round, so more rounds do not reduce it.
const LAYOUT_BIAS: f64 = 0.02;
/// Timing stops when one solution is surely faster, and the ratio is known to within this share.
const CLEAR_SPREAD: f64 = 0.05;
/// Timing stops in any case when the ratio is known to within this share.
const FINEST_SPREAD: f64 = 0.01;

/// What [`compare`] times.
#[derive(Clone)]
pub struct CompareOptions {
    /// The name or path of the problem.
    pub problem: String,
    /// The paths or names of the solutions. The first is the base, with which the others are
    /// compared. If there are fewer than two, the reference is the base.
    pub solutions: Vec<String>,
    /// How long each solution is timed. It always gets the few rounds that an interval needs.
    pub budget: Duration,
    /// Whether a solution's remaining cases are skipped after its first failure.
    pub fail_fast: bool,
    /// The settings and the choice of cases.
    pub load: LoadOptions,
}

/// Judges the solutions, and times those that pass against the base. If the problem has an
/// objective, it compares their scores instead.
pub fn compare(session: &Session, options: &CompareOptions) -> Result<Judgement> {
    let problem = session.load_one(&options.problem, &options.load)?;
    let engine = session.engine(session.builder([&problem])?)?;
    let prepared = PreparedProblem::new(problem);
    let mut plan = Plan::default();
    if options.solutions.len() < 2 {
        let reference = solutions::reference(&prepared.problem).map_err(|_| {
            Error::input("there is nothing to compare it with").help("name a second solution")
        })?;
        plan.add(&prepared, reference, None);
    }
    for solution in solutions::find_all(session, &prepared.problem, &options.solutions)? {
        plan.add(&prepared, solution, None);
    }

    let judge_options = JudgeOptions {
        fail_fast: options.fail_fast,
        ..JudgeOptions::default()
    };
    let mut results = plan.judge(&engine, judge_options)?;
    let objective = prepared.problem.task.rules.objective;
    let comparisons = match objective {
        Some(objective) => compare_scores(objective, &results),
        None => time(&engine, &plan, options.budget, &mut results)?,
    };
    let mut report = session.report(Command::Compare, &engine, results)?;
    report.rate_scores();
    let is_inconclusive = |comparison: &Comparison| comparison.finding == Finding::Inconclusive;
    if !report.results[0].is_comparable() {
        let note = "the base does not pass, so nothing is compared with it";
        report.notes.push(note.into());
    } else if comparisons.iter().any(is_inconclusive) {
        let remedy = match objective {
            Some(_) => "more cases narrow it",
            None => "a longer --for narrows it, down to about 4% either way",
        };
        let note = format!("inconclusive means that the interval includes 1; {remedy}");
        report.notes.push(note);
    }
    report.comparisons = Some(comparisons);
    Ok(plan.into_judgement(report))
}

/// Compares the scores of each solution with those of the base, paired by case.
fn compare_scores(objective: Objective, results: &[SolutionResult]) -> Vec<Comparison> {
    let Some((base, others)) = results
        .split_first()
        .filter(|(base, _)| base.is_comparable())
    else {
        return Vec::new();
    };
    let others = Vec::from_iter(others.iter().filter(|other| other.is_comparable()));
    let compare = |other: &&SolutionResult| {
        let pairs = base.paired_shares(other).into_iter();
        let shares = Vec::from_iter(pairs.map(|(_, shares)| shares));
        let gain = Estimate::of_means(&shares, RISK / others.len() as f64);
        // The ratio that is shown follows the scores, so it falls if lower is better.
        let estimate = match objective {
            Objective::Max => gain,
            Objective::Min => gain.inverted(),
        };
        Comparison {
            solution: other.solution.clone(),
            ratio: short(estimate.ratio, 9),
            low: short(estimate.low, 9),
            high: short(estimate.high, 9),
            finding: match gain {
                Estimate {
                    is_bounded: false, ..
                } => Finding::Inconclusive,
                _ if gain.low > 1.0 => Finding::Better,
                _ if gain.high < 1.0 => Finding::Worse,
                _ => Finding::Inconclusive,
            },
            rounds: 1,
        }
    };
    others.iter().map(compare).collect()
}

/// Times the solutions that passed against the base, and replaces their results with the timed
/// ones.
fn time(
    engine: &Engine,
    plan: &Plan,
    budget: Duration,
    results: &mut [SolutionResult],
) -> Result<Vec<Comparison>> {
    let passing: Vec<usize> = (0..results.len())
        .filter(|&index| results[index].verdict == Verdict::Ac)
        .collect();
    if passing.len() < 2 || passing[0] != 0 {
        return Ok(Vec::new());
    }
    let jobs: Vec<Job> = passing
        .iter()
        .map(|&index| plan.entries[index].job(engine))
        .collect::<Result<_>>()?;
    // The other solutions share the risk, and also the time that the base takes.
    let other_count = jobs.len() - 1;
    let estimate = |base: &Timings, other: &Timings| {
        Estimate::of(&base.total_ms, &other.total_ms, RISK / other_count as f64)
    };
    let timings = engine.benchmark(&Vec::from_iter(&jobs), |timings| {
        let [base, others @ ..] = timings else { return };
        for other in others.iter_mut().filter(|other| !other.is_retired) {
            let estimate = estimate(base, other);
            let is_out_of_time = other.spent + base.spent / other_count as u32 >= budget;
            other.is_retired = estimate.is_bounded && (is_precise(estimate) || is_out_of_time);
        }
    })?;
    for ((&index, timings), job) in passing.iter().zip(&timings).zip(&jobs) {
        results[index] = plan.entries[index].complete(timings.result(job));
    }

    let base = &timings[0];
    let mut comparisons = Vec::new();
    for (other, job) in timings.iter().zip(&jobs).skip(1) {
        if base.has_failed || other.has_failed {
            continue;
        }
        let estimate = estimate(base, other).widened(LAYOUT_BIAS);
        comparisons.push(Comparison {
            solution: job.name.clone(),
            ratio: short(estimate.ratio, 6),
            low: short(estimate.low, 6),
            high: short(estimate.high, 6),
            finding: finding(estimate),
            rounds: other.total_ms.len(),
        });
    }
    Ok(comparisons)
}

/// Returns whether more rounds would tell the user nothing new.
fn is_precise(estimate: Estimate) -> bool {
    // No number of rounds could tell a difference this small from the bias.
    let is_tie = estimate.high.max(1.0 / estimate.low) <= 1.0 + LAYOUT_BIAS;
    let wanted_spread = match finding(estimate.widened(LAYOUT_BIAS)) {
        Finding::Inconclusive => FINEST_SPREAD,
        _ => CLEAR_SPREAD,
    };
    is_tie || estimate.spread() <= wanted_spread
}

fn finding(estimate: Estimate) -> Finding {
    if estimate.high < 1.0 {
        Finding::Faster
    } else if estimate.low > 1.0 {
        Finding::Slower
    } else {
        Finding::Inconclusive
    }
}
