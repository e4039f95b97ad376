//! Reads Brightspace's download. An attempt is the folder `123-456 - NAME - Sep 20, 2024 1035 PM`,
//! or the files whose names start so. 123 is the person, and 456 the assignment.

use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_base::patterns::pattern;
use regex_lite::Regex;

use super::{Claim, Upload};
use crate::shared::files::file_name;

const MONTHS: [&str; 12] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];

pub(super) fn claim(root: &Path, entries: &[PathBuf]) -> Result<Claim> {
    // The time is the first part after the name that has a year and a time of day.
    let form = pattern(concat!(
        r"^(\d+)-\d+(?: - |_)(.+?)(?: - |_)",
        r"([^_-]*\b20\d\d,? \d{3,4}(?:\W*?(?i:[ap]\.?m\.?))?)(?:(?: - |_)(.+))?$"
    ));
    let clock =
        pattern(r"(?i)^(?:(\d\d?) )?(\w+)\.?,? (?:(\d\d?), )?(\d{4}),? (\d\d?)(\d\d)\W*([ap])?");
    let mut claim = Claim {
        paperwork: vec![root.join("index.html")],
        ..Claim::default()
    };
    for path in entries {
        let name = file_name(path);
        let Some(parts) = form.captures(&name) else {
            continue;
        };
        let file = parts.get(4).filter(|_| !path.is_dir());
        claim.uploads.push(Upload {
            path: path.clone(),
            file_name: file.map(|file| file.as_str().to_owned()),
            person: parts[2].to_owned(),
            id: parts[1].to_owned(),
            attempt: parts[3].to_owned(),
            time: sortable(&parts[3], &clock),
            ..Upload::default()
        });
    }
    Ok(claim)
}

/// Rewrites `Sep 20, 2024 1035 PM` or `20 September, 2024 2235` as `2024-09-20 22:35`. Returns
/// `None` if the month is not in English.
fn sortable(time: &str, clock: &Regex) -> Option<String> {
    let parts = clock.captures(time)?;
    let day: u32 = parts.get(1).or(parts.get(3))?.as_str().parse().ok()?;
    let month = parts[2].to_lowercase();
    let month = 1 + MONTHS.iter().position(|name| month.starts_with(name))?;
    let hour: u32 = parts[5].parse().ok()?;
    let hour = match parts.get(7).map(|half| half.as_str()) {
        Some("p" | "P") => hour % 12 + 12,
        Some(_) => hour % 12,
        None => hour,
    };
    Some(format!(
        "{}-{month:02}-{day:02} {hour:02}:{}",
        &parts[4], &parts[6]
    ))
}
