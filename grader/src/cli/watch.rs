//! `--watch`: runs a command again whenever a file that it depends on changes.
//!
//! It polls the files. Polling notices every way in which an editor can save, and it also works on
//! WSL's folders and on network folders, where inotify reports nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use judge_base::error::{ErrorKind, Result};
use judge_base::os::FileStamp;
use judge_engine::build::Builder;
use judge_formats::Workspace;
use judge_model::problem::Problem;
use judge_model::program::Source;

use super::Status;
use crate::render::terminal::{self, DIM, paint};

/// The shortest time between two looks at the files.
const PAUSE: Duration = Duration::from_millis(100);
/// How many new files one look may add to those that are watched.
const MAX_NEW_FILES: usize = 10_000;
/// The extensions of reports, which judge itself may write into a watched folder.
const REPORT_EXTENSIONS: [&str; 4] = ["json", "xml", "html", "csv"];

/// The state of a path. If it differs between two looks, the path has changed.
#[derive(PartialEq)]
enum Stamp {
    Missing,
    File(FileStamp),
    /// A folder's entries. Its time is left out, because reports and swap files would change that.
    Folder(BTreeSet<PathBuf>),
}

/// The watched paths. Each is stamped before a run reads it, so that a save during the run is noticed.
#[derive(Default)]
pub struct Watched {
    /// The paths on which a run has depended.
    needed: BTreeMap<PathBuf, Stamp>,
    /// The paths that have appeared since the last run that worked. One of them may be the reason why
    /// the tests no longer load.
    new_files: BTreeMap<PathBuf, Stamp>,
}

impl Watched {
    /// Watches the files on which the result of one solution on one problem depends.
    pub fn add(
        &mut self,
        workspace: &Workspace,
        problem: &Problem,
        solution: &Source,
        builder: &Builder,
    ) {
        let mut files = Vec::from_iter(builder.files_of(solution));
        for program in problem.task.checker.iter().chain(&problem.task.interactor) {
            files.extend(builder.files_of(program));
        }
        for file in files.iter().chain(&problem.hidden.files) {
            self.watch(file);
            // A new case, group or header shows only in its folder.
            if let Some(folder) = file.parent() {
                self.watch(folder);
            }
        }
        for folder in &problem.hidden.folders {
            self.watch(folder);
            self.watch(&folder.join("problem.toml"));
        }
        if let Some(root) = &workspace.root {
            self.watch(&root.join(Workspace::FILE));
        }
        if let Some(file) = Workspace::user_file() {
            self.watch(&file);
        }
    }

    /// Watches the places in which the first test of a source is likely to appear. It does nothing
    /// for a path that is no file.
    pub fn add_source(&mut self, source: &Path) {
        if let Ok(source) = std::path::absolute(source)
            && source.is_file()
        {
            self.watch(&source.with_extension(""));
            source.ancestors().take(2).for_each(|path| self.watch(path));
        }
    }

    fn watch(&mut self, path: &Path) {
        self.needed
            .entry(path.to_owned())
            .or_insert_with(|| stamp(path));
    }

    /// Waits for a change, and then until the files stop changing, so that the editor has finished.
    fn wait_for_change(&mut self) -> Result<()> {
        self.poll_until(|has_changed| has_changed)?;
        self.poll_until(|has_changed| !has_changed)
    }

    fn poll_until(&mut self, is_done: fn(bool) -> bool) -> Result<()> {
        let mut pause = PAUSE;
        loop {
            super::interrupt::token().sleep(pause)?;
            let started = Instant::now();
            if is_done(self.refresh()) {
                return Ok(());
            }
            // With very many files, looking must still take only a small share of the time.
            pause = PAUSE.max(started.elapsed() * 10);
        }
    }

    /// Returns whether anything has changed since the last look.
    fn refresh(&mut self) -> bool {
        let mut has_changed = false;
        let mut appeared = Vec::new();
        for (path, old) in self.needed.iter_mut().chain(&mut self.new_files) {
            let new = stamp(path);
            if new == *old {
                continue;
            }
            if let (Stamp::Folder(before), Stamp::Folder(now)) = (&*old, &new) {
                appeared.extend(now.difference(before).cloned());
            }
            *old = new;
            has_changed = true;
        }
        for entry in appeared
            .iter()
            .flat_map(walkdir::WalkDir::new)
            .flatten()
            .take(MAX_NEW_FILES)
        {
            self.new_files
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
        return Stamp::File(FileStamp::of(&file));
    }
    let mut entries = judge_base::folder::entries(path).unwrap_or_default();
    entries.retain(|entry| {
        !entry
            .extension()
            .is_some_and(|extension| REPORT_EXTENSIONS.iter().any(|report| extension == *report))
    });
    Stamp::Folder(entries.into_iter().collect())
}

/// Calls `run` after every change. It ends only when it is interrupted, or if the first run fails
/// before there is anything to watch.
pub fn repeat(run: impl Fn(&mut Watched) -> Result<Status>) -> Result<Status> {
    let mut watched = Watched::default();
    loop {
        match run(&mut watched) {
            Err(error) if error.kind == ErrorKind::Cancelled || watched.needed.is_empty() => {
                return Err(error);
            }
            Err(error) => terminal::show_error(&error),
            Ok(_) => watched.new_files.clear(),
        }
        terminal::print(&[paint(DIM, "watching for changes; Ctrl-C ends")], true)?;
        watched.wait_for_change()?;
        if std::io::stdout().is_terminal() {
            print!("\x1b[2J\x1b[H");
            std::io::Write::flush(&mut std::io::stdout())?;
        }
    }
}
