//! Finds the most similar pairs of one problem without comparing all of them, and their clusters.

use std::collections::BTreeMap;

use judge_base::cancel::CancelToken;
use judge_base::error::Result;

use crate::corpus::Program;
use crate::tiling;

/// Up to this many programs, every pair is compared.
const MAX_EXHAUSTIVE: usize = 150;
/// Among more programs, each is compared with this many others.
const CANDIDATES: usize = 20;
/// Of the programs that have a k-gram, only this many on each side of one get its vote.
const REACH: usize = 25;
/// The most pairs of people that are listed for one pair of programs. Beyond it, only enough are
/// listed to link them all.
const MAX_EXPANSION: usize = 400;
/// The similarity from which a pair puts its people into one cluster.
pub const CLOSE: f64 = 0.7;

/// Two people whose programs share code.
pub struct Match {
    /// The people, in rising order.
    pub people: [usize; 2],
    /// The index of each one's program.
    pub programs: [usize; 2],
    /// Their similarity, to four decimals.
    pub similarity: f64,
}

/// Returns the pairs of people who share code, with the most similar first.
pub fn rank(programs: &[Program], cancel: &CancelToken) -> Result<Vec<Match>> {
    let with_copies = (0..programs.len()).filter(|&index| programs[index].authors.len() > 1);
    let mut candidates = Vec::from_iter(with_copies.map(|index| [index; 2]));
    if programs.len() <= MAX_EXHAUSTIVE {
        candidates.extend((0..programs.len()).flat_map(|b| (0..b).map(move |a| [a, b])));
    } else {
        candidates.extend(likely_pairs(programs, cancel)?);
    }
    let mut matches = Vec::new();
    for [a, b] in candidates {
        cancel.check()?;
        let similarity = (tiling::similarity(&programs[a], &programs[b]) * 1e4).round() / 1e4;
        if similarity == 0.0 {
            continue;
        }
        for [x, y] in pairs_of_authors(&programs[a].authors, &programs[b].authors) {
            matches.push(Match {
                people: [x.min(y), x.max(y)],
                programs: if x < y { [a, b] } else { [b, a] },
                similarity,
            });
        }
    }
    matches.sort_by(|a, b| (b.similarity.total_cmp(&a.similarity)).then(a.people.cmp(&b.people)));
    Ok(matches)
}

/// Pairs the authors of two programs, or those of one program among themselves.
fn pairs_of_authors(ours: &[usize], theirs: &[usize]) -> Vec<[usize; 2]> {
    let is_one_program = ours[0] == theirs[0];
    if ours.len() * theirs.len() <= MAX_EXPANSION {
        let all = ours
            .iter()
            .flat_map(|&x| theirs.iter().map(move |&y| [x, y]));
        all.filter(|[x, y]| !is_one_program || x < y).collect()
    } else if is_one_program {
        ours[1..].iter().map(|&y| [ours[0], y]).collect()
    } else {
        vec![[ours[0], theirs[0]]]
    }
}

/// Pairs each program with those that share the most rare k-grams with it. The work for one program
/// does not grow with the class.
fn likely_pairs(programs: &[Program], cancel: &CancelToken) -> Result<Vec<[usize; 2]>> {
    let mut index = Vec::new();
    for (program, number) in programs.iter().zip(0u32..) {
        index.extend(program.distinct_grams().map(|gram| (gram, number)));
    }
    index.sort_unstable();
    // The programs that have each k-gram. Grams that only a template has are in none.
    let mut holders: Vec<&[(u32, u32)]> = Vec::new();
    for group in index.chunk_by(|a, b| a.0 == b.0) {
        holders.resize(group[0].0 as usize, &[]);
        holders.push(group);
    }
    let mut votes = vec![0.0; programs.len()];
    let mut pairs = Vec::new();
    for (number, program) in programs.iter().enumerate() {
        cancel.check()?;
        let mut voted = Vec::new();
        for places in program.sorted.chunk_by(|a, b| a.0 == b.0) {
            let (gram, start) = places[0];
            let holders = holders[gram as usize];
            let vote = f64::from(program.weights[start as usize]) / holders.len() as f64;
            if vote == 0.0 {
                continue;
            }
            let own = holders.partition_point(|&(_, holder)| (holder as usize) < number);
            let near = &holders[own.saturating_sub(REACH)..holders.len().min(own + REACH + 1)];
            for other in near.iter().map(|&(_, holder)| holder as usize) {
                if votes[other] == 0.0 {
                    voted.push(other);
                }
                votes[other] += vote;
            }
        }
        let share = |other: usize| {
            std::mem::take(&mut votes[other]) / (program.weight + programs[other].weight)
        };
        let mut best = Vec::from_iter(voted.iter().copied().map(share).zip(&voted));
        best.retain(|&(_, &other)| other != number);
        if best.len() > CANDIDATES {
            best.select_nth_unstable_by(CANDIDATES, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
            best.truncate(CANDIDATES);
        }
        pairs.extend(
            best.iter()
                .map(|&(_, &other)| [number.min(other), number.max(other)]),
        );
    }
    pairs.sort_unstable();
    pairs.dedup();
    Ok(pairs)
}

/// Returns the groups of three or more people whom close pairs link, with the largest first.
pub fn clusters(matches: &[Match], people: usize) -> Vec<Vec<usize>> {
    fn root(parents: &mut [usize], mut person: usize) -> usize {
        while parents[person] != person {
            parents[person] = parents[parents[person]];
            person = parents[person];
        }
        person
    }
    let mut parents = Vec::from_iter(0..people);
    for found in matches.iter().take_while(|it| it.similarity >= CLOSE) {
        let [a, b] = found.people.map(|person| root(&mut parents, person));
        parents[a.max(b)] = a.min(b);
    }
    let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for person in 0..people {
        let root = root(&mut parents, person);
        groups.entry(root).or_default().push(person);
    }
    let mut clusters = Vec::from_iter(groups.into_values().filter(|group| group.len() > 2));
    clusters.sort_by_key(|group| std::cmp::Reverse(group.len()));
    clusters
}
