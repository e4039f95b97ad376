//! Small pieces of wording that messages share.

use std::path::Path;

use crate::units::short;

/// `a, b and c`, or `a, b and 7 more`.
pub fn list<S: AsRef<str>>(items: &[S], most: usize) -> String {
    let mut shown: Vec<String> = items
        .iter()
        .take(most)
        .map(|item| item.as_ref().to_owned())
        .collect();
    if items.len() > most {
        shown.push(format!("{} more", items.len() - most));
    }
    match shown.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}

/// `1 case`, `2 cases`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn people(number: usize) -> String {
    if number == 1 {
        count(number, "person")
    } else {
        format!("{number} people")
    }
}

/// A path as the user would type it from the current folder.
pub fn path(path: &Path) -> String {
    let current = std::env::current_dir()
        .ok()
        .filter(|current| current.parent().is_some());
    match current.and_then(|current| path.strip_prefix(current).ok()) {
        Some(inside) if inside.as_os_str().is_empty() => ".".into(),
        inside => inside.unwrap_or(path).display().to_string(),
    }
}

/// `40/100`.
pub fn points(score: f64, max_score: f64) -> String {
    // Some problems have no best score.
    if max_score == 0.0 && score != 0.0 {
        return short(score, 2).to_string();
    }
    format!("{}/{}", short(score, 2), short(max_score, 2))
}
