//! The HTML report, as text and in a browser.

mod class;
mod feedback;
mod focus;

use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{Desk, Outcome, SUM};

const HOSTILE: &str = r#"<img src=x onerror="document.title=1">&amp;'"#;

/// A report of solutions that fail nine cases in ten, with `text` wherever a user's text can stand.
fn write_report(desk: &Desk, solutions: usize, cases: usize, text: &str) {
    let excerpt = json!({"lines": [text], "omitted_bytes": 5});
    let detail = json!({
        "input": excerpt, "stderr": excerpt,
        "diff": [{"side": "answer", "number": 1, "text": text, "mark": [0, 1]},
                 {"side": "output", "number": 1, "text": "wrong", "mark": null}],
        "transcript": [{"speaker": "solution", "text": text}],
        "source_line": {"file": text, "number": 3, "text": text}});
    let case = |n: usize| {
        let passes = n % 10 == 9;
        json!({"name": format!("{n}{text}"), "verdict": if passes { "AC" } else { "WA" }, "message": text,
               "cpu_ms": n + 1, "wall_ms": n + 1, "memory_bytes": (n + 1) << 12, "input_bytes": n * n,
               "time_limit_ms": 2000, "memory_limit_bytes": 1 << 28, "detail": (!passes).then_some(&detail)})
    };
    let cases: Vec<Value> = (0..cases).map(case).collect();
    let group = json!({"name": text, "verdict": "WA", "score": 0, "max_score": 1});
    let result = |n: usize| {
        json!({"problem": text, "solution": format!("{n}{text}"), "verdict": "WA", "score": 0, "message": text,
               "expected": text, "as_expected": false, "groups": [group, group], "cases": cases})
    };
    let report = json!({
        "schema": 1, "command": "check", "sandbox": "full", "warnings": [text], "notes": [text],
        "regressions": [{"problem": text, "solution": text, "message": text}],
        "results": (0..solutions).map(result).collect::<Vec<_>>()});
    desk.write("report.json", report.to_string());
    desk.judge("report report.json --html page.html").exits(1);
}

