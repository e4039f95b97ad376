//! `judge listen`. Each test posts only to the port that its own judge has opened.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{ChildStdout, Stdio};
use std::time::Duration;

use judge_base::text::testing::for_each_damaged;
use serde_json::{Value, json};

use crate::programs::Background;
use crate::raw_http::{request, status_of};
use crate::support::{Desk, SUM};

const FROM_EXTENSION: &str =
    "Host: localhost:1\r\nOrigin: moz-extension://0a1b\r\nContent-Type: application/json";

struct Listener {
    judge: Background,
    screen: BufReader<ChildStdout>,
    address: String,
}

impl Listener {
    fn start(desk: &Desk, flags: &str) -> Self {
        let mut command = desk.command(&format!("listen --port 0 {flags}"));
        let mut judge = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut screen = BufReader::new(judge.stdout.take().unwrap());
        let mut greeting = String::new();
        screen.read_line(&mut greeting).unwrap();
        let address = greeting.split([' ', ';']).nth(2).unwrap().to_owned();
        assert!(address.starts_with("127.0.0.1:"), "{greeting}");
        Self {
            judge: Background(judge),
            screen,
            address,
        }
    }

    /// Returns the status of the reply.
    fn request(&self, method: &str, headers: &str, body: &str) -> u16 {
        let mut socket = TcpStream::connect(&self.address).unwrap();
        socket
            .set_read_timeout(Some(Duration::from_secs(60)))
            .unwrap();
        let length = body.len();
        let request =
            format!("{method} / HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{body}");
        socket.write_all(request.as_bytes()).unwrap();
        let mut start = [0; 12];
        socket.read_exact(&mut start).unwrap();
        str::from_utf8(&start[9..]).unwrap().parse().unwrap()
    }

    #[track_caller]
    fn post(&self, problem: &Value) {
        assert_eq!(
            self.request("POST", FROM_EXTENSION, &problem.to_string()),
            200
        );
    }
}

fn problem(name: &str, changes: Value) -> Value {
    let mut problem = json!({
        "name": name, "group": "Some Judge - Round 1", "url": format!("https://judge.example/{name}"),
        "interactive": false, "memoryLimit": 64, "timeLimit": 1500, "testType": "single",
        "tests": [{"input": "1 2\n", "output": "3\n"}, {"input": "5 5\n", "output": "10\n"}],
        "input": {"type": "stdin"}, "output": {"type": "stdout"},
        "languages": {"java": {"mainClass": "Main", "taskClass": "X"}}, "batch": {"id": name, "size": 1},
    });
    problem
        .as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    problem
}

