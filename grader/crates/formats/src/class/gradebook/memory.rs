//! Remembers which marks judge wrote into which gradebook, to tell them from the teacher's own.

use std::collections::BTreeMap;
use std::path::Path;

use judge_base::cache::{Cache, Digest, Log};
use judge_base::error::Result;
use judge_base::os::Canonical;
use serde::{Deserialize, Serialize};

/// A mark that judge may replace, because it wrote that mark or has replaced it before.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Entry {
    /// The person and the column, which are the same in every copy of a gradebook.
    pub cell: String,
    /// The mark, or `None` if judge left the cell empty.
    pub mark: Option<f64>,
    /// The problems that count in the mark.
    pub problems: Vec<String>,
}

/// What earlier runs wrote. The default knows nothing, and keeps nothing.
#[derive(Default)]
pub(super) struct Memory {
    log: Option<Log<(String, Vec<Entry>)>>,
    /// The entries of each cell, oldest first, each with its file.
    cells: BTreeMap<String, Vec<(String, Entry)>>,
}

impl Memory {
    pub fn open(cache: &Cache) -> Result<Self> {
        let log = Log::<(String, Vec<Entry>)>::open(cache, &Digest::of(&"gradebooks")?)?;
        let mut cells: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (file, entries) in log.records()? {
            for entry in entries {
                let known = cells.entry(entry.cell.clone()).or_default();
                known.push((file.clone(), entry));
            }
        }
        Ok(Self {
            log: Some(log),
            cells,
        })
    }

    /// Returns the last entry of a cell in a file. A file that has none is taken for a copy of the
    /// one that was written last.
    pub fn find(&self, file: &Path, cell: &str) -> Option<&Entry> {
        let (entries, file) = (self.cells.get(cell)?, name_of(file));
        let own = entries.iter().rfind(|(known, _)| *known == file);
        own.or(entries.last()).map(|(_, entry)| entry)
    }

    /// Returns whether a mark in a file is judge's own. The file may since have been replaced by a
    /// copy of the one that was written last, as by uploading that and downloading it again.
    pub fn has(&self, file: &Path, cell: &str, mark: Option<f64>) -> bool {
        let last = self.cells.get(cell).and_then(|entries| entries.last());
        let mut entries = self
            .find(file, cell)
            .into_iter()
            .chain(last.map(|(_, entry)| entry));
        mark.is_some() && entries.any(|entry| entry.mark == mark)
    }

    /// Records the entries of a file, which must exist by now.
    pub fn keep(&self, file: &Path, entries: &[Entry]) -> Result<()> {
        match &self.log {
            Some(log) if !entries.is_empty() => log.append(&(name_of(file), entries.to_vec())),
            _ => Ok(()),
        }
    }
}

fn name_of(file: &Path) -> String {
    let real = file.canonical().unwrap_or_else(|_| file.to_owned());
    real.to_string_lossy().into_owned()
}
