//! `judge check` and its result cache.

use std::process::Command;

use crate::programs::like;
use crate::shipping::{holding_mib, taking_ms, wrong_on};
use crate::support::{Desk, JUDGE, Outcome, SUM};

#[test]
fn the_table_shows_each_solution_by_group() {
    let desk = Desk::workspace(0);
    desk.write(
        "problems/sum/problem.toml",
        "[[group]]\nname = 'small'\n[[group]]\nname = 'large'",
    );
    desk.add_sum("small/1", 1);
    desk.add_sum("large/1", 2);
    desk.ship("accepted/a.c", SUM);
    desk.ship("wrong_answer/b.c", &wrong_on(2));
    desk.ship("run_time_error/c.c", "return 1;");
    desk.ship("compile_error/d.c", "nonsense");
    let screen = desk
        .judge("check")
        .exits(0)
        .says("passed: 4 of 4 solutions as expected")
        .stdout;
    let row = |name| {
        screen
            .lines()
            .find(|line| line.contains(name))
            .unwrap()
            .split_whitespace()
            .collect::<Vec<_>>()
    };
    assert!(row("verdict").ends_with(&["small", "large"]));
    assert!(
        row("b.c").starts_with(&["✓", "wrong_answer/b.c", "WA", "50/100"])
            && row("b.c").ends_with(&["AC", "WA"])
    );
    assert!(row("c.c").ends_with(&["RE", "RE"]));
}

#[test]
fn an_unexpected_verdict_fails_either_way() {
    let desk = Desk::workspace(2);
    desk.ship("accepted/a.c", &wrong_on(2));
    desk.ship("wrong_answer/b.c", SUM);
    desk.ship("wrong_answer/c.c", &wrong_on(1));
    let outcome = desk
        .json("check")
        .exits(1)
        .says("expected AC, got WA")
        .says("expected WA, got AC");
    let outcome = outcome
        .says("judge run sum accepted/a.c --case 2")
        .says("failed: 1 of 3");
    assert_eq!(
        Vec::from_iter(
            outcome
                .results()
                .iter()
                .map(|result| &result["as_expected"])
        ),
        [false, false, true]
    );
}

#[test]
fn nothing_to_check_and_a_misnamed_folder_are_bad_input() {
    let desk = Desk::workspace(1);
    desk.judge("check").exits(2).says("ships no solutions");
    desk.ship("acepted/a.c", SUM);
    desk.judge("check").exits(2).says("did you mean `accepted`");
}

#[test]
fn thin_margins_warn_and_pass() {
    let desk = Desk::workspace(1);
    desk.ship("accepted/quick.c", SUM);
    desk.ship("accepted/near.c", &taking_ms(220));
    desk.ship("time_limit_exceeded/barely.c", &taking_ms(420));
    desk.ship("time_limit_exceeded/far.c", &taking_ms(5000));
    let outcome = desk
        .judge("check -t 400ms -j 1")
        .exits(0)
        .says("near.c is near the time limit");
    outcome
        .says("barely.c barely misses the time limit")
        .never_says("quick.c is")
        .never_says("far.c barely");
}

#[test]
fn a_thin_margin_of_memory_warns() {
    let desk = Desk::workspace(1);
    desk.ship("accepted/a.c", &holding_mib(92));
    desk.judge("check -m 100M")
        .exits(0)
        .says("a.c is near the memory limit");
    desk.judge("check -m 200M")
        .exits(0)
        .never_says("memory limit");
}

#[test]
fn a_missing_toolchain_is_undecided_unless_skipped() {
    let desk = Desk::workspace(1);
    desk.write(
        "judge.toml",
        "[languages.absent]\nextensions = ['absent']\nrun = 'judge-test-absent {main}'",
    );
    desk.ship("accepted/a.c", SUM);
    desk.write("problems/sum/solutions/accepted/b.absent", "");
    desk.judge("check").exits(3).says("--skip-missing");
    let outcome = desk.json("check --skip-missing").exits(0).gets("AC SKIP");
    outcome
        .says("skipped: sum: accepted/b.absent")
        .says("1 of 2 solutions as expected, 1 skipped");
}

/// For each case of the first solution, whether it came from the cache.
fn cached(outcome: &Outcome) -> Vec<bool> {
    outcome
        .cases()
        .iter()
        .map(|case| case["cached"] == true)
        .collect()
}

/// A workspace that has been checked once.
fn checked() -> Desk {
    let desk = Desk::workspace(2);
    desk.ship("accepted/a.c", SUM);
    assert_eq!(cached(&desk.json("check").exits(0)), [false, false]);
    desk
}

