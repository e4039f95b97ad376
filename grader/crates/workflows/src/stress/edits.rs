//! The steps by which an input may become smaller or simpler.

use std::collections::BTreeSet;
use std::ops::Range;

use super::document::{Document, Place, number, rank};
use super::shape::{Axis, Part};

/// A list of edits longer than this is cut short; a later pass over a smaller input gets to the rest.
const MAX_LOWERED: usize = 300;

#[derive(Clone, Debug)]
pub enum Edit<'a> {
    /// Drops some things and lowers their count. If numbers may refer to them by position, counted from
    /// `numbered_from`, those are mended too.
    Drop {
        axis: &'a Axis,
        things: Range<usize>,
        numbered_from: Option<i64>,
    },
    /// Sets the numbers among some tokens, counted through the whole input.
    Flatten {
        tokens: Range<usize>,
        value: i64,
    },
    /// Sets the characters of some bytes' worth of words.
    Blank {
        characters: Range<usize>,
        with: u8,
    },
    Lower {
        place: Place,
        value: i64,
    },
    /// Renames a value wherever it stands, from a line on.
    Rename {
        first_line: usize,
        old: i64,
        new: i64,
    },
    /// Closes the gap below a value: it and all greater ones go down.
    Close {
        from: i64,
        by: i64,
    },
    Swap(Place, usize, Place, usize),
}

/// `0..length` cut into about `parts` stretches, last first, since the end of an input matters least.
fn stretches(length: usize, parts: usize) -> impl Iterator<Item = Range<usize>> {
    let size = length.div_ceil(parts).max(1);
    // With more parts than things, the pass before has tried them one by one.
    let count = if parts / 2 >= length && parts > 2 {
        0
    } else {
        length.div_ceil(size)
    };
    (0..count)
        .rev()
        .map(move |index| index * size..length.min((index + 1) * size))
}

pub fn drops(axes: &[Axis], parts: usize) -> Vec<Edit<'_>> {
    let mut edits = Vec::new();
    for axis in axes {
        let numberings: &[Option<i64>] = if axis.count.is_some() {
            &[None, Some(1), Some(0)]
        } else {
            &[None]
        };
        // Uncounted lines are rare, and there may be very many to try.
        if axis.count.is_none() && parts > 64 && axes.iter().any(|other| other.count.is_some()) {
            continue;
        }
        for things in stretches(axis.length, parts) {
            edits.extend(numberings.iter().map(|&numbered_from| Edit::Drop {
                axis,
                things: things.clone(),
                numbered_from,
            }));
        }
    }
    edits
}

/// Rows of digits such as `0110` may happen to read as numbers, so a token of only 0 and 1 counts as both.
fn is_word(token: &[u8]) -> bool {
    number(token).is_none() || (token.len() > 1 && token.iter().all(|byte| b"01".contains(byte)))
}

fn word_bytes(document: &Document) -> impl Iterator<Item = u8> {
    document
        .tokens()
        .filter(|(_, token)| is_word(token))
        .flat_map(|(_, token)| token.iter().copied())
}

pub fn simplifications(document: &Document, parts: usize) -> Vec<Edit<'static>> {
    let mut alphabet = Vec::from_iter(word_bytes(document).collect::<BTreeSet<u8>>());
    alphabet.sort_by_key(|&byte| rank(byte));
    let blanks = stretches(word_bytes(document).count(), parts).flat_map(|characters| {
        alphabet.iter().take(2).map(move |&with| Edit::Blank {
            characters: characters.clone(),
            with,
        })
    });
    let flats = stretches(document.tokens().count(), parts).flat_map(|tokens| {
        [0, 1].map(|value| Edit::Flatten {
            tokens: tokens.clone(),
            value,
        })
    });
    blanks.chain(flats).collect()
}

pub fn lowerings(document: &Document) -> Vec<Edit<'static>> {
    let numbers: Vec<(Place, i64)> = document
        .tokens()
        .filter_map(|(place, token)| Some((place, number(token)?)))
        .take(MAX_LOWERED)
        .collect();
    let values: BTreeSet<i64> = numbers
        .iter()
        .map(|(_, value)| *value)
        .filter(|value| *value > 1)
        .collect();
    let mut edits = Vec::new();
    // A step of one that works may work a billion times over, so it is only for small numbers.
    let is_small = |value: &i64| *value < 50;
    for (below, &from) in [0].iter().chain(&values).zip(&values) {
        let steps = [from - below.max(&1) - 1]
            .into_iter()
            .chain(is_small(&from).then_some(1));
        edits.extend(
            steps
                .filter(|by| *by > 0)
                .map(|by| Edit::Close { from, by }),
        );
    }
    for &old in &values {
        let unused = (1..old).find(|new| *new > 1 && !values.contains(new));
        let lower = unused
            .into_iter()
            .chain([old / 2])
            .chain(Some(old - 1).filter(is_small));
        edits.extend(lower.flat_map(|new| {
            [0, 1].map(|first_line| Edit::Rename {
                first_line,
                old,
                new,
            })
        }));
    }
    for (place, old) in numbers {
        // Ever smaller steps towards zero, which find a threshold as a binary search would.
        let steps = std::iter::successors(Some(old / 2), |step| Some(step / 2))
            .take_while(|step| *step != 0);
        let nearer = [0, 1, 2, old.abs()]
            .into_iter()
            .chain(steps.map(|step| old - step));
        edits.extend(
            nearer
                .filter(|value| *value != old && value.abs() <= old.abs())
                .map(|value| Edit::Lower { place, value }),
        );
    }
    edits
}

