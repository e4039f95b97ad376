//! The HTTP end of `judge listen`. It takes what Competitive Companion posts, on loopback only.
//!
//! Any web page can make a browser send a request to loopback. Three checks keep such a request
//! out: a page's request has the page's `Origin`, a page cannot send JSON without asking first, and
//! a page that has pointed its own name at this machine still sends that name as `Host`.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};
use axum::routing::post;
use judge_base::cancel::CancelToken;
use judge_base::error::{Error, Result};
use judge_base::units::Size;
use judge_formats::companion::SentProblem;

/// The ports to which the extension posts. Those of the editors CP Editor and cph come last.
const PORTS: [u16; 7] = [10043, 10042, 6174, 4244, 1327, 10045, 27121];
/// The size of the largest problem that is taken.
const MAX_BODY_BYTES: usize = 64 << 20;
/// How long the last reply may take to leave.
const LAST_REPLY: Duration = Duration::from_millis(100);

/// What a request has brought.
pub enum Delivery {
    Problem(Box<SentProblem>),
    /// The request was turned away for this reason.
    Refused(String),
}

/// The sockets of one port. A browser may take `localhost` for either IPv4 or IPv6.
pub struct Listener(Vec<TcpListener>);

impl Listener {
    /// Listens on this port, or else on the first free one that the extension knows.
    pub fn bind(port: Option<u16>) -> Result<Self> {
        let Some(port) = port else {
            let free = PORTS
                .into_iter()
                .find_map(|port| Self::bind_port(port).ok());
            return free.ok_or_else(|| {
                Error::input("every port that Competitive Companion knows is in use")
                    .help("give --port N, and add N to the extension's custom ports")
            });
        };
        Self::bind_port(port).map_err(|error| {
            Error::input(format!("cannot listen on port {port}: {error}"))
                .help("leave out --port to take a free one")
        })
    }

    fn bind_port(port: u16) -> std::io::Result<Self> {
        let first = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        match TcpListener::bind((Ipv6Addr::LOCALHOST, first.local_addr()?.port())) {
            Ok(second) => Ok(Self(vec![first, second])),
            Err(error) if error.kind() == ErrorKind::AddrInUse => Err(error),
            // This machine has no IPv6.
            Err(_) => Ok(Self(vec![first])),
        }
    }

    /// Returns its IPv4 address.
    pub fn address(&self) -> Result<SocketAddr> {
        Ok(self.0[0].local_addr()?)
    }

    /// Calls `take` for one request at a time, until `stop` is cancelled.
    pub fn serve(
        self,
        stop: CancelToken,
        take: impl Fn(Delivery) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        let take = Arc::new(take);
        let answer = async move |request: Request| match read(request).await {
            Ok(problem) => match take(Delivery::Problem(problem.into())) {
                Ok(()) => (StatusCode::OK, String::new()),
                Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()),
            },
            Err((status, reason)) => {
                let _ = take(Delivery::Refused(reason.clone()));
                (status, reason)
            }
        };
        let router = Router::new().route("/", post(answer));
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        runtime.block_on(async {
            for socket in self.0 {
                socket.set_nonblocking(true)?;
                let socket = tokio::net::TcpListener::from_std(socket)?;
                tokio::spawn(axum::serve(socket, router.clone()).into_future());
            }
            while !stop.is_cancelled() {
                tokio::time::sleep(CancelToken::MAX_WAIT).await;
            }
            tokio::time::sleep(LAST_REPLY).await;
            Ok(())
        })
    }
}

/// Returns the problem in a request, or the status and the reason with which to refuse it.
async fn read(request: Request) -> Result<SentProblem, (StatusCode, String)> {
    check_sender(request.headers()).map_err(|reason| (StatusCode::FORBIDDEN, reason.into()))?;
    let body = to_bytes(request.into_body(), MAX_BODY_BYTES)
        .await
        .map_err(|_| {
            let reason = format!(
                "it was cut off, or is larger than {}",
                Size(MAX_BODY_BYTES as u64)
            );
            (StatusCode::PAYLOAD_TOO_LARGE, reason)
        })?;
    SentProblem::parse(&body).map_err(|error| {
        (
            StatusCode::BAD_REQUEST,
            format!("it holds no problem: {error}"),
        )
    })
}

/// Fails if a web page could have sent a request with these headers.
fn check_sender(headers: &HeaderMap) -> Result<(), &'static str> {
    let text = |name| {
        headers
            .get(name)
            .map(|value| value.to_str().unwrap_or_default())
    };
    let is_extension = |origin: &str| {
        let scheme = origin.split_once("://").map(|(scheme, _)| scheme);
        scheme.is_some_and(|scheme| scheme.ends_with("-extension"))
    };
    if !text(header::ORIGIN).is_none_or(is_extension) {
        return Err("it came from a web page, and not from the extension");
    }
    let host = text(header::HOST).and_then(|host| host.parse::<Authority>().ok());
    if !host.is_some_and(|host| ["localhost", "127.0.0.1", "[::1]"].contains(&host.host())) {
        return Err("it was not addressed to localhost");
    }
    let media_type = text(header::CONTENT_TYPE).and_then(|value| value.split(';').next());
    if !media_type.is_some_and(|it| it.trim().eq_ignore_ascii_case("application/json")) {
        return Err("its Content-Type is not application/json");
    }
    Ok(())
}
