//! Runs the tests of limits, comparison and communication once more, against the back end of macOS.
//! They need Linux to watch from outside. The target `portable` has the tests that run anywhere.

use std::process::Command;

use crate::support::Outcome;

/// The tests of what that back end does not promise.
const SKIPPED: [&str; 7] = [
    // Its samples do not tell the stack from other memory. The target `portable` has the verdicts.
    "the_stack_may_use_the_whole_memory_limit_and_no_more",
    // This one also grades a class, which needs a sandbox.
    "a_checker_reads_the_managers_output_and_stress_finds_a_fault",
    // It does not see a process that has left its group, and has nobody to clean up after SIGKILL.
    "a_background_child_neither_delays_the_verdict_nor_survives_it",
    "a_judge_that_is_signalled_leaves_nothing_behind",
    // It does not know the cores, so every time-out among others runs again.
    "only_a_stopped_run_that_could_be_disturbed_runs_again",
    // Linux counts judge's own memory in that of a new child, and fails a thread's huge stack.
    "a_huge_answer_leaves_no_trace_in_the_next_figure",
    "threads_start_under_a_limit_larger_than_the_machine",
];

#[test]
fn the_portable_back_end_passes_the_same_tests() {
    let mut tests = Command::new(std::env::current_exe().unwrap());
    tests.env("JUDGE_INTERNAL_PORTABLE", "1");
    tests.args(["limits::", "comparison::", "tasks::communication::"]);
    for name in SKIPPED {
        tests.args(["--skip", name]);
    }
    Outcome::of(&mut tests)
        .exits(0)
        .says("a_spinner_is_stopped_soon_after_a_short_limit ... ok");
}
