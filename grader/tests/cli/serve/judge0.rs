//! The routes of Judge0.

use std::io::{Cursor, Read, Write};
use std::net::TcpListener;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{Server, TOKEN, bash, c_source, with};
use crate::programs::eventually;
use crate::support::Desk;

fn c(body: &str) -> Value {
    json!({"language_id": "50", "source_code": c_source(body)})
}

fn zipped(files: &[(&str, &str)]) -> String {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    BASE64_STANDARD.encode(zip.finish().unwrap().into_inner())
}

#[test]
fn each_way_to_end_has_its_status() {
    let desk = Desk::new();
    let server = Server::start(&desk, "", "");
    let hog = "char *volatile p = malloc(99 << 20); memset(p, 1, 99 << 20); return p[argc] - 1;";
    for (attributes, expected) in [
        (
            with(
                bash("cat"),
                json!({"stdin": "a \nb", "expected_output": "a\r\nb\n\n"}),
            ),
            json!([3, 0, null, null]),
        ),
        (
            with(bash("echo ' a'"), json!({"expected_output": "a"})),
            json!([4, 0, null, null]),
        ),
        (
            with(
                c("for (volatile long n = 0; n < 1e11; n++);"),
                json!({"cpu_time_limit": "0.1", "cpu_extra_time": 0}),
            ),
            json!([5, 0, null, "Time limit exceeded"]),
        ),
        (
            with(bash("sleep 9"), json!({"wall_time_limit": 1})),
            json!([5, 0, null, "Time limit exceeded (wall clock)"]),
        ),
        (c("undeclared;"), json!([6, null, null, null])),
        (
            c("return *(volatile int *)0;"),
            json!([7, 0, 11, "Caught fatal signal 11"]),
        ),
        (
            with(c(r#"printf("%5000d", 1);"#), json!({"max_file_size": 1})),
            json!([8, 0, 25, "Caught fatal signal 25"]),
        ),
        (c("abort();"), json!([10, 0, 6, "Caught fatal signal 6"])),
        (
            bash("exit 3"),
            json!([11, 3, null, "Exited with error status 3"]),
        ),
        (
            with(c(hog), json!({"memory_limit": 32000.0})),
            json!([11, 137, null, "Exited with error status 137"]),
        ),
    ] {
        let got = server.run(attributes);
        assert_eq!(
            json!([
                got["status_id"],
                got["exit_code"],
                got["exit_signal"],
                got["message"]
            ]),
            expected,
            "{got}"
        );
        assert_eq!(got.as_object().unwrap().len(), 35);
        assert_eq!(got["compile_output"].is_string(), got["status_id"] == 6);
    }
    assert_eq!(server.get("/statistics")["submissions"]["total"], 10);
}

#[test]
#[ignore = "needs python3"]
fn python_fails_as_it_does_by_itself() {
    let desk = Desk::new();
    let server = Server::start(&desk, "", "");
    let python = |source: &str, more| {
        server.run(with(
            json!({"language_id": 71, "source_code": source}),
            more,
        ))
    };
    let crash = python("1 / 0", json!({}));
    assert!(
        crash["stderr"]
            .as_str()
            .unwrap()
            .starts_with("Traceback (most recent call last):\n  File \"script.py\", line 1"),
        "{crash}"
    );
    let broken = python("print(", json!({}));
    assert_eq!([&broken["status_id"], &broken["exit_code"]], [11, 1]);
    assert!(
        broken["stderr"]
            .as_str()
            .unwrap()
            .starts_with("SyntaxError")
    );
    for files in [Value::Null, zipped(&[("helper.py", "")]).into()] {
        let source = format!(
            "import sys{}; print(sys.argv[1:])",
            if files.is_null() { "" } else { ", helper" }
        );
        assert_eq!(
            python(
                &source,
                json!({"command_line_arguments": "a 'b c'", "additional_files": files})
            )["stdout"],
            "['a', 'b c']\n"
        );
    }
}

#[test]
fn options_arguments_and_files_reach_the_program() {
    let desk = Desk::new();
    let server = Server::start(&desk, "", "");
    let body = "\n#include \"lib/n.h\"\nprintf(\"%d %d %s %c\", N, M, argv[1], getc(fopen(\"data\", \"r\")));";
    let files = zipped(&[
        ("lib/n.h", "#define N 1"),
        ("data", "x"),
        ("main.c", "not this"),
    ]);
    let more = json!({"compiler_options": "-DM=2", "command_line_arguments": "'a; b'", "additional_files": files, "number_of_runs": 2});
    assert_eq!(server.run(with(c(body), more))["stdout"], "1 2 a b x");
    assert_eq!(
        server.run(with(
            bash("echo a >&2"),
            json!({"redirect_stderr_to_stdout": true})
        ))["stdout"],
        "a\n"
    );
    assert_eq!(
        server.run(json!({"language_id": 43, "source_code": "text"}))["stdout"],
        "text"
    );
    assert_eq!(
        server.run(json!({"language_id": 44, "source_code": "text"}))["status_id"],
        11
    );
    let scripts = |compile| json!({"language_id": 89, "additional_files": zipped(&[("compile", compile), ("run", "cat made")])});
    assert_eq!(server.run(scripts("echo 5 > made"))["stdout"], "5\n");
    let failed = server.run(scripts("echo no >&2; false"));
    assert_eq!(
        json!([failed["status_id"], failed["compile_output"]]),
        json!([6, "no\n"])
    );
    for files in [
        zipped(&[("../up", "")]),
        zipped(&[("big", &"0".repeat(11 << 20))]),
        "AAAA".into(),
    ] {
        let (status, faults) = server.call(
            "POST /submissions",
            with(bash("true"), json!({"additional_files": files})),
        );
        assert!(
            status == 422 && faults["additional_files"].is_array(),
            "{faults}"
        );
    }
}

#[test]
fn base64_fields_forms_and_batches_work_as_in_judge0() {
    let desk = Desk::new();
    let server = Server::start(&desk, "", TOKEN);
    let source = BASE64_STANDARD.encode(r"printf '\xff%045d' 0") + "\n";
    let (_, got) = server.call(
        "POST /submissions?wait=true&base64_encoded=true&fields=stdout,token,cpu_time_limit",
        bash(&source),
    );
    assert_eq!(got["stdout"], format!("/zAw{}\nMA==\n", "MDAw".repeat(14)));
    assert_eq!(got["cpu_time_limit"], "5.0");
    let path = format!("GET /submissions/{}", got["token"].as_str().unwrap());
    assert_eq!(server.call(&path, Value::Null).0, 400);
    assert_eq!(
        server
            .call(&format!("{path}?fields=a,time,b"), Value::Null)
            .1,
        json!({"error": "invalid fields: [a, b]"})
    );
    let form = server.raw(
        &format!("POST /submissions?wait=true&fields=stdout&X-Auth-Token={TOKEN}"),
        "Host: a",
        "language_id=46&source_code=echo+1",
    );
    assert_eq!(form, (201, r#"{"stdout":"1\n"}"#.into()));

    let bad = json!({"language_id": 4, "memory_limit": 1, "cpu_time_limit": 99, "enable_network": true, "callback_url": "http://localhost/"});
    let (status, replies) = server.call(
        "POST /submissions/batch",
        json!({"submissions": [bad, bash("echo 2")]}),
    );
    assert_eq!(status, 201);
    assert_eq!(
        replies[0],
        json!({
            "language_id": ["language with id 4 is archived and cannot be used anymore"], "source_code": ["can't be blank"],
            "memory_limit": ["must be greater than or equal to 2048"], "cpu_time_limit": ["must be less than or equal to 15.0"],
            "enable_network": ["enabling network is not allowed"], "callback_url": ["setting callback is not allowed"],
        })
    );
    let path = format!(
        "/submissions/batch?tokens=none,{}&fields=stdout",
        replies[1]["token"].as_str().unwrap()
    );
    eventually("the batch ends", || {
        server.get(&path) == json!({"submissions": [null, {"stdout": "2\n"}]})
    });
    assert_eq!(
        server
            .call(
                "POST /submissions/batch",
                json!({"submissions": vec![bash("true"); 21]})
            )
            .0,
        400
    );
    let page = server.get("/submissions?per_page=1&page=2&fields=stdout");
    assert_eq!(
        json!([page["submissions"], page["meta"]["total_pages"]]),
        json!([[{"stdout": "1\n"}], 3])
    );
}

#[test]
fn it_describes_itself_with_only_the_languages_that_it_has() {
    let desk = Desk::new();
    desk.write(
        "judge.toml",
        "[languages.ruby]\nrun = \"no-such-ruby {main}\"\n",
    );
    let server = Server::start(&desk, "", "");
    let languages = server.get("/languages");
    let has = |id: u32| {
        languages
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["id"] == id)
    };
    assert!(has(50) && has(89) && !has(72));
    assert_eq!(server.get("/languages/50")["source_file"], "main.c");
    assert_eq!(server.get("/config_info").as_object().unwrap().len(), 39);
    assert_eq!(server.get("/about")["version"], "1.13.1");
    assert_eq!(
        server.get("/statuses")[13],
        json!({"id": 14, "description": "Exec Format Error"})
    );
    assert_eq!(server.call("GET /submissions", Value::Null).0, 403);
}

#[test]
fn a_callback_goes_only_to_a_listed_host_and_port() {
    let (desk, listener) = (Desk::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let host = listener.local_addr().unwrap();
    let server = Server::start(&desk, &format!("--callback-host {host}"), "");
    let calling = |url: String| with(bash("echo hi"), json!({"callback_url": url}));
    for url in [
        format!("http://{}/", server.address),
        format!("http://{host}@{}/", server.address),
    ] {
        assert_eq!(server.call("POST /submissions", calling(url)).0, 422);
    }
    server.run(calling(format!("http://{host}/done?id=1")));
    listener.set_nonblocking(true).unwrap();
    let (mut socket, mut request) = (None, Vec::new());
    eventually("the callback comes", || {
        socket = socket
            .take()
            .or_else(|| listener.accept().ok().map(|it| it.0));
        if let Some(socket) = &mut socket {
            socket.set_nonblocking(true).unwrap();
            let _ = socket.read_to_end(&mut request);
        }
        request.ends_with(b"}")
    });
    let request = String::from_utf8(request).unwrap();
    assert!(
        request.starts_with("PUT /done?id=1 ") && request.contains(r#""stdout":"aGkK\n""#),
        "{request}"
    );
}
