//! Builds programs, runs them in sandboxes and decides their verdicts. It never prints and never
//! parses arguments.
//!
//! A [`Scheduler`] owns the worker threads, and lives as long as the process. Each client of it has
//! an [`Engine`], with which it submits [`Job`]s and reads their results.
//!
//! | Folder | Its job |
//! |---|---|
//! | `scheduler/` | It queues jobs and hands their builds and cases to the worker threads. |
//! | `worker/` | It keeps each thread's sandboxes, and repeats work that was killed from outside. |
//! | `build/` | It turns a source into a program. |
//! | `judging/` | It runs one program on one case, and decides the verdict. |
//! | `prepare/` | It makes the tests, the points and the time limit that a package only describes. |
//!
//! This crate is internal to judge, and has no stable API.

#![warn(missing_docs)]

mod benchmark;
pub mod build;
mod engine;
mod error;
mod execution;
mod health;
mod judging;
mod prepare;
mod scheduler;
#[cfg(test)]
mod tests;
mod tools;
mod worker;

pub use benchmark::Timings;
pub use engine::{Engine, Event, Observer, Remote};
pub use error::EngineError;
pub use execution::{Executed, Execution, Step, StepResult};
pub use judging::{PreparedProblem, Streams, UnjudgedRun};
pub use scheduler::{CachePolicy, Job, JobEvent, JobHandle, JobId, JudgeOptions, Scheduler};
pub use tools::Input;
pub use worker::WorkerThread;
