//! What one file holds around the first difference: its place, and a bounded window of bytes.

use std::io::{self, Read};

use judge_base::text::byte_order_mark;
use memchr::{memchr_iter, memrchr};

use super::is_space;

/// How many bytes are kept on each side of the difference.
const REACH: u64 = 32 * 1024;

#[derive(Default)]
pub struct Scene {
    window: Vec<u8>,
    /// Where the difference is in the window: on a character's first byte, once aligned.
    at: usize,
    /// Whether the file has more before the window, and after it.
    pub cut_before: bool,
    pub cut_after: bool,
    /// From 1.
    pub line: u64,
    /// From 1, in characters.
    pub column: u64,
    pub total_lines: u64,
    /// The very byte that differs, unless the file ends there.
    pub byte: Option<u8>,
    pub byte_order_mark: Option<&'static str>,
}

impl Scene {
    pub fn read(mut source: impl Read, offset: u64) -> io::Result<Scene> {
        let mut scene = Scene {
            line: 1,
            column: 1,
            cut_before: offset > REACH,
            ..Scene::default()
        };
        let (mut chunk, mut start, mut line_is_open) = (Vec::new(), 0, false);
        while source.by_ref().take(4 * REACH).read_to_end(&mut chunk)? > 0 {
            if start == 0 {
                scene.byte_order_mark = byte_order_mark(&chunk);
            }
            let index = |offset: u64| offset.saturating_sub(start).min(chunk.len() as u64) as usize;
            let [from, at, to] = [offset.saturating_sub(REACH), offset, offset + REACH].map(index);
            scene.pass(&chunk[..at]);
            scene.window.extend(&chunk[from..to]);
            scene.at += at - from;
            scene.cut_after = to < chunk.len();
            scene.total_lines += newlines(&chunk[at..]);
            line_is_open = !chunk.ends_with(b"\n");
            start += chunk.len() as u64;
            chunk.clear();
        }
        scene.total_lines += scene.line - 1 + u64::from(line_is_open);
        scene.byte = scene.after().first().copied();
        Ok(scene)
    }

    /// Moves the line and column past bytes that precede the difference.
    fn pass(&mut self, mut bytes: &[u8]) {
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

    pub fn before(&self) -> &[u8] {
        &self.window[..self.at]
    }

    pub fn after(&self) -> &[u8] {
        &self.window[self.at..]
    }

    /// Where the last token before the difference ends in the window.
    pub fn last_token_end(&self) -> usize {
        let last = self.before().iter().rposition(|&byte| !is_space(byte));
        last.map_or(0, |at| at + 1)
    }

    /// Moves the difference back in the window. The column is then no longer true.
    pub fn move_back_to(&mut self, at: usize) {
        self.line -= newlines(&self.window[at..self.at]);
        self.at = at;
    }

    /// At the end of the file, moves the difference past a last line that lacks its newline.
    pub fn close_last_line(&mut self) {
        if self.byte.is_none() && self.window.last().is_some_and(|&last| last != b'\n') {
            self.window.push(b'\n');
            self.at += 1;
            self.line += 1;
            self.column = 1;
        }
    }

    /// The window, and where the difference is in it.
    pub fn window(&self) -> (&[u8], usize) {
        (&self.window, self.at)
    }
}

/// Two characters can differ in a later byte only; both are then shown whole.
pub fn align_to_character(output: &mut Scene, answer: &mut Scene) {
    let back = [&output, &answer].map(|scene| scene.at - character_start(&scene.window, scene.at));
    let back = back[0].max(back[1]);
    for scene in [output, answer] {
        if back > 0 && back <= scene.at {
            scene.at -= back;
            scene.column -= 1;
        }
    }
}

/// The start of the valid character that holds `bytes[at]`, or else `at`.
pub fn character_start(bytes: &[u8], at: usize) -> usize {
    let reaches = |&start: &usize| {
        let first = bytes[start..bytes.len().min(start + 4)]
            .utf8_chunks()
            .next();
        let character = first.and_then(|chunk| chunk.valid().chars().next());
        character.is_some_and(|character| start + character.len_utf8() > at)
    };
    (at.saturating_sub(3)..at).find(reaches).unwrap_or(at)
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

fn newlines(bytes: &[u8]) -> u64 {
    memchr_iter(b'\n', bytes).count() as u64
}
