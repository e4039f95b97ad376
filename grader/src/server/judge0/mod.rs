//! The routes of Judge0 CE 1.13.1. What Judge0 calls a submission is a *run* elsewhere in judge.
//!
//! | Module | Its job |
//! |---|---|
//! | `request`, `archive` | They check the attributes of a new submission, and unzip its files. |
//! | `view` | It gives a submission's attributes and status to a client. |
//! | `languages`, `information` | They have the routes that describe the server. |
//! | `callback` | It sends a finished submission to its `callback_url`. |

mod archive;
mod callback;
mod information;
mod languages;
mod request;
mod view;

use axum::http::StatusCode;
use judge_base::error::Result;
use judge_workflows::serve::{Record, Refusal, Work};
use serde_json::{Map, Value, json};

use super::Server;
use super::call::{Call, Pending, Reply};
use view::View;

pub use callback::Callbacks;

const MAX_BATCH: usize = 20;
const MAX_PAGE: i64 = 100;
const NOT_UTF_8: &str = "cannot be converted to UTF-8, use base64_encoded=true query parameter";

pub fn route(server: &Server, call: &Call, method: &str, path: &[&str]) -> Result<Reply> {
    let ["submissions", rest @ ..] = path else {
        return Ok(match (method, information::route(server, method, path)?) {
            ("POST", _) if path == ["authenticate"] => Reply::empty(StatusCode::OK),
            ("POST", _) if path == ["authorize"] => {
                authorised(server, || Ok(Reply::empty(StatusCode::OK)))?
            }
            (_, reply) => reply.unwrap_or_else(not_found),
        });
    };
    let view = match View::of(call) {
        Ok(view) => view,
        Err(message) => return Ok(bad(message)),
    };
    match (method, rest) {
        ("POST", []) => create(server, call, view),
        ("POST", ["batch"]) => create_batch(server, call),
        ("GET", []) => authorised(server, || list(server, call, &view)),
        ("GET", ["batch"]) => show_batch(server, call, &view),
        ("GET", [token]) => Ok(match find(server, token, &view)? {
            None => not_found(),
            Some(None) => bad(format!("some attributes for this submission {NOT_UTF_8}")),
            Some(Some(shown)) => Reply::json(StatusCode::OK, &shown),
        }),
        ("DELETE", [_]) => authorised(server, || Ok(bad("delete not allowed"))),
        _ => Ok(not_found()),
    }
}

/// Judge0 forbids some routes until a second token is set. Here they need only that there is one.
fn authorised(server: &Server, route: impl FnOnce() -> Result<Reply>) -> Result<Reply> {
    server
        .token
        .as_ref()
        .map_or(Ok(Reply::empty(StatusCode::FORBIDDEN)), |_| route())
}

fn bad(message: impl std::fmt::Display) -> Reply {
    Reply::error(StatusCode::BAD_REQUEST, message)
}

fn not_found() -> Reply {
    Reply::json(
        StatusCode::NOT_FOUND,
        &json!({"status": 404, "error": "Not Found"}),
    )
}

fn refused(refusal: Refusal) -> Reply {
    let message = match refusal {
        Refusal::Closed => "Judge0 is currently in maintenance.",
        Refusal::QueueIsFull | Refusal::TooFast => "queue is full",
    };
    Reply::error(StatusCode::SERVICE_UNAVAILABLE, message)
}

/// Reads a body of JSON or of a form. curl calls JSON a form, unless it is told otherwise.
fn attributes_in(call: &Call) -> Result<Map<String, Value>, String> {
    let is_json = call
        .header("content-type")
        .is_some_and(|it| it.contains("json"))
        || call.body.trim_ascii_start().starts_with(b"{");
    if is_json && !call.body.is_empty() {
        return serde_json::from_slice(&call.body)
            .map_err(|error| format!("invalid JSON: {error}"));
    }
    let pairs = form_urlencoded::parse(&call.body).into_owned();
    Ok(pairs.map(|(name, value)| (name, value.into())).collect())
}

fn create(server: &Server, call: &Call, view: View) -> Result<Reply> {
    let work = match attributes_in(call).map(|given| request::read(server, &given, view.is_base64))
    {
        Ok(Ok(work)) => work,
        Ok(Err(faults)) => return Ok(Reply::json(StatusCode::UNPROCESSABLE_ENTITY, &faults)),
        Err(message) => return Ok(bad(message)),
    };
    let (pending, waiter) = Pending::if_asked(call).unzip();
    let token = match server.service.accept("", &[work], waiter)? {
        Ok(mut tokens) => tokens.remove(0),
        Err(refusal) => return Ok(refused(refusal)),
    };
    let Some(pending) = pending else {
        return Ok(Reply::json(StatusCode::CREATED, &json!({"token": token})));
    };
    let finish = move |record: Record| {
        let error = || json!({"token": token, "error": format!("some attributes for this submission {NOT_UTF_8}")});
        Reply::json(
            StatusCode::CREATED,
            &view.show(&record, false).unwrap_or_else(error),
        )
    };
    Ok(Reply::Later(pending, Box::new(finish)))
}

