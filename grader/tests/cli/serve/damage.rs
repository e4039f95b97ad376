//! However a request is damaged, the server answers it or closes the connection, and goes on.

use base64::Engine;
use judge_base::text::testing::for_each_damaged;
use serde_json::json;

use super::{Server, TOKEN, bash, class_desk, with};
use crate::packages::{bytes_of, zip_of};
use crate::raw_http::{request, status_of};

fn head(line: &str) -> String {
    format!("{line} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}")
}

#[test]
fn damaged_bodies_are_taken_or_refused() {
    let desk = class_desk();
    let server = Server::start(&desk, "", TOKEN);
    let zip = bytes_of(zip_of(&desk, "problems", ""));
    let base64 = |bytes: &[u8]| base64::prelude::BASE64_STANDARD.encode(bytes);
    let limits = json!({
        "cpu_time_limit": 1.5, "cpu_extra_time": 0.5, "wall_time_limit": 2, "memory_limit": 64000, "stack_limit": 8000,
        "max_processes_and_or_threads": 9, "max_file_size": 10, "number_of_runs": 1, "stdin": "1", "expected_output": "1",
        "command_line_arguments": "a 'b c'", "redirect_stderr_to_stdout": true,
    });
    let fusion = json!({
        "code": ":", "language": "bash", "stdin": "1", "compile_timeout": 5, "run_timeout": 1.5, "memory_limit_MB": 64,
        "files": {"a/b.txt": "MQ==", "c": null}, "fetch_files": ["a/b.txt"],
    });
    let own = json!({"problem": "sum", "language": "shell", "source": ":", "name": "Ann"});
    let post = |path: &str, body: &[u8]| {
        let head = head(&format!("POST {path}"));
        let status = status_of(&server.address, &request(head.as_bytes(), body)).unwrap();
        assert!(status < 500, "{status}: {}", desk.read("../log"));
        status
    };
    for (path, body) in [
        ("/submissions?wait=true&fields=*", with(bash(":"), limits)),
        (
            "/submissions/batch?base64_encoded=true",
            json!({"submissions": [bash("Og=="), {"language_id": 1}]}),
        ),
        ("/run_code", fusion),
        ("/api/v1/submissions?wait=true", own),
    ] {
        let body = body.to_string();
        assert!(post(path, body.as_bytes()) < 300, "{path}");
        for_each_damaged(body, 60, |body| _ = post(path, body));
    }
    for_each_damaged(zip, 40, |zip| {
        let body = with(bash(":"), json!({"additional_files": base64(zip)}));
        post("/submissions?wait=true", body.to_string().as_bytes());
    });
    assert_eq!(server.run(bash("echo 1"))["stdout"], "1\n");
    let log = desk.read("../log");
    assert!(!log.contains("panicked"), "{log}");
}

#[test]
fn damaged_paths_queries_and_headers_are_answered() {
    let desk = class_desk();
    let server = Server::start(&desk, "", TOKEN);
    let token = server.run(bash(":"))["token"].as_str().unwrap().to_owned();
    let status = |head: &[u8]| status_of(&server.address, &request(head, b""));
    for path in [
        &format!("/submissions/{token}?base64_encoded=true&fields=stdout,time"),
        &format!("/submissions/batch?tokens={token},1&fields=*"),
        "/submissions?page=1&per_page=20",
        "/languages/46",
        "/api/v1/problems/su%6d/board",
        "/api/v1/submissions",
        "/metrics",
    ] {
        let sound = head(&format!("GET {path}"));
        assert_eq!(status(sound.as_bytes()), Some(200), "{path}");
        for_each_damaged(path, 100, |path| {
            let head = [b"GET ", path, head("").as_bytes()].concat();
            assert!(status(&head).is_some_and(|status| status < 500));
        });
        for_each_damaged(sound, 40, |head| {
            assert!(status(head).is_none_or(|status| status < 500));
        });
    }
    server.get("/health");
    let log = desk.read("../log");
    assert!(!log.contains("panicked"), "{log}");
}
