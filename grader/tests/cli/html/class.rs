//! The page of a class.

use serde_json::{Value, json};

use super::{HOSTILE, assert_only_own_scripts_may_run};
use crate::browser::Browser;
use crate::support::Desk;

const NAMES: &str = ".marks tbody th a";

/// Returns a result with a case for each verdict. With no verdicts it is a compile error.
fn result(person: &str, id: &str, problem: &str, verdicts: &[&str]) -> Value {
    let case = |(n, verdict): (usize, &&str)| {
        let detail =
            json!({"input": {"lines": [format!("input {n} of {problem}")], "omitted_bytes": 0}});
        json!({"name": format!("case-{n}"), "verdict": verdict, "message": "", "cpu_ms": 1, "wall_ms": 1,
               "memory_bytes": 1, "time_limit_ms": 2000, "memory_limit_bytes": 1 << 28,
               "detail": (*verdict != "AC").then_some(detail)})
    };
    let (verdict, message) = match verdicts.iter().find(|it| **it != "AC") {
        None if verdicts.is_empty() => {
            ("CE", format!("{problem}.c:2:1: error: ‘x{id}’ undeclared"))
        }
        failure => (*failure.unwrap_or(&"AC"), String::new()),
    };
    json!({"person": person, "person_id": id, "problem": problem, "solution": format!("{id}/{problem}.c"),
           "verdict": verdict, "message": message, "max_score": 30, "late": id == "13",
           "score": 10 * verdicts.iter().filter(|it| **it == "AC").count(),
           "source": format!("// by {person}\nsecond line\n"),
           "cases": Vec::from_iter(verdicts.iter().enumerate().map(case))})
}

/// Writes page.html for four people, two of whom have one name.
fn small_class() -> Desk {
    let desk = Desk::new();
    let results = [
        result("Zoë Müller", "11", "sum", &["AC", "AC", "AC"]),
        result("Zoë Müller", "11", "max", &["AC", "AC", "WA"]),
        result("Ann Lee", "12", "sum", &["AC", "WA", "WA"]),
        result("Ann Lee", "12", "max", &["AC", "AC", "AC"]),
        result("Ann Lee", "13", "sum", &["AC", "AC", "RE"]),
        result("Ann Lee", "13", "max", &[]),
        result("Émile", "14", "sum", &["JE", "AC", "AC"]),
        result("Émile", "14", "max", &[]),
    ];
    write_class(&desk, &results, "Ann Lee");
    desk
}

fn write_class(desk: &Desk, results: &[Value], changed: &str) {
    let changes = json!([{"person": changed, "problem": "sum", "before": 0, "after": 10}]);
    let report = json!({"schema": 1, "command": "grade", "sandbox": "full", "results": results, "changes": changes});
    desk.write("class.json", report.to_string());
    desk.judge("report class.json --html page.html");
}

#[test]
fn the_top_says_what_went_wrong_most_often() {
    let desk = small_class();
    let page = desk.read("page.html");
    let mut rest = page.as_str();
    for text in [
        "Ann Lee, sum: from 0 to 10",
        "Limits: 2 s of CPU time and 256 MiB of memory",
        "case-2</bdi> <span>2 of 4",
        "case-1</bdi> <span>1 of 4",
        "2 × <code>&#39;…&#39; undeclared",
        "From 18 points: 1 person",
        "From 48 points: 1 person",
        "A rank that it could change",
    ] {
        rest = rest
            .split_once(text)
            .unwrap_or_else(|| panic!("no {text:?} in its place"))
            .1;
    }
    assert!(
        !page.contains("case-0</bdi>"),
        "a judge error is nobody's failure"
    );
    assert_only_own_scripts_may_run(&desk, &page, 2);
}

#[test]
fn names_ids_sources_and_messages_stay_text() {
    let desk = Desk::new();
    let mut results = [
        result(HOSTILE, HOSTILE, HOSTILE, &["WA", "WA"]),
        result("b", "2", HOSTILE, &[]),
    ];
    results[0]["submitted"] = HOSTILE.into();
    results[0]["notes"] = json!([HOSTILE]);
    write_class(&desk, &results, HOSTILE);
    let page = desk.read("page.html");
    assert!(
        page.contains("// by &#60;img") && !page.contains("<img") && !page.contains("onerror=\"")
    );
}

