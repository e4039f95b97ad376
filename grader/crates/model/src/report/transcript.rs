//! Records the first and the last lines of an interaction, in bounded memory.

use std::collections::VecDeque;

use judge_base::text;
use serde::{Deserialize, Serialize};

/// The number of lines that are kept from the start of an interaction.
const FIRST_LINES: usize = 6;
/// The number of lines that are kept from its end.
const LAST_LINES: usize = 10;
/// The most lines that are recorded after the interactor has closed its output. That is enough for
/// a final answer, but too few to push out the lines that decided the verdict.
const MAX_LINES_AFTER_CLOSE: usize = 3;
/// The number of columns to which a line is cut.
const WIDTH: usize = 100;
/// The most bytes that are kept of a line. A character has at most 4, so this overfills `WIDTH`.
const MAX_LINE_BYTES: usize = 4 * WIDTH + 1;

/// Who wrote a line of a transcript.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    /// The solution sent the line to the interactor.
    Solution,
    /// The interactor sent the line to the solution.
    Interactor,
    /// Nobody sent the line. Its text says what is left out.
    Omitted,
}

/// One line of a transcript, ready to show.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TranscriptLine {
    /// Who wrote the line.
    pub speaker: Speaker,
    /// The line, escaped and cut to a fixed width.
    pub text: String,
}

/// The record of an interaction that is in progress.
#[derive(Default)]
pub struct Transcript {
    lines: VecDeque<(Speaker, Vec<u8>)>,
    /// The number of lines that were dropped between the first and the last ones.
    omitted: usize,
    /// Whether the newest line still lacks its newline.
    is_in_line: bool,
    /// The number of lines that were begun since the interactor closed its output, once it has.
    after_close: Option<usize>,
}

impl Transcript {
    /// Returns the transcript of a failure that did not happen again when it was to be recorded.
    pub fn unrepeatable() -> Self {
        let remark =
            "no transcript: the case ended otherwise when it ran again; --cold records each run";
        Self {
            lines: [(Speaker::Omitted, remark.into())].into(),
            ..Self::default()
        }
    }

    /// Notes that the interactor has closed its output. Only a few more lines are recorded after
    /// that.
    pub fn note_interactors_close(&mut self) {
        self.after_close.get_or_insert(0);
    }

    /// Records bytes that one side has sent. They need not be whole lines.
    pub fn record(&mut self, speaker: Speaker, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let is_new_line =
                !self.is_in_line || self.lines.back().is_none_or(|last| last.0 != speaker);
            if is_new_line && let Some(count) = &mut self.after_close {
                *count += 1;
            }
            if self.is_cut_short() {
                return;
            }
            if is_new_line {
                self.start_line(speaker);
            }
            let text = piece.strip_suffix(b"\n");
            self.is_in_line = text.is_none();
            if let Some((_, line)) = self.lines.back_mut() {
                let room = MAX_LINE_BYTES - line.len();
                line.extend(text.unwrap_or(piece).iter().take(room));
            }
        }
    }

    /// Adds an empty line. If the transcript is full, the oldest of its last lines makes room, and
    /// its buffer is used again.
    fn start_line(&mut self, speaker: Speaker) {
        let mut line = Vec::new();
        if self.lines.len() == FIRST_LINES + LAST_LINES
            && let Some((_, oldest)) = self.lines.remove(FIRST_LINES)
        {
            self.omitted += 1;
            line = oldest;
            line.clear();
        }
        self.lines.push_back((speaker, line));
    }

    /// Returns whether recording has stopped, because the solution went on talking for too long
    /// after the interactor closed its output.
    fn is_cut_short(&self) -> bool {
        self.after_close
            .is_some_and(|count| count > MAX_LINES_AFTER_CLOSE)
    }

    /// Returns the recorded lines, with a remark at each place where some are left out.
    pub fn lines(&self) -> Vec<TranscriptLine> {
        let shown = |(speaker, line): &(Speaker, Vec<u8>)| TranscriptLine {
            speaker: *speaker,
            text: text::visible_start(line, WIDTH),
        };
        let mut lines: Vec<TranscriptLine> = self.lines.iter().map(shown).collect();
        if self.omitted > 0 {
            lines.insert(
                FIRST_LINES,
                TranscriptLine {
                    speaker: Speaker::Omitted,
                    text: text::count(self.omitted, "more line"),
                },
            );
        }
        if self.is_cut_short() {
            lines.push(TranscriptLine {
                speaker: Speaker::Omitted,
                text: "more from the solution".into(),
            });
        }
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
