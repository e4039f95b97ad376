//! Finds the words for input and answer anywhere in a file's path, for names that follow no
//! published layout.

use std::ops::Range;
use std::path::Path;

use super::file_names::Role;
use crate::shared::files::file_name;

/// Two lists of words, each with spaces between its words.
struct RoleWords {
    input: &'static str,
    answer: &'static str,
}

/// The words that mark test data by themselves.
const SURE_WORDS: RoleWords = RoleWords {
    input: "in inp input inputs stdin infile",
    answer: "out ou outp output outputs stdout outfile ans answer answers expected expect",
};
/// The words that have other uses, and so count only in a numbered name or as its extension.
const UNSURE_WORDS: RoleWords = RoleWords {
    input: "i q dat data test tests tst case question",
    answer: "o a ok exp res result results sol solution solutions cor corr correct ref gold golden",
};
/// The words that count even inside another, as in `suminput1.txt`.
const JOINED_WORDS: RoleWords = RoleWords {
    input: "input in",
    answer: "output out answer ans expected",
};
/// The extensions of sources, build products, documents and settings.
const OTHER_EXTENSIONS: &str = "c cc cpp cxx c++ h hh hpp hxx inc py py2 py3 pyc ipynb java class jar kt scala rs go js \
    mjs ts pas pp dpr cs hs rb php pl lua ml swift d zig nim jl r sh bat ps1 exe dll so obj md rst tex typ pdf doc docx \
    html htm css png jpg jpeg gif svg log toml lock ini cfg cmake desc hint interaction";
/// The extensions that reports have, as some test data does too.
const REPORT_EXTENSIONS: &str = "json xml csv yaml yml";
/// The text that replaces a role's word in a key. No path can hold it.
const BLANK: &str = "\0";

/// One way to read a path as that of a test file.
pub struct Reading {
    /// Whether the file is an input or an answer in this reading.
    pub role: Role,
    /// The path with the role's word blanked out. An input and its answer have the same key.
    pub key: String,
    /// The name of the case.
    pub name: String,
}

/// Whether a word is in a list with spaces between its words. Letter case does not matter.
fn is_among(word: &str, list: &str) -> bool {
    list.split(' ')
        .any(|known| known.eq_ignore_ascii_case(word))
}

fn role_in(word: &str, words: RoleWords) -> Option<Role> {
    if is_among(word, words.input) {
        Some(Role::Input)
    } else if is_among(word, words.answer) {
        Some(Role::Answer)
    } else {
        None
    }
}

fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

/// Finds the words of a text, which are its runs of ASCII letters. A capital after a small letter
/// starts a new word, as in `sumInput`.
fn words(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut words: Vec<Range<usize>> = Vec::new();
    for (index, byte) in bytes
        .iter()
        .enumerate()
        .filter(|(_, byte)| byte.is_ascii_alphabetic())
    {
        match words.last_mut() {
            Some(word)
                if word.end == index
                    && (byte.is_ascii_lowercase() || bytes[index - 1].is_ascii_uppercase()) =>
            {
                word.end += 1;
            }
            _ => words.push(index..index + 1),
        }
    }
    words
}

/// Finds the words that give a role. Two of them in a row, as in `expected_output`, count as one.
fn role_words(text: &str) -> Vec<(Role, Range<usize>)> {
    let mut found: Vec<(Role, Range<usize>)> = Vec::new();
    for word in words(text) {
        let is_qualifier = is_among(&text[word.clone()], "correct");
        let role = if is_qualifier {
            Some(Role::Answer)
        } else {
            role_in(&text[word.clone()], SURE_WORDS)
        };
        match (role, found.last_mut()) {
            (Some(role), Some((last_role, last)))
                if role == *last_role
                    && ["", "_", "-", " "].contains(&&text[last.end..word.start]) =>
            {
                last.end = word.end;
            }
            (Some(role), _) => found.push((role, word)),
            (None, _) => {}
        }
    }
    found
}

/// The reading of a path in which the words at `places` give its role.
fn reading(text: &str, role: Role, places: &[Range<usize>]) -> Reading {
    const SEPARATORS: [char; 4] = ['_', '-', '.', ' '];
    let mut key = text.to_owned();
    for place in places.iter().rev() {
        key.replace_range(place.clone(), BLANK);
    }
    let tidy = |part: &str| {
        let mut name = String::new();
        for piece in part.split(BLANK) {
            name += if name.ends_with(SEPARATORS) {
                piece.trim_start_matches(SEPARATORS)
            } else {
                piece
            };
        }
        name.trim_matches(SEPARATORS).to_owned()
    };
    let parts: Vec<String> = key
        .split('/')
        .map(tidy)
        .filter(|part| !part.is_empty())
        .collect();
    Reading {
        role,
        name: if parts.is_empty() {
            "input".into()
        } else {
            parts.join("/")
        },
        key: key.to_lowercase(),
    }
}

/// Every way to read a path as that of a test file, with the likeliest first.
pub fn readings(path: &Path) -> Vec<Reading> {
    if is_among(&extension(path), OTHER_EXTENSIONS) {
        return Vec::new();
    }
    let whole = judge_base::text::slashed(path);
    let text = if is_among(&extension(path), "txt") {
        &whole[..whole.len() - ".txt".len()]
    } else {
        &whole
    };
    let sure = role_words(text);
    let mut readings = Vec::new();
    // The word may be repeated, as in `my_inputs/input1`.
    for role in [Role::Input, Role::Answer] {
        let places: Vec<_> = sure
            .iter()
            .filter(|(own, _)| *own == role)
            .map(|(_, place)| place.clone())
            .collect();
        if places.len() > 1 {
            readings.push(reading(text, role, &places));
        }
    }
    let mut single = sure;
    let is_numbered = has_digit(&file_name(path));
    for word in words(text) {
        let is_extension =
            word.end == text.len() && word.len() > 1 && text[..word.start].ends_with('.');
        if is_numbered || is_extension {
            single.extend(role_in(&text[word.clone()], UNSURE_WORDS).map(|role| (role, word)));
        }
    }
    let lower = text.to_ascii_lowercase();
    for (role, list) in [
        (Role::Input, JOINED_WORDS.input),
        (Role::Answer, JOINED_WORDS.answer),
    ] {
        let found = list.split(' ').flat_map(|word| lower.match_indices(word));
        single.extend(found.map(|(start, word)| (role, start..start + word.len())));
    }
    readings.extend(
        single
            .into_iter()
            .map(|(role, place)| reading(text, role, &[place])),
    );
    readings
}

/// Whether a person would take the file for an input or an answer, going by its path.
pub fn looks_like_test_data(path: &Path) -> bool {
    let name = file_name(path);
    let extension = extension(path);
    let is_document = is_among(
        name.split(['.', '_', '-']).next().unwrap_or_default(),
        "readme license makefile",
    );
    if is_document || is_among(&extension, OTHER_EXTENSIONS) {
        return false;
    }
    let has_role = !role_words(&judge_base::text::slashed(path)).is_empty();
    if is_among(&extension, REPORT_EXTENSIONS) {
        return has_role && has_digit(&name);
    }
    let is_plain =
        is_among(&extension, "txt") || extension.bytes().all(|byte| byte.is_ascii_digit());
    let has_role_extension = extension.len() > 1 && role_in(&extension, UNSURE_WORDS).is_some();
    has_role
        || has_role_extension
        || (is_plain && has_digit(&name))
        || super::pairing::is_test_name(path)
}
