//! The things that judge can be asked to do, each from plain options to a report.
//!
//! This crate is internal to judge, and has no stable API.

pub mod gate;
pub mod generate;
pub mod store;
pub mod stress;
