//! `judge try`.

use crate::support::{Desk, Outcome, SUM, column};

#[test]
fn standard_output_gets_the_output_alone_and_whole() {
    let desk = Desk::new();
    desk.c("a.c", r#"for (int i = 0; i < 50000; i++) { printf("%d\t\033\n", i); fprintf(stderr, "e%d\n", i); }"#);
    let run = desk
        .judge("try a.c")
        .exits(0)
        .says("OK ran cleanly")
        .says("/ 256 MiB");
    let lines = |line: fn(u32) -> String| (0..50_000).map(line).collect::<String>();
    assert!(run.stdout == lines(|i| format!("{i}\t\x1b\n")));
    assert!(run.stderr.starts_with(&lines(|i| format!("e{i}\n"))));
}

#[test]
fn inputs_come_from_files_cases_and_pipes() {
    let desk = Desk::new();
    desk.c("a.c", SUM);
    desk.write("x.txt", "\u{feff}1 2\r\n");
    desk.write("a/7.in", "3 4\n");
    assert_eq!(desk.piped("try a.c", "5 6").exits(0).stdout, "11\n");
    let run = desk.piped("try a.c x.txt - --case 7", "5 6").exits(0);
    assert_eq!(run.stdout, "3\n11\n7\n");
    assert_eq!(desk.judge("try x.txt -- cat").exits(0).stdout, "1 2\n");
    assert_eq!(
        desk.judge("try --problem a --case 7 -- cat")
            .exits(0)
            .stdout,
        "3 4\n"
    );
    desk.judge("try a.c x.tx")
        .exits(2)
        .says("did you mean `x.txt`");
    desk.judge("try a.c a").exits(2).says("is a folder");
    desk.judge("try").exits(2).says("no solution");
}

#[test]
fn the_report_has_the_verdict_ok_and_all_that_was_printed() {
    let desk = Desk::new();
    desk.c("a.c", &format!(r#"fputs("note", stderr); {SUM}"#));
    desk.write("good", "1 2\n");
    desk.write("bad", "?\n");
    let run = desk.json("try a.c good").exits(0).gets("OK");
    assert_eq!(run.report()["command"], "try");
    let case = &run.cases()[0];
    assert_eq!([&case["stdout"], &case["stderr"]], ["3\n", "note"]);
    desk.write("try.json", &run.stdout);
    desk.judge("report try.json --html try.html --junit try.xml")
        .exits(0);

    let run = desk
        .json("try a.c good bad good")
        .exits(1)
        .gets("RE")
        .says("exited with code 9");
    assert_eq!(column(&run.cases(), "verdict"), ["OK", "RE", "OK"]);
    desk.c("a.c", "nonsense");
    desk.json("try a.c good").exits(1).gets("CE").says("a.c:");
}

#[test]
fn the_limits_of_the_sources_problem_apply_but_not_its_judges() {
    let desk = Desk::new();
    desk.write(
        "a/problem.toml",
        "kind = 'interactive'\n[limits]\ntime = '0.1s'",
    );
    desk.c("a.c", r#"puts("so far"); fflush(stdout); for (;;) {}"#);
    let run = desk
        .judge("try a.c")
        .exits(1)
        .says("TLE")
        .says("the limit is 100 ms");
    assert_eq!(run.stdout, "so far\n");
}

#[test]
fn the_output_file_is_the_output() {
    let desk = Desk::new();
    desk.c("cow.c", &format!(r#"puts("debug"); freopen("cow.in", "r", stdin); freopen("cow.out", "w", stdout); {SUM}"#));
    let run = desk.piped("try cow.c", "1 2\n").exits(0);
    assert_eq!(run.stdout, "3\n");
    assert!(run.stderr.starts_with("debug\n"), "{}", run.stderr);
}

#[test]
fn standard_error_beyond_the_output_limit_is_counted() {
    let desk = Desk::new();
    desk.c("a.c", "for (int i = 0; i < 3072; i++) fputc('e', stderr);");
    desk.judge("try a.c --output-limit 1KiB")
        .exits(0)
        .says("only 1 KiB of 3 KiB");
}

#[test]
fn github_obeys_nothing_that_a_solution_prints() {
    let desk = Desk::new();
    desk.script("a", "echo ::error::out; echo ::error::err >&2");
    let run = Outcome::of(desk.command("try a").env("GITHUB_ACTIONS", "true")).exits(0);
    run.says("\\::error::out").says("\\::error::err");
}

#[test]
#[ignore = "needs script, from util-linux"]
fn a_terminal_is_read_line_by_line_and_gets_no_control_codes() {
    let desk = Desk::new();
    desk.c(
        "a.c",
        &format!(r#"printf("\033[2J"); fputs("note\n", stderr); {SUM}"#),
    );
    // No Ctrl-D is typed, so the run ends only if it gets the line at once.
    let run = desk
        .on_terminal("try a.c", "20 22\n")
        .exits(0)
        .says("Ctrl-D");
    run.says("\\x1b[2J42")
        .says("stderr\r\nnote")
        .never_says("\x1b[2J");
}
