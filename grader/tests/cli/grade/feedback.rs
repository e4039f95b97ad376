//! What a feedback page tells, and what it keeps secret.

use std::fs;

use crate::shipping::wrong_on;
use crate::support::{Desk, SUM};

#[test]
fn feedback_shows_samples_in_full_and_nothing_of_secret_cases() {
    let desk = Desk::new();
    let long = |word: &str| {
        (1..=300)
            .map(|n| format!("{word}-{n}\n"))
            .collect::<String>()
            + &word.repeat(100)
            + "\n"
    };
    desk.case(
        "echo/sample/1",
        format!("0 open\n{}", long("given")),
        long("wanted"),
    );
    desk.case("echo/sample/2", "1 plain\n", "plain\n");
    let write_secrets = |word: &str, code: u8| {
        desk.case(
            "echo/large/counter-example",
            format!("{code} {word}\n"),
            format!("{word}-answer\n"),
        );
        desk.case(
            "echo/secret/sample-like",
            format!("1 {word}\n"),
            format!("{word}-answer\n"),
        );
        desk.case(
            "echo/secret/tricky",
            format!("1 {word}\n"),
            format!("{word}\n"),
        );
    };
    write_secrets("swordfish", 173);
    let echo = r#"int code; char word[99]; scanf("%d %s", &code, word); puts(word); fprintf(stderr, "saw %s\n", word);
        for (int n = 1; !code && n <= 300; n++) printf("<i>printed-%d\n", n), fprintf(stderr, "logged-%d\n", n);
        if (code > 1) { memset(malloc(code << 16), 1, code << 16); return code; }"#;
    desk.c("class/ann/echo.c", echo);
    desk.write(
        "class/bob/echo.c",
        "#include \"../../echo/secret/tricky.in\"\nint main() { oops }",
    );
    let graded = desk.json("grade class echo --feedback pages").exits(0);
    graded.says("saw swordfish").says("code 173");

    let page = desk.read("pages/ann.html");
    let shown = [
        &long("given"),
        &long("wanted"),
        "printed-300\n",
        "logged-300\n",
        "saw open",
        "sample/2",
        "1 plain",
    ];
    shown
        .iter()
        .for_each(|text| assert!(page.contains(text), "no {text}"));
    assert!(
        ["1 × run-time error", "20/40", "40/100"]
            .iter()
            .all(|text| page.contains(text)),
        "{page}"
    );
    assert!(!page.contains("<i>printed") && !page.contains("bob"));
    assert!(
        desk.read("pages/bob.html")
            .contains("What the compiler said")
    );
    for page in ["pages/ann.html", "pages/bob.html"].map(|page| desk.read(page)) {
        let body = page.split("<body>").nth(1).unwrap();
        ["swordfish", "counter-example", "sample-like"]
            .iter()
            .for_each(|text| assert!(!body.contains(text), "{text}"));
    }
    // The samples now come from the cache, so any difference would be a secret case's data, exit code or usage.
    write_secrets("marlin", 94);
    desk.json("grade class echo --feedback pages")
        .exits(0)
        .says("saw marlin");
    assert_eq!(desk.read("pages/ann.html"), page);

    // A case that becomes a sample shows its output, although its files are the same.
    for end in ["in", "out"] {
        let [from, to] =
            ["secret/sample-like", "sample/3"].map(|name| desk.path(&format!("echo/{name}.{end}")));
        fs::rename(from, to).unwrap();
    }
    desk.judge("grade class echo --feedback pages").exits(0);
    assert!(desk.read("pages/ann.html").contains("saw marlin"));
}

