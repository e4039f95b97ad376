//! Tests of the engine against the fake back end. They start no process, and none of them reads a
//! clock.

mod cancellation;
mod scheduling;
mod task_kinds;
mod tasks;
mod verdicts;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender};
use std::time::Duration;

use judge_base::cache::Cache;
use judge_base::cancel::CancelToken;
use judge_model::problem::{Case, Problem};
use judge_model::program::Languages;
use judge_model::report::SolutionResult;
use judge_sandbox::fake::{FakeBackend, Gate, Process};
use tempfile::TempDir;

use crate::build::{BuildPlan, Builder};
use crate::{Engine, Job, JobEvent, JobHandle, JobId, JudgeOptions, PreparedProblem, Scheduler};

/// A scheduler on a fake back end, with a folder for tests and for the cache.
struct Fixture {
    scheduler: Arc<Scheduler>,
    backend: FakeBackend,
    folder: TempDir,
    problem_count: AtomicUsize,
}

impl Fixture {
    fn new(workers: usize, backend: FakeBackend) -> Self {
        Self::with_capacity(workers, 100, backend)
    }

    /// The back end also gets the program `echo`, which is right on every case.
    fn with_capacity(workers: usize, jobs: usize, backend: FakeBackend) -> Self {
        let backend = backend.program("echo", |process| drop(echo(process)));
        let [workers, jobs] = [workers, jobs].map(|count| NonZeroUsize::new(count).unwrap());
        let scheduler = Scheduler::with_capacity(Arc::new(backend.clone()), workers, jobs).unwrap();
        Self {
            scheduler: Arc::new(scheduler),
            backend,
            folder: TempDir::new().unwrap(),
            problem_count: 0.into(),
        }
    }

    /// A new client of the scheduler.
    fn engine(&self) -> Engine {
        let builder = Builder::new(
            Arc::new(Cache::in_folder(self.folder.path(), u64::MAX)),
            Languages::built_in(),
        );
        Engine::new(
            self.scheduler.clone(),
            builder,
            CancelToken::default(),
            Arc::new(|_| {}),
        )
    }

    fn file(&self, name: &str, content: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, content).unwrap();
        path
    }

    /// A problem with a time limit of 2 s. Case N has N as its input and as its answer, and is
    /// worth one point.
    fn problem(&self, case_count: usize) -> Problem {
        let id = self.problem_count.fetch_add(1, Ordering::Relaxed);
        let mut problem = Problem::default();
        problem.task.rules.name_files("task");
        for number in 1..=case_count {
            let file = self.file(&format!("{id}-{number}.txt"), &format!("{number}\n"));
            let mut case = Case {
                name: number.to_string(),
                input: file.clone(),
                answer: Some(file),
                ..Case::default()
            };
            case.settings.max_score = 1.0;
            problem.cases.push(case);
        }
        problem
    }

    /// The plan of the fake program that has this name.
    fn plan(&self, program: &str) -> BuildPlan {
        let path = self.folder.path().join(program);
        if !path.exists() {
            self.file(program, program);
        }
        BuildPlan::Executable {
            path,
            interpreter: None,
            entry: None,
        }
    }

    fn job_on(&self, program: &str, prepared: Arc<PreparedProblem>) -> Job {
        Job {
            prepared,
            name: program.into(),
            build_plan: self.plan(program),
        }
    }

    fn job(&self, program: &str, case_count: usize) -> Job {
        self.job_on(program, PreparedProblem::new(self.problem(case_count)))
    }

    /// Submits a job from a new client.
    fn submit(&self, program: &str, case_count: usize, events: &Sender<JobEvent>) -> JobHandle {
        let (job, options) = (self.job(program, case_count), JudgeOptions::default());
        self.engine().submit(job, options, events).unwrap()
    }

    fn judge(&self, job: Job, options: JudgeOptions) -> SolutionResult {
        self.engine().judge(&[job], options).unwrap().remove(0)
    }
}

/// Prints the first line of the input, and returns it.
fn echo(process: &mut Process) -> String {
    let line = process.read_line();
    process.print(&line);
    line
}

/// A back end with the program `held`, which waits at the gate before it answers rightly.
fn held_at(gate: &Gate) -> FakeBackend {
    let gate = gate.clone();
    FakeBackend::default().program("held", move |process| {
        process.wait_at(&gate);
        echo(process);
    })
}

/// The verdicts of the cases, as in `AC WA SKIP`.
fn verdicts(result: &SolutionResult) -> String {
    Vec::from_iter(result.cases.iter().map(|case| case.verdict.to_string())).join(" ")
}

/// The next event. The timeout only keeps a broken test from hanging.
fn next_event(events: &Receiver<JobEvent>) -> JobEvent {
    events
        .recv_timeout(Duration::from_secs(60))
        .expect("an event is due")
}

/// Reads events until a job ends.
fn next_result(events: &Receiver<JobEvent>) -> (JobId, SolutionResult) {
    loop {
        if let JobEvent::Finished { job, result, .. } = next_event(events) {
            return (job, *result.unwrap());
        }
    }
}
