//! Sends the outcome of an order to the server, or hands the order back if this machine failed.

use async_nats::HeaderMap;
use async_nats::jetstream::stream::Stream;
use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_model::report::SolutionResult;
use judge_model::verdict::Verdict;
use judge_workflows::serve::RunOutcome;

use super::Worker;
use super::queues::TakenOrder;
use crate::cluster::error::{nats_error, retry_local};
use crate::cluster::order::{Outcome, judge_error};
use crate::cluster::server;

/// The header that counts how often an order was handed back by a worker whose machine had failed.
const HAND_BACKS: &str = "Judge-Hand-Backs";
/// How often an order may be handed back. This ends an order that keeps meeting machines which
/// recover and fail again.
const MAX_HAND_BACKS: u32 = 100;

impl Worker<'_> {
    /// Like [`settle`](Self::settle), for the run of a server.
    pub(super) fn settle_run(
        &mut self,
        order: &TakenOrder,
        outcome: Result<RunOutcome>,
    ) -> Result<()> {
        let outcome = match outcome {
            Ok(outcome) => outcome,
            Err(error) => return self.settle(order, judge_error(error.message), None),
        };
        let result = SolutionResult {
            verdict: outcome.verdict,
            ..SolutionResult::default()
        };
        self.settle(
            order,
            result,
            Some(serde_json::to_vec(&outcome).map_err(Error::judge)?),
        )
    }

    /// Answers an order, unless this machine is to blame for its result. Then another worker gets
    /// it. `file` is the outcome of a run.
    pub(super) fn settle(
        &mut self,
        order: &TakenOrder,
        result: SolutionResult,
        file: Option<Vec<u8>>,
    ) -> Result<()> {
        // A compiler or an interpreter that does not start can look like the solution's failure.
        let always_crashes = result.verdict == Verdict::Re && result.count(Verdict::Ac) == 0;
        let is_suspect =
            result.has_judge_error() || result.verdict == Verdict::Ce || always_crashes;
        if !is_suspect || self.health.examine(&order.toolchains)? {
            return self.answer(order, result, file);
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
            return self.answer(order, judge_error(message), None);
        }
        // It goes back as a new message, since a refused one would count as lost with a dead
        // worker.
        let mut headers = HeaderMap::new();
        headers.insert(HAND_BACKS, (hand_backs + 1).to_string());
        let subject = order.message.subject.clone();
        let payload = order.message.payload.clone();
        self.server.wait_for(async {
            let sent = self
                .server
                .jetstream
                .publish_with_headers(subject, headers, payload)
                .await
                .map_err(nats_error)?;
            sent.await.map_err(nats_error)?;
            order.message.ack().await.map_err(nats_error)
        })
    }

    /// Returns whether an order still needs an answer: it has none yet, and its run is not over.
    pub(super) async fn is_wanted(&self, order: &TakenOrder) -> Result<bool> {
        use async_nats::jetstream::stream::LastRawMessageErrorKind::NoMessageFound;
        let outcomes: Stream<()> = self
            .server
            .jetstream
            .get_stream_no_info(server::OUTCOMES)
            .await
            .map_err(nats_error)?;
        match outcomes
            .get_last_raw_message_by_subject(&server::outcome_subject(&order.run, order.number))
            .await
        {
            Err(error) if error.kind() == NoMessageFound => self.is_running(order).await,
            answered => answered.map(|_| false).map_err(nats_error),
        }
    }

    /// Returns whether the order's run is still going, which it is for as long as its files are on
    /// the server.
    async fn is_running(&self, order: &TakenOrder) -> Result<bool> {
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
            found => found.map(|_| true).map_err(nats_error),
        }
    }

    /// Publishes the outcome of an order, and removes the order from its queue.
    fn answer(
        &self,
        order: &TakenOrder,
        mut result: SolutionResult,
        file: Option<Vec<u8>>,
    ) -> Result<()> {
        for case in &mut result.cases {
            if case.verdict != Verdict::Skip {
                case.worker = Some(self.info.name.clone());
            }
        }
        let summary = format!(
            "{} · order {} of run {} · {}",
            result.verdict,
            order.number,
            &order.run.to_string()[..8],
            judge_base::text::count(result.cases.len(), "case")
        );
        let mut outcome = Outcome::of(self.info.sandbox, result);
        outcome.file = file.as_deref().map(Digest::of_bytes);
        let encode = |outcome: &Outcome| {
            serde_json::to_vec(outcome).map_err(|error| retry_local(Error::judge(error)))
        };
        let mut payload = encode(&outcome)?;
        // If it does not fit, the last failures lose their excerpts.
        while payload.len() > self.server.max_payload()
            && let Some(case) = outcome
                .result
                .cases
                .iter_mut()
                .rfind(|case| case.detail.is_some())
        {
            case.detail = None;
            payload = encode(&outcome)?;
        }
        self.server.wait_for(async {
            if self.is_running(order).await? {
                if let (Some(digest), Some(content)) = (&outcome.file, &file) {
                    let store = self.server.files_of(&order.run).await?;
                    store
                        .put(&*digest.to_string(), &mut &content[..])
                        .await
                        .map_err(nats_error)?;
                }
                self.server
                    .publish_once(server::outcome_subject(&order.run, order.number), payload)
                    .await?;
            }
            order.message.ack().await.map_err(nats_error)
        })?;
        (self.log)(&summary);
        Ok(())
    }
}
