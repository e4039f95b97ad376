//! The explanation of a wrong output: a message and the rows of a diff.

use serde::{Deserialize, Serialize};

/// How an output differs from its answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    /// One line about the first difference. It starts with the line and column in the output.
    pub message: String,
    /// Both files if they are small, and otherwise a few lines around the first difference.
    pub diff: Vec<DiffLine>,
}

/// One row of a diff.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DiffLine {
    /// Which file the line comes from.
    pub side: Side,
    /// The line number, counted from 1. It is the answer's on the side `answer`, 0 on the side
    /// `omitted`, and otherwise the output's.
    pub number: u64,
    /// The text of the line, escaped so that it is safe to show. In a large file it may be cut.
    pub text: String,
    /// The byte range of the first difference in `text`, if this line holds it. It may be empty.
    pub mark: Option<(usize, usize)>,
}

impl DiffLine {
    /// Splits the text into the parts before the mark, in it and after it. Without a valid mark,
    /// the first part is the whole text.
    pub fn parts(&self) -> (&str, &str, &str) {
        if let Some((start, end)) = self.mark
            && let Some(marked) = self.text.get(start..end)
        {
            return (&self.text[..start], marked, &self.text[end..]);
        }
        (&self.text, "", "")
    }
}

/// Where a row of a diff comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The line matches in both files, and is shown for context.
    Both,
    /// The line is in the answer, and the output lacks it.
    Answer,
    /// The line is in the output, and the answer lacks it.
    Output,
    /// The row is no line of a file. Its text says how many lines were left out.
    Omitted,
}
