//! `[solutions]`, ranges in `[cases]`, `includes`, and `stress --save`.

use super::{desk, solution};
use crate::support::column;

#[test]
fn check_fails_when_a_stated_score_or_verdict_moves() {
    let table = |body: &str| {
        desk(
            "",
            &format!("[solutions.\"wrong_answer/brute.c\"]\n{body}\n"),
        )
    };
    let stated = r#"groups = { small = "AC", large = "WA" }"#;
    table(&format!("score = 65\n{stated}"))
        .judge("check sum")
        .exits(0)
        .says("WA 35");
    table("score = [60, 70.5]")
        .judge("check sum --fail-fast")
        .exits(0);
    table("score = 30")
        .judge("check sum")
        .exits(1)
        .says("expected a score of 30, got 65");
    table("score = 30").judge("check sum --case large").exits(0);
    table(r#"groups.large = "TLE""#)
        .judge("check sum")
        .exits(1)
        .says("expected TLE in large, got WA");
    for (body, message) in [
        (r#"groups.lage = "WA""#, "did you mean `large`"),
        (r#"groups.large = "slow""#, "is no verdict"),
        ("score = [40, 20]", "from the lower to the higher"),
        ("score = \"30\"", "a range such as [20, 40]"),
        ("", "states nothing"),
    ] {
        table(body)
            .judge("check sum")
            .exits(2)
            .says("problem.toml:")
            .says(message);
    }
    desk("", "[solutions.\"brute.c\"]\nscore = 1")
        .judge("check sum")
        .exits(2)
        .says("there is no solutions/brute.c");
}

#[test]
fn a_solution_with_a_table_needs_no_folder_named_for_a_verdict() {
    let desk = desk(
        "",
        "[solutions.\"loose.c\"]\nscore = 30\n[solutions.\"partial/some.c\"]\nscore = 0\n",
    );
    solution(&desk, "loose.c", "a > 10 ? 0 : a + b");
    solution(&desk, "partial/some.c", "3");
    desk.judge("check sum")
        .exits(0)
        .says("4 of 4 solutions")
        .never_says("is not judged");
}

#[test]
fn a_baseline_fails_when_a_wrong_solution_gains_points() {
    let desk = desk("", "");
    solution(&desk, "wrong_answer/brute.c", "a > 10 ? 0 : a + b");
    desk.judge("check sum --json base.json").exits(0);
    desk.judge("check sum --baseline base.json").exits(0);
    desk.case("sum/large/1", "7 3\n", "10\n");
    desk.judge("check sum --baseline base.json")
        .exits(1)
        .says("brute.c went from 30 points to 65");

    desk.case("sum/large/3", "1 1\n", "2\n");
    desk.judge("check sum --json base.json").exits(0);
    desk.judge("check sum --baseline base.json --fail-fast")
        .exits(0);
}

#[test]
fn one_line_makes_a_range_of_cases() {
    let with = |line: &str| {
        let desk = desk("generator = \"gen.c\"", &format!("[cases]\n{line}\n"));
        desk.c("sum/gen.c", r#"printf("%s %s\n", argv[1], argv[2]);"#);
        desk
    };
    let desk = with(r#""large/r-{08..11}" = "{n} 1{n}""#);
    desk.judge("gen sum").exits(0);
    assert_eq!(
        [
            desk.read("sum/large/r-08.in"),
            desk.read("sum/large/r-11.out")
        ],
        ["8 18\n", "122\n"]
    );
    assert_eq!(desk.json("run sum").cases().len(), 9);
    for (line, message) in [
        (r#""large/{3..5}" = "1 1""#, "have no {n}"),
        (r#""large/{5..3}" = "{n} 1""#, "one rising range"),
        (r#""large/{1..99999}" = "{n} 1""#, "at most 10000"),
        (
            "\"large/{3..5}\" = \"{n} 1\"\n\"large/4\" = \"1 1\"",
            "also makes the case large/4",
        ),
    ] {
        with(line).judge("gen sum").exits(2).says(message);
    }
}

#[test]
fn included_cases_count_in_both_groups_and_run_once() {
    let desk = desk(
        "",
        "[[group]]\nname = \"all\"\npoints = 10\nscoring = \"min\"\nincludes = [\"small\", \"large\"]\n",
    );
    let run = desk.json("run sum right brute -j 8").gets("AC WA");
    assert_eq!(
        [&run.results()[0]["score"], &run.results()[1]["score"]],
        [110.0, 65.0]
    );
    let cases = run.cases();
    assert_eq!(
        column(&cases[5..], "name"),
        ["all/small/1", "all/small/2", "all/large/1", "all/large/2"]
    );
    for (own, included) in cases[1..5].iter().zip(&cases[5..]) {
        assert_eq!(
            [&own["wall_ms"], &own["cpu_ms"]],
            [&included["wall_ms"], &included["cpu_ms"]]
        );
    }
    desk.judge("gen sum --check").exits(0);
}

#[test]
fn stress_adds_its_find_to_the_problem() {
    let desk = desk("generator = \"gen.c\"", "");
    desk.c("sum/gen.c", r#"puts("555 1");"#);
    desk.judge("stress sum brute --save").exits(1);
    let cases = desk.json("run sum").gets("AC").cases();
    assert_eq!(cases.len(), 6);
    let names = crate::support::column(&cases, "name");
    let found = Vec::from_iter(names.iter().filter(|name| name.contains("/stress-")));
    assert!(
        matches!(found[..], [name] if !name.starts_with("sample")),
        "{names:?}"
    );
}
