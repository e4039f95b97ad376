//! Times solutions against each other in rounds. Only one program runs at a time. On each case the
//! solutions run in a new random order, so that whatever else the machine does affects them all
//! alike.

use std::sync::Arc;
use std::time::{Duration, Instant};

use judge_base::error::Result;
use judge_base::statistics::median;
use judge_model::report::{CaseResult, ResultCollector, SolutionResult};
use judge_model::verdict::Verdict;

use crate::build::Program;
use crate::judging::{CaseData, CaseRun};
use crate::{Engine, Event, Job, WorkerThread};

/// What the rounds have measured of one solution.
#[derive(Clone, Default)]
pub struct Timings {
    /// For each round, the CPU time of all cases together.
    pub total_ms: Vec<f64>,
    /// For each round, the greatest memory of any case.
    pub peak_bytes: Vec<f64>,
    /// For each case, its latest result and its CPU time in each round.
    cases: Vec<(CaseResult, Vec<f64>)>,
    /// Whether the solution has failed a case that it passed before.
    pub has_failed: bool,
    /// Whether the solution takes no part in the remaining rounds.
    pub is_retired: bool,
    /// The wall time that the solution's runs have taken in all.
    pub spent: Duration,
}

impl Timings {
    /// The solution's result, in which each accepted case has its median time.
    pub fn result(&self, job: &Job) -> SolutionResult {
        let mut collector = ResultCollector::new(&*job.prepared.problem, false);
        for (index, (latest, times)) in self.cases.iter().enumerate() {
            let cpu_ms = if latest.verdict == Verdict::Ac {
                median(times.iter().copied())
            } else {
                latest.cpu_ms
            };
            collector.record(
                index,
                CaseResult {
                    cpu_ms,
                    ..latest.clone()
                },
            );
        }
        SolutionResult {
            solution: job.name.clone(),
            ..collector.finish()
        }
    }
}

impl Engine {
    /// Times solutions that have all passed the same problem. After each round, `review` may retire
    /// some of them. The rounds go on for as long as the first solution and at least one other are
    /// left.
    pub fn benchmark(
        &self,
        jobs: &[&Job],
        review: impl Fn(&mut [Timings]) + Send,
    ) -> Result<Vec<Timings>> {
        self.alone(move |worker| {
            let build = |job: &&Job| worker.build(&job.name, &job.build_plan)?.into_program();
            let programs: Vec<Arc<Program>> = jobs.iter().map(build).collect::<Result<_>>()?;
            let unrun = jobs[0]
                .prepared
                .problem
                .cases
                .iter()
                .map(|case| (CaseResult::of(case), Vec::new()));
            let mut timings = vec![
                Timings {
                    cases: unrun.collect(),
                    ..Timings::default()
                };
                jobs.len()
            ];
            for number in 1.. {
                self.tell(Event::Doing(&format!(
                    "timing {}: round {number}",
                    jobs[0].prepared.problem.name
                )));
                round(worker, jobs[0], &programs, &mut timings)?;
                review(&mut timings);
                if timings[0].is_retired || timings[1..].iter().all(|timings| timings.is_retired) {
                    break;
                }
            }
            Ok(timings)
        })
    }
}

/// Runs each solution that is not retired once on every case.
fn round(
    worker: &WorkerThread<'_>,
    job: &Job,
    programs: &[Arc<Program>],
    timings: &mut [Timings],
) -> Result<()> {
    let jury = &*job.prepared.jury(worker)?;
    let mut order: Vec<usize> = (0..programs.len()).collect();
    for (index, case) in job.prepared.problem.cases.iter().enumerate() {
        let data = CaseData::open(worker.backend(), case, jury.rules.raw)?;
        order.retain(|&solution| !timings[solution].is_retired);
        fastrand::shuffle(&mut order);
        for &solution in &order {
            let case_run = CaseRun {
                // A warm start's time is partly an estimate, and not every solution can have one.
                is_cold: true,
                ..CaseRun::new(&programs[solution], jury, &case.settings, &data)
            };
            let started = Instant::now();
            let result = case_run.judge(worker)?.0.named_for(case);
            let timings = &mut timings[solution];
            timings.spent += started.elapsed();
            timings.has_failed = result.verdict != Verdict::Ac;
            timings.is_retired = timings.has_failed;
            let (latest, times) = &mut timings.cases[index];
            times.push(result.cpu_ms);
            *latest = result;
        }
    }
    for timings in timings.iter_mut().filter(|timings| !timings.is_retired) {
        timings
            .total_ms
            .push(timings.cases.iter().map(|(latest, _)| latest.cpu_ms).sum());
        timings.peak_bytes.push(
            timings
                .cases
                .iter()
                .map(|(latest, _)| latest.memory_bytes)
                .max()
                .unwrap_or(0) as f64,
        );
    }
    Ok(())
}
