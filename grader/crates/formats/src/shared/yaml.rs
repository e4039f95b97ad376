//! Reads a package's YAML files key by key, so that the user can be warned of the keys that nothing
//! has read.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use judge_base::error::Result;
use judge_base::text;
use judge_base::units::{Size, Time};
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value as Json;

use super::files::read_text;
use crate::error::{LoadCause, LoadError};

/// A parsed YAML value. A scalar keeps its spelling, because a constant `1e9` or a file name `007`
/// must not change.
#[derive(Clone, Debug)]
enum Node {
    Null,
    Text(String),
    /// A scalar that YAML reads as a number. A number in quotes is `Text`.
    Number(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

/// Builds a [`Node`]. It holds an earlier reading of the same value, which tells the type of each
/// part.
struct NodeSeed<'a>(&'a Json);

impl<'de> DeserializeSeed<'de> for NodeSeed<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Node, D::Error> {
        match self.0 {
            Json::Null => input
                .deserialize_ignored_any(IgnoredAny)
                .map(|_| Node::Null),
            Json::Array(_) => input.deserialize_seq(self),
            Json::Object(_) => input.deserialize_map(self),
            Json::Number(_) => serde::Deserialize::deserialize(input).map(Node::Number),
            _ => serde::Deserialize::deserialize(input).map(Node::Text),
        }
    }
}

impl<'de> Visitor<'de> for NodeSeed<'_> {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list or a map")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = input.next_element_seed(NodeSeed(&self.0[items.len()]))? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Node, A::Error> {
        let mut entries = Vec::new();
        while let Some(key) = input.next_key::<String>()? {
            let value = input.next_value_seed(NodeSeed(&self.0[&key]))?;
            entries.push((key, value));
        }
        Ok(Node::Map(entries))
    }
}

/// Parses a document twice: first for the types of its values, and then for their spellings.
fn parse(text: &str) -> Result<Node, serde_saphyr::Error> {
    // These options are loose, because the formats' own tools accept such files.
    let options = || {
        serde_saphyr::options! {
            with_snippet: false,
            strict_indentation: false,
            duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins,
            non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::AsString,
        }
    };
    match serde_saphyr::from_str_with_options(text, options())? {
        Json::Null => Ok(Node::Null),
        shape => serde_saphyr::with_deserializer_from_str_with_options(text, options(), |input| {
            NodeSeed(&shape).deserialize(input)
        }),
    }
}

/// A YAML value with its file and its key, which its errors name.
#[derive(Clone, Debug)]
pub struct Value {
    file: PathBuf,
    /// The whole path of keys, such as `limits.memory`. It is empty for the whole file.
    key: String,
    node: Node,
}

/// A YAML map, from which keys are removed as they are read.
#[derive(Clone, Debug, Default)]
pub struct Table {
    file: PathBuf,
    /// What comes before each key in a message, such as `limits.`.
    prefix: String,
    /// Each value, after the position of its key in the file.
    entries: BTreeMap<String, (usize, Node)>,
}

impl Table {
    /// Reads a file whose top level is a map.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &read_text(path)?)
    }

    /// Parses text whose top level is a map. Errors and warnings name `file` as its source.
    pub fn parse(file: &Path, text: &str) -> Result<Self> {
        let node = parse(text).map_err(|error| LoadError {
            line: error.location().map(|location| location.line() as usize),
            ..LoadError::in_file(LoadCause::Syntax, file, error)
        })?;
        let whole = Value {
            file: file.to_owned(),
            key: String::new(),
            node,
        };
        whole.table()
    }

    /// Removes a key and returns its value. A key with no value counts as absent.
    pub fn take(&mut self, key: &str) -> Option<Value> {
        let (_, node) = self.entries.remove(key)?;
        if matches!(node, Node::Null) {
            return None;
        }
        Some(Value {
            file: self.file.clone(),
            key: format!("{}{key}", self.prefix),
            node,
        })
    }

    /// Removes a key and returns the items of its list. An absent key has no items.
    pub fn take_list(&mut self, key: &str) -> Vec<Value> {
        match self.take(key) {
            Some(value) => value.list(),
            None => Vec::new(),
        }
    }

    /// Removes a key, and converts its value with `read`.
    pub fn get<T>(
        &mut self,
        key: &str,
        read: impl FnOnce(&Value) -> Result<T>,
    ) -> Result<Option<T>> {
        match self.take(key) {
            Some(value) => Ok(Some(read(&value)?)),
            None => Ok(None),
        }
    }

    /// Removes a key and returns the map under it. An absent key gives an empty map.
    pub fn table(&mut self, key: &str) -> Result<Self> {
        Ok(self.get(key, Value::table)?.unwrap_or_default())
    }

    /// Whether the key is there and has not been taken.
    pub fn has(&self, key: &str) -> bool {
        self.entries.contains_key(key)
    }

    /// Returns the keys that have not been taken, with their values, in the order of the file.
    pub fn rest(self) -> Vec<(String, Value)> {
        let Self {
            file,
            prefix,
            entries,
        } = self;
        let value = |key: &str, node| Value {
            file: file.clone(),
            key: format!("{prefix}{key}"),
            node,
        };
        let mut entries = Vec::from_iter(entries);
        entries.sort_by_key(|(_, (position, _))| *position);
        entries
            .into_iter()
            .map(|(key, (_, node))| (key.clone(), value(&key, node)))
            .collect()
    }

    /// Warns of each key that has not been taken, except for those that mean nothing for judging.
    ///
    /// `harmless` lists those keys, with spaces between them.
    pub fn finish(self, harmless: &str, warnings: &mut Vec<String>) {
        for (key, value) in self.rest() {
            if !harmless.split(' ').any(|known| known == key) {
                let file = text::path(&value.file);
                warnings.push(format!("{file}: unknown key `{}` is ignored", value.key));
            }
        }
    }
}

