//! The bounded record of an interaction: its first lines and its last.

use std::collections::VecDeque;

use judge_base::text;
use serde::{Deserialize, Serialize};

const FIRST_LINES: usize = 6;
const LAST_LINES: usize = 10;
/// Enough for a final answer, but not to push out the lines that decided.
const LINES_AFTER_CLOSE: usize = 3;
const WIDTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    Solution,
    Interactor,
    /// The text says what is left out.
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
    /// The lines that were begun since the interactor closed its output.
    after_close: Option<usize>,
}

impl Transcript {
    pub fn note_interactors_close(&mut self) {
        self.after_close.get_or_insert(0);
    }

    pub fn record(&mut self, speaker: Speaker, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let is_new_line =
                !self.is_in_line || self.lines.back().is_none_or(|last| last.0 != speaker);
            self.after_close = self
                .after_close
                .map(|lines| lines + usize::from(is_new_line));
            if self.after_close > Some(LINES_AFTER_CLOSE) {
                return;
            }
            if is_new_line {
                let is_full = self.lines.len() == FIRST_LINES + LAST_LINES;
                self.omitted += usize::from(is_full);
                let mut line = is_full
                    .then(|| self.lines.remove(FIRST_LINES))
                    .flatten()
                    .map(|old| old.1)
                    .unwrap_or_default();
                line.clear();
                self.lines.push_back((speaker, line));
            }
            let text = piece.strip_suffix(b"\n");
            self.is_in_line = text.is_none();
            if let Some((_, line)) = self.lines.back_mut() {
                line.extend(
                    text.unwrap_or(piece)
                        .iter()
                        .take((4 * WIDTH + 1) - line.len()),
                );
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
                Utterance {
                    speaker: Speaker::Omitted,
                    text: text::count(self.omitted, "more line"),
                },
            );
        }
        let is_cut = self.after_close > Some(LINES_AFTER_CLOSE);
        lines.extend(is_cut.then(|| Utterance {
            speaker: Speaker::Omitted,
            text: "more from the solution".into(),
        }));
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn talking_on_after_the_interactor_has_closed_keeps_its_last_words() {
        let mut transcript = Transcript::default();
        transcript.record(Speaker::Interactor, &b"reply\n".repeat(30));
        transcript.record(Speaker::Interactor, b"last\n");
        transcript.note_interactors_close();
        transcript.record(Speaker::Solution, &b"query\n".repeat(99));
        let texts: Vec<String> = transcript
            .lines()
            .into_iter()
            .map(|line| line.text)
            .collect();
        assert_eq!(
            texts[texts.len() - 5..],
            ["last", "query", "query", "query", "more from the solution"]
        );
    }
}
