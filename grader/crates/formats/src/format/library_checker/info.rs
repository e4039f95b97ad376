//! Parses the info.toml of a problem.

use std::collections::BTreeMap;
use std::path::Path;

use judge_base::error::Result;
use judge_base::text;
use serde::Deserialize;
use toml::Value;

use crate::error::{LoadCause, LoadError};

/// The keys of a table that no field has taken.
type OtherKeys = BTreeMap<String, Value>;

/// The keys that real problems have, and that mean nothing to their own script either.
const UNUSED_KEYS: [&str; 3] = ["forum", "wrong", "number"];

/// The content of info.toml.
#[derive(Deserialize)]
pub struct Info {
    pub title: Option<String>,
    /// The time limit in seconds.
    pub timelimit: f64,
    pub checker: Option<String>,
    pub verifier: Option<String>,
    pub tests: Vec<Tests>,
    #[serde(default)]
    pub solutions: Vec<Solution>,
    #[serde(default)]
    params: BTreeMap<String, Value>,
    #[serde(flatten)]
    other: OtherKeys,
}

/// The tests of one generator, or a series of stored inputs.
#[derive(Deserialize)]
pub struct Tests {
    /// The file name of the generator, or `STEM.in`.
    pub name: String,
    pub number: usize,
    #[serde(flatten)]
    other: OtherKeys,
}

/// A solution besides the reference.
#[derive(Deserialize)]
pub struct Solution {
    pub name: String,
    /// The verdict that it must get on some case.
    pub expect: Option<String>,
    #[serde(default)]
    pub allow_wa: bool,
    #[serde(default)]
    pub allow_tle: bool,
    #[serde(default)]
    pub allow_re: bool,
    /// Whether it is built with the problem's grader.
    #[serde(default)]
    pub function: bool,
    #[serde(flatten)]
    other: OtherKeys,
}

impl Info {
    /// Returns a warning for each key that judge does not know.
    pub fn warnings(&self, path: &Path) -> Vec<String> {
        let tables = self.tests.iter().map(|tests| &tests.other);
        let tables = tables.chain(self.solutions.iter().map(|solution| &solution.other));
        tables
            .chain([&self.other])
            .flat_map(BTreeMap::keys)
            .filter(|key| !UNUSED_KEYS.contains(&key.as_str()))
            .map(|key| format!("{}: the unknown key `{key}` is ignored", text::path(path)))
            .collect()
    }

    /// Returns the text of params.h, which has a macro for each parameter.
    pub fn params_header(&self, path: &Path) -> Result<String> {
        let mut header = String::new();
        for (name, value) in &self.params {
            let value = match value {
                Value::Integer(number) => format!("(long long){number}"),
                Value::Float(number) => format!("{number:?}"),
                Value::String(text) => format!("\"{text}\""),
                _ => {
                    let message = format!("the parameter {name} must be a number or a string");
                    return Err(LoadError::in_file(LoadCause::InvalidValue, path, message).into());
                }
            };
            header += &format!("#define {name} {value}\n");
        }
        Ok(header)
    }
}
