//! Hashes of content, and lines of JSON that carry their own hash so that damage can be detected.

use std::fmt;
use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// A hash of some content: the first 128 bits of its BLAKE3 hash, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Digest(String);

/// A digest becomes part of a path, so one that is read from a file or a message is checked.
impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.len() == Self::DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            Ok(Self(text))
        } else {
            Err("this is not a hash")
        }
    }
}

impl Digest {
    const DIGITS: usize = 32;

    /// Hashes bytes that are in memory.
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self::finish(blake3::Hasher::new().update(bytes))
    }

    /// Hashes the content of a file. Its name and permissions do not count.
    pub fn of_file(path: &Path) -> Result<Self> {
        Self::of_reader(fs_err::File::open(path)?)
    }

    /// Hashes all that a reader gives, in constant memory.
    pub fn of_reader(reader: impl Read) -> Result<Self> {
        Ok(Self::finish(blake3::Hasher::new().update_reader(reader)?))
    }

    /// Hashes the JSON form of a value. The names and the order of its fields are therefore part of
    /// the hash.
    pub fn of(value: &impl Serialize) -> Result<Self> {
        let json = serde_json::to_vec(value).map_err(Error::input)?;
        Ok(Self::of_bytes(&json))
    }

    fn finish(hasher: &blake3::Hasher) -> Self {
        Self(hasher.finalize().to_hex()[..Self::DIGITS].to_owned())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// Returns one line that holds the hash of a value, a space, and the value as JSON.
pub fn record(value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(value).map_err(Error::judge)?;
    Ok(format!("{} {json}", Digest::of_bytes(json.as_bytes())))
}

/// Reads the value from a line that [`record`] made. Returns `None` if the line is damaged.
pub fn read_record<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
    let (digest, json) = str::from_utf8(line).ok()?.split_once(' ')?;
    if Digest::of_bytes(json.as_bytes()).0 != digest {
        return None;
    }
    serde_json::from_str(json).ok()
}
