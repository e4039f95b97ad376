//! Sees one batch of orders through the server, whatever fails on the way.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use async_nats::jetstream::consumer::pull;
use async_nats::jetstream::object_store::{self, InfoErrorKind};
use async_nats::jetstream::stream::{RawMessageErrorKind, Stream};
use futures_util::{StreamExt, TryStreamExt};

use super::order::{Content, Order, Outcome};
use super::server::{self, Presence, Server, VERSION, trouble};
use super::worker::SILENCE_ALLOWED;
use crate::cache::Digest;
use crate::engine::{Engine, Event, Manner, Reuse};
use crate::error::{Error, Fault, Result};
use crate::report::SolutionResult;
use crate::sandbox::Level;
use crate::verdict::Verdict;
use crate::{interrupt, text};

const POLL: Duration = Duration::from_millis(10);
/// After this long with no outcome, the client looks whether the workers and its orders are still there.
const QUIET: Duration = Duration::from_secs(5);
/// How long a run waits for the server, or for workers, to come back.
const OUTAGE: Duration = Duration::from_secs(30);
pub const ROLL_CALL: Duration = Duration::from_millis(400);
const REQUESTS_AT_ONCE: usize = 32;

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
}

impl<'a> Run<'a> {
    pub fn new(
        server: &'a Server,
        engine: &'a Engine,
        orders: &'a [Order],
        contents: &'a BTreeMap<Digest, Content>,
        manner: Manner,
    ) -> Result<Self> {
        let afresh = (manner.reuse != Reuse::Results).then(|| fastrand::u64(..));
        let id = Digest::of(&(VERSION, afresh, orders.iter().map(Digest::of).collect::<Result<Vec<_>>>()?))?;
        Ok(Self { server, engine, id, orders, contents, outcomes: BTreeMap::new(), last_contact: Instant::now() })
    }

    /// The outcomes by their orders' numbers. After an interrupt, some may be missing.
    pub fn complete(mut self) -> Result<BTreeMap<usize, Outcome>> {
        interrupt::tolerate(self.persevere())?;
        Ok(self.outcomes)
    }

    fn persevere(&mut self) -> Result<()> {
        let (server, mut last_trouble) = (self.server, String::new());
        while !self.orders.is_empty()
            && let Err(error) = server.runtime.block_on(self.attempt())
        {
            if error.fault != Fault::Judge {
                return Err(error);
            } else if self.last_contact.elapsed() > OUTAGE {
                return Err(error.remedy("finished work is kept on the server; run the same command again to go on"));
            }
            if std::mem::replace(&mut last_trouble, error.message) != last_trouble {
                self.engine.tell(Event::Stalled(&last_trouble));
            }
            interrupt::wait(Vec::new(), Some(Duration::from_millis(500)))?;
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
        self.orders.iter().enumerate().filter(|(number, _)| !self.outcomes.contains_key(number))
    }

    fn queues(&self) -> BTreeSet<Vec<String>> {
        self.open_orders().map(|(_, order)| order.toolchains()).collect()
    }

    async fn collect(&mut self, outcomes: &Stream, next_sequence: &mut u64) -> Result<()> {
        loop {
            interrupt::check()?;
            let request = outcomes
                .raw_message_builder()
                .sequence(*next_sequence)
                .next_by_subject(server::outcome_subject(&self.id, "*"));
            let message = match request.send().await {
                Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => return Ok(()),
                message => message.map_err(trouble)?,
            };
            *next_sequence = message.sequence + 1;
            let number = message.subject.rsplit('.').next().and_then(|number| number.parse().ok());
            let Some(number) =
                number.filter(|number| *number < self.orders.len() && !self.outcomes.contains_key(number))
            else {
                continue;
            };
            let outcome = serde_json::from_slice(&message.payload).unwrap_or_else(|error| {
                let message = format!("a worker's answer cannot be read: {error}");
                Outcome {
                    sandbox: Level::Full,
                    result: SolutionResult { verdict: Verdict::Je, message, ..SolutionResult::default() },
                }
            });
            let unrun = Default::default();
            (0..self.orders[number].case_count())
                .for_each(|index| self.engine.tell(Event::Judged(outcome.result.cases.get(index).unwrap_or(&unrun))));
            self.outcomes.insert(number, outcome);
            self.last_contact = Instant::now();
        }
    }

    async fn ensure_workers(&self) -> Result<()> {
        let queues = self.queues();
        let are_served = |present: &[Presence]| {
            let serves = |worker: &Presence, tags: &Vec<String>| {
                worker.version == VERSION && tags.iter().all(|tag| worker.toolchains.contains(tag))
            };
            queues.iter().all(|tags| present.iter().any(|worker| serves(worker, tags)))
        };
        let present = self.server.roll_call(ROLL_CALL * 3, are_served).await?;
        if are_served(&present) { Ok(()) } else { Err(no_worker(self.server, &present)) }
    }

    async fn upload(&self) -> Result<()> {
        let config = object_store::Config {
            bucket: server::bucket_name(&self.id),
            max_age: server::ABANDONED,
            ..Default::default()
        };
        let store = &match self.server.jetstream.get_object_store(&config.bucket).await {
            Ok(store) => store,
            Err(_) => self.server.jetstream.create_object_store(config).await.map_err(trouble)?,
        };
        let send = async |(digest, content): (&Digest, &Content)| {
            interrupt::check()?;
            let name = digest.to_string();
            match (store.info(&name).await, content) {
                (Ok(_), _) => Ok(()),
                (Err(error), _) if error.kind() != InfoErrorKind::NotFound => Err(trouble(error)),
                (_, Content::Bytes(bytes)) => store.put(&*name, &mut &bytes[..]).await.map(drop).map_err(trouble),
                (_, Content::File(path)) => {
                    store.put(&*name, &mut tokio::fs::File::open(path).await?).await.map(drop).map_err(trouble)
                }
            }
        };
        futures_util::stream::iter(self.contents).map(send).buffer_unordered(REQUESTS_AT_ONCE).try_collect().await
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
            stream.get_or_create_consumer(&name, config).await.map_err(trouble)?;
        }
        let send = async |(number, order): (usize, &Order)| {
            let subject = server::order_subject(&server::queue_name(&order.toolchains()), &self.id, number);
            let payload = serde_json::to_vec(order).map_err(Error::input)?;
            if payload.len() > self.server.largest_payload() {
                return Err(
                    Error::input("an order is larger than the server's messages").remedy("raise its max_payload")
                );
            }
            self.server.publish_once(subject, payload).await
        };
        futures_util::stream::iter(self.open_orders()).map(send).buffered(REQUESTS_AT_ONCE).try_collect().await
    }

    /// The files go first: a worker drops any late copy of an order whose files are gone.
    async fn clean(&self, orders: &Stream, outcomes: &Stream) -> Result<()> {
        let bucket = server::bucket_name(&self.id);
        if self.server.jetstream.get_object_store(&bucket).await.is_ok() {
            self.server.jetstream.delete_object_store(&bucket).await.map_err(trouble)?;
        }
        orders.purge().filter(format!("judge.order.*.{}.*", self.id)).await.map_err(trouble)?;
        outcomes.purge().filter(server::outcome_subject(&self.id, "*")).await.map(drop).map_err(trouble)
    }
}

pub fn no_worker(server: &Server, present: &[Presence]) -> Error {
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
    error.remedy(format!("start one with: judge worker --nats {}", server.address))
}
