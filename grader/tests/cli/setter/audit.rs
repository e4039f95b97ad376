//! `judge audit`.

use serde_json::Value;

use super::{READ, desk, solution};
use crate::support::Desk;

const GENERATOR: &str = r#"srand(atoi(argv[1])); printf("%lld %d\n", (long long)rand() % 9 << rand() % 36, rand() % 9);"#;
const VALIDATOR: &str = r#"long long a, b; char end;
    return !(scanf("%lld %lld", &a, &b) == 2 && a >= 0 && a < 1LL << 40 && b >= 0 && b < 1000 && scanf(" %c", &end) != 1);"#;

fn findings(audit: &Value) -> String {
    audit["findings"].to_string()
}

fn searchable_desk() -> Desk {
    let desk = desk("generator = \"gen.c\"\nvalidator = \"valid.c\"", "");
    desk.c("sum/gen.c", GENERATOR);
    desk.c("sum/valid.c", VALIDATOR);
    desk
}

#[test]
fn a_survivor_comes_with_a_valid_input_that_then_kills_it() {
    let desk = searchable_desk();
    let source = "#include <stdio.h>\nint main(void) {\n    long long a, b;\n    scanf(\"%lld %lld\", &a, &b);\n\
        printf(\"%lld\\n\", a < b ? a + b : b + a);\n}\n";
    desk.write("sum/solutions/accepted/right.c", source);
    let run = desk
        .json("audit sum --for 100s --html audit.html --save")
        .exits(0)
        .says("1 wrong mutant passes");
    let audit = &run.report()["audit"];
    let survivors = audit["survivors"].as_array().unwrap();
    let shown = |it: &Value| {
        format!(
            "{}:{}>{}",
            it["line"],
            it["from"].as_str().unwrap(),
            it["to"].as_str().unwrap()
        )
    };
    assert_eq!(
        Vec::from_iter(survivors.iter().map(shown)),
        ["3:long long>int", "5:<><="]
    );
    assert!(survivors[1]["input"].is_null());
    let input = desk.read(survivors[0]["input"].as_str().unwrap());
    assert!(
        input.split(' ').next().unwrap().parse::<i64>().unwrap() > 1 << 30,
        "{input}"
    );
    assert!(desk.read("audit.html").contains("<del>&#60;</del>"));

    desk.write(
        "narrow.c",
        source.replace("long long", "int").replace("lld", "d"),
    );
    desk.json("run sum narrow.c").gets("WA");
    assert_eq!(
        findings(audit),
        r#"["wrong_answer/brute.c is caught by only one case, large/2"]"#
    );
}

#[test]
#[ignore = "needs python3 and rustc"]
fn python_and_rust_are_changed_too() {
    let desk = desk("", "");
    desk.write(
        "a.py",
        "a, b = map(int, input().split())\nprint(a + b if a < b + 900 else 0)\n",
    );
    desk.write("a.rs", "fn main() { let line = std::io::stdin().lines().next().unwrap().unwrap();\n\
        println!(\"{}\", line.split(' ').map(|word| word.parse::<i64>().unwrap()).sum::<i64>()); }\n");
    for (source, change) in [("a.py", "[900 → 450]"), ("a.rs", "[i64 → i32 everywhere]")] {
        desk.judge(&format!("audit sum --reference {source}"))
            .exits(0)
            .says(change)
            .says("no input was searched for")
            .says("there is no generator");
    }
}

