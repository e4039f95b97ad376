//! `judge new` and `judge gen`.

use std::fs;

use judge_base::os::FileStamp;

use crate::support::{Desk, Outcome, repository};

const SETTINGS: &str = "problems/add/problem.toml";

fn add_line(desk: &Desk, line: &str) {
    desk.write(SETTINGS, format!("{}{line}\n", desk.read(SETTINGS)));
}

#[test]
fn a_new_problem_passes_the_gate_at_once() {
    let desk = Desk::scaffolded();
    assert!(desk.path("judge.toml").is_file());
    desk.json("check")
        .exits(0)
        .gets("AC WA")
        .never_says("warning");
    desk.judge("gen --check")
        .exits(0)
        .says("5 generated cases; up to date");
    desk.judge("stress add overflow --seed 1000 --for 10m")
        .exits(1)
        .never_says("cut short");
}

#[test]
fn new_keeps_what_is_there() {
    let desk = Desk::new();
    desk.write("judge.toml", "problems = \"tasks\"\n");
    desk.judge("new add")
        .exits(0)
        .says("tasks/add/problem.toml");
    assert_eq!(desk.read("judge.toml"), "problems = \"tasks\"\n");
    desk.write("tasks/add/statement.md", "mine");
    desk.judge("new add").exits(2).says("exists already");
    desk.judge("new ../add").exits(2);
    assert_eq!(desk.read("tasks/add/statement.md"), "mine");
}

#[test]
fn the_repositorys_data_is_what_its_generators_make() {
    let desk = Desk::new();
    Outcome::of(desk.command("gen --check").current_dir(repository()))
        .exits(0)
        .says("walk: 30 generated cases; up to date");
}

#[test]
fn check_names_stale_files_and_gen_replaces_only_those() {
    let desk = Desk::scaffolded();
    let (stale, fresh) = ("testdata/add/sample/1.out", "testdata/add/sample/1.in");
    let (right, stamp) = (desk.read(stale), |name| {
        FileStamp::of(&desk.path(name).metadata().unwrap())
    });
    desk.write(stale, "0\n");
    fs::remove_file(desk.path("testdata/add/secret/one-number.in")).unwrap();
    desk.judge("gen --check")
        .exits(1)
        .says(stale)
        .says("one-number.in")
        .never_says(fresh);
    assert_eq!(desk.read(stale), "0\n");

    let before = [stale, fresh].map(stamp);
    desk.judge("gen -j 3").exits(0).says("2 files written");
    assert_eq!(desk.read(stale), right);
    assert!(
        stamp(stale) != before[0] && stamp(fresh) == before[1],
        "a stale file is replaced by a rename"
    );
    desk.judge("gen --check").exits(0);
}

#[test]
fn a_checkout_with_crlf_is_up_to_date() {
    let desk = Desk::scaffolded();
    for name in
        ["sample/1.in", "sample/1.out", ".generated"].map(|name| format!("testdata/add/{name}"))
    {
        desk.write(&name, desk.read(&name).replace('\n', "\r\n"));
    }
    desk.judge("gen --check").exits(0);
}

