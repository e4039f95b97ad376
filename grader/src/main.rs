//! judge: an online-judge style test harness and grader. docs/architecture.md is the map.

mod cache;
mod class;
mod cli;
#[cfg(feature = "cluster")]
mod cluster;
mod compare;
mod engine;
mod error;
mod gate;
mod generate;
mod interrupt;
mod litter;
mod load;
mod output;
mod problem;
mod program;
mod render;
mod report;
mod sandbox;
mod statistics;
mod store;
mod stress;
mod text;
mod units;
mod verdict;

use std::process::ExitCode;

fn main() -> ExitCode {
    if sandbox::launcher::is_this_process() {
        sandbox::launcher::main()
    } else {
        cli::main()
    }
}
