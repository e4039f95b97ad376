//! `judge compare`.

use serde_json::{Value, json};

use crate::shipping::{taking_ms, wrong_on};
use crate::support::{Desk, Outcome, SUM, column};

fn comparisons(outcome: &Outcome) -> Vec<Value> {
    outcome.report()["comparisons"].as_array().unwrap().clone()
}

#[test]
fn a_wrong_solution_never_wins() {
    let desk = Desk::with_sums(2);
    desk.c("slow.c", &taking_ms(10));
    desk.c("wrong.c", &wrong_on(2));
    let outcome = desk
        .json("compare sum slow.c wrong.c slow.c --for 1ms")
        .exits(1)
        .gets("AC WA AC")
        .says("not timed");
    assert_eq!(column(&comparisons(&outcome), "solution"), ["slow.c"]);
    let outcome = desk
        .json("compare sum wrong.c slow.c")
        .exits(1)
        .says("the base does not pass");
    assert_eq!(outcome.report()["comparisons"], json!([]));
}

#[test]
fn twenty_times_the_work_is_found_either_way() {
    let desk = Desk::with_sums(1);
    desk.c("quick.c", &taking_ms(3));
    desk.c("slow.c", &taking_ms(60));
    for (base, other, finding) in [
        ("quick.c", "slow.c", "slower"),
        ("slow.c", "quick.c", "faster"),
    ] {
        let outcome = desk
            .json(&format!("compare sum {base} {other} --for 10s"))
            .exits(0)
            .says("differs most");
        let [comparison] = &comparisons(&outcome)[..] else {
            panic!("{}", outcome.stderr)
        };
        assert_eq!(
            (&comparison["solution"], &comparison["finding"]),
            (&json!(other), &json!(finding))
        );
        let [low, ratio, high] =
            ["low", "ratio", "high"].map(|field| comparison[field].as_f64().unwrap());
        assert!(
            low < ratio
                && ratio < high
                && if finding == "slower" {
                    low > 1.0
                } else {
                    high < 1.0
                }
        );
        assert!(comparison["rounds"].as_u64().unwrap() >= 3);
    }
}

#[test]
fn one_solution_is_compared_with_the_reference() {
    let desk = Desk::workspace(1);
    desk.c("a.c", SUM);
    desk.judge("compare sum a.c")
        .exits(2)
        .says("nothing to compare it with");
    desk.ship("accepted/b.c", SUM);
    assert_eq!(
        column(
            &desk.json("compare sum a.c --for 1ms").exits(0).results(),
            "solution"
        ),
        ["reference", "a.c"]
    );
}
