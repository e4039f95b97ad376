//! judge's own API, as an operator and as a person use it.

use serde_json::{Value, json};

use super::{Server, TOKEN, c_source, class_desk};
use crate::programs::eventually;
use crate::support::SUM;

const SUBMIT: &str = "POST /api/v1/submissions?wait=true";

fn solution(body: &str) -> Value {
    json!({"problem": "sum", "language": "c", "source": c_source(body), "name": "Ann"})
}

#[test]
fn a_person_has_only_their_own_work_and_nothing_of_a_secret_case() {
    let desk = class_desk();
    let server = Server::start(&desk, "--people class.txt", TOKEN);
    let [ann, bo] = ["Ann", "<i>Bo"].map(|name| server.key_of(name));
    let (_, right) = server.call_as(&ann, SUBMIT, solution(SUM));
    assert_eq!(
        json!([right["verdict"], right["counts"]]),
        json!(["AC", {"AC": 2}])
    );
    let leak = r#"int a; scanf("%d", &a); fprintf(stderr, "%d", a); printf("%d", a < 9 ? 3 : a);"#;
    let (_, wrong) = server.call_as(&bo, SUBMIT, solution(leak));
    assert_eq!(
        json!([wrong["name"], wrong["counts"]]),
        json!(["<i>Bo", {"AC": 1, "WA": 1}])
    );
    let path = format!("/api/v1/submissions/{}", wrong["id"].as_str().unwrap());
    let public = [
        wrong.clone(),
        server
            .call_as(&bo, "GET /api/v1/problems/sum", Value::Null)
            .1,
    ];
    for secret in ["70001", "140003", "hidden-name"] {
        assert!(
            server.get(&path).to_string().contains(secret)
                && !json!(public).to_string().contains(secret)
        );
    }
    assert_eq!(
        server.call_as(&ann, &format!("GET {path}"), Value::Null).0,
        404
    );
    assert_eq!(
        server
            .call_as(&ann, "GET /api/v1/submissions", Value::Null)
            .1
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_eq!(
        server
            .call_as(&ann, "POST /submissions", super::bash("true"))
            .0,
        403
    );

    for (spaces, status) in [(300_000, 422), (8_000_000, 413)] {
        assert_eq!(
            server
                .call_as(&ann, SUBMIT, solution(&" ".repeat(spaces)))
                .0,
            status
        );
    }

    // A worse try does not cost a place.
    assert_eq!(
        server.call_as(&ann, SUBMIT, solution("broken")).1["verdict"],
        "CE"
    );
    let board = server.get("/api/v1/problems/sum/board");
    assert_eq!(
        json!([board[0]["name"], board[0]["verdict"], board[1]["name"]]),
        json!(["Ann", "AC", "<i>Bo"])
    );
    desk.json("board sum")
        .gets("AC WA")
        .never_says("a stale entry");
    let statuses = Vec::from_iter((0..9).map(|_| {
        server
            .call_as(&ann, "POST /api/v1/submissions", solution("broken"))
            .0
    }));
    assert_eq!(statuses[7..], [202, 429]);

    drop(server);
    desk.write("class.txt", "Ann");
    let server = Server::start(&desk, "--people class.txt", TOKEN);
    assert_eq!(
        [ann, bo].map(|key| server.call_as(&key, "GET /api/v1/me", Value::Null).0),
        [200, 401]
    );
}

#[test]
fn cases_can_be_followed_as_they_finish() {
    let desk = class_desk();
    let server = Server::start(&desk, "-j 1", "");
    let slow = json!({"problem": "sum", "language": "shell", "source": "read a b; [ $a = 1 ] || sleep 3; echo $((a + b))"});
    let path = format!(
        "/api/v1/submissions/{}",
        server.call("POST /api/v1/submissions", slow).1["id"]
            .as_str()
            .unwrap()
    );
    eventually("one case is done", || {
        server.get(&path)["counts"] == json!({"AC": 1})
    });
    eventually("both are", || server.get(&path)["verdict"] == "AC");
    assert_eq!(server.get("/api/v1/problems/sum/board"), json!([]));
    for (field, value) in [
        ("language", "cargo"),
        ("problem", "../desk"),
        ("source", " "),
        ("name", "reference"),
    ] {
        assert_eq!(
            server
                .call(SUBMIT, super::with(solution(SUM), json!({field: value})))
                .0,
            422
        );
    }
}

#[test]
fn the_openapi_document_has_the_routes_and_their_fields() {
    let desk = class_desk();
    let server = Server::start(&desk, "", "");
    let (_, submission) = server.call(SUBMIT, solution(SUM));
    let document = server.get("/api/v1/openapi.json");
    for (path, route) in document["paths"].as_object().unwrap() {
        let path = path
            .replace("{name}", "sum")
            .replace("{id}", submission["id"].as_str().unwrap());
        let reply = server.get(&format!("/api/v1{path}"));
        let schema = &route["get"]["responses"]["200"]["content"]["application/json"]["schema"];
        let schema = schema.get("items").unwrap_or(schema);
        let schema = schema["$ref"]
            .as_str()
            .map_or(schema, |name| document.pointer(&name[1..]).unwrap());
        for field in reply.get(0).unwrap_or(&reply).as_object().unwrap().keys() {
            assert!(schema["properties"].get(field).is_some(), "{path} {field}");
        }
    }
}
