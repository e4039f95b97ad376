//! Breaks long lines between words, because a terminal would break them in the middle of one.

use textwrap::{Options, WordSplitter};

/// A line with this indent holds data or a command. It is left whole, so that it can be copied.
const VERBATIM_INDENT: usize = 4;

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
    if indent >= VERBATIM_INDENT || textwrap::core::display_width(line) <= columns {
        return line.to_owned();
    }
    let later_indent = " ".repeat(indent + 2);
    let options = Options::new(columns)
        .subsequent_indent(&later_indent)
        .word_splitter(WordSplitter::NoHyphenation)
        .break_words(false);
    textwrap::fill(line, options)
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
    fn a_command_to_copy_stays_on_one_line() {
        let text = "  to repeat\n    judge run tests sol.cpp --case 1";
        assert_eq!(wrap(text, 20), text);
    }
}