#[test]
fn only_check_reuses_results_and_it_says_so() {
    let desk = checked();
    assert_eq!(cached(&desk.json("check").exits(0)), [true, true]);
    desk.judge("check").says("cached");
    desk.judge("check --no-cache").exits(0).never_says("cached");
    for line in ["run sum", "run sum", "compare sum a a --for 1ms"] {
        assert_eq!(cached(&desk.json(line).exits(0)), [false, false], "{line}");
    }
}

#[test]
fn a_changed_answer_input_or_source_is_judged_again() {
    let desk = checked();
    desk.write("testdata/sum/1.out", "3\n");
    assert_eq!(
        cached(&desk.json("check").exits(1).gets("WA")),
        [false, true]
    );
    desk.write("testdata/sum/1.in", "1 2\n");
    assert_eq!(cached(&desk.json("check").exits(0)), [false, true]);
    desk.ship("accepted/a.c", &wrong_on(2));
    assert_eq!(
        cached(&desk.json("check").exits(1).gets("WA")),
        [false, false]
    );
}

#[test]
fn a_changed_limit_or_flag_is_judged_again() {
    let desk = checked();
    let flags = [
        "-t 3s",
        "-m 99M",
        "--output-limit 1M",
        "--compare exact",
        "--tolerance 0.1",
        "--io stdio",
    ];
    for flag in flags
        .into_iter()
        .chain(["--io-name other", "--raw", "--allow-read judge.toml"])
    {
        assert_eq!(
            cached(&desk.json(&format!("check {flag}")).exits(0)),
            [false, false],
            "{flag}"
        );
    }
    desk.write("problems/sum/problem.toml", "[limits]\ntime = '4s'");
    assert_eq!(cached(&desk.json("check").exits(0)), [false, false]);
}

#[test]
fn a_changed_checker_is_asked_again_and_its_crash_is_never_kept() {
    let desk = checked();
    desk.write("problems/sum/problem.toml", "checker = 'checker.c'");
    for (body, code) in [
        ("return 0;", 0),
        ("return 1;", 1),
        ("abort();", 3),
        ("abort();", 3),
    ] {
        desk.c("problems/sum/checker.c", body);
        assert_eq!(
            cached(&desk.json("check").exits(code)),
            [false, false],
            "{body}"
        );
    }
}

#[test]
fn a_changed_compiler_or_its_flags_build_again() {
    let desk = Desk::workspace(1);
    desk.ship("accepted/a.c", r#"printf("%d\n", A + B);"#);
    let compiler = desk.cache().with_file_name("cc").display().to_string();
    for (a, b, code) in [("1", "1", 0), ("10", "1", 1), ("10", "-8", 0)] {
        if b == "1" {
            desk.script("../cc", &format!("exec gcc -DA={a} \"$@\""));
        }
        desk.write(
            "judge.toml",
            format!("[languages.c]\ncompile = '{compiler} -DB={b} -o {{exe}} {{sources}}'"),
        );
        let verdict = if code == 0 { "AC" } else { "WA" };
        assert_eq!(
            cached(&desk.json("check").exits(code).gets(verdict)),
            [false]
        );
    }
}

#[test]
fn the_cache_outlasts_installing_the_same_judge_again_but_not_another() {
    let desk = Desk::workspace(1);
    desk.ship("accepted/a.c", SUM);
    desk.judge("check").exits(0).never_says("cached");
    let check_with = |install: &str| {
        let (mut shell, script) = (
            Command::new("sh"),
            format!("{install} && ./installed check"),
        );
        Outcome::of(like(&desk.command(""), &mut shell).args(["-c", &script, JUDGE])).exits(0)
    };
    check_with(r#"cp "$0" installed"#).says("cached");
    check_with(r#"(cat "$0"; echo) > installed"#).never_says("cached");
}

#[test]
fn verbose_lists_the_cases_that_a_summary_leaves_out() {
    let desk = Desk::workspace(0);
    desk.add_sum("rarely_named", 1);
    desk.ship("accepted/a.c", SUM);
    desk.c("class/ann/sum.c", SUM);
    desk.judge("submit sum a").exits(0);
    for line in [
        "check --json kept.json",
        "report kept.json",
        "grade class",
        "board sum",
    ] {
        desk.judge(line).exits(0).never_says("rarely_named");
        desk.judge(&format!("{line} -v"))
            .exits(0)
            .says("AC  rarely_named");
    }
}

#[test]
fn a_judge_error_has_no_score() {
    let desk = Desk::workspace(1);
    desk.ship("accepted/a.c", SUM);
    desk.c("check.c", "abort();");
    desk.judge("check --checker check.c")
        .exits(3)
        .says(" ?  ")
        .never_says("/100");
}