impl Value {
    /// An error that names the file and the key. `predicate` goes on from there, as in "must be a
    /// number".
    pub fn error(&self, predicate: impl Display) -> LoadError {
        let subject = if self.key.is_empty() {
            "the file".into()
        } else {
            format!("`{}`", self.key)
        };
        LoadError::in_file(
            LoadCause::InvalidValue,
            &self.file,
            format!("{subject} {predicate}"),
        )
    }

    /// A warning with the same wording as [`Self::error`].
    pub fn warning(&self, predicate: impl Display) -> String {
        self.error(predicate).message
    }

    /// The error for a value that asks for a feature which judge does not have.
    pub fn unsupported(&self, feature: impl Display) -> LoadError {
        LoadError::unsupported(&self.file, feature)
    }

    /// The error for a word that is none of the known ones.
    pub fn unknown(&self, word: &str, known: &[&str]) -> LoadError {
        self.error(format!("has the unknown value `{word}`"))
            .suggest(word, known)
    }

    /// Whether the value is written as a number, with no quotes.
    pub fn is_number(&self) -> bool {
        matches!(self.node, Node::Number(_))
    }

    /// Whether the value is a map.
    pub fn is_table(&self) -> bool {
        matches!(self.node, Node::Map(_))
    }

    /// The value as a map. An empty value is an empty map.
    pub fn table(&self) -> Result<Table> {
        let entries = match &self.node {
            Node::Map(entries) => entries.iter().cloned(),
            Node::Null => [].iter().cloned(),
            _ => return Err(self.error("must hold lines of `key: value`").into()),
        };
        let prefix = if self.key.is_empty() {
            String::new()
        } else {
            format!("{}.", self.key)
        };
        Ok(Table {
            file: self.file.clone(),
            prefix,
            entries: entries
                .enumerate()
                .map(|(position, (key, node))| (key, (position, node)))
                .collect(),
        })
    }

    /// The items of a list. Any other value counts as a list of one item.
    pub fn list(&self) -> Vec<Self> {
        let Node::List(items) = &self.node else {
            return vec![self.clone()];
        };
        let item = |(index, node): (usize, &Node)| Self {
            file: self.file.clone(),
            key: format!("{}[{index}]", self.key),
            node: node.clone(),
        };
        items.iter().enumerate().map(item).collect()
    }

    /// The value as it is spelled, which must be a scalar.
    pub fn text(&self) -> Result<String> {
        match &self.node {
            Node::Text(text) if text.contains('\0') => {
                Err(self.error("holds a NUL character").into())
            }
            Node::Text(text) | Node::Number(text) => Ok(text.clone()),
            _ => Err(self.error("must be a single value").into()),
        }
    }

    /// The spelling of each item of a list.
    pub fn texts(&self) -> Result<Vec<String>> {
        self.list().iter().map(Self::text).collect()
    }

    /// The items of a list, or the words of a single text.
    pub fn words(&self) -> Result<Vec<String>> {
        match &self.node {
            Node::List(_) => self.texts(),
            _ => Ok(self.text()?.split_whitespace().map(str::to_owned).collect()),
        }
    }

    /// The value as a number, which must lie in `range`.
    pub fn number(&self, range: RangeInclusive<f64>) -> Result<f64> {
        let text = self.text()?;
        if let Ok(number) = text.trim().parse()
            && range.contains(&number)
        {
            return Ok(number);
        }
        let (low, high) = range.into_inner();
        Err(self
            .error(format!(
                "must be a number from {low} to {high}, not `{text}`"
            ))
            .into())
    }

    /// The value as a number of points.
    pub fn points(&self) -> Result<f64> {
        self.number(0.0..=1e9)
    }

    /// The value as a truth value, in the spellings of YAML 1.1.
    pub fn truth(&self) -> Result<bool> {
        self.choice(&[
            ("true", true),
            ("yes", true),
            ("on", true),
            ("false", false),
            ("no", false),
            ("off", false),
        ])
    }

    /// The value as a time limit in milliseconds.
    pub fn milliseconds(&self) -> Result<Duration> {
        Ok(Time::from_ms(self.number(1.0..=86_400_000.0)?).0)
    }

    /// The value as a memory limit in KiB, converted to bytes.
    pub fn kibibytes(&self) -> Result<u64> {
        let size = Size::from_bytes(self.number(1.0..=1e12)? * 1024.0);
        Ok(size
            .map_err(|fault| self.error(format!("is wrong: {fault}")))?
            .0)
    }

    /// Looks the value up among pairs of a word and its meaning. Letter case does not matter.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let word = self.text()?;
        if let Some((_, meaning)) = choices
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(&word))
        {
            return Ok(*meaning);
        }
        let known: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        Err(self.unknown(&word, &known).into())
    }
}
