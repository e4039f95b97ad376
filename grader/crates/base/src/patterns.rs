//! Compiles the regular expressions that are written in judge's own source.

use regex_lite::Regex;

/// Compiles one pattern.
pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// Compiles alternatives, in which `^` and `$` match at each line.
pub fn any_of(patterns: &[&str]) -> Regex {
    pattern(&format!("(?m){}", patterns.join("|")))
}
