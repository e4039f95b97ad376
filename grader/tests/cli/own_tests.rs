//! `judge run SOURCE`, which finds the tests that belong to a source.

use serde_json::json;

use crate::support::{Desk, Outcome, SUM, column};

fn names(outcome: &Outcome) -> String {
    column(&outcome.cases(), "name").join(" ")
}

/// The text of a `.prob` file with these inputs and answers.
pub fn prob(source: &str, tests: &[(&str, &str)]) -> String {
    let tests = tests
        .iter()
        .map(|(input, output)| json!({"id": 7, "input": input, "output": output}));
    json!({"name": "Local: b", "url": source, "tests": Vec::from_iter(tests), "interactive": false,
        "memoryLimit": 100, "timeLimit": 3000, "srcPath": source, "group": "local", "local": true})
    .to_string()
}

#[test]
fn the_first_place_that_has_cases_wins_and_is_named() {
    let desk = Desk::new();
    desk.c("b.c", SUM);
    desk.judge("run b.c")
        .exits(2)
        .says("b.c has no tests")
        .says("judge add b.c");
    let finds = |cases: &str, place: &str| {
        let run = desk.json("run b.c").exits(0);
        assert_eq!(
            names(&run.says(&format!("the tests of b.c are in {place}"))),
            cases
        );
    };
    desk.case("1", "1 2\n", "3\n");
    finds("1", "./");
    desk.case("test/2", "1 2\n", "3\n");
    finds("2", "test/");
    desk.case("tests/3", "1 2\n", "3\n");
    finds("3", "tests/");
    desk.write("b_1.in", "1 2\n");
    desk.write("b_1.ans", "3\n");
    finds("b_1 1 test/2 tests/3", "b_*.in (CP Editor)");
    desk.write(
        ".cph/.b.c_0a1b.prob",
        prob("/old/b.c", &[("1 2", "3"), ("2 2\r\n", "4\r\n")]),
    );
    finds("1 2", ".cph/.b.c_0a1b.prob (cph)");
    desk.case("tests/b/4", "1 2\n", "3\n");
    finds("4", "tests/b/");
    desk.write("b/notes.md", "");
    finds("4", "tests/b/");
    desk.case("b/5", "1 2\n", "3\n");
    finds("5", "b/");
    desk.write("judge.toml", "");
    desk.case("testdata/b/6", "1 2\n", "3\n");
    finds("6", "the workspace's problem b");
}

#[test]
fn a_source_is_never_judged_on_its_neighbours_cases() {
    let desk = Desk::new();
    for name in ["a.c", "b.c", "c.c"] {
        desk.c(name, SUM);
    }
    desk.case("a1", "1 1\n", "wrong\n");
    desk.case("b1", "1 2\n", "3\n");
    desk.case("d1", "1 1\n", "wrong\n");
    desk.case("e/1", "1 1\n", "wrong\n");
    desk.case("tests/a/1", "1 1\n", "wrong\n");
    let run = desk
        .json("run b.c")
        .exits(0)
        .says("other problems: a1, d1, tests/a/1 and 1 more");
    assert_eq!(names(&run), "b1");
    std::fs::remove_file(desk.path("d1.in")).unwrap();
    desk.judge("run c.c").exits(2).says("c.c has no tests");
}

#[test]
fn a_case_named_for_its_generator_stays_among_numbered_ones() {
    let desk = Desk::new();
    desk.c("sol.c", SUM);
    desk.write("max.py", "");
    desk.case("tests/1", "1 2\n", "3\n");
    desk.case("tests/max", "9 9\n", "19\n");
    assert_eq!(names(&desk.json("run sol.c").gets("WA")), "1 max");
}

#[test]
fn the_problem_around_a_source_gives_its_limits() {
    let desk = Desk::new();
    desk.write("p/problem.toml", "[limits]\ntime = '7s'");
    desk.case("p/tests/1", "1 2\n", "3\n");
    for source in ["p/main.c", "p/solutions/accepted/x.c", "P.c", "src/bin/p.c"] {
        desk.c(source, SUM);
        let run = desk.json(&format!("run {source}")).exits(0);
        assert_eq!(run.cases()[0]["time_limit_ms"], 7000.0, "{source}");
    }
}

