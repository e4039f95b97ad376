//! How judge arrives at a level, what it says of it, and that the level changes no verdict.

use super::place::{Place, places_at};
use crate::programs::*;
use crate::support::SUM;

fn add_sum(place: &Place) {
    place.case("sum/1", "1 1\n", "2\n");
    place.c("a.c", SUM);
}

#[test]
fn full_is_taken_where_the_kernel_allows_it() {
    for place in places_at("full") {
        add_sum(&place);
        place
            .run("sum a.c --sandbox full")
            .exits(0)
            .says("sandbox: full");
        place.judge("doctor").exits(0).says("sandbox: full");
        assert_eq!(
            place.run_unconfined("sum a.c").exits(0).report()["sandbox"],
            "none"
        );
    }
}

#[test]
fn a_refusal_at_any_step_leads_to_partial_unless_full_is_demanded() {
    let steps = [
        ("namespaces", "create namespaces"),
        ("mount", "mounts private"),
        ("pivot", "change the root"),
    ];
    for mut place in places_at("partial") {
        add_sum(&place);
        place.c(
            "cheat.c",
            &format!(
                r#"execlp("cat", "cat", {}, NULL);"#,
                place.quoted("sum/1.out")
            ),
        );
        for (refusal, step) in steps {
            place.refusal = Some(refusal);
            place
                .run("sum a.c cheat.c")
                .gets("AC RE")
                .says("sandbox: partial");
            place
                .judge("run sum a.c --sandbox full")
                .exits(3)
                .says("judge doctor")
                .never_says("AC");
            let doctor = place
                .judge("doctor")
                .exits(0)
                .says("sandbox: partial")
                .says("refused");
            if place.offers_full() {
                doctor.says(step).says("a filter around judge");
            }
        }
        place.run_unconfined("sum cheat.c").gets("AC");
    }
}

#[test]
fn a_machine_with_no_isolation_says_so() {
    for mut place in places_at("partial") {
        add_sum(&place);
        (place.refusal, place.level) = (Some("everything"), "none");
        place.run("sum a.c").exits(0).says("allows no isolation");
        place.judge("run sum a.c --sandbox full").exits(3);
        place
            .judge("doctor")
            .says("sandbox: none")
            .says("cannot use Landlock");
    }
}

#[test]
fn a_kernel_before_6_4_can_measure_a_run() {
    for mut place in places_at("partial") {
        add_sum(&place);
        program(&place, "long.c", &format!("burn(0.05); {SUM}"));
        place.refusal = Some("auxv");
        place.judge("run sum long.c").exits(0);
    }
}

#[test]
fn partial_gives_the_verdicts_and_figures_of_full() {
    let children =
        "for (int i = 0; i < 4; i++) if (!fork()) { touch(25); sleep(20); _exit(0); } wait(0);";
    let programs = [
        ("AC", "touch(10);"),
        ("AC", "touch(40);"),
        ("AC", "descend(30 << 10);"),
        ("AC", "touch(10); burn(0.1);"),
        ("TLE", "burn(30);"),
        ("TLE", "sleep(100);"),
        ("MLE", "touch(100);"),
        ("MLE", children),
        ("OLE", "for (int i = 0; i < 1 << 20; i++) puts(\"flood\");"),
        ("RE", "abort();"),
    ];
    let cases: String = programs
        .iter()
        .enumerate()
        .map(|(n, (_, body))| format!("if (n == {n}) {{ {body} }}\n"))
        .collect();
    for mut place in places_at("partial") {
        (0..programs.len()).for_each(|n| place.case(&format!("t/{n}"), format!("{n}\n"), ""));
        program(
            &place,
            "a.c",
            &format!(r#"int n; scanf("%d", &n); {cases}"#),
        );
        let run = |place: &Place| {
            let cases = place
                .run("t a.c -t 0.5s -m 64MiB --output-limit 1MiB -j 1")
                .cases();
            assert_eq!(
                crate::support::column(&cases, "verdict"),
                programs.map(|program| program.0)
            );
            assert!((100.0..150.0).contains(&cpu_ms(&cases[3])), "{}", cases[3]);
            cases
        };
        let partial = run(&place);
        if place.offers_full() {
            (place.refusal, place.level) = (None, "full");
            for (partial, full) in partial.iter().zip(&run(&place)).take(4) {
                assert!((mib(partial) - mib(full)).abs() < 1.0, "{partial} {full}");
            }
        }
    }
}
