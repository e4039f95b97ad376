//! Interactors, and who is blamed when a conversation goes wrong.

use crate::support::{Desk, Outcome, column};

/// Answers guesses at the input's number with `<`, `>` or `=`.
const GUESSING: &str = r#"
    int secret, guess;
    fscanf(fopen(argv[1], "r"), "%d", &secret);
    for (int turn = 0; turn < 30; turn++) {
        if (scanf("%d", &guess) != 1) { fputs("wrong answer no guess", stderr); return WRONG; }
        if (guess < 0) { fputs("wrong answer bad guess", stderr); return WRONG; }
        puts(guess == secret ? "=" : secret < guess ? "<" : ">");
        fflush(stdout);
        if (guess == secret) return RIGHT;
    }
    fputs("wrong answer too many guesses", stderr);
    return WRONG;
"#;

const BISECT: &str = r#"
    for (int low = 0, high = 1000;;) {
        char reply;
        printf("%d\n", (low + high) / 2);
        fflush(stdout);
        if (scanf(" %c", &reply) != 1) abort();
        if (reply == '=') break;
        if (reply == '<') high = (low + high) / 2 - 1; else low = (low + high) / 2 + 1;
    }
"#;

/// `count` cases with no answers, and an interactor that starts with `prelude`.
fn guessing(count: u32, prelude: &str) -> Desk {
    let desk = Desk::new();
    (1..=count).for_each(|n| desk.write(&format!("t/{n}.in"), format!("{}\n", n + 100)));
    desk.c_with(
        "talk.c",
        "enum { RIGHT, WRONG };",
        &format!("{prelude}{GUESSING}"),
    );
    desk
}

fn play(desk: &Desk, solution: &str, flags: &str) -> Outcome {
    desk.c("a.c", solution);
    desk.json(&format!("run t a.c --interactor talk.c {flags}"))
}

#[track_caller]
fn assert_all(run: &Outcome, verdict: &str) {
    let cases = run.cases();
    let others: Vec<_> = cases
        .iter()
        .filter(|case| case["verdict"] != verdict)
        .collect();
    assert!(
        cases.len() == 200 && others.is_empty(),
        "{} of {}: {:?}",
        others.len(),
        cases.len(),
        others.first()
    );
}

