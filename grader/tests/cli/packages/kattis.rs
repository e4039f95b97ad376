//! Kattis packages: order, comparison, labels, limits and refusals.

use super::*;

#[test]
fn legacy_labels_go_by_the_first_failure_and_nothing_is_written_inside() {
    let desk = kattis(
        "name: Double\nlimits:\n  memory: 16\n",
        "sample/1 secret/10 secret/9",
    );
    for (name, acts) in [
        ("accepted/a", "AAA"),
        ("run_time_error/memory", "AMA"),
        ("time_limit_exceeded/then_crashes", "ATR"),
        ("wrong_answer/crashes_first", "ARW"),
        ("wrong_answer/then_crashes", "WRA"),
        ("ideas/unlabelled", "WWW"),
    ] {
        actor(&desk, &format!("p/submissions/{name}.c"), acts);
    }
    for other in [
        "submissions/accepted/.gitkeep",
        "submissions/accepted/README.md",
        "data/secret/-1.in",
        "data/sample/1.out",
    ] {
        desk.write(&format!("p/{other}"), "");
    }
    let before = snapshot(&desk.path("p"));
    let outcome = desk
        .json("check p")
        .exits(1)
        .gets("AC MLE TLE RE WA")
        .says("expected WA, got RE");
    assert_eq!(unexpected(&outcome), "wrong_answer/crashes_first.c");
    assert_eq!(of_cases(&outcome, "name"), "sample/1 secret/10 secret/9");
    assert_eq!(scores(&outcome), [100.0, 0.0, 0.0, 0.0, 0.0]);
    outcome.says("left out for want of an expected verdict: ideas/unlabelled.c");
    assert_eq!(
        of_cases(
            &desk.json("run p wrong_answer/then_crashes").exits(1),
            "verdict"
        ),
        "WA SKIP SKIP"
    );
    desk.json("run p").exits(0).gets("AC");
    assert_eq!(snapshot(&desk.path("p")), before);
}

#[test]
fn a_legacy_label_may_need_the_safety_margin() {
    let desk = kattis("limits:\n  time_safety_margin: 5\n", "secret/1");
    desk.c(
        "p/submissions/wrong_answer/slow.c",
        "while (clock() < CLOCKS_PER_SEC / 5) {}",
    );
    desk.json("check p")
        .exits(0)
        .gets("TLE")
        .says("only with 5 times the time limit");
}

#[test]
fn the_default_validator_takes_its_flags() {
    let desk = kattis("", "secret/1");
    desk.write("p/data/secret/1.ans", "Yes 100\n");
    for (flags, group_flags, output, verdict) in [
        ("", "", "yES  100", "AC"),
        ("", "", "Yes 100.0", "WA"),
        ("case_sensitive", "", "yes 100", "WA"),
        ("space_change_sensitive", "", "yes  100", "WA"),
        ("space_change_sensitive", "", "yes 100", "AC"),
        ("float_relative_tolerance 1e-2", "", "Yes 100.9", "AC"),
        ("float_absolute_tolerance 1e-2", "", "Yes 100.9", "WA"),
        (
            "float_tolerance 1e-9",
            "float_tolerance 0.1",
            "Yes 1.05e2",
            "AC",
        ),
    ] {
        desk.write("p/problem.yaml", format!("validator_flags: {flags}\n"));
        desk.write(
            "p/data/testdata.yaml",
            format!("output_validator_flags: {group_flags}\n"),
        );
        desk.json(&format!("run p -- echo '{output}'"))
            .gets(verdict);
    }
    desk.json("run p --compare exact -- echo yes 100")
        .gets("WA");
}

#[test]
fn new_labels_look_at_every_case() {
    let desk = kattis(NEW, "sample/1 secret/a/2 secret/b/3");
    for (name, acts) in [
        ("accepted/a", "AAA"),
        ("brute_force/a", "ARA"),
        ("brute_force/wrong", "ARW"),
        ("rejected/a", "WRA"),
        ("rejected/right", "AAA"),
        ("wrong_answer/then_crashes", "AWR"),
    ] {
        actor(&desk, &format!("p/submissions/{name}.c"), acts);
    }
    assert_eq!(
        unexpected(&desk.json("check p").exits(1)),
        "brute_force/wrong.c rejected/right.c wrong_answer/then_crashes.c"
    );

    let rules = "wrong_answer:\n  permitted: [AC, WA, RTE]\n  authors: A\n\
        'brute_force/{a,b}.c':\n  secret/b:\n    required: [RTE]\n  sample:\n    permitted: [AC]\n\
        rejected/*:\n  permitted: [AC, WA]\n  colour: red\n\
        lost.c:\n  required: [WA]\n";
    desk.write("p/submissions/submissions.yaml", rules);
    let outcome = desk
        .json("check p")
        .exits(1)
        .says("no case in secret/b got RE")
        .says("`lost.c` matches no submission");
    assert_eq!(
        unexpected(&outcome),
        "brute_force/a.c brute_force/wrong.c rejected/a.c rejected/right.c"
    );
    outcome.says("`rejected/*.colour` is an unknown key");
}

