//! Draws a few lines around the first difference. It never decides a verdict.

use std::io;
use std::ops::Range;
use std::time::{Duration, Instant};

use judge_base::text::{visible_end, visible_start};
use memchr::memrchr;
use similar::{Algorithm, capture_diff_slices_deadline};
use unicode_width::UnicodeWidthStr;

use super::scan::{Difference, first_difference};
use super::scene::{Scene, character_start};
use super::stream::Sizes;
use super::{DiffLine, Mode, Rule, Side, is_space, leading_token, trailing_token};

const CONTEXT_LINES: usize = 2;
/// Of one side, in one change.
const CHANGED_LINES: usize = 3;
/// Not counting the last row, which states what is omitted.
const MAX_ROWS: usize = 11;
/// How many lines of each side are matched up.
const WINDOW_LINES: usize = 24;
const DEADLINE: Duration = Duration::from_millis(100);
const WIDTH: usize = 100;
/// The columns that a cut line keeps from its difference on.
const WIDTH_AFTER: usize = 40;

struct Line<'a> {
    number: u64,
    /// With its newline.
    bytes: &'a [u8],
    /// Whether the line has both its ends in the scene.
    whole: bool,
    /// Where the first difference is, on the line that holds it.
    difference: Option<usize>,
}

/// The lines of one side, from the one that holds the first difference.
struct Lines<'a> {
    near: Vec<Line<'a>>,
    /// How many more the file has.
    far: u64,
}

/// Ranges of the answer's and the output's lines that all match, or that all differ.
struct Run {
    equal: bool,
    answer: Range<usize>,
    output: Range<usize>,
}

pub fn draw(rule: Rule, mut output: Scene, mut answer: Scene) -> io::Result<Vec<DiffLine>> {
    align_lines(rule, &mut output, &mut answer)?;
    let mut rows = context(&output);
    let (output, answer) = (Lines::of(&output, rule.mode), Lines::of(&answer, rule.mode));
    let (mut answer_shown, mut output_shown) = (0, 0);
    for run in runs(rule, &output, &answer)? {
        let limit = if run.equal {
            CONTEXT_LINES
        } else {
            CHANGED_LINES
        };
        let expected = &answer.near[run.answer.clone()][..run.answer.len().min(limit)];
        let got = &output.near[run.output.clone()][..run.output.len().min(limit)];
        let drawn = if run.equal {
            got.iter().map(|line| line.row(Side::Both, 0)).collect()
        } else {
            change(rule, got, expected)?
        };
        if rows.len() + drawn.len() > MAX_ROWS {
            break;
        }
        rows.extend(drawn);
        answer_shown += expected.len();
        output_shown += got.len();
        // Past the end of a window, lines would be drawn as missing that are only out of sight.
        let out_of_sight = answer.ends_at(answer_shown) || output.ends_at(output_shown);
        if run.answer.len().max(run.output.len()) > limit || out_of_sight {
            break;
        }
    }
    rows.extend(omission(
        output.after(output_shown),
        answer.after(answer_shown),
    ));
    Ok(rows)
}

/// The scan skips white space before it stops, which can leave the sides on lines that do not
/// belong together.
fn align_lines(rule: Rule, output: &mut Scene, answer: &mut Scene) -> io::Result<()> {
    let [mut got, mut expected] = [&*output, &*answer].map(|scene| {
        let accepted = &scene.before()[..scene.last_token_end()];
        &accepted[line_start(accepted)..]
    });
    let [output_mid_line, answer_mid_line] =
        [&*output, &*answer].map(|scene| scene.last_token_end() > line_start(scene.before()));
    let lines_start_alike =
        first_difference(rule, &mut got, &mut expected, Sizes::NORMAL)?.is_none();
    let (mid_line, next_line) = match (output_mid_line, answer_mid_line) {
        (true, false) => (output, answer),
        (false, true) => (answer, output),
        _ => return Ok(()),
    };
    if rule.mode != Mode::Exact && mid_line.byte.is_none() {
        mid_line.close_last_line();
    } else if rule.mode == Mode::Tokens && lines_start_alike {
        // One line is shorter than its counterpart.
        next_line.move_back_to(next_line.last_token_end());
    }
    Ok(())
}

