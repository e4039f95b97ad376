//! Sends a finished submission to its `callback_url`, if the operator has listed that host. It
//! follows no redirect, and reads nothing of the reply.

use std::sync::Arc;
use std::time::Duration;

use axum::http::uri::Authority;
use axum::http::{Request, Uri, header};
use hyper_util::rt::TokioIo;
use judge_workflows::serve::{Record, Work};
use tokio::net::TcpStream;
use tokio::runtime::Handle;
use tokio::sync::Semaphore;

use super::view::View;
use crate::render::terminal;

pub const TRIES: usize = 3;
/// How long one try may take.
pub const TIME: Duration = Duration::from_secs(5);
/// How many callbacks may be under way. Further ones are dropped.
const MAX_UNDER_WAY: u32 = 256;

/// The hosts that may be called.
pub struct Callbacks {
    hosts: Vec<Authority>,
    places: Arc<Semaphore>,
}

fn address_of(authority: &Authority) -> (String, u16) {
    let host = authority.host().trim_matches(['[', ']']).to_lowercase();
    (host, authority.port_u16().unwrap_or(80))
}

impl Callbacks {
    pub fn new(hosts: Vec<Authority>) -> Self {
        Self {
            hosts,
            places: Arc::new(Semaphore::new(MAX_UNDER_WAY as usize)),
        }
    }

    pub(super) fn are_on(&self) -> bool {
        !self.hosts.is_empty()
    }

    /// Returns a URL and its address, if it is plain HTTP to a listed host and port.
    fn target(&self, url: &str) -> Option<(Uri, (String, u16))> {
        let url = url
            .parse::<Uri>()
            .ok()
            .filter(|it| it.scheme_str() == Some("http"))?;
        let address = address_of(url.authority().filter(|it| !it.as_str().contains('@'))?);
        self.hosts
            .iter()
            .any(|host| address_of(host) == address)
            .then_some((url, address))
    }

    pub(super) fn allows(&self, url: &str) -> bool {
        self.target(url).is_some()
    }

    /// Starts the callback of a finished record, if it has one.
    pub fn send(&self, record: &Record, runtime: &Handle) {
        let Work::Run(_, attributes) = &record.work else {
            return;
        };
        let url = attributes.get("callback_url").and_then(|it| it.as_str());
        let Some((url, address)) = url.and_then(|url| self.target(url)) else {
            return;
        };
        let body = View::of_callback()
            .show(record, false)
            .unwrap_or_default()
            .to_string();
        let place = self.places.clone().try_acquire_owned();
        let token = record.token.clone();
        runtime.spawn(async move {
            for _ in (0..TRIES).filter(|_| place.is_ok()) {
                if let Ok(Some(())) =
                    tokio::time::timeout(TIME, put(&url, &address, body.clone())).await
                {
                    return;
                }
            }
            terminal::warn(format!("the callback of {token} was not delivered"));
        });
    }

    /// Waits until no callback is under way.
    pub async fn all_sent(&self) {
        let _ = self.places.acquire_many(MAX_UNDER_WAY).await;
    }
}

/// Returns `Some` if any reply came.
async fn put(url: &Uri, (host, port): &(String, u16), body: String) -> Option<()> {
    let stream = TcpStream::connect((host.as_str(), *port)).await.ok()?;
    let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream))
        .await
        .ok()?;
    tokio::spawn(connection);
    let request = Request::put(url.path_and_query().map_or("/", |it| it.as_str()))
        .header(header::HOST, url.authority()?.as_str())
        .header(header::CONTENT_TYPE, "application/json")
        .body(body);
    sender.send_request(request.ok()?).await.ok().map(drop)
}