fn listing(desk: &Desk, folder: &str) -> String {
    let entries = std::fs::read_dir(desk.path(folder)).unwrap();
    let mut names: Vec<String> = entries
        .map(|it| it.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names.join(" ")
}

#[test]
fn a_contest_arrives_with_its_limits_files_and_template() {
    let desk = Desk::new();
    desk.c("../config/judge/start.c", SUM);
    desk.write("../config/judge/judge.toml", "template = 'start.c'");
    let mut listener = Listener::start(&desk, "round --once");
    let batch = json!({"id": "x", "size": 3});
    let file = |name| json!({"type": "file", "fileName": name});
    listener.post(&problem("A. Sum \"1\"", json!({"batch": batch})));
    listener.post(&problem(
        "B - Files",
        json!({"batch": batch, "input": file("in.txt"), "output": file("b.ans")}),
    ));
    listener.post(&problem(
        "C: Guess",
        json!({"batch": batch, "interactive": true}),
    ));
    let mut screen = String::new();
    listener.screen.read_to_string(&mut screen).unwrap();
    assert_eq!(listener.judge.0.wait().unwrap().code(), Some(0));
    assert!(
        screen.contains("3 problems; edit round/a.c, and then: judge run round/a.c"),
        "{screen}"
    );
    assert_eq!(listing(&desk, "round"), "a a.c b b.c c c.c");

    let cases = desk.json("run round/a.c").exits(0).cases();
    assert_eq!(cases.len(), 2);
    assert_eq!(cases[0]["time_limit_ms"], 1500.0);
    assert_eq!(cases[0]["memory_limit_bytes"], 64 << 20);
    desk.judge("run round/b.c").exits(1).says("in.txt only");
    desk.c(
        "round/b.c",
        &format!(r#"freopen("in.txt", "r", stdin); freopen("b.ans", "w", stdout); {SUM}"#),
    );
    desk.judge("run round/b.c").exits(0);
    desk.judge("run round/c.c")
        .exits(2)
        .says("is interactive")
        .says("--interactor");
    desk.c(
        "talk.c",
        r#"int sum = 0; puts("1 2"); fflush(stdout); scanf("%d", &sum); return sum != 3;"#,
    );
    desk.judge("run round/c.c --interactor talk.c").exits(0);
}

#[test]
fn nothing_is_ever_overwritten() {
    let desk = Desk::new();
    desk.write("../config/judge/judge.toml", "template = 'start.py'");
    desk.write("../config/judge/start.py", "template");
    desk.write("a.cpp", "mine");
    desk.case("b/sample-1", "mine", "mine");
    desk.write("c/main.cpp", "mine");
    desk.write("d", "what a compiler left");
    let listener = Listener::start(&desk, "");
    for name in ["A. One", "B. Two", "C. Three", "D. Four"] {
        listener.post(&problem(name, json!({})));
    }
    desk.write("a/sample-1.out", "mine");
    desk.write("b-two.py", "mine");
    for name in ["A. One", "B. Two", "A. Other"] {
        listener.post(&problem(name, json!({})));
    }
    assert_eq!(
        listing(&desk, ""),
        "a a-other a-other.py a.cpp b b-two b-two.py c d d.py tests"
    );
    for file in [
        "a.cpp",
        "a/sample-1.out",
        "b/sample-1.in",
        "b-two.py",
        "c/main.cpp",
    ] {
        assert_eq!(desk.read(file), "mine");
    }
    assert_eq!(desk.read("c/sample-2.out"), "10\n");
    assert_eq!(desk.read("tests/d/sample-2.out"), "10\n");
}

#[test]
fn no_name_or_link_leads_out_of_the_folder() {
    let desk = Desk::new();
    std::fs::create_dir_all(desk.path("in")).unwrap();
    std::fs::create_dir_all(desk.path("outside")).unwrap();
    judge_base::os::symlink("../outside", desk.path("in/a")).unwrap();
    let listener = Listener::start(&desk, "in");
    let up = json!({"type": "file", "fileName": "../up"});
    listener.post(&problem(
        "../outside/x",
        json!({"input": up, "timeLimit": -1, "memoryLimit": null}),
    ));
    listener.post(&problem("A. Link\"\nchecker = \"x", json!({})));
    assert_eq!(listing(&desk, "outside"), "");
    assert_eq!(listing(&desk, "in"), "a a-link-checker-x outside-x");
    desk.c("sum.c", SUM);
    desk.judge("run in sum.c").exits(0);
}

#[test]
fn a_web_page_cannot_post_and_bad_requests_do_no_harm() {
    let desk = Desk::new();
    let listener = Listener::start(&desk, "");
    let body = problem("A. One", json!({})).to_string();
    for (usual, other) in [
        ("moz-extension://0a1b", "https://page.example"),
        ("moz-extension://0a1b", "http://localhost:8000"),
        ("moz-extension://0a1b", "null"),
        ("application/json", "text/plain"),
        ("localhost:1", "localhost.page.example:1"),
    ] {
        assert_eq!(
            listener.request("POST", &FROM_EXTENSION.replace(usual, other), &body),
            403
        );
    }
    assert_eq!(listener.request("OPTIONS", FROM_EXTENSION, ""), 405);
    for bad in ["", "[]", "{\"name\": 1}", &body[..40]] {
        assert_eq!(listener.request("POST", FROM_EXTENSION, bad), 400);
    }
    assert_eq!(listing(&desk, ""), "");
    let _silent = TcpStream::connect(&listener.address).unwrap();
    listener.post(&problem("A. One", json!({})));
}

#[test]
fn what_would_fail_each_problem_fails_at_the_start() {
    let desk = Desk::new();
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    desk.judge(&format!("listen --port {port}"))
        .exits(2)
        .says("cannot listen on port");
    desk.write("../config/judge/judge.toml", "template = 'gone.cpp'");
    desk.judge("listen --port 0")
        .exits(2)
        .says("gone.cpp is not a file");
}

#[test]
fn a_damaged_request_is_taken_or_refused() {
    let desk = Desk::new();
    let mut listener = Listener::start(&desk, "round");
    let (head, body) = (
        format!("POST / HTTP/1.1\r\n{FROM_EXTENSION}"),
        problem("A. Sum", json!({})),
    );
    let status = |head: &[u8], body: &[u8]| status_of(&listener.address, &request(head, body));
    // The listener would wait if nobody read its screen.
    let mut screen = listener.screen;
    std::thread::spawn(move || std::io::copy(&mut screen, &mut std::io::sink()));
    for_each_damaged(body.to_string(), 100, |body| {
        assert!(status(head.as_bytes(), body).is_some_and(|status| status < 500));
    });
    for_each_damaged(&head, 100, |head| {
        assert!(status(head, b"{}").is_none_or(|status| (400..500).contains(&status)));
    });
    assert_eq!(
        status(head.as_bytes(), body.to_string().as_bytes()),
        Some(200)
    );
    assert!(listener.judge.0.try_wait().unwrap().is_none());
}
