//! Draws two small files whole, and of larger ones a few lines around the first difference. Nothing
//! here decides a verdict.

use std::io;
use std::ops::Range;
use std::time::{Duration, Instant};

use judge_base::text::{visible_end, visible_start};
use memchr::memrchr;
use similar::{Algorithm, capture_diff_slices_deadline};
use unicode_width::UnicodeWidthStr;

use super::context::{Context, character_start};
use super::scan::{Difference, first_difference};
use super::stream::Sizes;
use super::token::{is_space, leading_token, trailing_token};
use super::{DiffLine, Mode, Rule, Side};

/// How much of two files a diff shows.
#[derive(Clone, Copy)]
struct Extent {
    /// The number of matching lines that are shown next to a change.
    context_lines: usize,
    /// The most lines that one change shows of each side.
    changed_lines: usize,
    /// The most rows, not counting the last one, which says what is omitted.
    rows: usize,
    /// The number of lines of each side that are matched with each other.
    window_lines: usize,
    /// The number of columns to which a row is cut.
    width: usize,
}

impl Extent {
    /// Two small files are shown whole.
    const WHOLE: Self = Self {
        context_lines: usize::MAX,
        changed_lines: usize::MAX,
        rows: usize::MAX,
        window_lines: usize::MAX,
        width: usize::MAX,
    };
    /// Of larger ones, a diff shows what fits a terminal of 80 columns beside the line numbers.
    const PART: Self = Self {
        context_lines: 2,
        changed_lines: 3,
        rows: 11,
        window_lines: 24,
        width: 66,
    };
}

/// The time after which the matching of lines settles for a rough result.
const DEADLINE: Duration = Duration::from_millis(100);
/// The number of columns that a cut row keeps from its difference on.
const WIDTH_AFTER: usize = 30;

/// One line of the output or of the answer.
struct Line<'a> {
    /// The line number, counted from 1.
    number: u64,
    /// The bytes of the line, with its newline.
    bytes: &'a [u8],
    /// Whether both ends of the line are inside the window that was read.
    is_complete: bool,
    /// The index of the first difference, if this line holds it.
    difference: Option<usize>,
    /// The number of columns to which its row is cut.
    width: usize,
}

/// The lines of one side, starting with the one that holds the first difference.
struct Lines<'a> {
    /// The lines that are available to draw.
    loaded: Vec<Line<'a>>,
    /// The number of lines that the file has after those.
    unread: u64,
}

/// A range of the answer's lines and a range of the output's, which all match or all differ.
struct Hunk {
    equal: bool,
    answer: Range<usize>,
    output: Range<usize>,
}

/// Returns the rows of the diff: some matching lines, the first changes, and a count of what is
/// left out.
pub fn draw(rule: Rule, mut output: Context, mut answer: Context) -> io::Result<Vec<DiffLine>> {
    let extent = if output.is_small() && answer.is_small() {
        Extent::WHOLE
    } else {
        Extent::PART
    };
    align_lines(rule, &mut output, &mut answer)?;
    let mut rows = leading_rows(&output, extent);
    let output = Lines::of(&output, rule.mode, extent);
    let answer = Lines::of(&answer, rule.mode, extent);
    let mut answer_shown = 0;
    let mut output_shown = 0;
    for hunk in hunks(rule, &output, &answer)? {
        let limit = if hunk.equal {
            extent.context_lines
        } else {
            extent.changed_lines
        };
        let expected = &answer.loaded[hunk.answer.clone()][..hunk.answer.len().min(limit)];
        let got = &output.loaded[hunk.output.clone()][..hunk.output.len().min(limit)];
        let drawn = if hunk.equal {
            got.iter().map(|line| line.row(Side::Both, 0)).collect()
        } else {
            changed_rows(rule, got, expected)?
        };
        if rows.len() + drawn.len() > extent.rows {
            break;
        }
        rows.extend(drawn);
        answer_shown += expected.len();
        output_shown += got.len();
        // The diff stops where a window ends, or it would draw lines as missing that were not read.
        let window_ends = answer.ends_at(answer_shown) || output.ends_at(output_shown);
        if hunk.answer.len().max(hunk.output.len()) > limit || window_ends {
            break;
        }
    }
    rows.extend(omitted_row(
        output.count_after(output_shown),
        answer.count_after(answer_shown),
    ));
    Ok(rows)
}

