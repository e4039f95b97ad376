//! Packages of SIO2.

use super::*;

/// The package `abc`, with a correct model solution and these stored tests, numbered from 1.
fn sinol(config: &str, tests: &str) -> Desk {
    let desk = Desk::new();
    desk.write("abc/config.yml", config);
    actor(&desk, "abc/prog/abc.c", "");
    for (name, n) in tests.split_whitespace().zip(1..) {
        desk.write(&format!("abc/in/abc{name}.in"), format!("{n}\n"));
        desk.write(&format!("abc/out/abc{name}.out"), format!("{}\n", 2 * n));
    }
    desk
}

#[test]
fn groups_have_their_limits_points_and_dependencies() {
    let config = "time_limit: 500\ntime_limits: {2: 700, 1b: 900}\nmemory_limit: 65536
subtask_dependencies: {3: [1]}\n";
    let desk = sinol(config, "0 1ocen 1a 1b 2a 3a");
    actor(&desk, "a.c", "WWA");
    actor(&desk, "b.c", "AAAW");
    let outcome = desk.json("run abc a.c b.c");
    assert_eq!(of_cases(&outcome, "name"), "0 1ocen 1a 1b 2a 3a 1a#2 1b#2");
    assert_eq!(outcome.cases()[3]["time_limit_ms"], 900.0);
    assert_eq!(outcome.cases()[4]["time_limit_ms"], 700.0);
    assert_eq!(scores(&outcome), [100.0, 33.0]);
}

#[test]
fn ingen_writes_the_inputs_and_the_model_solution_the_answers() {
    let desk = sinol("time_limit: 500\n", "0");
    let ingen = r#"fputs("3\n", fopen("abc1a.in", "w")); fputs("4\n", fopen("abc2a.in", "w"));"#;
    desk.c("abc/prog/abcingen.c", ingen);
    actor(&desk, "a.c", "AAAW");
    let before = snapshot(&desk.path("abc"));
    let outcome = desk.json("run abc a.c -t 3");
    assert_eq!(of_cases(&outcome, "verdict"), "AC AC WA");
    assert_eq!(outcome.cases()[2]["time_limit_ms"], 3000.0);
    assert_eq!(snapshot(&desk.path("abc")), before);

    let inwer = r#"return strcmp(argv[1], "abc2a.in") == 0;"#;
    desk.c("abc/prog/abcinwer.c", inwer);
    desk.judge("run abc a.c").exits(2).says("test 2a");
}

#[test]
fn a_script_may_generate_every_test() {
    let desk = sinol("time_limit: 500\n", "");
    desk.write("abc/prog/seed", "1\n");
    let script = "cat \"$(dirname \"$0\")/seed\" > abc1a.in; echo 2 > ../in/abc2a.in\n";
    desk.write("abc/prog/abcingen.sh", script);
    assert_eq!(of_cases(&desk.json("check abc").exits(0), "name"), "1a 2a");
    desk.write("abc/prog/abcingen.sh", "echo no seed >&2; exit 1\n");
    desk.judge("check abc").says("no seed");
}

#[test]
fn check_holds_the_expected_scores() {
    let config = "scores: {1: 25, 2: 75}\nsinol_expected_scores:
  abc3.c: {expected: {1: {points: 9, status: OK}, 2: {points: 0, status: WA}}}
  abc1.c: {expected: {1: {points: 8, status: OK}, 2: {points: 0, status: WA}}}
  abc2.c: {expected: {1: {points: 9, status: OK}, 2: TL}}\n";
    let desk = sinol(config, "1a 2a");
    std::fs::rename(desk.path("abc/prog/abc.c"), desk.path("abc/prog/abc3.c")).unwrap();
    actor(&desk, "abc/prog/abc1.c", "");
    actor(&desk, "abc/prog/abc2.c", "");
    let checker = r#"puts(fgetc(fopen(argv[1], "r")) == '1' ? "OK\nnear\n100/3" : "WRONG");"#;
    desk.c("abc/prog/abcchk.c", checker);
    let outcome = desk.json("check abc").exits(1);
    assert_eq!(scores(&outcome), [9.0; 3]);
    assert_eq!(unexpected(&outcome), "abc1.c abc2.c");
}

#[test]
fn a_library_is_linked_and_line_ends_count() {
    let config = "time_limit: 500\nextra_compilation_files: [libs/abclib.c, abclib.h]
extra_compilation_args: {c: [abclib.c, -DTWO=2]}\n";
    let desk = sinol(config, "1a");
    desk.write("abc/prog/abclib.h", "int twice(int);\n");
    desk.write(
        "abc/prog/libs/abclib.c",
        "int twice(int n) { return TWO * n; }\n",
    );
    desk.c_with(
        "a.c",
        "#include \"abclib.h\"",
        r#"printf(" %d ", twice(1));"#,
    );
    desk.c("b.c", r#"puts("\n2");"#);
    desk.json("run abc a.c b.c").gets("AC WA");
}

#[test]
fn the_statement_may_give_the_memory_limit_and_a_language_its_own_time() {
    let desk = sinol(
        "time_limit: 500\noverride_limits: {c: {time_limit: 1500}}\n",
        "1a",
    );
    desk.write("abc/doc/abczad.tex", b"% \\RAM{1}\n\xb1 \\RAM{128}\n");
    let case = &desk.json("check abc").cases()[0];
    assert_eq!(case["memory_limit_bytes"], 132_000 * 1024);
    assert_eq!(case["time_limit_ms"], 1500.0);
}

#[test]
fn what_is_unsupported_or_wrong_is_named() {
    for (config, message) in [
        ("scores: {1: 50, 2: 50}", "has group 2, which has no tests"),
        ("scores: {1: 9", "config.yml"),
        ("extra_compilation_args: {c: -fopenmp}", "option `-fopenmp`"),
    ] {
        sinol(config, "1a").judge("list abc").exits(2).says(message);
    }
    let desk = sinol("", "1a");
    desk.c("abc/prog/abcsoc.c", "");
    desk.judge("list abc").exits(2).says("SIO2's interactors");
}