fn batch_fault(size: usize) -> Option<Reply> {
    match size {
        0 => Some(bad("there should be at least one submission in a batch")),
        1..=MAX_BATCH => None,
        _ => Some(bad(format!(
            "number of submissions in a batch should be less than or equal to {MAX_BATCH}"
        ))),
    }
}

fn create_batch(server: &Server, call: &Call) -> Result<Reply> {
    let body = match attributes_in(call) {
        Ok(body) => body,
        Err(message) => return Ok(bad(message)),
    };
    let items = body
        .get("submissions")
        .and_then(Value::as_array)
        .map_or(&[][..], Vec::as_slice);
    if let Some(fault) = batch_fault(items.len()) {
        return Ok(fault);
    }
    let (mut work, mut faults) = (Vec::new(), Vec::new());
    for item in items {
        let read = request::read(
            server,
            item.as_object().unwrap_or(&Map::new()),
            call.flag("base64_encoded"),
        );
        faults.push(read.map(|it| work.push(it)).err());
    }
    let mut tokens = match server.service.accept("", &work, None)? {
        Ok(tokens) => tokens.into_iter(),
        Err(refusal) => return Ok(refused(refusal)),
    };
    let status = if work.is_empty() {
        StatusCode::UNPROCESSABLE_ENTITY
    } else {
        StatusCode::CREATED
    };
    let replies = faults
        .into_iter()
        .map(|fault| fault.unwrap_or_else(|| json!({"token": tokens.next()})));
    Ok(Reply::json(status, &replies.collect()))
}

/// Returns `None` for an unknown token, and `Some(None)` if a text is not UTF-8.
fn find(server: &Server, token: &str, view: &View) -> Result<Option<Option<Value>>> {
    let is_running = server.service.state().running.contains_key(token);
    let record = server.service.ledger().get(token)?;
    Ok(record
        .filter(|it| matches!(it.work, Work::Run(..)))
        .map(|it| view.show(&it, is_running)))
}

/// Answers with some submissions, and the other fields of `reply`.
fn show_all<'a>(
    server: &Server,
    tokens: impl Iterator<Item = &'a str>,
    view: &View,
    mut reply: Value,
) -> Result<Reply> {
    let mut all = Vec::new();
    for token in tokens {
        match find(server, token, view)? {
            Some(None) => {
                return Ok(bad(format!(
                    "some attributes for one or more submissions {NOT_UTF_8}"
                )));
            }
            found => all.push(found.flatten()),
        }
    }
    reply["submissions"] = json!(all);
    Ok(Reply::json(StatusCode::OK, &reply))
}

fn show_batch(server: &Server, call: &Call, view: &View) -> Result<Reply> {
    let tokens = call
        .parameter("tokens")
        .unwrap_or_default()
        .split(',')
        .map(str::trim)
        .filter(|it| !it.is_empty());
    batch_fault(tokens.clone().count())
        .map_or_else(|| show_all(server, tokens, view, json!({})), Ok)
}

fn list(server: &Server, call: &Call, view: &View) -> Result<Reply> {
    let number = |name: &str, default: i64, most: i64| {
        let Some(text) = call.query.get(name) else {
            return Ok(default);
        };
        text.parse()
            .ok()
            .filter(|it| (1..=most).contains(it))
            .ok_or(format!("invalid {name}: {text}"))
    };
    let (page, size) = match (
        number("page", 1, i32::MAX.into()),
        number("per_page", 20, MAX_PAGE),
    ) {
        (Ok(page), Ok(size)) => (page, size),
        (Err(message), _) | (_, Err(message)) => return Ok(bad(message)),
    };
    let tokens = server
        .service
        .ledger()
        .latest(Work::RUN, "", (page - 1) * size, size)?;
    let total = server.service.ledger().count(Work::RUN, "", u32::MAX)?;
    let pages = (total + size - 1) / size;
    let meta = json!({
        "current_page": page,
        "next_page": (page < pages).then_some(page + 1),
        "prev_page": (page > 1).then_some(page - 1),
        "total_pages": pages,
        "total_count": total,
    });
    show_all(
        server,
        tokens.iter().map(String::as_str),
        view,
        json!({"meta": meta}),
    )
}
