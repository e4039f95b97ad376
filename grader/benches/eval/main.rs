//! How fast `judge eval` is beside a harness with no sandbox, and how its memory grows.
//!
//! `cargo bench --bench eval` gives the speed, and `cargo bench --bench eval -- memory` the memory.

#[path = "../support/memory.rs"]
mod memory;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};

const TASKS: usize = 100;
const ROUNDS: usize = 3;
/// The system's Python, because a version manager's shim would slow the baseline down.
const PATH: &str = "/usr/bin:/bin";

fn main() {
    let desk = tempfile::tempdir().expect("a temporary folder");
    let folder = desk.path();
    if std::env::args().any(|word| word == "memory") {
        for samples in [10_000, 100_000] {
            write_data(folder, samples, Some(1));
            let (seconds, peak_mib) = judge(folder, samples);
            println!("{samples:>7} samples {seconds:>6.1} s, judge's peak {peak_mib:.1} MiB");
        }
        return;
    }
    const SAMPLES: usize = 500;
    println!("programs a second     judge  baseline  ratio");
    for (name, tests) in [
        ("asserts", None),
        ("3 tests", Some(3)),
        ("20 tests", Some(20)),
    ] {
        write_data(folder, SAMPLES, tests);
        let mut rounds =
            [(); ROUNDS].map(|()| (judge(folder, SAMPLES).0, baseline(folder, SAMPLES)));
        rounds.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
        let (own, other) = rounds[ROUNDS / 2];
        let [own, other] = [own, other].map(|seconds| SAMPLES as f64 / seconds);
        println!("{name:<20} {own:>6.0} {other:>9.0} {:>6.2}", own / other);
    }
}

/// Writes tasks with this many tests on standard input, or else with asserts. All samples differ,
/// and all pass.
fn write_data(folder: &Path, samples: usize, tests: Option<usize>) {
    let task = |id: usize| match tests {
        Some(tests) => {
            let test =
                |n| json!({"input": format!("{n} {id}\n"), "output": format!("{}\n", n + id)});
            json!({"question_id": id, "public_test_cases": Value::from_iter((0..tests).map(test)).to_string()})
        }
        None => json!({
            "task_id": id, "prompt": "def f(a, b):\n", "entry_point": "f",
            "test": format!("def check(g):\n    for n in range(8):\n        assert g(n, {id}) == n + {id}\n"),
        }),
    };
    let body = if tests.is_some() {
        "a, b = map(int, input().split())\nprint(a + b)"
    } else {
        "    return a + b"
    };
    let sample =
        |n: usize| json!({"task_id": n % TASKS, "completion": format!("{body}\n# {n:0500}\n")});
    let lines = |records: &mut dyn Iterator<Item = Value>| {
        records.map(|it| format!("{it}\n")).collect::<String>()
    };
    fs::write(folder.join("tasks"), lines(&mut (0..TASKS).map(task))).unwrap();
    fs::write(folder.join("samples"), lines(&mut (0..samples).map(sample))).unwrap();
}

/// Returns the seconds that judge takes, and its peak memory in MiB.
fn judge(folder: &Path, samples: usize) -> (f64, f64) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_judge"));
    command.args(
        "eval tasks samples --sandbox full -j 2 --no-cache --out out.jsonl --json all.json"
            .split(' '),
    );
    command
        .current_dir(folder)
        .env("PATH", PATH)
        .stdout(Stdio::null());
    command
        .env("XDG_CACHE_HOME", folder.join("cache"))
        .env("XDG_CONFIG_HOME", folder.join("config"));
    let started = Instant::now();
    let peak_mib = memory::run_for_peak_mib(&mut command);
    let seconds = started.elapsed().as_secs_f64();
    let report: Value =
        serde_json::from_slice(&fs::read(folder.join("all.json")).unwrap()).unwrap();
    assert_eq!(report["evaluation"]["run"], samples);
    assert_eq!(report["evaluation"]["verdicts"], json!({"AC": samples}));
    (seconds, peak_mib)
}

fn baseline(folder: &Path, samples: usize) -> f64 {
    let mut command = Command::new("python3");
    command.args(["-c", include_str!("harness.py"), "tasks", "samples"]);
    let started = Instant::now();
    let output = command
        .current_dir(folder)
        .env("PATH", PATH)
        .output()
        .expect("Python starts");
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        format!("{samples}\n")
    );
    started.elapsed().as_secs_f64()
}
