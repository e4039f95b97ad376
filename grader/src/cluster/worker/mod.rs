//! A worker: it takes orders from the queues that this machine has the toolchains for, and judges
//! them in its own sandbox.

mod answer;
mod health;
mod queues;

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use async_nats::jetstream::AckKind;
use async_nats::jetstream::consumer::PullConsumer;
use futures_util::StreamExt;
use judge_base::cache::{Digest, Entry};
use judge_base::error::{Error, ErrorKind, Result};
use judge_base::sync::lock;
use judge_engine::{Engine, Job, JudgeOptions};
use judge_workflows::serve::RunRequest;

use super::error::{is_transient, nats_error, retry_local};
use super::order::{Order, executable_tag, judge_error};
use super::server::{self, Server, VERSION, WorkerInfo};
use health::Health;
use queues::TakenOrder;

/// An order goes to another worker after this long without a heartbeat from the one that has it.
pub const MAX_SILENCE: Duration = Duration::from_secs(6);
/// How often a worker tells the server that it is still working on an order.
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(1);
/// An order that has been lost with this many workers is taken to be what kills them.
const MAX_TRIES: i64 = 3;
/// How long an idle worker first waits before it asks for orders again. The wait then doubles, up
/// to [`MAX_IDLE_WAIT`].
const MIN_IDLE_WAIT: Duration = Duration::from_millis(10);
const MAX_IDLE_WAIT: Duration = Duration::from_millis(200);
/// How often the cache is trimmed to its size limit.
const TRIM_INTERVAL: Duration = Duration::from_secs(60);
/// The name of a downloaded file inside its cache entry.
const CONTENT_FILE: &str = "content";

/// An order whose files have arrived.
enum Unpacked {
    Job(JudgeOptions, Box<Job>),
    Run(Box<RunRequest>),
}

/// This machine in the role of a worker of one server.
pub struct Worker<'a> {
    server: &'a Server,
    engine: &'a Engine,
    /// What the worker could run when it started. `health` knows what still works.
    pub info: WorkerInfo,
    health: Health<'a>,
    log: &'a dyn Fn(&str),
    /// The queues that the worker serves, which it asks in turn.
    queues: VecDeque<PullConsumer>,
    /// When the worker last looked for new queues.
    last_refresh: Instant,
}

