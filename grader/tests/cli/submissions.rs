//! `judge submit`, `judge board` and their database.

use std::fs;
use std::process::{Child, Stdio};

use rusqlite::Connection;

use crate::programs::{Background, eventually};
use crate::shipping::{taking_ms, wrong_on};
use crate::support::{Desk, SUM, column};

const DATABASE: &str = ".judge/submissions.db";

fn names(desk: &Desk) -> Vec<String> {
    column(&desk.json("board sum").exits(0).results(), "solution")
}

/// With a.c kept as `a`.
fn with_submission() -> Desk {
    let desk = Desk::workspace(2);
    desk.c("a.c", SUM);
    desk.judge("submit sum a.c")
        .exits(0)
        .says("kept as a, rank 1 of 1");
    desk
}

fn start(desk: &Desk, line: &str) -> Child {
    desk.command(line).stdout(Stdio::null()).spawn().unwrap()
}

#[test]
fn the_board_ranks_by_score_and_then_by_time() {
    let desk = Desk::workspace(2);
    desk.ship("accepted/model.c", &taking_ms(60));
    for (file, body, code, rank) in [
        ("broken.c", "nonsense", 1, "2 of 2"),
        ("half.c", &wrong_on(1), 1, "2 of 3"),
        ("quick.c", SUM, 0, "1 of 4"),
    ] {
        desk.c(file, body);
        desk.judge(&format!("submit sum {file}"))
            .exits(code)
            .says(&format!("rank {rank}"));
    }
    assert_eq!(names(&desk), ["quick", "reference", "half", "broken"]);
    desk.ship("accepted/model.c", "return 1;");
    assert_eq!(names(&desk), ["quick", "half", "reference", "broken"]);
}

#[test]
fn older_tests_or_limits_are_stale_until_rejudged() {
    let desk = with_submission();
    desk.judge("board sum").exits(0).never_says("stale");
    desk.judge("board sum -t 5s").exits(0).says("stale");
    desk.write("testdata/sum/2.out", "5\n");
    assert_eq!(
        desk.json("board sum").exits(0).gets("AC").results()[0]["standing"]["stale"],
        true
    );
    desk.remove("a.c");
    desk.json("board sum --rejudge").exits(0).gets("WA");
    assert_eq!(
        desk.json("board sum").gets("WA").results()[0]["standing"]["stale"],
        false
    );
}

#[test]
fn an_undecided_result_is_neither_kept_nor_put_in_place_of_one() {
    let desk = with_submission();
    desk.c("checker.c", "abort();");
    desk.judge("submit sum a.c --name b --checker checker.c")
        .exits(3)
        .says("not kept");
    desk.judge("board sum --rejudge --checker checker.c")
        .exits(3)
        .says("a keeps its old result");
    desk.json("board sum").exits(0).gets("AC");
}

#[test]
fn a_kept_submission_can_be_named_printed_and_removed() {
    let desk = with_submission();
    let source = desk.read("a.c");
    desk.remove("a.c");
    desk.c("b.c", SUM);
    desk.json("run sum a").exits(0).gets("AC");
    desk.json("compare sum a b.c --for 1ms")
        .exits(0)
        .gets("AC AC");
    assert_eq!(desk.judge("board sum --show a").exits(0).stdout, source);
    desk.judge("board sum --remove aa")
        .exits(2)
        .says("did you mean `a`");
    desk.judge("board sum --remove a")
        .exits(0)
        .says("nothing is kept");
    desk.judge("run sum a").exits(2);
}

#[test]
fn a_name_is_taken_from_another_source_only_on_request() {
    let desk = with_submission();
    let database = Connection::open(desk.path(DATABASE)).unwrap();
    database
        .execute(
            "UPDATE submissions SET submitted = '2020-01-02T03:04:05Z'",
            [],
        )
        .unwrap();
    desk.judge("submit sum a.c").exits(0).says("kept as a,");
    desk.judge("board sum").says("2020-01-02 03:04");

    desk.c("a.c", &wrong_on(1));
    desk.judge("submit sum a.c --name a")
        .exits(2)
        .says("--replace");
    desk.judge("submit sum a.c").exits(1).says("kept as a-2,");
    desk.json("board sum").gets("AC WA");
    desk.judge("submit sum a.c --name a --replace").exits(1);
    desk.json("board sum").gets("WA WA");
    desk.judge("submit sum a.c --name reference").exits(2);
    desk.judge("submit sum a.c --name \"'; DROP TABLE files; --\"")
        .exits(1);
    assert!(names(&desk).contains(&"'; DROP TABLE files; --".into()));
}

