//! Drives a real browser over the DevTools protocol.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::programs::{Background, eventually};
use crate::support::Desk;

pub struct Browser {
    process: Background,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
}

impl Browser {
    pub fn open(desk: &Desk, url: &str) -> Self {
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

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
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

    pub fn value_of(&mut self, expression: &str) -> Value {
        self.ask("Runtime.evaluate", json!({"expression": expression}))["result"]["value"].take()
    }

    pub fn wait_for(&mut self, id: &str, text: &str) {
        let expression = format!(
            "document.getElementById('{id}').checkVisibility() && document.getElementById('{id}').innerText.includes({text:?})"
        );
        eventually(text, || self.value_of(&expression) == true);
    }

    pub fn press(&mut self, key: &str, code: u32, text: &str) {
        for kind in ["keyDown", "keyUp"] {
            self.ask(
                "Input.dispatchKeyEvent",
                json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text}),
            );
        }
    }

    pub fn tab_to(&mut self, id: &str) {
        let has_arrived = |_| {
            self.press("Tab", 9, "");
            self.value_of("document.activeElement.id") == id
        };
        assert!((0..30).any(has_arrived), "the keyboard does not reach {id}");
    }
}