#[test]
fn a_tag_in_the_source_labels_a_submission_in_another_folder() {
    let desk = kattis("", "secret/1");
    desk.c(
        "p/submissions/mixed/a.c",
        "// @expected_results@: CORRECT, NO-OUTPUT\n",
    );
    desk.c(
        "p/submissions/mixed/b.c",
        "// @EXPECTED_RESULTS@: TIMELIMIT\n",
    );
    desk.c(
        "p/submissions/mixed/c.c",
        "/* @EXPECTED_RESULTS@: COMPILER-ERROR */ oops",
    );
    desk.c(
        "p/submissions/wrong_answer/d.c",
        "// @EXPECTED_RESULTS@: CORRECT\n",
    );
    assert_eq!(
        unexpected(&desk.json("check p").exits(1).gets("WA WA CE WA")),
        "mixed/b.c"
    );
}

fn time_limit(outcome: &Outcome) -> f64 {
    outcome.cases()[0]["time_limit_ms"].as_f64().unwrap()
}

#[test]
fn a_stated_time_limit_beats_the_workspace_and_a_flag_beats_both() {
    let desk = kattis("", "secret/1");
    desk.write(
        "judge.toml",
        "compare = \"exact\"\n[limits]\ntime = \"7s\"\nmemory = \"9MiB\"\n",
    );
    let run = |flags: &str| desk.json(&format!("run p {flags} -- echo ' 2'"));
    let outcome = run("").exits(0);
    assert_eq!(
        (
            time_limit(&outcome),
            &outcome.cases()[0]["memory_limit_bytes"]
        ),
        (100.0, &(1024 << 20).into())
    );
    assert_eq!(time_limit(&run("-t 3s")), 3000.0);
    desk.write(
        "p/domjudge-problem.ini",
        "; a comment\nname = 'Twice; over'\ntimelimit = \"2.5\" ; seconds\n",
    );
    run("")
        .exits(2)
        .says(".timelimit says 100 ms, but the package's time limit is 2.5 s");
    desk.remove("p/.timelimit");
    assert_eq!(time_limit(&run("")), 2500.0);
    desk.judge("list p").says("Twice; over");
    desk.write(
        "p/problem.yaml",
        format!("{NEW}limits:\n  time_limit: 1.5\n"),
    );
    assert_eq!(time_limit(&run("")), 1500.0);
}

#[test]
fn the_time_limit_is_derived_once_from_what_must_not_time_out() {
    let desk = kattis("limits:\n  time_multiplier: 10\n", "secret/1");
    desk.remove("p/.timelimit");
    assert_eq!(
        time_limit(
            &desk
                .json("run p -- echo 2")
                .says("no accepted submission to derive")
        ),
        10_000.0
    );
    let spin = |ms: u32, answer: u32| {
        format!(
            "struct timespec now; clock_gettime(CLOCK_REALTIME, &now); while (clock() < {ms}000 + now.tv_nsec % 50000) {{}} puts(\"{answer}\");"
        )
    };
    desk.c("p/submissions/accepted/a.c", &spin(110, 2));
    desk.c("p/submissions/wrong_answer/slower.c", &spin(310, 0));
    desk.judge("list p").exits(0).says("derived");
    desk.json("run p -t 1s -- echo 2")
        .exits(0)
        .never_says("the time limit is");

    let first = desk
        .json("check p")
        .exits(0)
        .says("the time limit is 2 s, from 10 ×");
    assert_eq!(
        (time_limit(&first), &first.cases()[0]["cached"]),
        (2000.0, &false.into())
    );
    let (note, cpu_ms) = (
        first.report()["notes"][0].to_string(),
        first.cases()[0]["cpu_ms"].as_f64().unwrap(),
    );
    assert!(
        note.contains(&format!("× {cpu_ms:.0} ms")),
        "the check measured again: {cpu_ms} ms, but {note}"
    );
    let again = desk.json("run p -- echo 2").exits(0);
    assert_eq!(again.report()["notes"], first.report()["notes"]);

    desk.write(
        "p/problem.yaml",
        format!("{NEW}limits:\n  time_resolution: 0.5\n"),
    );
    assert_eq!(
        time_limit(
            &desk
                .json("run p -- echo 2")
                .says("of wrong_answer/slower.c")
        ),
        1000.0
    );
    desk.write(
        "p/submissions/submissions.yaml",
        "wrong_answer/*:\n  use_for_time_limit: false\n",
    );
    assert_eq!(time_limit(&desk.json("run p -- echo 2")), 500.0);
}

