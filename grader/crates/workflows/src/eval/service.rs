//! Judges samples for the Python module, which sends a line of JSON for each and gets one back.
//!
//! Replies come in any order. The protocol is private, because the wheel carries both of its ends.

use std::collections::{BTreeMap, VecDeque};
use std::io::{BufRead, Write};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::sync::lock;
use judge_base::units::{Size, Time};
use judge_engine::{Engine, Job, JobEvent, JobId};
use judge_formats::data_set::samples::Sample;
use judge_formats::data_set::{language_named, repaired};
use judge_model::problem::Settings;
use serde::Deserialize;
use serde_json::json;

use super::task::{OpenTask, Outcome};
use super::{Trimmer, judge_options};
use crate::Session;

/// How many tasks keep their tests on disk, in case more samples come for them.
const OPEN_TASKS: usize = 32;

#[derive(Deserialize)]
struct Request {
    id: u64,
    /// The task's record. It is a text, because Python's JSON may have `NaN` in it.
    task: String,
    sample: Sample,
    time_limit: Option<String>,
    memory_limit: Option<String>,
    fail_fast: bool,
}

/// A job that has been submitted, with the id of its request.
type Pending = (JobId, (u64, Arc<OpenTask>));

/// Answers requests until the input ends, and then stops what is still running.
pub fn serve(session: &mut Session, input: impl BufRead, output: impl Write + Send) -> Result<()> {
    session.require_isolation()?;
    let engine = session.quiet_engine(session.builder([])?)?;
    let output = Mutex::new(output);
    let reply = |id: u64, outcome: Result<Outcome>| {
        let line = match outcome {
            Ok(outcome) => json!({"id": id, "result": outcome}),
            Err(error) => json!({"id": id, "error": error.to_string()}),
        };
        let mut output = lock(&output);
        if writeln!(output, "{line}")
            .and_then(|()| output.flush())
            .is_err()
        {
            engine.cancel_token().cancel();
        }
    };
    let (events, finished) = mpsc::channel();
    let (pending, submitted) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(|| answer(finished, submitted, &reply));
        let intake = Intake {
            session,
            engine: &engine,
            tasks: VecDeque::new(),
        };
        let outcome = intake.read(input, events, pending, &reply);
        engine.cancel_token().cancel();
        outcome
    })
}

type Reply<'a> = &'a (dyn Fn(u64, Result<Outcome>) + Sync);

/// Replies to each request when its job ends.
fn answer(finished: Receiver<JobEvent>, submitted: Receiver<Pending>, reply: Reply<'_>) {
    let mut pending = BTreeMap::new();
    for event in finished {
        let JobEvent::Finished { job, result, .. } = event else {
            continue;
        };
        // A job may end before its submitter has said whose it is.
        while !pending.contains_key(&job) {
            let Ok((job, request)) = submitted.recv() else {
                return;
            };
            pending.insert(job, request);
        }
        let (id, task) = pending.remove(&job).expect("it has just been found");
        let outcome = result.and_then(|result| match result.incomplete {
            true => Err(Error::cancelled()),
            false => Ok(task.outcome(*result)),
        });
        reply(id, outcome);
    }
}

/// Turns requests into jobs.
struct Intake<'a> {
    session: &'a Session,
    engine: &'a Engine,
    /// The tasks that were used last, with the latest at the back.
    tasks: VecDeque<(Digest, Arc<OpenTask>)>,
}

impl Intake<'_> {
    fn read(
        mut self,
        input: impl BufRead,
        events: Sender<JobEvent>,
        pending: Sender<Pending>,
        reply: Reply<'_>,
    ) -> Result<()> {
        let mut trimmer = Trimmer::default();
        for line in input.split(b'\n') {
            let request: Request = serde_json::from_slice(&line?).map_err(Error::input)?;
            match self.job(&request) {
                Ok((task, Ok(job))) => {
                    trimmer.count(&job, self.session.cache());
                    let handle =
                        self.engine
                            .submit(job, judge_options(request.fail_fast), &events)?;
                    pending
                        .send((handle.id(), (request.id, task)))
                        .map_err(Error::judge)?;
                }
                Ok((_, Err(outcome))) => reply(request.id, Ok(outcome)),
                Err(error) => reply(request.id, Err(error)),
            }
        }
        Ok(())
    }

    fn job(&mut self, request: &Request) -> Result<(Arc<OpenTask>, Result<Job, Outcome>)> {
        let builder = self.engine.builder();
        if let Some(name) = &request.sample.language {
            language_named(&builder.languages, name)?;
        }
        let task = self.task(request)?;
        let job = task.job(&request.sample, builder, None)?;
        Ok((task, job))
    }

    fn task(&mut self, request: &Request) -> Result<Arc<OpenTask>> {
        let (json, time, memory) = (
            request.task.as_bytes(),
            &request.time_limit,
            &request.memory_limit,
        );
        let key = Digest::of(&(Digest::of_bytes(json), time, memory, request.fail_fast))?;
        let position = self.tasks.iter().position(|(known, _)| *known == key);
        let task = match position.and_then(|position| self.tasks.remove(position)) {
            Some((_, task)) => task,
            None => {
                let settings = Settings {
                    time: time
                        .as_deref()
                        .map(str::parse::<Time>)
                        .transpose()
                        .map_err(Error::input)?,
                    memory: memory
                        .as_deref()
                        .map(str::parse::<Size>)
                        .transpose()
                        .map_err(Error::input)?,
                    ..Settings::default()
                };
                let json = repaired(json.to_vec());
                Arc::new(OpenTask::of_record(
                    &json,
                    self.session.cache(),
                    &settings,
                    request.fail_fast,
                )?)
            }
        };
        self.tasks.push_back((key, task.clone()));
        if self.tasks.len() > OPEN_TASKS {
            self.tasks.pop_front();
        }
        Ok(task)
    }
}
