//! Small pieces of wording that messages share.

use std::path::Path;

use crate::units::short;

/// Joins items as in `a, b and c`. Those after the first `max_shown` are counted, as in `a, b and 7
/// more`.
pub fn list<S: AsRef<str>>(items: &[S], max_shown: usize) -> String {
    let mut shown: Vec<String> = items
        .iter()
        .take(max_shown)
        .map(|item| item.as_ref().to_owned())
        .collect();
    if items.len() > max_shown {
        shown.push(format!("{} more", items.len() - max_shown));
    }
    match shown.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}

/// Returns a number with its noun, as in `1 case` or `2 cases`. The plural must end in a plain `s`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Returns a number of people, as in `1 person` or `2 people`.
pub fn people(number: usize) -> String {
    if number == 1 {
        count(number, "person")
    } else {
        format!("{number} people")
    }
}

/// Returns a path as the user would type it from the current folder.
pub fn path(path: &Path) -> String {
    // From the root folder, an absolute path is clearer than a relative one.
    if let Ok(current) = std::env::current_dir()
        && current.parent().is_some()
        && let Ok(relative) = path.strip_prefix(current)
    {
        if relative.as_os_str().is_empty() {
            return ".".into();
        }
        return slashed(relative);
    }
    slashed(path)
}

/// Returns a path as text, with `/` between its parts on every system. Names of cases and programs
/// are made so, and Windows takes such paths too.
pub fn slashed(path: impl AsRef<Path>) -> String {
    let text = path.as_ref().to_string_lossy();
    // A verbatim path of Windows works only as it is.
    if text.starts_with(r"\\?\") {
        return text.into_owned();
    }
    text.replace(std::path::MAIN_SEPARATOR, "/")
}

/// Returns a score with its maximum, as in `40/100`.
pub fn points(score: f64, max_score: f64) -> String {
    // Some problems have no maximum score.
    if max_score == 0.0 && score != 0.0 {
        return short(score, 2).to_string();
    }
    format!("{}/{}", short(score, 2), short(max_score, 2))
}
