//! An entry of the cache to which results are appended as they come.
//!
//! A judge that is killed loses nothing. A line that was cut short or damaged fails its hash, and
//! counts as absent.

use std::io::{BufRead, BufReader, Write};
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Cache, Digest, Entry, RESULTS, read_record, record};
use crate::error::{Error, Result};

/// A log of records of the type `T`. Several threads and processes may append to it at once.
pub struct Log<T> {
    file: fs_err::File,
    _entry: Entry,
    kind: PhantomData<fn() -> T>,
}

impl<T: Serialize + DeserializeOwned> Log<T> {
    /// Opens the log with this key, or starts it.
    pub fn open(cache: &Cache, key: &Digest) -> Result<Self> {
        let entry = cache.find_or_make(RESULTS, key, |_| Ok(()))?;
        let mut options = fs_err::OpenOptions::new();
        let file = options
            .append(true)
            .create(true)
            .open(entry.path.join("log"));
        Ok(Self {
            file: file.map_err(Error::storage)?,
            _entry: entry,
            kind: PhantomData,
        })
    }

    /// Returns the records that are whole, in order.
    pub fn records(&self) -> Result<impl Iterator<Item = T> + use<T>> {
        let lines = BufReader::new(fs_err::File::open(self.file.path())?).split(b'\n');
        Ok(lines
            .map_while(Result::ok)
            .filter_map(|line| read_record(&line)))
    }

    /// Adds a record with one write.
    pub fn append(&self, value: &T) -> Result<()> {
        // The newline comes first, to end whatever a full disk left unfinished.
        let line = format!("\n{}", record(value)?);
        (&self.file)
            .write_all(line.as_bytes())
            .map_err(Error::storage)
    }
}
