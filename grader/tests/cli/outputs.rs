//! An output that fails costs no other.

use std::fs::File;

use crate::support::{Desk, Outcome, SUM};

#[test]
fn files_are_written_although_the_screen_and_another_report_fail() {
    let desk = Desk::with_sums(1);
    desk.c("class/ann/sum.c", SUM);
    let mut grade =
        desk.command("grade class sum --json /dev/full --csv marks.csv --feedback pages");
    grade.stdout(File::options().write(true).open("/dev/full").unwrap());
    Outcome::of(&mut grade)
        .exits(3)
        .says("cannot show the results")
        .says("cannot write /dev/full");
    assert!(desk.read("marks.csv").contains("\"ann\",100"));
    assert!(desk.read("pages/ann.html").contains("100 / 100"));
}

#[test]
fn a_step_summary_that_cannot_be_written_is_a_warning() {
    let desk = Desk::with_sums(1);
    desk.c("a.c", SUM);
    let mut run = desk.command("run sum a.c --json r.json");
    run.env("GITHUB_ACTIONS", "true")
        .env("GITHUB_STEP_SUMMARY", "absent/summary.md");
    Outcome::of(&mut run)
        .exits(0)
        .says("accepted")
        .says("warning: the step summary")
        .says("absent/summary.md");
    desk.json("report r.json").exits(0).gets("AC");
}
