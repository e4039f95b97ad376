//! What makes a server safe to leave running.

use std::io::Write;
use std::net::TcpStream;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::{Server, TOKEN, bash, with};
use crate::programs::eventually;
use crate::support::{Desk, Outcome};
use judge_base::os::Canonical;

#[test]
fn a_web_page_or_a_stranger_is_turned_away() {
    let desk = Desk::new();
    let body = bash("true").to_string();
    let server = Server::start(&desk, "", "");
    for (headers, status) in [
        ("Host: 127.0.0.1:1", 201),
        ("Host: localhost:1\r\nOrigin: http://localhost:1", 201),
        ("Host: localhost:1\r\nOrigin: http://localhost:2", 403),
        ("Host: localhost\r\nOrigin: null", 403),
        (
            "Host: rebound.example\r\nOrigin: http://rebound.example",
            403,
        ),
    ] {
        assert_eq!(
            server.raw("POST /submissions", headers, &body).0,
            status,
            "{headers}"
        );
    }
    drop(server);
    let server = Server::start(&desk, "", TOKEN);
    for (token, status) in [("", 401), ("wrong", 401), (TOKEN, 201)] {
        assert_eq!(
            server
                .raw(
                    "POST /submissions",
                    &format!("Host: a\r\nX-Auth-Token: {token}"),
                    &body
                )
                .0,
            status
        );
    }
    assert_eq!(
        ["GET /health", "GET /metrics"].map(|route| server.raw(route, "Host: a", "").0),
        [200, 401]
    );
    assert!(
        !server.run(bash("env"))["stdout"]
            .as_str()
            .unwrap()
            .contains(TOKEN)
    );
}

#[test]
fn it_refuses_to_start_in_an_unsafe_way() {
    let desk = Desk::new();
    let refusal = |flags: &str| {
        Outcome::of(
            desk.command(&format!("serve {flags}"))
                .env_remove("JUDGE_TOKEN"),
        )
        .exits(2)
    };
    refusal("--listen 0.0.0.0:0").says("JUDGE_TOKEN");
    refusal("--listen 127.0.0.1:0 --people list").says("submit as another");
    refusal("--listen 127.0.0.1:0 --allow-read .").says("never get --allow-read");
    let _first = Server::start(&desk, "", "");
    refusal("--listen 127.0.0.1:0").says("another server is using");
}

#[test]
fn a_program_gets_neither_the_operators_files_nor_the_state() {
    let desk = Desk::new();
    desk.write("../shown/file", "private");
    let file = desk.path("../shown/file").canonical().unwrap();
    desk.write(
        "../config/judge/judge.toml",
        format!("allow_read = [{file:?}]"),
    );
    desk.write("cat.sh", format!("cat {}", file.display()));
    desk.piped("try cat.sh", "").exits(0).says("private");
    let server = Server::start(&desk, "", "");
    for path in [file, desk.path(".judge/server/server.db")] {
        assert!(path.exists());
        assert_eq!(
            server.run(bash(&format!("cat {}", path.display())))["status_id"],
            11
        );
    }
}

#[test]
fn too_much_is_refused_and_a_slow_client_holds_up_nobody() {
    let desk = Desk::new();
    let server = Server::start(&desk, "-j 1 --queue 2", "");
    let mut slow = TcpStream::connect(&server.address).unwrap();
    slow.write_all(b"POST /submissions HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
        .unwrap();
    assert_eq!(
        server
            .raw(
                "POST /submissions",
                "Host: localhost\r\nContent-Length: 99999999",
                ""
            )
            .0,
        413
    );
    let sleeper = || {
        server.call(
            "POST /submissions",
            with(bash("sleep 20"), json!({"wall_time_limit": 20})),
        )
    };
    eventually("the queue fills", || {
        sleeper().0 == 503
            && server.get("/workers")[0]["size"] == 2
            && server
                .get("/metrics")
                .as_str()
                .unwrap()
                .contains("\njudge_running 2\n")
    });
    assert_eq!(sleeper(), (503, json!({"error": "queue is full"})));
    assert_eq!(
        server
            .call("POST /run_code", json!({"code": "", "language": "bash"}))
            .0,
        504
    );
}

#[test]
fn accepted_work_survives_a_kill_and_a_termination_finishes_it() {
    let desk = Desk::new();
    let send = |server: &Server| [(); 3].map(|()| server.send(bash("sleep 0.7")));
    let killed = send(&Server::start(&desk, "-j 1", ""));
    let mut server = Server::start(&desk, "-j 1", "");
    let drained = send(&server);
    kill_process(Pid::from_child(&server.judge.0), Signal::TERM).unwrap();
    eventually("it drains", || {
        server.call("GET /health", Value::Null).0 == 503
    });
    assert_eq!(server.call("POST /submissions", bash("true")).0, 503);
    eventually("it ends", || server.judge.0.try_wait().unwrap().is_some());
    assert!(server.judge.0.wait().unwrap().success());

    let server = Server::start(&desk, "", "");
    assert!(
        killed
            .iter()
            .chain(&drained)
            .all(|token| server.status_of(token) == 3)
    );
    assert!(
        server
            .get("/metrics")
            .as_str()
            .unwrap()
            .contains("judge_finished_total{verdict=\"OK\"} 0\n")
    );
    drop(server);
    let server = Server::start(&desk, "--keep-days 0.000001", "");
    eventually("old results expire", || {
        server
            .call(&format!("GET /submissions/{}", killed[0]), Value::Null)
            .0
            == 404
    });
}
