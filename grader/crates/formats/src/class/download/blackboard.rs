//! Reads Blackboard's download, in which a file is `TITLE_LOGIN_attempt_TIME_NAME`. The receipt of
//! each attempt, `TITLE_LOGIN_attempt_TIME.txt`, has the person's name and the files' own names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_base::patterns::pattern;

use super::{Claim, Upload, shared_start};
use crate::shared::files::{file_name, read_text};

/// What the receipts tell.
#[derive(Default)]
struct Receipts {
    /// The name and the login of each person, by `TITLE_LOGIN`.
    people: BTreeMap<String, (String, String)>,
    /// The name that a person gave each file, by its name in the download.
    file_names: BTreeMap<String, String>,
}

impl Receipts {
    /// Reads one receipt. Its labels are in the teacher's language, so only their places count.
    fn read(&mut self, head: &str, text: &str) {
        fn value(line: &str) -> Option<&str> {
            Some(line.split_once(':')?.1.trim())
        }
        let person = text.lines().next().and_then(value);
        if let Some((name, login)) = person.and_then(|it| it.strip_suffix(')')?.rsplit_once(" (")) {
            self.people
                .insert(head.to_owned(), (name.to_owned(), login.to_owned()));
        }
        let files = text.lines().filter(|line| line.starts_with('\t'));
        let names: Vec<&str> = files.filter_map(value).collect();
        for pair in names.windows(2).filter(|pair| pair[1].starts_with(head)) {
            self.file_names
                .insert(pair[1].to_owned(), pair[0].to_owned());
        }
    }
}

pub(super) fn claim(_: &Path, entries: &[PathBuf]) -> Result<Claim> {
    let form = pattern(r"^(.+)_attempt_(\d{4}-\d\d-\d\d)-(\d\d-\d\d-\d\d)(?:_(.+)|\.txt)$");
    let mut claim = Claim::default();
    let mut receipts = Receipts::default();
    for path in entries.iter().filter(|path| !path.is_dir()) {
        let name = file_name(path);
        let Some(parts) = form.captures(&name) else {
            continue;
        };
        let time = format!("{} {}", &parts[2], parts[3].replace('-', ":"));
        let file_name = parts.get(4).map(|file| file.as_str().to_owned());
        if file_name.is_none() {
            receipts.read(&parts[1], &read_text(path).unwrap_or_default());
        }
        // A receipt stays among the uploads, with no name, because an attempt may have no file.
        claim.uploads.push(Upload {
            path: path.clone(),
            file_name,
            id: parts[1].to_owned(),
            attempt: time.clone(),
            time: Some(time),
            ..Upload::default()
        });
    }
    let told = receipts
        .people
        .iter()
        .find_map(|(head, (_, login))| head.strip_suffix(login));
    let title = match told {
        Some(title) => title.to_owned(),
        None => shared_start(claim.uploads.iter().map(|it| &*it.id), '_').to_owned(),
    };
    for upload in &mut claim.uploads {
        let login = upload
            .id
            .strip_prefix(&title)
            .unwrap_or(&upload.id)
            .to_owned();
        let known = receipts.people.get(&upload.id).cloned();
        (upload.person, upload.id) = known.unwrap_or((login.clone(), login));
        if let Some(own) = receipts.file_names.get(&file_name(&upload.path)) {
            upload.file_name = Some(own.clone());
        }
    }
    Ok(claim)
}
