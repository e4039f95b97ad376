//! Reads the elements of problem.xml, with errors that give the line.

use std::fmt::Display;
use std::ops::RangeInclusive;

use judge_base::error::{Error, Result};
use roxmltree::Node;

#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub node: Node<'a, 'a>,
    pub file: &'a str,
    /// The offset of each line end in the file, so that finding an element's line does not scan the file again.
    pub line_ends: &'a [usize],
}

impl<'a> Element<'a> {
    pub fn name(self) -> &'a str {
        self.node.tag_name().name()
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.node
            .children()
            .filter(Node::is_element)
            .map(move |node| Self { node, ..self })
    }

    /// The elements at a path such as `tests/test`.
    pub fn all(self, path: &str) -> Vec<Self> {
        path.split('/').fold(vec![self], |found, name| {
            found
                .into_iter()
                .flat_map(Self::children)
                .filter(|child| child.name() == name)
                .collect()
        })
    }

    pub fn first(self, path: &str) -> Option<Self> {
        self.all(path).into_iter().next()
    }

    pub fn require(self, path: &str) -> Result<Self> {
        self.first(path)
            .ok_or_else(|| self.error(format!("<{}> lacks <{path}>", self.name())))
    }

    /// An empty attribute counts as absent.
    pub fn get(self, attribute: &str) -> Option<&'a str> {
        self.node
            .attribute(attribute)
            .map(str::trim)
            .filter(|value| !value.is_empty())
    }

    pub fn attribute(self, name: &str) -> Result<&'a str> {
        self.get(name)
            .ok_or_else(|| self.error(format!("<{}> lacks `{name}`", self.name())))
    }

    pub fn text(self) -> &'a str {
        self.node.text().unwrap_or_default().trim()
    }

    pub fn number(self, text: &str, range: RangeInclusive<f64>) -> Result<f64> {
        let wanted = || {
            format!(
                "<{}> needs a number from {} to {}, not `{text}`",
                self.name(),
                range.start(),
                range.end()
            )
        };
        text.parse()
            .ok()
            .filter(|number| range.contains(number))
            .ok_or_else(|| self.error(wanted()))
    }

    pub fn place(self) -> String {
        let start = self.node.range().start;
        format!(
            "{}:{}",
            self.file,
            self.line_ends.partition_point(|&end| end < start) + 1
        )
    }

    pub fn error(self, message: impl Display) -> Error {
        Error::input(message).context(self.place())
    }

    /// Warns of each child that is not among the known.
    pub fn expect_only(self, known: &str, warnings: &mut Vec<String>) {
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
