//! Reads the downloads of Moodle and Canvas, which put the person and an id before each name.

use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_base::patterns::pattern;
use regex_lite::Regex;

use super::{Claim, Upload};
use crate::shared::files::file_name;

/// Claims `Ada Lovelace_123_assignsubmission_file/` and
/// `Ada Lovelace_123_assignsubmission_file_a.py`. Before Moodle 4.1 a folder's name ends in `_`.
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
    let mut claim = Claim::default();
    let files = entries.iter().filter(|path| !path.is_dir());
    let anonymous = pattern(r"^(LATE_)?anon_([A-Za-z0-9]+)_");
    let files: Vec<_> = files.map(|path| readings(path, &anonymous)).collect();
    // A group's name or a file's may hold numbers too. The ids of files that were handed in
    // together have about the same length, which tells where the id of the file stands.
    let plain = files.iter().filter(|readings| readings.len() == 1);
    let usual = plain.filter_map(|readings| readings[0].0).max();
    for readings in files {
        let oddness = |(length, _): &(Option<usize>, Upload)| {
            usual.zip(*length).map_or(0, |(a, b)| a.abs_diff(b))
        };
        claim.uploads.extend(
            readings
                .into_iter()
                .min_by_key(oddness)
                .map(|(_, upload)| upload),
        );
    }
    Ok(claim)
}

/// Returns each way to read the name of a file from Canvas, with the length of the file's id in it.
fn readings(path: &Path, anonymous: &Regex) -> Vec<(Option<usize>, Upload)> {
    let name = file_name(path);
    let reading = |person: &str, id: &str, is_late, rest: &str| {
        let (length, file) = match rest.split_once('_') {
            Some((number, file)) if is_number(number) && !file.is_empty() => {
                (Some(number.len()), file)
            }
            _ if matches!(rest, "text.html" | "link.html") => (None, rest),
            _ => return None,
        };
        let upload = Upload {
            path: path.to_owned(),
            file_name: Some(file.to_owned()),
            person: person.to_owned(),
            id: id.to_owned(),
            is_late,
            ..Upload::default()
        };
        Some((length, upload))
    };
    if let Some(parts) = anonymous.captures(&name) {
        return Vec::from_iter(reading(
            "anon",
            &parts[2],
            parts.get(1).is_some(),
            &name[parts[0].len()..],
        ));
    }
    let at_id = |(at, _)| {
        let (id, rest) = name[at + 1..]
            .split_once('_')
            .filter(|(id, _)| is_number(id))?;
        let late = ["_LATE", "_late"]
            .iter()
            .find_map(|mark| name[..at].strip_suffix(mark));
        let person = late.unwrap_or(&name[..at]);
        let is_sortable =
            !person.contains(|c: char| c.is_whitespace() || c.is_ascii_uppercase() || c == '.');
        reading(person, id, late.is_some(), rest).filter(|_| is_sortable)
    };
    name.match_indices('_').filter_map(at_id).collect()
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
