//! Takes connections, reads each request under limits, and shuts down in order.
//!
//! One thread serves all sockets and never waits for a client, so a slow one holds up nobody.

use std::convert::Infallible;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody, to_bytes};
use axum::http::{HeaderValue, Request, StatusCode};
use axum::response::Response;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use judge_base::cancel::CancelToken;
use judge_base::error::{Error, Result};
use judge_base::units::Size;
use tokio::net::TcpListener;
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};

use super::call::{Call, Reply};
use super::{Caller, Server};
use crate::render::terminal;

/// The largest body that the operator's clients may send.
const MAX_BODY_BYTES: usize = 32 << 20;
/// The largest body that a person may send.
const MAX_PERSON_BODY_BYTES: usize = 512 << 10;
/// How long a client may take for its headers, and again for its body.
const READ_TIME: Duration = Duration::from_secs(30);
/// How long the last replies and callbacks may take to leave.
const LAST_REPLIES: Duration = Duration::from_secs(5);
const TIDY_INTERVAL: Duration = Duration::from_secs(60);

/// The headers of every reply. The page may load and call only this server.
#[rustfmt::skip]
const HEADERS: [(&str, &str); 3] = [
    ("content-security-policy", "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
];
/// The headers that let any site's script call the server, as Judge0 does. That needs a token.
const SHARING_HEADERS: [(&str, &str); 3] = [
    ("access-control-allow-origin", "*"),
    ("access-control-allow-methods", "*"),
    ("access-control-allow-headers", "*, authorization"),
];

/// Serves until `stop` is cancelled, and then finishes all the work that was accepted.
pub fn serve(server: Server, socket: std::net::TcpListener, stop: &CancelToken) -> Result<()> {
    let server = Arc::new(server);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(8)
        .enable_all()
        .build()?;
    let (own, handle) = (server.clone(), runtime.handle().clone());
    let workers = std::thread::spawn(move || {
        own.service
            .work(&|record| own.callbacks.send(record, &handle))
    });
    socket.set_nonblocking(true)?;
    runtime.block_on(async {
        let socket = TcpListener::from_std(socket)?;
        tokio::spawn(keep_tidy(server.clone()));
        let connections = GracefulShutdown::new();
        // It goes on listening while it drains, so that clients can fetch their results.
        let mut is_draining = false;
        while !workers.is_finished() {
            if stop.is_cancelled() && !std::mem::replace(&mut is_draining, true) {
                server.service.close();
                terminal::print(&["finishing the work that was accepted".into()], false)?;
            }
            match timeout(CancelToken::MAX_WAIT, socket.accept()).await {
                Ok(Ok((stream, _))) => {
                    let _ = stream.set_nodelay(true);
                    let server = server.clone();
                    let service =
                        hyper::service::service_fn(move |request| answer(server.clone(), request));
                    let mut http = http1::Builder::new();
                    http.timer(TokioTimer::new()).header_read_timeout(READ_TIME);
                    tokio::spawn(
                        connections.watch(http.serve_connection(TokioIo::new(stream), service)),
                    );
                }
                // There may be no descriptor left, until some client's time is up.
                Ok(Err(_)) => sleep(CancelToken::MAX_WAIT).await,
                Err(_) => {}
            }
        }
        let _ = timeout(LAST_REPLIES, connections.shutdown()).await;
        let _ = timeout(LAST_REPLIES, server.callbacks.all_sent()).await;
        Ok::<_, Error>(())
    })?;
    workers
        .join()
        .map_err(|_| Error::judge("a thread of the server has failed"))
}

async fn keep_tidy(server: Arc<Server>) {
    loop {
        let server = server.clone();
        let _ = spawn_blocking(move || server.service.tidy()).await;
        sleep(TIDY_INTERVAL).await;
    }
}

async fn answer(server: Arc<Server>, request: Request<Incoming>) -> Result<Response, Infallible> {
    let sharing = if server.token.is_some() {
        &SHARING_HEADERS[..]
    } else {
        &[]
    };
    let mut reply = reply_to(server, request).await;
    loop {
        reply = match reply {
            Reply::Now(mut response) => {
                for &(name, value) in HEADERS.iter().chain(sharing) {
                    response
                        .headers_mut()
                        .insert(name, HeaderValue::from_static(value));
                }
                return Ok(response);
            }
            Reply::Later(pending, finish) => {
                match timeout(pending.patience, pending.record).await {
                    Ok(Ok(record)) => finish(record),
                    Ok(Err(_)) => Reply::error(
                        StatusCode::INTERNAL_SERVER_ERROR,
                        "the result could not be stored",
                    ),
                    Err(_) => Reply::error(
                        StatusCode::GATEWAY_TIMEOUT,
                        "the server is too busy to finish in time",
                    ),
                }
            }
        };
    }
}

async fn reply_to(server: Arc<Server>, request: Request<Incoming>) -> Reply {
    let (parts, body) = request.into_parts();
    let mut call = Call::of(parts);
    if let Some(reply) = server.open_route(&call) {
        return reply;
    }
    let caller = match server.caller(&call) {
        Ok(caller) => caller,
        Err(refusal) => return *refusal,
    };
    let limit = match caller {
        Caller::Operator => MAX_BODY_BYTES,
        Caller::Person(_) => MAX_PERSON_BODY_BYTES,
    };
    let too_large = || {
        Reply::error(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("a request may have at most {}", Size(limit as u64)),
        )
    };
    let declared = body.size_hint().lower();
    if declared > limit as u64 {
        // Many clients read no reply until they have sent all.
        if declared <= 2 * MAX_BODY_BYTES as u64 {
            let _ = timeout(READ_TIME, discard(body)).await;
        }
        return too_large();
    }
    call.body = match timeout(READ_TIME, to_bytes(Body::new(body), limit)).await {
        Ok(Ok(body)) => body,
        Ok(Err(_)) => return too_large(),
        Err(_) => return Reply::error(StatusCode::REQUEST_TIMEOUT, "the request came too slowly"),
    };
    let reply = spawn_blocking(move || server.route(&caller, &call)).await;
    reply
        .map_err(Error::judge)
        .flatten()
        .unwrap_or_else(|error| {
            terminal::warn(error);
            Reply::error(
                StatusCode::INTERNAL_SERVER_ERROR,
                "judge has failed; its log says why",
            )
        })
}

async fn discard(mut body: Incoming) {
    while let Some(Ok(_)) = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await {}
}
