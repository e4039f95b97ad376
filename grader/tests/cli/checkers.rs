//! Checkers in the testlib and Kattis protocols.

use serde_json::Value;

use crate::support::{Desk, SUM, column};

/// Accepts any output within 1 of the answer, and checks that it was given the input.
const NEAR: &str = r#"
    int a, b, got, wanted;
    if (fscanf(in, "%d %d", &a, &b) != 2 || fscanf(answer, "%d", &wanted) != 1 || a + b != wanted) return 3;
    int is_near = fscanf(out, "%d", &got) == 1 && abs(got - wanted) <= 1;
"#;

fn desk_with_near_and_far() -> Desk {
    let desk = Desk::with_sums(1);
    desk.script("near", "echo 3");
    desk.script("far", "echo 9");
    desk
}

/// The one case of a run whose checker is this shell script.
fn checked_by(protocol: &str, script: &str, exit: i32) -> Value {
    let desk = Desk::with_sums(1);
    desk.script("check", script);
    desk.json(&format!(
        "run sum --checker check --protocol {protocol} -- cat"
    ))
    .exits(exit)
    .cases()
    .remove(0)
}

#[track_caller]
fn assert_case(case: &Value, verdict: &str, score: f64, message: &str) {
    assert_eq!(
        (case["verdict"].as_str(), case["score"].as_f64()),
        (Some(verdict), Some(score)),
        "{case}"
    );
    assert!(
        case["message"].as_str().unwrap().contains(message),
        "{case}"
    );
}

#[test]
fn a_testlib_checker_gets_input_output_and_answer() {
    let desk = desk_with_near_and_far();
    let open = r#"FILE *in = fopen(argv[1], "r"), *out = fopen(argv[2], "r"), *answer = fopen(argv[3], "r");"#;
    let tell =
        r#"if (!is_near) fprintf(stderr, "wrong answer %d is far off\n", got); return !is_near;"#;
    desk.c("check.c", &format!("{open}{NEAR}{tell}"));
    desk.json("run sum near far --checker check.c")
        .exits(1)
        .gets("AC WA")
        .says("9 is far off");
}

#[test]
fn a_kattis_checker_reads_the_output_and_writes_feedback() {
    let desk = desk_with_near_and_far();
    let open = r#"FILE *in = fopen(argv[1], "r"), *out = stdin, *answer = fopen(argv[2], "r");"#;
    let tell = r#"char name[999]; sprintf(name, "%sjudgemessage.txt", argv[3]);
        fprintf(fopen(name, "a"), "saw %d", got); return is_near ? 42 : 43;"#;
    desk.c("sum/check.c", &format!("{open}{NEAR}{tell}"));
    desk.write(
        "sum/problem.toml",
        "checker = 'check.c'\nprotocol = 'kattis'",
    );
    let run = desk.json("run sum near far -j 1").exits(1).gets("AC WA");
    assert_eq!(run.results()[1]["cases"][0]["message"], "saw 9");
}

#[test]
fn testlib_results() {
    for (said, code, verdict, score) in [
        ("ok", 0, "AC", 100.0),
        ("wrong output format", 2, "WA", 0.0),
        ("unexpected eof", 8, "WA", 0.0),
        ("points 0.25 nearly", 7, "PC", 25.0),
        ("points 40", 7, "PC", 40.0),
        ("points 1", 7, "AC", 100.0),
        ("points 0", 7, "WA", 0.0),
        ("log\\npoints 0.5", 7, "PC", 50.0),
        ("partially correct (1) a start", 1, "PC", 1.0),
        ("partially correct (0)", 0, "WA", 0.0),
        ("partially correct (30)", 80, "PC", 30.0),
        (
            "wrong answer found:\\npartially correct (100)",
            1,
            "WA",
            0.0,
        ),
    ] {
        let case = checked_by(
            "testlib",
            &format!("printf '{said}' >&2; exit {code}"),
            (verdict != "AC").into(),
        );
        assert_case(&case, verdict, score, said.split('\\').next().unwrap());
    }
}

#[test]
fn kattis_scores() {
    assert_case(
        &checked_by("kattis", "echo 30 > $3score.txt; exit 42", 1),
        "PC",
        30.0,
        "30%",
    );
    assert_case(
        &checked_by("kattis", "echo 0.5 > $3score_multiplier.txt; exit 42", 1),
        "PC",
        50.0,
        "50%",
    );
    assert_case(
        &checked_by("kattis", "exit 43", 1),
        "WA",
        0.0,
        "gave no reason",
    );
}

