//! Lines up cells that may hold colour and wide characters.

use unicode_width::UnicodeWidthStr;

pub struct Table {
    /// A letter a column: `l` or `r` for its alignment. Further columns take the last one's.
    alignment: &'static str,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(alignment: &'static str) -> Self {
        Self {
            alignment,
            rows: Vec::new(),
        }
    }

    pub fn header<S: std::fmt::Display>(&mut self, titles: impl IntoIterator<Item = S>) {
        self.row(
            titles
                .into_iter()
                .map(|title| super::paint(super::DIM, title)),
        );
    }

    /// The cells must have been through `paint` or `plain`.
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }

    pub fn lines(&self, indent: &str) -> Vec<String> {
        let width = |cell: &String| {
            anstream::adapter::strip_str(cell)
                .map(UnicodeWidthStr::width)
                .sum::<usize>()
        };
        let columns = self.rows.iter().map(Vec::len).max().unwrap_or(0);
        let widths: Vec<usize> = (0..columns)
            .map(|column| {
                self.rows
                    .iter()
                    .flat_map(|row| row.get(column))
                    .map(width)
                    .max()
                    .unwrap_or(0)
            })
            .collect();
        let pad = |(column, cell): (usize, &String)| {
            let padding = " ".repeat(widths[column] - width(cell));
            let is_right = self
                .alignment
                .chars()
                .nth(column)
                .or(self.alignment.chars().last())
                == Some('r');
            if is_right {
                padding + cell
            } else {
                format!("{cell}{padding}")
            }
        };
        let line = |row: &Vec<String>| {
            let cells: Vec<String> = row
                .iter()
                .enumerate()
                .filter(|(column, _)| widths[*column] > 0)
                .map(pad)
                .collect();
            format!("{indent}{}", cells.join("  "))
                .trim_end()
                .to_owned()
        };
        self.rows.iter().map(line).collect()
    }
}