#[test]
fn an_input_is_held_once_unless_merged_reports_disagree_on_it() {
    let desk = Desk::new();
    let person = |id: usize| result("Ann", &id.to_string(), "sum", &["WA", "WA"]);
    let mut results = Vec::from_iter((0..50).map(person));
    results[49]["cases"][1]["detail"]["input"]["lines"] = json!(["a newer input"]);
    write_class(&desk, &results, "Ann");
    let page = desk.read("page.html");
    assert_eq!(
        ["input 1 of sum", "a newer input"].map(|it| page.matches(it).count()),
        [1, 1]
    );
}

#[test]
#[ignore = "needs chromium"]
fn a_teacher_sorts_finds_and_filters() {
    let desk = small_class();
    let mut browser = Browser::on_file(&desk, "page.html", 390, true);
    assert_eq!(browser.texts(".marks td:first-child"), ["1", "2", "?", "?"]);
    for (column, ids) in [
        (2, "12 13 14 11"),
        (2, "11 14 13 12"),
        (4, "11 13 12 14"),
        (4, "12 13 11 14"),
        (3, "11 12 13 14"),
    ] {
        browser.activate(&format!(".marks th:nth-child({column}) button"));
        assert_eq!(browser.texts(".marks th a small").join(" "), ids);
    }
    for (typed, found) in [("MULLER, zoe", "Zoë Müller 11"), ("13", "Ann Lee 13")] {
        browser.value_of(
            "document.getElementById('find').select(); document.getElementById('find').focus()",
        );
        browser.ask("Input.insertText", json!({"text": typed}));
        assert_eq!(browser.texts(NAMES), [found]);
    }
    browser.value_of("document.getElementById('find').value = ''");
    browser.tab_to("show");
    browser.press("ArrowDown", 40, "");
    assert_eq!(browser.texts(NAMES), ["Ann Lee 13", "Émile 14"]);
    browser.press("End", 35, "");
    assert_eq!(browser.texts(".marks tbody th"), ["Ann Lee 13 late"]);
    assert_eq!(
        browser.value_of("document.documentElement.scrollWidth <= innerWidth"),
        true
    );
}

#[test]
#[ignore = "needs chromium"]
fn a_teacher_goes_from_a_case_to_a_source_and_back() {
    let desk = small_class();
    let mut browser = Browser::on_file(&desk, "page.html", 1200, true);
    browser.activate(".tally");
    browser.wait_for_focus(".case");
    assert_eq!(
        browser.texts(".case .names a"),
        ["Ann Lee 12", "Ann Lee 13"]
    );
    browser.activate(".case:target .names a");
    browser.wait_for("s2-2", "input 2 of sum");
    assert_eq!(
        browser.texts(".source li")[..2],
        ["// by Ann Lee", "second line"]
    );
    let is_beside = "document.querySelector('aside:target').getBoundingClientRect().right
        <= document.querySelector('.person:has(:target) .source').getBoundingClientRect().left";
    assert_eq!(browser.value_of(is_beside), true);
    for link in [".case .names a", ".tally"] {
        browser.press("Escape", 27, "");
        browser.wait_for_focus(link);
    }

    let score = ".marks a[href='#r5']";
    browser.activate(score);
    browser.wait_for_focus("#r5");
    assert_eq!(browser.texts(".source .bad"), ["second line"]);
    browser.activate("#u3 .back");
    browser.wait_for_focus(score);
}

#[test]
#[ignore = "needs chromium"]
fn without_scripts_the_work_can_still_be_read() {
    let desk = small_class();
    let mut browser = Browser::on_file(&desk, "page.html", 390, false);
    assert_eq!(browser.texts("input, select, button"), [""; 0]);
    browser.activate("#n2");
    browser.wait_for("u2", "// by Ann Lee");
    browser.activate("#u2 .solution details > summary");
    browser.activate("#s2-2c");
    browser.wait_for_focus("aside#s2-2");
    browser.activate("aside:target a.input");
    browser.wait_for("k0-2", "input 2 of sum");
    browser.activate(".case:target .back");
    browser.wait_for_focus("#k0-2c");
    browser.activate("#n2");
    browser.wait_for_focus("#u2");
    browser.activate("#u2 .back");
    browser.wait_for_focus("#n2");
}
