//! `judge compare`.

use clap::Args;
use judge_base::error::{Error, Result};
use judge_base::statistics::Estimate;
use judge_base::units::{Time, short};
use judge_engine::{Engine, Job, JudgeOptions, PreparedProblem, Timings};
use judge_model::report::{Command, Comparison, SolutionResult, Speed};
use judge_model::verdict::Verdict;

use super::flags::{ExecutionArgs, JudgingArgs, Selection};
use super::outputs::Outputs;
use super::plan::Plan;
use super::session::Session;
use super::{Status, solutions};

/// The chance that any of a run's intervals misses the true ratio.
const RISK: f64 = 0.025;
/// Where a program happens to lie in memory shifts its time by the same in every round, so no number of rounds
/// averages that out. Each interval is wider by this share.
const LAYOUT_BIAS: f64 = 0.02;
/// Timing may stop when a difference is known to within this share, or any ratio to within the next.
const CLEAR_SPREAD: f64 = 0.05;
const FINEST_SPREAD: f64 = 0.01;

/// Find which solution is faster, and how surely
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge compare maze reference a.cpp b.py
  judge compare tests/ old.cpp new.cpp --for 30s --case large")]
pub struct Compare {
    /// A problem of the workspace, or a path
    problem: String,
    /// The first is the base; a single one is compared with the reference
    #[arg(value_name = "SOLUTION", required = true)]
    solutions: Vec<String>,
    /// How long to time each solution against the base, once it has had the few rounds that an interval needs
    #[arg(long = "for", value_name = "TIME", default_value = "3s")]
    budget: Time,
    #[command(flatten)]
    judging: JudgingArgs,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    execution: ExecutionArgs,
    #[command(flatten)]
    outputs: Outputs,
}

impl Compare {
    pub fn execute(&self) -> Result<Status> {
        self.outputs.prepare()?;
        let session = Session::open(&self.execution)?;
        let problem = session.load_one(&self.problem, &self.judging, &self.selection)?;
        let engine = session.engine(session.builder(std::slice::from_ref(&problem))?)?;
        let (prepared, mut plan) = (PreparedProblem::new(problem), Plan::default());
        if self.solutions.len() == 1 {
            let lonely = |_| {
                Error::input("there is nothing to compare it with").help("name a second solution")
            };
            plan.add(
                &prepared,
                solutions::reference(&prepared.problem).map_err(lonely)?,
                None,
            );
        }
        for solution in solutions::find_all(&session.workspace, &prepared.problem, &self.solutions)?
        {
            plan.add(&prepared, solution, None);
        }

        let mut results = plan.judge(
            &engine,
            JudgeOptions {
                fail_fast: self.selection.fail_fast,
                ..JudgeOptions::default()
            },
            None,
        )?;
        let comparisons = self.time(&engine, &plan, &mut results)?;
        let mut report = session.report(Command::Compare, &engine, results)?;
        if report.results[0].verdict != Verdict::Ac {
            report
                .notes
                .push("the base does not pass, so nothing is compared with it".into());
        } else if comparisons
            .iter()
            .any(|comparison| comparison.finding == Speed::Inconclusive)
        {
            report.notes.push(
                "inconclusive means that the interval includes 1; a longer --for narrows it, down to about 4% either way"
                    .into(),
            );
        }
        report.comparisons = Some(comparisons);
        session.deliver(&self.outputs, &report, &|index, case| {
            plan.repeat_command(index, case)
        })
    }

    /// Times the solutions that passed against the base, and replaces their results with the timed ones.
    fn time(
        &self,
        engine: &Engine,
        plan: &Plan,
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
        let estimate = |base: &Timings, other: &Timings| {
            Estimate::of(
                &base.total_ms,
                &other.total_ms,
                RISK / (jobs.len() - 1) as f64,
            )
        };
        let timings = engine.benchmark(&Vec::from_iter(&jobs), |timings| {
            let [base, others @ ..] = timings else { return };
            for other in others.iter_mut().filter(|other| !other.is_retired) {
                let estimate = estimate(base, other);
                let is_open = finding(estimate.widened(LAYOUT_BIAS)) == Speed::Inconclusive;
                // No number of rounds could tell a difference this small from the bias.
                let is_tie = estimate.high.max(1.0 / estimate.low) <= 1.0 + LAYOUT_BIAS;
                let is_clear = is_tie
                    || estimate.spread() <= if is_open { FINEST_SPREAD } else { CLEAR_SPREAD };
                other.is_retired = estimate.is_bounded
                    && (is_clear
                        || other.spent + base.spent / (jobs.len() - 1) as u32 >= self.budget.0);
            }
        })?;
        for ((&index, timings), job) in passing.iter().zip(&timings).zip(&jobs) {
            results[index] = plan.entries[index].complete(timings.result(job));
        }
        let compared = timings
            .iter()
            .zip(&jobs)
            .skip(1)
            .filter(|(other, _)| !other.has_failed && !timings[0].has_failed);
        let compare = |(other, job): (&Timings, &Job)| {
            let estimate = estimate(&timings[0], other).widened(LAYOUT_BIAS);
            let [ratio, low, high] =
                [estimate.ratio, estimate.low, estimate.high].map(|figure| short(figure, 6));
            Comparison {
                solution: job.name.clone(),
                ratio,
                low,
                high,
                finding: finding(estimate),
                rounds: other.total_ms.len(),
            }
        };
        Ok(compared.map(compare).collect())
    }
}

fn finding(estimate: Estimate) -> Speed {
    if estimate.high < 1.0 {
        Speed::Faster
    } else if estimate.low > 1.0 {
        Speed::Slower
    } else {
        Speed::Inconclusive
    }
}
