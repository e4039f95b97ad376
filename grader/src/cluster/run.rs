//! Sees one batch of orders through the server, whatever fails on the way.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use async_nats::jetstream::consumer::pull;
use async_nats::jetstream::object_store::{self, InfoErrorKind, ObjectMetadata};
use async_nats::jetstream::stream::{RawMessageErrorKind, Stream};
use futures_util::{StreamExt, TryStreamExt};
use judge_base::cache::Digest;
use judge_base::error::{Error, ErrorKind, Result};
use judge_base::text;
use judge_engine::{CachePolicy, Engine, Event, JudgeOptions};
use judge_model::isolation::IsolationLevel;
use judge_model::report::SolutionResult;
use judge_model::verdict::Verdict;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::order::{Content, Order, Outcome};
use super::server::{self, Server, VERSION, WorkerInfo, trouble};
use super::worker::SILENCE_ALLOWED;

const POLL: Duration = Duration::from_millis(10);
/// After this long with no outcome, the client looks whether the workers and its orders are still there.
const QUIET: Duration = Duration::from_secs(5);
/// How long a run waits for the server, or for workers, to come back.
const OUTAGE: Duration = Duration::from_secs(30);
const REQUESTS_AT_ONCE: usize = 32;
/// A file is sent in parts of this size, each when the one before has arrived.
const CHUNK_BYTES: usize = 128 << 10;
/// Requests wait for each other on the link, so no more than this is sent at once, or the last would time out.
const MAX_BYTES_IN_FLIGHT: usize = 2 * CHUNK_BYTES;

pub struct Run<'a> {
    server: &'a Server,
    engine: &'a Engine,
    /// A hash of the orders, so that the same command after a crash finds the work that was done.
    id: Digest,
    orders: &'a [Order],
    contents: &'a BTreeMap<Digest, Content>,
    outcomes: BTreeMap<usize, Outcome>,
    /// When the server and the workers were last known to be there.
    last_contact: Instant,
    /// It has a permit for each byte that may be on its way to the server.
    link: Semaphore,
}

impl<'a> Run<'a> {
    pub fn new(
        server: &'a Server,
        engine: &'a Engine,
        orders: &'a [Order],
        contents: &'a BTreeMap<Digest, Content>,
        options: JudgeOptions,
    ) -> Result<Self> {
        let afresh = (options.cache_policy != CachePolicy::ReadWrite).then(|| fastrand::u64(..));
        let id = Digest::of(&(
            VERSION,
            afresh,
            orders.iter().map(Digest::of).collect::<Result<Vec<_>>>()?,
        ))?;
        Ok(Self {
            server,
            engine,
            id,
            orders,
            contents,
            outcomes: BTreeMap::new(),
            last_contact: Instant::now(),
            link: Semaphore::new(MAX_BYTES_IN_FLIGHT),
        })
    }

    /// The outcomes by their orders' numbers. After an interrupt, some may be missing.
    pub fn complete(mut self) -> Result<BTreeMap<usize, Outcome>> {
        self.engine.cancel_token().tolerate(self.persevere())?;
        Ok(self.outcomes)
    }

    fn persevere(&mut self) -> Result<()> {
        let (server, mut last_trouble) = (self.server, String::new());
        // One more attempt follows the end of the wait, since the one that failed may have begun long before.
        let mut is_overdue = false;
        while !self.orders.is_empty()
            && let Err(error) = server.wait_for(self.attempt())
        {
            if error.kind != ErrorKind::Judge {
                return Err(error);
            } else if std::mem::replace(&mut is_overdue, self.last_contact.elapsed() > OUTAGE)
                && is_overdue
            {
                return Err(error.help(
                    "finished work is kept on the server; run the same command again to go on",
                ));
            }
            if std::mem::replace(&mut last_trouble, error.message) != last_trouble {
                self.engine.tell(Event::Stalled(&last_trouble));
            }
            self.engine
                .cancel_token()
                .sleep(Duration::from_millis(500))?;
        }
        Ok(())
    }

    /// Can be begun again from the top after any failure.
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
            while !self.is_complete() && self.last_contact.elapsed() < QUIET {
                tokio::time::sleep(POLL).await;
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

    fn open_orders(&self) -> impl Iterator<Item = (usize, &'a Order)> {
        self.orders
            .iter()
            .enumerate()
            .filter(|(number, _)| !self.outcomes.contains_key(number))
    }

    fn queues(&self) -> BTreeSet<Vec<String>> {
        self.open_orders()
            .map(|(_, order)| order.toolchains())
            .collect()
    }

    async fn collect(&mut self, outcomes: &Stream, next_sequence: &mut u64) -> Result<()> {
        loop {
            self.engine.cancel_token().check()?;
            let request = outcomes
                .raw_message_builder()
                .sequence(*next_sequence)
                .next_by_subject(server::outcome_subject(&self.id, "*"));
            let message = match request.send().await {
                Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => return Ok(()),
                message => message.map_err(trouble)?,
            };
            *next_sequence = message.sequence + 1;
            let number = message
                .subject
                .rsplit('.')
                .next()
                .and_then(|number| number.parse().ok());
            let Some(number) = number.filter(|number| {
                *number < self.orders.len() && !self.outcomes.contains_key(number)
            }) else {
                continue;
            };
            let outcome = serde_json::from_slice(&message.payload).unwrap_or_else(|error| {
                undecided(format!("a worker's answer cannot be read: {error}"))
            });
            let unrun = Default::default();
            (0..self.orders[number].case_count()).for_each(|index| {
                self.engine.tell(Event::Judged(
                    outcome.result.cases.get(index).unwrap_or(&unrun),
                ))
            });
            self.outcomes.insert(number, outcome);
            self.last_contact = Instant::now();
        }
    }

    /// Fails while some order has no worker. If that lasts although workers answer, those orders get a judge error,
    /// so that the other results are not held back.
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
            .roll_call(server::SLOW_ANSWER, are_served)
            .await?;
        if are_served(&present) {
            return Ok(());
        }
        let error = no_worker(self.server, &present);
        if self.last_contact.elapsed() <= OUTAGE
            || !present.iter().any(|worker| worker.version == VERSION)
        {
            return Err(error);
        }
        let unserved = self
            .open_orders()
            .filter(|(_, order)| !is_served(&order.toolchains(), &present));
        let message = format!("{}; the workers' logs say which have failed", error.message);
        let outcomes: Vec<_> = unserved
            .map(|(number, _)| (number, undecided(message.clone())))
            .collect();
        self.outcomes.extend(outcomes);
        Ok(())
    }

