//! Comparison, from the files on disk to the report.

use serde_json::Value;

use crate::programs::{cc, message, with_extra_memory};
use crate::support::{Desk, Outcome, SUM, column};

const ECHO: &str = "static char block[1 << 16]; for (long n; (n = read(0, block, sizeof block)) > 0;) write(1, block, n);";

/// Cases in the folder `t`, and `echo.exe`, which with `--raw` prints each input byte for byte.
fn desk_with<A: AsRef<[u8]>, B: AsRef<[u8]>>(pairs: &[(A, B)]) -> Desk {
    let desk = Desk::new();
    for (index, (output, answer)) in pairs.iter().enumerate() {
        desk.case(&format!("t/{}", index + 1), output, answer);
    }
    desk.c("echo.c", ECHO);
    cc(&desk, "-o echo.exe echo.c");
    desk
}

fn echo(desk: &Desk, flags: &str) -> Outcome {
    desk.json(&format!("run t echo.exe --raw {flags}"))
}

/// Checks the verdict of each case, and returns the cases.
#[track_caller]
fn each_gets(outcome: &Outcome, verdicts: &str) -> Vec<Value> {
    assert_eq!(
        column(&outcome.cases(), "verdict").join(" "),
        verdicts,
        "{}",
        outcome.stdout
    );
    outcome.cases()
}

#[track_caller]
fn assert_says(case: &Value, words: &str) {
    assert!(message(case).contains(words), "no {words:?} in {case}");
}

#[test]
fn line_ends_matter_only_to_exact() {
    let desk = desk_with(&[
        ("3\r\n", "3\n"),
        ("3", "3\n"),
        ("3 \n", "3\n"),
        ("3\n", "3\n"),
    ]);
    each_gets(&echo(&desk, ""), "AC AC AC AC");
    each_gets(&echo(&desk, "--compare lines"), "AC AC AC AC");
    let cases = each_gets(&echo(&desk, "--compare exact"), "WA WA WA AC");
    let bytes = [
        "byte 0x0d instead of 0x0a",
        "byte 0x0a is missing",
        "byte 0x20 instead of 0x0a",
    ];
    for (case, byte) in cases.iter().zip(bytes) {
        assert_says(case, "line 1, column 2");
        assert_says(case, byte);
    }
}

#[test]
fn line_breaks_matter_to_lines_but_not_to_tokens() {
    let desk = desk_with(&[("1\n2\n", "1 2\n")]);
    echo(&desk, "--compare tokens").gets("AC").exits(0);
    echo(&desk, "--compare lines")
        .gets("WA")
        .exits(1)
        .says("only white space differs");
}

#[test]
fn letter_case_matters_and_is_pointed_out() {
    let cases = each_gets(
        &echo(&desk_with(&[("yes\n", "YES\n"), ("no\n", "YES\n")]), ""),
        "WA WA",
    );
    assert_says(&cases[0], "only letter case differs");
    assert!(!message(&cases[1]).contains("letter case"));
}

#[test]
fn a_tolerance_admits_only_finite_numbers() {
    let wrong = ["nan", "inf", "1e999", "1.0x", "0x1p0", "1.00001"].map(|output| (output, "1.0"));
    let infinite = ["1e999", "1e308", "-inf", "nan"].map(|output| (output, "inf"));
    let right = [("inf", "inf"), ("1.0000005", "1.0"), ("1e0", "1.0")];
    let outcome = echo(
        &desk_with(&[&wrong[..], &infinite, &right].concat()),
        "--tolerance 1e-6",
    );
    each_gets(&outcome, "WA WA WA WA WA WA WA WA WA WA AC AC AC");
}

#[test]
fn integers_in_the_answer_are_exact() {
    let desk = desk_with(&[
        ("1000000001", "1000000000"),
        ("1000000001", "1000000000.0"),
        ("5.00", "5"),
    ]);
    let cases = each_gets(&echo(&desk, "--tolerance 1e-6"), "WA AC AC");
    assert_says(&cases[0], "integers in the answer are exact");
}

#[test]
fn hostile_bytes_are_shown_escaped() {
    let outputs: [&[u8]; 4] = [
        b"3\0\n",
        b"3\xff\xfe\n",
        b"\x1b[2J\x1b]0;title\x073\n",
        "3\u{9b}\u{202e}\n".as_bytes(),
    ];
    let desk = desk_with(&outputs.map(|output| (output, "3\n")));
    let is_safe =
        |text: &str| !text.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}');
    for number in 1..=outputs.len() {
        let outcome = echo(&desk, &format!("--case {number}"));
        let case = &each_gets(&outcome, "WA")[0];
        assert!(
            message(case).contains('\\') && is_safe(message(case)),
            "{case}"
        );
        assert!(
            is_safe(&outcome.stdout) && is_safe(&outcome.stderr),
            "{outcome:?}"
        );
    }
}

#[track_caller]
fn assert_one_screen(desk: &Desk, place: &str) {
    let (outcome, extra) = with_extra_memory(desk, "run t echo.exe -t 20s");
    let outcome = outcome.exits(1).says(place).says("…");
    let lines: Vec<&str> = outcome.stdout.lines().collect();
    assert!(
        lines.len() <= 50 && lines.iter().all(|line| line.chars().count() < 200),
        "{}",
        outcome.stdout
    );
    assert!(extra < 5.0, "{extra} MiB");
}

