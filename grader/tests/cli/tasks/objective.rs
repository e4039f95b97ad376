//! Scores with no ceiling. In these problems the input is a number, and the score is the output.

use serde_json::Value;

use crate::support::{Desk, Outcome, column};

/// The body of a `vis` that calls an output that is not positive invalid.
pub const VIS: &str = r#"if (argc != 3) { fputs("Usage: vis <input> <output>\n", stderr); return 0; }
    long score = 0; fscanf(fopen(argv[2], "r"), "%ld", &score);
    if (score <= 0) puts("Out of range");
    printf("Score = %ld\n", score > 0 ? score : 0);"#;

/// The body of a `tester` that tells the number in the input. The
/// score is the reply. It then sends a last line, and exits without waiting.
pub const TESTER: &str = r#"int down[2], up[2]; pipe(down); pipe(up);
    if (!fork()) {
        dup2(down[0], 0); dup2(up[1], 1); close(down[1]); close(up[0]);
        execvp(argv[1], argv + 1); _exit(1);
    }
    close(down[0]); close(up[1]); signal(SIGPIPE, SIG_IGN); alarm(20);
    long n = 0, score = 0;
    if (scanf("%ld", &n) != 1) return 1;
    dprintf(down[1], "%ld\n", n);
    if (fscanf(fdopen(up[0], "r"), "%ld", &score) != 1 || score <= 0) { fputs("Illegal move\n", stderr); score = 0; }
    dprintf(down[1], "7\n");
    fprintf(stderr, "Score = %ld\n", score);"#;

/// The body of a CMS manager whose score is the reply to the input.
const MANAGER: &str = r#"long n; scanf("%ld", &n);
    FILE *down = fopen(argv[2], "w"), *up = fopen(argv[1], "r");
    fprintf(down, "%ld\n", n); fflush(down);
    fscanf(up, "%ld", &n); printf("%ld\n", n);"#;

