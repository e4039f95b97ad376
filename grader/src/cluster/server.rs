//! The connection to NATS, and the names and streams that judge keeps there.

use std::fmt::Display;
use std::io::Write;
use std::sync::atomic::Ordering;
use std::time::Duration;

use async_nats::connection::State;
use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::object_store::ObjectStore;
use async_nats::jetstream::{self, stream};
use async_nats::{ConnectOptions, HeaderMap, ServerAddr, StatusCode, header};
use futures_util::StreamExt;
use judge_base::cache::Digest;
use judge_base::cancel::CancelToken;
use judge_base::error::{Error, Result};
use judge_model::isolation::IsolationLevel;
use serde::{Deserialize, Serialize};
use tokio::runtime::Runtime;

use super::error::nats_error;

/// The version of judge. A worker takes only the orders of its own version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The name of the stream that queues the orders.
pub const ORDERS: &str = "JUDGE_ORDERS";
/// The name of the stream that keeps the outcomes.
pub const OUTCOMES: &str = "JUDGE_OUTCOMES";
/// The subject on which a client asks which workers are there. Each answers with its
/// [`WorkerInfo`].
pub const ROLL_CALL: &str = "judge.roll-call";
/// How long the server keeps the work of a client that never comes back.
pub const MAX_AGE: Duration = Duration::from_secs(7 * 24 * 3600);
/// How long connecting may take, and then the first request.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);
/// How long one request may take. A file travels as many requests, so its size does not matter.
pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
/// How long a worker may take to answer the roll call, since on a slow link the call waits behind a
/// part of a file.
pub const ROLL_CALL_TIMEOUT: Duration = Duration::from_secs(15);

/// A worker's answer to the roll call. Every version must keep these fields.
#[derive(Clone, Serialize, Deserialize)]
pub struct WorkerInfo {
    /// The name that reports and messages give the worker.
    pub name: String,
    /// The version of judge that it runs.
    pub version: String,
    /// The isolation that its programs get.
    pub sandbox: IsolationLevel,
    /// The tags of the toolchains that work on it.
    pub toolchains: Vec<String>,
}

/// A connection to a NATS server that has JetStream.
pub struct Server {
    /// Every wait for the server ends when this is cancelled.
    pub cancel: CancelToken,
    /// The server's URL without its credentials, so that messages can show it.
    pub address: String,
    /// The connection, for plain messages.
    pub client: async_nats::Client,
    /// The same connection, for streams and object stores.
    pub jetstream: jetstream::Context,
    /// The runtime that drives the connection.
    pub runtime: Runtime,
}

/// Returns the name of the queue for orders that need exactly these toolchains, in this version of
/// judge.
pub fn queue_name(toolchains: &[String]) -> String {
    let mut parts = vec![VERSION.replace(|c: char| !c.is_ascii_alphanumeric(), "_")];
    parts.extend_from_slice(toolchains);
    parts.join("-")
}

/// Returns the toolchains that a queue's orders need. It reverses [`queue_name`].
pub fn toolchains_of(queue: &str) -> Vec<String> {
    queue.split('-').skip(1).map(str::to_owned).collect()
}

/// Returns the subject of the order that has this number in its run.
pub fn order_subject(queue: &str, run: &Digest, number: usize) -> String {
    format!("judge.order.{queue}.{run}.{number}")
}

/// Returns the subject of an order's outcome. With `*` as the number, it matches all outcomes of
/// the run.
pub fn outcome_subject(run: impl Display, number: impl Display) -> String {
    format!("judge.outcome.{run}.{number}")
}

/// Returns the name of the object store that holds a run's files.
pub fn bucket_name(run: impl Display) -> String {
    format!("judge-{run}")
}

