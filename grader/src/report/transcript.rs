//! The bounded record of an interaction: its first lines and its last.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::text;

const FIRST_LINES: usize = 6;
const LAST_LINES: usize = 10;
const WIDTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    Solution,
    Interactor,
    /// The text says how many lines are left out.
    Omitted,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Utterance {
    pub speaker: Speaker,
    pub text: String,
}

#[derive(Default)]
pub struct Transcript {
    lines: VecDeque<(Speaker, Vec<u8>)>,
    omitted: usize,
    is_in_line: bool,
}

impl Transcript {
    pub fn record(&mut self, speaker: Speaker, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if !self.is_in_line || self.lines.back().is_none_or(|last| last.0 != speaker) {
                let is_full = self.lines.len() == FIRST_LINES + LAST_LINES;
                self.omitted += usize::from(is_full);
                let mut line =
                    is_full.then(|| self.lines.remove(FIRST_LINES)).flatten().map(|old| old.1).unwrap_or_default();
                line.clear();
                self.lines.push_back((speaker, line));
            }
            let text = piece.strip_suffix(b"\n");
            self.is_in_line = text.is_none();
            if let Some((_, line)) = self.lines.back_mut() {
                line.extend(text.unwrap_or(piece).iter().take((4 * WIDTH + 1) - line.len()));
            }
        }
    }

    pub fn lines(&self) -> Vec<Utterance> {
        let shown = |(speaker, line): &(Speaker, Vec<u8>)| Utterance {
            speaker: *speaker,
            text: text::visible_start(line, WIDTH),
        };
        let mut lines: Vec<Utterance> = self.lines.iter().map(shown).collect();
        if self.omitted > 0 {
            lines.insert(
                FIRST_LINES,
                Utterance { speaker: Speaker::Omitted, text: text::count(self.omitted, "more line") },
            );
        }
        lines
    }
}
