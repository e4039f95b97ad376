//! Guesses what an input's numbers count. A wrong guess costs only a run of the validator.

use std::collections::BTreeSet;
use std::ops::Range;

use super::document::{Document, Place};

/// A line with more tokens than this is data, not a header.
const WIDEST_HEADER: usize = 6;
/// How many lines may stand between a count and what it counts.
const FURTHEST: usize = 3;
/// Keeps a large input from drowning the useful guesses in others.
const MAX_AXES: usize = 200;

/// A series of like things, any stretch of which might be dropped.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    /// The number that says how many there are.
    pub count: Option<Place>,
    pub parts: Vec<Part>,
    pub length: usize,
}

/// Where the things lie. An axis has several parts when one count serves them all, as in a square matrix.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// Thing `i` is the lines from `bounds[i]` up to `bounds[i + 1]`.
    Records { bounds: Vec<usize> },
    /// Thing `i` is token `skip + i` of each of these lines.
    Tokens { lines: Range<usize>, skip: usize },
    /// Thing `i` is character `i` of one token of each of these lines.
    Characters { lines: Range<usize>, token: usize },
}

pub fn axes(document: &Document) -> Vec<Axis> {
    let mut axes = Vec::new();
    for line in 0..document.lines.len() {
        for index in (0..document.lines[line].len()).take(if is_header(document, line) {
            WIDEST_HEADER
        } else {
            1
        }) {
            let count = document
                .number((line, index))
                .and_then(|count| usize::try_from(count).ok())
                .filter(|count| *count > 0);
            axes.extend(
                count
                    .into_iter()
                    .flat_map(|count| counted_by(document, (line, index), count)),
            );
        }
        if axes.len() >= MAX_AXES {
            break;
        }
    }
    let uncounted = |part, length| Axis {
        count: None,
        parts: vec![part],
        length,
    };
    let total = document.lines.len();
    axes.push(uncounted(
        Part::Records {
            bounds: (0..=total).collect(),
        },
        total,
    ));
    let mut line = 0;
    while line < total && axes.len() < 2 * MAX_AXES {
        let (width, lines) = (
            document.lines[line].len(),
            run(document, line, |tokens| tokens.len()),
        );
        axes.extend((width > 1).then(|| {
            uncounted(
                Part::Tokens {
                    lines: lines.clone(),
                    skip: 0,
                },
                width,
            )
        }));
        for (token, word) in document.lines[line]
            .iter()
            .enumerate()
            .take(WIDEST_HEADER)
            .filter(|(_, word)| word.len() > 1)
        {
            let lines = run(document, line, |tokens| {
                tokens.get(token).map_or(0, Vec::len)
            });
            axes.extend(
                document
                    .number((line, token))
                    .is_none()
                    .then(|| uncounted(Part::Characters { lines, token }, word.len())),
            );
        }
        line = if lines.len() > WIDEST_HEADER {
            lines.end
        } else {
            line + 1
        };
    }
    axes
}

fn is_header(document: &Document, line: usize) -> bool {
    document.lines[line].len() <= WIDEST_HEADER
}

/// The lines from `first` on that measure the same as it does.
fn run(document: &Document, first: usize, measure: impl Fn(&[Vec<u8>]) -> usize) -> Range<usize> {
    let wanted = measure(&document.lines[first]);
    first
        ..first
            + document.lines[first..]
                .iter()
                .take_while(|tokens| measure(tokens) == wanted)
                .count()
}

