//! Sends one batch of orders to the server and collects their outcomes. It tries again while the
//! server or the workers are away.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use async_nats::jetstream::consumer::pull;
use async_nats::jetstream::object_store::{self, InfoErrorKind, ObjectMetadata};
use async_nats::jetstream::stream::{RawMessageErrorKind, Stream};
use futures_util::{StreamExt, TryStreamExt};
use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::text;
use judge_engine::{CachePolicy, Engine, Event, JudgeOptions};
use judge_model::isolation::IsolationLevel;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::error::{TransientError, is_transient, nats_error, retry_local};
use super::order::{Content, Order, Outcome, judge_error};
use super::server::{self, Server, VERSION, WorkerInfo};
use super::worker::MAX_SILENCE;

/// How often the client asks for new outcomes.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// After this long with no outcome, the client looks whether the workers and its orders are still
/// there.
const MAX_QUIET: Duration = Duration::from_secs(5);
/// How long a run waits for the server, or for workers, to come back.
const MAX_OUTAGE: Duration = Duration::from_secs(30);
/// How many files or orders are sent at the same time.
const REQUESTS_AT_ONCE: usize = 32;
/// A file is sent in parts of this size, each when the one before has arrived.
const CHUNK_BYTES: usize = 128 << 10;
/// The most bytes that are sent at once. Requests wait for each other on the link, so with more the
/// last one could time out.
const MAX_BYTES_IN_FLIGHT: usize = 2 * CHUNK_BYTES;

/// One batch of orders on its way through the server. An order's number is its index in the batch.
pub struct Run<'a> {
    server: &'a Server,
    engine: &'a Engine,
    /// A hash of the orders, so that the same command after a crash finds the work that was done.
    id: Digest,
    orders: &'a [Order],
    /// The files that the orders name.
    contents: &'a BTreeMap<Digest, Content>,
    /// The outcomes that have arrived, by the numbers of their orders.
    outcomes: BTreeMap<usize, Outcome>,
    /// When the server and the workers were last known to be there.
    last_contact: Instant,
    /// One permit for each byte that may be on its way to the server.
    bytes_in_flight: Semaphore,
}

impl<'a> Run<'a> {
    /// Prepares a run, but sends nothing yet. Unless `options` allow cached results, the run gets a
    /// random id, so that it finds no earlier outcomes.
    pub fn new(
        server: &'a Server,
        engine: &'a Engine,
        orders: &'a [Order],
        contents: &'a BTreeMap<Digest, Content>,
        options: JudgeOptions,
    ) -> Result<Self> {
        let salt = if options.cache_policy == CachePolicy::ReadWrite {
            None
        } else {
            Some(fastrand::u64(..))
        };
        let digests = orders.iter().map(Digest::of).collect::<Result<Vec<_>>>()?;
        let id = Digest::of(&(VERSION, salt, digests))?;
        Ok(Self {
            server,
            engine,
            id,
            orders,
            contents,
            outcomes: BTreeMap::new(),
            last_contact: Instant::now(),
            bytes_in_flight: Semaphore::new(MAX_BYTES_IN_FLIGHT),
        })
    }

    /// Has the orders judged, and returns the outcomes by the numbers of their orders. After an
    /// interrupt, some may be missing.
    pub fn complete(mut self) -> Result<BTreeMap<usize, Outcome>> {
        self.engine
            .cancel_token()
            .tolerate(self.attempt_until_done())?;
        Ok(self.outcomes)
    }

    /// Repeats [`Self::attempt`] after each transient failure, until the outage has lasted too
    /// long.
    fn attempt_until_done(&mut self) -> Result<()> {
        let server = self.server;
        let mut last_failure = String::new();
        // One more attempt follows the end of the wait, since the one that failed may have begun
        // long before.
        let mut is_overdue = false;
        while !self.orders.is_empty()
            && let Err(error) = server.wait_for(self.attempt())
        {
            if !is_transient(&error) {
                return Err(error);
            }
            let was_overdue = is_overdue;
            is_overdue = self.last_contact.elapsed() > MAX_OUTAGE;
            if was_overdue && is_overdue {
                return Err(error.help(
                    "finished work is kept on the server; run the same command again to go on",
                ));
            }
            if error.message != last_failure {
                last_failure = error.message;
                self.engine.tell(Event::Stalled(&last_failure));
            }
            self.engine
                .cancel_token()
                .sleep(Duration::from_millis(500))?;
        }
        Ok(())
    }

