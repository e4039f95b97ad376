//! The page of the server, in a real browser.

use serde_json::json;

use super::{Server, TOKEN, c_source, class_desk};
use crate::browser::Browser;
use crate::programs::eventually;
use crate::support::SUM;

#[test]
#[ignore = "needs chromium"]
fn a_person_submits_with_the_keyboard_on_a_narrow_screen() {
    let desk = class_desk();
    let server = Server::start(&desk, "--people class.txt", TOKEN);
    let mut browser = Browser::open(
        &desk,
        &format!("http://{}/page#{}", server.address, server.key_of("<i>Bo")),
    );
    browser.ask(
        "Emulation.setDeviceMetricsOverride",
        json!({"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": false}),
    );
    browser.wait_for("statement", "Add <b>two</b> numbers.");
    browser.wait_for("samples", "1 2");

    browser.tab_to("source");
    browser.ask(
        "Input.insertText",
        json!({"text": c_source(r#"puts("<img src=x>");"#)}),
    );
    browser.value_of("document.getElementById('language').value = 'c'");
    browser.tab_to("submit");
    browser.press("Enter", 13, "\r");
    browser.wait_for("result", "wrong answer");
    browser.wait_for("result", "<img src=x>");

    desk.write("sum.c", c_source(SUM));
    let input = browser.ask(
        "Runtime.evaluate",
        json!({"expression": "document.getElementById('file')"}),
    );
    browser.ask(
        "DOM.setFileInputFiles",
        json!({"objectId": input["result"]["objectId"], "files": [desk.path("sum.c")]}),
    );
    eventually("the file is read", || {
        browser.value_of("document.getElementById('source').value.includes('scanf')") == true
    });
    browser.press("Enter", 13, "\r");
    browser.wait_for("result", "accepted");
    browser.wait_for("board", "<i>Bo\tAC");
    browser.wait_for("mine", "WA");
    assert_eq!(
        browser.value_of("document.documentElement.scrollWidth <= innerWidth"),
        true
    );
    assert_eq!(
        browser.value_of("document.querySelectorAll('img, i').length"),
        0
    );

    browser.value_of("location.hash = 'wrong'");
    browser.wait_for("trouble", "This link is not valid");
}
