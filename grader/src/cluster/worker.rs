//! Takes orders from the queues that this machine has the toolchains for, and judges them in its own sandbox.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use async_nats::HeaderMap;
use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::stream::Stream;
use async_nats::jetstream::{AckKind, Message};
use futures_util::{StreamExt, TryStreamExt};
use judge_base::cache::{Digest, Entry};
use judge_base::error::{Error, ErrorKind, Result};
use judge_base::sync::lock;
use judge_engine::{Engine, Job, JudgeOptions};
use judge_model::report::SolutionResult;
use judge_model::verdict::Verdict;

use super::health::Health;
use super::order::{Order, Outcome, executable_tag};
use super::server::{self, Server, VERSION, WorkerInfo, trouble};

/// An order goes to another worker after this long without a sign of life from the one that has it.
pub const SILENCE_ALLOWED: Duration = Duration::from_secs(6);
const SIGN_OF_LIFE: Duration = Duration::from_secs(1);
/// An order that has been lost with this many workers is taken to be what kills them.
const MAX_TRIES: i64 = 3;
/// The header that counts how often an order was handed back by a worker whose machine had failed.
const HAND_BACKS: &str = "Judge-Hand-Backs";
/// This ends an order that keeps meeting machines which recover and fail again.
const MAX_HAND_BACKS: u32 = 100;
const SHORTEST_REST: Duration = Duration::from_millis(10);
const LONGEST_REST: Duration = Duration::from_millis(200);
const QUEUES_REFRESH: Duration = Duration::from_secs(1);
const CACHE_TRIM: Duration = Duration::from_secs(60);
const BLOB: &str = "content";

pub struct Worker<'a> {
    server: &'a Server,
    engine: &'a Engine,
    pub info: WorkerInfo,
    health: Health<'a>,
    log: &'a dyn Fn(&str),
    /// In the order in which they are asked next.
    queues: VecDeque<PullConsumer>,
    queues_seen: Instant,
}

/// An order that this worker has taken. The server hears that it is in hand until this is dropped.
struct Taken {
    message: Message,
    run: Digest,
    number: usize,
    tries: i64,
    toolchains: Vec<String>,
    signs_of_life: tokio::task::JoinHandle<()>,
}

impl Drop for Taken {
    fn drop(&mut self) {
        self.signs_of_life.abort();
    }
}

impl<'a> Worker<'a> {
    pub fn new(
        server: &'a Server,
        engine: &'a Engine,
        name: String,
        log: &'a dyn Fn(&str),
    ) -> Result<Self> {
        let installed = engine
            .builder()
            .languages
            .iter()
            .filter(|language| engine.builder().tools_of(language).is_ok());
        let toolchains = installed
            .map(|language| language.tag())
            .chain([executable_tag()])
            .collect();
        let info = WorkerInfo {
            name,
            version: VERSION.into(),
            sandbox: engine.level()?,
            toolchains,
        };
        let (client, current) = (server.client.clone(), Arc::new(Mutex::new(info.clone())));
        let health = Health::new(engine, log, current.clone());
        let mut calls = server
            .runtime
            .block_on(client.subscribe(server::ROLL_CALL))
            .map_err(trouble)?;
        server.runtime.block_on(client.flush()).map_err(trouble)?;
        server.runtime.spawn(async move {
            while let Some(call) = calls.next().await {
                let answer = serde_json::to_vec(&*lock(&current));
                if let (Some(caller), Ok(answer)) = (call.reply, answer) {
                    let _ = client.publish(caller, answer.into()).await;
                }
            }
        });
        Ok(Self {
            server,
            engine,
            info,
            health,
            log,
            queues: VecDeque::new(),
            queues_seen: Instant::now(),
        })
    }

    /// Ends only when interrupted, or when its disk is full. It outlasts the server's restarts.
    pub fn serve(&mut self) -> Result<std::convert::Infallible> {
        let (mut rest, mut trimmed, mut last_trouble) =
            (SHORTEST_REST, Instant::now(), String::new());
        loop {
            match self.shift() {
                Ok(true) => (rest, last_trouble) = (SHORTEST_REST, String::new()),
                Ok(false) => {
                    self.engine.cancel_token().sleep(rest)?;
                    rest = LONGEST_REST.min(rest * 2);
                }
                Err(error) if error.kind == ErrorKind::Judge => {
                    if std::mem::replace(&mut last_trouble, error.message) != last_trouble {
                        (self.log)(&format!("{last_trouble}; trying again"));
                    }
                    self.queues.clear();
                    self.engine.cancel_token().sleep(LONGEST_REST)?;
                }
                Err(error) => return Err(error),
            }
            if trimmed.elapsed() > CACHE_TRIM {
                self.engine.builder().cache.trim();
                trimmed = Instant::now();
            }
        }
    }

