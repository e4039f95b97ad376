//! Reads `SOLUTION@REV`, which is a solution as it was at a git revision.

use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};
use judge_base::os::Canonical;
use judge_engine::build::{CargoProject, Revision};
use judge_model::problem::{Problem, REFERENCE};
use judge_model::program::Source;

use super::cargo::{self, only_target};
use super::{find_shipped, source_at};
use crate::Session;
use crate::revision;

/// Returns the old program, or `None` if `typed` names no revision.
pub fn find(session: &Session, problem: &Problem, typed: &str) -> Result<Option<Source>> {
    let Some((name, revision)) = split(typed) else {
        return Ok(None);
    };
    let find = || {
        let path = place_of(Path::new(name)).filter(|_| name != REFERENCE);
        let repository = match &path {
            Some(path) if path.is_dir() => path,
            Some(path) if path.exists() || path.extension().is_some() => {
                path.parent().unwrap_or(path)
            }
            _ if session.cache().holds(&problem.folder) => session.folder(),
            _ => &problem.folder,
        };
        let files = revision::check_out(session, repository, revision)?;
        if let Some(path) = &path
            && let Some(source) = by_path(session, problem, &files, path)?
        {
            return Ok(source);
        }
        by_name(session, problem, &files, name)?.ok_or_else(|| {
            Error::input(format!(
                "there was no file or solution `{name}` at {revision}"
            ))
            .help("only what has been committed is part of a revision")
        })
    };
    find().map(Some).map_err(|error| error.context(typed))
}

/// Returns the solution of `SOLUTION@REV`, and any other name or path as it is.
pub fn without_revision(typed: &str) -> &str {
    match split(typed) {
        Some((name, _)) if !Path::new(typed).exists() => name,
        _ => typed,
    }
}

/// Splits a text into a solution and a revision. Either may hold an `@`, as `HEAD@{1}` does.
fn split(typed: &str) -> Option<(&str, &str)> {
    let splits = typed
        .match_indices('@')
        .map(|(at, _)| (&typed[..at], &typed[at + 1..]));
    let whole = splits.filter(|(name, revision)| !name.is_empty() && !revision.is_empty());
    whole.min_by_key(|(name, _)| {
        (
            !Path::new(name).exists(),
            Path::new(name).extension().is_none(),
        )
    })
}

/// Returns the canonical path of a file that may have been removed, if its folder is still there.
fn place_of(path: &Path) -> Option<PathBuf> {
    let in_folder = || {
        let folder = Path::new(".").join(path.parent()?).canonical().ok()?;
        Some(folder.join(path.file_name()?))
    };
    path.canonical().ok().or_else(in_folder)
}

/// Returns the old copy of a path. It is built by Cargo if today's is.
fn by_path(
    session: &Session,
    problem: &Problem,
    files: &Revision,
    path: &Path,
) -> Result<Option<Source>> {
    let Some(old_path) = files.locate(path) else {
        return Ok(None);
    };
    if path.exists()
        && let Source::Cargo(today) = source_at(session, problem, path)?
        && let Some(folder) = files.locate(&today.folder)
        && let Some(old) = only_target(&today.name, &CargoProject::around(&folder).at(&old_path))?
    {
        return Ok(Some(old));
    }
    Ok(Some(Source::at(&old_path)))
}

/// Returns the old reference, shipped solution or Cargo target of this name.
fn by_name(
    session: &Session,
    problem: &Problem,
    files: &Revision,
    name: &str,
) -> Result<Option<Source>> {
    if let Some(old) = revision::old_problem(session, files, problem)? {
        if name == REFERENCE {
            return Ok(old.reference);
        }
        if let Some(shipped) = find_shipped(&old, name)? {
            return Ok(Some(shipped.source.clone()));
        }
    }
    let today = cargo::project(session);
    let folder = match today.named(name).first() {
        Some(target) => Some(&target.folder),
        None => session.workspace().root.as_ref(),
    };
    match folder.and_then(|folder| files.locate(folder)) {
        Some(folder) => only_target(name, &CargoProject::around(&folder).named(name)),
        None => Ok(None),
    }
}