#[test]
fn a_checker_that_fails_is_the_judges_error() {
    for (protocol, script, message) in [
        (
            "testlib",
            "echo FAIL bad answer file >&2; exit 3",
            "bad answer file",
        ),
        ("testlib", "kill -SEGV $$", "SIGSEGV"),
        (
            "testlib",
            "echo 'Traceback (most recent call last):' >&2; exit 1",
            "crashed",
        ),
        ("testlib", "if then", "crashed"),
        ("testlib", "echo points 101 >&2; exit 7", "101 points"),
        ("testlib", "echo points nan >&2; exit 7", "points"),
        ("testlib", "exit 42", "--protocol kattis"),
        ("kattis", "exit 0", "--protocol testlib"),
        ("kattis", "echo lots > $3score.txt; exit 42", "not a number"),
        ("kattis", "echo 101 > $3score.txt; exit 42", "worth 100"),
    ] {
        assert_case(&checked_by(protocol, script, 3), "JE", 0.0, message);
    }
}

#[test]
fn a_checker_that_hangs_is_the_judges_error() {
    assert_case(
        &checked_by("testlib", "sleep 100", 3),
        "JE",
        0.0,
        "the checker failed",
    );
}

#[test]
fn a_missing_or_broken_checker_gives_no_score_and_is_not_remembered() {
    let desk = desk_with_near_and_far();
    let run = || desk.json("run sum near --checker check.c");
    run()
        .exits(3)
        .gets("JE")
        .says("there is no file check.c")
        .never_says("score 0");
    desk.write("check.c", "#include \"testlib.h\"\n");
    run()
        .exits(3)
        .gets("JE")
        .says("the checker does not compile")
        .says("put testlib.h");
    desk.c("check.c", "return 3;");
    run().exits(3).gets("JE").never_says("score 0");
    desk.c("check.c", "return 0;");
    run().exits(0);
}

#[test]
fn no_checker_runs_after_a_crash() {
    let desk = Desk::with_sums(1);
    desk.script("check", "exit 3");
    desk.script("crashes", "echo 2; exit 1");
    desk.json("run sum crashes --checker check")
        .exits(1)
        .gets("RE");
}

#[test]
fn a_changed_answer_or_limit_counts_at_once() {
    let desk = Desk::with_sums(2);
    desk.c("a.c", SUM);
    desk.json("run sum a.c").gets("AC");
    desk.write("sum/2.out", "5\n");
    assert_eq!(
        column(&desk.json("run sum a.c").cases(), "verdict"),
        ["AC", "WA"]
    );
    desk.json("run sum a.c --output-limit 1B").gets("OLE");
}