    /// Takes an order for each slot and judges them together. Returns whether there were any.
    fn shift(&mut self) -> Result<bool> {
        self.engine.cancel_token().check()?;
        self.health.recover()?;
        let server = self.server;
        let mut taken = Vec::new();
        // An order that came back is the last of its batch, so that it cannot take the others down again.
        while taken.len() < self.engine.worker_count()
            && taken.last().is_none_or(|last: &Taken| last.tries == 1)
        {
            let Some(order) = server.wait_for(self.take())? else {
                break;
            };
            taken.push(order);
        }
        let worked = self.work(&taken);
        if worked.is_err() {
            let hand_back = async {
                for order in &taken {
                    let _ = order.message.ack_with(AckKind::Nak(None)).await;
                }
                server.client.flush().await
            };
            let _ = server
                .runtime
                .block_on(async { tokio::time::timeout(SIGN_OF_LIFE, hand_back).await });
        }
        worked.map(|()| !taken.is_empty())
    }

    async fn take(&mut self) -> Result<Option<Taken>> {
        if self.queues.is_empty() || self.queues_seen.elapsed() > QUEUES_REFRESH {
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
                .map_err(trouble)?;
            let fetched = tokio::time::timeout(server::REQUEST_TIMEOUT, batch.try_next())
                .await
                .map_err(trouble)?;
            let Some(message) = fetched.map_err(trouble)? else {
                continue;
            };
            let tries = message.info().map_err(trouble)?.delivered;
            let mut ending = message.subject.rsplit('.');
            let Some((number, run)) = ending.next().and_then(|number| number.parse().ok()).zip(
                ending
                    .next()
                    .and_then(|run| Digest::try_from(run.to_owned()).ok()),
            ) else {
                message.ack().await.map_err(trouble)?;
                continue;
            };
            let held = message.clone();
            let signs_of_life = tokio::spawn(async move {
                loop {
                    tokio::time::sleep(SIGN_OF_LIFE).await;
                    let _ = held.ack_with(AckKind::Progress).await;
                }
            });
            return Ok(Some(Taken {
                message,
                run,
                number,
                tries,
                toolchains,
                signs_of_life,
            }));
        }
        Ok(None)
    }

