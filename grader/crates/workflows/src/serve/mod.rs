//! All of a server but HTTP: it accepts work, keeps it on disk, and does it in order.
//!
//! | Module | Its job |
//! |---|---|
//! | `ledger` | It stores the work and its outcomes. |
//! | `queue` | It holds the order of the work, and the clients that wait. |
//! | `run` | It runs one program on one input. |
//! | `problems` | It judges solutions to the workspace's problems, and ranks them. |

mod ledger;
mod problems;
mod queue;
mod run;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::sync::lock;
use judge_engine::Engine;
use judge_model::program::Language;
use judge_model::report::SolutionResult;
use judge_model::verdict::Verdict;

use crate::{LoadOptions, Session, store, submit};
use queue::Queue;

pub use ledger::{Ending, Ledger, Outcome, Record, Work};
pub use problems::{ServedProblem, SubmissionRequest};
pub use queue::{State, Waiter};
pub use run::{Bytes, Code, RunLimits, RunOutcome, RunRequest, is_plain_name};

/// How many submissions one person may send in a minute.
pub const SUBMISSIONS_A_MINUTE: i64 = 10;

/// How much work is with other machines at a time.
const REMOTE_THREADS: usize = 64;

/// How a [`Service`] is set up.
#[derive(Clone, Default)]
pub struct ServeOptions {
    /// The folder of the ledger. The default is `.judge/server` in the workspace or here.
    pub state: Option<PathBuf>,
    /// The names of the people who get a key, if the operator has listed any.
    pub people: Option<Vec<String>>,
    /// The most work that may wait.
    pub queue_length: usize,
    /// How long finished work is kept.
    pub kept_days: f64,
}

/// Why work is not accepted now.
pub enum Refusal {
    /// Too much work is waiting.
    QueueIsFull,
    /// The server is shutting down.
    Closed,
    /// The person has sent too much in the last minute.
    TooFast,
}

/// A judge that lives on. Any thread may use it.
pub struct Service {
    /// The problems of the workspace.
    pub problems: Vec<ServedProblem>,
    /// The name and the key of each person, in the order of the list.
    pub people: Vec<(String, String)>,
    /// How it was set up.
    pub options: ServeOptions,
    /// Each person's name, by a hash of the key, so that the time of a search says nothing of keys.
    names: BTreeMap<Digest, String>,
    engine: Arc<Engine>,
    ledger: Mutex<Ledger>,
    queue: Queue,
    session: Session,
}

impl Service {
    /// Reads the problems, and queues the work that an earlier server has left. It fails if there is
    /// no sandbox.
    pub fn open(mut session: Session, options: ServeOptions) -> Result<Self> {
        session.require_isolation()?;
        let root = session
            .workspace()
            .root
            .as_deref()
            .unwrap_or(session.folder());
        let state = options
            .state
            .clone()
            .unwrap_or(root.join(store::FOLDER).join("server"));
        let problems = match session.workspace().all_problems() {
            Ok(names) => session.load(&names, &LoadOptions::default())?,
            // A server that only runs code needs no problems.
            Err(_)
                if options.people.is_none() && session.workspace().problem_names()?.is_empty() =>
            {
                Vec::new()
            }
            Err(error) => return Err(error),
        };
        let ledger = Ledger::open(&state)?;
        let mut people = Vec::new();
        if let Some(names) = &options.people {
            for name in names {
                submit::check_name(name).map_err(|rule| Error::input(rule).context(name))?;
                people.push((name.clone(), ledger.key_of(name)?));
            }
            ledger.keep_only_people(names)?;
        }
        let mut builder = session.builder_for_strangers(&problems)?;
        Arc::make_mut(&mut builder.hidden).hide_folder(&state);
        let engine = Arc::new(session.quiet_engine(builder)?);
        let served = problems
            .into_iter()
            .map(|problem| ServedProblem::open(&session, problem, &engine));
        let queue = Queue::default();
        queue
            .state()
            .waiting
            .extend(ledger.unfinished()?.into_iter().map(|token| (token, None)));
        Ok(Self {
            problems: served.collect::<Result<_>>()?,
            names: people
                .iter()
                .map(|(name, key)| (Digest::of_bytes(key.as_bytes()), name.clone()))
                .collect(),
            people,
            options,
            engine,
            ledger: Mutex::new(ledger),
            queue,
            session,
        })
    }

