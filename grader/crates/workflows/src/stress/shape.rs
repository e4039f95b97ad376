//! Guesses what an input's numbers count. A wrong guess costs only a run of the validator.

use std::collections::BTreeSet;
use std::ops::Range;

use super::document::{Document, Place, Token};

/// A line with more tokens than this is data, not a header.
const MAX_HEADER_TOKENS: usize = 6;
/// How many lines may stand between a count and what it counts.
const MAX_DISTANCE: usize = 3;
/// The number of guesses is limited, so that in a large input the useful ones still get their turn.
const MAX_AXES: usize = 200;

/// A series of similar items, such as the edges of a graph. Any range of them might be dropped.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    /// The place of the number that says how many items there are, if there is one.
    pub count: Option<Place>,
    pub parts: Vec<Part>,
    /// The number of items.
    pub length: usize,
}

/// Where the items lie. An axis has several parts when one count serves them all, as in a square
/// matrix.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// Item `i` is the lines from `bounds[i]` up to `bounds[i + 1]`.
    Records { bounds: Vec<usize> },
    /// Item `i` is token `skip + i` of each of these lines.
    Tokens { lines: Range<usize>, skip: usize },
    /// Item `i` is character `i` of one token of each of these lines.
    Characters { lines: Range<usize>, token: usize },
}

/// Returns every guess at a series of items in the document. Those that a number counts come first.
pub fn axes(document: &Document) -> Vec<Axis> {
    let mut axes = Vec::new();
    for (line, tokens) in document.lines.iter().enumerate() {
        // A long line can only start with a count.
        let candidates = if is_header(document, line) {
            tokens.len()
        } else {
            1
        };
        for index in 0..candidates {
            if let Some(count @ 1..) = count_at(document, (line, index)) {
                axes.extend(counted_by(document, (line, index), count));
            }
        }
        if axes.len() >= MAX_AXES {
            break;
        }
    }
    add_uncounted(document, &mut axes);
    axes
}

/// Adds the series that no number counts: all lines, the columns of a block, and the characters of
/// words.
fn add_uncounted(document: &Document, axes: &mut Vec<Axis>) {
    let uncounted = |part, length| Axis {
        count: None,
        parts: vec![part],
        length,
    };
    let total = document.lines.len();
    axes.push(uncounted(single_lines(0..total), total));
    let mut line = 0;
    while line < total && axes.len() < 2 * MAX_AXES {
        let tokens = &document.lines[line];
        let block = similar_lines(document, line, |tokens| tokens.len());
        if tokens.len() > 1 {
            axes.push(uncounted(columns(block.clone()), tokens.len()));
        }
        for (token, word) in tokens.iter().enumerate().take(MAX_HEADER_TOKENS) {
            if word.len() > 1 && document.number((line, token)).is_none() {
                let word_length = |tokens: &[Token]| tokens.get(token).map_or(0, Vec::len);
                let lines = similar_lines(document, line, word_length);
                axes.push(uncounted(Part::Characters { lines, token }, word.len()));
            }
        }
        line = if block.len() > MAX_HEADER_TOKENS {
            block.end
        } else {
            line + 1
        };
    }
}

/// Returns the part in which each of these lines is one item.
fn single_lines(lines: Range<usize>) -> Part {
    let bounds = (lines.start..=lines.end).collect();
    Part::Records { bounds }
}

/// Returns the part in which each column of tokens in these lines is one item.
fn columns(lines: Range<usize>) -> Part {
    Part::Tokens { lines, skip: 0 }
}

fn is_header(document: &Document, line: usize) -> bool {
    document.lines[line].len() <= MAX_HEADER_TOKENS
}

/// Returns the token at a place, if it is a number that could be a count.
fn count_at(document: &Document, place: Place) -> Option<usize> {
    usize::try_from(document.number(place)?).ok()
}

fn counts_in(document: &Document, line: usize) -> impl Iterator<Item = usize> {
    (0..document.lines[line].len()).filter_map(move |index| count_at(document, (line, index)))
}

/// Returns the lines from `first` on for which `measure` gives the same value as for that line.
fn similar_lines(
    document: &Document,
    first: usize,
    measure: impl Fn(&[Token]) -> usize,
) -> Range<usize> {
    let wanted = measure(&document.lines[first]);
    let rest = document.lines[first..].iter();
    let count = rest.take_while(|tokens| measure(tokens) == wanted).count();
    first..first + count
}

