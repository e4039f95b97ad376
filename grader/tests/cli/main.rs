//! Runs the real `judge` on real programs, as its users do.

mod bad_input;
mod builds;
mod checkers;
mod comparison;
mod folders;
mod groups;
mod html;
mod interactors;
mod isolation;
mod languages;
mod limits;
mod modules;
mod named_io;
mod programs;
mod support;
mod terminal;
mod toolchains;
mod watch;
