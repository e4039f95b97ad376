//! `judge grade`: finding submissions, the reports, feedback, isolation and resuming.

mod feedback;
mod finding;
mod isolation;
mod nearly_right;
mod reports;
mod resuming;

use serde_json::Value;

use crate::support::Outcome;

/// Each result as `person status`.
fn statuses(outcome: &Outcome) -> Vec<String> {
    let status = |result: &Value| {
        let word = result.get("submission").unwrap_or(&result["verdict"]);
        format!(
            "{} {}",
            result["person"].as_str().unwrap(),
            word.as_str().unwrap()
        )
    };
    outcome.results().iter().map(status).collect()
}