/// Returns the series that the number `count` at `place` might count.
fn counted_by(document: &Document, place: Place, count: usize) -> Vec<Axis> {
    let (line, index) = place;
    let lines = &document.lines;
    let mut axes = Vec::new();
    let mut add = |parts, length| {
        axes.push(Axis {
            count: Some(place),
            parts,
            length,
        })
    };
    let skip = index + 1;
    if lines[line].len() == skip + count {
        let lines = line..line + 1;
        add(vec![Part::Tokens { lines, skip }], count);
    }
    if !is_header(document, line) || is_inside_list(document, line) {
        return axes;
    }
    for first in block_starts(document, line) {
        let block = similar_lines(document, first, |tokens| tokens.len());
        // The guesses in which an item is a column, each with its lines and its number of items.
        let mut across = Vec::new();
        // A tree has one edge, or one parent, fewer than it has nodes.
        for length in [count, count - 1].into_iter().filter(|length| *length > 0) {
            if lines[first].len() == length {
                let mut ends = block_ends(document, line, &block);
                ends.insert(first + 1);
                for end in ends.into_iter().rev() {
                    across.push((columns(first..end), first..end, length));
                }
            }
            if block.len() >= length || first + length == lines.len() {
                add(vec![single_lines(first..first + length)], length);
            }
        }
        if only_word_length(&lines[first]) == count {
            let grid = similar_lines(document, first, only_word_length);
            for end in block_ends(document, line, &grid).into_iter().rev() {
                let lines = first..end;
                across.push((Part::Characters { lines, token: 0 }, first..end, count));
            }
        }
        for (part, rows, length) in across {
            // In a square, the same number may count both the rows and the columns.
            if rows.len() == length && length > 1 {
                add(vec![part.clone(), single_lines(rows)], length);
            }
            add(vec![part], length);
        }
    }
    for bounds in test_cases(document, line + 1, count) {
        add(vec![Part::Records { bounds }], count);
    }
    axes
}

/// Returns the length of a line's only token, or 0 if it does not have exactly one.
fn only_word_length(tokens: &[Token]) -> usize {
    match tokens {
        [word] => word.len(),
        _ => 0,
    }
}

/// Returns whether a line is in the middle of many like it. In a long list of edges, for example,
/// every number would otherwise seem to count the lines after it.
fn is_inside_list(document: &Document, line: usize) -> bool {
    let lines = &document.lines;
    let is_similar = |other: &Vec<Token>| other.len() == lines[line].len();
    line >= MAX_HEADER_TOKENS
        && lines[line - MAX_HEADER_TOKENS..line].iter().all(is_similar)
        && lines.get(line + 1).is_some_and(is_similar)
}

/// Returns the lines at which a block that a header counts may begin. That is soon after the
/// header, or after another block that the header counts.
fn block_starts(document: &Document, header: usize) -> BTreeSet<usize> {
    let lines = &document.lines;
    let mut starts = BTreeSet::new();
    for first in header + 1..lines.len().min(header + MAX_DISTANCE + 1) {
        let is_new_shape = lines[first].len() != lines[first - 1].len();
        if first == header + 1 || is_new_shape || !is_header(document, first - 1) {
            starts.insert(first);
        }
    }
    for count in counts_in(document, header) {
        starts.insert(count.saturating_add(header + 1));
        starts.insert(count.saturating_add(header));
    }
    starts.retain(|first| (header + 1..lines.len()).contains(first));
    starts
}

/// Returns where a block of similar lines may end. That is after all of them, or after as many as a
/// number of the header says.
fn block_ends(document: &Document, header: usize, block: &Range<usize>) -> BTreeSet<usize> {
    let mut ends = BTreeSet::from([block.end]);
    for count in counts_in(document, header) {
        if (1..=block.len()).contains(&count) {
            ends.insert(block.start + count);
        }
    }
    ends
}

/// Returns the ways to cut the rest of the input into `count` records of several lines. A record
/// has a fixed number of lines, plus as many as a number of its first line says.
fn test_cases(document: &Document, first: usize, count: usize) -> Vec<Vec<usize>> {
    let total = document.lines.len();
    if count < 2 || count >= total.saturating_sub(first) {
        return Vec::new();
    }
    let cut = |length_at: &dyn Fn(usize) -> Option<usize>| {
        let mut bounds = vec![first];
        for _ in 0..count {
            let start = *bounds.last()?;
            let end = start.checked_add(length_at(start)?)?;
            if end == start || end > total {
                return None;
            }
            bounds.push(end);
        }
        (bounds.last() == Some(&total)).then_some(bounds)
    };
    let counted = |start: usize, index| count_at(document, (start, index));
    let mut cuts = Vec::from_iter(cut(&|_| Some((total - first) / count)));
    for fixed in 0..=MAX_DISTANCE {
        cuts.extend(
            (0..MAX_HEADER_TOKENS)
                .filter_map(|index| cut(&|start| counted(start, index)?.checked_add(fixed))),
        );
        cuts.extend(cut(&|start| {
            counted(start, 0)?
                .checked_add(counted(start, 1)?)?
                .checked_add(fixed)
        }));
    }
    cuts.sort();
    cuts.dedup();
    cuts
}
