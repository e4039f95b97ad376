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

    /// Opens a file of the desk in a window of this width, with or without its scripts.
    pub fn on_file(desk: &Desk, name: &str, width: u32, runs_scripts: bool) -> Self {
        let mut browser = Self::open(desk, "about:blank");
        browser.ask(
            "Emulation.setDeviceMetricsOverride",
            json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false}),
        );
        browser.ask(
            "Emulation.setScriptExecutionDisabled",
            json!({"value": !runs_scripts}),
        );
        let url = format!("file://{}", desk.path(name).display());
        browser.ask("Page.navigate", json!({"url": url}));
        browser.wait_until("location.protocol == 'file:' && document.readyState == 'complete'");
        browser
    }

    pub fn wait_until(&mut self, condition: &str) {
        eventually(condition, || self.value_of(condition) == true);
    }

    /// Focuses the first element that matches, and presses Enter.
    pub fn activate(&mut self, selector: &str) {
        self.value_of(&format!("document.querySelector({selector:?}).focus()"));
        assert_eq!(
            self.value_of(&format!("document.activeElement.matches({selector:?})")),
            true,
            "{selector}"
        );
        self.press("Enter", 13, "\r");
    }

    /// Waits until the focus is on an element that matches and is on the screen.
    pub fn wait_for_focus(&mut self, selector: &str) {
        self.wait_until(&format!(
            "(it => it.matches({selector:?}) && it.getBoundingClientRect().bottom > 0
                && it.getBoundingClientRect().top < innerHeight)(document.activeElement)"
        ));
    }

    /// Returns the text of each element that matches and is not hidden.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let expression = format!(
            "JSON.stringify([...document.querySelectorAll({selector:?})].filter(it => it.checkVisibility()).map(it => it.innerText.trim()))"
        );
        serde_json::from_str(self.value_of(&expression).as_str().unwrap()).unwrap()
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