#[test]
fn a_reference_whose_toolchain_is_missing_stops_no_submission() {
    let desk = with_submission();
    desk.write(
        "judge.toml",
        "[languages.absent]\nextensions = ['absent']\nrun = 'judge-test-absent {main}'",
    );
    desk.write("problems/sum/solutions/accepted/model.absent", "");
    desk.judge("submit sum a.c --name b")
        .exits(0)
        .says("kept as b")
        .says("the reference could not be judged");
}

#[test]
fn twenty_submits_at_once_lose_nothing() {
    let desk = Desk::workspace(1);
    desk.c("a.c", SUM);
    desk.judge("run sum a.c").exits(0);
    let mut wanted: Vec<String> = (10..30).map(|n| n.to_string()).collect();
    let judges: Vec<Child> = wanted
        .iter()
        .map(|name| start(&desk, &format!("submit sum a.c --name {name}")))
        .collect();
    judges
        .into_iter()
        .for_each(|mut judge| assert!(judge.wait().unwrap().success()));
    let kept = names(&desk);
    wanted.retain(|name| !kept.contains(name));
    assert_eq!((kept.len(), wanted), (20, Vec::new()));
}

#[test]
fn a_submit_killed_in_its_transaction_loses_nothing() {
    let desk = with_submission();
    let source = desk.read("a.c");
    desk.c("b.c", &wrong_on(1));
    // A trigger that counts for minutes holds judge after it has deleted the old entry and added the new one.
    let edit = |sql: &str| {
        Connection::open(desk.path(DATABASE))
            .unwrap()
            .execute_batch(sql)
            .unwrap()
    };
    edit(
        "CREATE TABLE ballast (bytes);
         CREATE TRIGGER stall BEFORE INSERT ON files BEGIN
             INSERT INTO ballast VALUES (randomblob(8000000));
             SELECT count(*) FROM (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 3e8) SELECT i FROM n);
         END",
    );
    let mut judge = Background::start(desk.command("submit sum b.c --name a --replace"));
    // More than SQLite's cache holds, so part of the transaction is in the file itself.
    eventually("the transaction is large", || {
        fs::metadata(desk.path(DATABASE)).unwrap().len() >= 1 << 20
    });
    assert!(judge.0.try_wait().unwrap().is_none());
    drop(judge);

    desk.json("board sum").exits(0).gets("AC");
    assert_eq!(desk.judge("board sum --show a").exits(0).stdout, source);
    edit("DROP TRIGGER stall");
    desk.judge("submit sum b.c").exits(1).says("rank 2 of 2");
}

#[test]
fn a_damaged_foreign_or_newer_database_is_left_as_it_is() {
    let desk = with_submission();
    let sound = fs::read(desk.path(DATABASE)).unwrap();
    let with = |offset: usize, bytes: &[u8]| {
        [&sound[..offset], bytes, &sound[offset + bytes.len()..]].concat()
    };
    // The header has the user version at 60 and the application's id at 68.
    for (bytes, message) in [
        (b"not a database at all".to_vec(), "damaged"),
        (sound[..sound.len() / 2].to_vec(), "damaged"),
        (with(4096, &[0xff; 64]), "damaged"),
        (with(60, &[0, 0, 0, 99]), "newer judge"),
        (with(60, b"\0\0\0\x63\0\0\0\0else"), "not judge's"),
    ] {
        desk.write(DATABASE, &bytes);
        for line in [
            "submit sum a.c --name b",
            "board sum --rejudge",
            "board sum --remove a",
            "run sum a",
        ] {
            desk.judge(line)
                .exits(2)
                .says(message)
                .says("left as it is");
            assert!(fs::read(desk.path(DATABASE)).unwrap() == bytes, "{line}");
        }
        desk.judge("run sum a.c").exits(0);
    }
}

#[test]
fn submitting_under_other_limits_says_that_the_entry_will_be_stale() {
    let desk = Desk::workspace(1);
    desk.c("a.c", SUM);
    desk.judge("submit sum a.c").exits(0).never_says("stale");
    desk.judge("submit sum a.c -t 7s")
        .exits(0)
        .says("marks the result stale");
    assert_eq!(
        desk.json("board sum").results()[0]["standing"]["stale"],
        true
    );
}