#[test]
fn the_output_that_a_checker_refused_or_crashed_on_is_shown() {
    let desk = Desk::with_sums(1);
    desk.c("a.c", r#"puts("forty two");"#);
    for (checker, verdict) in [("return 1;", "WA"), ("abort();", "JE")] {
        desk.c("check.c", checker);
        let outcome = desk
            .json("run sum a.c --checker check.c")
            .gets(verdict)
            .says("  output\n    forty two");
        assert_eq!(
            outcome.cases()[0]["detail"]["output"]["lines"][0],
            "forty two"
        );
    }
}

#[test]
fn a_verdict_that_is_only_printed_never_accepts() {
    for (script, message) in [
        ("echo 0.0", "--protocol cms"),
        ("echo 1.0; echo translate:success >&2", "--protocol cms"),
        ("echo 100", "SYZOJ"),
        ("echo WRONG", "SIO2"),
        (r"printf 'OK\nslow\n40\n'", "partially correct (40)"),
        ("echo 'Wrong answer on line 1' >&2", "in words"),
        ("echo False", "printed False"),
        ("echo NO >&2", "printed NO"),
        (
            "grep -q -e - $2 && exit 3; cmp -s $2 $3 && echo si || echo nada",
            "even for nonsense",
        ),
        (
            "cmp -s $2 $3 && echo gut || echo schlecht",
            "even for nonsense",
        ),
    ] {
        assert_case(&checked_by("testlib", script, 3), "JE", 0.0, message);
    }
    for script in [
        "true",
        "echo 0 differences",
        "echo OK",
        "echo 0; echo 'ok 1 number' >&2",
    ] {
        assert_case(&checked_by("testlib", script, 0), "AC", 100.0, "");
    }
}

#[test]
fn a_cms_checker_gets_the_answer_first_and_prints_a_share() {
    let desk = desk_with_near_and_far();
    desk.script(
        "check",
        "[ $(cat $2) = 2 ] || exit 1; [ $(cat $3) = 3 ] && echo 0.5 || echo 0; echo translate:partial >&2",
    );
    let run = desk
        .json("run sum near far --checker check --protocol cms")
        .gets("PC WA");
    assert_case(&run.cases()[0], "PC", 50.0, "the output is partly correct");
    desk.judge("run sum near --interactor check --protocol sio2")
        .exits(2)
        .says("an interactor in the protocol of SIO2");
    assert_case(
        &checked_by("cms", "echo 0; echo Judge Failure >&2", 3),
        "JE",
        0.0,
        "failure of the jury",
    );
    assert_case(
        &checked_by("sio2", "echo OK; echo close; echo 40", 1),
        "PC",
        40.0,
        "close",
    );
    assert_case(&checked_by("sio2", "echo OK", 0), "AC", 100.0, "");
    assert_case(
        &checked_by("sio2", "echo WRONG; echo no; exit 1", 1),
        "WA",
        0.0,
        "no",
    );
    assert_case(
        &checked_by("sio2", "exit 1", 3),
        "JE",
        0.0,
        "without the verdict",
    );
    assert_case(
        &checked_by("lemon", "echo $(($4 / 4)) > $5; echo some > $6", 1),
        "PC",
        25.0,
        "some",
    );
    assert_case(
        &checked_by("lemon", "echo 100", 3),
        "JE",
        0.0,
        "wrote no points",
    );
    assert_case(&checked_by("cms", "echo 1", 0), "AC", 100.0, "");
    assert_case(&checked_by("cms", "echo 100", 3), "JE", 0.0, "from 0 to 1");
    assert_case(
        &checked_by("cms", "echo 1; exit 1", 3),
        "JE",
        0.0,
        "knows only 0",
    );
}

#[test]
fn a_checker_that_takes_the_answer_for_the_output_is_refused() {
    let desk = desk_with_near_and_far();
    desk.script("check", "[ $(cat $3) -eq 2 ] || [ $(cat $3) -eq 3 ]");
    desk.json("run sum far --checker check")
        .exits(3)
        .gets("JE")
        .says("swap its last two arguments");
    desk.json("run sum --checker check -- echo 2").gets("AC");
    // This one is right, although it accepts any number that is small enough.
    desk.script("check", "[ $(cat $2) -le $(($(cat $3) + 1)) ]");
    desk.json("run sum near far --checker check").gets("AC WA");
}

#[test]
fn a_checker_whose_source_shows_another_convention_is_refused() {
    let desk = desk_with_near_and_far();
    for (body, judge) in [
        (r#"if (argc > 5) fputs("0", fopen(argv[5], "w"));"#, "Lemon"),
        (
            r#"if (argc != 7) return 1; fputs("0", fopen(argv[5], "w"));"#,
            "Lemon",
        ),
        (
            r#"if (!fopen("user_out", "r")) return 1; puts("100");"#,
            "SYZOJ",
        ),
        (
            r#"FILE *f_user = fopen(argv[3], "r"); return fgetc(f_user) > fgetc(fopen(argv[2], "r"));"#,
            "HUSTOJ",
        ),
    ] {
        desk.c("check.c", body);
        desk.json("run sum far --checker check.c")
            .exits(3)
            .gets("JE")
            .says(judge);
    }
    desk.write(
        "check.c",
        "int main(int n, char *given[]) { return n > 5 && *given[5]; }",
    );
    desk.json("run sum far --checker check.c")
        .gets("JE")
        .says("Lemon");
    desk.c("check.c", "/* Lemon would read argv[5]. */ return 1;");
    desk.json("run sum far --checker check.c").gets("WA");
}

#[test]
#[ignore = "needs python3"]
fn a_checker_that_only_defines_a_function_is_refused() {
    let desk = desk_with_near_and_far();
    desk.write(
        "check.py",
        "def check(process_output, judge_output, **kwargs):\n    return False\n",
    );
    desk.json("run sum far --checker check.py")
        .exits(3)
        .gets("JE")
        .says("DMOJ");
}

#[test]
fn an_interactor_that_rejects_only_in_words_never_accepts() {
    let desk = desk_with_near_and_far();
    desk.script(
        "talk",
        "read n; [ $n = 3 ] && echo 'found in 1 query' >&2 || echo WA >&2",
    );
    desk.json("run sum near far --interactor talk")
        .exits(3)
        .gets("AC JE")
        .says("in words but exited with 0");
}

#[test]
fn a_checker_that_rejects_by_exit_code_may_print_anything() {
    let desk = desk_with_near_and_far();
    desk.script("exact", "echo 2");
    for remark in [
        "echo 0.$((d * d))",
        "echo 0 >&2",
        "echo 1",
        "echo 'failed: 0, passed: 1'",
        "echo \"failed attempts: $d\"",
        "echo False",
        "echo 'Score: 0'",
        "echo 'wrong turns are allowed'",
        "echo 0 > score.txt",
    ] {
        let script = format!("d=$(($(cat $2) - $(cat $3))); {remark}; [ $((d * d)) -le 1 ]");
        desk.script("check", &script);
        desk.json("run sum exact near far --checker check")
            .gets("AC AC WA");
    }
    // The order of the files does not matter to this one, whatever it calls them.
    let compares =
        r#"FILE *user = fopen(argv[3], "r"); return fgetc(user) != fgetc(fopen(argv[2], "r"));"#;
    desk.c("check.c", compares);
    desk.json("run sum exact far --checker check.c")
        .gets("AC WA");
}

#[test]
fn a_checker_that_takes_nonsense_for_a_right_answer_may_be_sound() {
    let desk = Desk::new();
    desk.case("t/1", "1\n", "NO\n");
    desk.script("check", "cat $2; ! grep -q YES $2");
    for (output, verdict) in [("NO", "AC"), ("no", "AC"), ("YES", "WA")] {
        desk.json(&format!("run t --checker check -- echo {output}"))
            .gets(verdict);
    }
    desk.script("check", "echo \"read $(cat $2)\"; [ -s $2 ]");
    desk.json("run t --checker check -- echo 5").gets("AC");
}

#[test]
fn a_checker_that_keeps_its_exit_code_for_unreadable_outputs_never_accepts_in_error() {
    for (verdicts, message) in [
        ("cmp -s $2 $3 && echo AC || echo WA", "in words"),
        ("cmp -s $2 $3 && echo 1.0 || echo 0.0", "--protocol cms"),
        ("grep -qx 2 $3 && echo 1.0 || echo 0.0", "--protocol cms"),
    ] {
        let script = format!("grep -q -e - $2 && exit 1; {verdicts}");
        assert_case(&checked_by("testlib", &script, 3), "JE", 0.0, message);
    }
}

#[test]
fn what_a_checker_did_on_one_case_does_not_decide_another() {
    for (strict, lax) in [("1", "2"), ("2", "1")] {
        let desk = Desk::new();
        desk.case(&format!("t/{strict}"), "strict\n", "2\n");
        desk.case(&format!("t/{lax}"), "lax\n", "2\n");
        desk.script(
            "check",
            "grep -q strict $1 && exec grep -qx 3 $2; cmp -s $2 $3 && echo gut || echo schlecht",
        );
        let cases = desk.json("run t --checker check -j 1 -- echo 3").cases();
        let expected = if strict == "1" {
            ["AC", "JE"]
        } else {
            ["JE", "AC"]
        };
        assert_eq!(column(&cases, "verdict"), expected);
    }
}

#[test]
fn a_checker_that_reads_standard_input_or_writes_its_verdict_to_a_file_is_refused() {
    let desk = desk_with_near_and_far();
    desk.script("exact", "echo 2");
    for (script, verdicts, message) in [
        (
            "read n || exit 0; [ $n = $(cat $2) ]",
            "AC JE",
            "standard input",
        ),
        ("[ \"$(cat)\" = $(cat $3) ]", "JE WA", "standard input"),
        (
            "cmp -s $2 $3; echo $((1 - $?)) > score.txt",
            "AC JE",
            "score.txt",
        ),
        (
            "(cmp -s $2 $3 && echo gut || echo schlecht) > result.txt",
            "AC JE",
            "result.txt",
        ),
    ] {
        desk.script("check", script);
        desk.json("run sum exact far --checker check")
            .exits(3)
            .gets(verdicts)
            .says(message);
    }
    assert_case(
        &checked_by("testlib", "true", 0),
        "AC",
        100.0,
        "accepts nonsense too",
    );
    desk.script("check", "true");
    desk.judge("run sum far --checker check")
        .exits(0)
        .says("the result is in doubt: the checker accepts nonsense too");
}

#[test]
fn an_interactor_that_cannot_reject_never_accepts_a_wrong_solution() {
    let desk = desk_with_near_and_far();
    for (right, wrong, place, message) in [
        ("1.0", "0.0", "&2", "CMS"),
        ("translate:success", "translate:wrong", "&2", "CMS"),
        ("Score: 100", "Score: 0", "&2", "the score 0"),
        ("gut", "schlecht: $n", "&2", "even for nonsense"),
        ("1", "0", "score.txt", "score.txt"),
        ("AC", "WA", "$2", "the file output"),
    ] {
        let script = format!("read n; ([ \"$n\" = 3 ] && echo {right} || echo {wrong}) >{place}");
        desk.script("talk", &script);
        desk.json("run sum near far --interactor talk")
            .exits(3)
            .gets("AC JE")
            .says(message);
    }
}

#[test]
fn an_interactor_that_rejects_by_exit_code_may_print_anything() {
    let desk = desk_with_near_and_far();
    for remark in ["0", "0.5", "NO", "Score: 0", "wrong guess", "done"] {
        desk.script(
            "talk",
            &format!("read n; echo {remark} >&2; [ \"$n\" = 3 ]"),
        );
        desk.json("run sum near far --interactor talk")
            .gets("AC WA");
    }
}
