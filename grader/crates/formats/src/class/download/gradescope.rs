//! Reads Gradescope's export, in which one file tells who handed in each `submission_N/`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use judge_base::error::Result;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Claim, Upload};
use crate::error::{LoadCause, LoadError};
use crate::shared::files::{file_name, read_text};

const METADATA: &str = "submission_metadata.yml";

/// Ruby wrote the file, so each key starts with a colon.
#[derive(Deserialize)]
struct Record {
    #[serde(rename = ":submitters", default)]
    submitters: Option<Vec<Submitter>>,
    #[serde(rename = ":created_at", default)]
    created_at: Option<Time>,
    #[serde(rename = ":history", default)]
    history: Option<Vec<IgnoredAny>>,
}

/// A time in UTC, which some versions of Ruby write as an object.
#[derive(Deserialize)]
#[serde(untagged)]
enum Time {
    Plain(String),
    Zoned { utc: String },
}

#[derive(Default, Deserialize)]
struct Submitter {
    #[serde(rename = ":name", default)]
    name: Option<String>,
    #[serde(rename = ":sid", default)]
    sid: Option<String>,
    #[serde(rename = ":email", default)]
    email: Option<String>,
}

pub(super) fn claim(root: &Path, entries: &[PathBuf]) -> Result<Claim> {
    let metadata = root.join(METADATA);
    let mut claim = Claim::default();
    if !metadata.is_file() {
        return Ok(claim);
    }
    // The file holds every result of every attempt, so it passes the parser's usual limits on size.
    // The limit on depth must stay, because the parser recurses.
    let budget = serde_saphyr::budget! {
        max_reader_input_bytes: None,
        max_events: usize::MAX,
        max_nodes: usize::MAX,
        max_total_scalar_bytes: usize::MAX,
        max_aliases: usize::MAX,
        max_anchors: usize::MAX,
        max_recorded_anchor_events: usize::MAX,
        max_recorded_anchor_bytes: usize::MAX,
        enforce_alias_anchor_ratio: false,
    };
    let options = serde_saphyr::options! { with_snippet: false, budget: budget };
    let mut records: BTreeMap<String, Record> =
        serde_saphyr::from_str_with_options(&read_text(&metadata)?, options)
            .map_err(|error| LoadError::in_file(LoadCause::Syntax, &metadata, error))?;
    claim.paperwork.push(metadata);
    for path in entries.iter().filter(|path| path.is_dir()) {
        let folder = file_name(path);
        let Some(record) = records.remove(&folder) else {
            continue;
        };
        let time = record
            .created_at
            .map(|(Time::Plain(time) | Time::Zoned { utc: time })| time.replace('T', " "));
        let submitters = record.submitters.filter(|all| !all.is_empty());
        // Each member of a team gets the team's work.
        for Submitter { name, sid, email } in submitters.unwrap_or(vec![Submitter::default()]) {
            let mut ids = [sid, email].into_iter().flatten();
            claim.uploads.push(Upload {
                path: path.clone(),
                person: name.unwrap_or(folder.clone()),
                id: ids.find(|id| !id.is_empty()).unwrap_or(folder.clone()),
                attempt: folder.clone(),
                time: time.clone(),
                earlier_attempts: record.history.as_ref().map_or(0, Vec::len),
                ..Upload::default()
            });
        }
    }
    Ok(claim)
}
