//! Reads the fields of a record without copying them, and mends the JSON that Python writes.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use judge_base::error::{Error, Result};
use judge_base::text;
use serde::Deserialize;
use serde_json::value::RawValue;

/// The numbers that Python writes and JSON lacks. They pass through serde as strings that start
/// with a zero.
const SPECIAL_NUMBERS: [&str; 3] = ["-Infinity", "Infinity", "NaN"];

/// The fields of a JSON object, each as its own text.
pub struct Fields<'a>(BTreeMap<String, &'a RawValue>);

/// A string that is borrowed unless it has escapes.
#[derive(Deserialize)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl<'a> Fields<'a> {
    /// Parses an object that has been [`repaired`].
    pub fn parse(json: &'a [u8]) -> Result<Self> {
        // The end of a line would pass for a part of a string that is cut off.
        serde_json::from_slice(json.trim_ascii_end())
            .map(Self)
            .map_err(|error| {
                let reason = match error.is_eof() {
                    true => "it is cut off".into(),
                    false => error.to_string().replace(" at line 1 column", " at column"),
                };
                Error::input(format!("this is no object of JSON: {reason}"))
            })
    }

    /// Returns whether it has a field, even one that is null.
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Lists the names of its fields, for a message.
    pub fn names(&self) -> String {
        match Vec::from_iter(self.0.keys().map(|name| format!("`{name}`"))) {
            names if names.is_empty() => "no fields".into(),
            names => text::list(&names, 12),
        }
    }

    /// Returns a field, or `None` if it is missing or null.
    pub fn get<T: Deserialize<'a>>(&self, name: &str) -> Result<Option<T>> {
        match self.0.get(name) {
            Some(value) => parse(value.get()).map_err(|error| error.context(format!("`{name}`"))),
            None => Ok(None),
        }
    }

    /// Returns a field, which must be there.
    pub fn need<T: Deserialize<'a>>(&self, name: &str) -> Result<T> {
        self.get(name)?
            .ok_or_else(|| Error::input(format!("`{name}` is missing")))
    }

    /// Returns a string, which is empty if the field is missing.
    pub fn text(&self, name: &str) -> Result<String> {
        Ok(self.get(name)?.unwrap_or_default())
    }

    /// Returns the JSON of a field. Data sets often keep that inside a string, which may be empty.
    pub fn nested(&self, name: &str) -> Result<Cow<'a, [u8]>> {
        Ok(match self.get::<&RawValue>(name)? {
            Some(value) if !value.get().starts_with('"') => value.get().as_bytes().into(),
            Some(value) => match parse::<Text<'_>>(value.get())?.0 {
                Cow::Borrowed(text) => text.as_bytes().into(),
                Cow::Owned(text) => repaired(text.into_bytes()).into(),
            },
            None => Cow::default(),
        })
    }
}

/// Parses a value. Its error leaves out the position, which is none in the user's file.
pub fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| {
        let message = error.to_string();
        let reason = message
            .rsplit_once(" at line ")
            .map_or(&*message, |(reason, _)| reason);
        Error::input(text::visible_start(reason.as_bytes(), 200))
    })
}

/// Makes valid JSON of what Python's `json` writes. That has bare words for some numbers, and half
/// of a surrogate pair where a model's reply was cut.
pub fn repaired(json: Vec<u8>) -> Vec<u8> {
    let (mut mended, mut done) = (Vec::new(), 0);
    let mut replace = |at: usize, length: usize, new: &str| {
        mended.extend_from_slice(&json[done..at]);
        mended.extend_from_slice(new.as_bytes());
        done = at + length;
    };
    let (mut at, mut is_in_string) = (0, false);
    while at < json.len() {
        if is_in_string {
            at += memchr::memchr2(b'"', b'\\', &json[at..]).unwrap_or(json.len() - at);
        }
        let rest = &json[at..];
        let special = || {
            SPECIAL_NUMBERS
                .into_iter()
                .find(|word| rest.starts_with(word.as_bytes()))
        };
        at += match rest.first() {
            Some(b'"') => {
                is_in_string = !is_in_string;
                1
            }
            Some(b'\\') => match (code_unit(rest), rest.get(6..).and_then(code_unit)) {
                (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => 12,
                (Some(0xd800..0xe000), _) => {
                    replace(at, 6, r"\ufffd");
                    6
                }
                _ => 2,
            },
            Some(b'-' | b'I' | b'N') => special().map_or(1, |word| {
                replace(at, word.len(), &format!(r#""\u0000{word}""#));
                word.len()
            }),
            _ => 1,
        };
    }
    if done == 0 {
        return json;
    }
    mended.extend_from_slice(&json[done..]);
    mended
}

/// Reads an escape such as `\u00e9`.
fn code_unit(text: &[u8]) -> Option<u16> {
    let digits = text.strip_prefix(br"\u")?.get(..4)?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

/// Returns [`repaired`] JSON on one line, with the special numbers as Python reads them.
pub fn for_python(json: &str) -> String {
    static DISGUISES: LazyLock<[(String, &str); 3]> =
        LazyLock::new(|| SPECIAL_NUMBERS.map(|word| (format!(r#""\u0000{word}""#), word)));
    let mut line = json.replace(['\n', '\r'], " ");
    for (disguise, word) in &*DISGUISES {
        if line.contains(disguise) {
            line = line.replace(disguise, word);
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_python_writes_is_read_and_goes_back_as_it_came() {
        let numbers = r#"[NaN, -Infinity, -1, "Infinity \" NaN"]"#;
        let json = format!(r#"{{"a": {numbers}, "b": "\ud83d\ude00 \ud83d \\ud83d"}}"#);
        let json = repaired(json.into_bytes());
        let fields = Fields::parse(&json).unwrap();
        assert_eq!(
            for_python(fields.need::<&RawValue>("a").unwrap().get()),
            numbers
        );
        assert_eq!(fields.text("b").unwrap(), "😀 \u{fffd} \\ud83d");
    }
}
