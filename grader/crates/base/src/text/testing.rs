//! Helpers that the tests of readers and of comparisons share.

use std::fs::File;
use std::io::{self, Read, Write};

use proptest::test_runner::{Config, RngSeed};

pub use super::damage::for_each_damaged;

/// Returns settings for a property test that tries the same `cases` inputs on every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(2024),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Returns a temporary file with these bytes. Its offset is at its end, where a solution leaves it.
pub fn file_of(bytes: &[u8]) -> File {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    file
}

/// A reader of some bytes that gives at most the stated number of them in each read.
pub struct Trickle<'a>(pub &'a [u8], pub usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = buffer.len().min(self.1);
        self.0.read(&mut buffer[..count])
    }
}
