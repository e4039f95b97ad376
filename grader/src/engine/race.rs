//! Times solutions against each other in rounds. One program runs at a time, and on each case they take their
//! turns in a fresh random order, so that whatever else the machine does falls on all alike.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::case::Unit;
use super::data::CaseData;
use super::{Engine, Event, Job, Manner, Slot};
use crate::error::{Error, Result};
use crate::program::Program;
use crate::report::{CaseResult, SolutionResult, Tally};
use crate::statistics::median;
use crate::verdict::Verdict;

/// One solution's measurements.
#[derive(Clone, Default)]
pub struct Laps {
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

impl Laps {
    /// With each case's median time.
    pub fn result(&self, job: &Job) -> SolutionResult {
        let mut tally = Tally::new(&job.task.problem, false);
        for (index, (latest, times)) in self.cases.iter().enumerate() {
            let cpu_ms = if latest.verdict == Verdict::Ac {
                median(times.iter().copied())
            } else {
                latest.cpu_ms
            };
            tally.record(
                index,
                CaseResult {
                    cpu_ms,
                    ..latest.clone()
                },
            );
        }
        SolutionResult {
            solution: job.name.clone(),
            ..tally.finish()
        }
    }
}

impl Engine {
    /// The jobs are of one problem, and have passed it. After each round `review` may retire some.
    /// Rounds go on while the first and another are left.
    pub fn race(&self, jobs: &[&Job], review: impl Fn(&mut [Laps]) + Send) -> Result<Vec<Laps>> {
        self.on_one_slot(move |slot| {
            let build = |job: &&Job| slot.build(&job.name, &job.recipe)?.map_err(Error::judge);
            let programs: Vec<Arc<Program>> = jobs.iter().map(build).collect::<Result<_>>()?;
            let unrun = jobs[0]
                .task
                .problem
                .cases
                .iter()
                .map(|case| (CaseResult::of(case), Vec::new()));
            let mut laps = vec![
                Laps {
                    cases: unrun.collect(),
                    ..Laps::default()
                };
                jobs.len()
            ];
            for number in 1.. {
                self.tell(Event::Doing(&format!(
                    "timing {}: round {number}",
                    jobs[0].task.problem.name
                )));
                round(slot, jobs[0], &programs, &mut laps)?;
                review(&mut laps);
                if laps[0].is_retired || laps[1..].iter().all(|laps| laps.is_retired) {
                    break;
                }
            }
            Ok(laps)
        })
    }
}

fn round(slot: &Slot<'_>, job: &Job, programs: &[Arc<Program>], laps: &mut [Laps]) -> Result<()> {
    let jury = job.task.jury(slot)?;
    let mut order: Vec<usize> = (0..programs.len()).collect();
    for (index, case) in job.task.problem.cases.iter().enumerate() {
        let data = CaseData::open(case, jury.procedure.raw, &slot.engine.isolation)?;
        order.retain(|&entrant| !laps[entrant].is_retired);
        fastrand::shuffle(&mut order);
        for &entrant in &order {
            let unit = Unit {
                program: &programs[entrant],
                jury,
                terms: &case.terms,
                data: &data,
                overrun: Manner::default().overrun,
            };
            let started = Instant::now();
            let result = unit.judge_retrying(slot)?.0.named_for(case);
            let laps = &mut laps[entrant];
            laps.spent += started.elapsed();
            laps.has_failed = result.verdict != Verdict::Ac;
            laps.is_retired = laps.has_failed;
            let (latest, times) = &mut laps.cases[index];
            times.push(result.cpu_ms);
            *latest = result;
        }
    }
    for laps in laps.iter_mut().filter(|laps| !laps.is_retired) {
        laps.total_ms
            .push(laps.cases.iter().map(|(latest, _)| latest.cpu_ms).sum());
        laps.peak_bytes.push(
            laps.cases
                .iter()
                .map(|(latest, _)| latest.memory_bytes)
                .max()
                .unwrap_or(0) as f64,
        );
    }
    Ok(())
}
