//! SandboxFusion's `/run_code`.

use serde_json::json;

use super::{Server, with};
use crate::support::Desk;

#[test]
fn a_run_has_its_result_and_its_files() {
    let desk = Desk::new();
    desk.write("private", "secret");
    let server = Server::start(&desk, "", "");
    let run = |code: &str, more| {
        server.call(
            "POST /run_code",
            with(
                json!({"code": code, "language": "bash", "memory_limit_MB": null}),
                more,
            ),
        )
    };
    let code = format!(
        "cat a/in > out; cat; ln -s {} link",
        desk.path("private").display()
    );
    let (_, got) = run(
        &code,
        json!({"stdin": "x", "files": {"a/in": "aGk=", "no": null}, "fetch_files": ["./out", "link", "none"]}),
    );
    assert_eq!(
        json!([got["status"], got["compile_result"], got["files"]]),
        json!(["Success", null, {"./out": "aGk="}])
    );
    assert_eq!(
        [&got["run_result"]["stdout"], &got["run_result"]["stderr"]],
        ["x", ""]
    );
    for (code, expected) in [
        ("echo a; exit 2", json!(["Finished", 2, "a\n"])),
        ("echo a; sleep 9", json!(["TimeLimitExceeded", null, "a\n"])),
    ] {
        let (status, got) = run(code, json!({"run_timeout": 0.5}));
        let result = &got["run_result"];
        assert_eq!((status, &got["status"]), (200, &json!("Failed")));
        assert_eq!(
            json!([result["status"], result["return_code"], result["stdout"]]),
            expected
        );
    }
    for bad in [
        json!({"language": "cuda"}),
        json!({"files": {"../up": ""}}),
        json!({"files": {"a": "", "a/b": ""}}),
        json!({"fetch_files": [desk.path("private")]}),
        json!({"run_timeout": 0}),
    ] {
        let (status, got) = run("true", bad);
        assert!(
            status == 422 && got["detail"][0]["msg"].is_string(),
            "{got}"
        );
    }
    assert_eq!(server.get("/v1/ping"), "pong");
}