#[test]
fn an_unknown_language_is_a_missing_toolchain() {
    let desk = kattis("", "secret/1");
    desk.remove("p/.timelimit");
    desk.write("p/submissions/accepted/a.unheard", "");
    desk.judge("check p")
        .exits(3)
        .says("cannot derive the time limit")
        .says("-t");
    actor(&desk, "p/submissions/accepted/b.c", "A");
    desk.write(
        "p/submissions/accepted/c.py",
        "#!/usr/bin/env python2\nprint 2\n",
    );
    desk.write(
        "judge.toml",
        "[languages.python2]\nrun = 'absent-python2 {main}'",
    );
    desk.judge("check p")
        .exits(3)
        .says("a.unheard")
        .says("--skip-missing");
    desk.json("check p --skip-missing")
        .exits(0)
        .gets("SKIP AC SKIP")
        .says("python2")
        .says("without 2 solutions");
    desk.json("run p").exits(0);
}

#[test]
fn unknown_keys_only_warn() {
    let desk = kattis(
        "flavour: sweet\nlimits:\n  patience: 3\nauthor: A\nauthor: B\n",
        "secret/1",
    );
    desk.write(
        "p/data/secret/testdata.yaml",
        "mood: good\ngrader_flags: gently\n",
    );
    desk.write("p/data/secret/2.ans", "4\n");
    let outcome = desk
        .judge("run p -- echo 2")
        .exits(0)
        .never_says("author")
        .says("`gently`")
        .says("2.ans");
    outcome
        .says("unknown key `flavour`")
        .says("unknown key `limits.patience`")
        .says("unknown key `mood`");
}

#[test]
fn what_is_unsupported_or_wrong_is_refused_by_name() {
    for (file, content, message) in [
        (
            "problem.yaml",
            "type: [submit-answer]",
            "does not support `submit-answer`",
        ),
        (
            "problem.yaml",
            "problem_format_version: 2031-01",
            "does not support the format version `2031-01`",
        ),
        (
            "problem.yaml",
            "grading:\n  objective: min",
            "does not support `objective: min`",
        ),
        (
            "data/testdata.yaml",
            "grading: custom",
            "does not support custom graders",
        ),
        (
            "data/secret/test_group.yaml",
            "static_validation_score: 3",
            "does not support static validators",
        ),
        (
            "static_validator/run",
            "",
            "does not support static validators",
        ),
        (
            "domjudge-problem.ini",
            "special_compare = float",
            "does not support `special_compare`",
        ),
        ("problem.yaml", "type: scorring", "did you mean `scoring`?"),
        (
            "problem.yaml",
            "validation: custom",
            "asks for an output validator",
        ),
        (
            "problem.yaml",
            "validator_flags: case_sensitiv",
            "did you mean `case_sensitive`?",
        ),
        (
            "problem.yaml",
            "validator_flags: float_tolerance",
            "after `float_tolerance`",
        ),
        (
            "problem.yaml",
            "problem_format_version: 2025-09\nvalidator_flags: float_tolerance 1 float_tolerance 2",
            "already set",
        ),
        (
            "problem.yaml",
            "limits:\n  memory: lots",
            "`limits.memory` must be a number",
        ),
        ("problem.yaml", "name: [", "problem.yaml: "),
        (".timelimit", "1,5", "`1,5` is not a number of seconds"),
        (
            "data/secret/2.in",
            "2",
            "there is no file p/data/secret/2.ans",
        ),
    ] {
        let desk = kattis("", "secret/1");
        desk.write(&format!("p/{file}"), content);
        desk.judge("run p -- echo 2").exits(2).says(message);
    }
    let desk = kattis("validation: custom", "secret/1");
    ["a", "b"]
        .iter()
        .for_each(|name| desk.c(&format!("p/output_validators/{name}.c"), "return 42;"));
    desk.judge("run p -- echo 2")
        .exits(2)
        .says("does not support more than one output validator");
}

#[test]
fn links_cannot_leave_the_package() {
    for (name, target) in [
        ("data/secret/2.in", "../../../outside/1.in"),
        ("data/secret/group", "../../../outside"),
        ("data/secret/1.files/x", "../../../../outside/1.in"),
        ("data/testdata.yaml", "../../outside/1.in"),
        ("submissions/accepted/a.c", "../../../outside/a.c"),
        ("submissions/accepted/a/a.c", "../../../../outside/a.c"),
        ("include/c/a.c", "../../../outside/a.c"),
    ] {
        let desk = kattis("", "secret/1");
        desk.write("outside/1.in", "1\n");
        actor(&desk, "outside/a.c", "A");
        link(&desk, &format!("p/{name}"), target);
        desk.judge("run p -- echo 2")
            .exits(2)
            .says("leads out of the package");
    }
    let desk = kattis("", "secret/1");
    link(&desk, "p/data/secret/loop", ".");
    desk.judge("run p -- echo 2").exits(2).says("32 deep");
}

#[test]
fn the_check_table_gives_a_group_no_points_if_the_problem_only_passes_or_fails() {
    let desk = kattis("", "sample/1 secret/1 secret/2");
    actor(&desk, "p/submissions/accepted/a.c", "AAA");
    actor(&desk, "p/submissions/wrong_answer/half.c", "AAW");
    desk.judge("check p")
        .exits(0)
        .says("0/100")
        .never_says("WA 50");
}
