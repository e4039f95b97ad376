//! Kattis packages: groups and scores.

use super::*;

const CASES: &str = "sample/1 secret/g1/2 secret/g1/3 secret/g2/4 secret/g2/5";

fn with_settings(manifest: &str, settings: &[(&str, &str)]) -> Desk {
    let desk = kattis(manifest, CASES);
    let file = if manifest.starts_with(NEW) {
        "test_group.yaml"
    } else {
        "testdata.yaml"
    };
    settings
        .iter()
        .for_each(|(folder, text)| desk.write(&format!("p/data/{folder}/{file}"), text));
    desk
}

fn subtasks() -> Desk {
    let settings = [
        (
            ".",
            "on_reject: continue\ngrader_flags: ignore_sample\nrange: 0 100\n",
        ),
        (
            "secret",
            "grader_flags: first_error accept_if_any_accepted\n",
        ),
        (
            "secret/g1",
            "on_reject: break\naccept_score: 30\ngrader_flags: min\n",
        ),
        (
            "secret/g2",
            "on_reject: break\naccept_score: 70\ngrader_flags: min\n",
        ),
    ];
    with_settings("type: scoring\n", &settings)
}

#[test]
fn legacy_subtasks_score_and_label_as_in_problemtools() {
    let desk = subtasks();
    for (name, acts) in [
        ("accepted/fails_sample", "WAAAA"),
        ("accepted/short", "AAAAW"),
        ("partially_accepted/full", "AAAAA"),
        ("partially_accepted/none", "AWAWA"),
        ("partially_accepted/second", "AWAAA"),
        ("wrong_answer/none", "RWARA"),
        ("wrong_answer/some", "AAAWA"),
    ] {
        actor(&desk, &format!("p/submissions/{name}.c"), acts);
    }
    for flags in ["-j 1", "-j 4 --no-cache", "--fail-fast --no-cache"] {
        let outcome = desk.json(&format!("check p {flags}")).exits(1);
        assert_eq!(scores(&outcome), [100.0, 30.0, 100.0, 0.0, 70.0, 0.0, 30.0]);
        assert_eq!(
            unexpected(&outcome),
            "partially_accepted/none.c wrong_answer/some.c"
        );
        outcome
            .says("gets WA on sample/1")
            .says("gets only 30 of 100 points")
            .says("full.c gets all the points");
    }
    assert_eq!(
        of_cases(&desk.json("run p second"), "verdict"),
        "AC WA SKIP AC AC"
    );
}

#[test]
fn legacy_grader_flags_fold_scores() {
    let desk = with_settings("type: scoring\n", &[("sample", "accept_score: 0\n")]);
    actor(&desk, "a.c", "AAWAA");
    for (settings, score) in [
        ("on_reject: continue\naccept_score: 10", 30.0),
        (
            "on_reject: continue\naccept_score: 10\ngrader_flags: avg",
            3.75,
        ),
        (
            "on_reject: continue\naccept_score: 10\ngrader_flags: min max",
            10.0,
        ),
        (
            "on_reject: continue\naccept_score: 10\nreject_score: -4",
            26.0,
        ),
        ("accept_score: 10", 10.0),
        ("accept_score: 10\ngrader_flags: always_accept", 30.0),
    ] {
        desk.write("p/data/testdata.yaml", settings);
        assert_eq!(scores(&desk.json("run p a.c")), [score], "{settings}");
    }
}

#[test]
fn the_worst_error_decides_a_group_that_goes_on() {
    let desk = with_settings("", &[(".", "on_reject: continue\n")]);
    actor(&desk, "p/submissions/run_time_error/a.c", "AWARA");
    desk.json("check p --fail-fast").exits(0);
    desk.write(
        "p/data/testdata.yaml",
        "on_reject: continue\ngrader_flags: first_error\n",
    );
    desk.json("check p").exits(1).says("expected RE, got WA");
}

#[test]
fn groups_share_a_case_by_links_and_it_runs_once() {
    let desk = subtasks();
    ["in", "ans"].iter().for_each(|end| {
        link(
            &desk,
            &format!("p/data/secret/g2/6.{end}"),
            format!("../g1/3.{end}"),
        )
    });
    actor(&desk, "right.c", "");
    actor(&desk, "wrong.c", "AAW");
    let outcome = desk.json("run p right.c wrong.c -j 1");
    assert_eq!(scores(&outcome), [100.0, 0.0]);
    assert_eq!(outcome.cases()[2]["wall_ms"], outcome.cases()[5]["wall_ms"]);
}

/// Accepts everything, and copies the output into the feedback file that its first word names.
const SCORER: &str = r#"char name[99], score[99]; chdir(argv[3]);
    if (scanf("%s %s", name, score) == 2) fputs(score, fopen(name, "w"));
    return 42;"#;

