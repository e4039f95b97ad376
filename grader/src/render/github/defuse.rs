//! Keeps users' text from being read as a command by the runner of GitHub Actions.

use std::borrow::Cow;

use judge_base::os;

use super::is_present;

/// How a format can write the `[` of `##[` and the first `:` of `::`, so that the runner does not
/// recognise them.
#[derive(Clone, Copy)]
pub struct Escapes {
    bracket: &'static str,
    colon: &'static str,
}

impl Escapes {
    /// The escapes for the terminal and for CSV, which have none of their own.
    pub const TEXT: Self = Self {
        bracket: r"\[",
        colon: r"\:",
    };
    /// The escapes for JSON, where both sequences occur only inside strings.
    pub const JSON: Self = Self {
        bracket: r"\u005b",
        colon: r"\u003a",
    };
    /// The escapes for XML and HTML.
    pub const MARKUP: Self = Self {
        bracket: "&#91;",
        colon: "&#58;",
    };
}

/// Escapes what the runner would obey, which is `::` at the start of a line and `##[` anywhere.
/// Outside GitHub Actions, it returns the text as it is.
///
/// `::stop-commands::` alone would not be enough. The runner reads standard output and standard
/// error in no fixed order, so a guard that ends on one stream can end in the middle of the other's
/// text.
pub fn defuse(text: &str, escapes: Escapes) -> Cow<'_, str> {
    if !is_present() {
        return text.into();
    }
    let mut safe = String::new();
    for line in text.split_inclusive(['\n', '\r']) {
        // Colours may be stripped later, which could join two harmless pieces into a command.
        let bare = anstream::adapter::strip_str(line).to_string();
        let is_command = bare.trim_start().starts_with("::");
        if is_command || bare.contains("##[") {
            let mut escaped = bare.replace("##[", &format!("##{}", escapes.bracket));
            if is_command {
                escaped = escaped.replacen(':', escapes.colon, 1);
            }
            safe += &escaped;
        } else {
            safe += line;
        }
    }
    safe.into()
}

/// Does the same as [`defuse`] for a report that goes to standard output. The report stays as it is
/// if that is a file, which the runner never reads.
pub fn defuse_data(bytes: &[u8], escapes: Escapes) -> Cow<'_, [u8]> {
    let text = String::from_utf8_lossy(bytes);
    let safe = defuse(&text, escapes);
    if safe == text || os::stdout_is_file() {
        bytes.into()
    } else {
        safe.into_owned().into_bytes().into()
    }
}
