//! What users have stored must open for ever. Add fixtures for a new schema; never change or remake these.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Desk, SUM, column};

/// The reports that release 0.1.0 wrote in the fixture `workspace`, other than its shards.
pub const RELEASED_REPORTS: [&str; 6] = [
    "run.json",
    "baseline.json",
    "grade.json",
    "stress.json",
    "submit.json",
    "board.json",
];

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures/schema-1")
        .join(name)
}

/// `new` may have further fields.
#[track_caller]
fn assert_holds(new: &Value, old: &Value) {
    match old {
        Value::Object(fields) => fields
            .iter()
            .for_each(|(name, old)| assert_holds(&new[name], old)),
        Value::Array(items) => {
            assert_eq!(
                new.as_array().map(Vec::len),
                Some(items.len()),
                "{new} against {old}"
            );
            items
                .iter()
                .enumerate()
                .for_each(|(index, old)| assert_holds(&new[index], old));
        }
        _ => assert_eq!(new, old),
    }
}

#[test]
fn reports_of_schema_1_open_whole() {
    let desk = Desk::new();
    let of_workspace = RELEASED_REPORTS.into_iter().zip([1, 0, 0, 1, 1, 0]);
    for (name, code) in of_workspace.chain([("check.json", 1), ("compare.json", 0)]) {
        desk.write(name, std::fs::read(fixture(name)).unwrap());
        let opened = desk
            .json(&format!("report {name} --html page.html --junit junit.xml"))
            .exits(code)
            .report();
        assert_holds(&opened, &serde_json::from_str(&desk.read(name)).unwrap());
    }
}

#[test]
fn a_database_of_schema_1_opens_whole() {
    let desk = Desk::workspace(2);
    for copy in [".judge/submissions.db", "original.db"] {
        desk.write(copy, std::fs::read(fixture("submissions.db")).unwrap());
    }
    let board = desk.json("board sum").exits(0).gets("AC WA CE").results();
    assert_eq!(column(&board, "solution"), ["two", "wrong", "broken"]);

    let original = rusqlite::Connection::open(desk.path("original.db")).unwrap();
    for entry in &board {
        let query =
            "SELECT json_remove(result, '$.solution'), submitted FROM submissions WHERE name = ?";
        let (result, submitted): (String, String) = original
            .query_row(query, [entry["solution"].as_str()], |row| row.try_into())
            .unwrap();
        assert_holds(entry, &serde_json::from_str(&result).unwrap());
        assert_eq!(entry["standing"]["submitted"], submitted);
    }
    desk.judge("board sum --show two")
        .exits(0)
        .says("==> add.h <==\n#define ADD")
        .says("==> main.c <==");
    assert_eq!(
        desk.judge("board sum --show broken").exits(0).stdout,
        "nonsense\n"
    );
    desk.json("board sum --rejudge")
        .exits(0)
        .gets("AC WA CE")
        .never_says("stale entry");
}

/// The workspace that release 0.1.0 made with `new`, `gen` and `submit`.
fn released_workspace() -> Desk {
    let desk = Desk::new();
    for entry in walkdir::WalkDir::new(fixture("workspace")) {
        let entry = entry.unwrap();
        if entry.path().is_file() {
            // Git ignores the folder of the database.
            let name = entry.relative_path().to_str().unwrap();
            let name = name.replace("submissions.db", ".judge/submissions.db");
            desk.write(&name, std::fs::read(entry.path()).unwrap());
        }
    }
    for name in [
        "baseline.json",
        "board.json",
        "shard-1.json",
        "shard-2.json",
    ] {
        desk.write(name, std::fs::read(fixture(name)).unwrap());
    }
    desk
}

#[test]
fn generated_cases_of_the_first_release_are_up_to_date_and_still_its_own() {
    let desk = released_workspace();
    desk.judge("gen --check").exits(0);
    desk.judge("check").exits(0).never_says("judge gen");
    // Only a case that the record knows is removed with its line.
    let settings = desk.read("problems/add/problem.toml");
    desk.write(
        "problems/add/problem.toml",
        settings.replace("\"secret/one-number\"", "#"),
    );
    desk.judge("gen").exits(0);
    assert!(!desk.path("testdata/add/secret/one-number.in").exists());
}

#[test]
fn submissions_of_the_first_release_are_not_stale() {
    let desk = released_workspace();
    let then: Value = serde_json::from_str(&desk.read("board.json")).unwrap();
    let now = desk.json("board add").exits(0).results();
    let kept = &then["results"].as_array().unwrap()[1..];
    assert_eq!(column(kept, "solution"), ["right", "folder", "wrong"]);
    for old in kept {
        let new = now
            .iter()
            .find(|it| it["solution"] == old["solution"])
            .unwrap();
        assert_holds(&new["cases"], &old["cases"]);
        assert_eq!(new["standing"]["stale"], false);
    }
    desk.json("run add right folder wrong")
        .exits(1)
        .gets("AC AC WA");
}