#[test]
fn named_files_follow_the_source() {
    let desk = Desk::new();
    let body = format!(r#"freopen("cow.in", "r", stdin); freopen("cow.out", "w", stdout); {SUM}"#);
    desk.case("cow/tests/1", "1 2\n", "3\n");
    for source in ["cow/cow.c", "cow/main.c"] {
        desk.c(source, &body);
        desk.judge(&format!("run {source}")).exits(0);
    }
}

#[test]
fn the_command_that_repeats_a_failure_names_only_the_source() {
    let desk = Desk::new();
    desk.c("b.c", SUM);
    desk.case("b/1", "1 2\n", "4\n");
    desk.judge("run b.c -t 3s")
        .exits(1)
        .says("    judge run b.c --case 1 --time-limit 3s\n");
    desk.judge("list b.c").exits(0).says("b/1.out");
    desk.judge("run b.c b/")
        .exits(2)
        .says("is a file, not a problem");
    desk.judge("run bb.c").exits(2).says("did you mean `b.c`");
}

#[test]
fn cph_gives_its_limits_and_the_file_of_this_path_wins() {
    let desk = Desk::new();
    desk.c("b.c", SUM);
    let here = desk.path("b.c").display().to_string();
    desk.write(".cph/.b.c_aa.prob", prob("/old/b.c", &[("1 2", "wrong")]));
    desk.write(".cph/.b.c_bb.prob", prob("/older/b.c", &[("1 2", "wrong")]));
    desk.judge("run b.c")
        .exits(2)
        .says("b.c_aa.prob")
        .says("b.c_bb.prob");
    desk.write(
        ".cph/.b.c_cc.prob",
        prob(&here, &[("5 5", ""), ("1 2", "3")]),
    );
    let run = desk
        .json("run b.c")
        .exits(0)
        .says("for want of an answer: case 1");
    assert_eq!(names(&run), "2");
    assert_eq!(run.cases()[0]["time_limit_ms"], 3000.0);
    assert_eq!(run.cases()[0]["memory_limit_bytes"], 100 << 20);
    assert_eq!(desk.judge("try b.c --case 1").exits(0).stdout, "10\n");
    desk.write(".cph/.b.c_cc.prob", "{\"name\": ");
    desk.judge("run b.c").exits(2).says("b.c_cc.prob: EOF");
}

#[test]
fn a_missing_input_of_cp_editor_is_empty() {
    let desk = Desk::new();
    desk.c("b.c", r#"printf("%d\n", getchar());"#);
    desk.write("b_1.ans", "-1\n");
    desk.write("b_2.in", "A\n");
    desk.write("b_10.in", "B\n");
    desk.write("b_10.ans", "66\n");
    let run = desk
        .json("run b.c")
        .exits(0)
        .says("for want of an answer: case b_2");
    assert_eq!(names(&run), "b_1 b_10");
}

#[test]
fn stress_takes_the_settings_of_the_sources_problem() {
    let desk = Desk::new();
    desk.write("b/problem.toml", "ignore_case = true");
    desk.c("b.c", r#"puts("yes");"#);
    desk.script("brute", "echo YES");
    desk.script("gen", "echo $1");
    let flags = "--generator gen --reference brute --for 0.2s";
    desk.judge(&format!("stress b.c {flags}")).exits(0);
    desk.write("b/problem.toml", "");
    desk.judge(&format!("stress b.c {flags} --save b")).exits(1);
    desk.judge("run b.c").exits(1).says("WA on stress-");
}

#[test]
fn a_find_of_stress_becomes_a_case_wherever_the_tests_are() {
    let desk = Desk::new();
    desk.script("brute", "read n; echo $((n == 5 ? 1 : 0))");
    desk.script("gen", "echo 5");
    desk.write(".cph/.b.c_0a.prob", prob("b.c", &[("1", "0")]));
    desk.write("c_1.in", "1\n");
    desk.write("c_1.ans", "0\n");
    desk.case("d/1", "1\n", "0\n");
    let flags = "--generator gen --reference brute";
    for (source, case) in [("b.c", "2"), ("c.c", "c_2")] {
        desk.c(source, r#"puts("0");"#);
        desk.judge(&format!("stress {source} {flags} --save {source}"))
            .exits(1);
        desk.judge(&format!("run {source}"))
            .says("1/2 cases")
            .says(&format!("WA on {case}:"));
    }
    desk.c("d.c", r#"puts("0");"#);
    let screen = desk.judge(&format!("stress d.c {flags}")).exits(1).stdout;
    let offered = screen
        .split("    judge ")
        .nth(1)
        .unwrap()
        .split("\n\n")
        .next();
    desk.judge(offered.unwrap()).exits(0);
    desk.judge("run d.c").says("WA on 2:");
}

#[test]
fn no_case_is_left_out_in_silence() {
    let desk = Desk::new();
    desk.c("a.c", SUM);
    desk.c("a2.c", SUM);
    for name in ["a1", "a2", "big", "hack/1"] {
        desk.case(name, "1 2\n", "3\n");
    }
    assert_eq!(
        names(&desk.json("run a.c").says("other problems: hack/")),
        "a1 a2 big"
    );
    desk.write("input.txt", "1 2\n");
    desk.write("output.txt", "3\n");
    desk.judge("run a.c")
        .says("output.txt is taken for an answer");

    desk.case("a/sample-1", "1 2\n", "3\n");
    desk.write(".cph/.a.c_0a.prob", prob("a.c", &[("1 2", "3")]));
    desk.judge("run a.c --case 1")
        .exits(0)
        .never_says("warning");
    desk.write(
        ".cph/.a.c_0a.prob",
        prob("a.c", &[("1 2", "3"), ("2 2", "4")]),
    );
    desk.judge("run a.c")
        .says("left out 1 case in .cph/.a.c_0a.prob (cph), because a/ comes first");
    desk.c("other/a.c", SUM);
    desk.judge("run other/a.c").exits(2).says("has no tests");
}

#[test]
fn tests_that_cannot_be_read_do_not_stop_a_try() {
    let desk = Desk::new();
    desk.c("a.c", SUM);
    desk.case("1", "1 2\n", "3\n");
    desk.write("1.ans", "4\n");
    desk.piped("try a.c", "1 2")
        .exits(0)
        .says("the default limits apply");
}