/// Moves the two differences onto lines that belong together. The scan skips white space before it
/// stops, which can leave one side a line ahead of the other.
fn align_lines(rule: Rule, output: &mut Context, answer: &mut Context) -> io::Result<()> {
    let [mut got, mut expected] = [&*output, &*answer].map(|context| {
        let accepted = &context.before()[..context.last_token_end()];
        &accepted[line_start(accepted)..]
    });
    let [output_mid_line, answer_mid_line] =
        [&*output, &*answer].map(|context| context.last_token_end() > line_start(context.before()));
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

/// Returns rows for the output's last whole lines before the difference, which the rule has
/// accepted.
fn leading_rows(output: &Context, extent: Extent) -> Vec<DiffLine> {
    let before = output.before();
    let lines = before[..line_start(before)].split_inclusive(|&byte| byte == b'\n');
    let mut lines: Vec<&[u8]> = lines.collect();
    if output.cut_before && !lines.is_empty() {
        // The window may start in the middle of its first line.
        lines.remove(0);
    }
    let shown = &lines[lines.len().saturating_sub(extent.context_lines)..];
    let numbers = output.line - shown.len() as u64..;
    let row = |(number, &bytes)| Line::new(number, bytes, extent.width).row(Side::Both, 0);
    numbers.zip(shown).map(row).collect()
}

/// Returns the index at which the last line of `before` starts.
fn line_start(before: &[u8]) -> usize {
    memrchr(b'\n', before).map_or(0, |at| at + 1)
}

impl<'a> Lines<'a> {
    fn of(context: &'a Context, mode: Mode, extent: Extent) -> Self {
        let (window, at) = context.window();
        let start = line_start(context.before());
        let mut rest = &window[start..];
        if mode == Mode::Lines && !context.cut_after {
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
            loaded: Vec::new(),
            unread: (context.total_lines + 1).saturating_sub(context.line),
        };
        for (number, bytes) in (context.line..).zip(rest.split_inclusive(|&byte| byte == b'\n')) {
            let mut line = Line::new(number, bytes, extent.width);
            line.is_complete = bytes.ends_with(b"\n") || !context.cut_after;
            if number == context.line {
                line.is_complete &= start > 0 || !context.cut_before;
                line.difference = Some(at - start);
            } else if !line.is_complete || lines.loaded.len() == extent.window_lines {
                return lines;
            }
            lines.unread -= 1;
            let blank = bytes.iter().all(|&byte| is_space(byte));
            if !(blank && mode == Mode::Tokens) {
                lines.loaded.push(line);
            }
        }
        if !context.cut_after {
            lines.unread = 0;
        }
        lines
    }

    /// Returns how many lines of the file follow the first `shown`.
    fn count_after(&self, shown: usize) -> u64 {
        (self.loaded.len() - shown) as u64 + self.unread
    }

    /// Returns whether the loaded lines end after `shown`, although the file goes on.
    fn ends_at(&self, shown: usize) -> bool {
        shown == self.loaded.len() && self.unread > 0
    }
}

impl<'a> Line<'a> {
    fn new(number: u64, bytes: &'a [u8], width: usize) -> Self {
        Line {
            number,
            bytes,
            is_complete: true,
            difference: None,
            width,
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

    /// Returns the line without its newline.
    fn text(&self) -> &'a [u8] {
        self.bytes.strip_suffix(b"\n").unwrap_or(self.bytes)
    }

    /// Returns a row with no mark, cut so that the byte at `focus` is shown.
    fn row(&self, side: Side, focus: usize) -> DiffLine {
        let text = self.text();
        let focus = character_start(text, focus.min(text.len()));
        DiffLine {
            side,
            number: self.number,
            text: cut_around(text, focus..focus, self.width).0,
            mark: None,
        }
    }

    /// Returns a row that is marked from `at` to the end of the token or white space there.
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
        let (text, mark) = cut_around(
            text,
            character_start(text, marked.start)..marked.end,
            self.width,
        );
        DiffLine {
            side,
            number: self.number,
            text,
            mark: Some(mark),
        }
    }
}

/// Escapes a line and cuts it to the width of a row. Returns that text, and where `marked` is in
/// it.
fn cut_around(bytes: &[u8], marked: Range<usize>, width: usize) -> (String, (usize, usize)) {
    let (before, after) = bytes.split_at(marked.start);
    let reserved = visible_start(after, WIDTH_AFTER).width();
    let before = visible_end(before, width - reserved);
    let room = width.saturating_sub(before.width());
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

/// Returns the rows of one change: the answer's lines, and then the output's.
fn changed_rows(rule: Rule, got: &[Line], expected: &[Line]) -> io::Result<Vec<DiffLine>> {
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

/// Matches the lines of both sides with each other, and groups them into hunks.
fn hunks(rule: Rule, output: &Lines, answer: &Lines) -> io::Result<Vec<Hunk>> {
    let accepted = |got: usize, expected: usize| -> io::Result<bool> {
        let got = &output.loaded[got];
        let expected = &answer.loaded[expected];
        let known_to_differ = got.difference.is_some() && expected.difference.is_some();
        let comparable = got.is_complete && expected.is_complete && !known_to_differ;
        Ok(comparable && got.difference_from(expected, rule)?.is_none())
    };
    let mut hunks: Vec<Hunk> = Vec::new();
    let mut add = |equal, answer: Range<usize>, output: Range<usize>| match hunks.last_mut() {
        Some(last) if last.equal == equal => {
            last.answer.end += answer.len();
            last.output.end += output.len();
        }
        _ => hunks.push(Hunk {
            equal,
            answer,
            output,
        }),
    };
    if output.count_after(0) == answer.count_after(0) {
        // No line is missing, so the lines are paired in order. A shortest edit would pair the
        // wrong ones where lines repeat, as YES and NO do.
        for index in 0..output.loaded.len().min(answer.loaded.len()) {
            add(accepted(index, index)?, index..index + 1, index..index + 1);
        }
        return Ok(hunks);
    }
    // `similar` needs an equivalence, and being within a tolerance is not one. So it compares keys:
    // the key of an output line is the nearest answer line that accepts it.
    let expected: Vec<_> = answer.loaded.iter().map(|line| Some(line.bytes)).collect();
    let mut got = vec![None; output.loaded.len()];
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
    // The first lines hold the difference, so they must not be drawn as equal.
    if !got.is_empty() && got.first() == expected.first() {
        got[0] = None;
    }
    let deadline = Some(Instant::now() + DEADLINE);
    let mut answer_at = 0;
    let mut output_at = 0;
    for operation in capture_diff_slices_deadline(Algorithm::Myers, &expected, &got, deadline) {
        let answer = answer_at..answer_at + operation.old_range().len();
        let output = output_at..output_at + operation.new_range().len();
        answer_at = answer.end;
        output_at = output.end;
        add(operation.tag() == similar::DiffTag::Equal, answer, output);
    }
    Ok(hunks)
}

/// Returns the row that says how many lines of each side are not shown, if any are not.
fn omitted_row(output: u64, answer: u64) -> Option<DiffLine> {
    let more = |count| {
        format!(
            "{} more line{}",
            with_commas(count),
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
            with_commas(answer)
        ),
    };
    Some(DiffLine {
        side: Side::Omitted,
        number: 0,
        text,
        mark: None,
    })
}

/// Formats a number with commas between its thousands.
fn with_commas(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", with_commas(count / 1000), count % 1000),
    }
}