    async fn room_for(&self, bytes: usize) -> Result<SemaphorePermit<'_>> {
        self.link
            .acquire_many(bytes.min(CHUNK_BYTES) as u32)
            .await
            .map_err(trouble)
    }

    async fn upload(&self) -> Result<()> {
        let config = object_store::Config {
            bucket: server::bucket_name(&self.id),
            max_age: server::ABANDONED,
            ..Default::default()
        };
        let store = &match self.server.jetstream.get_object_store(&config.bucket).await {
            Ok(store) => store,
            Err(_) => self
                .server
                .jetstream
                .create_object_store(config)
                .await
                .map_err(trouble)?,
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
                (Err(error), _) if error.kind() != InfoErrorKind::NotFound => Err(trouble(error)),
                (_, Content::Bytes(bytes)) => {
                    let _room = self.room_for(bytes.len()).await?;
                    store
                        .put(object, &mut &bytes[..])
                        .await
                        .map(drop)
                        .map_err(trouble)
                }
                (_, Content::File(path)) => {
                    let mut file = tokio::fs::File::open(path).await?;
                    let _room = self.room_for(file.metadata().await?.len() as usize).await?;
                    store
                        .put(object, &mut file)
                        .await
                        .map(drop)
                        .map_err(trouble)
                }
            }
        };
        futures_util::stream::iter(self.contents)
            .map(send)
            .buffer_unordered(REQUESTS_AT_ONCE)
            .try_collect()
            .await
    }

    async fn enqueue(&self, stream: &Stream) -> Result<()> {
        for name in self.queues().iter().map(|tags| server::queue_name(tags)) {
            let config = pull::Config {
                durable_name: Some(name.clone()),
                filter_subject: format!("judge.order.{name}.>"),
                ack_wait: SILENCE_ALLOWED,
                max_ack_pending: -1,
                ..Default::default()
            };
            stream
                .get_or_create_consumer(&name, config)
                .await
                .map_err(trouble)?;
        }
        let send = async |(number, order): (usize, &Order)| {
            let subject =
                server::order_subject(&server::queue_name(&order.toolchains()), &self.id, number);
            let payload = serde_json::to_vec(order).map_err(Error::input)?;
            if payload.len() > self.server.largest_payload() {
                return Err(
                    Error::input("an order is larger than the server's messages")
                        .help("raise its max_payload"),
                );
            }
            let _room = self.room_for(payload.len()).await?;
            self.server.publish_once(subject, payload).await
        };
        futures_util::stream::iter(self.open_orders())
            .map(send)
            .buffered(REQUESTS_AT_ONCE)
            .try_collect()
            .await
    }

    /// The files go first: a worker drops any late copy of an order whose files are gone.
    async fn clean(&self, orders: &Stream, outcomes: &Stream) -> Result<()> {
        let bucket = server::bucket_name(&self.id);
        if self
            .server
            .jetstream
            .get_object_store(&bucket)
            .await
            .is_ok()
        {
            self.server
                .jetstream
                .delete_object_store(&bucket)
                .await
                .map_err(trouble)?;
        }
        orders
            .purge()
            .filter(format!("judge.order.*.{}.*", self.id))
            .await
            .map_err(trouble)?;
        outcomes
            .purge()
            .filter(server::outcome_subject(&self.id, "*"))
            .await
            .map(drop)
            .map_err(trouble)
    }
}

fn undecided(message: String) -> Outcome {
    let result = SolutionResult {
        verdict: Verdict::Je,
        message,
        ..SolutionResult::default()
    };
    Outcome {
        sandbox: IsolationLevel::Full,
        result,
    }
}

pub fn no_worker(server: &Server, present: &[WorkerInfo]) -> Error {
    let others: Vec<String> = present
        .iter()
        .filter(|worker| worker.version != VERSION)
        .map(|worker| format!("{} is version {}", worker.name, worker.version))
        .collect();
    let error = match (present.len(), others.len()) {
        (0, _) => Error::judge(format!("no worker answers on {}", server.address)),
        (all, other) if all == other => Error::judge(format!(
            "no worker on {} is version {VERSION} of judge: {}",
            server.address,
            text::list(&others, 5)
        )),
        _ => Error::judge(format!(
            "no worker on {} has all the toolchains that a solution and its checker need",
            server.address
        )),
    };
    error.help(format!(
        "start one with: judge worker --nats {}",
        server.address
    ))
}