fn counted_by(document: &Document, place @ (line, index): Place, count: usize) -> Vec<Axis> {
    let lines = &document.lines;
    let axis = |parts: Vec<Part>, length| Axis {
        count: Some(place),
        parts,
        length,
    };
    let mut axes = Vec::new();
    if lines[line].len() == index + 1 + count {
        axes.push(axis(
            vec![Part::Tokens {
                lines: line..line + 1,
                skip: index + 1,
            }],
            count,
        ));
    }
    // In a long list of edges, say, every number would seem to count the lines after it.
    let is_amid_list = line >= WIDEST_HEADER
        && lines[line - WIDEST_HEADER..=line]
            .iter()
            .all(|other| other.len() == lines[line].len());
    let follows_like = lines
        .get(line + 1)
        .is_some_and(|next| next.len() == lines[line].len());
    if !is_header(document, line) || (is_amid_list && follows_like) {
        return axes;
    }
    for first in starts(document, line) {
        let width = run(document, first, |tokens| tokens.len());
        let mut across = Vec::new();
        // A tree has one edge, or one parent, fewer than it has nodes.
        for length in [count, count - 1].into_iter().filter(|length| *length > 0) {
            if lines[first].len() == length {
                let ends: BTreeSet<usize> = neighbours(document, place, first, width.end)
                    .chain([first + 1, width.end])
                    .collect();
                across.extend(ends.into_iter().rev().map(|end| {
                    (
                        Part::Tokens {
                            lines: first..end,
                            skip: 0,
                        },
                        length,
                    )
                }));
            }
            if width.len() >= length || first + length == lines.len() {
                axes.push(axis(
                    vec![Part::Records {
                        bounds: (first..=first + length).collect(),
                    }],
                    length,
                ));
            }
        }
        if lines[first].len() == 1 && lines[first][0].len() == count {
            let same = run(document, first, |tokens| {
                if tokens.len() == 1 {
                    tokens[0].len()
                } else {
                    0
                }
            });
            let ends: BTreeSet<usize> = neighbours(document, place, first, same.end)
                .chain([same.end])
                .collect();
            across.extend(ends.into_iter().rev().map(|end| {
                (
                    Part::Characters {
                        lines: first..end,
                        token: 0,
                    },
                    count,
                )
            }));
        }
        for (part, length) in across {
            let (Part::Tokens { lines: block, .. } | Part::Characters { lines: block, .. }) = &part
            else {
                continue;
            };
            if block.len() == length && length > 1 {
                axes.push(axis(
                    vec![
                        part.clone(),
                        Part::Records {
                            bounds: (block.start..=block.end).collect(),
                        },
                    ],
                    length,
                ));
            }
            axes.push(axis(vec![part], length));
        }
    }
    axes.extend(
        test_cases(document, line + 1, count)
            .into_iter()
            .map(|bounds| axis(vec![Part::Records { bounds }], count)),
    );
    axes
}

/// Where a block that a header counts may begin: soon after it, or after a block that its neighbour counts.
fn starts(document: &Document, line: usize) -> BTreeSet<usize> {
    let counts = (0..document.lines[line].len())
        .filter_map(|index| usize::try_from(document.number((line, index))?).ok());
    let after_blocks =
        counts.flat_map(|count| [count.saturating_add(line + 1), count.saturating_add(line)]);
    let is_new_shape = |first: &usize| {
        *first > line
            && *first < document.lines.len()
            && (*first == line + 1
                || document.lines[*first].len() != document.lines[*first - 1].len()
                || !is_header(document, *first - 1))
    };
    let soon = (line + 1..=line + FURTHEST).filter(is_new_shape);
    soon.chain(after_blocks.filter(|first| *first > line && *first < document.lines.len()))
        .collect()
}

/// Where a block that begins at `first` would end if a number of the same header counted its lines.
fn neighbours(
    document: &Document,
    (line, _): Place,
    first: usize,
    limit: usize,
) -> impl Iterator<Item = usize> {
    let counts = (0..document.lines[line].len())
        .filter_map(move |index| usize::try_from(document.number((line, index))?).ok());
    counts
        .map(move |count| first.saturating_add(count))
        .filter(move |end| *end > first && *end <= limit)
}

/// The ways to cut the rest of the input into `count` records of several lines. A record has a fixed number of
/// lines, plus as many as a number of its first line says.
fn test_cases(document: &Document, first: usize, count: usize) -> Vec<Vec<usize>> {
    let total = document.lines.len();
    if count < 2 || count >= total.saturating_sub(first) {
        return Vec::new();
    }
    let cut = |length_at: &dyn Fn(usize) -> Option<usize>| {
        let mut bounds = vec![first];
        for _ in 0..count {
            let start = *bounds.last()?;
            bounds.push(
                start
                    .checked_add(length_at(start).filter(|length| *length > 0)?)
                    .filter(|end| *end <= total)?,
            );
        }
        (bounds.last() == Some(&total)).then_some(bounds)
    };
    let counted = |start: usize, index| usize::try_from(document.number((start, index))?).ok();
    let mut cuts = Vec::from_iter(cut(&|_| Some((total - first) / count)));
    for fixed in 0..=FURTHEST {
        cuts.extend(
            (0..WIDEST_HEADER)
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
