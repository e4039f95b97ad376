//! How `judge similar` scales with a class, also where many submissions are alike.
//!
//! `cargo bench --bench similar` fails if 1,000 submissions take over 10 s, if ten times as many
//! take over 30 times as long, or if a planted copy is missed.

#[path = "support/memory.rs"]
mod memory;

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const SIZES: [u64; 2] = [1_000, 10_000];
const MAX_SECONDS: f64 = 10.0;
const MAX_GROWTH: f64 = 30.0;
/// The number of people who copy from one other.
const COPIERS: u64 = 20;
/// The seed of the code that many people have.
const COMMON: u64 = 1 << 32;

/// A kind of class, with the source of each person by their number.
type Workload = (&'static str, fn(u64) -> String);

const WORKLOADS: [Workload; 4] = [
    ("independent", |person| code(person, 100)),
    ("boilerplate", |person| code(COMMON, 80) + &code(person, 20)),
    ("half identical", |person| match person % 2 {
        0 => code(person, 100),
        _ => code(COMMON, 100),
    }),
    ("half nearly so", |person| match person % 2 {
        0 => code(person, 100),
        _ => code(COMMON, 98) + &code(person, 2),
    }),
];

fn main() {
    println!("class           people    wall  peak memory      page");
    for (name, source) in WORKLOADS {
        let [small, large] = SIZES.map(|people| measure(name, source, people));
        println!("{name}: 10× the people take {:.1}× the time", large / small);
        assert!(small <= MAX_SECONDS && large / small <= MAX_GROWTH);
    }
}

/// Returns a function of so many lines. Its statements are short and of few kinds, so that
/// independent programs share some by chance, as real ones do.
fn code(seed: u64, lines: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut pick = |choices: &[&'static str]| *random.choice(choices).unwrap();
    let mut code = String::from("int step(int left, int right, int *cells) {\n");
    for _ in 0..lines {
        let start = pick(&[
            "left =",
            "right +=",
            "if (left < right) left =",
            "cells[left] =",
        ]);
        let [a, b] = [(); 2].map(|()| pick(&["left", "right", "cells[right]", "1", "2"]));
        code += &format!("    {start} {a} {} {b};\n", pick(&["+", "-", "*", "%"]));
    }
    code + "}\n"
}

/// Compares one class with both reports written, and returns the seconds that it took.
fn measure(name: &str, source: fn(u64) -> String, people: u64) -> f64 {
    let desk = tempfile::tempdir().expect("a temporary folder");
    let write = |person: String, text: String| {
        let folder = desk.path().join("class").join(person);
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("task.c"), text).unwrap();
    };
    (0..people - COPIERS).for_each(|person| write(format!("p{person}"), source(person)));
    for copier in 0..COPIERS {
        let copy = source(2 * copier).replace("left", "low") + &code(people + copier, 3);
        write(format!("z{copier}"), copy);
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_judge"));
    command
        .args([
            "similar", "class", "--json", "all.json", "--html", "all.html",
        ])
        .current_dir(desk.path())
        .env("XDG_CACHE_HOME", desk.path().join("cache"))
        .env("XDG_CONFIG_HOME", desk.path().join("config"))
        .stdout(Stdio::null());
    let started = Instant::now();
    let peak_mib = memory::run_for_peak_mib(&mut command);
    let seconds = started.elapsed().as_secs_f64();
    check_copies(&desk.path().join("all.json"));
    let page_mib = fs::metadata(desk.path().join("all.html")).unwrap().len() as f64 / 1048576.0;
    println!("{name:<14} {people:>7} {seconds:>6.2}s {peak_mib:>8.0} MiB {page_mib:>5.1} MiB");
    seconds
}

/// Checks that each copier's closest pair is with the person whom they copied.
fn check_copies(report: &Path) {
    let report: serde_json::Value = serde_json::from_slice(&fs::read(report).unwrap()).unwrap();
    let mut copiers = HashSet::new();
    for pair in report["pairs"].as_array().unwrap() {
        if let Some(copier) = pair["second"].as_str().unwrap().strip_prefix('z')
            && copiers.insert(copier)
        {
            let original = 2 * copier.parse::<u64>().unwrap();
            assert_eq!(pair["first"], format!("p{original}"));
        }
    }
    assert_eq!(copiers.len() as u64, COPIERS);
}
