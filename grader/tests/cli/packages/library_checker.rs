//! Problems of Library Checker.

use super::*;

pub const PROBLEM: &str = "problems/sample/twice";

const INFO: &str = r#"title = "Twice"
timelimit = 2.0
tests = [{ name = "example.in", number = 1 }, { name = "random.cpp", number = 2 }]
[params]
BASE = 1_0
"#;
/// The SHA-256 hashes of the numbers 1, 2, 11, 22, 12 and 24, each with a line end.
const HASHES: &str = r#"{
"example_00.in": "4355a46b19d348dc2f57c046f8ef63d4538ebb936000f3c9ee954a27460dd865",
"example_00.out": "53c234e5e8472b6ac51c1ae1cab3fe06fad053beb8ebfd8977b010655bfdd3c3",
"random_00.in": "25d4f2a86deb5e2574bb3210b67bb24fcc4afb19f93a7b65a057daa874a9d18e",
"random_00.out": "f14b4987904bcb5814e4459a057ed4d20f58a633152288a761214dcd28780b56",
"random_01.in": "a1fb50e6c86fae1679ef3351296fd6713411a08cf8dd1790a4fd05fae8688164",
"random_01.out": "68ca3fba3b7e864770cb61aeb306d4bd4354b68ab4dd38450860c5d823e42a53"
}"#;
const CHECKER: &str = r#"#include <stdio.h>
int main(int, char **v) {
    int a = -1, b = -2;
    fscanf(fopen(v[2], "r"), "%d", &a);
    fscanf(fopen(v[3], "r"), "%d", &b);
    return a != b;
}"#;

/// A source that reads `n` and prints an expression.
pub fn printing(head: &str, expression: &str) -> String {
    format!(
        "{head}\n#include <stdio.h>\nint main() {{ int n; scanf(\"%d\", &n); printf(\"%d\\n\", {expression}); }}\n"
    )
}

/// Writes a problem whose answer is twice its input into a checkout.
pub fn write_problem(desk: &Desk, folder: &str) {
    let write = |name: &str, content: &str| desk.write(&format!("{folder}/{name}"), content);
    write("../../common/random.h", "#define STEP 1\n");
    write("info.toml", INFO);
    write("hash.json", HASHES);
    write("checker.cpp", CHECKER);
    write("gen/example_00.in", "1\r\n");
    write(
        "gen/random.cpp",
        "#include <stdio.h>\n#include <stdlib.h>\n#include \"random.h\"\n#include \"../params.h\"\n\
         int main(int, char **v) { printf(\"%lld\\n\", BASE + STEP + atoi(v[1])); }",
    );
    write("sol/correct.cpp", &printing("", "2 * n"));
}

fn desk() -> Desk {
    let desk = Desk::new();
    write_problem(&desk, PROBLEM);
    desk
}

fn append_to_info(desk: &Desk, text: &str) {
    desk.write(&format!("{PROBLEM}/info.toml"), format!("{INFO}{text}"));
}

#[test]
#[ignore = "needs g++"]
fn listed_solutions_are_held_to_their_labels_on_generated_tests() {
    let desk = desk();
    let write = |name: &str, content: &str| desk.write(&format!("{PROBLEM}/{name}"), content);
    write("params.h", "#error left by an earlier run of the script");
    write("sol/wa.cpp", &printing("", "2"));
    write("sol/function.cpp", "int solve(int n) { return n + n; }");
    write("grader/solve.hpp", "int solve(int);");
    write(
        "grader/grader.cpp",
        &printing(
            "#include \"solve.hpp\"\n#include \"random.h\"",
            "solve(n) * STEP",
        ),
    );
    let listed =
        "[[solutions]]\nname = 'function.cpp'\nfunction = true\n[[solutions]]\nname = 'wa.cpp'\n";
    append_to_info(&desk, &format!("{listed}expect = 'WA'"));
    let outcome = desk.json("check problems").exits(0).gets("AC AC WA");
    assert_eq!(
        column(&outcome.cases(), "name"),
        ["example_00", "random_00", "random_01"]
    );
    assert!(!desk.path(PROBLEM).join("in").exists());
    append_to_info(&desk, &format!("{listed}allow_wa = true"));
    desk.judge("check problems").exits(0);
    append_to_info(&desk, &format!("{listed}allow_tle = true"));
    desk.judge("check problems").exits(1);
    desk.c(
        "mine.c",
        "int n; scanf(\"%d\", &n); printf(\" %d\", 2 * n);",
    );
    desk.json(&format!("run {PROBLEM} mine.c"))
        .exits(0)
        .gets("AC");
}

#[test]
#[ignore = "needs g++"]
fn tests_that_are_not_the_jurys_judge_nothing() {
    for (file, content, message) in [
        (
            "../../common/random.h",
            "#define STEP 2\n".into(),
            "its input is not the jury's",
        ),
        (
            "sol/correct.cpp",
            printing("", "3 * n"),
            "its answer is not the jury's",
        ),
        (
            "verifier.cpp",
            "int main() { return 1; }".into(),
            "the validator refuses",
        ),
    ] {
        let desk = desk();
        desk.json("check problems").exits(0);
        desk.write(&format!("{PROBLEM}/{file}"), content);
        desk.json("check problems").gets("JE").says(message);
    }
}

#[test]
fn faults_in_the_description_are_named() {
    for (info, message) in [
        (
            INFO.replace("number = 2", "number = 3"),
            "has no hash of random_02.in",
        ),
        (
            INFO.replace("number = 2", "number = 1"),
            "lists random_01.in",
        ),
        (
            INFO.replace("number = 2", "number = 99999999999"),
            "from 1 to 10000 tests",
        ),
        (INFO.replace("2.0", "-1"), "`timelimit` must be above 0"),
        (INFO.replace("2.0", "two"), "info.toml:2"),
        (INFO.replace("random.cpp", "lost.cpp"), "lost.cpp"),
        (
            format!("{INFO}[[solutions]]\nname = 'a.cpp'\nexpect = 'PE'"),
            "unknown verdict `PE`",
        ),
    ] {
        let desk = desk();
        desk.write(&format!("{PROBLEM}/info.toml"), info);
        desk.judge(&format!("list {PROBLEM}"))
            .exits(2)
            .says(message);
    }
    let desk = desk();
    desk.write(
        &format!("{PROBLEM}/info.toml"),
        format!("colour = 1\n{INFO}"),
    );
    desk.judge("list problems")
        .exits(0)
        .says("unknown key `colour`");
}
