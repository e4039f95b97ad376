//! `--shard` and `judge report`.

use crate::shipping::{regressions, taking_ms, unmeasured, wrong_on};
use crate::support::{Desk, SUM};

/// Writes 1.json to N.json, and returns their exit codes.
fn shard(desk: &Desk, line: &str, count: usize) -> Vec<i32> {
    let run = |index| {
        desk.judge(&format!(
            "{line} --shard {index}/{count} --json {index}.json"
        ))
        .code
        .unwrap()
    };
    (1..=count).map(run).collect()
}

#[test]
fn merged_shards_equal_the_whole_in_any_order() {
    let desk = Desk::workspace(0);
    let groups =
        "[[group]]\nname = 'a'\nscoring = 'all-or-nothing'\n[[group]]\nname = 'b'\nneeds = ['a']";
    desk.write("problems/sum/problem.toml", groups);
    (1..=7).for_each(|n| desk.add_sum(&format!("{}/{n}", if n < 5 { "a" } else { "b" }), n));
    desk.ship("accepted/broken.c", "nonsense");
    desk.ship("accepted/right.c", SUM);
    desk.ship(
        "accepted/two_faults.c",
        &format!("{} return a == 3;", wrong_on(2)),
    );
    desk.ship("wrong_answer/late.c", &wrong_on(7));
    let whole = unmeasured(desk.json("check").exits(1).gets("CE AC WA WA").report());
    shard(&desk, "check", 3);
    for files in [
        "1.json 2.json 3.json",
        "2.json 3.json 1.json",
        "3.json 2.json 1.json",
    ] {
        assert_eq!(
            unmeasured(desk.json(&format!("report {files}")).exits(1).report()),
            whole,
            "{files}"
        );
    }
}

#[test]
fn each_case_runs_once_and_only_the_failing_shard_fails() {
    let desk = Desk::with_sums(2);
    desk.c("a.c", &wrong_on(2));
    assert_eq!(shard(&desk, "run sum a.c", 3), [0, 1, 0]);
    assert_eq!(
        [1, 2, 3].map(|index| desk
            .read(&format!("{index}.json"))
            .matches("wall_ms")
            .count()),
        [1, 1, 0]
    );
    assert_eq!(
        desk.json("report 3.json 1.json 2.json")
            .exits(1)
            .gets("WA")
            .cases()
            .len(),
        2
    );
}

#[test]
fn what_every_shard_found_is_said_once() {
    let desk = Desk::workspace(2);
    desk.ship("accepted/a.c", SUM);
    desk.judge("check --json old.json").exits(0);
    desk.ship("accepted/a.c", "nonsense");
    desk.ship("accepted/near.c", &taking_ms(160));
    shard(&desk, "check --baseline old.json -t 300ms", 2);
    let merged = desk.json("report 1.json 2.json").exits(1);
    assert_eq!(regressions(&merged.report()), ["went from AC to CE"]);
    assert_eq!(merged.stderr.matches("near the time limit").count(), 1);
}

#[test]
fn a_missing_repeated_or_foreign_shard_is_refused() {
    let desk = Desk::workspace(3);
    desk.ship("accepted/a.c", SUM);
    assert_eq!(shard(&desk, "check", 3), [0, 0, 0]);
    desk.judge("report 1.json 3.json")
        .exits(2)
        .says("shard 2/3 is missing");
    desk.judge("report 1.json 2.json 2.json")
        .exits(2)
        .says("the same shard");
    for line in [
        "check --shard 3/4",
        "check",
        "run sum --shard 3/3",
        "check --shard 3/3 --case 1",
    ] {
        desk.judge(&format!("{line} --json foreign.json")).exits(0);
        desk.judge("report 1.json 2.json foreign.json")
            .exits(2)
            .says("not parts of one run");
    }
    for share in ["0/2", "3/2", "1", "1/0"] {
        desk.judge(&format!("check --shard {share}"))
            .exits(2)
            .says("I/N");
    }
}

#[test]
fn whole_runs_merge_and_comparisons_do_not() {
    let desk = Desk::with_sums(1);
    desk.c("a.c", SUM);
    desk.c("b.c", &wrong_on(1));
    desk.judge("run sum a.c --json a.json").exits(0);
    desk.judge("run sum b.c --json b.json").exits(1);
    desk.json("report a.json b.json").exits(1).gets("AC WA");
    desk.judge("compare sum a.c a.c --for 1ms --json c.json")
        .exits(0);
    desk.judge("report c.json").exits(0).says("interval");
    desk.judge("report c.json c.json")
        .exits(2)
        .says("cannot be merged");
}

#[test]
fn shards_of_other_files_are_refused_and_those_of_other_limits_warned_of() {
    let desk = Desk::workspace(2);
    desk.ship("accepted/a.c", SUM);
    assert_eq!(shard(&desk, "check", 2), [0, 0]);
    desk.judge("report 1.json 2.json")
        .exits(0)
        .never_says("warning");
    desk.judge("check --shard 2/2 --json 2.json -t 9s").exits(0);
    desk.judge("report 1.json 2.json")
        .exits(0)
        .says("different limits");
    desk.script(
        "problems/sum/solutions/accepted/b",
        "read a b; echo $((a + b))",
    );
    let changes: [&dyn Fn(); 4] = [
        &|| desk.add_sum("1", 5),
        &|| desk.ship("accepted/a.c", &format!("{SUM};")),
        &|| {
            desk.script(
                "problems/sum/solutions/accepted/b",
                "read a b; echo $((b + a))",
            )
        },
        &|| desk.write("problems/sum/problem.toml", "checker = 'lenient.c'"),
    ];
    desk.c("problems/sum/lenient.c", "");
    for change in changes {
        shard(&desk, "check", 2);
        change();
        desk.judge("check --shard 2/2 --json 2.json").exits(0);
        desk.judge("report 1.json 2.json")
            .exits(2)
            .says("not parts of one run");
    }
}

#[test]
fn a_shard_lists_groups_in_their_order() {
    let desk = Desk::workspace(0);
    ["first/1", "second/1"]
        .iter()
        .zip(1..)
        .for_each(|(name, n)| desk.add_sum(name, n));
    ["accepted/a.c", "accepted/b.c"]
        .iter()
        .for_each(|name| desk.ship(name, SUM));
    desk.judge("check --shard 2/2")
        .exits(0)
        .says("first  second");
}