impl<'a> Worker<'a> {
    /// Finds the installed toolchains, and starts to answer the roll call. `log` gets a line for
    /// each order and each failure.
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
        let client = server.client.clone();
        let current = Arc::new(Mutex::new(info.clone()));
        let health = Health::new(engine, log, current.clone());
        let mut calls = server
            .runtime
            .block_on(client.subscribe(server::ROLL_CALL))
            .map_err(nats_error)?;
        server
            .runtime
            .block_on(client.flush())
            .map_err(nats_error)?;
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
            last_refresh: Instant::now(),
        })
    }

    /// Judges orders until it is interrupted, or meets a failure that cannot pass, such as a full
    /// disk. It outlasts the server's restarts.
    pub fn serve(&mut self) -> Result<std::convert::Infallible> {
        let mut idle_wait = MIN_IDLE_WAIT;
        let mut last_trim = Instant::now();
        let mut last_failure = String::new();
        loop {
            match self.serve_batch() {
                Ok(true) => {
                    idle_wait = MIN_IDLE_WAIT;
                    last_failure.clear();
                }
                Ok(false) => {
                    self.engine.cancel_token().sleep(idle_wait)?;
                    idle_wait = MAX_IDLE_WAIT.min(idle_wait * 2);
                }
                Err(error) if is_transient(&error) => {
                    if error.message != last_failure {
                        last_failure = error.message;
                        (self.log)(&format!("{last_failure}; trying again"));
                    }
                    self.queues.clear();
                    self.engine.cancel_token().sleep(MAX_IDLE_WAIT)?;
                }
                Err(error) => return Err(error),
            }
            if last_trim.elapsed() > TRIM_INTERVAL {
                self.engine.builder().cache.trim();
                last_trim = Instant::now();
            }
        }
    }

    /// Takes an order for each of the engine's threads, and judges them together. Returns whether
    /// there were any. After a failure, the orders go back to their queues.
    fn serve_batch(&mut self) -> Result<bool> {
        self.engine.cancel_token().check()?;
        self.health.recover()?;
        let server = self.server;
        let mut taken = Vec::new();
        // An order that was lost with another worker ends its batch. It may be what killed that
        // worker, and must not take the orders behind it down again.
        while taken.len() < self.engine.worker_count()
            && taken.last().is_none_or(|last: &TakenOrder| last.tries == 1)
        {
            let Some(order) = server.wait_for(self.take())? else {
                break;
            };
            taken.push(order);
        }
        let judged = self.judge_orders(&taken);
        if judged.is_err() {
            let hand_back = async {
                for order in &taken {
                    let _ = order.message.ack_with(AckKind::Nak(None)).await;
                }
                server.client.flush().await
            };
            let _ = server
                .runtime
                .block_on(async { tokio::time::timeout(HEARTBEAT_INTERVAL, hand_back).await });
        }
        judged.map(|()| !taken.is_empty())
    }

    /// Judges and answers the orders that are still wanted.
    fn judge_orders(&mut self, taken: &[TakenOrder]) -> Result<()> {
        let server = self.server;
        // The downloaded files stay in the cache for as long as their entries are held here.
        let mut files = BTreeMap::new();
        let mut batch: Vec<(&TakenOrder, JudgeOptions, Job)> = Vec::new();
        let mut runs = Vec::new();
        for order in taken {
            if !server.wait_for(self.is_wanted(order))? {
                server.wait_for(async { order.message.ack().await.map_err(nats_error) })?;
                continue;
            }
            match self.unpack(order, &mut files)? {
                Ok(Unpacked::Job(options, job)) => batch.push((order, options, *job)),
                Ok(Unpacked::Run(request)) => runs.push((order, request)),
                Err(message) => self.settle(order, judge_error(message), None)?,
            }
        }
        let outcomes = self
            .engine
            .map(&runs, |worker, (_, request)| Ok(request.perform(worker)))?;
        for ((order, _), outcome) in runs.iter().zip(outcomes) {
            self.settle_run(order, outcome)?;
        }
        // The engine takes one set of options at a time.
        for alike in batch.chunk_by(|a, b| a.1 == b.1) {
            let jobs: Vec<Job> = alike.iter().map(|(_, _, job)| job.clone()).collect();
            let (_, options, _) = alike[0];
            let results = self.engine.judge(&jobs, options).map_err(retry_local)?;
            for ((order, ..), result) in alike.iter().zip(results) {
                self.settle(order, result, None)?;
            }
        }
        Ok(())
    }

    /// Reads an order, and downloads its files into `files`. The inner error says what is wrong
    /// with the order itself. The outer one is a failure of the server or of this machine.
    fn unpack(
        &self,
        taken: &TakenOrder,
        files: &mut BTreeMap<Digest, Entry>,
    ) -> Result<Result<Unpacked, String>> {
        if taken.tries > MAX_TRIES {
            return Ok(Err(format!(
                "gave up: {MAX_TRIES} workers died or lost touch while judging this"
            )));
        }
        let mut download_failure = None;
        let mut fetch = |digest: &Digest| -> Result<PathBuf> {
            if !files.contains_key(digest) {
                let entry = self.download(&taken.run, digest).inspect_err(|error| {
                    // A file that does not match its hash is the order's fault.
                    if error.kind != ErrorKind::Input {
                        download_failure = Some(error.clone());
                    }
                })?;
                files.insert(digest.clone(), entry);
            }
            Ok(files[digest].path.join(CONTENT_FILE))
        };
        let order = Order::parse(&taken.message.payload)
            .map_err(|error| Error::judge(error).context("the order cannot be read"));
        let unpacked = order.and_then(|order| match order {
            Order::Cases(order) => {
                let options = order.options;
                let job = order.unpack(self.engine.builder(), &mut fetch)?;
                Ok(Unpacked::Job(options, job.into()))
            }
            Order::Run { request, .. } => {
                let request = serde_json::from_slice(&fs_err::read(fetch(&request)?)?);
                request.map(Unpacked::Run).map_err(Error::judge)
            }
        });
        if let Some(error) = download_failure {
            return Err(retry_local(error));
        }
        Ok(unpacked.map_err(|error| format!("{}: {error}", self.info.name)))
    }

    /// Returns the cache entry of a file, and downloads it if the cache lacks it. A download is
    /// kept only if it matches its hash.
    fn download(&self, run: &Digest, digest: &Digest) -> Result<Entry> {
        self.engine
            .builder()
            .cache
            .find_or_make("file", digest, |folder| {
                let path = folder.join(CONTENT_FILE);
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
}