    /// Sends what the server lacks, waits for the outcomes, and cleans up. It is safe to call again
    /// after any failure.
    async fn attempt(&mut self) -> Result<()> {
        loop {
            let [orders, outcomes] = self.server.streams().await?;
            let mut next_sequence = 1;
            self.collect(&outcomes, &mut next_sequence).await?;
            if !self.is_complete() {
                self.ensure_workers().await?;
            }
            if !self.is_complete() {
                self.upload().await?;
                self.enqueue(&orders).await?;
                self.last_contact = Instant::now();
            }
            while !self.is_complete() && self.last_contact.elapsed() < MAX_QUIET {
                tokio::time::sleep(POLL_INTERVAL).await;
                self.collect(&outcomes, &mut next_sequence).await?;
            }
            if self.is_complete() {
                return self.clean(&orders, &outcomes).await;
            }
        }
    }

    fn is_complete(&self) -> bool {
        self.outcomes.len() == self.orders.len()
    }

    fn unanswered_orders(&self) -> impl Iterator<Item = (usize, &'a Order)> {
        self.orders
            .iter()
            .enumerate()
            .filter(|(number, _)| !self.outcomes.contains_key(number))
    }

    /// Returns the sets of toolchains that the unanswered orders need. Each set has a queue.
    fn queues(&self) -> BTreeSet<Vec<String>> {
        self.unanswered_orders()
            .map(|(_, order)| order.toolchains())
            .collect()
    }

    /// Reads the run's outcomes from `next_sequence` on, and moves that past them.
    async fn collect(&mut self, outcomes: &Stream, next_sequence: &mut u64) -> Result<()> {
        loop {
            self.engine.cancel_token().check()?;
            let request = outcomes
                .raw_message_builder()
                .sequence(*next_sequence)
                .next_by_subject(server::outcome_subject(&self.id, "*"));
            let message = match request.send().await {
                Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => return Ok(()),
                message => message.map_err(nats_error)?,
            };
            *next_sequence = message.sequence + 1;
            let number: Option<usize> = message
                .subject
                .rsplit('.')
                .next()
                .and_then(|number| number.parse().ok());
            let Some(number) = number else {
                continue;
            };
            if number >= self.orders.len() || self.outcomes.contains_key(&number) {
                continue;
            }
            let mut outcome = serde_json::from_slice(&message.payload).unwrap_or_else(|error| {
                failed_outcome(format!("a worker's answer cannot be read: {error}"))
            });
            if let Some(file) = &outcome.file {
                self.server
                    .download(&self.id, file, &mut outcome.content)
                    .await?;
            }
            let not_run = Default::default();
            for index in 0..self.orders[number].case_count() {
                let case = outcome.result.cases.get(index).unwrap_or(&not_run);
                self.engine.tell(Event::Judged(case));
            }
            self.outcomes.insert(number, outcome);
            self.last_contact = Instant::now();
        }
    }

    /// Fails while some order has no worker. If that lasts although workers answer, those orders
    /// get a judge error, so that the other results are not held back.
    async fn ensure_workers(&mut self) -> Result<()> {
        let is_served = |tags: &Vec<String>, present: &[WorkerInfo]| {
            present.iter().any(|worker| {
                worker.version == VERSION && tags.iter().all(|tag| worker.toolchains.contains(tag))
            })
        };
        let queues = self.queues();
        let are_served =
            |present: &[WorkerInfo]| queues.iter().all(|tags| is_served(tags, present));
        let present = self
            .server
            .roll_call(server::ROLL_CALL_TIMEOUT, are_served)
            .await?;
        if are_served(&present) {
            return Ok(());
        }
        let error = no_worker(self.server, &present);
        if self.last_contact.elapsed() <= MAX_OUTAGE
            || !present.iter().any(|worker| worker.version == VERSION)
        {
            return Err(error);
        }
        let unserved = self
            .unanswered_orders()
            .filter(|(_, order)| !is_served(&order.toolchains(), &present));
        let message = format!("{}; the workers' logs say which have failed", error.message);
        let outcomes: Vec<_> = unserved
            .map(|(number, _)| (number, failed_outcome(message.clone())))
            .collect();
        self.outcomes.extend(outcomes);
        Ok(())
    }

