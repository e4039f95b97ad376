//! Reads a folder of clones from GitHub Classroom, each of which is named `ASSIGNMENT-LOGIN`.
//! Classroom's `grades.csv`, if it lies among them, has the people's names.

use std::path::{Path, PathBuf};

use judge_base::error::Result;

use super::{Claim, Upload, shared_start};
use crate::class::sheet::Sheet;
use crate::shared::files::{canonical, file_name};

pub(super) fn claim(root: &Path, entries: &[PathBuf]) -> Result<Claim> {
    let folders = entries.iter().filter(|path| path.is_dir());
    let folders: Vec<(&PathBuf, String)> = folders.map(|path| (path, file_name(path))).collect();
    let clones = || {
        folders
            .iter()
            .filter(|(path, _)| path.join(".git").exists())
    };
    // `gh classroom clone` names the whole folder after the assignment.
    let own_name = file_name(&canonical(root)?);
    let named = own_name.strip_suffix("submissions").filter(|start| {
        start.ends_with('-') && folders.iter().any(|(_, name)| name.starts_with(start))
    });
    let assignment = match named {
        Some(start) => start,
        None if clones().count() > 1 => shared_start(clones().map(|(_, name)| &**name), '-'),
        None => "",
    };
    let mut claim = Claim::default();
    if assignment.is_empty() {
        return Ok(claim);
    }
    let grades = root.join("grades.csv");
    let roster = Sheet::read(&grades).ok();
    claim.paperwork.extend(roster.is_some().then_some(grades));
    for (path, name) in &folders {
        let Some(login) = name.strip_prefix(assignment) else {
            continue;
        };
        let told = |title: &str| {
            let roster = roster.as_ref()?;
            let repositories = roster.column("student_repository_name")?;
            let mut rows = roster
                .rows()
                .filter(|&row| roster.cell(row, repositories) == **name);
            // A team has a row for each member, and keeps its own name.
            let row = rows.next().filter(|_| rows.next().is_none())?;
            Some(roster.cell(row, roster.column(title)?)).filter(|cell| !cell.is_empty())
        };
        claim.uploads.push(Upload {
            path: (*path).clone(),
            person: told("roster_identifier").unwrap_or(login.to_owned()),
            id: told("github_username").unwrap_or(login.to_owned()),
            time: told("submission_timestamp").map(|time| time.replacen('T', " ", 1)),
            ..Upload::default()
        });
    }
    Ok(claim)
}
