//! Compares two programs by greedy string tiling: the longest shared run of tokens is taken first,
//! and no token is taken twice.

use std::cmp::{Ordering, Reverse};

use crate::corpus::{K, NO_GRAM, Program};

/// A program is taken to have at least this many tokens, so that tiny ones cannot be very similar.
const MIN_TOKENS: f64 = 40.0;
/// A program is taken to weigh at least this much, so that those which nearly everybody has cannot
/// be very similar either.
const MIN_WEIGHT: f64 = 20.0;
/// The fewest tokens that still count when longer tiles have taken the rest of a run.
const MIN_REMNANT: usize = K / 2;
/// The most ways of pairing the places of one k-gram that are all tried. Beyond it, the places are
/// paired in order, so that repetitive code does not take quadratic time.
const MAX_PAIRINGS: usize = 64;

/// A run of tokens that two programs share.
#[derive(Clone, Copy)]
pub struct Tile {
    /// The token at which it starts in each program.
    pub starts: [usize; 2],
    /// The number of its tokens.
    pub length: usize,
}

/// Returns the weight of the shared tokens as a share of the weight of all tokens.
pub fn similarity(first: &Program, second: &Program) -> f64 {
    let mut shared = 0.0;
    for Tile { starts, length } in tiles(first, second) {
        for (program, start) in [first, second].into_iter().zip(starts) {
            let weights = program.weights[start..][..length].iter();
            shared += weights.copied().map(f64::from).sum::<f64>();
        }
    }
    shared / (padded_weight(first) + padded_weight(second))
}

/// Returns a program's weight, raised to what the minimums ask for.
fn padded_weight(program: &Program) -> f64 {
    let tokens = program.weights.iter().filter(|&&it| it > 0.0).count();
    let padding = (MIN_TOKENS / tokens.max(1) as f64).max(1.0);
    (program.weight * padding).max(MIN_WEIGHT)
}

/// Returns the passages that two programs share, apart from handed-out code.
pub fn tiles(first: &Program, second: &Program) -> Vec<Tile> {
    let mut runs = runs(first, second);
    runs.sort_unstable_by_key(|run| (Reverse(run.length), run.starts));
    let mut is_free = [first, second].map(|it| Vec::from_iter(it.weights.iter().map(|&w| w > 0.0)));
    let mut tiles = Vec::new();
    for Tile { starts, length } in runs {
        let mut offset = 0;
        while offset < length {
            let [a, b] = starts.map(|start| start + offset);
            let both_free = |&step: &usize| is_free[0][a + step] && is_free[1][b + step];
            let free = (0..length - offset).take_while(both_free).count();
            if free >= MIN_REMNANT {
                is_free[0][a..a + free].fill(false);
                is_free[1][b..b + free].fill(false);
                tiles.push(Tile {
                    starts: [a, b],
                    length: free,
                });
            }
            offset += free + 1;
        }
    }
    tiles
}

/// Returns the shared runs that cannot be made longer. They may overlap.
fn runs(first: &Program, second: &Program) -> Vec<Tile> {
    let is_same = |(a, b): &(&u32, &u32)| a == b && **a != NO_GRAM;
    // The k-grams of the first program that the last run on each diagonal has covered.
    let mut covered = vec![0..0; first.grams.len() + second.grams.len()];
    let mut seeds = seeds(first, second);
    seeds.sort_unstable();
    let mut runs = Vec::new();
    for (a, b) in seeds {
        let (a, b) = (a as usize, b as usize);
        let covered = &mut covered[a + second.grams.len() - b];
        if covered.contains(&a) {
            continue;
        }
        let (ours, theirs) = (first.grams.split_at(a), second.grams.split_at(b));
        let backwards = ours.0.iter().rev().zip(theirs.0.iter().rev());
        let before = backwards.take_while(is_same).count();
        let after = ours.1.iter().zip(theirs.1).take_while(is_same).count();
        *covered = a - before..a + after;
        runs.push(Tile {
            starts: [a - before, b - before],
            length: before + after + K - 1,
        });
    }
    runs
}

/// Returns places in the first and the second program at which the same k-gram starts.
fn seeds(first: &Program, second: &Program) -> Vec<(u32, u32)> {
    let [mut ours, mut theirs] =
        [first, second].map(|it| it.sorted.chunk_by(|a, b| a.0 == b.0).peekable());
    let mut seeds = Vec::new();
    while let (Some(&a), Some(&b)) = (ours.peek(), theirs.peek()) {
        let order = a[0].0.cmp(&b[0].0);
        if order == Ordering::Equal && a.len() * b.len() <= MAX_PAIRINGS {
            seeds.extend(a.iter().flat_map(|a| b.iter().map(|b| (a.1, b.1))));
        } else if order == Ordering::Equal {
            seeds.extend(a.iter().zip(b).map(|(a, b)| (a.1, b.1)));
        }
        match order {
            Ordering::Greater => theirs.next(),
            _ => ours.next(),
        };
    }
    seeds
}
