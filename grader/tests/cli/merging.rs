//! `judge report` keeps everything that was judged.

use serde_json::{Value, json};

use crate::shipping::wrong_on;
use crate::support::{Desk, SUM, column};

/// Writes a copy of a report with its first result changed.
fn edit(desk: &Desk, from: &str, to: &str, fields: Value) {
    let mut report: Value = serde_json::from_str(&desk.read(from)).unwrap();
    report["results"][0]
        .as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    desk.write(to, report.to_string());
}

#[test]
fn a_result_without_a_mark_never_replaces_one_with() {
    let desk = Desk::with_sums(2);
    desk.c("class/ann/sum.c", &wrong_on(1));
    desk.judge("grade class sum --json mark.json --csv mark.csv")
        .exits(0);
    for (name, fields) in [
        (
            "missing",
            json!({"verdict": "SKIP", "submission": "missing", "score": 0, "cases": []}),
        ),
        (
            "misnamed",
            json!({"verdict": "SKIP", "submission": "misnamed", "score": 0, "cases": []}),
        ),
        (
            "skipped",
            json!({"verdict": "SKIP", "score": 0, "cases": []}),
        ),
        (
            "undecided",
            json!({"verdict": "JE", "score": 0, "cases": []}),
        ),
        ("incomplete", json!({"incomplete": true, "score": 0})),
    ] {
        edit(&desk, "mark.json", name, fields);
        for files in [format!("mark.json {name}"), format!("{name} mark.json")] {
            desk.json(&format!("report {files} --csv both.csv --junit both.xml"))
                .exits(0)
                .gets("WA");
            assert_eq!(desk.read("both.csv"), desk.read("mark.csv"), "{files}");
            assert_eq!(desk.read("both.xml").matches("<testsuite ").count(), 1);
        }
    }
    desk.judge("report mark.json misnamed")
        .says("keeps its earlier result");
    desk.json("report undecided missing").exits(3).gets("JE");

    edit(&desk, "mark.json", "later.json", json!({"score": 25}));
    desk.judge("report mark.json later.json missing --csv -")
        .exits(0)
        .says("\"ann\",25,25");
}

#[test]
fn cases_that_one_shard_judged_outlast_another_that_could_not_run() {
    let desk = Desk::workspace(2);
    desk.ship("accepted/a.c", &wrong_on(1));
    desk.judge("check --shard 1/2 --json 1.json").exits(1);
    desk.judge("check --shard 2/2 --json 2.json").exits(0);
    for (verdict, code) in [("SKIP", 1), ("JE", 3)] {
        edit(
            &desk,
            "2.json",
            "other.json",
            json!({"verdict": verdict, "cases": []}),
        );
        let merged = desk.json("report other.json 1.json").exits(code).gets("WA");
        assert_eq!(column(&merged.cases(), "verdict"), ["WA", verdict]);
    }
}

#[test]
fn a_stored_shard_number_is_checked_like_a_typed_one() {
    let desk = Desk::with_sums(1);
    desk.judge("run sum --shard 1/1 --json 1.json -- cat")
        .exits(1);
    for (old, new) in [
        ("\"count\": 1", "\"count\": 20000"),
        ("\"count\": 1", "\"count\": 0"),
        ("\"index\": 1", "\"index\": 2"),
    ] {
        desk.write("bad.json", desk.read("1.json").replace(old, new));
        desk.judge("report bad.json")
            .exits(2)
            .says("bad.json is damaged");
    }
}

#[test]
fn no_counterexample_is_dropped() {
    let desk = Desk::with_sums(2);
    for (name, body) in [
        ("right", SUM.into()),
        ("one", wrong_on(1)),
        ("two", wrong_on(2)),
    ] {
        desk.c(&format!("{name}.c"), &body);
        desk.judge(&format!(
            "stress sum {name}.c --reference right.c --case '*' --json {name}.json"
        ));
    }
    assert!(
        desk.json("report right.json two.json").exits(1).report()["counterexample"].is_object()
    );
    desk.judge("report right.json one.json two.json")
        .exits(2)
        .says("only one counterexample");
}
