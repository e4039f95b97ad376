//! Runs the real `judge` on real programs, as its users do.

mod comparison;
mod isolation;
mod limits;
mod programs;
mod support;