    async fn find_queues(&mut self) -> Result<()> {
        let [orders, _] = self.server.streams().await?;
        let names: Vec<String> = orders
            .consumer_names()
            .try_collect()
            .await
            .map_err(trouble)?;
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
                    .push_back(orders.get_consumer(&name).await.map_err(trouble)?);
            }
        }
        self.queues_seen = Instant::now();
        Ok(())
    }

    fn work(&mut self, taken: &[Taken]) -> Result<()> {
        let server = self.server;
        let (mut files, mut batch): (_, Vec<(&Taken, JudgeOptions, Job)>) =
            (BTreeMap::new(), Vec::new());
        for order in taken {
            if !server.wait_for(self.is_wanted(order))? {
                server.wait_for(async { order.message.ack().await.map_err(trouble) })?;
                continue;
            }
            match self.open(order, &mut files)? {
                Ok((options, job)) => batch.push((order, options, job)),
                Err(message) => self.settle(
                    order,
                    SolutionResult {
                        verdict: Verdict::Je,
                        message,
                        ..SolutionResult::default()
                    },
                )?,
            }
        }
        for alike in batch.chunk_by(|a, b| a.1 == b.1) {
            let jobs: Vec<Job> = alike.iter().map(|(_, _, job)| job.clone()).collect();
            alike
                .iter()
                .zip(self.engine.judge(&jobs, alike[0].1)?)
                .try_for_each(|((order, ..), result)| self.settle(order, result))?;
        }
        Ok(())
    }

    /// Answers an order, unless this machine is to blame for its result. Then another worker gets it.
    fn settle(&mut self, order: &Taken, result: SolutionResult) -> Result<()> {
        // A compiler or an interpreter that does not start can look like the solution's failure.
        let always_crashes = result.verdict == Verdict::Re && result.count(Verdict::Ac) == 0;
        let is_suspect =
            result.has_judge_error() || result.verdict == Verdict::Ce || always_crashes;
        if !is_suspect || self.health.examine(&order.toolchains)? {
            return self.answer(order, result);
        }
        let header = order
            .message
            .headers
            .as_ref()
            .and_then(|headers| headers.get(HAND_BACKS));
        let hand_backs: u32 = header
            .and_then(|count| count.as_str().parse().ok())
            .unwrap_or(0);
        if hand_backs >= MAX_HAND_BACKS {
            let message = format!(
                "gave up: workers' machines failed {MAX_HAND_BACKS} times while judging this"
            );
            return self.answer(
                order,
                SolutionResult {
                    verdict: Verdict::Je,
                    message,
                    ..SolutionResult::default()
                },
            );
        }
        // It goes back as a new message, since a refused one would count as lost with a dead worker.
        let mut headers = HeaderMap::new();
        headers.insert(HAND_BACKS, (hand_backs + 1).to_string());
        let (subject, payload) = (order.message.subject.clone(), order.message.payload.clone());
        self.server.wait_for(async {
            let sent = self
                .server
                .jetstream
                .publish_with_headers(subject, headers, payload)
                .await
                .map_err(trouble)?;
            sent.await.map_err(trouble)?;
            order.message.ack().await.map_err(trouble)
        })
    }

    /// Not if it has been answered before, or its run is over.
    async fn is_wanted(&self, order: &Taken) -> Result<bool> {
        use async_nats::jetstream::stream::LastRawMessageErrorKind::NoMessageFound;
        let outcomes: Stream<()> = self
            .server
            .jetstream
            .get_stream_no_info(server::OUTCOMES)
            .await
            .map_err(trouble)?;
        match outcomes
            .get_last_raw_message_by_subject(&server::outcome_subject(&order.run, order.number))
            .await
        {
            Err(error) if error.kind() == NoMessageFound => self.is_running(order).await,
            answered => answered.map(|_| false).map_err(trouble),
        }
    }

    async fn is_running(&self, order: &Taken) -> Result<bool> {
        use async_nats::jetstream::context::GetStreamErrorKind::JetStream;
        // An object store is a stream of this name.
        match self
            .server
            .jetstream
            .get_stream(format!("OBJ_{}", server::bucket_name(&order.run)))
            .await
        {
            Err(error) if matches!(error.kind(), JetStream(error) if error.code() == 404) => {
                Ok(false)
            }
            found => found.map(|_| true).map_err(trouble),
        }
    }

    /// The inner error is what is wrong with the order itself. The outer one may pass.
    fn open(
        &self,
        taken: &Taken,
        files: &mut BTreeMap<Digest, Entry>,
    ) -> Result<Result<(JudgeOptions, Job), String>> {
        if taken.tries > MAX_TRIES {
            return Ok(Err(format!(
                "gave up: {MAX_TRIES} workers died or lost touch while judging this"
            )));
        }
        let mut passing_trouble = None;
        let mut fetch = |digest: &Digest| -> Result<PathBuf> {
            if !files.contains_key(digest) {
                let entry = self.download(&taken.run, digest).inspect_err(|error| {
                    passing_trouble =
                        Some(error.clone()).filter(|error| error.kind != ErrorKind::Input)
                })?;
                files.insert(digest.clone(), entry);
            }
            Ok(files[digest].path.join(BLOB))
        };
        let order = serde_json::from_slice::<Order>(&taken.message.payload)
            .map_err(|error| Error::judge(error).context("the order cannot be read"));
        let opened = order.and_then(|order| {
            Ok((
                order.options,
                order.unpack(self.engine.builder(), &mut fetch)?,
            ))
        });
        passing_trouble.map_or_else(
            || Ok(opened.map_err(|error| format!("{}: {error}", self.info.name))),
            Err,
        )
    }

    /// Only what the cache lacks travels, and only what matches its hash is kept.
    fn download(&self, run: &Digest, digest: &Digest) -> Result<Entry> {
        self.engine
            .builder()
            .cache
            .find_or_make("file", digest, |folder| {
                let path = folder.join(BLOB);
                self.server.wait_for(self.server.download(
                    run,
                    digest,
                    &mut fs_err::File::create(&path)?,
                ))?;
                if Digest::of_file(&path)? == *digest {
                    Ok(())
                } else {
                    Err(Error::input(format!(
                        "the server's copy of the file {digest} does not match its hash"
                    )))
                }
            })
    }

    fn answer(&self, order: &Taken, mut result: SolutionResult) -> Result<()> {
        result
            .cases
            .iter_mut()
            .filter(|case| case.verdict != Verdict::Skip)
            .for_each(|case| case.worker = Some(self.info.name.clone()));
        let summary = format!(
            "{} · order {} of run {} · {}",
            result.verdict,
            order.number,
            &order.run.to_string()[..8],
            judge_base::text::count(result.cases.len(), "case")
        );
        let mut outcome = Outcome {
            sandbox: self.info.sandbox,
            result,
        };
        let mut payload = serde_json::to_vec(&outcome).map_err(Error::judge)?;
        // If it does not fit, the last failures lose their excerpts.
        while payload.len() > self.server.largest_payload()
            && let Some(case) = outcome
                .result
                .cases
                .iter_mut()
                .rfind(|case| case.detail.is_some())
        {
            case.detail = None;
            payload = serde_json::to_vec(&outcome).map_err(Error::judge)?;
        }
        self.server.wait_for(async {
            if self.is_running(order).await? {
                self.server
                    .publish_once(server::outcome_subject(&order.run, order.number), payload)
                    .await?;
            }
            order.message.ack().await.map_err(trouble)
        })?;
        (self.log)(&summary);
        Ok(())
    }
}