/// The output's last whole lines before the difference, which the rule has accepted.
fn context(output: &Scene) -> Vec<DiffLine> {
    let before = output.before();
    let lines = before[..line_start(before)].split_inclusive(|&byte| byte == b'\n');
    let lines: Vec<&[u8]> = lines.skip(usize::from(output.cut_before)).collect();
    let shown = &lines[lines.len().saturating_sub(CONTEXT_LINES)..];
    let numbers = output.line - shown.len() as u64..;
    let row = |(number, &bytes)| Line::whole(number, bytes).row(Side::Both, 0);
    numbers.zip(shown).map(row).collect()
}

fn line_start(before: &[u8]) -> usize {
    memrchr(b'\n', before).map_or(0, |at| at + 1)
}

impl<'a> Lines<'a> {
    fn of(scene: &'a Scene, mode: Mode) -> Self {
        let (window, at) = scene.window();
        let start = line_start(scene.before());
        let mut rest = &window[start..];
        if mode == Mode::Lines && !scene.cut_after {
            // Empty lines at the end do not count.
            while let Some((_, earlier)) = rest.split_last()
                && let last = line_start(earlier)
                && last > 0
                && rest[last..].iter().all(|&byte| is_space(byte))
            {
                rest = &rest[..last];
            }
        }
        let mut lines = Lines {
            near: Vec::new(),
            far: (scene.total_lines + 1).saturating_sub(scene.line),
        };
        for (number, bytes) in (scene.line..).zip(rest.split_inclusive(|&byte| byte == b'\n')) {
            let mut line = Line::whole(number, bytes);
            line.whole = bytes.ends_with(b"\n") || !scene.cut_after;
            if number == scene.line {
                line.whole &= start > 0 || !scene.cut_before;
                line.difference = Some(at - start);
            } else if !line.whole || lines.near.len() == WINDOW_LINES {
                return lines;
            }
            lines.far -= 1;
            let blank = bytes.iter().all(|&byte| is_space(byte));
            if !(blank && mode == Mode::Tokens) {
                lines.near.push(line);
            }
        }
        if !scene.cut_after {
            lines.far = 0;
        }
        lines
    }

    /// How many lines follow the first `shown`.
    fn after(&self, shown: usize) -> u64 {
        (self.near.len() - shown) as u64 + self.far
    }

    fn ends_at(&self, shown: usize) -> bool {
        shown == self.near.len() && self.far > 0
    }
}

impl<'a> Line<'a> {
    fn whole(number: u64, bytes: &'a [u8]) -> Self {
        Line {
            number,
            bytes,
            whole: true,
            difference: None,
        }
    }

    fn difference_from(&self, answer: &Line, rule: Rule) -> io::Result<Option<Difference>> {
        first_difference(
            rule,
            &mut { self.bytes },
            &mut { answer.bytes },
            Sizes::NORMAL,
        )
    }

    fn text(&self) -> &'a [u8] {
        self.bytes.strip_suffix(b"\n").unwrap_or(self.bytes)
    }

    /// Unmarked, and cut so that the byte at `focus` shows.
    fn row(&self, side: Side, focus: usize) -> DiffLine {
        let text = self.text();
        let focus = character_start(text, focus.min(text.len()));
        DiffLine {
            side,
            number: self.number,
            text: cut_around(text, focus..focus).0,
            mark: None,
        }
    }

    /// Marks from `at` to the end of the token or white space there.
    fn marked_row(&self, side: Side, at: usize, mode: Mode) -> DiffLine {
        // A newline is drawn only where it is itself what differs.
        let text = match self.bytes.get(at) {
            Some(b'\n') if mode == Mode::Exact => self.bytes,
            _ => self.text(),
        };
        let spaces = text[at..]
            .iter()
            .take_while(|&&byte| is_space(byte))
            .count();
        let marked = if spaces > 0 && mode == Mode::Tokens {
            // The token stops short, and the white space after it is not at fault.
            at - trailing_token(&text[..at]).len().min(WIDTH_AFTER / 2)..at
        } else {
            at..at + spaces.max(leading_token(&text[at..]).len())
        };
        let (text, mark) = cut_around(text, character_start(text, marked.start)..marked.end);
        DiffLine {
            side,
            number: self.number,
            text,
            mark: Some(mark),
        }
    }
}