impl Server {
    /// Connects to a server, and makes judge's streams there if they are missing. It takes
    /// credentials from the URL, and from the variables that NATS's own tools read.
    pub fn connect(url: &str, cancel: &CancelToken) -> Result<Self> {
        const START_HELP: &str =
            "start a server with `nats-server -js`, and check the address and credentials";
        // The URL may hold a password, so no message repeats it.
        let invalid = |_| {
            Error::input("--nats is not a NATS address")
                .help("write one like nats://host:4222, with any special character of a password percent-encoded")
        };
        let given: ServerAddr = url.parse().map_err(invalid)?;
        let host = if given.host().contains(':') {
            format!("[{}]", given.host())
        } else {
            given.host().to_owned()
        };
        let address = format!("{}://{host}:{}", given.scheme(), given.port());
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()?;
        let (client, jetstream) = runtime.block_on(async {
            let connecting = connect_options(&given).await?.connect(&address);
            let connected = match tokio::time::timeout(CONNECT_TIMEOUT, connecting).await {
                Ok(connected) => connected.map_err(Error::judge),
                Err(timeout) => Err(Error::judge(timeout)),
            };
            let client = connected.map_err(|error| {
                error
                    .context(format!("cannot connect to {address}"))
                    .help(START_HELP)
            })?;
            let mut jetstream = jetstream::new(client.clone());
            jetstream.set_timeout(REQUEST_TIMEOUT);
            Ok::<_, Error>((client, jetstream))
        })?;
        let server = Self {
            cancel: cancel.clone(),
            address,
            client,
            jetstream,
            runtime,
        };
        let unusable = |error: Error| {
            error
                .context(&server.address)
                .help("the server needs JetStream: start it with `nats-server -js`")
        };
        let opened = server
            .runtime
            .block_on(async { tokio::time::timeout(CONNECT_TIMEOUT, server.streams()).await });
        opened
            .map_err(nats_error)
            .and_then(|streams| streams)
            .map_err(unusable)?;
        Ok(server)
    }

