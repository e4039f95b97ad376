//! The health route, and the metrics for Prometheus.

use axum::http::StatusCode;
use judge_model::verdict::Verdict;
use serde_json::json;

use super::Server;
use super::call::Reply;

pub fn health(server: &Server) -> Reply {
    match server.service.state().is_closed {
        true => Reply::json(
            StatusCode::SERVICE_UNAVAILABLE,
            &json!({"status": "draining"}),
        ),
        false => Reply::json(StatusCode::OK, &json!({"status": "ok"})),
    }
}

pub fn metrics(server: &Server) -> Reply {
    let service = &server.service;
    let state = service.state();
    let mut text = String::new();
    let mut add = |name: &str, help: &str, samples: &[(String, f64)]| {
        let kind = if name.ends_with("_total") {
            "counter"
        } else {
            "gauge"
        };
        text += &format!("# HELP judge_{name} {help}\n# TYPE judge_{name} {kind}\n");
        for (labels, value) in samples {
            text += &format!("judge_{name}{labels} {value}\n");
        }
    };
    let only = |value: f64| [(String::new(), value)];
    add(
        "waiting",
        "Work that has not started.",
        &only(state.waiting() as f64),
    );
    add(
        "queue_limit",
        "The most work that may wait.",
        &only(service.options.queue_length as f64),
    );
    add(
        "running",
        "Work that has left the queue and not ended.",
        &only(state.running.len() as f64),
    );
    add(
        "workers",
        "Programs that can run at once.",
        &only(service.engine().worker_count() as f64),
    );
    add(
        "work_seconds_total",
        "The time from leaving the queue to the end.",
        &only(state.busy_seconds),
    );
    let by_verdict = |verdict: Verdict| {
        (
            format!("{{verdict=\"{verdict}\"}}"),
            state.finished.get(&verdict).copied().unwrap_or(0) as f64,
        )
    };
    let verdicts = Verdict::ALL.into_iter().chain([Verdict::Ok]);
    add(
        "finished_total",
        "Work that has ended.",
        &Vec::from_iter(verdicts.map(by_verdict)),
    );
    Reply::text("text/plain; version=0.0.4; charset=utf-8", text)
}
