//! Cuts jobs into orders for the workers, and joins their outcomes into results.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use judge_base::error::{ErrorKind, Result};
use judge_base::sync::lock;
use judge_engine::{Engine, Event, Job, JudgeOptions, Remote};
use judge_model::isolation::IsolationLevel;
use judge_model::report::{ResultCollector, SolutionResult};
use judge_model::verdict::Verdict;

use super::order::{Outcome, Packer};
use super::run::{Run, no_worker};
use super::server::{Server, VERSION};

/// Jobs are cut into about this many orders, so that many workers can share a few large jobs.
const ORDERS_WANTED: usize = 32;
/// Keeps an order and its outcome well inside a message.
const MAX_CASES: usize = 100;

pub struct Cluster {
    server: Server,
    /// What some worker of our version can run.
    toolchains: BTreeSet<String>,
    /// The least isolation of any worker.
    level: Mutex<IsolationLevel>,
}

impl Cluster {
    pub fn join(server: Server) -> Result<Self> {
        // Workers that were started together with the client get a moment to connect.
        const MOMENT: Duration = Duration::from_secs(3);
        const ROLL_CALL: Duration = Duration::from_millis(400);
        let (started, mut present) = (Instant::now(), Vec::new());
        while started.elapsed() < MOMENT {
            present = server.wait_for(server.roll_call(ROLL_CALL, |_| false))?;
            let ours = || present.iter().filter(|worker| worker.version == VERSION);
            if let Some(level) = ours().map(|worker| worker.sandbox).min() {
                let toolchains = ours()
                    .flat_map(|worker| worker.toolchains.clone())
                    .collect();
                return Ok(Self {
                    server,
                    toolchains,
                    level: level.into(),
                });
            }
            server.cancel.sleep(ROLL_CALL / 4)?;
        }
        Err(no_worker(&server, &present))
    }
}

impl Remote for Cluster {
    fn level(&self) -> IsolationLevel {
        *lock(&self.level)
    }

    fn languages(&self) -> BTreeSet<String> {
        self.toolchains.clone()
    }

    fn judge(
        &self,
        engine: &Engine,
        jobs: &[Job],
        options: JudgeOptions,
    ) -> Result<Vec<SolutionResult>> {
        let (mut packer, mut orders) = (Packer::new(engine), Vec::new());
        // For each job, its orders' numbers, or its result if it needs none.
        let mut plans: Vec<Result<Range<usize>, SolutionResult>> = Vec::new();
        let ranges_of = |job: &Job| {
            ranges(
                job.prepared.problem.cases.len(),
                ORDERS_WANTED.div_ceil(jobs.len()),
            )
        };
        for job in jobs {
            let problem = &*job.prepared.problem;
            let ranges = ranges_of(job);
            let packed = engine
                .cancel_token()
                .check()
                .and_then(|()| packer.pack(job, &ranges, options));
            plans.push(match packed {
                _ if engine.cancel_token().is_cancelled() => {
                    Err(ResultCollector::new(problem, false).finish_early())
                }
                Ok(Ok(packed)) => {
                    engine.tell(Event::Planned(problem.cases.len()));
                    orders.extend(packed);
                    Ok(orders.len() - ranges.len()..orders.len())
                }
                Ok(Err(message)) => Err(SolutionResult::stopped(problem, Verdict::Ce, message)),
                Err(error)
                    if matches!(error.kind, ErrorKind::Judge | ErrorKind::MissingToolchain) =>
                {
                    Err(SolutionResult::stopped(
                        problem,
                        Verdict::Je,
                        error.to_string(),
                    ))
                }
                Err(error) => return Err(error),
            });
        }
        let mut outcomes =
            Run::new(&self.server, engine, &orders, &packer.contents, options)?.complete()?;
        let mut level = lock(&self.level);
        *level = outcomes
            .values()
            .map(|outcome| outcome.sandbox)
            .min()
            .map_or(*level, |used| used.min(*level));
        let assemble = |(job, plan): (&Job, Result<Range<usize>, _>)| {
            let result = plan.map_or_else(
                |result| result,
                |numbers| {
                    let parts = numbers.zip(ranges_of(job));
                    join(
                        job,
                        parts
                            .filter_map(|(number, range)| Some((range, outcomes.remove(&number)?)))
                            .collect(),
                        options,
                    )
                },
            );
            SolutionResult {
                solution: job.name.clone(),
                ..result
            }
        };
        Ok(jobs.iter().zip(plans).map(assemble).collect())
    }
}

fn ranges(cases: usize, parts: usize) -> Vec<Range<usize>> {
    let size = cases.div_ceil(parts).clamp(1, MAX_CASES);
    (0..cases)
        .step_by(size)
        .map(|start| start..cases.min(start + size))
        .collect()
}

/// Scores a job's parts exactly as a local run would score its cases. Each part comes with the cases that it is for.
fn join(job: &Job, parts: Vec<(Range<usize>, Outcome)>, options: JudgeOptions) -> SolutionResult {
    let problem = &job.prepared.problem;
    let unjudged = parts
        .iter()
        .map(|(_, part)| &part.result)
        .filter(|result| result.cases.is_empty());
    if let Some(unjudged) = unjudged.max_by_key(|result| result.verdict) {
        return SolutionResult::stopped(problem, unjudged.verdict, unjudged.message.clone());
    }
    let notes = parts
        .first()
        .map(|(_, part)| part.result.notes.clone())
        .unwrap_or_default();
    let mut collector = ResultCollector::new(&**problem, options.fail_fast);
    for (range, part) in parts {
        if part.result.cases.len() != range.len() {
            let message = "a worker answered for other cases than it was sent".into();
            return SolutionResult::stopped(problem, Verdict::Je, message);
        }
        for (index, result) in range.zip(part.result.cases) {
            collector.record(index, result.named_for(&problem.cases[index]));
        }
    }
    SolutionResult {
        notes,
        ..collector.finish_early()
    }
}
