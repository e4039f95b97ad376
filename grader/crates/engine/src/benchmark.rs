//! Times solutions against each other in rounds. One program runs at a time, and on each case they take their
//! turns in a fresh random order, so that whatever else the machine does falls on all alike.

use std::sync::Arc;
use std::time::{Duration, Instant};

use judge_base::error::Result;
use judge_base::statistics::median;
use judge_model::report::{CaseResult, ResultCollector, SolutionResult};
use judge_model::verdict::Verdict;

use crate::build::Program;
use crate::judging::{CaseData, CaseRun};
use crate::{Engine, Event, Job, JudgeOptions, WorkerThread};

/// One solution's measurements.
#[derive(Clone, Default)]
pub struct Timings {
    /// For each round, the CPU time of all cases together.
    pub total_ms: Vec<f64>,
    pub peak_bytes: Vec<f64>,
    /// For each case, its latest result and its CPU time in each round.
    cases: Vec<(CaseResult, Vec<f64>)>,
    /// A case that passed before has failed in a round.
    pub has_failed: bool,
    /// It sits out the remaining rounds.
    pub is_retired: bool,
    /// The wall time that its turns have taken.
    pub spent: Duration,
}

impl Timings {
    /// With each case's median time.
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
    /// The jobs are of one problem, and have passed it. After each round `review` may retire some.
    /// Rounds go on while the first and another are left.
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
        order.retain(|&entrant| !timings[entrant].is_retired);
        fastrand::shuffle(&mut order);
        for &entrant in &order {
            let case_run = CaseRun {
                program: &programs[entrant],
                jury,
                settings: &case.settings,
                data: &data,
                kill_time_factor: JudgeOptions::default().kill_time_factor,
            };
            let started = Instant::now();
            let result = case_run.judge(worker)?.0.named_for(case);
            let timings = &mut timings[entrant];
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
