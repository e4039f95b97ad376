//! How often `judge compare` and `judge check --against` are wrong, with their default budgets.
//!
//! `cargo bench --bench statistics [-- idle|busy] [TRIALS]`. docs/performance.md has the figures.

use std::fs;
use std::hint::black_box;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use serde_json::Value;
use tempfile::TempDir;

const CASES: usize = 2;
/// Dependent multiplications in each case: several milliseconds, so that starting a process is a small part of them.
const STEPS: u64 = 3_500_000;
const SHIPPED: &str = "problems/work/solutions/accepted/work.c";

fn source(percent: u64, comment: &str) -> String {
    format!(
        r#"#include <stdio.h>
        /* {comment} */
        int main(void) {{
            unsigned long x;
            if (scanf("%lu", &x) != 1) return 1;
            for (long i = 0; i < {}; i++) x = (x ^ x >> 29) * 6364136223846793005 + 1;
            volatile unsigned long kept = x;
            puts("done");
        }}"#,
        STEPS * percent / 100
    )
}

/// A workspace in git, with the base solution committed.
struct Bench(TempDir);

impl Bench {
    fn new() -> Self {
        let bench = Self(tempfile::tempdir().expect("a temporary folder"));
        bench.write("judge.toml", "");
        bench.write("problems/work/problem.toml", "");
        for case in 1..=CASES {
            bench.write(&format!("testdata/work/{case}.in"), &format!("{case}\n"));
            bench.write(&format!("testdata/work/{case}.out"), "done\n");
        }
        bench.write(SHIPPED, &source(100, "base"));
        bench.write("base.c", &source(100, "base"));
        for line in [
            "init -q",
            "add -A",
            "-c user.name=bench -c user.email=bench@example.com commit -qm base",
        ] {
            assert!(
                bench
                    .command("git", line)
                    .status()
                    .expect("git is installed")
                    .success()
            );
        }
        bench
    }

    fn write(&self, name: &str, content: &str) {
        let path = self.0.path().join("work").join(name);
        fs::create_dir_all(path.parent().expect("a folder"))
            .and_then(|()| fs::write(path, content))
            .expect("a file");
    }

    fn command(&self, program: &str, line: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command
            .env("XDG_CACHE_HOME", self.0.path().join("cache"))
            .env("XDG_CONFIG_HOME", self.0.path().join("config"))
            .stdin(Stdio::null());
        command
            .args(line.split(' '))
            .current_dir(self.0.path().join("work"));
        command
    }

    fn judge(&self, line: &str) -> Value {
        let output = self
            .command(env!("CARGO_BIN_EXE_judge"), line)
            .args(["--json", "-"])
            .output()
            .expect("judge");
        let screen = String::from_utf8_lossy(&output.stderr);
        let report: Value = serde_json::from_slice(&output.stdout).expect(&screen);
        assert!(
            report["results"]
                .as_array()
                .expect(&screen)
                .iter()
                .all(|result| result["verdict"] == "AC"),
            "{screen}"
        );
        report
    }

    /// The finding. Each trial's comment makes a new build, which lies elsewhere in memory.
    fn compare(&self, percent: u64, trial: &str) -> Value {
        self.write("other.c", &source(percent, trial));
        self.judge("compare work base.c other.c")["comparisons"][0]["finding"].take()
    }

    fn gate_fails(&self, percent: u64, trial: &str) -> bool {
        self.write(SHIPPED, &source(percent, trial));
        let report = self.judge("check --against HEAD");
        assert!(
            report.to_string().contains("the CPU time"),
            "nothing was timed: {report}"
        );
        report["regressions"].is_array()
    }
}

/// What is counted, how many in a hundred it should be, and one trial.
type Experiment = (&'static str, &'static str, fn(&Bench, &str) -> bool);

const EXPERIMENTS: [Experiment; 4] = [
    (
        "compare calls a copy different",
        "at most 5",
        |bench, trial| bench.compare(100, trial) != "inconclusive",
    ),
    ("the gate fails a copy", "at most 1", |bench, trial| {
        bench.gate_fails(100, trial)
    }),
    (
        "compare finds 15% more work",
        "at least 95",
        |bench, trial| bench.compare(115, trial) == "slower",
    ),
    (
        "the gate finds 15% more work",
        "at least 95",
        |bench, trial| bench.gate_fails(115, trial),
    ),
];

/// Keeps a core busy, and the caches and the memory bus with it.
fn disturb(is_over: &AtomicBool) {
    let mut memory = vec![0u8; 64 << 20];
    while !is_over.load(Ordering::Relaxed) {
        black_box(&mut memory)
            .iter_mut()
            .step_by(64)
            .for_each(|byte| *byte = byte.wrapping_add(1));
    }
}

fn main() {
    static IS_OVER: AtomicBool = AtomicBool::new(false);
    let (mut machines, mut trials) = (vec!["idle", "busy"], 100);
    for word in std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
    {
        match word.as_str() {
            "idle" | "busy" => machines.retain(|machine| *machine == word),
            number => {
                trials = number
                    .parse()
                    .expect("the arguments are [idle|busy] [TRIALS]")
            }
        }
    }
    for machine in machines {
        let bench = Bench::new();
        let neighbour = (machine == "busy").then(|| std::thread::spawn(|| disturb(&IS_OVER)));
        for (what, aim, trial) in EXPERIMENTS {
            let started = Instant::now();
            let count = (0..trials)
                .filter(|number| trial(&bench, &format!("trial {number}")))
                .count();
            let seconds = started.elapsed().as_secs_f64() / f64::from(trials);
            println!(
                "{machine}  {what:31} {count:3} of {trials}  (aim: {aim} of 100; {seconds:.2} s a trial)"
            );
        }
        if let Some(neighbour) = neighbour {
            IS_OVER.store(true, Ordering::Relaxed);
            neighbour.join().expect("the neighbour ends");
        }
    }
}
