//! What users have stored must open for ever. Add fixtures for a new schema; never change or remake these.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Desk, column};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/schema-1").join(name)
}

/// `new` may have further fields.
#[track_caller]
fn assert_holds(new: &Value, old: &Value) {
    match old {
        Value::Object(fields) => fields.iter().for_each(|(name, old)| assert_holds(&new[name], old)),
        Value::Array(items) => {
            assert_eq!(new.as_array().map(Vec::len), Some(items.len()), "{new} against {old}");
            items.iter().enumerate().for_each(|(index, old)| assert_holds(&new[index], old));
        }
        _ => assert_eq!(new, old),
    }
}

#[test]
fn reports_of_schema_1_open_whole() {
    let desk = Desk::new();
    for (name, code) in [("check.json", 1), ("compare.json", 0)] {
        desk.write(name, std::fs::read(fixture(name)).unwrap());
        let opened = desk.json(&format!("report {name} --html page.html --junit junit.xml")).exits(code).report();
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
        let query = "SELECT json_remove(result, '$.solution'), submitted FROM submissions WHERE name = ?";
        let (result, submitted): (String, String) =
            original.query_row(query, [entry["solution"].as_str()], |row| row.try_into()).unwrap();
        assert_holds(entry, &serde_json::from_str(&result).unwrap());
        assert_eq!(entry["standing"]["submitted"], submitted);
    }
    desk.judge("board sum --show two").exits(0).says("==> add.h <==\n#define ADD").says("==> main.c <==");
    assert_eq!(desk.judge("board sum --show broken").exits(0).stdout, "nonsense\n");
    desk.json("board sum --rejudge").exits(0).gets("AC WA CE").never_says("stale entry");
}
