//! Lines up cells in columns. The cells may hold colours and wide characters.
//!
//! A table that is wider than the terminal loses nothing. A long cell gets a line of its own, and
//! columns that still do not fit go on in a further block below.

use textwrap::core::display_width as width;

use super::wrap::wrap_words;

/// What stands between two columns.
const GAP: &str = "  ";
/// A column of text is never made narrower than this.
const MIN_TEXT_WIDTH: usize = 20;

/// Rows of cells that are to be drawn in aligned columns.
pub struct Table {
    alignment: &'static str,
    /// How many columns say what a row is about. Every block repeats them.
    key_columns: usize,
    rows: Vec<Vec<String>>,
}

/// A column as it is drawn.
#[derive(Clone, Copy)]
struct Column {
    index: usize,
    width: usize,
    is_right_aligned: bool,
}

impl Table {
    /// Returns an empty table. `alignment` has one letter for each column: `l` for left or `r` for
    /// right. Any further columns are aligned like the last.
    pub fn new(alignment: &'static str) -> Self {
        Self {
            alignment,
            key_columns: 1,
            rows: Vec::new(),
        }
    }

    /// Sets how many columns say what a row is about. The default is one.
    pub fn with_key_columns(self, key_columns: usize) -> Self {
        Self {
            key_columns,
            ..self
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
        self.lines_within(indent, super::print::columns().unwrap_or(usize::MAX))
    }

    fn lines_within(&self, indent: &str, terminal_width: usize) -> Vec<String> {
        let room = terminal_width.saturating_sub(indent.len());
        let mut lines = Vec::new();
        for (number, block) in self.blocks(room).iter().enumerate() {
            if number > 0 {
                lines.push(String::new());
            }
            let rows = self.rows.iter().flat_map(|row| draw_row(row, block, room));
            lines.extend(rows.map(|line| format!("{indent}{line}").trim_end().to_owned()));
        }
        lines
    }

    /// Returns the columns that have any content, each as wide as its widest cell.
    fn columns(&self) -> Vec<Column> {
        let count = self.rows.iter().map(Vec::len).max().unwrap_or(0);
        let column = |index| {
            let cells = self.rows.iter().filter_map(|row| row.get(index));
            let letter = self.alignment.chars().take(index + 1).last();
            Column {
                index,
                width: cells.map(|cell: &String| width(cell)).max().unwrap_or(0),
                is_right_aligned: letter == Some('r'),
            }
        };
        (0..count).map(column).filter(|it| it.width > 0).collect()
    }

    /// Splits the columns into as few blocks as fit, and narrows each block's text to fit.
    fn blocks(&self, room: usize) -> Vec<Vec<Column>> {
        let (keys, others): (Vec<_>, Vec<_>) =
            (self.columns().into_iter()).partition(|column| column.index < self.key_columns);
        let mut blocks = Vec::new();
        let mut block = keys.clone();
        for column in others {
            let longer = narrowed([&block[..], &[column]].concat(), room);
            if total_width(&longer) > room && block.len() > keys.len() {
                blocks.push(std::mem::replace(&mut block, keys.clone()));
            }
            block.push(column);
        }
        blocks.push(block);
        blocks.into_iter().map(|it| narrowed(it, room)).collect()
    }
}

fn total_width(columns: &[Column]) -> usize {
    let with_gaps: usize = columns.iter().map(|it| it.width + GAP.len()).sum();
    with_gaps.saturating_sub(GAP.len())
}

/// Takes room from the widest columns of text until all fit, or until none has any to give.
fn narrowed(mut columns: Vec<Column>, room: usize) -> Vec<Column> {
    for column in &mut columns {
        column.width = column.width.min(room);
    }
    while total_width(&columns) > room
        && let Some(widest) = (columns.iter_mut())
            .filter(|column| !column.is_right_aligned && column.width > MIN_TEXT_WIDTH)
            .max_by_key(|column| column.width)
    {
        widest.width -= 1;
    }
    columns
}

/// Draws one row. If a cell is wider than its column, the row goes on in the next line.
fn draw_row(row: &[String], columns: &[Column], room: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let (mut line, mut start) = (String::new(), 0);
    for column in columns {
        let cell = row.get(column.index).map_or("", String::as_str);
        let is_last = column.index == columns[columns.len() - 1].index;
        let pieces = match width(cell) {
            0 => Vec::new(),
            wide if wide > column.width && is_last => wrap_words(cell, column.width),
            _ => vec![cell.to_owned()],
        };
        for piece in pieces {
            let end = if column.is_right_aligned {
                start + column.width
            } else {
                start + width(&piece)
            };
            // A word that would pass the edge moves to the left, as far as it must.
            let place = end.min(room).saturating_sub(width(&piece));
            if !line.is_empty() && width(&line) + GAP.len() > place {
                lines.push(std::mem::take(&mut line));
            }
            line += &" ".repeat(place - width(&line));
            line += &piece;
        }
        start += column.width + GAP.len();
    }
    lines.push(line);
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(alignment: &'static str, rows: &[&str], terminal_width: usize) -> Vec<String> {
        let mut table = Table::new(alignment);
        for row in rows {
            table.row(row.split('|').map(String::from));
        }
        table.lines_within(" ", terminal_width)
    }

    #[test]
    fn a_table_that_fits_has_one_line_for_each_row() {
        assert_eq!(
            drawn("lrr", &["a||10", "語b||5"], 80),
            [" a    10", " 語b   5"]
        );
    }

    #[test]
    fn a_long_name_gets_a_line_of_its_own() {
        assert_eq!(
            drawn("lr", &["a|10 ms", "a-name-of-twenty-six-bytes|5 ms"], 30),
            [
                " a                       10 ms",
                " a-name-of-twenty-six-bytes",
                "                          5 ms"
            ]
        );
    }

    #[test]
    fn a_long_last_cell_is_wrapped() {
        assert_eq!(
            drawn("l", &["go|install it with your package manager"], 30),
            [" go  install it with your", "     package manager"]
        );
    }

    #[test]
    fn columns_that_do_not_fit_go_on_below_with_their_key() {
        assert_eq!(
            drawn("lr", &["who|one|two|three", "ann|1|2|3"], 15),
            [
                " who  one  two",
                " ann    1    2",
                "",
                " who  three",
                " ann      3"
            ]
        );
    }
}
