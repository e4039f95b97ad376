//! Judges the samples task by task, so that only a few tasks have their tests on disk at a time.
//!
//! Identical programs of a task are judged once. Each task of a data set has a *journal* in the
//! cache, with the outcome of every program that was judged on it, and that is how a run resumes.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use judge_base::cache::{Digest, Log};
use judge_base::error::Result;
use judge_engine::{CachePolicy, Engine, Event, Job};
use judge_model::problem::Problem;
use judge_model::report::{CaseResult, SolutionResult};
use judge_model::verdict::Verdict;

use super::index::{IndexedTask, Tests};
use super::spool::{Span, Spool};
use super::task::{OpenTask, Outcome};
use super::{EvalOptions, Trimmer, judge_options};
use crate::{Session, plan};

/// The outcomes of a run, as they come in.
pub struct Outcomes {
    /// The outcome of each sample, by its number. The samples of other shards have none.
    pub spans: Vec<Option<Span>>,
    /// How many programs were run.
    pub run: usize,
}

/// One run over the tasks.
pub struct Run<'a> {
    pub session: &'a Session,
    pub engine: &'a Engine,
    pub options: &'a EvalOptions,
    pub spool: &'a Spool,
    /// The hashes that are in the key of every journal, beside that of its task.
    pub rules: Digest,
    pub surroundings: Digest,
    pub outcomes: RefCell<Outcomes>,
}

/// A task whose samples are being judged.
struct Current {
    task: OpenTask,
    /// judge's own problems have none, because the result cache serves them.
    journal: Option<Log<(Digest, Outcome)>>,
}

/// The samples of a task that are the same program.
struct Twins {
    digest: Digest,
    /// The text of the first of them.
    sample: Span,
    numbers: Vec<usize>,
}

type Tagged = ((Rc<Current>, Twins), Job);

impl Run<'_> {
    /// Judges every sample of these tasks.
    pub fn judge(&self, tasks: &[&IndexedTask]) -> Result<()> {
        let samples = tasks.iter().map(|task| task.group.samples.len()).sum();
        self.session.tell(Event::Planned(samples));
        let mut options = judge_options(self.options.fail_fast);
        if tasks
            .iter()
            .any(|task| matches!(task.tests, Tests::Problem(_)))
        {
            options.cache_policy = plan::cache_policy(self.options.measures_afresh);
        }
        let jobs = tasks
            .iter()
            .flat_map(|task| -> Box<dyn Iterator<Item = Result<Tagged>>> {
                match self.open(task) {
                    Ok((current, all)) => Box::new(
                        all.into_iter()
                            .filter_map(move |twins| self.job(&current, twins).transpose()),
                    ),
                    Err(error) => Box::new(std::iter::once(Err(error))),
                }
            });
        let mut trimmer = Trimmer::default();
        let jobs = jobs.inspect(|tagged| {
            if let Ok((_, job)) = tagged {
                trimmer.count(job, self.session.cache());
            }
        });
        let is_cached = |result: &SolutionResult| {
            options.cache_policy != CachePolicy::Off && result.is_cached()
        };
        self.engine
            .judge_stream(jobs, options, |(current, twins), result| {
                self.outcomes.borrow_mut().run += usize::from(!is_cached(&result));
                let is_final =
                    result.is_judged() && !result.cases.iter().any(CaseResult::lacks_module);
                let entry = (twins.digest, current.task.outcome(result));
                if let (Some(journal), true) = (&current.journal, is_final) {
                    journal.append(&entry)?;
                }
                self.settle(&twins.numbers, &entry.1)
            })
    }

    /// Opens a task, settles the samples whose outcome is known, and returns the others.
    fn open(&self, indexed: &IndexedTask) -> Result<(Rc<Current>, Vec<Twins>)> {
        let current = self.current(&indexed.tests)?;
        let mut unsettled: BTreeMap<Digest, (Span, Vec<usize>)> = BTreeMap::new();
        for &(number, sample) in &indexed.group.samples {
            self.session.cancel_token().check()?;
            match self.job_of(&current.task, sample)? {
                Ok(job) => {
                    let known = self
                        .engine
                        .builder()
                        .digest_without_building(&job.build_plan)?;
                    let digest = known.map_or_else(|| self.engine.digest_of(&job), Ok)?;
                    unsettled
                        .entry(digest)
                        .or_insert((sample, Vec::new()))
                        .1
                        .push(number);
                }
                Err(outcome) => self.settle(&[number], &outcome)?,
            }
        }
        if let (Some(journal), false) = (&current.journal, self.options.measures_afresh) {
            // The last outcome of a program counts, because `--no-cache` appends a new one.
            let mut known = BTreeMap::new();
            for (digest, outcome) in journal.records()? {
                if unsettled.contains_key(&digest) {
                    known.insert(digest, self.spool.put(&outcome)?);
                }
            }
            for (digest, span) in known {
                let (_, numbers) = unsettled.remove(&digest).expect("only those were taken");
                self.settle(&numbers, &self.spool.get(span)?)?;
            }
        }
        let twins = |(digest, (sample, numbers))| Twins {
            digest,
            sample,
            numbers,
        };
        let mut all = Vec::from_iter(unsettled.into_iter().map(twins));
        all.sort_by_key(|twins| twins.numbers[0]);
        Ok((Rc::new(current), all))
    }

    fn current(&self, tests: &Tests) -> Result<Current> {
        let (cache, options) = (self.session.cache(), self.options);
        Ok(match tests {
            Tests::Problem(problem) => Current {
                task: OpenTask::of_problem(Problem::clone(problem)),
                journal: None,
            },
            Tests::Record(span, origin, digest) => {
                let json = self.spool.bytes(*span)?;
                let task =
                    OpenTask::of_record(&json, cache, &options.load.settings, options.fail_fast);
                let key = (digest, &self.rules, &self.surroundings);
                Current {
                    task: task.map_err(|error| origin.blame(error))?,
                    journal: Some(Log::open(cache, &Digest::of(&key)?)?),
                }
            }
        })
    }

    fn job_of(&self, task: &OpenTask, sample: Span) -> Result<Result<Job, Outcome>> {
        let language = self.options.load.settings.language.as_deref();
        task.job(&self.spool.get(sample)?, self.engine.builder(), language)
    }

    /// Makes the job again, because the jobs of all of a task's samples may not fit in memory.
    fn job(&self, current: &Rc<Current>, twins: Twins) -> Result<Option<Tagged>> {
        match self.job_of(&current.task, twins.sample)? {
            Ok(job) => Ok(Some(((current.clone(), twins), job))),
            Err(outcome) => self.settle(&twins.numbers, &outcome).map(|()| None),
        }
    }

    fn settle(&self, numbers: &[usize], outcome: &Outcome) -> Result<()> {
        let span = self.spool.put(outcome)?;
        let progress = CaseResult {
            // The progress bar counts failures, and a judge error is none of the sample's.
            verdict: if outcome.verdict == Verdict::Je {
                Verdict::Skip
            } else {
                outcome.verdict
            },
            ..CaseResult::default()
        };
        for &number in numbers {
            self.outcomes.borrow_mut().spans[number] = Some(span);
            self.session.tell(Event::Judged(&progress));
        }
        Ok(())
    }
}
