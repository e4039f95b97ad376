//! Reads what compilers and interpreters print, to recognise a kill and to add help for the user.

use std::path::Path;
use std::sync::LazyLock;

use judge_base::patterns::{any_of, pattern};
use judge_model::program::{Bundle, Language};
use regex_lite::Regex;

/// Returns whether a compiler's message says that one of its own processes was killed, as happens
/// when memory is short.
pub fn reports_a_kill(message: &str) -> bool {
    static KILL: LazyLock<Regex> = LazyLock::new(|| {
        // These are the words of GCC, its linker driver, Clang, Rust, Go and Free Pascal.
        any_of(&[
            r"^\S+: (fatal|internal compiler) error: (Killed|Terminated|Hangup|Interrupt)(: \d+)? (signal|\(program) ",
            r"^collect2: .* terminated with signal (1|2|9|15)\b",
            r"^\S+: error: unable to execute command: (Killed|Terminated|Hangup|Interrupt)",
            r"^\s*(error: linking|process didn't exit).*signal: (1|2|9|15)\b",
            r"^\s*= note: collect2: .* terminated with signal (1|2|9|15)\b",
            r": signal: (killed|terminated|hangup|interrupt)$",
            r"^[^:\n]*Error: Can't call the (linker|assembler)",
            r"^Error: \S+ can't be executed",
        ])
    });
    KILL.is_match(message)
}

/// Returns the text of a compile error: the compiler's message, with help where judge knows any.
pub fn explain(message: String, bundle: &Bundle, language: &Language) -> String {
    if let Some(error) = encoding_error(&message, bundle, language) {
        error
    } else if let Some(help) = unlisted_header_help(&message, language) {
        format!("{message}\nhelp: {help}")
    } else if let Some(help) = missing_import_help(&message) {
        format!("{message}\nhelp: {help}")
    } else {
        message
    }
}

/// If a compiler complains about an encoding, returns a message that names the first line of the
/// sources that is not UTF-8.
fn encoding_error(message: &str, bundle: &Bundle, language: &Language) -> Option<String> {
    let message = message.to_lowercase();
    let names_an_encoding = ["utf-8", "utf8", "unicode"]
        .iter()
        .any(|sign| message.contains(sign));
    // The compiler of a language with headers takes any encoding, so its complaint is about
    // something else.
    if !names_an_encoding || language.has_headers() {
        return None;
    }
    for (file, bytes) in &bundle.files {
        if language.is_source(file)
            && let Err(error) = str::from_utf8(bytes)
        {
            let line = bytes[..error.valid_up_to()]
                .split(|&byte| byte == b'\n')
                .count();
            return Some(format!(
                "{}:{line}: this is not UTF-8 text; save the file as UTF-8",
                file.display()
            ));
        }
    }
    None
}

/// If a compiler's or an interpreter's message says that an import is missing, returns how to
/// supply it.
pub fn missing_import_help(message: &str) -> Option<&'static str> {
    static MODULE: LazyLock<Regex> = LazyLock::new(|| {
        any_of(&[
            r"fatal error: .*(No such file or directory|file not found)",
            r"ModuleNotFoundError",
            r"Cannot find (module|package)",
            r"error: package \S+ does not exist",
            r"Can't find unit",
            r"cannot load such file|Can't locate \S+ in @INC|Could not find module",
        ])
    });
    let crate_signs = [
        "unlinked crate",
        "can't find crate",
        "missing crate",
        "undeclared crate",
    ];
    static JSON: LazyLock<Regex> = LazyLock::new(|| pattern(r"Cannot find module '[^'\n]*\.json'"));
    if JSON.is_match(message) {
        Some(
            "to import a .json file, set `headers = [\"json\"]` under [languages.javascript] in judge.toml",
        )
    } else if MODULE.is_match(message) {
        Some(
            "give --include DIR for your own headers and modules, or --allow-read DIR for an installed library",
        )
    } else if crate_signs.iter().any(|sign| message.contains(sign)) {
        Some(
            "to use a crate, make the source a binary of a Cargo project that depends on it, and run judge inside that project",
        )
    } else {
        None
    }
}

/// If a compiler's message says that an included file is missing, and the language may not import
/// files with its extension, returns how to allow them.
fn unlisted_header_help(message: &str, language: &Language) -> Option<String> {
    static MISSING_FILE: LazyLock<Regex> = LazyLock::new(|| {
        // These are the words of GCC, Clang and Free Pascal.
        any_of(&[
            r"fatal error: (.+): No such file or directory",
            r"fatal error: '(.+)' file not found",
            r#"Cannot open include file "(.+)""#,
        ])
    });
    let groups = MISSING_FILE.captures(message)?;
    let file = Path::new(groups.iter().skip(1).flatten().next()?.as_str());
    if language.is_source(file) || language.is_header(file) {
        return None;
    }
    Some(format!(
        "a .{0} file is not a header; to include one, add \"{0}\" to `headers` under [languages.{1}] in judge.toml (test files are never included)",
        file.extension()?.display(),
        language.name
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_header_is_no_kill_whatever_its_name() {
        for (message, is_kill) in [
            (
                "g++: fatal error: Killed signal terminated program cc1plus",
                true,
            ),
            (
                "g++-14: fatal error: Killed: 9 signal terminated program cc1plus",
                true,
            ),
            (
                "gcc: internal compiler error: Terminated (program cc1)",
                true,
            ),
            (
                "a.c:1:10: fatal error: Interrupt.h: No such file or directory",
                false,
            ),
            (
                "a.c:1:10: fatal error: Killed: No such file or directory",
                false,
            ),
        ] {
            assert_eq!(reports_a_kill(message), is_kill, "{message}");
        }
    }
}