#[test]
fn the_time_range_reaches_past_the_limit() {
    let desk = desk("", "");
    let slow = |seconds| {
        format!(
            r#"{READ} while (a > 100 && clock() < {seconds} * CLOCKS_PER_SEC); printf("%lld\n", a + b);"#
        )
    };
    desk.c_with(
        "sum/solutions/time_limit_exceeded/slow.c",
        "#include <time.h>",
        &slow(1.5),
    );
    let range = desk.json("audit sum").exits(0).report()["audit"]["time_limit"].clone();
    assert!(
        (1000.0..1300.0).contains(&range["high_ms"].as_f64().unwrap()),
        "{range}"
    );
    assert!(range["low_ms"].as_f64() < Some(500.0), "{range}");

    desk.c_with(
        "sum/solutions/accepted/slow.c",
        "#include <time.h>",
        &slow(0.7),
    );
    let run = desk.json("audit sum").says("no limit has both margins");
    assert!(run.report()["audit"]["time_limit"]["low_ms"].as_f64() >= Some(1400.0));
}

#[test]
fn duplicates_and_a_lax_checker_or_validator_are_found() {
    let desk = desk("checker = \"check.c\"\nvalidator = \"valid.c\"", "");
    desk.case("sum/large/copy", "2 3\r\n", "5\n");
    solution(&desk, "wrong_answer/right_after_all.c", "b + a");
    let checker = |on_nothing: &str, rest: &str| {
        let body = format!(
            r#"long got, wanted; char end; FILE *out = fopen(argv[2], "r"); fscanf(fopen(argv[3], "r"), "%ld", &wanted);
            int count = fscanf(out, "%ld", &got); if (count == EOF) {on_nothing}
            if (count != 1 || got != wanted {rest}) return 1; fputs("ok", stderr);"#
        );
        desk.c("sum/check.c", &body);
    };
    checker("abort();", "");
    desk.c(
        "sum/valid.c",
        &format!("{READ} return a < 0 || b < 0;").replace("a, b;", "a = -1, b = -1;"),
    );
    let found = findings(&desk.json("audit sum").exits(0).report()["audit"]);
    for expected in [
        "small/1 and large/copy are duplicates",
        "the checker accepts an output with more tokens at its end\"",
        "the checker crashes or fails on an output that is empty;",
        "the validator accepts an input with more tokens at its end, or one whose first number is huge",
        "right_after_all.c is shipped as wrong, but passes every case",
    ] {
        assert!(found.contains(expected), "{expected}\n{found}");
    }

    checker("return 1;", r#"|| fscanf(out, " %c", &end) == 1"#);
    desk.c("sum/valid.c", VALIDATOR);
    let found = findings(&desk.json("audit sum").report()["audit"]);
    assert!(
        !found.contains("checker") && !found.contains("validator"),
        "{found}"
    );
}

#[test]
fn an_audit_that_runs_out_of_time_says_how_much_it_covered() {
    let desk = searchable_desk();
    let run = desk
        .json("audit sum --for 1ms")
        .exits(0)
        .says("tried 0 of")
        .says("there was no time for the range of time limits")
        .says("unfinished: no weakness was proven");
    // What was not measured is no finding, and gives no range.
    assert!(run.report()["audit"]["time_limit"].is_null());
    desk.write("audit.json", &run.stdout);
    desk.judge("report audit.json").exits(0).says("tried 0 of");
}

#[test]
fn a_slow_solution_that_was_not_timed_gives_no_range() {
    let desk = desk("", "");
    // On the sample it outlasts the audit, which ends long before the time limit.
    desk.c(
        "sum/solutions/time_limit_exceeded/slow.c",
        &format!(r#"{READ} for (volatile int spins = a == 1; spins;); printf("%lld\n", a + b);"#),
    );
    let run = desk.json("audit sum -t 60 --for 6s").exits(0);
    let report = run.report();
    assert!(report["audit"]["time_limit"].is_null());
    assert!(!findings(&report["audit"]).contains("margin"));
    let notes = report["notes"].to_string();
    assert!(
        notes.contains("time_limit_exceeded/slow.c; give more time"),
        "{notes}"
    );
}

#[test]
fn the_progress_line_names_the_step_and_counts_no_failures() {
    desk("", "")
        .on_terminal("audit sum", "")
        .exits(0)
        .says("probing the checker")
        .never_says("failed");
}
