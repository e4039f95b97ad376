//! Tells an input from an answer by the name of one file or folder, in the layouts that judges and
//! contests publish.

/// What a test file is for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The solution reads the file.
    Input,
    /// The solution's output is checked against the file.
    Answer,
}

/// The role that a word such as `in` or `ans` stands for.
fn role_of(word: &str) -> Option<Role> {
    match word.to_ascii_lowercase().as_str() {
        "in" | "inp" | "input" => Some(Role::Input),
        "out" | "ou" | "output" | "ans" | "answer" | "ok" | "expected" => Some(Role::Answer),
        _ => None,
    }
}

/// The role of the files in a folder with a name such as `in`, `outputs` or `test_in`.
pub fn role_of_folder(name: &str) -> Option<Role> {
    let name = name.strip_prefix("test_").unwrap_or(name);
    role_of(name).or_else(|| role_of(name.strip_suffix(['s', 'S'])?))
}

/// Splits `out12a` into the answer's role and `12a`.
fn role_and_number(text: &str) -> Option<(Role, &str)> {
    let (word, number) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
    Some((role_of(word.trim_end_matches(['.', '-', '_']))?, number))
}

/// Finds the role in `1_in` or `sample_input_1`. Short words such as `in` count only at the end.
fn role_among_words(name: &str) -> Option<(Role, String)> {
    if let Some((stem, word)) = name.rsplit_once(['_', '-'])
        && let Some(role) = role_of(word)
    {
        return Some((role, stem.to_owned()));
    }
    name.split_inclusive(['_', '-']).find_map(|word| {
        let bare = word.strip_suffix(['_', '-'])?;
        if bare.len() < "input".len() {
            return None;
        }
        let role = role_of(bare)?;
        Some((role, name.replacen(word, "", 1)))
    })
}

/// A name without its extension `.txt`, or `None` if it does not have that extension.
pub fn without_txt(name: &str) -> Option<&str> {
    name.rsplit_once('.')
        .filter(|(_, extension)| extension.eq_ignore_ascii_case("txt"))
        .map(|(stem, _)| stem)
}

/// Returns the role that a file's name gives, if any, and the name without the part that gives it.
pub fn read_name(name: &str) -> (Option<Role>, String) {
    let (name, is_txt) = match without_txt(name) {
        Some(stem) => (stem, true),
        None => (name, false),
    };
    let parts: Vec<&str> = name.split('.').collect();
    match role_in_extension(&parts).or_else(|| role_before_extension(name, &parts, is_txt)) {
        Some((role, rest)) => (Some(role), rest),
        None => (None, name.to_owned()),
    }
}

/// Finds the role in the last of a name's dotted parts, as in `1.in`, `01.a` and `t.ou1`.
fn role_in_extension(parts: &[&str]) -> Option<(Role, String)> {
    let (&extension, stem) = parts.split_last()?;
    if stem.is_empty() {
        return None;
    }
    if let Some(role) = role_of(extension) {
        return Some((role, stem.join(".")));
    }
    if matches!(extension, "a" | "A" | "sol" | "SOL") {
        return Some((Role::Answer, stem.join(".")));
    }
    let (role, number) = role_and_number(extension)?;
    Some((role, format!("{}.{number}", stem.join("."))))
}

/// Finds the role elsewhere in a name. `is_txt` says that the extension `.txt` has been removed
/// from it.
fn role_before_extension(name: &str, parts: &[&str], is_txt: bool) -> Option<(Role, String)> {
    let is_number = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    match *parts {
        ["I" | "i", number] if is_number(number) => return Some((Role::Input, number.to_owned())),
        ["O" | "o", number] if is_number(number) => return Some((Role::Answer, number.to_owned())),
        // These are names such as `t.in.1a` and `input.1`.
        [ref stem @ .., word, number] if is_number(number) => {
            return Some((role_of(word)?, [stem, &[number]].concat().join(".")));
        }
        [_, _, ..] if !is_txt => return None,
        _ => {}
    }
    // What is left are names such as `input.txt`, `input00.txt`, `1_input.txt` and
    // `sample_input_1.txt`.
    if let Some(role) = role_of(name) {
        Some((role, String::new()))
    } else if let Some((role, number)) = role_and_number(name) {
        Some((role, number.to_owned()))
    } else if is_txt {
        role_among_words(name)
    } else {
        None
    }
}