/// A change that makes an input no smaller, but different.
pub fn sidestep(document: &Document, random: &mut fastrand::Rng) -> Option<Edit<'static>> {
    let tokens: Vec<_> = document
        .tokens()
        .filter(|(_, token)| !token.is_empty())
        .collect();
    let mut pick = || random.choice(&tokens).map(|&(place, token)| (place, token));
    let ((place, token), (other_place, other)) = (pick()?, pick()?);
    Some(
        match number(token).zip(number(other)).filter(|_| !is_word(token)) {
            Some((value, _)) if random.bool() => Edit::Lower {
                place,
                value: value + if random.bool() { 1 } else { -1 },
            },
            Some((value, bound)) => Edit::Lower {
                place,
                value: random.i64(value.min(bound).min(1)..=value.max(bound)),
            },
            None if random.bool() => Edit::Swap(
                place,
                random.usize(..token.len()),
                other_place,
                random.usize(..other.len()),
            ),
            None => {
                let (count, with) = (word_bytes(document).count(), *random.choice(other)?);
                let at = random.usize(..count.max(1));
                Edit::Blank {
                    characters: at..at + 1,
                    with,
                }
            }
        },
    )
}

impl Edit<'_> {
    pub fn applied_to(&self, original: &Document) -> Option<Document> {
        let mut document = original.clone();
        match *self {
            Self::Drop {
                axis,
                ref things,
                numbered_from,
            } => drop_things(&mut document, axis, things.clone(), numbered_from)?,
            Self::Flatten { ref tokens, value } => {
                let chosen = original.tokens().take(tokens.end).skip(tokens.start);
                chosen
                    .filter(|(_, token)| number(token).is_some())
                    .for_each(|(place, _)| document.set(place, value));
            }
            Self::Blank {
                ref characters,
                with,
            } => {
                let words = document
                    .lines
                    .iter_mut()
                    .flatten()
                    .filter(|token| is_word(token));
                words
                    .flatten()
                    .take(characters.end)
                    .skip(characters.start)
                    .for_each(|byte| *byte = with);
            }
            Self::Lower { place, value } => document.set(place, value),
            Self::Rename {
                first_line,
                old,
                new,
            } => document.map_numbers(first_line, |value| if value == old { new } else { value }),
            Self::Close { from, by } => {
                document.map_numbers(0, |value| if value >= from { value - by } else { value })
            }
            Self::Swap((line, index), at, (other_line, other_index), other_at) => {
                document.lines[line][index][at] = original.lines[other_line][other_index][other_at];
                document.lines[other_line][other_index][other_at] = original.lines[line][index][at];
            }
        }
        Some(document)
    }
}

/// `None` if there was nothing to renumber, since the same edit without renumbering is tried anyway.
fn drop_things(
    document: &mut Document,
    axis: &Axis,
    things: Range<usize>,
    numbered_from: Option<i64>,
) -> Option<()> {
    let dropped = things.len() as i64;
    for part in &axis.parts {
        match part {
            Part::Records { bounds } => {
                _ = document
                    .lines
                    .drain(bounds[things.start]..bounds[things.end])
            }
            Part::Tokens { lines, skip } => document.lines[lines.clone()]
                .iter_mut()
                .for_each(|line| _ = line.drain(skip + things.start..skip + things.end)),
            Part::Characters { lines, token } => document.lines[lines.clone()]
                .iter_mut()
                .for_each(|line| _ = line[*token].drain(things.clone())),
        }
    }
    let Some(place) = axis.count else {
        return Some(());
    };
    let count = document.number(place)?;
    document.set(place, count - dropped);
    let Some(base) = numbered_from else {
        return Some(());
    };
    // What referred to a dropped thing now refers to the one before it.
    let (first, before) = (things.start as i64 + base, document.clone());
    let is_reference = |value: i64| value >= first && value < count + base;
    document.map_numbers(place.0 + 1, |value| {
        if is_reference(value) {
            (value - dropped).max(first - 1).max(base)
        } else {
            value
        }
    });
    (*document != before).then_some(())
}