#[test]
fn every_zero_is_explained_with_the_limits_that_applied() {
    let desk = Desk::with_sums(2);
    desk.c("class/wrong/sum.c", r#"puts("<0>");"#);
    desk.c("class/slow/sum.c", "for (volatile int i = 0;; i++);");
    desk.c("class/crash/sum.c", "abort();");
    desk.write("class/broken/sum.c", "int main() {\n\toops;\n}\n");
    desk.c("class/misnamed/sum.c.txt", SUM);
    desk.write("class/empty/sum.c", "");
    fs::create_dir(desk.path("class/absent")).unwrap();
    desk.judge("grade class sum -t 200ms -m 64M --feedback pages")
        .exits(0);
    for (person, texts) in [
        (
            "wrong",
            [
                "On 2 tests it did not print the expected",
                "puts(&#34;&#60;0&#62;",
            ],
        ),
        (
            "slow",
            ["longer than the limit of 200 ms", "a loop that never ends"],
        ),
        (
            "crash",
            ["On 2 tests it crashed", "File judged<dd><bdi>crash/sum.c"],
        ),
        ("broken", ["did not compile", "<li class=\"bad\">    oops;"]),
        ("misnamed", ["Name the file sum", "sum.c.txt"]),
        ("empty", ["has no code in it", "empty/sum.c"]),
        (
            "absent",
            ["No work of yours was found", "tell your teacher"],
        ),
    ] {
        let page = desk.read(&format!("pages/{person}.html"));
        let always = ["0 of 100 points", "200 ms of CPU time and 64 MiB of memory"];
        for text in texts.iter().chain(&always) {
            assert!(page.contains(text), "no {text:?} for {person}");
        }
        assert!(!page.contains("<script"));
    }
}

#[test]
fn a_zero_despite_passed_tests_is_explained_by_the_groups_rule() {
    let desk = Desk::new();
    desk.write("sum/problem.yaml", "name: Sum");
    for n in 1..=2 {
        desk.write(&format!("sum/data/secret/{n}.in"), format!("{n} {n}\n"));
        desk.write(&format!("sum/data/secret/{n}.ans"), format!("{}\n", 2 * n));
    }
    desk.c("class/ann/sum.c", &wrong_on(2));
    desk.judge("grade class sum -t 2s --feedback pages")
        .exits(0);
    let page = desk.read("pages/ann.html");
    for text in [
        "<small>· 0 of ",
        "passed 1 of 2 tests",
        "one failed test can cost all",
    ] {
        assert!(page.contains(text), "no {text:?} in {page}");
    }
}

#[test]
fn the_line_of_a_crash_is_marked_only_for_a_sample() {
    let desk = Desk::new();
    desk.case("sum/sample/1", "1\n", "1\n");
    desk.case("sum/secret/1", "2\n", "2\n");
    let source = "#include <assert.h>\n#include <stdio.h>\nint main() { int a = getchar();\n\
                  assert(a != '1');\nassert(a != '2');\n}\n";
    desk.write("class/ann/sum.c", source);
    desk.judge("grade class sum --html all.html --feedback pages")
        .exits(0);
    let marked = |page| desk.read(page).matches("<li class=\"bad\">assert").count();
    assert_eq!([marked("all.html"), marked("pages/ann.html")], [2, 1]);
}

#[test]
fn a_page_has_a_row_for_every_test_and_none_of_the_teachers_flags() {
    let desk = Desk::new();
    for case in ["sample/1", "2", "3", "4"] {
        desk.case(&format!("sum/{case}"), "1 2\n", "Yes\n");
    }
    desk.c("class/ann/sum.c", r#"puts("YES");"#);
    desk.write("class/bob/sum.c", "#include <conio.h>\n");
    desk.json("grade class sum --feedback pages")
        .says("--ignore-case")
        .says("--include")
        .never_says("shows no test");
    let [ann, bob] = ["pages/ann.html", "pages/bob.html"].map(|page| desk.read(page));
    assert!(
        ann.contains("other tests</th><td class=\"n\">0/75"),
        "{ann}"
    );
    assert!(ann.contains("only letter case differs") && !ann.contains("--ignore-case"));
    assert!(bob.contains("conio.h: No such file") && !bob.contains("--include"));
}
