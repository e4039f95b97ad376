//! The connection to NATS, and the names and streams that judge keeps there.

use std::fmt::Display;
use std::io::Write;
use std::sync::atomic::Ordering;
use std::time::Duration;

use async_nats::connection::State;
use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::{self, stream};
use async_nats::{ConnectOptions, HeaderMap, ServerAddr, StatusCode, header};
use futures_util::StreamExt;
use judge_base::cache::Digest;
use judge_base::cancel::CancelToken;
use judge_base::error::{Error, Result};
use judge_model::isolation::IsolationLevel;
use serde::{Deserialize, Serialize};
use tokio::runtime::Runtime;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
pub const ORDERS: &str = "JUDGE_ORDERS";
pub const OUTCOMES: &str = "JUDGE_OUTCOMES";
pub const ROLL_CALL: &str = "judge.roll-call";
/// When the work of a client that never came back is dropped.
pub const ABANDONED: Duration = Duration::from_secs(7 * 24 * 3600);
/// For connecting, and for the first request.
const TIMEOUT: Duration = Duration::from_secs(4);
/// How long one request may take. A file travels as many requests, so its size does not matter.
pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
/// How long a worker may take to answer the roll call, since on a slow link the call waits behind a part of a file.
pub const SLOW_ANSWER: Duration = Duration::from_secs(15);

/// A worker's answer to the roll call. Every version must keep these fields.
#[derive(Clone, Serialize, Deserialize)]
pub struct WorkerInfo {
    pub name: String,
    pub version: String,
    pub sandbox: IsolationLevel,
    /// The tags of what it can run.
    pub toolchains: Vec<String>,
}

pub struct Server {
    /// Every wait for the server ends when this is cancelled.
    pub cancel: CancelToken,
    /// With no credentials, for messages.
    pub address: String,
    pub client: async_nats::Client,
    pub jetstream: jetstream::Context,
    pub runtime: Runtime,
}

/// The queue for orders that need exactly these toolchains, in this version of judge.
pub fn queue_name(toolchains: &[String]) -> String {
    [
        &[VERSION.replace(|c: char| !c.is_ascii_alphanumeric(), "_")],
        toolchains,
    ]
    .concat()
    .join("-")
}

/// The toolchains that a queue's orders need.
pub fn toolchains_of(queue: &str) -> Vec<String> {
    queue.split('-').skip(1).map(str::to_owned).collect()
}

pub fn order_subject(queue: &str, run: &Digest, number: usize) -> String {
    format!("judge.order.{queue}.{run}.{number}")
}

pub fn outcome_subject(run: impl Display, number: impl Display) -> String {
    format!("judge.outcome.{run}.{number}")
}

pub fn bucket_name(run: impl Display) -> String {
    format!("judge-{run}")
}

/// A failure that may pass, such as while the server restarts.
pub fn trouble(error: impl Display) -> Error {
    Error::judge(error).context("NATS")
}

impl Server {
    /// Takes credentials from the URL, and from the variables that NATS's own tools read.
    pub fn connect(url: &str, cancel: &CancelToken) -> Result<Self> {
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
            let connecting = tokio::time::timeout(TIMEOUT, options(&given).await?.connect(&address));
            let client =
                connecting.await.map_err(Error::judge).and_then(|client| client.map_err(Error::judge)).map_err(
                    |error| {
                        error
                            .context(format!("cannot connect to {address}"))
                            .help("start a server with `nats-server -js`, and check the address and credentials")
                    },
                )?;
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
            .block_on(async { tokio::time::timeout(TIMEOUT, server.streams()).await });
        opened
            .map_err(trouble)
            .and_then(|streams| streams)
            .map_err(unusable)?;
        Ok(server)
    }

