//! Reads what one file holds around the first difference: its line and column, and a bounded window
//! of bytes.

use std::io::{self, Read};

use judge_base::text::{byte_order_mark, is_small};
use memchr::{memchr_iter, memrchr};

use super::token::is_space;

/// How many bytes are kept on each side of the difference.
const REACH: u64 = 32 * 1024;

/// The surroundings of the first difference in one file.
#[derive(Default)]
pub struct Context {
    /// The bytes of the file within `REACH` of the difference.
    window: Vec<u8>,
    /// The index of the difference in the window. After [`align_to_character`], it is the first
    /// byte of a character.
    at: usize,
    /// Whether the file has more bytes before the window.
    pub cut_before: bool,
    /// Whether the file has more bytes after the window.
    pub cut_after: bool,
    /// The line of the difference, counted from 1.
    pub line: u64,
    /// The column of the difference in characters, counted from 1.
    pub column: u64,
    /// The number of lines in the whole file.
    pub total_lines: u64,
    /// The byte that differs, or `None` if the file ends there.
    pub byte: Option<u8>,
    /// The name of the encoding whose byte-order mark the file starts with, if any.
    pub byte_order_mark: Option<&'static str>,
}

impl Context {
    /// Reads a whole file in constant memory, and keeps what lies around `offset`.
    pub fn read(mut source: impl Read, offset: u64) -> io::Result<Context> {
        let mut context = Context {
            line: 1,
            column: 1,
            cut_before: offset > REACH,
            ..Context::default()
        };
        let mut chunk = Vec::new();
        let mut start = 0;
        let mut line_is_open = false;
        while source.by_ref().take(4 * REACH).read_to_end(&mut chunk)? > 0 {
            if start == 0 {
                context.byte_order_mark = byte_order_mark(&chunk);
            }
            // This converts an offset in the file to the nearest index in the chunk.
            let index = |offset: u64| offset.saturating_sub(start).min(chunk.len() as u64) as usize;
            let [from, at, to] = [offset.saturating_sub(REACH), offset, offset + REACH].map(index);
            context.count_past(&chunk[..at]);
            context.window.extend(&chunk[from..to]);
            context.at += at - from;
            context.cut_after = to < chunk.len();
            context.total_lines += newlines(&chunk[at..]);
            line_is_open = !chunk.ends_with(b"\n");
            start += chunk.len() as u64;
            chunk.clear();
        }
        context.total_lines += context.line - 1;
        if line_is_open {
            context.total_lines += 1;
        }
        context.byte = context.after().first().copied();
        Ok(context)
    }

    /// Moves the line and column past bytes that come before the difference.
    fn count_past(&mut self, mut bytes: &[u8]) {
        if let Some(last) = memrchr(b'\n', bytes) {
            self.line += newlines(bytes);
            self.column = 1;
            bytes = &bytes[last + 1..];
        }
        self.column += if bytes.is_ascii() {
            bytes.len() as u64
        } else {
            bytes.iter().filter(|&&byte| !is_continuation(byte)).count() as u64
        };
    }

    /// Returns whether the file is so small that it is shown whole.
    pub fn is_small(&self) -> bool {
        !self.cut_before && !self.cut_after && is_small(&self.window)
    }

    /// Returns the part of the window before the difference.
    pub fn before(&self) -> &[u8] {
        &self.window[..self.at]
    }

    /// Returns the part of the window from the difference on.
    pub fn after(&self) -> &[u8] {
        &self.window[self.at..]
    }

    /// Returns the index in the window at which the last token before the difference ends.
    pub fn last_token_end(&self) -> usize {
        let last = self.before().iter().rposition(|&byte| !is_space(byte));
        last.map_or(0, |at| at + 1)
    }

    /// Moves the difference back to an earlier index of the window. The column is not updated.
    pub fn move_back_to(&mut self, at: usize) {
        self.line -= newlines(&self.window[at..self.at]);
        self.at = at;
    }

    /// Adds a newline and moves the difference past it, if the difference is at the end of a file
    /// whose last line has none.
    pub fn close_last_line(&mut self) {
        if self.byte.is_none() && self.window.last().is_some_and(|&last| last != b'\n') {
            self.window.push(b'\n');
            self.at += 1;
            self.line += 1;
            self.column = 1;
        }
    }

    /// Returns the window, and the index of the difference in it.
    pub fn window(&self) -> (&[u8], usize) {
        (&self.window, self.at)
    }
}

/// Moves both differences back to the start of their character. Two characters can differ only in a
/// later byte, and both must then be shown whole.
pub fn align_to_character(output: &mut Context, answer: &mut Context) {
    let into_character =
        |context: &Context| context.at - character_start(&context.window, context.at);
    let back = into_character(output).max(into_character(answer));
    for context in [output, answer] {
        if back > 0 && back <= context.at {
            context.at -= back;
            context.column -= 1;
        }
    }
}

/// Returns the index at which the character that holds `bytes[at]` starts. If that is no valid
/// character, it returns `at`.
pub fn character_start(bytes: &[u8], at: usize) -> usize {
    let covers_at = |&start: &usize| {
        let first = bytes[start..bytes.len().min(start + 4)]
            .utf8_chunks()
            .next();
        let character = first.and_then(|chunk| chunk.valid().chars().next());
        character.is_some_and(|character| start + character.len_utf8() > at)
    };
    (at.saturating_sub(3)..at).find(covers_at).unwrap_or(at)
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

fn newlines(bytes: &[u8]) -> u64 {
    memchr_iter(b'\n', bytes).count() as u64
}
