//! How much of a failure the screen shows, and under which paths.

use crate::support::{Desk, Outcome, SUM};

fn numbers(count: u32, prefix: &str) -> String {
    (1..=count).map(|n| format!("{prefix}{n}\n")).collect()
}

#[test]
fn small_texts_are_never_cut() {
    let desk = Desk::new();
    let long = "9".repeat(300);
    desk.case("t/1", numbers(40, "in") + &long, numbers(40, "want"));
    desk.script("a", "seq -f got%g 40; seq -f err%g 40 >&2");
    desk.script("crash", "seq -f got%g 40; exit 1");
    let run = desk
        .judge("run t a")
        .exits(1)
        .says(&long)
        .never_says("…")
        .never_says("see it whole");
    for word in ["in", "want", "got", "err"] {
        assert!(
            (1..=40).all(|n| run.stdout.contains(&format!(" {word}{n}\n"))),
            "{word}"
        );
    }
    desk.judge("run t crash")
        .says("output\n    got1\n")
        .says("got40");
    desk.script("checker", "exit 1");
    desk.judge("run t a --checker checker")
        .says("got40")
        .says("answer\n    want1\n")
        .says("want40");
}

#[test]
fn the_command_for_a_large_output_writes_all_of_it() {
    let desk = Desk::new();
    desk.case("t/a big one", "", numbers(9000, ""));
    desk.script("a", "seq 2 9000; seq -f err%g 9000 >&2");
    for solution in ["a", "-- ./a"] {
        let run = desk
            .judge(&format!("run t -t 9s --compare lines {solution}"))
            .exits(1);
        let run = run
            .says("err1\n")
            .says("err9000\n")
            .says("diff 't/a big one.out' got.txt");
        assert!(run.stdout.lines().count() < 50, "{}", run.stdout);
        let line = run
            .stdout
            .lines()
            .find_map(|line| line.strip_prefix("    judge try"));
        let line = line.unwrap().strip_suffix(" > got.txt").unwrap();
        let whole = desk.judge(&format!("try {line}")).exits(0).says("/ 9 s");
        assert!(whole.stdout == numbers(9000, "")[2..]);
    }
}

#[test]
fn verbose_shows_the_debug_prints_of_passing_cases() {
    let desk = Desk::with_sums(2);
    desk.c(
        "a.c",
        &format!(r#"{SUM} fprintf(stderr, "a is %ld\n", a);"#),
    );
    desk.judge("run sum a.c").exits(0).never_says("a is");
    desk.judge("run sum a.c -v")
        .exits(0)
        .says("stderr of 1\n    a is 1")
        .says("stderr of 2\n    a is 2");
}

#[test]
fn a_compiler_names_the_users_paths_even_from_the_cache() {
    let desk = Desk::with_sums(1);
    for folder in ["one", "two words"] {
        desk.write(&format!("{folder}/v.h"), "int v = nothing;\n");
        desk.c_with(&format!("{folder}/a.c"), "#include \"v.h\"", "");
        let run = desk.judge(&format!("run sum '{folder}/a.c'")).exits(1);
        run.says(&format!("from {folder}/a.c:"))
            .says(&format!(" {folder}/v.h:1:"));
    }
}

#[test]
#[ignore = "needs Python and Node.js"]
fn a_trace_names_the_users_paths() {
    let desk = Desk::with_sums(1);
    desk.write("round/random.py", "import random, aid\naid.fail()\n");
    desk.write("round/aid.py", "def fail():\n    1 / 0\n");
    desk.write("round/b.js", "\nnull.x\n");
    for command in ["run sum", "run sum --cold", "try"] {
        let run = desk
            .judge(&format!("{command} round/random.py"))
            .exits(1)
            .never_says("program/");
        run.says("File \"round/random.py\", line 2")
            .says("File \"round/aid.py\"")
            .says("at round/aid.py:2");
        desk.judge(&format!("{command} round/b.js"))
            .says("(round/b.js:2:")
            .never_says("program/");
    }
}

#[test]
fn the_cause_of_a_sanitizer_stays_on_the_screen() {
    let desk = Desk::new();
    desk.case("t/1", numbers(30, ""), "");
    let body = r#"for (int i = 0; i < 5000; i++) fprintf(stderr, "step %d\n", i);
        int *volatile v = malloc(8); free(v);
        return v[1];"#;
    desk.c("src/a.c", body);
    let run = desk
        .judge("run t src/a.c --debug")
        .exits(1)
        .never_says("Shadow")
        .never_says("__libc")
        .never_says("=====")
        .says("freed by thread");
    let last: Vec<&str> = run.stdout.lines().rev().take(20).collect();
    for text in ["heap-use-after-free", "at src/a.c:", "return v[1];"] {
        assert!(
            last.iter().any(|line| line.contains(text)),
            "{text}: {}",
            run.stdout
        );
    }
}

#[test]
fn a_standard_checker_is_named_when_it_would_accept() {
    let desk = Desk::new();
    desk.case("t/1", "", "1 2 3\n");
    desk.script("a", "echo 3 1 2");
    desk.judge("run t a").exits(1).says("--checker std::uncmp");
    desk.judge("run t a --checker std::uncmp").exits(0);
    desk.judge("run t a --checker std::ncmp")
        .exits(1)
        .says("--checker std::uncmp");
    desk.judge("run t a --checker std::uncmpp")
        .exits(2)
        .says("did you mean `uncmp`");
    desk.write("t/problem.toml", "checker = 'std::uncmp'");
    desk.judge("run t a").exits(0);
}

#[test]
fn every_screen_fits_80_columns() {
    let desk = Desk::workspace(1);
    let name = "a-name-that-is-far-too-long-for-one-cell";
    desk.c(&format!("problems/sum/solutions/accepted/{name}.c"), SUM);
    desk.write(
        "problems/sum/problem.toml",
        format!("title = '{}'", "Long Title ".repeat(9)),
    );
    for group in 1..=10 {
        desk.case(
            &format!("testdata/sum/subtask-{group}/{name}"),
            "1 1\n",
            "2\n",
        );
        desk.case(&format!("testdata/problem-{group}/1"), "1 1\n", "2\n");
        desk.c(&format!("class/{name}/problem-{group}.c"), SUM);
    }
    let mut commands = [
        "--help",
        "list",
        "list sum",
        "doctor",
        "check sum -v",
        "grade class",
    ]
    .map(String::from)
    .to_vec();
    commands.extend(["run", "submit", "compare --for 1ms"].map(|it| format!("{it} sum {name}")));
    commands.push("board sum".into());
    commands.extend(
        crate::manual::command_names(&desk)
            .iter()
            .map(|it| format!("{it} --help")),
    );
    for command in commands {
        let screen = Outcome::of(desk.command(&command).env("COLUMNS", "80")).exits(0);
        for line in screen.stdout.lines().chain(screen.stderr.lines()) {
            assert!(line.chars().count() <= 80, "{command}:\n{}", screen.stdout);
        }
    }
}
