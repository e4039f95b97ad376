//! The test data of Luogu.

use super::*;

/// The problem `p`, with the tests `a1` to `a3`.
fn luogu(config: &str) -> Desk {
    let desk = Desk::new();
    desk.write("p/config.yml", config);
    for n in 1..=3 {
        desk.case(&format!("p/a{n}"), format!("{n}\n"), format!("{}\n", 2 * n));
    }
    desk
}

#[test]
fn a_test_is_named_by_either_of_its_files() {
    let desk = luogu("a1.in: {timeLimit: 1500, score: 10}\r\na2.out:\r\n  memoryLimit: 65536\r\n");
    actor(&desk, "a.c", "AW");
    desk.c("b.c", r#"puts(" 2");"#);
    let outcome = desk.json("run p a.c b.c");
    assert_eq!(outcome.cases()[0]["time_limit_ms"], 1500.0);
    assert_eq!(outcome.cases()[1]["memory_limit_bytes"], 64 << 20);
    assert_eq!(scores(&outcome), [55.0, 0.0]);
}

#[test]
fn the_points_tell_how_a_subtask_is_scored() {
    for (points, rule, score) in [(60, "the least", 40.0), (30, "the sum", 70.0)] {
        let desk = luogu(&format!(
            "a1.in: {{score: 40, subtaskId: 1}}\na2.in: {{score: {points}, subtaskId: 2}}
a3.in: {{score: {points}, subtaskId: 2}}\n"
        ));
        actor(&desk, "a.c", "AW");
        assert_eq!(scores(&desk.json("run p a.c").says(rule)), [score]);
    }
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_library_is_a_grader_and_makes_the_checker_an_interactor() {
    let desk = luogu("");
    let main = r#"int main() { int n; scanf("%d", &n); printf("%d\n", twice(n)); }"#;
    desk.write(
        "p/interactive_lib.cpp",
        format!("#include <cstdio>\nint twice(int);\n{main}"),
    );
    desk.write("a.cpp", "int twice(int n) { return n == 2 ? 0 : 2 * n; }");
    assert_eq!(of_cases(&desk.json("run p a.cpp"), "verdict"), "AC WA AC");

    let interactor = r#"#include <cstdio>
        void registerInteraction() { puts("7"); fflush(stdout); }
        int main() { registerInteraction(); int n = 0; scanf("%d", &n); return n != 14; }"#;
    desk.write("p/checker.cpp", interactor);
    desk.json("run p a.cpp").gets("AC");
    desk.write("p/interactive_lib.cpp", "\n");
    actor(&desk, "b.c", "AAAAAAW");
    desk.json("run p b.c").gets("WA");
}

#[test]
fn a_fault_in_the_settings_is_named() {
    for (config, message) in [
        ("a4.in: {score: 5}", "`a4.in` names a test"),
        ("a1.in: {timeLimit: 1s}", "`a1.in.timeLimit` must be"),
        ("a1.in: {score: 5", "config.yml"),
    ] {
        luogu(config).judge("list p").exits(2).says(message);
    }
}
