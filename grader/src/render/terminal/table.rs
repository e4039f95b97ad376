//! Lines up cells in columns. The cells may hold colours and wide characters.

use unicode_width::UnicodeWidthStr;

/// Rows of cells that are to be drawn in aligned columns.
pub struct Table {
    alignment: &'static str,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// Returns an empty table. `alignment` has one letter for each column: `l` for left or `r` for
    /// right. Any further columns are aligned like the last.
    pub fn new(alignment: &'static str) -> Self {
        Self {
            alignment,
            rows: Vec::new(),
        }
    }

    /// Adds a row of column titles.
    pub fn header<S: std::fmt::Display>(&mut self, titles: impl IntoIterator<Item = S>) {
        self.row(
            titles
                .into_iter()
                .map(|title| super::paint(super::DIM, title)),
        );
    }

    /// Adds a row. Its cells must have been escaped by `paint` or `plain`.
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }

    /// Draws the table, with `indent` before each line. A column in which every cell is empty is
    /// left out.
    pub fn lines(&self, indent: &str) -> Vec<String> {
        let widths = self.column_widths();
        let mut lines = Vec::new();
        for row in &self.rows {
            let mut cells = Vec::new();
            for (column, cell) in row.iter().enumerate() {
                if widths[column] == 0 {
                    continue;
                }
                let padding = " ".repeat(widths[column] - width(cell));
                if self.is_right_aligned(column) {
                    cells.push(format!("{padding}{cell}"));
                } else {
                    cells.push(format!("{cell}{padding}"));
                }
            }
            let line = format!("{indent}{}", cells.join("  "));
            lines.push(line.trim_end().to_owned());
        }
        lines
    }

    /// Returns the width of the widest cell in each column.
    fn column_widths(&self) -> Vec<usize> {
        let columns = self.rows.iter().map(Vec::len).max().unwrap_or(0);
        let mut widths = vec![0; columns];
        for row in &self.rows {
            for (widest, cell) in widths.iter_mut().zip(row) {
                *widest = width(cell).max(*widest);
            }
        }
        widths
    }

    fn is_right_aligned(&self, column: usize) -> bool {
        match self.alignment.chars().nth(column) {
            Some(letter) => letter == 'r',
            None => self.alignment.ends_with('r'),
        }
    }
}

/// Returns how many columns of the terminal a cell takes. Its colour codes take none.
fn width(cell: &str) -> usize {
    anstream::adapter::strip_str(cell)
        .map(UnicodeWidthStr::width)
        .sum()
}
