//! Lists and applies the edits by which an input may become smaller or simpler.

use std::collections::BTreeSet;
use std::ops::Range;

use super::document::{Document, Place, number, rank};
use super::shape::{Axis, Part};

/// Only this many numbers are lowered in one pass. A later pass over a smaller input gets to the
/// rest.
const MAX_LOWERED: usize = 300;

/// One change to a document.
#[derive(Clone, Debug)]
pub enum Edit<'a> {
    /// Drops some items and lowers their count. If numbers may refer to them by position, counted
    /// from `numbered_from`, those are mended too.
    Drop {
        axis: &'a Axis,
        items: Range<usize>,
        numbered_from: Option<i64>,
    },
    /// Sets every number in a range of tokens, which are counted through the whole input.
    SetNumbers { tokens: Range<usize>, value: i64 },
    /// Sets a range of characters, which are counted through all the words of the input.
    SetCharacters { characters: Range<usize>, with: u8 },
    /// Sets one number.
    Lower { place: Place, value: i64 },
    /// Renames a value wherever it stands, from a line on.
    Rename {
        first_line: usize,
        old: i64,
        new: i64,
    },
    /// Lowers a value and all greater ones by the same amount.
    CloseGap { from: i64, by: i64 },
    /// Exchanges two characters. Each is given by its token's place and its position in the token.
    Swap(Place, usize, Place, usize),
}

/// Cuts `0..length` into about `parts` chunks. The last comes first, because the end of an input
/// matters least.
fn chunks(length: usize, parts: usize) -> impl Iterator<Item = Range<usize>> {
    let size = length.div_ceil(parts).max(1);
    // With more parts than items, the pass before has tried them one by one.
    let count = if parts / 2 >= length && parts > 2 {
        0
    } else {
        length.div_ceil(size)
    };
    (0..count)
        .rev()
        .map(move |index| index * size..length.min((index + 1) * size))
}

/// Returns the edits that cut an axis into `parts` chunks and drop one of them.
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
        for items in chunks(axis.length, parts) {
            edits.extend(numberings.iter().map(|&numbered_from| Edit::Drop {
                axis,
                items: items.clone(),
                numbered_from,
            }));
        }
    }
    edits
}

/// Returns whether a token is edited character by character. A row of a grid such as `1010` also
/// reads as a number, so a token of only 0 and 1 is both a word and a number.
fn is_word(token: &[u8]) -> bool {
    number(token).is_none() || (token.len() > 1 && token.iter().all(|byte| b"01".contains(byte)))
}

fn word_bytes(document: &Document) -> impl Iterator<Item = u8> {
    document
        .tokens()
        .filter(|(_, token)| is_word(token))
        .flat_map(|(_, token)| token.iter().copied())
}

/// Returns the edits that set one of `parts` chunks to a simple character, or to the number 0 or 1.
pub fn simplifications(document: &Document, parts: usize) -> Vec<Edit<'static>> {
    let mut alphabet = Vec::from_iter(word_bytes(document).collect::<BTreeSet<u8>>());
    alphabet.sort_by_key(|&byte| rank(byte));
    let character_edits = chunks(word_bytes(document).count(), parts).flat_map(|characters| {
        alphabet
            .iter()
            .take(2)
            .map(move |&with| Edit::SetCharacters {
                characters: characters.clone(),
                with,
            })
    });
    let number_edits = chunks(document.tokens().count(), parts).flat_map(|tokens| {
        [0, 1].map(|value| Edit::SetNumbers {
            tokens: tokens.clone(),
            value,
        })
    });
    character_edits.chain(number_edits).collect()
}

/// Returns the edits that bring numbers nearer to zero.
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
    // A step of one is tried only on small numbers, because it might work a billion times in a row.
    let is_small = |value: i64| value < 50;
    let mut below = 1;
    for &from in &values {
        let gap = from - below - 1;
        if gap > 0 {
            edits.push(Edit::CloseGap { from, by: gap });
        }
        if is_small(from) {
            edits.push(Edit::CloseGap { from, by: 1 });
        }
        below = from;
    }
    for &old in &values {
        let lowest_unused = (2..old).find(|new| !values.contains(new));
        let mut lower_values = Vec::from_iter(lowest_unused);
        lower_values.push(old / 2);
        if is_small(old - 1) {
            lower_values.push(old - 1);
        }
        for new in lower_values {
            // The first line is often a header, whose numbers mean something else.
            for first_line in [0, 1] {
                edits.push(Edit::Rename {
                    first_line,
                    old,
                    new,
                });
            }
        }
    }
    for (place, old) in numbers {
        // The steps towards zero halve each time, so they find a threshold as a binary search
        // would.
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

/// Returns a random edit that makes an input different, but no smaller.
pub fn sidestep(document: &Document, random: &mut fastrand::Rng) -> Option<Edit<'static>> {
    let tokens: Vec<_> = document
        .tokens()
        .filter(|(_, token)| !token.is_empty())
        .collect();
    let mut pick = || random.choice(&tokens).map(|&(place, token)| (place, token));
    let (place, token) = pick()?;
    let (other_place, other) = pick()?;
    if !is_word(token)
        && let (Some(old), Some(bound)) = (number(token), number(other))
    {
        let value = if random.bool() {
            let step = if random.bool() { 1 } else { -1 };
            old + step
        } else {
            random.i64(old.min(bound).min(1)..=old.max(bound))
        };
        return Some(Edit::Lower { place, value });
    }
    if random.bool() {
        let at = random.usize(..token.len());
        let other_at = random.usize(..other.len());
        return Some(Edit::Swap(place, at, other_place, other_at));
    }
    let with = *random.choice(other)?;
    let at = random.usize(..word_bytes(document).count().max(1));
    Some(Edit::SetCharacters {
        characters: at..at + 1,
        with,
    })
}

impl Edit<'_> {
    /// Returns the edited document, or `None` if the edit is not worth trying on it.
    pub fn applied_to(&self, original: &Document) -> Option<Document> {
        let mut document = original.clone();
        match *self {
            Self::Drop {
                axis,
                ref items,
                numbered_from,
            } => drop_items(&mut document, axis, items.clone(), numbered_from)?,
            Self::SetNumbers { ref tokens, value } => {
                let chosen = original.tokens().take(tokens.end).skip(tokens.start);
                chosen
                    .filter(|(_, token)| number(token).is_some())
                    .for_each(|(place, _)| document.set(place, value));
            }
            Self::SetCharacters {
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
            Self::CloseGap { from, by } => {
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

/// Applies [`Edit::Drop`]. Returns `None` if there was nothing to renumber, because
/// the same edit without renumbering is tried anyway.
fn drop_items(
    document: &mut Document,
    axis: &Axis,
    items: Range<usize>,
    numbered_from: Option<i64>,
) -> Option<()> {
    let dropped = items.len() as i64;
    for part in &axis.parts {
        match part {
            Part::Records { bounds } => {
                document.lines.drain(bounds[items.start]..bounds[items.end]);
            }
            Part::Tokens { lines, skip } => {
                for line in &mut document.lines[lines.clone()] {
                    line.drain(skip + items.start..skip + items.end);
                }
            }
            Part::Characters { lines, token } => {
                for line in &mut document.lines[lines.clone()] {
                    line[*token].drain(items.clone());
                }
            }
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
    // What referred to a dropped item now refers to the one before it.
    let first = items.start as i64 + base;
    let before = document.clone();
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
