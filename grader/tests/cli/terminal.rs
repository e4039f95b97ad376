//! What `run` and `list` put on the screen.

use crate::support::{Desk, Outcome, SUM, column, repository};

#[test]
fn a_thousand_passes_take_a_few_lines() {
    let desk = Desk::with_sums(1000);
    desk.c("a.c", SUM);
    let run = desk
        .judge("run sum a.c")
        .exits(0)
        .says("1000/1000 cases passed")
        .says("/ 2 s")
        .says("/ 256 MiB");
    assert!(
        run.stdout.lines().count() <= 5 && run.stderr.is_empty(),
        "{run:?}"
    );
}

#[test]
fn many_failures_fit_a_screen() {
    let run = Desk::with_sums(100)
        .judge("run sum -- cat")
        .exits(1)
        .says("92 more");
    assert!(run.stdout.lines().count() <= 30, "{}", run.stdout);
}

#[test]
fn a_failure_shows_input_difference_diff_and_stderr() {
    let desk = Desk::new();
    desk.case("t/1", "the input\n", "same\n1 2 3\n");
    desk.script(
        "wrong",
        "echo same; echo 1 5 3; printf 'a \\033[31mnote\\n' >&2",
    );
    let run = desk
        .judge("run t wrong")
        .exits(1)
        .says("input\n    the input")
        .says("line 2, column 3");
    run.says("2 - 1 2 3")
        .says("2 + 1 5 3")
        .says("stderr\n    a ")
        .says("note")
        .never_says("\x1b");
}

#[test]
fn the_repeat_command_repeats_the_failure() {
    let desk = Desk::new();
    desk.case("my tests/1", "1\n", "1\n");
    desk.case("my tests/-it's [2]", "1 \n2\n", "1 2\n");
    desk.script("my cat", "cat");
    for solution in ["'my cat'", "-- sh -c 'cat; exit 0'"] {
        let first = desk
            .judge(&format!("run 'my tests' --compare lines -t 3s {solution}"))
            .exits(1);
        let repeat = first
            .stdout
            .lines()
            .find_map(|line| line.trim().strip_prefix("judge "))
            .unwrap();
        let cases = desk.json(repeat).gets("WA").cases();
        assert_eq!(column(&cases, "name"), ["-it's [2]"]);
        assert_eq!(cases[0]["time_limit_ms"], 3000.0);
    }
}

#[test]
#[ignore = "needs script, from util-linux"]
fn a_terminal_gets_colour_and_progress_unless_no_color_is_set() {
    let desk = Desk::with_sums(2);
    let on_terminal = |no_color: &str| {
        let line = format!(
            "{} run sum -- sleep 0.3",
            shell_words::quote(crate::support::JUDGE)
        );
        let mut script = std::process::Command::new("script");
        script
            .args(["-qec", &line, "/dev/null"])
            .current_dir(desk.path(""))
            .env("XDG_CACHE_HOME", desk.cache());
        script
            .env("TERM", "xterm")
            .env_remove("CLICOLOR_FORCE")
            .env_remove("NO_COLOR");
        Outcome::of(script.envs((!no_color.is_empty()).then_some(("NO_COLOR", no_color)))).exits(1)
    };
    on_terminal("").says("\x1b[31m").says("left");
    on_terminal("1")
        .never_says("\x1b[31m")
        .never_says("\x1b[32m")
        .never_says("\x1b[0m");
}

#[test]
fn json_on_standard_output_is_all_that_is_there() {
    let desk = Desk::with_sums(1);
    desk.write("sum/stray.out", "");
    let run = desk
        .json("run sum -- cat")
        .exits(1)
        .gets("WA")
        .never_says("\x1b");
    assert_eq!(run.report()["schema"], 1);
    assert!(
        run.stderr.contains("warning") && run.stderr.contains("wrong answer"),
        "{}",
        run.stderr
    );
}

#[test]
fn list_shows_problems_and_then_their_cases() {
    let desk = Desk::with_sums(2);
    desk.judge("list sum")
        .exits(0)
        .says("sum/2.in")
        .says("sum/2.out");
    let listed = Outcome::of(desk.command("list").current_dir(repository())).exits(0);
    let names: Vec<&str> = listed
        .stdout
        .lines()
        .skip(1)
        .filter_map(|line| line.split(' ').next())
        .collect();
    assert_eq!(names, ["bit", "maze", "walk"]);
}

#[test]
fn the_repositorys_references_pass() {
    let run = Outcome::of(
        Desk::new()
            .command("run --json -")
            .current_dir(repository()),
    )
    .exits(0)
    .gets("AC AC AC");
    assert!(
        run.results()
            .iter()
            .all(|result| result["cases"].as_array().unwrap().len() >= 25)
    );
}

#[test]
#[ignore = "needs script, from util-linux"]
fn a_narrow_terminal_gets_lines_that_break_between_words() {
    let desk = Desk::with_sums(1);
    let judge = shell_words::quote(crate::support::JUDGE);
    let mut script = std::process::Command::new("script");
    script
        .args([
            "-qec",
            &format!("stty cols 40 rows 24; {judge} run sum -- cat 2>/dev/null"),
            "/dev/null",
        ])
        .current_dir(desk.path(""))
        .env("XDG_CACHE_HOME", desk.cache())
        .env("NO_COLOR", "1")
        .env_remove("CLICOLOR_FORCE")
        .env_remove("GITHUB_ACTIONS");
    let run = Outcome::of(&mut script).exits(1).says("256").says("MiB");
    let is_whole = |line: &str| line.trim_end().chars().count() <= 40 || line.starts_with("    ");
    assert!(run.stdout.lines().all(is_whole), "{}", run.stdout);
}
