//! The client: it cuts jobs into orders for the workers, and joins their outcomes into results.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use judge_base::cache::Digest;
use judge_base::error::{Error, ErrorKind, Result};
use judge_base::sync::lock;
use judge_engine::{Engine, Event, Job, JudgeOptions, Remote};
use judge_model::isolation::IsolationLevel;
use judge_model::problem::Problem;
use judge_model::report::{ResultCollector, SolutionResult};
use judge_model::verdict::Verdict;

use super::order::{Content, Order, Outcome, Packer};
use super::run::{Run, no_worker};
use super::server::{Server, VERSION};

/// Jobs are cut into about this many orders, so that many workers can share a few large jobs.
const ORDERS_WANTED: usize = 32;
/// This bound keeps an order and its outcome well inside the size of one message.
const MAX_CASES_PER_ORDER: usize = 100;

/// The workers of one server, which judge jobs in place of this machine.
pub struct Cluster {
    server: Server,
    /// The tags of the toolchains that some worker of this version has.
    toolchains: BTreeSet<String>,
    /// The least isolation of any worker.
    level: Mutex<IsolationLevel>,
}

impl Cluster {
    /// Asks which workers are there. It fails if none has this version of judge.
    pub fn join(server: Server) -> Result<Self> {
        // Workers that were started together with the client get a moment to connect.
        const STARTUP_WAIT: Duration = Duration::from_secs(3);
        const ROLL_CALL_WAIT: Duration = Duration::from_millis(400);
        let started = Instant::now();
        let mut present = Vec::new();
        while started.elapsed() < STARTUP_WAIT {
            present = server.wait_for(server.roll_call(ROLL_CALL_WAIT, |_| false))?;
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
            server.cancel.sleep(ROLL_CALL_WAIT / 4)?;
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

    fn run(&self, engine: &Engine, toolchain: String, request: Vec<u8>) -> Result<Vec<u8>> {
        let digest = Digest::of_bytes(&request);
        let contents = [(digest.clone(), Content::Bytes(request))].into();
        let orders = [Order::Run {
            request: digest,
            toolchain,
        }];
        let run = Run::new(
            &self.server,
            engine,
            &orders,
            &contents,
            JudgeOptions::default(),
        )?;
        let outcome = run.complete()?.remove(&0).ok_or_else(Error::cancelled)?;
        match outcome.file {
            Some(_) => Ok(outcome.content),
            None => Err(Error::judge(outcome.result.message)),
        }
    }

    fn judge(
        &self,
        engine: &Engine,
        jobs: &[Job],
        options: JudgeOptions,
    ) -> Result<Vec<SolutionResult>> {
        let mut packer = Packer::new(engine);
        let mut orders = Vec::new();
        let mut plans = Vec::new();
        for job in jobs {
            let problem = &*job.prepared.problem;
            let ranges = case_ranges(problem.cases.len(), ORDERS_WANTED.div_ceil(jobs.len()));
            let packed = engine
                .cancel_token()
                .check()
                .and_then(|()| packer.pack(job, &ranges, options));
            plans.push(match packed {
                _ if engine.cancel_token().is_cancelled() => {
                    JobPlan::finished(ResultCollector::new(problem, false).finish_early())
                }
                Ok(Ok(packed)) => {
                    engine.tell(Event::Planned(problem.cases.len()));
                    let first_order = orders.len();
                    orders.extend(packed.into_iter().map(|it| Order::Cases(it.into())));
                    JobPlan::Sent {
                        first_order,
                        ranges,
                    }
                }
                Ok(Err(message)) => {
                    JobPlan::finished(SolutionResult::stopped(problem, Verdict::Ce, message))
                }
                Err(error)
                    if matches!(error.kind, ErrorKind::Judge | ErrorKind::MissingToolchain) =>
                {
                    JobPlan::finished(SolutionResult::stopped(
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
        for outcome in outcomes.values() {
            *level = outcome.sandbox.min(*level);
        }

        let mut results = Vec::new();
        for (job, plan) in jobs.iter().zip(plans) {
            let result = match plan {
                JobPlan::Finished(result) => *result,
                JobPlan::Sent {
                    first_order,
                    ranges,
                } => {
                    let mut parts = Vec::new();
                    for (number, range) in (first_order..).zip(ranges) {
                        // An outcome is missing only after an interrupt.
                        if let Some(outcome) = outcomes.remove(&number) {
                            parts.push((range, outcome));
                        }
                    }
                    join_outcomes(&job.prepared.problem, parts, options)
                }
            };
            results.push(SolutionResult {
                solution: job.name.clone(),
                ..result
            });
        }
        Ok(results)
    }
}

/// Where the result of a job comes from.
enum JobPlan {
    /// The result is known without any worker.
    Finished(Box<SolutionResult>),
    /// The job has one order for each range of its cases, and their numbers start at `first_order`.
    Sent {
        first_order: usize,
        ranges: Vec<Range<usize>>,
    },
}

impl JobPlan {
    fn finished(result: SolutionResult) -> Self {
        Self::Finished(Box::new(result))
    }
}

/// Splits a job's cases into about `parts` ranges, or into more if an order would be too large.
fn case_ranges(cases: usize, parts: usize) -> Vec<Range<usize>> {
    let size = cases.div_ceil(parts).clamp(1, MAX_CASES_PER_ORDER);
    (0..cases)
        .step_by(size)
        .map(|start| start..cases.min(start + size))
        .collect()
}

/// Scores a job's parts exactly as a local run would score its cases. Each part comes with the
/// cases that it is for.
fn join_outcomes(
    problem: &Problem,
    parts: Vec<(Range<usize>, Outcome)>,
    options: JudgeOptions,
) -> SolutionResult {
    let unjudged = parts
        .iter()
        .map(|(_, part)| &part.result)
        .filter(|result| result.cases.is_empty());
    if let Some(unjudged) = unjudged.max_by_key(|result| result.verdict) {
        return SolutionResult::stopped(problem, unjudged.verdict, unjudged.message.clone());
    }
    // Each part has the notes of the build. One with a case in doubt also has a note on that.
    let notes = parts.iter().map(|(_, part)| &part.result.notes);
    let notes = notes.min_by_key(|notes| Reverse(notes.len()));
    let notes = notes.cloned().unwrap_or_default();
    let mut collector = ResultCollector::new(problem, options.fail_fast);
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

#[cfg(test)]
mod tests {
    use judge_model::problem::Case;
    use judge_model::report::CaseResult;

    use super::*;

    #[test]
    fn the_first_doubt_is_noted_whichever_order_has_it() {
        let problem = Problem {
            cases: vec![Case::default(); 3],
            ..Problem::default()
        };
        let part = |(index, notes): (usize, &str)| {
            let case = CaseResult {
                verdict: Verdict::Ac,
                ..CaseResult::default()
            };
            let result = SolutionResult {
                cases: vec![case],
                notes: notes.split(' ').map(String::from).collect(),
                ..SolutionResult::default()
            };
            (index..index + 1, Outcome::of(IsolationLevel::Full, result))
        };
        let notes = ["dialect", "dialect doubt", "dialect later"];
        let parts = notes.into_iter().enumerate().map(part).collect();
        let joined = join_outcomes(&problem, parts, JudgeOptions::default());
        assert_eq!(joined.notes, ["dialect", "doubt"]);
    }
}
