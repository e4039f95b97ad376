//! Holds a generated file against the hash that its package records for it.

use std::fs::File;
use std::io::{self, BufReader};

use judge_base::error::{Error, Result};
use judge_base::text::FromStart;
use sha2::{Digest, Sha256};

const CHUNK_BYTES: usize = 256 << 10;

/// Fails unless a file has this SHA-256 hash. `what` names the file in the message.
pub fn ensure_hash(what: &str, file: &File, expected: &str) -> Result<()> {
    let mut hasher = Sha256::new();
    let mut reader = BufReader::with_capacity(CHUNK_BYTES, FromStart::new(file));
    io::copy(&mut reader, &mut hasher)?;
    let actual = format!("{:x}", hasher.finalize());
    if actual.eq_ignore_ascii_case(expected) {
        return Ok(());
    }
    Err(Error::judge(format!(
        "its {what} is not the jury's: its SHA-256 hash is {actual:.12}…, and the package records {expected:.12}…"
    ))
    .help("if you have changed the problem, update its hash.json; otherwise restore its files"))
}
