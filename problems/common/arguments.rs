//! A generator's command line. A bad argument ends the program with a message and exit code 2.

use std::ops::RangeInclusive;

/// Calls `generate` with the program's arguments. It returns `None` when they fit no mode.
pub fn dispatch<T>(usage: &str, generate: fn(&[&str]) -> Option<T>) -> T {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let words: Vec<_> = arguments.iter().map(String::as_str).collect();
    generate(&words).unwrap_or_else(|| refuse(usage))
}

pub fn number(word: &str, range: RangeInclusive<usize>) -> usize {
    word.parse()
        .ok()
        .filter(|number| range.contains(number))
        .unwrap_or_else(|| {
            refuse(&format!(
                "expected a number from {} to {}, found {word:?}",
                range.start(),
                range.end()
            ))
        })
}

/// A seed, or the size of a stress test.
pub fn unbounded(word: &str) -> u64 {
    word.parse().unwrap_or_else(|_| {
        refuse(&format!(
            "expected a number from 0 to {}, found {word:?}",
            u64::MAX
        ))
    })
}

fn refuse(message: &str) -> ! {
    eprintln!("{message}");
    std::process::exit(2)
}
