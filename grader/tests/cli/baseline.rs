//! `--baseline`.

use crate::shipping::{regressions, wrong_on};
use crate::support::{Desk, SUM};

/// With old.json, in which accepted/a.c fails the second of three cases.
fn with_known_failure() -> Desk {
    let desk = Desk::workspace(3);
    desk.ship("accepted/a.c", &wrong_on(2));
    desk.judge("check --json old.json").exits(1);
    desk
}

#[track_caller]
fn found(desk: &Desk, code: i32) -> Vec<String> {
    regressions(&desk.json("check --baseline old.json").exits(code).report())
}

#[test]
fn a_known_failure_passes_and_another_does_not() {
    let desk = with_known_failure();
    desk.judge("check --baseline old.json")
        .exits(0)
        .says("0 regressions");
    desk.ship("accepted/a.c", &wrong_on(3));
    assert_eq!(found(&desk, 1), ["now fails 3 (WA)"]);
    desk.ship("accepted/a.c", "nonsense");
    assert_eq!(found(&desk, 1), ["went from WA to CE"]);
}

#[test]
fn a_failure_on_a_new_case_or_of_a_new_solution_is_a_regression() {
    let desk = with_known_failure();
    desk.add_sum("4", 2);
    desk.ship("wrong_answer/b.c", SUM);
    assert_eq!(found(&desk, 1), ["now fails 4 (WA)", "is new, and gets AC"]);
}

#[test]
fn removed_cases_are_named_and_unselected_ones_are_not() {
    let desk = with_known_failure();
    desk.judge("check --baseline old.json --case 1")
        .exits(0)
        .never_says("removed");
    desk.remove("testdata/sum/2.in");
    desk.remove("testdata/sum/2.out");
    desk.judge("check --baseline old.json")
        .exits(0)
        .says("sum: removed since the baseline: 2");
}

#[test]
fn run_takes_a_baseline_too() {
    let desk = Desk::with_sums(2);
    desk.c("a.c", &wrong_on(1));
    desk.judge("run sum a.c --json old.json").exits(1);
    desk.judge("run sum a.c --baseline old.json").exits(0);
    desk.c("a.c", &wrong_on(2));
    desk.judge("run sum a.c --baseline old.json")
        .exits(1)
        .says("now fails 2");
}

#[test]
fn a_baseline_that_is_no_report_is_bad_input() {
    let desk = Desk::workspace(1);
    desk.ship("accepted/a.c", SUM);
    desk.judge("check --baseline old.json")
        .exits(2)
        .says("old.json");
    desk.write("old.json", "{\"schema\": 1, \"resu");
    desk.judge("check --baseline old.json")
        .exits(2)
        .says("is not a report of judge");
    desk.write("old.json", "{\"schema\": 2}");
    desk.judge("check --baseline old.json")
        .exits(2)
        .says("upgrade judge");
}

#[test]
fn a_removed_solution_or_problem_is_named_and_so_is_one_that_the_baseline_lacks() {
    let desk = Desk::workspace(1);
    desk.judge("new add").exits(0);
    ["accepted/a.c", "accepted/b.c"]
        .iter()
        .for_each(|name| desk.ship(name, SUM));
    desk.judge("check --json old.json").exits(0);
    desk.judge("check sum --baseline old.json --json sum.json")
        .exits(0)
        .never_says("warning");
    desk.judge("check add --baseline sum.json")
        .exits(0)
        .says("add: the baseline has nothing for it");
    desk.remove("problems/sum/solutions/accepted/b.c");
    ["problems/add", "testdata/add"]
        .iter()
        .for_each(|folder| std::fs::remove_dir_all(desk.path(folder)).unwrap());
    let outcome = desk.judge("check --baseline old.json").exits(0);
    outcome
        .says("sum: removed since the baseline: accepted/b.c")
        .says("add: the whole problem was removed");
}
