//! The page, in a real browser that is driven over the DevTools protocol.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::{Server, TOKEN, c_source, class_desk};
use crate::programs::{Background, eventually};
use crate::support::{Desk, SUM};

struct Browser {
    process: Background,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
}

impl Browser {
    fn open(desk: &Desk, url: &str) -> Self {
        // Chromium takes the protocol on the descriptors 3 and 4, and ends when they close.
        let script = r#"exec chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
            --user-data-dir="$0" --remote-debugging-pipe 3<&0 4>&1 >/dev/null 2>&1"#;
        let mut command = Command::new("sh");
        command.args(["-c", script]).arg(desk.path("../profile"));
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self {
            process: Background(process),
            replies,
            session: None,
        };
        let target = browser.ask("Target.createTarget", json!({"url": url}));
        let attached = browser.ask(
            "Target.attachToTarget",
            json!({"targetId": target["targetId"], "flatten": true}),
        );
        browser.session = Some(attached["sessionId"].clone());
        browser
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        let mut message = json!({"id": 1, "method": method, "params": params});
        if let Some(session) = &self.session {
            message["sessionId"] = session.clone();
        }
        write!(self.process.0.stdin.as_ref().unwrap(), "{message}\0").unwrap();
        let messages = (&mut self.replies).split(0).take(1000);
        let mut messages =
            messages.map(|it| serde_json::from_slice::<Value>(&it.unwrap()).unwrap());
        messages.find(|it| it["id"] == 1).unwrap()["result"].take()
    }

    fn value_of(&mut self, expression: &str) -> Value {
        self.ask("Runtime.evaluate", json!({"expression": expression}))["result"]["value"].take()
    }

    fn wait_for(&mut self, id: &str, text: &str) {
        let expression = format!(
            "document.getElementById('{id}').checkVisibility() && document.getElementById('{id}').innerText.includes({text:?})"
        );
        eventually(text, || self.value_of(&expression) == true);
    }

    fn press(&mut self, key: &str, code: u32, text: &str) {
        for kind in ["keyDown", "keyUp"] {
            self.ask(
                "Input.dispatchKeyEvent",
                json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text}),
            );
        }
    }

    fn tab_to(&mut self, id: &str) {
        let has_arrived = |_| {
            self.press("Tab", 9, "");
            self.value_of("document.activeElement.id") == id
        };
        assert!((0..30).any(has_arrived), "the keyboard does not reach {id}");
    }
}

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
