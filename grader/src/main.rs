//! judge: an online-judge style test harness and grader. docs/architecture.md is the map.

mod cli;
#[cfg(feature = "cluster")]
mod cluster;
mod listener;
mod render;
mod server;

use std::process::ExitCode;

fn main() -> ExitCode {
    judge_sandbox::run_if_launcher().unwrap_or_else(cli::main)
}
