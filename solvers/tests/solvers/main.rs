//! Runs the solver binaries against brute forces and on malformed input.

mod bit;
mod maze;
mod walk;

use proptest::test_runner::{Config, RngSeed};
use std::io::Write;
use std::process::{Command, Output, Stdio};

fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn run(solver: &str, input: &[u8]) -> Output {
    let mut child = Command::new(solver)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

#[track_caller]
fn answer(solver: &str, input: &str) -> String {
    let output = run(solver, input.as_bytes());
    assert!(output.status.success(), "{input:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Each input must get exit code 1, no answer, and a message that contains the given words.
#[track_caller]
fn assert_refuses(solver: &str, inputs: &[(&[u8], &str)]) {
    for (input, words) in inputs {
        let output = run(solver, input);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{words}: {message}");
        assert!(output.stdout.is_empty(), "{words}: {output:?}");
        assert!(message.contains(words), "{words}: {message}");
    }
}

fn grid_input(grid: &[Vec<char>]) -> String {
    let rows: Vec<_> = grid.iter().map(String::from_iter).collect();
    format!("{} {}\n{}\n", grid.len(), grid[0].len(), rows.join("\n"))
}
