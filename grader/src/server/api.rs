//! judge's own routes, which `openapi.json` describes.
//!
//! A person learns of the secret cases only how many have each verdict, as on a feedback page.

use std::collections::BTreeMap;

use axum::http::StatusCode;
use judge_base::error::Result;
use judge_base::units::milliseconds;
use judge_model::report::{CaseResult, SolutionResult};
use judge_model::verdict::Verdict;
use judge_workflows::serve::{
    Outcome, Record, Refusal, SUBMISSIONS_A_MINUTE, ServedProblem, SubmissionRequest, Work,
};
use judge_workflows::submit::check_name;
use serde_json::{Value, json};

use super::call::{Call, Pending, Reply};
use super::{Caller, Server};

/// How many submissions a list has at most.
const MAX_LISTED: i64 = 50;
const MAX_SOURCE_BYTES: usize = 256 << 10;

pub fn route(
    server: &Server,
    caller: &Caller,
    call: &Call,
    method: &str,
    path: &[&str],
) -> Result<Reply> {
    let service = &server.service;
    let owner = match caller {
        Caller::Operator => "",
        Caller::Person(name) => name,
    };
    let found = match (method, path) {
        ("POST", ["submissions"]) => return submit(server, owner, call),
        ("GET", ["me"]) => Some(json!({"name": Some(owner).filter(|it| !it.is_empty())})),
        ("GET", ["languages"]) => {
            let builder = service.engine().builder();
            let usable = builder
                .languages
                .iter()
                .filter(|it| builder.tools_of(it).is_ok());
            Some(
                usable
                    .map(|it| json!({"name": it.name, "extensions": it.extensions()}))
                    .collect(),
            )
        }
        ("GET", ["problems"]) => Some(service.problems.iter().map(summary).collect()),
        ("GET", ["problems", name]) => service.problem(name).map(details).transpose()?,
        ("GET", ["problems", name, "board"]) => service.problem(name).map(board).transpose()?,
        ("GET", ["submissions"]) => {
            let ids = service
                .ledger()
                .latest(Work::SUBMISSION, owner, 0, MAX_LISTED)?;
            let found = ids
                .iter()
                .filter_map(|id| find(server, owner, id, false).transpose());
            Some(found.collect::<Result<_>>()?)
        }
        ("GET", ["submissions", id]) => find(server, owner, id, true)?,
        _ => None,
    };
    Ok(match found {
        Some(value) => Reply::json(StatusCode::OK, &value),
        None => Reply::error(
            StatusCode::NOT_FOUND,
            "there is no such route, problem or submission",
        ),
    })
}

fn summary(served: &ServedProblem) -> Value {
    let problem = served.problem();
    let limits = || problem.cases.iter().map(|case| case.settings.limits);
    json!({
        "name": problem.name,
        "title": problem.title,
        "cases": problem.cases.len(),
        "time_limit_ms": limits().map(|it| it.time).max().map(milliseconds),
        "memory_limit_bytes": limits().map(|it| it.memory).max(),
    })
}

fn details(served: &ServedProblem) -> Result<Value> {
    let mut details = summary(served);
    let sample = |(name, input, answer)| json!({"name": name, "input": input, "answer": answer});
    details["statement"] = json!(served.statement);
    details["samples"] = served.samples()?.into_iter().map(sample).collect();
    Ok(details)
}

fn board(served: &ServedProblem) -> Result<Value> {
    let row = |result: SolutionResult| {
        let standing = result.standing?;
        Some(json!({
            "rank": standing.rank, "name": result.solution, "verdict": result.verdict,
            "score": result.score, "max_score": result.max_score, "stale": standing.stale,
        }))
    };
    Ok(served.board()?.into_iter().filter_map(row).collect())
}

/// Returns the submission in a body, or why it cannot be judged.
fn read(server: &Server, owner: &str, body: &[u8]) -> Result<SubmissionRequest, String> {
    let mut request: SubmissionRequest =
        serde_json::from_slice(body).map_err(|error| format!("this is no submission: {error}"))?;
    if !owner.is_empty() {
        request.name = Some(owner.into());
    }
    request.name.as_deref().map_or(Ok(()), check_name)?;
    if server.service.problem(&request.problem).is_none() {
        return Err(format!("there is no problem `{}`", request.problem));
    }
    if server.service.installed(&request.language).is_none() {
        return Err(format!(
            "this server does not have the language `{}`",
            request.language
        ));
    }
    match request.source.len() {
        _ if request.source.trim().is_empty() => Err("the source is empty".into()),
        ..=MAX_SOURCE_BYTES => Ok(request),
        _ => Err(format!(
            "a source may have at most {} KiB",
            MAX_SOURCE_BYTES >> 10
        )),
    }
}

