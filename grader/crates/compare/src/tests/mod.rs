//! Verdicts, messages and diffs for known cases.

mod properties;

use judge_base::text::testing::file_of;

use super::*;

const TOKENS: Rule = plain(Mode::Tokens);
const LINES: Rule = plain(Mode::Lines);
const EXACT: Rule = plain(Mode::Exact);
const FLOATS: Rule = within(1e-6, false);

const fn plain(mode: Mode) -> Rule {
    Rule {
        mode,
        tolerance: None,
        ignore_case: false,
    }
}

const fn within(bound: f64, covers_integers: bool) -> Rule {
    let tolerance = Some(Tolerance {
        absolute: bound,
        relative: bound,
        covers_integers,
    });
    Rule {
        tolerance,
        ..TOKENS
    }
}

fn judged(rule: Rule, output: impl AsRef<[u8]>, answer: impl AsRef<[u8]>) -> Option<Mismatch> {
    compare(
        rule,
        &file_of(output.as_ref()),
        &file_of(answer.as_ref()),
        false,
    )
    .unwrap()
}

#[track_caller]
fn says(rule: Rule, output: impl AsRef<[u8]>, answer: impl AsRef<[u8]>, message: &str) {
    assert_eq!(
        judged(rule, output, answer).expect("a mismatch").message,
        message
    );
}

/// The diff, with the mark in brackets.
fn drawn(rule: Rule, output: &str, answer: &str) -> Vec<String> {
    let row = |mut line: DiffLine| {
        if let Some((start, end)) = line.mark {
            line.text.insert(end, ']');
            line.text.insert(start, '[');
        }
        match line.side {
            Side::Both => format!(" {} {}", line.number, line.text),
            Side::Answer => format!("-{} {}", line.number, line.text),
            Side::Output => format!("+{} {}", line.number, line.text),
            Side::Omitted => line.text,
        }
    };
    judged(rule, output, answer)
        .unwrap()
        .diff
        .into_iter()
        .map(row)
        .collect()
}

#[test]
fn line_endings_count_only_in_exact() {
    for (output, what) in [
        (
            "3\r\n",
            r#"expected "\n", got "\r\n" (byte 0x0d instead of 0x0a)"#,
        ),
        (
            "3",
            r#"the output ends early: expected "\n" (byte 0x0a is missing)"#,
        ),
        (
            "3 \n",
            r#"expected "\n", got " \n" (byte 0x20 instead of 0x0a)"#,
        ),
    ] {
        assert_eq!(judged(TOKENS, output, "3\n"), None);
        assert_eq!(judged(LINES, output, "3\n"), None);
        says(
            EXACT,
            output,
            "3\n",
            &format!(
                "line 1, column 2: {what}; only white space differs, which --compare tokens allows"
            ),
        );
    }
    assert_eq!(drawn(EXACT, "3", "3\n"), [r"-1 3[\n]", "+1 3[]"]);
}

#[test]
fn near_misses_are_named_only_if_true_of_the_whole_output() {
    assert_eq!(judged(TOKENS, "1\n2", "1 2"), None);
    let split = r#"line 1, column 2: expected " 2", got the end of the line"#;
    says(
        LINES,
        "1\n2",
        "1 2",
        &format!("{split}; only white space differs, which --compare tokens allows"),
    );
    says(LINES, "1\n3", "1 2", split);
    let case = r#"line 1, column 1: expected "YES", got "yes""#;
    says(
        TOKENS,
        "yes",
        "YES",
        &format!("{case}; only letter case differs, which --ignore-case allows"),
    );
    says(TOKENS, "yes 1", "YES 2", case);
    says(
        LINES,
        "yes  1",
        "YES 1",
        &format!(
            "{case}; only white space and letter case differ, which --compare tokens --ignore-case allows"
        ),
    );
    assert_eq!(
        judged(
            Rule {
                ignore_case: true,
                ..TOKENS
            },
            "yes",
            "YES"
        ),
        None
    );
}

