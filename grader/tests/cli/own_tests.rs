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
    finds("b_1", "b_*.in (CP Editor)");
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
        .says("other sources: a1, d1 and tests/a/1");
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
    desk.judge(&format!("stress b.c {flags} --seed 5"))
        .says("--seed 5 --save b\n");
}