fn submit(server: &Server, owner: &str, call: &Call) -> Result<Reply> {
    let request = match read(server, owner, &call.body) {
        Ok(request) => request,
        Err(message) => return Ok(Reply::error(StatusCode::UNPROCESSABLE_ENTITY, message)),
    };
    let (pending, waiter) = Pending::if_asked(call).unzip();
    let is_operator = owner.is_empty();
    Ok(
        match (
            server
                .service
                .accept(owner, &[Work::Submission(request)], waiter)?,
            pending,
        ) {
            (Ok(ids), None) => Reply::json(StatusCode::ACCEPTED, &json!({"id": ids[0]})),
            (Ok(_), Some(pending)) => {
                let finish = move |record| {
                    Reply::json(
                        StatusCode::OK,
                        &json!(view(&record, None, is_operator, true)),
                    )
                };
                Reply::Later(pending, Box::new(finish))
            }
            (Err(Refusal::TooFast), _) => Reply::error(
                StatusCode::TOO_MANY_REQUESTS,
                format!("you may submit {SUBMISSIONS_A_MINUTE} times a minute; wait a little"),
            ),
            (Err(Refusal::QueueIsFull), _) => Reply::error(
                StatusCode::SERVICE_UNAVAILABLE,
                "the queue is full; try again soon",
            ),
            (Err(Refusal::Closed), _) => Reply::error(
                StatusCode::SERVICE_UNAVAILABLE,
                "the server is shutting down",
            ),
        },
    )
}

/// Returns a submission, if it is the caller's own or the caller is the operator.
fn find(server: &Server, owner: &str, id: &str, is_whole: bool) -> Result<Option<Value>> {
    let so_far = server.service.state().running.get(id).cloned();
    let record = server
        .service
        .ledger()
        .get(id)?
        .filter(|it| owner.is_empty() || it.owner == owner);
    Ok(record.and_then(|record| view(&record, so_far.as_deref(), owner.is_empty(), is_whole)))
}

/// Returns what a caller sees of a submission. `so_far` has the cases of one that is being judged.
fn view(
    record: &Record,
    so_far: Option<&[CaseResult]>,
    is_operator: bool,
    is_whole: bool,
) -> Option<Value> {
    let Work::Submission(request) = &record.work else {
        return None;
    };
    let (state, result) = match (&record.outcome, so_far) {
        (Some(Outcome::Submission(result)), _) => ("finished", Some(result)),
        (_, Some(_)) => ("running", None),
        (_, None) => ("queued", None),
    };
    let cases = result
        .map(|it| &it.cases[..])
        .or(so_far)
        .unwrap_or_default();
    let mut counts = BTreeMap::<_, usize>::new();
    for case in cases {
        *counts.entry(case.verdict).or_default() += 1;
    }
    let decided = result.filter(|it| !it.is_undecided());
    let mut view = json!({
        "id": record.token, "problem": request.problem, "language": request.language, "name": request.name,
        "submitted": record.created, "state": state, "counts": counts,
        "verdict": result.map(|it| if it.is_undecided() { Verdict::Je } else { it.verdict }),
        "score": decided.map(|it| it.score), "max_score": decided.map(|it| it.max_score),
    });
    if is_whole {
        let public = |case: &CaseResult| match case.verdict {
            // The message of a broken checker is for the problem's author.
            Verdict::Je if !is_operator => CaseResult {
                message: String::new(),
                detail: None,
                ..case.clone()
            },
            _ => case.clone(),
        };
        view["source"] = json!(request.source);
        view["message"] = json!(
            result
                .filter(|it| is_operator || it.verdict == Verdict::Ce)
                .map(|it| &it.message)
        );
        view["groups"] = json!(decided.map_or(&[][..], |it| &it.groups));
        view["cases"] = json!(Vec::from_iter(
            cases
                .iter()
                .filter(|it| is_operator || it.sample)
                .map(public)
        ));
    }
    Some(view)
}
