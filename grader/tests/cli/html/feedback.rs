//! A feedback page on a phone and on paper.

use serde_json::json;

use crate::browser::Browser;
use crate::support::Desk;

/// Writes the page of a person with a long name, whose output has long lines and many lines.
fn write_feedback(width: u32) -> (Desk, Browser) {
    let desk = Desk::new();
    let word = "x".repeat(150);
    desk.case(
        &format!("sum/sample/{}", "1".repeat(70)),
        format!("{word}\n").repeat(99),
        "2\n",
    );
    desk.case("sum/secret/1", "1\n", "1\n");
    desk.c(
        &format!("class/{word}/sum.c"),
        &format!(r#"puts("{word}"); fputs("{word}", stderr);"#),
    );
    desk.judge("grade class sum --feedback pages").exits(0);
    let browser = Browser::on_file(&desk, &format!("pages/{word}.html"), width, false);
    (desk, browser)
}

/// Lists the elements that reach past the right edge, or that scroll sideways.
const TOO_WIDE: &str = "[...document.querySelectorAll('main *')].filter(it =>
    it.getBoundingClientRect().right > document.documentElement.clientWidth
    || it.scrollWidth > it.clientWidth + 1).map(it => it.tagName).join()";

#[test]
#[ignore = "needs chromium"]
fn on_a_phone_nothing_lies_off_the_edge() {
    let (_desk, mut browser) = write_feedback(390);
    assert_eq!(browser.texts(".diff ins"), ["x".repeat(150)]);
    assert_eq!(browser.value_of(TOO_WIDE), "");
}

#[test]
#[ignore = "needs chromium"]
fn on_paper_the_page_is_light_and_nothing_is_clipped() {
    let (_desk, mut browser) = write_feedback(1200);
    let state = "getComputedStyle(document.body).backgroundColor + ' ' +
        [...document.querySelectorAll('pre, .source')].some(it => it.scrollHeight > it.clientHeight + 1)";
    let dark = json!([{"name": "prefers-color-scheme", "value": "dark"}]);
    for (media, expected) in [
        ("screen", "rgb(15, 18, 24) true"),
        ("print", "rgb(255, 255, 255) false"),
    ] {
        browser.ask(
            "Emulation.setEmulatedMedia",
            json!({"media": media, "features": dark}),
        );
        assert_eq!(browser.value_of(state), expected);
        assert_eq!(browser.value_of(TOO_WIDE), "");
    }
    assert_eq!(
        browser.value_of("getComputedStyle(document.body).color"),
        "rgb(26, 30, 39)"
    );
}
