//! Seeded damage to everything that judge parses itself ends in a verdict or a clear error, never a panic.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::Desk;

/// What tends to upset a parser or a calculation.
const JUNK: [&str; 16] = [
    "",
    "\n",
    "\"",
    "[",
    "{}",
    "-1",
    "0",
    "1e999",
    "nan",
    "18446744073709551616",
    "99999999999",
    "../",
    "\0",
    "\u{202e}é",
    "null",
    "[[]]",
];

/// Replaces a few words of `original` with junk or with each other, or cuts it short.
fn damaged(original: &str) -> impl Strategy<Value = Vec<u8>> + use<> {
    let words: Vec<String> = original
        .split_inclusive(|c: char| !c.is_alphanumeric() && c != '_')
        .map(str::to_owned)
        .collect();
    let candidates: Vec<usize> = (0..words.len())
        .filter(|&index| !words[index].trim().is_empty())
        .collect();
    let change = (
        prop::sample::select(candidates),
        0..JUNK.len() + 4,
        0..words.len(),
    );
    prop::collection::vec(change, 1..3).prop_map(move |changes| {
        let mut damaged: Vec<Vec<u8>> =
            words.iter().map(|word| word.clone().into_bytes()).collect();
        for (place, choice, other) in changes {
            let ending = words[place].trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
            match JUNK.get(choice) {
                Some(junk) => damaged[place] = format!("{junk}{ending}").into_bytes(),
                None if choice == JUNK.len() => damaged[place..].fill(Vec::new()),
                None if choice == JUNK.len() + 1 => damaged[place].insert(0, 0xff),
                None => damaged[place] = words[other].clone().into_bytes(),
            }
        }
        damaged.concat()
    })
}

fn survives(desk: &Desk, file: &str, original: &str, command: &str, cases: u32) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(10),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&damaged(original), |content| {
        desk.write(file, content);
        let outcome = desk.judge(command);
        let is_explained = matches!(outcome.code, Some(0 | 1))
            || outcome.stderr.contains("error: ")
            || outcome.stdout.contains("JE");
        prop_assert!(
            matches!(outcome.code, Some(0..=3))
                && is_explained
                && !outcome.stderr.contains("panicked"),
            "{outcome:#?}"
        );
        Ok(())
    });
    desk.write(file, original);
    outcome.unwrap();
}

#[test]
fn settings() {
    let desk = Desk::scaffolded();
    let file = "problems/add/problem.toml";
    let settings: String = desk
        .read(file)
        .lines()
        .filter(|line| !line.starts_with('#'))
        .flat_map(|line| [line, "\n"])
        .collect();
    survives(
        &desk,
        file,
        &format!("tolerance = 1e-6\nio_name = \"x\"\n{settings}"),
        "list add",
        150,
    );
    let settings = "cache_limit = \"1G\"\n[limits]\ntime = 2\noutput = \"9K\"\n[compiler]\nmemory = \"1G\"\n\
                    [languages.lua]\nextensions = [\"lua\"]\nrun = \"lua {main}\"\nimports = ['a(b)']\ntime_multiplier = 2\n";
    survives(&desk, "judge.toml", settings, "run add --case sample", 100);
}

#[test]
fn reports() {
    let desk = Desk::scaffolded();
    desk.judge("check --shard 1/1 --json shard.json").exits(0);
    desk.judge("compare add sum sum overflow --for 0.1s --json compare.json")
        .exits(1);
    for file in ["shard.json", "compare.json"] {
        let command = format!("report {file} --html out.html --junit out.xml --csv out.csv");
        survives(&desk, file, &desk.read(file), &command, 200);
    }
}

#[test]
fn what_solutions_and_checkers_print() {
    let desk = Desk::new();
    let answer = "3 0.25 -1e3\nyes é\n";
    desk.case("echo/1", answer, answer);
    for rule in ["--compare exact", "--compare lines --tolerance 1e-6"] {
        survives(
            &desk,
            "echo/1.in",
            answer,
            &format!("run echo --raw {rule} --html out.html -- cat"),
            40,
        );
    }
    desk.script(
        "checker",
        "cat \"$1\" >&2; cp \"$1\" feedback/score.txt; exit $(grep -q points \"$1\" && echo 7 || echo 42)",
    );
    survives(
        &desk,
        "echo/1.in",
        "points 0.5 of 1",
        "run echo --checker checker -- cat",
        40,
    );
    survives(
        &desk,
        "echo/1.in",
        "12.5e0",
        "run echo --checker checker --protocol kattis -- cat",
        40,
    );
}
