//! How `judge grade` scales with a class: wall time, use of two cores, and judge's own memory.
//!
//! `cargo bench --bench class [-- PEOPLE...]`; by default 30 and 300 people, each with 3 problems of 25 cases.

#[path = "support/memory.rs"]
mod memory;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const PROBLEMS: [&str; 3] = ["alpha", "beta", "gamma"];
const CASES: usize = 25;
const JOBS: usize = 2;

struct Figures {
    people: usize,
    seconds: f64,
    cpu_seconds: f64,
    peak_mib: f64,
}

fn main() {
    let words = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'));
    let sizes: Vec<usize> = words
        .map(|word| word.parse().expect("a number of people"))
        .collect();
    println!("people   cases    wall  cores busy  judge's peak");
    let measure = |people| {
        let figures = grade(people);
        let Figures {
            seconds,
            cpu_seconds,
            peak_mib,
            ..
        } = figures;
        let (cases, busy) = (
            people * PROBLEMS.len() * CASES,
            100.0 * cpu_seconds / seconds / JOBS as f64,
        );
        println!("{people:>6} {cases:>7} {seconds:>6.1}s {busy:>10.1}% {peak_mib:>9.1} MiB");
        figures
    };
    let all: Vec<Figures> = if sizes.is_empty() {
        vec![30, 300]
    } else {
        sizes
    }
    .into_iter()
    .map(measure)
    .collect();
    for (small, large) in all.iter().zip(&all[1..]) {
        println!(
            "{} to {} people: work {:.1}×, time {:.2}×, memory {:.2}×",
            large.people,
            small.people,
            large.people as f64 / small.people as f64,
            large.seconds / small.seconds,
            large.peak_mib / small.peak_mib
        );
    }
}

/// No two sources are the same, so the cache spares no work. Every third is wrong on about half of its cases.
fn write_class(folder: &Path, people: usize) {
    let write = |name: String, text: String| {
        fs::create_dir_all(folder.join(&name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), text).unwrap();
    };
    for (offset, problem) in PROBLEMS.iter().enumerate() {
        for case in 1..=CASES {
            let name = format!(
                "{problem}/{}/{case}",
                if case <= 2 { "sample" } else { "secret" }
            );
            write(format!("{name}.in"), format!("{case} {case}\n"));
            write(format!("{name}.out"), format!("{}\n", 2 * case + offset));
        }
        for person in 0..people {
            let slip = if (person + offset) % 3 == 0 {
                "a % 2"
            } else {
                "0"
            };
            let main = format!(
                r#"int a, b; scanf("%d %d", &a, &b); printf("%d\n", a + b + {offset} + {slip});"#
            );
            let source = format!(
                "#include <stdio.h>\nint author = {person};\nint main(void) {{ {main} }}\n"
            );
            write(format!("class/person{person}/{problem}.c"), source);
        }
    }
}

/// With an empty cache, and writing every report.
fn grade(people: usize) -> Figures {
    let desk = tempfile::tempdir().expect("a temporary folder");
    let folder = desk.path();
    write_class(folder, people);
    let mut command = Command::new(env!("CARGO_BIN_EXE_judge"));
    command.args(["grade", "class"]).args(PROBLEMS).args([
        "--sandbox",
        "full",
        "-j",
        &JOBS.to_string(),
    ]);
    command.args([
        "--json",
        "all.json",
        "--csv",
        "all.csv",
        "--html",
        "all.html",
        "--feedback",
        "pages",
    ]);
    command
        .current_dir(folder)
        .env("XDG_CACHE_HOME", folder.join("cache"))
        .env("XDG_CONFIG_HOME", folder.join("config"))
        .stdout(Stdio::null());
    let (started, cpu_before) = (Instant::now(), reaped_cpu_seconds());
    let peak_mib = memory::run_for_peak_mib(&mut command);
    let (seconds, cpu_seconds) = (
        started.elapsed().as_secs_f64(),
        reaped_cpu_seconds() - cpu_before,
    );
    check_work(&folder.join("all.json"), people);
    Figures {
        people,
        seconds,
        cpu_seconds,
        peak_mib,
    }
}

fn check_work(report: &Path, people: usize) {
    let report: serde_json::Value = serde_json::from_slice(&fs::read(report).unwrap()).unwrap();
    let results = report["results"].as_array().unwrap();
    let cases = results
        .iter()
        .flat_map(|result| result["cases"].as_array().unwrap());
    assert_eq!(
        cases.filter(|case| case["cached"] == false).count(),
        people * PROBLEMS.len() * CASES
    );
    assert_eq!(
        results
            .iter()
            .filter(|result| result["verdict"] == "AC")
            .count(),
        2 * people
    );
}

/// Of all the descendants that have been waited for: `cutime` and `cstime` in proc_pid_stat(5).
fn reaped_cpu_seconds() -> f64 {
    let stat = fs::read_to_string("/proc/self/stat").unwrap();
    let after_name = stat.rsplit_once(')').unwrap().1.split_whitespace();
    let ticks: f64 = after_name
        .skip(13)
        .take(2)
        .map(|field| field.parse::<f64>().unwrap())
        .sum();
    ticks / rustix::param::clock_ticks_per_second() as f64
}
