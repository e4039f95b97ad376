//! A second run does only the work that is left.

use std::fs;
use std::process::Command;

use crate::isolation::place::places_at;
use crate::programs::{Background, eventually, like};
use crate::shipping::wrong_on;
use crate::support::{Desk, JUDGE, Outcome, SUM};

/// The cases that were run rather than taken from the cache, as `person case`.
fn fresh(outcome: &Outcome) -> Vec<String> {
    let mut fresh = Vec::new();
    for result in outcome.results() {
        let cases = result["cases"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|case| case["cached"] == false);
        fresh.extend(
            cases.map(|case| format!("{} {}", result["person"], case["name"]).replace('"', "")),
        );
    }
    fresh
}

#[test]
fn only_what_changed_is_judged_again() {
    let desk = Desk::with_sums(2);
    desk.c("class/ann/sum.c", SUM);
    desk.c("class/bob/sum.c", &wrong_on(2));
    let grade = |flags: &str| desk.json(&format!("grade class sum {flags}")).exits(0);
    assert_eq!(fresh(&grade("")).len(), 4);
    assert_eq!(fresh(&grade("").gets("AC WA")), [""; 0]);
    desk.c("class/bob/sum.c", &format!("/* mended */ {SUM}"));
    assert_eq!(fresh(&grade("").gets("AC AC")), ["bob 1", "bob 2"]);
    desk.write("sum/2.out", "5\n");
    assert_eq!(fresh(&grade("").gets("WA WA")), ["ann 2", "bob 2"]);
    assert_eq!(fresh(&grade("--no-cache")).len(), 4);
}

/// Two people whose programs note each of their runs in the file `runs`, for which they need `--sandbox none`.
fn class_that_notes_its_runs(cases: u32, then: &str) -> Desk {
    let desk = Desk::with_sums(cases);
    for person in ["ann", "bob"] {
        let runs = desk.path("runs");
        let note = format!(
            r#"dprintf(open({runs:?}, O_WRONLY | O_APPEND | O_CREAT, 0644), "{person} %d\n", a);"#
        );
        let then = if person == "bob" {
            then.replace("GO", &format!("{:?}", desk.path("go")))
        } else {
            String::new()
        };
        desk.c(
            &format!("class/{person}/sum.c"),
            &format!(r#"int a; scanf("%d", &a); {note} {then} printf("%d", 2 * a);"#),
        );
    }
    desk
}

const NOTED: &str = "grade class sum --sandbox none -j 1 -t 60s";

#[test]
fn after_sigkill_only_the_case_in_flight_runs_again() {
    let desk = class_that_notes_its_runs(3, "if (a == 2 && access(GO, F_OK)) sleep(60);");
    let judge = Background::start(desk.command(NOTED));
    eventually("it is stuck", || {
        fs::read_to_string(desk.path("runs")).is_ok_and(|runs| runs.contains("bob 2"))
    });
    drop(judge);
    desk.write("go", "");
    assert_eq!(
        fresh(&desk.json(NOTED).exits(0).gets("AC AC")),
        ["bob 2", "bob 3"]
    );
    assert_eq!(
        desk.read("runs"),
        "ann 1\nann 2\nann 3\nbob 1\nbob 2\nbob 2\nbob 3\n"
    );
}

#[test]
fn after_a_full_disk_only_the_case_that_was_not_saved_runs_again() {
    // judge raises its soft limits as it starts. So the programs lower one afterwards, if `go` holds its process id.
    let lower = r#"int judge; long limit[2]; FILE *go = fopen(GO, "r"); int prlimit(int, int, long *, long *);
        if (go && fscanf(go, "%d", &judge) == 1 && !prlimit(judge, 1 /* RLIMIT_FSIZE */, NULL, limit)) {
            limit[0] = 32 << 10; prlimit(judge, 1, limit, NULL);
        }"#;
    let desk = class_that_notes_its_runs(200, lower);
    desk.write(
        "class/ann/sum.c",
        desk.read("class/bob/sum.c").replace("\"bob %d", "\"ann %d"),
    );
    desk.judge(&format!("{NOTED} --case 1 --csv marks.csv"))
        .exits(0);
    let marks = desk.read("marks.csv");
    // No file may grow past 32 KiB, which a program does not and the results of 200 cases do.
    let model = desk.command(&format!("{NOTED} --csv marks.csv"));
    let mut limited = Command::new("sh");
    like(&model, &mut limited).args(["-c", r#"echo $$ > go; exec "$@""#, "sh", JUDGE]);
    Outcome::of(limited.args(model.get_args()))
        .exits(3)
        .says("finished work is kept");
    desk.write("go", "");
    assert_eq!(desk.read("marks.csv"), marks);
    let before: Vec<String> = desk.read("runs").lines().map(str::to_owned).collect();
    assert!((5..200).contains(&before.len()), "{before:?}");

    let fresh = fresh(&desk.json(NOTED).exits(0).gets("AC AC"));
    assert_eq!(
        Vec::from_iter(fresh.iter().filter(|run| before.contains(run))),
        [before.last().unwrap()]
    );
    assert_eq!(desk.read("runs").lines().count(), 2 * 200 + 1);
}

#[test]
fn a_full_temporary_folder_costs_nobody_a_mark() {
    for place in places_at("full").take(1) {
        place.case("sum/1", "1 1\n", "2\n");
        place.c(
            "class/ann/sum.c",
            r#"freopen("sum.out", "w", stdout); printf("%400000d\n", 2);"#,
        );
        // In a mount namespace of its own. The first size is too small for the compiler, the second for the output.
        for size in ["12k", "256k"] {
            let model = place.command("grade class sum --sandbox none --json -");
            let script =
                format!(r#"mount -t tmpfs -o size={size} tmpfs tmp && TMPDIR=$PWD/tmp exec "$@""#);
            let mut cramped = Command::new("unshare");
            like(&model, &mut cramped)
                .args(["-rm", "sh", "-c", &script, "sh"])
                .arg(model.get_program());
            Outcome::of(cramped.args(model.get_args()))
                .exits(3)
                .gets("JE")
                .says("temporary folder is full");
        }
        place
            .judge("grade class sum --sandbox none --json -")
            .exits(0)
            .gets("AC");
    }
}

#[test]
fn a_new_case_is_the_only_one_judged_and_the_points_are_shared_anew() {
    let desk = Desk::with_sums(3);
    desk.c("class/ann/sum.c", SUM);
    desk.judge("grade class sum").exits(0);
    desk.case("sum/4", "1 1\n", "3\n");
    let outcome = desk.json("grade class sum").exits(0);
    assert_eq!(
        outcome
            .cases()
            .iter()
            .map(|case| case["cached"] == true)
            .collect::<Vec<_>>(),
        [true, true, true, false]
    );
    assert_eq!(outcome.results()[0]["score"], 75.0);
}
