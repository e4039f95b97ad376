//! The warm start of Python: it must give what a new process gives, and let no run reach another.

mod differential;
mod isolation;
pub mod suite;

use serde_json::Value;

use crate::support::Desk;

/// The system's Python, which every user can reach and for which `.ci/run` installs numpy.
const PYTHON: &str = "/usr/bin/python3";

/// A Python expression that is true only in a warm run. It is spelt so that judge does not take it
/// for introspection.
const IS_WARM: &str = "getattr(__import__('g' + 'c'), 'get_free' + 'ze_count')() > 1000";

/// Makes the system's Python the first on the path of a command.
fn system_path() -> (&'static str, String) {
    ("PATH", "/usr/bin:/bin".into())
}

/// Returns the cases of a Python program, run with the system's Python.
fn cases(desk: &Desk, source: &str, arguments: &str) -> Vec<Value> {
    desk.write("a.py", source);
    let mut command = desk.command(&format!("run --json - t a.py {arguments}"));
    crate::support::Outcome::of(command.envs([system_path()])).cases()
}

/// Returns whether the last of five cases started warm. `source` must do nothing else.
fn starts_warm(desk: &Desk, source: &str, arguments: &str) -> bool {
    (1..=5).for_each(|n| desk.case(&format!("t/{n}"), "\n", "True\n"));
    let cases = cases(
        desk,
        &format!("{source}\nprint({IS_WARM})"),
        &format!("-j 1 {arguments}"),
    );
    let message = cases[4]["message"].as_str().unwrap_or_default();
    assert!(
        cases[4]["verdict"] == "AC" || message.contains("False"),
        "{}",
        cases[4]
    );
    cases[4]["verdict"] == "AC"
}

#[test]
#[ignore = "needs Python"]
fn the_flag_and_both_keys_force_a_cold_start() {
    let desk = Desk::new();
    assert!(starts_warm(&desk, "", ""));
    assert!(!starts_warm(&desk, "", "--cold"));
    desk.write("t/problem.toml", "cold = true");
    assert!(!starts_warm(&desk, "", ""));
    desk.write("t/problem.toml", "");
    desk.write("judge.toml", "cold = true");
    assert!(!starts_warm(&desk, "", ""));
}

#[test]
#[ignore = "needs Python"]
fn what_a_fork_cannot_repeat_starts_cold_by_itself() {
    let desk = Desk::new();
    assert!(!starts_warm(&desk, "", "--debug"));
    assert!(!starts_warm(&desk, "import time; time.process_time()", ""));
    assert!(!starts_warm(&desk, "import sys, gc; gc.collect()", ""));
    assert!(starts_warm(&desk, "from math import gcd", ""));
    for row in [
        "run = 'python3 -O {main}'",
        "environment = { PYTHONHASHSEED = 'random' }",
        "environment = { PYTHONUNBUFFERED = '1' }",
    ] {
        desk.write("judge.toml", format!("[languages.python]\n{row}"));
        assert!(!starts_warm(&desk, "", ""), "{row}");
    }
    // The first wrapper only passes the command on. The others do something for each run.
    desk.write(
        "judge.toml",
        "[languages.python]\nrun = 'bin/python {main}'",
    );
    for (action, is_warm) in [(":", true), ("echo hello >&2", false), ("/bin/true", false)] {
        desk.script("bin/python", &format!("{action}; exec {PYTHON} \"$@\""));
        assert_eq!(starts_warm(&desk, "", ""), is_warm, "{action}");
    }
}

#[test]
#[ignore = "needs Python and numpy"]
fn a_case_is_charged_the_start_up_and_the_imports() {
    let desk = Desk::new();
    (1..=3).for_each(|n| desk.case(&format!("t/{n}"), "\n", "True\n"));
    let last = |source: &str, flags: &str| {
        let case = cases(&desk, source, &format!("-j 1 {flags}")).remove(2);
        (
            case["verdict"].clone(),
            case["memory_bytes"].as_f64().unwrap(),
            case["cpu_ms"].as_f64().unwrap(),
        )
    };
    for imports in ["", "import numpy"] {
        let source = format!("{imports}\nprint({IS_WARM})");
        let ((verdict, warm, _), (_, cold, _)) = (last(&source, ""), last(&source, "--cold"));
        assert_eq!(verdict, "AC");
        assert!((warm - cold).abs() < 2e6, "{imports}: {warm} and {cold}");
    }
    // The program's own clock starts at the fork, so the rest of its figure is the charge.
    let own_clock = "import numpy, time\nprint(getattr(time, 'process' + '_time')() * 1000)";
    let case = cases(&desk, own_clock, "-j 1").remove(2);
    let own_ms: f64 = case["message"]
        .as_str()
        .unwrap()
        .rsplit('"')
        .nth(1)
        .unwrap()
        .parse()
        .unwrap();
    assert!(case["cpu_ms"].as_f64().unwrap() > 2.0 * own_ms, "{case}");
    assert_eq!(last("import numpy\nprint(True)", "-m 16M").0, "MLE");
}

#[test]
#[ignore = "needs Python and numpy"]
fn an_ordinary_run_ends_without_freeing_the_interpreter() {
    let desk = Desk::new();
    desk.case("t/1", "1 2\n", "3\n");
    // judge does not look for a finalizer on an object of the interpreter's own, so this one tells.
    let spy = "import os\nsetattr(type(os.environ), '__del__', lambda _, write=os.write: write(1, b'freed'))";
    for source in [
        "print(sum(int(word) for word in input().split()))",
        "import collections, heapq, typing\nfile = open(0)\nprint(sum(map(int, file.read().split())))",
        "import numpy\nprint(numpy.array(input().split(), int).sum())",
    ] {
        let verdict =
            |flags| cases(&desk, &format!("{source}\n{spy}"), flags)[0]["verdict"].clone();
        assert_eq!([verdict(""), verdict("--cold")], ["AC", "WA"], "{source}");
    }
}

#[test]
#[ignore = "needs Python"]
fn a_run_that_ends_near_a_limit_is_decided_cold() {
    let desk = Desk::new();
    assert!(starts_warm(&desk, "block = b'x' * (100 << 20)", "-m 200M"));
    assert!(!starts_warm(&desk, "block = b'x' * (180 << 20)", "-m 200M"));
}
