//! A second run, and late work.

use serde_json::json;

use super::{HALF, RIGHT, WRONG, desk_with, zipped};

#[test]
fn a_second_run_says_whose_marks_changed() {
    let desk = desk_with(&[
        ("c/ann/sum.c", RIGHT),
        ("c/bob/sum.c", WRONG),
        ("other/bob/sum.c", HALF),
    ]);
    desk.judge("grade c sum")
        .never_says("changed")
        .never_says("same marks");
    desk.judge("grade other sum").never_says("changed");
    desk.judge("grade c sum").says("same marks");
    desk.write("c/bob/sum.c", HALF);
    desk.write("c/cy/sum.c", RIGHT);
    let outcome = desk
        .json("grade c sum")
        .says("changed: bob, sum: from 0 to 50");
    let expected = json!([
        {"person": "bob", "problem": "sum", "before": 0.0, "after": 50.0},
        {"person": "cy", "problem": "sum", "before": null, "after": 100.0},
    ]);
    assert_eq!(outcome.report()["changes"], expected);
    desk.judge("grade c sum").says("same marks");
}

#[test]
fn late_work_changes_only_its_own_rows_whatever_its_download_is_called() {
    let desk = desk_with(&[]);
    let folder = |id: u32| format!("Li Wei_{id}_assignsubmission_file/a.c");
    desk.write(
        "first.zip",
        zipped(&[(&*folder(1), HALF), (&*folder(2), WRONG)]),
    );
    desk.write("late.zip", zipped(&[(&*folder(2), RIGHT)]));
    let sheet = |first: &str, second: &str| {
        format!(
            "Identifier,Full name,Grade,Maximum grade\nParticipant 1,Li Wei,{first},10\nParticipant 2,Li Wei,{second},10\n"
        )
    };
    desk.write("sheet.csv", sheet("", ""));
    let grade = |name: &str| {
        desk.judge(&format!(
            "grade {name}.zip sum --gradebook sheet.csv --csv sheet.csv --json {name}.json"
        ))
    };
    grade("first").exits(0);
    assert_eq!(desk.read("sheet.csv"), sheet("5.00", "0.00"));

    // The teacher has raised one mark by hand.
    desk.write("sheet.csv", sheet("6", "0.00"));
    grade("late")
        .says("changed: Li Wei, sum: from 0 to 100")
        .says("with a mark that stays: Li Wei (1)");
    assert_eq!(desk.read("sheet.csv"), sheet("6", "10.00"));

    desk.judge("report first.json late.json --csv all.csv")
        .exits(0)
        .says("2 people")
        .says("from 0 to 100");
    assert!(
        desk.read("all.csv")
            .contains("\"Li Wei (2)\",100,100,1,\"AC\",2,")
    );
}