    /// Runs `work` to its end, however slow the link is. It fails at once on an interrupt, and when the connection
    /// breaks, since no answer would come then.
    pub fn wait_for<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        const LOOK: Duration = Duration::from_millis(100);
        let connects = || self.client.statistics().connects.load(Ordering::Relaxed);
        let (mut work, before) = (std::pin::pin!(work), connects());
        self.runtime.block_on(async {
            loop {
                if let Ok(outcome) = tokio::time::timeout(LOOK, &mut work).await {
                    return outcome;
                }
                self.cancel.check()?;
                if self.client.connection_state() != State::Connected || connects() != before {
                    return Err(trouble("the connection to the server broke"));
                }
            }
        })
    }

    /// The orders and the outcomes, which it makes if the server lacks them.
    pub async fn streams(&self) -> Result<[stream::Stream; 2]> {
        let open = async |name: &str, subjects: &str, retention| {
            let config = stream::Config {
                name: name.into(),
                subjects: vec![subjects.into()],
                retention,
                max_age: ABANDONED,
                ..Default::default()
            };
            self.jetstream
                .get_or_create_stream(config)
                .await
                .map_err(trouble)
        };
        let orders = open(ORDERS, "judge.order.>", stream::RetentionPolicy::WorkQueue).await?;
        Ok([
            orders,
            open(OUTCOMES, "judge.outcome.>", stream::RetentionPolicy::Limits).await?,
        ])
    }

    /// Stores a message unless its subject has one.
    pub async fn publish_once(&self, subject: String, payload: Vec<u8>) -> Result<()> {
        let mut headers = HeaderMap::new();
        headers.insert(header::NATS_EXPECTED_LAST_SUBJECT_SEQUENCE, "0");
        match self
            .jetstream
            .publish_with_headers(subject, headers, payload.into())
            .await
            .map_err(trouble)?
            .await
        {
            Err(error) if error.kind() != PublishErrorKind::WrongLastSequence => {
                Err(trouble(error))
            }
            _ => Ok(()),
        }
    }

    /// Copies a file of a run from its object store.
    ///
    /// It asks for one part at a time. The store's own reader has the server send megabytes ahead, and on a slow link
    /// these hold up the roll call and make the server drop the connection.
    pub async fn download(&self, run: &Digest, file: &Digest, out: &mut impl Write) -> Result<()> {
        let bucket = bucket_name(run);
        let store = self
            .jetstream
            .get_object_store(&bucket)
            .await
            .map_err(trouble)?;
        let object = store.info(file.to_string()).await.map_err(trouble)?;
        let stream = self
            .jetstream
            .get_stream_no_info(format!("OBJ_{bucket}"))
            .await
            .map_err(trouble)?;
        let (subject, mut sequence) = (format!("$O.{bucket}.C.{}", object.nuid), 1);
        for _ in 0..object.chunks {
            self.cancel.check()?;
            let part = stream
                .direct_get_next_for_subject(&subject, Some(sequence))
                .await
                .map_err(trouble)?;
            out.write_all(&part.payload)?;
            sequence = part.sequence + 1;
        }
        Ok(())
    }

    /// The most bytes that a message may carry.
    pub fn largest_payload(&self) -> usize {
        const HEADERS: usize = 1024;
        self.client
            .server_info()
            .max_payload
            .saturating_sub(HEADERS)
    }

    /// The workers that answer. Asking ends `patience` after the first answer, or earlier once `is_enough`.
    pub async fn roll_call(
        &self,
        patience: Duration,
        is_enough: impl Fn(&[WorkerInfo]) -> bool,
    ) -> Result<Vec<WorkerInfo>> {
        let inbox = self.client.new_inbox();
        let mut answers = self
            .client
            .subscribe(inbox.clone())
            .await
            .map_err(trouble)?;
        self.client
            .publish_with_reply(ROLL_CALL, inbox, Vec::new().into())
            .await
            .map_err(trouble)?;
        let (mut deadline, mut present) = (tokio::time::Instant::now() + SLOW_ANSWER, Vec::new());
        while !is_enough(&present)
            && let Ok(Some(answer)) = tokio::time::timeout_at(deadline, answers.next()).await
            && answer.status != Some(StatusCode::NO_RESPONDERS)
        {
            deadline = deadline.min(tokio::time::Instant::now() + patience);
            present.extend(serde_json::from_slice::<WorkerInfo>(&answer.payload));
        }
        Ok(present)
    }
}

async fn options(url: &ServerAddr) -> Result<ConnectOptions> {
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
    options = match (
        user,
        url.password()
            .map(decoded)
            .or_else(|| variable("NATS_PASSWORD")),
        variable("NATS_TOKEN"),
    ) {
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
