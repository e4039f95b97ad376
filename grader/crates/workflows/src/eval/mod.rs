//! Judges the programs that a model has written on a data set.
//!
//! | Module | Its job |
//! |---|---|
//! | `index`, `spool` | They pair each sample with its task, and keep the texts on disk. |
//! | `task` | It makes a job of a sample, and an outcome of a result. |
//! | `run` | It judges all samples, and resumes an earlier run. |
//! | `summary` | It counts the outcomes, and says what is doubtful about them. |
//! | [`service`] | It judges one sample at a time for the Python module. |

mod index;
mod run;
pub mod service;
mod spool;
mod summary;
mod task;

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;

use judge_base::cache::{Cache, Digest};
use judge_base::error::{ErrorKind, Result};
use judge_engine::build::BuildPlan;
use judge_engine::{Job, JudgeOptions};
use judge_model::report::{Command, Report};
use serde::Serialize;
use serde_json::Value;

use crate::gate::Share;
use crate::{LoadOptions, Session};
use index::{Index, Tests};
use run::{Outcomes, Run};
use spool::{Span, Spool};

pub use task::Outcome;

/// What [`evaluate`] judges.
#[derive(Clone, Default)]
pub struct EvalOptions {
    /// A data set, a workspace or a folder of problems.
    pub problems: PathBuf,
    /// The file or folder of samples.
    pub samples: PathBuf,
    /// The values of k for pass@k. If there are none, they are 1, 10 and 100.
    pub k: Vec<usize>,
    /// Whether a sample's remaining tests are skipped after its first failure.
    pub fail_fast: bool,
    /// Whether samples are judged again, although the cache has their outcomes.
    pub measures_afresh: bool,
    /// The part of the tasks that this run judges. The default is all of them.
    pub shard: Option<Share>,
    /// The user's own settings.
    pub load: LoadOptions,
}

impl EvalOptions {
    /// Returns whether this run judges the task at this position among those that have samples.
    fn includes(&self, position: usize) -> bool {
        self.shard.is_none_or(|share| share.includes(position))
    }

    /// Returns a hash of the options that may change an outcome.
    fn rules_digest(&self) -> Result<Digest> {
        let settings = &self.load.settings;
        let programs = [&settings.checker, &settings.interactor];
        let programs = programs.map(|path| Digest::of_file(path.as_deref()?).ok());
        Digest::of(&(format!("{settings:?}"), programs, self.fail_fast))
    }
}

/// A finished evaluation.
pub struct Evaluated {
    /// The summary.
    pub report: Report,
    spool: Spool,
    task_ids: Vec<Value>,
    /// The number, the task and the outcome of each sample, in the order of the file.
    samples: Vec<(usize, usize, Span)>,
}

/// One line of `--out`.
#[derive(Serialize)]
pub struct SampleLine<'a> {
    /// The id of the sample's task.
    pub task_id: &'a Value,
    /// What the sample has got.
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The number of the sample in its file, from 0.
    pub index: usize,
}

impl Evaluated {
    /// Returns a line for each sample, in the order of the file.
    pub fn lines(&self) -> impl Iterator<Item = Result<SampleLine<'_>>> {
        self.samples.iter().map(|&(index, task, span)| {
            Ok(SampleLine {
                task_id: &self.task_ids[task],
                outcome: self.spool.get(span)?,
                index,
            })
        })
    }
}

/// Judges a file of samples. It fails if there is no sandbox.
pub fn evaluate(session: &mut Session, options: &EvalOptions) -> Result<Evaluated> {
    session.require_isolation()?;
    if let Some(language) = &options.load.settings.language {
        session.workspace().languages.ensure_usable(language)?;
    }
    let spool = Spool::new(session.cache())?;
    let index = Index::read(session, options, &spool)?;
    let positions = (0..index.tasks.len()).filter(|&position| options.includes(position));
    let tasks = Vec::from_iter(positions.map(|position| &index.tasks[position]));

    let problems = index.tasks.iter().filter_map(|task| match &task.tests {
        Tests::Problem(problem) => Some(&**problem),
        Tests::Record(..) => None,
    });
    let mut builder = session.builder(problems)?;
    builder.reuses_failures = !options.measures_afresh;
    let hidden = Arc::make_mut(&mut builder.hidden);
    hidden.hide(&options.problems);
    hidden.hide(&options.samples);
    let engine = session.quiet_engine(builder)?;
    let run = Run {
        session,
        engine: &engine,
        options,
        spool: &spool,
        rules: options.rules_digest()?,
        surroundings: engine.surroundings()?,
        outcomes: RefCell::new(Outcomes {
            spans: vec![None; index.sample_count],
            run: 0,
        }),
    };
    run.judge(&tasks).map_err(|error| match error.kind {
        ErrorKind::Cancelled => error.help("finished samples are kept, so run it again to resume"),
        _ => error,
    })?;
    let outcomes = run.outcomes.into_inner();

    let mut report = session.report(Command::Eval, &engine, Vec::new())?;
    summary::fill(&mut report, options, &index, &tasks, &outcomes, &spool)?;
    let mut samples = Vec::new();
    for (position, task) in tasks.iter().enumerate() {
        let line = |&(number, _): &(usize, Span)| Some((number, position, outcomes.spans[number]?));
        samples.extend(task.group.samples.iter().filter_map(line));
    }
    samples.sort_unstable_by_key(|&(number, ..)| number);
    Ok(Evaluated {
        report,
        task_ids: tasks
            .iter()
            .map(|task| task.group.task_id.clone())
            .collect(),
        samples,
        spool,
    })
}

/// Returns how a sample is judged. A run may go on to twice its time limit, so that one that has
/// passed the limit only because the machine was busy is seen to end, and is run again.
fn judge_options(fail_fast: bool) -> JudgeOptions {
    JudgeOptions {
        fail_fast,
        kill_time_factor: 2.0,
        is_bulk: true,
        ..JudgeOptions::default()
    }
}

/// Keeps the cache near its limit during a long run, in which each compiled sample adds a build.
#[derive(Default)]
struct Trimmer {
    builds: usize,
}

impl Trimmer {
    const BUILDS_BETWEEN_TRIMS: usize = 500;

    fn count(&mut self, job: &Job, cache: &Cache) {
        if matches!(job.build_plan, BuildPlan::Sources { .. }) {
            self.builds += 1;
            if self.builds.is_multiple_of(Self::BUILDS_BETWEEN_TRIMS) {
                cache.trim();
            }
        }
    }
}
