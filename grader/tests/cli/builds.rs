//! The build cache, and the limits on compilers.

use std::process::Stdio;

use crate::support::{Desk, SUM};

/// A desk whose language `.t` has a compiler that makes a different program each time: it prints the value in the
/// source's header, and a random mark on standard error.
fn marking_desk() -> Desk {
    let desk = Desk::with_sums(1);
    write_compiler(&desk, "");
    write_language(&desk, "");
    desk.write("a.t", "use value.th\n");
    desk.write("value.th", "7\n");
    desk
}

fn write_compiler(desk: &Desk, comment: &str) {
    let body = r#"printf '#!/bin/sh\necho %s\necho %s >&2\n' "$(cat value.th)" "$(od -An -N8 -tx8 /dev/urandom)" > "$1""#;
    desk.script("compile", &format!("{body} # {comment}"));
}

fn write_language(desk: &Desk, flag: &str) {
    let row = "[languages.t]\nextensions = ['t']\nheaders = ['th']\nimports = ['use (.+)']\nrun = 'sh {exe}'";
    desk.write(
        "judge.toml",
        format!("{row}\ncompile = './compile {{exe}} {flag}'"),
    );
}

/// Tells one compilation from another.
fn mark(desk: &Desk) -> String {
    let cases = desk.json("run sum a.t").gets("WA").cases();
    cases[0]["detail"]["stderr"]["lines"][0]
        .as_str()
        .unwrap()
        .to_owned()
}

fn cached_builds(desk: &Desk) -> usize {
    let entries = std::fs::read_dir(desk.cache().join("judge"))
        .unwrap()
        .flatten();
    entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("build-"))
        .count()
}

#[test]
fn a_second_run_compiles_nothing() {
    let desk = marking_desk();
    let first = mark(&desk);
    desk.write("a.t", desk.read("a.t"));
    desk.write("unused.th", "1\n");
    assert_eq!(mark(&desk), first);
    std::fs::remove_dir_all(desk.cache()).unwrap();
    assert_ne!(mark(&desk), first);
}

#[test]
fn a_change_to_the_source_a_header_a_flag_or_the_compiler_rebuilds() {
    let desk = marking_desk();
    let mut marks = vec![mark(&desk)];
    let edits: [&dyn Fn(); 4] = [
        &|| desk.write("a.t", "use value.th\n\n"),
        &|| desk.write("value.th", "8\n"),
        &|| write_language(&desk, "-O2"),
        &|| write_compiler(&desk, "version 2"),
    ];
    for edit in edits {
        edit();
        let new = mark(&desk);
        assert!(!marks.contains(&new), "edit {} was missed", marks.len());
        marks.push(new);
    }
    desk.write("value.th", "2\n");
    desk.json("run sum a.t").gets("AC");
}

#[test]
fn judges_at_once_share_a_cache_that_each_of_them_trims() {
    let desk = Desk::with_sums(20);
    desk.c("a.c", SUM);
    desk.c("b.c", &format!("{SUM} // another"));
    for limit in ["1GiB", "1KiB"] {
        let _ = std::fs::remove_dir_all(desk.cache());
        desk.write("judge.toml", format!("cache_limit = '{limit}'"));
        let start = |_| {
            desk.command("run sum a.c b.c")
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap()
        };
        for judge in Vec::from_iter((0..3).map(start)) {
            let output = judge.wait_with_output().unwrap();
            assert!(output.status.success(), "{output:?}");
        }
    }
}

#[test]
fn the_cache_keeps_within_its_limit() {
    let desk = Desk::with_sums(1);
    desk.write(
        "judge.toml",
        "cache_limit = '1MiB'\n[languages.t]\nextensions = ['t']\nrun = 'sh {main}'",
    );
    for version in 0..6u8 {
        // Text that a compressing file system cannot shrink to nothing.
        let mut noise = [0; 200 << 10];
        blake3::Hasher::new()
            .update(&[version])
            .finalize_xof()
            .fill(&mut noise);
        let padding: String = noise.iter().map(|byte| format!("{byte:02x}")).collect();
        desk.write("a.t", format!("echo 2; exit\n{padding}"));
        desk.judge("run sum a.t").exits(0);
    }
    assert!(
        (1..6).contains(&cached_builds(&desk)),
        "{} builds",
        cached_builds(&desk)
    );
}

#[test]
fn a_compiler_that_hangs_swells_or_floods_gives_a_bounded_error_and_others_go_on() {
    let desk = Desk::with_sums(1);
    let row = "[languages.t]\nextensions = ['t']\ncompile = 'sh {main} {exe}'\nrun = 'sh {exe}'";
    desk.write(
        "judge.toml",
        format!("[compiler]\ntime = '1s'\nmemory = '32MiB'\n{row}"),
    );
    desk.write("sleeps.t", "sleep 100");
    desk.write(
        "spins.t",
        "i=0; while [ $i -lt 100000000 ]; do i=$((i + 1)); done",
    );
    desk.write(
        "swells.t",
        "head -c 200000000 /dev/zero | tail -n 1 > /dev/null",
    );
    desk.write("floods.t", "yes error | head -c 20000000 >&2; exit 1");
    desk.write("lazy.t", "true");
    desk.write("good.t", "echo 'echo 2' > $1");
    let run = desk
        .json("run sum sleeps.t spins.t swells.t floods.t lazy.t good.t")
        .exits(1)
        .gets("CE CE CE CE CE AC");
    for (result, reason) in run.results().iter().zip([
        "idle",
        "CPU time",
        "the limit is 32 MiB",
        "more",
        "no program",
    ]) {
        let message = result["message"].as_str().unwrap();
        assert!(
            message.contains(reason) && message.len() < 1000,
            "{message}"
        );
    }
}

#[test]
fn a_cargo_reference_is_rebuilt_only_when_stale() {
    let desk = Desk::new();
    desk.case("testdata/two/1", "\n", "2\n");
    desk.write("judge.toml", "");
    desk.write("problems/two/problem.toml", "reference = { cargo = 'two' }");
    desk.write(
        "Cargo.toml",
        "[package]\nname = 'two'\nedition = '2021'\n[workspace]",
    );
    desk.write(
        "src/main.rs",
        "mod value;\nfn main() { println!(\"{}\", value::VALUE) }",
    );
    let judge = || {
        crate::support::Outcome::of(
            desk.command("run two --json -")
                .env_remove("CARGO_TARGET_DIR"),
        )
    };
    desk.write("src/value.rs", "pub const VALUE: u8 = 1;");
    judge().gets("WA");
    desk.write("src/value.rs", "pub const VALUE: u8 = 2;");
    judge().gets("AC");
    std::fs::remove_dir_all(desk.path("target")).unwrap();
    judge().gets("AC");
    assert!(!desk.path("target").exists(), "Cargo ran again");
    desk.write("src/value.rs", "pub const VALUE: u8 = nope;");
    judge().gets("CE").says("cannot find value `nope`");
}