#[test]
fn a_run_shows_each_failure_the_compilers_message_and_the_limits() {
    let desk = Desk::with_sums(2);
    desk.c("wrong.c", r#"fputs("<b>oops", stderr); puts("77");"#);
    desk.c("broken.c", "undeclared_name;");
    let page = desk
        .judge("run sum wrong.c broken.c -t 3s -m 64M --html -")
        .exits(1)
        .stdout;
    assert!(page.starts_with("<!DOCTYPE html>") && page.trim_end().ends_with("</html>"));
    for text in [
        "default-src 'none'",
        "2 2\n",
        "<mark>4</mark>",
        "<mark>77</mark>",
        "b&#62;oops",
        "undeclared_name",
    ] {
        assert!(page.contains(text), "no {text:?}");
    }
    assert!(page.contains(">limit 3 s<") && page.contains(">limit 64 MiB<"));
    assert!(!page.contains("src=") && !page.contains("url("));
    let top = page.split("<section").next().unwrap();
    assert!(
        top.contains("Time limit</dt><dd>3 s<") && top.contains("Memory limit</dt><dd>64 MiB<")
    );
    assert_only_own_scripts_may_run(&desk, &page, 1);
}

/// Checks that the page has this many scripts, and that its policy allows just those.
fn assert_only_own_scripts_may_run(desk: &Desk, page: &str, count: usize) {
    let hash = |rest: &str| {
        desk.write("script.js", rest.split("</script>").next().unwrap());
        let hex = Outcome::of(Command::new("sha256sum").arg(desk.path("script.js"))).stdout;
        let byte = |at: usize| u8::from_str_radix(&hex[2 * at..][..2], 16).unwrap();
        format!(
            "'sha256-{}'",
            BASE64_STANDARD.encode(Vec::from_iter((0..32).map(byte)))
        )
    };
    let hashes: Vec<String> = page.split("<script>").skip(1).map(hash).collect();
    assert_eq!([hashes.len(), page.matches("<script").count()], [count; 2]);
    assert!(
        page.contains(&format!("; script-src {}\">", hashes.join(" "))),
        "the files templates/html/*.js.hash must hold {hashes:?}"
    );
}

#[test]
fn each_problem_states_its_limits_and_a_range_if_they_differ() {
    let desk = Desk::new();
    let case = |ms: u32| {
        json!({"name": ms.to_string(), "verdict": "AC", "message": "", "cpu_ms": 1, "wall_ms": 1,
                                "memory_bytes": 1, "time_limit_ms": ms, "memory_limit_bytes": 1 << 20})
    };
    let result = |problem, cases| json!({"problem": problem, "solution": "s", "verdict": "AC", "score": 0, "cases": cases});
    let results = [
        result("a", [case(3000), case(1000)]),
        result("b", [case(500), case(0)]),
    ];
    desk.write(
        "r.json",
        json!({"schema": 1, "sandbox": "full", "results": results}).to_string(),
    );
    desk.judge("report r.json --html -")
        .says("each case: 1 s to 3 s of CPU time and 1 MiB")
        .says("each case: 500 ms of CPU time");
}

#[test]
fn a_small_input_of_many_lines_is_whole_on_the_page_and_short_in_the_terminal() {
    let desk = Desk::new();
    let input: String = (1..=200).map(|n| format!("line-{n}\n")).collect();
    desk.case("tall/1", &input, "1\n");
    desk.judge("run tall --html page.html -- echo 2")
        .exits(1)
        .says("line-6\n")
        .never_says("line-7")
        .says("to see it whole");
    assert!(desk.read("page.html").contains(&input));
}

#[test]
fn an_inconclusive_comparison_has_not_passed_and_states_its_confidence() {
    let desk = Desk::new();
    let result = json!({"problem": "p", "solution": "s", "verdict": "AC", "score": 0, "cases": []});
    for (findings, outcome) in [
        (["inconclusive", "inconclusive"], "inconclusive"),
        (["faster", "inconclusive"], "partly inconclusive"),
        (["faster", "slower"], "passed"),
    ] {
        let comparisons = findings
            .map(|it| json!({"solution": "s", "ratio": 1, "low": 0.9, "high": 1.1, "finding": it}));
        let report = json!({"schema": 1, "command": "compare", "sandbox": "full", "results": [result, result, result],
                            "comparisons": comparisons});
        desk.write("r.json", report.to_string());
        desk.judge("report r.json --html page.html")
            .exits(0)
            .says("97.5% interval");
        let page = desk.read("page.html");
        assert!(page.contains(&format!(r#"class="outcome {outcome}">{outcome}<"#)));
        assert!(page.contains("97.5% confidence"));
    }
}

#[test]
fn compare_shows_ratios_and_board_shows_stale_marks() {
    let desk = Desk::with_sums(1);
    desk.write("judge.toml", "");
    desk.c("a.c", SUM);
    let page = desk
        .judge("compare sum a.c a.c --for 10ms --html -")
        .exits(0)
        .stdout;
    assert!(page.contains("CPU time against a.c") && page.contains(r#"class="interval""#));

    desk.judge("submit sum a.c").exits(0);
    let board = |flags| {
        desk.judge(&format!("board sum --html - {flags}"))
            .exits(0)
            .stdout
    };
    assert!(board("").contains(r#"rank">1<"#) && !board("").contains(">stale<"));
    assert!(board("-t 5s").contains(">stale<"));
}

#[test]
fn users_text_is_never_markup() {
    let desk = Desk::new();
    write_report(&desk, 2, 2, HOSTILE);
    let page = desk.read("page.html");
    assert!(page.contains("img src=x") && !page.contains("<img") && !page.contains("onerror=\""));
}

#[test]
fn details_beyond_the_pages_room_are_left_out_and_said_to_be() {
    let desk = Desk::new();
    let case = |n: usize| {
        json!({"name": n.to_string(), "verdict": "RE", "message": format!("message {n}."), "cpu_ms": 1, "wall_ms": 1,
               "memory_bytes": 1, "detail": {"stderr": {"lines": vec![""; 10_000], "omitted_bytes": 0}}})
    };
    let result = |cases| json!({"problem": "p", "solution": "s", "verdict": "RE", "score": 0, "cases": Vec::from_iter((0..cases).map(case))});
    desk.write(
        "report.json",
        json!({"schema": 1, "sandbox": "full", "results": [result(50), result(2)]}).to_string(),
    );
    let page = desk.judge("report report.json --html -").exits(1).stdout;
    let sheet = |id: &str| {
        page.split(&format!("id=\"{id}\""))
            .nth(1)
            .unwrap()
            .split("</aside>")
            .next()
            .unwrap()
    };
    assert!(sheet("s0-30").contains("Standard error") && sheet("s1-1").contains("Standard error"));
    assert!(sheet("s0-49").contains("message 49.") && sheet("s0-49").contains("no room"));
}

/// Opens page.html in a frame, and returns the value of `script`, which sees it as `page`, `all` and `style`.
fn in_browser(desk: &Desk, is_dark: bool, script: &str) -> Value {
    desk.write(
        "probe.html",
        format!(
            "<meta name=color-scheme content='light dark'><iframe src=page.html width=1200 height=800></iframe>
             <script>onload = () => {{
                 const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
                 const style = element => frames[0].getComputedStyle(element);
                 document.documentElement.textContent = '@@' + JSON.stringify((() => {{ {script} }})()) + '@@';
             }}</script>"
        ),
    );
    let profile = tempfile::tempdir().unwrap();
    let mut chromium = Command::new("chromium");
    chromium
        .args([
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
        ])
        .args([
            "--disable-component-update",
            "--disable-sync",
            "--allow-file-access-from-files",
            "--dump-dom",
        ])
        .args(
            rustix::process::geteuid()
                .is_root()
                .then_some("--no-sandbox"),
        )
        .arg(format!(
            "--blink-settings=preferredColorScheme={}",
            u8::from(!is_dark)
        ))
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .arg(desk.path("probe.html"));
    let dom = Outcome::of(&mut chromium).exits(0).stdout;
    serde_json::from_str(dom.split("@@").nth(1).unwrap())
        .unwrap_or_else(|error| panic!("{error} in {dom}"))
}

#[test]
#[ignore = "needs chromium"]
fn a_browser_opens_the_last_of_twenty_thousand_cells() {
    let desk = Desk::new();
    write_report(&desk, 20, 1000, "text");
    let script = "
        const shown = () => all('aside').filter(sheet => style(sheet).display != 'none');
        const before = shown().length;
        all('.grid a').pop().click();
        const opened = shown().map(sheet => [sheet.id, sheet.querySelector('ins').textContent]);
        shown()[0].querySelector('a').click();
        const fits = page.documentElement.scrollWidth <= page.documentElement.clientWidth;
        return [all('.grid td[title]').length, before, opened, shown().length, fits];";
    assert_eq!(
        in_browser(&desk, false, script),
        json!([20_000, 0, [["s19-998", "wrong"]], 0, true])
    );
}

#[test]
#[ignore = "needs chromium"]
fn a_browser_shows_hostile_text_as_text_in_both_themes() {
    let desk = Desk::new();
    write_report(&desk, 2, 3, HOSTILE);
    let script = "
        const lightness = colour => Number(colour.match(/\\d+/)[0]);
        all('.legend input')[0].click();
        return {
            dark: lightness(style(page.body).backgroundColor) < lightness(style(page.body).color),
            foreign: all('img, main script, [onerror]').length,
            title: [...page.querySelector('h1').textContent].map(c => c.charCodeAt(0)),
            series: all('figure .series').map(path => style(path).display != 'none'),
        };";
    for dark in [false, true] {
        let expected = json!({"dark": dark, "foreign": 0, "title": HOSTILE.as_bytes(), "series": [false, true, false, true]});
        assert_eq!(in_browser(&desk, dark, script), expected);
    }
}