#[test]
fn a_million_wrong_lines_take_one_screen() {
    let [output, answer] =
        ["1 2\n", "1 3\n"].map(|line| format!("same\n{}", line.repeat(1_000_000)));
    assert_one_screen(&desk_with(&[(output, answer)]), "line 2, column 3");
}

#[test]
fn a_huge_line_that_is_wrong_at_its_end_takes_one_screen() {
    let start = "123456789 ".repeat(5_000_000);
    assert_one_screen(
        &desk_with(&[(format!("{start}1\n"), format!("{start}2\n"))]),
        "line 1, column 50000001",
    );
}

/// The ways in which editors save "1 2\né\n".
fn savings() -> Vec<Vec<u8>> {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        "\u{feff}1 2\r\né\r\n"
            .encode_utf16()
            .flat_map(bytes)
            .collect()
    };
    let utf8 = [
        "1 2\r\né\r\n",
        "\u{feff}1 2\né\n",
        "1 2\né",
        "\u{feff}1 2\r\né",
    ]
    .map(Vec::from);
    [
        utf8.to_vec(),
        vec![utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)],
    ]
    .concat()
}

#[test]
fn test_files_count_as_if_saved_cleanly_unless_raw() {
    let clean = Vec::from("1 2\né\n");
    let both_ways = |saved: Vec<u8>| [(saved.clone(), clean.clone()), (clean.clone(), saved)];
    let desk = desk_with(
        &savings()
            .into_iter()
            .flat_map(both_ways)
            .collect::<Vec<_>>(),
    );
    desk.c("file.c", &format!(r#"freopen("t.in", "r", stdin); {ECHO}"#));
    desk.json("run t echo.exe file.c --compare exact")
        .gets("AC AC");
    each_gets(&echo(&desk, "--compare exact"), &["WA"; 12].join(" "));
}

#[test]
fn raw_keeps_every_byte_of_the_input() {
    let desk = desk_with(
        &savings()
            .into_iter()
            .map(|saved| (saved.clone(), saved))
            .collect::<Vec<_>>(),
    );
    each_gets(&echo(&desk, "--compare exact"), "AC AC AC AC AC AC");
}

#[test]
fn missing_data_is_never_a_pass() {
    let desk = Desk::with_sums(2);
    desk.c("a.c", SUM);
    desk.judge("run sum a.c --case 'big*'")
        .exits(2)
        .says("big*");
    desk.write("empty/notes.md", "");
    desk.judge("run empty a.c")
        .exits(2)
        .says("no test cases in empty");
    desk.write("sum/3.in", "3 3\n");
    desk.judge("run sum a.c").exits(2).says("3.in");
}

#[test]
fn an_empty_answer_is_compared() {
    each_gets(
        &echo(
            &desk_with(&[("", ""), ("\n", ""), ("0\n", ""), ("", "0\n")]),
            "",
        ),
        "AC AC WA WA",
    );
}

#[test]
fn cases_come_in_natural_order_and_the_first_failure_decides() {
    let desk = Desk::new();
    desk.case("sum/10", "no numbers\n", "0\n");
    desk.case("sum/2", "1 1\n", "3\n");
    desk.case("sum/1", "1 1\n", "2\n");
    desk.c("a.c", SUM);
    let cases = each_gets(&desk.json("run sum a.c -j 3").gets("WA"), "AC WA RE");
    assert_eq!(column(&cases, "name"), ["1", "2", "10"]);
}

#[test]
fn a_near_miss_names_the_switch_that_accepts_it() {
    for (answer, output, switch, flags) in [
        ("YES", "Yes", "--ignore-case", "--ignore-case"),
        ("0.333333", "0.33333333", "--tolerance", "--tolerance 1e-6"),
    ] {
        let desk = Desk::new();
        desk.case("tests/1", "\n", answer);
        desk.c("a.c", &format!("puts({output:?});"));
        desk.json("run tests a.c").gets("WA").says(switch);
        desk.json(&format!("run tests a.c {flags}")).gets("AC");
    }
}

#[test]
fn ignore_case_in_a_settings_file_outlasts_another_comparison() {
    let desk = Desk::new();
    desk.case("testdata/say/1", "\n", "YES\n");
    desk.c("a.c", r#"puts("yes");"#);
    desk.write("judge.toml", "ignore_case = true");
    desk.json("run say a.c --compare lines").gets("AC");
    desk.write("problems/say/problem.toml", "ignore_case = false");
    desk.json("run say a.c").gets("WA");
    desk.judge("run say a.c --ignore-case --checker a.c")
        .exits(2)
        .says("give one or the other");
}

#[test]
fn an_answer_in_another_encoding_is_named_as_the_cause() {
    let desk = Desk::new();
    desk.case("tests/1", "\n", b"1 caf\xe9\n");
    desk.c("a.c", r#"puts("1 café");"#);
    desk.json("run tests a.c")
        .gets("WA")
        .says("the answer is not UTF-8");
    desk.case("tests/1", "\n", "1 cafè\n");
    desk.json("run tests a.c").gets("WA").never_says("UTF-8");
}