    /// Runs `work` to its end, however slow the link is. It fails at once on an interrupt, and when
    /// the connection breaks, since no answer would come then.
    pub fn wait_for<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        const CHECK_INTERVAL: Duration = Duration::from_millis(100);
        let connects = || self.client.statistics().connects.load(Ordering::Relaxed);
        let mut work = std::pin::pin!(work);
        let before = connects();
        self.runtime.block_on(async {
            loop {
                if let Ok(outcome) = tokio::time::timeout(CHECK_INTERVAL, &mut work).await {
                    return outcome;
                }
                self.cancel.check()?;
                if self.client.connection_state() != State::Connected || connects() != before {
                    return Err(nats_error("the connection to the server broke"));
                }
            }
        })
    }

    /// Returns the stream of orders and the stream of outcomes, and makes them if the server lacks
    /// them.
    pub async fn streams(&self) -> Result<[stream::Stream; 2]> {
        let open = async |name: &str, subjects: &str, retention| {
            let config = stream::Config {
                name: name.into(),
                subjects: vec![subjects.into()],
                retention,
                max_age: MAX_AGE,
                ..Default::default()
            };
            self.jetstream
                .get_or_create_stream(config)
                .await
                .map_err(nats_error)
        };
        let orders = open(ORDERS, "judge.order.>", stream::RetentionPolicy::WorkQueue).await?;
        let outcomes = open(OUTCOMES, "judge.outcome.>", stream::RetentionPolicy::Limits).await?;
        Ok([orders, outcomes])
    }

    /// Stores a message, unless its subject already has one.
    pub async fn publish_once(&self, subject: String, payload: Vec<u8>) -> Result<()> {
        let mut headers = HeaderMap::new();
        headers.insert(header::NATS_EXPECTED_LAST_SUBJECT_SEQUENCE, "0");
        let acknowledgement = self
            .jetstream
            .publish_with_headers(subject, headers, payload.into())
            .await
            .map_err(nats_error)?;
        match acknowledgement.await {
            Err(error) if error.kind() != PublishErrorKind::WrongLastSequence => {
                Err(nats_error(error))
            }
            _ => Ok(()),
        }
    }

    /// Returns the object store that holds a run's files.
    pub async fn files_of(&self, run: &Digest) -> Result<ObjectStore> {
        let store = self.jetstream.get_object_store(bucket_name(run));
        store.await.map_err(nats_error)
    }

    /// Copies a file of a run from its object store.
    ///
    /// It asks for one part at a time. The store's own reader has the server send megabytes ahead,
    /// and on a slow link these hold up the roll call and make the server drop the connection.
    pub async fn download(&self, run: &Digest, file: &Digest, out: &mut impl Write) -> Result<()> {
        let bucket = bucket_name(run);
        let store = self.files_of(run).await?;
        let object = store.info(file.to_string()).await.map_err(nats_error)?;
        let stream = self
            .jetstream
            .get_stream_no_info(format!("OBJ_{bucket}"))
            .await
            .map_err(nats_error)?;
        let subject = format!("$O.{bucket}.C.{}", object.nuid);
        let mut sequence = 1;
        for _ in 0..object.chunks {
            self.cancel.check()?;
            let part = stream
                .direct_get_next_for_subject(&subject, Some(sequence))
                .await
                .map_err(nats_error)?;
            out.write_all(&part.payload)?;
            sequence = part.sequence + 1;
        }
        Ok(())
    }

    /// Returns the most bytes that a message may carry beside its headers.
    pub fn max_payload(&self) -> usize {
        const HEADER_BYTES: usize = 1024;
        self.client
            .server_info()
            .max_payload
            .saturating_sub(HEADER_BYTES)
    }

    /// Returns the workers that answer. It stops listening `extra_wait` after the first answer, or
    /// as soon as `is_enough` accepts the answers so far.
    pub async fn roll_call(
        &self,
        extra_wait: Duration,
        is_enough: impl Fn(&[WorkerInfo]) -> bool,
    ) -> Result<Vec<WorkerInfo>> {
        let inbox = self.client.new_inbox();
        let mut answers = self
            .client
            .subscribe(inbox.clone())
            .await
            .map_err(nats_error)?;
        self.client
            .publish_with_reply(ROLL_CALL, inbox, Vec::new().into())
            .await
            .map_err(nats_error)?;
        let mut deadline = tokio::time::Instant::now() + ROLL_CALL_TIMEOUT;
        let mut present = Vec::new();
        while !is_enough(&present)
            && let Ok(Some(answer)) = tokio::time::timeout_at(deadline, answers.next()).await
            && answer.status != Some(StatusCode::NO_RESPONDERS)
        {
            deadline = deadline.min(tokio::time::Instant::now() + extra_wait);
            present.extend(serde_json::from_slice::<WorkerInfo>(&answer.payload));
        }
        Ok(present)
    }
}

/// Collects the credentials and TLS settings. What the URL holds wins over the variables.
async fn connect_options(url: &ServerAddr) -> Result<ConnectOptions> {
    let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    let decoded = |text: &str| {
        percent_encoding::percent_decode_str(text)
            .decode_utf8_lossy()
            .into_owned()
    };
    let mut options = ConnectOptions::new()
        .name("judge")
        .request_timeout(Some(REQUEST_TIMEOUT));
    let user = url
        .username()
        .map(decoded)
        .or_else(|| variable("NATS_USER"));
    let password = url
        .password()
        .map(decoded)
        .or_else(|| variable("NATS_PASSWORD"));
    options = match (user, password, variable("NATS_TOKEN")) {
        (Some(user), Some(password), _) => options.user_and_password(user, password),
        (Some(token), None, _) | (None, _, Some(token)) => options.token(token),
        (None, _, None) => options,
    };
    if let Some(file) = variable("NATS_CREDS") {
        options = options
            .credentials_file(file)
            .await
            .map_err(|error| Error::input(error).context("NATS_CREDS"))?;
    }
    if let Some(file) = variable("NATS_CA") {
        options = options.add_root_certificates(file.into()).require_tls(true);
    }
    if let Some((certificate, key)) = variable("NATS_CERT").zip(variable("NATS_KEY")) {
        options = options
            .add_client_certificate(certificate.into(), key.into())
            .require_tls(true);
    }
    Ok(options)
}
