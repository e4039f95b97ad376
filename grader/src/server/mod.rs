//! The HTTP end of `judge serve`. It turns requests into work for a [`Service`].
//!
//! | Module | Its job |
//! |---|---|
//! | `connections` | It listens, reads each request under limits, and shuts down in order. |
//! | `call` | It has a request as the routes see it, and their replies. |
//! | `access` | It decides who a request is from. |
//! | `judge0` | It has the routes of Judge0 CE. |
//! | `fusion` | It has the routes of SandboxFusion. |
//! | `api` | It has judge's own routes, which the page in `page/` uses. |
//! | `monitoring` | It has the health route and the metrics. |

mod access;
mod api;
mod call;
mod connections;
mod fusion;
mod judge0;
mod monitoring;

use axum::http::StatusCode;
use judge_base::cache::Digest;
use judge_base::error::Result;
use judge_workflows::serve::Service;

use access::Caller;
use call::{Call, Reply};

pub use connections::serve;
pub use judge0::Callbacks;

/// All that the routes share.
pub struct Server {
    pub service: Service,
    /// A hash of the operator's token, if there is one.
    pub token: Option<Digest>,
    pub callbacks: Callbacks,
}

const HTML: &str = "text/html; charset=utf-8";

/// The files that anybody may fetch, each with its path and its type.
#[rustfmt::skip]
const FILES: [(&str, &str, &str); 4] = [
    ("page", HTML, include_str!("page/page.html")),
    ("page.js", "text/javascript; charset=utf-8", include_str!("page/page.js")),
    ("page.css", "text/css", concat!(include_str!("../../templates/html/style.css"), include_str!("page/page.css"))),
    ("api/v1/openapi.json", "application/json", include_str!("openapi.json")),
];

impl Server {
    /// Answers a request that needs no token. Returns `None` for any other.
    fn open_route(&self, call: &Call) -> Option<Reply> {
        let path = call.path.join("/");
        match (call.method.as_str(), &*path) {
            ("GET", "") => Some(Reply::empty(StatusCode::OK)),
            ("GET", "health") => Some(monitoring::health(self)),
            ("GET", _) => FILES
                .iter()
                .find(|file| file.0 == path)
                .map(|&(_, kind, text)| Reply::text(kind, text)),
            // A browser asks before another site's script may send a token.
            ("OPTIONS", _) => Some(Reply::empty(StatusCode::NO_CONTENT)),
            _ => None,
        }
    }

    /// Answers a request. It may block, but not for a program.
    fn route(&self, caller: &Caller, call: &Call) -> Result<Reply> {
        let path = Vec::from_iter(call.path.iter().map(String::as_str));
        match (caller, call.method.as_str(), &path[..]) {
            (_, method, ["api", "v1", rest @ ..]) => api::route(self, caller, call, method, rest),
            (Caller::Person(_), ..) => Ok(Reply::empty(StatusCode::FORBIDDEN)),
            (_, "GET", ["metrics"]) => Ok(monitoring::metrics(self)),
            (_, "GET", ["v1", "ping"]) => Ok(Reply::json(StatusCode::OK, &"pong".into())),
            (_, "POST", ["run_code"]) => fusion::run_code(self, call),
            (_, method, path) => judge0::route(self, call, method, path),
        }
    }
}
