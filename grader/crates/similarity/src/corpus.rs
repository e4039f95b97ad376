//! The programs of one problem as k-grams, with a weight for each token.
//!
//! A k-gram is a run of [`K`] tokens. A name in it stands only for the distance back to the same
//! name in that run, so renaming changes no k-gram, and `a = a + b` still differs from `a = b + c`.

use std::collections::HashMap;

use crate::lexer::Token;

/// The number of tokens in a k-gram. No shorter passage is found.
pub const K: usize = 10;
/// What stands for the k-gram of a token that is too near the end of its file to start one.
pub const NO_GRAM: u32 = u32::MAX;

/// The programs of one problem. People whose k-grams are all the same have one program.
#[derive(Default)]
pub struct Corpus {
    /// The number of each k-gram, by its hash.
    numbers: HashMap<u64, u32>,
    /// The k-grams with numbers below this one were handed out.
    handed_out: u32,
    /// The people who have each program.
    authors: HashMap<Vec<u32>, Vec<usize>>,
}

/// A program that one or more people have handed in.
pub struct Program {
    /// Those people, in rising order.
    pub authors: Vec<usize>,
    /// The k-gram that starts at each token.
    pub grams: Vec<u32>,
    /// Each k-gram with the token at which it starts, in rising order.
    pub sorted: Vec<(u32, u32)>,
    /// How much each token counts, from 0 for handed-out code to 1 for code that only two have.
    pub weights: Vec<f32>,
    /// Whether each token was handed out, or is in a k-gram that most of the class has.
    pub is_discounted: Vec<bool>,
    /// The sum of the weights.
    pub weight: f64,
}

impl Corpus {
    /// Starts a corpus in which the code of these files does not count.
    pub fn discounting(templates: &[Vec<Token>]) -> Self {
        let mut corpus = Self::default();
        corpus.grams(templates);
        corpus.handed_out = corpus.numbers.len() as u32;
        corpus
    }

    /// Adds a person's files. People must be added in rising order.
    pub fn add(&mut self, person: usize, files: &[Vec<Token>]) {
        let grams = self.grams(files);
        self.authors.entry(grams).or_default().push(person);
    }

    fn grams(&mut self, files: &[Vec<Token>]) -> Vec<u32> {
        let mut grams = Vec::new();
        for tokens in files {
            let end = grams.len() + tokens.len();
            for hash in gram_hashes(tokens) {
                let next = self.numbers.len() as u32;
                grams.push(*self.numbers.entry(hash).or_insert(next));
            }
            grams.resize(end, NO_GRAM);
        }
        grams
    }

    /// Weighs the programs, and returns them in the order of their first authors.
    pub fn into_programs(self) -> Vec<Program> {
        let unweighed = |(grams, authors)| Program::unweighed(grams, authors);
        let mut programs = Vec::from_iter(self.authors.into_iter().map(unweighed));
        programs.sort_by_key(|program| program.authors[0]);
        let mut holders = vec![0; self.numbers.len()];
        let mut people = 0;
        for program in &programs {
            people += program.authors.len();
            for gram in program.distinct_grams() {
                holders[gram as usize] += program.authors.len();
            }
        }
        let weights = Vec::from_iter((0..=people).map(|holders| weight(holders, people)));
        for program in &mut programs {
            for &(gram, start) in &program.sorted {
                let holders = holders[gram as usize];
                let is_handed_out = gram < self.handed_out;
                let weight = if is_handed_out { 0.0 } else { weights[holders] };
                // A token is as common as the commonest k-gram that it is in.
                for token in start as usize..start as usize + K {
                    program.weights[token] = program.weights[token].min(weight);
                    program.is_discounted[token] |= is_handed_out || holders > (people / 2).max(2);
                }
            }
            program.weight = program.weights.iter().copied().map(f64::from).sum();
        }
        programs
    }
}

impl Program {
    fn unweighed(grams: Vec<u32>, authors: Vec<usize>) -> Self {
        let mut sorted = Vec::from_iter(grams.iter().copied().zip(0..));
        sorted.retain(|&(gram, _)| gram != NO_GRAM);
        sorted.sort_unstable();
        // The tokens of a file that is too short for a k-gram could never match, and do not count.
        let mut weights = vec![0.0; grams.len()];
        for &(_, start) in &sorted {
            weights[start as usize..][..K].fill(1.0);
        }
        Self {
            authors,
            is_discounted: vec![false; grams.len()],
            grams,
            sorted,
            weights,
            weight: 0.0,
        }
    }

    /// Returns each of its k-grams once.
    pub fn distinct_grams(&self) -> impl Iterator<Item = u32> {
        self.sorted.chunk_by(|a, b| a.0 == b.0).map(|it| it[0].0)
    }
}

/// Returns the weight of code that `holders` of the `people` have. It is an inverse document
/// frequency that is 1 for a pair and never 0, so that a small class or a large ring is not lost.
fn weight(holders: usize, people: usize) -> f32 {
    if holders <= 2 {
        return 1.0;
    }
    (people as f64 / (holders - 1) as f64).log(people as f64) as f32
}

/// Returns the hash of each k-gram of a file.
fn gram_hashes(tokens: &[Token]) -> impl Iterator<Item = u64> {
    let distance_back = |at: usize| {
        let mut earlier = tokens[..at].iter().rev().take(K);
        let found = earlier.position(|token| token.hash == tokens[at].hash);
        found.map_or(0, |index| index + 1)
    };
    let distances = Vec::from_iter((0..tokens.len()).map(distance_back));
    (0..tokens.len().saturating_sub(K - 1)).map(move |start| {
        (0..K).fold(1, |hash: u64, offset| {
            let (token, distance) = (&tokens[start + offset], distances[start + offset]);
            let value = match token.is_name {
                false => token.hash,
                true if distance <= offset => distance as u64,
                true => 0,
            };
            (hash.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        })
    })
}
