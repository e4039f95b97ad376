//! Contests of Lemon.

use serde_json::{Value, json};

use super::*;

/// A test case of the task `name`, with these tests and these dependencies.
fn subtask(name: &str, points: u32, tests: &[u32], needs: &[u32]) -> Value {
    let files = |end| Vec::from_iter(tests.iter().map(|n| format!("{name}/{n}.{end}")));
    let mut inputs = files("in");
    inputs.extend(
        needs
            .iter()
            .map(|n| format!("{n}_lemon_SUbtaskDEPENDENCE_fLAg")),
    );
    json!({"fullScore": points, "timeLimit": 1000, "memoryLimit": 128,
        "inputFiles": inputs, "outputFiles": files("out")})
}

/// The contest `c`, with the tasks `sum` and `two`. `changes` are to `sum`.
fn contest(changes: Value, contestants: Value) -> Desk {
    let desk = Desk::new();
    let mut tasks = ["sum", "two"].map(|name| {
        for n in 1..=4 {
            desk.case(
                &format!("c/data/{name}/{n}"),
                format!("{n}\n"),
                format!("{}\n", 2 * n),
            );
        }
        json!({"problemTitle": name, "sourceFileName": name, "taskType": 0, "comparisonMode": 1,
            "inputFileName": "x.in", "outputFileName": "x.out",
            "standardInputCheck": true, "standardOutputCheck": true,
            "testCases": [subtask(name, 20, &[1, 2], &[]), subtask(name, 30, &[3], &[]),
                subtask(name, 50, &[4], &[1])]})
    });
    for (key, value) in changes.as_object().unwrap() {
        tasks[0][key] = value.clone();
    }
    let whole = json!({"contestTitle": "c", "tasks": tasks, "contestants": contestants});
    desk.write("c/c.cdf", whole.to_string());
    desk
}

#[test]
fn grade_marks_the_contestants() {
    let desk = contest(json!({}), json!([]));
    actor(&desk, "c/source/ann/sum.c", "");
    actor(&desk, "c/source/ann/two/two.c", "AW");
    assert_eq!(scores(&desk.json("grade c/source c")), [100.0, 30.0]);
}

#[test]
fn one_task_has_the_address_of_its_tests_even_in_an_archive() {
    let desk = contest(json!({"standardOutputCheck": false}), json!([]));
    desk.c("a.c", r#"fputs("2", fopen("x.out", "w"));"#);
    desk.write("c.zip", bytes_of(zip_of(&desk, "c", "c/")));
    for address in ["c/data/sum", "c.zip/data/sum"] {
        let outcome = desk.json(&format!("run {address} a.c"));
        assert_eq!(of_cases(&outcome, "verdict"), "AC WA WA SKIP");
    }
}

#[test]
fn a_partial_score_caps_the_subtasks_that_depend_on_it() {
    let desk = contest(
        json!({"comparisonMode": 4, "specialJudge": "sum/chk.exe"}),
        json!([]),
    );
    desk.write("c/data/sum/chk.exe", "MZ");
    desk.judge("list c").exits(2).says("another system");
    let checker = r#"int is_first = fgetc(fopen(argv[1], "r")) == '1';
        fprintf(fopen(argv[5], "w"), "%d", atoi(argv[4]) / (1 + is_first));"#;
    desk.c("c/data/sum/chk.c", checker);
    actor(&desk, "a.c", "");
    assert_eq!(scores(&desk.json("run c/data/sum a.c")), [65.0]);
}

#[test]
fn stored_results_are_labels() {
    let stored = |name: &str| {
        json!({"contestantName": name, "checkJudged": [true, false], "compileState": [0, 1],
            "sourceFile": ["sum.c", ""], "score": [[[20, 0], [30], [0, -1]], []]})
    };
    let desk = contest(json!({}), json!([stored("ann"), stored("bob")]));
    actor(&desk, "c/source/ann/sum.c", "AW");
    actor(&desk, "c/source/bob/sum.c", "");
    assert_eq!(
        unexpected(&desk.json("check c/data/sum").exits(1)),
        "bob/sum.c"
    );
}

#[test]
fn outputs_are_judged_with_the_precision_of_the_task() {
    let changes = json!({"taskType": 1, "answerFileExtension": "out", "comparisonMode": 3, "realPrecision": 2});
    let desk = contest(changes, json!([]));
    for (n, output) in [(1, "2.01"), (2, "4"), (3, "6.1"), (4, "8")] {
        desk.write(&format!("mine/{n}.out"), output);
    }
    assert_eq!(scores(&desk.json("run c/data/sum mine")), [70.0]);
}

#[test]
fn what_is_unsupported_or_wrong_is_named() {
    for (changes, message) in [
        (json!({"taskType": 4}), "communication tasks"),
        (json!({"comparisonMode": 2}), "an external tool"),
        (
            json!({"testCases": [subtask("sum", 1, &[1], &[1])]}),
            "no earlier one",
        ),
        (
            json!({"testCases": [subtask("sum", 1, &[9], &[])]}),
            "sum/9.in",
        ),
    ] {
        let desk = contest(changes, json!([]));
        desk.judge("list c").exits(2).says(message);
        desk.judge("list c/data/two").exits(0);
    }
    let desk = contest(json!({}), json!([]));
    desk.write("c/c.cdf", b"\x20\x11\x11\x27\0\0");
    desk.judge("list c").exits(2).says("binary contest files");
}
