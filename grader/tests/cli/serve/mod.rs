//! `judge serve`. Each test talks only to the port that its own judge has opened.

mod class;
mod damage;
mod fusion;
mod judge0;
mod operation;
mod page;

use std::fs::File;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

use crate::programs::{Background, eventually};
use crate::support::Desk;

const TOKEN: &str = "the-operators-token";

pub struct Server {
    judge: Background,
    pub address: String,
    greeting: String,
}

impl Server {
    /// Starts a server. An empty token is none.
    pub fn start(desk: &Desk, flags: &str, token: &str) -> Self {
        let mut command = desk.command(&format!("serve --listen 127.0.0.1:0 {flags}"));
        let log = File::create(desk.path("../log")).unwrap();
        command
            .env("JUDGE_TOKEN", token)
            .stdout(log.try_clone().unwrap())
            .stderr(log);
        let mut judge = Background(command.spawn().unwrap());
        eventually("the server listens", || {
            assert!(
                judge.0.try_wait().unwrap().is_none(),
                "{}",
                desk.read("../log")
            );
            desk.read("../log").contains("sandbox: ")
        });
        let greeting = desk.read("../log");
        let address = greeting
            .split("listening on ")
            .nth(1)
            .unwrap()
            .split(';')
            .next()
            .unwrap()
            .into();
        Self {
            judge,
            address,
            greeting,
        }
    }

    /// Sends a request with these headers, and returns the status and the body.
    fn raw(&self, request: &str, headers: &str, body: &str) -> (u16, String) {
        let mut socket = TcpStream::connect(&self.address).unwrap();
        socket
            .set_read_timeout(Some(Duration::from_secs(90)))
            .unwrap();
        let head = format!("{request} HTTP/1.1\r\n{headers}\r\nConnection: close");
        let length = if headers.contains("Length") {
            String::new()
        } else {
            format!("\r\nContent-Length: {}", body.len())
        };
        socket
            .write_all(format!("{head}{length}\r\n\r\n{body}").as_bytes())
            .unwrap();
        let mut reply = String::new();
        socket.read_to_string(&mut reply).unwrap();
        (
            reply[9..12].parse().unwrap(),
            reply.split_once("\r\n\r\n").unwrap().1.into(),
        )
    }

    pub fn call_as(&self, token: &str, request: &str, body: Value) -> (u16, Value) {
        let headers = format!("Host: localhost\r\nAuthorization: Bearer {token}");
        let (status, body) = self.raw(request, &headers, &body.to_string());
        (status, serde_json::from_str(&body).unwrap_or(body.into()))
    }

    fn call(&self, request: &str, body: Value) -> (u16, Value) {
        self.call_as(TOKEN, request, body)
    }

    #[track_caller]
    fn get(&self, path: &str) -> Value {
        let (status, body) = self.call(&format!("GET {path}"), Value::Null);
        assert_eq!(status, 200, "{body}");
        body
    }

    /// Returns all attributes of a finished Judge0 submission.
    #[track_caller]
    fn run(&self, attributes: Value) -> Value {
        let (status, body) = self.call("POST /submissions/?wait=true&fields=*", attributes);
        assert_eq!(status, 201, "{body}");
        body
    }

    /// Returns the token of a Judge0 submission that it does not wait for.
    #[track_caller]
    fn send(&self, attributes: Value) -> String {
        let (status, body) = self.call("POST /submissions", attributes);
        assert_eq!(status, 201, "{body}");
        body["token"].as_str().unwrap().into()
    }

    fn status_of(&self, token: &str) -> u64 {
        self.get(&format!("/submissions/{token}"))["status"]["id"]
            .as_u64()
            .unwrap()
    }

    /// Returns the key in a person's link.
    fn key_of(&self, name: &str) -> String {
        let link = self
            .greeting
            .lines()
            .skip_while(|line| *line != name)
            .nth(1)
            .unwrap();
        link.split_once('#').unwrap().1.into()
    }
}

fn bash(script: &str) -> Value {
    json!({"language_id": 46, "source_code": script})
}

fn c_source(body: &str) -> String {
    format!(
        "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\nint main(int argc, char **argv) {{ {body} }}"
    )
}

fn with(mut object: Value, more: Value) -> Value {
    object
        .as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    object
}

/// A workspace with the problem `sum`, and the list of a class.
fn class_desk() -> Desk {
    let desk = Desk::new();
    desk.write("judge.toml", "");
    desk.write("problems/sum/statement.md", "Add <b>two</b> numbers.");
    desk.case("testdata/sum/sample/1", "1 2\n", "3\n");
    desk.case(
        "testdata/sum/secret/hidden-name",
        "70001 70002\n",
        "140003\n",
    );
    desk.write("class.txt", "\u{feff}Ann\r\n\r\n <i>Bo \r\n");
    desk
}
