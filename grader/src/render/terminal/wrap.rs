//! Breaks long lines between words, because a terminal would break them in the middle of one.

use textwrap::core::{Word, display_width};
use textwrap::{Options, WordSeparator, WordSplitter};

/// A line with this indent holds data or a command. It is left whole, so that it can be copied.
const VERBATIM_INDENT: usize = 4;

/// What ends each part of a summary line.
const PART_END: &str = "· ";

/// Fits each line of a text into this many columns. A word that is longer than a line stays whole.
pub fn wrap(text: &str, columns: usize) -> String {
    let lines: Vec<String> = text
        .split('\n')
        .map(|line| wrap_line(line, columns))
        .collect();
    lines.join("\n")
}

fn wrap_line(line: &str, columns: usize) -> String {
    let indent = line.len() - line.trim_start_matches(' ').len();
    if indent >= VERBATIM_INDENT || display_width(line) <= columns {
        return line.to_owned();
    }
    let later_indent = " ".repeat(indent + 2);
    let fits = |part: &str| later_indent.len() + display_width(part) <= columns;
    let separator = if line.split_inclusive(PART_END).all(fits) {
        WordSeparator::Custom(|line| Box::new(line.split_inclusive(PART_END).map(Word::from)))
    } else {
        WordSeparator::AsciiSpace
    };
    let options = options(columns)
        .word_separator(separator)
        .subsequent_indent(&later_indent);
    textwrap::fill(line, options)
}

/// Breaks a text between its words into lines of this many columns.
pub fn wrap_words(text: &str, columns: usize) -> Vec<String> {
    let lines = textwrap::wrap(text, options(columns));
    lines.into_iter().map(String::from).collect()
}

fn options<'a>(columns: usize) -> Options<'a> {
    Options::new(columns)
        .word_separator(WordSeparator::AsciiSpace)
        .word_splitter(WordSplitter::NoHyphenation)
        .break_words(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_is_not_split_and_colours_take_no_room() {
        let line = "\x1b[1mhelp:\x1b[0m give the flag --allow-read DIR";
        assert_eq!(
            wrap(line, 28),
            "\x1b[1mhelp:\x1b[0m give the flag\n  --allow-read DIR"
        );
        assert_eq!(wrap(line, 36), line);
    }

    #[test]
    fn a_summary_breaks_between_its_parts() {
        assert_eq!(
            wrap("AC accepted · at most 1 ms / 2 s", 24),
            "AC accepted ·\n  at most 1 ms / 2 s"
        );
    }

    #[test]
    fn a_command_to_copy_stays_on_one_line() {
        let text = "  to repeat\n    judge run tests sol.cpp --case 1";
        assert_eq!(wrap(text, 20), text);
    }
}