    /// Waits until a payload of this size may be sent. A large file counts as one part, since its
    /// parts are sent one by one.
    async fn reserve_bytes(&self, bytes: usize) -> Result<SemaphorePermit<'_>> {
        self.bytes_in_flight
            .acquire_many(bytes.min(CHUNK_BYTES) as u32)
            .await
            .map_err(nats_error)
    }

    /// Sends each file that the run's object store lacks.
    async fn upload(&self) -> Result<()> {
        let config = object_store::Config {
            bucket: server::bucket_name(&self.id),
            max_age: server::MAX_AGE,
            ..Default::default()
        };
        let store = &match self.server.files_of(&self.id).await {
            Ok(store) => store,
            Err(_) => self
                .server
                .jetstream
                .create_object_store(config)
                .await
                .map_err(nats_error)?,
        };
        let send = async |(digest, content): (&Digest, &Content)| {
            self.engine.cancel_token().check()?;
            let name = digest.to_string();
            let object = ObjectMetadata {
                chunk_size: Some(CHUNK_BYTES),
                ..ObjectMetadata::from(&*name)
            };
            match (store.info(&name).await, content) {
                (Ok(_), _) => Ok(()),
                (Err(error), _) if error.kind() != InfoErrorKind::NotFound => {
                    Err(nats_error(error))
                }
                (_, Content::Bytes(bytes)) => {
                    let _permit = self.reserve_bytes(bytes.len()).await?;
                    store
                        .put(object, &mut &bytes[..])
                        .await
                        .map(drop)
                        .map_err(nats_error)
                }
                (_, Content::File(path)) => {
                    let mut file = tokio::fs::File::open(path).await.map_err(retry_local)?;
                    let size = file.metadata().await.map_err(retry_local)?.len();
                    let _permit = self.reserve_bytes(size as usize).await?;
                    store
                        .put(object, &mut file)
                        .await
                        .map(drop)
                        .map_err(nats_error)
                }
            }
        };
        futures_util::stream::iter(self.contents)
            .map(send)
            .buffer_unordered(REQUESTS_AT_ONCE)
            .try_collect()
            .await
    }

    /// Makes the queues that are needed, and sends each unanswered order that is not queued yet.
    async fn enqueue(&self, stream: &Stream) -> Result<()> {
        for name in self.queues().iter().map(|tags| server::queue_name(tags)) {
            let config = pull::Config {
                durable_name: Some(name.clone()),
                filter_subject: format!("judge.order.{name}.>"),
                ack_wait: MAX_SILENCE,
                max_ack_pending: -1,
                ..Default::default()
            };
            stream
                .get_or_create_consumer(&name, config)
                .await
                .map_err(nats_error)?;
        }
        let send = async |(number, order): (usize, &Order)| {
            let subject =
                server::order_subject(&server::queue_name(&order.toolchains()), &self.id, number);
            let payload = serde_json::to_vec(order).map_err(Error::input)?;
            if payload.len() > self.server.max_payload() {
                return Err(
                    Error::input("an order is larger than the server's messages")
                        .help("raise its max_payload"),
                );
            }
            let _permit = self.reserve_bytes(payload.len()).await?;
            self.server.publish_once(subject, payload).await
        };
        futures_util::stream::iter(self.unanswered_orders())
            .map(send)
            .buffered(REQUESTS_AT_ONCE)
            .try_collect()
            .await
    }

    /// Removes all that the run has on the server. The files go first, because a worker drops any
    /// late copy of an order whose files are gone.
    async fn clean(&self, orders: &Stream, outcomes: &Stream) -> Result<()> {
        if self.server.files_of(&self.id).await.is_ok() {
            self.server
                .jetstream
                .delete_object_store(server::bucket_name(&self.id))
                .await
                .map_err(nats_error)?;
        }
        orders
            .purge()
            .filter(format!("judge.order.*.{}.*", self.id))
            .await
            .map_err(nats_error)?;
        outcomes
            .purge()
            .filter(server::outcome_subject(&self.id, "*"))
            .await
            .map(drop)
            .map_err(nats_error)
    }
}

/// Returns the outcome of an order that no worker has judged. It claims full isolation, so that it
/// does not lower the level that the report gives.
fn failed_outcome(message: String) -> Outcome {
    Outcome::of(IsolationLevel::Full, judge_error(message))
}

/// Returns the transient error that says why none of the `present` workers can take an order.
pub fn no_worker(server: &Server, present: &[WorkerInfo]) -> Error {
    let others: Vec<String> = present
        .iter()
        .filter(|worker| worker.version != VERSION)
        .map(|worker| format!("{} is version {}", worker.name, worker.version))
        .collect();
    let address = server.address.clone();
    let message = if present.is_empty() {
        format!("no worker answers on {address}")
    } else if others.len() == present.len() {
        format!(
            "no worker on {address} is version {VERSION} of judge: {}",
            text::list(&others, 5)
        )
    } else {
        format!(
            "no worker on {address} has all the toolchains that a solution and its checker need"
        )
    };
    TransientError::NoWorker { message, address }.into()
}
