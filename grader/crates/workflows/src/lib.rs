//! The things that judge can be asked to do, each from plain options to a report.
//!
//! A front end opens a [`Session`], calls one workflow with it, and shows the result. Nothing here
//! prints or parses arguments: warnings and progress go to the observer of the session.
//!
//! | Module | What it does |
//! |---|---|
//! | [`run`] | It judges the solutions that the user names. |
//! | [`try_out`] | It runs a solution with no answer, and passes on all that it prints. |
//! | [`add`] | It adds a case to a folder or a problem. |
//! | [`receive`] | It keeps a problem that the browser has sent. |
//! | [`check`] | It checks that the solutions of a problem get their expected verdicts. |
//! | [`grade`] | It judges the submissions of a class. |
//! | [`similar`] | It ranks pairs of a class's submissions by the code that they share. |
//! | [`eval`] | It judges a model's programs on a data set. |
//! | [`compare`] | It times solutions against each other. |
//! | [`stress`] | It finds an input that breaks a solution, and shrinks it. |
//! | [`audit`] | It says how good a problem's tests and limits are. |
//! | [`export`] | It writes problems in the format of another judge. |
//! | [`generate`] | It generates and validates test data. |
//! | [`submit`] | It judges a solution and keeps it. |
//! | [`board`] | It ranks the kept submissions. |
//! | [`serve`] | It takes work from the clients of a server, and keeps it until it is done. |
//! | [`gate`] | It has the options for CI, and merges the reports of shards. |
//!
//! This crate is internal to judge, and has no stable API.

#![warn(missing_docs)]

pub mod add;
pub mod audit;
pub mod board;
pub mod check;
pub mod compare;
pub mod eval;
pub mod export;
pub mod gate;
pub mod generate;
pub mod grade;
mod plan;
mod ranking;
pub mod receive;
mod revision;
pub mod run;
pub mod serve;
mod session;
pub mod similar;
mod solutions;
mod store;
pub mod stress;
pub mod submit;
pub mod try_out;

pub use plan::{JudgedSolution, Judgement};
pub use session::{
    LoadOptions, MAKE_HEADERS_ARGUMENT, Session, SessionEvent, SessionObserver, SessionOptions,
    make_headers,
};
pub use solutions::NamedSolution;