    /// Returns the engine, which knows the isolation and the number of threads.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Returns the database.
    pub fn ledger(&self) -> MutexGuard<'_, Ledger> {
        lock(&self.ledger)
    }

    /// Returns the state of the queue. Do not take the ledger before this, and hold both.
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.queue.state()
    }

    /// Returns the person who has this key.
    pub fn person_with(&self, key: &str) -> Option<&String> {
        self.names.get(&Digest::of_bytes(key.as_bytes()))
    }

    /// Returns the problem with this name.
    pub fn problem(&self, name: &str) -> Option<&ServedProblem> {
        self.problems.iter().find(|it| it.problem().name == name)
    }

    /// Returns the language or dialect with this name, if this machine or a worker has its tools.
    pub fn installed(&self, name: &str) -> Option<Arc<Language>> {
        let builder = self.engine.builder();
        builder
            .languages
            .named(name)
            .ok()
            .filter(|it| builder.tools_of(it).is_ok())
    }

    /// Stores work and queues it, and returns a token for each piece. `waiter` gets the first piece.
    /// `owner` is a person's name, or empty for the operator.
    pub fn accept(
        &self,
        owner: &str,
        work: &[Work],
        mut waiter: Option<Box<dyn Waiter>>,
    ) -> Result<Result<Vec<String>, Refusal>> {
        let mut state = self.state();
        if state.is_closed {
            return Ok(Err(Refusal::Closed));
        }
        if state.waiting() + work.len() > self.options.queue_length {
            return Ok(Err(Refusal::QueueIsFull));
        }
        let ledger = self.ledger();
        if !owner.is_empty() && ledger.count(Work::SUBMISSION, owner, 60)? >= SUBMISSIONS_A_MINUTE {
            return Ok(Err(Refusal::TooFast));
        }
        let tokens = ledger.add(owner, work)?;
        for token in &tokens {
            state.waiting.push_back((token.clone(), waiter.take()));
            self.queue.has_changed.notify_one();
        }
        Ok(Ok(tokens))
    }

    /// Refuses further work, so that [`Self::work`] ends when the queue is empty.
    pub fn close(&self) {
        self.state().is_closed = true;
        self.queue.has_changed.notify_all();
    }

    /// Removes old outcomes and builds. Call it about once a minute.
    pub fn tidy(&self) {
        let expired = self.ledger().expire(self.options.kept_days);
        self.warn_of(expired);
        self.session.cache().trim();
    }

    /// Does the queued work until the queue is closed and empty. `on_end` sees each finished piece.
    pub fn work(&self, on_end: &(dyn Fn(&Record) + Sync)) {
        let threads = match self.engine.remote() {
            Some(_) => REMOTE_THREADS,
            // A thread that is storing an outcome leaves its core to another.
            None => self.engine.worker_count() * 2,
        };
        std::thread::scope(|scope| {
            for _ in 0..threads {
                scope.spawn(|| {
                    while let Some((token, waiter)) = self.queue.take() {
                        let done = self.work_on(&token, waiter, on_end);
                        self.state().running.remove(&token);
                        self.warn_of(done);
                    }
                });
            }
        });
    }

    fn warn_of(&self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.session.warn(&error.to_string());
        }
    }

    fn work_on(
        &self,
        token: &str,
        waiter: Option<Box<dyn Waiter>>,
        on_end: &dyn Fn(&Record),
    ) -> Result<()> {
        let Some(mut record) = self.ledger().get(token)? else {
            return Ok(());
        };
        if let Work::PassingRun(_) = record.work {
            self.ledger().remove(token)?;
            if !waiter.as_ref().is_some_and(|it| it.is_waiting()) {
                return Ok(());
            }
        }
        let started = Instant::now();
        let (verdict, outcome) = self.outcome_of(token, &record.work);
        record.outcome = Some(outcome);
        if !matches!(record.work, Work::PassingRun(_)) {
            record.finished = self.ledger().finish(&record)?;
        }
        let mut state = self.state();
        *state.finished.entry(verdict).or_default() += 1;
        state.busy_seconds += started.elapsed().as_secs_f64();
        drop(state);
        on_end(&record);
        if let Some(waiter) = waiter {
            waiter.finish(record);
        }
        Ok(())
    }

    /// Does one piece of work. An error of judge's own becomes the verdict JE.
    fn outcome_of(&self, token: &str, work: &Work) -> (Verdict, Outcome) {
        let explained = |error: Error| {
            self.session.warn(&format!("{token}: {error}"));
            error.message
        };
        match work {
            Work::Run(request, _) | Work::PassingRun(request) => {
                let outcome = request.perform_on(&self.engine);
                let outcome = outcome.unwrap_or_else(|error| RunOutcome {
                    verdict: Verdict::Je,
                    message: explained(error),
                    ..RunOutcome::default()
                });
                (outcome.verdict, Outcome::Run(outcome))
            }
            Work::Submission(request) => {
                let on_case = |case| {
                    self.state()
                        .running
                        .entry(token.into())
                        .or_default()
                        .push(case)
                };
                let problem = self
                    .problem(&request.problem)
                    .ok_or_else(|| Error::input("its problem is gone"));
                let result =
                    problem.and_then(|problem| problem.judge(&self.engine, request, on_case));
                let result = result.unwrap_or_else(|error| SolutionResult {
                    problem: request.problem.clone(),
                    verdict: Verdict::Je,
                    message: explained(error),
                    ..SolutionResult::default()
                });
                (result.verdict, Outcome::Submission(Box::new(result)))
            }
        }
    }
}
