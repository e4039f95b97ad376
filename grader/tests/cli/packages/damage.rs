//! However a package's files are damaged, judge loads it or says why not.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;

const SPLINTERS: &[&str] = &[
    "",
    "\n",
    "  ",
    ": ",
    "- ",
    "[",
    "]",
    "{",
    "}",
    "\"",
    "<",
    ">",
    "&",
    "*a",
    "~",
    "%",
    "\0",
    "é",
    "/",
    "../",
    "0",
    "-1",
    "1e999",
    ".nan",
    "99999999999999999999",
    "null",
];

/// Makes a few cuts in a file of the desk, and has judge list what `name` then holds.
fn survives(desk: &Desk, file: &str, name: &str) {
    desk.judge(&format!("list {name}")).exits(0);
    let sound = std::fs::read(desk.path(file)).unwrap();
    let splinter = prop_oneof![3 => select(SPLINTERS).prop_map(|text| text.as_bytes().to_vec()), 1 => any::<[u8; 2]>().prop_map(Vec::from)];
    // A cut of the splinter's own length keeps an archive's offsets.
    let cuts = proptest::collection::vec(
        (any::<Index>(), proptest::option::of(0..12usize), splinter),
        1..4,
    );
    let config = Config {
        cases: 80,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    };
    let refusals = std::cell::Cell::new(0);
    let outcome = TestRunner::new(config).run(&cuts, |cuts| {
        let mut bytes = sound.clone();
        for (at, length, splinter) in cuts {
            let start = at.index(bytes.len());
            bytes.splice(
                start..bytes.len().min(start + length.unwrap_or(splinter.len())),
                splinter,
            );
        }
        desk.write(file, bytes);
        let outcome = desk.judge(&format!("list {name}"));
        let is_clear = outcome.code == Some(2)
            && outcome
                .stderr
                .lines()
                .any(|line| line.starts_with("error: ") && line.contains(name));
        prop_assert!(outcome.code == Some(0) || is_clear, "{outcome:?}");
        refusals.set(refusals.get() + u32::from(is_clear));
        Ok(())
    });
    outcome.unwrap();
    assert!(
        refusals.get() >= 10,
        "the damage was too mild to test anything"
    );
}

fn rich_kattis() -> Desk {
    let manifest = "type: [scoring]\nname: {en: A}\nconstants: {a: 1, b: {value: 2}}\nlimits:\n  memory: 64\n  time_resolution: 0.5\n";
    let desk = kattis(&format!("{NEW}{manifest}"), "sample/1 secret/g/2");
    desk.write(
        "pack/data/secret/g/test_group.yaml",
        "max_score: 100\nscore_aggregation: min\nrequire_pass: [sample]\nargs: ['{{a}}']\n",
    );
    desk.write(
        "pack/submissions/submissions.yaml",
        "accepted/*:\n  score: [1, 100]\n  secret/{g,h}:\n    permitted: [AC]\n",
    );
    for (path, (_, bytes)) in snapshot(&desk.path("p"))
        .into_iter()
        .filter(|(path, _)| path.is_file())
    {
        desk.write(
            &format!(
                "pack/{}",
                path.strip_prefix(desk.path("p")).unwrap().display()
            ),
            bytes,
        );
    }
    actor(&desk, "pack/submissions/accepted/a.c", "");
    desk
}

fn renamed(desk: Desk) -> Desk {
    std::fs::rename(desk.path("p"), desk.path("pack")).unwrap();
    desk
}

#[test]
fn damaged_kattis_files() {
    for file in [
        "problem.yaml",
        "data/secret/g/test_group.yaml",
        "submissions/submissions.yaml",
    ] {
        survives(&rich_kattis(), &format!("pack/{file}"), "pack");
    }
}

#[test]
fn a_damaged_problem_xml() {
    survives(
        &renamed(polygon::PLAIN.package()),
        "pack/problem.xml",
        "pack",
    );
}

#[test]
fn a_damaged_config_yaml() {
    survives(
        &renamed(hydro::hydro(hydro::SUBTASKS, "1 2 3 4 5")),
        "pack/config.yaml",
        "pack",
    );
}

#[test]
fn a_damaged_archive() {
    let desk = rich_kattis();
    desk.write("pack.zip", bytes_of(zip_of(&desk, "pack", "")));
    survives(&desk, "pack.zip", "pack.zip");
}