#[test]
fn cases_made_by_hand_are_validated_and_answered_but_never_changed() {
    let desk = Desk::scaffolded();
    desk.case("testdata/add/secret/mine", "2\n1 2\n", "as I wrote it\n");
    desk.write("testdata/add/secret/unanswered.in", "2\n20 22\n");
    desk.judge("gen").exits(0).says("2 of your own");
    assert_eq!(desk.read("testdata/add/secret/mine.out"), "as I wrote it\n");
    assert_eq!(desk.read("testdata/add/secret/unanswered.out"), "42\n");

    add_line(&desk, r#""secret/mine" = "4 9 77""#);
    desk.judge("gen")
        .exits(2)
        .says("mine.in")
        .says("did not generate");
    assert_eq!(desk.read("testdata/add/secret/mine.in"), "2\n1 2\n");

    desk.case("testdata/add/secret/bad", "2\n1  2\n", "3\n");
    desk.judge("gen --check")
        .exits(1)
        .says("secret/bad is invalid: expected a number");
}

#[test]
fn a_case_goes_with_its_line_unless_it_was_edited() {
    let desk = Desk::scaffolded();
    let kept: Vec<String> = desk
        .read(SETTINGS)
        .lines()
        .filter(|line| !line.contains("-number"))
        .map(|line| format!("{line}\n"))
        .collect();
    desk.write(SETTINGS, kept.concat());
    desk.case("testdata/add/secret/one-number", "1\n7\n", "7\n");
    desk.judge("gen --check").exits(1).says("small-numbers.in");
    desk.judge("gen").exits(0).says("2 removed");
    assert!(!desk.path("testdata/add/secret/small-numbers.out").exists());
    assert_eq!(desk.read("testdata/add/secret/one-number.in"), "1\n7\n");
}

#[test]
fn duplicates_fail_the_check() {
    let desk = Desk::scaffolded();
    add_line(&desk, r#""secret/again" = "3 9 1""#);
    desk.judge("gen").exits(0).says("warning");
    desk.judge("gen --check")
        .exits(1)
        .says("secret/again has the same input as sample/1");
}

#[test]
fn nothing_is_written_when_anything_goes_wrong() {
    for (line, code, message) in [
        (
            r#""secret/z" = "10001 9 1""#,
            2,
            "secret/z is invalid: expected n from 1 to 10000",
        ),
        (
            r#""secret/z" = "3""#,
            3,
            "the generator failed: exited with code 1; it said: usage",
        ),
        (r#""../z" = "3 9 1""#, 2, "problem.toml:"),
        (r#""other/z" = "3 9 1""#, 2, "in no group"),
    ] {
        let desk = Desk::scaffolded();
        add_line(&desk, r#""secret/good" = "3 9 2""#);
        add_line(&desk, line);
        desk.judge("gen").exits(code).says(message);
        assert!(!desk.path("testdata/add/secret/good.in").exists());
    }
}

#[test]
fn a_line_may_name_another_generator_which_is_sandboxed() {
    let desk = Desk::scaffolded();
    let answer = desk.path("testdata/add/sample/1.out");
    desk.script(
        "problems/add/fixed.sh",
        &format!(
            "test -e {} && exit 1\nprintf '1\\n%s\\n' \"$1\"",
            answer.display()
        ),
    );
    add_line(&desk, r#""secret/fixed" = "fixed.sh 5""#);
    desk.judge("gen --sandbox none").exits(3);
    if desk.judge("doctor").stdout.starts_with("sandbox: full") {
        desk.judge("gen").exits(0);
        assert_eq!(desk.read("testdata/add/secret/fixed.out"), "5\n");
    }
}

#[test]
fn check_warns_of_a_wrong_solution_that_one_case_catches() {
    let desk = Desk::scaffolded();
    desk.write(
        SETTINGS,
        desk.read(SETTINGS)
            .replace("\"20 1000000000 4\"", "\"20 100 4\""),
    );
    desk.judge("gen").exits(0);
    desk.judge("check")
        .exits(0)
        .says("overflow.c is caught by only one case, secret/many-large");
}

#[test]
fn the_gate_warns_until_changed_generators_have_run() {
    let desk = Desk::scaffolded();
    let generator = "problems/add/generator.c";
    let changes: [&dyn Fn(); 2] = [
        &|| desk.write(generator, desk.read(generator) + "// changed\n"),
        &|| add_line(&desk, "\"secret/added\" = \"77 50 6\""),
    ];
    for change in changes {
        change();
        desk.judge("check").exits(0).says("run `judge gen`");
        desk.judge("gen").exits(0);
        desk.judge("check").exits(0).never_says("warning");
    }
    let record = "testdata/add/.generated";
    desk.write(record, desk.read(record).split_once('\n').unwrap().1);
    desk.judge("check").exits(0).never_says("warning");
    desk.judge("gen --check")
        .exits(0)
        .says("6 generated cases; up to date");
}

#[test]
fn an_edited_input_is_not_overwritten() {
    let desk = Desk::scaffolded();
    desk.write("testdata/add/sample/1.in", "2\n1 2\n");
    desk.judge("gen")
        .exits(2)
        .says("sample/1.in")
        .never_says("1.out");
    assert_eq!(desk.read("testdata/add/sample/1.in"), "2\n1 2\n");
    desk.remove("testdata/add/sample/1.in");
    desk.judge("gen")
        .exits(0)
        .says("wrote testdata/add/sample/1.in");
}

#[test]
fn an_unseeded_generator_and_a_silent_reference_are_pointed_out() {
    let desk = Desk::scaffolded();
    desk.script(
        "problems/add/clock.sh",
        "echo 1; echo $((1$(date +%N) / 2))",
    );
    add_line(&desk, r#""secret/clock" = "clock.sh""#);
    desk.judge("gen").exits(0).never_says("warning");
    desk.judge("gen --check")
        .exits(1)
        .says("made another input for secret/clock;");
    desk.c("problems/add/solutions/accepted/sum.c", "");
    desk.judge("gen")
        .exits(0)
        .says("the reference printed nothing for sample/1,");
}

#[test]
fn an_answer_that_the_reference_wrote_follows_it_until_it_is_edited() {
    let desk = Desk::new();
    desk.write("p/problem.toml", "reference = '../model.c'");
    desk.write("p/input1.txt", "1\n");
    desk.write("p/2.in", "2\n");
    desk.case("p/3", "3\n", "mine\n");
    let model = |factor: u32| {
        let body = format!(r#"int n; scanf("%d", &n); printf("%d\n", {factor} * n);"#);
        desk.c("model.c", &body);
    };
    let answers = || ["p/1.out", "p/2.out", "p/3.out"].map(|file| desk.read(file));
    model(2);
    desk.judge("gen p").exits(0).never_says("warning");
    desk.judge("gen p --check").exits(0);
    desk.write("p/2.out", "edited\n");
    model(3);
    desk.judge("gen p --check").exits(1).says("1.out");
    desk.judge("gen p").exits(0).says("other answers for 1");
    assert_eq!(answers(), ["3\n", "edited\n", "mine\n"]);
    desk.write("p/input1.txt", "5\n");
    desk.judge("gen p").exits(0);
    assert_eq!(answers(), ["15\n", "edited\n", "mine\n"]);
    std::fs::rename(desk.path("p/1.out"), desk.path("p/output1.txt")).unwrap();
    model(4);
    desk.judge("gen p").exits(0).says("other answers for 1");
    assert_eq!(desk.read("p/output1.txt"), "20\n");
}

#[test]
fn a_mistyped_range_is_no_file_name() {
    let desk = Desk::scaffolded();
    add_line(&desk, r#""secret/r-{1-3}" = "3 9 {n}""#);
    desk.judge("gen")
        .exits(2)
        .says("needs a range such as {1..3}");
}

#[test]
fn an_added_case_joins_a_group_and_no_generated_series() {
    let desk = Desk::scaffolded();
    add_line(&desk, r#""secret/r-{1..2}" = "3 9 1{n}""#);
    desk.judge("gen").exits(0);
    desk.piped("add add", "1\n7\n")
        .exits(0)
        .says("secret/own-1");
    desk.piped("add add --name other/x", "1\n8\n")
        .exits(2)
        .says("is in no group");
    desk.judge("check").exits(0);
}
