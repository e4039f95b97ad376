//! The fast builds of C and C++: when they are used, and that they agree with the plain ones.

mod headers;
mod linking;

use std::path::PathBuf;

use crate::support::Desk;

/// Returns the entries of the cache that are of this kind.
fn entries(desk: &Desk, kind: &str) -> Vec<PathBuf> {
    let listing = std::fs::read_dir(desk.cache().join("judge")).into_iter();
    let entries = listing.flatten().flatten();
    entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(kind))
        .map(|entry| entry.path())
        .collect()
}

/// Returns the command lines that a compiler has written to `log` since the last call.
fn take_log(desk: &Desk) -> Vec<String> {
    let log = desk.read("log");
    desk.write("log", "");
    log.lines().map(String::from).collect()
}
