//! Turns a source into a program that can run.
//!
//! Solutions, checkers, interactors, generators and validators all take the same two steps:
//!
//! 1. [`Builder::resolve`] reads a [`Source`](judge_model::program::Source), finds its tools and
//!    returns a [`BuildPlan`]. It reports what a user can get wrong before anything is compiled.
//! 2. [`WorkerThread::build`](crate::WorkerThread::build) makes a [`Program`] from the plan. It
//!    compiles in a sandbox, and keeps the result in the cache under a hash of its inputs.
//!
//! `fast/` has the precompiled headers and the static linking of C and C++, and `hosted/` runs
//! a Python source with no build of its own.

mod builder;
mod cargo;
mod command;
mod compilation;
mod compiler;
mod fast;
mod folders;
mod gather;
mod hosted;
mod imports;
mod language_tools;
mod libraries;
mod messages;
mod on_worker;
mod outcome;
mod outputs;
mod placeholders;
mod plan;
mod primer;
mod program;
mod reach;
mod reading;
mod revisions;
mod source_trees;
mod toolchain;
mod user_paths;
mod warm_python;

pub use builder::Builder;
pub use cargo::CargoProject;
pub use compiler::default_compiler_limits;
pub use fast::header::{HeaderRecipe, HeaderWishes};
pub use libraries::Libraries;
pub use outcome::BuildOutcome;
pub use plan::BuildPlan;
pub use program::Program;
pub use reading::EXECUTABLE_LANGUAGE;
pub use revisions::{Revision, Revisions};
pub use source_trees::SourceTrees;
pub use user_paths::UserPaths;

pub(crate) use fast::header::starts_with_standard_header;
pub(crate) use messages::missing_import_help;
