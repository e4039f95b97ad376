//! An interrupted run shows what it had judged, and never passes for a complete one.

use std::fs;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::programs::{Background, eventually, like};
use crate::shipping::wrong_on;
use crate::stress::{self, AMPLE, PROGRAMS};
use crate::support::{Desk, Outcome, SUM, column};

const FLAGS: &str = "--sandbox none -j 1 -t 60s";

/// Adds two numbers. On case 2 it first makes the file `stuck`, and waits for the file `go`.
fn stalling(desk: &Desk) -> String {
    let (stuck, go) = (desk.path("stuck"), desk.path("go"));
    format!(
        r#"long a, b; scanf("%ld %ld", &a, &b);
        if (a == 2) {{ creat({stuck:?}, 0666); for (int i = 0; i < 6000 && access({go:?}, F_OK); i++) usleep(10000); }}
        printf("%ld\n", a + b);"#
    )
}

/// Sends the signals once the solution is stuck, and then calls `afterwards`.
fn signalled(
    desk: &Desk,
    mut command: Command,
    signals: &[Signal],
    afterwards: impl FnOnce(),
) -> Outcome {
    let _ = fs::remove_file(desk.path("stuck"));
    let judge = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    eventually("the solution is stuck", || desk.path("stuck").exists());
    signals
        .iter()
        .for_each(|&signal| kill_process(Pid::from_child(&judge), signal).unwrap());
    afterwards();
    let output = judge.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome {
        code: output.status.code(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

fn interrupted(desk: &Desk, line: &str, signals: &[Signal]) -> Outcome {
    signalled(
        desk,
        desk.command(&format!("{line} {FLAGS}")),
        signals,
        || (),
    )
    .exits(130)
    .says("incomplete")
}

#[test]
fn run_shows_and_writes_what_it_had_judged() {
    let desk = Desk::with_sums(3);
    desk.c("a.c", &wrong_on(1));
    desk.c("b.c", &stalling(&desk));
    desk.c("c.c", SUM);
    let line = "run sum a.c b.c c.c --json r.json --junit r.xml --html r.html --csv r.csv";
    // `timeout` also sends two signals at once.
    interrupted(&desk, line, &[Signal::INT, Signal::TERM])
        .says("wrong answer")
        .says("after 1 of 3 cases");

    let report = desk
        .json("report r.json")
        .exits(3)
        .gets("WA SKIP SKIP")
        .says("incomplete:")
        .report();
    assert_eq!(report["incomplete"], true);
    let results = report["results"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(results.iter().map(|result| result["incomplete"] == true)),
        [false, true, true]
    );
    assert_eq!(
        column(results[1]["cases"].as_array().unwrap(), "verdict"),
        ["AC", "SKIP", "SKIP"]
    );
    assert!(desk.read("r.xml").contains(r#"failures="1" errors="1">"#));
    assert!(
        desk.read("r.html")
            .contains(r#"<p class="outcome incomplete">"#)
    );
    assert!(
        desk.read("r.csv")
            .contains(r#""b.c","incomplete","incomplete","","incomplete""#)
    );
    desk.judge("run sum c.c --baseline r.json")
        .exits(2)
        .says("r.json is incomplete");
}

#[test]
fn an_interrupted_check_is_no_shard() {
    let desk = Desk::workspace(2);
    desk.ship("accepted/a.c", SUM);
    desk.ship("accepted/b.c", &stalling(&desk));
    let check = interrupted(&desk, "check --shard 1/1 --json -", &[Signal::TERM])
        .gets("AC SKIP")
        .never_says("passed:");
    assert_eq!(check.results()[1]["as_expected"], Value::Null);
    desk.write("1.json", check.stdout);
    desk.judge("report 1.json")
        .exits(2)
        .says("incomplete shard");
}

#[test]
fn an_interrupted_grade_replaces_no_marks() {
    let desk = Desk::with_sums(2);
    desk.c("class/ann/sum.c", SUM);
    desk.c("class/bob/sum.c", &stalling(&desk));
    desk.write("marks.csv", "earlier marks");
    desk.write("pages/bob.html", "earlier page");
    interrupted(
        &desk,
        "grade class sum --csv marks.csv --feedback pages",
        &[Signal::INT],
    )
    .says("marks.incomplete.csv");
    assert_eq!(
        [desk.read("marks.csv"), desk.read("pages/bob.html")],
        ["earlier marks", "earlier page"]
    );
    assert!(
        desk.read("marks.incomplete.csv")
            .contains("\"ann\",100,100,\"\",\"AC\"\r\n\"bob\",\"incomplete\"")
    );
    assert!(desk.read("pages/ann.html").contains("100 / 100"));
}

#[test]
fn a_signal_that_was_ignored_at_the_start_stays_ignored() {
    let desk = Desk::with_sums(2);
    desk.c("a.c", &stalling(&desk));
    let model = desk.command(&format!("run sum a.c {FLAGS}"));
    let mut deaf = Command::new("sh");
    like(&model, &mut deaf).args(["-c", r#"trap '' HUP INT TERM; exec "$0" "$@""#]);
    deaf.arg(model.get_program()).args(model.get_args());
    let signals = [Signal::HUP, Signal::INT, Signal::TERM];
    signalled(&desk, deaf, &signals, || desk.write("go", ""))
        .exits(0)
        .says("2/2 cases passed");
}

#[test]
fn an_interrupt_while_stress_shrinks_keeps_the_find() {
    // The validator's second run is the first of shrinking. It says so, and waits.
    let desk = stress::desk_with("if (n >= 2) sum++;");
    let marker = desk.path("shrinking");
    desk.script(
        "validator",
        &format!(
            "test -e {0}.1 && touch {0} && sleep 15; touch {0}.1",
            marker.display()
        ),
    );
    let line = format!(
        "stress sol.c {PROGRAMS} --validator validator --sandbox none -j 1 {AMPLE} --json found.json"
    );
    let mut judge = Background::start(desk.command(&line));
    eventually("it is shrinking", || marker.exists());
    kill_process(Pid::from_child(&judge.0), Signal::INT).unwrap();
    assert_eq!(judge.0.wait().unwrap().code(), Some(130));
    assert!(desk.read("found.json").contains("counterexample"));
}
