//! Shows any bytes as one line that is safe in a terminal, XML and JSON.

use unicode_width::UnicodeWidthStr;

/// The most bytes that one column of text can stand for.
const MAX_BYTES_PER_COLUMN: usize = 4;

/// Returns bytes as text in which invalid UTF-8, control characters and invisible characters are
/// escaped.
pub fn visible(bytes: &[u8]) -> String {
    glyphs(bytes).collect()
}

/// Returns the text of a value, escaped as by [`visible`].
pub fn plain(text: impl std::fmt::Display) -> String {
    visible(text.to_string().as_bytes())
}

/// Returns the lines of a tool's message, each escaped as by [`visible`]. Tabs become spaces,
/// because tools indent with them.
pub fn plain_lines(message: &str) -> impl Iterator<Item = String> {
    message
        .lines()
        .map(|line| plain(line.replace('\t', "    ")))
}

/// Returns as much of the escaped start of `bytes` as fits in `width` columns, with `…` for the
/// rest.
pub fn visible_start(bytes: &[u8], width: usize) -> String {
    let enough = bytes.len().min(bytes_for(width));
    fit(glyphs(&bytes[..enough]), width).concat()
}

/// Returns as much of the escaped end of `bytes` as fits in `width` columns, with `…` for the rest.
pub fn visible_end(bytes: &[u8], width: usize) -> String {
    let skipped = bytes.len().saturating_sub(bytes_for(width));
    let all: Vec<String> = glyphs(&bytes[skipped..]).collect();
    let fitting = fit(all.into_iter().rev(), width);
    fitting.into_iter().rev().collect()
}

/// Returns a number of bytes that more than fills `width` columns. A character that is split at
/// this length is therefore never shown.
fn bytes_for(width: usize) -> usize {
    width.saturating_add(2).saturating_mul(MAX_BYTES_PER_COLUMN)
}

/// Keeps the glyphs that fit in `width` columns. If some do not fit, the last one kept is `…`.
fn fit(glyphs: impl Iterator<Item = String>, width: usize) -> Vec<String> {
    // A combining mark counts as a column, because otherwise any number of them would fit.
    let columns = |glyph: &str| glyph.width().max(1);
    let mut kept = Vec::new();
    let mut used = 0;
    for glyph in glyphs {
        used += columns(&glyph);
        kept.push(glyph);
        if used > width {
            while used >= width
                && let Some(dropped) = kept.pop()
            {
                used -= columns(&dropped);
            }
            kept.push("…".into());
            break;
        }
    }
    kept
}

/// Returns the text that is shown for each character or invalid byte.
fn glyphs(bytes: &[u8]) -> impl Iterator<Item = String> {
    bytes.utf8_chunks().flat_map(|chunk| {
        let invalid = chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}"));
        chunk.valid().chars().map(glyph).chain(invalid)
    })
}

fn glyph(character: char) -> String {
    match character {
        '\0' | '\t' | '\n' | '\r' => character.escape_debug().to_string(),
        ' ' => " ".into(),
        _ if character.is_ascii_control() => format!("\\x{:02x}", u32::from(character)),
        _ if is_hidden(character) => character.escape_unicode().to_string(),
        _ => character.into(),
    }
}

/// Returns whether a character draws nothing, looks like a plain space, reorders its neighbours or
/// is not allowed in XML.
fn is_hidden(character: char) -> bool {
    character.is_control()
        || character.is_whitespace()
        || matches!(character,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}'
            | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}'
            | '\u{fff9}'..='\u{fffb}' | '\u{fffe}' | '\u{ffff}' | '\u{e0000}'..='\u{e007f}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_what_cannot_be_seen() {
        assert_eq!(
            visible(b"a\n\t\r\0\x1b[1m\x7f\xff"),
            r"a\n\t\r\0\x1b[1m\x7f\xff"
        );
        assert_eq!(
            visible("\u{9b}\u{a0}\u{200b}\u{2028}\u{202e}\u{2066}\u{feff}\u{ffff}".as_bytes()),
            r"\u{9b}\u{a0}\u{200b}\u{2028}\u{202e}\u{2066}\u{feff}\u{ffff}"
        );
        assert_eq!(visible("é 語 😀 \"<&>".as_bytes()), "é 語 😀 \"<&>");
    }

    #[test]
    fn a_message_keeps_its_lines_and_indentation() {
        assert_eq!(
            Vec::from_iter(plain_lines("call:\n\tgit \x1b")),
            ["call:", r"    git \x1b"]
        );
    }

    #[test]
    fn cuts_by_columns_between_characters() {
        assert_eq!(visible_start(b"abcde", 5), "abcde");
        assert_eq!(visible_start(b"abcdef", 5), "abcd…");
        assert_eq!(visible_start(b"ab\x1bc", 5), "ab…");
        assert_eq!(visible_end(b"abcdef", 5), "…cdef");
        assert_eq!(visible_start("語".repeat(99).as_bytes(), 6), "語語…");
        assert_eq!(visible_end("語".repeat(99).as_bytes(), 6), "…語語");
        assert_eq!(
            visible_start("\u{301}".repeat(99).as_bytes(), 2),
            "\u{301}…"
        );
    }
}