#[test]
fn both_protocols_accept_and_reject() {
    let desk = guessing(3, "");
    play(&desk, BISECT, "").exits(0);
    desk.c_with("talk.c", "enum { RIGHT = 42, WRONG };", GUESSING);
    play(&desk, BISECT, "--protocol kattis").exits(0);
    play(&desk, r#"puts("-1");"#, "--protocol kattis")
        .gets("WA")
        .says("bad guess");
}

#[test]
fn a_failure_shows_both_ends_of_the_transcript() {
    let counts =
        r#"for (int n = 0; n < 99; n++) { printf("%d\n", n); fflush(stdout); scanf("%*s"); }"#;
    let run = play(&guessing(1, ""), counts, "")
        .gets("WA")
        .says("too many guesses");
    run.says("> 0\n    < >\n    > 1\n")
        .says("more lines")
        .says("> 29\n    < >\n")
        .never_says("> 10\n");
}

#[test]
fn a_bad_query_and_then_a_crash_is_always_wrong() {
    let desk = guessing(200, "");
    assert_all(
        &play(
            &desk,
            r#"puts("-1"); fflush(stdout); if (getchar() < 0) abort();"#,
            "-j 8",
        ),
        "WA",
    );
    assert_all(
        &play(&desk, r#"puts("-1"); fflush(stdout); abort();"#, "-j 8"),
        "WA",
    );
}

#[test]
fn talking_on_after_a_bad_query_is_always_wrong() {
    let talks_on = r#"for (int i = 0; i < 100000; i++) { puts("-1"); fflush(stdout); } abort();"#;
    assert_all(&play(&guessing(200, ""), talks_on, "-j 8"), "WA");
}

#[test]
fn a_slow_interactor_still_hears_the_bad_query() {
    play(
        &guessing(1, "usleep(300000);"),
        r#"puts("-1"); fflush(stdout); abort();"#,
        "",
    )
    .gets("WA");
}

#[test]
fn a_crash_before_any_output_is_always_a_crash() {
    assert_all(&play(&guessing(200, ""), "abort();", "-j 8"), "RE");
}

#[test]
fn a_crash_is_a_crash_though_the_interactor_has_a_restless_thread() {
    let desk = guessing(1, "");
    let ticker = "enum { RIGHT, WRONG };
        void *tick(void *_) { for (int i = 0; i < 9999; i++) { clock_t t = clock(); while (clock() < t + 2000); usleep(9000); } return 0; }";
    desk.c_with(
        "talk.c",
        ticker,
        &format!("pthread_t thread; pthread_create(&thread, 0, tick, 0); {GUESSING}"),
    );
    play(&desk, "abort();", "").gets("RE");
}

#[test]
fn leaving_while_the_interactor_writes_is_wrong() {
    play(
        &guessing(3, r#"for (int i = 0; i < 500000; i++) puts("hello");"#),
        "",
        "",
    )
    .exits(1)
    .gets("WA");
}

#[test]
fn a_query_that_is_not_flushed_draws_a_hint() {
    play(
        &guessing(1, ""),
        &BISECT.replace("fflush(stdout);", ""),
        "-t 200ms",
    )
    .gets("TLE")
    .says("flush");
}

#[test]
fn the_interactors_time_is_not_the_solutions() {
    play(
        &guessing(1, "while (clock() < 2 * CLOCKS_PER_SEC) {}"),
        BISECT,
        "-t 300ms",
    )
    .exits(0)
    .gets("AC");
}

#[test]
fn limits_hold_in_a_conversation() {
    let desk = guessing(1, "");
    play(
        &desk,
        "while (clock() < 20 * CLOCKS_PER_SEC) {}",
        "-t 100ms",
    )
    .gets("TLE");
    play(
        &desk,
        "static char *volatile p; memset(p = malloc(99 << 20), 1, 99 << 20); getchar();",
        "-m 32M",
    )
    .gets("MLE");
    play(&desk, &format!("{BISECT} return 5;"), "").gets("RE");
}

#[test]
fn plain_pipes_and_the_relay_give_the_same_results() {
    let desk = guessing(1, "");
    let flood = r#"for (int i = 0; i < 3000000; i++) putchar(' ');"#;
    let few_spaces = r#"printf("%20000s", "");"#;
    for (solution, flags, verdict) in [
        (BISECT.into(), "", "AC"),
        (format!("usleep(400000); {BISECT}"), "", "AC"),
        (format!("{flood} {BISECT}"), "", "AC"),
        (format!("{BISECT} {flood}"), "", "AC"),
        (
            format!("{BISECT} fclose(stdin); {flood}"),
            "--output-limit 2M",
            "OLE",
        ),
        (format!("{flood} {BISECT}"), "--output-limit 2M", "OLE"),
        (
            format!("{BISECT} {few_spaces}"),
            "--output-limit 16KiB",
            "OLE",
        ),
        (format!("{BISECT} abort();"), "", "RE"),
        (
            r#"puts("500"); fflush(stdout); getchar(); fclose(stdout); usleep(1000);"#.into(),
            "",
            "WA",
        ),
        (
            r#"puts("-1"); fflush(stdout); sleep(100);"#.into(),
            "",
            "WA",
        ),
    ] {
        let [direct, relayed] = ["", "--cold"].map(|cold| {
            let case = play(&desk, &solution, &format!("{flags} {cold}"))
                .gets(verdict)
                .cases()
                .remove(0);
            (
                case["message"].clone(),
                case["detail"]["transcript"][0].clone(),
            )
        });
        assert_eq!(direct, relayed, "{solution}");
    }
}

#[test]
fn the_run_for_a_transcript_is_no_second_chance() {
    // With no sandbox it can leave itself a note, and so be wrong only the first time.
    let desk = guessing(1, "");
    let note = desk.path("note");
    let solution = format!(
        r#"if (open({note:?}, O_CREAT | O_EXCL, 0600) >= 0) return puts("-1") < 0; {BISECT}"#
    );
    play(&desk, &solution, "--sandbox none")
        .gets("WA")
        .says("bad guess")
        .says("no transcript");
}

#[test]
fn an_interactor_that_fails_is_the_judges_error() {
    play(&guessing(1, "abort();"), BISECT, "")
        .exits(3)
        .gets("JE")
        .says("SIGABRT");
    play(&guessing(1, "return 3;"), BISECT, "")
        .exits(3)
        .gets("JE");
}

#[test]
fn an_interactor_that_hangs_is_the_judges_error() {
    play(&guessing(1, "sleep(100);"), BISECT, "-t 200ms")
        .exits(3)
        .gets("JE")
        .says("hung");
}

#[test]
fn an_interactor_gives_partial_scores_or_hands_over_to_a_checker() {
    let desk = Desk::with_sums(2);
    desk.script("add", "read a b; echo $((a + b))");
    desk.script("halves", "cat $1; read sum; echo points 0.5 >&2; exit 7");
    assert_eq!(
        desk.json("run sum add --interactor halves")
            .gets("PC")
            .results()[0]["score"],
        50.0
    );
    desk.script("relays", "cat $1; read sum; echo $sum > $2");
    desk.script(
        "check",
        "read got < $2; read wanted < $3; [ $got = $wanted ]",
    );
    desk.write("sum/2.out", "5\n");
    let cases = desk
        .json("run sum add --interactor relays --checker check")
        .cases();
    assert_eq!(column(&cases, "verdict"), ["AC", "WA"]);
}

/// A workspace in which the interactor hands the solution's reply to a checker, which needs an answer.
fn relayed_doubling() -> Desk {
    let desk = Desk::new();
    desk.write("judge.toml", "");
    desk.write(
        "problems/double/problem.toml",
        "reference = 'right'\ngenerator = 'make'\ninteractor = 'relay'\nchecker = 'check'\n\
         stress = '{size}'\n[cases]\none = '21'\n",
    );
    for (name, body) in [
        ("right", "read n; echo $((2 * n))"),
        ("make", "echo $1"),
        ("relay", "cat $1; read reply; echo $reply > $2"),
        (
            "check",
            r#"read got < $2; read wanted < $3; [ "$got" = "$wanted" ]"#,
        ),
    ] {
        desk.script(&format!("problems/double/{name}"), body);
    }
    desk
}

#[test]
fn gen_writes_the_answer_that_a_checker_needs_after_an_interactor() {
    let desk = relayed_doubling();
    desk.judge("gen double").exits(0).never_says("warning");
    assert_eq!(desk.read("testdata/double/one.out"), "42\n");
    desk.json("run double").exits(0).gets("AC");
}

#[test]
fn stress_makes_the_answer_that_a_checker_needs_after_an_interactor() {
    let desk = relayed_doubling();
    desk.json("stress double reference --for 1ms")
        .exits(0)
        .gets("AC");
    desk.script("squares", "read n; echo $((n * n))");
    let run = desk
        .json("stress double squares --for 10m")
        .exits(1)
        .gets("WA");
    let counterexample = &run.report()["counterexample"];
    assert_eq!(desk.read(counterexample["input"].as_str().unwrap()), "1\n");
    assert_eq!(desk.read(counterexample["answer"].as_str().unwrap()), "2\n");
}

#[test]
fn an_interactor_that_fills_the_pipe_after_the_solution_has_ended_is_not_taken_to_hang() {
    let desk = Desk::with_sums(1);
    desk.script("quits", "read n; echo 0");
    // Its second thread keeps waking, so the two sides never look idle.
    let tick = "void *tick(void *none) { for (int i = 0; i < 1000; i++) usleep(30000); return 0; }";
    let body = r#"pthread_t thread; pthread_create(&thread, 0, tick, 0);
        int reply; puts("1"); fflush(stdout); if (scanf("%d", &reply) != 1) return 1;
        for (int i = 0; i < 400000; i++) puts("1 2 3");
        fflush(stdout); fputs("ok", stderr);"#;
    desk.c_with("talks.c", tick, body);
    desk.json("run sum quits --interactor talks.c").gets("AC");
}
