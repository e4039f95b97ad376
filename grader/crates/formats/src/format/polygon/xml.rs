//! Reads the elements of problem.xml, with errors that give the line.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;

use judge_base::error::Result;
use judge_base::text;
use roxmltree::Node;

use crate::error::{LoadCause, LoadError, unsupported_message};

/// An XML element with the file that it is in, which its errors name.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    /// The element as the parser gives it.
    pub node: Node<'a, 'a>,
    /// The path of problem.xml.
    pub file: &'a Path,
    /// The offset of each line end in the file, so that finding an element's line does not scan the
    /// file again.
    pub line_ends: &'a [usize],
}

impl<'a> Element<'a> {
    /// The element's tag, such as `test` for `<test>`.
    pub fn name(self) -> &'a str {
        self.node.tag_name().name()
    }

    /// The elements directly inside this one.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.node
            .children()
            .filter(Node::is_element)
            .map(move |node| Self { node, ..self })
    }

    /// The elements at a path from this one, such as `tests/test`.
    pub fn all(self, path: &str) -> Vec<Self> {
        path.split('/').fold(vec![self], |found, name| {
            found
                .into_iter()
                .flat_map(Self::children)
                .filter(|child| child.name() == name)
                .collect()
        })
    }

    /// The first element at a path, if there is one.
    pub fn first(self, path: &str) -> Option<Self> {
        self.all(path).into_iter().next()
    }

    /// The first element at a path. It is an error if there is none.
    pub fn require(self, path: &str) -> Result<Self> {
        self.first(path).ok_or_else(|| {
            self.error(format!("<{}> lacks <{path}>", self.name()))
                .into()
        })
    }

    /// The trimmed value of an attribute. An empty attribute counts as absent.
    pub fn get(self, attribute: &str) -> Option<&'a str> {
        self.node
            .attribute(attribute)
            .map(str::trim)
            .filter(|value| !value.is_empty())
    }

    /// Like [`Self::get`], but it is an error if the attribute is absent.
    pub fn attribute(self, name: &str) -> Result<&'a str> {
        self.get(name).ok_or_else(|| {
            self.error(format!("<{}> lacks `{name}`", self.name()))
                .into()
        })
    }

    /// The trimmed text inside the element.
    pub fn text(self) -> &'a str {
        self.node.text().unwrap_or_default().trim()
    }

    /// Parses the element's text or the value of one of its attributes as a number, which must lie
    /// in `range`.
    pub fn number(self, text: &str, range: RangeInclusive<f64>) -> Result<f64> {
        if let Ok(number) = text.parse()
            && range.contains(&number)
        {
            return Ok(number);
        }
        let name = self.name();
        let (low, high) = range.into_inner();
        let message = format!("<{name}> needs a number from {low} to {high}, not `{text}`");
        Err(self.error(message).into())
    }

    /// The line on which the element starts, counted from 1.
    fn line(self) -> usize {
        let start = self.node.range().start;
        self.line_ends.partition_point(|&end| end < start) + 1
    }

    /// The file and the line of the element, as a message shows them.
    pub fn place(self) -> String {
        format!("{}:{}", text::path(self.file), self.line())
    }

    /// The error for an element that is wrong.
    pub fn error(self, message: impl Display) -> LoadError {
        self.error_with_cause(LoadCause::InvalidValue, message)
    }

    /// Like [`Self::error`], for any cause.
    pub fn error_with_cause(self, cause: LoadCause, message: impl Display) -> LoadError {
        LoadError::at_line(cause, self.file, self.line(), message)
    }

    /// The error for an element that asks for a feature which judge does not have.
    pub fn unsupported(self, feature: impl Display) -> LoadError {
        self.error_with_cause(LoadCause::Unsupported, unsupported_message(feature))
    }

    /// Warns of each child whose tag is not in `known`, which is a list with spaces between the
    /// tags.
    pub fn warn_of_unknown(self, known: &str, warnings: &mut Vec<String>) {
        let unknown = self
            .children()
            .filter(|child| !known.split(' ').any(|name| name == child.name()));
        warnings.extend(unknown.map(|child| {
            format!(
                "{}: unknown element <{}> is ignored",
                child.place(),
                child.name()
            )
        }));
    }
}

/// The error for a file that is not well-formed XML.
pub fn syntax_error(file: &Path, error: &roxmltree::Error) -> LoadError {
    let position = error.pos();
    // The parser gives the first character as the position of an error that has none, such as an
    // unclosed root.
    let is_known = position != roxmltree::TextPos::new(1, 1);
    LoadError {
        line: is_known.then_some(position.row as usize),
        ..LoadError::in_file(LoadCause::Syntax, file, error)
    }
}