#[test]
fn only_finite_decimals_are_numbers() {
    for got in ["nan", "inf", "1e999", "1.0x", "0x1p0"] {
        let what = format!(r#"expected "1.0", got "{got}" (not a finite decimal number)"#);
        says(FLOATS, got, "1.0", &format!("line 1, column 1: {what}"));
    }
    assert_eq!(judged(FLOATS, "inf", "inf"), None);
    for got in ["1e999", "infinity", "1e308"] {
        assert!(judged(FLOATS, got, "inf").is_some());
    }
    assert_eq!(
        judged(
            FLOATS,
            "0.500001 +.5 5. 1E3 -0",
            "0.5 0.5 5.0 1000.0005 0.0"
        ),
        None
    );
    let far = r#"line 1, column 3: expected "0.5", got "0.50002" (off by 2e-5, allowed 1e-6)"#;
    says(FLOATS, "x 0.50002", "x 0.5", far);
}

#[test]
fn integers_are_exact_unless_covered() {
    let what = r#"expected "1000000000", got "1000000001" (integers in the answer are exact)"#;
    says(
        FLOATS,
        "1000000001",
        "1000000000",
        &format!("line 1, column 1: {what}"),
    );
    assert_eq!(judged(within(1e-6, true), "1000000001", "1000000000"), None);
    assert_eq!(judged(FLOATS, "5.000 -0.00", "5 0"), None);
    for (got, expected) in [
        ("5.0000001", "5"),
        ("0101", "101"),
        ("9007199254740993.0", "9007199254740992"),
    ] {
        assert!(judged(FLOATS, got, expected).is_some());
    }
}

#[test]
fn odd_bytes_are_escaped_and_characters_stay_whole() {
    says(
        TOKENS,
        b"\0\xff\x1b[2J",
        "1",
        r#"line 1, column 1: expected "1", got "\0\xff\x1b[2J""#,
    );
    says(
        TOKENS,
        "é è",
        "é é",
        r#"line 1, column 3: expected "é", got "è""#,
    );
    let bom =
        r#"expected "1", got "\u{feff}1"; the output starts with a UTF-8 byte-order mark (BOM)"#;
    says(
        TOKENS,
        "\u{feff}1",
        "1",
        &format!("line 1, column 1: {bom}"),
    );
}

#[test]
fn a_wrong_length_is_named() {
    for rule in [TOKENS, LINES] {
        says(
            rule,
            "",
            "5",
            r#"line 1, column 1: the output is empty: expected "5""#,
        );
        says(
            rule,
            "5\n",
            "5\n6",
            r#"line 2, column 1: the output ends early: expected "6""#,
        );
        let long = r#"line 1, column 1: the output goes on too long: expected its end, got "5""#;
        says(rule, "5", "", long);
        assert_eq!(judged(rule, "\n", ""), None);
    }
}

#[test]
fn the_answer_is_cleaned_unless_raw() {
    for answer in [
        &b"1\r\n"[..],
        b"\xef\xbb\xbf1\n",
        b"\xff\xfe1\0\r\0\n\0",
        b"1",
    ] {
        assert_eq!(judged(EXACT, "1\n", answer), None);
        let raw = |output| compare(EXACT, &file_of(output), &file_of(answer), true).unwrap();
        assert!(raw(b"1\n").is_some());
        assert_eq!(raw(answer), None);
    }
}

#[test]
fn a_stray_letter_for_a_newline_shows() {
    for rule in [TOKENS, LINES, EXACT] {
        let mismatch = judged(rule, "3 2 1 0 n2 1 0 0 n", "3 2 1 0\n2 1 0 0\n").unwrap();
        assert!(mismatch.message.contains("n2\""), "{}", mismatch.message);
        assert!(
            mismatch
                .diff
                .iter()
                .any(|line| line.text == "3 2 1 0 n2 1 0 0 n")
        );
    }
}

#[test]
fn accepted_lines_are_not_drawn_as_different() {
    assert_eq!(
        drawn(FLOATS, "1.00\n2 7.5\n 3.00 \n\n", "1.0\n2 2.5\n3.0\n"),
        [" 1 1.00", "-2 2 [2.5]", "+2 2 [7.5]", " 3  3.00 "]
    );
    assert_eq!(
        drawn(FLOATS, "1.00\n3.00\n4.00\n", "1.0\n2.0\n3.0\n4.0\n"),
        [" 1 1.00", "-2 [2.0]", " 2 3.00", " 3 4.00"]
    );
    assert_eq!(drawn(LINES, "2\n\n \n", "1\n"), ["-1 [1]", "+1 [2]"]);
}

#[test]
fn a_short_line_is_drawn_against_its_counterpart() {
    let (short, long) = ("1 2\n4 5\n", "1 2 3\n4 5\n");
    assert_eq!(
        drawn(TOKENS, short, long),
        ["-1 1 2 [3]", "+1 1 2[]", " 2 4 5"]
    );
    assert_eq!(
        drawn(TOKENS, long, short),
        ["-1 1 2[]", "+1 1 2 [3]", " 2 4 5"]
    );
    assert_eq!(
        drawn(TOKENS, "1 2\n", "1 2 3\n"),
        ["-1 1 2 [3]", "+1 1 2[]"]
    );
    for rule in [TOKENS, LINES] {
        assert_eq!(drawn(rule, "1 2", "1 2\n3\n"), [" 1 1 2", "-2 [3]"]);
    }
}

#[test]
fn a_million_wrong_lines_fit_a_screen() {
    let rows = drawn(TOKENS, &"1\n".repeat(1_000_000), &"2\n".repeat(1_000_000));
    let omitted = "999,997 more lines of output, 999,997 of the answer";
    assert_eq!(
        rows,
        ["-1 [2]", "-2 2", "-3 2", "+1 [1]", "+2 1", "+3 1", omitted]
    );
}

#[test]
fn a_huge_line_is_cut_around_its_difference() {
    let start = "a".repeat(50_000_000);
    let mismatch = judged(TOKENS, format!("{start}x\n"), format!("{start}y\n")).unwrap();
    let kept = &start[..19];
    let message = format!(r#"line 1, column 50000001: expected "…{kept}y", got "…{kept}x""#);
    assert_eq!(mismatch.message, message);
    let texts: Vec<_> = mismatch.diff.into_iter().map(|line| line.text).collect();
    assert_eq!(
        texts,
        ["y", "x"].map(|end| format!("…{}{end}", &start[..64]))
    );
}

#[test]
fn two_small_files_are_drawn_whole() {
    let long = "7 ".repeat(100);
    let [output, answer] = ["1", "2"].map(|last| {
        let wrong = format!("{last}\n").repeat(20);
        format!("{}{long}\n{wrong}", "0\n".repeat(20))
    });
    let rows = drawn(TOKENS, &output, &answer);
    assert_eq!(rows.len(), 21 + 2 * 20);
    assert_eq!(rows[20], format!(" 21 {long}"));
    assert_eq!(rows[60], "+41 1");
}

#[test]
fn a_wrong_output_names_the_strictest_flag_under_which_it_would_pass() {
    let hint = |message: String| message.split_once("; ").map(|(_, hint)| hint.to_owned());
    for (output, answer, flag) in [
        ("0.3333333", "0.333333333333", Some("--tolerance 1e-7")),
        ("0.33333", "0.333333333333", Some("--tolerance 1e-5")),
        ("0.33", "0.333333333333", None),
        ("5.0000001", "5", Some("--checker std::rcmp6 allows")),
        ("1000000001", "1000000000", None),
        ("3 1 2", "1 2 3", Some("--checker std::uncmp allows")),
        ("3 1 1", "1 2 3", None),
    ] {
        let found = hint(judged(TOKENS, output, answer).unwrap().message);
        assert_eq!(found.is_some(), flag.is_some(), "{output}: {found:?}");
        assert!(
            found
                .unwrap_or_default()
                .ends_with(flag.unwrap_or_default())
        );
    }
    for (failed, output, answer, passing) in [
        ("rcmp9", "0.3333333", "0.333333333333", "rcmp6"),
        ("wcmp", "yes no", "YES NO", "nyesno"),
        ("fcmp", "1  2", "1 2", "wcmp"),
        ("ncmp", "2 1", "1 2", "uncmp"),
    ] {
        let checker = crate::Standard::named(failed).unwrap();
        let objection = checker.check(
            &file_of(output.as_bytes()),
            &file_of(answer.as_bytes()),
            false,
        );
        let Some(crate::Objection::ToOutput(message)) = objection.unwrap() else {
            panic!("{failed} accepts {output}");
        };
        assert!(message.ends_with(&format!("--checker std::{passing} allows")));
    }
}
