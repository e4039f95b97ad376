//! `judge add`.

use crate::own_tests::prob;
use crate::support::{Desk, SUM};

#[test]
fn a_case_comes_from_files_a_pipe_or_a_brute_force() {
    let desk = Desk::with_sums(2);
    desk.c("brute.c", SUM);
    desk.write("x.txt", "\u{feff}5 6\r\n");
    desk.write("y.txt", "11");
    desk.judge("add sum --input x.txt --answer y.txt")
        .exits(0)
        .says("case 3, in sum/3.in and sum/3.out");
    assert_eq!(
        [desk.read("sum/3.in"), desk.read("sum/3.out")],
        ["5 6\n", "11\n"]
    );
    desk.piped("add sum --from brute.c --name big", "7 8\n")
        .exits(0)
        .says("answer\n    15");
    assert_eq!(desk.read("sum/big.out"), "15\n");
    desk.piped("add sum --input x.txt --answer -", "11\n")
        .exits(0)
        .says("case 3 has the same input");
    desk.judge("run sum brute.c").exits(0).says("5/5");
}

#[test]
fn a_source_gets_the_case_where_its_tests_are() {
    let desk = Desk::new();
    desk.c("b.c", SUM);
    desk.c("c.c", SUM);
    desk.c("d.c", SUM);
    desk.write("d", "what a compiler left");
    desk.write(".cph/.c.c_0a.prob", prob("c.c", &[("1 2", "3")]));
    for (source, place, passed) in [
        ("b.c", "b/1.in", "1/1"),
        ("c.c", ".cph/", "2/2"),
        ("d.c", "tests/d/1.in", "1/1"),
    ] {
        desk.piped(&format!("add {source} --from b.c"), "2 2\n")
            .exits(0)
            .says(place);
        desk.judge(&format!("run {source}")).exits(0).says(passed);
    }
    assert!(
        desk.read(".cph/.c.c_0a.prob")
            .contains("\"group\":\"local\"")
    );
    desk.piped("add new/folder --from b.c", "2 2\n")
        .exits(0)
        .says("new/folder/1.in");
}

#[test]
fn a_problem_validates_and_answers_its_new_case_and_keeps_it_secret() {
    let desk = Desk::new();
    desk.judge("new add").exits(0);
    desk.piped("add add", "nonsense\n")
        .exits(2)
        .says("the validator refuses");
    desk.piped("add add --name mine", "2\n40 2\n")
        .exits(0)
        .says("case secret/mine");
    assert_eq!(desk.read("testdata/add/secret/mine.out"), "42\n");
    desk.judge("gen --check").exits(0);
    desk.piped("add adx", "1\n1\n")
        .exits(2)
        .says("did you mean `add`");
}

#[test]
fn a_refusal_changes_nothing_and_loses_no_input() {
    let desk = Desk::with_sums(1);
    desk.script("crash", "exit 7");
    desk.write("x", "9 9\n");
    for (flags, reason) in [
        ("--input x", "has no answer"),
        ("--input x --answer x --name 1", "sum/1.in exists already"),
        (
            "--input x --answer x --name ../up",
            "cannot be the name of a case",
        ),
        ("--input x --answer nothing", "there is no file nothing"),
        ("--answer x", "the input is empty"),
    ] {
        desk.judge(&format!("add sum {flags}"))
            .exits(2)
            .says(reason);
    }
    let failed = desk
        .piped("add sum --from crash", "4 4\n")
        .exits(3)
        .says("code 7");
    let kept = failed
        .stderr
        .split("--input ")
        .nth(1)
        .unwrap()
        .lines()
        .next()
        .unwrap();
    assert_eq!(std::fs::read_to_string(kept).unwrap(), "4 4\n");
    assert_eq!(std::fs::read_dir(desk.path("sum")).unwrap().count(), 2);
    assert_eq!(desk.read("sum/1.in"), "1 1\n");
}

#[test]
fn a_package_that_lists_its_cases_is_left_as_it_is() {
    let desk = Desk::with_sums(1);
    desk.write(
        "sum/config.yaml",
        "time: 1s\ncases:\n  - input: 1.in\n    output: 1.out\n",
    );
    desk.write("x", "9 9\n");
    desk.judge("add sum --input x --answer x")
        .exits(2)
        .says("would not be a case");
    assert_eq!(std::fs::read_dir(desk.path("sum")).unwrap().count(), 3);
}

#[test]
#[ignore = "needs script, from util-linux"]
fn a_terminal_is_asked_for_what_is_missing() {
    let desk = Desk::with_sums(1);
    desk.on_terminal("add sum", "3 4\n\x047\n\x04")
        .exits(0)
        .says("paste the input")
        .says("paste the answer");
    assert_eq!(
        [desk.read("sum/2.in"), desk.read("sum/2.out")],
        ["3 4\n", "7\n"]
    );
}

#[test]
fn inputs_with_no_answers_get_them_from_a_solution() {
    let desk = Desk::new();
    desk.write("t/input1.txt", "1 2\r\n");
    desk.write("t/input2.txt", "2 2\n");
    desk.write("more.txt", "3 2\n");
    desk.c("sol.c", SUM);
    desk.judge("run t sol.c")
        .exits(2)
        .says("reference = \"../sol.py\" into t/problem.toml, and run `judge gen t`");
    desk.judge("add t --input more.txt --from sol.c --name 2")
        .exits(2)
        .says("t/input2.txt exists already");
    for input in ["t/input1.txt", "more.txt"] {
        desk.judge(&format!("add t --input {input} --from sol.c"))
            .exits(0);
    }
    desk.write("t/problem.toml", "reference = \"../sol.c\"\n");
    desk.judge("gen t").exits(0);
    let answers = ["t/1.out", "t/2.out", "t/3.out"].map(|file| desk.read(file));
    assert_eq!(answers, ["3\n", "4\n", "5\n"]);
    assert_eq!(desk.json("run t sol.c").exits(0).cases().len(), 3);
}
