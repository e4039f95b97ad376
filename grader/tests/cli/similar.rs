//! `judge similar` finds disguised copies, and does not take common code for one.

use serde_json::{Value, json};

use crate::browser::Browser;
use crate::programs::eventually;
use crate::support::Desk;

/// Returns a function that differs from those of other seeds in its structure, not only its names.
fn function(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut pick = |choices: &[&'static str]| random.choice(choices).unwrap().to_owned();
    let mut body = String::new();
    for _ in 0..6 {
        let [a, b, c] = [(); 3].map(|()| pick(&["left", "right", "total", "2", "7", "(left / 3)"]));
        let [x, y] = [(); 2].map(|()| pick(&["+", "-", "*", "^", "|", "&", "%"]));
        let start = pick(&[
            "total =",
            "left +=",
            "if (left) right =",
            "while (total) total -=",
        ]);
        body += &format!("    {start} {a} {x} {b} {y} {c};\n");
    }
    format!("int step{seed}(int left, int right) {{\n    int total = 0;\n{body}}}\n")
}

fn program(seed: u64) -> String {
    (0..3).map(|part| function(seed * 10 + part)).collect()
}

/// Returns `program(seed)` renamed, reformatted, commented and reordered.
fn disguised(seed: u64) -> String {
    let reversed: String = (0..3).rev().map(|it| function(seed * 10 + it)).collect();
    let renamed = reversed.replace("left", "p").replace("right", "größe");
    let renamed = renamed.replace("total", "acc").replace("step", "go");
    renamed
        .replace(";\n", " /* mine */ ;")
        .replace('{', "\r\n{ // new\r\n")
}

fn class_of(people: u64, boilerplate: &str) -> Desk {
    let desk = Desk::new();
    for person in 0..people {
        let source = format!("{boilerplate}{}", program(person));
        desk.write(&format!("class/p{person}/maze.c"), source);
    }
    desk
}

fn pairs(desk: &Desk, arguments: &str) -> Vec<Value> {
    let report = desk.json(&format!("similar {arguments}")).exits(0).report();
    report["pairs"].as_array().unwrap().clone()
}

/// Returns the pairs above a similarity, as in `maze ann bob`.
fn above(pairs: &[Value], least: f64) -> Vec<String> {
    let close = pairs
        .iter()
        .filter(|it| it["similarity"].as_f64().unwrap() > least);
    let words = |pair: &Value| ["problem", "first", "second"].map(|it| pair[it].to_string());
    close
        .map(|it| words(it).join(" ").replace('"', ""))
        .collect()
}

#[test]
fn a_disguised_copy_comes_first_in_a_class_of_any_size() {
    // The last size is past that at which every pair is compared.
    for people in [1, 2, 4, 30, 200] {
        let desk = class_of(people, "");
        desk.write("class/zoe/maze.c", disguised(0));
        let pairs = pairs(&desk, "class");
        assert_eq!(above(&pairs, 0.5), ["maze p0 zoe"], "{people}");
        assert_eq!(pairs[0]["similarity"], 1.0);
        assert!(pairs.is_sorted_by(|a, b| a["similarity"].as_f64() >= b["similarity"].as_f64()));
    }
}

#[test]
fn a_ring_is_one_cluster_even_if_it_is_most_of_the_class() {
    let desk = class_of(2, "");
    desk.write("class/xia/maze.c", program(0));
    desk.write("class/yan/maze.c", disguised(0));
    desk.write("class/zoe/maze.c", disguised(0) + "int unused = 4;");
    let report = desk.json("similar class").exits(0).report();
    assert_eq!(above(report["pairs"].as_array().unwrap(), 0.9).len(), 6);
    let clusters = json!([{"problem": "maze", "people": ["p0", "xia", "yan", "zoe"]}]);
    assert_eq!(report["evidence"]["clusters"], clusters);
}

#[test]
fn a_large_ring_does_not_crowd_out_another_pair() {
    let desk = class_of(60, "");
    (0..40).for_each(|it| desk.write(&format!("class/ring{it}/maze.c"), program(0)));
    desk.write("class/zoe/maze.c", disguised(1) + &function(999));
    let screen = desk.judge("similar class").exits(0);
    screen.says("zoe").says("and 33 more (maze)");
}

#[test]
fn handed_out_code_does_not_count() {
    let starter = program(97) + &program(98) + &program(99);
    let desk = class_of(2, &starter);
    assert_eq!(above(&pairs(&desk, "class"), 0.7), ["maze p0 p1"]);
    desk.write("given/src/start.c", &starter);
    desk.write("class/idle/maze.c", &starter);
    for template in ["given", "given/src/start.c"] {
        let arguments = format!("class --template {template}");
        assert_eq!(above(&pairs(&desk, &arguments), 0.3), [""; 0]);
        let screen = desk.judge(&format!("similar {arguments}"));
        screen.says("idle (only handed-out code for maze)");
    }
    desk.write("task.txt", "Solve it.");
    for (template, error) in [
        ("gone", "there is no template"),
        ("task.txt", "holds no source"),
    ] {
        desk.judge(&format!("similar class --template {template}"))
            .exits(2)
            .says(error);
    }
}

#[test]
fn what_the_whole_class_has_counts_for_little() {
    let starter = program(97) + &program(98) + &program(99);
    for people in [4, 20] {
        let desk = class_of(people, &starter);
        desk.write("class/zoe/maze.c", starter.clone() + &disguised(1));
        assert_eq!(above(&pairs(&desk, "class"), 0.5), ["maze p1 zoe"]);
    }
}

#[test]
fn tiny_programs_rank_below_a_copy_and_are_marked() {
    let desk = class_of(1, "");
    desk.write("class/zoe/maze.c", disguised(0) + &function(999));
    for person in ["ann", "bob"] {
        let source = "a, b = map(int, input().split())\nprint(a + b)\n";
        desk.write(&format!("class/{person}/maze.py"), source);
    }
    let pairs = pairs(&desk, "class");
    assert_eq!(above(&pairs, 0.0), ["maze p0 zoe", "maze ann bob"]);
    assert_eq!(pairs[0]["little_code"], Value::Null);
    assert_eq!(pairs[1]["little_code"], true);
    desk.judge("similar class")
        .says("alike by chance")
        .says("not a verdict");
}

#[test]
fn problems_come_from_names_paths_the_workspace_or_stems() {
    let desk = class_of(3, "");
    for (person, seed) in [(0, 50), (1, 51), (2, 51)] {
        desk.write(&format!("class/p{person}/walk.c"), program(seed));
    }
    desk.write("tests/walk/1.in", "an input with no answer");
    for arguments in ["class", "class walk", "class maze tests/walk/"] {
        assert_eq!(above(&pairs(&desk, arguments), 0.5), ["walk p1 p2"]);
    }
    desk.judge("similar class tests/wlak")
        .exits(2)
        .says("no problem");
    desk.judge("new other").exits(0);
    assert_eq!(above(&pairs(&desk, "class"), 0.5), ["walk p1 p2"]);
    desk.judge("new maze").exits(0);
    let outcome = desk.json("similar class").says("p0/walk.c");
    assert_eq!(outcome.report()["evidence"]["compared"], json!({"maze": 3}));
}

#[test]
fn every_person_and_file_is_compared_or_named() {
    let desk = class_of(3, "");
    desk.write("class/zoe/final version.c", disguised(2));
    desk.write("class/doc/maze.pdf", "%PDF");
    desk.write("class/big/maze.c", "1,".repeat(1 << 20));
    desk.write("class/p0/scratch.c", program(70));
    for arguments in ["class", "class maze"] {
        assert_eq!(above(&pairs(&desk, arguments), 0.5), ["maze p2 zoe"]);
    }
    desk.judge("similar class maze")
        .says("compared as maze: zoe/final version.c")
        .says("doc (no source for maze)")
        .says("big/maze.c (larger than 1 MiB)")
        .says("p0/scratch.c (part of no problem");
}

#[test]
fn code_that_was_moved_to_modules_is_found() {
    let desk = class_of(2, "");
    desk.write(
        "class/zoe/maze.c",
        "#include \"lib/a.h\"\n#include \"../p1/b.h\"",
    );
    desk.write("class/zoe/lib/a.h", function(0));
    desk.write("class/zoe/lib/a.c", function(1) + &function(2));
    desk.write("class/p1/b.h", program(1));
    let pairs = pairs(&desk, "class maze");
    assert_eq!(above(&pairs, 0.3), ["maze p0 zoe"]);
    assert_eq!(pairs[0]["similarity"], 1.0);
}

#[test]
fn a_language_of_judge_toml_uses_its_own_comments() {
    let desk = Desk::new();
    let language = "[languages.odd]\nextensions = ['odd']\nrun = 'odd {main}'\ncomments = '@.*'";
    desk.write("judge.toml", language);
    desk.write("class/ann/a.odd", program(0));
    desk.write(
        "class/bob/a.odd",
        program(0).replace('\n', " @ it's mine\n"),
    );
    assert_eq!(pairs(&desk, "class")[0]["similarity"], 1.0);
}

fn class_with_markup() -> Desk {
    let desk = class_of(3, "");
    let source = disguised(0) + "// </ol><script>alert(1)</script>";
    desk.write("class/<img src=x>/maze.c", source);
    desk.judge("similar class --json a.json --html a.html")
        .exits(0);
    desk
}

#[test]
fn the_page_is_drawn_again_from_the_report_and_holds_code_as_text() {
    let desk = class_with_markup();
    desk.judge("report a.json --html b.html")
        .exits(0)
        .says("100%");
    let page = desk.read("a.html");
    assert_eq!(page, desk.read("b.html"));
    assert!(page.contains("not a verdict") && page.contains("alert(1)"));
    assert!(!page.contains("<script>alert") && !page.contains("<img"));
    desk.write(
        "a.json",
        desk.read("a.json").replace("\"end\": ", "\"end\": 9999"),
    );
    desk.judge("report a.json --html b.html").exits(0);
}

#[test]
#[ignore = "needs chromium"]
fn the_page_fits_a_phone_and_a_passage_leads_to_its_twin() {
    let desk = class_with_markup();
    let mut browser = Browser::open(&desk, &format!("file://{}", desk.path("a.html").display()));
    let phone = json!({"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": false});
    browser.ask("Emulation.setDeviceMetricsOverride", phone);
    eventually("the page", || {
        browser.value_of("!!document.getElementById('p1-1-0')") == true
    });
    assert_eq!(
        browser.value_of("document.documentElement.scrollWidth <= 390"),
        true
    );
    browser.value_of("document.getElementById('p1-0-0').click()");
    eventually("the twin", || {
        browser.value_of("document.querySelector(':target')?.id") == "p1-1-0"
    });
}

#[test]
fn nothing_is_said_that_the_command_has_made_untrue() {
    let desk = Desk::new();
    for file in ["A_1/sum.c", "A_1/add.c", "B_2/sum (1).c", "B_2/add.c"] {
        let file = file.replace('/', "_assignsubmission_file/");
        desk.write(&format!("c/{file}"), crate::support::SUM.repeat(2));
    }
    desk.judge("similar c sum add")
        .says("compared as sum: B/sum (1).c")
        .never_says("passed over")
        .says("--html PATH");
    desk.judge("similar c sum add --html x.html")
        .exits(0)
        .never_says("--html PATH");
}