/// Writes a solution that prints this expression of its input `n`.
pub fn solution(desk: &Desk, name: &str, expression: &str) {
    let body = format!(r#"long n; scanf("%ld", &n); printf("%ld\n", (long) ({expression}));"#);
    desk.c(name, &body);
}

/// The scores of the first result's cases.
pub fn scores(outcome: &Outcome) -> Vec<f64> {
    numbers(&outcome.cases(), "score")
}

fn numbers(objects: &[Value], field: &str) -> Vec<f64> {
    Vec::from_iter(objects.iter().map(|it| it[field].as_f64().unwrap()))
}

/// The problem `p`, with these inputs, these keys and no answers. Its jury is `jury.c`.
fn problem(inputs: &[u64], keys: &str, jury: &str) -> Desk {
    let desk = Desk::new();
    for (index, input) in inputs.iter().enumerate() {
        desk.write(&format!("p/in/{index:04}.txt"), format!("{input}\n"));
    }
    desk.write("p/problem.toml", keys);
    desk.c("p/jury.c", jury);
    solution(&desk, "same.c", "n");
    desk
}

fn with_vis(objective: &str, inputs: &[u64]) -> Desk {
    let keys = format!("objective = '{objective}'\nchecker = 'jury.c'\n");
    problem(inputs, &keys, VIS)
}

#[test]
fn a_score_counts_as_it_is_in_every_protocol() {
    let from = |file: &str| format!(r#"long s; fscanf({file}, "%ld", &s);"#);
    let (second, third) = (
        from(r#"fopen(argv[2], "r")"#),
        from(r#"fopen(argv[3], "r")"#),
    );
    let points = r#"fprintf(stderr, "points %ld\n", s); return 7;"#;
    let score_txt = r#"fprintf(fopen("feedback/score.txt", "w"), "%ld", s); return 42;"#;
    let tell =
        r#"long n; fscanf(fopen(argv[1], "r"), "%ld", &n); printf("%ld\n", n); fflush(stdout);"#;
    let (checker, interactor) = ("checker = 'jury.c'", "interactor = 'jury.c'");
    for (role, protocol, jury) in [
        (checker, "testlib", format!("{second}{points}")),
        (checker, "kattis", format!("{}{score_txt}", from("stdin"))),
        (checker, "cms", format!(r#"{third} printf("%ld\n", s);"#)),
        (checker, "atcoder", VIS.into()),
        (checker, "testlib", VIS.into()),
        (
            checker,
            "testlib",
            format!(r#"if (argc != 3) return 1; {VIS}"#),
        ),
        (
            checker,
            "testlib",
            format!(r#"argc = 3; for (int i = 0; i < 9999; i++) puts("log"); {VIS}"#),
        ),
        (
            interactor,
            "testlib",
            format!("{tell}{}{points}", from("stdin")),
        ),
        (
            interactor,
            "kattis",
            format!("{tell}{}{score_txt}", from("stdin")),
        ),
        (interactor, "atcoder", TESTER.into()),
        (interactor, "cms", MANAGER.into()),
    ] {
        let keys = format!("objective = 'max'\n{role}\nprotocol = '{protocol}'\n");
        let desk = problem(&[1, 50, 123_456_789_012], &keys, &jury);
        let outcome = desk.json("run p same.c").exits(0);
        assert_eq!(scores(&outcome), [1.0, 50.0, 123_456_789_012.0], "{keys}");
        assert_eq!(outcome.results()[0]["objective"], "max");
        outcome
            .says("0001            50")
            .says("score 123456789063");
    }
}

#[test]
fn what_cannot_give_a_score_is_refused_with_its_remedy() {
    for (keys, jury, code, remedy) in [
        ("objective = 'max'", "", 2, "no program that gives a score"),
        (
            "checker = 'jury.c'\nprotocol = 'atcoder'",
            VIS,
            2,
            "--objective",
        ),
        (
            "objective = 'max'\nchecker = 'jury.c'\nprotocol = 'lemon'",
            "",
            2,
            "Lemon",
        ),
        (
            "objective = 'max'\nchecker = 'jury.c'",
            r#"fputs("ok fine", stderr);"#,
            3,
            "quitp",
        ),
        (
            "objective = 'max'\nchecker = 'jury.c'",
            r#"puts("12");"#,
            3,
            r#"protocol = "cms""#,
        ),
        (
            "objective = 'max'\nchecker = 'jury.c'\nprotocol = 'kattis'",
            "return 42;",
            3,
            "score.txt",
        ),
        (
            "objective = 'max'\nchecker = 'jury.c'",
            r#"puts("Score = nan");"#,
            3,
            "finite",
        ),
        (
            "objective = 'max'\ninteractor = 'jury.c'",
            TESTER,
            3,
            r#"protocol = "atcoder""#,
        ),
    ] {
        let desk = problem(&[5], keys, jury);
        desk.judge("run p same.c -t 0.2s").exits(code).says(remedy);
    }
}

#[test]
fn a_rejection_is_a_failure_in_every_protocol_even_if_it_has_a_low_score() {
    let score_txt = r#"fputs("1", fopen("feedback/score.txt", "w")); return 43;"#;
    for (protocol, jury) in [
        (
            "testlib",
            r#"fputs("wrong answer too long", stderr); return 1;"#,
        ),
        ("kattis", score_txt),
        ("cms", r#"puts("0");"#),
        ("atcoder", r#"puts("Score = 0");"#),
        (
            "atcoder",
            r#"puts("Score = 1"); fputs("Score = 0", stderr);"#,
        ),
        (
            "atcoder",
            r#"fputs("thread 'main' panicked", stderr); return 101;"#,
        ),
    ] {
        let keys = format!("objective = 'min'\nchecker = 'jury.c'\nprotocol = '{protocol}'\n");
        let outcome = problem(&[5], &keys, jury).json("run p same.c");
        outcome.exits(1).gets("WA").says("no score");
    }
}

#[test]
fn the_board_ranks_by_relative_score_and_a_failure_counts_nothing() {
    let desk = with_vis("min", &[10, 1000]);
    desk.write("judge.toml", "");
    // `fails` has the lowest total, and `lopsided` the next.
    solution(&desk, "fails.c", "n == 10 ? 10 : 0");
    solution(&desk, "lopsided.c", "n == 10 ? 40 : 800");
    let failed = desk.judge("submit p fails.c").exits(1);
    failed.says("Out of range").says("score 10 on 1 of 2");
    desk.judge("submit p lopsided.c").exits(0);
    desk.judge("submit p same.c").says("rank 1 of 3");
    let board = desk.json("board p").exits(0).says("62.500%").results();
    assert_eq!(column(&board, "solution"), ["same", "lopsided", "fails"]);
    assert_eq!(numbers(&board, "relative_score"), [90.0, 62.5, 50.0]);

    // The scores on the old inputs are no record for the new ones.
    desk.write("p/in/0001.txt", "5000\n");
    solution(&desk, "new.c", "2 * n");
    desk.judge("submit p new.c")
        .says("rank 1 of 4")
        .says("100.000%");
    let board = desk.json("board p --rejudge").results();
    assert_eq!(numbers(&board, "relative_score"), [62.5, 58.0, 50.0, 29.0]);
}

#[test]
fn compare_pairs_the_scores_by_case() {
    // The cases differ far more than the solutions do.
    let desk = with_vis("max", &[1000, 5000, 20_000, 70_000, 300_000, 900_000]);
    solution(&desk, "more.c", "n + n / 100 + 1");
    solution(&desk, "mixed.c", "n % 3 == 2 ? n * 1.1 : n * 0.95");
    solution(&desk, "fails.c", "n == 1000 ? n / 2 : 0");
    let compare = |rest: &str, code| {
        let outcome = desk.json(&format!("compare p same.c {rest}")).exits(code);
        outcome.report()["comparisons"].as_array().unwrap().clone()
    };
    let found = compare("more.c mixed.c same.c --html page.html", 0);
    assert_eq!(
        column(&found, "finding"),
        ["better", "inconclusive", "inconclusive"]
    );
    let [low, high] = ["low", "high"].map(|end| numbers(&found, end)[0]);
    assert!(
        1.009 < low && low < 1.0101 && 1.0101 < high && high < 1.012,
        "{found:?}"
    );
    assert!(desk.read("page.html").contains("better on 6, worse on 0"));

    let found = compare("more.c --objective min", 0);
    assert_eq!(found[0]["finding"], "worse");
    assert!(numbers(&found, "ratio")[0] > 1.0);
    let found = compare("fails.c --objective min", 1);
    assert_ne!(found[0]["finding"], "better");
    assert!(numbers(&found, "ratio")[0] > 1.0);
    assert_eq!(
        compare("more.c --case 0000", 0)[0]["finding"],
        "inconclusive"
    );
}

#[test]
fn a_class_is_marked_against_its_best_even_if_that_comes_late() {
    let desk = with_vis("min", &[10, 20]);
    solution(&desk, "class/ann/p.c", "2 * n");
    solution(&desk, "class/bob/p.c", "n == 10 ? 4 * n : 0");
    desk.write("class/cy/p.c", "no C");
    solution(&desk, "late/dan/p.c", "n");
    desk.judge("grade class p --json class.json --csv marks.csv --html page.html")
        .exits(0);
    let marks = desk.read("marks.csv");
    assert!(
        marks.contains("\"ann\",100,100,1") && marks.contains("\"bob\",25,25,2"),
        "{marks}"
    );
    desk.judge("grade late p --json late.json").exits(0);
    let merged = desk.json("report class.json late.json").results();
    assert_eq!(numbers(&merged, "score"), [50.0, 12.5, 0.0, 100.0]);
}

#[test]
fn shards_add_up_to_the_whole_run() {
    let desk = with_vis("max", &[1, 2, 3]);
    solution(&desk, "twice.c", "2 * n");
    for shard in [1, 2] {
        desk.judge(&format!(
            "run p same.c twice.c --shard {shard}/2 --json {shard}.json"
        ))
        .exits(0);
    }
    let results = desk.json("report 1.json 2.json").results();
    assert_eq!(numbers(&results, "score"), [6.0, 12.0]);
    assert_eq!(numbers(&results, "relative_score"), [50.0, 100.0]);
}

#[test]
fn the_solution_of_a_tester_has_a_sandbox_of_its_own() {
    let keys = "objective = 'max'\ninteractor = 'jury.c'\nprotocol = 'atcoder'\n";
    let desk = problem(&[5], keys, TESTER);
    let (ask, flush) = (r#"long n; scanf("%ld", &n);"#, "fflush(stdout);");
    let reply = format!(r#"{ask} puts(access("input", R_OK) ? "3" : "4"); {flush}"#);
    desk.c(
        "loud.c",
        &format!(r#"{reply} fputs("Score = 999\n", stderr);"#),
    );
    desk.c(
        "to_the_end.c",
        &format!(r#"{reply} while (scanf("%ld", &n) == 1) {{}} return n != 7;"#),
    );
    desk.c("illegal.c", &format!(r#"{ask} puts("-1");"#));
    desk.c("crash.c", &format!("{ask} abort();"));
    desk.c(
        "unflushed.c",
        &format!(r#"{ask} puts("3"); scanf("%ld", &n);"#),
    );
    for flags in ["", "--cold"] {
        let all = "loud.c to_the_end.c illegal.c crash.c unflushed.c";
        let outcome = desk.json(&format!("run p {all} -t 0.2s {flags}"));
        let outcome = outcome.gets("AC AC WA RE TLE").says("Illegal move");
        assert_eq!(
            numbers(&outcome.results(), "score"),
            [3.0, 3.0, 0.0, 0.0, 0.0]
        );
    }
}

#[test]
fn stress_finds_an_invalid_output_with_no_reference() {
    let desk = with_vis("max", &[5]);
    desk.c("gen.c", r#"printf("%ld\n", atol(argv[1]) % 7 + 1);"#);
    solution(&desk, "less.c", "n - 1");
    let outcome = desk.judge("stress p less.c --generator gen.c --seed 1");
    outcome.exits(1).says("Out of range");
}
