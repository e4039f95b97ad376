//! Keeps on disk what would not fit in memory: samples, tasks and outcomes.

use std::cell::Cell;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};

use judge_base::cache::Cache;
use judge_base::error::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A file with no name, which vanishes with the process.
pub struct Spool {
    file: File,
    length: Cell<u64>,
}

/// Where something is in a [`Spool`].
#[derive(Clone, Copy)]
pub struct Span {
    start: u64,
    length: usize,
}

impl Spool {
    /// Makes one beside the cache, because the temporary folder may be in memory.
    pub fn new(cache: &Cache) -> Result<Self> {
        Ok(Self {
            file: tempfile::tempfile_in(cache.folder()?).map_err(Error::storage)?,
            length: Cell::new(0),
        })
    }

    pub fn put_bytes(&self, bytes: &[u8]) -> Result<Span> {
        let start = self.length.get();
        (&self.file).seek(SeekFrom::Start(start))?;
        (&self.file).write_all(bytes).map_err(Error::storage)?;
        self.length.set(start + bytes.len() as u64);
        Ok(Span {
            start,
            length: bytes.len(),
        })
    }

    pub fn bytes(&self, span: Span) -> Result<Vec<u8>> {
        let mut bytes = vec![0; span.length];
        (&self.file).seek(SeekFrom::Start(span.start))?;
        (&self.file).read_exact(&mut bytes)?;
        Ok(bytes)
    }

    pub fn put(&self, value: &impl Serialize) -> Result<Span> {
        self.put_bytes(&serde_json::to_vec(value).map_err(Error::judge)?)
    }

    pub fn get<T: DeserializeOwned>(&self, span: Span) -> Result<T> {
        serde_json::from_slice(&self.bytes(span)?).map_err(Error::judge)
    }
}
