//! Problems of DMOJ.

use super::*;

/// The problem `p`, whose data.zip has these cases, numbered from 1.
fn dmoj(init: &str, cases: &str) -> Desk {
    let desk = Desk::new();
    desk.write("p/init.yml", format!("archive: data.zip\n{init}\n"));
    for (name, n) in cases.split_whitespace().zip(1..) {
        desk.case(
            &format!("data/{name}"),
            format!("{n}\r\n"),
            format!("{}\r\n", 2 * n),
        );
    }
    desk.write("p/data.zip", bytes_of(zip_of(&desk, "data", "")));
    desk
}

#[test]
fn batches_stop_and_a_failure_without_points_stops_everything() {
    let init = "test_cases:
- {in: 1.in, out: 1.out, points: 0}
- {points: 10, batched: [{in: 2.in, out: 2.out}, {in: 3.in, out: 3.out}]}
- {points: 20, batched: [{in: 4.in, out: 4.out}], dependencies: [1]}
- {in: 5.in, out: 5.out}";
    let desk = dmoj(init, "1 2 3 4 5");
    for (name, acts) in [("a.c", "AW"), ("b.c", "W"), ("c.c", "")] {
        actor(&desk, name, acts);
    }
    let before = snapshot(&desk.path("p"));
    let outcome = desk.json("run p a.c b.c c.c").says("2 s and 256 MiB");
    assert_eq!(of_cases(&outcome, "verdict"), "AC WA SKIP SKIP AC");
    assert_eq!(scores(&outcome), [1.0, 0.0, 31.0]);
    assert_eq!(snapshot(&desk.path("p")), before);
}

#[test]
fn with_no_list_the_names_in_the_archive_tell() {
    let desk = dmoj("test_cases: {case_points: [7, 5]}", "p.1-1 p.1-2 p.10");
    actor(&desk, "a.c", "AW");
    desk.c(
        "b.c",
        r#"int n; scanf("%d", &n); printf("\n\n %d", 2 * n);"#,
    );
    assert_eq!(scores(&desk.json("run p a.c b.c")), [5.0, 12.0]);
}

#[test]
fn a_generator_writes_the_answer_to_standard_error() {
    let init = "generator: {source: gen.c, flags: [-DTWO=2]}
test_cases: [{generator_args: [2]}, {generator_in: 1.in}, {generator_args: [3], out: 1.out}]";
    let desk = dmoj(init, "1");
    let generator = r#"int n; if (argc > 1) n = atoi(argv[1]); else scanf("%d", &n);
        printf("%d\n", n); fprintf(stderr, "%100000d\n", TWO * n);"#;
    desk.c("p/gen.c", generator);
    actor(&desk, "a.c", "");
    assert_eq!(of_cases(&desk.json("run p a.c"), "verdict"), "AC AC WA");
}

#[test]
fn a_bridged_checker_counts_in_points() {
    let init = "points: 10\nchecker: {name: bridged, args: {files: chk.c, lang: C, type: testlib}}";
    let desk = dmoj(init, "1");
    desk.c("p/chk.c", r#"fputs("points 1\n", stderr); return 7;"#);
    actor(&desk, "a.c", "");
    assert_eq!(scores(&desk.json("run p a.c")), [1.0]);
}

#[test]
fn neither_side_of_an_unbuffered_interaction_must_flush() {
    let init = "unbuffered: yes\ninteractive: {files: talk.c}\ntest_cases: [{in: 1.in}]";
    let desk = dmoj(init, "1");
    desk.c(
        "p/talk.c",
        r#"int n = 0; puts("4"); scanf("%d", &n); puts("0"); return n != 8;"#,
    );
    desk.c(
        "a.c",
        r#"int n; scanf("%d", &n); printf("%d\n", 2 * n); scanf("%d", &n);"#,
    );
    desk.json("run p a.c").gets("AC");
}

#[test]
fn a_signature_grader_brings_its_header_and_replaces_main() {
    let desk = dmoj("signature_grader: {entry: entry.c, header: p.h}", "1 2");
    desk.write("p/p.h", "typedef int number;\nnumber twice(number);\n");
    let main = r#"int n; scanf("%d", &n); printf("%d\n", twice(n));"#;
    desk.c_with("p/entry.c", "#include \"p.h\"", main);
    desk.c_with(
        "a.c",
        "number twice(number n) { return 2 * n; }",
        "return 1;",
    );
    desk.json("run p a.c").gets("AC");
}

#[test]
fn what_is_unsupported_or_wrong_is_named() {
    for (init, message) in [
        ("custom_judge: x.py", "`custom_judge`"),
        ("checker: x.py", "DMOJ's own Python"),
        ("checker: linecount", "`linecount`"),
        ("points+: 1 + 1", "Python code"),
        ("test_cases: [{}, {checker: easy}]", "different checkers"),
        ("test_cases: [{in: 2.in}]", "there is no file p/2.in"),
        ("test_cases: [{in: ../data/1.in}]", "leads out of"),
        (
            "test_cases: [{batched: [{}], dependencies: [1]}]",
            "an earlier batch",
        ),
    ] {
        dmoj(init, "1").judge("list p").exits(2).says(message);
    }
}
