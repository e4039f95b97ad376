//! Reads the downloads of Moodle and Canvas, which put the person and an id before each name.

use std::path::{Path, PathBuf};

use judge_base::error::Result;

use super::{Claim, Upload, pattern};
use crate::shared::files::file_name;

/// Claims `Ada Lovelace_123_assignsubmission_file/` and `Ada Lovelace_123_assignsubmission_file_a.py`.
/// Before Moodle 4.1 a folder's name ends in `_`.
pub(super) fn claim_moodle(_: &Path, entries: &[PathBuf]) -> Result<Claim> {
    let form = pattern(r"^(.*?)_(\d+)_assignsubmission_[a-z0-9]+(?:_(.*))?$");
    let mut claim = Claim::default();
    for path in entries {
        let name = file_name(path);
        let Some(parts) = form.captures(&name) else {
            continue;
        };
        let rest = parts.get(3).map(|rest| rest.as_str().to_owned());
        claim.uploads.push(Upload {
            path: path.clone(),
            file_name: rest.filter(|rest| !rest.is_empty() && !path.is_dir()),
            person: parts[1].to_owned(),
            id: parts[2].to_owned(),
            ..Upload::default()
        });
    }
    Ok(claim)
}

/// Claims `lovelaceada_123_45678_a.py`, with `LATE_` before the ids if it was late. Under anonymous
/// grading the name is `[LATE_]anon_ID_45678_a.py`, where the id may have letters.
pub(super) fn claim_canvas(_: &Path, entries: &[PathBuf]) -> Result<Claim> {
    const FILE: &str = r"_(?:\d+_(?<file>.+)|(?<typed>(?:text|link)\.html))$";
    let forms = [
        r"^(?<late>LATE_)?(?<name>anon)_(?<id>[A-Za-z0-9]+)",
        r"^(?<name>[^\sA-Z.]*?)_(?<late>LATE_|late_)?(?<id>\d+)",
    ]
    .map(|start| pattern(&format!("{start}{FILE}")));
    let mut claim = Claim::default();
    for path in entries.iter().filter(|path| !path.is_dir()) {
        let name = file_name(path);
        let Some(parts) = forms.iter().find_map(|form| form.captures(&name)) else {
            continue;
        };
        let file = parts.name("file").or(parts.name("typed"));
        claim.uploads.push(Upload {
            path: path.clone(),
            file_name: file.map(|file| file.as_str().to_owned()),
            person: parts["name"].to_owned(),
            id: parts["id"].to_owned(),
            is_late: parts.name("late").is_some(),
            ..Upload::default()
        });
    }
    Ok(claim)
}
