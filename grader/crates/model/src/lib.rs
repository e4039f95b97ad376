//! Describes problems, programs and results, and computes scores. It runs nothing.
//!
//! This crate is internal to judge, and has no stable API.

pub mod isolation;
pub mod problem;
pub mod program;
pub mod report;
pub mod verdict;
