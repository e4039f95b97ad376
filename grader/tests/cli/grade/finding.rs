//! Which work is found, and what is said of the rest.

use std::fs;
use std::process::Command;

use super::statuses;
use crate::isolation::place::places;
use crate::programs::cc;
use crate::shipping::wrong_on;
use crate::support::{Desk, Outcome, SUM, column};

#[test]
fn what_cannot_be_judged_is_named_for_what_it_is() {
    let desk = Desk::with_sums(1);
    let misnamed = [
        "a/sum.c.txt",
        "b/sum (1).c",
        "c/smu.c",
        "d/sum/main.c",
        "e/e/sum/sum.c",
        "f/main.c",
    ];
    let others = [
        "i/sum.c",
        "i/sum/sum.c",
        "j/sum.c",
        "j/Sum/sum.c",
        "m/other.c",
        "n/sum.c",
        "n/sum (1).c",
    ];
    misnamed
        .iter()
        .chain(&others)
        .for_each(|file| desk.c(&format!("class/{file}"), SUM));
    desk.c("class/i/sum.c", &wrong_on(2));
    desk.write("class/k/sum.c", "");
    desk.write("class/l/sum.c", "\u{feff} \r\n\t\r\n");
    desk.write("class/m/sum.in", "1 1\n");
    desk.write("class/loose.c", "");
    ["g", "h", "o", "p"]
        .iter()
        .for_each(|person| fs::create_dir(desk.path("class").join(person)).unwrap());
    cc(&desk, "-o class/g/sum class/n/sum.c");
    fs::copy(desk.path("class/g/sum"), desk.path("class/h/sum.c")).unwrap();
    Outcome::of(Command::new("mkfifo").arg(desk.path("class/p/sum.c"))).exits(0);

    let graded = desk.json("grade class sum").exits(0);
    let expected = "a misnamed,b misnamed,c misnamed,d misnamed,e misnamed,f misnamed,g misnamed,h misnamed,\
        i duplicate,j AC,k empty,l empty,m missing,n AC,o missing,p misnamed";
    assert_eq!(statuses(&graded).join(","), expected);
    let results = graded.results();
    for result in results
        .iter()
        .filter(|result| result.get("submission").is_some())
    {
        assert!(
            result["verdict"] == "SKIP" && result["score"] == 0.0 && result["max_score"] == 100.0,
            "{result}"
        );
    }
    let files = [
        "g/sum (an executable)",
        "h/sum.c (an executable)",
        "i/sum.c and i/sum/sum.c",
        "",
        "k/sum.c",
        "l/sum.c",
    ];
    for (message, file) in column(&results, "message")
        .iter()
        .zip(misnamed.iter().chain(&files).chain(&["m/other.c"]))
    {
        assert!(message.contains(file), "no {file} in {message}");
    }
    let graded = graded
        .says("warning: duplicate: j/sum.c and j/Sum/sum.c")
        .says("not n/sum (1).c");
    graded.says("not graded: class/loose.c");
}

#[test]
fn bad_usage_judges_nothing() {
    let desk = Desk::with_sums(1);
    desk.case("other/SUM/1", "", "");
    desk.c("class/ann/sum.c", SUM);
    desk.judge("grade nowhere sum")
        .exits(2)
        .says("no folder nowhere");
    desk.judge("grade class/ann sum")
        .exits(2)
        .says("no person's folder");
    desk.judge("grade class sum other/SUM")
        .exits(2)
        .says("two problems are named `sum`");
    desk.judge("grade class sum --feedback class/pages")
        .exits(2)
        .says("outside class");
    desk.judge("grade class sum --feedback sum/1.in").exits(2);
    assert!(!desk.cache().exists() && !desk.path("class/pages").exists());
}

#[test]
fn what_cannot_be_read_is_a_judge_error() {
    for place in places().filter(|place| !place.is_root()).take(1) {
        place.case("sum/1", "1 1\n", "2\n");
        ["ann/sum.c", "bob/sum.c", "cy/sum.c", "di/sum/sum.c"]
            .iter()
            .for_each(|file| place.c(&format!("class/{file}"), SUM));
        let closed = ["class/bob/sum.c", "class/cy", "class/di/sum"];
        let mut command = place.command("grade class sum --json -");
        closed.iter().for_each(|name| place.set_mode(name, 0));
        let graded = Outcome::of(&mut command);
        closed.iter().for_each(|name| place.set_mode(name, 0o700));
        assert_eq!(
            statuses(&graded.exits(3).says("Permission denied")),
            ["ann AC", "bob JE", "cy JE", "di JE"]
        );
    }
}

#[test]
fn folders_that_are_named_like_the_sources_are_the_problems() {
    let desk = Desk::new();
    desk.case("tests/sum/1", "1 2\n", "3\n");
    desk.case("tests/add/1", "2 2\n", "4\n");
    for file in ["ann/sum.c", "ann/add.c", "bob/sum.c"] {
        desk.c(&format!("class/{file}"), SUM);
    }
    let graded = desk.json("grade class tests/").exits(0);
    assert_eq!(
        statuses(&graded),
        ["ann AC", "ann AC", "bob missing", "bob AC"]
    );
    graded.says("note: the problems are add and sum");

    desk.c("class/cy/tests.c", SUM);
    let graded = desk.json("grade class tests/");
    assert_eq!(statuses(&graded), ["ann missing", "bob missing", "cy AC"]);
}
