//! Finds the queues that a worker can serve, and takes orders from them in turn.

use std::time::{Duration, Instant};

use async_nats::jetstream::{AckKind, Message};
use futures_util::TryStreamExt;
use judge_base::cache::Digest;
use judge_base::error::Result;

use super::{HEARTBEAT_INTERVAL, Worker};
use crate::cluster::error::nats_error;
use crate::cluster::server;

/// How often a worker looks for new queues.
const REFRESH_INTERVAL: Duration = Duration::from_secs(1);

/// An order that this worker has taken. The server gets heartbeats for it until it is dropped.
pub struct TakenOrder {
    /// The message that holds the order.
    pub message: Message,
    /// The id of the run that the order belongs to.
    pub run: Digest,
    /// The order's number in that run.
    pub number: usize,
    /// How often the server has handed this message to a worker, including this time.
    pub tries: i64,
    /// The tags of the toolchains that the order needs.
    pub toolchains: Vec<String>,
    heartbeat: tokio::task::JoinHandle<()>,
}

impl Drop for TakenOrder {
    fn drop(&mut self) {
        self.heartbeat.abort();
    }
}

/// Returns the run and the number with which the subject of an order ends.
fn parse_subject(subject: &str) -> Option<(Digest, usize)> {
    let mut parts = subject.rsplit('.');
    let number = parts.next()?.parse().ok()?;
    let run = Digest::try_from(parts.next()?.to_owned()).ok()?;
    Some((run, number))
}

impl Worker<'_> {
    /// Takes one order from the next queue that has any, and whose toolchains work.
    pub(super) async fn take(&mut self) -> Result<Option<TakenOrder>> {
        if self.queues.is_empty() || self.last_refresh.elapsed() > REFRESH_INTERVAL {
            self.find_queues().await?;
        }
        for _ in 0..self.queues.len() {
            self.queues.rotate_left(1);
            let toolchains = server::toolchains_of(&self.queues[0].cached_info().name);
            if !self.health.offers(&toolchains) {
                continue;
            }
            let mut batch = self.queues[0]
                .fetch()
                .max_messages(1)
                .messages()
                .await
                .map_err(nats_error)?;
            let fetched = tokio::time::timeout(server::REQUEST_TIMEOUT, batch.try_next())
                .await
                .map_err(nats_error)?;
            let Some(message) = fetched.map_err(nats_error)? else {
                continue;
            };
            let tries = message.info().map_err(nats_error)?.delivered;
            let Some((run, number)) = parse_subject(&message.subject) else {
                // No client sends such a message, so it is dropped.
                message.ack().await.map_err(nats_error)?;
                continue;
            };
            let held = message.clone();
            let heartbeat = tokio::spawn(async move {
                loop {
                    tokio::time::sleep(HEARTBEAT_INTERVAL).await;
                    let _ = held.ack_with(AckKind::Progress).await;
                }
            });
            return Ok(Some(TakenOrder {
                message,
                run,
                number,
                tries,
                toolchains,
                heartbeat,
            }));
        }
        Ok(None)
    }

    /// Adds each new queue of this version of judge whose toolchains are installed here.
    async fn find_queues(&mut self) -> Result<()> {
        let [orders, _] = self.server.streams().await?;
        let names: Vec<String> = orders
            .consumer_names()
            .try_collect()
            .await
            .map_err(nats_error)?;
        let is_ours = |name: &String| {
            let tags = server::toolchains_of(name);
            server::queue_name(&tags) == *name
                && tags.iter().all(|tag| self.info.toolchains.contains(tag))
        };
        for name in names.into_iter().filter(is_ours) {
            if !self
                .queues
                .iter()
                .any(|queue| queue.cached_info().name == name)
            {
                self.queues
                    .push_back(orders.get_consumer(&name).await.map_err(nats_error)?);
            }
        }
        self.last_refresh = Instant::now();
        Ok(())
    }
}
