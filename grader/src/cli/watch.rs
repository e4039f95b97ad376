//! `--watch`: runs a command again whenever a file that it depends on changes.
//!
//! It polls. That sees every way an editor saves, and works on WSL's and network folders, where inotify is silent.

use std::collections::{BTreeMap, BTreeSet};
use std::io::IsTerminal;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use judge_base::error::{ErrorKind, Result};
use judge_engine::build::Builder;
use judge_formats::Workspace;
use judge_model::problem::Problem;
use judge_model::program::Source;

use super::Status;
use crate::render::terminal::{self, DIM, paint};

const PAUSE: Duration = Duration::from_millis(100);
const MAX_NEWCOMERS: usize = 10_000;

/// What judge itself may write into a watched folder.
const REPORTS: [&str; 4] = ["json", "xml", "html", "csv"];

#[derive(PartialEq)]
enum Stamp {
    Missing,
    /// Its inode, size and time of change.
    File(u64, u64, i64, i64),
    /// What it holds. Not its time, which reports and an editor's swap files would change.
    Folder(BTreeSet<PathBuf>),
}

/// Each path as it was before the run read it, so that a save during the run is not missed.
#[derive(Default)]
pub struct Watched {
    needed: BTreeMap<PathBuf, Stamp>,
    /// What has appeared since the last run that worked. It may be why the tests no longer load.
    newcomers: BTreeMap<PathBuf, Stamp>,
}

impl Watched {
    pub fn add(
        &mut self,
        workspace: &Workspace,
        problem: &Problem,
        solution: &Source,
        builder: &Builder,
    ) {
        let programs = [
            Some(solution),
            problem.task.checker.as_ref(),
            problem.task.interactor.as_ref(),
        ];
        let sources: Vec<PathBuf> = programs
            .into_iter()
            .flatten()
            .flat_map(|source| builder.files_of(source))
            .collect();
        let files = sources.iter().chain(&problem.hidden.files);
        // New cases, groups and headers show in the folders.
        let folders = files
            .clone()
            .flat_map(|file| file.parent())
            .map(Path::to_owned);
        let folders = folders.chain(problem.hidden.folders.iter().cloned());
        let settings = workspace.root.iter().map(|root| root.join(Workspace::FILE));
        let settings = settings.chain(
            problem
                .hidden
                .folders
                .iter()
                .map(|folder| folder.join("problem.toml")),
        );
        for path in files.cloned().chain(folders).chain(settings) {
            self.needed
                .entry(path)
                .or_insert_with_key(|path| stamp(path));
        }
    }

    /// Returns whether anything has changed since the last look.
    fn refresh(&mut self) -> bool {
        let (mut has_changed, mut appeared) = (false, Vec::new());
        for (path, old) in self.needed.iter_mut().chain(&mut self.newcomers) {
            let new = stamp(path);
            if new == *old {
                continue;
            }
            if let (Stamp::Folder(before), Stamp::Folder(now)) = (&*old, &new) {
                appeared.extend(now.difference(before).cloned());
            }
            (*old, has_changed) = (new, true);
        }
        for entry in appeared
            .iter()
            .flat_map(walkdir::WalkDir::new)
            .flatten()
            .take(MAX_NEWCOMERS)
        {
            self.newcomers
                .entry(entry.into_path())
                .or_insert_with_key(|path| stamp(path));
        }
        has_changed
    }
}

fn stamp(path: &Path) -> Stamp {
    let Ok(file) = path.metadata() else {
        return Stamp::Missing;
    };
    if !file.is_dir() {
        return Stamp::File(file.ino(), file.len(), file.mtime(), file.mtime_nsec());
    }
    let mut entries = judge_base::folder::entries(path).unwrap_or_default();
    entries.retain(|entry| {
        !entry
            .extension()
            .is_some_and(|extension| REPORTS.iter().any(|report| extension == *report))
    });
    Stamp::Folder(entries.into_iter().collect())
}

/// Ends only when interrupted, or if the first run fails before anything is known to watch.
pub fn repeat(run: impl Fn(&mut Watched) -> Result<Status>) -> Result<Status> {
    let mut watched = Watched::default();
    loop {
        match run(&mut watched) {
            Err(error) if error.kind == ErrorKind::Cancelled || watched.needed.is_empty() => {
                return Err(error);
            }
            Err(error) => terminal::show_error(&error),
            Ok(_) => watched.newcomers.clear(),
        }
        terminal::print(&[paint(DIM, "watching for changes; Ctrl-C ends")], true)?;
        // Waits for a change, and then for the editor to finish writing.
        for awaited in [true, false] {
            let mut pause = PAUSE;
            loop {
                super::interrupt::token().sleep(pause)?;
                let started = Instant::now();
                if watched.refresh() == awaited {
                    break;
                }
                pause = PAUSE.max(started.elapsed() * 10);
            }
        }
        if std::io::stdout().is_terminal() {
            print!("\x1b[2J\x1b[H");
            std::io::Write::flush(&mut std::io::stdout())?;
        }
    }
}