#[test]
fn a_legacy_validator_gives_scores_as_they_are() {
    let desk = with_settings("type: scoring\nvalidation: custom score\n", &[]);
    desk.c("p/output_validators/v.c", SCORER);
    desk.judge("run p -- echo score.txt 250.5")
        .exits(0)
        .says("score 1252.5 ");
    desk.write("p/data/testdata.yaml", "range: 0 2000\naccept_score: 3\n");
    desk.judge("run p -- echo score.txt 250.5")
        .exits(0)
        .says("score 1252.5/2000");
    desk.judge("run p -- true")
        .exits(3)
        .says("wrote no score.txt");
    desk.write("p/problem.yaml", "type: scoring\nvalidation: custom\n");
    desk.judge("run p -- echo score.txt 1")
        .exits(3)
        .says("only passes or fails");
}

#[test]
fn new_groups_aggregate_and_depend() {
    let settings = [
        ("secret/g1", "max_score: 40\n"),
        ("secret/g2", "max_score: 60\nscore_aggregation: sum\n"),
    ];
    let desk = with_settings(&format!("{NEW}type: scoring\n"), &settings);
    actor(&desk, "p/submissions/partial/a.c", "WAWAW");
    desk.write(
        "p/submissions/submissions.yaml",
        "partial:\n  score: [25, 35]\n  secret/g1:\n    score: 0\n",
    );
    assert_eq!(scores(&desk.json("check p").exits(0)), [30.0]);
    desk.write(
        "p/data/secret/g2/test_group.yaml",
        "scoring: {score: 60, aggregation: sum, require-pass: secret/g1}\n",
    );
    let outcome = desk
        .json("check p")
        .exits(1)
        .says("expected a score of 25 to 35, got 0");
    assert_eq!(of_cases(&outcome, "verdict"), "WA AC WA SKIP SKIP");

    for (folder, text, message) in [
        ("g2", "score_aggregation: sum", "needs a `max_score`"),
        (
            "g2",
            "max_score: 1\nrequire_pass: secret/g9",
            "`secret/g9`, which is not an earlier group",
        ),
        (
            "g1/inner",
            "max_score: 1",
            "does not support a scoring group within another",
        ),
    ] {
        desk.write("p/data/secret/g1/inner/1.in", "1");
        desk.write("p/data/secret/g1/inner/1.ans", "2");
        desk.write(&format!("p/data/secret/{folder}/test_group.yaml"), text);
        desk.judge("check p").exits(2).says(message);
    }
}

#[test]
fn a_new_validator_gives_a_share_or_an_unbounded_score() {
    let desk = with_settings(&format!("{NEW}type: scoring\n"), &[]);
    desk.c("p/output_validator/v.c", SCORER);
    let run = |output: &str| desk.json(&format!("run p -- echo {output}"));
    assert_eq!(scores(&run("score_multiplier.txt 0.5").gets("PC")), [50.0]);
    assert_eq!(scores(&run("score.txt 0").gets("PC")), [0.0]);
    assert_eq!(scores(&run("nothing").gets("AC")), [100.0]);
    run("score.txt 26").exits(3).says("for a case worth 25");
    desk.c("p/submissions/accepted/a.c", r#"puts("score.txt 20");"#);
    desk.judge("check p")
        .exits(0)
        .says("gets only 80 of 100 points");
    desk.write(
        "p/data/secret/test_group.yaml",
        "max_score: unbounded\nscore_aggregation: min\n",
    );
    assert_eq!(scores(&run("score.txt 1234").gets("AC")), [1234.0]);
    run("score_multiplier.txt 1")
        .exits(3)
        .says("wrote no score.txt");
}

#[test]
fn a_draft_with_legacy_groups_may_give_scores_and_need_not() {
    let manifest = "problem_format_version: 2023-07-draft\ntype: scoring\n";
    let desk = with_settings(manifest, &[(".", "accept_score: 3\nrange: 0 50\n")]);
    desk.c("p/output_validator/v.c", SCORER);
    desk.judge("run p -- echo score.txt 8")
        .exits(0)
        .says("score 40/50");
    desk.judge("run p -- true").exits(0).says("score 15/50");
    desk.judge("run p -- echo score.txt inf")
        .exits(3)
        .says("which is not a number");
}

#[test]
fn a_time_limit_is_derived_without_the_inputs_that_are_skipped() {
    let desk = kattis("", "secret/1 secret/2 secret/3 stray/4");
    ["p/.timelimit", "p/data/secret/1.ans"]
        .iter()
        .for_each(|name| desk.remove(name));
    actor(&desk, "p/submissions/accepted/a.c", "");
    let outcome = desk
        .json("check p --skip-unanswered")
        .exits(0)
        .says("p/data/stray is left out");
    assert_eq!(of_cases(&outcome, "name"), "secret/2 secret/3");
}
