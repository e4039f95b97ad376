//! Judge0's routes that describe the server.

use std::collections::BTreeMap;

use axum::http::StatusCode;
use judge_base::error::Result;
use judge_workflows::serve::Work;
use serde_json::{Map, Value, json};

use super::request::{LIMITS, SWITCHES};
use super::view::{STATUSES, status_id};
use super::{MAX_BATCH, Reply, Server, archive, callback, languages};

/// The version whose API this is. Judge0's SDK chooses its ids by it.
const VERSION: &str = "1.13.1";
const JUDGE: &str = concat!("judge ", env!("CARGO_PKG_VERSION"));

/// Returns `None` if there is no such route.
pub fn route(server: &Server, method: &str, path: &[&str]) -> Result<Option<Reply>> {
    let service = &server.service;
    let plain = |text: String| Ok(Some(Reply::text("text/plain; charset=utf-8", text)));
    let installed = || languages::installed(service);
    let value = match path {
        _ if method != "GET" => return Ok(None),
        ["version"] => return plain(VERSION.into()),
        ["license"] => return plain(env!("CARGO_PKG_LICENSE").into()),
        ["isolate"] => return plain(format!("{JUDGE}, sandbox: {}", service.engine().level()?)),
        ["about"] => {
            json!({"version": VERSION, "homepage": "", "source_code": "", "maintainer": JUDGE})
        }
        ["languages"] => installed()
            .map(|it| json!({"id": it.id, "name": it.name}))
            .collect(),
        ["languages", "all"] => installed()
            .map(|it| json!({"id": it.id, "name": it.name, "is_archived": false}))
            .collect(),
        ["languages", id] => match id.parse().ok().and_then(|id| languages::find(service, id)) {
            Some(language) => language.details(service),
            None => return Ok(None),
        },
        ["statuses"] => STATUSES
            .iter()
            .zip(1..)
            .map(|(text, id)| json!({"id": id, "description": text}))
            .collect(),
        ["config_info"] => configuration(server),
        ["workers"] => {
            let (state, all) = (service.state(), service.engine().worker_count());
            let working = state.running.len().min(all);
            json!([{"queue": VERSION, "size": state.waiting(), "available": all, "idle": all - working, "working": working, "paused": 0, "failed": 0}])
        }
        ["system_info"] => {
            json!({"Architecture": std::env::consts::ARCH, "CPU(s)": std::thread::available_parallelism()?.to_string()})
        }
        ["statistics"] => statistics(server)?,
        _ => return Ok(None),
    };
    Ok(Some(Reply::json(StatusCode::OK, &value)))
}

fn configuration(server: &Server) -> Value {
    let is_closed = server.service.state().is_closed;
    let mut all = json!({
        "maintenance_mode": is_closed,
        "enable_wait_result": true,
        "enable_compiler_options": true,
        "allowed_languages_for_compile_options": [],
        "enable_command_line_arguments": true,
        "enable_submission_delete": false,
        "enable_callbacks": server.callbacks.are_on(),
        "callbacks_max_tries": callback::TRIES,
        "callbacks_timeout": callback::TIME.as_secs_f64(),
        "enable_additional_files": true,
        "max_queue_size": server.service.options.queue_length,
        "max_extract_size": archive::MAX_KILOBYTES,
        "enable_batched_submissions": true,
        "max_submission_batch_size": MAX_BATCH,
        "submission_cache_duration": 0.0,
        "use_docs_as_homepage": false,
    });
    for limit in &LIMITS {
        let number = |it: f64| {
            if limit.is_decimal {
                json!(it)
            } else {
                json!(it as i64)
            }
        };
        all[limit.name] = number(limit.default);
        all[format!("max_{}", limit.name)] = number(limit.most);
    }
    for (name, refusal) in SWITCHES {
        all[name] = false.into();
        if name.starts_with("enable_") {
            all[format!("allow_{name}")] = refusal.is_none().into();
        }
    }
    all
}

fn statistics(server: &Server) -> Result<Value> {
    let ledger = server.service.ledger();
    let (mut by_language, mut by_status) = (BTreeMap::<_, i64>::new(), BTreeMap::<_, i64>::new());
    for ((language, verdict, exit), count) in ledger.endings()? {
        *by_language.entry(language.as_i64()).or_default() += count;
        *by_status.entry(status_id(verdict, exit)).or_default() += count;
    }
    let (now, size) = ledger.now_and_size()?;
    let days = Map::from_iter(
        ledger
            .days()?
            .into_iter()
            .map(|(day, count)| (day, count.into())),
    );
    let today = days
        .iter()
        .find(|(day, _)| now.starts_with(*day))
        .map_or(0.into(), |(_, count)| count.clone());
    Ok(json!({
        "created_at": now,
        "cached_until": now,
        "submissions": {"total": ledger.count(Work::RUN, "", u32::MAX)?, "today": today, "last_30_days": days},
        "languages": Value::from_iter(by_language.iter().map(|(id, count)| json!({"language": languages::summary(&json!(id)), "count": count}))),
        "statuses": Value::from_iter(by_status.iter().map(|(id, count)| json!({"status": {"id": id, "name": STATUSES[id - 1]}, "count": count}))),
        "database": {"size_pretty": judge_base::units::Size(size as u64).to_string(), "size_in_bytes": size},
    }))
}
