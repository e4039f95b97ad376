//! Cuts the first lines from an input or from standard error, ready to show.

use serde::{Deserialize, Serialize};

use super::visible_start;

/// The spaces that are shown for a tab.
const TAB: &[u8] = b"    ";

/// The most bytes of a small text.
pub const SMALL_BYTES: usize = 4 << 10;
/// The most lines of a small text.
const SMALL_LINES: usize = 50;
/// The most lines of a text that a report keeps whole. A page can scroll, so this is more than a
/// terminal shows.
const REPORT_LINES: usize = 250;
/// The number of lines that are shown of a larger text.
const FIRST_LINES: usize = 6;
/// The number of columns to which those lines are cut.
const WIDTH: usize = 76;

/// Returns whether a text is so small that it is never cut when it is shown.
pub fn is_small(text: &[u8]) -> bool {
    text.len() <= SMALL_BYTES && text.split_inclusive(|&byte| byte == b'\n').count() <= SMALL_LINES
}

/// The first lines of some text, escaped and cut to a width.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Excerpt {
    /// The lines to show, without their line ends.
    pub lines: Vec<String>,
    /// The number of bytes that follow the last line shown.
    pub omitted_bytes: u64,
}

impl Excerpt {
    /// Takes up to `max_lines` lines of up to `max_width` columns from `start`, which holds the
    /// first bytes of a text that is `total_bytes` long.
    pub fn new(start: &[u8], total_bytes: u64, max_lines: usize, max_width: usize) -> Excerpt {
        let mut lines = Vec::new();
        let mut omitted_bytes = total_bytes;
        for line in start.split_inclusive(|&byte| byte == b'\n').take(max_lines) {
            omitted_bytes = omitted_bytes.saturating_sub(line.len() as u64);
            let text = match line.strip_suffix(b"\n") {
                Some(text) => text.to_vec(),
                None if omitted_bytes == 0 => line.to_vec(),
                None => [without_split_character(line), "…".as_bytes()].concat(),
            };
            let between_tabs: Vec<&[u8]> = text.split(|&byte| byte == b'\t').collect();
            lines.push(visible_start(&between_tabs.join(TAB), max_width));
        }
        Excerpt {
            lines,
            omitted_bytes,
        }
    }

    /// Takes a small text whole, and of a larger one the first lines, cut to fit a terminal.
    /// `start` must hold its first [`SMALL_BYTES`].
    pub fn for_screen(start: &[u8], total_bytes: u64) -> Excerpt {
        if start.len() as u64 == total_bytes && is_small(start) {
            Self::new(start, total_bytes, usize::MAX, usize::MAX)
        } else {
            Self::new(start, total_bytes, FIRST_LINES, WIDTH)
        }
    }

    /// Does as [`Self::for_screen`], but also takes a text whole that has few bytes in many lines.
    pub fn for_report(start: &[u8], total_bytes: u64) -> Excerpt {
        if total_bytes <= SMALL_BYTES as u64 {
            let whole = Self::new(start, total_bytes, REPORT_LINES, usize::MAX);
            if whole.omitted_bytes == 0 {
                return whole;
            }
        }
        Self::for_screen(start, total_bytes)
    }

    /// Returns what a terminal shows of an excerpt that [`Self::for_report`] took.
    pub fn on_screen(&self) -> Excerpt {
        if self.lines.len() <= SMALL_LINES {
            return self.clone();
        }
        let (first, rest) = self.lines.split_at(FIRST_LINES);
        let cut = |line: &String| visible_start(line.as_bytes(), WIDTH);
        let rest_bytes: usize = rest.iter().map(|line| line.len() + 1).sum();
        Excerpt {
            lines: first.iter().map(cut).collect(),
            omitted_bytes: self.omitted_bytes.saturating_add(rest_bytes as u64),
        }
    }

    /// Returns whether the whole text was empty.
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty() && self.omitted_bytes == 0
    }
}

/// Drops a partial character from the end. Our cut split that character, so it must not be shown as
/// invalid UTF-8.
fn without_split_character(bytes: &[u8]) -> &[u8] {
    let split = bytes.utf8_chunks().last();
    &bytes[..bytes.len() - split.map_or(0, |chunk| chunk.invalid().len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_the_first_lines_and_counts_the_rest() {
        let excerpt = Excerpt::new(b"a\tb\n0123456789\n\x1b\nrest\n", 100, 3, 8);
        assert_eq!(excerpt.lines, ["a    b", "0123456…", r"\x1b"]);
        assert_eq!(excerpt.omitted_bytes, 83);
    }

    #[test]
    fn marks_a_line_that_goes_on_past_the_start() {
        assert_eq!(Excerpt::new(&"a語".as_bytes()[..3], 4, 3, 8).lines, ["a…"]);
        assert_eq!(Excerpt::new(b"ab", 2, 3, 8).lines, ["ab"]);
    }

    #[test]
    fn a_report_keeps_more_lines_than_a_terminal_shows() {
        for (lines, kept) in [(50, 50), (51, 51), (250, 250), (251, 6), (3000, 6)] {
            let text = "7\n".repeat(lines);
            let (text, size) = (text.as_bytes(), text.len() as u64);
            let excerpt = Excerpt::for_report(text, size);
            assert_eq!(excerpt.lines.len(), kept);
            assert_eq!(excerpt.on_screen(), Excerpt::for_screen(text, size));
        }
    }

    #[test]
    fn only_nothing_is_empty() {
        assert!(Excerpt::new(b"", 0, 3, 8).is_empty());
        assert!(!Excerpt::new(b"\n", 1, 3, 8).is_empty());
    }
}
