//! Folders of tests as people get them.

use crate::support::{Desk, Outcome, column};

/// A desk whose folder `t` holds these files, each saying `x`, so that `cat` is right.
fn desk_with(files: &str) -> Desk {
    let desk = Desk::new();
    files
        .split(' ')
        .for_each(|file| desk.write(&format!("t/{file}"), "x\n"));
    desk
}

#[test]
fn published_layouts_need_no_renaming() {
    for (files, names) in [
        ("test/sample-1.in test/sample-1.out", "test/sample-1"),
        ("1.in 1.ans 10.in 10.ans 2.IN 2.OUT", "1 2 10"),
        ("input/input00.txt output/output00.txt", "00"),
        ("test_in/a.txt test_out/a.txt", "a"),
        (
            "in/01_ok.txt out/01_ok.txt in/01_ans.txt out/01_ans.txt",
            "01_ans 01_ok",
        ),
        ("I.1 O.1", "1"),
        (
            "add_input0.txt add_output0.txt 01.dat 01.ans in_max.txt out_max.txt",
            "01 add_0 max",
        ),
        (
            "t.in.1a t.out.1a t.dummy.in.1 t.dummy.out.1",
            "t.1a t.dummy.1",
        ),
        ("t.in1 t.ou1", "t.1"),
        ("in/abc1a.in out/abc1a.out", "abc1a"),
        ("01 01.a 02 02.A", "01 02"),
        ("a/deep/1.in a/deep/1.out b/1.in b/1.out", "a/deep/1 b/1"),
        ("样例.in 样例.out -x.in -x.out", "-x 样例"),
    ] {
        let cases = desk_with(files)
            .json("run t -- cat")
            .exits(0)
            .never_says("warning")
            .cases();
        assert_eq!(column(&cases, "name").join(" "), names);
    }
}

#[test]
fn litter_is_passed_over_in_silence() {
    let desk = desk_with(
        "1.in 1.out .DS_Store ._1.in __MACOSX/2.in 1.in~ Thumbs.db README.md sol.cpp .git/3.in",
    );
    desk.write("t/a.out", b"\x7fELF");
    judge_base::os::symlink("nowhere", desk.path("t/latest")).unwrap();
    assert_eq!(
        desk.json("run t -- cat")
            .exits(0)
            .never_says("warning")
            .cases()
            .len(),
        1
    );
}

#[test]
fn rival_files_are_named_unless_they_are_copies() {
    let desk = desk_with("1.in 1.out 1.ans");
    desk.judge("run t -- cat").exits(0);
    desk.write("t/1.ans", "y\n");
    desk.judge("run t -- cat")
        .exits(2)
        .says("t/1.ans and t/1.out differ")
        .says("remove or rename");
}

#[test]
fn a_missing_answer_stops_the_run_and_a_missing_input_warns() {
    desk_with("1.in 1.out 2.in")
        .judge("run t -- cat")
        .exits(2)
        .says("no answer for t/2.in");
    desk_with("01 01.a 02")
        .judge("run t -- cat")
        .exits(2)
        .says("no answer for t/02");
    desk_with("1.in 1.out 2.out")
        .judge("run t -- cat")
        .exits(0)
        .says("warning")
        .says("t/2.out");
    desk_with("README.md")
        .judge("run t -- cat")
        .exits(2)
        .says("no test cases in t");
}

#[test]
fn linked_tests_count() {
    let desk = desk_with("1.in 1.out");
    desk.case("elsewhere/1", "y\n", "y\n");
    judge_base::os::symlink("../elsewhere", desk.path("t/more")).unwrap();
    assert_eq!(
        column(&desk.json("run t -- cat").exits(0).cases(), "name"),
        ["1", "more/1"]
    );
}

#[test]
fn unused_files_that_look_like_test_data_are_named() {
    let desk = desk_with("1.in 1.out in_max.txt 7.txt notes.txt out.json gen2.py");
    desk.judge("run t -- cat")
        .exits(0)
        .says("partner: t/7.txt and t/in_max.txt\n");
    desk_with("1.foo.in.gz")
        .judge("run t -- cat")
        .exits(2)
        .says("which has t/1.foo.in.gz");
}

#[test]
fn inputs_without_answers_leave_the_other_cases_usable() {
    let desk = desk_with("1.in 1.out 2.in 3.in 3.out");
    desk.judge("run t -- cat")
        .exits(2)
        .says("--skip-unanswered");
    desk.judge("run t --case 2 -- cat")
        .exits(2)
        .says("no answer for t/2.in");
    desk.judge("run t --case 1 -- cat")
        .exits(0)
        .never_says("warning");
    desk.judge("list t").exits(0).says("no answer");
    let run = desk
        .json("run t --skip-unanswered -- cat")
        .exits(0)
        .says("skipped 1 input with no answer: t/2.in");
    assert_eq!(column(&run.cases(), "name"), ["1", "3"]);
    assert_eq!(run.results()[0]["score"], 100.0);
    desk.write("judge.toml", "");
    desk.script("same", "cat");
    desk.judge("submit t same --skip-unanswered").exits(0);
    desk_with("1.in")
        .judge("run t --skip-unanswered -- cat")
        .exits(2)
        .says("no input of t has an answer");
}

#[test]
fn a_named_pipe_is_reported_and_never_opened() {
    for (name, exit) in [
        ("t/problem.toml", 2),
        ("t/config.yaml", 2),
        ("t/problem.xml", 2),
        ("judge.toml", 2),
        ("t/2.in", 0),
    ] {
        let desk = desk_with("1.in 1.out");
        Outcome::of(std::process::Command::new("mkfifo").arg(desk.path(name))).exits(0);
        desk.judge("run t -- cat")
            .exits(exit)
            .says(name)
            .says("a regular file");
    }
}

#[test]
fn compressed_tests_are_named_and_never_judged() {
    let desk =
        desk_with("1.in 1.out 1.in.gz 2.in.gz 2.out.gz 3.in.XZ more.tar.gz statement.pdf.gz");
    for (archive, file) in [("t/large.zip", "4.in"), ("t/sources.zip", "a.cpp")] {
        let mut zip = zip::ZipWriter::new(std::fs::File::create(desk.path(archive)).unwrap());
        zip.start_file(file, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.finish().unwrap();
    }
    let run = desk
        .json("run t -- cat")
        .exits(0)
        .says("unpack them first: t/2.in.gz, t/2.out.gz, t/3.in.XZ, t/large.zip")
        .says("t/more.tar.gz")
        .never_says("sources.zip")
        .never_says("statement");
    assert_eq!(column(&run.cases(), "name"), ["1"]);
    desk_with("1.in.gz 1.out.gz")
        .judge("run t -- cat")
        .exits(2)
        .says("t/1.in.gz")
        .says("unpack them first");
    // Here the compressed files are the data itself.
    desk_with("in/1.gz out/1.gz")
        .json("run t -- cat")
        .gets("AC");
}

#[test]
fn a_test_that_is_a_broken_link_is_explained() {
    let desk = desk_with("1.in 1.out 2.out");
    judge_base::os::symlink("nowhere", desk.path("t/2.in")).unwrap();
    desk.judge("run t -- cat")
        .exits(2)
        .says("t/2.in is a link to nowhere")
        .says("No such file")
        .says("mend the link");
}
