//! The command-line tests that build on every system. On Linux they use the back end of macOS.
//!
//! `.ci/portable` runs them, without those that `skipped.txt` lists for the system.

// These modules also have helpers for the tests of Linux alone.
#![allow(dead_code)]

mod system;

#[path = "../cli/add.rs"]
mod add;
#[path = "../cli/against.rs"]
mod against;
#[path = "../cli/baseline.rs"]
mod baseline;
#[path = "../cli/builds.rs"]
mod builds;
#[path = "../cli/check.rs"]
mod check;
#[path = "../cli/checkers.rs"]
mod checkers;
#[path = "../cli/ci_output.rs"]
mod ci_output;
#[path = "../cli/compare.rs"]
mod compare;
#[path = "../cli/comparison.rs"]
mod comparison;
#[path = "../cli/digests.rs"]
mod digests;
#[path = "../cli/folders.rs"]
mod folders;
#[path = "../cli/generate.rs"]
mod generate;
#[path = "../cli/groups.rs"]
mod groups;
#[path = "../cli/interactors.rs"]
mod interactors;
#[path = "../cli/listen.rs"]
mod listen;
#[path = "../cli/merging.rs"]
mod merging;
#[path = "../cli/named_io.rs"]
mod named_io;
#[path = "../cli/outputs.rs"]
mod outputs;
#[path = "../cli/own_settings.rs"]
mod own_settings;
#[path = "../cli/own_tests.rs"]
mod own_tests;
#[path = "../cli/programs.rs"]
mod programs;
#[path = "../cli/raw_http.rs"]
mod raw_http;
#[path = "../cli/revisions.rs"]
mod revisions;
#[path = "../cli/shards.rs"]
mod shards;
#[path = "../cli/shipping.rs"]
mod shipping;
#[path = "../cli/stored.rs"]
mod stored;
#[path = "../cli/stress.rs"]
mod stress;
#[path = "../cli/stumbles.rs"]
mod stumbles;
#[path = "../cli/submissions.rs"]
mod submissions;
#[path = "../cli/support.rs"]
mod support;
#[path = "../cli/try_out.rs"]
mod try_out;

/// What `support` asks of each target.
mod suite {
    pub fn prepare(judge: &mut std::process::Command) {
        judge.env("JUDGE_INTERNAL_PORTABLE", "1");
    }

    pub fn set_up(_desk: &crate::support::Desk) {}

    pub fn adapt(source: String) -> String {
        source
    }

    pub fn interpreter_mib() -> u32 {
        0
    }
}
