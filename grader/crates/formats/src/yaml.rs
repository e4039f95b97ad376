//! Reads a package's YAML files key by key, so that the keys left over can be warned of.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::path::Path;

use judge_base::error::{Error, Result};
use judge_base::text;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value as Json;

/// Scalars stay as they were written: a constant `1e9` or a file `007` must not be respelled as a number.
#[derive(Clone, Debug)]
enum Node {
    Null,
    Text(String),
    /// A scalar that YAML reads as a number, which one in quotes is not.
    Number(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

/// Builds a [`Node`] whose shape an earlier reading has shown.
struct Shaped<'a>(&'a Json);

impl<'de> DeserializeSeed<'de> for Shaped<'_> {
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

impl<'de> Visitor<'de> for Shaped<'_> {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list or a map")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = input.next_element_seed(Shaped(&self.0[items.len()]))? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Node, A::Error> {
        let mut entries = Vec::new();
        while let Some(key) = input.next_key::<String>()? {
            let value = input.next_value_seed(Shaped(&self.0[&key]))?;
            entries.push((key, value));
        }
        Ok(Node::Map(entries))
    }
}

fn parse(text: &str) -> Result<Node, serde_saphyr::Error> {
    // The formats' own tools read YAML as loosely.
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
            Shaped(&shape).deserialize(input)
        }),
    }
}

/// A value that knows where it stands.
#[derive(Clone, Debug)]
pub struct Value {
    file: String,
    key: String,
    node: Node,
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    file: String,
    prefix: String,
    entries: Vec<(String, Node)>,
}

impl Table {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(text::path(path), &super::read_text(path)?)
    }

    /// `file` is for messages.
    pub fn parse(file: String, text: &str) -> Result<Self> {
        let node = parse(text).map_err(|error| Error::input(error).context(&file))?;
        Value {
            file,
            key: String::new(),
            node,
        }
        .table()
    }

    /// Removes a key. One with no value counts as absent.
    pub fn take(&mut self, key: &str) -> Option<Value> {
        let (_, node) = self
            .entries
            .extract_if(.., |(name, _)| name == key)
            .last()?;
        let value = Value {
            file: self.file.clone(),
            key: format!("{}{key}", self.prefix),
            node,
        };
        (!matches!(value.node, Node::Null)).then_some(value)
    }

    pub fn get<T>(
        &mut self,
        key: &str,
        read: impl FnOnce(&Value) -> Result<T>,
    ) -> Result<Option<T>> {
        self.take(key).as_ref().map(read).transpose()
    }

    /// The table under a key, which may be absent.
    pub fn table(&mut self, key: &str) -> Result<Self> {
        Ok(self.get(key, Value::table)?.unwrap_or_default())
    }

    pub fn has(&self, key: &str) -> bool {
        self.entries.iter().any(|(name, _)| name == key)
    }

    /// All that has not been taken, in the order of the file.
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
        entries
            .into_iter()
            .map(|(key, node)| (key.clone(), value(&key, node)))
            .collect()
    }

    /// Warns of each key that was not taken, unless it is among those that mean nothing for judging.
    pub fn finish(self, harmless: &str, warnings: &mut Vec<String>) {
        for (_, value) in self
            .rest()
            .iter()
            .filter(|(key, _)| !harmless.split(' ').any(|known| known == key))
        {
            warnings.push(format!(
                "{}: unknown key `{}` is ignored",
                value.file, value.key
            ));
        }
    }
}

impl Value {
    pub fn error(&self, message: impl Display) -> Error {
        let subject = if self.key.is_empty() {
            "the file".into()
        } else {
            format!("`{}`", self.key)
        };
        Error::input(format!("{}: {subject} {message}", self.file))
    }

    /// For a feature that this value asks for.
    pub fn refusal(&self, feature: impl Display) -> Error {
        super::package::unsupported(feature).context(&self.file)
    }

    pub fn unknown(&self, word: &str, known: &[&str]) -> Error {
        self.error(format!("has the unknown value `{word}`"))
            .suggest(word, known)
    }

    /// Whether it is written as a number, with no quotes.
    pub fn is_number(&self) -> bool {
        matches!(self.node, Node::Number(_))
    }

    pub fn is_table(&self) -> bool {
        matches!(self.node, Node::Map(_))
    }

    pub fn table(&self) -> Result<Table> {
        let entries = match &self.node {
            Node::Map(entries) => entries.clone(),
            Node::Null => Vec::new(),
            _ => return Err(self.error("must hold lines of `key: value`")),
        };
        let prefix = if self.key.is_empty() {
            String::new()
        } else {
            format!("{}.", self.key)
        };
        Ok(Table {
            file: self.file.clone(),
            prefix,
            entries,
        })
    }

    /// Anything else counts as a list of one.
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

    pub fn text(&self) -> Result<String> {
        match &self.node {
            Node::Text(text) if text.contains('\0') => Err(self.error("holds a NUL character")),
            Node::Text(text) | Node::Number(text) => Ok(text.clone()),
            _ => Err(self.error("must be a single value")),
        }
    }

    pub fn texts(&self) -> Result<Vec<String>> {
        self.list().iter().map(Self::text).collect()
    }

    /// A list as it is, or one text split at blanks.
    pub fn words(&self) -> Result<Vec<String>> {
        match &self.node {
            Node::List(_) => self.texts(),
            _ => Ok(self.text()?.split_whitespace().map(str::to_owned).collect()),
        }
    }

    pub fn number(&self, range: RangeInclusive<f64>) -> Result<f64> {
        let text = self.text()?;
        let number = text
            .trim()
            .parse()
            .ok()
            .filter(|number| range.contains(number));
        number.ok_or_else(|| {
            self.error(format!(
                "must be a number from {} to {}, not `{text}`",
                range.start(),
                range.end()
            ))
        })
    }

    /// The meaning of one of these words.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let word = self.text()?;
        let chosen = choices
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(&word))
            .map(|(_, meaning)| *meaning);
        chosen.ok_or_else(|| {
            self.unknown(
                &word,
                &choices.iter().map(|(name, _)| *name).collect::<Vec<_>>(),
            )
        })
    }
}