/// Returns the visible text and where `marked` is in it.
fn cut_around(bytes: &[u8], marked: Range<usize>) -> (String, (usize, usize)) {
    let (before, after) = bytes.split_at(marked.start);
    let reserved = visible_start(after, WIDTH_AFTER).width();
    let before = visible_end(before, WIDTH - reserved);
    let room = WIDTH.saturating_sub(before.width());
    let after = visible_start(after, room);
    let inside = visible_start(&bytes[marked], room);
    let length = if after.starts_with(&inside) {
        inside.len()
    } else {
        after.len()
    };
    let mark = (before.len(), before.len() + length);
    (before + &after, mark)
}

fn change(rule: Rule, got: &[Line], expected: &[Line]) -> io::Result<Vec<DiffLine>> {
    let mut differences = Vec::new();
    for (got, expected) in got.iter().zip(expected) {
        differences.push(got.difference_from(expected, rule)?);
    }
    let mut rows = Vec::new();
    for (side, lines) in [(Side::Answer, expected), (Side::Output, got)] {
        for (index, line) in lines.iter().enumerate() {
            let focus = match differences.get(index) {
                Some(Some(difference)) if side == Side::Answer => difference.answer,
                Some(Some(difference)) => difference.output,
                _ => 0,
            };
            rows.push(match line.difference {
                Some(at) => line.marked_row(side, at, rule.mode),
                None => line.row(side, focus as usize),
            });
        }
    }
    Ok(rows)
}

fn runs(rule: Rule, output: &Lines, answer: &Lines) -> io::Result<Vec<Run>> {
    let accepted = |got: usize, expected: usize| -> io::Result<bool> {
        let (got, expected) = (&output.near[got], &answer.near[expected]);
        let known_to_differ = got.difference.is_some() && expected.difference.is_some();
        let comparable = got.whole && expected.whole && !known_to_differ;
        Ok(comparable && got.difference_from(expected, rule)?.is_none())
    };
    let mut runs: Vec<Run> = Vec::new();
    let mut add = |equal, answer: Range<usize>, output: Range<usize>| match runs.last_mut() {
        Some(last) if last.equal == equal => {
            last.answer.end += answer.len();
            last.output.end += output.len();
        }
        _ => runs.push(Run {
            equal,
            answer,
            output,
        }),
    };
    if output.after(0) == answer.after(0) {
        // No line is missing, and a shortest edit would misalign lines that repeat, like YES and NO.
        for index in 0..output.near.len().min(answer.near.len()) {
            add(accepted(index, index)?, index..index + 1, index..index + 1);
        }
        return Ok(runs);
    }
    // Being within a tolerance is no equivalence, so `similar` gets keys: an output line takes the
    // bytes of the nearest answer line that accepts it.
    let expected: Vec<_> = answer.near.iter().map(|line| Some(line.bytes)).collect();
    let mut got = vec![None; output.near.len()];
    for (index, key) in got.iter_mut().enumerate() {
        let mut candidates: Vec<usize> = (0..expected.len()).collect();
        candidates.sort_by_key(|candidate| candidate.abs_diff(index));
        for candidate in candidates {
            if accepted(index, candidate)? {
                *key = expected[candidate];
                break;
            }
        }
    }
    if !got.is_empty() && got.first() == expected.first() {
        got[0] = None;
    }
    let deadline = Some(Instant::now() + DEADLINE);
    let (mut answer_at, mut output_at) = (0, 0);
    for operation in capture_diff_slices_deadline(Algorithm::Myers, &expected, &got, deadline) {
        let answer = answer_at..answer_at + operation.old_range().len();
        let output = output_at..output_at + operation.new_range().len();
        (answer_at, output_at) = (answer.end, output.end);
        add(operation.tag() == similar::DiffTag::Equal, answer, output);
    }
    Ok(runs)
}

fn omission(output: u64, answer: u64) -> Option<DiffLine> {
    let more = |count| {
        format!(
            "{} more line{}",
            grouped(count),
            if count == 1 { "" } else { "s" }
        )
    };
    let text = match (output, answer) {
        (0, 0) => return None,
        (_, 0) => format!("{} of output", more(output)),
        (0, _) => format!("{} of the answer", more(answer)),
        _ => format!(
            "{} of output, {} of the answer",
            more(output),
            grouped(answer)
        ),
    };
    Some(DiffLine {
        side: Side::Omitted,
        number: 0,
        text,
        mark: None,
    })
}

fn grouped(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}
