//! The kinds of task beyond batch and interactive ones, as problem.toml describes them.

pub mod communication;
pub mod function;
pub mod objective;
pub mod output_only;