#[test]
fn a_baseline_and_a_shard_of_the_first_release_fit_a_run_of_today() {
    let desk = released_workspace();
    desk.judge("check --baseline baseline.json")
        .exits(0)
        .never_says("the baseline");
    desk.judge("check --shard 2/2 --json today.json").exits(0);
    for second in ["shard-2.json", "today.json"] {
        desk.json(&format!("report shard-1.json {second}"))
            .exits(0)
            .gets("AC WA");
    }
    desk.c("problems/add/solutions/accepted/sum.c", "");
    desk.judge("check --baseline baseline.json")
        .exits(1)
        .says("now fails");
}

/// A workspace with the submissions `a` and `b`, whose database `change` is then applied to.
fn with_changed_database(change: &str) -> Desk {
    let desk = Desk::workspace(1);
    desk.c("a.c", SUM);
    desk.judge("submit sum a.c").exits(0);
    desk.judge("submit sum a.c --name b").exits(0);
    change_database(&desk, change);
    desk
}

fn change_database(desk: &Desk, change: &str) {
    rusqlite::Connection::open(desk.path(".judge/submissions.db"))
        .unwrap()
        .execute_batch(change)
        .unwrap();
}

#[test]
fn huge_scores_and_their_sums_can_be_read_again() {
    let desk = Desk::new();
    desk.write("judge.toml", "");
    desk.write(
        "p/problem.yaml",
        "type: scoring\nvalidation: custom score\n",
    );
    desk.c(
        "p/output_validators/v/v.c",
        r#"fputs(fgets((char[99]){0}, 99, fopen(argv[1], "r")), fopen("feedback/score.txt", "w")); return 42;"#,
    );
    desk.c("class/ann/p.c", "");
    for (case, score, total) in [
        ("1", "2e305", 2e305),
        ("2", "1.7e308", 1e308),
        ("3", "1.7e308", 1e308),
    ] {
        desk.write(&format!("p/data/secret/{case}.in"), format!("{score}\n"));
        desk.write(&format!("p/data/secret/{case}.ans"), "");
        desk.judge("submit p class/ann/p.c -t 5s --json run.json")
            .exits(0);
        desk.judge("grade class p -t 5s --csv -")
            .exits(0)
            .never_says("inf");
        for line in ["board p -t 5s", "report run.json"] {
            let score = desk.json(line).exits(0).results()[0]["score"]
                .as_f64()
                .unwrap();
            assert!((score / total - 1.0).abs() < 1e-9, "{line}: {score}");
        }
    }
}

#[test]
fn a_score_that_was_stored_as_null_is_read() {
    let desk = with_changed_database(
        "UPDATE submissions SET result = json_set(result, '$.score', NULL) WHERE name = 'b'",
    );
    let board = desk.json("board sum").exits(0).gets("AC AC");
    assert_eq!(
        (
            &board.results()[0]["solution"],
            &board.results()[0]["score"]
        ),
        (&"b".into(), &1e308.into())
    );
    desk.write(
        "old.json",
        board.stdout.replace("score\": 100.0", "score\": null"),
    );
    desk.json("report old.json").exits(0).gets("AC AC");
    desk.json("board sum --remove b").exits(0).gets("AC");
}

#[test]
fn an_unreadable_result_hides_no_other_and_can_be_judged_again() {
    let desk = with_changed_database("UPDATE submissions SET result = '{\"verd' WHERE name = 'a'");
    desk.json("board sum")
        .exits(0)
        .gets("AC SKIP")
        .says("a: its stored result cannot be read");
    desk.json("board sum --rejudge").exits(0).gets("AC AC");
}

#[test]
fn a_stored_path_that_leaves_its_folder_is_refused() {
    let desk = with_changed_database("INSERT INTO files VALUES (1, '.hidden/extra.h', x'0a')");
    desk.json("board sum --rejudge").exits(0).gets("AC AC");
    let outside = desk.path("outside");
    for path in [
        outside.to_str().unwrap(),
        "../outside",
        "x/../../outside",
        "",
    ] {
        change_database(
            &desk,
            &format!("UPDATE files SET path = '{path}' WHERE content = x'0a'"),
        );
        desk.judge("board sum --rejudge")
            .exits(2)
            .says("not in its folder");
    }
    change_database(
        &desk,
        "DELETE FROM files WHERE content = x'0a'; UPDATE submissions SET main = '../a.c' WHERE id = 1",
    );
    desk.judge("run sum a").exits(2).says("not in its folder");
    assert!(!outside.exists());
    desk.json("board sum --remove a").exits(0).gets("AC");
}
