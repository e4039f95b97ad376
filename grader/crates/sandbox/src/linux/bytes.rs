//! Carries paths and command words through JSON, even if they are not UTF-8. Each byte travels as
//! the character with the same number. Use it as `#[serde(with = "bytes")]`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Writes the value in its encoded form.
pub fn serialize<T: Bytes, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    value.encode().serialize(serializer)
}

/// Reads a value that [`serialize`] wrote.
pub fn deserialize<'de, T: Bytes, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    T::Text::deserialize(deserializer).map(T::decode)
}

/// A value that is made of strings of bytes.
pub trait Bytes {
    /// The same shape as the value, with a `String` in place of each string of bytes.
    type Text: Serialize + DeserializeOwned;

    /// Turns each byte into the character with the same number.
    fn encode(&self) -> Self::Text;
    /// Reverses [`encode`](Self::encode).
    fn decode(text: Self::Text) -> Self;
}

fn encode(word: impl AsRef<OsStr>) -> String {
    word.as_ref()
        .as_bytes()
        .iter()
        .copied()
        .map(char::from)
        .collect()
}

fn decode<T: From<OsString>>(text: String) -> T {
    OsString::from_vec(text.chars().map(|character| character as u8).collect()).into()
}

impl Bytes for PathBuf {
    type Text = String;

    fn encode(&self) -> String {
        encode(self)
    }

    fn decode(text: String) -> Self {
        decode(text)
    }
}

impl<T: AsRef<OsStr> + From<OsString>> Bytes for Vec<T> {
    type Text = Vec<String>;

    fn encode(&self) -> Self::Text {
        self.iter().map(encode).collect()
    }

    fn decode(text: Self::Text) -> Self {
        text.into_iter().map(decode).collect()
    }
}

impl Bytes for BTreeSet<PathBuf> {
    type Text = Vec<String>;

    fn encode(&self) -> Self::Text {
        self.iter().map(encode).collect()
    }

    fn decode(text: Self::Text) -> Self {
        text.into_iter().map(decode).collect()
    }
}

impl Bytes for BTreeMap<PathBuf, PathBuf> {
    type Text = Vec<(String, String)>;

    fn encode(&self) -> Self::Text {
        self.iter()
            .map(|(key, value)| (encode(key), encode(value)))
            .collect()
    }

    fn decode(text: Self::Text) -> Self {
        text.into_iter()
            .map(|(key, value)| (decode(key), decode(value)))
            .collect()
    }
}
