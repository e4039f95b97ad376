//! A request as the routes see it, and their replies.

use std::collections::BTreeMap;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use judge_workflows::serve::{Record, Waiter};
use serde_json::{Value, json};
use tokio::sync::oneshot;

/// A request that has been read.
pub struct Call {
    pub method: Method,
    /// The decoded parts of its path. Empty ones are left out, so a trailing slash does not count.
    pub path: Vec<String>,
    pub query: BTreeMap<String, String>,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Call {
    /// Returns a request whose body is still to be read.
    pub fn of(parts: Parts) -> Self {
        let decoded = |part| {
            percent_encoding::percent_decode_str(part)
                .decode_utf8_lossy()
                .into_owned()
        };
        Self {
            method: if parts.method == Method::HEAD {
                Method::GET
            } else {
                parts.method
            },
            path: parts
                .uri
                .path()
                .split('/')
                .filter(|part| !part.is_empty())
                .map(decoded)
                .collect(),
            query: form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes())
                .into_owned()
                .collect(),
            headers: parts.headers,
            body: Bytes::new(),
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .get(name)
            .map(|value| value.to_str().unwrap_or_default())
    }

    /// Returns a parameter of the query, or else the header of that name.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.query
            .get(name)
            .map(String::as_str)
            .or(self.header(name))
    }

    /// Returns whether a flag of the query is on.
    pub fn flag(&self, name: &str) -> bool {
        self.query.get(name).is_some_and(|value| value == "true")
    }
}

/// What a route answers.
pub enum Reply {
    Now(Response),
    /// The answer is made of work that has not ended yet.
    Later(Pending, Box<dyn FnOnce(Record) -> Reply + Send>),
}

/// The end of some work, which a client waits for.
pub struct Pending {
    pub record: oneshot::Receiver<Record>,
    /// After this long, the client gets 504.
    pub patience: Duration,
}

struct Handover(oneshot::Sender<Record>);

impl Waiter for Handover {
    fn is_waiting(&self) -> bool {
        !self.0.is_closed()
    }

    fn finish(self: Box<Self>, record: Record) {
        // A client that has gone finds the record by its token.
        let _ = self.0.send(record);
    }
}

impl Pending {
    /// Like [`new`](Self::new), if a request has `wait=true`.
    pub fn if_asked(call: &Call) -> Option<(Self, Box<dyn Waiter>)> {
        const PATIENCE: Duration = Duration::from_secs(3600);
        call.flag("wait").then(|| Self::new(PATIENCE))
    }

    /// Returns one, with the waiter that the service must get.
    pub fn new(patience: Duration) -> (Self, Box<dyn Waiter>) {
        let (sender, record) = oneshot::channel();
        (Self { record, patience }, Box::new(Handover(sender)))
    }
}

impl Reply {
    pub fn empty(status: StatusCode) -> Self {
        Self::Now(status.into_response())
    }

    pub fn text(kind: &'static str, text: impl Into<Body>) -> Self {
        Self::Now(([(header::CONTENT_TYPE, kind)], text.into()).into_response())
    }

    pub fn json(status: StatusCode, value: &Value) -> Self {
        let kind = HeaderValue::from_static("application/json; charset=utf-8");
        Self::Now((status, [(header::CONTENT_TYPE, kind)], value.to_string()).into_response())
    }

    pub fn error(status: StatusCode, message: impl std::fmt::Display) -> Self {
        Self::json(status, &json!({"error": message.to_string()}))
    }
}
